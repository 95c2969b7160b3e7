"""Finding the shared libraries of a program that is about to start."""

import posixpath
import re
from contextlib import suppress
from typing import Final

from simcore.sandbox.toolchain import shared
from simcore.sandbox.toolchain.plans import Link, Need, Plan
from simcore.shell.command import CommandError, command
from simcore.shell.fs import FsError
from simcore.shell.kernel import Process
from simcore.shell.options import Args

_MOST_SEARCHED: Final = 64


class MissingLibraryError(Exception):
    """The argument is what the loader says."""


def heading_of(proc: Process, path: str) -> shared.Heading | None:
    """None unless it is a shared library."""
    with suppress(FsError):
        if (inode := proc.files.stat(path)).is_file:
            return shared.heading(proc.files.fs.content(inode, 0, shared.MOST_HEADING_BYTES))
    return None


def _find(proc: Process, program: str, link: Link, name: str) -> Need | None:
    origin = posixpath.dirname(proc.files.realpath(program))
    folders = proc.env["LD_LIBRARY_PATH"].split(":") if proc.env.get("LD_LIBRARY_PATH") else []
    folders += [re.sub(r"\$(ORIGIN|{ORIGIN})", lambda _: origin, each) for each in link.search]
    for folder in [""] if "/" in name else folders[:_MOST_SEARCHED]:
        proc.charge(10)
        if found := heading_of(proc, path := posixpath.join(proc.cwd, folder, name)):
            return Need(name, posixpath.normpath(path), found.digest)
    return None


def plan_to_relink(proc: Process, program: bytes, output: str) -> Plan | None:
    """None if its libraries are as they were. Raises `MissingLibraryError`."""
    if not (plan := shared.plan_of(program)) or not (link := plan.link):
        return None
    moved, needs = {}, []
    for old in link.needs[:_MOST_SEARCHED]:
        if not (new := _find(proc, proc.executable, link, old.name)):
            raise MissingLibraryError(
                f"{proc.argv[0]}: error while loading shared libraries: {old.name}: "
                "cannot open shared object file: No such file or directory"
            )
        moved[old.path] = new.path
        needs.append(new)
    if [each.digest for each in needs] == [each.digest for each in link.needs]:
        return None
    # The plan comes from a student's file, so only its paths and plain names are used.
    inputs = [moved.get(each, each) for each in link.inputs if each.startswith("/")]
    libraries = [each for each in link.libraries if re.fullmatch(r"[a-z-]{1,20}", each)]
    return Plan(proc.cwd, [], Link(inputs, libraries, output), files=plan.files)


@command("ldd", "list the shared libraries that a program needs", usage="PROGRAM...")
def ldd(proc: Process, args: Args) -> int:
    """Only those that are files of the lab."""
    for path in args.operands:
        if not (inode := proc.files.find(path)):
            raise CommandError(f"{path}: No such file or directory")
        program = proc.files.read(path) if inode.is_file else b""
        proc.charge(len(program) // 500)
        if not program.startswith(b"\0asm"):
            proc.warn("\tnot a dynamic executable\n")
            return 1
        link = ((plan := shared.plan_of(program)) and plan.link) or Link([], [], "")
        for need in link.needs[:_MOST_SEARCHED]:
            found = _find(proc, path, link, need.name)
            proc.print(f"\t{need.name} => {found.path if found else 'not found'}")
        proc.print("\t(the standard libraries and MPI are built into the simulator)")
    return 0
