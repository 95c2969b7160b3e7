"""The files that one run of make has come across, and which of them are out of date."""

from typing import Literal

from msgspec import Struct

from simcore.shell.commands.make import planning
from simcore.shell.commands.make.database import Rule, Scope
from simcore.shell.commands.make.expansion import Expander, automatic
from simcore.shell.fs.model import Inode
from simcore.shell.kernel import Process


class Target(Struct, omit_defaults=True):
    name: str
    path: str
    """Differs from `name` if the file was found along a search path."""
    rule: Rule | None
    stamp: Inode | None
    """The file's date as make last saw it. None if it is missing, or counts as just made."""
    parent: str = ""
    state: Literal["new", "open", "waiting", "running", "done", "failed"] = "new"
    needs: list[str] = []
    """What must be finished before the next decision about it."""
    is_intermediate: bool = False
    is_due: bool = False
    """It will be remade once its intermediate files have been."""
    was_run: bool = False

    @property
    def is_finished(self) -> bool:
        return self.state in ("done", "failed")

    @property
    def prerequisites(self) -> tuple[str, ...]:
        return self.rule.prerequisites + self.rule.order_only if self.rule else ()


def stamp_of(proc: Process, path: str) -> Inode | None:
    if not (file := proc.files.find(path)):
        return None
    return Inode(0, file.kind, 0, "", file.mtime, version=file.version, dated=file.dated)


class Targets(Struct):
    mentioned: dict[str, bool]
    known: dict[str, Target] = {}
    """By name. Each rule of a double-colon target is one too, under the name and a number."""

    def __getitem__(self, key: str) -> Target:
        return self.known[key]

    def meet(self, expander: Expander, name: str) -> Target:
        """Plan the target if it is new. An expansion that waits leaves nothing half done."""
        if name in self.known:
            return self.known[name]
        rules = expander.database.rules.get(name, ())
        if rules and rules[0].is_double_colon:
            parts = {
                f"{name}\0{number}": _target(expander, name, rule)
                for number, rule in enumerate(rules)
            }
            self.known |= {**parts, name: _target(expander, name, Rule(tuple(parts)))}
            return self.known[name]
        chain = planning.plan(expander, name, self.mentioned)
        found = {file: _target(expander, file, chain.get(file)) for file in (name, *chain)}
        for file, target in found.items():
            target.is_intermediate |= file != name
            self.known.setdefault(file, target)
        return self.known[name]

    def sources(self, expander: Expander, key: str) -> list[tuple[str, bool]]:
        """The prerequisites, each with whether its date matters.

        A missing intermediate file is no reason to remake anything, so its own stand in for it.
        """
        found, skipped, pending = [], {key}, _last_first(self[key], True)
        while pending:
            name, matters = pending.pop()
            expander.proc.charge(3)
            target = self.known.get(name)
            if not target and _is_declared_intermediate(expander, name):
                target = self.meet(expander, name)
            if not (target and target.is_intermediate and target.state == "new") or target.stamp:
                found.append((name, matters))
            elif name not in skipped:
                skipped.add(name)
                pending += _last_first(target, matters)
        return found

    def is_newer(self, name: str, target: Target) -> bool:
        stamp = self[name].stamp
        return not (stamp and target.stamp) or stamp.is_newer_than(target.stamp)

    def lineage(self, key: str) -> list[str]:
        keys = [key]
        while parent := self[keys[-1]].parent:
            keys.append(parent)
        return list(dict.fromkeys(self[each].name for each in keys))

    def automatic_variables(self, expander: Expander, target: Target, is_forced: bool) -> Scope:
        assert target.rule
        rule, name = target.rule, target.name
        expander.proc.charge(20 + 4 * len(target.prerequisites))
        unique = dict.fromkeys(rule.prerequisites)
        suffixes = expander.database.special.get(".SUFFIXES", ())
        stems = (name.removesuffix(suffix) for suffix in suffixes if name.endswith(suffix))
        lists = {
            "<": rule.prerequisites[:1],
            "^": unique,
            "+": rule.prerequisites,
            "?": [each for each in unique if is_forced or self.is_newer(each, target)],
            "|": [each for each in dict.fromkeys(rule.order_only) if each not in unique],
        }
        values = {key: " ".join(self[n].path for n in names) for key, names in lists.items()}
        values |= {"@": name, "*": rule.stem or next(stems, ""), "%": ""}
        return {key: automatic(value) for key, value in values.items()}


def _last_first(target: Target, matters: bool) -> list[tuple[str, bool]]:
    rule = target.rule or Rule()
    normal = [(name, matters) for name in rule.prerequisites]
    return [*normal, *((name, False) for name in rule.order_only)][::-1]


def _is_declared_intermediate(expander: Expander, name: str) -> bool:
    database = expander.database
    is_listed = database.lists(".INTERMEDIATE", name) or database.covers(".SECONDARY", name)
    return is_listed and not database.lists(".PHONY", name)


def _target(expander: Expander, name: str, rule: Rule | None) -> Target:
    expander.proc.charge(30)
    if rule and rule.is_double_colon:
        rule = planning.expanded_again(expander, name, rule)
    if expander.database.lists(".PHONY", name):
        return Target(name, name, rule, None)
    path = planning.locate(expander, name) or name
    is_intermediate = _is_declared_intermediate(expander, name)
    return Target(name, path, rule, stamp_of(expander.proc, path), is_intermediate=is_intermediate)
