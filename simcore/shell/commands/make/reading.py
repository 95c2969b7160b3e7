"""Reading makefiles, a line at a time."""

from typing import Final, Literal

from msgspec import Struct
from msgspec.structs import replace

from simcore.shell.commands.make import rules, syntax
from simcore.shell.commands.make.database import (
    NOWHERE,
    MakeError,
    Place,
    Recipe,
    Rule,
    Variable,
    unsupported,
)
from simcore.shell.commands.make.expansion import Expander
from simcore.shell.commands.make.functions import is_pattern
from simcore.shell.commands.make.syntax import BLANKS, Assignment, first_word, words
from simcore.shell.commands.make.variables import assign, assign_for

_TESTS: Final = ("ifeq", "ifneq", "ifdef", "ifndef")
_MAX_INCLUDE_DEPTH: Final = 200


class Conditional(Struct, frozen=True):
    branch: Literal["taken", "to come", "past"]
    has_else: bool = False


class Source(Struct, frozen=True):
    """A makefile that is being read. Its `text` is None until its turn comes."""

    file: str
    text: str | None = None
    needed_by: Place | None = NOWHERE
    offset: int = 0
    line: int = 1
    counts_lines: bool = True
    conditionals: tuple[Conditional, ...] = ()


class Reader(Struct):
    """Its fields are replaced and never changed, so a shallow copy can undo a line."""

    source: Source
    outer: tuple[Source, ...] = ()
    open_rule: rules.OpenRule | None = None

    def step(self, expander: Expander) -> bool:
        """Read one line. False at the end of the last makefile."""
        if self.source.text is None:
            self._open(expander)
        elif (line := self._next_line(expander)) is not None:
            self._take(expander, line)
        else:
            if self.source.conditionals:
                raise MakeError("missing 'endif'", Place(self.source.file, self.source.line))
            self._close_rule(expander)
            if not self.outer:
                return False
            self.source, self.outer = self.outer[-1], self.outer[:-1]
        return True

    def _open(self, expander: Expander) -> None:
        database, name = expander.database, self.source.file
        text = None
        for path in (name, *(f"{each}/{name}" for each in expander.settings.include_folders)):
            if (text := expander.effects.read(path)) is not None:
                listed = f"{expander.value('MAKEFILE_LIST')} {path}".lstrip()
                database.variables["MAKEFILE_LIST"] = Variable(listed, is_simple=True)
                name = path
                break
        database.makefiles[name] = database.makefiles.get(name) or self.source.needed_by
        self.source = Source(name, (text or "").removeprefix("\ufeff").replace("\r\n", "\n"))

    def _next_line(self, expander: Expander) -> str | None:
        source, text = self.source, self.source.text or ""
        if source.offset >= len(text):
            return None
        line = text[source.offset : syntax.line_end(text, source.offset)]
        expander.proc.charge(20 + len(line) // 2)
        expander.place = Place(source.file, source.line)
        number = source.line + (1 + line.count("\n")) * source.counts_lines
        self.source = replace(source, offset=source.offset + len(line) + 1, line=number)
        return line

    @property
    def _is_skipping(self) -> bool:
        # A conditional inside a skipped branch is "past" from its start.
        return any(each.branch != "taken" for each in self.source.conditionals[-1:])

    def _take(self, expander: Expander, raw: str) -> None:
        chosen = expander.database.variables.get(".RECIPEPREFIX")
        prefix = chosen.value[0] if chosen and chosen.value else "\t"
        if raw.startswith(prefix) and self.open_rule:
            if not self._is_skipping:
                self._add_to_recipe(expander, raw[1:].replace(f"\n{prefix}", "\n"))
            return
        line = syntax.without_comment(syntax.joined(raw)).lstrip(BLANKS)
        word, rest = first_word(line)
        assignment = syntax.parse_assignment(line)
        if assignment and "define" in assignment.modifiers:
            assignment = assignment._replace(value=self._body_of_define(expander, prefix))
        if not assignment and word in (*_TESTS, "else", "endif"):
            self._conditional(expander, word, rest.rstrip(BLANKS))
        elif word and not self._is_skipping:
            self._close_rule(expander)
            if assignment:
                assign(expander, assignment)
            elif not self._directive(expander, word, rest):
                if raw.startswith(prefix):
                    raise MakeError("recipe commences before first target", expander.place)
                self._start_rule(expander, raw)

    def _body_of_define(self, expander: Expander, prefix: str) -> str:
        start, depth, lines = expander.place, 1, list[str]()
        while (line := self._next_line(expander)) is not None:
            if not line.startswith(prefix):
                word = first_word(syntax.without_comment(line))[0]
                depth += (word == "define") - (word == "endef")
            if not depth:
                expander.place = start
                return "\n".join(lines)
            lines.append(syntax.joined(line))
        raise MakeError("missing 'endef', unterminated 'define'", start)

    def _conditional(self, expander: Expander, word: str, rest: str) -> None:
        stack = self.source.conditionals
        expander.proc.charge(len(stack) // 16)
        if word in _TESTS:
            new = Conditional("past") if self._is_skipping else _test(expander, word, rest)
            self.source = replace(self.source, conditionals=(*stack, new))
            return
        if not stack:
            raise MakeError(f"extraneous '{word}'", expander.place)
        test, condition = first_word(rest)
        if rest and (word == "endif" or test not in _TESTS):
            expander.effects.warn(f"extraneous text after '{word}' directive", expander.place)
        stack, last = stack[:-1], stack[-1]
        if word == "else":
            if last.has_else:
                raise MakeError("only one 'else' per conditional", expander.place)
            if last.branch != "to come":
                stack += (Conditional("past", not rest),)
            elif test in _TESTS:
                stack += (_test(expander, test, condition),)
            else:
                stack += (Conditional("taken", not rest),)
        self.source = replace(self.source, conditionals=stack)

    def _directive(self, expander: Expander, word: str, rest: str) -> bool:
        database = expander.database
        match word:
            case "include" | "-include" | "sinclude":
                needed_by = expander.place if word == "include" else None
                files = expander.effects.file_names(syntax.names(expander.expand(rest)))
                if sum(each.text is not None for each in self.outer) > _MAX_INCLUDE_DEPTH:
                    raise MakeError("makefiles include each other without end", expander.place)
                included = (Source(file, None, needed_by) for file in reversed(files))
                stack = (*self.outer, self.source, *included)
                self.source, self.outer = stack[-1], stack[:-1]
            case "export" if not rest:
                database.special[".EXPORT_ALL_VARIABLES"] = {}
            case "unexport" if not rest:
                database.special.pop(".EXPORT_ALL_VARIABLES", None)
            case "export" | "unexport":
                for name in words(expander.expand(rest)):
                    database.exports[name] = word == "export"
                    database.variables.setdefault(name, Variable("", is_simple=True))
            case "vpath":
                pattern, folders = first_word(expander.expand(rest))
                paths = database.search_paths
                paths += [(pattern, folder) for folder in words(folders.replace(":", " "))]
                if not folders:
                    paths[:] = [each for each in paths if pattern and each[0] != pattern]
            case "load" | "-load" if ":" not in rest:
                raise unsupported("the directive 'load'", expander.place)
            case _:
                return False
        return True

    def _start_rule(self, expander: Expander, raw: str) -> None:
        cut = syntax.find(raw, ";#")
        recipe = raw[cut + 1 :] if cut >= 0 and raw[cut] == ";" else None
        line = syntax.without_comment(syntax.joined(raw if recipe is None else raw[:cut]))
        head, expanded, unexpanded = _split_at_colon(expander, line)
        if expanded is None:
            if head.strip(BLANKS):
                hint = " (did you mean TAB instead of 8 spaces?)" * raw.startswith(" " * 8)
                raise MakeError(f"missing separator{hint}", expander.place)
            return
        targets = expander.effects.file_names(syntax.names(head.removesuffix("&")))
        is_double_colon = (expanded + unexpanded).startswith(":")
        if assignment := syntax.parse_assignment((expanded + unexpanded).removeprefix(":")):
            _assign_for_all(expander, targets, assignment, recipe)
            return
        text = (expanded + expander.expand(unexpanded)).removeprefix(":")
        if recipe is None and (cut := syntax.find(text, ";")) >= 0:
            text, recipe = text[:cut], text[cut + 1 :]
        static_pattern, text = _split_static_pattern(text, expander.place)
        rule = Rule(targets=targets * head.endswith("&"), is_double_colon=is_double_colon)
        if "$" in text and ".SECONDEXPANSION" in expander.database.special:
            rule = replace(rule, deferred=text)
        else:
            rule = rules.with_prerequisites(expander, rule, text)
        rules.offer_default_goal(expander, targets)
        self.open_rule = rules.OpenRule(expander.place, targets, rule, static_pattern)
        if recipe is not None:
            self._add_to_recipe(expander, recipe)

    def _add_to_recipe(self, expander: Expander, line: str) -> None:
        assert self.open_rule
        rule = self.open_rule.rule
        recipe = rule.recipe or Recipe(expander.place, ())
        expander.proc.charge(len(recipe.lines) // 32)
        rule = replace(rule, recipe=Recipe(recipe.place, (*recipe.lines, line)))
        self.open_rule = replace(self.open_rule, rule=rule)

    def _close_rule(self, expander: Expander) -> None:
        if self.open_rule:
            rules.record(expander, self.open_rule)
            self.open_rule = None


def read_text(expander: Expander, text: str) -> None:
    """Read the text of $(eval). Errors name the line that is being expanded."""
    place = expander.place
    reader = Reader(Source(place.file, text, line=place.line, counts_lines=False))
    while reader.step(expander):
        pass
    expander.place = place


def _test(expander: Expander, word: str, text: str) -> Conditional:
    if word in ("ifdef", "ifndef") and len(names := words(expander.expand(text))) <= 1:
        variable = expander.lookup("".join(names))
        holds = bool(variable and variable.value)
    elif word in ("ifeq", "ifneq") and (sides := syntax.parse_comparison(text)):
        if sides[2]:
            expander.effects.warn(f"extraneous text after '{word}' directive", expander.place)
        holds = expander.expand(sides[0]) == expander.expand(sides[1])
    else:
        raise MakeError("invalid syntax in conditional", expander.place)
    return Conditional("taken" if holds == (word in ("ifeq", "ifdef")) else "to come")


def _split_at_colon(expander: Expander, line: str) -> tuple[str, str | None, str]:
    """The targets, the rest of the expansion that held the colon, and what is not expanded yet.

    A target's variable must stay unexpanded, so this expands no further than it has to.
    """
    done, start = list[str](), 0
    for end in (*syntax.outside_references(line, " \t:"), len(line)):
        piece, start = expander.expand(line[start : end + 1]), end + 1
        if (colon := syntax.find(piece, ":")) >= 0:
            return "".join(done) + piece[:colon], piece[colon + 1 :], line[start:]
        done.append(piece)
    return "".join(done), None, ""


def _split_static_pattern(text: str, place: Place) -> tuple[str, str]:
    if (colon := syntax.find(text, ":")) < 0:
        return "", text
    patterns = words(text[:colon])
    if len(patterns) != 1:
        raise MakeError("multiple target patterns" if patterns else "missing target pattern", place)
    if not is_pattern(patterns[0]):
        raise MakeError("target pattern contains no '%'", place)
    return patterns[0].removeprefix("./"), text[colon + 1 :]


def _assign_for_all(
    expander: Expander, targets: tuple[str, ...], assignment: Assignment, after: str | None
) -> None:
    """`after` followed a semicolon, which is here part of the value."""
    if after is not None:
        assignment = assignment._replace(value=f"{assignment.value};{syntax.joined(after)}")
    for target in targets:
        assign_for(expander, target, assignment)
