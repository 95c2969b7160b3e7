"""The calls that the package's docstring describes."""

from collections.abc import Callable
from typing import Final, TypeVar

from msgspec import msgpack

from simcore.sandbox.wasm.launch import AHEAD, Thread
from simcore.sandbox.wasm.mpi.operations import MpiError
from simcore.sandbox.wasm.mpi.world import World, run, run_ahead
from simcore.sandbox.wasm.wasi import HANDLERS

_MOST_PRELUDE: Final = 8 << 20
Function = TypeVar("Function", bound=Callable[..., int | None])


def _call(function: Function) -> Function:
    def handler(thread: Thread, *args: int) -> int | None:
        try:
            return function(thread, *args)
        except MpiError as error:
            thread.launch.stop(thread.clock, error.args[0])
            return None

    HANDLERS["batchlab", function.__name__] = handler
    return function


def _join(thread: Thread) -> None:
    """End this lone launch. The lab gathers the ranks, and runs them again from their answers."""
    launch = thread.launch
    prelude = msgpack.encode(launch.heard)
    if len(prelude) > _MOST_PRELUDE or len(launch.processes) > 1:
        raise MpiError(f"before MPI starts, a rank cannot fork or read {_MOST_PRELUDE >> 20} MB")
    launch.note_usage(thread.process, thread.clock)
    thread.ask("join", prelude)
    thread.process.has_ended = True


@_call
def mpi_init(thread: Thread, out: int) -> None:
    process = thread.process
    if thread.launch.description.may_join:
        _join(thread)
        return
    world = thread.launch.part(World)
    process.prelude.clear()
    process.pack("3q", out, process.rank, world.size, world.links.nodes[process.rank])
    world.meet(thread, "MPI_Init")


@_call
def mpi_finalize(thread: Thread) -> None:
    world = thread.launch.part(World)
    world.ranks[thread.process.rank].has_finalized = True
    world.meet(thread, "MPI_Finalize")


@_call
def mpi_abort(thread: Thread, code: int) -> None:
    thread.launch.part(World).ranks[thread.process.rank].has_aborted = True
    thread.launch.exit(thread, code)


@_call
def mpi_comm(thread: Thread, parent: int, members: int, count: int) -> int:
    table = thread.process.span(members, 8 * count)
    return thread.launch.part(World).make_comm(thread.process.rank, parent, table)


@_call
def mpi_take(thread: Thread, record: int, address: int) -> int:
    world = thread.launch.part(World)
    operation = world.ranks[thread.process.rank].operations.pop(record, None)
    held = operation.held if operation else b""
    world.budget.give_back(len(held))
    thread.process.store(address, held)
    return 0


@_call
def mpi_cancel(thread: Thread, record: int) -> int:
    world = thread.launch.part(World)
    if operation := world.ranks[thread.process.rank].operations.get(record):
        world.messages.withdraw(operation)
    return 0


@_call
def mpi_share(thread: Thread, comm: int, address: int, size: int) -> int:
    world, process = thread.launch.part(World), thread.process
    members = world.comm(comm, process.rank) if comm >= 0 else None
    world.windows.share(process, members, address, size)
    return 0


HANDLERS["batchlab", "mpi_run"], AHEAD["batchlab", "mpi_run"] = run, run_ahead
