"""Hardware that takes time, fails, and checks what the scheduler asks of it."""

from collections.abc import Iterator
from heapq import heappop, heappush
from random import Random
from typing import Final, Self, get_args

from msgspec import msgpack
from msgspec.structs import replace

from simcore.cluster import nodesets
from simcore.cluster.jobs import Job
from simcore.cluster.nodes import NodeTable
from simcore.cluster.nodesets import NodeSet
from simcore.cluster.requests import NEVER, UNLIMITED
from simcore.cluster.states import JobState
from simcore.hardware import reports
from simcore.hardware.interface import Hardware
from simcore.hardware.ledger import AllocationLedger
from simcore.hardware.meter import Levels, Meter
from simcore.hardware.outcomes import NOT_RESPONDING, Fate, Outcome, Run, pick
from simcore.hardware.rules import choose
from simcore.hardware.state import (
    BootEnds,
    Failure,
    HardwareEvent,
    JobFault,
    RandomFailure,
    Repair,
    ScriptEnds,
    ScriptName,
    ScriptSettings,
    SimulatedState,
    Timer,
)
from simcore.hardware.work import HardwareState, Work
from simcore.units import MINUTE, SECOND, Millis

# The slowdown of a driven job that hangs.
_STANDSTILL: Final = 1e6
_RANKS: Final = {kind: rank for rank, kind in enumerate(get_args(Timer))}


