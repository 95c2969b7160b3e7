"""Commands that hold all their input and only print. A long run of one becomes outside work."""

import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Final, TypeAlias

from msgspec import Struct, msgpack

from simcore.sandbox import Sandbox
from simcore.shell.command import AGAIN, CommandError, Outcome, Progress, Run, Task
from simcore.shell.commands.support.spooling import SLICE
from simcore.shell.fs import FsError, Inode
from simcore.shell.fs.model import Kind
from simcore.shell.kernel import Process
from simcore.shell.kernel.process import BYTES_PER_FUEL, Blocked, LongStep, OverLimit
from simcore.shell.options import Args

_Writes: TypeAlias = list[tuple[int, bytearray]]
_PIECE_BYTES: Final = 1 << 16


class _Printed(Struct):
    """Each of the `pieces` is a step's writes, compressed. The last comes first."""

    status: int = 0
    fuel: int = 0
    excess: str = ""
    pieces: list[bytes] = []


@contextmanager
def _held_output(proc: Process) -> Iterator[_Writes]:
    proc.kernel.held_output = writes = _Writes()
    try:
        yield writes
    finally:
        proc.kernel.held_output = None


def _pieces(writes: _Writes) -> Iterator[_Writes]:
    piece, size = _Writes(), 0
    for fd, data in writes:
        for at in range(0, len(data), _PIECE_BYTES):
            piece.append((fd, data[at : at + _PIECE_BYTES]))
            if (size := size + len(piece[-1][1]) + BYTES_PER_FUEL) >= _PIECE_BYTES:
                yield piece
                piece, size = _Writes(), 0
    yield piece


class Printing(Task, tag="printing"):
    """Has the command run on a copy of the lab, and then prints what it printed there."""

    gathered: dict[int, bytearray]
    printed: _Printed | None = None

    def outside(self, proc: Process, sandbox: Sandbox) -> bytes:
        proc.gathered, proc.gathered_whole, printed = self.gathered, [*self.gathered], _Printed()
        with _held_output(proc) as writes:
            try:
                status = proc.kernel.commands[proc.program].start(proc)
                assert isinstance(status, int)
                printed.status = status
            except (CommandError, FsError) as error:
                writes.append((2, bytearray(f"{proc.signature}: {error}\n".encode())))
                printed.status = error.status if isinstance(error, CommandError) else 1
            except OverLimit as excess:
                printed.excess = str(excess)
            except Blocked:
                printed.excess = "a named pipe among large files"
        # Printing it in the lab will cost the writes' fuel again.
        size = sum(len(data) for _, data in writes)
        printed.fuel = 0 if printed.excess else proc.kernel.step_fuel - size // BYTES_PER_FUEL
        printed.pieces = [zlib.compress(msgpack.encode(each), 1) for each in _pieces(writes)][::-1]
        return msgpack.encode(printed)

    def step(self, proc: Process) -> Progress:
        if self.printed is None:
            if (result := proc.take_result()) is None:
                return proc.wait_for_outside()
            self.printed, self.gathered = msgpack.decode(result, type=_Printed), {}
        if self.printed.pieces:
            for fd, data in msgpack.decode(zlib.decompress(self.printed.pieces.pop())):
                proc.write(data, fd)
            return AGAIN
        if self.printed.excess:
            raise OverLimit(self.printed.excess)
        # The work counts against the allowances, but takes none of this step's time.
        proc.kernel.step_fuel += self.printed.fuel
        return self.printed.status


def _is_stream(inode: Inode) -> bool:
    return inode.kind is Kind.FIFO or inode.source == "tty" or inode.source.startswith("fd/")


def named_or_piped(args: Args) -> list[str]:
    return args.operands or ["-"]


def piped_unless_given(args: Args) -> list[str]:
    return [] if args.operands else ["-"]


def both_files(args: Args) -> list[str]:
    return args.operands if len(args.operands) == 2 else []


def only_prints(sources: Callable[[Args], list[str]] = named_or_piped) -> Callable[[Run], Run]:
    """For a command that reads `sources` with `read_all`, changes no file and returns a status."""

    def wrap(run: Run) -> Run:
        def run_here_if_short(proc: Process, args: Args) -> Outcome:
            if proc.kernel.held_output is not None:
                return run(proc, args)
            # A copy of the lab cannot wait for a pipe, so those are read first.
            for path in sources(args):
                inode = None if path == "-" else proc.files.find(path)
                if path == "-" or (inode and _is_stream(inode)):
                    with suppress(FsError), proc.kernel.hurrying(False):
                        proc.read_all(path)
            gathered = dict(proc.gathered)
            try:
                with _held_output(proc) as writes, proc.kernel.hurrying():
                    return run(proc, args)
            except LongStep:
                writes.clear()
                proc.forget_gathered()
                proc.kernel.step_fuel = SLICE  # All of the work will be done and paid for again.
                return Printing(gathered)
            finally:
                for fd, data in writes:
                    proc.write(bytes(data), fd)

        run_here_if_short.__module__ = run.__module__
        return run_here_if_short

    return wrap
