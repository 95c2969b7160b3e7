"""md5sum, the SHA sums and cksum."""

import hashlib
import re
import zlib
from functools import cached_property
from typing import Protocol

from simcore.shell.command import AGAIN, CommandError, Outcome, Progress, Task
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.commands.support.reading import Inputs, items_of
from simcore.shell.commands.support.spooling import Intake, is_slice_over, spooled
from simcore.shell.commands.support.words import complain, shown
from simcore.shell.fs import Errno, FsError
from simcore.shell.kernel import Process
from simcore.shell.options import Args

_LISTED_SUM = re.compile(r"([0-9a-fA-F]{32,}) [ *](.+?)\r?")
_TAGGED = re.compile(r"^[A-Z0-9]+ \((.+)\) = ([0-9a-fA-F]+)\r?$")
_MIRRORED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))
_AT_ONCE = 1 << 20


class _Digest(Protocol):
    def update(self, data: bytes, /) -> None: ...
    def hexdigest(self) -> str: ...


class _Crc:
    """POSIX's CRC is zlib's with the order of the bits reversed, and the length appended."""

    crc, size = 0xFFFFFFFF, 0

    def update(self, data: bytes, /) -> None:
        self.crc, self.size = zlib.crc32(data.translate(_MIRRORED), self.crc), self.size + len(data)

    def hexdigest(self) -> str:
        """As cksum shows it, which is in decimal and with the size."""
        length = self.size.to_bytes((self.size.bit_length() + 7) // 8, "little")
        crc = zlib.crc32(length.translate(_MIRRORED), self.crc)
        return f"{int(f'{crc:032b}'[::-1], 2)} {self.size}"


class Summing(Task, dict=True, kw_only=True):
    """Works out the sum of each of `paths` in turn. `at` bytes of the present one are done."""

    paths: list[str]
    index: int = 0
    intake: Intake | None = None
    at: int = 0

    def report(self, proc: Process, outcome: str | FsError) -> None:
        raise NotImplementedError

    def finish(self, proc: Process) -> int:
        raise NotImplementedError

    def step(self, proc: Process) -> Progress:
        while self.index < len(self.paths):
            outcome: str | FsError | None
            try:
                self.intake = self.intake or Intake.of(proc, self.paths[self.index])
                if pause := self.intake.advance(proc):
                    return pause
                if (outcome := self._advance(proc, self.intake.fd)) is None:
                    return AGAIN
            except FsError as error:
                outcome = error
            if self.intake:
                proc.close(self.intake.fd)
            self.report(proc, outcome)
            self.index, self.intake, self.at = self.index + 1, None, 0
        return self.finish(proc)

    @cached_property
    def _begun(self) -> list[_Digest]:
        """hashlib cannot store its state, so a restored lab reads up to `at` again."""
        return []

    def _advance(self, proc: Process, fd: int) -> str | None:
        content = spooled(proc, fd, is_charged=False)
        if not self._begun:
            name = proc.program.removesuffix("sum")
            self._begun.append(_Crc() if name == "ck" else hashlib.new(name, usedforsecurity=False))
            fuel = proc.kernel.step_fuel
            for chunk in content.cut(0, self.at).chunks():
                self._begun[0].update(chunk)
            proc.kernel.step_fuel = fuel
        while not is_slice_over(proc):
            data = bytes(content.cut(self.at, self.at + _AT_ONCE))
            proc.charge(20 + len(data) // 256)
            proc.kernel.fs.note_bulk(content.stored_size, len(data))
            self._begun[0].update(data)
            self.at += len(data)
            if self.at == content.size:
                return self._begun.pop().hexdigest()
        return None


class PrintSums(Summing, tag="print_sums"):
    separator: str | None
    """What comes before each name. With None, no name does."""
    is_tagged: bool = False
    status: int = 0

    def report(self, proc: Process, outcome: str | FsError) -> None:
        path = self.paths[self.index]
        if isinstance(outcome, FsError):
            complain(proc, path, outcome)
            self.status = 1
        elif self.is_tagged:
            proc.print(f"{proc.program.removesuffix('sum').upper()} ({path}) = {outcome}")
        else:
            proc.print(outcome if self.separator is None else f"{outcome}{self.separator}{path}")

    def finish(self, proc: Process) -> int:
        return self.status


class CheckSums(Summing, tag="check_sums"):
    sums: list[str]
    flags: list[str]
    status: int
    malformed: int
    unread: int = 0
    wrong: int = 0
    missing: int = 0
    source: str = ""

    def report(self, proc: Process, outcome: str | FsError) -> None:
        path = self.paths[self.index]
        if isinstance(outcome, FsError):
            if "ignore-missing" in self.flags and outcome.errno is Errno.ENOENT:
                self.missing += 1
                return
            complain(proc, path, outcome)
            verdict, self.unread = "FAILED open or read", self.unread + 1
        else:
            verdict = "OK" if outcome == self.sums[self.index] else "FAILED"
        self.wrong += verdict == "FAILED"
        if "status" not in self.flags and not (verdict == "OK" and "quiet" in self.flags):
            proc.print(f"{path}: {verdict}")

    def finish(self, proc: Process) -> int:
        for number, one, several, what in (
            (self.malformed, "line is", "lines are", "improperly formatted"),
            (self.unread, "listed file", "listed files", "could not be read"),
            (self.wrong, "computed checksum", "computed checksums", "did NOT match"),
        ):
            if number and "status" not in self.flags:
                proc.error(f"WARNING: {number} {several if number > 1 else one} {what}")
        is_idle = self.missing + self.unread + self.wrong == len(self.sums)
        if (is_idle := is_idle and "ignore-missing" in self.flags) and "status" not in self.flags:
            proc.error(f"{self.source}: no file was verified")
        is_sloppy = self.malformed and "strict" in self.flags
        return int(bool(self.status or self.unread or self.wrong or is_idle or is_sloppy))


def _check_sums(proc: Process, args: Args) -> CheckSums:
    inputs, listed, malformed = Inputs(proc, args.operands), list[re.Match[str]](), 0
    for path, data in inputs:
        lines = [line for line in items_of(proc, data) if line and line[0] != "#"]
        lines = [_TAGGED.sub(r"\2  \1", line) for line in lines]
        if not (found := [*filter(None, map(_LISTED_SUM.fullmatch, lines))]):
            name = shown("standard input" if path == "-" else path)
            raise CommandError(f"{name}: no properly formatted checksum lines found")
        listed, malformed = listed + found, malformed + len(lines) - len(found)
    sums, flags = [each[1].lower() for each in listed], [key for key, _ in args.options]
    source, paths = shown(["standard input", *args.operands][-1]), [each[2] for each in listed]
    return CheckSums(sums, flags, inputs.status, malformed, source=source, paths=paths)


@command(
    "md5sum",
    "print or check a fingerprint of each file",
    usage="[OPTION]... [FILE]...",
    manual="sha1sum, sha256sum and sha512sum work the same way.",
    aliases=("sha1sum", "sha224sum", "sha256sum", "sha384sum", "sha512sum"),
    options=options("""
        -c --check  read fingerprints from the files, and check them
        --quiet  with -c, name only the files that fail
        --status  with -c, print nothing
        --tag  name the kind of sum in each line
        -b --binary
        -t --text
        --ignore-missing  with -c, pass over files that are not there
        --strict  with -c, fail if a line is not well formed
        lacking: -z -w --warn
    """),
)
def md5sum(proc: Process, args: Args) -> Outcome:
    if "check" in args:
        return _check_sums(proc, args)
    mark = "*" if args.last_of("binary", "text") == "binary" else " "
    return PrintSums(f" {mark}", "tag" in args, paths=args.operands or ["-"])


@command(
    "cksum",
    "print the CRC and the size of each file",
    usage="[FILE]...",
    options=options("lacking: -a -c -l -z --algorithm --check --tag --untagged"),
)
def cksum(proc: Process, args: Args) -> Outcome:
    return PrintSums(" " if args.operands else None, paths=args.operands or ["-"])
