"""Lets the simulator's rsync, which expects files at hand, work on those of a distant lab."""

import asyncio
from collections.abc import Callable
from posixpath import join
from typing import TypeVar

from classroom.gateway.files import LabFiles
from classroom.gateway.rsync.file_list import MOST_ENTRIES
from classroom.gateway.rsync.wire import checksum
from simcore.lab.queries import Stat
from simcore.remote.rsync.options import RsyncError
from simcore.shell.fs import Errno, Files, FsError, Inode, Kind

MOST_KNOWN = 4 * MOST_ENTRIES

T = TypeVar("T")


class _UnknownError(Exception):
    """Its arguments are a path, and whether to follow a link there, or None to list it."""


class Mirror(Files):
    """It can only look, and what it has seen stays as it was."""

    def __init__(self, files: LabFiles, home: str) -> None:
        self.lab, self.cwd = files, home
        self._inodes: dict[tuple[str, bool], Inode | Errno] = {}
        self._names: dict[str, list[str] | Errno] = {}

    def stat(self, path: str, follow: bool = True) -> Inode:
        return _known(self._inodes.get((path, follow)), path, follow)

    def find(self, path: str, follow: bool = True) -> Inode | None:
        try:
            return self.stat(path, follow)
        except FsError:
            return None

    def listdir(self, path: str) -> list[str]:
        return _known(self._names.get(path), path, None)

    async def run(self, work: Callable[[], T]) -> T:
        """Call `work` again and again, fetching what it lacks. A thread spares the event loop."""
        while True:
            try:
                return await asyncio.to_thread(work)
            except _UnknownError as unknown:
                path, follow = unknown.args
            await (self.fetch_folder(path) if follow is None else self.fetch(path, follow))

    def _note(self, path: str, follow: bool, found: Stat) -> None:
        if len(self._inodes) > MOST_KNOWN:
            raise RsyncError("rsync: that is too many files. Do some links form a loop?", 4)
        self._inodes[path, follow] = inode = Inode(
            0, found.kind, found.mode, found.owner, found.mtime,
            version=found.version, dated=found.dated, length=found.size, target=found.target,
        )  # fmt: skip
        if not follow and found.kind is not Kind.SYMLINK:
            self._inodes[path, True] = inode

    async def fetch(self, path: str, follow: bool) -> Inode | None:
        if (path, follow) not in self._inodes:
            try:
                self._note(path, follow, await self.lab.stat(path or "\0", follow))
            except FsError as error:
                self._inodes[path, follow] = error.errno
        return self.find(path, follow)

    async def fetch_folder(self, path: str) -> list[str] | None:
        """None if it cannot be read."""
        if path not in self._names:
            names: list[str] = []
            try:
                async for found in self.lab.list_folder(path):
                    self._note(join(path, found.name), False, found)
                    names.append(found.name)
                self._names[path] = names
            except FsError as error:
                self._names[path] = error.errno
        return known if isinstance(known := self._names[path], list) else None

    async def digest(self, path: str) -> bytes:
        """What --checksum compares. A file that cannot be read equals no other."""
        digest, offset = checksum(seeded=False), 0
        try:
            while data := await self.lab.read(path, offset):
                digest.update(data)
                offset += len(data)
        except FsError:
            return bytes(digest.digest_size)
        return digest.digest()


def _known(fact: T | Errno | None, path: str, follow: bool | None) -> T:
    if fact is None:
        raise _UnknownError(path, follow)
    if isinstance(fact, Errno):
        raise FsError(fact)
    return fact
