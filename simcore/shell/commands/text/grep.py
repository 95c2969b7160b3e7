"""grep. Perl's patterns (-P) are matched in the sandbox."""

import re
from collections.abc import Iterator
from functools import lru_cache

from simcore.shell.backtracking import TOKEN
from simcore.shell.command import CommandError, Outcome, Progress
from simcore.shell.commands.support.declaring import command, options, supported
from simcore.shell.commands.support.reading import Reader, lines_of, split_lines
from simcore.shell.commands.support.walking import base_name, walk
from simcore.shell.commands.support.words import HUGE, value_of, wants_colour
from simcore.shell.fs import FsError
from simcore.shell.kernel import Process
from simcore.shell.locales import counts_bytes
from simcore.shell.options import Args, OptionError, OptionParser
from simcore.shell.patterns import matches
from simcore.shell.regex import (
    Regex,
    RegexError,
    compile_translated,
    literal,
    translate,
    whole_word,
)
from simcore.shell.text import encode

_OPTIONS = options("""
    -E --extended-regexp  + ? | ( ) and { } need no backslash
    -F --fixed-strings  the patterns are plain text
    -P --perl-regexp  the patterns are Perl's
    -G --basic-regexp
    -e --regexp=PATTERN  a pattern; give it several times to match any
    -f --file=FILE  read patterns, one a line
    -i -y --ignore-case  capitals and small letters are the same
    -v --invert-match  select the lines that do not match
    -w --word-regexp  match whole words only
    -x --line-regexp  match whole lines only
    -c --count  print how many lines match
    -l --files-with-matches  print the names of files that match
    -L --files-without-match  print the names of files that do not
    -o --only-matching  print each match alone
    -q --quiet --silent  print nothing; the exit status tells
    -s --no-messages  say nothing of files that cannot be read
    -m --max-count=N  stop after N matching lines
    -n --line-number  start each line with its number
    -b --byte-offset  start each line with its position
    -H --with-filename  start each line with its file
    -h --no-filename  never do
    -A --after-context=N  also print N lines after a match
    -B --before-context=N  also print N lines before it
    -C --context=N  both
    -r --recursive  search everything inside folders
    -R --dereference-recursive  the same, following every symbolic link
    --include=GLOB  search only such files
    --exclude=GLOB  leave out such files
    --exclude-dir=GLOB  leave out such folders
    -a --text  treat binary files as text
    -I  pass over binary files
    -Z --null  end file names with a zero byte
    --color --colour[=WHEN]  always, never or auto
    --no-group-separator  print no -- between groups of lines
    --group-separator=TEXT  print this there
    -z --null-data  lines end with a zero byte
    -U --binary
    lacking: -d -D -T --binary-files --directories --exclude-from
    --label=NAME  call standard input this
    --line-buffered
""")
_PARSER = OptionParser(_OPTIONS)
_SYNOPSIS = "Usage: grep [OPTION]... PATTERNS [FILE]...\nTry 'grep --help' for more information."
_DIALECTS = ("extended-regexp", "fixed-strings", "perl-regexp", "basic-regexp")
_SILENT = frozenset({"quiet", "files-with-matches", "files-without-match"})
_BARE_CLASS = re.compile(r"^[^\[]*+(?<!\\)\[:[a-z]++:\]")


