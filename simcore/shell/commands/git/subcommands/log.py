"""git log, git show and git reflog."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, repeat
from typing import Final

from simcore.shell.commands.git import patches, pretty
from simcore.shell.commands.git.comparing import Comparer
from simcore.shell.commands.git.graph import Margin, margins
from simcore.shell.commands.git.history import (
    ancestry,
    moves_of_head,
    newest_first,
    resolve,
    split_operands,
    tips_of,
)
from simcore.shell.commands.git.matching import Pathspec, searcher, within_tree
from simcore.shell.commands.git.recording import time_of
from simcore.shell.commands.git.session import Session, number_of
from simcore.shell.commands.git.storage.basics import HEADS, REMOTES, TAGS, TREE, fatal, unsupported
from simcore.shell.options import Args
from simcore.shell.text import decode

CHOOSING: Final = """
    -n --max-count=NUMBER  at most this many commits; -3 is short for -n 3
    --skip=NUMBER  leave out the newest ones
    --all  start from every branch and tag
    --branches  start from every branch
    --tags  start from every tag
    --remotes  start from every branch of a remote
    --reverse  the oldest first
    --first-parent  do not go into merged branches
    --no-merges  leave out merges
    --merges  only merges
    --author=PATTERN  only commits by this author
    --grep=PATTERN  only commits whose message has this
    -i --regexp-ignore-case  ignore case in those patterns
    --since --after=DATE  only newer commits
    --until --before=DATE  only older commits
