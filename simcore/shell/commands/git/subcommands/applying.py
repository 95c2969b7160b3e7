"""git apply."""

from simcore.shell.command import CommandError
from simcore.shell.commands.git.matching import within_tree
from simcore.shell.commands.git.patches import totals
from simcore.shell.commands.git.session import Session, at_most, number_of
from simcore.shell.commands.git.storage.basics import FILE, PROGRAM, Entry, GitError, unsupported
from simcore.shell.commands.git.storage.packs import Object
from simcore.shell.commands.git.wording import blemishes
from simcore.shell.commands.git.worktree import Worktree
from simcore.shell.commands.text.patch_format import Difference, Parser
from simcore.shell.commands.text.patching import Patching
from simcore.shell.fs import FsError
from simcore.shell.options import Args
from simcore.shell.text import decode, encode

_MOST_WARNINGS = 5


def _read(git: Session, path: str) -> tuple[str, list[Difference]]:
    try:
        source = path if path == "-" else git.absolute(path)
        text = git.kept("patch", lambda: decode(git.proc.read_all(source)))
    except FsError as error:
        raise GitError(f"error: can't open patch '{path}': {error}", 128) from None
    git.proc.charge(4 * text.count("\n"))
    parser = Parser(text)
    try:
        found = [*parser.differences()]
    except CommandError as error:
        if "simulator" in str(error):
            raise unsupported("copies or binary changes in a patch") from None
        raise GitError(f"error: corrupt patch at line {parser.at + 1}", 128) from None
    if not found or not all(each.header(new=True)[0] for each in found):
        raise GitError('error: No valid patches in input (allow with "--allow-empty")', 128)
    return text, found


def _names(git: Session, args: Args, difference: Difference) -> tuple[str, str]:
    """The file's path before and after. It is "" where there is no file."""

    def name(*, new: bool) -> str:
        if difference.is_absent(new=new):
            return ""
        parts = difference.header(new=new)[0].split("/")
        path = "/".join(parts[number_of(args.get("p") or "1") :] or parts[-1:])
        if {"", "..", ".git"} & {*path.lower().split("/")}:
            raise GitError(f"error: invalid path '{path}'", 128)
        return path if difference.is_from_git else within_tree(git, path)

    old, new = name(new=False), name(new=True)
    return (old if difference.is_from_git else old and (new or old)), new


