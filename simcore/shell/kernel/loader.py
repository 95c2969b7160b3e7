"""From a command's name to the task that runs it: PATH, binaries and #! lines."""

from collections.abc import Iterator
from typing import Final

from simcore.shell.command import Outcome, Task
from simcore.shell.fs import EXECUTE, Errno, Files, FsError
from simcore.shell.kernel.process import Process
from simcore.shell.text import decode

DEFAULT_PATH: Final = "/usr/local/bin:/usr/bin:/usr/local/sbin:/usr/sbin"
_MAX_INTERPRETERS: Final = 4
_START_FUEL: Final = 70


class BadInterpreterError(FsError):
    """The file is there, but the program on its #! line cannot be run."""

    def __init__(self, errno: Errno, interpreter: str) -> None:
        super().__init__(errno)
        self.interpreter = interpreter


class Start(Task, tag="start"):
    """A command whose function has not returned yet."""

    def step(self, proc: Process) -> Outcome:
        proc.charge(_START_FUEL)
        return proc.kernel.commands[proc.program.partition(" ")[0]].start(proc)


def search_path(files: Files, name: str, path: str) -> Iterator[str]:
    """Every executable file called `name` in the folders of `path`."""
    for folder in path.split(":"):
        candidate = f"{folder.rstrip('/') if folder else '.'}/{name}"
        if (folder == "/usr/bin" and name in files.commands) or _can_run(files, candidate):
            yield candidate


def _can_run(files: Files, path: str) -> bool:
    inode = files.find(path)
    return inode is not None and inode.is_file and files.may(inode, EXECUTE)


def locate(files: Files, name: str, path: str) -> str:
    if "/" in name:
        return name
    for found in search_path(files, name, path):
        return found
    inodes = (files.find(f"{folder or '.'}/{name}") for folder in path.split(":"))
    raise FsError(Errno.EACCES if any(i and i.is_file for i in inodes) else Errno.ENOENT)


def load(proc: Process, argv: list[str], path: str, script: str | None, depth: int = 0) -> None:
    """Point `proc` at the file at `path`, or at `script` as if that were the file's text."""
    files = proc.files
    if script is None:
        if path.startswith("/usr/bin/") and path[9:] in files.commands:
            proc.argv, proc.executable, proc.program = argv, path, path[9:]
            return
        inode = files.stat(path)
        if not inode.is_file or not files.may(inode, EXECUTE):
            raise FsError(Errno.EACCES)
        if inode.program.partition(" ")[0] in proc.kernel.commands:
            proc.argv, proc.executable, proc.program = argv, path, inode.program
            return
        script = decode(files.fs.content(inode, 0, 256))
        if script.startswith("\0asm") and ".binary" in proc.kernel.commands:
            proc.argv, proc.executable, proc.program = argv, path, ".binary"
            return
    line = script[:256].partition("\n")[0]
    interpreter, _, argument = line[2:].replace("\t", " ").strip(" ").partition(" ")
    if not line.startswith("#!") or not interpreter:
        if "\0" in line:
            raise FsError(Errno.ENOEXEC)
        interpreter, argument = "/usr/bin/bash", ""
    if depth > _MAX_INTERPRETERS:
        raise FsError(Errno.ELOOP)
    words = [interpreter, *filter(None, [argument.strip(" ")]), path, *argv[1:]]
    if interpreter == "/bin/bash":
        interpreter = "/usr/bin/bash"
    try:
        load(proc, words, interpreter, None, depth + 1)
    except FsError as error:
        raise BadInterpreterError(error.errno, words[0]) from None
