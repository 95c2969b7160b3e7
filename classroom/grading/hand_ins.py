"""Taking work that a person marks, and recording their marks."""

from base64 import b64encode
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from classroom.courses.actions import audit
from classroom.courses.models import Assignment, Course, Membership
from classroom.courses.templatetags import display
from classroom.grading.counting import BULKY_FIELDS, COUNTED_FIELDS, copy_hand_ins, count
from classroom.grading.models import HandIn, Standing
from classroom.labs.models import Attempt
from classroom.lib.text import storable
from simcore.errors import InputError
from simcore.exercises import Request, requests
from simcore.lab import files
from simcore.lab.lab import Lab as Simulation

LARGEST_FILE = 2 << 20
MOST_CHARACTERS = 100_000
MOST_VERSIONS = 20
_PICTURES = {b"\x89PNG": "image/png", b"\xff\xd8\xff": "image/jpeg", b"GIF8": "image/gif"}


@dataclass(frozen=True)
class Work:
    content: str
    path: str = ""
    is_picture: bool = False


def requests_of(assignment: Assignment, attempt: Attempt) -> dict[str, Request]:
    """What the assignment asks for now, with that attempt's numbers."""
    return {each.name: each for each in requests(assignment.version.load(), attempt.variant)}


def read_work(simulation: Simulation, path: str, *, as_picture: bool) -> Work:
    found = files.read(simulation, path.removeprefix("~/"), LARGEST_FILE)
    content, path = found.content, storable(found.path)
    if not content.strip():
        raise InputError(_("Your lab has no file %s, or it is empty.") % path)
    if as_picture:
        known = (kind for start, kind in _PICTURES.items() if content.startswith(start))
        is_svg = content.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<") and b"<svg" in content
        if not (kind := next(known, "image/svg+xml" if is_svg else None)):
            raise InputError(_("%s is not a PNG, JPEG, GIF or SVG picture.") % path)
        return Work(f"data:{kind};base64,{b64encode(content).decode()}", path, is_picture=True)
    if b"\0" in content or len(content) > MOST_CHARACTERS:
        message = _("%(path)s is not a text file of at most %(size)d KB.")
        raise InputError(message % {"path": path, "size": MOST_CHARACTERS // 1000})
    return Work(content.decode("utf-8-sig", errors="replace"), path)


@transaction.atomic
def hand_in(attempt: Attempt, name: str, work: Work, at: datetime) -> bool:
    """Say whether the work is new. It replaces unmarked work, unless that was less late."""
    assignment, student = attempt.lab.assignment, attempt.lab.membership
    standings = Standing.objects.select_for_update()
    standing = standings.get_or_create(assignment=assignment, membership=student)[0]
    earlier, terms = standing.hand_ins.filter(check_name=name), assignment.terms_for(student)
    if (last := earlier.last()) and last.content == work.content:
        return False
    if last and last.share is None and terms.penalty(last.handed_at) == terms.penalty(at):
        last.delete()
    if earlier.count() >= MOST_VERSIONS:
        raise InputError(_("You have handed this in too many times."))
    standing.hand_ins.create(attempt=attempt, check_name=name, handed_at=at, **vars(work))
    _count_again(standing)
    return True


@transaction.atomic
def give_mark(
    work: HandIn, asked: Request, met: Collection[int], points: float, comment: str, by: Membership
) -> None:
    """`met` are the numbers of the rubric's lines. Raises InputError if `work` is out of date."""
    standing = Standing.objects.select_for_update().get(pk=work.standing_id)
    rubric = [
        {"title": line.title, "points": line.points, "met": number in met}
        for number, line in enumerate(asked.rubric)
    ]
    unchanged = HandIn.objects.filter(pk=work.pk, marked_at=work.marked_at)
    if not unchanged.update(
        share=points / asked.points, rubric=rubric, comment=comment, marked_at=timezone.now()
    ):
        raise InputError(_("Someone else has just marked this. Save again to replace their mark."))
    _count_again(standing)
    text = _("Marked “%(title)s”: %(points)s of %(possible)s.")
    given = display.points(points)
    text %= {"title": asked.title, "points": given, "possible": f"{asked.points:g}"}
    audit(by, storable(text), students=[standing.membership], assignment=standing.assignment)


def _count_again(standing: Standing) -> None:
    assignment, results = standing.assignment, list(standing.results.defer(*BULKY_FIELDS))
    copy_hand_ins(standing, assignment.version)
    count(standing, results, assignment.terms_for(standing.membership), assignment.version.points)
    standing.save(update_fields=[*COUNTED_FIELDS, "handed_in"])


def queue_of(assignment: Assignment) -> QuerySet[HandIn]:
    """Students' hand-ins, a check at a time, so that a marker keeps one rubric in mind."""
    names = [check.name for check in assignment.version.load().rules.checks if check.hand_in]
    found = HandIn.objects.filter(standing__assignment=assignment, check_name__in=names)
    found = found.filter(standing__membership__in=assignment.course.students)
    return found.order_by("check_name", "pk").defer("content")


def waiting_in(course: Course) -> list[tuple[Assignment, int]]:
    """The assignments that have work to mark, and how much."""
    unmarked = HandIn.objects.filter(share=None).values("standing__assignment")
    found = course.graded_assignments.filter(pk__in=unmarked)
    return [(each, n) for each in found if (n := queue_of(each).filter(share=None).count())]
