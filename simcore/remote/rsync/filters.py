"""Rules that include and exclude files by their names."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Final

from msgspec import Struct

from simcore.remote.rsync.options import RsyncError
from simcore.shell.regex import RegexError, compile_posix, fuel_to_compile
from simcore.shell.text import encode

MOST_RULES: Final = 200
_VERBS: Final = {"-": False, "exclude": False, "+": True, "include": True}
_TOKEN: Final = re.compile(r"\*\*+|\[[!^]?\]?(?:\[:\w+:\]|[^\]])*\]|\\.|.", re.DOTALL)


class Rule(Struct, frozen=True, array_like=True):
    includes: bool
    expression: str
    """A POSIX expression for the whole of a path below the top of the transfer."""
    only_folders: bool


def _translate(token: str) -> str:
    if token[0] in "*?":
        return {"*": "[^/]*", "?": "[^/]"}.get(token, ".*")
    if token[0] == "[" and token[1:]:
        return "[^" + token[2:] if token[1] == "!" else token
    return "\\" * (token[-1] in r".[\(){|+^$*?") + token[-1]


def _rule(includes: bool, pattern: str) -> Rule:
    start, tree = "" if pattern.startswith("/") else "(.*/)?", pattern.endswith("/***")
    body = pattern.removesuffix("/***").strip("/")
    if body.startswith("**/") and start:
        body = body[3:]
    expression = start + "".join(map(_translate, _TOKEN.findall(body))) + "(/.*)?" * tree
    return Rule(includes, expression, pattern.endswith("/"))


def _rules_of(kind: str, text: str) -> Iterator[Rule]:
    verb, _, pattern = re.sub(r"^([-+]|\w+clude)_", r"\1 ", text).partition(" ")
    if verb in _VERBS and (kind == "filter" or (len(verb) == 1 and text[1:2] == " ")):
        yield _rule(_VERBS[verb], pattern)
    elif kind == "filter":
        raise RsyncError(f"rsync: the simulator supports only + and - rules, and not '{text}'", 4)
    elif text:
        yield _rule(kind.startswith("include"), text)


def read_rules(
    given: Iterable[tuple[str, str]], lines_of: Callable[[str], list[str]]
) -> list[Rule]:
    """`given` is `Options.rules`, and `lines_of` reads a file of patterns."""
    rules: list[Rule] = []
    for kind, value in given:
        if kind == "filter" and (merged := re.fullmatch(r"(?:merge|\.)[ _](.+)", value)):
            kind, value = "filter-from", merged[1]
        for text in lines_of(value) if kind.endswith("-from") else [value]:
            if len(rules) >= MOST_RULES or len(text) > 1000:
                limit = f"{MOST_RULES} rules of 1,000 characters"
                raise RsyncError(f"rsync: the simulator takes at most {limit}", 4)
            rules += _rules_of(kind.removesuffix("-from"), text)
    return rules


class Filter:
    """`charge` takes the fuel for matching."""

    def __init__(self, rules: list[Rule], charge: Callable[[int], None]) -> None:
        self._charge = charge
        try:
            charge(sum(fuel_to_compile(rule.expression) for rule in rules) // 8)
            self._rules = [(rule, compile_posix(rule.expression, extended=True)) for rule in rules]
        except RegexError as error:
            raise RsyncError(f"rsync: bad pattern: {error}") from None

    def excludes(self, name: str, is_folder: bool) -> bool:
        """The first rule that matches decides."""
        path = encode(name)
        self._charge(3 * len(self._rules))
        for rule, regex in self._rules if name != "." else ():
            if (is_folder or not rule.only_folders) and regex.matches_whole(path, self._charge):
                return not rule.includes
        return False
