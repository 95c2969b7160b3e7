"""Spares the host a call for each MPI_Isend, in programs that wait for their sends at once.

A send must reach the host before its rank computes again, or it would leave late. The library
cannot know what follows a call, but the program's code shows it.
"""

from typing import Final

from simcore.sandbox.toolchain import contents, instructions
from simcore.sandbox.toolchain.binary import CODE, IMPORTS, encoded, replaced, vector
from simcore.sandbox.toolchain.contents import FUNCTION

_SEND, _QUEUED_SEND = "MPI_Isend", "__mpi_isend_before_wait"
_WAITS: Final = ("MPI_Wait", "MPI_Waitall")
_LAST_CONTROL: Final = 0x15
"""The instructions up to this one are calls, branches and the like."""


def with_queued_sends(program: bytes) -> bytes:
    """A dynamic program, in which nothing but more messages comes between a send and a wait."""
    imports = contents.imports(program)
    names = [each.name for each in imports if each.kind == FUNCTION]
    if _SEND not in names:
        return program
    calls = {instructions.call(number): name for number, name in enumerate(names)}
    send = instructions.call(names.index(_SEND))
    for body in contents.entries(program, CODE):
        end = body.number() + body.at
        if program.find(send, body.at, end) >= 0:
            instructions.read_locals(body, body.number())
            if not _waits_at_once(instructions.read_instructions(body, end), calls):
                return program
        body.at = end
    old, new = (encoded(len(name)) + name.encode() for name in (_SEND, _QUEUED_SEND))
    entries = [
        each.entry.replace(old, new) if each.kind == FUNCTION else each.entry for each in imports
    ]
    return replaced(program, {IMPORTS: vector(entries)})


def _waits_at_once(code: list[bytes], calls: dict[bytes, str]) -> bool:
    is_queued = False
    for each in code:
        if (name := calls.get(each)) == _SEND or name in _WAITS:
            is_queued = name == _SEND
        elif is_queued and each[0] <= _LAST_CONTROL and name != "MPI_Irecv":
            return False
    return True