class Grep(Reader, tag="grep"):
    source: str
    flags: list[str]
    before: int
    after: int
    most: int
    separator: bytes
    number: int = 0
    offset: int = 0
    matched: int = 0
    any_matched: bool = False
    is_binary: bool = False
    recent: list[tuple[int, int, bytes]] = []
    after_left: int = 0
    last_printed: int | None = None
    label: str = ""

    @property
    def name(self) -> str:
        return (self.label or "(standard input)") if self.path == "-" else self.path

    def failed(self, proc: Process, error: FsError) -> None:
        if "no-messages" not in self.flags:
            proc.error(f"{self.name}: {error}")
        self.status = 2

    def begin(self, proc: Process) -> bool:
        self.number = self.offset = self.matched = self.after_left = 0
        self.recent, self.is_binary = [], False
        self.last_printed = None if self.last_printed is None else -1
        source, sink = proc.open_file(self.fd), proc.open_file(1)
        prints = not _SILENT & {*self.flags} and "count" not in self.flags
        if prints and source and sink and source.handle.inode == sink.handle.inode:
            proc.error(f"{self.name}: input file is also the output")
            self.status = 2
            return False
        return not (self.any_matched and "quiet" in self.flags)

    def _paint(self, text: bytes, colour: bytes) -> bytes:
        return b"\x1b[%bm\x1b[K%b\x1b[m\x1b[K" % (colour, text) if "color" in self.flags else text

    def _label(self, mark: bytes, number: int = 0, offset: int = 0) -> bytes:
        label, mark = b"", self._paint(mark, b"36")
        if "with-filename" in self.flags:
            label = self._paint(encode(self.name), b"35") + (
                b"\0" if "null" in self.flags else mark
            )
        if number and "line-number" in self.flags:
            label += self._paint(b"%d" % number, b"32") + mark
        if number and "byte-offset" in self.flags:
            label += self._paint(b"%d" % offset, b"32") + mark
        return label

    def _spans(self, proc: Process, regex: Regex, line: bytes) -> Iterator[tuple[int, int]]:
        at = 0
        while at <= len(line) and (found := regex.search(line, proc.charge, at)):
            start, end = found.span("word-regexp" in self.flags)
            at = max(end, at + 1)
            if end > start:
                yield start, end

    def _selected(self, proc: Process, regex: Regex, line: bytes) -> Iterator[bytes]:
        flags = self.flags
        if "only-matching" in flags:
            for start, end in self._spans(proc, regex, line):
                label = self._label(b":", self.number, self.offset + start)
                yield label + self._paint(line[start:end], b"01;31")
            return
        parts, at = [self._label(b":", self.number, self.offset)], 0
        for start, end in self._spans(proc, regex, line) if "color" in flags else ():
            parts += [line[at:start], self._paint(line[start:end], b"01;31")]
            at = end
        yield b"".join(parts) + line[at:]

    def _with_context(self, proc: Process, regex: Regex, line: bytes) -> list[bytes]:
        lines = [self._label(b"-", *place) + text for *place, text in self.recent]
        is_apart = self.last_printed not in (None, self.number - len(lines) - 1)
        if is_apart and "context" in self.flags and "no-group-separator" not in self.flags:
            lines.insert(0, self._paint(self.separator, b"36"))
        self.recent, self.after_left, self.last_printed = [], self.after, self.number
        return [*lines, *self._selected(proc, regex, line)]

    def take(self, proc: Process, data: bytes) -> bool:
        flags, output = self.flags, []
        regex = compile_translated(self.source, "ignore-case" in flags, counts_bytes(proc.env.get))
        self.is_binary |= b"\0" in data and "text" not in flags and "null-data" not in flags
        if self.is_binary and "I" in flags:
            return False
        proc.charge(data.count(self.line_end))
        inverted, is_silent = "invert-match" in flags, not _SILENT.isdisjoint(flags)
        prints = not (is_silent or self.is_binary or "count" in flags)
        for line in split_lines(data, self.line_end):
            self.number += 1
            if self.matched < self.most and (regex.search(line, proc.charge) is None) == inverted:
                self.matched += 1
                self.any_matched = True
                if prints:
                    output += self._with_context(proc, regex, line)
                elif is_silent or "count" not in flags:
                    return False
            elif self.after_left:
                output.append(self._label(b"-", self.number, self.offset) + line)
                self.after_left, self.last_printed = self.after_left - 1, self.number
            elif self.before:
                self.recent.append((self.number, self.offset, line))
                del self.recent[: -self.before]
            self.offset += len(line) + 1
        proc.write(self.line_end.join([*output, b""]))
        return self.matched < self.most or self.after_left > 0

    def end(self, proc: Process) -> None:
        flags = self.flags
        if _SILENT.isdisjoint(flags):
            if "count" in flags:
                proc.write(self._label(b":") + b"%d\n" % self.matched)
            elif self.matched and self.is_binary:
                proc.error(f"{self.name}: binary file matches")
        elif "quiet" not in flags and ("files-with-matches" in flags) == bool(self.matched):
            proc.write(
                self._paint(encode(self.name), b"35") + (b"\0" if "null" in flags else b"\n")
            )

    def finish(self, proc: Process) -> Progress:
        if self.any_matched and "quiet" in self.flags:
            return 0
        return self.status or int(not self.any_matched)


@lru_cache(maxsize=64)
def _source(patterns: tuple[str, ...], dialect: str | None, extent: str | None) -> str:
    parts, groups = [], int(bool(extent))
    for text in patterns:
        is_fixed, is_extended = dialect == "fixed-strings", dialect == "extended-regexp"
        parts.append(
            literal(text) if is_fixed else translate(text, is_extended, groups_before=groups)
        )
        groups += TOKEN.findall(parts[-1]).count("(")
    source = "|".join(parts) if parts else r"[^\x00-\x{10ffff}]"
    if extent == "line-regexp":
        return f"^({source})$"
    return whole_word(source) if extent else source


