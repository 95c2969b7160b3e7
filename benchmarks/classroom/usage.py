"""CPU time and memory of a stack's processes and their children, read from /proc."""

import os
from contextlib import suppress
from pathlib import Path


def family(pid):
    yield pid
    with suppress(OSError):
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in children.read_text().split():
                yield from family(child)


def _sum(processes, read):
    totals = dict.fromkeys(processes, 0.0)
    for name, process in processes.items():
        for pid in family(process.pid):
            with suppress(OSError):
                totals[name] += read(Path(f"/proc/{pid}"))
    return totals


def _cpu_seconds(folder):
    # User and system time, of the process and of the children that it has waited for.
    ticks = (folder / "stat").read_text().rpartition(")")[2].split()[11:15]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def _megabytes(folder):
    lines = (folder / "smaps_rollup").read_text().splitlines()
    return sum(int(line.split()[1]) for line in lines if line.startswith("Pss:")) / 1024


def cpu_seconds(stack):
    """Of batchlab, PostgreSQL and Redis. Empty for a deployment that runs elsewhere."""
    if stack is None:
        return {}
    servers = {"postgres": stack.postgres, "redis": stack.redis}
    own = {name: server.process for name, server in servers.items() if server}
    return _sum({**stack.processes, **own}, _cpu_seconds)


def megabytes(stack):
    """Of batchlab's own processes, counting shared pages once."""
    return _sum(stack.processes, _megabytes) if stack else {}
