"""sort, uniq and shuf."""

import re
from bisect import bisect_left
from itertools import accumulate, pairwise
from random import Random
from typing import Final

from msgspec import Struct

from simcore.shell.command import AGAIN, CommandError, Outcome, Progress, Task, UsageError
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.commands.support.printing import named_or_piped, only_prints
from simcore.shell.commands.support.reading import Inputs, Reader, afford, lines_of, split_lines
from simcore.shell.commands.support.spooling import Intake, spool, spooled, spooled_size
from simcore.shell.commands.support.words import (
    HUGE,
    count,
    curly,
    need_operands,
    print_lines,
    quoted,
    shown,
)
from simcore.shell.commands.text.sort_keys import FIELD, Ordering
from simcore.shell.fs import Errno, FsError
from simcore.shell.kernel import Process
from simcore.shell.options import Args
from simcore.shell.text import decode

# One step sorts at most this much.
_RUN_BYTES: Final = 2 << 20
_RUN_LINES: Final = 25_000
# A piece of each of these runs must fit among the blobs that a lab keeps in memory.
_MERGED_AT_ONCE: Final = 64
_LEAST_READ: Final = 512


def _deliver(proc: Process, path: str | None, lines: list[str], end: str = "\n") -> None:
    if path is not None:
        try:
            fd = proc.open(path, "w")
        except FsError as error:
            raise CommandError(f"open failed: {shown(path)}: {error}", 2) from None
        proc.fds[1], proc.fds[fd] = proc.fds[fd], proc.fds.get(1, 0)
    print_lines(proc, lines, end)


class _Run(Struct, array_like=True):
    """Sorted lines in a spool."""

    fd: int
    at: int
    stop: int
    is_in_use: bool = False
    """Whether the merge's last step took lines from it. Little is read of the others."""


