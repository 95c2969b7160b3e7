"""Runs in the installation's Django shell, after tests/seed.py."""

import re
from datetime import timedelta

from django.utils import timezone

from classroom.courses.models import ExerciseVersion, JoinLink
from classroom.labs.journal import inputs_of
from classroom.labs.models import Lab, Step
from classroom.labs.pool import add_variant
from simcore.exercises import attempt_script, builtin_exercises
from simcore.lab.inputs import Line
from tests.seed import assign, cookie_of, make_course


def seed_class(students, password, exercises):
    course, instructor, members = make_course(students, password)
    assign(course)
    due = timezone.now() + timedelta(days=7)
    assignments = [assign_copy(course, name, due) for name in exercises or on_the_cluster()]
    return {
        "course": course.pk,
        "instructor": instructor_session(instructor.user),
        "students": [cookie_of(each.user).partition("=")[2] for each in members],
        "join": JoinLink.objects.create(course=course).get_absolute_url(),
        "assignments": assignments,
    }


def on_the_cluster():
    """A laptop has no Slurm to look at, and --programmers stands for those who compile."""
    own = re.compile(rb"(?m)^(laptop|trials|commands):")
    return [
        name
        for name, files in builtin_exercises().items()
        if not own.search(files["exercise.yaml"])
    ]


def assign_copy(course, name, due):
    """A built-in exercise that takes any injection of the run, and a version to regrade with."""
    files, exercise = builtin_exercises()[name], course.exercises.create(name=name)
    rules = re.sub(rb"(?m)^injections:.*\n", b"", files["exercise.yaml"])
    rules = b"injections: [burst, node_failure]\n" + rules
    changed = re.sub(rb"\bpoints: \d+", rb"\g<0>0", rules)
    changed = changed.replace(b"minimise: ", b"minimise: 1 * ")
    version, next_version = (
        ExerciseVersion.objects.store(name, {**files, "exercise.yaml": each}, exercise=exercise)
        for each in (rules, changed)
    )
    exercise.versions.update(is_proven=True)
    add_variant(version.pk)
    assignment = course.assignments.create(version=version, title=version.title, due_at=due)
    return {
        "id": assignment.pk,
        "next_version": next_version.pk,
        "clock": version.load().rules.clock,
    }


def instructor_session(user):
    """Past the second factor, which a deployment may ask of staff."""
    from allauth.mfa.totp.internal.auth import TOTP, generate_totp_secret
    from django.test import Client

    from classroom.signon.gate import VERIFIED

    client = Client()
    client.force_login(user)
    session = client.session
    session[VERIFIED] = TOTP.activate(user, generate_totp_secret()).instance.pk
    session.save()
    return session.session_key


def solutions(course_id):
    labs = Lab.objects.filter(assignment__course=course_id)
    attempts = (lab.current_attempt() for lab in labs)
    return {each.lab_id: attempt_script(each.version.load(), each.variant) for each in attempts}


def journalled_lines(course_id):
    lines = {}
    steps = Step.objects.filter(lab__assignment__course=course_id).exclude(sender=None)
    for step in steps.order_by("lab", "number").iterator():
        typed = [each.text for each in inputs_of(step) if isinstance(each, Line)]
        lines.setdefault(step.lab_id, []).extend(typed)
    return lines


def remove_class(course_id):
    from classroom.accounts.models import User
    from classroom.courses.models import Course

    User.objects.filter(memberships__course=course_id).delete()
    versions = list(ExerciseVersion.objects.filter(exercise__course=course_id))
    Course.objects.filter(pk=course_id).delete()
    return ExerciseVersion.objects.filter(pk__in=[each.pk for each in versions]).delete()[0]
