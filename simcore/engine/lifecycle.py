"""The controller's third layer: how a job starts, runs and ends."""

from typing import Final

from mypy_extensions import mypyc_attr

from simcore.cluster import nodesets
from simcore.cluster.allocations import Demand
from simcore.cluster.events import Change
from simcore.cluster.jobs import COMPLETED, PENDING, RUNNING, Job
from simcore.cluster.nodesets import NodeSet
from simcore.cluster.requests import NEVER, UNLIMITED
from simcore.cluster.searches import place_in_running
from simcore.cluster.states import JobState, Reason
from simcore.engine.log import Logged
from simcore.engine.waiting import END_REASONS, Waiting
from simcore.hardware.work import Work
from simcore.scheduling.placement import Placement
from simcore.units import SECOND, Millis

REQUEUE_DELAY: Final = 121 * SECOND
"""Slurm lets the credential of the last run expire first."""


@mypyc_attr(allow_interpreted_subclasses=True)
class Lifecycle(Waiting):
    _managed: NodeSet = ()  # nodes whose power is not simply always on

    def start(self, job: Job, within: NodeSet | None = None) -> Job | None:
        """Start a queued job now if it fits: see `Machine.start`."""
        if not job.queued:
            return None
        if job.het_size:
            return self._start_together(job, within)
        found = self._claim(job, within)
        if found is None:
            return None
        if job.array_waiting:
            self.policy.next_pass = self.now
            job = self._detach(job, job.array_waiting[0])
        if job.queued:
            self._dequeue(job)
            if self._limited or self._throttled:
                self._unfile(job)
        self._assign(job, found)
        self._begin(job)
        return job

    def _claim(self, job: Job, within: NodeSet | None) -> tuple[Demand, Placement] | None:
        if self.calendar.bookings:
            within = self.calendar.allowed(job, self.now, within)
        if not job.demands:
            placement = self.pool.claim(job.demand, within)
            return (job.demand, placement) if placement else None
        for demand in job.demands:
            usable = not (demand.obstacle or self._barred(job, demand))
            if usable and (placement := self.pool.claim(demand, within)):
                return demand, placement
        return None

    def _barred(self, job: Job, demand: Demand) -> bool:
        """Whether the limits of another of its partitions keep a queued job out of that one."""
        if not self._limiting or demand.partition == job.demand.partition:
            return False
        there = job.copy()
        there.demand = demand
        return self._limits.at_start(there, self._wanted(there)) is not None

    def _assign(self, job: Job, found: tuple[Demand, Placement]) -> None:
        demand, (job.nodes, slices) = found
        if slices:
            job.slices = slices
            job.node_count, job.cpus = len(slices), sum([part.cpus for part in slices])
        else:
            job.node_count = demand.nodes
            job.cpus = self.nodes.cpus(job.nodes) if demand.aligned else demand.size
        if job.demands:
            job.demand = demand
            if job.request.time_limit is None:
                job.limit = self._admission.default_limit(demand.partition, job.qos)

    def _start_together(self, job: Job, within: NodeSet | None) -> Job | None:
        """Each part gets nodes that no other part has."""
        parts = self.parts(job)
        trials = [part.copy() for part in parts]
        places = []
        for trial in trials:
            if not (found := self._claim(trial, within)):
                break
            self._assign(trial, found)
            places.append(found)
            within = nodesets.subtract(self.nodes.all if within is None else within, trial.nodes)
        if len(places) < len(parts):
            for trial in trials[: len(places)]:
                self.pool.give(trial)
            return None
        self._dequeue(job)
        self._unfile(job)
        for part, place in zip(parts, places, strict=True):
            self._assign(part, place)
            part.eligible = job.eligible
        for part in parts:
            self._begin(part)
        return job

    def _begin(self, job: Job) -> None:
        now = self.now
        job.state, job.start = RUNNING, now
        self._list_running(job)
        if self._accounted:
            self._account(job, 1)
        if self.operators:
            self._note(Logged.STARTED, job.id, job.nodes)
        if self._managed and self._wake_nodes(job):
            job.configuring, job.in_prolog, job.alarm = True, False, 0
        else:
            self._set_up(job)
        if job.array_id:
            array = self.arrays[job.array_id]
            array.running += 1
            array.unstarted -= 1
            array.last_start = now
            if array.running >= array.throttle:
                self._review_throttled(array.id)
        if self._limited:
            self._review_limited()
        if self._dependencies.watchers:
            self._spread_news(job)

    def _list_running(self, job: Job) -> None:
        end = (job.start or 0) + job.limit
        self.running.insert(place_in_running(self.running, end, job.id), (end, job.id, job))

    def _unlist_running(self, job: Job) -> None:
        self.running.pop(place_in_running(self.running, (job.start or 0) + job.limit, job.id))

    def _wake_nodes(self, job: Job) -> bool:
        """Power up what the job needs. True if it must wait for that."""
        raise NotImplementedError

    def _rest_nodes(self, job: Job) -> None:
        """Note that the job's nodes may have become idle."""
        raise NotImplementedError

    def _set_up(self, job: Job) -> None:
        if self.hardware.allocate(job, self.now):
            self._launch(job)
        else:
            job.configuring, job.in_prolog, job.alarm = True, True, 0

    def _launch(self, job: Job) -> None:
        work = self.hardware.launch(job, self.now)
        if work is None:
            self._tell(Change.STARTED, job)
            self._watch_limit(job)
        else:
            self._set_end(job, self.now + work.run_time, work)

    def _kill_time(self, job: Job) -> Millis:
        assert job.start is not None
        if job.limit >= UNLIMITED:
            return NEVER
        return max(self.now, job.start + job.limit + self.settings.over_time_limit)

    def _set_end(self, job: Job, end: Millis, work: Work) -> None:
        """For a job that is not driven, whose `work` will be done at `end`."""
        assert job.start is not None
        in_time = end <= job.start + job.limit
        self._set_alarm(job, end if in_time else min(end, self._kill_time(job)), work, end)

    def _watch_limit(self, job: Job) -> None:
        due = self._kill_time(job)
        if (warning := job.request.warning) and not job.warned and due < NEVER:
            due = max(self.now, due - self.settings.over_time_limit - warning.before)
        self._set_alarm(job, due)

    def _retime(self, job: Job, start: Millis, limit: Millis) -> None:
        assert job.start is not None
        self._unlist_running(job)
        if self._limiting:
            self._limits.spend(job, self.tres(job), start + limit - job.start - job.limit)
        job.start, job.limit = start, limit
        self._list_running(job)
        self.policy.disturbed()

    def _account(self, job: Job, sign: int) -> None:
        assert job.start is not None
        held = self.tres(job)
        if self._multifactor:
            self.accounts.charge(job.user, job.account, job.qos, sign * held["billing"], self.now)
        if self._limiting:
            self._limits.count_running(job, held, sign)
            self._limits.spend(job, held, sign * (job.start + job.limit - self.now))

    def _stop(
        self, job: Job, state: JobState, cause: JobState | None = None, node: str = ""
    ) -> None:
        """End a running job from outside. With the state PENDING it will be requeued."""
        self._mark_ended(job, state)
        if job.driven and not job.configuring:
            job.completing = True
            self._tell(Change.MUST_STOP, job, cause or state, node)
            self._set_alarm(job, self.now + self.settings.kill_wait)
        else:
            job.configuring = False
            self._vacate(job)

    def _mark_ended(self, job: Job, state: JobState) -> None:
        job.state, job.end = state, self.now
        if state is not COMPLETED:
            signalled = job.exit_signal and state is JobState.FAILED
            reason = Reason.LAUNCH_FAILURE if signalled else END_REASONS.get(state, Reason.NONE)
            job.noted_reason = reason.value

    def _vacate(self, job: Job) -> None:
        """The job's processes are gone."""
        job.alarm = 0
        if self.hardware.release(job, self.now):
            self._release(job)
        else:
            job.completing = True

    def _release(self, job: Job) -> None:
        job.completing = False
        self._unlist_running(job)
        self.pool.give(job)
        self.policy.released(job)
        if self._accounted:
            self._account(job, -1)
        if self._managed:
            self._rest_nodes(job)
        if job.array_id:
            self.arrays[job.array_id].running -= 1
            self._review_throttled(job.array_id)
        if job.state is PENDING:
            self._return_to_queue(job)
        else:
            self._conclude(job)
        if self._limited:
            self._review_limited()

    def _requeue(self, job: Job, cause: JobState, node: str = "") -> None:
        """Keep a record of this run for accounting, and start over."""
        record = job.copy()
        record.state, record.end, record.configuring, record.alarm = cause, self.now, False, 0
        self.forget_old_jobs()
        self._archive.recent.append(record)
        if self.operators:
            self._note(Logged.REQUEUED, job.id, job.nodes, cause.value)
        job.restarts += 1
        if job.state is RUNNING:
            self._stop(job, PENDING, cause, node)
        else:
            self._finished.remove(job)
            self._count_unfinished(job, 1)
            job.state = PENDING
            self._return_to_queue(job)

    def _return_to_queue(self, job: Job) -> None:
        job.nodes = job.slices = ()
        job.node_count = job.cpus = 0
        job.submit, job.begin = self.now, self.now + REQUEUE_DELAY
        job.eligible = job.start = job.end = job.unmet = None
        job.exit_code = job.exit_signal = 0
        job.backfilled = job.warned = False
        job.cancelled_by = ""
        if array := self.arrays.get(job.array_id):
            array.unstarted += 1
        if job.driven:
            self._tell(Change.REQUEUED, job)
        self._readmit(job)
