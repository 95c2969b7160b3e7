"""The student's files as the editor and the file tree reach them, with the student's rights."""

from collections.abc import Iterator
from io import BytesIO
from itertools import islice
from posixpath import join, normpath
from time import gmtime
from typing import Final

from simcore.errors import InputError
from simcore.lab.inputs import MAX_FILE_SIZE
from simcore.lab.lab import Lab
from simcore.lab.queries import FileContent, FileEntry, FileList
from simcore.lab.saving import version_of
from simcore.shell.fs import EXECUTE, READ, WRITE, Files, FsError, Inode
from simcore.units import SECOND

MAX_LISTED: Final = 2000
MAX_PACKED: Final = 1 << 30


def walk(files: Files, folder: str) -> Iterator[tuple[str, Inode]]:
    """All that the user can see below `folder`, nearest first. Links are not followed."""
    folders = [folder]
    for parent in folders:
        try:
            found = [join(parent, name) for name in files.listdir(parent)]
            inodes = [files.stat(path, follow=False) for path in found]
        except FsError:
            continue
        yield from zip(found, inodes, strict=True)
        folders += [path for path, inode in zip(found, inodes, strict=True) if inode.is_dir]


def read(lab: Lab, path: str, largest: int = MAX_FILE_SIZE) -> FileContent:
    files = lab.files
    path = normpath(join(files.cwd, path))
    try:
        inode = files.find(path)
        if inode is None:
            return FileContent(path, b"", "", True)
        if inode.size > largest:
            raise InputError(f"{path} is over {largest >> 20} MB: use less, head or tail")
        content = b"".join(files.extents(path).chunks())
        return FileContent(path, content, version_of(files, inode), files.may(inode, WRITE))
    except FsError as error:
        raise InputError(f"{path}: {error}") from None


def list_home(lab: Lab) -> FileList:
    files = lab.files
    entries = [
        FileEntry(
            path,
            "folder" if inode.is_dir else "link" if inode.is_link else "file",
            inode.size,
            inode.mtime,
            version_of(files, inode) if files.may(inode, READ) else "",
        )
        for path, inode in islice(walk(files, files.cwd), MAX_LISTED + 1)
    ]
    return FileList(files.cwd, entries[:MAX_LISTED], len(entries) > MAX_LISTED)


def pack_home(lab: Lab) -> FileContent:
    from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

    files, packed, room = lab.files, BytesIO(), MAX_PACKED
    with ZipFile(packed, "w") as archive:
        for path, inode in walk(files, files.cwd):
            if inode.is_link or not files.may(inode, READ):
                continue
            # A backslash would separate folders on Windows.
            name = path.removeprefix("/home/").replace("\\", "_") + "/" * inode.is_dir
            seconds = min(max(inode.mtime // SECOND, 315_532_800), 2**32)  # zip's range of dates
            entry = ZipInfo(name, gmtime(seconds)[:6])
            entry.external_attr = (0o755 if inode.mode >> 6 & EXECUTE else 0o644) << 16
            entry.compress_type = ZIP_DEFLATED
            room -= inode.size
            if room < 0:
                raise InputError(f"the home folder is over {MAX_PACKED >> 30} GB")
            with archive.open(entry, "w") as member:
                member.writelines(() if inode.is_dir else files.extents(path).chunks())
    return FileContent(f"{lab.session.user}.zip", packed.getvalue(), "", False)
