"""Running a sed script."""

from typing import Final

from simcore.shell.bash.errors import Suspend
from simcore.shell.command import AGAIN, CommandError, Outcome, Progress, Task, UsageError
from simcore.shell.commands.sed.files import Sources
from simcore.shell.commands.sed.script import Address, Instruction, Replacement, ScriptError, parse
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.commands.support.reading import afford
from simcore.shell.commands.support.records import Records
from simcore.shell.commands.support.words import count
from simcore.shell.fs import FsError
from simcore.shell.kernel import Process
from simcore.shell.kernel.meters import TURN
from simcore.shell.locales import counts_bytes
from simcore.shell.options import Args
from simcore.shell.regex import Match, Regex, group
from simcore.shell.text import decode, encode

_READ: Final = -1
"""The position at which the next line is read."""
_QUIT: Final = -2
_DELETED: Final = -3
"""The position that ends a cycle without printing the pattern space."""
_SHOWN: Final = {
    **{byte: chr(byte) if 32 <= byte < 127 else f"\\{byte:03o}" for byte in range(256)},
    **{byte: f"\\{name}" for byte, name in zip(b"\\\a\b\f\n\r\t\v", "\\abfnrtv", strict=True)},
}


def _expand(template: Replacement, line: bytes, found: Match) -> bytes:
    parts, case, first = [], "E", ""
    for piece in template:
        if isinstance(piece, str):
            case, first = (case, piece) if piece in "ul" else (piece, first)
            continue
        data = piece if isinstance(piece, bytes) else group(line, found, piece)
        if data and (first or case != "E"):
            text = decode(data)
            text = text.upper() if case == "U" else text.lower() if case == "L" else text
            head = text[0].upper() if first == "u" else text[0].lower() if first else text[0]
            data, first = encode(head + text[1:]), ""
        parts.append(data)
    return b"".join(parts)


def _listed(line: bytes, width: int) -> bytes:
    rows = [""]
    for byte in line:
        if width > 1 and len(rows[-1]) + len(_SHOWN[byte]) >= width:
            rows.append("")
        rows[-1] += _SHOWN[byte]
    return "\\\n".join(rows).encode() + b"$\n"


