"""awk, sed and jq, which run in the sandbox on copies of the files that they name."""

import posixpath
import re
from random import Random
from typing import Final

from simcore.sandbox.child import run_filter
from simcore.sandbox.messages import CPU_SECONDS, MAX_OUTPUT_BYTES, Filter, Filtered
from simcore.shell.command import CommandError, UsageError, command
from simcore.shell.commands.support.reading import afford
from simcore.shell.commands.support.words import options
from simcore.shell.fs import READ, WRITE, Errno, FsError
from simcore.shell.kernel import Process
from simcore.shell.options import Args
from simcore.shell.text import decode, encode

_CALL_FUEL: Final = 700
_MAX_UNNAMED_BYTES: Final = 1 << 20
_AWK_STRING = re.compile(r'(?="([^"\n]{1,255})")')
_SED_FILE = re.compile(r"(?=[rRwW] ([^\n]{1,255})$)", re.MULTILINE)
_ASSIGNMENT = re.compile(r"[A-Za-z_][A-Za-z0-9_]*=")
_AWK_NOISE = re.compile(r'"(?:[^"\\\n]|\\.){0,2000}+"|\b(systime|srand) ?\( ?\)')
_AWK_TIME_NOW = re.compile(r'\bstrftime ?\( ?("[^"\n]{0,200}") ?\)')
_JQ_NOW = re.compile(r"\bnow\b")
_AWK_BRACES = re.compile(r'"(?:[^"\\\n]|\\.){0,2000}+"|\\.|#[^\n]*|[{}]')
_AWK_NO_INPUT = re.compile(r"(?:[\s;]|BEGIN|func(?:tion)?\s++\w++\s*+\([^)]*+\))*+")
_SED_WRITES = re.compile(r"(?:^|[^A-Za-z]|[gpiI])[wW] ")


def _as_text(data: bytes) -> bytes:
    """The filters would replace bytes that are not UTF-8, so those travel as characters."""
    return data if data.isascii() else decode(data).encode()


def _as_bytes(data: bytes) -> bytes:
    return data if data.isascii() else encode(decode(data))


class _Run:
    """Gathers what a filter may need, runs it, and applies what it did."""

    def __init__(self, proc: Process) -> None:
        self.proc = proc
        self.files = proc.files
        self.request = Filter([], cwd=proc.cwd, env=proc.env, user=proc.user, host=proc.host)
        self.request.folders = [proc.cwd, "/tmp"]
        self._copied = 0

    def absolute(self, path: str) -> str:
        return posixpath.normpath(posixpath.join(self.proc.cwd, path))

    def _add(self, path: str, data: bytes) -> None:
        self._copied += len(data)
        afford(self.proc, self._copied if self._copied > MAX_OUTPUT_BYTES else len(data))
        self.request.folders.append(posixpath.dirname(self.absolute(path)))
        self.request.files[self.absolute(path)] = _as_text(data)

    def operand(self, path: str) -> str:
        """Copy in a file that is to be read, and return its name there. Raises `FsError`."""
        data = self.proc.read_all("-" if path == "/dev/stdin" else path)
        if path in ("-", "/dev/stdin"):
            self.request.stdin = _as_text(data)
            return "-"
        name = path.replace("/dev/", "/.dev/", 1) if path.startswith("/dev/") else path
        self._add(name, data)
        return name

    def text_of(self, path: str, complaint: str, status: int) -> str:
        try:
            return decode(self.proc.read_all(path))
        except FsError as error:
            raise CommandError(f"{complaint}: {error}", status) from None

    def offer(self, path: str) -> None:
        """Copy in a file, or make its folder, in case the program means it."""
        self.proc.charge(20)
        inode = self.files.find(path)
        if inode and inode.is_file and self.files.may(inode, READ):
            self._add(path, self.files.read(path))
        for folder in (path, posixpath.dirname(path)):
            if (
                (inode := self.files.find(folder))
                and inode.is_dir
                and not folder.startswith("/dev")
            ):
                self.request.folders.append(self.absolute(folder))

    def offer_named(self, program: str, spelling: re.Pattern[str]) -> None:
        self.proc.charge(len(program))
        for path in dict.fromkeys(spelling.findall(program)):
            self.offer(path.strip())

    def offer_neighbours(self) -> None:
        """A program can compute a name, so it gets the small files of the folders it knows."""
        for folder in dict.fromkeys(self.request.folders):
            inode = self.files.find(folder)
            for name in inode.entries if inode and self.files.may(inode, READ) else ():
                file = self.files.find(f"{folder}/{name}")
                if file and self._copied + file.length < _MAX_UNNAMED_BYTES:
                    self.offer(f"{folder}/{name}")

    def _run(self) -> Filtered:
        self.request.folders = list(dict.fromkeys(self.request.folders))
        result = run_filter(self.request, self.proc.kernel.tape)
        self.proc.charge(_CALL_FUEL + 1000 * min(result.cpu_ms, 1000))
        if result.stopped or b"loop limit" in result.stderr:
            limits = f"{CPU_SECONDS} s of real CPU time, 10 MB of output and 1,000 jumps a line"
            raise CommandError(f"stopped: the simulator allows {limits}", 2)
        return result

    def finish(self, argv: list[str], in_place: bool = False) -> int:
        proc, files = self.proc, self.files
        self.request.argv = argv
        result = self._run()
        # It may have meant to add to a file that it was not given.
        if unseen := [p for p in result.written if p not in self.request.files and files.find(p)]:
            for path in unseen:
                self.offer(path)
            result = self._run()
        status = result.status
        proc.write(_as_bytes(result.stdout))
        complaints = decode(result.stderr).replace("Bashkit", "the simulator")
        proc.warn(complaints.replace(" exceeded\n", " exceeded: a limit of the simulator\n"))
        for path, data in result.written.items():
            try:
                inode = files.find(path)
                if inode and in_place and not files.may(inode, WRITE):
                    files.unlink(path)
                if inode and not files.may(inode, READ):
                    raise FsError(Errno.EACCES)
                files.write(path, _as_bytes(data), mode=inode.mode if inode else None)
            except FsError as error:
                proc.error(f"cannot write to {path}: {error}")
                status = 4 if argv[0] == "sed" else 2
        return status


