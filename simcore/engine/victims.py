"""Chooses the running jobs that must make way for a waiting one. It stops none of them."""

from typing import Final, NamedTuple

from mypy_extensions import mypyc_attr

from simcore.cluster import nodesets
from simcore.cluster.allocations import Demand
from simcore.cluster.jobs import Job
from simcore.cluster.nodesets import NodeSet
from simcore.cluster.requests import NEVER
from simcore.engine.allocator import Allocator
from simcore.engine.site import Site
from simcore.engine.table import JobTable
from simcore.scheduling.pool import Pool

_TRIAL_COST: Final = 20  # in microseconds, for each job that is tried as a victim


class Place(NamedTuple):
    job: Job
    demand: Demand
    nodes: NodeSet
    victims: list[Job]


class Round:
    """The cluster as it will be once the jobs chosen so far have left, for those who chose them."""

    def __init__(self, site: Site) -> None:
        self.pool: Pool = site.pool.copy()
        self.suspended = list(site.suspended.values())
        self.victims: dict[int, Job] = {}
        self.places: list[Place] = []
        self.exempt_until = NEVER  # of the jobs that were passed over as too young


@mypyc_attr(serializable=True)
class Victims:
    def __init__(self, site: Site, table: JobTable, allocator: Allocator) -> None:
        self._site, self._table, self._allocator = site, table, allocator
        self.claimed: list[Round] = []  # by the policy in its current pass

    def claim(self, job: Job, within: NodeSet | None) -> NodeSet:
        """See `Machine.make_room`."""
        site = self._site
        if not (demands := site.preemption.preempting_demands(job)):
            return ()
        within = site.calendar.allowed(job, site.clock.now, within)
        self.place_tasks(job, demands, within, chosen := Round(site))
        if not any(place.victims for place in chosen.places):
            return ()
        self.claimed.append(chosen)
        nodes: NodeSet = ()
        for place in chosen.places:
            nodes = nodesets.union(nodes, place.nodes)
        return nodes

    def place_tasks(self, job: Job, demands: list[Demand], within: NodeSet, chosen: Round) -> bool:
        """False if some must wait."""
        for _ in range(self._startable(job, chosen)):
            if not self._place(job, demands, within, chosen):
                return False
            if self._site.limiting and self._site.limits.applies_to(job):
                return False  # each start may bring it, or those behind it, to a limit
        return True

    def _startable(self, job: Job, chosen: Round) -> int:
        array = self._table.arrays.get(job.array_id)
        if array and array.throttle:
            planned = [place for place in chosen.places if place.job.array_id == array.id]
            return min(job.task_count, array.throttle - array.running - len(planned))
        return job.task_count

    def _place(self, job: Job, demands: list[Demand], within: NodeSet, chosen: Round) -> bool:
        for demand in demands:
            if not self._allocator.may_use(job, demand):
                continue
            candidates = self._candidates(job, demand, within, chosen)
            self._site.charge(len(self._allocator.running) + _TRIAL_COST * len(candidates))
            room = self._site.preemption.make_room(
                chosen.pool, job, demand, within, candidates, chosen.suspended
            )
            if room:
                (nodes, slices), victims = room
                chosen.pool.take(nodes, slices)
                chosen.places.append(Place(job, demand, nodes, victims))
                chosen.victims.update({victim.id: victim for victim in victims})
                return True
        return False

    def _candidates(self, job: Job, demand: Demand, within: NodeSet, chosen: Round) -> list[Job]:
        """Those that are leaving anyway come first, so that no more are preempted than need be."""
        site, rules = self._site, self._site.preemption
        nodes, prey = nodesets.intersect(demand.eligible, within), rules.prey(job, demand)
        leaving: list[Job] = []
        exposed: list[Job] = []
        for _, _, other in self._allocator.running:
            if not (other.leaving or rules.rank(other) in prey) or other.id in chosen.victims:
                continue
            if not nodesets.intersect(other.nodes, nodes):
                continue
            if other.leaving:
                leaving.append(other)
            elif (since := rules.exempt_until(other)) > site.clock.now:
                chosen.exempt_until = min(chosen.exempt_until, since)
            elif self._may_preempt(other, prey):
                exposed.append(other)
        return leaving + sorted(exposed, key=rules.order)

    def _may_preempt(self, job: Job, prey: frozenset[str]) -> bool:
        """A heterogeneous job goes whole or not at all. Only a plain, launched job can pause."""
        rules = self._site.preemption
        if rules.pauses(job):
            return not (job.het_size or job.configuring)
        return all(rules.rank(part) in prey for part in self._table.parts(job))
