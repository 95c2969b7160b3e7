"""cmp."""

from simcore.shell.command import AGAIN, CommandError, Outcome, Progress, Task
from simcore.shell.commands.support.comparing import common_parts
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.commands.support.spooling import Intake, is_slice_over, spooled
from simcore.shell.commands.support.words import HUGE, count
from simcore.shell.commands.text.diff import HINT, two_operands
from simcore.shell.fs import Extents, FsError
from simcore.shell.fs.extents import size_of
from simcore.shell.kernel import Process
from simcore.shell.options import Args

_LISTED_AT_ONCE = 4096


class Compare(Task, tag="cmp"):
    """`at` bytes have been compared, and they hold `lines` newlines."""

    paths: list[str]
    is_quiet: bool
    is_verbose: bool
    intakes: list[Intake] = []
    at: int = 0
    lines: int = 0
    status: int = 0
    skipped: int = 0
    most: int = HUGE

    def step(self, proc: Process) -> Progress:
        for index, path in enumerate(self.paths):
            try:
                if index == len(self.intakes):
                    self.intakes.append(Intake.of(proc, path))
                if pause := self.intakes[index].advance(proc):
                    return pause
            except FsError as error:
                if self.is_quiet:
                    return 2
                raise CommandError(f"{path}: {error}", 2) from None
        a, b = (spooled(proc, intake.fd, is_charged=False) for intake in self.intakes)
        if self.skipped or self.most < HUGE:
            a, b = (each.cut(self.skipped, self.skipped + self.most) for each in (a, b))
        if self.is_quiet and a.size != b.size:
            return 1
        for part in common_parts(proc, a, b, self.at):
            self.at += size_of(part)
            if not (isinstance(part, int) or self.is_quiet):
                proc.charge(len(part) // 500)
                proc.kernel.fs.note_bulk(a.size, len(part))
                self.lines += bytes(part).count(b"\n")
            if is_slice_over(proc):
                return AGAIN
        if self.at < min(a.size, b.size):
            return self._differ(proc, a, b)
        if a.size != b.size:
            self._tell_of_end(proc, a, b)
        return int(self.status or a.size != b.size)

    def _differ(self, proc: Process, a: Extents, b: Extents) -> Progress:
        shorter, self.status = min(a.size, b.size), 1
        if self.is_quiet:
            return 1
        if not self.is_verbose:
            proc.print(*self.paths, f"differ: byte {self.at + 1}, line {self.lines + 1}")
            return 1
        start, self.at = self.at, min(self.at + _LISTED_AT_ONCE, shorter)
        proc.charge(self.at - start)
        pairs = zip(bytes(a.cut(start, self.at)), bytes(b.cut(start, self.at)), strict=True)
        for at, (x, y) in enumerate(pairs, start + 1):
            if x != y:
                proc.print(f"{at:{len(str(shorter))}} {x:3o} {y:3o}")
        return AGAIN

    def _tell_of_end(self, proc: Process, a: Extents, b: Extents) -> None:
        ends_line = bytes(a.cut(self.at - 1, self.at)) == b"\n"
        place = f", line {self.lines}" if ends_line else f", in line {self.lines + 1}"
        where = f"after byte {self.at}{place * (not self.is_verbose)}"
        proc.error(f"EOF on {self.paths[b.size < a.size]} {where if self.at else 'which is empty'}")


@command(
    "cmp",
    "find the first byte in which two files differ",
    usage="[OPTION]... FILE1 FILE2",
    usage_status=2,
    hint=HINT,
    options=options("""
        -s --quiet --silent  print nothing; the exit status tells
        -l --verbose  list every byte that differs
        -n --bytes=N  compare at most this many bytes
        -i --ignore-initial=N  pass over this many first
        lacking: -b --print-bytes
    """),
)
def cmp(proc: Process, args: Args) -> Outcome:
    if len(args.operands) == 1:
        args.operands.append("-")
    task = Compare(two_operands(proc, args), "quiet" in args, "verbose" in args)
    task.skipped = count(args.get("ignore-initial") or "0", "--ignore-initial value")
    task.most = count(args.get("bytes") or str(HUGE), "--bytes value")
    return task
