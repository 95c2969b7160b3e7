"""What a course's labs can download. It is stored once, and labs name its blobs."""

from collections.abc import Iterable, Mapping
from typing import Final

from django.db import transaction
from django.db.models import Sum
from django.utils.translation import gettext as _

from classroom.courses.models import Course
from classroom.labs.blobs import hold_for_course, release_for_course, share_with_course
from classroom.labs.models import Lab, Material, MaterialCatalogue
from classroom.labs.notify import refresh_labs
from classroom.lib import sql
from simcore.blobs import Blobs
from simcore.errors import InputError
from simcore.shell import stocking
from simcore.shell.material import Catalogue, address_of, store_catalogue

MAX_ITEMS: Final = 500
MAX_BYTES: Final = 2 << 30

Upload = tuple[Material, Mapping[str, bytes]]
"""A row that is not saved yet, and its blobs."""


def prepare(url: str, file_name: str, content: bytes, *, is_repository: bool) -> Upload:
    """Turn an upload into material that can be stored. Raises `InputError` if it is unfit."""
    blobs = Blobs()
    if is_repository:
        key = stocking.store_repository(blobs.put, stocking.repository_in(content))
    else:
        key = stocking.store_download(blobs.put, content)
    row = Material(
        url=url,
        address=address_of(url, is_repository=is_repository),
        is_repository=is_repository,
        file_name=file_name,
        size=max(len(content), blobs.unsaved_size * is_repository),
        keys=[key, *sorted(blobs.unsaved.keys() - {key})],
    )
    return row, blobs.unsaved


def catalogue_key(assignment_id: int) -> str:
    query = """SELECT catalogue.key FROM labs_materialcatalogue catalogue
        JOIN courses_assignment assignment ON assignment.course_id = catalogue.course_id
        WHERE assignment.id = %s"""
    return next((key for (key,) in sql.all_rows(query, [assignment_id])), "")


@transaction.atomic
def add(course: Course, uploads: Iterable[Upload]) -> None:
    """Add items in place of those at the same addresses. After an `InputError` none is added."""
    _lock(course)
    dropped = set[str]()
    for row, blobs in uploads:
        for old in course.material.filter(address=row.address, is_repository=row.is_repository):
            dropped.update(old.keys)
            old.delete()
        row.course = course
        row.save()
        hold_for_course(course.pk, blobs)
    size = course.material.aggregate(size=Sum("size", default=0))["size"]
    if size > MAX_BYTES or course.material.count() > MAX_ITEMS:
        text = _("A course can store %(items)d items and %(size)d GB. Remove some first.")
        raise InputError(text % {"items": MAX_ITEMS, "size": MAX_BYTES >> 30})
    _publish(course, dropped)


@transaction.atomic
def remove(row: Material) -> None:
    _lock(row.course)
    row.delete()
    _publish(row.course, set(row.keys))


def copy(source: Course, course: Course, **_: object) -> None:
    if rows := list(source.material.all()):
        share_with_course(course.pk, {key for row in rows for key in row.keys})
        for row in rows:
            row.pk, row.course = None, course
        Material.objects.bulk_create(rows)
        _publish(course, set())


def _lock(course: Course) -> None:
    list(Course.objects.filter(pk=course.pk).select_for_update(no_key=True).values("pk"))


def _publish(course: Course, dropped: set[str]) -> None:
    blobs, catalogue = Blobs(), Catalogue({}, {})
    dropped.update(MaterialCatalogue.objects.filter(course=course).values_list("key", flat=True))
    for row in course.material.all():
        (catalogue.repositories if row.is_repository else catalogue.files)[row.address] = row.keys[
            0
        ]
        dropped.difference_update(row.keys)
    key = store_catalogue(blobs.put, catalogue)
    hold_for_course(course.pk, blobs.unsaved)
    MaterialCatalogue.objects.update_or_create(course=course, defaults={"key": key})
    release_for_course(course.pk, dropped - {key})
    refresh_labs(Lab.objects.filter(assignment__course=course).values_list("pk", flat=True))
