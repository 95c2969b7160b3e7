"""head and tail."""

from typing import ClassVar

from msgspec import field

from simcore.blobs import PIECE_BYTES
from simcore.shell.command import AGAIN, CommandError, Outcome, Progress, Task, Wait
from simcore.shell.commands.support.declaring import command, options, supported
from simcore.shell.commands.support.reading import Reader, afford, rest_of_file, write_extents
from simcore.shell.commands.support.words import count, quoted
from simcore.shell.fs import FsError
from simcore.shell.kernel import Process
from simcore.shell.options import Args, Option, OptionParser

_TITLES = """
    -q --quiet --silent  never print the files' names
    -v --verbose  always print the files' names
    lacking: -z --zero-terminated
"""
_HEAD = options(f"""
    -n --lines=N  the first N lines; with -N, all but the last N
    -c --bytes=N  the same for bytes{_TITLES}""")
_TAIL = options(f"""
    -n --lines=N  the last N lines; with +N, from line N on
    -c --bytes=N  the same for bytes
    -f --follow[=HOW]  go on printing as the file grows, until Ctrl-C
    -F  the same, and wait for a file that is not there yet
    --pid=PID  stop following when that process has ended
    -s --sleep-interval=SECONDS
    --retry{_TITLES}""")
_HEAD_PARSER = OptionParser(_HEAD)
# Only the long form of -f takes a value.
_TAIL_PARSER = OptionParser([*_TAIL, Option("-f")])


def _title(path: str, is_first: bool) -> str:
    return "\n" * (not is_first) + f"==> {'standard input' if path == '-' else path} <==\n"


