"""The files that an exercise inspects, as records for formulas. Each is read when it changes."""

import tarfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from io import BytesIO
from itertools import filterfalse, islice
from posixpath import join
from typing import Any, Final

from simcore.exercises.records import Record, RecordReader
from simcore.programs.service import digest_of
from simcore.shell import patterns
from simcore.shell.fs import EXECUTE, READ, Files, Inode

MAX_TEXT: Final = 4096
MAX_FILES: Final = 100
MAX_UNPACKED: Final = 1 << 20


class InspectedFiles:
    def __init__(self) -> None:
        self._patterns: tuple[str, ...] = ()
        # By machine and path: a folder's entries that are of no interest, and a file's record.
        self._passed_over: dict[tuple[str, str], set[tuple[str, int]]] = {}
        self._records: dict[tuple[str, str], tuple[object, Record]] = {}

    @property
    def size(self) -> int:
        """The memory that is held, counted in records."""
        return 3 * len(self._records) + sum(map(len, self._passed_over.values())) // 10

    def read(self, reader: RecordReader, inspect: Sequence[str]) -> list[Record]:
        if not inspect:
            return []
        if self._patterns != tuple(inspect):
            self._patterns, self._passed_over = tuple(inspect), {}
        found = list(islice(self._find(reader), MAX_FILES))
        records = [self._record(reader, *each) for each in found]
        self._records = {(v.host, path): self._records[v.host, path] for v, path, _ in found}
        return records

    def _find(self, reader: RecordReader) -> Iterator[tuple[Files, str, Inode]]:
        lab = reader.lab
        cluster, laptop = lab.files, lab.laptop
        areas = [(cluster, cluster.cwd), (cluster, lab.world.premises.scratch(cluster.user))]
        places = [lab.locate(pattern) for pattern in self._patterns]
        for view, area in [*areas, (laptop, laptop.cwd)] if laptop else areas:
            wanted = [pattern for machine, pattern in places if machine.host == view.host]
            top = view.find(area) if wanted else None
            # Nearest first. Links are not followed.
            folders = [(area, top)] if top and top.is_dir else []
            for folder in folders:
                for path, inode in self._entries(reader, view, *folder, wanted):
                    if inode.is_dir:
                        folders.append((path, inode))
                    else:
                        yield view, path, inode

    def _entries(
        self, reader: RecordReader, view: Files, folder: str, inode: Inode, wanted: list[str]
    ) -> Iterator[tuple[str, Inode]]:
        """Yield the folder's subfolders, and those of its files that are wanted."""
        if not (view.may(inode, READ) and view.may(inode, EXECUTE)):
            return
        # No inode's number is used twice, so an entry is always of one kind.
        passed_over = self._passed_over.setdefault((view.host, folder), set())
        for name, number in sorted(filterfalse(passed_over.__contains__, inode.entries.items())):
            reader.spend(0.25)
            path = join(folder, name)
            entry = view.find(path, follow=False)
            is_wanted = entry and entry.is_file and any(patterns.matches(p, path) for p in wanted)
            if entry and (is_wanted or entry.is_dir):
                yield path, entry
            else:
                passed_over.add((name, number))

    def _record(self, reader: RecordReader, view: Files, path: str, inode: Inode) -> Record:
        may_read = view.may(inode, READ)
        state = inode.number, inode.version, inode.size, inode.mtime, inode.writer, may_read
        known, record = self._records.get((view.host, path), (None, {}))
        if known != state:
            reader.spend(1 + inode.size / MAX_TEXT)
            content = view.extents(path).stored if may_read else b""
            members = _members(content)
            record = {
                "path": view.place(path),
                "on_laptop": view.on_laptop,
                "name": path.rpartition("/")[2],
                "size": inode.size,
                "modified": reader.time(inode.mtime),
                "job": inode.writer[0] if inode.writer else None,
                "text": content[:MAX_TEXT].decode(errors="replace"),
                "members": list(members),
                "digests": [digest_of(content), *members.values()],
            }
            self._records[view.host, path] = state, record
        return record


def _members(content: bytes) -> dict[str, str]:
    """The digest of each file in a tar archive, by name; none for any other file."""
    members, size = {}, 0
    with (
        suppress(tarfile.TarError, EOFError, OSError),
        tarfile.open(fileobj=BytesIO(content), mode="r|*") as archive,
    ):
        for member in islice(archive, 1000):
            if member.issparse():
                # Like the digest of a file, that of a member leaves out its holes.
                regions: Any = member.sparse
                member.size, member.sparse = sum(length for _, length in regions), None
            if (size := size + member.size) > MAX_UNPACKED:
                break
            if member.isfile() and (file := archive.extractfile(member)):
                members[member.name.encode(errors="replace").decode()] = digest_of(file.read())
    return members
