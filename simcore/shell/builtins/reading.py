"""`read`, `mapfile` and `getopts`."""

import re

from simcore.shell.bash.builtin import BuiltinError, as_integer, builtin, number, parse_flags
from simcore.shell.bash.errors import Suspend
from simcore.shell.bash.fields import delimiter_of
from simcore.shell.bash.input import read_record
from simcore.shell.bash.state import Shell
from simcore.shell.bash.variables import MAX_VALUE, Elements
from simcore.shell.bash.words import NAME
from simcore.shell.builtins.declaring import assign_reference
from simcore.shell.command import AGAIN, Wait
from simcore.shell.kernel.meters import TURN
from simcore.shell.kernel.process import OverLimit
from simcore.shell.options import Args
from simcore.shell.text import decode, encode
from simcore.units import SECOND

_SECONDS = re.compile(r"[0-9]{1,9}(\.[0-9]*)?|\.[0-9]+")
_ESCAPE = re.compile(r"\\(.?)", re.DOTALL)


def _descriptor(sh: Shell, args: Args) -> int:
    fd = number(args["u"], "invalid file descriptor specification") if "u" in args else 0
    if fd not in sh.proc.fds and "u" in args:
        raise BuiltinError(f"{fd}: invalid file descriptor: Bad file descriptor")
    return fd


def _delimiter(args: Args) -> bytes:
    return (encode(args["d"])[:1] or b"\0") if "d" in args else b"\n"


def _split(sh: Shell, line: str, raw: bool, count: int | None) -> list[str]:
    """At most `count` fields, the last of which takes the rest of the line."""
    mask = line
    if not raw and "\\" in line:
        line = _ESCAPE.sub(lambda found: "" if found[1] == "\n" else found[1], mask)
        mask = _ESCAPE.sub(lambda found: "" if found[1] in "\n" else "\0", mask)
    if count == 0:
        return [line]
    separators = sh.separators()
    white = "".join(char for char in separators if char in " \t\n")
    at, end = len(mask) - len(mask.lstrip(white)), len(mask.rstrip(white))
    search, fields = delimiter_of(separators).search, list[str]()
    while at < end:
        gap = search(mask, at, end)
        if not gap or (len(fields) + 1 == count and gap.end() < end):
            return [*fields, line[at:end]]
        fields.append(line[at : gap.start()])
        at = gap.end()
    return fields


