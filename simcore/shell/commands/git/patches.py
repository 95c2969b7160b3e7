"""The ways of showing changes: patches, --stat and lists of names."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby, takewhile
from typing import Final

from simcore.shell.commands.git.comparing import Comparer, Delta, line_changes, lines_in
from simcore.shell.commands.git.matching import quoted
from simcore.shell.commands.git.session import Session, number_of
from simcore.shell.commands.git.storage.basics import NO_OBJECT, unsupported
from simcore.shell.commands.git.wording import complaints, word_changes
from simcore.shell.commands.git.worktree import is_binary
from simcore.shell.commands.text.changes import Change
from simcore.shell.commands.text.diff_formats import unified
from simcore.shell.options import Args
from simcore.shell.text import plural

OPTIONS: Final = """
    -p -u --patch  show the changed lines
    -s --no-patch  show no changes
    -U --unified=LINES  show this many lines around each change
    -w --ignore-all-space  compare lines without their white space
    -b --ignore-space-change  the length of a run of blanks does not count
    --ignore-space-at-eol  blanks at the ends of lines do not count
    --word-diff[=MODE]  mark the changed words, and not lines: plain or color
    --color-words  the same as --word-diff=color
    --check  only find fault with the white space of the new lines
    --diff-filter=LETTERS  only files that were added (A), deleted (D), modified (M) or renamed (R)
    -S TEXT  only files in which the text has come or gone
    -G PATTERN  only files in which a line that matches has come or gone
    -R  swap the two sides
    -M --find-renames  pair deleted files with similar new ones, which is the usual
    --no-renames  do not
    --no-prefix  leave out a/ and b/
    --no-ext-diff
    --minimal
    --stat  count the changed lines of each file
    --numstat  the same, for a program to read
    --shortstat  only the totals
    --summary  list new, deleted and renamed files
    --name-only  only name the files
    --name-status  name the files, each with the letter for its change
    --color[=WHEN]  always, never or auto
    --no-color
