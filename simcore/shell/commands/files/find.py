"""find."""

import re
from functools import lru_cache

from simcore.shell.clock import format_time, millis, moment, zone_named
from simcore.shell.command import AGAIN, CommandError, Outcome, Progress, Task, Wait
from simcore.shell.commands.files.find_syntax import AMOUNT, Expression, Node
from simcore.shell.commands.support.date_input import parse_date
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.commands.support.walking import base_name, dir_name, disk_usage, join, link_count
from simcore.shell.commands.support.words import curly
from simcore.shell.escapes import expand_escapes
from simcore.shell.fs import EXECUTE, READ, WRITE, FsError, Inode
from simcore.shell.fs.modes import apply_mode, mode_text
from simcore.shell.kernel import Process
from simcore.shell.options import Args
from simcore.shell.patterns import matches
from simcore.shell.regex import RegexError, compile_posix
from simcore.shell.text import encode
from simcore.units import DAY, MINUTE

_expression = lru_cache(maxsize=16)(Expression)
_SIZE_UNITS = {"c": 1, "w": 2, "b": 512, "": 512, "k": 1 << 10, "M": 1 << 20, "G": 1 << 30}
_ACCESS = {"-readable": READ, "-writable": WRITE, "-executable": EXECUTE}
_PRINTS = {
    "-print": "%p\n",
    "-print0": "%p\0",
    "-ls": "%9i %6k %M %3n %-8u %-8g %8s %Tb %Te %TR %p\n",
}
_DIRECTIVE = re.compile(r"%(-?)([0-9]{0,3})([TAC].|.)", re.DOTALL)
_TIME_FORMATS = {"@": "%s.%N0", "+": "%F+%T.%N0", "S": "%S.%N0", "T": "%T.%N0"}


def _compare(text: str, value: float) -> bool:
    amount = AMOUNT.fullmatch(text)
    assert amount
    wanted = float(amount[2])
    return value > wanted if amount[1] == "+" else value < wanted if amount[1] else value == wanted


def _has_mode(text: str, mode: int) -> bool:
    wanted = apply_mode(text.lstrip("-/"), 0, False, 0)
    if wanted is None:
        raise CommandError(f"invalid mode {curly(text)}")
    if text[0] == "/":
        return bool(mode & wanted) or not wanted
    return (mode & wanted if text[0] == "-" else mode) == wanted


def _is_newer(proc: Process, name: str, value: str, inode: Inode) -> bool:
    if name == "-newermt":
        when = parse_date(value, moment(proc.now))
        if when is None:
            raise CommandError(
                f"I cannot figure out how to interpret {curly(value)} as a date or time"
            )
        return inode.mtime > millis(when)
    try:
        other = proc.files.stat(value)
    except FsError as error:
        raise CommandError(f"{curly(value)}: {error}") from None
    return inode.is_newer_than(other)


