"""Entering a rule that has been read into the database."""

from typing import Final

from msgspec import Struct
from msgspec.structs import replace

from simcore.shell.commands.make import syntax
from simcore.shell.commands.make.database import MakeError, Place, Rule, Variable, unsupported
from simcore.shell.commands.make.effects import without_dot
from simcore.shell.commands.make.expansion import Expander
from simcore.shell.commands.make.functions import is_pattern, stem_of, with_stem

_SPECIAL_TARGETS: Final = frozenset({
    ".PHONY", ".SUFFIXES", ".PRECIOUS", ".INTERMEDIATE", ".SECONDARY", ".SECONDEXPANSION",
    ".DELETE_ON_ERROR", ".IGNORE", ".SILENT", ".EXPORT_ALL_VARIABLES", ".NOTPARALLEL", ".ONESHELL",
    ".POSIX",
})  # fmt: skip


class OpenRule(Struct, frozen=True):
    """A rule whose recipe may have more lines to come."""

    place: Place
    targets: tuple[str, ...]
    rule: Rule
    static_pattern: str = ""


def with_prerequisites(expander: Expander, rule: Rule, text: str) -> Rule:
    """Add those in `text`, which has been expanded."""
    normal, _, order_only = text.partition("|")
    if any(name.endswith(")") and "(" in name[1:] for name in syntax.words(text)):
        raise unsupported("archive members such as lib.a(file.o)", expander.place)
    return replace(
        rule,
        prerequisites=rule.prerequisites + expander.effects.file_names(syntax.names(normal)),
        order_only=rule.order_only + expander.effects.file_names(syntax.names(order_only)),
    )


def for_stem(rule: Rule, stem: str, folder: str = "") -> Rule:
    """The rule with `stem` in place of each %, and `folder` before each name that had one."""

    def filled(names: tuple[str, ...]) -> tuple[str, ...]:
        paths = (folder + with_stem(name, stem) if is_pattern(name) else name for name in names)
        return tuple(map(without_dot, paths))

    return replace(
        rule,
        prerequisites=filled(rule.prerequisites),
        order_only=filled(rule.order_only),
        targets=filled(rule.targets),
        stem=folder + stem,
        deferred=rule.deferred.replace("%", stem),
    )


def merged(first: Rule, second: Rule) -> Rule:
    """`first`, with the prerequisites of `second` after its own."""
    return replace(
        first,
        prerequisites=first.prerequisites + second.prerequisites,
        order_only=first.order_only + second.order_only,
        deferred=f"{first.deferred} {second.deferred}".strip(),
    )


def offer_default_goal(expander: Expander, targets: tuple[str, ...]) -> None:
    variables = expander.database.variables
    for name in targets:
        if ".DEFAULT_GOAL" in variables and variables[".DEFAULT_GOAL"].value:
            return
        if not is_pattern(name) and (not name.startswith(".") or "/" in name):
            variables[".DEFAULT_GOAL"] = Variable(name, is_simple=True)


def record(expander: Expander, read: OpenRule) -> None:
    patterns = [name for name in read.targets if is_pattern(name)]
    if patterns and read.static_pattern:
        raise MakeError("mixed implicit and static pattern rules", read.place)
    if patterns and len(patterns) < len(read.targets):
        message = "mixed implicit and normal rules"
        if is_pattern(read.targets[0]):
            raise MakeError(message, read.place)
        expander.effects.warn(f"*** {message}: deprecated syntax", read.place)
    elif patterns:
        _record_pattern(expander, replace(read.rule, targets=read.targets))
        return
    for name in read.targets:
        rule = read.rule
        expander.proc.charge(10 + len(rule.prerequisites) * (3 if read.static_pattern else 1))
        if read.static_pattern and (stem := stem_of(read.static_pattern, name)) is not None:
            rule = for_stem(rule, stem)
        elif read.static_pattern:
            expander.effects.warn(f"target '{name}' doesn't match the target pattern", read.place)
            rule = Rule(recipe=rule.recipe, stem=name)
        if name in _SPECIAL_TARGETS:
            _record_special(expander, name, rule.prerequisites)
        else:
            _record_explicit(expander, name, rule, read.place)


def _record_pattern(expander: Expander, rule: Rule) -> None:
    known = expander.database.pattern_rules
    expander.proc.charge(len(known))
    shape = rule.targets, rule.prerequisites, rule.deferred
    known[:] = [
        each for each in known if (each.targets, each.prerequisites, each.deferred) != shape
    ]
    known.append(rule)


def _record_special(expander: Expander, name: str, listed: tuple[str, ...]) -> None:
    database = expander.database
    earlier = database.special.get(name, {}) if listed or name != ".SUFFIXES" else {}
    expander.proc.charge(len(earlier) // 32)
    database.special[name] = earlier | dict.fromkeys(listed, True)
    if name == ".POSIX":
        database.variables[".SHELLFLAGS"] = Variable("-ec", "default")


def _record_explicit(expander: Expander, name: str, rule: Rule, place: Place) -> None:
    rules = expander.database.rules
    earlier = rules.get(name, ())
    if earlier and earlier[0].is_double_colon != rule.is_double_colon:
        raise MakeError(f"target file '{name}' has both : and :: entries", place)
    if not earlier or rule.is_double_colon:
        rules[name] = (*earlier, rule)
        return
    [old] = earlier
    expander.proc.charge(len(old.prerequisites) // 32)
    if rule.recipe and old.recipe is rule.recipe:
        expander.effects.warn(f"target '{name}' given more than once in the same rule", place)
    elif rule.recipe and old.recipe:
        warn = expander.effects.warn
        warn(f"warning: overriding recipe for target '{name}'", rule.recipe.place)
        warn(f"warning: ignoring old recipe for target '{name}'", old.recipe.place)
    rules[name] = (merged(rule, old) if rule.recipe else merged(old, rule),)
