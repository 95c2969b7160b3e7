"""Comparing all the labs of an assignment, in the background."""

import logging
from contextlib import suppress

from django.db import transaction
from django.utils import timezone

from classroom.background.database import DATABASE_TROUBLE
from classroom.background.tasks import in_background, task
from classroom.courses.archiving import ArchivedError, changing
from classroom.courses.models import Assignment
from classroom.similarity.matching import Text, near_pairs
from classroom.similarity.models import Comparison, Pair
from classroom.similarity.work import Work

logger = logging.getLogger(__name__)


def texts_of(work: Work, kind: str) -> list[Text]:
    return work.commands() if kind == Pair.Kind.COMMANDS else work.files()


@transaction.atomic
def start(assignment: Assignment) -> None:
    """Start a new comparison, unless one is under way."""
    Comparison.objects.filter(assignment=assignment).exclude(finished_at=None).delete()
    comparison, is_new = Comparison.objects.get_or_create(assignment=assignment)
    if is_new:
        in_background(compare, comparison.pk)


@task("similarity.compare", lane="comparisons")
def compare(comparison_id: int) -> None:
    waiting = Comparison.objects.filter(pk=comparison_id, finished_at=None)
    if not (comparison := waiting.first()):
        return
    assignment = comparison.assignment
    labs = assignment.labs.filter(membership__in=assignment.course.students)
    prints: dict[str, dict[int, set[int]]] = {kind: {} for kind in Pair.Kind.values}
    for lab in labs.select_related("membership"):
        try:
            work = Work(lab)
            for kind, found in prints.items():
                found[lab.pk] = work.given.fingerprint(texts_of(work, kind))
        except DATABASE_TROUBLE:
            raise
        except Exception:
            logger.exception("A lab could not be compared", extra={"lab": lab.pk})
    matches = [(kind, match) for kind, found in prints.items() for match in near_pairs(found)]
    with suppress(ArchivedError), changing(assignment.course_id):
        if waiting.update(finished_at=timezone.now(), labs=len(prints[Pair.Kind.FILES])):
            left = set(labs.values_list("pk", flat=True))
            Pair.objects.bulk_create(
                Pair(
                    comparison=comparison,
                    first_id=match.first,
                    second_id=match.second,
                    kind=kind,
                    percent=int(100 * match.share),
                    runs=match.runs,
                )
                for kind, match in matches
                if {match.first, match.second} <= left
            )
