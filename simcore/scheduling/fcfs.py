"""First come, first served."""

from simcore.scheduling.outlook import Outlook, Planned
from simcore.scheduling.policy import Policy
from simcore.units import Millis


class Fcfs(Policy):
    """Starts the head of the queue for as long as it fits."""

    def schedule(self, now: Millis) -> None:
        machine = self.machine
        queue, pool = machine.queue, machine.pool
        while queue and queue[0].size <= pool.free_cpus and machine.start(queue[0]):
            pass

    def plan(self, now: Millis) -> list[Planned]:
        machine = self.machine
        outlook = Outlook(machine.pool, machine.calendar, machine.running, now)
        plan: list[Planned] = []
        for job in machine.queue[: machine.spec.settings.scheduler.bf_max_job_test]:
            plan += outlook.book(machine.parts(job), plan[-1].start if plan else now)
        return plan
