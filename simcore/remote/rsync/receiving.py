"""Making the changes at the destination."""

from posixpath import basename, dirname, join

from simcore.remote.rsync.changes import Destination, keeps_time, wanted_mode
from simcore.remote.rsync.listing import Entry
from simcore.remote.rsync.options import Options
from simcore.shell.fs import Extents, Files, FsError, Kind


class Receiver:
    """Every method raises `FsError`. In a dry run none changes anything."""

    def __init__(self, files: Files, destination: Destination, options: Options) -> None:
        self.files, self.destination, self._options = files, destination, options
        self._is_real = "dry-run" not in options

    def prepare(self) -> None:
        path = self.destination.path
        if self._is_real and self.destination.missing:
            self.files.makedirs(path if self.destination.is_folder else dirname(path))

    def remove(self, name: str) -> None:
        """Remove a file or an empty folder. With --backup, a file is moved aside."""
        path = self.destination.of(name)
        if self._is_real and self.files.stat(path, follow=False).is_dir:
            self.files.rmdir(path)
        elif self._is_real and not self._back_up(name):
            self.files.unlink(path)

    def _back_up(self, name: str) -> bool:
        values, path = self._options.values, self.destination.of(name)
        if "backup" not in self._options:
            return False
        aside = path + values.get("suffix", "~")
        if "backup-dir" in values:
            top = self.destination.path if self.destination.is_folder else dirname(path)
            aside = join(top, values["backup-dir"], name + values.get("suffix", ""))
            self.files.makedirs(dirname(aside))
        self.files.rename(path, aside)
        return True

    def create(self, entry: Entry, content: Extents | None = None) -> None:
        """Put the entry in its place. A failure leaves the old file."""
        if not self._is_real:
            return
        files, path = self.files, self.destination.of(entry.name)
        old = files.find(path, follow=False)
        mode = wanted_mode(entry, self._options) & 0o777 & ~files.umask
        is_reused = "inplace" in self._options and "backup" not in self._options
        if content is not None and old and old.is_file and is_reused:
            if "append" in self._options:
                rest = content.cut(old.size, content.size)
                content = Extents([*files.extents(path).parts, *rest.parts])
            files.write(path, content)
        elif content is not None:
            draft = join(dirname(path), f".{basename(path)[:200]}.{files.fs.version}")
            files.fs.close(files.open(draft, "x"))
            try:
                files.write(draft, content, mode=old.mode if old and old.is_file else mode)
                if old and (old.is_dir or "backup" in self._options):
                    self.remove(entry.name)
                files.rename(draft, path)
            except FsError:
                files.unlink(draft)
                raise
        elif not (entry.is_dir and (entry.name == "." or (old and old.is_dir))):
            if old:
                self.remove(entry.name)
            if entry.kind is Kind.SYMLINK:
                files.symlink(entry.target, path)
            else:
                files.mkdir(path, mode | 0o700)

    def link(self, entry: Entry, existing: str) -> None:
        if self._is_real:
            if self.files.find(self.destination.of(entry.name), follow=False):
                self.remove(entry.name)
            self.files.link(existing, self.destination.of(entry.name))

    def set_attributes(self, entry: Entry) -> None:
        """A folder's turn comes after its content's, which would change its time."""
        if not self._is_real:
            return
        path, is_link = self.destination.of(entry.name), entry.kind is Kind.SYMLINK
        inode, mode = self.files.stat(path, not is_link), wanted_mode(entry, self._options)
        if "perms" in self._options and not is_link and inode.mode != mode:
            self.files.chmod(path, mode)
        if keeps_time(entry, self._options) and (inode.mtime != entry.mtime or inode.is_file):
            self.files.set_mtime(path, entry.mtime, follow=not is_link)
