"""Which files differ between two listings, and which of their lines."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from functools import partial
from stat import S_IFMT
from typing import Final, NamedTuple

from simcore.shell.commands.git.matching import Pathspec, searcher
from simcore.shell.commands.git.session import Session
from simcore.shell.commands.git.storage.basics import SUBMODULE, Charge, Entry, Listing
from simcore.shell.commands.git.worktree import Worktree
from simcore.shell.commands.text.changes import Change, changes
from simcore.shell.options import Args
from simcore.shell.text import decode, encode

_MAX_RENAME_PAIRS: Final = 2500
_MAX_SEARCH: Final = 60_000


class Delta(NamedTuple):
    path: str
    old_path: str
    old: Entry | None
    new: Entry | None
    likeness: int = 0
    """For a rename: the percentage of the content that stayed."""

    @property
    def letter(self) -> str:
        if not (self.old and self.new):
            return "A" if self.new else "D"
        return (
            "R" if self.likeness else "M" if S_IFMT(self.old.mode) == S_IFMT(self.new.mode) else "T"
        )


class Comparer:
    def __init__(
        self,
        git: Session,
        tree: Worktree | None = None,
        paths: Pathspec | None = None,
        args: Args | None = None,
    ) -> None:
        """`args` may have the options that choose among changes."""
        self.git = git
        self._args = args or Args([], [])
        self.is_choosy = bool(self._args.last_of("diff-filter", "S", "G"))
        self.followed: set[str] | None = None
        """With --follow, the names that the file has had."""
        self.loose: dict[str, bytes] = {}
        """By hash, the content of files that are in no repository."""
        self._tree = tree
        self._paths = paths or Pathspec(git, [])
        self._pieces: dict[str, Counter[bytes]] = {}

    def content(self, entry: Entry | None) -> bytes:
        if entry is None:
            return b""
        if entry.mode == SUBMODULE:
            return f"Subproject commit {entry.sha}\n".encode()
        if entry.sha in self.loose:
            return self.loose[entry.sha]
        if self._tree and entry.sha in self._tree.unsaved:
            return self._tree.content(self._tree.unsaved[entry.sha])
        return self.git.objects[entry.sha].data

    def commits(self, old: str | None, new: str, renames: bool = True) -> list[Delta]:
        objects = self.git.objects
        trees = objects.differing(old and objects.commit(old).tree, objects.commit(new).tree)
        return self.listings(*trees, renames)

    def listings(self, old: Listing, new: Listing, renames: bool = True) -> list[Delta]:
        self.git.proc.charge((len(old) + len(new)) // 4)
        old, new = (new, old) if "R" in self._args else (old, new)
        renames &= "no-renames" not in self._args
        paths = self._paths.select({path for path, _ in old.items() ^ new.items()})
        deltas = {path: Delta(path, path, old.get(path), new.get(path)) for path in paths}
        gone = {path: old[path] for path in paths if path not in new}
        come = {path: new[path] for path in paths if path not in old}
        for source, path, likeness in self._renames(gone, come) if renames else ():
            del deltas[source]
            deltas[path] = Delta(path, source, old[source], new[path], likeness)
        return [delta for delta in deltas.values() if self._is_chosen(delta)]

    def _is_chosen(self, delta: Delta) -> bool:
        letters = self._args.get("diff-filter") or ""
        if delta.letter.lower() in letters or (letters.isupper() and delta.letter not in letters):
            return False
        if self.followed is not None and delta.path not in self.followed:
            return False
        is_sought = partial(self._has_sought, delta)
        return not self._args.last_of("S", "G") or bool(self.git.kept(f"has {delta}", is_sought))

    def _has_sought(self, delta: Delta) -> str:
        old, new, charge = self.content(delta.old), self.content(delta.new), self.git.proc.charge
        if text := encode(self._args.get("S") or ""):
            charge((len(old) + len(new)) // 64)
            return "yes" * (old.count(text) != new.count(text))
        a, b = lines_in(old, charge), lines_in(new, charge)
        is_found = searcher(self.git, self._args.get("G") or "", extended=True)
        changed = (a[x.start : x.stop] + b[y.start : y.stop] for x, y in line_changes(a, b, charge))
        return "yes" * any(is_found(line.removesuffix("\n")) for lines in changed for line in lines)

    def _renames(self, gone: Listing, come: Listing) -> Iterator[tuple[str, str, int]]:
        sources: dict[str, list[str]] = {}
        for path, entry in reversed(gone.items()):
            sources.setdefault(entry.sha, []).append(path)
        for path, entry in [*come.items()]:
            if sources.get(entry.sha):
                source = sources[entry.sha].pop()
                del gone[source], come[path]
                yield source, path, 100
        if len(gone) * len(come) > _MAX_RENAME_PAIRS:
            return
        pairs = [
            (
                -int(self.git.kept(f"like {a.sha}{b.sha}", partial(self._likeness, a, b))),
                source,
                path,
            )
            for source, a in gone.items()
            for path, b in come.items()
        ]
        for score, source, path in sorted(pairs):
            if -score >= 50 and source in gone and path in come:
                del gone[source], come[path]
                yield source, path, -score

    def _likeness(self, old: Entry, new: Entry) -> str:
        """The bytes in shared pieces of lines, as a percentage of the larger file."""
        for entry in (old, new):
            if entry.sha not in self._pieces:
                data, pieces = self.content(entry), Counter[bytes]()
                self.git.proc.charge(len(data) // 32 + data.count(b"\n") + data.count(b"\r"))
                for line in data.splitlines(keepends=True):
                    for at in range(0, len(line), 64):
                        pieces[line[at : at + 64]] += min(64, len(line) - at)
                self._pieces[entry.sha] = pieces
        a, b = self._pieces[old.sha], self._pieces[new.sha]
        self.git.proc.charge((len(a) + len(b)) // 4)
        return str(100 * (a & b).total() // max(a.total(), b.total(), 1))


def lines_in(data: bytes, charge: Charge) -> list[str]:
    charge(data.count(b"\n") + len(data) // (64 if data.isascii() else 8))
    *lines, last = decode(data).split("\n")
    return [f"{line}\n" for line in lines] + [last] * bool(last)


class _TooCostlyError(Exception):
    pass


def line_changes(a: list[str], b: list[str], charge: Charge) -> list[Change]:
    """The fewest changes, or right but perhaps longer ones if the search would cost too much."""
    spent = 0

    def pay(fuel: int) -> None:
        nonlocal spent
        charge(fuel)
        spent += fuel
        if spent > _MAX_SEARCH + len(a):
            raise _TooCostlyError

    try:
        return changes(a, b, pay)
    except _TooCostlyError:
        charge(3 * (len(a) + len(b)))
    found, x, y = [], 0, 0
    for next_x, next_y in [*_anchors(a, b), (len(a), len(b))]:
        while x < next_x and y < next_y and a[x] == b[y]:
            x, y = x + 1, y + 1
        end_x, end_y = next_x, next_y
        while x < end_x and y < end_y and a[end_x - 1] == b[end_y - 1]:
            end_x, end_y = end_x - 1, end_y - 1
        if x < end_x or y < end_y:
            found.append(Change(range(x, end_x), range(y, end_y)))
        x, y = next_x + 1, next_y + 1
    return found


def _anchors(a: list[str], b: list[str]) -> list[tuple[int, int]]:
    """The longest run, in the same order, of lines that each text has exactly once."""
    in_a, in_b = Counter(a), Counter(b)
    places = {line: y for y, line in enumerate(b) if in_a[line] == in_b[line] == 1}
    ends, before = list[int](), dict[int, tuple[int, int]]()
    for x, line in enumerate(a):
        if (y := places.get(line, -1)) >= 0:
            length = bisect_left(ends, y)
            before[y] = x, ends[length - 1] if length else -1
            ends[length : length + 1] = [y]
    run, y = [], ends[-1] if ends else -1
    while y >= 0:
        run.append((before[y][0], y))
        y = before[y][1]
    return run[::-1]
