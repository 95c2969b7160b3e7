"""What a class is doing just now, from a fixed number of queries."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from classroom.courses.models import Assignment, Membership
from classroom.grading.models import MARK, Standing
from classroom.labs.models import MistakeRecord, Step

RECENT = timedelta(minutes=15)
STUCK_AFTER = timedelta(minutes=10)
STUCK_MISTAKES = 3
# Someone who typed nothing for this long took a break, so the count starts again.
ONE_SITTING = timedelta(hours=2)


@dataclass(slots=True)
class Seat:
    student: int
    name: str
    lab: int | None = None
    is_online: bool = False
    last_input_at: datetime | None = None
    points: float | None = None
    is_complete: bool = False
    passed: list[str] = field(default_factory=list)
    help_wanted_at: datetime | None = None
    help_note: str = ""
    # The assignment in which they asked, if it is not the one shown.
    help_in: Assignment | None = None
    is_stuck: bool = False

    def urgency(self) -> tuple[Any, ...]:
        if self.help_wanted_at:
            return 0, self.help_wanted_at
        return 1, not self.is_stuck, not self.is_online, self.lab is None


@dataclass
class Board:
    seats: list[Seat]
    mistakes: list[dict[str, Any]]

    @property
    def totals(self) -> dict[str, int]:
        return {
            "students": len(self.seats),
            "online": sum(seat.is_online for seat in self.seats),
            "complete": sum(seat.is_complete for seat in self.seats),
            "stuck": sum(seat.is_stuck for seat in self.seats),
            "help": sum(seat.help_wanted_at is not None for seat in self.seats),
        }

    @property
    def passing(self) -> Counter[str]:
        return Counter(name for seat in self.seats for name in seat.passed)


def read_board(assignment: Assignment, students: QuerySet[Membership]) -> Board:
    now = timezone.now()
    course, names = assignment.course, students.values_list("pk", "name")
    seats = {pk: Seat(pk, course.distinct_name(pk, name)) for pk, name in names}
    labs = assignment.labs.values_list("membership", "pk", "online_until", "last_input_at")
    for student, lab, online_until, last_input_at in labs:
        if seat := seats.get(student):
            seat.lab, seat.last_input_at = lab, last_input_at
            seat.is_online = online_until is not None and online_until > now

    standings = assignment.standings.annotate(mark=MARK)
    for row in standings.values_list("membership", "mark", "is_complete", "passed", named=True):
        if seat := seats.get(row.membership):
            seat.points, seat.is_complete, seat.passed = row.mark, row.is_complete, row.passed

    hands = Standing.objects.filter(assignment__course=course).exclude(help_wanted_at=None)
    for hand in hands.select_related("assignment").order_by("help_wanted_at"):
        if seat := seats.get(hand.membership_id):
            seat.help_wanted_at = seat.help_wanted_at or hand.help_wanted_at
            seat.help_note = hand.help_note
            seat.help_in = None if hand.assignment == assignment else hand.assignment

    recent = MistakeRecord.objects.filter(
        attempt__lab__assignment=assignment,
        attempt__lab__membership__in=students,
        made_at__gte=now - RECENT,
    )
    struggling = _struggling(assignment, recent, now)
    for seat in seats.values():
        seat.is_stuck = seat.lab in struggling and not seat.is_complete

    tally = recent.values("kind", "summary").annotate(students=Count("attempt__lab", distinct=True))
    commonest = [dict(row) for row in tally.order_by("-students", "summary")[:6]]
    return Board(sorted(seats.values(), key=Seat.urgency), commonest)


def _struggling(assignment: Assignment, recent: QuerySet[MistakeRecord], now: datetime) -> set[int]:
    """The open labs that have gone a while, or several mistakes, without new points."""
    a_while_ago = now - STUCK_AFTER
    commands = Step.objects.filter(lab=OuterRef("pk"), is_command=True, received_at__lt=a_while_ago)
    last_command = Subquery(commands.order_by("-number").values("received_at")[:1])
    online = assignment.labs.filter(online_until__gt=now).order_by()
    labs = online.values_list("pk", "membership", Coalesce(last_command, "created_at"))
    improved = dict(assignment.standings.values_list("membership", "improved_at"))
    mistakes = defaultdict(list)
    for lab, made_at in recent.values_list("attempt__lab", "made_at"):
        mistakes[lab].append(made_at)
    found = set()
    for lab, student, worked_at in labs:
        improved_at = improved.get(student) or now - ONE_SITTING
        stalled = improved_at < a_while_ago and now - ONE_SITTING < worked_at < a_while_ago
        mistakes_since = sum(made_at > improved_at for made_at in mistakes[lab])
        if (stalled and assignment.is_graded) or mistakes_since >= STUCK_MISTAKES:
            found.add(lab)
    return found