"""
_FORMS: Final = ("name-only", "name-status", "numstat", "stat", "shortstat", "summary", "patch")
_PAINTS: Final = {"+": "green", "-": "red"}
_WORD_MARKS: Final = {"+": "{{+{}+}}", "-": "[-{}-]"}
_ESSENCES: Final[dict[str, Callable[[str], str]]] = {
    "ignore-all-space": lambda line: "".join(line.split()),
    "ignore-space-change": lambda line: " ".join(f".{line}".split()),
    "ignore-space-at-eol": str.rstrip,
}


def totals(files: int, added: int, removed: int) -> str:
    text = f" {plural(files, 'file')} changed"
    text += f", {plural(added, 'insertion')}(+)" * bool(added or not removed)
    return text + f", {plural(removed, 'deletion')}(-)" * bool(removed or not added)


def forms_in(args: Args, usual: list[str]) -> list[str]:
    forms = [form for form in _FORMS if form in args or (form == "patch" and "unified" in args)]
    if "no-patch" in args or "check" in args:
        return ["check"] * ("check" in args)
    return forms[:1] if forms and forms[0].startswith("name") else forms or usual


def _shared(a: list[str], b: list[str]) -> int:
    return len([*takewhile(bool, map(str.__eq__, a, b))])


def _both_names(git: Session, delta: Delta) -> str:
    """`src/{old => new}/main.c`, for a rename."""
    old, new = quoted(git, delta.old_path), quoted(git, delta.path)
    if old == new:
        return new
    a, b = old.split("/"), new.split("/")
    start = _shared(a[:-1], b[:-1])
    end = _shared(a[max(start, 1) :][::-1], b[max(start, 1) :][::-1])
    if not (start or end) or '"' in old + new:
        return f"{old} => {new}"
    middle = " => ".join("/".join(names[start : len(names) - end]) for names in (a, b))
    return "/".join([*a[:start], f"{{{middle}}}", *a[len(a) - end :]])


class Printer:
    def __init__(self, comparer: Comparer, forms: list[str], args: Args | None = None) -> None:
        self.forms = forms
        self._git = comparer.git
        self._content = comparer.content
        self._args = args = args or Args([], [])
        self._context = number_of(args.get("unified") or "3")
        self._essence = next((how for key, how in _ESSENCES.items() if key in args), None)
        self._words = "color" if "color-words" in args else args.get("word-diff")
        if self._words not in (None, "", "plain", "color"):
            raise unsupported(f"--word-diff={self._words}")
        if self._words == "color":
            self._git.has_colour = True

    def pieces(self, deltas: list[Delta]) -> Iterator[Callable[[], str]]:
        """The output in parts, each of which is made when it is called."""
        if not deltas:
            return
        for form in self.forms:
            if form != "patch":
                yield partial(self._table, form, deltas)
                continue
            if len(self.forms) > 1:
                yield lambda: "\n"
            for delta in deltas:
                yield partial(self._git.kept, f"patch {delta}", partial(self._patch, delta))

    def text(self, deltas: list[Delta]) -> str:
        return "".join(piece() for piece in self.pieces(deltas))

    def _table(self, form: str, deltas: list[Delta]) -> str:
        self._git.proc.charge(8 * len(deltas))
        if form == "name-only":
            lines = [quoted(self._git, delta.path) for delta in deltas]
        elif form == "name-status":
            lines = [
                d.letter
                + f"{d.likeness:03}\t{quoted(self._git, d.old_path)}" * bool(d.likeness)
                + f"\t{quoted(self._git, d.path)}"
                for d in deltas
            ]
        elif form == "check":
            return "".join(self._git.kept(f"check {d}", partial(self._check, d)) for d in deltas)
        elif form == "summary":
            lines = [line for delta in deltas for line in _summary(self._git, delta)]
        else:
            lines = self._counted(form, deltas)
        return "".join(f"{line}\n" for line in lines)

    def _changes(self, old: bytes, new: bytes) -> tuple[list[str], list[str], list[Change]]:
        charge = self._git.proc.charge
        a, b = lines_in(old, charge), lines_in(new, charge)
        if essence := self._essence:
            return a, b, line_changes([*map(essence, a)], [*map(essence, b)], charge)
        return a, b, line_changes(a, b, charge)

    def _check(self, delta: Delta) -> str:
        if is_binary(new := self._content(delta.new)):
            return ""
        _, lines, found = self._changes(self._content(delta.old), new)
        return "".join(complaints(delta.path, lines, [change.new for change in found]))

    def _count(self, delta: Delta) -> str:
        """Lines added and removed, or the sizes of a binary file and a third number."""
        old, new = self._content(delta.old), self._content(delta.new)
        if is_binary(old) or is_binary(new):
            return f"{len(new)} {len(old)} 1" if old != new else "0 0 1"
        if not (old and new):
            return (
                " ".join(str(data.count(b"\n") + (data[-1:] not in b"\n")) for data in (new, old))
                + " 0"
            )
        found = self._changes(old, new)[2]
        return f"{sum(len(c.new) for c in found)} {sum(len(c.old) for c in found)} 0"

    def _counted(self, form: str, deltas: list[Delta]) -> list[str]:
        rows = []
        for delta in deltas:
            key = "count " + " ".join(e.sha if e else "" for e in (delta.old, delta.new))
            added, removed, binary = map(
                int, self._git.kept(key, partial(self._count, delta)).split()
            )
            rows.append((_both_names(self._git, delta), added, removed, binary))
        if form == "numstat":
            return [
                f"-\t-\t{name}" if binary else f"{a}\t{r}\t{name}" for name, a, r, binary in rows
            ]
        added = sum(row[1] for row in rows if not row[3])
        removed = sum(row[2] for row in rows if not row[3])
        total = totals(len(rows), added, removed)
        return [*(self._bars(rows) if form == "stat" else ()), total]

    def _bars(self, rows: list[tuple[str, int, int, int]]) -> Iterator[str]:
        proc, paint = self._git.proc, self._git.paint
        most = max((a + r for _, a, r, binary in rows if not binary), default=0)
        sizes = [len(f"{r} -> {a} bytes") for _, a, r, binary in rows if binary]
        digits = max(len(str(most)), 3 * bool(sizes))
        room = max((proc.terminal.columns if proc.isatty() else 80) - digits - 6, 16)
        names, bar = max(len(row[0]) for row in rows), max([most, *sizes])
        if names + bar > room:
            bar = min(bar, max((room + digits + 6) * 3 // 8 - digits - 6, 6))
            names = min(names, room - bar)
            bar = room - names

        def scaled(lines: int) -> int:
            return lines and 1 + lines * (bar - 1) // most

        for name, added, removed, binary in rows:
            tail = name[3 - names :]
            shown = name if len(name) <= names else "..." + tail[max(tail.find("/"), 0) :]
            label = f" {shown:{names}} | "
            if binary:
                yield f"{label}{'Bin':>{digits}}" + f" {removed} -> {added} bytes" * bool(
                    added or removed
                )
                continue
            plus, minus = added, removed
            if most > bar:
                whole = max(scaled(added + removed), 2 * bool(added and removed))
                plus = scaled(added) if added < removed else whole - scaled(removed)
                minus = whole - plus
            marks = paint("green", "+" * plus) + paint("red", "-" * minus)
            yield f"{label}{added + removed:{digits}} {marks}".rstrip()

    def _patch(self, delta: Delta) -> str:
        if delta.letter == "T":
            return self._patch(delta._replace(new=None)) + self._patch(delta._replace(old=None))
        old, new, paint = delta.old, delta.new, self._git.paint
        a, b = ("", "") if "no-prefix" in self._args else ("a/", "b/")
        a, b = (b, a) if "R" in self._args else (a, b)
        left, right = quoted(self._git, a + delta.old_path), quoted(self._git, b + delta.path)
        head, body = [f"diff --git {left} {right}", *_file_changes(self._git, delta)], list[str]()
        shas = [entry.sha if entry else NO_OBJECT for entry in (old, new)]
        if shas[0] != shas[1]:
            mode = f" {new.mode:o}" if old and new and old.mode == new.mode else ""
            short = self._git.objects.short if self._git.found else lambda sha: sha[:7]
            head.append(f"index {'..'.join(map(short, shas))}{mode}")
            left, right = left if old else "/dev/null", right if new else "/dev/null"
            before, after = self._content(old), self._content(new)
            if is_binary(before) or is_binary(after):
                body = [f"Binary files {left} and {right} differ\n"]
            elif body := [*self._hunks(before, after)]:
                head += [
                    f"{sign} {name}" + "\t" * (" " in name)
                    for sign, name in (("---", left), ("+++", right))
                ]
            elif len(head) == 2:
                return ""
        return "".join(f"{paint('bold', line)}\n" for line in head) + "".join(body)

    def _hunks(self, before: bytes, after: bytes) -> Iterator[str]:
        a, b, found = self._changes(before, after)
        if self._essence:  # git shows the new spelling of the lines that count as the same.
            same = iter(b[y] for y in _unchanged(len(b), [change.new for change in found]))
            for x in _unchanged(len(a), [change.old for change in found]):
                a[x] = next(same)
        paint, searched, heading = self._git.paint, 0, ""
        lines = unified(a, b, found, self._context)
        for line in lines if self._words is None else self._by_words(lines):
            self._git.proc.charge(2)
            if numbers := re.match(r"@@ -([0-9]+)(,0)?", line):
                start = int(numbers[1]) - (not numbers[2])
                above = (
                    text for text in reversed(a[searched:start]) if re.match(r"[A-Za-z_$]", text)
                )
                heading, searched = next(above, heading), start
                yield f"{paint('cyan', line[:-1])} {heading[:80]}".rstrip() + "\n"
            elif self._words is not None:
                yield line[1:]
            else:
                text, _, note = line.partition("\n")
                yield f"{self._painted(text)}\n{note}"

    def _painted(self, line: str) -> str:
        paint = self._git.paint
        if line[0] == "+":
            return paint("green", "+") + paint("green", line[1:])
        return paint("red", line) if line[0] == "-" else line + "\x1b[m" * self._git.has_colour

    def _by_words(self, lines: Iterator[str]) -> Iterator[str]:
        """Each run of changed lines becomes one text. All but headings start with a space."""

        def mark(sign: str, text: str) -> str:
            form = "{}" if self._words == "color" else _WORD_MARKS[sign]
            return self._git.paint(_PAINTS[sign], form.format(text))

        for is_changed, run in groupby(lines, lambda line: line[0] in _PAINTS):
            texts = [line.partition("\n")[0] for line in run]
            if is_changed:
                old, new = ("".join(f"{t[1:]}\n" for t in texts if t[0] == s) for s in "-+")
                yield " " + word_changes(old, new, mark, self._git.proc.charge)
            else:
                yield from (f"{self._painted(t) if t[0] == ' ' and t[1:] else t}\n" for t in texts)


def _unchanged(length: int, changed: list[range]) -> list[int]:
    return sorted(set(range(length)).difference(*changed))


def _file_changes(git: Session, delta: Delta) -> Iterator[str]:
    old, new = delta.old, delta.new
    if old and new and old.mode != new.mode:
        yield from (f"old mode {old.mode:o}", f"new mode {new.mode:o}")
    elif new and not old:
        yield f"new file mode {new.mode:o}"
    elif old and not new:
        yield f"deleted file mode {old.mode:o}"
    if delta.likeness:
        yield f"similarity index {delta.likeness}%"
        yield from (
            f"rename from {quoted(git, delta.old_path)}",
            f"rename to {quoted(git, delta.path)}",
        )


def _summary(git: Session, delta: Delta) -> Iterator[str]:
    old, new, name = delta.old, delta.new, quoted(git, delta.path)
    if delta.likeness:
        yield f" rename {_both_names(git, delta)} ({delta.likeness}%)"
    if old and new:
        if old.mode != new.mode:
            yield f" mode change {old.mode:o} => {new.mode:o}" + f" {name}" * (not delta.likeness)
    elif entry := old or new:
        yield f" {'create' if new else 'delete'} mode {entry.mode:o} {name}"
