"""How a file differs from a member of a tar archive."""

from collections.abc import Iterator
from tarfile import TarInfo

from simcore.shell.commands.support.comparing import are_same
from simcore.shell.fs import Extents, Kind
from simcore.shell.kernel import Process


def differences(proc: Process, info: TarInfo, data: Extents, path: str) -> Iterator[str]:
    """In tar's words. Raises `FsError`."""
    inode = proc.files.stat(path, follow=False)
    if info.islnk():
        first = proc.files.find(path.removesuffix(info.name) + info.linkname, follow=False)
        yield from [f"Not linked to {info.linkname}"] * (first is not inode)
        return
    kinds = {Kind.DIRECTORY: info.isdir(), Kind.SYMLINK: info.issym(), Kind.FIFO: info.isfifo()}
    if not kinds.get(inode.kind, info.isreg()):
        yield "File type differs"
    elif inode.is_link:
        yield from ["Symlink differs"] * (inode.target != info.linkname)
    elif inode.mode != info.mode & 0o7777:
        yield "Mode differs"
    if not (inode.is_file and info.isreg()):
        return
    if info.uname not in ("", inode.owner):
        yield from ("Uid differs", "Gid differs")
    if inode.mtime // 1000 != int(info.mtime):
        yield "Mod time differs"
    if inode.size != data.size:
        yield "Size differs"
    elif not are_same(proc, proc.files.extents(path), data):
        yield "Contents differ"