def _spelt(args: Args, *omitted: str) -> list[str]:
    words = []
    for key, value in args.options:
        if key not in omitted:
            words.append(
                f"-{key}{value}" if len(key) == 1 else f"--{key}" + f"={value}" * bool(value)
            )
    return words


def grep_in_sandbox(
    proc: Process, args: Args, patterns: list[str], paths: list[str], named: bool
) -> int:
    run, names, status = _Run(proc), [], 0
    for path in paths or ["-"]:
        try:
            names.append(run.operand(path))
        except FsError as error:
            if "no-messages" not in args:
                proc.error(f"{path}: {error}")
            status = 2
    words = _spelt(
        args, "regexp", "file", "recursive", "color", "include", "exclude", "exclude-dir"
    )
    words += ["-H" if named else "-h", *(word for text in patterns for word in ("-e", text))]
    return max(status, run.finish(["grep", *words, *(names if paths else [])])) if names else status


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
        -s --separate  count lines in each file anew
        -z --null-data  lines end with a zero byte
        -u --unbuffered
        --posix
    """),
)
def sed(proc: Process, args: Args) -> int:
    run, paths, status = _Run(proc), args.operands, 0
    scripts = [
        value if key == "expression" else run.text_of(value, f"couldn't open file {value}", 1)
        for key, value in args.options
        if key in ("expression", "file")
    ]
    if not scripts and not paths:
        raise UsageError("no script")
    if not scripts:
        scripts, paths = paths[:1], paths[1:]
    in_place = "in-place" in args
    if in_place and not paths:
        raise CommandError("no input files")
    names = []
    for path in paths or ["-"]:
        try:
            names.append(run.operand(path))
        except FsError as error:
            is_dir = error.errno is Errno.EISDIR
            what = "read error on" if is_dir else "can't read"
            proc.error(f"{what} {path}: {error}")
            status = 4 if is_dir else 2
    run.offer_named("\n".join(scripts), _SED_FILE)
    run.request.writes_files = in_place or any(map(_SED_WRITES.search, scripts))
    words = _spelt(args, "expression", "file", "unbuffered", "posix")
    words += [word for script in scripts for word in ("-e", script)]
    if not names:
        return status
    return run.finish(["sed", *words, *(["--", *names] if paths else [])], in_place) or status


def _awk_reads_input(program: str) -> bool:
    outside, depth, at = [], 0, 0
    for token in _AWK_BRACES.finditer(program):
        if not depth:
            outside.append(program[at : token.start()])
            if token[0] == "{" and not outside[-1].rstrip().endswith(("BEGIN", ")")):
                return True
        depth += (token[0] == "{") - (token[0] == "}")
        at = token.end()
    bare = "".join(outside) + program[at:]
    plain_getline = re.search(r"(?<!\|)(?<!\| )getline(?! *+[\w\[\]$]*+ *+<)", program)
    return bool(plain_getline) or not _AWK_NO_INPUT.fullmatch(bare)


@command(
    "awk",
    "run a small program on each line, split into fields",
    usage="[-F SEPARATOR] [-v NAME=VALUE]... PROGRAM [FILE]...",
    manual="'{print $2}' prints the second field of each line, 'NR > 1' skips a heading, and "
    "'{sum += $1} END {print sum}' adds up a column. system() and pipes inside the program "
    "reach only a few text tools, not Slurm's commands.",
    aliases=("gawk", "mawk"),
    in_order=True,
    usage_status=2,
    options=options("""
        -F --field-separator=SEPARATOR  what separates fields, if not blanks
        -v --assign=NAME=VALUE  set a variable first
        -f --file=FILE  read the program from a file
    """),
)
def awk(proc: Process, args: Args) -> int:
    run, operands = _Run(proc), args.operands
    sources = [
        run.text_of(path, f"fatal: cannot open source file `{path}' for reading", 2)
        for path in args.all("file")
    ]
    if not sources and not operands:
        raise UsageError("no program")
    program, operands = ("\n".join(sources), operands) if sources else (operands[0], operands[1:])
    proc.charge(len(program))
    names, reads = [], _awk_reads_input(program)
    for word in operands:
        try:
            names.append(word if _ASSIGNMENT.match(word) or not reads else run.operand(word))
        except FsError as error:
            if error.errno is Errno.EISDIR:
                proc.error(f"warning: command line argument `{word}' is a directory: skipped")
            elif error.errno is Errno.ENOENT:
                names.append(word)
            else:
                raise CommandError(
                    f"fatal: cannot open file `{word}' for reading: {error}", 2
                ) from None
    if (reads and all(map(_ASSIGNMENT.match, operands))) or '"/dev/stdin"' in program:
        run.operand("-")
    # The sandbox must not see the real clock, nor draw seeds from it.
    seed = Random(f"{proc.kernel.seed}:awk:{proc.now // 1000}").randrange(1 << 31)
    stand_ins = {"systime": f"({proc.now // 1000})", "srand": f"srand({seed})"}
    program = _AWK_TIME_NOW.sub(r"strftime(\1, systime())", program)
    program = _AWK_NOISE.sub(lambda found: stand_ins.get(found[1], found[0]), program)
    run.request.runs_commands = "system" in program or "|" in program
    run.request.writes_files = run.request.runs_commands or (">" in program and "print" in program)
    if run.request.writes_files or "getline" in program:
        run.offer_named(program, _AWK_STRING)
        for word in args.all("assign") + operands:
            run.offer(word.partition("=")[2] or word)
    if "getline" in program:
        run.offer_neighbours()
    words = [word for value in args.all("assign") for word in ("-v", value)]
    if "field-separator" in args:
        words += ["-F", args["field-separator"]]
    return run.finish(["awk", *words, "--", program, *names])


_JQ_PAIRS = ("--arg", "--argjson", "--slurpfile", "--rawfile")


@command(
    "jq",
    "pick out and reshape JSON",
    usage="[OPTION]... FILTER [FILE]...",
    manual="For example: squeue --json | jq -r '.jobs[].name'",
    raw=True,
    options=options("""
        -r --raw-output  print strings without quotes
        -c --compact-output  one line for each result
        -n --null-input  read no input
        -s --slurp  read all inputs as one array
        -S --sort-keys  sort the keys of objects
        -e --exit-status  fail if the last result is false or null
        --arg=NAME VALUE  set $NAME to a string
        --argjson=NAME JSON  set $NAME to any value
    """),
)
def jq(proc: Process, args: Args) -> int:
    run, words, rest = _Run(proc), list[str](), args.operands[::-1]
    positionals, reads_stdin = 0, True
    while rest:
        word = rest.pop()
        if word.startswith("-") and word != "-":
            values = [
                rest.pop()
                for _ in range(min(len(rest), 2 * (word in _JQ_PAIRS) + (word == "--indent")))
            ]
            words += [word, *values]
            if word.endswith("file") or word == "-f":
                run.offer(values[-1] if values else "".join(rest[-1:]))
            reads_stdin &= word not in ("--null-input", "--version") and (
                word[1] == "-" or "n" not in word
            )
            continue
        positionals += 1
        if positionals == 1 and _JQ_NOW.search(word) and "-f" not in words:
            word = f"def now: {proc.now / 1000}; {word}"
        if positionals == 1 or "--args" in words:
            words.append(word)
            continue
        try:
            words.append(run.operand(word))
        except FsError as error:
            raise CommandError(f"error: Could not open file {word}: {error}", 2) from None
        reads_stdin = False
    if reads_stdin or (
        not proc.isatty(0) and positionals == 1 and any("input" in w for w in words if w[:1] != "-")
    ):
        run.operand("-")
    return run.finish(["jq", *words])
