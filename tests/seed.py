"""A class to work with. It imports nothing from tests/, so any installation's shell can run it."""

import secrets

from django.contrib.auth.hashers import make_password
from django.test import Client

from classroom.accounts.models import User
from classroom.courses.models import Course, ExerciseVersion, Membership, Role
from classroom.labs.opening import lab_for
from simcore.exercises import builtin_exercises, sandbox_exercise


def make_course(students, password=None):
    """A course with an instructor and numbered students, whose sign-in names are new."""
    course = Course.objects.create(title="Trial class")
    tag, hashed = secrets.token_hex(3), make_password(password)
    names = ["Instructor", *(f"Student {number + 1}" for number in range(students))]
    users = User.objects.bulk_create(
        User(username=f"{name.lower().replace(' ', '')}-{tag}", name=name, password=hashed)
        for name in names
    )
    members = Membership.objects.bulk_create(
        Membership(
            course=course,
            user=user,
            name=user.name,
            role=Role.INSTRUCTOR if user is users[0] else Role.STUDENT,
        )
        for user in users
    )
    return course, members[0], members[1:]


def assign(course, name="sandbox", extra_rules=b"", **terms):
    files = sandbox_exercise() if name == "sandbox" else builtin_exercises()[name]
    files = {**files, "exercise.yaml": files["exercise.yaml"] + extra_rules}
    version = ExerciseVersion.objects.store(name, files)
    kind = "sandbox" if name == "sandbox" else "graded"
    return course.assignments.create(version=version, title=version.title, kind=kind, **terms)


def cookie_of(user):
    client = Client()
    client.force_login(user)
    return f"sessionid={client.session.session_key}"


def seed_sandboxes(students):
    """Everyone is signed in, and each student has a sandbox."""
    course, instructor, members = make_course(students)
    sandbox = assign(course)
    return {
        "course": course.pk,
        "assignment": sandbox.pk,
        "instructor": {"cookie": cookie_of(instructor.user), "member": instructor.pk},
        "students": [
            {
                "cookie": cookie_of(each.user),
                "member": each.pk,
                "lab": lab_for(each, sandbox).pk,
                "name": each.user.username,
            }
            for each in members
        ],
    }
