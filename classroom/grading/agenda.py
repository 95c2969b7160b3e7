"""A student's assignments: what is due, what is done, and what they may know of their marks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from itertools import dropwhile

from django.utils import timezone

from classroom.courses.models import Assignment, Extension, Membership, PassingRule, Terms
from classroom.courses.models.course import TEACHING_ORDER
from classroom.courses.prerequisites import waiting_for
from classroom.grading.models import Standing
from classroom.labs.models import Lab

NEVER = datetime.max.replace(tzinfo=UTC)


@dataclass(eq=False)
class AgendaItem:
    assignment: Assignment
    terms: Terms
    standing: Standing | None
    now: datetime
    waits_for: list[Assignment] = field(default_factory=list)

    @property
    def minutes(self) -> int | None:
        return self.assignment.version.load().rules.minutes

    @property
    def summary(self) -> str:
        return self.assignment.version.load().rules.summary

    @property
    def can_open(self) -> bool:
        return self.terms.has_opened(self.now) and not self.waits_for

    @property
    def is_finished(self) -> bool:
        return self.state in ("done", "closed")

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
        if self.waits_for:
            return "locked"
        if self.deadline and self.deadline < self.now:
            return "late"
        return "started" if self.standing and self.standing.earned is not None else "new"


@dataclass
class Agenda:
    """`tasks` are in the order in which the course teaches them."""

    member: Membership
    tasks: list[AgendaItem]
    sandbox: Assignment | None
    rule: PassingRule | None
    last_typed_in: int | None  # an assignment

    @cached_property
    def has_units(self) -> bool:
        return any(task.assignment.unit_id for task in self.tasks)

    @cached_property
    def to_do(self) -> list[AgendaItem]:
        """What can be opened comes first. Without units, the nearest deadline leads."""
        waiting = [task for task in self.tasks if not task.is_finished]
        if not self.has_units:
            waiting.sort(key=lambda task: task.deadline or NEVER)
        return sorted(waiting, key=lambda task: not task.can_open)

    @property
    def finished(self) -> list[AgendaItem]:
        return [task for task in self.tasks if task.is_finished]

    @property
    def up_next(self) -> AgendaItem | None:
        """What a student has passed over in a path waits until last, unless it has a deadline."""
        onward = set(self._from(self.last_typed_in if self.has_units else None))
        offered = [task for task in self.to_do if task.can_open]
        return min(offered, key=lambda t: not (t in onward or t.deadline), default=None)

    def _from(self, assignment_id: int | None) -> Iterator[AgendaItem]:
        return dropwhile(lambda task: task.assignment.pk != assignment_id, self.tasks)

    @property
    def first_lab(self) -> Assignment | None:
        """Where someone who has just joined should land."""
        return self.up_next.assignment if self.up_next else self.sandbox

    def after(self, assignment: Assignment) -> AgendaItem | None:
        """The next one to do further on in the course, or else the first that was left behind."""
        others = [task for task in self.to_do if task.can_open and task.assignment != assignment]
        onward = set(self._from(assignment.pk))
        return min(others, key=lambda task: task not in onward, default=None)

    @property
    def has_done_required(self) -> bool:
        return all(task.state == "done" for task in self.tasks if task.assignment.required_to_pass)

    def ends_with(self, assignment: Assignment) -> bool:
        """Whether it is the last of those that are needed to pass."""
        required = [task.assignment for task in self.tasks if task.assignment.required_to_pass]
        return required[-1:] == [assignment]


def agendas(members: Sequence[Membership]) -> list[Agenda]:
    """`members` are one person's memberships, so no two are in the same course."""
    now = timezone.now()
    offered = Assignment.objects.filter(course__in=[m.course_id for m in members], published=True)
    offered = offered.select_related("course__passing_rule", "version", "unit")
    assignments = list(offered.defer("version__packed").order_by(*TEACHING_ORDER))
    standings = {s.assignment_id: s for s in Standing.objects.filter(membership__in=members)}
    extensions = {e.assignment_id: e for e in Extension.objects.filter(membership__in=members)}
    waiting = waiting_for(members)
    typed_in = Lab.objects.filter(membership__in=members, assignment__kind=Assignment.Kind.GRADED)
    typed_in = typed_in.exclude(last_input_at=None).order_by("last_input_at")
    last = dict(typed_in.values_list("membership", "assignment"))

    def item(each: Assignment) -> AgendaItem:
        terms = each.terms(extensions.get(each.pk))
        return AgendaItem(each, terms, standings.get(each.pk), now, waiting.get(each.pk, []))

    found = []
    for member in members:
        own = [each for each in assignments if each.course_id == member.course_id]
        sandbox = next((each for each in own if each.kind == each.Kind.SANDBOX), None)
        rule = getattr(own[0].course, "passing_rule", None) if own else None
        tasks = [item(each) for each in own if each.is_graded]
        found.append(Agenda(member, tasks, sandbox, rule, last.get(member.pk)))
    return found
