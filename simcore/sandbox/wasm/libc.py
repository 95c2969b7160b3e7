"""The host calls that the C library needs beyond WASI. c/libc/host.h declares them."""

from contextlib import closing
from dataclasses import replace
from typing import Final

from simcore.sandbox.toolchain.target import GUARD_BYTES
from simcore.sandbox.wasm.engine import Fiber, InvalidModuleError
from simcore.sandbox.wasm.launch import MOST_MEMORY, SLICE_FUEL, LabError, Thread
from simcore.sandbox.wasm.processes import host_call
from simcore.sandbox.wasm.wasi import ERRNO, HANDLERS
from simcore.sandbox.wasm.wasi_files import MOST_DESCRIPTORS, Descriptors

_INSTANCE_COST: Final = 300_000
_LONGEST_PATH: Final = 4096


def _identify(thread: Thread, out: int) -> int:
    process, spec = thread.process, thread.process.spec
    process.pack("4q", out, spec.pid, spec.cpus, spec.node_cpus or spec.cpus, spec.node_memory)
    process.store(out + 32, spec.host.encode()[:63].ljust(64, b"\0"))
    process.store(out + 96, ((1 << min(spec.cpus, 1024)) - 1).to_bytes(128, "little"))
    return 0


def _protect_memory(thread: Thread, constants: int, end: int) -> int:
    thread.process.memory.protect(GUARD_BYTES, range(constants, end))
    return 0


def _crash_with(thread: Thread, signal: int) -> int:
    thread.process.crash_signal = signal & 127
    return 0


def _duplicate(thread: Thread, fd: int, new: int, out: int) -> int:
    """`new` is out of range to ask for the lowest free descriptor."""
    descriptors = thread.process.part(Descriptors)
    try:
        new = new if new < MOST_DESCRIPTORS else descriptors.vacancy()
        if descriptors[fd].is_local or (new in descriptors and descriptors[new].is_local):
            raise LabError("ENOTSUP")
        thread.ask("duplicate", fd, new)
    except LabError as error:
        return ERRNO[error.args[0]]
    descriptors[new] = replace(descriptors[fd])
    thread.process.pack(thread.process.word, out, new)
    return 0


def _path(thread: Thread, address: int, size: int) -> str:
    return str(thread.process.span(address, min(size, _LONGEST_PATH)), "utf-8", "replace")


@host_call
def permissions(thread: Thread, address: int, size: int, follow: int, out: int) -> int:
    """WASI knows no modes and no owners."""
    found = thread.ask("permissions", _path(thread, address, size), bool(follow))
    thread.process.pack("3q", out, *found)
    return 0


@host_call
def chmod(thread: Thread, address: int, size: int, mode: int) -> int:
    thread.ask("chmod", _path(thread, address, size), mode)
    return 0


def _out_of_memory(thread: Thread, missing: int) -> int:
    """If the node would have had that much, then a null pointer is the wrong answer."""
    process = thread.process
    wanted = process.used_memory + missing
    if missing > 0 and process.scaled(wanted) <= process.spec.node_memory:
        thread.launch.count_memory(thread, max(wanted, MOST_MEMORY + 1))
    return 0


def _count_parameters(thread: Thread, function: int) -> int:
    """C lets a signal handler leave out its parameter, but WebAssembly checks a call's types."""
    with closing(Fiber(thread.process.module, thread.process.memory, SLICE_FUEL)) as idle:
        thread.launch.charge(_INSTANCE_COST)
        try:
            return len(idle.signature(function)[0])
        except InvalidModuleError:
            return 1


HANDLERS["batchlab", "count_parameters"] = _count_parameters
HANDLERS["batchlab", "out_of_memory"] = _out_of_memory
HANDLERS["batchlab", "identify"] = _identify
HANDLERS["batchlab", "protect_memory"] = _protect_memory
HANDLERS["batchlab", "crash_with"] = _crash_with
HANDLERS["batchlab", "duplicate"] = _duplicate
