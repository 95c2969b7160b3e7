"""A simulated program survives packing, but an archive that is made by hand cannot invent one."""

from hashlib import blake2b

from simcore.shell.fs import Inode
from simcore.shell.kernel import Process
from simcore.shell.text import encode


def seal(proc: Process, program: str) -> str:
    mark = blake2b(encode(f"{proc.kernel.seed}:{program}"), digest_size=8).hexdigest()
    return f"{mark} {program}"


def unseal(proc: Process, inode: Inode, sealed: str) -> None:
    program = sealed.partition(" ")[2]
    inode.program = program if sealed == seal(proc, program) else ""
