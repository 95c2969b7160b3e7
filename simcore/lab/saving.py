"""Saving a file from the editor without overwriting a change that it has not seen."""

from hashlib import blake2b
from posixpath import dirname

from simcore.lab.events import FileSaved, SaveRefused
from simcore.lab.inputs import SaveFile
from simcore.shell.fs import Files, FsError, Inode
from simcore.shell.kernel import Kernel


def version_of(files: Files, inode: Inode | None) -> str:
    """By content, so that a draft made before a reset or a rewind cannot pass for current."""
    if inode is None or not inode.is_file:
        return ""
    if inode.size > 64 * 1024:
        return f"{inode.version}-{inode.length}"
    return blake2b(files.fs.content(inode), digest_size=8).hexdigest()


def save(kernel: Kernel, files: Files, path: str, saving: SaveFile) -> FileSaved | SaveRefused:
    try:
        current = files.find(path)
        stale = saving.base_version not in (None, version_of(files, current))
        if stale and current is None:
            return SaveRefused(saving.path, "The file has been moved or deleted.", True)
        if stale and current and not _holds(files, path, saving.content):
            return SaveRefused(saving.path, "The file has changed since it was opened.", True)
        files.makedirs(dirname(path))
        inode = files.write(path, saving.content)
    except FsError as error:
        return SaveRefused(saving.path, str(error))
    kernel.wake(f"file:{inode.number}")
    return FileSaved(saving.path, version_of(files, inode))


def _holds(files: Files, path: str, content: bytes) -> bool:
    return files.stat(path).size == len(content) and files.read(path) == content
