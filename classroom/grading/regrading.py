"""Grades stored evidence again under another exercise version: first a preview, then for real."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import msgspec
from django.db import transaction
from django.db.models import F, Prefetch, QuerySet
from django.utils.translation import gettext as _
from msgspec.structs import replace

from classroom.background.tasks import in_background, task
from classroom.courses.actions import announce_published, audit
from classroom.courses.archiving import ArchivedError, changing
from classroom.courses.models import Assignment, ExerciseVersion, Membership
from classroom.grading.counting import (
    COUNTED_FIELDS,
    Change,
    TermsByStudent,
    audit_changes,
    copy_hand_ins,
    count,
)
from classroom.grading.models import Regrade, Result, Standing
from classroom.grading.packing import evidence_of, pack, without_pages
from classroom.grading.recording import (
    GRADED_FIELDS,
    judged_by,
    mark,
    passed_names,
)
from classroom.grading.statements import write_rows
from classroom.labs.notify import refresh_labs
from simcore.errors import InputError
from simcore.exercises import TooSlowError, with_slow_work

# Students' new marks wait while their batch is written.
BATCH_SIZE = 50
# Regrades take long, and students' grades in the main lane must not wait for them.
LANE = "regrades"
_STANDING_FIELDS = [*COUNTED_FIELDS, "passed", "handed_in"]
_GRADE_FIELDS = [name for name in GRADED_FIELDS if name != "version"]


@transaction.atomic
def start(assignment: Assignment, version: ExerciseVersion, only_scales: bool = False) -> Regrade:
    regrade = assignment.regrades.create(version=version, only_scales=only_scales)
    if _may_be_slow(regrade):
        in_background(search, regrade.pk, 0)
    else:
        in_background(compare, regrade.pk)
    return regrade


@task("grading.search_for_regrade", lane=LANE)
def search(regrade_id: int, after: int = 0) -> None:
    for regrade in Regrade.objects.filter(pk=regrade_id):
        for batch in _batches(regrade) if _may_be_slow(regrade) else ():
            _keep_slow_work(Result.objects.filter(standing__in=batch, pk__gt=after), regrade)
        in_background(compare, regrade_id)


def _may_be_slow(regrade: Regrade) -> bool:
    rules = regrade.version.load().rules
    return not regrade.only_scales and bool(rules.best or rules.trials)


def _keep_slow_work(results: QuerySet[Result], regrade: Regrade) -> None:
    """Store the trials and best results that the version needs, so that none runs under a lock."""
    for result in _with_attempts(results):
        evidence = evidence_of(result)
        # Whatever fails here fails again in `_regrade`, which reports it.
        with suppress(InputError):
            found = with_slow_work(*judged_by(regrade.version, result.attempt), evidence)
            if found is not evidence:
                # The student may have worked on meanwhile.
                unchanged = Result.objects.filter(pk=result.pk, evidence=result.evidence)
                kept = replace(found, records=without_pages(bytes(result.evidence)).records)
                unchanged.update(evidence=pack(kept)[0])


@task("grading.compare_regrade", lane=LANE)
def compare(regrade_id: int) -> None:
    if not (regrade := Regrade.objects.filter(pk=regrade_id).first()):
        return
    terms = TermsByStudent(regrade.assignment)
    students = set(regrade.assignment.course.students.values_list("pk", flat=True))
    changes = [
        _regrade(standing, regrade, terms)
        for batch in _batches(regrade)
        for standing in _with_results(batch)
        if standing.membership_id in students
    ]
    # An override keeps its points, which are another share of another total.
    rescaled = regrade.version.points != regrade.assignment.version.points
    shown = [c for c in changes if c.failed or c.before != c.after or (c.overridden and rescaled)]
    Regrade.objects.filter(pk=regrade_id, state=Regrade.State.COMPARING).update(
        state=Regrade.State.READY,
        compared=len(changes),
        changes=msgspec.to_builtins(shown),
    )


@transaction.atomic
def confirm(regrade: Regrade, by: Membership) -> None:
    ready = Regrade.objects.filter(pk=regrade.pk, state=Regrade.State.READY)
    if ready.update(state=Regrade.State.APPLYING):
        text = _("Regraded with %(version)s.")
        if regrade.only_scales:
            text = _("New attempts now use %(version)s, and marks are scaled to its points.")
        audit(by, text % {"version": regrade.version}, assignment=regrade.assignment)
        in_background(apply, regrade.pk, by.user_id)


@task("grading.apply_regrade", lane=LANE)
def apply(regrade_id: int, actor_id: int | None) -> None:
    for regrade in Regrade.objects.filter(pk=regrade_id, state=Regrade.State.APPLYING):
        try:
            _apply(regrade, actor_id)
        except ArchivedError:
            Regrade.objects.filter(pk=regrade_id).update(state=Regrade.State.READY)


def _apply(regrade: Regrade, actor_id: int | None) -> None:
    assignment = regrade.assignment
    assignment.version = regrade.version
    # First, so that an attempt which starts meanwhile starts on the new version.
    with changing(assignment.course_id):
        assignment.save(update_fields=["version"])
    for batch in _batches(regrade):
        try:
            _apply_to(batch, regrade, actor_id, quickly=True)
        # Students have done more work since the preview.
        except TooSlowError:
            _keep_slow_work(Result.objects.filter(standing__in=batch), regrade)
            _apply_to(batch, regrade, actor_id, quickly=False)
    with changing(assignment.course_id):
        announce_published(Assignment.objects.get(pk=assignment.pk))
        Regrade.objects.filter(pk=regrade.pk).update(state=Regrade.State.APPLIED)
        # Other previews now show changes from marks that no longer stand.
        assignment.regrades.filter(state=Regrade.State.READY).delete()


def _apply_to(
    batch: QuerySet[Standing], regrade: Regrade, actor_id: int | None, *, quickly: bool
) -> None:
    """Regrade a batch. Only changed rows are written, and only their labs are told."""
    with changing(regrade.assignment.course_id):
        standings = _with_results(batch.select_for_update())
        # Dates that change from here on wait for these locks, and are counted afterwards.
        terms = TermsByStudent(Assignment.objects.get(pk=regrade.assignment_id))
        changes, recounted, regraded, moved = [], [], [], []
        for standing in standings:
            counted = _values(standing, _STANDING_FIELDS)
            graded = [_values(result, _GRADE_FIELDS) for result in standing.results.all()]
            changes.append(_regrade(standing, regrade, terms, quickly=quickly))
            if _values(standing, _STANDING_FIELDS) != counted:
                recounted.append(standing)
            if not (changes[-1].failed or regrade.only_scales):
                for result, before in zip(standing.results.all(), graded, strict=True):
                    moved.append(result.pk)
                    if _values(result, _GRADE_FIELDS) != before:
                        regraded.append(result)
        write_rows(regraded, ["version", *_GRADE_FIELDS])
        write_rows(recounted, _STANDING_FIELDS)
        unchanged = set(moved) - {result.pk for result in regraded}
        Result.objects.filter(pk__in=unchanged).update(version=regrade.version)
        batch.update(revision=F("revision") + 1)
        audit_changes(regrade.assignment, changes, _("Regrade"), actor_id)
        if regraded:
            refresh_labs({result.attempt.lab_id for result in regraded})


def _values(row: Standing | Result, fields: Sequence[str]) -> list[object]:
    return [row.serializable_value(name) for name in fields]


def _batches(regrade: Regrade) -> Iterator[QuerySet[Standing]]:
    """The assignment's standings in batches, with those that are added meanwhile."""
    standings, last = regrade.assignment.standings.order_by("pk"), 0
    while ids := list(standings.filter(pk__gt=last).values_list("pk", flat=True)[:BATCH_SIZE]):
        yield Standing.objects.filter(pk__in=ids).order_by("pk")
        last = ids[-1]


def _with_attempts(results: QuerySet[Result]) -> QuerySet[Result]:
    return results.select_related("attempt").prefetch_related("attempt__version")


def _with_results(standings: QuerySet[Standing]) -> list[Standing]:
    results = Prefetch("results", _with_attempts(Result.objects.all()))
    return list(standings.prefetch_related(results))


def _regrade(
    standing: Standing, regrade: Regrade, terms: TermsByStudent, *, quickly: bool = False
) -> Change:
    """Change the standing and its results in memory only."""
    change = Change(standing.membership_id, standing.earned, None, standing.override is not None)
    results = list(standing.results.all())
    try:
        for result in () if regrade.only_scales else results:
            mark(result, regrade.version, evidence_of(result), strict=True, quickly=quickly)
    # A version may ask about something that was never recorded for this student.
    except InputError:
        change.failed = True
        results = list(Result.objects.filter(standing=standing))
    if results:
        standing.passed = passed_names(results[-1])
    copy_hand_ins(standing, regrade.version)
    count(standing, results, terms[standing.membership_id], regrade.version.points)
    change.after = standing.earned
    return change
