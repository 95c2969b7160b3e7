"""The host calls that only Python makes. `python/_lab/host.py` is their other end."""

from dataclasses import dataclass, field
from typing import Final

import msgspec

from simcore.sandbox.launches import PollKind
from simcore.sandbox.wasm import forks, sharing
from simcore.sandbox.wasm.cpython.interpreter import Interpreter
from simcore.sandbox.wasm.cpython.memory import MOST_COPIED_BYTES, ForkCopies
from simcore.sandbox.wasm.launch import LabError, Launch, Process, Thread
from simcore.sandbox.wasm.processes import Family, host_call

_THREAD_COST: Final = 2_000_000
_MOST_BUFFERS: Final = 200_000
_MOST_BUFFERED_BYTES: Final = 512 << 20
_MOST_REQUEST_BYTES: Final = 1 << 16
_ARGUMENTS: Final[dict[str, object]] = {
    "identity": tuple[()],
    "permissions": tuple[str, bool],
    "chmod": tuple[str, int],
    "group_of": tuple[int],
    "lead_group": tuple[int],
    "kill_group": tuple[int, int],
    "set_umask": tuple[int],
    "set_prompt": tuple[str, bool],
}


def _interpreter(thread: Thread) -> Interpreter:
    if not isinstance(thread.fiber, Interpreter):
        raise LabError("ENOSYS")
    return thread.fiber


def begin(process: Process, interpreter: Interpreter, time: int) -> None:
    interpreter.attach(process)
    process.launch.add_thread(process, interpreter, time)
    process.on_end.append(lambda _status: process.launch.part(_Buffers).leave(process))


def spare(process: Process, size: int) -> None:
    """Slurm counts these bytes of the image, but the limit on real memory does not."""

    def give_back(_status: int) -> None:
        process.launch.used_memory += size

    if size:
        process.launch.used_memory -= size
        process.on_end.append(give_back)


@host_call
def py_store(thread: Thread, address: int, value: int) -> int:
    thread.process.pack("I", address, value)
    return 0


@host_call
def py_cpu_time(thread: Thread) -> int:
    return thread.process.cpu_time


@host_call
def py_ask(thread: Thread, address: int, size: int, out: int, room: int) -> int:
    """A question for the lab and its answer, as JSON. Returns the answer's whole length."""
    process, request = thread.process, thread.process.span(address, min(size, _MOST_REQUEST_BYTES))
    try:
        name, raw = msgspec.json.decode(request, type=tuple[str, msgspec.Raw])
        args = msgspec.json.decode(raw, type=_ARGUMENTS[name]) if name != "start" else ()
    except (ValueError, KeyError):
        raise LabError("EINVAL") from None
    data = msgspec.json.encode(process.spec if name == "start" else thread.ask(name, *args))
    process.store(out, data[:room])
    return len(data)


@host_call
def py_memory(thread: Thread, more: int) -> int:
    """Count `more` bytes of the image as this process's own. Returns all that are."""
    process = thread.process
    more = min(max(more, 0), process.uncounted_memory)
    process.uncounted_memory -= more
    spare(process, more)
    return process.used_memory


@host_call
def py_loading(thread: Thread, is_loading: int) -> int:
    """An exercise's scales apply neither to starting nor to importing the bundled packages."""
    process = thread.process
    process.time_scale = 1 if is_loading else thread.launch.description.time_scale
    process.unscaled_memory += process.used_memory * (-1 if is_loading else 1)
    return 0


@host_call
def py_add_thread(thread: Thread, number: int) -> int:
    if not _interpreter(thread).add_thread(number):
        raise LabError("EAGAIN")
    thread.launch.charge(_THREAD_COST)
    sharing.lay_over(thread.process)
    return 0


@host_call
def py_switch(thread: Thread, number: int, has_ended: int) -> int:
    _interpreter(thread).switch(number, bool(has_ended))
    return 0


@host_call
def py_fork(thread: Thread) -> int | None:
    """The child starts a new call."""
    interpreter, child = _interpreter(thread), forks.add_child(thread)
    if copy := interpreter.fork(thread.launch.part(ForkCopies)):
        return _begin_fork(thread, child, copy)
    limit = f"a program's forks may hold {MOST_COPIED_BYTES >> 30} GB of copied memory in all"
    thread.launch.stop(thread.clock, limit)
    return None


