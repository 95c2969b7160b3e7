"""split."""

from string import ascii_lowercase, digits

from simcore.blobs import PIECE_BYTES
from simcore.shell.command import AGAIN, CommandError, Outcome, Progress, Task
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.commands.support.reading import afford, split_lines
from simcore.shell.commands.support.spooling import Intake, is_slice_over, spooled
from simcore.shell.commands.support.words import count, need_operands, quoted, shown, value_of
from simcore.shell.fs import Extents, FsError
from simcore.shell.kernel import Process
from simcore.shell.options import Args


class Split(Task, tag="split"):
    """`way` is "bytes", "lines" or "fit", with the `size` of a piece, or a kind of -n.

    The present piece begins at `start`. It has been searched up to `at`, for `seen` newlines.
    """

    options: list[tuple[str, str]]
    path: str
    prefix: str
    way: str
    size: int
    intake: Intake
    made: int = 0
    named: int = 0
    start: int = 0
    at: int = 0
    seen: int = 0

    def step(self, proc: Process) -> Progress:
        if pause := self.intake.advance(proc):
            return pause
        content = spooled(proc, self.intake.fd, is_charged=False)
        while (
            self.start < content.size
            if self.way in ("bytes", "lines", "fit")
            else self.made < self.size
        ):
            if is_slice_over(proc) or (piece := self._next(proc, content)) is None:
                return AGAIN
            self.made += 1
            self._write(proc, piece)
        return 0

    def _next(self, proc: Process, content: Extents) -> Extents | None:
        """None if its end is yet to be found."""
        if self.way == "r":
            afford(proc, content.size)
            lines = split_lines(bytes(content))
            proc.charge(len(lines) // 8)
            return Extents([b"\n".join([*lines[self.made :: self.size], b""])])
        share = max(content.size // self.size, 1) * (self.made + 1)
        end: int | None = share if self.made + 1 < self.size else content.size
        if self.way == "bytes":
            end = self.start + self.size
        elif self.way == "fit":
            end = self._last_fitting(proc, content)
        elif self.way == "lines":
            end = self._after_lines(proc, content, self.size)
        elif self.way == "l" and end and self.start < end < content.size:
            self.at = max(self.at, end - 1)
            end = self._after_lines(proc, content, 1)
        if end is None:
            return None
        piece = content.cut(self.start, end)
        proc.charge(40 + 3 * len(piece.parts) + min(piece.stored_size, 2 * PIECE_BYTES) // 200)
        proc.kernel.fs.note_bulk(content.size, min(piece.stored_size, 2 * PIECE_BYTES))
        self.start += piece.size
        self.at, self.seen = self.start, 0
        return piece

    def _last_fitting(self, proc: Process, content: Extents) -> int:
        """Where the last line that fits ends. A line that is too long is cut."""
        stop = end = self.start + self.size
        while self.start < end <= content.size:
            first = max(end - 4096, self.start)
            proc.charge(64)
            if found := bytes(content.cut(first, end)).rfind(b"\n") + 1:
                return first + found
            end = first
        return stop

    def _after_lines(self, proc: Process, content: Extents, wanted: int) -> int | None:
        while self.at < content.size:
            if is_slice_over(proc):
                return None
            if isinstance(part := content.part_at(self.at), int):
                self.at += part
                continue
            data = bytes(part)[: min(256 * (wanted - self.seen), PIECE_BYTES)]
            proc.charge(20 + len(data) // 128)
            proc.kernel.fs.note_bulk(content.size, len(data))
            if self.seen + (found := data.count(b"\n")) >= wanted:
                return self.at + len(data) - len(data.split(b"\n", wanted - self.seen)[-1])
            self.at, self.seen = self.at + len(data), self.seen + found
        return content.size

    def _write(self, proc: Process, piece: Extents) -> None:
        args = Args(self.options, [])
        if not piece.size and "elide-empty-files" in args:
            return
        name, self.named = self._name(args), self.named + 1
        if (old := proc.files.find(name)) and old is proc.files.find(self.path):
            raise CommandError(f"{quoted(name)} would overwrite input; aborting")
        if "verbose" in args:
            proc.print("creating file", quoted(name))
        try:
            proc.files.write(name, piece)
        except FsError as error:
            raise CommandError(f"{shown(name)}: {error}") from None

    def _name(self, args: Args) -> str:
        alphabet = digits if "d" in args or "numeric-suffixes" in args else ascii_lowercase
        length = count(args.get("suffix-length") or "2", "suffix length", 1, 100)
        while (
            "number" in args and "suffix-length" not in args and len(alphabet) ** length < self.size
        ):
            length += 1
        first = args.get("numeric-suffixes")
        may_widen = not (first or "suffix-length" in args or "number" in args)
        index = self.named + count(first or "0", "start value for numerical suffix")
        suffix = _suffix(index, alphabet, length, may_widen)
        return self.prefix + suffix + value_of(args, "additional-suffix", "")


def _way(args: Args) -> tuple[str, int]:
    if "bytes" in args:
        return "bytes", count(args["bytes"], "number of bytes", 1)
    if "line-bytes" in args:
        return "fit", count(args["line-bytes"], "number of bytes", 1)
    if "number" not in args:
        return "lines", count(args.get("lines") or "1000", "number of lines", 1)
    kind, _, text = args["number"].rpartition("/")
    if kind not in ("", "l", "r"):
        raise CommandError("the simulator's -n takes N, l/N or r/N")
    return kind, count(text, "number of chunks", 1)


def _suffix(index: int, alphabet: str, length: int, may_widen: bool) -> str:
    base, marker = len(alphabet), ""
    while may_widen and index >= (room := (base - 1) * base ** (length - 1)):
        index, length, marker = index - room, length + 1, marker + alphabet[-1]
    if index >= base**length:
        raise CommandError("output file suffixes exhausted")
    return marker + "".join(
        alphabet[index // base**place % base] for place in reversed(range(length))
    )


@command(
    "split",
    "cut a file into pieces named xaa, xab, ...",
    usage="[OPTION]... [FILE [PREFIX]]",
    options=options("""
        -l --lines=N  N lines in each; the default is 1000
        -b --bytes=SIZE  that many bytes in each
        -n --number=N  N pieces; l/N keeps lines whole, and r/N deals them out
        -d  name them with numbers
        --numeric-suffixes[=FIRST]  the same, from that number
        -a --suffix-length=N  how long the numbers or letters are
        --additional-suffix=TEXT  end each name with this
        -e --elide-empty-files  write no empty pieces
        --verbose  name each piece
        -C --line-bytes=SIZE  as many whole lines as fit in that many bytes
        lacking: -t -x --filter
    """),
)
def split(proc: Process, args: Args) -> Outcome:
    need_operands(args.operands, 0, 2)
    path, prefix = [*args.operands, *["-", "x"][len(args.operands) :]]
    way, size = _way(args)
    try:
        return Split(args.options, path, prefix, way, size, Intake.of(proc, path))
    except FsError as error:
        raise CommandError(f"cannot open {quoted(path)} for reading: {error}") from None
