"""The student's files as the editor and the file tree reach them, with the student's rights."""

from collections.abc import Iterator
from io import BytesIO
from itertools import islice
from posixpath import join
from time import gmtime
from typing import Final

from simcore.errors import InputError
from simcore.lab.inputs import MAX_FILE_SIZE
from simcore.lab.lab import Lab
from simcore.lab.queries import FileContent, FileEntry, FileList
from simcore.lab.saving import version_of
from simcore.shell.fs import EXECUTE, LAPTOP, READ, WRITE, Files, FsError, Inode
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
    files, path = lab.locate(path)
    place = files.place(path)
    try:
        inode = files.find(path)
        if inode is None:
            return FileContent(place, b"", "", True)
        if inode.size > largest:
            raise InputError(f"{path} is over {largest >> 20} MB: use less, head or tail")
        content = b"".join(files.extents(path).chunks())
        return FileContent(place, content, version_of(files, inode), files.may(inode, WRITE))
    except FsError as error:
        raise InputError(f"{path}: {error}") from None


def list_home(lab: Lab) -> FileList:
    laptop = lab.laptop
    homes = [_entries(files) for files in (lab.files, laptop) if files]
    return FileList(
        lab.files.cwd,
        [entry for entries in homes for entry in entries[:MAX_LISTED]],
        any(len(entries) > MAX_LISTED for entries in homes),
        laptop.place(laptop.cwd) if laptop else "",
    )


def _entries(files: Files) -> list[FileEntry]:
    return [
        FileEntry(
            files.place(path),
            "folder" if inode.is_dir else "link" if inode.is_link else "file",
            inode.size,
            inode.mtime,
            version_of(files, inode) if files.may(inode, READ) else "",
        )
        for path, inode in islice(walk(files, files.cwd), MAX_LISTED + 1)
    ]


def pack_home(lab: Lab) -> FileContent:
    """The laptop's home folder, if there is one, goes in a folder called laptop."""
    from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

    packed, room, homes = BytesIO(), MAX_PACKED, filter(None, (lab.files, lab.laptop))
    found = ((files, *entry) for files in homes for entry in walk(files, files.cwd))
    with ZipFile(packed, "w") as archive:
        for files, path, inode in found:
            if inode.is_link or not files.may(inode, READ):
                continue
            # A backslash would separate folders on Windows.
            inside = files.user + path.removeprefix(files.cwd).replace("\\", "_")
            name = f"{LAPTOP}/" * files.on_laptop + inside
            name += "/" * inode.is_dir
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
