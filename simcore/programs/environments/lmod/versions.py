"""The order of versions, and the names that ask for a range of them."""

import re
from functools import lru_cache
from typing import Final

_SPELLINGS: Final = {"pre": "c", "preview": "c", "rc": "c", "dev": "@", "-": "zfinal-"}
_ZERO: Final = "0" * 9


@lru_cache(1 << 14)
def version_order(version: str) -> tuple[str, ...]:
    """As in Lmod's manual: 2.4dev1 < 2.4a1 < 2.4rc1 < 2.4 < 2.4-1 < 2.4.1."""
    key = ["*"] * version.startswith(".")  # hidden versions come first
    for part in [*re.findall(r"[0-9]+|[a-z]+|-(?=p?[0-9])", version.lower()), "zfinal"]:
        if part.isdigit():
            key.append(part.zfill(9))
            continue
        while key[-1:] == [_ZERO]:
            key.pop()
        key.append("*" + _SPELLINGS.get(part, part))
    return tuple(key)


def between(name: str, lowest: str = "", highest: str = "") -> str:
    """A name such as `gcc@12:13`, which `answers_to` understands. Either end may be open."""
    return f"{name}@{lowest}:{highest}"


def answers_to(name: str, version: str, wanted: str) -> bool:
    """`gcc`, `gcc/12`, `gcc/12.3.0` and `gcc@12:` all mean gcc/12.3.0."""
    if wanted.startswith(f"{name}@"):
        lowest, _, highest = wanted[len(name) + 1 : len(name) + 200].partition(":")
        order = version_order(version)
        return (not lowest or version_order(lowest) <= order) and (
            not highest or order <= version_order(highest)
        )
    return wanted == name or f"{name}/{version}.".startswith((f"{wanted}.", f"{wanted}-"))
