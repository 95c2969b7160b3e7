"""Starting and finishing a sitting of an exam, and retaking any assignment.

`access.check` holds every connection to the sitting that is recorded here.
"""

from contextlib import suppress

from django.db import IntegrityError, transaction
from django.utils import timezone

from classroom.courses.actions import announce_access_change
from classroom.courses.models import Assignment, Membership
from classroom.labs import attempts
from classroom.labs.loaded import Draft, LoadedLab
from classroom.labs.models import Lab, Sitting
from classroom.labs.notify import refresh_labs
from classroom.labs.opening import lab_for


def must_start(member: Membership, assignment: Assignment) -> bool:
    """Whether it is an exam of which they may see nothing yet."""
    if member.is_staff or not assignment.is_exam:
        return False
    return not Sitting.objects.filter(lab__membership=member, lab__assignment=assignment).exists()


def start(member: Membership, assignment: Assignment) -> None:
    lab = lab_for(member, assignment)
    lab.sittings.get_or_create(first_step=lab.current_attempt().first_step)


def retake(lab: Lab, after: int) -> None:
    """Follow attempt number `after` with one on a fresh variant. Raises InputError if refused."""
    loaded = LoadedLab(lab.pk)
    # Another tab may be doing the same, or have done it.
    with suppress(IntegrityError), transaction.atomic():
        if loaded.attempt.number == after:
            attempts.reset(loaded, Draft(timezone.now()), afresh=True)
            if lab.assignment.is_exam:
                lab.sittings.create(first_step=loaded.attempt.first_step)
    refresh_labs([lab.pk])
    announce_access_change([lab.membership_id])


def finish(sitting: Sitting) -> None:
    Sitting.objects.filter(pk=sitting.pk, finished_at=None).update(finished_at=timezone.now())
    announce_access_change([sitting.lab.membership_id])