class Sed(Task, tag="sed"):
    script: str
    extended: bool
    sources: Sources
    quiet: bool
    separate: bool
    line_end: bytes
    width: int
    written: dict[str, int]
    """The descriptor of each file that w names."""
    at: int = _READ
    number: int = 0
    space: bytes = b""
    terminator: bytes = b""
    hold: bytes = b""
    hold_terminator: bytes = b"\n"
    replaced: bool = False
    last_regex: tuple[int, int] | None = None
    """The instruction that holds it, and the address there or else -1."""
    ranges: dict[int, int] = {}
    """For each range by its instruction: the line that began it, or 0 once it has ended."""
    appended: list[bytes] = []
    read_by_line: dict[str, Records | None] = {}
    output: list[bytes] = []
    lacks_newline: bool = False
    has_begun: bool = False
    exit_status: int = 0

    def step(self, proc: Process) -> Progress:
        try:
            try:
                self._run(proc, parse(self.script, self.extended, counts_bytes(proc.env.get)))
            finally:
                self._flush(proc)
            if self.at != _QUIT:
                return AGAIN
            if self.has_begun:
                self.sources.end(proc)
        except Suspend as pause:
            return pause.until
        except BaseException:
            self.sources.discard_draft(proc)
            raise
        return self.exit_status or self.sources.status

    def killed(self, proc: Process, signal: int) -> None:
        self.sources.discard_draft(proc)

    def _run(self, proc: Process, code: list[Instruction]) -> None:
        kernel, end = proc.kernel, len(code)
        while kernel.step_fuel < TURN and (at := self.at) != _QUIT:
            kernel.step_fuel += 1 + len(self.space) // 128
            if at < 0 or at == end:
                if at != _READ:
                    self._end_cycle(prints=at == end)
                    self.at = _READ
                self.at, self.replaced = 0 if self._read(proc) else _QUIT, False
            elif (step := code[at]).letter == "?":
                self.at = at + 1 if self._selects(proc, code, step) != step.negated else step.target
            else:
                target = self._do(proc, code, step)
                self.at = at + 1 if target is None else target

    def _read(self, proc: Process) -> bool:
        sources = self.sources
        while sources.opened or sources.open_next(proc):
            if not self.has_begun:
                sources.begin(proc)
                self.has_begun = True
                if self.separate:
                    self.number, self.ranges = 0, {}
            records = sources.opened[0].records
            if (line := records.next(proc, self.line_end)) is not None:
                self.space, self.terminator = line, records.terminator
                self.number += 1
                return True
            self._flush(proc)
            self.lacks_newline &= not sources.draft
            sources.end(proc)
            self.has_begun = False
        return False

    def _emit(self, text: bytes, terminator: bytes | None = None) -> None:
        """A last line that had no newline gets one only if more follows it."""
        self.output += (self.line_end * self.lacks_newline, text, terminator or b"")
        self.lacks_newline = terminator == b""

    def _flush(self, proc: Process) -> None:
        data, self.output = b"".join(self.output), []
        try:
            proc.write(data, self.sources.output)
        except FsError as error:
            raise CommandError(
                f"couldn't flush {self.sources.draft or 'stdout'}: {error}", 4
            ) from None

    def _end_cycle(self, prints: bool) -> None:
        if prints and not self.quiet:
            self._emit(self.space, self.terminator)
        while self.appended:
            self._emit(self.appended.pop(0))

    def _regex(self, code: list[Instruction], regex: Regex | None, address: int) -> Regex:
        if regex:
            self.last_regex = self.at, address
        elif self.last_regex:
            step, address = code[self.last_regex[0]], self.last_regex[1]
            regex = step.regex if address < 0 else step.addresses[address].regex
        if not regex:
            raise CommandError("-e expression #1, char 0: no previous regular expression")
        return regex

    def _is_at(self, proc: Process, code: list[Instruction], address: Address, which: int) -> bool:
        if address.kind == "/":
            return bool(self._regex(code, address.regex, which).search(self.space, proc.charge))
        if address.kind == "$":
            return not self.sources.has_more(proc, not self.separate)
        if address.kind == "step":
            return (
                self.number >= address.number and not (self.number - address.number) % address.step
            )
        return self.number == address.number

    def _selects(self, proc: Process, code: list[Instruction], test: Instruction) -> bool:
        if len(test.addresses) < 2:
            return not test.addresses or self._is_at(proc, code, test.addresses[0], 0)
        (first, last), number = test.addresses, self.number
        began = self.ranges.get(self.at)
        if began is None and first.kind == "line" and number >= first.number:
            began = first.number or -1
        elif not began:
            if first.kind == "line" or not self._is_at(proc, code, first, 0):
                return False
            began = number
        if last.kind in ("line", "+", "~"):
            ends = {"+": began + last.number, "~": began + -began % (last.number or 1)}
            end = max(ends.get(last.kind, last.number), began)
            self.ranges[self.at] = began if number < end else 0
            return number <= end
        is_over = (number > began or last.kind == "$") and self._is_at(proc, code, last, 1)
        self.ranges[self.at] = 0 if is_over else began
        return True

    def _substitute(self, proc: Process, regex: Regex, step: Instruction) -> None:
        line, result, at = self.space, bytearray(), -1
        if not step.regex and any(
            isinstance(p, int) and p > regex.groups for p in step.replacement
        ):
            raise CommandError("invalid reference on `s' command's RHS")
        if step.number or "g" in step.flags:
            matches = regex.find_all(line, proc.charge)
        else:
            matches = filter(None, [regex.search(line, proc.charge)])
        for number, found in enumerate(matches, 1):
            if number >= step.number:
                (start, end), new = found.span(), _expand(step.replacement, line, found)
                result += line[max(at, 0) : start] + new
                at = end
                afford(
                    proc, 64 * (len(step.replacement) + bool(number - 1)) + len(new), len(result)
                )
                if "g" not in step.flags:
                    break
        if at >= 0:
            self.space, self.replaced = bytes(result) + line[at:], True
            if "p" in step.flags:
                self._emit(self.space, self.terminator)
            if step.text:
                self._write(proc, step.text, self.space + self.terminator)

    def _write(self, proc: Process, path: str, data: bytes) -> None:
        self._flush(proc)
        proc.write(data, self.written[path])

    def _file_text(self, proc: Process, step: Instruction) -> bytes:
        """What r or R inserts. Both pass over a file that cannot be read."""
        known, name = self.read_by_line, step.letter + step.text
        try:
            if name not in known:
                known[name] = Records(proc.open(step.text))
            if not (records := known[name]):
                return b""
            if step.letter == "R":
                line = records.next(proc, self.line_end)
                return b"" if line is None else line + records.terminator
            while not records.ended:
                records.fill(proc)
        except FsError:
            known[name] = None
            return b""
        proc.close(records.fd)
        del known[name]
        return records.data

    def _next_line(self, proc: Process, letter: str, end: int) -> int | None:
        if not self.sources.has_more(proc, not self.separate):
            return end
        old = self.space
        self._end_cycle(prints=letter == "n")
        self._read(proc)
        if letter == "N":
            self.space = self._joined(proc, old, self.space)
        return None

    def _joined(self, proc: Process, first: bytes, second: bytes) -> bytes:
        afford(proc, len(second), len(first) + len(second))
        return first + self.line_end + second

    def _do(self, proc: Process, code: list[Instruction], step: Instruction) -> int | None:
        """Returns the position to go on from, if that is not the next."""
        space, line_end = self.space, self.line_end
        match letter := step.letter:
            case "s":
                self._substitute(proc, self._regex(code, step.regex, -1), step)
            case "p":
                self._emit(space, self.terminator)
            case "d":
                return _DELETED
            case "D":
                _, has_more, self.space = space.partition(line_end)
                self._end_cycle(prints=False)
                return 0 if has_more else _READ
            case "n" | "N":
                return self._next_line(proc, letter, len(code))
            case "b":
                return step.target
            case "t" | "T":
                replaced, self.replaced = self.replaced, False
                return step.target if replaced == (letter == "t") else None
            case "q" | "Q":
                if letter == "q":
                    self.terminator = line_end
                    self._end_cycle(prints=True)
                self.exit_status = step.number & 255
                return _QUIT
            case "a" | "r" | "R":
                text = encode(step.text) if letter == "a" else self._file_text(proc, step)
                afford(proc, len(text) + len(self.appended), sum(map(len, self.appended)))
                self.appended += [text] * bool(text or letter == "a")
            case "i" | "c":
                if (
                    letter == "i"
                    or not (step.addresses and self.ranges.get(self.at - 1))
                    or code[self.at - 1].negated
                ):
                    proc.charge(len(step.text) // 64)
                    self._emit(encode(step.text))
                return _DELETED if letter == "c" else None
            case "g" | "x":
                held = self.hold, self.hold_terminator
                if letter == "x":
                    self.hold, self.hold_terminator = space, self.terminator
                self.space, self.terminator = held
            case "h":
                self.hold, self.hold_terminator = space, self.terminator
            case "G":
                self.space = self._joined(proc, space, self.hold)
                self.terminator = self.hold_terminator
            case "H":
                proc.charge(len(self.hold) // 4096)
                self.hold = self._joined(proc, self.hold, space)
            case "P":
                self._emit(space.partition(line_end)[0], line_end)
            case "w":
                self._write(proc, step.text, space + self.terminator)
            case "W":
                self._write(proc, step.text, space.partition(line_end)[0] + line_end)
            case "y":
                proc.charge(2 + len(space) // 16)
                self.space = encode(decode(space).translate(step.table))
            case "z":
                self.space = b""
            case "l":
                proc.charge(len(space) // 2)
                self._emit(_listed(space, self.width if step.number < 0 else step.number))
            case "=":
                self._emit(b"%d\n" % self.number)
            case "F":
                self._emit(encode(self.sources.opened[0].path), line_end)
        return None


def _script(proc: Process, args: Args) -> tuple[str, list[Instruction]]:
    given = [option for option in args.options if option[0] in ("expression", "file")]
    if not given and not args.operands:
        raise UsageError("no script")
    given, texts = given or [("expression", args.operands.pop(0))], []
    for key, value in given:
        try:
            texts.append(decode(proc.read_all(value)) if key == "file" else value)
        except FsError as error:
            raise CommandError(f"couldn't open file {value}: {error}") from None
    script = "\n".join(texts)
    proc.charge(40 + 10 * len(script))
    try:
        return script, parse(script, "regexp-extended" in args, counts_bytes(proc.env.get))
    except ScriptError as error:
        at, index = error.at, 0
        while at > len(texts[index]) + 1 and texts[index + 1 :]:
            at, index = at - len(texts[index]) - 1, index + 1
        read, number = texts[index][:at], sum(key == "expression" for key, _ in given[: index + 1])
        place = f"-e expression #{number}, char {len(encode(read))}: "
        if given[index][0] == "file":
            place = f"file {given[index][1]} line {read.count(chr(10)) + 1}: "
        raise CommandError(f"{place * (error.at >= 0)}{error}") from None


@command(
    "sed",
    "edit text as it goes by",
    usage="[OPTION]... SCRIPT [FILE]...",
    manual="s/old/new/ replaces once in each line, and s/old/new/g everywhere. -n '3p' prints "
    "line 3, '/text/d' deletes lines, and -i 's/\\r$//' repairs Windows line ends.",
    hint="Usage: sed [OPTION]... {{script-only-if-no-other-script}} [input-file]...",
    options=options("""
        -n --quiet --silent  print only what the script asks for
        -e --expression=SCRIPT  add to the script
        -f --file=FILE  add that file to the script
        -E -r --regexp-extended  + ? | ( ) and { } need no backslash
        -i --in-place[=SUFFIX]  change the files, keeping the old ones if there is a suffix
        --follow-symlinks  with -i, change the file that a link points to
        -s --separate  count lines in each file anew
        -z --null-data  lines end with a zero byte
        -l --line-length=N  the width at which the l command wraps
        -u --unbuffered
        lacking: --debug --posix --sandbox
    """),
)
def sed(proc: Process, args: Args) -> Outcome:
    (script, code), backup, written = _script(proc, args), args.get("in-place"), {}
    if backup is not None and not args.operands:
        raise CommandError("no input files", 4)
    for path in dict.fromkeys(step.text for step in code if step.letter in "swW" and step.text):
        try:
            written[path] = proc.open(path, "w")
        except FsError as error:
            raise CommandError(f"couldn't open file {path}: {error}", 4) from None
    line_end = b"\0" if "null-data" in args else b"\n"
    return Sed(
        script,
        extended="regexp-extended" in args,
        sources=Sources(args.operands or ["-"], backup, "follow-symlinks" in args),
        quiet="quiet" in args or script.partition("\n")[0] == "#n",
        separate="separate" in args or backup is not None,
        line_end=line_end,
        hold_terminator=line_end,
        width=count(args.get("line-length") or "70", "line length"),
        written=written,
    )
