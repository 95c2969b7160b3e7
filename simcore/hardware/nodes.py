"""The first layer of simulated hardware: timers, and the health and power of nodes."""

from collections.abc import Iterator
from heapq import heappush
from random import Random
from typing import Final, NamedTuple, get_args

from msgspec.structs import replace

from simcore.cluster import nodesets
from simcore.cluster.nodes import NodeTable
from simcore.cluster.nodesets import NodeSet
from simcore.cluster.requests import NEVER
from simcore.hardware import reports
from simcore.hardware.interface import Hardware
from simcore.hardware.ledger import Ledger
from simcore.hardware.meter import Levels, Meter
from simcore.hardware.outcomes import NOT_RESPONDING, Fate, pick
from simcore.hardware.state import BootEnds, Condition, Failure, Mend, Timer, Wear
from simcore.hardware.work import Work
from simcore.units import SECOND, Millis

_RANKS: Final = {kind: rank for rank, kind in enumerate(get_args(Timer))}


class Crossing(NamedTuple):
    """A request or a report that went through the interface."""

    at: Millis
    event: str
    nodes: NodeSet = ()
    job: int = 0
    run: int = 0  # of the job, from 0; or which boot of the node
    detail: str = ""  # an outcome, or a failure's reason
    fate: Fate | None = None
    repair: Millis | None = None