@builtin(
    "read [-ers] [-a array] [-d delim] [-i text] [-n nchars] [-N nchars] [-p prompt] "
    "[-t timeout] [-u fd] [name ...]",
    "Read a line and split it into variables. -r keeps backslashes, and -p shows a prompt.",
)
def read(sh: Shell, words: list[str]) -> int:
    args, proc, frame = parse_flags(words, "ersa:d:i:n:N:p:t:u:"), sh.proc, sh.frame
    fd, limit, raw = _descriptor(sh, args), args.last_of("n", "N"), "r" in args
    count = number(args[limit], "invalid number") if limit else None
    if "t" in args and frame.deadline is None:
        if not _SECONDS.fullmatch(args["t"]):
            raise BuiltinError(f"{args['t']}: invalid timeout specification")
        if not float(args["t"]):
            return int(not proc.kernel.readable(proc, fd))
        frame.deadline = proc.now + round(float(args["t"]) * SECOND)
    if proc.isatty(fd):
        if "e" in args and "i" in args:
            raise BuiltinError("-i: the simulator does not support this option", 2)
        proc.prompt, proc.silent = (args.get("p") or "")[:2000], "s" in args
    delimiter = b"" if limit == "N" else _delimiter(args)
    data, status = read_record(sh, fd, delimiter, raw, count)
    if limit and proc.isatty(fd) and proc.terminal.echoed:
        # The browser sends whole lines: the Enter after "y" is not the next command.
        proc.read(fd, delimiter=b"\n")
    line, names = decode(data.replace(b"\0", b"")), args.operands
    sh.charge(12 + len(line) // 8)
    if "a" in args:
        sh.assign_list(_array_name(args["a"]), _split(sh, line, raw, None))
        return status
    fields = _split(sh, line, raw, 0 if limit == "N" else len(names))
    for index, name in enumerate(names or ["REPLY"]):
        assign_reference(sh, name, fields[index] if index < len(fields) else "")
    return status


def _array_name(name: str) -> str:
    if not NAME.fullmatch(name):
        raise BuiltinError(f"`{name}': not a valid identifier")
    return name


_MAPFILE_CHUNK = 8192
_MAPFILE = " [-d delim] [-n count] [-O origin] [-s count] [-t] [-u fd] [array]"


@builtin("readarray" + _MAPFILE, "Read lines into an array. -t drops their newlines.")
@builtin("mapfile" + _MAPFILE, "Read lines into an array. -t drops their newlines.")
def mapfile(sh: Shell, words: list[str]) -> int:
    args, proc, frame = parse_flags(words, "C:c:d:n:O:s:tu:"), sh.proc, sh.frame
    if "C" in args:
        raise BuiltinError("-C: the simulator does not support this option", 2)
    name = _array_name(args.operands[0] if args.operands else "MAPFILE")
    fd, delimiter = _descriptor(sh, args), _delimiter(args)
    count, skip, origin = (
        max(number(args.get(key) or "0", "invalid line count"), 0) for key in "nsO"
    )
    if frame.lines_read is None:
        sh.assign_elements(name, [], append="O" in args)
        frame.lines_read = 0
        # Earlier releases gathered all the input first.
        frame.partial_input += proc.gathered.pop(proc.fds.get(fd, -1), b"")
    while not count or frame.lines_read < skip + count:
        if proc.kernel.step_fuel > TURN:
            raise Suspend(AGAIN)
        # With a count, the lines after the last are left for the next command.
        size = max(_MAPFILE_CHUNK, len(frame.partial_input) // 8)
        if (chunk := proc.read(fd, size, delimiter if count else b"")) is None:
            raise Suspend(Wait(read=(fd,)))
        data = frame.partial_input + chunk
        if len(data) > MAX_VALUE:
            raise OverLimit(f"a value of more than {MAX_VALUE >> 20} MB")
        proc.charge(3 + len(data) // 2048)
        *lines, frame.partial_input = data.split(delimiter)
        lines = [line + delimiter * ("t" not in args) for line in lines]
        if not chunk and frame.partial_input:
            lines.append(frame.partial_input)
        elements: Elements = [
            (str(origin + index), False, decode(line.partition(b"\0")[0]))
            for index, line in enumerate(lines, frame.lines_read - skip)
            if index >= 0
        ]
        sh.assign_elements(name, elements, append=True)
        frame.lines_read += len(lines)
        if not chunk:
            break
    frame.partial_input, frame.lines_read = b"", None
    return 0


@builtin(
    "getopts optstring name [arg ...]", "Put the next option in NAME, and its value in OPTARG."
)
def getopts(sh: Shell, words: list[str]) -> int:
    if len(words) < 2:
        raise BuiltinError("", 2, show_usage=True)
    letters, name, *given = words
    given, quiet = given or sh.args, letters.startswith(":")
    index = max(as_integer(sh.get("OPTIND") or "") or 1, 1)
    word = given[index - 1] if index <= len(given) else ""
    sh.unset("OPTARG")
    if word in ("-", "--") or not word.startswith("-"):
        sh.assign("OPTIND", str(min(index + (word == "--"), len(given) + 1)))
        assign_reference(sh, name, "?")
        sh.option_place = (0, 1)
        return 1
    offset = (
        sh.option_place[1] if sh.option_place[0] == index and sh.option_place[1] < len(word) else 1
    )
    letter, rest, value, problem = word[offset], word[offset + 1 :], None, ""
    if letter == ":" or letter not in letters:
        problem = "illegal option"
    elif letter + ":" in letters:
        if rest:
            value, rest = rest, ""
        elif index < len(given):
            value, index = given[index], index + 1
        else:
            problem = "option requires an argument"
    sh.option_place = (index, offset + 1) if rest else (0, 1)
    sh.assign("OPTIND", str(index + (not rest)))
    if problem and quiet:
        value = letter
    elif problem and sh.get("OPTERR") != "0":
        sh.proc.warn(f"{sh.name}: {problem} -- {letter}\n")
    if value is not None:
        sh.assign("OPTARG", value)
    missing_value = quiet and problem.startswith("option")
    assign_reference(sh, name, ":" if missing_value else "?" if problem else letter)
    return 0
