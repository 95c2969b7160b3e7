"""SFTP and scp on a lab's files.

Every method of `asyncssh.SFTPServer` works on the host's disk unless it is overridden. So `LabSftp`
only has its shape and does not extend it: a call that a later release adds finds nothing to run.
"""

import errno
import os
import stat
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import wraps
from typing import NoReturn, ParamSpec, TypeVar
from weakref import WeakSet

import asyncssh
from asyncssh import SFTPAttrs, SFTPName, SSHServerChannel

from classroom.gateway.client import LabClient, RefusedError
from classroom.gateway.files import USER_ID, LabFiles, path_from, unix_mode
from simcore.lab import inputs
from simcore.lab.queries import Stat
from simcore.shell.fs import Errno, FsError, Kind
from simcore.shell.text import encode
from simcore.units import SECOND

MOST_OPEN, MOST_LISTINGS = 32, 256
_TYPES = {
    Kind.FILE: asyncssh.FILEXFER_TYPE_REGULAR,
    Kind.DIRECTORY: asyncssh.FILEXFER_TYPE_DIRECTORY,
    Kind.SYMLINK: asyncssh.FILEXFER_TYPE_SYMLINK,
}
_OWNER_MAY = stat.S_IRUSR | stat.S_IWUSR

P = ParamSpec("P")
T = TypeVar("T")


@contextmanager
def _as_sftp_errors() -> Iterator[None]:
    try:
        yield
    except FsError as error:
        if error.errno is Errno.ENOENT:
            raise asyncssh.SFTPNoSuchFile(str(error)) from None
        if error.errno in (Errno.EACCES, Errno.EPERM):
            raise asyncssh.SFTPPermissionDenied(str(error)) from None
        raise asyncssh.SFTPFailure(str(error)) from None
    except RefusedError as error:
        raise asyncssh.SFTPPermissionDenied(str(error)) from None


def _call(method: Callable[P, Awaitable[T]]) -> Callable[P, Awaitable[T]]:
    @wraps(method)
    async def call(*args: P.args, **kwargs: P.kwargs) -> T:
        with _as_sftp_errors():
            return await method(*args, **kwargs)

    return call


def _path(name: bytes) -> str:
    """Paths start at the home folder, which is also what ~ means."""
    path = path_from(name)
    return "." + path[1:] if path.partition("/")[0] == "~" else path or "."


