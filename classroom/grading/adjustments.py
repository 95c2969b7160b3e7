"""What staff change for single students. Each change is audited."""

from collections.abc import Sequence
from datetime import datetime

from django.db import transaction
from django.db.models import F
from django.utils import formats, timezone
from django.utils.translation import gettext as _

from classroom.courses.actions import announce_access_change, audit
from classroom.courses.models import Assignment, Extension, Membership
from classroom.courses.templatetags import display
from classroom.grading.counting import recount
from classroom.grading.models import Standing


@transaction.atomic
def override(
    assignment: Assignment, student: Membership, points: float | None, comment: str, by: Membership
) -> None:
    """With no `points`, the automatic mark counts again."""
    standings = Standing.objects.select_for_update()
    standing = standings.get_or_create(assignment=assignment, membership=student)[0]
    before = standing.points
    standing.override, standing.comment = points, comment
    standing.save(update_fields=["override", "comment"])
    text = _("Automatic mark: %(old)s → %(new)s.")
    if points is not None:
        text = _("Override: %(old)s → %(new)s.")
    text %= {"old": display.points(before), "new": display.points(standing.points)}
    audit(by, f"{text} {comment}".strip(), students=[student], assignment=assignment)


@transaction.atomic
def extend(
    assignment: Assignment,
    students: Sequence[Membership],
    due_at: datetime | None,
    closes_at: datetime | None,
    by: Membership,
    extra_minutes: int | None = None,
) -> None:
    """With no dates, the class's own hold again. A group's dates shorten nobody's own."""
    extensions = {
        student.pk: Extension(
            assignment=assignment,
            membership=student,
            due_at=due_at,
            closes_at=closes_at,
            extra_minutes=extra_minutes or 0,
        )
        for student in students
    }
    if len(students) > 1 and (due_at or closes_at or extra_minutes):
        for own in assignment.extensions.filter(membership__in=students):
            extensions[own.membership_id].keep_later_dates(own)
    Extension.objects.bulk_create(
        extensions.values(),
        update_conflicts=True,
        update_fields=["due_at", "closes_at", "extra_minutes"],
        unique_fields=["assignment", "membership"],
    )
    outcomes: dict[str, list[Membership]] = {}
    for extension in extensions.values():
        outcomes.setdefault(_describe(extension), []).append(extension.membership)
    for text, group in outcomes.items():
        audit(by, text, students=group, assignment=assignment)
    recount(assignment, list(extensions))
    if assignment.time_limit:
        announce_access_change(extensions)


def _describe(extension: Extension) -> str:
    if not (extension.due_at or extension.closes_at or extension.extra_minutes):
        return _("Extension removed.")
    terms = extension.assignment.terms(extension)
    dates = {"due": _moment(terms.due_at), "closes": _moment(terms.closes_at)}
    text = _("Extension: due %(due)s, closes %(closes)s.") % dates
    if extension.extra_minutes:
        text += " " + _("Extra time: %d minutes.") % extension.extra_minutes
    return text


def _moment(moment: datetime | None) -> str:
    return formats.date_format(timezone.localtime(moment), "j M Y, H:i") if moment else "–"


@transaction.atomic
def grant_attempt(assignment: Assignment, student: Membership, by: Membership) -> None:
    extension = assignment.extensions.get_or_create(membership=student)[0]
    assignment.extensions.filter(pk=extension.pk).update(extra_attempts=F("extra_attempts") + 1)
    audit(by, _("Granted one more attempt."), students=[student], assignment=assignment)
    recount(assignment, [student.pk])
