"""What Tab offers where a Slurm command wants a job or a partition."""

from simcore.engine.controller import Controller
from simcore.shell.kernel import Kernel, Process


def offer(kernel: Kernel, controller: Controller) -> None:
    def own_jobs(proc: Process) -> list[str]:
        jobs = (job for job in controller.jobs.values() if job.user == proc.user)
        return sorted({str(job.array_id or job.id) for job in jobs})

    def partitions(_: Process) -> list[str]:
        return [each.name for each in controller.spec.partitions if not each.hidden]

    kernel.completers.update(job=own_jobs, partition=partitions)
