"""Inodes, their contents and quotas. Paths and permissions belong to `Files`."""

from collections.abc import Collection
from random import Random
from typing import Final

import msgspec

from simcore.blobs import Blobs
from simcore.shell.fs.errors import Errno, FsError
from simcore.shell.fs.hosts import Hosts, PlainHosts
from simcore.shell.fs.model import Handle, Inode, Kind, State
from simcore.units import Millis

MAX_FILE_BYTES: Final = 16 << 20
MAX_STORED_BYTES: Final = 48 << 20
MAX_STORED_FILES: Final = 50_000
MAX_BALLAST: Final = 1 << 50
CHUNK: Final = 65536

_PAGE_INODES: Final = 64
_MAX_RECENT: Final = 96
_MAX_INLINE_BYTES: Final = 512
_PAGE = msgspec.msgpack.Decoder(dict[int, Inode])


def binary_content(program: str) -> bytes:
    return b"\x7fELF\x02\x01\x01" + bytes(9) + f"simulated program {program}\n".encode()


class FileSystem:
    """The owner keeps `now`, `writer`, `commands` (the names in /usr/bin) and `hosts` up to "
    "date."""

    def __init__(self, state: State, blobs: Blobs) -> None:
        self.now: Millis = 0
        self.writer: tuple[int, ...] = ()
        self.commands: Collection[str] = ()
        self.hosts: Hosts = PlainHosts()
        self.quotas = state.quotas
        self._state = state
        self._blobs = blobs
        self._pages: dict[int, dict[int, Inode]] = {}
        self._last_joined: tuple[list[str], bytes] = ([], b"")

    @property
    def version(self) -> int:
        """Changes whenever a file's content or a directory's entries do."""
        return self._state.last_version

    def freeze(self) -> State:
        """The live state: encode it before the file system is used again."""
        state = self._state
        for inode in state.recent.values():
            if inode and len(inode.tail) > _MAX_INLINE_BYTES:
                inode.chunks.append(self._blobs.put(bytes(inode.tail)))
                inode.tail = bytearray()
        if len(state.recent) > _MAX_RECENT:
            for number, inode in state.recent.items():
                page = self._page(number // _PAGE_INODES)
                if inode:
                    page[number] = inode
                else:
                    page.pop(number, None)
            for index in sorted({number // _PAGE_INODES for number in state.recent}):
                if self._pages[index]:
                    state.pages[index] = self._blobs.put(msgspec.msgpack.encode(self._pages[index]))
                else:
                    state.pages.pop(index, None)
            state.recent.clear()
        return state

    def _page(self, index: int) -> dict[int, Inode]:
        if index not in self._pages:
            key = self._state.pages.get(index)
            self._pages[index] = _PAGE.decode(self._blobs.get(key)) if key else {}
        return self._pages[index]

    def find(self, number: int) -> Inode | None:
        recent = self._state.recent
        if number in recent:
            return recent[number]
        return self._page(number // _PAGE_INODES).get(number)

    def inode(self, number: int) -> Inode:
        inode = self.find(number)
        if inode is None:
            raise FsError(Errno.EBADF)
        return inode

    def keep(self, inode: Inode) -> None:
        """Note that the inode has changed, so that the next snapshot holds it."""
        if inode.number > 0:
            self._state.recent[inode.number] = inode

    def modified(self, inode: Inode) -> None:
        self._state.last_version += 1
        inode.version = self._state.last_version
        inode.mtime, inode.dated, inode.writer = self.now, False, self.writer
        self.keep(inode)

    def allocate(self, kind: Kind, mode: int, owner: str, area: str) -> Inode:
        state = self._state
        if state.stored_files >= MAX_STORED_FILES:
            raise FsError(Errno.ENOSPC)
        self.charge(area, 0, 1)
        state.stored_files += 1
        inode = Inode(state.next_number, kind, mode, owner, self.now, area)
        state.next_number += 1
        self.modified(inode)
        return inode

    def release(self, inode: Inode) -> None:
        """Delete the inode if no name and no handle refers to it any more."""
        self.keep(inode)
        if inode.links or inode.opens:
            return
        self.charge(inode.area, -inode.length - inode.ballast, -1)
        self._state.stored_bytes -= inode.length
        self._state.stored_files -= 1
        self._state.recent[inode.number] = None

    def charge(self, area: str, size: int, files: int = 0) -> None:
        quota = self.quotas.get(area)
        if quota is None:
            return
        if (size > 0 and quota.bytes + size > quota.max_bytes) or (
            files > 0 and quota.files + files > quota.max_files
        ):
            raise FsError(Errno.ENOSPC if area.startswith("/tmp") else Errno.EDQUOT)
        quota.bytes += size
        quota.files += files

    def _resize(self, inode: Inode, length: int, ballast: int) -> None:
        growth = length - inode.length
        if length > MAX_FILE_BYTES or ballast > MAX_BALLAST:
            raise FsError(Errno.EFBIG)
        if growth > 0 and self._state.stored_bytes + growth > MAX_STORED_BYTES:
            raise FsError(Errno.ENOSPC)
        self.charge(inode.area, growth + ballast - inode.ballast)
        self._state.stored_bytes += growth
        inode.length, inode.ballast, inode.program = length, ballast, ""
        self.modified(inode)

    def _head(self, inode: Inode) -> bytes:
        if inode.chunks != self._last_joined[0]:
            self._last_joined = (inode.chunks[:], b"".join(map(self._blobs.get, inode.chunks)))
        return self._last_joined[1]

    def content(self, inode: Inode, start: int = 0, size: int = MAX_FILE_BYTES) -> bytes:
        stop = start + size
        head_length = inode.length - len(inode.tail)
        tail = bytes(inode.tail[max(start - head_length, 0) : max(stop - head_length, 0)])
        return tail if start >= head_length else self._head(inode)[start:stop] + tail

    def replace(self, inode: Inode, data: bytes, ballast: int = 0) -> None:
        """Set the whole content, or fail and leave it as it was."""
        self._resize(inode, len(data), ballast)
        inode.chunks, inode.tail = [], bytearray(data)

    def read(self, handle: Handle, size: int = CHUNK) -> bytes:
        """Up to `size` bytes from the handle's position; nothing at the end of the file."""
        if not handle.readable:
            raise FsError(Errno.EBADF)
        if handle.device:
            return self._read_device(handle.device, min(size, CHUNK))
        if handle.generated is not None:
            data = handle.generated[handle.position : handle.position + size]
        else:
            inode = self.inode(handle.inode)
            if inode.is_dir:
                raise FsError(Errno.EISDIR)
            data = self.content(inode, handle.position, size)
        handle.position += len(data)
        return data

    def _read_device(self, device: str, size: int) -> bytes:
        if device == "urandom":
            self._state.random_reads += 1
            return Random(f"urandom:{self.now}:{self._state.random_reads}").randbytes(size)
        return bytes(size) if device in ("zero", "full") else b""

    def write(self, handle: Handle, data: bytes) -> None:
        """Write all of `data`, or fail and write none of it."""
        if not handle.writable:
            raise FsError(Errno.EBADF)
        if handle.device == "full":
            raise FsError(Errno.ENOSPC)
        if handle.device or not data:
            return
        inode = self.inode(handle.inode)
        old_length = inode.length
        start = old_length if handle.append else handle.position
        head_length = old_length - len(inode.tail)
        self._resize(inode, max(old_length, start + len(data)), inode.ballast)
        if start < head_length:
            inode.tail[:0] = self._head(inode)
            inode.chunks, head_length = [], 0
        if start > old_length:
            inode.tail += bytes(start - old_length)
        inode.tail[start - head_length : start - head_length + len(data)] = data
        handle.position = start + len(data)

    def close(self, handle: Handle) -> None:
        if handle.device or handle.generated is not None:
            return
        inode = self.inode(handle.inode)
        inode.opens -= 1
        self.release(inode)
