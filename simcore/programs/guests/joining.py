"""Gathering the ranks of one srun or mpirun into one launch, as MPI_Init does."""

import re
from collections.abc import Callable
from typing import Final

from msgspec import Struct

from simcore.programs.guests.processes import Fork
from simcore.programs.mpirun import launch_of, mpirun_of, rank_waits
from simcore.programs.service import Programs
from simcore.sandbox.launches import Rank, Usage
from simcore.shell.command import CommandError, Progress, Wait
from simcore.shell.kernel import Exit, Process
from simcore.shell.signals import SIGKILL
from simcore.units import Millis

MPI_IMPORT: Final = re.compile(rb"\x08batchlab\x08mpi_init|\x03env.MPI_Init")
"""Of a static program, and of a dynamic one."""


class Prelude(Struct):
    """What a rank did alone, before it started MPI. It does so again in the gathered launch."""

    origin: Millis
    rank: Rank
    usage: Usage
    answers: str
    """The key of their blob."""


class Gatherer(Fork, tag="gatherer"):
    """A rank that waits for the others to come, and then for rank 0 to end it."""

    program: str
    prelude: Prelude | None = None
    gathering: str = ""

    def gather(self, proc: Process, lead: Callable[[list[Process]], Progress]) -> Progress:
        """Once all have come, rank 0 goes on as `lead` says."""
        waiting = proc.service(Programs).state.gathering
        if not self.gathering:
            launch, rank, size = launch_of(proc)
            self.gathering = f"{launch} mpi"
            if waiting.setdefault(self.gathering, {}).setdefault(rank, proc.pid) != proc.pid:
                raise CommandError(f"another process has started MPI as rank {rank} already")
            if found := mpirun_of(proc):
                proc.kernel.wake(rank_waits(found[0].pid))
            if len(waiting[self.gathering]) == size:
                proc.kernel.wake(self.gathering)
        pids = waiting.get(self.gathering, {})
        if pids.get(0) != proc.pid:
            return super().step(proc)
        if len(pids) < launch_of(proc)[2]:
            return Wait(on=(self.gathering,))
        del waiting[self.gathering]
        return lead([proc.kernel.processes[pids[rank]] for rank in sorted(pids)])

    def killed(self, proc: Process, signal: int) -> None:
        super().killed(proc, signal)
        waiting = proc.service(Programs).state.gathering
        if proc.pid in waiting.get(self.gathering, {}).values():
            for pid in waiting.pop(self.gathering).values():
                proc.kernel.signal(pid, SIGKILL)


def is_task_of_launcher(proc: Process) -> bool:
    """Whether it is one of several that a launcher has started itself, with no script between."""
    if found := mpirun_of(proc):
        return proc.pid in found[1].pids and len(found[1].pids) > 1
    step = proc.service(Programs).executor.running.step_of(proc.group)
    return step is not None and proc.pid in step.tasks and launch_of(proc)[2] > 1


def report_lost_rank(proc: Process, rank: int, code: int, signal: int, has_aborted: bool) -> None:
    """Tell the launcher of `proc` that a rank has ended without MPI_Finalize."""
    running = proc.service(Programs).executor.running
    if found := mpirun_of(proc):
        mpirun = found[1]
        mpirun.failure = Exit(mpirun.pids[rank], code, signal, (), 0, 0, "")
        mpirun.has_aborted = has_aborted
    elif launch_of(proc)[2] > 1 and (step := running.step_of(proc.group)):
        running.abort(step, signal=SIGKILL)
