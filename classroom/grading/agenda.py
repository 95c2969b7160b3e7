"""A student's assignments: what is due, what is done, and what they may know of their marks."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from django.utils import timezone

from classroom.courses.models import Assignment, Extension, Membership, Terms
from classroom.grading.models import Standing

NEVER = datetime.max.replace(tzinfo=UTC)


@dataclass
class AgendaItem:
    assignment: Assignment
    terms: Terms
    standing: Standing | None
    now: datetime

    @property
    def shows_results(self) -> bool:
        return self.assignment.shows_results(self.terms)

    @property
    def points(self) -> float | None:
        return self.standing.points if self.standing and self.shows_results else None

    @property
    def deadline(self) -> datetime | None:
        return self.terms.due_at or self.terms.closes_at

    @property
    def state(self) -> str:
        if not self.terms.has_opened(self.now):
            return "upcoming"
        full = self.points is not None and self.points >= self.assignment.version.points
        if full or (self.shows_results and self.standing and self.standing.is_complete):
            return "done"
        if self.terms.has_closed(self.now):
            return "closed"
        if self.deadline and self.deadline < self.now:
            return "late"
        return "started" if self.standing and self.standing.earned is not None else "new"


@dataclass
class Agenda:
    member: Membership
    tasks: list[AgendaItem]
    sandbox: Assignment | None

    @property
    def to_do(self) -> list[AgendaItem]:
        waiting = [task for task in self.tasks if task.state not in ("done", "closed")]
        return sorted(waiting, key=lambda task: (task.state == "upcoming", task.deadline or NEVER))

    @property
    def finished(self) -> list[AgendaItem]:
        return [task for task in self.tasks if task.state in ("done", "closed")]

    @property
    def first_lab(self) -> Assignment | None:
        """Where someone who has just joined should land."""
        return next((t.assignment for t in self.to_do if t.state != "upcoming"), self.sandbox)


def agendas(members: Sequence[Membership]) -> list[Agenda]:
    """`members` are one person's memberships, so no two are in the same course."""
    now = timezone.now()
    offered = Assignment.objects.filter(course__in=[m.course_id for m in members], published=True)
    assignments = list(offered.select_related("course", "version").defer("version__packed"))
    standings = {s.assignment_id: s for s in Standing.objects.filter(membership__in=members)}
    extensions = {e.assignment_id: e for e in Extension.objects.filter(membership__in=members)}
    found = []
    for member in members:
        own = [each for each in assignments if each.course_id == member.course_id]
        tasks = [
            AgendaItem(each, each.terms(extensions.get(each.pk)), standings.get(each.pk), now)
            for each in own
            if each.is_graded
        ]
        sandbox = next((each for each in own if each.kind == each.Kind.SANDBOX), None)
        found.append(Agenda(member, tasks, sandbox))
    return found