class Excerpt(Reader):
    whole_lines: ClassVar[bool] = False
    amount: int
    in_bytes: bool
    titled: bool
    left: int = 0
    shown: str | None = None
    held: bytearray = field(default_factory=bytearray)

    def begin(self, proc: Process) -> bool:
        if self.titled:
            proc.write(_title(self.path, self.shown is None))
        self.left, self.held, self.shown = self.amount, bytearray(), self.path
        return True

    def failed(self, proc: Process, error: FsError) -> None:
        name = quoted("standard input" if self.path == "-" else self.path)
        what = f"cannot open {name} for reading" if self.fd < 0 else f"error reading {name}"
        proc.error(f"{what}: {error}")
        self.status = 1

    def count_off(self, data: bytes) -> int:
        """How much of `data` falls within the units that are `left`."""
        units = len(data) if self.in_bytes else data.count(b"\n")
        if units < self.left:
            self.left -= units
            return len(data)
        wanted, self.left = self.left, 0
        return wanted if self.in_bytes else len(data) - len(data.split(b"\n", wanted)[-1])

    def hold_last(self, proc: Process, data: bytes) -> bytes:
        """Keep the last `amount` units seen, and return what comes before them."""
        held = self.held
        held += data
        afford(proc, len(data) if self.in_bytes else len(held), len(held))
        start = len(held) - self.amount if self.in_bytes or not self.amount else 0
        if self.amount and not self.in_bytes:
            parts = held[:-1].rsplit(b"\n", self.amount)
            proc.charge(len(parts) // 8)
            start = len(parts[0]) + 1 if len(parts) > self.amount else 0
        before = bytes(held[: max(start, 0)])
        del held[: len(before)]
        return before


class Head(Excerpt, tag="head"):
    def begin(self, proc: Process) -> bool:
        return super().begin(proc) and self.amount > 0

    def take(self, proc: Process, data: bytes) -> bool:
        used = self.count_off(data)
        proc.write(data[:used])
        # The next command to read this file goes on from here.
        if (file := proc.open_file(self.fd)) and not file.handle.device:
            file.handle.position -= len(data) - used
        return self.left > 0


class AllButLast(Excerpt, tag="head_all_but"):
    def take(self, proc: Process, data: bytes) -> bool:
        proc.write(self.hold_last(proc, data))
        return True


class Tail(Excerpt, tag="tail"):
    from_start: bool = False
    follow: "Follow | None" = None

    def begin(self, proc: Process) -> bool:
        super().begin(proc)
        if (
            self.in_bytes
            and self.from_start
            and (skipped := rest_of_file(proc, self.fd, self.left))
        ):
            self.left -= skipped.size
        elif self.in_bytes and (content := rest_of_file(proc, self.fd)):
            last = content.cut(content.size - self.amount, content.size)
            if (file := proc.open_file(self.fd)) and last.stored_size > PIECE_BYTES:
                file.handle.position -= last.size
            else:
                write_extents(proc, last)
        return True

    def take(self, proc: Process, data: bytes) -> bool:
        if self.from_start:
            proc.write(data[self.count_off(data) :])
        else:
            self.hold_last(proc, data)
        return True

    def end(self, proc: Process) -> None:
        proc.write(bytes(self.held))
        if self.follow and (file := proc.open_file(self.fd)) and self.path != "-":
            self.follow.fds[self.path] = proc.open(self.path)
            again = proc.open_file(self.follow.fds[self.path])
            assert again
            again.handle.position = file.handle.position

    def finish(self, proc: Process) -> Progress:
        if self.follow is None or not self.follow.paths:
            return self.status
        if not self.follow.fds and not self.follow.by_name:
            raise CommandError("no files remaining")
        self.follow.shown = self.shown
        return self.follow


class Follow(Task, tag="tail_follow"):
    paths: list[str]
    titled: bool
    by_name: bool
    pid: int
    fds: dict[str, int] = {}
    shown: str | None = None

    def _reopen(self, proc: Process, path: str) -> None:
        inode = proc.files.find(path)
        old = proc.open_file(self.fds[path]) if path in self.fds else None
        if inode and inode.is_file and (old is None or old.handle.inode != inode.number):
            proc.close(self.fds.get(path, -1))
            self.fds[path] = proc.open(path)
            what = "been replaced" if old else "appeared"
            proc.error(f"{quoted(path)} has {what};  following new file")

    def step(self, proc: Process) -> Progress:
        conditions = ["names"] if self.by_name else []
        for path in self.paths:
            if self.by_name:
                self._reopen(proc, path)
            file = proc.open_file(self.fds.get(path, -1))
            if file is None or file.handle.generated is not None:
                continue
            if proc.kernel.fs.inode(file.handle.inode).size < file.handle.position:
                proc.error(f"{path}: file truncated")
                file.handle.position = 0
            if data := proc.read(self.fds[path]):
                if self.titled and path != self.shown:
                    proc.write(_title(path, self.shown is None))
                self.shown = path
                proc.write(data)
                return AGAIN
            conditions.append(f"file:{file.handle.inode}")
        if self.pid and self.pid not in proc.kernel.processes:
            return 0
        return Wait(until=proc.now + 1000 if self.pid else None, on=tuple(conditions))


def _parse(parser: OptionParser, words: list[str]) -> tuple[Args, str, bool, bool]:
    """The options, the count as written, whether it counts bytes, and whether to name files."""
    first = words[0] if words else ""
    if first[1:2].isdigit() and (first[0] == "-" or (first[0] == "+" and parser is _TAIL_PARSER)):
        if parser is _TAIL_PARSER and first[0] == "-" and words[2:] and words[1] != "--":
            raise CommandError(f"option used in invalid context -- {first[1]}")
        digits = first.rstrip("cflqv")
        letters = first[len(digits) :]
        unit = "-c" if "c" in letters else "-n"
        words = [unit, digits.lstrip("-"), *(f"-{x}" for x in letters if x in "fqv"), *words[1:]]
    args = supported(parser.parse(words))
    key = args.last_of("lines", "bytes")
    titles = args.last_of("quiet", "verbose")
    titled = titles == "verbose" if titles else len(args.operands) > 1
    return args, args[key] if key else "10", key == "bytes", titled


def _amount(text: str, in_bytes: bool) -> int:
    return count(text.removeprefix("-"), f"number of {'bytes' if in_bytes else 'lines'}")


_USAGE = "[OPTION]... [FILE]..."


@command("head", "print the first ten lines of files", usage=_USAGE, options=_HEAD, raw=True)
def head(proc: Process, args: Args) -> Outcome:
    args, text, in_bytes, titled = _parse(_HEAD_PARSER, args.operands)
    kind = AllButLast if text.startswith("-") else Head
    return kind(_amount(text, in_bytes), in_bytes, titled, paths=args.operands)


@command("tail", "print the last ten lines of files", usage=_USAGE, options=_TAIL, raw=True)
def tail(proc: Process, args: Args) -> Outcome:
    args, text, in_bytes, titled = _parse(_TAIL_PARSER, args.operands)
    task = Tail(_amount(text, in_bytes), in_bytes, titled, paths=args.operands)
    if text.startswith("+"):
        task.from_start, task.amount = True, max(task.amount - 1, 0)
    if "f" in args or "follow" in args or "F" in args:
        paths = [path for path in args.operands if path != "-"]
        pid = count(args.get("pid") or "0", "PID")
        task.follow = Follow(paths, titled, "F" in args or "retry" in args, pid)
    return task
