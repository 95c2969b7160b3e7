"""Work that a process cannot do inside its lab's worker, such as running a Python script.

The process asks for it and waits, and the simulated clock waits too. The work is done elsewhere,
on a copy of the lab. Its result comes back as an input, so a replay never does it again.
"""

from time import monotonic
from typing import Final, TypeAlias

from simcore.sandbox import Sandbox
from simcore.sandbox.guests import UnpreparedError
from simcore.shell.kernel.core import Kernel

Answers: TypeAlias = dict[str, bytes | None]
"""By the key of each request. None says that the work could not be done."""

# The tasks of an array share one copy of the lab, but Ctrl-C should not wait for them all.
_BATCH_SECONDS: Final = 0.25
_BATCH_BYTES: Final = 1 << 20


def answer_requests(kernel: Kernel, sandbox: Sandbox) -> Answers:
    """Do the oldest requests. This changes the kernel, so pass it a copy."""
    answers: Answers = {}
    began, size, unprepared = monotonic(), 0, None
    for pid, key in list(kernel.requests.items()):
        if proc := kernel.processes.get(pid):
            kernel.step_fuel, kernel.fs.writer = 0, proc.group
            try:
                answers[key] = answer = proc.task.outside(proc, sandbox)
                size += len(answer)
            except UnpreparedError as error:
                unprepared = error
        if answers and (monotonic() - began > _BATCH_SECONDS or size > _BATCH_BYTES):
            break
    if unprepared and not answers:
        raise unprepared
    return answers
