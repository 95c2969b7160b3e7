"""EASY backfilling."""

from mypy_extensions import mypyc_attr

from simcore.cluster.allocations import Demand
from simcore.cluster.jobs import Job
from simcore.cluster.requests import NEVER
from simcore.scheduling.outlook import Outlook
from simcore.scheduling.policy import Ignored, Machine, Policy
from simcore.units import Millis


@mypyc_attr(allow_interpreted_subclasses=True)
class Easy(Policy):
    """First come, first served, then whatever cannot delay the head of the queue.

    The *shadow* is the time by which the first job is sure to fit. It is cached between passes.
    """

    def __init__(self, machine: Machine) -> None:
        super().__init__(machine)
        self._head: Job | None = None  # the job that the next three were worked out for
        self._shadow: Millis = 0
        self._extra = 0  # CPUs to spare at the shadow
        self._lacking = 0  # CPUs missing just before it
        self._smallest = 0  # no job in the queue needs fewer CPUs

    def queued(self, job: Job) -> None:
        machine = self.machine
        if job.size < self._smallest:
            self._smallest = job.size
        if job.size <= machine.pool.free_cpus:
            self.next_pass = machine.now
        elif job is machine.queue[0] and len(machine.queue) > 1:
            self.disturbed()

    def released(self, job: Job) -> None:
        machine = self.machine
        if machine.queue:
            self.next_pass = machine.now
        if self._head:
            self._count(job, job.cpus)

    def disturbed(self) -> Ignored:
        self._head = None
        super().disturbed()

    def _count(self, job: Job, gained: int) -> None:
        """Allow for a job that has started or ended."""
        end = job.due
        if end >= self._shadow:
            self._lacking -= gained
            if end > self._shadow:
                self._extra += gained
            if self._lacking <= 0 or self._extra < 0:
                self._head = None

    def schedule(self, now: Millis) -> None:
        machine = self.machine
        queue, pool = machine.queue, machine.pool
        while queue and queue[0].size <= pool.free_cpus and machine.start(queue[0]):
            self._head = None
        if queue and self._smallest <= pool.free_cpus:
            self._backfill(queue[0], now)

    def _backfill(self, head: Job, now: Millis) -> None:
        machine = self.machine
        pool = machine.pool
        free = pool.free_cpus
        if not any(job.size <= free for job in machine.queue):
            self._smallest = free + 1
            return
        if head is not self._head or now >= self._shadow:
            self._find_shadow(head, now)
        gap, extra = self._shadow - now, self._extra
        candidates = [
            job
            for job in machine.queue
            if job.size <= free and (job.limit <= gap or job.size <= extra)
        ]
        # The pool only shrinks in a pass, so a demand that found no place need not look again.
        unplaced: set[tuple[Demand, str]] = set()
        for job in candidates:
            while (job.limit <= gap or job.size <= extra) and job.size <= free:
                plain = not (job.demands or job.het_size or machine.calendar.bookings)
                if job is head or (unplaced and plain and (job.demand, job.qos) in unplaced):
                    break
                if not (started := machine.start(job)):
                    if plain and job.queued:
                        unplaced.add((job.demand, job.qos))
                    break
                started.backfilled = True
                taken, free = free - pool.free_cpus, pool.free_cpus
                if job.limit > gap:
                    extra -= taken
                self._count(started, -taken)
                if job.het_size:
                    self._head = None

    def _find_shadow(self, head: Job, now: Millis) -> None:
        machine = self.machine
        pool = machine.pool
        spare, shadow, lacking = pool.free_cpus - head.size, now, 0
        counts_suffice = spare < 0 and not machine.calendar.bookings
        if not counts_suffice:
            outlook = Outlook(pool, machine.calendar, machine.running, now)
            plans = outlook.fit(machine.parts(head))
            shadow = plans[0].start if plans else NEVER
        out = pool.out
        for end, _, job in machine.running:
            if end > shadow:
                if spare >= 0:
                    break
                shadow, lacking = end, -spare
            spare += pool.returning(job) if out else job.cpus
        self._shadow, self._extra, self._lacking = shadow, spare, lacking
        self._head = head if counts_suffice and lacking and not out else None
