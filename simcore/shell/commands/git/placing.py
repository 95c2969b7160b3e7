"""Writing and removing the files of a working tree."""

from simcore.shell.commands.git.material import place_stored, stored_files
from simcore.shell.commands.git.repository import Disk, Repository
from simcore.shell.commands.git.state import Effects
from simcore.shell.commands.git.storage.basics import LINK, PROGRAM, SUBMODULE, Entry, folders_of
from simcore.shell.commands.git.worktree import stamp_of
from simcore.shell.commands.support.walking import join, walk
from simcore.shell.fs import Inode
from simcore.shell.text import decode


class Placer:
    def __init__(self, disk: Disk, effects: Effects) -> None:
        self._proc, self._files, self._effects = disk.proc, disk.files, effects
        self._objects = Repository(disk, effects.folder, effects.top).objects
        self._stored = stored_files(disk.proc, effects.source)

    def _full(self, path: str) -> str:
        return join(self._effects.top, path)

    def place(self, path: str, entry: Entry | None) -> None:
        self._proc.charge(40)
        if entry is None:
            self._remove(path)
            return
        for folder in map(self._full, folders_of(path)):
            inode = self._files.find(folder, follow=False)
            if inode and not inode.is_dir:
                self._files.unlink(folder)
            if not (inode and inode.is_dir):
                self._files.mkdir(folder)
        if entry.mode == SUBMODULE:
            self._files.makedirs(self._full(path))
            return
        inode, index = self._write(self._full(path), entry), self._effects.index
        if index and index.entries.get(path) == entry:
            index.stamps[path] = stamp_of(inode)

    def _write(self, full: str, entry: Entry) -> Inode:
        files, stored = self._files, self._stored.get(f"checkout/{entry.sha}")
        data = b"" if stored and entry.mode != LINK else self._objects[entry.sha].data
        if files.find(full, follow=False):
            for visit in walk(self._proc, full):
                if visit.leaving or not visit.inode.is_dir:
                    (files.rmdir if visit.leaving else files.unlink)(visit.path)
        if entry.mode == LINK:
            files.symlink(decode(data), full)
            return files.stat(full, follow=False)
        self._proc.charge(len(data) // 200)
        inode = place_stored(self._proc, full, stored) if stored else files.write(full, data)
        files.chmod(full, (0o777 if entry.mode == PROGRAM else 0o666) & ~files.umask)
        return inode

    def _remove(self, path: str) -> None:
        folders = [*map(self._full, folders_of(path))]
        if any((inode := self._files.find(f, follow=False)) and inode.is_link for f in folders):
            return
        inode = self._files.find(self._full(path), follow=False)
        if inode and not inode.is_dir:
            self._files.unlink(self._full(path))
        for folder in (self._full(path), *reversed(folders)):
            inode = self._files.find(folder, follow=False)
            if inode and inode.is_dir and not inode.entries and folder != self._proc.cwd:
                self._files.rmdir(folder)
