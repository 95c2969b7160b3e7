"""The order of `sort -V` and `ls -v`."""

import re

_RUNS = re.compile(r"([^0-9]*)([0-9]*)")
_SUFFIX_PART = re.compile(r"[A-Za-z~][A-Za-z0-9~]*")

_Runs = list[tuple[list[int], int, str]]


def _rank(char: str) -> int:
    return -1 if char == "~" else ord(char) + (0 if char.isascii() and char.isalpha() else 256)


def _runs(text: str) -> _Runs:
    return [
        ([*map(_rank, letters), 0], len(digits.lstrip("0")), digits.lstrip("0"))
        for letters, digits in _RUNS.findall(text)
    ]


def version_key(name: str) -> tuple[int, _Runs, _Runs]:
    """Hidden names come first, and an ending such as .tar.gz only breaks ties."""
    parts = name.split(".")
    while len(parts) > 1 + name.startswith(".") and _SUFFIX_PART.fullmatch(parts[-1]):
        parts.pop()
    return bool(name) + (name[:1] not in "."), _runs(".".join(parts)), _runs(name)
