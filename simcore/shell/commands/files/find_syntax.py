"""find's expression. A node is an operator with its operands, or a primary with its words."""

import re
from typing import Final, NamedTuple

from simcore.shell.command import CommandError
from simcore.shell.commands.support.words import HUGE, curly

_MAX_DEPTH: Final = 50
ACTIONS: Final = ("-print", "-print0", "-printf", "-delete", "-exec", "-execdir", "-ls")
_BARE = frozenset({
    "-print", "-print0", "-delete", "-ls", "-prune", "-quit", "-empty", "-true", "-false",
    "-executable", "-readable", "-writable", "-depth", "-xdev", "-mount", "-follow",
})  # fmt: skip
_WITH_VALUE = frozenset({
    "-name", "-iname", "-path", "-ipath", "-wholename", "-regex", "-iregex", "-type", "-size",
    "-perm", "-user", "-group", "-newer", "-newermt", "-mtime", "-mmin", "-ctime", "-cmin",
    "-atime", "-amin", "-links", "-maxdepth", "-mindepth", "-printf", "-regextype",
    "-lname", "-samefile", "-xtype",
})  # fmt: skip
_LACKING: Final = re.compile(
    r"-(ok|okdir|fls|fprint[0f]?|fstype|[gu]id|inum|no(user|group|leaf)|daystart|used|ilname"
    r"|iwholename|[ac]newer|newer[aBcm][aBcmt]|files0-from|(no)?warn|ignore_readdir_race)"
)
AMOUNT: Final = re.compile(r"([-+]?)([0-9]{1,18}(?:\.[0-9]{0,9})?)([cwbkMG]?)")


class Node(NamedTuple):
    name: str
    words: tuple[str, ...] = ()
    operands: tuple["Node", ...] = ()


class Expression:
    def __init__(self, words: tuple[str, ...]) -> None:
        self._rest = list(reversed(words))
        self._last = ""
        self._nesting = 0
        self.depths = {"-mindepth": 0, "-maxdepth": HUGE}
        self.primaries: dict[str, tuple[str, ...]] = {}
        root = self._either() if words else Node("-true")
        if self._rest:
            raise CommandError("you have too many ')'")
        acts = any(name in self.primaries for name in ACTIONS)
        self.root = root if acts else Node("-a", operands=(root, Node("-print")))
        self.contents_first = "-depth" in self.primaries or "-delete" in self.primaries

    def _accept(self, *words: str) -> bool:
        if self._rest and self._rest[-1] in words:
            self._last = self._rest.pop()
            return True
        return False

    def _either(self) -> Node:
        operands = [self._both()]
        while self._accept("-o", "-or"):
            operands.append(self._both())
        return Node("-o", operands=tuple(operands))

    def _both(self) -> Node:
        operands = [self._single()]
        while self._accept("-a", "-and") or (
            self._rest and self._rest[-1] not in ("-o", "-or", ")")
        ):
            operands.append(self._single())
        return Node("-a", operands=tuple(operands))

    def _single(self) -> Node:
        self._nesting += 1
        if self._nesting > _MAX_DEPTH:
            raise CommandError("the expression is nested too deeply")
        if self._accept("!", "-not"):
            node = Node("!", operands=(self._single(),))
        elif self._accept("("):
            node = self._either()
            if not self._accept(")"):
                raise CommandError(
                    "invalid expression; I was expecting to find a ')' somewhere but did not see "
                    "one."
                )
        else:
            node = self._primary()
        self._nesting -= 1
        return node

    def _primary(self) -> Node:
        if not self._rest:
            raise CommandError(f"expected an expression after '{self._last}'")
        previous, name = self._last, self._rest.pop()
        self._last = name
        if name in ("-o", "-or", "-a", "-and"):
            raise CommandError(
                f"invalid expression; you have used a binary operator '{name}' with nothing "
                "before it."
            )
        if name in ("-exec", "-execdir"):
            words = self._command(name)
        elif name in _WITH_VALUE:
            if not self._rest:
                raise CommandError(f"missing argument to `{name}'")
            words = (self._rest.pop(),)
            self._check(name, words[0])
        elif name in _BARE:
            words = ()
        elif _LACKING.fullmatch(name):
            raise CommandError(f"the simulator does not support `{name}'")
        elif name.startswith("-"):
            raise CommandError(f"unknown predicate `{name}'")
        else:
            hint = f"\nfind: possible unquoted pattern after predicate `{previous}'?"
            raise CommandError(
                f"paths must precede expression: `{name}'" + hint * ("name" in previous)
            )
        self.primaries[name] = words
        return Node(name, words)

    def _command(self, name: str) -> tuple[str, ...]:
        words: list[str] = []
        while self._rest:
            words.append(self._rest.pop())
            if words[1:] and (words[-1] == ";" or words[-2:] == ["{}", "+"]):
                return tuple(words)
        raise CommandError(f"missing argument to `{name}'")

    def _check(self, name: str, value: str) -> None:
        if name in self.depths:
            if not (value.isascii() and value.isdigit()):
                raise CommandError(
                    f"Expected a positive decimal integer argument to {name}, but got "
                    f"{curly(value)}"
                )
            self.depths[name] = int(value[:18])
        elif name in ("-type", "-xtype"):
            _check_types(value)
        elif name == "-size" and not AMOUNT.fullmatch(value):
            raise CommandError(f"invalid -size type `{value[-1:]}'")
        elif name.endswith(("time", "min", "links")) and not AMOUNT.fullmatch(value + "c"):
            raise CommandError(f"invalid argument `{value}' to `{name}'")


def _check_types(value: str) -> None:
    if not value:
        raise CommandError("Arguments to -type should contain at least one letter")
    for at in range(0, len(value), 2):
        letter = value[at]
        if letter not in "bcdflps":
            raise CommandError(f"Unknown argument to -type: {letter}")
        if letter in value[:at]:
            raise CommandError(f"Duplicate file type '{letter}' in the argument list to -type.")
        if value[at + 1 : at + 2] not in ("", ","):
            raise CommandError("Must separate multiple arguments to -type using: ','")
    if value.endswith(","):
        raise CommandError(
            "Last file type in list argument to -type is missing, i.e., list is ending on: ','"
        )
