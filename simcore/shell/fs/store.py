"""Inodes, their contents and quotas. Paths and permissions belong to `Files`."""

from collections.abc import Callable, Collection, Mapping
from random import Random
from typing import Final

import msgspec

from simcore.blobs import PIECE_BYTES, Blobs, StoredFile
from simcore.shell.fs.contents import Contents
from simcore.shell.fs.errors import Errno, FsError
from simcore.shell.fs.extents import Extents, Part, Piece
from simcore.shell.fs.hosts import Hosts, PlainHosts
from simcore.shell.fs.model import Handle, Inode, Kind, Mount, State
from simcore.units import Millis

MAX_FILE_BYTES: Final = 256 << 20
MAX_WHOLE_BYTES: Final = 16 << 20
"""The most that is read into memory at once."""
MAX_STORED_BYTES: Final = 512 << 20
MAX_TEMPORARY_BYTES: Final = 384 << 20
"""Further room for files that have no name, so that a full lab can still sort or unpack."""
MAX_STORED_FILES: Final = 50_000
MAX_SPARSE_BYTES: Final = 1 << 50
MAX_HOLES: Final = 1024
CHUNK: Final = 65536

_SMALLEST_BULK: Final = 1 << 20
_SMALLEST_HOLE: Final = 16384
_PAGE_INODES: Final = 64
_MAX_RECENT: Final = 96
_MAX_INLINE_BYTES: Final = 512
_PAGE = msgspec.msgpack.Decoder(dict[int, Inode])


def binary_content(program: str) -> bytes:
    return b"\x7fELF\x02\x01\x01" + bytes(9) + f"simulated program {program}\n".encode()


def _last_hole(inode: Inode) -> int:
    return inode.sparse - sum(length for _, length in inode.holes)


