"""Naming commits, and walking from them to their ancestors."""

import re
from collections.abc import Callable, Iterable, Iterator
from heapq import heappop, heappush
from itertools import count
from typing import Final, NamedTuple

from simcore.shell.commands.git.session import Session
from simcore.shell.commands.git.storage.basics import HEADS, REMOTES, GitError, fatal, unsupported
from simcore.shell.commands.git.storage.refs import short_name
from simcore.shell.patterns import has_magic
from simcore.shell.text import decode

_REVISION: Final = re.compile(r"([^~^]*+)((?:~[0-9]{0,9}|\^\{\w*\}|\^[0-9]{0,9})*+)")
_SUFFIX: Final = re.compile(r"\^\{(\w*)\}|([~^])([0-9]*)")
_SEPARATE: Final = (
    "Use '--' to separate paths from revisions, like this:\n"
    "'git <command> [<revision>...] -- [<file>...]'"
)
_LEFT, _RIGHT, _BOTH = 1, 2, 3


def ancestry(git: Session, sha: str) -> tuple[int, list[str]]:
    """A commit's time and parents."""

    def look() -> str:
        commit = git.objects.commit(sha)
        return " ".join([str(commit.committer.time), *commit.parents])

    time, *parents = git.kept(sha, look).split()
    git.proc.charge(2)
    return int(time), parents


def newest_first(
    git: Session, tips: Iterable[str], parents_of: Callable[[str], list[str]]
) -> Iterator[str]:
    queue, seen, order = list[tuple[int, int, str]](), set[str](), count()
    while True:
        for sha in tips:
            if sha not in seen:
                seen.add(sha)
                heappush(queue, (-ancestry(git, sha)[0], next(order), sha))
        if not queue:
            return
        sha = heappop(queue)[2]
        yield sha
        tips = parents_of(sha)


class Division(NamedTuple):
    left: set[str]
    right: set[str]
    base: str | None
    """The newest commit that both sides have."""


def divide(git: Session, lefts: Iterable[str], rights: Iterable[str]) -> Division:
    """The commits that only one side reaches. It stops where the histories have joined."""
    marks, queue, unsettled = dict[str, int](), list[tuple[int, str]](), set[str]()

    def mark(sha: str, side: int) -> None:
        if marks.get(sha, 0) | side != marks.get(sha):
            marks[sha] = marks.get(sha, 0) | side
            heappush(queue, (-ancestry(git, sha)[0], sha))
            (unsettled.discard if marks[sha] == _BOTH else unsettled.add)(sha)

    for side, tips in ((_LEFT, lefts), (_RIGHT, rights)):
        for sha in tips:
            mark(sha, side)
    # Commits often share a time, and then a shared one may yet lead to one that looks one-sided.
    oldest, passed = 0, set[str]()
    while queue and (unsettled or (passed and queue[0][0] <= oldest)):
        age, sha = heappop(queue)
        unsettled.discard(sha)
        if marks[sha] == _BOTH:
            passed.discard(sha)
        else:
            oldest = max(oldest, age) if passed else age
            passed.add(sha)
        for parent in ancestry(git, sha)[1]:
            mark(parent, marks[sha])
    left, right, both = ([s for s in marks if marks[s] == side] for side in (_LEFT, _RIGHT, _BOTH))
    older = {parent for sha in both for parent in ancestry(git, sha)[1]}
    bases = (sha for sha in both if sha not in older)
    return Division(
        set(left), set(right), max(bases, key=lambda s: ancestry(git, s)[0], default=None)
    )


def is_ancestor(git: Session, old: str, new: str) -> bool:
    return old not in divide(git, [old], [new]).left


def upstream_of(git: Session, branch: str | None) -> str | None:
    """The ref that follows the branch which `branch` pulls from."""
    remote, merge = (git.settings.get(f"branch.{branch}.{key}") for key in ("remote", "merge"))
    if not (remote and merge):
        return None
    return merge if remote == "." else f"{REMOTES}{remote}/{short_name(merge)}"


def moves_of_head(git: Session) -> list[tuple[str, str]]:
    """Where HEAD has been and why, the latest first."""
    lines = decode(git.repo.read("logs/HEAD") or b"").splitlines()
    git.proc.charge(len(lines))
    return [(line[41:81], line.partition("\t")[2]) for line in reversed(lines)]


def last_switch(git: Session) -> tuple[str, str, str]:
    """The names that HEAD last moved from and to, and the commit that it arrived at."""
    for sha, reason in moves_of_head(git):
        if found := re.fullmatch(r"checkout: moving from (\S+) to (\S+)", reason):
            return found[1], found[2], sha
    return "", "", ""


def ref_named(git: Session, name: str) -> str | None:
    if found := re.fullmatch(r"(.*)@\{(?:u|upstream)\}", name):
        branch = git.refs.branch if found[1] in ("", "HEAD") else found[1]
        if not (ref := upstream_of(git, branch)):
            raise fatal(f"no upstream configured for branch '{branch}'")
        return ref
    return git.refs.full_name("HEAD" if name == "@" else name)


