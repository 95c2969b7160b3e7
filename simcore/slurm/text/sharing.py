"""Whether a job shares its nodes, in Slurm's words."""

from simcore.cluster.jobs import Job


def exclusive(job: Job) -> str:
    return "NODE" if job.demand.whole or job.request.resources.exclusive else "NO"


def oversubscribe(job: Job) -> str:
    return "YES" if job.request.oversubscribe else "NO"
