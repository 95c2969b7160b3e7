"""Parsing a sed script. A stored task holds a position in the list of instructions."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Final, TypeAlias

from simcore.shell.regex import Regex, RegexError, compile_translated, translate
from simcore.shell.text import decode, encode

_ESCAPE: Final = re.compile(
    rb"\\(?:x([0-9A-Fa-f]{1,2})|o([0-7]{1,3})|d([0-9]{1,3})|c(.)|(.))", re.DOTALL
)
_LETTERS: Final = dict(zip(b"afnrtv", b"\a\f\n\r\t\v", strict=True))
_BRACKET: Final = r"\[\^?\]?(?:\[([:=.])[^\n]{0,20}?\1\]|[^\]\n])*+\]"


class ScriptError(Exception):
    """`at` is how much of the script had been read."""

    def __init__(self, message: str, at: int = -1) -> None:
        super().__init__(message)
        self.at = at


@dataclass(slots=True)
class Address:
    """`kind` is "line", "$", "/" for a pattern, "step" for 1~2, and "+" or "~" after a comma."""

    kind: str
    number: int = 0
    step: int = 0
    regex: Regex | None = None
    """None means the pattern that was used last."""


Replacement: TypeAlias = list[bytes | int | str]
"""Text, the numbers of groups, and the letters that change case."""


@dataclass(slots=True)
class Instruction:
    """A command. Its addresses come before it as a "?", which goes to `target` if they fail."""

    letter: str
    target: int = 0
    addresses: list[Address] = field(default_factory=list)
    negated: bool = False
    text: str = ""
    """The text of a, i and c, a file's name, or a label."""
    number: int = 0
    regex: Regex | None = None
    replacement: Replacement = field(default_factory=list)
    flags: str = ""
    table: dict[int, int] = field(default_factory=dict)


def _unescaped(text: str, special: bytes = b"") -> str:
    """Escapes such as \\t and \\x41 become characters, with a backslash if they are `special`."""

    def convert(escape: re.Match[bytes]) -> bytes:
        hexadecimal, octal, decimal, control, other = escape.groups()
        if other:
            return bytes([_LETTERS[other[0]]]) if other[0] in _LETTERS else escape[0]
        digits, base = (hexadecimal, 16) if hexadecimal else (octal, 8) if octal else (decimal, 10)
        byte = control.upper()[0] ^ 64 if control else int(digits, base) & 255
        return b"\\" * (byte in special) + bytes([byte])

    return decode(_ESCAPE.sub(convert, encode(text)))


def _plain(text: str) -> str:
    return re.sub(r"(?s)\\(.?)", r"\1", _unescaped(text, b"\\"))


