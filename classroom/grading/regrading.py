"""Grading stored evidence again under another exercise version. Runs on the bulk queue."""

from collections.abc import Iterator
from contextlib import suppress
from time import monotonic

import msgspec
from django.db import transaction
from django.db.models import Prefetch, QuerySet
from django.utils.translation import gettext as _

from classroom.background.tasks import in_background, task
from classroom.courses.actions import audit, save_assignment
from classroom.courses.archiving import ArchivedError, changing
from classroom.courses.models import Assignment, AuditEntry, ExerciseVersion, Membership
from classroom.courses.rows import update_rows
from classroom.grading.counting import COUNTED_FIELDS, TermsByStudent, count
from classroom.grading.models import Regrade, Result, Standing
from classroom.grading.recording import GRADED_FIELDS, evidence_of, judged_by, mark, passed_names
from simcore.errors import InputError
from simcore.exercises import with_best

# Students' new marks wait while their batch is written.
BATCH_SIZE = 50
SEARCH_BATCH_SIZE = 200
SEARCH_SECONDS = 1.0


class Change(msgspec.Struct):
    """`failed`: the version cannot judge this work, which keeps its share of the marks."""

    student: int
    before: float | None
    after: float | None
    overridden: bool = False
    failed: bool = False


def start(assignment: Assignment, version: ExerciseVersion, only_scales: bool = False) -> Regrade:
    with transaction.atomic():
        regrade = assignment.regrades.create(version=version, only_scales=only_scales)
        in_background(search if _needs_best(regrade) else compare, regrade.pk)
    return regrade


def _needs_best(regrade: Regrade) -> bool:
    return not regrade.only_scales and regrade.version.load().rules.best is not None


@task("grading.search_for_regrade")
def search(regrade_id: int, after: int = 0) -> None:
    """Find each *best* that the version needs, a few at a time, so that other work gets turns."""
    if not (regrade := Regrade.objects.filter(pk=regrade_id).first()):
        return
    began = monotonic()
    results = Result.objects.filter(standing__assignment=regrade.assignment_id, pk__gt=after)
    for result in results.select_related("attempt__version").order_by("pk")[:SEARCH_BATCH_SIZE]:
        _keep_best(result, regrade.version)
        after = result.pk
        if monotonic() - began > SEARCH_SECONDS:
            break
    if results.filter(pk__gt=after).exists():
        in_background(search, regrade_id, after)
    else:
        in_background(compare, regrade_id)


def _keep_best(result: Result, version: ExerciseVersion) -> None:
    evidence = evidence_of(result)
    # Whatever fails here fails again in `_regrade`, which reports it.
    with suppress(InputError):
        found = with_best(*judged_by(version, result.attempt), evidence)
        if found is not evidence:
            # The student may have worked on meanwhile.
            unchanged = Result.objects.filter(pk=result.pk, evidence=result.evidence)
            unchanged.update(evidence=msgspec.msgpack.encode(found))


@task("grading.compare_regrade")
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
    Regrade.objects.filter(pk=regrade_id, state=Regrade.State.COMPARING).update(
        state=Regrade.State.READY,
        compared=len(changes),
        changes=msgspec.to_builtins([c for c in changes if c.failed or c.before != c.after]),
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


@task("grading.apply_regrade")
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
    terms = TermsByStudent(assignment)
    for batch in _batches(regrade):
        if _needs_best(regrade):
            # For work done since the preview, and before any row is locked.
            for standing in _with_results(batch.all()):
                for result in standing.results.all():
                    _keep_best(result, regrade.version)
        with changing(assignment.course_id):
            _apply_to(_with_results(batch.select_for_update()), regrade, terms, actor_id)
    with changing(assignment.course_id):
        save_assignment(Assignment.objects.get(pk=assignment.pk))
        Regrade.objects.filter(pk=regrade.pk).update(state=Regrade.State.APPLIED)
        # Other previews now show changes from marks that no longer stand.
        assignment.regrades.filter(state=Regrade.State.READY).delete()


def _apply_to(
    standings: list[Standing], regrade: Regrade, terms: TermsByStudent, actor_id: int | None
) -> None:
    changes = [_regrade(standing, regrade, terms) for standing in standings]
    regraded = [s for s, change in zip(standings, changes, strict=True) if not change.failed]
    update_rows([result for each in regraded for result in each.results.all()], GRADED_FIELDS)
    update_rows(standings, [*COUNTED_FIELDS, "passed"])
    AuditEntry.objects.bulk_create(
        AuditEntry(
            course_id=regrade.assignment.course_id,
            actor_id=actor_id,
            student_id=change.student,
            assignment=regrade.assignment,
            text=_("Regrade: %(before)g → %(after)g points.")
            % {"before": change.before or 0, "after": change.after or 0},
        )
        for change in changes
        if change.before != change.after
    )


def _batches(regrade: Regrade) -> Iterator[QuerySet[Standing]]:
    ids = list(regrade.assignment.standings.order_by("pk").values_list("pk", flat=True))
    for start in range(0, len(ids), BATCH_SIZE):
        yield Standing.objects.filter(pk__in=ids[start : start + BATCH_SIZE]).order_by("pk")


def _with_results(standings: QuerySet[Standing]) -> list[Standing]:
    results = Prefetch("results", Result.objects.prefetch_related("attempt__version"))
    return list(standings.prefetch_related(results))


def _regrade(standing: Standing, regrade: Regrade, terms: TermsByStudent) -> Change:
    """Change the standing and its results in memory only."""
    change = Change(standing.membership_id, standing.earned, None, standing.override is not None)
    results = list(standing.results.all())
    try:
        for result in () if regrade.only_scales else results:
            mark(result, regrade.version, evidence_of(result), strict=True)
    # A version may ask about something that was never recorded for this student.
    except InputError:
        change.failed = True
        results = list(Result.objects.filter(standing=standing))
    if results:
        standing.passed = passed_names(results[-1])
    count(standing, results, terms[standing.membership_id], regrade.version.points)
    change.after = standing.earned
    return change
