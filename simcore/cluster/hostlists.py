"""Host lists such as `node[01-04,07],gpu1`."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import product
from math import prod
from typing import Final

from simcore.errors import InputError

MAX_HOSTS: Final = 1_000_000

_ITEM: Final = re.compile(r"(?:[^\s,\[\]]|\[[^\[\]]*\])+")
_BRACKET: Final = re.compile(r"\[([^\]]*)\]")
_NUMBER: Final = re.compile(r"(?<![0-9])[1-9][0-9]*")
_RANGE: Final = re.compile(r"([0-9]{1,18})(?:-([0-9]{1,18}))?")


def expand(text: str) -> list[str]:
    """Every name, in the order written and with repeats kept."""
    count(text)
    names: list[str] = []
    for item in _ITEM.findall(text):
        pieces = _BRACKET.split(item)
        choices = [[piece] for piece in pieces]
        choices[1::2] = [
            [str(n).zfill(width) for numbers, width in _spans(inside, text) for n in numbers]
            for inside in pieces[1::2]
        ]
        names += map("".join, product(*choices))
    return names


def count(text: str) -> int:
    if _ITEM.sub("", text).replace(",", "").strip():
        raise InputError(f"host list {text!r} has unbalanced brackets")
    total = sum(
        prod(
            sum(len(numbers) for numbers, _ in _spans(inside, text))
            for inside in _BRACKET.findall(item)
        )
        for item in _ITEM.findall(text)
    )
    if total > MAX_HOSTS:
        raise InputError(f"host list {text!r} names more than {MAX_HOSTS:,} hosts")
    return total


def _spans(inside: str, text: str) -> list[tuple[range, int]]:
    spans = []
    for part in inside.split(","):
        match = _RANGE.fullmatch(part.strip())
        if not match or int(match[2] or match[1]) < int(match[1]):
            raise InputError(f"host list {text!r} has the invalid range {part!r}")
        spans.append((range(int(match[1]), int(match[2] or match[1]) + 1), len(match[1])))
    return spans


def split_name(name: str) -> tuple[str, str]:
    """A name's prefix and its trailing digits."""
    prefix = name.rstrip("0123456789")
    return (prefix, name[len(prefix) :]) if len(name) - len(prefix) <= 18 else (name, "")


def sort_key(name: str) -> tuple[str, int, int]:
    prefix, digits = split_name(name)
    return prefix_order(prefix), len(digits), int(digits or 0)


@lru_cache(maxsize=4096)
def prefix_order(prefix: str) -> str:
    """Numbers inside a name count by their value, so that r2n comes before r10n."""
    return _NUMBER.sub(lambda number: f"1{len(number[0]):03}{number[0]}", prefix)


def compress(names: Iterable[str]) -> str:
    """The shortest list that keeps the given order. Sort by `sort_key` first for a sorted one."""
    return join_runs((prefix, digits, digits) for prefix, digits in map(split_name, names))


def join_runs(runs: Iterable[tuple[str, str, str]]) -> str:
    """The same for runs of names, each given by its prefix and its first and last digits."""
    groups: list[tuple[str, list[list[str]]]] = []
    for prefix, low, high in runs:
        if not low:
            groups.append((prefix, []))
        elif not groups or groups[-1][0] != prefix or not groups[-1][1]:
            groups.append((prefix, [[low, high]]))
        elif low == str(int((span := groups[-1][1][-1])[1]) + 1).zfill(len(span[0])):
            span[1] = high
        else:
            groups[-1][1].append([low, high])
    return ",".join(_group(prefix, spans) for prefix, spans in groups)


def _group(prefix: str, spans: list[list[str]]) -> str:
    inside = ",".join(low if low == high else f"{low}-{high}" for low, high in spans)
    return f"{prefix}[{inside}]" if inside and not inside.isdecimal() else prefix + inside