"""
_SHOWING: Final = pretty.OPTIONS.strip() + patches.OPTIONS.rstrip()
_STARTS: Final = {"branches": HEADS, "tags": TAGS, "remotes": REMOTES}
_NO_MARGIN: Final = Margin("", [], "")


def parse_counted(git: Session, usage: str, table: str) -> Args:
    """As `git.parse`, where -3 stands for -n 3."""
    before = ["", *git.words]
    git.words = [
        f"-n{w[1:]}" if re.fullmatch(r"-[0-9]+", w) and b != "-n" else w
        for b, w in zip(before, git.words, strict=False)
    ]
    return git.parse(usage, table)


class Walk:
    """The commits that the options and operands choose."""

    def __init__(self, git: Session, args: Args) -> None:
        self._git, self._args = git, args
        revisions, words = split_operands(git, args.operands)
        if "all" in args:
            revisions = [*revisions, *git.refs.under("refs/"), *["HEAD"] * bool(git.head)]
        elif kinds := [kind for key, kind in _STARTS.items() if key in args]:
            revisions = [*revisions, *(ref for kind in kinds for ref in git.refs.under(kind))]
        elif not (revisions or git.head):
            raise fatal(f"your current branch '{git.refs.branch}' does not have any commits yet")
        starts_at_head = bool(git.head) and not args.last_of(*_STARTS)
        self._tips, self._allowed = tips_of(git, revisions or ["HEAD"] * starts_at_head)
        self._followed = ""
        if "follow" in args:
            if len(words) != 1:
                raise fatal("--follow requires exactly one pathspec")
            self._followed, words = within_tree(git, words[0]), []
        self._has_paths = bool(words)
        self._plain = Comparer(git, paths=Pathspec(git, words))
        self.comparer = Comparer(git, paths=Pathspec(git, words), args=args)
        self.comparer.followed = {self._followed} if self._followed else None
        folds = "regexp-ignore-case" in args
        self._authors, self._texts = (
            [searcher(git, p, ignore_case=folds) for p in args.all(key)]
            for key in ("author", "grep")
        )
        self._since = time_of(git, args["since"])[0] if "since" in args else 0
        self._until = time_of(git, args["until"])[0] if "until" in args else 1 << 62

    def _same_as(self, sha: str) -> str:
        """The first parent that has the same files at the paths. "-" if there is none."""
        parents = ancestry(self._git, sha)[1][: 1 if "first-parent" in self._args else None]

        def find() -> str:
            return next(
                (p for p in parents or [""] if not self._plain.commits(p or None, sha, False)),
                "-",
            )

        return self._git.kept(f"same {sha}", find) if self._has_paths else "-"

    def _parents(self, sha: str) -> list[str]:
        same, parents = self._same_as(sha), ancestry(self._git, sha)[1]
        parents = (
            [same] if same in parents else parents[: 1 if "first-parent" in self._args else None]
        )
        return self._within(parents)

    def _within(self, shas: list[str]) -> list[str]:
        return [sha for sha in shas if self._allowed is None or sha in self._allowed]

    def _has_chosen_change(self, sha: str) -> bool:
        """With --follow, this also goes on to the name that the file had before the commit."""
        parents = ancestry(self._git, sha)[1]

        def old_name() -> str:
            deltas = [] if parents[1:] else self.comparer.commits(next(iter(parents), None), sha)
            return next((d.old_path for d in deltas if self._followed in ("", d.path)), "")

        name = self._git.kept(f"chosen {sha}", old_name)
        if name and self.comparer.followed:
            self._followed = name
            self.comparer.followed.add(name)
        return bool(name)

    def _is_shown(self, sha: str) -> bool:
        def search() -> str:
            commit = self._git.objects.commit(sha)
            pairs = ((self._authors, commit.author.who), (self._texts, commit.message))
            return "yes" * all(
                not tests or any(test(text) for test in tests) for tests, text in pairs
            )

        time, parents = ancestry(self._git, sha)
        if (self._followed or self.comparer.is_choosy) and not self._has_chosen_change(sha):
            return False
        excluded_by = "no-merges" if parents[1:] else "merges"
        if excluded_by in self._args or not self._since <= time <= self._until:
            return False
        is_sought = not (self._authors or self._texts) or self._git.kept(f"found {sha}", search)
        return bool(is_sought) and self._same_as(sha) == "-"

    def _all(self) -> Iterator[str]:
        return newest_first(self._git, self._within(self._tips), self._parents)

    def _limited(self, items: Iterable[tuple[str, Margin]]) -> Iterable[tuple[str, Margin]]:
        skip, most = number_of(self._args.get("skip") or "0"), self._args.get("max-count")
        items = islice(items, skip, None if most is None else skip + number_of(most))
        return reversed([*items]) if "reverse" in self._args else items

    def plain(self) -> Iterable[tuple[str, Margin]]:
        return self._limited((sha, _NO_MARGIN) for sha in self._all() if self._is_shown(sha))

    def graph(self) -> Iterable[tuple[str, Margin]]:
        every = {sha: self._parents(sha) for sha in self._all()}
        shown = {sha for sha in every if self._is_shown(sha)}

        def nearest(sha: str) -> str:
            while sha and sha not in shown:
                self._git.proc.charge(1)
                sha = next(iter(every[sha]), "")
            return sha

        parents = {
            s: [*dict.fromkeys(filter(None, map(nearest, every[s])))] for s in every if s in shown
        }
        return self._limited(margins(parents, self._git.proc.charge))


class Shower:
    def __init__(self, comparer: Comparer, args: Args, usual: list[str]) -> None:
        self._git, self._comparer = comparer.git, comparer
        self._pretty = pretty.Pretty(comparer.git, args)
        self._printer = patches.Printer(comparer, patches.forms_in(args, usual), args)
        self._shows_merges = "first-parent" in args

    def _changes(self, sha: str) -> str:
        parents, forms = ancestry(self._git, sha)[1], self._printer.forms
        if not forms or (parents[1:] and not self._shows_merges):
            return ""
        text = self._printer.text(self._comparer.commits(next(iter(parents), None), sha))
        if not text or self._pretty.style in ("oneline", "format:", "tformat:"):
            return text
        return ("---\n" if {"stat", "patch"} <= {*forms} else "\n") + text

    def commit(self, item: tuple[str, Margin], is_first: bool) -> str:
        sha, margin = item
        text, changes = self._pretty.text(sha), self._changes(sha)
        gap = self._pretty.separates and not is_first
        is_open = self._pretty.style.startswith("format:")
        if margin is _NO_MARGIN:
            return "\n" * gap + text + changes
        lines = text.removesuffix("\n").split("\n")
        lines += [""] * (len(margin.rows) - len(lines)) + changes.split("\n")[:-1]
        drawn = "\n".join(map(str.__add__, chain(margin.rows, repeat(margin.rest)), lines))
        return "\n" * gap + drawn if is_open else f"{margin.gap}\n" * gap + f"{drawn}\n"

    def anything(self, word: str, is_first: bool) -> str:
        git, sha = self._git, resolve(self._git, word) or ""
        found, text = git.objects[sha], ""
        if found.kind == "blob":
            return decode(found.data)
        if found.kind == "tree":
            names = (
                name + "/" * (mode == TREE) for name, (mode, _) in git.objects.tree(sha).items()
            )
            return f"tree {word}\n\n" + "".join(f"{name}\n" for name in names)
        if found.kind == "tag":
            tag = git.objects.tag(sha)
            text = "\n" * (not is_first) + git.paint("yellow", f"tag {tag.name}") + "\n"
            if self._pretty.style == "medium":
                text += f"Tagger: {tag.tagger.who}\nDate:   {pretty.date_text(git, tag.tagger)}\n"
            text, sha, is_first = f"{text}\n{tag.message}", git.objects.peel(sha), False
        commit = self.commit((sha, _NO_MARGIN), is_first)
        if self._printer.forms and ancestry(git, sha)[1][1:]:
            commit += self._of_merge(sha)
        return text + commit

    def _of_merge(self, sha: str) -> str:
        sides = [self._comparer.commits(parent, sha) for parent in ancestry(self._git, sha)[1]]
        if self._printer.forms == ["stat"]:
            return "\n" + self._printer.text(sides[0])
        if set.intersection(*({delta.path for delta in side} for side in sides)):
            self._git.err(f"{unsupported('combined diffs')}; try 'git diff {sha[:7]}^ {sha[:7]}'")
        return "\n"


def log(git: Session) -> None:
    table = f"{CHOOSING}--graph  draw how the commits descend from each other\n"
    table += f"--follow  go on through the renames of one file\n{_SHOWING}"
    args = parse_counted(git, "[OPTION]... [COMMIT | FROM..TO]... [PATH]...", table)
    if "graph" in args and "reverse" in args:
        raise fatal("options '--reverse' and '--graph' cannot be used together")
    walk = Walk(git, args)
    git.stream(
        walk.graph() if "graph" in args else walk.plain(), Shower(walk.comparer, args, []).commit
    )


def show(git: Session) -> None:
    args = git.parse("[OPTION]... [COMMIT | TAG | COMMIT:PATH]... [PATH]...", _SHOWING)
    revisions, words = split_operands(git, args.operands)
    if not (revisions or git.head):
        raise fatal(f"your current branch '{git.refs.branch}' does not have any commits yet")
    if not all(resolve(git, word) for word in revisions):
        raise unsupported("a range in git show; use git log -p")
    shower = Shower(Comparer(git, paths=Pathspec(git, words), args=args), args, ["patch"])
    git.stream(revisions or ["HEAD"], shower.anything)


def reflog(git: Session) -> None:
    table = "-n --max-count=NUMBER  at most this many lines\n--oneline"
    args = parse_counted(git, "[-n NUMBER]", table)
    if args.operands not in ([], ["show"], ["HEAD"], ["show", "HEAD"]):
        raise unsupported("any reflog but that of HEAD")
    moves = moves_of_head(git)[: number_of(args["max-count"]) if "max-count" in args else None]
    lines = (
        f"{git.paint('yellow', git.objects.short(sha))} HEAD@{{{n}}}: {why}\n"
        for n, (sha, why) in enumerate(moves)
    )
    git.stream(lines, lambda line, _: line)
