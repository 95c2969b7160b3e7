"""The file behind a buffer: reading it, writing it, and noticing that another has changed it."""

from posixpath import dirname, join

from msgspec import Struct

from simcore.shell.commands.editors.buffer import MAX_SIZE, TOO_LARGE
from simcore.shell.commands.editors.desk import EditError
from simcore.shell.fs import WRITE, FsError
from simcore.shell.kernel import Process
from simcore.shell.text import decode, encode


class Document(Struct):
    """`version` is that of the file when it was last read or written, or None if there was none."""

    name: str = ""
    version: int | None = None
    is_dos: bool = False
    is_read_only: bool = False

    def read(self, proc: Process) -> str:
        """The text, with plain line ends. A missing file is empty. Raises `FsError`."""
        path = expanded(proc, self.name)
        if (inode := proc.files.find(path)) is None:
            return ""
        if inode.size > MAX_SIZE:
            raise EditError(TOO_LARGE)
        proc.charge(inode.size // 64)
        text = decode(proc.files.read(path))
        self.version, self.is_read_only = inode.version, not proc.files.may(inode, WRITE)
        self.is_dos = 0 < text.count("\n") == text.count("\r\n")
        return text.replace("\r\n", "\n") if self.is_dos else text

    def has_changed(self, proc: Process) -> bool:
        inode = proc.files.find(expanded(proc, self.name))
        return inode is not None and inode.is_file and inode.version != self.version

    def encoded(self, text: str) -> bytes:
        return encode(text.replace("\n", "\r\n") if self.is_dos else text)

    def write(self, proc: Process, data: bytes) -> None:
        """Raises `FsError`, and the file then has its old content."""
        proc.charge(len(data) // 64)
        inode = proc.files.write(expanded(proc, self.name), data)
        self.version = inode.version
        proc.kernel.wake(f"file:{inode.number}")
        proc.kernel.wake("names")


def expanded(proc: Process, name: str) -> str:
    return proc.env.get("HOME", "~") + name[1:] if name.startswith("~/") else name


def exists(proc: Process, name: str) -> bool:
    return proc.files.find(expanded(proc, name)) is not None


def folder_of(proc: Process, name: str) -> str:
    return dirname(expanded(proc, name)) or "."


def completed(proc: Process, typed: str) -> str:
    """`typed`, with as much more as all the file names that start so have in common."""
    folder, start = folder_of(proc, typed), typed.rpartition("/")[2]
    try:
        names = [name for name in proc.files.listdir(folder) if name.startswith(start)]
        if len(names) == 1 and proc.files.stat(join(folder, names[0])).is_dir:
            names[0] += "/"
    except FsError:
        return typed
    first, last = min(names, default=start), max(names, default=start)
    same = next((n for n, char in enumerate(first) if char != last[n]), len(first))
    return typed + first[len(start) : same]


def settings_in(proc: Process, name: str) -> list[str]:
    """What follows `set` in each line of a start-up file in the home folder."""
    try:
        lines = Document(f"~/{name}").read(proc).splitlines()[:500]
    except (FsError, EditError):
        return []
    words = (line.strip().removeprefix(":").partition(" ") for line in lines)
    return [rest.strip() for first, _, rest in words if first == "set"]