def _attributes(found: Stat) -> SFTPAttrs:
    seconds, user = min(max(found.mtime // SECOND, 0), 2**32 - 1), USER_ID * (found.owner != "root")
    return SFTPAttrs(
        type=_TYPES.get(found.kind, asyncssh.FILEXFER_TYPE_SPECIAL),
        size=found.size, uid=user, gid=user, permissions=unix_mode(found.kind, found.mode),
        atime=seconds, mtime=seconds,
    )  # fmt: skip


def _setting(path: str, attrs: SFTPAttrs, follow: bool = True) -> inputs.SetAttributes:
    mode = None if attrs.permissions is None else attrs.permissions & 0o7777
    mtime = None if attrs.mtime is None else attrs.mtime * SECOND
    return inputs.SetAttributes(path, attrs.size, mode, mtime, follow)


@dataclass(eq=False)
class _Open:
    """An open file. It has a queue of its own, so that a failed write is told to its writer."""

    path: str
    files: LabFiles
    writes: bool
    appends: bool
    # A file that may not be written gets its mode when it is closed.
    last_mode: int | None = None
    # What was read ahead, and from where.
    ahead: tuple[int, bytes] = 0, b""
    size: int = 0
    has_failed: bool = False

    def seek(self, offset: int, whence: int) -> int:
        """The library asks where the holes are. There are none."""
        if whence == os.SEEK_HOLE:
            return 2**63
        if offset >= self.size:
            raise OSError(errno.ENXIO, "no more data")
        return offset


class LabSftp:
    def __init__(self, client: LabClient, channel: SSHServerChannel[bytes]) -> None:
        self._client, self._channel, self._files = client, channel, LabFiles(client)
        self._open: set[_Open] = set()
        self._listings: WeakSet[AsyncIterator[SFTPName[bytes]]] = WeakSet()

    def __getattr__(self, name: str) -> NoReturn:
        raise asyncssh.SFTPOpUnsupported(f"the lab does not support {name}")

    def exit(self) -> None:
        self._channel.exit(0)  # Without a status, scp reports a failure.

    async def convert_attrs(self, result: SFTPAttrs | Awaitable[SFTPAttrs]) -> SFTPAttrs:
        return result if isinstance(result, SFTPAttrs) else await result

    async def _flush(self, file: _Open) -> None:
        with self._writing(file):
            await file.files.flush()

    async def _settled(self) -> LabFiles:
        """For a call on a path, which must see what has been written."""
        for file in self._open:
            with suppress(FsError):
                await self._flush(file)
        return self._files

    @contextmanager
    def _writing(self, file: _Open) -> Iterator[None]:
        """Writes are answered before they are stored, so one failure fails all that follow."""
        if file.has_failed:
            raise FsError(Errno.EBADF)
        try:
            yield
        except (FsError, RefusedError) as error:
            file.has_failed = True
            self._client.warn(f"{file.path!r}: {error}")  # SFTP has no code for a full quota.
            raise

    @_call
    async def open(self, path: bytes, pflags: int, attrs: SFTPAttrs) -> _Open:
        if len(self._open) >= MOST_OPEN:
            raise asyncssh.SFTPFailure("Too many open files")
        files, writes = await self._settled(), bool(pflags & asyncssh.FXF_WRITE)
        file = _Open(
            _path(path), LabFiles(self._client), writes, bool(pflags & asyncssh.FXF_APPEND)
        )
        if writes:
            await self._create(file, pflags, attrs)
        else:
            file.ahead = 0, await files.read(file.path, 0)
            is_whole = len(file.ahead[1]) < inputs.PART_BYTES
            file.size = len(file.ahead[1]) if is_whole else (await files.stat(file.path)).size
        self._open.add(file)
        return file

    async def _create(self, file: _Open, pflags: int, attrs: SFTPAttrs) -> None:
        mode = 0o666 if attrs.permissions is None else attrs.permissions & 0o777
        if not pflags & asyncssh.FXF_CREAT or ~mode & _OWNER_MAY:
            try:
                await self._files.stat(file.path)
            except FsError:
                if not pflags & asyncssh.FXF_CREAT:
                    raise
                file.last_mode = mode & ~0o022
        exclusive, truncates = bool(pflags & asyncssh.FXF_EXCL), bool(pflags & asyncssh.FXF_TRUNC)
        await self._files.change(inputs.Create(file.path, mode | _OWNER_MAY, exclusive, truncates))

    @_call
    async def read(self, file: _Open, offset: int, size: int) -> bytes:
        start, ahead = file.ahead
        if file.writes:
            await self._flush(file)
        elif offset == file.size:
            return b""
        if file.writes or not start <= offset <= start + len(ahead) - min(size, file.size - offset):
            start, ahead = file.ahead = offset, await self._files.read(file.path, offset)
        return ahead[offset - start :][:size]

    @_call
    async def write(self, file: _Open, offset: int, data: bytes) -> int:
        if not file.writes:
            raise FsError(Errno.EBADF)
        with self._writing(file):
            await file.files.write(file.path, None if file.appends else offset, data)
        return len(data)

    @_call
    async def fsetstat(self, file: _Open, attrs: SFTPAttrs) -> None:
        if attrs.permissions is not None:
            file.last_mode, attrs.permissions = attrs.permissions & 0o7777, None
        with self._writing(file):
            await file.files.add(_setting(file.path, attrs))

    @_call
    async def fsync(self, file: _Open) -> None:
        await self._flush(file)

    @_call
    async def close(self, file: _Open) -> None:
        self._open.discard(file)
        if file.last_mode is not None and not file.has_failed:
            await file.files.add(inputs.SetAttributes(file.path, mode=file.last_mode))
        await self._flush(file)

    @_call
    async def fstat(self, file: _Open) -> SFTPAttrs:
        return _attributes(await (await self._settled()).stat(file.path))

    @_call
    async def stat(self, path: bytes) -> SFTPAttrs:
        return _attributes(await (await self._settled()).stat(_path(path)))

    @_call
    async def lstat(self, path: bytes) -> SFTPAttrs:
        return _attributes(await (await self._settled()).stat(_path(path), follow=False))

    @_call
    async def realpath(self, path: bytes) -> bytes:
        return encode(await self._files.real_path(_path(path)))

    @_call
    async def readlink(self, path: bytes) -> bytes:
        if not (target := (await self._files.stat(_path(path), follow=False)).target):
            raise FsError(Errno.EINVAL)
        return encode(target)

    def scandir(self, path: bytes) -> AsyncIterator[SFTPName[bytes]]:
        if len(self._listings) >= MOST_LISTINGS:
            raise asyncssh.SFTPFailure("Too many open folders")
        with _as_sftp_errors():
            self._listings.add(listing := self._list(_path(path)))
        return listing

    async def _list(self, path: str) -> AsyncIterator[SFTPName[bytes]]:
        with _as_sftp_errors():
            async for found in (await self._settled()).list_folder(path):
                mode = stat.filemode(unix_mode(found.kind, found.mode))
                attrs, owner = _attributes(found), found.owner
                when = datetime.fromtimestamp(attrs.mtime or 0, UTC)
                line = f"{mode}    1 {owner:8} {owner:8} {found.size:8} {when:%b %e %H:%M} "
                yield SFTPName(encode(found.name), encode(line + found.name), attrs)

    async def _change(self, change: inputs.FileChange) -> None:
        await (await self._settled()).change(change)

    @_call
    async def setstat(self, path: bytes, attrs: SFTPAttrs) -> None:
        await self._change(_setting(_path(path), attrs))

    @_call
    async def lsetstat(self, path: bytes, attrs: SFTPAttrs) -> None:
        await self._change(_setting(_path(path), attrs, follow=False))

    @_call
    async def mkdir(self, path: bytes, attrs: SFTPAttrs) -> None:
        mode = 0o777 if attrs.permissions is None else attrs.permissions & 0o777
        await self._change(inputs.MakeFolder(_path(path), mode))

    @_call
    async def remove(self, path: bytes) -> None:
        await self._change(inputs.Remove(_path(path)))

    @_call
    async def rmdir(self, path: bytes) -> None:
        await self._change(inputs.Remove(_path(path), is_folder=True))

    async def _rename(self, old: str, new: str, *, replaces: bool) -> None:
        await self._change(inputs.Rename(old, new, replaces))
        for file in self._open:
            file.path = new if file.path == old else file.path

    @_call
    async def rename(self, oldpath: bytes, newpath: bytes) -> None:
        await self._rename(_path(oldpath), _path(newpath), replaces=False)

    @_call
    async def posix_rename(self, oldpath: bytes, newpath: bytes) -> None:
        await self._rename(_path(oldpath), _path(newpath), replaces=True)

    @_call
    async def symlink(self, oldpath: bytes, newpath: bytes) -> None:
        await self._change(inputs.MakeLink(_path(newpath), path_from(oldpath)))

    @_call
    async def link(self, oldpath: bytes, newpath: bytes) -> None:
        await self._change(inputs.MakeLink(_path(newpath), _path(oldpath), is_hard=True))
