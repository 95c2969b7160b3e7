"""The messages of collective operations, and Open MPI 4.1's choice among the algorithms.

An algorithm is a list of rounds. A rank finishes its part of one before it starts the next.
In those with a root, the root is rank 0.
"""

from collections.abc import Sequence
from math import inf
from typing import Final, NamedTuple, TypeAlias, TypeVar

from simcore.sandbox.wasm.mpi.links import Transfer

Round: TypeAlias = list[Transfer]
Rounds: TypeAlias = list[Round]

_SEGMENT: Final = 8192
_SEGMENTS_AT_ONCE: Final = 8
_BINARY_TREE_SIZES: Final = {
    4: [range(1024)],
    8: [range(64), range(128, 2048)],
    16: [range(8, 64), range(4096, 16384)],
    128: [],
    256: [range(65536)],
    inf: [],
}
Value = TypeVar("Value")


class Direct(NamedTuple):
    """Every rank sends `size` bytes to every other, or to every higher one, all at once."""

    size: int
    is_upwards: bool = False


class _WideRound(Round):
    """Of a tree with more than two branches."""


def needs_layout(rounds: Rounds) -> bool:
    """Before a communicator first uses a wide tree, its ranks find out who shares their node."""
    return any(isinstance(each, _WideRound) for each in rounds)


def layout(ranks: int, nodes: int) -> tuple[Rounds, int]:
    """An exchange, and how often it takes place."""
    return _ring(ranks, 4), min(1 + nodes, 4)


def _strides(ranks: int, radix: int = 2) -> list[int]:
    return [radix**power for power in range(ranks.bit_length()) if radix**power < ranks]


def _reversed(rounds: Rounds) -> Rounds:
    return [[(target, source, size) for source, target, size in each] for each in rounds[::-1]]


def _shift(ranks: int, distance: int, size: int) -> Round:
    return [(rank, (rank + distance) % ranks, size) for rank in range(ranks)]


def _ring(ranks: int, size: int) -> Rounds:
    return [_shift(ranks, 1, size)] * (ranks - 1)


def _tree(ranks: int, size: int, radix: int = 2) -> Rounds:
    return [
        [
            (parent, child, size)
            for parent in range(0, ranks, radix * stride)
            for child in range(parent + stride, min(parent + radix * stride, ranks), stride)
        ]
        for stride in _strides(ranks, radix)[::-1]
    ]


def _scattering_tree(ranks: int, size: int) -> Rounds:
    """Each message has the blocks of its receiver's whole subtree."""
    return [
        [(parent, child, size * min(child - parent, ranks - child)) for parent, child, _ in each]
        for each in _tree(ranks, size)
    ]


