"""All that an expansion does outside the database, remembered so that it happens once.

A $(shell) has to wait. Make then undoes the line or recipe that it was expanding, and expands it
again when the command has ended. Whatever had been read, run or printed is taken from the `Diary`.
"""

from collections.abc import Callable
from posixpath import normpath
from typing import Final

from msgspec import Struct

from simcore.shell.bash.globbing import glob
from simcore.shell.commands.launchers.capture import Captured
from simcore.shell.commands.make.database import NOWHERE, Place
from simcore.shell.fs import FsError
from simcore.shell.kernel import Process
from simcore.shell.patterns import has_magic
from simcore.shell.text import decode

NOT_FOUND: Final = 127


class ShellStarted(Exception):  # noqa: N818
    """Unwinds an expansion that must wait for `Diary.child`."""


class Diary(Struct):
    entries: list[str] = []
    child: Captured | None = None

    def is_ready(self, proc: Process) -> bool:
        if self.child and self.child.is_done(proc):
            status = proc.exits.pop(self.child.pid).status
            self.entries.append(f"{status} {decode(self.child.output[1])}")
            self.child = None
        return self.child is None


class Effects:
    def __init__(self, proc: Process, diary: Diary, level: int) -> None:
        self.proc, self._diary, self._read = proc, diary, 0
        self.name = f"{proc.name}[{level}]" if level else proc.name

    def commit(self) -> None:
        """The work so far will not be undone."""
        self._diary.entries, self._read = [], 0

    def once(self, action: Callable[[], str | None]) -> str:
        if self._read == len(self._diary.entries):
            self._diary.entries.append(action() or "")
        self._read += 1
        return self._diary.entries[self._read - 1]

    def say(self, text: str) -> None:
        self.once(lambda: self.proc.print(text))

    def warn(self, text: str, place: Place = NOWHERE) -> None:
        self.once(lambda: self.proc.warn(f"{place if place.file else self.name}: {text}\n"))

    def shell(self, argv: list[str]) -> tuple[int, str]:
        """The status and the output."""

        def start() -> str:
            try:
                self._diary.child = Captured.start(self.proc, argv, {1: "pipe"})
            except FsError as error:
                self.proc.warn(f"{self.name}: {argv[0]}: {error}\n")
                return f"{NOT_FOUND} "
            raise ShellStarted

        status, _, output = self.once(start).partition(" ")
        return int(status), output

    def read(self, path: str) -> str | None:
        def content() -> str:
            try:
                data = self.proc.files.read(path)
            except FsError:
                return ""
            self.proc.charge(len(data) // 16)
            return "+" + decode(data)

        found = self.once(content)
        return found[1:] if found else None

    def wildcard(self, pattern: str) -> list[str]:
        return self.once(lambda: "\0".join(glob(self.proc, self._at_home(pattern), ()))).split("\0")

    def file_names(self, words: list[str]) -> tuple[str, ...]:
        """As a rule's targets and prerequisites are read: a pattern that matches nothing stays."""
        self.proc.charge(2 * len(words))
        names = []
        for word in map(self._at_home, words):
            matches = self.wildcard(word) if has_magic(word) else [""]
            names += [without_dot(match or word) for match in matches]
        return tuple(names)

    def _at_home(self, path: str) -> str:
        return self.proc.env.get("HOME", "~") + path[1:] if path[:2] in ("~", "~/") else path

    def absolute(self, path: str) -> str:
        return "/" + normpath(path if path[0] == "/" else f"{self.proc.cwd}/{path}").lstrip("/")


def without_dot(name: str) -> str:
    while name.startswith("./") and name[2:].lstrip("/"):
        name = name[2:].lstrip("/")
    return name
