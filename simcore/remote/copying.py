"""Copying files between hosts as scp and sftp do."""

from typing import Final

from msgspec import Struct

from simcore.remote.access import Transfer
from simcore.remote.accounts import Account
from simcore.shell.commands.support.walking import base_name, join
from simcore.shell.fs import Errno, Files, FsError, Inode
from simcore.shell.kernel import Process
from simcore.shell.kernel.meters import TURN

FILE_FUEL: Final = 40
_BYTES_PER_SECOND: Final = 100 << 20
_SECONDS_PER_FILE: Final = 0.002


def nominal_seconds(size: int) -> float:
    """For the rates that are shown. A transfer does not move the lab's clock."""
    return _SECONDS_PER_FILE + size / _BYTES_PER_SECOND


def _scaled(amount: float, limit: int, units: list[str]) -> tuple[float, str]:
    while amount >= limit and units[1:]:
        amount, units = amount / 1024, units[1:]
    return amount, units[0]


def _meter(name: str, size: int, columns: int) -> str:
    units, seconds = ["KB", "MB", "GB", "TB", "PB"], nominal_seconds(size)
    amount, unit = _scaled(size, 10_000, ["  ", *units])
    rate, rate_unit = _scaled(size / seconds / 1024, 1000, units)
    width, clock = max(columns - 36, 1), "{:02}:{:02}".format(*divmod(int(seconds), 60))
    return f"{name[:width]:<{width}} 100% {int(amount):4}{unit} {rate:5.1f}{rate_unit}/s   {clock}"


class Copy(Struct, array_like=True):
    source: str
    target: str
    is_named: bool = True
    """Whether the user named it. Otherwise it was found in a folder."""
    is_finishing: bool = False
    """A folder gets its mode and time after its content."""


class Copier(Struct):
    """`pending` is a stack. `tool` is "scp" or "sftp", whose messages differ a little."""

    origin: Account
    destination: Account
    is_upload: bool
    recursive: bool
    preserves: bool
    shows_meter: bool
    record: Transfer
    pending: list[Copy] = []
    failed: bool = False

    def add(self, proc: Process, sources: list[str], target: str) -> None:
        inode = self.destination.files(proc).find(target)
        for source in reversed(sources):
            path = join(target, base_name(source)) if inode and inode.is_dir else target
            self.pending.append(Copy(source, path))

    def work(self, proc: Process) -> bool:
        """Do a slice of the copying. True once all is done."""
        here, there = self.origin.files(proc), self.destination.files(proc)
        while self.pending:
            proc.charge(FILE_FUEL)
            self._copy(proc, here, there, self.pending.pop())
            if proc.kernel.step_fuel > 2 * TURN:
                break
        self.record.complete = not (self.pending or self.failed)
        return not self.pending

    def _fail(self, proc: Process, *lines: str) -> None:
        self.failed = True
        for line in lines:
            proc.warn(f"{'scp: ' * (self.record.tool == 'scp')}{line}\n")

    def _copy(self, proc: Process, here: Files, there: Files, copy: Copy) -> None:
        source = copy.source
        try:
            # Both tools follow links, except that a download passes over those inside a folder.
            inode = here.stat(source, follow=copy.is_named or self.is_upload)
        except FsError as error:
            what = f'stat local "{source}"' if self.is_upload else source
            return self._fail(proc, f"{what}: {error}")
        if inode.is_dir and self.recursive:
            return self._copy_folder(proc, here, there, copy, inode)
        if inode.is_file:
            return self._copy_file(proc, here, there, copy, inode)
        if not self.is_upload:
            return self._fail(proc, f"download {source}{'/' * inode.is_dir}: not a regular file")
        self._fail(proc, f'local "{source}" is not a regular file')
        return self._upload_failed(proc, copy, "file")

    def _upload_failed(self, proc: Process, copy: Copy, kind: str) -> None:
        if self.record.tool == "scp" and self.is_upload and copy.is_named:
            self._fail(proc, f"failed to upload {kind} {copy.source} to {copy.target}")

    def _copy_file(
        self, proc: Process, here: Files, there: Files, copy: Copy, inode: Inode
    ) -> None:
        try:
            content = here.extents(copy.source)
        except FsError as error:
            what = "open local" if self.is_upload else "remote open"
            self._fail(proc, f'{what} "{copy.source}": {error}')
            return self._upload_failed(proc, copy, "file")
        try:
            is_new = there.find(copy.target) is None
            there.write(
                copy.target, content, mode=inode.mode & 0o777 & ~there.umask if is_new else None
            )
            self._preserve(there, copy.target, inode)
        except FsError as error:
            is_plain = error.errno in (Errno.ENOENT, Errno.EACCES) or not self.is_upload
            what = "dest open" if self.is_upload else "open local"
            what = "write remote" if self.is_upload and error.errno is Errno.EDQUOT else what
            self._fail(proc, f'{what} "{copy.target}": {error if is_plain else "Failure"}')
            return self._upload_failed(proc, copy, "file")
        self.record.add(there.realpath(copy.target), inode.size)
        if self.shows_meter:
            proc.print(_meter(base_name(copy.source), inode.size, proc.terminal.columns))
        return None

    def _preserve(self, there: Files, path: str, original: Inode) -> None:
        if self.preserves:
            there.chmod(path, original.mode & 0o777)
            there.set_mtime(path, original.mtime)

    def _copy_folder(
        self, proc: Process, here: Files, there: Files, copy: Copy, inode: Inode
    ) -> None:
        try:
            if copy.is_finishing:
                return self._preserve(there, copy.target, inode)
            existing = there.find(copy.target)
            if not (existing and existing.is_dir):
                there.mkdir(copy.target, inode.mode & 0o777 | 0o700)
        except FsError as error:
            what = "remote mkdir" if self.is_upload else "mkdir"
            self._fail(proc, f'{what} "{copy.target}": {error}')
            return self._upload_failed(proc, copy, "directory")
        try:
            names = here.listdir(copy.source)
        except FsError as error:
            side = "local" if self.is_upload else "remote"
            return self._fail(proc, f'{side} opendir "{copy.source}": {error}')
        if self.record.tool == "sftp":
            proc.print("Entering" if self.is_upload else "Retrieving", copy.source)
        proc.charge(2 * len(names))
        self.pending.append(Copy(copy.source, copy.target, copy.is_named, is_finishing=True))
        self.pending += [
            Copy(join(copy.source, name), join(copy.target, name), is_named=False)
            for name in reversed(names)
        ]
        return None