def _test(proc: Process, expression: Expression, node: Node, path: str, inode: Inode) -> bool:
    name, value = node.name, "".join(node.words)
    match name:
        case "-name" | "-iname":
            return matches(value, base_name(path), name == "-iname")
        case "-path" | "-ipath" | "-wholename":
            return matches(value, path, name == "-ipath")
        case "-regex" | "-iregex":
            dialect = "".join(expression.primaries.get("-regextype", ()))
            extended = "extended" in dialect or "egrep" in dialect
            pattern = value if dialect else re.sub(r"(?<!\\)([+?])", r"\\\1", value)
            try:
                regex = compile_posix(pattern, extended=extended, ignore_case=name == "-iregex")
            except RegexError as error:
                raise CommandError(
                    f"failed to compile regular expression '{value}': {error}"
                ) from None
            return regex.matches_whole(encode(path), proc.charge)
        case "-lname":
            return inode.is_link and matches(value, inode.target)
        case "-samefile":
            return inode is proc.files.find(value, follow=False)
        case "-xtype":
            return (proc.files.find(path) or inode).kind in value
        case "-type":
            return inode.kind in value
        case "-empty":
            return (
                not (inode.entries or inode.source)
                if inode.is_dir
                else inode.is_file and not inode.size
            )
        case "-size":
            return _compare(value, -(-inode.size // _SIZE_UNITS[value.lstrip("+-.0123456789")]))
        case "-links":
            return _compare(value, link_count(proc, inode))
        case "-mtime" | "-ctime" | "-atime":
            return _compare(value, (proc.now - inode.time(name[1])) // DAY)
        case "-mmin" | "-cmin" | "-amin":
            age = (proc.now - inode.time(name[1])) / MINUTE
            return _compare(value, age if value[0] in "+-" else age // 1 + 1)
        case "-perm":
            return _has_mode(value, inode.mode)
        case "-user" | "-group":
            return inode.owner == value
        case "-newer" | "-newermt":
            return _is_newer(proc, name, value, inode)
    return proc.files.may(inode, _ACCESS[name]) if name in _ACCESS else name != "-false"


def _fill(proc: Process, template: str, path: str, depth: int, inode: Inode) -> str:
    def expand(found: re.Match[str]) -> str:
        key, width = found[3], int(found[2] or 0)
        proc.charge(8 + (width + len(path)) // 16)
        if key in "bDFGHSUYZ":
            raise CommandError(f"the simulator does not support the directive '%{key}'")
        if key[1:] or key in "act":
            time = inode.time(key[0].lower())
            pattern = _TIME_FORMATS.get(key[1:], f"%{key[1:]}" if key[1:] else "%a %b %e %T.%N0 %Y")
            value: object = format_time(pattern, moment(time, zone_named(proc.env.get("TZ", ""))))
        elif key in "nM":
            value = link_count(proc, inode) if key == "n" else mode_text(inode)
        else:
            value = {
                "p": path, "f": base_name(path), "h": dir_name(path), "d": depth, "s": inode.size,
                "P": "/".join(path.split("/")[-depth:]) if depth else "", "y": inode.kind,
                "k": disk_usage(inode) // 1024, "m": f"{inode.mode:o}", "l": inode.target,
                "u": inode.owner, "g": inode.owner, "i": abs(inode.number) % 10**7, "%": "%",
            }.get(key, found[0])  # fmt: skip
        return f"{value!s:{'<' if found[1] else '>'}{width}}"

    return path + template[2] if template in ("%p\n", "%p\0") else _DIRECTIVE.sub(expand, template)


class _ChildStartedError(Exception):
    pass


class Find(Task, tag="find"):
    """After each -exec the file's expression is gone through again, with `answers` so far."""

    words: tuple[str, ...]
    follow: bool
    pending: list[tuple[str, int, bool]]
    """Each path, its depth, and whether its contents have been queued."""
    removed: Inode | None = None
    """Stands in for the present file, should an -exec remove it."""
    answers: list[bool] = []
    position: int = 0
    pruned: bool = False
    quitting: bool = False
    child: int = 0
    batches: list[tuple[tuple[str, ...], list[str]]] = []
    status: int = 0
    follow_roots: bool = False
    disk: str = ""
    """Where the current starting point lies, for -xdev."""

    def _fail(self, proc: Process, message: str) -> bool:
        proc.error(message)
        self.status = 1
        return False

    def _spawn(self, proc: Process, argv: list[str], cwd: str | None = None) -> bool:
        try:
            self.child = proc.spawn(argv, cwd=cwd)
        except FsError as error:
            proc.error(f"{curly(argv[0])}: {error}")
            return False
        raise _ChildStartedError

    def _execute(self, proc: Process, node: Node, path: str) -> bool:
        if node.words[-1] == "+" and node.name == "-exec":
            if node.words not in dict(self.batches):
                self.batches.append((node.words, []))
            dict(self.batches)[node.words].append(path)
            return True
        cwd = None
        if node.name == "-execdir":
            cwd, path = proc.files.realpath(dir_name(path)), f"./{base_name(path)}"
        proc.charge(sum(word.count("{}") for word in node.words) * len(path) // 8)
        return self._spawn(proc, [word.replace("{}", path) for word in node.words[:-1]], cwd)

    def _primary(self, proc: Process, node: Node, inode: Inode) -> bool:
        path, depth, _ = self.pending[-1]
        if node.name in _PRINTS or node.name == "-printf":
            template = _PRINTS.get(node.name) or expand_escapes(node.words[0])[0]
            proc.write(_fill(proc, template, path, depth, inode))
        elif node.name in ("-exec", "-execdir"):
            return self._execute(proc, node, path)
        elif node.name == "-delete" and path != ".":
            try:
                (proc.files.rmdir if inode.is_dir else proc.files.unlink)(path)
            except FsError as error:
                return self._fail(proc, f"cannot delete {curly(path)}: {error}")
        self.pruned |= node.name == "-prune"
        self.quitting |= node.name == "-quit"
        return _test(proc, _expression(self.words), node, path, inode)

    def _holds(self, proc: Process, node: Node, inode: Inode) -> bool:
        results = (self._holds(proc, operand, inode) for operand in node.operands)
        if node.operands:
            return any(results) if node.name == "-o" else all(results) != (node.name == "!")
        proc.charge(6)
        if self.position == len(self.answers):
            self.answers.append(not self.quitting and self._primary(proc, node, inode))
        self.position += 1
        return self.answers[self.position - 1]

    def _queue_contents(self, proc: Process, path: str, depth: int) -> None:
        try:
            names = proc.files.listdir(path)
        except FsError as error:
            self._fail(proc, f"{curly(path)}: {error}")
        else:
            self.pending += [(join(path, name), depth + 1, False) for name in reversed(names)]

    def _is_loop(self, proc: Process, path: str, depth: int, inode: Inode) -> bool:
        above = path
        for _ in range(depth):
            above = dir_name(above)
            proc.charge(20)
            if proc.files.find(above) is inode:
                same = f"is part of the same file system loop as {curly(above)}"
                return not self._fail(proc, f"File system loop detected; {curly(path)} {same}.")
        return False

    def _visit(self, proc: Process) -> None:
        expression, files = _expression(self.words), proc.files
        path, depth, queued = self.pending[-1]
        proc.charge(20)
        follows = self.follow or (self.follow_roots and not depth)
        try:
            inode = (files.find(path) if follows else None) or files.stat(path, follow=False)
        except FsError as error:
            if not (self.answers and self.removed):
                self._fail(proc, f"{curly(path)}: {error}")
                self.pending.pop()
                return
            inode = self.removed
        descends = inode.is_dir and depth < expression.depths["-maxdepth"] and not queued
        self.disk = self.disk if depth else inode.area
        descends &= inode.area == self.disk or not {"-xdev", "-mount"} & {*expression.primaries}
        if (
            descends
            and self.follow
            and not self.answers
            and self._is_loop(proc, path, depth, inode)
        ):
            self.pending.pop()
            return
        if descends and expression.contents_first:
            self.pending[-1] = path, depth, True
            self._queue_contents(proc, path, depth)
            return
        self.position, self.removed = 0, Inode(0, inode.kind, inode.mode, inode.owner, inode.mtime)
        if depth >= expression.depths["-mindepth"]:
            self._holds(proc, expression.root, inode)
        self.pending.pop()
        if descends and not self.pruned:
            self._queue_contents(proc, path, depth)
        self.answers, self.pruned = [], False
        if self.quitting:
            self.pending = []

    def step(self, proc: Process) -> Progress:
        if self.child:
            ended = proc.reap(self.child)
            if ended is None:
                return Wait(child=True)
            self.child = 0
            self.answers.append(ended.status == 0)
            self.status |= int(not self.pending and ended.status != 0)
        try:
            while self.pending:
                self._visit(proc)
                if proc.kernel.step_fuel > 5000:
                    return AGAIN
            while self.batches:
                words, paths = self.batches.pop(0)
                self.status |= not self._spawn(proc, [*words[:-2], *paths])
        except _ChildStartedError:
            return Wait(child=True)
        return self.status


@command(
    "find",
    "search folders for files",
    usage="[-L] [FOLDER]... [EXPRESSION]",
    manual="Tests: -name and -iname 'GLOB', -path, -regex, -type f|d|l, -size +1M, -empty, "
    "-mmin -10, -mtime +7, -newer FILE, -perm, -user. Join them with -o, ! and \\( \\). Limits: "
    "-maxdepth N, -mindepth N, -prune. Actions: -print, -print0, -printf FORMAT, -ls, -delete, "
    "-exec COMMAND {} \\; and -exec COMMAND {} +.\n\n"
    "For example: find . -name 'slurm-*.out' -empty -delete",
    operands="folder",
    options=options("-L  follow symbolic links\n-H  follow those among the FOLDERs"),
    raw=True,
)
def find(proc: Process, args: Args) -> Outcome:
    words, follow, roots = args.operands[::-1], "-follow" in args.operands, []
    links = "-P"
    while words and words[-1] in ("-L", "-P", "-H"):
        links = words.pop()
    while words and not words[-1].startswith("-") and words[-1] not in ("(", "!"):
        roots.append(words.pop())
    pending = [(root, 0, False) for root in reversed(roots or ["."])]
    task = Find(
        tuple(reversed(words)), follow or links == "-L", pending, follow_roots=links == "-H"
    )
    _expression(task.words)
    return task
