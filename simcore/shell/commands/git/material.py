"""A repository that the course has stored, as `importing` laid it out."""

from collections.abc import Mapping

from simcore.blobs import StoredFile
from simcore.shell.commands.git.storage.objects import Objects
from simcore.shell.commands.git.storage.refs import Refs
from simcore.shell.fs import Inode
from simcore.shell.kernel import Process
from simcore.shell.material import find_repository


def stored_files(proc: Process, url: str) -> Mapping[str, StoredFile]:
    """The stored repository's files by name. There are none if the URL is unknown."""
    files = (url and find_repository(proc.kernel.fs, url)) or {}
    proc.charge(50 + len(files))
    return files


def place_stored(proc: Process, path: str, file: StoredFile) -> Inode:
    proc.charge(3 * len(file.keys))
    return proc.files.write(path, proc.kernel.fs.view(file))


class StoredRepository:
    def __init__(self, proc: Process, url: str, files: Mapping[str, StoredFile]) -> None:
        self.url = url
        self._proc = proc
        self._files = files
        self.objects = Objects(self, proc.charge)
        self.refs = Refs(self, proc.charge)

    def read(self, name: str) -> bytes | None:
        return self.part(name, 0, self._files[name].size) if name in self._files else None

    def part(self, name: str, start: int, size: int) -> bytes:
        if not (file := self._files.get(name)):
            return b""
        self._proc.charge(6 + len(file.keys) + min(size, file.size) // 500)
        return bytes(self._proc.kernel.fs.view(file).cut(start, start + size))

    def names(self, under: str) -> list[str]:
        self._proc.charge(len(self._files) // 8)
        return sorted(name for name in self._files if name.startswith(f"{under}/"))

    def copy(self, name: str, path: str) -> None:
        place_stored(self._proc, path, self._files[name])


def stored_repository(proc: Process, url: str) -> StoredRepository | None:
    files = stored_files(proc, url)
    return StoredRepository(proc, url, files) if files else None
