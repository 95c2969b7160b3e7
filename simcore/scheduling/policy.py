"""What a scheduling policy sees and may do."""

from collections.abc import Iterator, Sequence
from math import ceil
from typing import Any, ClassVar, TypeAlias

from mypy_extensions import mypyc_attr

from simcore.cluster.jobs import Job
from simcore.cluster.nodesets import NodeSet
from simcore.cluster.requests import NEVER
from simcore.cluster.spec import ClusterSpec
from simcore.scheduling.calendar import Calendar
from simcore.scheduling.outlook import Outlook
from simcore.scheduling.pool import Pool
from simcore.scheduling.preemption import PreemptRules
from simcore.scheduling.records import Planned, PolicyState
from simcore.units import Millis

Ignored: TypeAlias = Any
"""The result of a hook. With None here, compiled code would fail if a user's hook gave one."""


@mypyc_attr(serializable=True)
class Machine:
    """The cluster as a policy sees it. No job's true run time can be reached from here."""

    spec: ClusterSpec
    started_at: Millis
    pool: Pool
    calendar: Calendar
    preemption: PreemptRules
    queue: list[Job]
    """Jobs that wait only for the scheduler, by priority. It changes as jobs start."""
    kinds: dict[tuple[str, str], set[Job]]
    """The queue by partition and QOS. It is empty on a cluster where those cannot matter."""
    running: list[tuple[Millis, int, Job]]
    """(job.due, id, job), sorted. A suspended job is not among them."""

    @property
    def now(self) -> Millis:
        raise NotImplementedError

    def start(self, job: Job, within: NodeSet | None = None) -> Job | None:
        """Start a queued job now if it fits, on nodes of `within` if that is given.

        For an array this starts and returns its next task; the rest stay queued.
        """
        raise NotImplementedError

    def make_room(self, job: Job, within: NodeSet | None = None) -> NodeSet:
        """Preempt, once this pass is over, the jobs that are in a queued job's way.

        Returns the nodes where it will then fit, or () if preempting would not help.
        """
        raise NotImplementedError

    def parts(self, job: Job) -> Sequence[Job]:
        """The job, or all the parts of a heterogeneous one, which start together."""
        raise NotImplementedError


@mypyc_attr(allow_interpreted_subclasses=True)
class Policy:
    """Subclass this and write `schedule`, which runs once at each instant when anything changed."""

    best_fit: ClassVar[bool] = False
    """Whether whole nodes are chosen as Slurm chooses them, or simply the lowest."""

    precedes_ends: ClassVar[bool] = False
    """Whether a pass that was already due at an instant runs before the jobs that end then."""

    makes_room: ClassVar[bool] = False
    """Whether it calls `machine.make_room`. If not, jobs preempt in the order of the queue."""

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.next_pass: Millis = NEVER  # when `schedule` is next due; reset before each call

    @property
    def wake(self) -> Any:
        """`next_pass` for a user's policy, which may give any kind of number, or infinity."""
        return self.next_pass

    @wake.setter
    def wake(self, time: Any) -> None:
        moment = float(time)
        self.next_pass = NEVER if moment >= NEVER else ceil(max(moment, 0.0))

    def schedule(self, now: Millis) -> Ignored:
        """Call `self.machine.start` for each job that should start now."""
        raise NotImplementedError

    def queued(self, job: Job) -> Ignored:
        """A job joined the queue."""
        self.next_pass = self.machine.now

    def withdrawn(self, job: Job) -> Ignored:
        """A job left the queue without starting."""
        self.disturbed()

    def released(self, job: Job) -> Ignored:
        """A job gave its nodes back."""
        if self.machine.queue:
            self.next_pass = self.machine.now

    def disturbed(self) -> Ignored:
        """Something else changed: nodes, reservations, a time limit or the queue's order."""
        if self.machine.queue:
            self.next_pass = self.machine.now

    def is_pass_due(self, now: Millis) -> bool:
        """Whether a job that fits may be waiting only for the next pass."""
        return self.next_pass <= now

    def last_pass_cost(self) -> int:
        """Roughly how many microseconds `schedule` took. A lab pays that much fuel for it."""
        return len(self.machine.queue)

    def plan(self, now: Millis) -> Iterator[Planned]:
        """When and where queued jobs should start if every job runs to its limit."""
        outlook = Outlook(self.machine.pool, self.machine.calendar, self.machine.running, now)
        for job in self._plannable():
            yield from outlook.book(self.machine.parts(job))

    def _plannable(self) -> list[Job]:
        return self.machine.queue[: self.machine.spec.settings.scheduler.bf_max_job_test]

    def plan_basis(self) -> list[object]:
        """All that the plan depends on, but for the time, the nodes and the running jobs."""
        parts = [part for job in self._plannable() for part in self.machine.parts(job)]
        return [(part, part.request, part.demand, part.demands, part.limit) for part in parts]

    def freeze(self) -> PolicyState:
        return PolicyState(self.next_pass)

    def thaw(self, state: PolicyState) -> None:
        """Take up a frozen state, once the machine has its queue and running jobs back."""
        self.next_pass = state.wake
