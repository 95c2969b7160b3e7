"""The future of particular nodes, for planning jobs one after another.

Running jobs end in *stages*. A *hole* is a stretch of time in which some nodes are promised
to no planned job. A planned job takes whole nodes, as it does in Slurm's backfill.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import Final

from msgspec import Struct

from simcore.cluster import nodesets
from simcore.cluster.jobs import Demand, Job, Slice
from simcore.cluster.nodesets import NodeSet
from simcore.cluster.requests import NEVER
from simcore.scheduling.calendar import Calendar
from simcore.scheduling.placement import Placement, place
from simcore.scheduling.pool import Pool
from simcore.scheduling.rooms import Room, capacity, empty_room
from simcore.units import SECOND, Millis

FIRST_WINDOW: Final = 30 * SECOND
EXACT_STAGES: Final = 200


class Planned(Struct, frozen=True):
    job: Job
    start: Millis
    end: Millis
    nodes: NodeSet
    partition: str
    slices: tuple[Slice, ...] = ()


class _Stage(Struct):
    """What is free once every running job that is due by `time` has ended."""

    time: Millis
    idle: NodeSet
    rooms: dict[int, Room]
    cpus: int
    usable: dict[Demand, list[int]] = {}


class Outlook:
    def __init__(
        self,
        pool: Pool,
        calendar: Calendar,
        running: list[tuple[Millis, int, Job]],
        now: Millis,
        *,
        coarse: bool = False,
        resolution: Millis = 1,
    ) -> None:
        """`coarse` lumps the ends of jobs together as Slurm's backfill does."""
        self.now = now
        self._pool = pool
        self._calendar = calendar
        self._resolution = resolution
        self._stages = [_Stage(now, tuple(pool.idle), dict(pool.rooms), pool.free_cpus)]
        self._holes: dict[tuple[Millis, Millis], tuple[NodeSet, int]] = {}
        shared = nodesets.subtract(nodesets.of(pool.rooms), pool.out)
        self._add_hole(now, NEVER, nodesets.join((pool.idle, shared)))
        for batch in batches(running, 0 if coarse else EXACT_STAGES):
            self._add_stage(max(batch[-1][0], now + SECOND), [entry[2] for entry in batch])
        self._times = [stage.time for stage in self._stages]

    def _add_stage(self, time: Millis, jobs: list[Job]) -> None:
        last, out = self._stages[-1], self._pool.out
        whole = nodesets.subtract(nodesets.join([j.nodes for j in jobs if not j.slices]), out)
        self._add_hole(time, NEVER, whole)
        rooms, emptied = dict(last.rooms), []
        for part in [part for job in jobs for part in job.slices]:
            rooms[part.node] = room = rooms[part.node].with_back(part)
            if room.empty:
                del rooms[part.node]
                emptied.append(part.node)
        idle = nodesets.join((last.idle, whole, nodesets.subtract(nodesets.of(emptied), out)))
        self._stages.append(_Stage(time, idle, rooms, last.cpus + sum([j.cpus for j in jobs])))

    def could_start_now(self, job: Job) -> bool:
        """A quick test that may wrongly say yes."""
        end = self.now + job.limit
        count = sum([n for (b, e), (_, n) in self._holes.items() if b == self.now and e >= end])
        return count >= min(demand.nodes for demand in job.demands or (job.demand,))

    def book(self, parts: Sequence[Job], not_before: Millis = 0) -> list[Planned]:
        plans = self.fit(parts, not_before)
        self.promise(plans)
        return plans

    def fit(self, parts: Sequence[Job], not_before: Millis = 0) -> list[Planned]:
        """The earliest start for all the parts of a job together, or [] if there is none."""
        start = max(not_before, self.now)
        plans: list[Planned] = []
        while len(plans) < len(parts):
            job = parts[len(plans)]
            taken = nodesets.join(plan.nodes for plan in plans)
            options = [self._fit(job, each, start, taken) for each in job.demands or (job.demand,)]
            best = min(filter(None, options), key=lambda plan: plan.start, default=None)
            if best is None:
                return []
            plans = [] if plans and best.start > start else [*plans, best]
            start = best.start
        return plans

    def promise(self, plans: Iterable[Planned]) -> None:
        for plan in plans:
            if plan.start == self.now and plan.slices:
                self._occupy(plan)
            else:
                step = self._resolution if plan.start > self.now else 1
                self._cut(plan, *rounded(plan.start, plan.end - plan.start, step))

    def _fit(self, job: Job, demand: Demand, earliest: Millis, taken: NodeSet) -> Planned | None:
        if demand.obstacle:
            return None
        limit = job.limit
        holes = [(b, e - limit, *hole) for (b, e), hole in self._holes.items() if e - b >= limit]
        times = {earliest, *[hole[0] for hole in holes], *self._times, *self._calendar.changes()}
        for start in sorted(time for time in times if time >= earliest):
            fitting = [hole for hole in holes if hole[0] <= start <= hole[1]]
            if sum([hole[3] for hole in fitting]) < demand.nodes:
                continue
            nodes = nodesets.intersect(nodesets.join([h[2] for h in fitting]), demand.eligible)
            nodes = self._calendar.allowed(job, start, nodesets.subtract(nodes, taken))
            if found := self._place(demand, nodes, start):
                return Planned(job, start, start + limit, found[0], demand.partition, found[1])
        return None

    def _place(self, demand: Demand, nodes: NodeSet, start: Millis) -> Placement | None:
        """On those of `nodes` that running jobs leave soonest."""
        for stage in self._stages[: bisect_right(self._times, start)]:
            if stage.cpus >= demand.size:
                for tier in [*self._pool.tiers, None] if stage.time == self.now else [None]:
                    allowed = nodes if tier is None else nodesets.intersect(nodes, tier)
                    idle = nodesets.intersect(stage.idle, allowed)
                    rooms = _open_rooms(stage, demand, allowed)
                    if found := place(demand, self._pool.table, idle, rooms):
                        return found
        return None

    def _cut(self, plan: Planned, start: Millis, end: Millis) -> None:
        for key in [key for key in self._holes if key[0] <= plan.start and plan.end <= key[1]]:
            nodes, _ = self._holes[key]
            if used := nodesets.intersect(nodes, plan.nodes):
                del self._holes[key]
                self._add_hole(*key, nodesets.join((nodes, used)))
                self._add_hole(key[0], start, used)
                self._add_hole(end, key[1], used)

    def _occupy(self, plan: Planned) -> None:
        """A job that starts now on parts of nodes leaves the other parts to others."""
        for stage in self._stages:
            if stage.time < plan.end:
                stage.usable.clear()
                stage.idle = nodesets.subtract(stage.idle, plan.nodes)
                for part in plan.slices:
                    group = self._pool.table.group(part.node)
                    room = stage.rooms.get(part.node) or empty_room(group)
                    stage.rooms[part.node] = room.without(part)
        index = bisect_right(self._times, plan.end)
        if self._times[index - 1] != plan.end and len(self._stages) < EXACT_STAGES:
            last = self._stages[index - 1]
            stage = _Stage(plan.end, last.idle, dict(last.rooms), last.cpus)
            for part in plan.slices:
                stage.rooms[part.node] = stage.rooms[part.node].with_back(part)
                if stage.rooms[part.node].empty:
                    del stage.rooms[part.node]
                    stage.idle = nodesets.join((stage.idle, (part.node, part.node + 1)))
            self._stages.insert(index, stage)
            self._times.insert(index, plan.end)

    def _add_hole(self, begin: Millis, end: Millis, nodes: NodeSet) -> None:
        if begin < end and nodes:
            if (begin, end) in self._holes:
                nodes = nodesets.join((nodes, self._holes[begin, end][0]))
            self._holes[begin, end] = nodes, nodesets.count(nodes)


