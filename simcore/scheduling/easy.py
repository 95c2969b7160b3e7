"""EASY backfilling."""

from simcore.cluster.jobs import Job
from simcore.cluster.requests import NEVER
from simcore.scheduling.outlook import Outlook
from simcore.scheduling.policy import Policy
from simcore.units import Millis


class Easy(Policy):
    """First come, first served, then whatever cannot delay the head of the queue."""

    def queued(self, job: Job) -> None:
        if job.size <= self.machine.pool.free_cpus or job is self.machine.queue[0]:
            self.wake = self.machine.now

    def schedule(self, now: Millis) -> None:
        machine = self.machine
        queue, pool = machine.queue, machine.pool
        while queue and queue[0].size <= pool.free_cpus and machine.start(queue[0]):
            pass
        free = pool.free_cpus
        if len(queue) < 2 or not free:
            return
        head = queue[0]
        small = [job for job in queue if job.size <= free]
        if not small:
            return
        shadow, extra = self._shadow(head, now)
        gap = shadow - now
        for job in small:
            while job.size <= free and (job.limit <= gap or job.size <= extra):
                if job is head or not (job.queued and (started := machine.start(job))):
                    break
                started.backfilled = True
                if job.limit > gap:
                    extra -= free - pool.free_cpus
                free = pool.free_cpus

    def _shadow(self, head: Job, now: Millis) -> tuple[Millis, int]:
        """When the head is sure to fit, and the CPUs to spare then."""
        machine = self.machine
        pool = machine.pool
        spare, shadow = pool.free_cpus - head.size, now
        if spare >= 0 or machine.calendar.bookings:
            # More than a count of CPUs stands in its way.
            outlook = Outlook(pool, machine.calendar, machine.running, now)
            plans = outlook.fit(machine.parts(head))
            shadow = plans[0].start if plans else NEVER
        for end, _, job in machine.running:
            if end > shadow:
                if spare >= 0:
                    break
                shadow = end
            spare += pool.returning(job) if pool.out else job.cpus
        return shadow, spare
