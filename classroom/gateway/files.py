"""A lab's files, as seen through a session. Failures are `FsError`s."""

import stat
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from posixpath import basename, dirname, join

from classroom.gateway.client import LabClient, RefusedError
from simcore.lab import inputs, queries
from simcore.lab.events import ChangeFailed
from simcore.lab.inputs import MOST_CHANGES, PART_BYTES
from simcore.lab.queries import Stat
from simcore.lab.transfers import NAMES_PER_PAGE
from simcore.shell.fs import Errno, FsError, Kind
from simcore.shell.fs.paths import MAX_PATH
from simcore.shell.text import decode

USER_ID = 1000
FILE_TYPES = {Kind.FILE: stat.S_IFREG, Kind.DIRECTORY: stat.S_IFDIR, Kind.SYMLINK: stat.S_IFLNK}


def unix_mode(kind: Kind, permissions: int) -> int:
    return FILE_TYPES.get(kind, stat.S_IFCHR) | permissions


def path_from(name: bytes) -> str:
    if len(name) >= MAX_PATH:
        raise FsError(Errno.ENAMETOOLONG)
    return decode(name)


class LabFiles:
    """Changes gather until `flush`, so that many make one step of the journal."""

    def __init__(self, client: LabClient) -> None:
        self._client = client
        self._changes: list[inputs.FileChange] = []
        self._size = 0

    @contextmanager
    def draft_for(self, path: str) -> Iterator[str]:
        """A name beside `path`. If an exception ends the work, the file goes with the session."""
        draft = join(dirname(path), f".{basename(path)[:50]}.{self._client.sender % 16**6:06x}")
        self._client.farewell = inputs.ChangeFiles([inputs.Remove(draft)])
        yield draft
        self._client.farewell = None

    async def _ask(
        self, query: queries.Look | queries.ListFolder | queries.ReadPart | queries.FindRealPath
    ) -> queries.Found:
        await self.flush()
        found = await self._client.ask(query, queries.Found)
        if found.error in Errno.__members__:
            raise FsError(Errno[found.error])
        if found.error:  # a Refusal has the same field
            raise RefusedError(found.error)
        return found

    async def stat(self, path: str, follow: bool = True) -> Stat:
        return (await self._ask(queries.Look(path, follow))).stats[0]

    async def real_path(self, path: str) -> str:
        return (await self._ask(queries.FindRealPath(path))).data.decode()

    async def list_folder(self, path: str) -> AsyncIterator[Stat]:
        after = ""
        while True:
            page = (await self._ask(queries.ListFolder(path, after))).stats
            for found in page:
                yield found
            if len(page) < NAMES_PER_PAGE:
                return
            after = page[-1].name

    async def read(self, path: str, offset: int, size: int = PART_BYTES) -> bytes:
        return (await self._ask(queries.ReadPart(path, offset, size))).data

    async def write(self, path: str, offset: int | None, data: bytes) -> None:
        for at in range(0, len(data), PART_BYTES):
            part = data[at : at + PART_BYTES]
            if self._size + len(part) > PART_BYTES:
                await self.flush()
            self._size += len(part)
            await self.add(inputs.WritePart(path, None if offset is None else offset + at, part))

    async def add(self, *changes: inputs.FileChange) -> None:
        for change in changes:
            self._changes.append(change)
            if len(self._changes) == MOST_CHANGES:
                await self.flush()

    async def change(self, *changes: inputs.FileChange) -> None:
        await self.add(*changes)
        await self.flush()

    async def flush(self) -> None:
        changes, self._changes, self._size = self._changes, [], 0
        if not changes:
            return
        events = await self._client.apply(inputs.ChangeFiles(changes))
        if events is None:
            raise RefusedError("The lab was too busy to say whether that worked. Try again.")
        for event in events:
            if isinstance(event, ChangeFailed):
                raise FsError(Errno[event.error])
