"""The pool of proven variants of each exercise version, on each site."""

from collections.abc import Sequence
from contextlib import suppress

import msgspec
from django.conf import settings
from django.db.models import Count, F, Q, QuerySet

from classroom.background.tasks import in_background, queued, task
from classroom.courses.models import Assignment, Course, ExerciseVersion
from classroom.courses.models.exercises import NoVariantError
from classroom.labs.models import ProvenVariant
from simcore.exercises import Variant

SPARE, SEARCHED = 20, 100
# A pool grows no larger than this, unless it starts so. Proofs would compete with a joining class.
MOST = 300


def take_variant(version: ExerciseVersion, site: str, unlike: Sequence[Variant] = ()) -> bytes:
    """An unused variant. If a crowd has drained the pool, two share one rather than wait."""
    while True:
        pool = version.variants.filter(site=site).order_by("uses")
        found = _first_unlike(pool, unlike) if unlike else None
        found = found or pool.first() or _prove(version, site)
        if ProvenVariant.objects.filter(pk=found.pk, uses=found.uses).update(uses=F("uses") + 1):
            keep_filled(version.pk, found.site)
            return bytes(found.packed)


def _first_unlike(pool: QuerySet[ProvenVariant], had: Sequence[Variant]) -> ProvenVariant | None:
    """Find a variant that the student has not had or, if none is left, has not just had."""
    offered = [
        (each, msgspec.msgpack.decode(each.packed, type=Variant)) for each in pool[:SEARCHED]
    ]
    for avoided in (had, had[-1:]):
        for row, variant in offered:
            if all(variant.values != each.values for each in avoided):
                return row
    return None


def fill_for(assignment: Assignment, **_: object) -> None:
    """An exam's students all start at once, and should not share variants."""
    version, course = assignment.version, assignment.course
    crowd = min(course.students.count(), MOST) if assignment.is_exam else 0
    keep_filled(version.pk, version.site_in(course), crowd if settings.VARIANT_POOL else 0)


def keep_filled(version_id: int, site: str = "", least: int = 0) -> None:
    waiting = queued(add_variant, version_id, site, least).filter(tries=0)
    if _is_short(version_id, site, least) and not waiting.exists():
        in_background(add_variant, version_id, site, least)


# In a lane of its own, so that no student's grade waits for a round of proofs.
@task("labs.add_variant", lane="variants")
def add_variant(version_id: int, site: str = "", least: int = 0) -> None:
    """Prove one variant and queue the next, so that all pools get their turn."""
    version = ExerciseVersion.objects.filter(pk=version_id).first()
    is_wanted = not site or Course.objects.filter(site_key=site).exists()
    if version and is_wanted and _is_short(version_id, site, least):
        with suppress(NoVariantError):
            keep_filled(version_id, _prove(version, site).site, least)


def _is_short(version_id: int, site: str, least: int) -> bool:
    """The pool starts with enough for the first to join, and then stays a little ahead."""
    pool, size = ProvenVariant.objects.filter(version=version_id, site=site), settings.VARIANT_POOL
    found = pool.aggregate(proven=Count("pk"), unused=Count("pk", filter=Q(uses=0)))
    is_behind = found["unused"] < min(size, SPARE) and found["proven"] < MOST
    return bool(is_behind or found["proven"] < max(size, least))


def _prove(version: ExerciseVersion, site: str) -> ProvenVariant:
    variant = version.draw_variant(site)
    return version.variants.create(packed=msgspec.msgpack.encode(variant), site=variant.site)
