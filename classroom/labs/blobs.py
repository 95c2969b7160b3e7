"""Blobs in the database. Each is stored once under its hash, and stays while anyone holds it.

So a class that unpacks one archive, or uses one site, stores it once. A hold is a foreign key:
if a blob is collected just as someone takes hold of it, one of the two transactions fails.
"""

from collections.abc import Collection, Mapping
from contextlib import suppress

from django.db import IntegrityError, transaction
from django.db.models import Exists, OuterRef
from django.db.models.functions import Coalesce, Length
from django.utils import timezone
from zstandard import decompress

from classroom.labs.models import Blob, CourseBlob, Lab, SharedBlob
from classroom.lib.compression import compress

# Sharing anything smaller would save less than its second row costs.
SMALLEST_SHARED = 1024
# A lab's budget counts all that it holds, whether or not others hold it too.
HELD_SIZE = Coalesce(Length("shared__data"), Length("data"))
_BATCH = 32


def load_blob(lab_id: int, key: str) -> bytes:
    """Read a blob that the lab or its course holds."""
    own = Blob.objects.filter(lab_id=lab_id, key=key, shared=None).values_list("data")
    ((data,), *_) = own.union(SharedBlob.objects.filter(key=key).values_list("data"), all=True)
    return decompress(data)


def _share(blobs: Mapping[str, bytes]) -> int:
    """Store the blobs and return their size. Going in order of key keeps writers from deadlock."""
    keys, total = sorted(blobs), 0
    for at in range(0, len(keys), _BATCH):
        batch = keys[at : at + _BATCH]
        known = dict(SharedBlob.objects.filter(key__in=batch).values_list("key", Length("data")))
        new = [SharedBlob(key, compress(blobs[key])) for key in batch if key not in known]
        SharedBlob.objects.bulk_create(new, ignore_conflicts=True)
        total += sum(known.values()) + sum(len(each.data) for each in new)
    return total


def hold_for_lab(lab_id: int, blobs: Mapping[str, bytes]) -> int:
    """Store a lab's blobs, in a transaction. Return the size that counts against its budget."""
    large = {key: data for key, data in blobs.items() if len(data) >= SMALLEST_SHARED}
    size = _share(large)
    rows = [
        Blob(lab_id=lab_id, key=key, data=b"", shared_id=key)
        if key in large
        else Blob(lab_id=lab_id, key=key, data=compress(data))
        for key, data in blobs.items()
    ]
    Blob.objects.bulk_create(rows, ignore_conflicts=True)
    return size + sum(len(row.data) for row in rows)


def hold_for_course(course_id: int, blobs: Mapping[str, bytes]) -> None:
    """Store blobs for every lab of the course to load. Call this in a transaction."""
    _share(blobs)
    share_with_course(course_id, blobs)


def share_with_course(course_id: int, keys: Collection[str]) -> None:
    """Let every lab of the course load blobs that are stored already."""
    rows = [CourseBlob(course_id=course_id, shared_id=key) for key in keys]
    CourseBlob.objects.bulk_create(
        rows,
        update_conflicts=True,
        update_fields=["released_at"],
        unique_fields=["course", "shared"],
    )


def release_for_course(course_id: int, keys: Collection[str]) -> None:
    """Let go of a course's blobs. Today's labs keep them, since their files may name them."""
    holds, ordered = CourseBlob.objects.filter(course=course_id, released_at=None), list(keys)
    for at in range(0, len(ordered), 500):
        holds.filter(shared__in=ordered[at : at + 500]).update(released_at=timezone.now())


def collect(keys: Collection[str] | None = None) -> None:
    """Delete the shared blobs that nobody holds: those among `keys`, or all."""
    unheld = SharedBlob.objects.only("key").filter(lab_holds__key=None, course_holds__course=None)
    if keys is None:
        older = Lab.objects.filter(
            assignment__course=OuterRef("course"), created_at__lte=OuterRef("released_at")
        )
        CourseBlob.objects.exclude(released_at=None).exclude(Exists(older)).delete()
    ordered = sorted(unheld.values_list("key", flat=True) if keys is None else keys)
    for at in range(0, len(ordered), 500):
        with suppress(IntegrityError), transaction.atomic():
            unheld.filter(key__in=ordered[at : at + 500]).delete()
