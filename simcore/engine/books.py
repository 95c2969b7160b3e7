"""The controller's first layer: its tables, queue and timers."""

from collections import deque
from collections.abc import Sequence
from heapq import heappush
from operator import attrgetter
from typing import Final

from mypy_extensions import mypyc_attr

from simcore.blobs import Blobs
from simcore.cluster import nodesets
from simcore.cluster.events import Change, JobEvent
from simcore.cluster.job_records import JobArray
from simcore.cluster.jobs import Job
from simcore.cluster.nodes import node_table
from simcore.cluster.nodesets import NodeSet
from simcore.cluster.requests import NEVER
from simcore.cluster.searches import found_in_queue, place_in_queue
from simcore.cluster.spec import ClusterSpec
from simcore.cluster.states import JobState
from simcore.engine.admission import Admission
from simcore.engine.archive import Archive, ArchiveState
from simcore.engine.dependencies import Dependencies
from simcore.engine.log import LogEntry, Logged
from simcore.hardware.interface import Hardware
from simcore.hardware.work import Work
from simcore.scheduling import tres
from simcore.scheduling.accounts import Accounts, Usage
from simcore.scheduling.calendar import Calendar
from simcore.scheduling.limits import LimitBooks
from simcore.scheduling.policy import Machine, Policy
from simcore.scheduling.pool import Pool
from simcore.scheduling.priority import Priorities
from simcore.units import Millis

LOG_LENGTH: Final = 5000
QUEUE_KEY: Final = attrgetter("order", "id")


