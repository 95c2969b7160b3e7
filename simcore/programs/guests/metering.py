"""What a launch uses of its job's CPUs and memory, beside the job's other programs."""

from collections import Counter
from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from simcore.execution.usage import MeteredTask, Sample, account
from simcore.programs.planning import Pools
from simcore.programs.service import Programs
from simcore.sandbox.launches import MILLISECOND, Description, Usage
from simcore.shell.kernel import Process


class Metered(MeteredTask):
    """The part of a launch's leader that other launches and the job's accounts read."""

    description: Description
    usage: dict[int, Usage]
    """By rank, the latest that the lab has reached."""
    forks: list[int]
    """Their pids. They count as further ranks."""

    @property
    def pids(self) -> list[int]:
        return [rank.pid for rank in self.description.ranks] + self.forks

    def ranks(self, proc: Process) -> list[Process | None]:
        """`proc` is the leader, which the kernel no longer lists while it is being killed."""
        return [proc, *map(proc.kernel.processes.get, self.pids[1:])]

    def living(self, proc: Process) -> Iterator[tuple[Process, Usage]]:
        for number, rank in enumerate(self.ranks(proc)):
            if rank and number in self.usage:
                yield rank, self.usage[number]

    def charge(self, proc: Process, news: Mapping[int, Usage]) -> int:
        """Bring these ranks' accounts up to date. Gives the CPU milliseconds that this adds."""
        running, total, ranks = proc.service(Programs).executor.running, 0, self.ranks(proc)
        for number, used in news.items():
            before = self.usage.get(number) or Usage(0, number, 0, 0)
            rank = ranks[number] if number < len(ranks) else None
            if rank is None:
                continue
            cpu_time = max(used.cpu_time, before.cpu_time)
            added = cpu_time // MILLISECOND - before.cpu_time // MILLISECOND
            memory = max(used.memory_bytes, before.memory_bytes)
            self.usage[number] = replace(used, cpu_time=cpu_time, memory_bytes=memory)
            rank.cpu_time += added
            rank.peak_memory_kb = max(rank.peak_memory_kb, used.memory_bytes >> 10)
            total += added
            if added and (step := running.step_of(rank.group)):
                account([Sample(step.record, _task(rank), rank.host, added, 0, 1)])
        return total


def _task(rank: Process) -> int:
    return rank.group[2] if len(rank.group) > 2 else 0


def _ranks_of_job(proc: Process) -> Iterator[tuple[Process, Process, Usage]]:
    """The leader, the process and the usage of each rank in this job, or on the login node."""
    for leader in proc.kernel.members(proc.group[:1]):
        if isinstance(leader.task, Metered):
            for rank, used in leader.task.living(leader):
                yield leader, rank, used


def _formula_claims(proc: Process, *, of_memory: bool) -> Counter[str]:
    programs, job = proc.service(Programs), proc.group[0] if proc.group else None
    wanted: Counter[str] = Counter()
    for run in programs.state.running.values():
        if run.record.job == job and (of_memory or not run.stopped):
            share = run.grown(run.done_at(proc.now)) if of_memory else 1
            for claim in run.memory if of_memory else run.claims:
                wanted[claim.pool] += int(claim.wanted * share)
    return wanted


def cpu_pools(proc: Process, description: Description) -> dict[str, list[tuple[int, int]]]:
    """By host, the size of each pool of CPUs that the launch is in, and what others want of it."""
    wanted, pools = _formula_claims(proc, of_memory=False), Pools(proc.service(Programs), proc)
    for leader, rank, used in _ranks_of_job(proc):
        if leader is not proc and not leader.stopped:
            wanted[rank.host] += used.cpus
            wanted[f"{rank.host}/{rank.group[1:2] and rank.group[1]}"] += used.cpus
    # Under mpirun, the ranks of one launch can be in a step that the pools do not cover.
    hosts = {rank.host for rank in description.ranks} & pools.cpus.keys() & pools.step_cpus.keys()
    return {
        host: [(max(claim.size, 1), wanted[claim.pool]) for claim in pools.claims({host: 0})]
        for host in sorted(hosts)
    }


def check_memory(proc: Process) -> Process | None:
    """Account for the job's memory. Past a limit on a node, gives the largest rank there."""
    programs = proc.service(Programs)
    running, samples = programs.executor.running, []
    held = Counter({pool: mb << 20 for pool, mb in _formula_claims(proc, of_memory=True).items()})
    largest: dict[str, tuple[int, Process]] = {}
    for _leader, rank, used in _ranks_of_job(proc):
        names, size = [f"{rank.host}/memory"], used.memory_bytes
        if step := running.step_of(rank.group):
            names.append(f"{rank.host}/memory/{step.record.id}")
            samples.append(Sample(step.record, _task(rank), rank.host, 0, size >> 10, 1))
        for name in names:
            held[name] += size
            if name not in largest or size > largest[name][0]:
                largest[name] = size, rank
    hosts = list({rank.host: None for _size, rank in largest.values()})
    for claim in Pools(programs, proc).memory_claims(hosts, 0):
        if claim.pool in largest and held[claim.pool] > claim.size << 20:
            # A process that asks for too much at once is killed when it has touched the limit.
            size, victim = largest[claim.pool]
            victim.peak_memory_kb = max(size - held[claim.pool] + (claim.size << 20), 0) >> 10
            account(
                each._replace(memory_kb=min(each.memory_kb, claim.size << 10)) for each in samples
            )
            return victim
    account(samples)
    return None
