"""Sets of node numbers, held as the sorted edges of their ranges.

`(0, 4, 7, 8)` is nodes 0, 1, 2, 3 and 7. The cost of every operation follows the number of
ranges and never the number of nodes. Use `members` to visit the nodes: the tuple holds edges.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Final, TypeAlias

NodeSet: TypeAlias = tuple[int, ...]
Edges: TypeAlias = Sequence[int]

_BEYOND: Final = 1 << 40


def of(nodes: Iterable[int]) -> NodeSet:
    starts = set(nodes)
    return tuple(sorted(starts ^ {node + 1 for node in starts}))


def ranges(nodes: Edges) -> Iterator[tuple[int, int]]:
    """Each range as (first, one past the last)."""
    return zip(nodes[::2], nodes[1::2], strict=True)


def members(nodes: Edges) -> Iterator[int]:
    return chain.from_iterable(map(range, nodes[::2], nodes[1::2]))


def count(nodes: Edges) -> int:
    return sum(nodes[1::2]) - sum(nodes[::2])


def contains(nodes: Edges, node: int) -> bool:
    return bisect_right(nodes, node) & 1 == 1


def intersect(one: Edges, other: Edges) -> NodeSet:
    if len(one) < len(other):
        one, other = other, one
    common: list[int] = []
    for index in range(0, len(other), 2):
        low, high = other[index], other[index + 1]
        begin, end = bisect_right(one, low), bisect_left(one, high)
        if begin & 1:
            common.append(low)
        common += one[begin:end]
        if end & 1:
            common.append(high)
    return tuple(common)


def overlap(one: NodeSet, other: NodeSet) -> bool:
    """Quicker than `intersect` for sets that lie apart."""
    if not (one and other) or one[0] >= other[-1] or other[0] >= one[-1]:
        return False
    return bool(intersect(one, other))


def subtract(one: Edges, other: Edges) -> NodeSet:
    return intersect(one, (-1, *other, _BEYOND)) if other else tuple(one)


def union(one: Edges, other: Edges) -> NodeSet:
    return join((one, subtract(other, one)))


def join(parts: Iterable[Edges]) -> NodeSet:
    """The union of sets that share no node."""
    edges: set[int] = set()
    for part in parts:
        edges.symmetric_difference_update(part)
    return tuple(sorted(edges))


def first(nodes: Edges, wanted: int) -> NodeSet:
    """The `wanted` lowest nodes, or all if there are fewer."""
    if wanted <= 0:
        return ()
    for index in range(0, len(nodes), 2):
        wanted -= nodes[index + 1] - nodes[index]
        if wanted <= 0:
            return (*nodes[: index + 1], nodes[index + 1] + wanted)
    return tuple(nodes)


def take_first(edges: list[int], wanted: int) -> NodeSet:
    """Remove and return the `wanted` lowest nodes, or none if there are fewer."""
    if not edges:
        return ()
    cut = edges[0] + wanted
    if cut < edges[1]:
        taken: NodeSet = edges[0], cut
        edges[0] = cut
        return taken
    index, last = 1, len(edges) - 1
    while cut > edges[index]:
        if index == last:
            return ()
        cut += edges[index + 1] - edges[index]
        index += 2
    if cut == edges[index]:
        taken = tuple(edges[: index + 1])
        del edges[: index + 1]
    else:
        taken = (*edges[:index], cut)
        edges[:index] = (cut,)
    return taken


def toggle(edges: list[int], nodes: NodeSet) -> None:
    """Add `nodes` to a set that has none of them, or take them from one that has them all."""
    index = done = 0
    while done < len(nodes):
        first = done
        index = _place_of(edges, nodes[first], index)
        following = edges[index] if index < len(edges) else _BEYOND
        while done < len(nodes) and nodes[done] < following:
            done += 1
        if done == first:
            edges.pop(index)
            done += 1
        else:
            edges[index:index] = nodes[first:done]
            index += done - first


def _place_of(values: list[int], value: int, low: int) -> int:
    """As `bisect_left`, but quicker once compiled."""
    high = len(values)
    while low < high:
        middle = (low + high) >> 1
        if values[middle] < value:
            low = middle + 1
        else:
            high = middle
    return low
