"""Two memberships that turn out to be one student."""

from django.db import transaction

from classroom.courses.actions import announce_access_change
from classroom.courses.models import AccessCode, Membership
from classroom.courses.signals import memberships_merged
from classroom.grading.counting import recount_person
from classroom.grading.models import Standing
from classroom.labs.models import Lab
from classroom.rosters.importing import IDS


@transaction.atomic
def merge(keep: Membership, duplicate: Membership) -> None:
    """`keep` gets the duplicate's ids, work and marks, and its account if it has none.

    The duplicate stays, hidden, so that a roster that lists it does not add it again.
    """
    if duplicate.on_roster and not keep.on_roster:
        keep.name, keep.on_roster = duplicate.name, True
    for name in IDS:
        if not getattr(keep, name):
            setattr(keep, name, getattr(duplicate, name))
    keep.user_id, duplicate.user_id = keep.user_id or duplicate.user_id, None
    keep.claimed_identity = duplicate.claimed_identity = ""
    duplicate.status, duplicate.merged_into = Membership.Status.DROPPED, keep
    Membership.with_merged.filter(merged_into=duplicate).update(merged_into=keep)
    duplicate.save()
    keep.save()
    if keep.user_id:
        # A slip that was printed for either would give this work to whoever found it.
        AccessCode.objects.filter(membership__in=[keep, duplicate]).delete()
    keep.sections.add(*duplicate.sections.all())
    duplicate.sections.clear()
    _move_work(keep, duplicate)
    memberships_merged.send(Membership, keep=keep, duplicate=duplicate)
    announce_access_change([keep.pk, duplicate.pk])


def _move_work(keep: Membership, duplicate: Membership) -> None:
    duplicate.labs.exclude(assignment__in=keep.labs.values("assignment")).update(membership=keep)
    duplicate.deliveries.exclude(injection__in=keep.deliveries.values("injection")).update(
        membership=keep
    )
    for granted in duplicate.extensions.all():
        extension = keep.extensions.get_or_create(assignment_id=granted.assignment_id)[0]
        extension.keep_later_dates(granted)
        extension.extra_attempts = max(extension.extra_attempts, granted.extra_attempts)
        extension.save()
    keep.course.audit_entries.filter(student=duplicate).update(student=keep)
    standings = {each.assignment_id: each for each in duplicate.standings.all()}
    for theirs in standings.values():
        ours = keep.standings.filter(assignment=theirs.assignment_id).first()
        if ours is None:
            Standing.objects.filter(pk=theirs.pk).update(membership=keep)
            continue
        theirs.results.update(standing=ours)
        theirs.hand_ins.update(standing=ours)
        if ours.override is None and theirs.override is not None:
            ours.override, ours.comment = theirs.override, theirs.comment
            ours.save(update_fields=["override", "comment"])
        theirs.delete()
    recount_person(keep)
    for spare in duplicate.labs.all():
        own = keep.labs.get(assignment=spare.assignment_id)
        standing = keep.standings.filter(assignment=spare.assignment_id).first()
        if _worth(spare, standing) > _worth(own, standing):
            _exchange_owners(own, spare)
            if standing and (other := standings.get(spare.assignment_id)):
                standing.passed, standing.improved_at = other.passed, other.improved_at
                standing.hints_unlocked |= other.hints_unlocked
                standing.save(update_fields=["passed", "improved_at", "hints_unlocked"])


def _worth(lab: Lab, standing: Standing | None) -> tuple[bool, float]:
    """Of two labs, the student keeps the one that earned the mark, or else the one last used."""
    best = standing.best if standing and standing.earned else None
    used_at = lab.last_input_at.timestamp() if lab.last_input_at else 0
    return best is not None and best.attempt.lab_id == lab.pk, used_at


def _exchange_owners(one: Lab, other: Lab) -> None:
    # Nobody may have two labs for one assignment, even between two statements.
    holder = Membership.objects.create(course_id=one.membership.course_id)
    for lab, owner in ((one, holder.pk), (other, one.membership_id), (one, other.membership_id)):
        Lab.objects.filter(pk=lab.pk).update(membership=owner)
    holder.delete()
