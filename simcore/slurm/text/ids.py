"""Job ids as users type and see them: `7`, `7_3`, `7_[1-3,8]`, `7+1`, `7.0`, `7_3.batch`."""

import re
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from simcore.cluster import nodesets
from simcore.cluster.jobs import Job
from simcore.cluster.nodesets import NodeSet
from simcore.engine.controller import Controller

TASK_TEXT_LENGTH = 64
_BASE_32 = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
_JOB_ID = re.compile(
    r"(?P<job>\d{1,10})"
    r"(?:_(?P<tasks>\d{1,10}|\*|\[[-\d,:%]+\])|\+(?P<offset>\d{1,5}))?"
    r"(?:\.(?P<step>\d{1,10}|batch|extern|interactive))?",
    re.ASCII,
)
_RANGE = re.compile(r"(\d{1,10})(?:-(\d{1,10})(?::(\d{1,10}))?)?", re.ASCII)
_OUTER_COMMA = re.compile(r",(?![^\[]*\])")


class JobId(NamedTuple):
    job: int
    tasks: tuple[range, ...] | None = None
    """Array indices. None when none was named, which means every task of an array."""
    offset: int | None = None
    """The component of a heterogeneous job."""
    step: str | None = None
    """A step's number, `batch`, `extern` or `interactive`."""

    def has_task(self, index: int | None) -> bool:
        if self.tasks is None:
            return True
        return index is not None and any(index in tasks for tasks in self.tasks)


def parse_ranges(text: str) -> tuple[range, ...]:
    """Read `1-3,8,10-20:5`, without listing the members. Raises ValueError."""
    ranges = []
    for part in text.split(","):
        match = _RANGE.fullmatch(part)
        if not match or int(match[1]) > int(match[2] or match[1]):
            raise ValueError(f"{part!r} is not a range")
        ranges.append(range(int(match[1]), int(match[2] or match[1]) + 1, int(match[3] or 1)))
    return tuple(ranges)


def ranges_text(numbers: Iterable[int]) -> str:
    """`0-3,8` from ascending numbers."""
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][1] == number - 1:
            runs[-1][1] = number
        else:
            runs.append([number, number])
    return ",".join(str(first) if first == last else f"{first}-{last}" for first, last in runs)


def task_ranges(tasks: NodeSet, length: int = TASK_TEXT_LENGTH) -> str:
    """`1-3,7`, or `0-40:5` for a long, even series. Past `length` it ends in dots."""
    text = _series_text(tasks) or ",".join(
        str(low) if high - low == 1 else f"{low}-{high - 1}" for low, high in nodesets.ranges(tasks)
    )
    return f"{text[: length - 3]}..." if 3 < length < len(text) else text


def _series_text(tasks: NodeSet) -> str | None:
    starts = tasks[::2]
    if len(starts) > 5 and starts[-1] - starts[0] > 10 and nodesets.count(tasks) == len(starts):
        gaps = {later - earlier for earlier, later in pairwise(starts)}
        if len(gaps) == 1:
            return f"{starts[0]}-{starts[-1]}:{gaps.pop()}"
    return None


def id_text(job: Job, tasks: int | str | None) -> str:
    """For an array, `tasks` is one index, or ranges in brackets."""
    if tasks is not None:
        return f"{job.array_id}_{tasks}"
    return f"{job.het_id}+{job.het_offset}" if job.het_id else str(job.id)


def waiting_text(controller: Controller, job: Job, tasks: NodeSet, length: int) -> str:
    """`1-9%2`: waiting tasks of the job's array, and how many may run at once."""
    array = controller.arrays.get(job.array_id)
    return task_ranges(tasks, length) + (f"%{array.throttle}" if array and array.throttle else "")


def job_label(controller: Controller, job: Job) -> str:
    """The id as squeue shows it."""
    task, waiting = job.array_task, job.array_waiting
    tasks = f"[{waiting_text(controller, job, waiting, TASK_TEXT_LENGTH)}]" if waiting else task
    return id_text(job, tasks)


def parse_job_id(text: str) -> JobId:
    """Raises ValueError."""
    match = _JOB_ID.fullmatch(text)
    if not match:
        raise ValueError(f"{text!r} is not a job id")
    tasks = match["tasks"]
    return JobId(
        int(match["job"]),
        parse_ranges(tasks.strip("[]").partition("%")[0]) if tasks and tasks != "*" else None,
        int(match["offset"]) if match["offset"] else None,
        match["step"],
    )


def split_list(text: str) -> list[str]:
    """Split at the commas that are outside brackets, and drop empty items."""
    items = _OUTER_COMMA.split(text) if "[" in text and len(text) < 4096 else text.split(",")
    return [item for item in items if item]


def sluid(job: Job, *, original: bool = False) -> str:
    """The name of one run of a job. A requeued job gets a new one."""
    value = 1 << 63 | job.id << 32 | job.submit % (1 << 22) << 10
    value += 0 if original else job.restarts
    return "s" + "".join(_BASE_32[value >> shift & 31] for shift in range(60, -1, -5))
