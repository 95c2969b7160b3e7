"""Forks of a guest. They are processes of the same launch.

fork()          The child's pid, or 0 in the child. ENOTSUP if the process cannot be copied.
hand_over(pid)  Signals from this launch go to that child from now on. It is how exec works.
"""

from dataclasses import replace
from typing import Final

from msgspec import structs

from simcore.sandbox.launches import PollKind
from simcore.sandbox.wasm import shared_files, sharing
from simcore.sandbox.wasm.engine import Fiber
from simcore.sandbox.wasm.history import History, Twin
from simcore.sandbox.wasm.launch import SLICE_FUEL, LabError, Process, Thread
from simcore.sandbox.wasm.processes import Family, host_call, interrupting
from simcore.sandbox.wasm.signals import Handling
from simcore.sandbox.wasm.wasi_files import Descriptors

_MOST_FORKS: Final = 256
_FORK_COST: Final = 20_000_000
_SIGCHLD: Final = 17


def add_child(thread: Thread) -> Process:
    """All of a fork but its memory and its thread."""
    parent, launch, family = thread.process, thread.launch, thread.launch.part(Family)
    if len(family.forks) - len(family.statuses) >= _MOST_FORKS:
        raise LabError("EAGAIN")
    pid = family.start(thread, "fork")
    family.forks[pid] = child = launch.add_process(structs.replace(parent.spec, pid=pid))
    child.catches, child.on_cpus = dict(parent.catches), parent.on_cpus
    launch.charge(_FORK_COST)
    child.on_cpus.append(child)
    child.part(interrupting)
    shared_files.inherit(child, parent)
    child.part(Descriptors).clear()
    child.part(Descriptors).update({fd: replace(d) for fd, d in parent.part(Descriptors).items()})

    def end(status: int) -> None:
        family.statuses[pid] = status
        family.notify(PollKind.CHILD, pid)
        launch.signal(parent, _SIGCHLD)
        for each in child.threads:
            each.fiber.close()
        child.memory.release()
        child.part(History).abandon()

    child.on_end.append(end)
    return child


def twin_of(thread: Thread) -> Fiber | None:
    """None while it is being made, which takes turns. The call is then served again."""
    process, history = thread.process, thread.process.part(History)
    if not history.new_fiber or thread is not process.threads[0]:
        raise LabError("ENOTSUP")
    twin = history.twin = history.twin or Twin(process, history.new_fiber)
    if not twin.catch_up(history):
        thread.launch.wake(thread, 0, 0)
        thread.is_served = False
        return None
    history.twin = None
    if not twin.is_like(thread.fiber):
        twin.close()
        history.abandon()
        raise LabError("ENOTSUP")
    twin.close.detach()
    return twin.fiber


def add_twin(thread: Thread, twin: Fiber) -> Process:
    try:
        child = add_child(thread)
    except BaseException:
        twin.close()
        raise
    child.memory, child.uncounted_memory = twin.memory, thread.process.uncounted_memory
    child.part(History).inherit(thread.process.part(History))
    return child


def keep_history(process: Process) -> None:
    """Of a compiled program that is about to start."""
    history, module = process.part(History), process.launch.module
    if not history.steps:
        history.new_fiber = lambda memory: Fiber(module, memory, SLICE_FUEL)
        history.note(0, "start", "_start")
    process.memory.lent = history.lent

    def noting(thread: Thread) -> bool:
        history.note(thread.number, "resume", thread.result)
        return thread.fiber.resume(thread.result)

    process.resume = noting


@host_call
def fork(thread: Thread) -> int | None:
    if not (twin := twin_of(thread)):
        return None
    parent, child = thread.process, add_twin(thread, twin)
    if parent.memory.lowest:
        twin.memory.protect(parent.memory.lowest, parent.memory.constants)
    child.part(Handling).use(*parent.part(Handling).places)
    keep_history(child)
    thread.launch.add_thread(child, twin, thread.clock)
    child.threads_started = parent.threads_started
    sharing.inherit(child, parent)
    return child.spec.pid


@host_call
def hand_over(thread: Thread, pid: int) -> int:
    thread.launch.part(Family).successors[thread.process.spec.pid] = pid
    return 0