@mypyc_attr(allow_interpreted_subclasses=True)
class Books(Machine):
    policy: Policy

    def __init__(self, now: Millis, blobs: Blobs, hardware: Hardware) -> None:
        self.now = self.started_at = now
        self.hardware = hardware
        self.revision = 0
        self.operators: set[str] = set()
        self.arrays: dict[int, JobArray] = {}
        self.queue = []
        self.running = []
        self.log: deque[LogEntry] = deque(maxlen=LOG_LENGTH)
        self.logged = 0  # entries ever written
        self._jobs: dict[int, Job] = {}
        self._finished: deque[Job] = deque()
        self._archive = Archive(ArchiveState(), blobs)
        self._dependencies = Dependencies(self._jobs, self.arrays)
        self._next_id = 1
        self._alarms: list[tuple[Millis, int, Job, Work | None, Millis]] = []
        self._alarms_set = 0
        self._events: list[JobEvent] = []
        self._ranked_at = now

    def _configure(
        self, spec: ClusterSpec, usages: list[Usage], spent: dict[str, int], *, best_fit: bool
    ) -> None:
        """Build everything that follows from the description of the cluster."""
        self.spec = spec
        self.settings = spec.settings
        self.nodes = node_table(spec)
        self.partitions = {each.name: each for each in spec.partitions}
        self.pool = Pool(self.nodes, best_fit=best_fit)
        self.calendar = Calendar(self.nodes)
        self.accounts = Accounts(spec, self.started_at, usages)
        self._priorities = Priorities(spec, self.nodes, self.accounts)
        self._limits = LimitBooks(spec, self.accounts, spent)
        self._admission = Admission(spec, self.nodes, self.accounts, self._priorities)
        self._multifactor = spec.settings.priority.multifactor
        self._limiting = self._limits.active
        self._accounted = self._multifactor or self._limiting
        self.hardware.attach(self.nodes, self.now)

    @property
    def next_id(self) -> int:
        return self._next_id

    @property
    def ended(self) -> int:
        """How many records of ended jobs and earlier runs are in memory."""
        return len(self._finished) + len(self._archive.recent)

    @property
    def unfinished(self) -> int:
        return len(self._jobs) - len(self._finished)

    @property
    def jobs(self) -> dict[int, Job]:
        """Live jobs, and those that ended less than MinJobAge ago."""
        self.forget_old_jobs()
        return self._jobs

    def forget_old_jobs(self) -> None:
        """Archive those that ended MinJobAge ago. Whatever could tell does this first."""
        finished, age = self._finished, self.settings.min_job_age
        recent = self._archive.recent
        while age and finished and (finished[0].end or 0) + age <= self.now:
            job = finished.popleft()
            del self._jobs[job.id]
            recent.append(job)
            if job.array_id and (array := self.arrays.get(job.array_id)):
                array.jobs.pop(-1 if job.array_task is None else job.array_task, None)
                if array.jobs or array.id in self._jobs:
                    continue
                del self.arrays[array.id]
            self.hardware.forget(job.array_id or job.id)

    def parts(self, job: Job) -> Sequence[Job]:
        """The job, or all the parts of a heterogeneous one."""
        if not job.het_size:
            return (job,)
        ids = range(job.het_id, job.het_id + job.het_size)
        return [self._jobs[each] for each in ids if each in self._jobs]

    def tres(self, job: Job, requested: bool = False) -> dict[str, int]:
        """What the job holds or held; what it asks for if `requested`, or if it never ran."""
        partition = self.partitions.get(job.demand.partition)
        if requested or not job.nodes:
            return tres.requested(job.demand, partition)
        return tres.allocated(job, self.nodes, partition)

    def take_log(self) -> list[LogEntry]:
        """Hand over the entries about jobs, which would otherwise fill every snapshot."""
        taken = list(self.log)
        self.log.clear()
        self.log.extend([entry for entry in taken if not entry.job][-LOG_LENGTH // 10 :])
        return taken

    def take_events(self) -> list[JobEvent]:
        taken, self._events = self._events, []
        return taken

    def _tell(
        self, change: Change, job: Job, cause: JobState | None = None, node: str = ""
    ) -> None:
        self._events.append(JobEvent(change, job.id, self.now, cause, node))

    def _note(
        self, event: Logged, job: int = 0, nodes: NodeSet = (), detail: str = "", by: str = ""
    ) -> None:
        self.log.append(LogEntry(self.now, event, job, nodes, detail, by))
        self.logged += 1

    def _set_alarm(self, job: Job, time: Millis, work: Work | None = None, end: Millis = 0) -> None:
        """Replace the job's timer. Its state says what is to be done when that is due.

        A running job that is not driven has its `work` here, which would be done at `end`.
        """
        job.alarm = self._alarms_set = self._alarms_set + 1
        if time < NEVER:
            heappush(self._alarms, (time, job.alarm, job, work, end))

    def _enqueue(self, job: Job) -> None:
        queue = self.queue
        if self._multifactor and not queue:
            self._ranked_at = -NEVER  # alone, it needs no priority yet
        elif self._multifactor:
            self._rank(joined=True)
            job.order = self._priorities.order(job, self.now)
        if not queue or queue[-1].order < job.order:
            queue.append(job)
        else:
            queue.insert(place_in_queue(queue, job), job)
        job.queued = True
        self.policy.queued(job)

    def _dequeue(self, job: Job) -> None:
        queue = self.queue
        job.queued = False
        queue.pop(0 if queue[0] is job else found_in_queue(queue, job))

    def _withdraw(self, job: Job) -> None:
        if job.queued:
            self._dequeue(job)
            self.policy.withdrawn(job)

    def _schedule(self) -> None:
        if self._multifactor:
            self._rank()
        self.policy.next_pass = NEVER
        self.policy.schedule(self.now)

    def _rank(self, *, joined: bool = False) -> bool:
        """Recalculate priorities if that is due. True if the queue's order changed.

        A queue of one has no order, unless it is about to be `joined`.
        """
        tick = self.accounts.tick(self.now)
        if tick == self._ranked_at or (len(self.queue) < 2 and not joined):
            return False
        self._ranked_at = tick
        before = self.queue.copy()
        for job in before:
            job.order = self._priorities.order(job, tick)
        self.queue.sort(key=QUEUE_KEY)
        return self.queue != before

    def _detach(self, record: Job, task: int) -> Job:
        """Give a task a record of its own. As in Slurm, the last one keeps the array's id."""
        rest = nodesets.join((record.array_waiting, (task, task + 1)))
        job = record
        if rest:
            record.array_waiting = rest
            job = record.copy()
            job.id = self._next_id
            self._next_id += 1
            job.queued, job.alarm = False, 0
            self._jobs[job.id] = job
            self._dependencies.watch(job)
        job.array_task, job.array_waiting = task, ()
        self.arrays[job.array_id].jobs[task] = job.id
        return job
