"""A configuration file, edited so that its comments and layout stay."""

import re
from collections.abc import Iterator

from simcore.shell.commands.git.storage.basics import GitError, fatal

_SECTION = re.compile(r'\[([-.\w]+)(?:\s+"((?:[^"\\]|\\.)*+)")?\]\s*(?:[#;].*)?')
_SETTING = re.compile(r"([A-Za-z][-\w]*+)\s*+(?:=\s*+(.*))?")
_PIECE = re.compile(r'\\(.)|(")|([^\\"#;]+|[#;])')
_ESCAPES = {"n": "\n", "t": "\t", "b": "\b"}


def _split(key: str) -> tuple[str, str]:
    section, _, name = key.rpartition(".")
    if not section or not name:
        raise GitError(
            f"error: key does not contain {'variable name' if section else 'a section'}: {key}", 2
        )
    if not re.fullmatch(r"[-a-zA-Z0-9]+(\..*)?", section) or not re.fullmatch(
        r"[A-Za-z][-a-zA-Z0-9]*", name
    ):
        raise GitError(f"error: invalid key: {key}")
    kind, dot, subsection = section.partition(".")
    return kind.lower() + dot + subsection, name


def canonical(key: str) -> str:
    """Only the middle of a key keeps its letter case."""
    section, name = _split(key)
    return f"{section}.{name.lower()}"


def _parse_value(text: str) -> str:
    pieces, is_quoted, ends_bare = list[str](), False, False
    for escaped, quote, plain in _PIECE.findall(text):
        if plain in ("#", ";") and not is_quoted:
            break
        is_quoted ^= bool(quote)
        pieces.append(plain or _ESCAPES.get(escaped, escaped))
        ends_bare = bool(plain)
    return "".join(pieces).rstrip() if ends_bare else "".join(pieces)


def _escaped(text: str) -> str:
    return text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n").replace("\t", "\\t")


def _heading(section: str) -> str:
    kind, dot, subsection = section.partition(".")
    return f'[{kind} "{_escaped(subsection)}"]' if dot else f"[{kind}]"


class ConfigFile:
    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self._lines = text.removeprefix("\ufeff").removesuffix("\n").split("\n") if text else []

    @property
    def text(self) -> str:
        return "".join(f"{line}\n" for line in self._lines)

    def _rows(self) -> Iterator[tuple[int, str, str, str]]:
        """Each line's number, section, name and value. A heading has no name."""
        section = ""
        for number, line in enumerate(map(str.strip, self._lines)):
            if found := _SECTION.fullmatch(line):
                inner = "" if found[2] is None else "." + re.sub(r"\\(.)", r"\1", found[2])
                section = found[1].lower() + inner
                yield number, section, "", ""
            elif found := _SETTING.fullmatch(line):
                value = "true" if found[2] is None else _parse_value(found[2])
                yield number, section, found[1].lower(), value
            elif line[:1] not in ("", "#", ";"):
                raise fatal(f"bad config line {number + 1} in file {self.path}")

    def items(self) -> list[tuple[str, str]]:
        return [(f"{section}.{name}", value) for _, section, name, value in self._rows() if name]

    def set(self, key: str, value: str, add: bool = False) -> None:
        section, name = _split(key)
        quote = '"' * (value != value.strip() or "#" in value or ";" in value)
        line = f"\t{name} = {quote}{_escaped(value)}{quote}"
        rows = [(number, known) for number, place, known, _ in self._rows() if place == section]
        if not add and (same := [number for number, known in rows if known == name.lower()]):
            self._lines[same[-1]] = line
        elif rows:
            self._lines.insert(rows[-1][0] + 1, line)
        else:
            self._lines += [_heading(section), line]

    def unset(self, key: str) -> bool:
        """Whether the key was there. A section goes with its last setting."""
        section, name = _split(key)
        rows = [(number, known) for number, place, known, _ in self._rows() if place == section]
        doomed = [number for number, known in rows if known == name.lower()]
        for number in reversed(doomed):
            del self._lines[number]
        if doomed and all(known in ("", name.lower()) for _, known in rows):
            self.move_section(section, None)
        return bool(doomed)

    def move_section(self, old: str, new: str | None) -> bool:
        """Rename a section, or remove it. False if it is not there."""
        rows = [(number, name) for number, section, name, _ in self._rows() if section == old]
        for number, name in reversed(rows):
            if new is None:
                del self._lines[number]
            elif not name:
                self._lines[number] = _heading(new)
        return bool(rows)
