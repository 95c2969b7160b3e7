"""The fewest lines to remove and add that turn one text into another."""

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple


class Change(NamedTuple):
    """Lines `old` of the first text give way to lines `new` of the second."""

    old: range
    new: range


def _common_pairs(
    a: Sequence[Hashable], b: Sequence[Hashable], charge: Callable[[int], None]
) -> list[tuple[int, int]]:
    """Myers' greedy search: how far each diagonal gets with one more edit, then back again."""
    reach, history = {1: 0}, list[dict[int, int]]()
    while reach.get(len(a) - len(b), -1) < len(a) or not history:
        edits, before, reach = len(history), reach, {}
        history.append(before)
        slid = 0
        for diagonal in range(-edits, edits + 1, 2):
            start = x = max(before.get(diagonal + 1, -1), before.get(diagonal - 1, -2) + 1)
            while x < len(a) and 0 <= x - diagonal < len(b) and a[x] == b[x - diagonal]:
                x += 1
            reach[diagonal], slid = x, slid + x - start
        charge(2 * edits + slid // 4)
    pairs, x, diagonal = [], len(a), len(a) - len(b)
    for before in reversed(history):
        down, right = before.get(diagonal + 1, -1), before.get(diagonal - 1, -2) + 1
        pairs += [(at, at - diagonal) for at in range(x - 1, max(down, right) - 1, -1)]
        x, diagonal = (down, diagonal + 1) if down >= right else (right - 1, diagonal - 1)
    return pairs[::-1]


def _slide_down(lines: Sequence[Hashable], kept: list[int], partners: list[int]) -> None:
    """Among equal lines, keep the earlier, unless that parts a removal from its addition."""
    for index, at in enumerate(kept):
        first_free = kept[index - 1] + 1 if index else 0
        other_free = partners[index - 1] + 1 if index else 0
        if first_free < at and other_free == partners[index] and lines[first_free] == lines[at]:
            kept[index] = first_free


def changes(
    a: Sequence[Hashable], b: Sequence[Hashable], charge: Callable[[int], None]
) -> list[Change]:
    # Lines that the other text lacks cannot be kept, and would only lengthen the search.
    shared = set(a) & set(b)
    in_a = [at for at, line in enumerate(a) if line in shared]
    in_b = [at for at, line in enumerate(b) if line in shared]
    pairs = _common_pairs([a[at] for at in in_a], [b[at] for at in in_b], charge)
    kept_a, kept_b = [in_a[x] for x, _ in pairs], [in_b[y] for _, y in pairs]
    _slide_down(a, kept_a, kept_b)
    _slide_down(b, kept_b, kept_a)
    found, x, y = [], 0, 0
    for next_x, next_y in zip([*kept_a, len(a)], [*kept_b, len(b)], strict=True):
        if next_x > x or next_y > y:
            found.append(Change(range(x, next_x), range(y, next_y)))
        x, y = next_x + 1, next_y + 1
    return found