def _pipeline(ranks: int, size: int, fan: int) -> Rounds:
    """Down a chain or a binary tree, in segments that travel side by side."""
    pieces = max(1, min(size // _SEGMENT, _SEGMENTS_AT_ONCE))
    rounds, level = [], range(1, min(fan + 1, ranks))
    while level:
        rounds.append([((child - 1) // fan, child, size // pieces) for child in level] * pieces)
        level = range(level.stop, min(fan * level.stop + 1, ranks))
    return rounds


def _butterfly(ranks: int, steps: Sequence[tuple[int, int]], whole: int) -> Rounds:
    """Pairs swap at each (stride, size). Ranks beyond a power of two leave it to a neighbour."""
    power = 1 << ranks.bit_length() - 1
    spare = ranks - power
    active = [*range(1, 2 * spare, 2), *range(2 * spare, ranks)]
    handing = [[(rank, rank + 1, whole) for rank in range(0, 2 * spare, 2)]] * bool(spare)
    swaps = [
        [(rank, active[index ^ stride], size) for index, rank in enumerate(active)]
        for stride, size in steps
    ]
    return handing + swaps + _reversed(handing)


def _doubling(ranks: int, size: int) -> Rounds:
    return _butterfly(ranks, [(stride, size) for stride in _strides(ranks // 2 + 1)], size)


def _halving(ranks: int, size: int) -> list[tuple[int, int]]:
    return [(stride, size // (2 * stride)) for stride in _strides(ranks // 2 + 1)]


def _gathering(ranks: int, size: int, by_pairs: bool) -> Rounds:
    """The blocks that each rank has double in each round."""
    if by_pairs and ranks.bit_count() == 1:
        return _butterfly(ranks, [(stride, size * stride) for stride in _strides(ranks)], 0)
    return [_shift(ranks, -n, size * min(n, ranks - n)) for n in _strides(ranks)]


def _neighbours(ranks: int, size: int) -> Rounds:
    if ranks % 2:
        return _ring(ranks, size)
    first = [(rank, rank ^ 1, size) for rank in range(ranks)]
    inner = [(rank, rank ^ 1, 2 * size) for rank in range(ranks)]
    outer = [(rank, (rank + (1 if rank % 2 else -1)) % ranks, 2 * size) for rank in range(ranks)]
    return [first, *([outer, inner] * ranks)[: ranks // 2 - 1]]


def _below(ranks: int, limits: dict[float, Value]) -> Value:
    """The value for the first limit that `ranks` is under."""
    return next(value for limit, value in limits.items() if ranks < limit)


def linear(ranks: int, size: int) -> Rounds:
    return [[(0, rank, size) for rank in range(1, ranks)]]


def barrier(ranks: int) -> Rounds:
    if 4 <= ranks < 8:
        return _reversed(linear(ranks, 0)) + linear(ranks, 0)
    if 256 <= ranks < 512:
        return _reversed(_tree(ranks, 0)) + _tree(ranks, 0)
    return _doubling(ranks, 0) if ranks < 64 else [_shift(ranks, n, 0) for n in _strides(ranks)]


def bcast_fan(ranks: int, size: int) -> int:
    """1 if it goes down a chain, 2 if down a binary tree, and else 0."""
    is_odd_chain = 128 <= ranks < 256 and 16384 <= size < 32768
    if is_odd_chain or size >= _below(ranks, {4: 1024, 8: 8192, 16: 32768, inf: inf}):
        return 1
    sizes = _below(ranks, _BINARY_TREE_SIZES)
    return 2 * any(size in each for each in sizes)


def bcast_through_first(ranks: int, size: int, root: int) -> Rounds:
    """SimGrid's chains and binary trees start at rank 0, whichever rank is the root."""
    return [[(root, 0, size)], *bcast(ranks, size)]


def bcast(ranks: int, size: int) -> Rounds:
    if fan := bcast_fan(ranks, size):
        return _pipeline(ranks, size, fan)
    if 16 <= ranks < 32 and size >= 1 << 20:
        return _scattering_tree(ranks, size // ranks) + _gathering(ranks, size // ranks, True)
    is_binomial = ranks < 8 or (size >= 4096 if ranks < 32 else ranks < 64 and size < 2048)
    return _tree(ranks, size) if is_binomial else list(map(_WideRound, _tree(ranks, size, 4)))


def scatter(ranks: int, size: int) -> Rounds:
    if size < _below(ranks, {4: 0, 8: 8192, 32: 16384, inf: 512}):
        return _scattering_tree(ranks, size)
    return linear(ranks, size)


def gather(ranks: int, size: int) -> Rounds:
    if ranks < 8 and size >= 32768:
        return [[(rank, 0, size)] for rank in range(1, ranks)]
    return _reversed(_scattering_tree(ranks, size))


def gatherv(ranks: int) -> Rounds:
    return _reversed(linear(ranks, 0))


def reduce(ranks: int, size: int) -> Rounds:
    """Each rank takes its nearest child first."""
    return _reversed(_tree(ranks, size))


def scan(ranks: int, size: int) -> Direct:
    """This one is SimGrid's."""
    return Direct(size, is_upwards=True)


def allreduce(ranks: int, size: int) -> Rounds:
    if size < _below(ranks, {4: 8, 8: 16, 16: 0, 32: 64, 64: 128, 128: 0, 256: 131072, inf: 4096}):
        return reduce(ranks, size) + bcast(ranks, size)
    if size < _below(ranks, {16: 8192, 32: 4096, 64: 128, 256: 262144, inf: 0}):
        return _doubling(ranks, size)
    halves = _halving(ranks, size)
    return _butterfly(ranks, halves + halves[::-1], size)


def reduce_scatter(ranks: int, size: int) -> Rounds:
    if size >= _below(ranks, {4: 0, 32: 262144, 64: 524288, inf: inf}):
        return _ring(ranks, size // ranks)
    return _butterfly(ranks, _halving(ranks, size), size)


def allgather(ranks: int, size: int) -> Rounds:
    if size < _below(ranks, {32: inf, 64: 1024, 256: 512, inf: 1024}):
        return _gathering(ranks, size, True)
    return _neighbours(ranks, size) if size < 65536 else _ring(ranks, size)


def allgatherv(ranks: int, size: int) -> Rounds:
    """`size` is the mean of the blocks."""
    if size < _below(ranks, {8: 256, 16: 1024, 32: 128, 128: 256, inf: 0}):
        return gatherv(ranks) + bcast(ranks, size * ranks)
    if size < _below(ranks, {32: 262144, 64: 8192, 128: 4096, inf: 1024}):
        return _gathering(ranks, size, False)
    return _neighbours(ranks, size) if 128 <= ranks < 256 and size < 65536 else _ring(ranks, size)


def alltoall(ranks: int, size: int) -> Rounds | Direct:
    if size < _below(ranks, {16: 0, 64: 512, inf: 1024}):
        return [
            _shift(ranks, stride, size * sum(bool(block & stride) for block in range(ranks)))
            for stride in _strides(ranks)
        ]
    return Direct(size)


def alltoallv(sizes: Sequence[Sequence[int]]) -> Rounds:
    """`sizes` are by sender and then by receiver."""
    ranks = len(sizes)
    rounds = [
        [(rank, peer := (rank + distance) % ranks, sizes[rank][peer]) for rank in range(ranks)]
        for distance in range(1, ranks)
    ]
    is_pairwise = ranks < 4 or 64 <= ranks < 128 or ranks >= 256
    return rounds if is_pairwise else [[each for pairs in rounds for each in pairs if each[2]]]
