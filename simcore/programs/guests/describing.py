"""What the sandbox is told of a new launch."""

import posixpath
from collections.abc import Sequence

from simcore.programs.guests.calls import kind_of
from simcore.programs.guests.metering import cpu_pools
from simcore.programs.mpirun import launch_of
from simcore.programs.records import Run
from simcore.programs.service import Programs
from simcore.sandbox.launches import (
    Description,
    Rank,
)
from simcore.sandbox.toolchain.plans import PROGRAM as COMPILER
from simcore.shell.commands.system.hardware import host_facts, usable_cpus
from simcore.shell.kernel import Process


def describe_launch(
    program: str, procs: Sequence[Process], argv: list[str] | None
) -> tuple[Description, Run | None]:
    """It also opens the record of the run, unless that is the compiler's."""
    first, programs = procs[0], procs[0].service(Programs)
    facts = {host: host_facts(proc) for host, proc in {proc.host: proc for proc in procs}.items()}
    ranks = [
        Rank(
            argv or proc.argv,
            {**proc.env, "PWD": proc.cwd},
            proc.pid,
            proc.host,
            usable_cpus(proc),
            fds={fd: kind_of(proc, fd) for fd in proc.fds},
            node_cpus=facts[proc.host].cpus,
            node_memory=facts[proc.host].memory_mb << 20,
        )
        for proc in procs
    ]
    scales = programs.state.time_scale, programs.state.memory_scale
    description = Description(program, ranks, first.now, first.kernel.seed, *scales)
    description.network = programs.executor.controller.spec.network
    description.may_join = len(procs) == 1 and program != COMPILER and launch_of(first)[2] > 1
    run = None
    if program != COMPILER:
        run = programs.new_record(first, posixpath.basename(first.argv[0]), program[:12])
        run.compiled, run.ranks, run.nodes = True, len(ranks), len(facts)
        run.cpus = sum(size for (size, _), *_ in cpu_pools(first, description).values())
        run.cpus = min(run.cpus, sum(rank.cpus for rank in ranks)) or 1
        if run.job is not None:
            description.slowdown = programs.executor.controller.hardware.slowdown(run.job)
    return description, run