class SimulatedNodes(Hardware):
    def __init__(self, state: Condition, work: dict[int, Work] | None = None) -> None:
        super().__init__(work)
        self.state = state
        self.next_event = state.timers[0][0] if state.timers else NEVER
        self.crossings: list[Crossing] | None = None  # give it a list to have it filled
        self.readings: list[Meter] | None = None  # likewise, at each change of level

    def attach(self, table: NodeTable, now: Millis) -> None:
        state = self.state
        self.table, self._ledger = table, Ledger(table, state.holdings)
        if added := nodesets.subtract(table.cloud, (0, state.known) if state.known else ()):
            state.cloud = nodesets.union(state.cloud, added)
            state.off = nodesets.union(state.off, added)
        state.known = table.count
        self._measure(now)

    def fail(self, nodes: NodeSet, at: Millis, repair: Millis | None, reason: str = "") -> None:
        self._set_timer(at, Failure(nodes, reason or NOT_RESPONDING, repair))

    def wear(self, series: Wear, now: Millis) -> None:
        """Set the next failure of a series."""
        gap = self._random(series.key, "gap", series.number).expovariate(1) * series.gap
        if (due := now + max(1, round(gap / SECOND)) * SECOND) < series.until:
            self._set_timer(due, series)

    def racks(self, nodes: NodeSet, size: int) -> NodeSet:
        """All the nodes of the racks that `nodes` are in."""
        whole: NodeSet = ()
        for low, high in nodesets.ranges(nodes):
            whole = nodesets.union(whole, (low - low % size, high + -high % size))
        return nodesets.intersect(whole, self.table.all)

    def offer(self, spare: int, now: Millis) -> None:
        """So many cloud nodes are not wanted by the cloud's owners."""
        if spare != self.state.spare:
            self.state.spare = spare
            self._measure(now)

    def set_price(self, price: float, now: Millis) -> None:
        self.state.meter = replace(self.state.meter.read(now), price=price)

    def reset_meter(self, now: Millis) -> None:
        state = self.state
        state.meter, state.counts = Meter(now, state.meter.levels, price=state.meter.price), {}

    def count(self, what: str, times: int = 1) -> None:
        self.state.counts[what] = self.state.counts.get(what, 0) + times

    def resumed(self, nodes: NodeSet, now: Millis) -> None:
        state = self.state
        for node in nodesets.members(nodes) if state.mended_at else ():
            state.mended_at.pop(node, None)
        state.dead = nodesets.subtract(state.dead, nodes)
        self._measure(now)

    def power_up(self, nodes: NodeSet, now: Millis) -> bool:
        state = self.state
        self._record(Crossing(now, "power_up", nodes))
        self.count("boots", nodesets.count(nodes))
        state.booting = nodesets.union(state.booting, nodes)
        boots = []
        for node in nodesets.members(nodes):
            number = state.boots[node] = state.boots.get(node, 0) + 1
            if self._boot_fails(node, number):
                state.doomed = nodesets.union(state.doomed, (node, node + 1))
                self._record(Crossing(now, "boot_failed", (node, node + 1), run=number))
                self.count("failed boots")
            else:
                boots.append((node, number))
        at_once = not state.boot.takes and len(boots) == nodesets.count(nodes)
        if at_once:
            self._boot_ends(BootEnds(tuple(boots)), now)
        elif boots:
            self._set_timer(now + state.boot.takes, BootEnds(tuple(boots)))
        self._measure(now)
        return at_once

    def power_down(self, nodes: NodeSet, now: Millis) -> None:
        state = self.state
        self._record(Crossing(now, "power_down", nodes))
        if doomed := nodesets.intersect(state.doomed, nodes):
            state.doomed = nodesets.subtract(state.doomed, doomed)
            self.put_out(doomed, now, state.boot.repair)
        state.off = nodesets.union(state.off, nodes)
        state.booting = nodesets.subtract(state.booting, nodes)
        self._measure(now)

    def _boot_fails(self, node: int, number: int) -> bool:
        if self.state.playback:
            return (node, number) in self.state.playback.failed_boots
        percent = self.state.boot.fail_percent
        return bool(percent) and self._random("boot", node, number).random() * 100 < percent

    def _boot_ends(self, timer: BootEnds, now: Millis) -> NodeSet:
        state = self.state
        current = nodesets.of(node for node, number in timer.boots if state.boots[node] == number)
        if nodes := nodesets.intersect(current, state.booting):
            state.booting = nodesets.subtract(state.booting, nodes)
            state.off = nodesets.subtract(state.off, nodes)
            self._record(Crossing(now, "booted", nodes))
        return nodes

    def _node_news(
        self, timer: BootEnds | Mend | Wear | Failure, now: Millis
    ) -> Iterator[reports.Report]:
        state = self.state
        match timer:
            case BootEnds():
                if nodes := self._boot_ends(timer, now):
                    yield reports.NodesBooted(nodes)
            case Mend():
                due = (n for n in nodesets.members(timer.nodes) if state.mended_at.get(n) == now)
                if nodes := nodesets.of(due):
                    self.resumed(nodes, now)
                    self._record(Crossing(now, "repaired", nodes))
                    yield reports.NodesRepaired(nodes)
            case Wear():
                node = pick(timer.nodes, self._random(timer.key, "node", timer.number))
                rack = self.racks((node, node + 1), timer.rack_size)
                if nodes := nodesets.subtract(nodesets.intersect(rack, timer.nodes), state.off):
                    self.fail(nodes, now, timer.repair)
                self.wear(replace(timer, number=timer.number + 1), now)
            case Failure(nodes=nodes, reason=reason, repair=repair):
                self._record(Crossing(now, "failed", nodes, detail=reason, repair=repair))
                self.put_out(nodes, now, repair)
                if fresh := nodesets.subtract(nodes, state.dead):
                    self.count("node failures", nodesets.count(fresh))
                    state.dead = nodesets.union(state.dead, fresh)
                    self._measure(now)
                    yield reports.NodesFailed(fresh, reason)

    def put_out(self, nodes: NodeSet, now: Millis, repair: Millis | None) -> None:
        """A node with two faults comes back when both are repaired."""
        due, mended_at = NEVER if repair is None else now + repair, self.state.mended_at
        for node in nodesets.members(nodes):
            mended_at[node] = max(due, mended_at.get(node, due))
        if repair is not None:
            self._set_timer(due, Mend(nodes))

    def _set_timer(self, at: Millis, timer: Timer) -> None:
        state = self.state
        state.timers_set += 1
        heappush(state.timers, (at, _RANKS[type(timer)], state.timers_set, timer))
        self.next_event = state.timers[0][0]

    def _random(self, *purpose: object) -> Random:
        return Random(":".join(map(str, (self.state.seed, *purpose))))

    def _record(self, crossing: Crossing) -> None:
        if self.crossings is not None:
            self.crossings.append(crossing)

    def _measure(self, now: Millis) -> None:
        state = self.state
        up = nodesets.subtract(state.cloud, nodesets.subtract(state.off, state.booting))
        busy = nodesets.intersect(self._ledger.in_use, up)
        spare = nodesets.count(state.cloud) if state.spare is None else state.spare
        levels = Levels(nodesets.count(state.dead), nodesets.count(up), nodesets.count(busy), spare)
        if levels != state.meter.levels:
            state.meter = replace(state.meter.read(now), levels=levels)
            if self.readings is not None:
                self.readings.append(state.meter)
