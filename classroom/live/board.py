"""What a class is doing just now, from a fixed number of queries."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Case, Count, F, OuterRef, QuerySet, Subquery, When
from django.db.models.functions import Coalesce
from django.utils import timezone

from classroom.courses.models import Assignment, Course, Membership
from classroom.courses.models.exercises import CheckOutline
from classroom.grading.models import MARK, Standing
from classroom.labs.models import Lab, MistakeRecord, Step

RECENT = timedelta(minutes=15)
STUCK_AFTER = timedelta(minutes=10)
STUCK_MISTAKES = 3
# Someone who typed nothing for this long took a break, so the count starts again.
LONG_BREAK = timedelta(hours=2)


@dataclass(slots=True)
class Seat:
    student: int
    name: str
    assignment: Assignment | None
    lab: int | None = None
    is_online: bool = False
    last_input_at: datetime | None = None
    points: float | None = None
    is_complete: bool = False
    improved_at: datetime | None = None
    passed: list[str] = field(default_factory=list)
    help_wanted_at: datetime | None = None
    help_note: str = ""
    # The assignment in which they asked, if it is not the one shown.
    help_in: Assignment | None = None
    is_stuck: bool = False

    @property
    def checks(self) -> list[CheckOutline]:
        return self.assignment.version.outline() if self.assignment else []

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


def read_board(
    course: Course, students: QuerySet[Membership], assignment: Assignment | None = None
) -> Board:
    """Show the students in `assignment` or, if it is None, each in their current lab."""
    now = timezone.now()
    taught = {each.pk: each for each in course.taught_assignments}
    seats = {
        pk: Seat(pk, course.distinct_name(pk, name), assignment)
        for pk, name in students.values_list("pk", "name")
    }
    labs = assignment.labs.all() if assignment else _current_labs(students, now)
    columns = ("membership", "pk", "assignment", "online_until", "last_input_at")
    for student, lab, assignment_id, online_until, last_input_at in labs.values_list(*columns):
        if seat := seats.get(student):
            seat.lab, seat.last_input_at = lab, last_input_at
            seat.assignment = taught.get(assignment_id)
            seat.is_online = online_until is not None and online_until > now

    in_course = Standing.objects.filter(assignment__course=course)
    if assignment:
        standings = in_course.filter(assignment=assignment)
    else:
        standings = in_course.filter(
            assignment__labs__in=labs, assignment__labs__membership=F("membership")
        )
    columns = ("membership", "mark", "is_complete", "passed", "improved_at")
    for row in standings.annotate(mark=MARK).values_list(*columns, named=True):
        if seat := seats.get(row.membership):
            seat.points, seat.is_complete, seat.passed = row.mark, row.is_complete, row.passed
            seat.improved_at = row.improved_at

    hands = in_course.exclude(help_wanted_at=None)
    for hand in hands.select_related("assignment").order_by("help_wanted_at"):
        if seat := seats.get(hand.membership_id):
            seat.help_wanted_at = seat.help_wanted_at or hand.help_wanted_at
            seat.help_note = hand.help_note
            seat.help_in = None if hand.assignment == seat.assignment else hand.assignment

    _mark_stuck(seats, labs, now)
    recent = MistakeRecord.objects.filter(
        attempt__lab__assignment__in=[assignment.pk] if assignment else list(taught),
        attempt__lab__membership__in=students,
        made_at__gte=now - RECENT,
    )
    people = Count("attempt__lab__membership", distinct=True)
    tally = recent.values("kind", "summary").annotate(students=people)
    commonest = [dict(row) for row in tally.order_by("-students", "summary")[:6]]
    return Board(sorted(seats.values(), key=Seat.urgency), commonest)


def _current_labs(students: QuerySet[Membership], now: datetime) -> QuerySet[Lab]:
    """Find each student's open lab, or else the one that they last used."""
    own = Lab.objects.filter(membership=OuterRef("pk")).exclude(assignment__kind="trial")
    is_open = Case(When(online_until__gt=now, then=1), default=0)
    latest = own.order_by(is_open.desc(), Coalesce("last_input_at", "created_at").desc())
    chosen = students.order_by().values_list(Subquery(latest.values("pk")[:1]), flat=True)
    return Lab.objects.filter(pk__in=list(filter(None, chosen)))


def _mark_stuck(seats: dict[int, Seat], labs: QuerySet[Lab], now: datetime) -> None:
    """Mark the students who have worked a while, or made several mistakes, without new points."""
    a_while_ago = now - STUCK_AFTER
    commands = Step.objects.filter(lab=OuterRef("pk"), is_command=True, received_at__lt=a_while_ago)
    last_command = Subquery(commands.order_by("-number").values("received_at")[:1])
    online = labs.filter(online_until__gt=now).order_by()
    mistakes: dict[int | None, list[datetime]] = defaultdict(list)
    recent = MistakeRecord.objects.filter(attempt__lab__in=online, made_at__gte=now - RECENT)
    for lab, made_at in recent.values_list("attempt__lab", "made_at"):
        mistakes[lab].append(made_at)
    worked = Coalesce(last_command, "created_at")
    for student, worked_at in online.values_list("membership", worked):
        if (seat := seats.get(student)) and seat.assignment and not seat.is_complete:
            improved_at = seat.improved_at or now - LONG_BREAK
            stalled = improved_at < a_while_ago and now - LONG_BREAK < worked_at < a_while_ago
            erring = sum(made_at > improved_at for made_at in mistakes[seat.lab]) >= STUCK_MISTAKES
            seat.is_stuck = erring or (stalled and seat.assignment.is_graded)
