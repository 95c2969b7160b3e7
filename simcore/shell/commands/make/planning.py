"""Finding a file along the search paths, and the rule that makes it."""

from collections.abc import Collection, Iterator
from typing import Final, TypeAlias

from msgspec.structs import replace

from simcore.shell.commands.make.database import Rule
from simcore.shell.commands.make.expansion import Expander, automatic
from simcore.shell.commands.make.functions import folder_of, stem_of
from simcore.shell.commands.make.rules import for_stem, merged, with_prerequisites
from simcore.shell.commands.make.syntax import words
from simcore.shell.commands.make.variables import scopes_of

Chain: TypeAlias = dict[str, Rule]
"""The rule for a file, and one for each intermediate file on the way to it."""

_LONGEST_CHAIN: Final = 20


def locate(expander: Expander, name: str) -> str | None:
    """Where the file is: here, or in a folder of `vpath` or VPATH."""
    proc, database = expander.proc, expander.database
    folders = [f for pattern, f in database.search_paths if stem_of(pattern, name) is not None]
    if "VPATH" in database.variables:
        folders += words(expander.value("VPATH").replace(":", " "))
    paths = [name, *(f"{folder.rstrip('/')}/{name}" for folder in folders if name[0] != "/")]
    proc.charge(10 * len(paths) + len(database.search_paths))
    return next((path for path in paths if proc.files.find(path)), None)


def expanded_again(expander: Expander, name: str, rule: Rule) -> Rule:
    if not rule.deferred:
        return rule
    known = " ".join(rule.prerequisites)
    values = {"@": name, "*": rule.stem, "<": known.partition(" ")[0], "^": known, "+": known}
    own = {key: automatic(value) for key, value in values.items()}
    with expander.within(own, *scopes_of(expander, [name])):
        text = expander.expand(rule.deferred)
    return with_prerequisites(expander, replace(rule, deferred=""), text)


def plan(expander: Expander, name: str, mentioned: Collection[str]) -> Chain:
    """Empty if nothing says how to make the file. `mentioned` names those that ought to exist."""
    database = expander.database
    explicit = database.rules.get(name, (None,))[0]
    rule = expanded_again(expander, name, explicit or Rule())
    if rule.recipe or database.lists(".PHONY", name):
        return {name: rule}
    if chain := _search(expander, name, mentioned, ()):
        return chain | {name: merged(chain[name], rule)}
    if explicit:
        return {name: rule}
    fallback = database.rules.get(".DEFAULT", (Rule(),))[0]
    return {name: Rule(recipe=fallback.recipe)} if fallback.recipe else {}


def _candidates(expander: Expander, name: str, used: tuple[int, ...]) -> list[tuple[int, Rule]]:
    """The pattern rules that fit the name, by their numbers, the shortest stem first."""
    rules = expander.database.pattern_rules
    expander.proc.charge(10 + len(rules))
    matches = [match for match in _matches(rules, name) if match[0] not in used]
    is_specific = bool(used) or any(pattern != "%" for _, pattern, _, _ in matches)
    found = [
        (number, expanded_again(expander, name, for_stem(rules[number], stem, folder)))
        for number, pattern, folder, stem in matches
        if rules[number].recipe
        and not (is_specific and pattern == "%" and not rules[number].is_double_colon)
    ]
    expander.proc.charge(sum(10 + 2 * len(rule.prerequisites) for _, rule in found))
    return sorted(found, key=lambda each: len(each[1].stem))


def _matches(rules: list[Rule], name: str) -> Iterator[tuple[int, str, str, str]]:
    own_folder = folder_of(name)
    for number, rule in enumerate(rules):
        # One with prerequisites and no recipe only cancels a built-in rule.
        for pattern in rule.targets if rule.recipe or not rule.prerequisites else ():
            folder = "" if "/" in pattern else own_folder
            if stem := stem_of(pattern, name[len(folder) :]):
                yield number, pattern, folder, stem


def _search(
    expander: Expander, name: str, mentioned: Collection[str], used: tuple[int, ...]
) -> Chain:
    def is_at_hand(file: str) -> bool:
        return file in mentioned or file in expander.database.rules or bool(locate(expander, file))

    lacking = []
    for number, rule in _candidates(expander, name, used):
        missing = [file for file in rule.prerequisites + rule.order_only if not is_at_hand(file)]
        if not missing:
            return {name: rule}
        if not rule.is_double_colon and len(used) < _LONGEST_CHAIN:
            lacking.append((number, rule, missing))
    for number, rule, missing in lacking:
        chain = {name: rule}
        for file in missing:
            if not (links := _search(expander, file, mentioned, (*used, number))):
                break
            chain = links | chain
        else:
            return chain
    return {}
