"""Runs in the installation's Django shell, after tests/seed.py."""

from datetime import timedelta

from django.utils import timezone

from classroom.courses.models import JoinLink
from classroom.labs.models import Lab
from classroom.labs.pool import add_variant
from simcore.exercises import attempt_script, builtin_exercises
from tests.seed import assign, make_course


def seed_class(students, password, exercises):
    course, instructor, members = make_course(students, password)
    assign(course)
    due = timezone.now() + timedelta(days=7)
    assignments = [assign(course, name, due_at=due) for name in exercises or builtin_exercises()]
    for each in assignments:
        add_variant(each.version_id)
    return {
        "course": course.pk,
        "instructor": instructor_session(instructor.user),
        "students": [each.user.username for each in members],
        "join": JoinLink.objects.create(course=course).get_absolute_url(),
        "assignments": [
            {
                "id": each.pk,
                "version": each.version_id,
                "clock": each.version.load().clock,
                "wall": "wall" in each.version.load().injections,
            }
            for each in assignments
        ],
    }


def instructor_session(user):
    """Past the second factor, which a deployment may ask of staff."""
    from allauth.mfa.totp.internal.auth import TOTP, generate_totp_secret
    from django.test import Client

    from classroom.signon.gate import SHOWN

    client = Client()
    client.force_login(user)
    session = client.session
    session[SHOWN] = TOTP.activate(user, generate_totp_secret()).instance.pk
    session.save()
    return session.session_key


def solutions(course_id):
    labs = Lab.objects.filter(assignment__course=course_id)
    attempts = (lab.current_attempt() for lab in labs)
    return {each.lab_id: attempt_script(each.version.load(), each.variant) for each in attempts}


def remove_class(course_id):
    from classroom.accounts.models import User
    from classroom.courses.models import Course

    User.objects.filter(memberships__course=course_id).delete()
    return Course.objects.filter(pk=course_id).delete()[0]
