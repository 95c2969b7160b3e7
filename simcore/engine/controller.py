"""The controller: one cluster, its jobs and its clock.

It is put together from parts, each of which owns and saves its own state, and calls only those
before it. The scheduler's side, which is all that a policy can reach, has no true run time:

    Site, JobTable, JobQueue, Waiting, Allocator, Victims

The rest deals with the hardware, and with users:

    Fleet, JobLifecycle, Outages, Reservations, Preemptor, Submitter, Orders, Planner,
    NodeStatuses
"""

from collections.abc import Callable
from heapq import heappop
from typing import Final

from msgspec.structs import replace
from mypy_extensions import mypyc_attr

from simcore.blobs import Blobs
from simcore.cluster.jobs import PENDING, Job
from simcore.cluster.nodesets import NodeSet
from simcore.cluster.refusals import Refusal, RefusedError
from simcore.cluster.requests import NEVER, JobRequest
from simcore.cluster.spec import ClusterSpec, PartitionState
from simcore.cluster.states import NodeCondition, Reason, Reservation
from simcore.engine.allocator import Allocator
from simcore.engine.answers import Forecast, Statistics, count_statistics
from simcore.engine.archive import tally
from simcore.engine.fleet import Fleet
from simcore.engine.interrupts import heed_interrupts
from simcore.engine.lifecycle import JobLifecycle
from simcore.engine.log import Logged
from simcore.engine.orders import Orders
from simcore.engine.outages import Outages
from simcore.engine.planner import Planner
from simcore.engine.preemptor import Preemptor
from simcore.engine.queue import JobQueue
from simcore.engine.reservations import Reservations
from simcore.engine.site import Site
from simcore.engine.state import ControllerState
from simcore.engine.statuses import NodeStatuses
from simcore.engine.submission import Submitter
from simcore.engine.table import JobTable
from simcore.engine.transitions import Trigger
from simcore.engine.victims import Victims
from simcore.engine.view import PolicyView
from simcore.engine.waiting import Waiting
from simcore.errors import InputError
from simcore.hardware.interface import Hardware
from simcore.hardware.reports import Report
from simcore.hardware.work import Work
from simcore.scheduling.policies import built_in
from simcore.scheduling.policy import Policy
from simcore.units import Millis

_CHECK_EVERY: Final = 64  # instants
_MOST_STUCK_CHECKS: Final = 100
# A policy may ask to be woken for ever, while the jobs that are left can never start.
_MOST_IDLE_INSTANTS: Final = 200_000
# In microseconds for each job.
_RANK_COST: Final = 4
_COPY_COST: Final = 15
_OVERLOOKED: Final = (Reason.ACCOUNT_NOT_ALLOWED, Reason.QOS_NOT_ALLOWED, Reason.PARTITION_DOWN)


