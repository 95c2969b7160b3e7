"""An archived course never changes. Every refusal to change one is made here.

Pages and the API get this from their access rule. Code that runs outside a course's own pages,
such as an LMS's launch or a background task, does its writes inside `changing`.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils.translation import gettext as _

from classroom.courses.models import Course
from classroom.lib.writes import before_each_write


class ArchivedError(PermissionDenied):
    def __init__(self) -> None:
        super().__init__(_("This course is archived, so nothing in it can change."))


def refuse_if_archived(course: Course) -> None:
    if course.archived:
        raise ArchivedError


@contextmanager
def visiting(course: Course, *, to_change: bool) -> Iterator[None]:
    """Serve a request. In an archived course, even one that only looks is stopped if it writes."""
    if to_change:
        refuse_if_archived(course)
    with before_each_write(lambda table: refuse_if_archived(course)):
        yield


@contextmanager
def changing(course_id: int) -> Iterator[Course]:
    """A transaction that holds the course's row, so that it cannot be archived half way through.

    It also keeps two such changes to one course from running at once.
    """
    with transaction.atomic():
        course = Course.objects.select_for_update(no_key=True).get(pk=course_id)
        refuse_if_archived(course)
        yield course
