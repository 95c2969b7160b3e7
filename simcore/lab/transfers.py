"""The cluster's files as scp, sftp and rsync reach them from outside, with the student's rights."""

from bisect import bisect_right
from posixpath import join
from typing import Final

from simcore.lab import inputs
from simcore.lab.events import ChangeFailed, Event
from simcore.lab.queries import FindRealPath, Found, ListFolder, Look, ReadPart, Stat
from simcore.shell.fs import READ, Errno, Files, FsError, Inode
from simcore.shell.fs.files import OpenMode
from simcore.shell.kernel import Kernel
from simcore.units import SECOND

NAMES_PER_PAGE: Final = 200


def look(files: Files, query: Look | ListFolder | ReadPart | FindRealPath) -> Found:
    try:
        match query:
            case Look(path, follow):
                return Found(stats=[_stat(files, "", files.stat(path, follow))])
            case FindRealPath(path):
                return Found(data=files.realpath(path).encode())
            case ListFolder(path, after):
                names = files.listdir(path)
                page = names[bisect_right(names, after) :][:NAMES_PER_PAGE]
                stats = [_stat(files, n, files.stat(join(path, n), follow=False)) for n in page]
                return Found(stats=stats)
            case ReadPart(path, offset, size):
                _require_file(inode := files.stat(path))
                if not files.may(inode, READ):
                    raise FsError(Errno.EACCES)
                if inode.source:
                    return Found(data=files.read(path)[offset : offset + size])
                return Found(data=files.fs.content(inode, offset, size))
    except FsError as error:
        return Found(error=error.errno.name)


def _stat(files: Files, name: str, inode: Inode) -> Stat:
    may_recur = not inode.dated and inode.mtime // SECOND == files.fs.now // SECOND
    return Stat(
        name, inode.kind, inode.mode, inode.owner, inode.mtime, inode.size, inode.target,
        inode.dated, inode.version if may_recur and inode.is_file else 0,
    )  # fmt: skip


def _require_file(inode: Inode) -> None:
    if not inode.is_file:
        raise FsError(Errno.EISDIR if inode.is_dir else Errno.EINVAL)


def change(kernel: Kernel, files: Files, changes: inputs.ChangeFiles) -> list[Event]:
    kernel.wake("names")
    for each in changes.changes:
        try:
            _make(kernel, files, each)
        except FsError as error:
            return [ChangeFailed(error.errno.name)]
    return []


def _make(kernel: Kernel, files: Files, change: inputs.FileChange) -> None:
    path = change.path
    match change:
        case inputs.Create(mode=mode):
            old = files.find(path)
            if old:
                _require_file(old)
            kept: OpenMode = "x" if change.exclusive else "w" if change.truncates else "a"
            files.fs.close(files.open(path, kept))
            if not old:
                files.chmod(path, mode & ~files.umask)
        case inputs.WritePart():
            _require_file(inode := files.stat(path))
            handle = files.open(path, "a")
            if change.offset is not None:
                handle.append, handle.position = False, change.offset
            try:
                files.fs.write(handle, change.data)
            finally:
                files.fs.close(handle)
            kernel.wake(f"file:{inode.number}")
        case inputs.SetAttributes():
            if change.size not in (None, files.stat(path, change.follow).size):
                files.write(path, files.extents(path).resized(change.size or 0))
            if change.mode is not None:
                files.chmod(path, change.mode)
            if change.mtime is not None:
                files.set_mtime(path, change.mtime, change.follow)
        case inputs.MakeFolder():
            files.mkdir(path, change.mode)
        case inputs.Remove():
            (files.rmdir if change.is_folder else files.unlink)(path)
        case inputs.Rename():
            if not change.replaces and files.find(change.to, follow=False):
                raise FsError(Errno.EEXIST)
            files.rename(path, change.to)
        case inputs.MakeLink():
            (files.link if change.is_hard else files.symlink)(change.target, path)
