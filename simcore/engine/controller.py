"""The controller: one cluster, its jobs and its clock.

It is built in layers, each in its own file and calling only those before it: books, waiting,
lifecycle, fleet, orders and queries. This last one moves time, and saves and restores them all.
"""

from collections.abc import Callable
from copy import copy
from heapq import heapify, heappop
from itertools import chain
from typing import Final

from msgspec.structs import replace
from mypy_extensions import mypyc_attr

from simcore.blobs import Blobs
from simcore.cluster import nodesets
from simcore.cluster.events import Change
from simcore.cluster.jobs import PENDING, RUNNING, Job
from simcore.cluster.nodes import node_table
from simcore.cluster.refusals import Refusal, RefusedError
from simcore.cluster.requests import NEVER, JobRequest
from simcore.cluster.spec import ClusterSpec
from simcore.cluster.states import JobState, Power, Reason
from simcore.engine.answers import Forecast
from simcore.engine.archive import Archive, ArchiveState
from simcore.engine.books import QUEUE_KEY
from simcore.engine.interrupts import heed_interrupts
from simcore.engine.log import Logged
from simcore.engine.queries import Queries
from simcore.engine.state import ControllerState
from simcore.engine.waiting import limit_key
from simcore.errors import InputError
from simcore.hardware.interface import Hardware, restore_hardware
from simcore.hardware.work import Work
from simcore.scheduling.policies import built_in
from simcore.scheduling.policy import Policy
from simcore.units import Millis

_MOST_STANDSTILL: Final = 100  # times 64 passes at one instant that start nothing
# A policy may ask to be woken for ever, while the jobs that are left can never start.
_MOST_IDLE_INSTANTS: Final = 200_000