def _open_rooms(stage: _Stage, demand: Demand, nodes: NodeSet) -> Iterator[tuple[int, Room]]:
    if demand not in stage.usable:
        stage.usable[demand] = sorted(
            node
            for node, room in stage.rooms.items()
            if room.cpus >= demand.cpus_per_task and capacity(demand, room)[0]
        )
    return ((n, stage.rooms[n]) for n in stage.usable[demand] if nodesets.contains(nodes, n))


def rounded(start: Millis, length: Millis, step: Millis) -> tuple[Millis, Millis]:
    """When a promise begins and ends, both rounded down as by bf_resolution."""
    end = start + length
    return start - start % step, end - end % step if length > step else end


def batches(
    running: list[tuple[Millis, int, Job]], exact: int
) -> Iterator[list[tuple[Millis, int, Job]]]:
    """Jobs by their ends: `exact` instants one by one, then in windows that double in length."""
    done, horizon, window = 0, 0, FIRST_WINDOW
    while done < len(running):
        end = running[done][0]
        if exact:
            exact -= 1
        else:
            horizon = horizon or (end // FIRST_WINDOW + 2) * FIRST_WINDOW
            while horizon < end:
                horizon += window
                window *= 2
            end = horizon
        upto = bisect_right(running, (end + 1,), done)
        yield running[done:upto]
        done = upto
