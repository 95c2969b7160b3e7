"""The lines that `git log --graph` draws beside the commits."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from simcore.shell.commands.git.storage.basics import Charge, unsupported


class Margin(NamedTuple):
    """What stands before the gap above a commit, before its lines, and before any further ones."""

    gap: str
    rows: list[str]
    rest: str


def children_first(parents: dict[str, list[str]]) -> Iterator[str]:
    """No commit comes before its children, and a merged branch's commits stay together."""
    waiting = Counter(parent for known in parents.values() for parent in known)
    ready = [sha for sha in reversed(parents) if not waiting[sha]]
    while ready:
        yield (sha := ready.pop())
        for parent in parents[sha]:
            waiting[parent] -= 1
            ready += [parent] * (not waiting[parent])


def _row(marks: list[tuple[int, str]], width: int) -> str:
    cells = dict(marks)
    return "".join(cells.get(at, " ") for at in range(width))


def margins(parents: dict[str, list[str]], charge: Charge) -> Iterator[tuple[str, Margin]]:
    """Each lane leads down to one commit. Lanes that lead to the same one join leftwards."""
    lanes: list[str] = []
    for sha in children_first(parents):
        if len(parents[sha]) > 2:
            raise unsupported("--graph for a merge of more than two commits")
        gap = "| " * len(lanes)
        lanes += [sha] * (sha not in lanes)
        own, is_merge = lanes.index(sha), len(parents[sha]) == 2
        width = 2 * (len(lanes) + is_merge)
        charge(5 + width * width // 8)
        rows = [_row([(2 * n, "*" if n == own else "|") for n in range(len(lanes))], width)]
        if is_merge:
            stay = [(2 * n, "|") for n in range(own + 1)]
            rows.append(_row(stay + [(2 * n + 1, "\\") for n in range(own, len(lanes))], width))
        spread = [*lanes[:own], *(parents[sha] or [""]), *lanes[own + 1 :]]
        lanes = [*dict.fromkeys(filter(None, spread))]
        edges = [(2 * n, 2 * lanes.index(lane)) for n, lane in enumerate(spread) if lane]
        while any(at > goal for at, goal in edges):
            rows.append(
                _row([(at - 1, "/") if at > goal else (at, "|") for at, goal in edges], width)
            )
            edges = [(max(at - 2, goal), goal) for at, goal in edges]
        yield sha, Margin(gap.ljust(width), rows, ("| " * len(lanes)).ljust(width))
