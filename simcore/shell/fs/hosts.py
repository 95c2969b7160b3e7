"""What the simulated machines look like from inside, and the files that describe them."""

from typing import Protocol

from msgspec import Struct

CPU_MODEL = "Intel(R) Xeon(R) Gold 6248 CPU @ 2.50GHz"
KERNEL_RELEASE = "5.14.0-427.el9.x86_64"


class Gpu(Struct, frozen=True):
    model: str
    memory_mb: int
    used_mb: int = 0
    busy_percent: int = 0


class HostFacts(Struct, frozen=True):
    sockets: int = 1
    cores_per_socket: int = 4
    threads_per_core: int = 1
    memory_mb: int = 8192
    used_memory_mb: int = 0
    load: float = 0.0
    gpus: tuple[Gpu, ...] = ()

    @property
    def cpus(self) -> int:
        return self.sockets * self.cores_per_socket * self.threads_per_core


class Share(Struct, frozen=True):
    """The part of its host that one process may use, and what it is using."""

    cpus: int | None = None
    gpus: tuple[int, ...] | None = None
    """Indexes into the host's GPUs. Here and in `cpus`, None means all."""
    cpu_percent: float = 0.0
    resident_mb: int = 0


class Hosts(Protocol):
    """Set `FileSystem.hosts` to describe a cluster's machines."""

    def facts(self, host: str) -> HostFacts: ...

    def share(self, pid: int) -> Share: ...


class PlainHosts:
    """Small idle machines, for a shell with no cluster around it."""

    def facts(self, host: str) -> HostFacts:
        return HostFacts()

    def share(self, pid: int) -> Share:
        return Share()


def memory_kb(facts: HostFacts) -> dict[str, int]:
    """The fields of /proc/meminfo. The system itself takes a little."""
    total = facts.memory_mb * 1024
    used = min(total, facts.used_memory_mb * 1024 + min(total // 32, 1 << 20))
    cached = (total - used) // 16
    return {
        "MemTotal": total,
        "MemFree": total - used - cached,
        "MemAvailable": total - used,
        "Buffers": 0,
        "Cached": cached,
        "SwapCached": 0,
        "SwapTotal": 0,
        "SwapFree": 0,
        "Shmem": 0,
    }


def _cpuinfo(facts: HostFacts) -> str:
    cores = facts.sockets * facts.cores_per_socket
    return "".join(
        f"processor\t: {cpu}\nvendor_id\t: GenuineIntel\ncpu family\t: 6\nmodel\t\t: 85\n"
        f"model name\t: {CPU_MODEL}\ncpu MHz\t\t: 2500.000\ncache size\t: 28160 KB\n"
        f"physical id\t: {cpu % cores // facts.cores_per_socket}\n"
        f"siblings\t: {facts.cores_per_socket * facts.threads_per_core}\n"
        f"core id\t\t: {cpu % facts.cores_per_socket}\ncpu cores\t: {facts.cores_per_socket}\n"
        "flags\t\t: fpu sse sse2 ssse3 fma sse4_1 sse4_2 avx avx2 avx512f\n\n"
        for cpu in range(facts.cpus)
    )


def generate(source: str, host: str, facts: HostFacts) -> str:
    match source:
        case "cpuinfo":
            return _cpuinfo(facts)
        case "meminfo":
            return "".join(f"{k + ':':<15}{v:>9} kB\n" for k, v in memory_kb(facts).items())
        case "loadavg":
            return f"{facts.load:.2f} " * 3 + f"{int(facts.load) + 1}/312 4021\n"
        case "version":
            return f"Linux version {KERNEL_RELEASE} #1 SMP\n"
        case _:
            return host + "\n"