def _start(git: Session, name: str) -> str | None:
    if ref := ref_named(git, name):
        return git.refs.get(ref)
    if found := re.fullmatch(r"(?:HEAD)?@\{([0-9]{1,9})\}", name):
        return next((sha for sha, _ in moves_of_head(git)[int(found[1]) :]), None)
    if "@{" in name:
        raise unsupported(f"the revision '{name}'")
    shas = git.objects.starting(name.lower()) if re.fullmatch(r"[0-9a-fA-F]{4,40}", name) else []
    if len(shas) > 1:
        raise GitError(f"error: short object ID {name} is ambiguous", 128)
    return shas[0] if shas else None


def resolve(git: Session, word: str) -> str | None:
    """The object that a revision such as `HEAD~2` or `v1.0:job.sh` names."""
    revision, colon, path = word.partition(":")
    found = _REVISION.fullmatch(revision)
    sha = _start(git, found[1]) if found else None
    if not (found and sha):
        return None
    for kind, step, digits in _SUFFIX.findall(found[2]):
        sha, number = git.objects.peel(sha), int(digits or 1)
        if kind == "tree":
            sha = git.objects.commit(sha).tree
        for _ in range(number if step == "~" else int(step == "^" and number > 0)):
            parents = ancestry(git, sha)[1][0 if step == "~" else number - 1 :]
            if not parents:
                return None
            sha = parents[0]
    if colon:
        sha = git.objects.commit(git.objects.peel(sha)).tree
        for name in filter(None, (git.prefix + path[2:] if path[:2] == "./" else path).split("/")):
            if not (entry := git.objects.tree(sha).get(name)):
                is_there = git.disk.files.find(f"{git.repo.top}/{path}")
                place = "exists on disk, but not" if is_there else "does not exist"
                raise fatal(f"path '{path}' {place} in '{revision}'")
            sha = entry.sha
    return sha


def commit_named(git: Session, word: str) -> str | None:
    sha = resolve(git, word)
    return sha and git.objects.peel(sha)


def require_commit(git: Session, word: str, complaint: str = "bad revision '{}'") -> str:
    """`complaint` has {} for the word."""
    if not (sha := commit_named(git, word)):
        raise fatal(complaint.replace("{}", word, 1))
    git.objects.commit(sha)
    return sha


def unknown(word: str) -> GitError:
    return fatal(
        f"ambiguous argument '{word}': unknown revision or path not in the working tree.\n"
        f"{_SEPARATE}"
    )


def ends_of(word: str) -> tuple[str, str, str]:
    """A range's first revision, its dots and its second. Anything else has no dots."""
    if word.endswith("^!"):
        return word[:-1], "..", word[:-2]
    first, dots, second = word.partition("..." if "..." in word else "..")
    return (
        (first or "HEAD", dots, second or "HEAD")
        if dots and word != ".."
        else (word.removeprefix("^"), "", "")
    )


def split_operands(git: Session, operands: list[str]) -> tuple[list[str], list[str]]:
    """The revisions, and the paths that follow them."""

    def exists(word: str) -> bool:
        return bool(git.disk.files.find(git.absolute(word), follow=False))

    for at, word in enumerate(operands):
        first, dots, second = ends_of(word)
        if resolve(git, first) and (not dots or resolve(git, second)):
            if git.paths is None and git.repo.top and exists(word):
                raise fatal(f"ambiguous argument '{word}': both revision and filename\n{_SEPARATE}")
        elif git.paths is not None:
            raise fatal(f"bad revision '{word}'")
        else:
            for path in operands[at:]:
                if not (exists(path) or has_magic(path)):
                    missing = (
                        f"{path}: no such path in the working tree.\n"
                        "Use 'git <command> -- <path>...' to specify paths that do not exist "
                        "locally."
                    )
                    raise unknown(path) if path == word else fatal(missing)
            return operands[:at], operands[at:]
    return operands, git.paths or []


def tips_of(git: Session, revisions: list[str]) -> tuple[list[str], set[str] | None]:
    """Where a walk starts, and the only commits that it may show if there is a range."""
    wanted, unwanted = list[str](), list[str]()
    for word in revisions:
        first, dots, second = ends_of(word)
        shas = [require_commit(git, end) for end in (first, second) if end]
        if dots == "...":
            wanted += shas
            unwanted += filter(None, [divide(git, shas[:1], shas[1:]).base])
        else:
            (unwanted if dots or word[0] == "^" else wanted).append(shas[0])
            wanted += shas[1:]
    return wanted, divide(git, wanted, unwanted).left if unwanted else None


def lead_and_lag(git: Session, branch: str | None) -> tuple[str, int, int] | None:
    """The upstream's name, and how far the branch is ahead and behind: -1 if it is gone."""
    upstream, ours = upstream_of(git, branch), git.refs.get(f"{HEADS}{branch}")
    if not upstream:
        return None
    if not (ours and (theirs := git.refs.get(upstream))):
        return short_name(upstream), -1, -1
    left, right, _ = divide(git, [ours], [theirs])
    return short_name(upstream), len(left), len(right)
