"""A download: the lab's files go to the client."""

import asyncio
from functools import partial
from posixpath import dirname, join

from classroom.gateway.rsync import file_list
from classroom.gateway.rsync.file_list import Listed
from classroom.gateway.rsync.mirror import Mirror
from classroom.gateway.rsync.wire import END, Item, Packer, Wire, broken, checksum, ints, item, long
from simcore.lab.inputs import PART_BYTES
from simcore.remote.rsync.filters import Filter
from simcore.remote.rsync.listing import Entry, Listing, Message, failure
from simcore.remote.rsync.options import Options
from simcore.shell.fs import FsError, Kind
from simcore.units import SECOND

PHASES = 3
MOST_BLOCKS = 2**24
# A prime, so that two versions of a file seldom get the same time.
_MOST_SECONDS_LATE = 997


class Sender:
    def __init__(self, wire: Wire, mirror: Mirror, options: Options, filter: Filter) -> None:
        self._wire, self._mirror, self._options, self._filter = wire, mirror, options, filter

    async def run(self, paths: list[str]) -> None:
        wire, listed = self._wire, await self._list(paths)
        packing = partial(file_list.pack, listed, self._options, has_errors=bool(wire.status))
        wire.write(await asyncio.to_thread(packing))
        if not listed:
            return
        for _ in range(PHASES):
            while (index := await wire.number(END, len(listed))) != END:
                await self._answer(index, listed[index].entry if index < len(listed) else None)
            wire.write(ints(END))
        size = sum(each.entry.size for each in listed if not each.entry.is_dir)
        wire.write(b"".join(map(long, (wire.bytes_read, wire.bytes_written, size, 1, 0))))
        await wire.number(END, END)

    def _list_one(self, pending: str | Entry) -> tuple[Listing, list[Message]]:
        part = Listing([pending])
        return part, list(part.list_next(self._mirror, self._options, self._filter))

    async def _list(self, paths: list[str]) -> list[Listed]:
        listing, mirror, options = Listing([*reversed(paths)]), self._mirror, self._options
        while listing.pending:
            pending = listing.pending.pop()
            if isinstance(pending, Entry) and "copy-links" in options:
                for name in await mirror.fetch_folder(pending.path) or ():
                    await mirror.fetch(join(pending.path, name), follow=True)
            part, messages = await mirror.run(partial(self._list_one, pending))
            listing.pending += part.pending
            listing.entries += part.entries
            for message in messages:
                (self._wire.fail if message.is_error else self._wire.say)(message.text)
        await asyncio.to_thread(listing.finish, options)
        whole = {each.name for each in listing.entries if each.is_whole}
        listed = []
        for entry in listing.entries:
            if entry.kind is Kind.DEVICE:
                self._wire.say(f'skipping non-regular file "{entry.name}"')
                continue
            digest = await self._prepare_file(entry) if entry.kind is Kind.FILE else b""
            is_inside = entry.name != "." and (dirname(entry.name) or ".") in whole
            is_top = entry.is_whole and not (is_inside and "recursive" in options)
            listed.append(Listed(entry, entry.name, digest, is_top))
        return await asyncio.to_thread(file_list.in_order, listed)

    async def _prepare_file(self, entry: Entry) -> bytes:
        """While the lab's clock stands, a file can change and keep its size and time.

        The client would take it for the one that it has. So each such version is given a
        slightly later time of its own.
        """
        if (inode := await self._mirror.fetch(entry.path, follow=True)) and inode.version:
            entry.mtime += (1 + inode.version % _MOST_SECONDS_LATE) * SECOND
        return await self._mirror.digest(entry.path) if "checksum" in self._options else b""

    async def _answer(self, index: int, entry: Entry | None) -> None:
        wire = self._wire
        flags, extra = await wire.item_flags()
        if entry is None:
            return  # The client is only keeping the connection alive.
        if Item.TRANSFER not in flags or "dry-run" in self._options:
            wire.write(item(index, flags) + extra)
            return
        if entry.kind is not Kind.FILE:
            raise broken("a request for something that is not a file")
        head = [await wire.number(0, most) for most in (MOST_BLOCKS, 2**30, 16, 2**30)]
        for _ in range(head[0]):
            await wire.read(4 + head[2])  # the sums of the client's blocks
        try:
            data = await self._mirror.lab.read(entry.path, 0)
        except FsError as error:
            text = failure("sender", "send_files failed to open", self._mirror, entry.path, error)
            wire.fail(text.replace('" failed:', '":'))
            return
        wire.write(item(index, flags) + extra + ints(*head))
        await self._send_content(entry.path, data)

    async def _send_content(self, path: str, data: bytes) -> None:
        wire, packer, digest = (
            self._wire,
            Packer(compressed="compress" in self._options),
            checksum(),
        )
        offset = 0
        while data:
            digest.update(data)
            wire.write(await asyncio.to_thread(packer.pack, data))
            await wire.flush()
            offset += len(data)
            data = await self._mirror.lab.read(path, offset) if len(data) == PART_BYTES else b""
        wire.write(packer.finish() + digest.digest())
