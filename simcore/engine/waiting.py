"""Pending jobs, and what keeps them out of the queue: holds, dependencies, times and limits."""

from collections import deque
from itertools import chain
from operator import attrgetter
from typing import Final, TypeVar

from msgspec.structs import replace
from mypy_extensions import mypyc_attr

from simcore.cluster import nodesets
from simcore.cluster.crontab import next_time
from simcore.cluster.events import Change
from simcore.cluster.jobs import COMPLETED, NO_REASON, PENDING, Job
from simcore.cluster.refusals import RefusedError
from simcore.cluster.requests import NEVER, DependencyKind
from simcore.cluster.states import JobState, Reason
from simcore.engine.clock import Timers
from simcore.engine.dependencies import Dependencies
from simcore.engine.log import Logged
from simcore.engine.queue import JobQueue
from simcore.engine.site import Site
from simcore.engine.state import ControllerState
from simcore.engine.table import JobTable
from simcore.engine.transitions import END_REASONS, Trigger, next_state
from simcore.scheduling.precedence import has_nodes
from simcore.units import SECOND

REQUEUE_DELAY: Final = 121 * SECOND
"""Slurm lets the credential of the last run expire first."""

_REJOINING: Final = 16
"""So many like jobs return to the queue at a time once a limit allows it, and more with each start
or end. Otherwise every end would let in thousands, for the next start to turn them out again."""

Key = TypeVar("Key")


