"""Runs jobs on the hardware, from their start to the release of their nodes."""

from msgspec.structs import replace
from mypy_extensions import mypyc_attr

from simcore.cluster.events import Change
from simcore.cluster.jobs import PENDING, RUNNING, Job
from simcore.cluster.requests import NEVER, UNLIMITED, WarningSignal
from simcore.cluster.spec import PreemptMode
from simcore.cluster.states import JobState
from simcore.engine.allocator import Allocator
from simcore.engine.clock import Timers
from simcore.engine.fleet import Fleet
from simcore.engine.log import Logged
from simcore.engine.site import Site
from simcore.engine.state import ControllerState
from simcore.engine.table import JobTable
from simcore.engine.transitions import Effect, Trigger, set_ended, transition
from simcore.engine.waiting import Waiting
from simcore.hardware.work import Work
from simcore.units import Millis


@mypyc_attr(serializable=True)
class JobLifecycle:
    def __init__(
        self,
        site: Site,
        table: JobTable,
        waiting: Waiting,
        allocator: Allocator,
        fleet: Fleet,
        state: ControllerState,
    ) -> None:
        self._site, self._clock, self._table = site, site.clock, table
        self._waiting, self._allocator, self._fleet = waiting, allocator, fleet
        self.timers = Timers(site.clock, table.by_id, state, waiting=False)
        # Driven jobs that are at their limit, but may yet end by themselves at this instant.
        self.overdue = [table.by_id[job_id] for job_id in state.overdue]
        self._work_left = dict(state.work_left)  # of suspended jobs that are not driven

    def save(self, state: ControllerState) -> None:
        self.timers.save(state)
        state.overdue = tuple([job.id for job in self.overdue])
        state.work_left = dict(self._work_left)

    def apply(
        self, job: Job, trigger: Trigger, reported: JobState | None = None, node: str = ""
    ) -> None:
        """Follow the table of transitions. `node` is the one that failed, if any did."""
        row = transition(job, trigger)
        if row is None:
            return
        state, effect = row[0] or reported or job.state, row[1]
        if effect is Effect.END:
            set_ended(job, state, self._clock.now)
            self._vacate(job)
        elif effect is Effect.EVICT or effect is Effect.PREEMPT:
            self._evict(job, state, node, by_mode=effect is Effect.PREEMPT)
        elif effect is Effect.STOP:
            self._stop(job, state, state, node)
        elif effect is Effect.REQUEUE:
            self._requeue(job, state, node)
        elif effect is Effect.DROP:
            self._waiting.drop(job, state)
        elif effect is Effect.RELABEL:
            set_ended(job, state, self._clock.now)
        elif effect is Effect.VACATE:
            self._vacate(job)
        elif effect is Effect.WARN:
            self._warn(job)
        elif effect is Effect.PAUSE:
            self._pause(job, state)
        elif effect is Effect.CONTINUE:
            self._continue(job, state)

    def _evict(self, job: Job, state: JobState, node: str, *, by_mode: bool) -> None:
        leader = self._table.parts(job)[0]
        wanted = not by_mode or self._site.preemption.mode(leader) is PreemptMode.REQUEUE
        if wanted and self.can_restart(leader) and self._site.may_requeue(leader):
            self._requeue(job, state, node)
        else:
            self._stop(job, state, state, node)

    def _warn(self, job: Job) -> None:
        now = self._clock.now
        grace = self._site.preemption.grace_time(self._table.parts(job)[0])
        self._retime(job, job.limit, now + grace)
        self._tell(job, Change.PREEMPTING)

    def _pause(self, job: Job, state: JobState) -> None:
        if timed := self._timed_work(job):
            self._work_left[job.id] = replace(timed[0], run_time=timed[1] - self._clock.now)
        self._allocator.suspend(job)
        self._fleet.hardware.suspend(job, self._clock.now)
        job.state, job.timer = state, 0
        self._tell(job, Change.SUSPENDED)

    def _continue(self, job: Job, state: JobState) -> None:
        job.state = state
        self._allocator.resume(job)
        self._fleet.hardware.resume(job, self._clock.now)
        if work := self._work_left.pop(job.id, None):
            self._set_end(job, self._clock.now + work.run_time, work)
        else:
            self._watch_limit(job)
        self._tell(job, Change.RESUMED)

    def _tell(self, job: Job, change: Change) -> None:
        if job.driven:
            self._site.log.report(self._clock.now, change, job.id)

    def can_restart(self, job: Job) -> bool:
        """Only a batch job can, and a heterogeneous one only while it has all its parts."""
        live = [part for part in self._table.parts(job) if not part.finished]
        return job.request.batch and len(live) == (job.het_size or 1)

    def take_started(self) -> None:
        """Hand the hardware the jobs that the policy has started since the last call."""
        fleet, started = self._fleet, self._allocator.started
        for job in started:
            if job.state is not RUNNING:
                continue
            if fleet.managed and fleet.wake(job.nodes):
                job.configuring, job.in_prolog, job.timer = True, False, 0
            else:
                self.set_up(job)
        started.clear()

    def set_up(self, job: Job) -> None:
        """The job's nodes are all on: run its prolog, if there is one."""
        if self._fleet.hardware.allocate(job, self._clock.now):
            self.launch(job)
        else:
            job.configuring, job.in_prolog, job.timer = True, True, 0

    def launch(self, job: Job) -> None:
        now = self._clock.now
        job.configuring = False
        work = self._fleet.hardware.launch(job, now)
        if work is None:
            self._site.log.report(now, Change.STARTED, job.id)
            self._watch_limit(job)
        else:
            self._set_end(job, now + work.run_time, work)

    def set_limit(self, job: Job, limit: Millis) -> None:
        self._retime(job, limit, job.grace_end)

    def _retime(self, job: Job, limit: Millis, grace_end: Millis) -> None:
        self._allocator.retime(job, job.start or 0, limit, grace_end)
        if job.driven and not (job.configuring or job.completing or job.in_pause):
            self._watch_limit(job)
        if timed := self._timed_work(job):
            self._set_end(job, timed[1], timed[0])

    def _timed_work(self, job: Job) -> tuple[Work, Millis] | None:
        """The work of a running job that is not driven, and when it will be done."""
        for _, number, _, work, end in self.timers.heap:
            if number == job.timer and work:
                return work, end
        return None

    def _kill_time(self, job: Job) -> Millis:
        if job.limit >= UNLIMITED:
            return job.grace_end
        overrun = self._site.settings.over_time_limit
        return max(self._clock.now, min(job.due + overrun, job.grace_end))

    def _set_end(self, job: Job, end: Millis, work: Work) -> None:
        """For a job that is not driven, whose `work` will be done at `end`."""
        in_time = end <= job.due
        self.timers.set(job, end if in_time else min(end, self._kill_time(job)), work, end)

    def _watch_limit(self, job: Job) -> None:
        due = self._kill_time(job)
        if (warning := _awaited_warning(job)) and due < NEVER:
            due = max(self._clock.now, due - self._site.settings.over_time_limit - warning.before)
        self.timers.set(job, due)

    def timer_expired(self, job: Job, work: Work | None, end: Millis) -> None:
        now = self._clock.now
        if work is not None and end > now:
            self.apply(job, Trigger.TIME_LIMIT)
        elif work is not None:
            job.exit_code, job.exit_signal = work.exit_code, work.exit_signal
            self.apply(job, Trigger.EXIT, work.state)
        elif job.completing:
            self._site.log.report(now, Change.MUST_DIE, job.id, job.state)
        elif _awaited_warning(job):
            job.warned = True
            self._site.log.report(now, Change.WARNED, job.id)
            self._watch_limit(job)
        else:
            self.overdue.append(job)

    def enforce_limits(self) -> None:
        overdue, self.overdue = self.overdue, []
        for job in overdue:
            if job.state is RUNNING and self._kill_time(job) <= self._clock.now:
                for part in (job,) if job.het_offset else self._table.parts(job):
                    self.apply(part, Trigger.TIME_LIMIT)

    def _stop(self, job: Job, state: JobState, cause: JobState, node: str) -> None:
        now = self._clock.now
        set_ended(job, state, now)
        if job.driven and not job.configuring:
            job.completing = True
            self._site.log.report(now, Change.MUST_STOP, job.id, cause, node)
            self.timers.set(job, now + self._site.settings.kill_wait)
        else:
            self._vacate(job)

    def _vacate(self, job: Job) -> None:
        """The job's processes are gone: run its epilog, if there is one."""
        job.timer, job.configuring = 0, False
        if self._fleet.hardware.release(job, self._clock.now):
            self.release(job)
        else:
            job.completing = True

    def release(self, job: Job) -> None:
        nodes = job.nodes
        if job.in_pause:
            self._work_left.pop(job.id, None)
        self._allocator.release(job)
        if job.driven and job.request.cron and job.finished and not job.cancelled_by:
            self.apply(job, Trigger.REQUEUE)
        if self._fleet.managed:
            self._fleet.start_idle_timers(nodes)

    def _requeue(self, job: Job, cause: JobState, node: str) -> None:
        """Keep a record of this run for accounting, and start over."""
        record, now = job.copy(), self._clock.now
        record.configuring, record.timer = False, 0
        if job.active or job.request.cron:
            record.state, record.end = cause, now
        self._table.forget_old_jobs()
        self._table.archive.recent.append(record)
        if self._site.operators:
            self._site.log.write(now, Logged.REQUEUED, job.id, job.nodes, cause.value)
        job.restarts += 1
        if job.active:
            self._stop(job, PENDING, cause, node)
        else:
            self._table.finished.remove(job)
            self._waiting.count_unfinished(job, 1)
            job.state = PENDING
            self._waiting.return_to_queue(job)


def _awaited_warning(job: Job) -> WarningSignal | None:
    """The job's --signal, if it is still to be sent. A preempted job has had its warning."""
    return None if job.warned or job.leaving else job.request.warning