class _Parser:
    def __init__(self, script: str, extended: bool, of_bytes: bool) -> None:
        self.of_bytes = of_bytes
        self.script, self.extended, self.at = script, extended, 0
        self.code: list[Instruction] = []
        self.blocks: list[Instruction] = []

    def error(self, message: str) -> ScriptError:
        return ScriptError(message, self.at)

    def take(self, pattern: str) -> str:
        found = re.compile(pattern, re.DOTALL).match(self.script, self.at)
        self.at = found.end() if found else self.at
        return found[0] if found else ""

    def number(self) -> int:
        return int(self.take(r"[ \t]*[0-9]*").strip()[:18] or 0)

    def delimited(self, end: str, what: str, is_pattern: bool = False) -> str:
        bracket = f"{_BRACKET}|" * is_pattern
        text = self.take(rf"(?:(?!{re.escape(end)})(?:\\.|{bracket}[^\\\n{'[' * is_pattern}]))*+")
        if not end or not self.take(re.escape(end)):
            self.take(r"[^\n]*")
            raise self.error(f"unterminated {what}")
        keeps = end == "&" and not is_pattern
        return re.sub(r"(?s)\\(.)", lambda m: end if m[1] == end and not keeps else m[0], text)

    def regex(self, pattern: str, flags: str) -> Regex | None:
        flags = flags.upper()
        if not pattern:
            if "I" in flags or "M" in flags:
                raise self.error("no previous regular expression")
            return None
        try:
            source = translate(_unescaped(pattern, b".*$^[\\"), self.extended, lines="M" in flags)
            return compile_translated(source, "I" in flags, self.of_bytes)
        except RegexError as error:
            raise self.error(str(error)) from None

    def address(self) -> Address | None:
        if opening := self.take(r"/|\\."):
            pattern = self.delimited(opening[-1], "address regex", is_pattern=True)
            return Address("/", regex=self.regex(pattern, self.take(r"(?:[ \t]*[IM])*")))
        if kind := self.take(r"[$+~]"):
            return Address(kind, 0 if kind == "$" else self.number())
        if not self.script[self.at : self.at + 1].isdecimal():
            return None
        first, step = self.number(), self.number() if self.take(r"[ \t]*~") else 0
        return Address("step" if step else "line", first, step)

    def condition(self) -> Instruction:
        test = Instruction("?", addresses=[*filter(None, [self.address()])])
        if test.addresses and test.addresses[0].kind in "+~":
            raise self.error("invalid usage of +N or ~N as first address")
        if test.addresses and self.take(r"[ \t]*,[ \t]*"):
            if not (second := self.address()):
                self.take(".")
                raise self.error("unexpected `,'")
            test.addresses.append(second)
        self.take(r"[ \t]*")
        kinds = [address.kind for address in test.addresses]
        if kinds[:1] == ["line"] and not test.addresses[0].number and kinds[1:] != ["/"]:
            self.take(".")
            raise self.error("invalid usage of line address 0")
        test.negated = bool(self.take(r"![ \t]*"))
        return test

    def end_of_command(self) -> None:
        self.take(r"[ \t]*")
        if self.take(r"[^;\n}#]"):
            raise self.error("extra characters after command")

    def file_name(self) -> str:
        if not (name := self.take(r"[^\n]*").lstrip(" \t")):
            raise self.error("missing filename in r/R/w/W commands")
        return name

    def added_text(self) -> str:
        self.take(r"[ \t]*")
        if self.at == len(self.script):
            raise self.error("expected \\ after `a', `c' or `i'")
        self.take(r"\\[ \t]*\n|\\")
        if self.at == len(self.script):
            return ""
        return _plain(self.take(r"(?:[^\\\n]|\\.?)*+")) + "\n"

    def substitution(self, command: Instruction) -> None:
        end = self.take(r"[^\n]")
        pattern = self.delimited(end, "`s' command", is_pattern=True)
        template = _unescaped(self.delimited(end, "`s' command"), b"&\\")
        while flag := self.take(r"[0-9]+|[^;\n}#]"):
            if flag.isascii() and flag.isdigit():
                if command.number:
                    raise self.error("multiple number options to `s' command")
                if not (number := int(flag[:18])):
                    raise self.error("number option to `s' command may not be zero")
                command.number = number
            elif flag in "gp" and flag in command.flags:
                raise self.error(f"multiple `{flag}' options to `s' command")
            elif flag == "w":
                command.text = self.file_name()
            elif flag == "e":
                raise ScriptError("the simulator does not support the e flag; pipe to sh instead")
            elif flag not in "gpiImM \t\r":
                raise self.error("unknown option to `s'")
            command.flags += flag
        self.take(r"[;\n]")
        command.regex = self.regex(pattern, command.flags)
        for piece in re.findall(r"(?s)\\.|&|[^\\&]+", template):
            char = piece[-1] if piece[0] == "\\" else ""
            if piece == "&" or (char and char in "0123456789"):
                number = int(char or 0)
                if command.regex and number > command.regex.groups:
                    raise self.error(f"invalid reference \\{number} on `s' command's RHS")
                command.replacement.append(number)
            else:
                command.replacement.append(char if char in [*"ULulE"] else encode(char or piece))

    def arguments(self, command: Instruction, test: Instruction) -> None:
        letter = command.letter
        if letter in ":#}" and test.addresses:
            names = {":": ": doesn't want", "}": "`}' doesn't want", "#": "comments don't accept"}
            raise self.error(f"{names[letter]} any addresses")
        if letter in "qQ" and test.addresses[1:]:
            raise self.error("command only uses one address")
        if letter in "aic":
            command.text = self.added_text()
        elif letter in "rRwW":
            command.text = self.file_name()
        elif letter in ":btTv":
            command.text = self.take(
                r"[ \t]*[^\s;}]*" if letter != ":" else r"[ \t]*[^\s;]*"
            ).strip()
            if letter == ":" and not command.text:
                raise self.error('":" lacks a label')
        elif letter == "#":
            self.take(r"[^\n]*")
        elif letter == "s":
            self.substitution(command)
        elif letter == "y":
            end = self.take(r"[^\n]")
            old, new = (_plain(self.delimited(end, "`y' command")) for _ in range(2))
            if len(old) != len(new):
                raise self.error("strings for `y' command are different lengths")
            command.table = str.maketrans(old[::-1], new[::-1])
            self.end_of_command()
        elif letter == "e":
            raise ScriptError("the simulator does not support the e command; pipe to sh instead")
        elif letter in "qQl=dDFgGhHnNpPxz}":
            if letter in "qQl":
                is_given = re.match(r"[ \t]*[0-9]", self.script[self.at : self.at + 20])
                command.number = self.number() if is_given else -(letter == "l")
            if letter == "}" and not self.blocks:
                raise self.error("unexpected `}'")
            self.end_of_command()
        elif letter != "{":
            raise self.error("multiple `!'s" if letter == "!" else f"unknown command: `{letter}'")

    def parse(self) -> list[Instruction]:
        code = self.code
        while self.take(r"[\s;]*") or self.at < len(self.script):
            if self.at == len(self.script):
                break
            test, command = self.condition(), Instruction(self.take("."))
            if not command.letter:
                raise self.error("missing command")
            self.arguments(command, test)
            code += [test] * bool(test.addresses or test.negated)
            command.addresses = test.addresses
            code += [command] * (command.letter not in "{}#v")
            test.target = len(code)
            if command.letter == "{":
                self.blocks.append(test)
            elif command.letter == "}":
                self.blocks.pop().target = len(code)
        if self.blocks:
            raise ScriptError("unmatched `{'", 0)
        labels = {step.text: at for at, step in enumerate(code) if step.letter == ":"}
        for step in code:
            if step.letter in "btT":
                if step.text and step.text not in labels:
                    raise ScriptError(f"can't find label for jump to `{step.text}'")
                step.target = labels.get(step.text, len(code))
        return code


@lru_cache(maxsize=64)
def parse(script: str, extended: bool, of_bytes: bool = False) -> list[Instruction]:
    """Raises `ScriptError`."""
    return _Parser(script, extended, of_bytes).parse()
