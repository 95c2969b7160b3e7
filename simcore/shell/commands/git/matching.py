"""Paths as users give them and see them: pathspecs, and the patterns of .gitignore."""

import posixpath
import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from simcore.shell.commands.git.session import Session
from simcore.shell.commands.git.storage.basics import (
    Charge,
    GitError,
    fatal,
    folders_of,
    unsupported,
)
from simcore.shell.commands.support.walking import join
from simcore.shell.patterns import Pattern, compile_pattern, has_magic
from simcore.shell.regex import RegexError, compile_posix, fuel_to_compile
from simcore.shell.text import decode, encode

_UNUSUAL = re.compile(rb'[\0-\x1f"\\\x7f-\xff]')
_CONTROLS = re.compile(rb'[\0-\x1f"\\\x7f]')
_EXCLUDING = re.compile(r":(?:[!^]|\(exclude\))(.+)")
_ESCAPES = dict(zip(b'\a\b\t\n\v\f\r"\\', 'abtnvfr"\\', strict=True))


def quoted(git: Session, path: str, spaces: bool = False) -> str:
    """A name with unusual characters is shown as C would write it."""
    unusual = _UNUSUAL if path.isascii() or git.is_on("core.quotePath", True) else _CONTROLS
    text = decode(
        unusual.sub(
            lambda m: f"\\{_ESCAPES.get(m[0][0]) or f'{m[0][0]:03o}'}".encode(), encode(path)
        )
    )
    return f'"{text}"' if text != path or (spaces and " " in path) else path


def relative(git: Session, path: str) -> str:
    if not git.prefix:
        return path
    return posixpath.relpath(f"/{path}", f"/{git.prefix}") + "/" * path.endswith("/")


def within_tree(git: Session, word: str) -> str:
    if not word:
        raise fatal(
            "empty string is not a valid pathspec. "
            "please use . instead if you meant to match all paths"
        )
    if word in (":/", ":/."):
        return ""
    if word.startswith((":!", ":(", ":^", ":/")):
        raise unsupported(f"magic in a pathspec, as in '{word}'")
    top, full = join(git.repo.top or git.cwd, ""), join(git.absolute(word), "")
    if not full.startswith(top):
        raise fatal(f"{word}: '{word}' is outside repository at '{git.repo.top}'")
    return full[len(top) : -1]


def searcher(
    git: Session, pattern: str, extended: bool = False, ignore_case: bool = False
) -> Callable[[str], bool]:
    git.proc.charge(fuel_to_compile(pattern))
    try:
        regex = compile_posix(pattern, extended=extended, ignore_case=ignore_case)
    except RegexError as error:
        raise fatal(f"command line, '{pattern}': {error}") from None
    return lambda text: any(
        regex.search(line, git.proc.charge) for line in encode(text).split(b"\n")
    )


class Pathspec:
    """With no words it selects every path."""

    def __init__(self, git: Session, words: Sequence[str]) -> None:
        self._charge = git.proc.charge
        unwanted = [found[1] for found in map(_EXCLUDING.fullmatch, words) if found]
        self._unwanted = Pathspec(git, unwanted) if unwanted else None
        words = [word for word in words if not _EXCLUDING.fullmatch(word)] or ["."] * bool(unwanted)
        self.words = {within_tree(git, word): word for word in words}
        self._charge(sum(20 + 10 * len(path) * has_magic(path) for path in self.words))
        self._patterns = {path: compile_pattern(path) for path in self.words if has_magic(path)}
        self._used: set[str] = set()

    def selects(self, path: str) -> bool:
        if not self.words:
            return True
        if self._unwanted and self._unwanted.selects(path):
            return False
        self._charge(2 + 3 * len(self._patterns))
        hits = [known for known in ("", *folders_of(path), path.rstrip("/")) if known in self.words]
        hits += [known for known, p in self._patterns.items() if p.matches(path, self._charge)]
        self._used.update(hits)
        return bool(hits)

    def select(self, paths: Iterable[str]) -> list[str]:
        return sorted(filter(self.selects, paths))

    @property
    def unused(self) -> list[str]:
        return [word for path, word in self.words.items() if path not in self._used]

    def require_used(self) -> None:
        if self.unused:
            lines = (
                f"error: pathspec '{word}' did not match any file(s) known to git"
                for word in self.unused
            )
            raise GitError("\n".join(lines))


class Rule(NamedTuple):
    """One line of an ignore file, with a pattern for each level of the path. None is `**`."""

    levels: list[Pattern | None]
    depth: int | None
    """How deep its file lies, or None if the rule is for a name at any depth."""
    ignores: bool
    folders_only: bool
    source: str
    """Its file, the number of its line and its text, with colons between them."""

    def matches(self, names: list[str], is_folder: bool, charge: Charge) -> bool:
        if self.folders_only and not is_folder:
            return False
        names, reached = names[-1:] if self.depth is None else names[self.depth :], {0}
        for level in self.levels:
            charge(1 + len(reached))
            if level:
                reached = {
                    n + 1 for n in reached if n < len(names) and level.matches(names[n], charge)
                }
            elif reached:
                reached = set(range(min(reached), len(names) + 1))
        return len(names) in reached


def rules_in(data: bytes, path: str, depth: int, charge: Charge) -> list[Rule]:
    rules = []
    for number, written in enumerate(decode(data).removeprefix("\ufeff").split("\n"), 1):
        line = written.removesuffix("\r").rstrip(" ")
        line += " " * line.endswith("\\")
        charge(1 if line[:1] in ("", "#") else 20 + 4 * len(line))
        if line[:1] in ("", "#"):
            continue
        body = line.removeprefix("!").removesuffix("/")
        names = (f"{body[:-2]}**/*" if body.endswith("/**") else body).removeprefix("/").split("/")
        levels = [None if name == "**" else compile_pattern(name) for name in names]
        anchor, source = depth if "/" in body else None, f"{path}:{number}:{line}"
        rules.append(Rule(levels, anchor, line[0] != "!", line[-1] == "/", source))
    return rules
