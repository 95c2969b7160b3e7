"""The CPU time and memory that steps use."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from simcore.execution.records import StepRecord
from simcore.shell.command import Task
from simcore.shell.kernel import Process


class MeteredTask(Task):
    """A process that uses CPU time or memory while it waits for the clock."""

    def measure(self, proc: Process) -> None:
        """Pass what it has used by now to `account`. It is called before anyone reads a step."""
        raise NotImplementedError


class Sample(NamedTuple):
    """The use of one program, which has one process or, with MPI, several ranks."""

    step: StepRecord
    task: int
    host: str
    cpu_time: int  # of all its ranks, since its last sample
    memory_kb: int  # of each rank, now
    ranks: int


def account(samples: Iterable[Sample]) -> None:
    """Add the samples of one job at one instant to its steps."""
    of_step: Counter[int] = Counter()
    of_task: Counter[tuple[int, int]] = Counter()
    for step, task, host, cpu_time, memory_kb, ranks in samples:
        step.cpu_time += cpu_time
        of_step[step.id] += memory_kb * ranks
        if step.tasks == (1,):  # such as a script, whose one task is all of its processes
            of_task[step.id, task] += memory_kb * ranks
        else:
            of_task[step.id, task] += memory_kb
            if ranks == 1:
                step.task_cpu_time[task] = step.task_cpu_time.get(task, 0) + cpu_time
        step.total_rss_kb = max(step.total_rss_kb, of_step[step.id])
        if (held := of_task[step.id, task]) > step.max_rss_kb:
            step.max_rss_kb, step.max_rss_task, step.max_rss_node = held, task, host