def _patterns(proc: Process, args: Args) -> list[str]:
    given = args.all("regexp")
    if not given and "file" not in args:
        if not args.operands:
            raise OptionError("")
        given = [args.operands.pop(0)]
    patterns = [line for text in given for line in text.split("\n")]
    for path in args.all("file"):
        try:
            patterns += lines_of(proc, proc.read_all(path))
        except FsError as error:
            raise CommandError(f"{path}: {error}", 2) from None
    proc.charge(2 * sum(map(len, patterns)))
    return patterns


def _paths(proc: Process, args: Args) -> list[str]:
    def named(key: str, path: str) -> bool:
        return any(matches(glob, base_name(path)) for glob in args.all(key))

    paths = []
    for root in args.operands or (["."] if "recursive" in args else []):
        if "recursive" not in args or root == "-" or not proc.files.find(root):
            paths.append(root)
            continue
        for visit in walk(proc, root, follow="dereference-recursive" in args, follow_root=True):
            visit.prune = named("exclude-dir", visit.path) and visit.path != "."
            is_broken = visit.inode.is_link and "dereference-recursive" in args
            if (
                visit.error
                or visit.inode.is_file
                or is_broken
                or not (visit.depth or visit.inode.is_dir)
            ):
                paths.append(visit.path if args.operands else visit.path[2:])
    return [
        p
        for p in paths
        if not named("exclude", p) and ("include" not in args or named("include", p))
    ]


def _number(args: Args, default: int, *keys: str) -> int:
    text = next((args[key] for key in keys if key in args), None)
    if text is None:
        return default
    if not (text.isascii() and text.isdigit()):
        problem = (
            "invalid max count"
            if "max-count" in keys
            else f"{text}: invalid context length argument"
        )
        raise CommandError(problem, 2)
    return min(int(text[:30]), HUGE)


def parse_options(program: str, given: list[str]) -> Args:
    words = {"egrep": ["-E"], "fgrep": ["-F"]}.get(program, [])
    for word in given:
        is_count = word[:1] == "-" and word[1:].isdigit() and words[-1:] not in (["-e"], ["--"])
        words.append(f"-C{word[1:]}" if is_count and "--" not in words else word)
    return supported(_PARSER.parse(words))


@command(
    "grep",
    "print the lines that match a pattern",
    usage="[OPTION]... PATTERNS [FILE]...",
    manual="The exit status is 0 if a line was selected, 1 if none was, and 2 after an error. "
    "egrep is grep -E, and fgrep is grep -F.",
    options=_OPTIONS,
    aliases=("egrep", "fgrep"),
    raw=True,
)
def grep(proc: Process, args: Args) -> Outcome:
    try:
        args = parse_options(proc.program, args.operands)
        if "dereference-recursive" in args:
            args = Args([("recursive", ""), *args.options], args.operands)
        patterns = _patterns(proc, args)
    except OptionError as error:
        proc.warn(f"grep: {error}\n" * bool(str(error)) + _SYNOPSIS + "\n")
        return 2
    paths, dialect = _paths(proc, args), args.last_of(*_DIALECTS)
    if not paths and (args.operands or "recursive" in args):
        return 1
    flags = {key for key, _ in args.options} - {"color", "with-filename"}
    if "line-regexp" in flags:
        flags.discard("word-regexp")
    naming = args.last_of("with-filename", "no-filename")
    is_many = len(args.operands) > 1 or paths != args.operands
    flags.add("with-filename" if naming == "with-filename" or (is_many and not naming) else "")
    flags.add("color" if wants_colour(proc, args.get("color") or None) else "")
    flags.add("context" if flags & {"context", "after-context", "before-context"} else "")
    if dialect == "perl-regexp":
        # The sandbox's modules are slow to import, and few searches need them.
        from simcore.shell.commands.text.borrowed import perl_grep

        return perl_grep(proc, args, patterns, paths, "with-filename" in flags)
    try:
        if dialect != "fixed-strings" and any(map(_BARE_CLASS.search, patterns)):
            raise RegexError("character class syntax is [[:space:]], not [:space:]")
        for text in patterns if dialect == "extended-regexp" else ():
            if text.startswith(("*", "+", "?")):
                proc.error(f"warning: {text[0]} at start of expression")
        extent = args.last_of("line-regexp") or args.last_of("word-regexp")
        source = _source(tuple(patterns), dialect, extent)
        compile_translated(source, "ignore-case" in flags)
    except RegexError as error:
        raise CommandError(str(error), 2) from None
    before = 0 if "only-matching" in flags else _number(args, 0, "before-context", "context")
    after = 0 if "only-matching" in flags else _number(args, 0, "after-context", "context")
    most, separator = (
        _number(args, HUGE, "max-count"),
        encode(value_of(args, "group-separator", "--")),
    )
    line_end = b"\0" if "null-data" in args else b"\n"
    task = Grep(source, sorted(flags), before, after, most, separator, paths=paths)
    task.line_end, task.label = line_end, args.get("label") or ""
    return task
