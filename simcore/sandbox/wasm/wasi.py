"""WASI preview 1, apart from files. No call reaches the host's clock or entropy."""

from collections.abc import Callable
from itertools import accumulate
from operator import add
from typing import Final, TypeVar

from simcore.sandbox.launches import MILLISECOND
from simcore.sandbox.wasm.engine import Import
from simcore.sandbox.wasm.launch import Handler, LabError, Thread

MODULE: Final = "wasi_snapshot_preview1"
HANDLERS: Final[dict[Import, Handler]] = {}
"""Every call that a guest can import. Each part of the host adds its own."""
ERRNO: Final = {
    "EACCES": 2, "EAGAIN": 6, "EBADF": 8, "EBUSY": 10, "EDQUOT": 19, "EEXIST": 20, "EFBIG": 22,
    "EILSEQ": 25, "EINTR": 27, "EINVAL": 28, "EIO": 29, "EISDIR": 31, "ELOOP": 32, "EMFILE": 33,
    "ENAMETOOLONG": 37, "ENOENT": 44, "ENOEXEC": 45, "ENOSPC": 51, "ENOSYS": 52, "ENOTDIR": 54,
    "ENOTEMPTY": 55, "ENOTSUP": 58, "ENXIO": 60, "EPERM": 63, "EPIPE": 64, "ESPIPE": 70,
    "EXDEV": 75, "E2BIG": 1, "ESRCH": 71,
}  # fmt: skip

_REALTIME, _PROCESS_CPU, _THREAD_CPU = 0, 2, 3
_CLOCK_EVENT, _ABSOLUTE = 0, 1
_CLOCK_CALL: Final = 25
_LONGEST_SLEEP: Final = 1 << 58

Function = TypeVar("Function", bound=Callable[..., None])


def wasi(function: Function) -> Function:
    """Declare a call that is over when the function returns, and fails by raising `LabError`."""

    def handler(thread: Thread, *args: int) -> int:
        try:
            function(thread, *args)
        except LabError as error:
            return ERRNO.get(error.args[0], ERRNO["EIO"])
        return 0

    HANDLERS[MODULE, function.__name__] = handler
    return function


def _environment(thread: Thread) -> list[str]:
    return list(map("=".join, thread.process.spec.env.items()))


def _joined(strings: list[str]) -> bytes:
    return "\0".join([*strings, ""]).encode()


def _store_sizes(thread: Thread, strings: list[str], number: int, size: int) -> None:
    thread.process.pack(thread.process.word, number, len(strings))
    thread.process.pack(thread.process.word, size, len(_joined(strings)))


def _store_strings(thread: Thread, strings: list[str], table: int, address: int) -> None:
    process, data = thread.process, _joined(strings)
    process.store(address, data)
    sizes = map(len, strings if data.isascii() else map(str.encode, strings))
    starts = map(add, accumulate(sizes, initial=address), range(len(strings)))
    process.pack(f"{len(strings)}{process.word}", table, *starts)


@wasi
def args_sizes_get(thread: Thread, number: int, size: int) -> None:
    _store_sizes(thread, thread.process.spec.argv, number, size)


@wasi
def args_get(thread: Thread, table: int, address: int) -> None:
    _store_strings(thread, thread.process.spec.argv, table, address)


@wasi
def environ_sizes_get(thread: Thread, number: int, size: int) -> None:
    _store_sizes(thread, _environment(thread), number, size)


@wasi
def environ_get(thread: Thread, table: int, address: int) -> None:
    _store_strings(thread, _environment(thread), table, address)


def _epoch(thread: Thread) -> int:
    """Every clock that is not of CPU time shows the date, so that processes agree."""
    return thread.launch.description.origin * MILLISECOND


@wasi
def clock_res_get(thread: Thread, clock: int, out: int) -> None:
    thread.process.pack("Q", out, 1)


@wasi
def clock_time_get(thread: Thread, clock: int, precision: int, out: int) -> None:
    thread.launch.work(thread, _CLOCK_CALL * thread.process.time_scale)
    is_cpu = clock in (_PROCESS_CPU, _THREAD_CPU)
    time = thread.process.cpu_time if is_cpu else _epoch(thread) + thread.clock
    thread.process.pack("Q", out, time)


@wasi
def random_get(thread: Thread, address: int, size: int) -> None:
    buffer = thread.process.span(address, size)
    for start in range(0, size, 1 << 20):
        piece = buffer[start : start + (1 << 20)]
        piece[:] = thread.process.random.randbytes(len(piece))
    thread.launch.charge(5 * size)


@wasi
def sched_yield(thread: Thread) -> None:
    thread.clock += 200


def _proc_exit(thread: Thread, code: int) -> None:
    thread.launch.exit(thread, code)


def _poll_oneoff(thread: Thread, address: int, out: int, number: int, done: int) -> int | None:
    """A descriptor counts as ready, since reading it waits by itself. Else it is a sleep."""
    process, ready, alarms = thread.process, [], []
    for index in range(min(number, 1024)):
        token, kind, _clock, time, flags = process.unpack("QB7xI4xQ8xH", address + 48 * index)
        if kind != _CLOCK_EVENT:
            ready.append((token, kind))
        else:
            time = time - _epoch(thread) if flags & _ABSOLUTE else thread.clock + time
            alarms.append((min(time, _LONGEST_SLEEP), token))
    if not ready and not alarms:
        return ERRNO["EINVAL"]
    until = thread.clock if ready else min(alarms)[0]
    events = ready or [(min(alarms)[1], _CLOCK_EVENT)]
    for index, (token, kind) in enumerate(events):
        process.pack("QHB5xQH6x", out + 32 * index, token, 0, kind, 1, 0)
    process.pack(process.word, done, len(events))
    if until <= thread.clock:
        return 0
    if until - thread.clock >= MILLISECOND:
        thread.note_sleep(until)
    thread.waits_for = "sleeping"
    thread.launch.call_at(until, lambda: thread.launch.wake(thread, 0, until))
    return None


HANDLERS[MODULE, "proc_exit"] = _proc_exit
HANDLERS[MODULE, "poll_oneoff"] = _poll_oneoff