@host_call
def py_twin(thread: Thread) -> int | None:
    """The child returns 0 from this call."""
    _interpreter(thread)
    if not isinstance(twin := forks.twin_of(thread), Interpreter):
        return None
    pid = _begin_fork(thread, forks.add_twin(thread, twin), twin)
    twin.end_other_threads()
    return pid


def _begin_fork(thread: Thread, child: Process, interpreter: Interpreter) -> int:
    parent, buffers = thread.process, thread.launch.part(_Buffers)
    child.uncounted_memory = len(parent.memory.view)
    for number in buffers.written_by(parent):
        buffers.hold(child, number)
    begin(child, interpreter, thread.clock)
    sharing.inherit(child, parent)
    return child.spec.pid


@dataclass(slots=True)
class _Buffer:
    data: bytearray = field(default_factory=bytearray)
    writers: int = 0


class _Buffers(dict[int, _Buffer]):
    """Bytes that forks share: a pipe, a semaphore whose value is its length, or plain memory."""

    def __init__(self, launch: Launch) -> None:
        self.family, self.bytes = launch.part(Family), 0
        self._held: dict[Process, dict[int, None]] = {}
        self.family.is_ready[PollKind.BUFFER] = self._can_be_read
        self.family.is_ready[PollKind.SEMAPHORE] = lambda n: n not in self or bool(self[n].data)

    def __missing__(self, number: int) -> _Buffer:
        raise LabError("EBADF")

    def _can_be_read(self, number: int) -> bool:
        return number not in self or bool(self[number].data) or not self[number].writers

    def written_by(self, process: Process) -> dict[int, None]:
        return self._held.setdefault(process, {})

    def hold(self, process: Process, number: int) -> None:
        self[number].writers += number not in self.written_by(process)
        self.written_by(process)[number] = None

    def release(self, process: Process, number: int) -> None:
        if number in self.written_by(process):
            del self.written_by(process)[number]
            self[number].writers -= 1
            self.announce(number)

    def leave(self, process: Process) -> None:
        self.family.forget(process.threads[0])
        for number in list(self.written_by(process)):
            self.release(process, number)

    def announce(self, number: int) -> None:
        if self._can_be_read(number):
            self.family.notify(PollKind.BUFFER, number)
        if self[number].data:
            self.family.notify(PollKind.SEMAPHORE, number, only_first=True)


@host_call
def py_buffer(thread: Thread) -> int:
    buffers = thread.launch.part(_Buffers)
    if len(buffers) >= _MOST_BUFFERS:
        raise LabError("EMFILE")
    buffers[number := len(buffers)] = _Buffer()
    return number


@host_call
def py_hold(thread: Thread, number: int, is_held: int) -> int:
    """A pipe ends when no process holds it."""
    buffers = thread.launch.part(_Buffers)
    (buffers.hold if is_held else buffers.release)(thread.process, number)
    return 0


@host_call
def py_put(thread: Thread, number: int, address: int, size: int, at: int) -> int:
    """Overwrite from `at`, or append if that is negative. Returns the buffer's length."""
    buffers = thread.launch.part(_Buffers)
    data = buffers[number].data
    if buffers.bytes + size > _MOST_BUFFERED_BYTES:
        raise LabError("ENOSPC")
    before, start = len(data), len(data) if at < 0 else at
    data[start : start + size] = thread.process.span(address, size)
    buffers.bytes += len(data) - before
    buffers.announce(number)
    return len(data)


@host_call
def py_get(thread: Thread, number: int, address: int, size: int, at: int) -> int:
    """Copy from `at`, or take from the front if that is negative."""
    buffers = thread.launch.part(_Buffers)
    buffer = buffers[number]
    if not buffer.data and buffer.writers:
        raise LabError("EAGAIN")
    thread.process.store(
        address, piece := bytes(buffer.data[max(at, 0) : max(at, 0) + max(size, 0)])
    )
    if at < 0:
        del buffer.data[: len(piece)]
        buffers.bytes -= len(piece)
        buffers.announce(number)
    return len(piece)