class SimulatedHardware(Hardware):
    def __init__(self, state: SimulatedState, work: dict[int, Work] | None = None) -> None:
        super().__init__(work)
        self.state = state
        self.next_event = state.timers[0][0] if state.timers else NEVER
        self.events: list[HardwareEvent] | None = None  # recorded only if this is a list
        self.readings: list[Meter] | None = None  # likewise, whenever a level changes

    def attach(self, table: NodeTable, now: Millis) -> None:
        state = self.state
        self.table, self._ledger = table, AllocationLedger(table, state.holdings)
        if added := nodesets.subtract(table.cloud, (0, state.known) if state.known else ()):
            state.cloud = nodesets.union(state.cloud, added)
            state.off = nodesets.union(state.off, added)
        state.known = table.count
        self._measure(now)

    @classmethod
    def restore(cls, saved: HardwareState) -> Self:
        return cls(msgpack.decode(saved.condition, type=SimulatedState), saved.work)

    def allocate(self, job: Job, now: Millis) -> bool:
        state = self.state
        self._ledger.enter(job, state.dead, state.off)
        if self.events is not None:
            self._record(HardwareEvent(now, "allocate", job.nodes, job.id, job.restarts))
        if state.cloud:
            self._measure(now)
        return not (state.scripts and self._run_script("prolog", job, now))

    def launch(self, job: Job, now: Millis) -> Work | None:
        work, state = super().launch(job, now), self.state
        outcome, fate, place = self._decide(job, work, now)
        if fate is None:
            self._record(HardwareEvent(now, "launch", (), job.id, job.restarts))
            return work
        # Failed nodes are recorded as events of their own.
        own = replace(fate, fails=(), reason="")
        self._record(HardwareEvent(now, "launch", (), job.id, job.restarts, outcome, own))
        self.count(outcome)
        slowdown = _STANDSTILL if fate.hangs else fate.slowdown
        owed_to = place if fate.after else None
        state.holdings[job.id] = replace(state.holdings[job.id], slowdown=slowdown, owed_to=owed_to)
        if fate.after:
            repair = None if place is None else state.rules[place].repair
            self._set_timer(now + fate.after, JobFault(job.id, job.restarts, fate, repair))
        if work is None or slowdown == 1:
            return work
        if fate.hangs and job.limit < UNLIMITED:
            return replace(work, run_time=UNLIMITED)
        return replace(work, run_time=round(work.run_time * fate.slowdown / SECOND) * SECOND)

    def slowdown(self, job_id: int) -> float:
        holding = self.state.holdings.get(job_id)
        return holding.slowdown if holding else 1.0

    def suspend(self, job: Job, now: Millis) -> None:
        self._ledger.suspend(job.id)
        self._measure(now)

    def resume(self, job: Job, now: Millis) -> None:
        self._ledger.resume(job)
        self._measure(now)

    def release(self, job: Job, now: Millis) -> bool:
        state = self.state
        holding = state.holdings.get(job.id)
        if holding is None:
            return True  # it was stopped while its nodes were booting
        if self.events is not None:
            self._record(HardwareEvent(now, "release", (), job.id, holding.run, job.state.value))
        if holding.owed_to is not None:
            rule = state.rules[holding.owed_to]
            self.count(rule.outcome, -1)
            if rule.left is not None:
                state.rules[holding.owed_to] = replace(rule, left=rule.left + 1)
        if state.scripts and self._run_script("epilog", job, now):
            # With no run number, the timers of the run that has ended no longer apply.
            state.holdings[job.id] = replace(holding, run=-1, owed_to=None)
            return False
        self._vacate(job.id, now)
        return True

    def advance(self, now: Millis) -> Iterator[reports.Report]:
        timers = self.state.timers
        while timers and timers[0][0] <= now:
            timer = heappop(timers)[3]
            self.next_event = timers[0][0] if timers else NEVER
            match timer:
                case ScriptEnds():
                    yield from self._script_ends(timer, now)
                case JobFault():
                    yield from self._strike(timer, now)
                case _:
                    yield from self._node_timer_expired(timer, now)

    def freeze(self) -> HardwareState:
        return HardwareState(super().freeze().work, msgpack.encode(self.state))

    def _decide(
        self, job: Job, work: Work | None, now: Millis
    ) -> tuple[str, Fate | None, int | None]:
        """The run's outcome, what that does to it, and the place of the rule that gave it."""
        state = self.state
        if state.playback:
            outcome, fate = state.playback.fates.get((job.id, job.restarts), ("", None))
            return outcome, fate, None
        if not any(rule.matches(job, now) for rule in state.rules):
            return "", None, None
        random = self._random("outcome", job.id, job.restarts)
        if (place := choose(state.rules, job, now, random)) is None:
            return "", None, None
        rule = state.rules[place]
        # How long a driven job will run is not known, so its fault comes early.
        length = min(job.limit, work.run_time if work else MINUTE)
        moment = random.randrange(SECOND, length, SECOND) if length > SECOND else 1
        nodes = nodesets.intersect(job.nodes, rule.nodes or job.nodes)
        run = Run(job, random, nodes, rule.after or moment, rule.factor, rule.exit_code)
        return rule.outcome, Outcome.known[rule.outcome].fate(run), place

    def _is_current(self, job_id: int, run: int) -> bool:
        holding = self.state.holdings.get(job_id)
        return holding is not None and holding.run == run

    def _strike(self, timer: JobFault, now: Millis) -> Iterator[reports.Report]:
        if not self._is_current(timer.job, timer.run):
            return
        holdings, fate = self.state.holdings, timer.fate
        holdings[timer.job] = replace(holdings[timer.job], owed_to=None)
        if fate.fails:
            self.fail(fate.fails, now, timer.repair, fate.reason)
        if fate.exit_code:
            self._record(HardwareEvent(now, "killed", (), timer.job, timer.run))
            yield reports.JobKilled(timer.job, Work(0, JobState.FAILED, fate.exit_code))

    def _run_script(self, name: ScriptName, job: Job, now: Millis) -> bool:
        """Start the prolog or epilog, and return whether its end will be reported later."""
        script, run = self.state.scripts.get(name), self.state.holdings[job.id].run
        if script is None:
            return False
        failed = self._script_fails(name, script, job, run)
        if script.takes or failed:
            self._set_timer(now + script.takes, ScriptEnds(name, job.id, run, failed))
        return bool(script.takes or failed)

    def _script_fails(
        self, name: ScriptName, script: ScriptSettings, job: Job, run: int
    ) -> NodeSet:
        if self.state.playback:
            recorded = self.state.playback.scripts.get((name, job.id, run), ())
            return recorded and nodesets.first(
                nodesets.intersect(recorded, job.nodes) or job.nodes, 1
            )
        exposed = nodesets.intersect(job.nodes, script.nodes or job.nodes)
        if not (exposed and script.fail_percent):
            return ()
        random = self._random(name, job.id, run)
        failing = random.random() * 100 < script.fail_percent
        return nodesets.of([pick(exposed, random)]) if failing else ()

    def _script_ends(self, timer: ScriptEnds, now: Millis) -> Iterator[reports.Report]:
        if timer.name == "prolog" and not self._is_current(timer.job, timer.run):
            return
        self._record(HardwareEvent(now, f"{timer.name}_ended", timer.failed, timer.job, timer.run))
        if timer.failed:
            self.count(f"failed {timer.name}s")
            self.take_out_of_service(timer.failed, now, self.state.scripts[timer.name].repair)
        if timer.name == "prolog":
            yield reports.PrologEnded(timer.job, timer.failed)
        else:
            self._vacate(timer.job, now)
            yield reports.EpilogEnded(timer.job, timer.failed)

    def _vacate(self, job_id: int, now: Millis) -> None:
        self._ledger.remove(job_id)
        if self.state.cloud:
            self._measure(now)

    def fail(self, nodes: NodeSet, at: Millis, repair: Millis | None, reason: str = "") -> None:
        self._set_timer(at, Failure(nodes, reason or NOT_RESPONDING, repair))

    def fail_at_random(self, series: RandomFailure, now: Millis) -> None:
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
        """Set how many cloud nodes the cloud's owners leave free."""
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
        self._record(HardwareEvent(now, "power_up", nodes))
        self.count("boots", nodesets.count(nodes))
        state.booting = nodesets.union(state.booting, nodes)
        boots = []
        for node in nodesets.members(nodes):
            number = state.boots[node] = state.boots.get(node, 0) + 1
            if self._boot_fails(node, number):
                state.doomed = nodesets.union(state.doomed, (node, node + 1))
                self._record(HardwareEvent(now, "boot_failed", (node, node + 1), run=number))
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
        self._record(HardwareEvent(now, "power_down", nodes))
        if doomed := nodesets.intersect(state.doomed, nodes):
            state.doomed = nodesets.subtract(state.doomed, doomed)
            self.take_out_of_service(doomed, now, state.boot.repair)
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
            self._record(HardwareEvent(now, "booted", nodes))
        return nodes

    def _node_timer_expired(
        self, timer: BootEnds | Repair | RandomFailure | Failure, now: Millis
    ) -> Iterator[reports.Report]:
        state = self.state
        match timer:
            case BootEnds():
                if nodes := self._boot_ends(timer, now):
                    yield reports.NodesBooted(nodes)
            case Repair():
                due = (n for n in nodesets.members(timer.nodes) if state.mended_at.get(n) == now)
                if nodes := nodesets.of(due):
                    self.resumed(nodes, now)
                    self._record(HardwareEvent(now, "repaired", nodes))
                    yield reports.NodesRepaired(nodes)
            case RandomFailure():
                node = pick(timer.nodes, self._random(timer.key, "node", timer.number))
                rack = self.racks((node, node + 1), timer.rack_size)
                if nodes := nodesets.subtract(nodesets.intersect(rack, timer.nodes), state.off):
                    self.fail(nodes, now, timer.repair)
                self.fail_at_random(replace(timer, number=timer.number + 1), now)
            case Failure(nodes=nodes, reason=reason, repair=repair):
                self._record(HardwareEvent(now, "failed", nodes, detail=reason, repair=repair))
                self.take_out_of_service(nodes, now, repair)
                if fresh := nodesets.subtract(nodes, state.dead):
                    self.count("node failures", nodesets.count(fresh))
                    state.dead = nodesets.union(state.dead, fresh)
                    self._measure(now)
                    yield reports.NodesFailed(fresh, reason)

    def take_out_of_service(self, nodes: NodeSet, now: Millis, repair: Millis | None) -> None:
        """A node with two faults comes back when both are repaired."""
        due, mended_at = NEVER if repair is None else now + repair, self.state.mended_at
        for node in nodesets.members(nodes):
            mended_at[node] = max(due, mended_at.get(node, due))
        if repair is not None:
            self._set_timer(due, Repair(nodes))

    def _set_timer(self, at: Millis, timer: Timer) -> None:
        state = self.state
        state.timers_set += 1
        heappush(state.timers, (at, _RANKS[type(timer)], state.timers_set, timer))
        self.next_event = state.timers[0][0]

    def _random(self, *purpose: object) -> Random:
        return Random(":".join(map(str, (self.state.seed, *purpose))))

    def _record(self, event: HardwareEvent) -> None:
        if self.events is not None:
            self.events.append(event)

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
