"""The controller's second layer: what keeps a pending job out of the queue."""

from collections import deque
from operator import attrgetter
from typing import Final, TypeVar

from msgspec.structs import replace
from mypy_extensions import mypyc_attr

from simcore.blobs import Blobs
from simcore.cluster import nodesets
from simcore.cluster.events import Change
from simcore.cluster.jobs import COMPLETED, NO_REASON, PENDING, Job
from simcore.cluster.refusals import RefusedError
from simcore.cluster.requests import DependencyKind
from simcore.cluster.states import JobState, Reason
from simcore.engine.books import Books
from simcore.engine.log import Logged
from simcore.hardware.interface import Hardware
from simcore.scheduling.precedence import has_nodes
from simcore.units import SECOND, Millis

END_REASONS: Final = {
    JobState.FAILED: Reason.NON_ZERO_EXIT,
    JobState.TIMEOUT: Reason.TIME_LIMIT,
    JobState.OUT_OF_MEMORY: Reason.OUT_OF_MEMORY,
    JobState.NODE_FAIL: Reason.NODE_DOWN,
    JobState.DEADLINE: Reason.DEADLINE,
}

Key = TypeVar("Key")


@mypyc_attr(allow_interpreted_subclasses=True)
class Waiting(Books):
    def __init__(self, now: Millis, blobs: Blobs, hardware: Hardware) -> None:
        super().__init__(now, blobs, hardware)
        self._parked: dict[int, Job] = {}  # pending for want of nodes in service, or a reservation
        self._throttled: dict[int, dict[int, Job]] = {}  # by array
        # Jobs that limits apply to and that are otherwise ready, grouped by what limits look at.
        self._limited: dict[tuple[object, ...], dict[int, Job]] = {}
        self._news: deque[Job] = deque()  # starts and ends that dependents have yet to hear of

    @property
    def parked(self) -> list[Job]:
        return list(self._parked.values())

    def _review(self, job: Job) -> None:
        """Put a pending job in the queue or take it out, as its standing now requires."""
        if job.het_size:
            parts = self.parts(job)
            job = parts[0]
            if any(part.completing or part.state is not PENDING for part in parts):
                return
        elif job.completing or job.state is not PENDING:
            return
        reason = self._obstacle(job)
        if reason is None:
            if not job.queued:
                job.noted_reason = NO_REASON
                self._enqueue(job)
        elif job.state is PENDING:
            job.noted_reason = str(reason)
            self._withdraw(job)

    def _obstacle(self, job: Job) -> str | None:
        if self._parked or self._limited or self._throttled or job.alarm:
            self._unfile(job)
        request, now = job.request, self.now
        if job.held or job.unmet:
            job.eligible = None
            return job.held or self._await_dependencies(job)
        if job.eligible is None or job.eligible > now:
            job.eligible = job.begin if job.begin and job.begin > now else now
        if request.deadline is not None:
            last_start = request.deadline - (request.time_min or job.limit)
            if max(job.eligible, now) > last_start:
                self._abandon(job, JobState.DEADLINE)
                return Reason.DEADLINE
            self._set_alarm(job, last_start + SECOND)
        if job.begin and job.eligible > now:
            self._set_alarm(job, job.eligible)
            return Reason.BEGIN_TIME
        if job.demand.obstacle or job.het_size:
            for part in self.parts(job):
                if part.demand.obstacle:
                    return part.demand.obstacle
        if (self.pool.out or request.reservation) and (reason := self._lacks_nodes(job)):
            self._parked[job.id] = job
            return reason
        if job.array_id and (array := self.arrays[job.array_id]).throttle > 0:
            self._throttled.setdefault(array.id, {})[job.id] = job
            if array.running >= array.throttle:
                job.eligible = None
                return Reason.ARRAY_TASK_LIMIT
        if self._limiting and self._limits.applies_to(job):
            self._limited.setdefault(limit_key(job), {})[job.id] = job
            if breach := self._limits.at_start(job, self._wanted(job)):
                return breach.reason
        return None

    def _unfile(self, job: Job) -> None:
        """Forget what the job was waiting for."""
        if job.state is PENDING and not job.completing:
            job.alarm = 0
        self._parked.pop(job.id, None)
        if self._throttled:
            _discard(self._throttled, job.array_id, job)
        if self._limited:
            _discard(self._limited, limit_key(job), job)

    def _await_dependencies(self, job: Job) -> Reason:
        if not self._dependencies.hopeless(job):
            self._set_alarm(job, self._dependencies.next_due(job))
            return Reason.DEPENDENCY
        kill = job.request.kill_on_invalid_dependency
        if self.settings.scheduler.kill_invalid_depend if kill is None else kill:
            job.noted_reason = Reason.DEPENDENCY_NEVER.value
            self._abandon(job, JobState.CANCELLED)
        return Reason.DEPENDENCY_NEVER

    def _lacks_nodes(self, job: Job) -> Reason | None:
        if job.request.reservation and not self.calendar.allowed(job, self.now):
            return Reason.RESERVATION
        nodes = nodesets.subtract(self.nodes.all, self.pool.out)
        for part in self.parts(job):
            if not any(has_nodes(each, nodes) for each in part.demands or (part.demand,)):
                return Reason.NODES_UNAVAILABLE if part.demand.required else Reason.NODES_DOWN
        return None

    def _wanted(self, job: Job) -> dict[str, int]:
        """What limits are checked against: the least that the job will hold."""
        wanted: dict[str, int] = {}
        for part in self.parts(job):
            asked = self.tres(part, requested=True)
            asked.update(node=part.demand.nodes, cpu=part.demand.size)
            wanted = {name: wanted.get(name, 0) + asked.get(name, 0) for name in wanted | asked}
        return wanted

    def _review_limited(self) -> None:
        changed: list[Job] = []
        for group in self._limited.values():
            sample = next(iter(group.values()))
            breach = self._limits.at_start(sample, self._wanted(sample))
            reason = breach.reason if breach else NO_REASON
            changed += [job for job in group.values() if job.noted_reason != reason]
        for job in sorted(changed, key=attrgetter("id")):
            self._review(job)

    def _check_dependencies(self, job: Job) -> None:
        """Look at all of a job's entries, for it and for the tasks that they settle singly."""
        self.forget_old_jobs()
        if job.finished:
            return
        records = [job]
        for each in job.dependencies if job.array_waiting else ():
            if each.kind is DependencyKind.AFTER_CORRESPONDING and (
                of := self.arrays.get(each.job)
            ):
                shared = nodesets.intersect(job.array_waiting, of.tasks)
                rest = self._jobs.get(of.id)
                if rest and not rest.finished:
                    shared = nodesets.subtract(shared, rest.array_waiting)
                records += [self._detach(job, task) for task in nodesets.members(shared)]
        for record in records:
            for place in list(record.unmet or ()):
                self._dependencies.update(record, place, self.now)
            self._review(record)

    def _spread_news(self, job: Job) -> None:
        """Tell dependents that a job started or ended. A queue keeps long chains off the stack."""
        self._news.append(job)
        if len(self._news) > 1:
            return
        while self._news:
            for waiter, place in self._dependencies.waiting_for(self._news[0]):
                if waiter.array_waiting and waiter.unmet:
                    self._check_dependencies(waiter)
                elif self._dependencies.update(waiter, place, self.now):
                    self._review(waiter)
            self._news.popleft()

    def _review_throttled(self, array_id: int) -> None:
        for _, job in sorted(self._throttled.get(array_id, {}).items()):
            self._review(job)

    def _readmit(self, job: Job) -> None:
        """Work out a pending job's terms again, and review it."""
        leader = self.parts(job)[0]
        self._withdraw(leader)
        self._unfile(leader)
        try:
            limit = job.request.time_min or job.limit
            terms = self._admission.assess(job.request, limit, new=False)
        except RefusedError:
            job.demand, job.demands = replace(job.demand, obstacle=Reason.BAD_CONSTRAINTS), ()
        else:
            job.demand, job.demands, job.size = terms.demand, terms.demands, terms.size
            job.account, job.qos = terms.account, terms.qos
        if job.het_size:
            leader.size = sum(part.demand.size for part in self.parts(job))
        job.order = self._priorities.order(job, self.now)
        self._review(job)

    def _abandon(self, job: Job, state: JobState) -> None:
        """End a job that holds nothing."""
        parts = self.parts(job)
        for part in parts:
            self._withdraw(part)
            self._unfile(part)
            self._dependencies.unwatch(part)
            part.state, part.start, part.end = state, self.now, self.now
            part.noted_reason = str(END_REASONS.get(state, part.noted_reason))
            if array := self.arrays.get(part.array_id):
                array.unstarted -= nodesets.count(part.array_waiting) or 1
                array.last_start = self.now
        for part in parts:
            self._conclude(part)

    def _conclude(self, job: Job) -> None:
        self._finished.append(job)
        if job.driven:
            self._tell(Change.ENDED, job)
        if self.operators:
            self._note(Logged.ENDED, job.id, job.nodes, job.state.value)
        if job.array_id or self._limiting:
            self._count_unfinished(job, -1)
        if self._dependencies.watchers:
            self._spread_news(job)

    def _count_unfinished(self, job: Job, sign: int) -> None:
        tasks = sign * (nodesets.count(job.array_waiting) or 1)
        self._limits.count_submitted(job, tasks)
        if array := self.arrays.get(job.array_id):
            array.unfinished += tasks
            array.failed -= 0 if job.state is COMPLETED else tasks


def limit_key(job: Job) -> tuple[object, ...]:
    request = job.request
    return request.user, job.account, job.qos, job.demand, job.limit, request.licenses, job.het_id


def _discard(groups: dict[Key, dict[int, Job]], key: Key, job: Job) -> None:
    if job.id in groups.get(key, ()):
        del groups[key][job.id]
        if not groups[key]:
            del groups[key]
