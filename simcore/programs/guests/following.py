"""Where the lab's clock stands in a launch's timeline, and what the launch has used by then."""

from collections import Counter

from msgspec import field
from msgspec.structs import replace

from simcore.programs.guests.ahead import (
    SharedTimeline,
)
from simcore.programs.guests.metering import Metered, check_memory
from simcore.programs.guests.record import Record
from simcore.programs.records import Run
from simcore.programs.service import HEAVY, Programs
from simcore.sandbox.launches import (
    MILLISECOND,
    Usage,
)
from simcore.shell.kernel import Process
from simcore.shell.kernel.events import MistakeMade
from simcore.units import Millis


class Follower(Metered):
    """The part of a launch's leader that keeps its time and its accounts."""

    state: str
    run: Run | None = None
    record: Record = field(default_factory=Record)
    turn: SharedTimeline | None = None
    turn_began: Millis = 0
    reached: int = 0
    """The time up to which the record goes."""
    effects_shown: int = 0
    usage_shown: int = 0
    cpu_seconds: float = 0.0
    replay_seconds: float = 0.0
    idle_until: int = 0
    """When its latest sleep ends."""
    stopped_at: Millis | None = None
    lag: Millis = 0
    """How long it has been stopped in this turn, which delays the rest of the timeline."""
    endless_since: Millis | None = None

    def _date(self, time: int) -> Millis:
        return self.description.origin + self.lag + time // MILLISECOND

    def _time(self, proc: Process) -> int:
        """How far the timeline has got, to the end of the lab's millisecond."""
        now = proc.now if self.stopped_at is None else self.stopped_at
        return (now - self._date(0) + 1) * MILLISECOND - 1

    def _follow_usage(self, proc: Process) -> Process | None:
        """Take the usage that is due. Gives the process to kill, if memory has run out."""
        progress = self.turn.timeline.progress if self.turn else None
        usage, news, now = progress.usage if progress else [], dict[int, Usage](), self._time(proc)
        while self.usage_shown < len(usage) and (each := usage[self.usage_shown]).time <= now:
            news[each.rank] = each
            self.usage_shown += 1
        for number, each in news.items():
            self.usage.setdefault(number, Usage(each.time, number, 0, 0, cpus=0))
        has_grown = any(each.memory_bytes > self.usage[n].memory_bytes for n, each in news.items())
        self._charge(proc, news)
        if has_grown and self.run:
            on_nodes: Counter[str] = Counter()
            for rank, used in self.living(proc):
                on_nodes[rank.host] += used.memory_bytes
            self.run.peak_memory_mb = max(self.run.peak_memory_mb, -(-max(on_nodes.values()) >> 20))
        return check_memory(proc) if has_grown else None

    def _charge(self, proc: Process, news: dict[int, Usage]) -> None:
        added, run = self.charge(proc, news), self.run
        if run:
            is_heavy = run.cpu_time <= HEAVY < run.cpu_time + added
            if is_heavy and proc.service(Programs).is_on_login_node(run):
                proc.post(MistakeMade("login_node", f"{run.program} ran on the login node"))
            run.cpu_time += added
            run.threads = max([run.threads, *(each.threads for each in news.values())])

    def measure(self, proc: Process) -> None:
        """Between two points of the timeline, a rank is taken to work at an even pace."""
        progress = self.turn.timeline.progress if self.turn else None
        now, news = self._time(proc) + 1 - MILLISECOND, dict[int, Usage]()
        for later in progress.usage[self.usage_shown :] if progress else ():
            last = self.usage.get(later.rank)
            if last and later.rank not in news:
                share = min(max(now - last.time, 0) / max(later.time - last.time, 1), 1)
                cpu_time = last.cpu_time + int((later.cpu_time - last.cpu_time) * share)
                news[later.rank] = replace(last, time=max(now, last.time), cpu_time=cpu_time)
        for number, last in self.usage.items() if self.endless_since is not None else ():
            cpu_time = last.cpu_time + max(now - last.time, 0) * max(last.cpus, 1)
            news[number] = replace(last, time=now, cpu_time=cpu_time)
        self._charge(proc, news)

    def paused(self, proc: Process) -> None:
        if proc.stopped and self.stopped_at is None:
            self.stopped_at = proc.now
        elif not proc.stopped and self.stopped_at is not None:
            at_work_since = max(self.stopped_at, self._date(self.idle_until))
            self.lag += max(proc.now - at_work_since, 0) if self.turn else 0
            self.stopped_at = None