@mypyc_attr(allow_interpreted_subclasses=True)
class Controller(Queries):
    def __init__(
        self,
        spec: ClusterSpec,
        now: Millis = 0,
        blobs: Blobs | None = None,
        policy: type[Policy] | None = None,
        hardware: Hardware | None = None,
    ) -> None:
        super().__init__(now, blobs or Blobs(), hardware or Hardware())
        self._overdue: list[Job] = []  # driven jobs at their limit, which may yet end by themselves
        self._instants = 0
        policy = policy or built_in(spec.policy)
        self._configure(spec, [], {}, best_fit=policy.best_fit)
        self._next_id = spec.settings.first_job_id
        self.policy = policy(self)
        self._find_suspendable()
        self._apply_conditions()
        self._apply_initial_states(0)

    def _apply_initial_states(self, first_node: int) -> None:
        for group, span in self.nodes.spans:
            nodes = nodesets.intersect(span, (first_node, self.nodes.count + 1))
            if group.state == "cloud":
                self._alter(nodes, power=Power.OFF)
            elif group.state != "up":
                why = {"reason": group.reason, "reason_by": "root", "reason_at": self.now}
                self._alter(nodes, **{group.state: True}, **why)

    @property
    def next_event(self) -> Millis | None:
        """When `advance` next has something to do: `now` if work is owed, None if all is idle."""
        alarms = self._alarms
        if len(alarms) > 2 * len(self._jobs) + 64:
            alarms[:] = [alarm for alarm in alarms if alarm[1] == alarm[2].alarm]
            heapify(alarms)
        while alarms and alarms[0][1] != alarms[0][2].alarm:
            heappop(alarms)
        time = min(alarms[0][0] if alarms else NEVER, self.policy.next_pass, self._next_chore())
        if self._overdue:
            return self.now
        return None if time >= NEVER else max(time, self.now)

    def _next_chore(self) -> Millis:
        time = min(self._chores_due, self.hardware.next_event)
        if self._multifactor and len(self.queue) > 1 and self.running:
            return min(time, self._ranked_at + self.settings.priority.calc_period)
        return time

    def advance(self, to: Millis, settle: bool = True) -> None:
        """Move the clock to `to`, doing everything that is due on the way.

        Without `settle`, the scheduling pass and the time limits of driven jobs that are due at
        `to` itself are left owing, so that the caller can first add what else happens then.
        """
        alarms, policy, hardware = self._alarms, self.policy, self.hardware
        ahead = policy.precedes_ends
        if to < self.now:
            to = self.now
        progress = standstill = 0
        while True:
            now = policy.next_pass
            if alarms and alarms[0][0] < now:
                now = alarms[0][0]
            chore = NEVER
            if self._multifactor or self._chores_due <= to or hardware.next_event <= to:
                chore = self._next_chore()
                now = min(now, chore)
            if self._overdue or now < self.now:
                now = self.now
            elif now > to:
                break
            self.now = now
            if ahead and policy.next_pass <= now and alarms and alarms[0][0] <= now:
                self._schedule()
            while alarms and alarms[0][0] <= now:
                _, number, job, work, end = heappop(alarms)
                if number == job.alarm:
                    self._ring(job, work, end)
            if chore <= now:
                self._attend(now)
            self.revision += 1
            self._instants += 1
            if not self._instants % 64:
                heed_interrupts()
                # Both only grow, and the second with every job that starts.
                before, progress = progress, now + self._alarms_set
                standstill = standstill + 1 if progress == before else 0
                if standstill > _MOST_STANDSTILL:
                    raise InputError(
                        f"{type(policy).__name__} keeps the clock from moving: "
                        "in schedule, set self.wake only to a time after now"
                    )
            if not settle and now == to:
                break
            if self._overdue:
                self._enforce_limits()
            if policy.next_pass <= now:
                self._schedule()
        self.now = to

    def run_dry(self, progress: Callable[[int], None] | None = None) -> None:
        """Advance until every job has ended, or until nothing more can happen to those left."""
        reported, idle_instants = self.ended, 0
        while self.unfinished and (time := self.next_event) is not None:
            self.advance(time)
            idle_instants = 0 if self.running else idle_instants + 1
            if idle_instants > _MOST_IDLE_INSTANTS:
                return
            if progress and self.ended > reported + 1000:
                progress(reported := self.ended)

    def _attend(self, now: Millis) -> None:
        if self.hardware.next_event <= now:
            for report in self.hardware.advance(now):
                self._hear(report)
        if self._chores_due <= now:
            self._do_chores()
        if self._multifactor and self._rank():
            self.policy.disturbed()

    def _ring(self, job: Job, work: Work | None, end: Millis) -> None:
        if work is not None:
            if end > self.now:
                self._mark_ended(job, JobState.TIMEOUT)
            else:
                if work.exit_code or work.exit_signal:
                    job.exit_code, job.exit_signal = work.exit_code, work.exit_signal
                self._mark_ended(job, work.state)
            self._vacate(job)
        elif job.completing:
            self._tell(Change.MUST_DIE, job, job.state)
        elif job.state is PENDING:
            self._check_dependencies(job)
        elif job.request.warning and not job.warned:
            job.warned = True
            self._tell(Change.WARNED, job)
            self._watch_limit(job)
        else:
            self._overdue.append(job)

    def _enforce_limits(self) -> None:
        overdue, self._overdue = self._overdue, []
        for job in overdue:
            if job.state is RUNNING and self._kill_time(job) <= self.now:
                for part in (job,) if job.het_offset else self.parts(job):
                    if part.state is RUNNING:
                        self._stop(part, JobState.TIMEOUT)

    def forecast(self, request: JobRequest, ignoring: Job | None = None) -> Forecast:
        """Try a request on a copy, after cancelling `ignoring` there. Raises RefusedError."""
        trial = Controller.restore(self._state(ArchiveState()), Blobs(), type(self.policy))
        if ignoring and not ignoring.finished:
            trial.cancel(replaced := trial._jobs[ignoring.id], "root")
            trial.finish(replaced)
            trial.advance(self.now)
        job = trial.submit(replace(request, immediate=False))
        trial.advance(self.now)
        job = next((each for each in trial.find(job.id) if each.nodes), job)
        if job.nodes:
            return Forecast(self._next_id, self.now, job.nodes, job.cpus, job.partition)
        if planned := trial.expected(job):
            cpus = sum(part.cpus for part in planned.slices) or job.demand.size
            return Forecast(job.id, planned.start, planned.nodes, cpus, planned.partition)
        return Forecast(job.id, None, (), job.demand.size, job.demand.partition)

    def test_only(self, request: JobRequest) -> Forecast:
        """As `sbatch --test-only`, which uses up an id and overlooks the partition's MaxTime."""
        request = replace(request, hold=False, batch=True)
        try:
            obstacle = self._new_job(request, self._next_id).demand.obstacle
            if obstacle is Reason.PARTITION_TIME_LIMIT:
                request = replace(request, time_min=1)
            elif obstacle:
                raise RefusedError(Refusal.NODE_CONFIGURATION)
            forecast = self.forecast(request)
        except RefusedError as error:
            self.refuse(error)
            raise
        self._next_id += 1
        return forecast

    def reconfigure(self, spec: ClusterSpec, by: str = "root") -> None:
        """Take up a new description. Nodes may be added at the end, but none removed."""
        policy = built_in(spec.policy) if spec.policy != self.spec.policy else type(self.policy)
        old, new = self.nodes, node_table(spec)
        if spec.settings.power.exclude_nodes:
            new.parse(spec.settings.power.exclude_nodes)
        if new.names[: old.count] != old.names:
            raise RefusedError(Refusal.NODE_CONFIGURATION, "nodes were removed or renamed")
        for group, nodes in old.by_group(nodesets.subtract(old.all, self.pool.unused())):
            for other, _ in new.by_group(nodes):
                if (other.cpus, other.memory, other.gres) != (group.cpus, group.memory, group.gres):
                    raise RefusedError(Refusal.NODE_CONFIGURATION, f"{other.names} is in use")
        if self._multifactor:
            self._charge_running(-1)
        bookings = self.calendar.bookings
        usages = list(self.accounts.usages.values())
        self._configure(spec, usages, self._limits.spent, best_fit=policy.best_fit)
        self.calendar.bookings = bookings
        if policy is not type(self.policy):
            self.policy = policy(self)
        self._take_stock()
        if self._multifactor:
            self._charge_running(1)
        self._apply_initial_states(old.count)
        self._start_idle_timers(nodesets.subtract(new.all, nodesets.of(self._power_due)))
        waiting = [
            job for job in self._jobs.values() if job.state is PENDING and not job.completing
        ]
        for job in waiting:
            if job.state is PENDING:
                self._readmit(job)
        self.policy.disturbed()
        self.revision += 1
        self._note(Logged.RECONFIGURED, by=by)

    def _charge_running(self, sign: int) -> None:
        for _, _, job in self.running:
            billing = sign * self.tres(job)["billing"]
            self.accounts.charge(job.user, job.account, job.qos, billing, self.now)

    def _take_stock(self) -> None:
        """Enter the live jobs and the nodes' conditions in a fresh pool and fresh limit books."""
        for _, _, job in self.running:
            self.pool.take(job.nodes, job.slices)
            if self._limiting:
                self._limits.count_running(job, self.tres(job), 1)
        for job in self._jobs.values() if self._limiting else ():
            if job.completing or not job.finished:
                self._limits.count_submitted(job, nodesets.count(job.array_waiting) or 1)
        self._find_suspendable()
        self._apply_conditions()

    def freeze(self) -> ControllerState:
        """The result shares data with the controller: encode it before going on."""
        self.forget_old_jobs()
        return self._state(self._archive.freeze())

    def _state(self, archive: ArchiveState) -> ControllerState:
        live = [job for job in self._jobs.values() if job.completing or not job.finished]
        alarms = sorted(alarm for alarm in self._alarms if alarm[1] == alarm[2].alarm)
        return ControllerState(
            self.spec,
            self.now,
            self.started_at,
            self._next_id,
            [job.record() for job in chain(live, self._finished)],
            self.policy.freeze(),
            self.hardware.freeze(),
            archive,
            arrays=tuple(self.arrays.values()),
            alarms=tuple((time, n, job.id, work, end) for time, n, job, work, end in alarms),
            alarms_set=self._alarms_set,
            overdue=tuple(job.id for job in self._overdue),
            parked=tuple(self._parked),
            throttled=tuple(chain.from_iterable(self._throttled.values())),
            limited=tuple(chain.from_iterable(self._limited.values())),
            events=tuple(self._events),
            ranked_at=self._ranked_at,
            conditions=tuple(self.conditions.items()),
            power_due=dict(self._power_due),
            bookings=tuple(self.calendar.bookings.values()),
            usages=tuple(self.accounts.usages.values()),
            spent=dict(self._limits.spent),
            operators=tuple(sorted(self.operators)),
            log=tuple(self.log),
            logged=self.logged,
            revision=self.revision,
        )

    @staticmethod
    def restore(
        state: ControllerState, blobs: Blobs, policy: type[Policy] | None = None
    ) -> "Controller":
        """`policy` is needed only if it is not the one that the cluster names."""
        hardware = restore_hardware(state.hardware)
        controller = Controller(state.spec, state.now, blobs, policy, hardware)
        controller._thaw(state, blobs)
        return controller

    def _thaw(self, state: ControllerState, blobs: Blobs) -> None:
        self.started_at, self._ranked_at = state.started_at, state.ranked_at
        usages = [copy(usage) for usage in state.usages]
        self._configure(state.spec, usages, state.spent, best_fit=self.policy.best_fit)
        self._next_id, self._alarms_set = state.next_id, state.alarms_set
        self._archive = Archive(state.archive, blobs)
        self.arrays.update({each.id: replace(each, jobs=dict(each.jobs)) for each in state.arrays})
        self.conditions, self._power_due = dict(state.conditions), dict(state.power_due)
        self.calendar.bookings = {each.reservation.name: each for each in state.bookings}
        self.operators.update(state.operators)
        self.log.extend(state.log)
        self.logged, self.revision = state.logged, state.revision
        self._events = list(state.events)
        self._restore_jobs(state)
        self.policy = type(self.policy)(self)
        self.policy.thaw(state.policy)
        self._plan_chores()

    def _restore_jobs(self, state: ControllerState) -> None:
        jobs = [Job.restored(record) for record in state.jobs]
        self._jobs.update(sorted((job.id, job) for job in jobs))
        for job in jobs:
            if job.state is RUNNING or job.completing:
                self.running.append(((job.start or 0) + job.limit, job.id, job))
            elif job.finished:
                self._finished.append(job)
            elif job.queued:
                self.queue.append(job)
            if job.state is PENDING:
                self._dependencies.watch(job)
        self.running.sort()
        self.queue.sort(key=QUEUE_KEY)
        self._take_stock()
        self._parked = {job_id: self._jobs[job_id] for job_id in state.parked}
        for job in map(self._jobs.__getitem__, state.throttled):
            self._throttled.setdefault(job.array_id, {})[job.id] = job
        for job in map(self._jobs.__getitem__, state.limited):
            self._limited.setdefault(limit_key(job), {})[job.id] = job
        self._alarms += [(t, n, self._jobs[id_], w, end) for t, n, id_, w, end in state.alarms]
        self._overdue = [self._jobs[job_id] for job_id in state.overdue]
