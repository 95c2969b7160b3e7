"""Which of a student's results counts, given their dates."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, tzinfo
from typing import Any

import msgspec
from django.db import transaction
from django.db.models import F, Prefetch
from django.utils.translation import gettext as _

from classroom.courses.models import (
    Assignment,
    AuditEntry,
    Course,
    ExerciseVersion,
    Membership,
    Terms,
)
from classroom.courses.previews import LoweredMark, report_lowered
from classroom.courses.rows import update_rows
from classroom.courses.templatetags.display import points
from classroom.grading.models import HandIn, Result, Standing
from classroom.labs.notify import refresh_labs

COUNTED_FIELDS = ["best", "earned", "penalty", "is_complete", "score"]
BULKY_FIELDS = ["evidence", "pages", "checks", "questions"]


class Change(msgspec.Struct):
    """`failed` means that a regrade cannot judge the work, which keeps its share of the points."""

    student: int
    before: float | None
    after: float | None
    overridden: bool = False
    failed: bool = False

    @property
    def gain(self) -> float:
        return (self.after or 0) - (self.before or 0)


class Handed(msgspec.Struct):
    """A hand-in, on the scale of the assignment's version. `points` is None until it is marked."""

    check: str
    at: datetime
    possible: float
    points: float | None


def copy_hand_ins(standing: Standing, version: ExerciseVersion) -> bool:
    """Set `handed_in`, and say whether it changed."""
    possible = {check.name: check.points for check in version.load().rules.checks if check.hand_in}
    if not (possible or standing.handed_in):
        return False
    rows = standing.hand_ins.filter(check_name__in=possible)
    handed = [
        Handed(name, at, possible[name], None if share is None else share * possible[name])
        for name, at, share in rows.values_list("check_name", "handed_at", "share")
    ]
    before, standing.handed_in = standing.handed_in, msgspec.to_builtins(handed)
    return bool(standing.handed_in != before)


def _count_hand_ins(standing: Standing, terms: Terms) -> tuple[float, float]:
    """The points of each check's best hand-in, and the most that those checks could give."""
    earned: dict[str, float] = {}
    possible = {}
    for each in msgspec.convert(standing.handed_in, list[Handed]):
        if not terms.has_closed(each.at):
            worth = (each.points or 0) * (100 - terms.penalty(each.at)) / 100
            earned[each.check] = max(worth, earned.get(each.check, 0))
            possible[each.check] = each.possible
    return sum(earned.values()), sum(possible.values())


def count(standing: Standing, results: Sequence[Result], terms: Terms, out_of: float) -> bool:
    """Set the standing's derived fields, and say whether any changed."""

    def worth(result: Result) -> tuple[float, int, datetime, int]:
        penalty = terms.penalty(result.done_at)
        earned = round(result.share * out_of * (100 - penalty) / 100, 2)
        return earned, -penalty, result.done_at, result.pk

    before = _counted(standing)
    in_time = [
        result for result in results if result.has_work and not terms.has_closed(result.done_at)
    ]
    best = max(in_time, key=worth, default=None)
    standing.best_id = best.pk if best else None
    standing.earned = worth(best)[0] if best else None
    standing.penalty = terms.penalty(best.done_at) if best and best.points else 0
    shares = [result.share for result in in_time]
    marked, handed = _count_hand_ins(standing, terms)
    if handed:
        standing.earned = min(out_of, round((standing.earned or 0) + marked, 2))
        # A student has done their part once the work is handed in.
        shares = [round(share + handed / out_of, 9) for share in (0, *shares)]
    standing.is_complete = any(share >= 1 for share in shares)
    # Work that broke the exercise's rules may still have a fine score.
    scores = [r.score for r in in_time if r.score is not None and r.points]
    standing.score = min(scores, default=None)
    return _counted(standing) != before


def _counted(standing: Standing) -> tuple[object, ...]:
    return standing.best_id, standing.earned, standing.penalty, standing.is_complete, standing.score


class TermsByStudent:
    """Everyone's dates for one assignment, from one query."""

    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self.extensions = {each.membership_id: each for each in assignment.extensions.all()}

    def __getitem__(self, membership_id: int) -> Terms:
        return self.assignment.terms(self.extensions.get(membership_id))


@transaction.atomic
def recount(assignment: Assignment, membership_ids: Sequence[int] | None = None) -> None:
    """Count marks again after dates have changed, and audit each one that changes."""
    standings = assignment.standings.select_for_update().order_by("pk")
    labs = assignment.labs.all()
    if membership_ids is not None:
        standings = standings.filter(membership__in=membership_ids)
        labs = labs.filter(membership__in=membership_ids)
    results = Prefetch("results", Result.objects.defer(*BULKY_FIELDS))
    terms, out_of = TermsByStudent(assignment), assignment.version.points
    changed, changes = [], []
    for standing in standings.prefetch_related(results):
        before = standing.points
        copied = copy_hand_ins(standing, assignment.version)
        own = list(standing.results.all())
        if count(standing, own, terms[standing.membership_id], out_of) or copied:
            changed.append(standing)
            changes.append(Change(standing.membership_id, before, standing.points))
    update_rows(changed, [*COUNTED_FIELDS, "handed_in"])
    audit_changes(assignment, changes, _("Counted again"))
    fallen = {each.student: each for each in changes if each.gain < 0}
    report_lowered([
        LoweredMark(each, assignment, fallen[each.pk].before or 0, fallen[each.pk].after)
        for each in assignment.course.students.filter(pk__in=fallen)
    ])  # fmt: skip
    refresh_labs(list(labs.values_list("pk", flat=True)))


def audit_changes(
    assignment: Assignment, changes: list[Change], cause: str, actor_id: int | None = None
) -> None:
    text = _("%(cause)s: %(before)s → %(after)s points.")
    AuditEntry.objects.bulk_create(
        AuditEntry(
            course_id=assignment.course_id,
            actor_id=actor_id,
            student_id=each.student,
            assignment=assignment,
            text=text
            % {"cause": cause, "before": points(each.before), "after": points(each.after)},
        )
        for each in changes
        if each.before != each.after
    )


def recount_person(person: Membership) -> None:
    """Count a person's marks again, after results have been moved to them."""
    person.standings.update(revision=F("revision") + 1)
    for standing in person.standings.select_related("assignment"):
        recount(standing.assignment, [person.pk])


def on_terms_changed(assignment: Assignment, **kwargs: Any) -> None:
    recount(assignment)


def on_zone_changed(course: Course, before: tzinfo, **kwargs: Any) -> None:
    """Count again only the work that is now late by another number of days, which is rare."""
    for assignment in course.graded_assignments.exclude(late_penalty=0).exclude(due_at=None):
        terms, of_it = TermsByStudent(assignment), {"standing__assignment": assignment}
        results = Result.objects.filter(**of_it, done_at__gt=assignment.due_at)
        hand_ins = HandIn.objects.filter(**of_it, handed_at__gt=assignment.due_at)
        work = [
            *results.values_list("standing__membership", "done_at"),
            *hand_ins.values_list("standing__membership", "handed_at"),
        ]
        affected = {
            student
            for student, at in work
            if (own := terms[student]).penalty(at) != replace(own, zone=before).penalty(at)
        }
        recount(assignment, list(affected))
        refresh_labs(assignment.labs.values_list("pk", flat=True))
