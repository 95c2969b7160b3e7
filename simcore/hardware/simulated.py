"""Hardware that takes time, fails, and checks what the scheduler asks of it."""

from collections.abc import Iterator
from heapq import heappop
from typing import Final, Self

from msgspec import msgpack
from msgspec.structs import replace

from simcore.cluster import nodesets
from simcore.cluster.jobs import Job
from simcore.cluster.nodesets import NodeSet
from simcore.cluster.requests import NEVER, UNLIMITED
from simcore.cluster.states import JobState
from simcore.hardware import reports
from simcore.hardware.nodes import Crossing, SimulatedNodes
from simcore.hardware.outcomes import Fate, Outcome, Run, pick
from simcore.hardware.rules import choose
from simcore.hardware.state import Condition, Script, ScriptEnds, ScriptName, Strike
from simcore.hardware.work import HardwareState, Work
from simcore.units import MINUTE, SECOND, Millis

# The slowdown of a driven job that hangs.
_STANDSTILL: Final = 1e6


class SimulatedHardware(SimulatedNodes):
    @classmethod
    def restore(cls, saved: HardwareState) -> Self:
        return cls(msgpack.decode(saved.condition, type=Condition), saved.work)

    def allocate(self, job: Job, now: Millis) -> bool:
        state = self.state
        self._ledger.enter(job, state.dead, state.off)
        if self.crossings is not None:
            self._record(Crossing(now, "allocate", job.nodes, job.id, job.restarts))
        if state.cloud:
            self._measure(now)
        return not (state.scripts and self._run_script("prolog", job, now))

    def launch(self, job: Job, now: Millis) -> Work | None:
        work, state = super().launch(job, now), self.state
        outcome, fate, place = self._decide(job, work, now)
        if fate is None:
            self._record(Crossing(now, "launch", (), job.id, job.restarts))
            return work
        # The failures of nodes have lines of their own.
        own = replace(fate, fails=(), reason="")
        self._record(Crossing(now, "launch", (), job.id, job.restarts, outcome, own))
        self.count(outcome)
        slowdown = _STANDSTILL if fate.hangs else fate.slowdown
        owed_to = place if fate.after else None
        state.holdings[job.id] = replace(state.holdings[job.id], slowdown=slowdown, owed_to=owed_to)
        if fate.after:
            repair = None if place is None else state.rules[place].repair
            self._set_timer(now + fate.after, Strike(job.id, job.restarts, fate, repair))
        if work is None or slowdown == 1:
            return work
        if fate.hangs and job.limit < UNLIMITED:
            return replace(work, run_time=UNLIMITED)
        return replace(work, run_time=round(work.run_time * fate.slowdown / SECOND) * SECOND)

    def slowdown(self, job_id: int) -> float:
        holding = self.state.holdings.get(job_id)
        return holding.slowdown if holding else 1.0

    def release(self, job: Job, now: Millis) -> bool:
        state = self.state
        holding = state.holdings.get(job.id)
        if holding is None:
            return True  # it was stopped while its nodes were booting
        if self.crossings is not None:
            self._record(Crossing(now, "release", (), job.id, holding.run, job.state.value))
        if holding.owed_to is not None:
            rule = state.rules[holding.owed_to]
            self.count(rule.outcome, -1)
            if rule.left is not None:
                state.rules[holding.owed_to] = replace(rule, left=rule.left + 1)
        if state.scripts and self._run_script("epilog", job, now):
            # A run that is over answers to no timer but its epilog's.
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
                case Strike():
                    yield from self._strike(timer, now)
                case _:
                    yield from self._node_news(timer, now)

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
        # How long a driven job will run is not known, so it is struck early.
        length = min(job.limit, work.run_time if work else MINUTE)
        moment = random.randrange(SECOND, length, SECOND) if length > SECOND else 1
        nodes = nodesets.intersect(job.nodes, rule.nodes or job.nodes)
        run = Run(job, random, nodes, rule.after or moment, rule.factor, rule.exit_code)
        return rule.outcome, Outcome.known[rule.outcome].fate(run), place

    def _is_current(self, job_id: int, run: int) -> bool:
        holding = self.state.holdings.get(job_id)
        return holding is not None and holding.run == run

    def _strike(self, timer: Strike, now: Millis) -> Iterator[reports.Report]:
        if not self._is_current(timer.job, timer.run):
            return
        holdings, fate = self.state.holdings, timer.fate
        holdings[timer.job] = replace(holdings[timer.job], owed_to=None)
        if fate.fails:
            self.fail(fate.fails, now, timer.repair, fate.reason)
        if fate.exit_code:
            self._record(Crossing(now, "killed", (), timer.job, timer.run))
            yield reports.JobKilled(timer.job, Work(0, JobState.FAILED, fate.exit_code))

    def _run_script(self, name: ScriptName, job: Job, now: Millis) -> bool:
        """True if its end is to be reported."""
        script, run = self.state.scripts.get(name), self.state.holdings[job.id].run
        if script is None:
            return False
        failed = self._script_fails(name, script, job, run)
        if script.takes or failed:
            self._set_timer(now + script.takes, ScriptEnds(name, job.id, run, failed))
        return bool(script.takes or failed)

    def _script_fails(self, name: ScriptName, script: Script, job: Job, run: int) -> NodeSet:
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
        self._record(Crossing(now, f"{timer.name}_ended", timer.failed, timer.job, timer.run))
        if timer.failed:
            self.count(f"failed {timer.name}s")
            self.put_out(timer.failed, now, self.state.scripts[timer.name].repair)
        if timer.name == "prolog":
            yield reports.PrologEnded(timer.job, timer.failed)
        else:
            self._vacate(timer.job, now)
            yield reports.EpilogEnded(timer.job, timer.failed)

    def _vacate(self, job_id: int, now: Millis) -> None:
        self._ledger.remove(job_id)
        if self.state.cloud:
            self._measure(now)
