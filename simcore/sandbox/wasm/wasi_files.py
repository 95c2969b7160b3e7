"""WASI's calls on files. Each goes to the guest's overlay or to the lab, never to the host.

A guest's descriptor is the lab's descriptor of the same number. Number 3 is the root folder.
"""

import posixpath
from dataclasses import dataclass
from itertools import count
from struct import calcsize, iter_unpack, pack
from typing import Any, Final
from zlib import crc32

from simcore.sandbox.launches import MILLISECOND
from simcore.sandbox.wasm.launch import LabError, Process, Thread
from simcore.sandbox.wasm.overlay import Overlay
from simcore.sandbox.wasm.wasi import wasi

ROOT: Final = 3
MOST_DESCRIPTORS: Final = 1000
MOST_TRANSFER: Final = 1 << 20

_TYPES: Final = {"pipe": 0, "terminal": 2, "device": 2, "folder": 3, "file": 4, "link": 7}
_READ, _SEEK, _TELL, _WRITE, _ALL_RIGHTS = 1 << 1, 1 << 2, 1 << 5, 1 << 6, (1 << 30) - 1
_CREATE, _DIRECTORY, _EXCLUSIVE, _TRUNCATE = 1, 2, 4, 8
_APPEND, _FOLLOW, _SET_MTIME, _SET_MTIME_NOW = 1, 1, 4, 8


@dataclass(slots=True)
class Descriptor:
    """`data` is the content of a file of the overlay. Any other is the lab's."""

    kind: str
    path: str = ""
    is_local: bool = False
    data: bytes | memoryview = b""
    position: int = 0
    flags: int = 0
    listing: bytes = b""


class Descriptors(dict[int, Descriptor]):
    def __init__(self, process: Process) -> None:
        super().__init__({fd: Descriptor(kind) for fd, kind in process.spec.fds.items()})
        self[ROOT] = Descriptor("folder", "/", is_local=True)

    def __missing__(self, fd: int) -> Descriptor:
        raise LabError("EBADF")

    def vacancy(self) -> int:
        if len(self) > MOST_DESCRIPTORS:
            raise LabError("EMFILE")
        return next(fd for fd in count() if fd not in self)


def overlay_of(launch: object) -> Overlay:
    """A launch of a guest that brings files has its own as this part."""
    return Overlay((), {})


def _descriptor(thread: Thread, fd: int) -> Descriptor:
    return thread.process.part(Descriptors)[fd]


def _path(thread: Thread, fd: int, address: int, size: int) -> tuple[str, Overlay | None]:
    """The absolute path, and the overlay if the path is in it."""
    if size > 4096:
        raise LabError("ENAMETOOLONG")
    try:
        name = str(thread.process.span(address, size), "utf-8")
    except UnicodeDecodeError:
        raise LabError("EILSEQ") from None
    path, overlay = (
        posixpath.join(_descriptor(thread, fd).path, name),
        thread.launch.part(overlay_of),
    )
    plain = "/" + posixpath.normpath(path).lstrip("/")
    return (plain, overlay) if overlay.covers(plain) else (path, None)


def _lab_path(thread: Thread, fd: int, address: int, size: int) -> str:
    path, overlay = _path(thread, fd, address, size)
    if overlay:
        raise LabError("EACCES")
    return path


def _buffers(process: Process, address: int, number: int) -> list[memoryview]:
    layout, room, buffers = f"<2{process.word}", MOST_TRANSFER, []
    for start, size in iter_unpack(
        layout, process.span(address, min(number, 1024) * calcsize(layout))
    ):
        buffers.append(process.span(start, min(size, room)))
        room -= len(buffers[-1])
    return buffers


def _stat(thread: Thread, path: str, overlay: Overlay | None, follow: bool) -> list[int | str]:
    """Its kind, number, links, size and time of change in milliseconds."""
    if not overlay:
        found: list[int | str] = thread.ask("stat", path, follow)
        return found
    if path not in overlay.files and path not in overlay.folders:
        raise LabError("ENOENT")
    kind = "file" if path in overlay.files else "folder"
    return [kind, 1 << 32 | crc32(path.encode()), 1, len(overlay.files.get(path, b"")), 0]


def _store_stat(process: Process, address: int, stat: list[int | str]) -> None:
    kind, number, links, size, changed = stat
    times = [int(changed) * MILLISECOND] * 3
    process.pack("8Q", address, 1, int(number), _TYPES[str(kind)], int(links), int(size), *times)


@wasi
def fd_prestat_get(thread: Thread, fd: int, out: int) -> None:
    if fd != ROOT:
        raise LabError("EBADF")
    thread.process.pack(f"2{thread.process.word}", out, 0, 1)


@wasi
def fd_prestat_dir_name(thread: Thread, fd: int, out: int, size: int) -> None:
    thread.process.store(out, b"/")