@mypyc_attr(serializable=True)
class Waiting:
    def __init__(self, site: Site, table: JobTable, queue: JobQueue, state: ControllerState):
        self._site, self._clock, self._table, self._queue = site, site.clock, table, queue
        jobs = table.by_id
        self.dependencies = Dependencies(jobs, table.arrays)
        self.timers = Timers(site.clock, jobs, state, waiting=True)
        # Jobs that lack nodes in service, or their reservation.
        self.parked = {job_id: jobs[job_id] for job_id in state.parked}
        self._throttled: dict[int, dict[int, Job]] = {}  # by array
        # Jobs that limits apply to and that are otherwise ready, grouped by what limits look at.
        self._limited: dict[tuple[object, ...], dict[int, Job]] = {}
        self._thinned: list[tuple[object, ...]] = []  # groups that just lost a queued job
        self._verdicts: dict[tuple[object, ...], str] = {}  # of groups that are under review
        self._widest = NEVER  # no queued job has a greater `_width`
        self._changed: deque[Job] = deque()  # started or ended, with dependents yet to be told
        for job in [jobs[job_id] for job_id in state.throttled]:
            self._throttled.setdefault(job.array_id, {})[job.id] = job
        for job in [jobs[job_id] for job_id in state.limited]:
            self._limited.setdefault(_limit_key(job), {})[job.id] = job
        for job in jobs.values():
            if job.state is PENDING:
                self.dependencies.watch(job)

    def save(self, state: ControllerState) -> None:
        self.timers.save(state)
        state.parked = tuple(self.parked)
        state.throttled = tuple(chain.from_iterable(self._throttled.values()))
        state.limited = tuple(chain.from_iterable(self._limited.values()))

    def detach(self, record: Job, task: int) -> Job:
        job = self._table.detach(record, task)
        self.dependencies.watch(job)
        return job

    def review(self, job: Job) -> None:
        """Put a pending job in the queue if nothing holds it back, and otherwise take it out."""
        self._review(job)
        if self._thinned:
            self._review_groups([])

    def _review(self, job: Job) -> None:
        if job.het_size:
            parts = self._table.parts(job)
            job = parts[0]
            if any(part.completing or part.state is not PENDING for part in parts):
                return
        elif job.completing or job.state is not PENDING:
            return
        reason = self._obstacle(job)
        if reason is None:
            if not job.queued:
                job.noted_reason = NO_REASON
                self._queue.add(job)
                self._widest = max(self._widest, _width(job))
        elif job.state is PENDING:
            job.noted_reason = str(reason)
            self._queue.withdraw(job)

    def _obstacle(self, job: Job) -> str | None:
        """Why the job must stay out of the queue. It is listed to be reviewed when that ends."""
        self.unlist(job)
        request, now = job.request, self._clock.now
        if job.held or job.unmet:
            if job.held is not Reason.RESERVATION_DELETED:
                job.eligible = None
            return job.held or self._await_dependencies(job)
        if job.eligible is None or job.eligible > now:
            job.eligible = job.begin if job.begin and job.begin > now else now
        if request.deadline is not None:
            last_start = request.deadline - (request.time_min or job.limit)
            if max(job.eligible, now) > last_start:
                self.drop(job, next_state(job, Trigger.DEADLINE))
                return Reason.DEADLINE
            self.timers.set(job, last_start + SECOND)
        if job.begin and job.eligible > now:
            self.timers.set(job, job.eligible)
            return Reason.BEGIN_TIME
        if job.demand.obstacle or job.het_size:
            for part in self._table.parts(job):
                if part.demand.obstacle:
                    return part.demand.obstacle
        if (self._site.pool.out or request.reservation) and (reason := self._lacks_nodes(job)):
            self.parked[job.id] = job
            job.eligible = None if reason is Reason.RESERVATION else job.eligible
            return reason
        if job.array_id and (array := self._table.arrays[job.array_id]).throttle > 0:
            self._throttled.setdefault(array.id, {})[job.id] = job
            if array.running >= array.throttle:
                job.eligible = None
                return Reason.ARRAY_TASK_LIMIT
        if self._site.limiting and self._site.limits.applies_to(job):
            self._limited.setdefault(key := _limit_key(job), {})[job.id] = job
            verdict = self._verdicts.get(key) or self._verdict(job)
            if verdict == NO_REASON:
                return None
            if self._site.limits.eases_with_time(job):
                period = self._site.settings.priority.calc_period
                self.timers.set(job, self._site.accounts.tick(now) + period)
            return verdict
        return None

    def _verdict(self, job: Job) -> str:
        breach = self._site.limits.at_start(job, self.wanted(job), self._clock.now)
        return breach.reason if breach else NO_REASON

    def unlist(self, job: Job) -> None:
        """Forget what the job was waiting for."""
        if job.state is PENDING and not job.completing:
            job.timer = 0
        if self.parked:
            self.parked.pop(job.id, None)
        if self._throttled:
            _discard(self._throttled, job.array_id, job)
        if self._limited and job.id in self._limited.get(key := _limit_key(job), ()):
            _discard(self._limited, key, job)
            if job.noted_reason == NO_REASON and not self._verdicts:
                self._thinned.append(key)

    def _await_dependencies(self, job: Job) -> Reason:
        if not self.dependencies.hopeless(job):
            self.timers.set(job, self.dependencies.next_due(job))
            return Reason.DEPENDENCY
        kill = job.request.kill_on_invalid_dependency
        if self._site.settings.scheduler.kill_invalid_depend if kill is None else kill:
            job.noted_reason = Reason.DEPENDENCY_NEVER.value
            self.drop(job, next_state(job, Trigger.CANCEL))
        return Reason.DEPENDENCY_NEVER

    def _lacks_nodes(self, job: Job) -> Reason | None:
        if job.request.reservation and not self._site.calendar.allowed(job, self._clock.now):
            return Reason.RESERVATION
        nodes = nodesets.subtract(self._site.nodes.all, self._site.pool.out)
        for part in self._table.parts(job):
            if not any(has_nodes(each, nodes) for each in part.demands or (part.demand,)):
                return Reason.NODES_UNAVAILABLE if part.demand.required else Reason.NODES_DOWN
        return None

    def wanted(self, job: Job) -> dict[str, int]:
        """What limits are checked against: the least that the job will hold."""
        wanted: dict[str, int] = {}
        for part in self._table.parts(job):
            asked = self._site.tres(part, requested=True)
            asked.update(node=part.demand.nodes, cpu=part.demand.size)
            wanted = {name: wanted.get(name, 0) + asked.get(name, 0) for name in wanted | asked}
        return wanted

    def review_limited(self, owners: set[str] | None) -> None:
        """A job of these owners has started or ended."""
        if owners is not None:
            depends_on, groups = self._site.limits.depends_on, self._limited.items()
            self._review_groups(
                [key for key, group in groups if depends_on(next(iter(group.values())), owners)]
            )

    def _review_groups(self, keys: list[tuple[object, ...]]) -> None:
        """Also those whose queued jobs have all left, since more may be waiting to rejoin."""
        if self._verdicts:
            return
        keys += [key for key in self._thinned if _lacks_a_queued_job(self._limited.get(key, {}))]
        self._thinned.clear()
        changed: list[Job] = []
        for key in dict.fromkeys(keys):
            group = self._limited[key]
            verdict = self._verdicts[key] = self._verdict(next(iter(group.values())))
            ids = [job.id for job in group.values() if job.noted_reason != verdict]
            ids = sorted(ids)[:_REJOINING] if verdict == NO_REASON else ids
            changed += [group[job_id] for job_id in ids]
        for job in sorted(changed, key=attrgetter("id")):
            self._review(job)
        self._verdicts.clear()

    def review_throttled(self, array_id: int) -> None:
        for _, job in sorted(self._throttled.get(array_id, {}).items()):
            self.review(job)

    def review_for_nodes(self) -> None:
        """Nodes have left service or come back, or a reservation has changed."""
        self._site.charge(len(self._queue.jobs) + 20 * len(self.parked))
        verdicts: dict[object, bool] = {}
        affected = list(self.parked.values())
        in_service = self._site.nodes.count - nodesets.count(self._site.pool.out)
        exposed = self._queue.jobs if self._widest > in_service else []
        if exposed:
            self._widest = max([_width(job) for job in exposed])
        for job in exposed:
            key = job if job.het_size or job.request.reservation else job.demands or job.demand
            if key not in verdicts:
                verdicts[key] = self._lacks_nodes(job) is not None
            if verdicts[key]:
                affected.append(job)
        for job in sorted(affected, key=lambda job: job.id):
            self.review(job)
        self._queue.policy.disturbed()

    def check_dependencies(self, job: Job) -> None:
        """Check each dependency. Array tasks with an `aftercorr` of their own are split off."""
        self._table.forget_old_jobs()
        if job.finished:
            return
        if any(each.kind is DependencyKind.SINGLETON for each in job.dependencies):
            self._site.charge(len(self._table.by_id) // 8)
        records = [job]
        for each in job.dependencies if job.array_waiting else ():
            if each.kind is DependencyKind.AFTER_CORRESPONDING and (
                of := self._table.arrays.get(each.job)
            ):
                shared = nodesets.intersect(job.array_waiting, of.tasks)
                rest = self._table.by_id.get(of.id)
                if rest and not rest.finished:
                    shared = nodesets.subtract(shared, rest.array_waiting)
                records += [self.detach(job, task) for task in nodesets.members(shared)]
        for record in records:
            for place in list(record.unmet or ()):
                self.dependencies.update(record, place, self._clock.now)
            self.review(record)

    def notify_dependents(self, job: Job) -> None:
        """Tell dependents that a job started or ended. A queue keeps long chains off the stack."""
        if not self.dependencies.watchers:
            return
        self._changed.append(job)
        if len(self._changed) > 1:
            return
        while self._changed:
            for waiter, place in self.dependencies.waiting_for(self._changed[0]):
                if waiter.array_waiting and waiter.unmet:
                    self.check_dependencies(waiter)
                elif self.dependencies.update(waiter, place, self._clock.now):
                    self.review(waiter)
            self._changed.popleft()

    def readmit(self, job: Job) -> None:
        """Check a pending job against the cluster's configuration again, and review it."""
        leader = self._table.parts(job)[0]
        self._queue.withdraw(leader)
        self.unlist(leader)
        try:
            limit = job.request.time_min or job.limit
            terms = self._site.admission.assess(job.request, limit, new=False)
        except RefusedError:
            job.demand, job.demands = replace(job.demand, obstacle=Reason.BAD_CONSTRAINTS), ()
        else:
            job.demand, job.demands, job.size = terms.demand, terms.demands, terms.size
            job.account, job.qos = terms.account, terms.qos
        if job.het_size:
            leader.size = sum(part.demand.size for part in self._table.parts(job))
        job.order = self._site.priorities.order(job, self._clock.now)
        self.review(job)

    def return_to_queue(self, job: Job) -> None:
        job.nodes = job.slices = ()
        job.node_count = job.cpus = 0
        job.submit, job.begin = self._clock.now, self._clock.now + REQUEUE_DELAY
        job.eligible = job.start = job.end = job.unmet = None
        job.exit_code = job.exit_signal = 0
        job.backfilled = job.warned = False
        job.cancelled_by = ""
        job.pauses, job.paused, job.yielding = (), 0, False
        job.preempt_time, job.grace_end = None, NEVER
        if job.attracted:
            job.request, job.attracted = replace(job.request, reservation=""), False
        if job.request.cron:
            job.begin = next_time(job.request.cron, self._clock.now)
        if array := self._table.arrays.get(job.array_id):
            array.unstarted += 1
        if job.driven:
            self._site.log.report(self._clock.now, Change.REQUEUED, job.id)
        self.readmit(job)

    def drop(self, job: Job, state: JobState) -> None:
        """End a job that holds nothing."""
        parts = self._table.parts(job)
        for part in parts:
            self._queue.withdraw(part)
            self.unlist(part)
            self.dependencies.unwatch(part)
            part.state, part.start, part.end = state, self._clock.now, self._clock.now
            part.noted_reason = str(END_REASONS.get(state, part.noted_reason))
            if array := self._table.arrays.get(part.array_id):
                array.unstarted -= part.task_count
                array.last_start = self._clock.now
        for part in parts:
            self.conclude(part)
        if self._thinned:
            self._review_groups([])

    def conclude(self, job: Job) -> None:
        self._table.finished.append(job)
        if job.driven:
            self._site.log.report(self._clock.now, Change.ENDED, job.id)
        if self._site.operators:
            self._site.log.write(self._clock.now, Logged.ENDED, job.id, job.nodes, job.state.value)
        if job.array_id or self._site.limiting:
            self.count_unfinished(job, -1)
        self.notify_dependents(job)

    def count_unfinished(self, job: Job, sign: int) -> None:
        tasks = sign * job.task_count
        self._site.limits.count_submitted(job, tasks)
        if array := self._table.arrays.get(job.array_id):
            array.unfinished += tasks
            array.failed -= 0 if job.state is COMPLETED else tasks


def _lacks_a_queued_job(group: dict[int, Job]) -> bool:
    return bool(group) and not any(job.queued for job in group.values())


def _width(job: Job) -> int:
    """How many nodes in service the job needs; NEVER if it matters which they are."""
    particular = job.het_size or job.demands or job.request.reservation
    return job.demand.nodes if job.demand.anywhere and not particular else NEVER


def _limit_key(job: Job) -> tuple[object, ...]:
    request = job.request
    # Backfill may shorten the limit of a job with --time-min, so that cannot be its key.
    limit = (request.time_limit, request.time_min) if request.time_min else job.limit
    return request.user, job.account, job.qos, job.demand, limit, request.licenses, job.het_id


def _discard(groups: dict[Key, dict[int, Job]], key: Key, job: Job) -> None:
    if job.id in groups.get(key, ()):
        del groups[key][job.id]
        if not groups[key]:
            del groups[key]
