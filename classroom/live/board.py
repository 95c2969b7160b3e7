"""What a class is doing just now, from a fixed number of queries."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Count, F, QuerySet
from django.utils import timezone

from classroom.courses.models import Assignment, Membership
from classroom.grading.models import MARK
from classroom.labs.models import MistakeRecord

RECENT = timedelta(minutes=15)
STUCK_AFTER = timedelta(minutes=10)
STUCK_MISTAKES = 3
# Someone whose last points are older than this has come back, and has not been stuck since.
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
    seats = {pk: Seat(pk, name) for pk, name in students.values_list("pk", "name")}
    labs = assignment.labs.values_list("membership", "pk", "online_until", "last_input_at")
    for student, lab, online_until, last_input_at in labs:
        if seat := seats.get(student):
            seat.lab, seat.last_input_at = lab, last_input_at
            seat.is_online = online_until is not None and online_until > now

    recent = MistakeRecord.objects.filter(
        attempt__lab__assignment=assignment,
        attempt__lab__membership__in=students,
        made_at__gte=now - RECENT,
    )
    since_last_points = recent.filter(
        attempt__lab__membership__standings__assignment=assignment,
        attempt__lab__membership__standings__improved_at__lt=F("made_at"),
    )
    slips = dict(since_last_points.values_list("attempt__lab").annotate(count=Count("pk")))

    standings = assignment.standings.annotate(mark=MARK)
    columns = ("mark", "is_complete", "passed", "help_wanted_at", "help_note", "improved_at")
    for row in standings.values_list("membership", *columns, named=True):
        if seat := seats.get(row.membership):
            seat.points, seat.is_complete, seat.passed = row.mark, row.is_complete, row.passed
            seat.help_wanted_at, seat.help_note = row.help_wanted_at, row.help_note
            idle = now - (row.improved_at or now)
            stalled = assignment.is_graded and STUCK_AFTER < idle < ONE_SITTING
            struggling = stalled or slips.get(seat.lab, 0) >= STUCK_MISTAKES
            seat.is_stuck = seat.is_online and not seat.is_complete and struggling

    tally = recent.values("kind", "summary").annotate(students=Count("attempt__lab", distinct=True))
    commonest = [dict(row) for row in tally.order_by("-students", "summary")[:6]]
    return Board(sorted(seats.values(), key=Seat.urgency), commonest)