@wasi
def path_open(
    thread: Thread, folder: int, lookup: int, address: int, size: int, how: int, rights: int,
    inherited: int, flags: int, out: int,
) -> None:  # fmt: skip
    descriptors = thread.process.part(Descriptors)
    fd, (path, overlay) = descriptors.vacancy(), _path(thread, folder, address, size)
    if not overlay:
        wishes = {
            "read": rights & _READ, "write": rights & _WRITE, "append": flags & _APPEND,
            "create": how & _CREATE, "exclusive": how & _EXCLUSIVE, "truncate": how & _TRUNCATE,
            "folder": how & _DIRECTORY,
        }  # fmt: skip
        kind = thread.ask("open", fd, path, [wish for wish, wanted in wishes.items() if wanted])
        descriptors[fd] = Descriptor(kind, path, is_local=kind == "folder", flags=flags)
    elif how & (_CREATE | _TRUNCATE):
        raise LabError("EACCES")
    else:
        kind = str(_stat(thread, path, overlay, True)[0])
        if how & _DIRECTORY and kind != "folder":
            raise LabError("ENOTDIR")
        descriptors[fd] = Descriptor(kind, path, True, overlay.files.get(path, b""))
    thread.process.pack("I", out, fd)


@wasi
def fd_close(thread: Thread, fd: int) -> None:
    if not _descriptor(thread, fd).is_local:
        thread.ask("close", fd)
    del thread.process.part(Descriptors)[fd]


@wasi
def fd_renumber(thread: Thread, fd: int, new: int) -> None:
    descriptors = thread.process.part(Descriptors)
    if descriptors[fd].is_local or new == ROOT:
        raise LabError("ENOTSUP")
    thread.ask("renumber", fd, new)
    descriptors[new] = descriptors.pop(fd)


@wasi
def fd_fdstat_get(thread: Thread, fd: int, out: int) -> None:
    descriptor = _descriptor(thread, fd)
    # The C library takes a character device that cannot seek for a terminal.
    lacking = _SEEK | _TELL if descriptor.kind in ("terminal", "pipe") else 0
    kind = _TYPES[descriptor.kind]
    thread.process.pack("BxH4xQQ", out, kind, descriptor.flags, _ALL_RIGHTS ^ lacking, _ALL_RIGHTS)


@wasi
def fd_fdstat_set_flags(thread: Thread, fd: int, flags: int) -> None:
    descriptor = _descriptor(thread, fd)
    if (descriptor.flags ^ flags) & _APPEND and not descriptor.is_local:
        thread.ask("set_append", fd, bool(flags & _APPEND))
    descriptor.flags = flags & 0xFFFF


@wasi
def fd_pread(thread: Thread, fd: int, vector: int, number: int, at: int | None, out: int) -> None:
    descriptor, buffers = _descriptor(thread, fd), _buffers(thread.process, vector, number)
    wanted = sum(map(len, buffers))
    if descriptor.kind == "folder":
        raise LabError("EISDIR")
    if at is not None and at < 0:
        raise LabError("EINVAL")
    if descriptor.is_local:
        data = descriptor.data[descriptor.position if at is None else at :][:wanted]
        descriptor.position += len(data) if at is None else 0
    else:
        data = thread.ask("read", fd, wanted, at) if wanted else b""
    rest = memoryview(data)
    for buffer in buffers:
        piece, rest = rest[: len(buffer)], rest[len(buffer) :]
        buffer[: len(piece)] = piece
    thread.process.pack(thread.process.word, out, len(data))


@wasi
def fd_read(thread: Thread, fd: int, vector: int, number: int, out: int) -> None:
    fd_pread(thread, fd, vector, number, None, out)


@wasi
def fd_pwrite(thread: Thread, fd: int, vector: int, number: int, at: int | None, out: int) -> None:
    if _descriptor(thread, fd).is_local:
        raise LabError("EBADF")
    if data := b"".join(_buffers(thread.process, vector, number)):
        thread.ask("write", fd, data, at)
    thread.process.pack(thread.process.word, out, len(data))


@wasi
def fd_write(thread: Thread, fd: int, vector: int, number: int, out: int) -> None:
    fd_pwrite(thread, fd, vector, number, None, out)


@wasi
def fd_seek(thread: Thread, fd: int, offset: int, whence: int, out: int) -> None:
    descriptor = _descriptor(thread, fd)
    if descriptor.kind in ("terminal", "pipe"):
        raise LabError("ESPIPE")
    if not descriptor.is_local:
        position = thread.ask("seek", fd, offset, whence)
    elif (position := offset + (0, descriptor.position, len(descriptor.data))[whence % 3]) < 0:
        raise LabError("EINVAL")
    descriptor.position = position
    thread.process.pack("Q", out, position)


