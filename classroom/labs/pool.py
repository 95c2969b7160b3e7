"""The pool of proven variants of each exercise version, on each site."""

from collections.abc import Sequence
from contextlib import suppress

import msgspec
from django.conf import settings
from django.db.models import F, QuerySet

from classroom.background.tasks import in_background, queued, task
from classroom.courses.models import Assignment, Course, ExerciseVersion
from classroom.courses.models.exercises import NoVariantError
from classroom.labs.models import ProvenVariant
from simcore.exercises import Variant

SPARE, SEARCHED = 20, 100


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
    """One with values that the student has not had or, if none is left, has not just had."""
    offered = [
        (each, msgspec.msgpack.decode(each.packed, type=Variant)) for each in pool[:SEARCHED]
    ]
    for avoided in (had, had[-1:]):
        for row, variant in offered:
            if all(variant.values != each.values for each in avoided):
                return row
    return None


def fill_for(assignment: Assignment, **_: object) -> None:
    keep_filled(assignment.version_id, assignment.version.site_in(assignment.course))


def keep_filled(version_id: int, site: str = "") -> None:
    is_queued = queued(add_variant, version_id, site).filter(tries=0).exists()
    if not is_queued and _is_short(version_id, site):
        in_background(add_variant, version_id, site)


@task("labs.add_variant")
def add_variant(version_id: int, site: str = "") -> None:
    """One at a time, so that other bulk work gets its turn."""
    version = ExerciseVersion.objects.filter(pk=version_id).first()
    is_wanted = not site or Course.objects.filter(site_key=site).exists()
    if version and is_wanted and _is_short(version_id, site):
        with suppress(NoVariantError):
            keep_filled(version_id, _prove(version, site).site)


def _is_short(version_id: int, site: str) -> bool:
    """The pool starts large, for a class that joins at once, and then stays a little ahead."""
    pool, size = ProvenVariant.objects.filter(version=version_id, site=site), settings.VARIANT_POOL
    return pool.count() < size or pool.filter(uses=0).count() < min(size, SPARE)


def _prove(version: ExerciseVersion, site: str) -> ProvenVariant:
    variant = version.draw_variant(site)
    return version.variants.create(packed=msgspec.msgpack.encode(variant), site=variant.site)