@mypyc_attr(allow_interpreted_subclasses=True)
class Controller:
    def __init__(
        self,
        spec: ClusterSpec,
        now: Millis = 0,
        blobs: Blobs | None = None,
        policy: type[Policy] | None = None,
        hardware: Hardware | None = None,
        saved: ControllerState | None = None,
    ) -> None:
        state = saved or ControllerState(spec, now, now, spec.settings.first_job_id, ranked_at=now)
        policy = policy or built_in(spec.policy)
        self._site = site = Site(state, best_fit=policy.best_fit)
        self._table = table = JobTable(site, state, blobs or Blobs())
        self._queue = queue = JobQueue(site, table, state)
        self._waiting = waiting = Waiting(site, table, queue, state)
        self._allocator = allocator = Allocator(site, table, queue, waiting)
        self._victims = victims = Victims(site, table, allocator)
        self._fleet = fleet = Fleet(site, waiting, hardware or Hardware(), state)
        self._lifecycle = lifecycle = JobLifecycle(site, table, waiting, allocator, fleet, state)
        self._outages = outages = Outages(site, table, allocator, fleet, lifecycle)
        self._preemptor = Preemptor(site, table, queue, allocator, victims, lifecycle, state)
        reservations = Reservations(site, table, waiting, allocator, lifecycle, state)
        self._reservations = reservations
        self._submitter = submitter = Submitter(site, table, queue, waiting, fleet)
        orders = Orders(site, table, queue, waiting, lifecycle, submitter)
        planner = Planner(site, table, queue, waiting, allocator)
        statuses = NodeStatuses(site, allocator, fleet, planner)
        self._view = PolicyView(site, table, queue, allocator, victims)
        self._clock, self._instants = site.clock, 0
        self._publish_site()
        self.policy = queue.policy = policy(self._view)
        if state.policy:
            self.policy.thaw(state.policy)
        if not saved:
            fleet.add_nodes(0)

        # What callers may read and do, each served by the part that owns it.
        self.started_at, self.operators = state.started_at, site.operators
        self.queue, self.running, self.arrays = queue.jobs, allocator.running, table.arrays
        self.log, self.take_log = site.log.entries, site.log.take_entries
        self.take_events, self.refuse = site.log.take_events, submitter.refuse
        self.job, self.find, self.parts = table.job, table.find, table.parts
        self.history, self.tres, self.layout = table.history, site.tres, site.layout
        self.priority, self.priority_factors = site.priority, site.priority_factors
        self.shares, self.jobs_on = site.shares, allocator.jobs_on
        self.finish, self.requeue, self.update = orders.finish, orders.requeue, orders.update
        self.cancel, self.cancel_tasks = orders.cancel, orders.cancel_tasks
        self.hold, self.release, self.split = orders.hold, orders.release, orders.split
        self.suspend_job, self.resume_job, self.top = orders.suspend, orders.resume, orders.top
        self.set_throttle, self.set_priority = orders.set_throttle, orders.set_priority
        self.drain, self.resume, self.set_down = fleet.drain, fleet.resume, outages.set_down
        self.power_up, self.power_down = fleet.power_up, outages.power_down
        self.reserve, self.unreserve = reservations.reserve, reservations.unreserve
        self.reservation_number = reservations.number_of
        self.next_reservation_number = reservations.next_number
        self.plan, self.expected, self.reason = planner.plan, planner.expected, planner.reason
        self.explain, self.unavailable_nodes = planner.explain, planner.unavailable_nodes
        self.node_statuses, self.nodes_that = statuses.node_statuses, fleet.nodes_that

    def _publish_site(self) -> None:
        site = self._site
        self.spec, self.settings, self.partitions = site.spec, site.settings, site.partitions
        self.nodes, self.pool = site.nodes, site.pool
        self.calendar, self.accounts = site.calendar, site.accounts
        self.preemption = site.preemption
        self._view.refresh()

    @property
    def now(self) -> Millis:
        return self._clock.now

    @property
    def revision(self) -> int:
        return self._clock.revision

    @property
    def logged(self) -> int:
        return self._site.log.written

    @property
    def hardware(self) -> Hardware:
        return self._fleet.hardware

    def replace_hardware(self, hardware: Hardware) -> None:
        self._fleet.hardware = hardware
        hardware.attach(self.nodes, self.now)

    @property
    def conditions(self) -> dict[NodeCondition, NodeSet]:
        return self._fleet.conditions

    @property
    def reservations(self) -> dict[str, Reservation]:
        return {name: booking.reservation for name, booking in self.calendar.bookings.items()}

    @property
    def jobs(self) -> dict[int, Job]:
        return self._table.current()

    @property
    def parked(self) -> list[Job]:
        return list(self._waiting.parked.values())

    @property
    def suspended(self) -> list[Job]:
        return list(self._site.suspended.values())

    @property
    def next_id(self) -> int:
        return self._table.next_id

    @property
    def ended(self) -> int:
        """How many records of ended jobs and earlier runs are in memory."""
        return len(self._table.finished) + len(self._table.archive.recent)

    @property
    def unfinished(self) -> int:
        return len(self._table.by_id) - len(self._table.finished)

    @property
    def statistics(self) -> Statistics:
        live, archived = tally(self.jobs.values()), self._table.archive.counts()
        return count_statistics(live, archived, self.policy.freeze().values, len(self.queue))

    def meter_with(self, meter: Callable[[int], None]) -> None:
        """Have `meter` called with the rough CPU time, in microseconds, of costly work."""
        self._site.meter = meter

    def forget_old_jobs(self) -> None:
        self._table.forget_old_jobs()
        for job_id in self._table.forgotten:
            self._fleet.hardware.forget(job_id)
        self._table.forgotten.clear()

    def submit(self, request: JobRequest, work: Work | None = None) -> Job:
        """Accept a job or raise RefusedError. Without `work` it is driven: see `finish`.

        For an array this returns the record of its unstarted tasks, and for a heterogeneous
        job its first part.
        """
        job = self._submitter.submit(request, work)
        if request.batch or (self._reservations.may_attract(job) and not request.immediate):
            return job
        self._review()
        if self.policy.next_pass <= self.now:
            self._schedule()
        if request.immediate and job.state is PENDING:
            job.exit_code, reason = 1, self.reason(job)
            self._lifecycle.apply(job, Trigger.NO_ROOM)
            self._site.log.events = [each for each in self._site.log.events if each.job < job.id]
            raise RefusedError(Refusal.NODES_BUSY, reason)
        return job

    @property
    def next_event(self) -> Millis | None:
        """When `advance` next has something to do: `now` if work is owed, None if all is idle."""
        if self._lifecycle.overdue or self._allocator.started:
            return self.now
        jobs = len(self._table.by_id)
        timer = min(self._waiting.timers.next_due(jobs), self._lifecycle.timers.next_due(jobs))
        time = min(min(timer, self.policy.next_pass), self._next_upkeep())
        return None if time >= NEVER else max(time, self.now)

    def _next_upkeep(self) -> Millis:
        """The next event of nodes, reservations, preemption or priorities."""
        time = min(min(self._fleet.next_due, self._fleet.hardware.next_event), self._site.review_at)
        if self.calendar.bookings:
            time = min(time, self._reservations.next_due)
        if self._site.multifactor and len(self.queue) > 1 and self.running:
            return min(time, self._queue.ranked_at + self.settings.priority.calc_period)
        return time

    def advance(self, to: Millis, settle: bool = True) -> None:
        """Move the clock to `to`, doing everything that is due on the way.

        Without `settle`, the scheduling pass and the time limits of driven jobs that are due at
        `to` itself are left owing, so that the caller can first add what else happens then.
        """
        clock, policy, lifecycle = self._clock, self.policy, self._lifecycle
        waits, runs = self._waiting.timers.heap, lifecycle.timers.heap
        to = max(to, clock.now)
        progress = stuck = 0
        while True:
            if self._allocator.started:  # by a user's policy, outside its `schedule`
                lifecycle.take_started()
            timer = min(waits[0][0] if waits else NEVER, runs[0][0] if runs else NEVER)
            upkeep = self._next_upkeep()
            now = min(min(timer, upkeep), policy.next_pass)
            if lifecycle.overdue or now < clock.now:
                now = clock.now
            elif now > to:
                break
            clock.now = now
            if timer <= now:
                if policy.next_pass <= now and policy.precedes_ends:
                    self._review()
                    self._schedule()
                self._expire_timers(now)
            if upkeep <= now:
                self._do_upkeep(now)
            clock.revision += 1
            self._instants += 1
            if not self._instants % _CHECK_EVERY:
                heed_interrupts()
                # This sum grows whenever time passes or a job starts.
                before, progress = progress, now + clock.timers_set
                stuck = stuck + 1 if progress == before else 0
                if stuck > _MOST_STUCK_CHECKS:
                    raise InputError(
                        f"{type(policy).__name__} keeps the clock from moving: "
                        "in schedule, set self.wake only to a time after now"
                    )
            if not settle and now == to:
                break
            if lifecycle.overdue:
                lifecycle.enforce_limits()
            self._review()
            if policy.next_pass <= now:
                self._schedule()
        clock.now = to

    def _review(self) -> None:
        """What no policy decides: magnetic reservations, preemption and resumption."""
        if self._site.review_at <= self._clock.now:
            self._site.review_at = NEVER
            self._reservations.attract(self.queue)
            self._lifecycle.take_started()
            self._preemptor.review()
            self._clock.revision += 1

    def _schedule(self) -> None:
        self._queue.rank()
        self.policy.next_pass = NEVER
        self.policy.schedule(self._clock.now)
        self._lifecycle.take_started()
        if self._victims.claimed:
            self._preemptor.serve_claims()
        self._site.ask_for_review()
        if self._site.meter is not None:
            self._site.charge(self.policy.last_pass_cost())

    def _expire_timers(self, now: Millis) -> None:
        """Those due at one instant go in the order in which they were set."""
        waits, runs = self._waiting.timers.heap, self._lifecycle.timers.heap
        while True:
            heap = waits if waits and (not runs or waits[0][:2] < runs[0][:2]) else runs
            if not heap or heap[0][0] > now:
                return
            _, number, job, work, end = heappop(heap)
            if number == job.timer and heap is waits:
                self._waiting.check_dependencies(job)
            elif number == job.timer:
                self._lifecycle.timer_expired(job, work, end)

    def _do_upkeep(self, now: Millis) -> None:
        for report in self._fleet.hardware.advance(now):
            self._handle(report)
        if self._fleet.next_due <= now:
            self._outages.power_timers_expired()
        if self._reservations.next_due <= now:
            self._reservations.boundary_reached()
        if self._site.multifactor:
            self._site.charge(_RANK_COST * len(self.queue))
        if self._queue.rank():
            self.policy.disturbed()

    def _handle(self, report: Report) -> None:
        self._outages.handle(report)

    def run_dry(self, progress: Callable[[int], None] | None = None) -> None:
        """Advance until every job has ended, or until nothing more can happen to those left."""
        reported, left, idle_instants = self.ended, self.unfinished, 0
        while self._may_finish(idle_instants) and (time := self.next_event) is not None:
            self.advance(time)
            if left != self.unfinished:
                left, idle_instants = self.unfinished, 0
            elif not self.running:
                idle_instants += 1
            if progress and self.ended > reported + 1000:
                progress(reported := self.ended)

    def _may_finish(self, idle_instants: int) -> bool:
        """`idle_instants` have passed with no job running since a job last ended."""
        return self.unfinished > 0 and idle_instants <= _MOST_IDLE_INSTANTS

    def forecast(self, request: JobRequest, ignoring: Job | None = None) -> Forecast:
        """Try a request on a copy, after cancelling `ignoring` there. Raises RefusedError."""
        self._site.charge(_COPY_COST * len(self.jobs))
        trial = Controller.restore(self._save(), Blobs(), type(self.policy))
        if ignoring and not ignoring.finished:
            trial.cancel(replaced := trial.jobs[ignoring.id], "root")
            trial.finish(replaced)
            trial.advance(self.now)
        job = trial.submit(replace(request, immediate=False))
        trial.advance(self.now)
        job = next((each for each in trial.find(job.id) if each.nodes), job)
        if job.nodes:
            found = Forecast(self.next_id, self.now, job.nodes, job.cpus, job.partition)
        elif planned := trial.expected(job):
            cpus = sum(part.cpus for part in planned.slices) or job.demand.size
            found = Forecast(job.id, planned.start, planned.nodes, cpus, planned.partition)
        else:
            found = Forecast(job.id, None, (), job.demand.size, job.demand.partition)
        victims = [each.id for each in self.jobs_on(found.nodes) if trial._displaced(each)]
        return replace(found, reason=trial.reason(job), preempts=tuple(victims))

    def _displaced(self, original: Job) -> bool:
        """Whether this copy of the controller has preempted a job that still runs there."""
        job = self.jobs.get(original.id)
        if job is None:
            return False
        again = job.restarts > original.restarts
        return (
            again or job.yielding > original.yielding or job.preempt_time != original.preempt_time
        )

    def _opened(self, request: JobRequest) -> "Controller":
        """Itself, or a copy whose partitions let the job start if one would keep it waiting."""
        job = self._submitter.new_job(request, self.next_id)
        if not any(each.obstacle in _OVERLOOKED for each in job.demands or (job.demand,)):
            return self
        trial = Controller.restore(self._save(), Blobs(), type(self.policy))
        partitions = [
            replace(
                each, allow_accounts=(), deny_accounts=(), allow_qos=(), deny_qos=(),
                state=PartitionState.UP if each.state is PartitionState.DOWN else each.state,
            )
            for each in self.spec.partitions
        ]  # fmt: skip
        trial.meter_with(self._site.charge)
        trial.reconfigure(replace(self.spec, partitions=tuple(partitions)))
        return trial

    def test_only(self, request: JobRequest) -> Forecast:
        """As `sbatch --test-only`, which uses up an id and overlooks a partition's rules."""
        request = replace(request, hold=False, batch=True)
        try:
            obstacle = self._submitter.new_job(request, self.next_id).demand.obstacle
            if obstacle is Reason.PARTITION_TIME_LIMIT:
                request = replace(request, time_min=1)
            elif obstacle and obstacle not in _OVERLOOKED:
                raise RefusedError(Refusal.NODE_CONFIGURATION)
            forecast = self._opened(request).forecast(request)
        except RefusedError as error:
            self.refuse(error)
            raise
        self._table.next_id += 1
        return forecast

    def reconfigure(self, spec: ClusterSpec, by: str = "root") -> None:
        """Take up a new description. Nodes may be added at the end, but none removed."""
        policy = built_in(spec.policy) if spec.policy != self.spec.policy else type(self.policy)
        self._site.charge(_COPY_COST * len(self.jobs) + self.nodes.count)
        self._site.check_change(spec)
        known_nodes = self.nodes.count
        for _, _, job in self.running:
            self._allocator.count_usage(job, -1)
        self._site.change(spec, best_fit=policy.best_fit)
        self._publish_site()
        if policy is not type(self.policy):
            self.policy = self._queue.policy = policy(self._view)
        self._allocator.count_jobs()
        for _, _, job in self.running:
            self._allocator.count_usage(job, 1)
        self._fleet.configure()
        self._fleet.add_nodes(known_nodes)
        for job in self._table.live():
            if job.state is PENDING and not job.completing:
                self._waiting.readmit(job)
        self.policy.disturbed()
        self._site.ask_for_review()
        self._clock.revision += 1
        self._site.log.write(self.now, Logged.RECONFIGURED, 0, (), by=by)

    def freeze(self) -> ControllerState:
        """The result shares data with the controller: encode it before going on."""
        self.forget_old_jobs()
        state = self._save()
        state.archive = self._table.archive.freeze()
        return state

    def _save(self) -> ControllerState:
        state = ControllerState(self.spec, self.now, self.started_at, self.next_id)
        self._site.save(state)
        self._table.save(state)
        self._queue.save(state)
        self._waiting.save(state)
        self._fleet.save(state)
        self._lifecycle.save(state)
        self._preemptor.save(state)
        self._reservations.save(state)
        return state

    @staticmethod
    def restore(
        state: ControllerState, blobs: Blobs, policy: type[Policy] | None = None
    ) -> "Controller":
        """`policy` is needed only if it is not the one that the cluster names."""
        if state.hardware.condition:
            # Imported late, since most commands never need it.
            from simcore.hardware.simulated import SimulatedHardware

            hardware: Hardware = SimulatedHardware.restore(state.hardware)
        else:
            hardware = Hardware(state.hardware.work)
        return Controller(state.spec, state.now, blobs, policy, hardware, state)
