"""Which job gets which outcome."""

from fnmatch import fnmatchcase
from random import Random

from msgspec.structs import replace

from simcore.cluster import nodesets
from simcore.cluster.jobs import Job
from simcore.cluster.nodesets import NodeSet
from simcore.cluster.requests import NEVER, JobRequest
from simcore.cluster.spec import Data
from simcore.units import Millis


class Rule(Data, frozen=True):
    outcome: str
    percent: float = 100
    left: int | None = None  # so many more jobs,
    among: int = 0  # drawn from so many of the next that match
    names: tuple[str, ...] = ()  # patterns
    user: str = ""
    driven_only: bool = False
    nodes: NodeSet = ()
    until: Millis = NEVER
    after: Millis | None = None
    factor: float = 2
    exit_code: int = 1
    repair: Millis | None = None

    def is_about(self, request: JobRequest) -> bool:
        named = not self.names or any(fnmatchcase(request.name, each) for each in self.names)
        return named and self.user in ("", request.user)

    def matches(self, job: Job, now: Millis) -> bool:
        """A rule about nodes applies to every run of a job, and any other only to its first."""
        if now >= self.until or self.left == 0 or (self.driven_only and not job.driven):
            return False
        here = nodesets.intersect(job.nodes, self.nodes) if self.nodes else not job.restarts
        return bool(here) and self.is_about(job.request)

    @property
    def chance(self) -> float:
        if self.left is not None and self.among:
            return self.left / self.among
        return self.percent / 100

    @property
    def rank(self) -> tuple[bool, bool]:
        """Rules about particular jobs or nodes go first, then those with a count to reach."""
        return not (self.names or self.user or self.driven_only or self.nodes), self.left is None


def choose(rules: list[Rule], job: Job, now: Millis, random: Random) -> int | None:
    """The place of the rule that takes this run, whose counts are brought up to date.

    One draw serves all rules, so that their percentages add up and their counts come out exact.
    """
    matching = [place for place, rule in enumerate(rules) if rule.matches(job, now)]
    chosen, draw = None, random.random()
    for place in sorted(matching, key=lambda place: rules[place].rank):
        rule = rules[place]
        draw -= rule.chance
        taken = chosen is None and draw < 0
        if taken:
            chosen = place
        if rule.left is not None:
            rules[place] = replace(rule, left=rule.left - taken, among=max(0, rule.among - 1))
    return chosen
