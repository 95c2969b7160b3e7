"""Read-only files that a guest brings, such as a compiler's headers. The lab never sees them."""

import mmap
import posixpath
import tarfile
from collections.abc import Mapping
from pathlib import Path


class Overlay:
    """It hides whatever the lab has in or below its `roots`."""

    def __init__(self, roots: tuple[str, ...], files: Mapping[str, bytes | memoryview]) -> None:
        self.files, self._roots = files, tuple(f"{root}/" for root in roots)
        self.folders: dict[str, set[str]] = {root: set() for root in roots}
        for path in files:
            while path not in roots and path != "/":
                path, name = posixpath.split(path)
                self.folders.setdefault(path, set()).add(name)

    def covers(self, path: str) -> bool:
        return f"{path}/".startswith(self._roots)


def mapped(path: Path) -> memoryview:
    """The file's bytes, which all children share and none reads until it needs them."""
    with path.open("rb") as file:
        return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))


def members(archive: Path, folder: str) -> dict[str, memoryview]:
    """The files of an uncompressed tar, as if it were unpacked in `folder`."""
    data = mapped(archive)
    with tarfile.open(archive, "r:") as tar:
        return {
            posixpath.normpath(f"{folder}/{each.name}"): data[each.offset_data :][: each.size]
            for each in tar
            if each.isfile()
        }