class FileSystem:
    """The kernel sets `now`, `writer`, `spend`, `hosts` and `commands` (the names in /usr/bin)."""

    def __init__(self, state: State, blobs: Blobs) -> None:
        self.now: Millis = 0
        self.writer: tuple[int, ...] = ()
        self.commands: Collection[str] = ()
        self.laptop_commands: Collection[str] = ()
        self.mounts: tuple[Mount, ...] = ()
        """A site's, in place of /home and /scratch."""
        self.login_only: Collection[str] = ()
        """The areas that the compute nodes, for which `is_node` holds, do not have."""
        self.is_node: Callable[[str], bool] = lambda host: False
        self.hosts: Hosts = PlainHosts()
        self.local_logs: Callable[[str], Mapping[str, Callable[[], bytes]]] = lambda host: {}
        """The files that only this host has in its folder of logs, each with what writes it."""
        self.spend: Callable[[int], None] = lambda fuel: None
        """Takes the fuel for work that grows with a path or a file. It must not raise."""
        self.bulk = 0
        """The bytes of large files that the present step has worked through."""
        self.quotas, self.material = state.quotas, state.material
        self._state = state
        self.blobs = blobs
        self._pages: dict[int, dict[int, Inode]] = {}
        self._contents = Contents(blobs)

    @property
    def version(self) -> int:
        """Changes whenever a file's content or a directory's entries do."""
        return self._state.last_version

    @property
    def laptop_root(self) -> int:
        return self._state.laptop_root

    @property
    def mounted_as(self) -> str:
        return self._state.mounted_as

    @mounted_as.setter
    def mounted_as(self, user: str) -> None:
        self._state.mounted_as = user

    def add_laptop_root(self) -> None:
        self._state.laptop_root = self.allocate(Kind.DIRECTORY, 0o755, "root", "").number

    def freeze(self) -> State:
        """The live state: encode it before the file system is used again."""
        state = self._state
        for inode in state.recent.values():
            if inode and len(inode.tail) > _MAX_INLINE_BYTES:
                self.seal(inode)
        if len(state.recent) > _MAX_RECENT:
            for number, inode in state.recent.items():
                page = self._page(number // _PAGE_INODES)
                if inode:
                    page[number] = inode
                else:
                    page.pop(number, None)
            for index in sorted({number // _PAGE_INODES for number in state.recent}):
                if self._pages[index]:
                    state.pages[index] = self.blobs.put(msgspec.msgpack.encode(self._pages[index]))
                else:
                    state.pages.pop(index, None)
            state.recent.clear()
        return state

    def seal(self, inode: Inode) -> list[str]:
        """Put all of a file's stored bytes into blobs, and give their keys."""
        if inode.tail:
            self._contents.seal(inode)
            self.keep(inode)
        return inode.chunks[:]

    def _page(self, index: int) -> dict[int, Inode]:
        if index not in self._pages:
            key = self._state.pages.get(index)
            self._pages[index] = _PAGE.decode(self.blobs.get(key)) if key else {}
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
        inode.dated, inode.writer = False, self.writer
        self.set_times(inode, self.now)

    def set_times(
        self, inode: Inode, mtime: Millis | None = None, atime: Millis | None = None
    ) -> None:
        """None leaves a time as it is. The time of the last change of status becomes now."""
        atime = inode.time("a") if atime is None else atime
        inode.mtime = inode.mtime if mtime is None else mtime
        inode.atime = None if atime == inode.mtime else atime
        inode.ctime = None if self.now == inode.mtime else self.now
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

    def temporary(self) -> Handle:
        """A file with no name and no quota, which goes when it is closed."""
        inode = self.allocate(Kind.FILE, 0o600, "root", "")
        inode.links, inode.opens = 0, 1
        return Handle(inode.number, readable=True, writable=True, append=True)

    def release(self, inode: Inode) -> None:
        """Delete the inode if no name and no handle refers to it any more."""
        self.keep(inode)
        if inode.links or inode.opens:
            return
        self.charge(inode.area, -inode.length - inode.sparse, -1)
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

    def _resize(self, inode: Inode, length: int, sparse: int, holes: list[tuple[int, int]]) -> None:
        """Make room, or fail. The caller then stores bytes until there are `length`."""
        growth = length - inode.length
        if length > MAX_FILE_BYTES or sparse > MAX_SPARSE_BYTES or len(holes) > MAX_HOLES:
            raise FsError(Errno.EFBIG)
        room = MAX_STORED_BYTES + (0 if inode.links else MAX_TEMPORARY_BYTES)
        if growth > 0 and self._state.stored_bytes + growth > room:
            raise FsError(Errno.ENOSPC)
        self.charge(inode.area, growth + sparse - inode.sparse)
        self._state.stored_bytes += growth
        inode.sparse, inode.holes, inode.program = sparse, holes, ""
        self.modified(inode)

    def view(self, file: StoredFile) -> Extents:
        """Writing the result to a file names its blobs, and copies nothing."""
        sizes = (min(PIECE_BYTES, file.size - at) for at in range(0, file.size, PIECE_BYTES))
        return Extents(
            Piece(key, size, self.blobs.get) for key, size in zip(file.keys, sizes, strict=True)
        )

    def extents(self, inode: Inode, start: int = 0, size: int = 2 * MAX_SPARSE_BYTES) -> Extents:
        parts: list[Part] = []
        stop, stored, skipped = start + size, 0, 0
        for before, length in [*inode.holes, (inode.length, _last_hole(inode))]:
            low, high = max(start - skipped, stored), min(stop - skipped, before)
            parts += self._contents.parts(inode, low, high) if low < high else []
            opens = before + skipped
            parts.append(max(min(stop, opens + length) - max(start, opens), 0))
            stored, skipped = before, skipped + length
        self.spend(2 * len(inode.holes))
        return Extents(parts)

    def content(self, inode: Inode, start: int = 0, size: int = MAX_WHOLE_BYTES) -> bytes:
        if inode.sparse:
            return bytes(self.extents(inode, start, size))
        if not inode.chunks:
            return bytes(inode.tail[start : start + size])
        return b"".join(map(bytes, self._contents.parts(inode, start, start + size)))

    def replace(self, inode: Inode, content: bytes | Extents) -> None:
        """Set the whole content, or fail and leave it as it was."""
        stored: list[bytes | Piece] = []
        length, holes, sparse, gap = 0, [], 0, 0
        for part in content.parts if isinstance(content, Extents) else [content]:
            if isinstance(part, int):
                sparse, gap = sparse + part, gap + part
            else:
                holes += [(length, gap)] * bool(gap)
                stored.append(part)
                length, gap = length + len(part), 0
        self._resize(inode, length, sparse, holes)
        inode.length, inode.chunks, inode.cuts, inode.tail = 0, [], [], bytearray()
        for part in stored:
            self._contents.append(inode, part)

    def extend(self, inode: Inode, content: Extents) -> None:
        """Add to the end of a file. A failure leaves the parts that went before it."""
        for part in content.parts:
            if isinstance(part, int):
                self._resize(inode, inode.length, inode.sparse + part, inode.holes)
            else:
                self._add_stored(inode, part, inode.size)

    def _add_stored(self, inode: Inode, part: bytes | Piece, start: int) -> None:
        sparse, holes = start - inode.length, inode.holes
        if sparse and (gap := _last_hole(inode) + start - inode.size):
            holes = [*holes, (inode.length, gap)]
        self.spend(len(holes) // 8)
        self._resize(inode, inode.length + len(part), sparse, holes)
        self._contents.append(inode, part)

    def note_bulk(self, whole: int, size: int) -> None:
        """`size` bytes of content that has `whole` in all were worked through."""
        self.bulk += size * (whole >= _SMALLEST_BULK)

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
            self.note_bulk(inode.length + inode.sparse, len(data))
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
        size = inode.length + inode.sparse
        start = size if handle.append else handle.position
        end = start + len(data)
        if start < size:
            self._overwrite(inode, start, data)
        elif (inode.sparse or end - size >= _SMALLEST_HOLE) and data == bytes(len(data)):
            self._resize(inode, inode.length, end - inode.length, inode.holes)
        else:
            self._add_stored(inode, data, start)
        handle.position = end

    def _overwrite(self, inode: Inode, start: int, data: bytes) -> None:
        rewritten = PIECE_BYTES if inode.sparse or inode.length >= PIECE_BYTES else 0
        self.spend(min(inode.length, rewritten) // 500 + inode.length // 50_000)
        if inode.sparse or inode.chunks or start + len(data) > inode.length:
            before, after = self.extents(inode, 0, start), self.extents(inode, start + len(data))
            self.replace(inode, Extents([*before.parts, data, *after.parts]))
        else:
            self._resize(inode, inode.length, 0, [])
            inode.tail[start : start + len(data)] = data

    def close(self, handle: Handle) -> None:
        if handle.device or handle.generated is not None:
            return
        inode = self.inode(handle.inode)
        inode.opens -= 1
        self.release(inode)
