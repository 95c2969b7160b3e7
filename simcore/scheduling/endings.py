"""What is free as running jobs reach their limits, one after another.

Node sets are bit masks here: planning intersects them far more often than it makes them.
"""

import re
from bisect import bisect_right, insort
from collections.abc import Iterator
from functools import lru_cache, reduce
from operator import or_
from typing import Final

from mypy_extensions import mypyc_attr

from simcore.cluster import nodesets
from simcore.cluster.allocations import Demand, Slice
from simcore.cluster.jobs import Job
from simcore.cluster.nodesets import NodeSet
from simcore.scheduling.placement import Placement, place
from simcore.scheduling.pool import Pool
from simcore.scheduling.rooms import Room, capacity, empty_room
from simcore.units import SECOND, Millis

_WINDOW: Final = 30 * SECOND
_BLOCK: Final = 32
_ONE: Final = re.compile("1")


@lru_cache(maxsize=8192)
def mask_of(nodes: NodeSet) -> int:
    return sum([(1 << high) - (1 << low) for low, high in nodesets.ranges(nodes)])


def nodes_of(mask: int) -> NodeSet:
    return tuple([match.start() for match in _ONE.finditer(bin(mask ^ mask << 1)[:1:-1])])


def horizons(first_end: Millis) -> Iterator[Millis]:
    """Slurm's backfill lets jobs end in batches, in windows that double in length."""
    horizon, window = (first_end // _WINDOW + 2) * _WINDOW, _WINDOW
    while True:
        yield horizon
        horizon += window
        window *= 2


@mypyc_attr(serializable=True)
class Endings:
    """Step `n` is the cluster after the first `n` running jobs have ended."""

    def __init__(self, pool: Pool, running: list[tuple[Millis, int, Job]], now: Millis) -> None:
        self._pool = pool
        self._now = now
        self._running = running.copy()
        self._rooms = pool.rooms.copy()
        self._idle = [mask_of(tuple(pool.idle))]
        self._cpus = [pool.free_cpus]
        self._touched = [0]  # shared nodes on which some job has ended
        self._later_rooms: dict[int, list[tuple[int, Room]]] = {}
        self._blocks: dict[int, tuple[int, list[int]]] = {}  # the nodes of runs of jobs
        self._usable_now: dict[Demand, int] = {}
        self.cost = len(running)  # roughly the microseconds spent so far

    def occupy(self, job: Job, end: Millis) -> None:
        """Count a job, which has its nodes and slices, as running from now."""
        insort(self._running, (end, job.id, job), key=lambda entry: entry[0])
        for part in job.slices:
            room = self._rooms.get(part.node) or empty_room(self._pool.table.group(part.node))
            self._rooms[part.node] = room = room.without(part)
            for demand, usable in self._usable_now.items():
                fits = bool(capacity(demand, room)[0])
                self._usable_now[demand] = usable & ~(1 << part.node) | fits << part.node
        self._idle = [self._idle[0] & ~mask_of(job.nodes)]
        self._cpus = [self._cpus[0] - job.cpus]
        self._touched = [0]
        self._later_rooms.clear()
        self._blocks.clear()

    def soonest(
        self, demand: Demand, allowed: int, until: Millis, *, coarse: bool
    ) -> tuple[Millis, Placement] | None:
        """When, no later than `until`, running jobs first leave room on the `allowed` nodes."""
        if found := self._place(demand, allowed, 0):
            return self._now, found
        # Slurm's clock has whole seconds.
        steps = (
            self._batches(allowed, until + SECOND - 1) if coarse else self._instants(allowed, until)
        )
        for step in steps:
            if found := self._place(demand, allowed, step):
                end = self._running[step - 1][0]
                return max(end - end % SECOND if coarse else end, self._now + 1), found
        return None

    def _instants(self, allowed: int, until: Millis) -> Iterator[int]:
        running, step = self._running, 0
        while (step := self._next_on(allowed, step)) < len(running) and running[step][0] <= until:
            step = bisect_right(running, (running[step][0] + 1,), step)
            yield step

    def _batches(self, allowed: int, until: Millis) -> Iterator[int]:
        """As recorded from Slurm, a batch always closes with a job on the allowed nodes."""
        running, step, is_open = self._running, 0, False
        windows: Iterator[Millis] | None = None
        horizon = 0
        while (found := self._next_on(allowed, step)) < len(running):
            end = running[found][0]
            if end > until:
                return
            windows = windows or horizons(end)
            while not is_open and horizon + SECOND <= end:
                horizon = next(windows)
            step = bisect_right(running, (horizon + SECOND,), found) - 1
            is_open = step > found
            if not is_open:
                step = found + 1
                yield step
                horizon = next(windows)
        if is_open:
            while not mask_of(running[step][2].nodes) & allowed:
                step -= 1
            if running[step][0] <= until:
                yield step + 1

    def _next_on(self, allowed: int, index: int) -> int:
        """The first running job from `index` on that holds an allowed node."""
        while index < len(self._running):
            block, offset = divmod(index, _BLOCK)
            if block not in self._blocks:
                jobs = self._running[index - offset : index - offset + _BLOCK]
                masks = [mask_of(entry[2].nodes) for entry in jobs]
                self._blocks[block] = reduce(or_, masks), masks
            together, masks = self._blocks[block]
            for mask in masks[offset:] if together & allowed else ():
                if mask & allowed:
                    return index
                index += 1
            index = (block + 1) * _BLOCK
        return index

    def _place(self, demand: Demand, allowed: int, step: int) -> Placement | None:
        self.cost += 1
        if step >= len(self._idle):
            self._extend(step)
        if self._cpus[step] < demand.size:
            return None
        idle, shared = self._idle[step] & allowed, 0
        if not (demand.whole or demand.interchangeable):
            shared = (self._usable(demand) | self._touched[step]) & allowed & ~idle
        if (idle | shared).bit_count() < demand.nodes:
            return None
        for tier in (*map(mask_of, self._pool.tiers), -1):
            self.cost += 3 if demand.interchangeable else 40 + 8 * min(shared.bit_count(), 64)
            rooms = self._rooms_at(shared & tier, step)
            if found := place(demand, self._pool.table, nodes_of(idle & tier), rooms):
                return found
        return None

    def _usable(self, demand: Demand) -> int:
        if demand not in self._usable_now:
            nodes = [
                node
                for node, room in self._rooms.items()
                if room.cpus >= demand.cpus_per_task and capacity(demand, room)[0]
            ]
            self._usable_now[demand] = mask_of(nodesets.of(nodes))
        return self._usable_now[demand]

    def _rooms_at(self, nodes: int, step: int) -> Iterator[tuple[int, Room]]:
        for node in nodesets.members(nodes_of(nodes)) if nodes else ():
            later = self._later_rooms.get(node, [])
            index = bisect_right(later, (step + 1,))
            yield node, later[index - 1][1] if index else self._rooms[node]

    def _extend(self, step: int) -> None:
        idle, touched, cpus = self._idle[-1], self._touched[-1], self._cpus[-1]
        for _, _, job in self._running[len(self._idle) - 1 : step]:
            if job.slices:
                touched |= mask_of(job.nodes)
                for part in job.slices:
                    if self._give_back(part).empty:
                        idle |= 1 << part.node
            else:
                idle |= mask_of(job.nodes)
            self.cost += 1 + 4 * len(job.slices)
            cpus += job.cpus
            self._idle.append(idle)
            self._touched.append(touched)
            self._cpus.append(cpus)

    def _give_back(self, part: Slice) -> Room:
        later = self._later_rooms.setdefault(part.node, [])
        room = (later[-1][1] if later else self._rooms[part.node]).with_back(part)
        later.append((len(self._idle), room))
        return room
