"""What nproc, free, top and nvidia-smi see of the cluster's machines."""

import re

from msgspec.structs import replace

from simcore.execution.records import LOGIN_STEP
from simcore.programs.service import Programs
from simcore.shell.fs import LAPTOP, Gpu, HostFacts, Share

LOGIN_NODE = HostFacts(sockets=2, cores_per_socket=8, memory_mb=65536)
_LAPTOP = HostFacts(cores_per_socket=4, memory_mb=8192)
_GPUS = {
    "a10": ("NVIDIA A10", 24), "a30": ("NVIDIA A30", 24), "a40": ("NVIDIA A40", 48),
    "a100": ("NVIDIA A100", 40), "h100": ("NVIDIA H100", 80), "h200": ("NVIDIA H200", 141),
    "k80": ("Tesla K80", 12), "l4": ("NVIDIA L4", 24), "l40s": ("NVIDIA L40S", 48),
    "p100": ("Tesla P100", 16), "t4": ("Tesla T4", 16), "v100": ("Tesla V100", 16),
}  # fmt: skip
_GPU_TYPE = re.compile(r"(.*?)(?:[-_.](\d{1,3})gb?)?", re.IGNORECASE)
# Of the memory and CPUs that other users' jobs hold, this much is taken to be in use.
_OTHERS_USE = 0.8


def gpu_of_type(kind: str) -> Gpu:
    """A known card, or one of 16 GB. A suffix such as `_80gb` sets the memory."""
    match = _GPU_TYPE.fullmatch(kind.lower())
    name, size = match.groups() if match else (kind, None)
    model, gigabytes = _GPUS.get(name or "v100", (f"NVIDIA {name.upper()}", 16))
    return Gpu(model, int(size or gigabytes) * 1024)


class ClusterHosts:
    def __init__(self, programs: Programs) -> None:
        self._programs = programs

    def gpu_types(self, host: str) -> list[str]:
        """The type of each GPU, in the order of their indexes."""
        nodes = self._programs.executor.controller.nodes
        gres = nodes.group(nodes.numbers[host]).gres if host in nodes.numbers else ()
        return [
            item.type for item in gres if item.name == "gpu" for _ in range(min(item.count, 64))
        ]

    def machine(self, host: str) -> HostFacts:
        """Its processors and memory, when idle."""
        nodes = self._programs.executor.controller.nodes
        if host not in nodes.numbers:
            return _LAPTOP if host == LAPTOP else LOGIN_NODE
        group = nodes.group(nodes.numbers[host])
        threads = group.threads_per_core
        shaped = group.sockets * group.cores_per_socket * threads >= group.cpus
        cores = group.cores_per_socket if shaped else group.cpus // (group.sockets * threads)
        return HostFacts(group.sockets, cores, threads, group.memory)

    def facts(self, host: str) -> HostFacts:
        programs = self._programs
        controller = programs.executor.controller
        runs = [run for run in programs.state.running.values() if host in run.hosts]
        for run in runs:
            programs.measure(run.record.job)
        memory: float = sum(run.resident_mb * run.hosts.count(host) for run in runs)
        claims = (claim for run in runs if not run.stopped for claim in run.claims)
        load = float(sum(claim.wanted for claim in claims if claim.pool == host))
        if (node := controller.nodes.numbers.get(host)) is None:
            return replace(self.machine(host), used_memory_mb=int(memory), load=load)
        for job in controller.jobs_on((node, node + 1)):
            for part in () if job.driven else controller.layout(job):
                if part.node == node:
                    memory += part.memory * _OTHERS_USE
                    load += part.cpus * _OTHERS_USE
        gpus = [gpu_of_type(kind) for kind in self.gpu_types(host)]
        for run in runs:
            if run.gpu is not None:
                used = gpus[run.gpu].used_mb + run.gpu_memory_mb
                gpus[run.gpu] = replace(gpus[run.gpu], used_mb=used, busy_percent=97)
        return replace(self.machine(host), used_memory_mb=int(memory), load=load, gpus=tuple(gpus))

    def share(self, pid: int) -> Share:
        programs = self._programs
        proc, share = programs.kernel.processes.get(pid), Share()
        step = programs.executor.running.step_of(proc.group) if proc else None
        if proc and step and proc.host in step.record.nodes:
            index = step.record.nodes.index(proc.host)
            share = Share(step.record.cpus_of_task(index), step.record.gpus[index])
        elif proc and proc.group[1:2] == (LOGIN_STEP,):
            controller = programs.executor.controller
            for part in controller.layout(controller.jobs[proc.group[0]]):
                if part.name == proc.host:
                    share = Share(part.cpus, part.gpu_ids)
        if run := programs.by_pid.get(pid):
            programs.measure(run.record.job)
            percent = 100 * run.used_cpus / len(run.pids)
            share = replace(share, cpu_percent=percent, resident_mb=run.resident_mb)
        return share
