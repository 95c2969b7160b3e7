"""The pool of proven variants of each exercise version."""

from collections.abc import Sequence
from contextlib import suppress

import msgspec
from django.conf import settings
from django.db.models import F, QuerySet

from classroom.background.tasks import in_background, queued, task
from classroom.courses.models import ExerciseVersion
from classroom.courses.models.exercises import NoVariantError
from classroom.labs.models import ProvenVariant
from simcore.exercises import Variant

SPARE, SEARCHED = 20, 100


def take_variant(version: ExerciseVersion, unlike: Sequence[Variant] = ()) -> bytes:
    """An unused variant. If a crowd has drained the pool, two share one rather than wait."""
    while True:
        pool = version.variants.order_by("uses")
        found = _first_unlike(pool, unlike) if unlike else None
        found = found or pool.first() or _prove(version)
        if ProvenVariant.objects.filter(pk=found.pk, uses=found.uses).update(uses=F("uses") + 1):
            keep_filled(version.pk)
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


def keep_filled(version_id: int) -> None:
    if not queued(add_variant, version_id).filter(tries=0).exists() and _is_short(version_id):
        in_background(add_variant, version_id)


@task("labs.add_variant")
def add_variant(version_id: int) -> None:
    """One at a time, so that other bulk work gets its turn."""
    version = ExerciseVersion.objects.filter(pk=version_id).first()
    if version and _is_short(version_id):
        with suppress(NoVariantError):
            _prove(version)
            keep_filled(version_id)


def _is_short(version_id: int) -> bool:
    """The pool starts large, for a class that joins at once, and then stays a little ahead."""
    pool, size = ProvenVariant.objects.filter(version_id=version_id), settings.VARIANT_POOL
    return pool.count() < size or pool.filter(uses=0).count() < min(size, SPARE)


def _prove(version: ExerciseVersion) -> ProvenVariant:
    return version.variants.create(packed=msgspec.msgpack.encode(version.draw_variant()))
