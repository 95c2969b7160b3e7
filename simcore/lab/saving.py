"""Saving a file from the editor without overwriting a change that it has not seen."""

from hashlib import blake2b
from posixpath import basename, dirname, join

from simcore.lab.events import FileSaved, SaveRefused
from simcore.lab.inputs import MAX_FILE_SIZE, SaveFile
from simcore.shell.fs import Extents, Files, FsError, Inode
from simcore.shell.kernel import Kernel


def version_of(files: Files, inode: Inode | None) -> str:
    """The version follows the content, so a draft from before a reset is seen as old."""
    if inode is None or not inode.is_file:
        return ""
    if inode.size > 64 * 1024:
        return f"{inode.version}-{inode.length}"
    return blake2b(files.fs.content(inode), digest_size=8).hexdigest()


def save(
    kernel: Kernel, files: Files, path: str, saving: SaveFile
) -> list[FileSaved | SaveRefused]:
    try:
        if (content := _whole(files, path, saving)) is None:
            lost = SaveRefused(saving.path, "The upload did not arrive whole.")
            return [] if saving.has_more else [lost]
        current = files.find(path)
        stale = saving.base_version not in (None, version_of(files, current))
        if stale and current is None:
            return [SaveRefused(saving.path, "The file has been moved or deleted.", True)]
        if stale and current and not _holds(files, path, content):
            return [SaveRefused(saving.path, "The file has changed since it was opened.", True)]
        files.makedirs(dirname(path))
        inode = files.write(path, content)
    except FsError as error:
        return [SaveRefused(saving.path, str(error))]
    kernel.wake(f"file:{inode.number}")
    return [FileSaved(saving.path, version_of(files, inode))]


def _draft_of(path: str) -> str:
    return join(dirname(path), f".{basename(path)[:50]}.upload")


def _whole(files: Files, path: str, saving: SaveFile) -> Extents | None:
    """The content, once its last part is here. Until then the parts wait in a hidden file."""
    if not (saving.start or saving.has_more):
        return Extents([saving.content])
    draft = _draft_of(path)
    if not saving.start:
        files.makedirs(dirname(path))
        files.write(draft, b"")
    if not files.find(draft):
        return None
    earlier = files.extents(draft)
    files.unlink(draft)
    if earlier.size != saving.start:
        return None
    content = Extents([*earlier.parts, saving.content])
    if not saving.has_more:
        return content
    try:
        files.write(draft, content)
    except FsError:
        files.unlink(draft)
        raise
    return None


def _holds(files: Files, path: str, content: Extents) -> bool:
    is_comparable = files.stat(path).size == content.size <= MAX_FILE_SIZE
    return is_comparable and files.read(path) == bytes(content)
