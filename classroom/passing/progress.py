"""How far students are from meeting a course's passing rule."""

import hashlib
from dataclasses import dataclass
from datetime import datetime

from django.db.models import QuerySet

from classroom.courses.models import Assignment, Membership, PassingRule
from classroom.grading.counting import TermsByStudent
from classroom.grading.models import MARK, Standing
from classroom.passing.models import Acceptance


@dataclass(frozen=True, slots=True)
class Need:
    """A mark to reach on one assignment or, without one, in the course's total."""

    assignment: Assignment | None
    points: float | None
    possible: float
    percent: int

    @property
    def needed(self) -> float:
        return round(self.possible * self.percent / 100, 2)

    @property
    def is_met(self) -> bool:
        return round(self.points or 0, 2) >= self.needed


@dataclass(frozen=True, slots=True)
class Progress:
    needs: list[Need]
    has_policy: bool
    accepted_at: datetime | None

    @property
    def has_passed(self) -> bool:
        """A rule that asks for no points passes nobody."""
        has_marks = any(n.possible for n in self.needs) and all(n.is_met for n in self.needs)
        return has_marks and (self.accepted_at is not None or not self.has_policy)


def policy_name(rule: PassingRule) -> str:
    """A browser changes line ends, which must not make the text another policy."""
    return hashlib.sha256(" ".join(rule.policy.split()).encode()).hexdigest()


def progress_of(rule: PassingRule, people: QuerySet[Membership]) -> dict[int, Progress]:
    """Return progress by membership id. A mark counts only once it is shown to the student."""
    assignments = list(rule.course.graded_assignments)
    required = [each for each in assignments if each.required_to_pass]
    counted = assignments if rule.total else required
    standings = Standing.objects.filter(membership__in=people, assignment__in=counted)
    hiding = {each.pk: TermsByStudent(each) for each in counted if each.hide_results}
    marks = {
        (person, pk): mark
        for person, pk, mark in standings.values_list("membership", "assignment", MARK)
        if pk not in hiding or hiding[pk].assignment.shows_results(hiding[pk][person])
    }
    acceptances = Acceptance.objects.filter(membership__in=people, policy=policy_name(rule))
    accepted = dict(acceptances.values_list("membership", "at"))
    out_of, found = sum(each.worth for each in assignments), {}
    for person in people.values_list("pk", flat=True):
        needs = [
            Need(each, marks.get((person, each.pk)), each.version.points, rule.mark)
            for each in required
        ]
        if rule.total:
            total = sum(each.weighted(marks.get((person, each.pk))) for each in assignments)
            needs.append(Need(None, total, out_of, rule.total))
        found[person] = Progress(needs, bool(rule.policy), accepted.get(person))
    return found
