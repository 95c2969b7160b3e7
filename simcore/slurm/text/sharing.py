"""Whether a job shares its nodes, in Slurm's words."""

from collections.abc import Mapping

from simcore.cluster.jobs import Job
from simcore.cluster.spec import Partition


def exclusive(job: Job) -> str:
    whole = job.demand.whole or job.request.resources.exclusive
    return "NODE" if whole else job.request.shares_with or "NO"


def oversubscribe(job: Job, partitions: Mapping[str, Partition]) -> str:
    partition = partitions.get(job.demand.partition)
    if job.request.oversubscribe:
        return "YES"
    return "OK" if partition and partition.sharing.startswith("FORCE") else "NO"


def partition_sharing(partition: Partition) -> str:
    return "EXCLUSIVE" if partition.exclusive else partition.sharing or "NO"
