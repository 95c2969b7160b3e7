"""sed's input files, and with -i the drafts that replace them."""

from contextlib import suppress

from msgspec import Struct

from simcore.shell.command import CommandError
from simcore.shell.commands.support.records import Records
from simcore.shell.commands.support.walking import base_name, dir_name, join
from simcore.shell.fs import Errno, FsError
from simcore.shell.kernel import Process


class Source(Struct):
    path: str
    records: Records


class Sources(Struct):
    """`opened` holds the current file, then those that were opened to look for the last line."""

    paths: list[str]
    backup: str | None
    """With -i, its suffix."""
    follows_links: bool
    opened: list[Source] = []
    draft: str = ""
    output: int = 1
    status: int = 0

    def open_next(self, proc: Process) -> bool:
        while self.paths:
            path = self.paths.pop(0)
            proc.charge(20)
            is_stdin, inode = path == "-" and self.backup is None, proc.files.find(path)
            if self.backup is not None and inode and not inode.is_file:
                raise CommandError(f"couldn't edit {path}: not a regular file", 4)
            if inode and inode.is_dir and not is_stdin:
                proc.error(f"read error on {path}: {Errno.EISDIR}")
                self.status = 4
                continue
            try:
                self.opened.append(Source(path, Records(0 if is_stdin else proc.open(path))))
                return True
            except FsError as error:
                proc.error(f"can't read {path}: {error}")
                self.status = 2
        return False

    def has_more(self, proc: Process, across_files: bool) -> bool:
        if not across_files:
            return not self.opened[0].records.is_at_end(proc)
        while all(source.records.is_at_end(proc) for source in self.opened):
            proc.charge(len(self.opened))
            if not self.open_next(proc):
                return False
        return True

    def _edited(self, proc: Process) -> str:
        path = self.opened[0].path
        return proc.files.realpath(path) if self.follows_links else path

    def begin(self, proc: Process) -> None:
        if self.backup is not None:
            draft = join(dir_name(self._edited(proc)), f"sed{proc.pid:06}")
            try:
                self.output, self.draft = proc.open(draft, "x"), draft
            except FsError as error:
                raise CommandError(f"couldn't open temporary file {draft}: {error}", 4) from None

    def end(self, proc: Process) -> None:
        """The draft is renamed over the file, so links to the old content keep it."""
        if self.draft:
            files, path = proc.files, self._edited(proc)
            proc.close(self.output)
            try:
                files.chmod(self.draft, files.stat(path).mode)
                if self.backup:
                    name = (self.backup if "*" in self.backup else f"*{self.backup}").replace(
                        "*", base_name(path)
                    )
                    files.rename(path, name if name[0] == "/" else join(dir_name(path), name))
                files.rename(self.draft, path)
            except FsError as error:
                raise CommandError(f"cannot rename {path}: {error}", 4) from None
            self.draft, self.output = "", 1
        self.opened.pop(0).records.close(proc)

    def discard_draft(self, proc: Process) -> None:
        with suppress(FsError):
            proc.files.unlink(self.draft)