def _describe(git: Session, args: Args, differences: list[Difference]) -> None:
    rows, summary = [], []
    for difference in differences:
        old, new = _names(git, args, difference)
        marks = [mark for hunk in difference.hunks for mark, _ in hunk.lines]
        rows.append((new or old, marks.count("+"), marks.count("-")))
        if not (old and new):
            mode = difference.mode(new=bool(new))
            summary.append(f" {'create' if new else 'delete'} mode {mode or FILE:o} {new or old}")
    if "stat" in args:
        width, most = min(max(len(row[0]) for row in rows), 50), max(a + r for _, a, r in rows) or 1
        room = min(most, 70 - width)
        for name, added, removed in rows:
            whole, plus = ((n * room + most // 2) // most for n in (added + removed, added))
            git.out(f" {name:{width}} |{added + removed:5} {'+' * plus}{'-' * (whole - plus)}")
        git.out(totals(len(rows), sum(row[1] for row in rows), sum(row[2] for row in rows)))
    if "numstat" in args:
        git.out(*(f"{added}\t{removed}\t{name}" for name, added, removed in rows))
    git.out(*summary * ("summary" in args))


def _warn_of_white_space(git: Session, path: str, text: str) -> int:
    found = [
        f"{'<stdin>' if path == '-' else path}:{number}: {problem}.\n{line[1:]}"
        for number, line in enumerate(text.split("\n"), 1)
        if line[:1] == "+" and line[:4] != "+++ " and (problem := blemishes(line[1:]))
    ]
    git.err(*found[:_MOST_WARNINGS])
    return len(found)


class _Applier:
    def __init__(self, git: Session, args: Args) -> None:
        self._git, self._args, self._tree = git, args, Worktree(git)
        self._results: dict[str, Entry | None] = {}

    def _present(self, path: str) -> Entry | None:
        if path in self._results:
            return self._results[path]
        known = self._tree.index.entries.get(path)
        if "cached" in self._args:
            return known
        if "index" in self._args and known and self._tree.entry(path) != known:
            raise GitError(f"error: {path}: does not match index")
        return self._tree.entry(path)

    def _patched(self, path: str, entry: Entry | None, difference: Difference) -> bytes:
        git, is_verbose = self._git, "verbose" in self._args
        is_stored = entry and entry.sha in git.objects
        data = git.objects[entry.sha].data if entry and is_stored else self._tree.content(path)
        patching = Patching(git.proc, decode(data) if entry else "", False)
        for number, hunk in enumerate(difference.hunks, 1):
            at, last = patching.locate(hunk, 0), len(patching.lines) - len(hunk.old)
            # A hunk at the first line, or with no context after it, is tied to that end.
            if at is None or (hunk.old_start <= 1 and at) or (not hunk.context[1] and at != last):
                git.err(*["error: while searching for:\n" + "".join(hunk.old)] * is_verbose)
                git.err(f"error: patch failed: {path}:{hunk.old_start}")
                raise GitError(f"error: {path}: patch does not apply")
            line = at + 1 + patching.growth
            patching.apply(hunk, at)
            if is_verbose and (offset := patching.offset):
                lines = f"line{'s' * (offset != 1)}"
                git.err(f"Hunk #{number} succeeded at {line} (offset {offset} {lines}).")
        return encode(patching.text)

    def check(self, difference: Difference) -> None:
        old, new = _names(self._git, self._args, difference)
        entry = self._present(old) if old else None
        place = "index" if "cached" in self._args else "working directory"
        if old and not entry:
            problem = "does not exist in index" if place == "index" else "No such file or directory"
            raise GitError(f"error: {old}: {problem}")
        if new and new != old and self._present(new):
            raise GitError(f"error: {new}: already exists in {place}")
        mode = difference.mode(new=True) or (entry.mode if entry else FILE)
        if mode not in (FILE, PROGRAM):
            raise unsupported("links and submodules in a patch")
        data = self._patched(old or new, entry, difference)
        self._results |= {old: None} if old else {}
        self._results |= {new: Entry(mode, self._git.repo.add(Object("blob", data)))} if new else {}

    def save(self) -> None:
        for path, entry in self._results.items() if self._args.last_of("index", "cached") else ():
            self._tree.index.put(path, entry)
        self._tree.save({} if "cached" in self._args else self._results)


def apply(git: Session) -> int:
    args = git.parse("[OPTION]... [PATCH]", """
        --check  only see whether the patch fits
        --stat  only count the changed lines of each file
        --numstat  the same, for a program to read
        --summary  only list new and deleted files
        -R --reverse  undo the patch
        --index  stage the changes too
        --cached  only stage them
        -p NUMBER  drop this many folders of each name, and not one
        --whitespace=ACTION  warn or nowarn
        -v --verbose  say what is done
    """)  # fmt: skip
    at_most(git, args.operands, 1)
    if args.get("whitespace") not in (None, "warn", "nowarn"):
        raise unsupported(f"--whitespace={args['whitespace']}")
    text, differences = _read(git, path := [*args.operands, "-"][0])
    if "reverse" in args:
        differences = [difference.reversed() for difference in reversed(differences)]
    if args.last_of("stat", "numstat", "summary"):
        _describe(git, args, differences)
        return 0
    if not git.found:
        raise unsupported("'git apply' outside a repository; use 'patch -p1'")
    warns = "whitespace" in args or not args.last_of("check", "reverse")
    warns &= args.get("whitespace") != "nowarn"
    blemished = _warn_of_white_space(git, path, text) if warns else 0
    applier, status = _Applier(git, args), 0
    titles = [" => ".join(dict.fromkeys(filter(None, _names(git, args, d)))) for d in differences]
    for title, difference in zip(titles, differences, strict=True):
        git.err(*[f"Checking patch {title}..."] * ("verbose" in args))
        try:
            applier.check(difference)
        except GitError as error:
            git.err(str(error))
            status = error.status
    if not (status or "check" in args):
        git.err(*(f"Applied patch {title} cleanly." for title in titles if "verbose" in args))
        if (unsaid := blemished - _MOST_WARNINGS) > 0:
            git.err(f"warning: squelched {unsaid} whitespace error{'s' * (unsaid > 1)}")
        if blemished:
            lines = "lines add" if blemished > 1 else "line adds"
            git.err(f"warning: {blemished} {lines} whitespace errors.")
        applier.save()
    return status