class Sort(Task, tag="sort"):
    """Input that is too large for one step becomes sorted runs, which are then merged."""

    options: list[tuple[str, str]]
    paths: list[str]
    index: int = 0
    intake: Intake | None = None
    at: int = 0
    number: int = 0
    held: list[bytes] = []
    previous: list[bytes] = []
    """The last line that was checked or merged, if any."""
    store: int = -1
    runs: list[_Run] = []
    merging: list[_Run] = []
    target: int = -1

    @property
    def end(self) -> bytes:
        return b"\0" if ("zero-terminated", "") in self.options else b"\n"

    def step(self, proc: Process) -> Progress:
        args = Args(self.options, [])
        ordering = Ordering(proc, args)
        while self.index < len(self.paths):
            try:
                self.intake = self.intake or Intake.of(proc, self.paths[self.index])
                if pause := self.intake.advance(proc):
                    return pause
            except FsError as error:
                what = "read failed" if error.errno is Errno.EISDIR else "cannot read"
                raise CommandError(f"{what}: {shown(self.paths[self.index])}: {error}", 2) from None
            lines = self._read(proc, self.intake.fd, self.at, _RUN_BYTES, _RUN_LINES)
            if not self._is_in_order(proc, args, ordering, lines):
                return 1
            self.held += [] if "check" in args or "C" in args else lines
            self.at += len(lines) + sum(map(len, lines))
            if self.at >= spooled_size(proc, self.intake.fd):
                proc.close(self.intake.fd)
                self.index, self.intake, self.at, self.previous = self.index + 1, None, 0, []
            if self.at or len(self.held) > _RUN_LINES or sum(map(len, self.held)) > _RUN_BYTES:
                self._store_run(proc, ordering)
                return AGAIN
        if self.store < 0:
            _deliver(proc, args.get("output"), [])
            proc.write(self._sorted_held(proc, ordering))
            return 0
        self._store_run(proc, ordering)
        return self._merge(proc, args, ordering)

    def _read(self, proc: Process, fd: int, start: int, size: int, most: int) -> list[bytes]:
        """Up to `most` whole lines of `size` bytes in all, or one that is longer."""
        while True:
            afford(proc, size * (size > _RUN_BYTES))
            data = bytes(spooled(proc, fd, start, size))
            proc.charge(len(data) // 128)
            if len(data) < size and data.count(self.end) < most:
                return split_lines(data, self.end)
            if lines := data.split(self.end, most)[:-1]:
                return lines
            size *= 2

    def _sort(self, proc: Process, ordering: Ordering, lines: list[bytes]) -> list[int]:
        return ordering.sort(lines_of(proc, self._joined(lines), end=self.end.decode()))

    def _joined(self, lines: list[bytes]) -> bytes:
        return self.end.join([*lines, b""])

    def _is_in_order(
        self, proc: Process, args: Args, ordering: Ordering, lines: list[bytes]
    ) -> bool:
        """Only the options -c, -C and -m need this test."""
        if not ("check" in args or "C" in args or "merge" in args):
            return True
        lines, path = self.previous + lines, self.paths[self.index]
        order = self._sort(proc, ordering, lines)
        places = {
            at: n for n, at in enumerate(order if "merge" in args else ordering.printed(order))
        }
        self.number -= len(self.previous)
        for before, index in pairwise(range(len(lines))):
            if places.get(index, -1) < places.get(before, -1):
                if "merge" in args:
                    raise CommandError(f"{shown(path)}: the simulator merges only sorted files", 2)
                if "check" in args:
                    line = decode(lines[index])
                    proc.error(f"{path}:{self.number + index + 1}: disorder: {line}")
                return False
        self.previous, self.number = lines[-1:], self.number + len(lines)
        return True

    def _sorted_held(self, proc: Process, ordering: Ordering) -> bytes:
        lines, self.held = self.held, []
        return self._joined(
            [lines[at] for at in ordering.printed(self._sort(proc, ordering, lines))]
        )

    def _store_run(self, proc: Process, ordering: Ordering) -> None:
        if self.held:
            self.store = spool(proc) if self.store < 0 else self.store
            start = spooled_size(proc, self.store)
            proc.write(self._sorted_held(proc, ordering), self.store)
            self.runs.append(_Run(self.store, start, spooled_size(proc, self.store)))

    def _merge(self, proc: Process, args: Args, ordering: Ordering) -> Progress:
        """`runs` are in the order of the input, which keeps equal lines in theirs."""
        if not self.merging:
            self.previous, excess = [], len(self.runs) - _MERGED_AT_ONCE
            if excess > 0:
                first = next((n for n, run in enumerate(self.runs) if run.fd == self.store), 0)
                first = first if first < len(self.runs) - 1 else 0
                self.merging = self.runs[first : first + min(excess + 1, _MERGED_AT_ONCE)]
                self.target = spool(proc)
                self.runs[first : first + len(self.merging)] = [_Run(self.target, 0, 0)]
            else:
                _deliver(proc, args.get("output"), [])
                self.merging, self.runs, self.target = self.runs, [], 1
        self._merge_some(proc, ordering)
        for run in self.runs:
            if run.fd == self.target:
                run.stop = spooled_size(proc, run.fd)
        return AGAIN if self.merging or self.runs else 0

    def _merge_some(self, proc: Process, ordering: Ordering) -> None:
        """Sort the next lines of every run. None that is unread can precede its run's last."""
        runs, room = self.merging, _RUN_BYTES // 2
        if self.previous:
            room = min(room, _RUN_LINES * (len(self.previous[0]) + 8) // 2)
        share, blocks = room // (sum(run.is_in_use for run in runs) or 1), []
        for run in runs:
            size = min(max(share * run.is_in_use, _LEAST_READ), run.stop - run.at)
            blocks.append(self._read(proc, run.fd, run.at, size, _RUN_LINES))
        lines = [*self.previous, *(line for block in blocks for line in block)]
        edges = list(accumulate(map(len, blocks), initial=len(self.previous)))
        limits = {
            edge - 1
            for run, block, edge in zip(runs, blocks, edges[1:], strict=True)
            if run.at + len(block) + sum(map(len, block)) < run.stop
        }
        order = self._sort(proc, ordering, lines)
        del order[next((n + 1 for n, at in enumerate(order) if at in limits), len(order)) :]
        printed = ordering.printed(order)[len(self.previous) :]
        proc.write(self._joined([lines[at] for at in printed]), self.target)
        self.previous, ranked = [lines[order[-1]]], sorted(order)
        for run, block, (low, high) in zip(runs, blocks, pairwise(edges), strict=True):
            used = block[: bisect_left(ranked, high) - bisect_left(ranked, low)]
            run.at, run.is_in_use = run.at + len(used) + sum(map(len, used)), bool(used)
        self.merging = [run for run in runs if run.at < run.stop]


@command(
    "sort",
    "sort lines",
    usage="[OPTION]... [FILE]...",
    manual="-k2,2n sorts by the second field alone, as a number; -k2 sorts by everything from "
    "the second field on. Capitals come before small letters.",
    usage_status=2,
    options=options("""
        -n --numeric-sort  as numbers
        -g --general-numeric-sort  as numbers that may be written like 1e-3
        -h --human-numeric-sort  as sizes such as 2K and 1G
        -V --version-sort  by the numbers inside the text
        -M --month-sort  as names of months
        -R --random-sort  in any order, equal lines together
        -r --reverse  largest first
        -k --key=FIELD[.CHAR][,FIELD[.CHAR]]  by part of the line; letters such as n may follow
        -t --field-separator=CHAR  what separates fields, if not blanks
        -u --unique  print only the first of equal lines
        -f --ignore-case  capitals and small letters are the same
        -b --ignore-leading-blanks  skip blanks before a key
        -d --dictionary-order  look only at letters, digits and blanks
        -s --stable  leave lines with equal keys in their order
        -c --check  only tell whether the input is sorted
        -o --output=FILE  write there; it may be one of the inputs
        -z --zero-terminated  lines end with a zero byte
        -C
        -m --merge
        --sort=WORD
        -S --buffer-size=SIZE
        -T --temporary-directory=FOLDER
        --parallel=N
        lacking: -i --debug --files0-from --random-source
    """),
)
def sort(proc: Process, args: Args) -> Outcome:
    if args.operands[1:] and (mode := args.last_of("check", "C")):
        raise CommandError(
            f"extra operand {quoted(args.operands[1])} not allowed with -{mode[0]}", 2
        )
    return Sort(args.options, args.operands or ["-"])


class Uniq(Reader, tag="uniq"):
    flags: list[str]
    fields: int
    chars: int
    width: int
    line: str = ""
    key: str | None = None
    seen: int = 0

    def _key(self, line: str) -> str:
        if self.fields:
            line = "".join(FIELD.findall(line)[self.fields :])
        line = line[self.chars :][: self.width]
        return line.lower() if "ignore-case" in self.flags else line

    def _summary(self) -> list[str]:
        unwanted = "repeated" if self.seen == 1 else "unique"
        if not self.seen or unwanted in self.flags or {"D", "group"} & {*self.flags}:
            return []
        return [f"{self.seen:7} {self.line}" if "count" in self.flags else self.line]

    def take(self, proc: Process, data: bytes) -> bool:
        output = []
        proc.charge(len(data) // 32 * bool(self.fields))
        for line in lines_of(proc, data):
            key = self._key(line)
            if key != self.key:
                output += [""] if self.seen and "group" in self.flags else self._summary()
                self.line, self.key, self.seen = line, key, 0
            self.seen += 1
            if "group" in self.flags:
                output.append(line)
            elif self.seen > 1 and "D" in self.flags:
                output += [self.line, line] if self.seen == 2 else [line]
        print_lines(proc, output)
        return True

    def end(self, proc: Process) -> None:
        print_lines(proc, self._summary())


@command(
    "uniq",
    "merge equal lines that are next to each other",
    usage="[OPTION]... [INPUT [OUTPUT]]",
    manual="Sort first, to bring equal lines together: sort | uniq -c counts each kind of line.",
    options=options("""
        -c --count  start each line with how often it came
        -d --repeated  print only lines that came more than once
        -D  print every copy of those
        --group  print every line, with an empty one between different ones
        lacking: -z --all-repeated
        -u --unique  print only lines that came once
        -i --ignore-case  capitals and small letters are the same
        -f --skip-fields=N  do not compare the first N fields
        -s --skip-chars=N  do not compare the first N characters
        -w --check-chars=N  compare no more than N characters
    """),
)
def uniq(proc: Process, args: Args) -> Outcome:
    need_operands(args.operands, 0, 2)
    if args.operands[1:]:
        _deliver(proc, args.operands[1], [])
    return Uniq(
        [key for key, _ in args.options],
        count(args.get("skip-fields") or "0", "number of fields to skip"),
        count(args.get("skip-chars") or "0", "number of bytes to skip"),
        count(args.get("check-chars") or str(HUGE), "number of bytes to compare"),
        paths=args.operands[:1],
    )


@command(
    "shuf",
    "print lines in a random order",
    usage="[OPTION]... [FILE]",
    options=options("""
        -n --head-count=N  print at most N lines
        -i --input-range=LOW-HIGH  shuffle these numbers
        -e --echo  shuffle the operands
        -r --repeat  lines may be drawn again; needs -n
        lacking: -z --random-source
        -o --output=FILE  write there
    """),
)
def shuf(proc: Process, args: Args) -> Outcome:
    if "output" in args:
        return _shuffle(proc, args)
    reads = "echo" not in args and "input-range" not in args
    return only_prints(named_or_piped if reads else lambda args: [])(_shuffle)(proc, args)


def _shuffle(proc: Process, args: Args) -> int:
    pool: range | list[str] = args.operands
    status = 0
    if "input-range" in args:
        bounds = re.fullmatch(r"([0-9]{1,18})-([0-9]{1,18})", args["input-range"])
        if not bounds or int(bounds[1]) > int(bounds[2]) + 1:
            raise CommandError(f"invalid input range: {curly(args['input-range'])}")
        pool = range(int(bounds[1]), int(bounds[2]) + 1)
    elif "echo" not in args:
        need_operands(args.operands, 0, 1)
        inputs = Inputs(proc, args.operands)
        pool, status = [line for _, data in inputs for line in lines_of(proc, data)], inputs.status
    if "repeat" in args and "head-count" not in args:
        raise UsageError("the simulator needs -n with -r")
    wanted = count(args.get("head-count") or str(HUGE), "line count")
    wanted = wanted if "repeat" in args and pool else min(wanted, len(pool))
    proc.charge(2 * wanted)
    random = Random(f"{proc.kernel.seed}:shuf:{proc.pid}")
    places = range(len(pool))
    drawn = (
        random.choices(places, k=wanted)
        if "repeat" in args and pool
        else random.sample(places, wanted)
    )
    lines = [str(pool[place]) for place in drawn]
    afford(proc, sum(map(len, lines)))
    _deliver(proc, args.get("output"), lines)
    return status