@wasi
def fd_tell(thread: Thread, fd: int, out: int) -> None:
    fd_seek(thread, fd, 0, 1, out)


@wasi
def fd_filestat_get(thread: Thread, fd: int, out: int) -> None:
    descriptor, overlay = _descriptor(thread, fd), thread.launch.part(overlay_of)
    if descriptor.is_local:
        path = descriptor.path
        stat = _stat(thread, path, overlay if overlay.covers(path) else None, True)
    elif descriptor.kind == "file":
        stat = thread.ask("stat_open", fd)
    else:
        stat = [descriptor.kind, 0, 1, 0, 0]
    _store_stat(thread.process, out, stat)


@wasi
def path_filestat_get(thread: Thread, fd: int, how: int, address: int, size: int, out: int) -> None:
    stat = _stat(thread, *_path(thread, fd, address, size), bool(how & _FOLLOW))
    _store_stat(thread.process, out, stat)


@wasi
def fd_filestat_set_size(thread: Thread, fd: int, size: int) -> None:
    thread.ask("truncate", fd, size)


def _set_time(thread: Thread, path: str, changed: int, which: int) -> None:
    if which & (_SET_MTIME | _SET_MTIME_NOW):
        thread.ask("set_mtime", path, changed // MILLISECOND if which & _SET_MTIME else None)


@wasi
def fd_filestat_set_times(thread: Thread, fd: int, read: int, changed: int, which: int) -> None:
    _set_time(thread, _descriptor(thread, fd).path, changed, which)


@wasi
def path_filestat_set_times(
    thread: Thread, fd: int, how: int, address: int, size: int, read: int, changed: int, which: int
) -> None:
    _set_time(thread, _lab_path(thread, fd, address, size), changed, which)


@wasi
def fd_readdir(thread: Thread, fd: int, address: int, size: int, cookie: int, out: int) -> None:
    """A cookie is the offset of an entry in the listing that was made for cookie 0."""
    descriptor, overlay = _descriptor(thread, fd), thread.launch.part(overlay_of)
    if not cookie:
        found: list[list[Any]]
        if overlay.covers(folder := descriptor.path):
            names = sorted(overlay.folders.get(folder, ()))
            found = [[n, *_stat(thread, f"{folder}/{n}", overlay, True)[:2]] for n in names]
        else:
            found = thread.ask("list", folder)
        listing = bytearray()
        found[:0] = [[".", "folder", 1], ["..", "folder", 1]]
        for name, kind, number in found:
            text = str(name).encode()
            end = len(listing) + 24 + len(text)
            listing += pack("<QQIB3x", end, number, len(text), _TYPES[str(kind)]) + text
        descriptor.listing = bytes(listing)
    piece = descriptor.listing[max(cookie, 0) :][:size]
    thread.process.store(address, piece)
    thread.process.pack(thread.process.word, out, len(piece))


@wasi
def path_create_directory(thread: Thread, fd: int, address: int, size: int) -> None:
    thread.ask("mkdir", _lab_path(thread, fd, address, size))


@wasi
def path_remove_directory(thread: Thread, fd: int, address: int, size: int) -> None:
    thread.ask("rmdir", _lab_path(thread, fd, address, size))


@wasi
def path_unlink_file(thread: Thread, fd: int, address: int, size: int) -> None:
    thread.ask("unlink", _lab_path(thread, fd, address, size))


@wasi
def path_rename(thread: Thread, *places: int) -> None:
    thread.ask("rename", _lab_path(thread, *places[:3]), _lab_path(thread, *places[3:]))


@wasi
def path_link(thread: Thread, fd: int, how: int, *places: int) -> None:
    thread.ask("link", _lab_path(thread, fd, *places[:2]), _lab_path(thread, *places[2:]))


@wasi
def path_symlink(thread: Thread, address: int, size: int, *place: int) -> None:
    target = str(thread.process.span(address, min(size, 4096)), "utf-8", "replace")
    thread.ask("symlink", target, _lab_path(thread, *place))


@wasi
def path_readlink(
    thread: Thread, fd: int, address: int, size: int, buffer: int, room: int, out: int
) -> None:
    path, overlay = _path(thread, fd, address, size)
    if overlay:
        _stat(thread, path, overlay, False)
        raise LabError("EINVAL")
    target = thread.ask("readlink", path).encode()[:room]
    thread.process.store(buffer, target)
    thread.process.pack(thread.process.word, out, len(target))


@wasi
def fd_sync(thread: Thread, fd: int) -> None:
    _descriptor(thread, fd)


@wasi
def fd_datasync(thread: Thread, fd: int) -> None:
    _descriptor(thread, fd)


@wasi
def fd_advise(thread: Thread, fd: int, *advice: int) -> None:
    _descriptor(thread, fd)
