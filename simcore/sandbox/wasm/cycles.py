"""Estimates the cycles that a real core takes for each basic block of a function.

A core works on many instructions at once. So a block takes as long as the busiest of its units,
and one turn of a loop at least as long as the chain of results that the next turn waits for.
Caches, and branches that are hard to predict, are not modelled.
"""

from typing import Final

from simcore.sandbox.wasm.opcodes import (
    BLOCK,
    BRANCH,
    CALL,
    CONSTANT,
    DIVISION,
    DIVISION_BY_CONSTANT,
    END,
    GET,
    IF,
    INDEXING,
    JUMP,
    LOAD,
    LOOP,
    SET,
    STORE,
    TEE,
    UNITS,
    WATCH,
    WATCHING,
    Operation,
    operation_of,
)

_CYCLES_A_SLOT: Final = 0.26
_CYCLES_A_CHOICE: Final = 0.5
"""What a branch that is not a loop's own costs on average, as some are mispredicted."""
_SHORTEST_TURN: Final = 1.0
_TURNS: Final = 3
_LOCAL_SET: Final = 0x21


class Block:
    """The instructions from `start` up to `end`."""

    def __init__(self, start: int, end: int, cycles: float) -> None:
        self.start, self.end, self.cycles = start, end, cycles


def blocks_of(instructions: list[bytes], watching: set[bytes]) -> list[Block]:
    """`watching` are the calls of the race detector, which a real program would not have."""
    operations = [WATCHING if each in watching else operation_of(each) for each in instructions]
    blocks: list[Block] = []
    start = 0
    nesting: list[int] = []  # for each open construct: the first block of a loop, or -1
    latest_loop = -1
    for index, operation in enumerate(operations):
        kind = operation.kind
        if kind == DIVISION and operations[index - 1].kind == CONSTANT:
            operations[index] = DIVISION_BY_CONSTANT
        if kind > BLOCK:
            cycles = _throughput(instructions, operations, start, index + 1)
            if kind == IF or (kind == BRANCH and not _goes_back(instructions[index], nesting)):
                cycles += _CYCLES_A_CHOICE
            blocks.append(Block(start, index + 1, cycles))
            start = index + 1
        if kind == LOOP:
            latest_loop = len(blocks)
            nesting.append(latest_loop)
        elif kind in (BLOCK, IF):
            nesting.append(-1)
        elif kind == END and nesting and nesting.pop() == latest_loop >= 0:
            _slow_to_chain(blocks[latest_loop:], instructions, operations)
    return blocks


def _goes_back(branch: bytes, nesting: list[int]) -> bool:
    return branch[1] < len(nesting) and nesting[-1 - branch[1]] >= 0


def _throughput(
    instructions: list[bytes], operations: list[Operation], start: int, end: int
) -> float:
    busy, slots, steps = [0.0] * UNITS, 0.0, 0
    waived: list[float] = []  # for each value on the stack: the slots to take back for an address
    for index in range(start, end):
        operation = operations[index]
        kind, first, total = operation.kind, 0.0, operation.slots
        slots += total
        busy[operation.unit] += operation.busy
        for _ in range(min(operation.operands, len(waived))):
            first = waived.pop()
            total += first
        if kind in (LOAD, STORE, WATCH):
            slots -= total if kind == WATCH else first
        if kind == SET and _is_step(instructions, operations, index):
            steps += 1
        if kind not in (SET, STORE, WATCH):
            waived.append(total if kind in (INDEXING, TEE) else 0.0)
    # WebAssembly steps a pointer for each array of a loop, where x86-64 has one index for them all.
    return max((slots - steps) * _CYCLES_A_SLOT, *busy)


def _is_step(instructions: list[bytes], operations: list[Operation], index: int) -> bool:
    """Whether this ends `x += constant`."""
    if index < 3 or instructions[index - 3][1:] != instructions[index][1:]:
        return False
    kinds = [each.kind for each in operations[index - 3 : index]]
    return kinds == [GET, CONSTANT, INDEXING]


def _slow_to_chain(
    loop: list[Block], instructions: list[bytes], operations: list[Operation]
) -> None:
    """`loop` has no other inside it."""
    path, core = _always_run(instructions, operations, loop[0].start, loop[-1].end), _Core()
    core.run(path, instructions, operations)
    first = {place: value.ready for place, value in core.places.items()}
    for _ in range(_TURNS - 1):
        core.run(path, instructions, operations)
    turn = _SHORTEST_TURN
    for place, ready in first.items():
        turn = max(turn, (core.places[place].ready - ready) / (_TURNS - 1))
    on_path = set(path)
    busy = sum([block.cycles for block in loop if block.start in on_path])
    loop[0].cycles += max(turn - busy, 0.0)


def _always_run(
    instructions: list[bytes], operations: list[Operation], start: int, end: int
) -> list[int]:
    """The instructions of a loop's body that no branch within it can skip."""
    path, depth, skipped_to = [], 0, end
    for index in range(start, end):
        kind = operations[index].kind
        if depth < skipped_to:
            path.append(index)
        if kind in (BLOCK, IF):
            depth += 1
            skipped_to = min(skipped_to, depth) if kind == IF else skipped_to
        elif kind == END:
            skipped_to = end if depth == skipped_to else skipped_to
            depth -= 1
        elif kind in (BRANCH, JUMP) and len(instructions[index]) == 2:
            target = depth - instructions[index][1]
            skipped_to = min(skipped_to, target) if target > 0 else skipped_to
    return path


class _Value:
    """Two with the same `name` were worked out in the same way, and so are equal."""

    def __init__(self, name: int, ready: float) -> None:
        self.name, self.ready = name, ready


class _Core:
    """One with units enough, so that each result comes as soon as its operands allow."""

    def __init__(self) -> None:
        self.places: dict[int, _Value] = {}
        """What has been put in each variable, and at each address."""
        self._stack: list[_Value] = []

    def run(self, path: list[int], instructions: list[bytes], operations: list[Operation]) -> None:
        for index in path:
            self._step(instructions[index], operations[index])

    def _pop(self) -> _Value:
        return self._stack.pop() if self._stack else _Value(0, 0.0)

    def _step(self, instruction: bytes, operation: Operation) -> None:
        kind, stack, immediate = operation.kind, self._stack, _number(instruction, 1)
        if kind == GET:
            stack.append(self.places.get(immediate) or _Value(immediate, 0.0))
        elif kind in (SET, TEE):
            value = self._pop()
            if kind == TEE:
                stack.append(value)
            if kind == TEE or instruction[0] == _LOCAL_SET:
                self.places[immediate] = value
        elif kind == STORE:
            value = self._pop()
            self.places[_mixed(self._pop().name, immediate)] = value
        elif kind == LOAD:
            address = self._pop()
            place = _mixed(address.name, immediate)
            value = self.places.get(place) or _Value(place, 0.0)
            stack.append(_Value(value.name, max(address.ready, value.ready) + operation.latency))
        elif kind == WATCH:
            del stack[-operation.operands :]
        elif kind >= CALL:
            stack.clear()
        else:
            name, ready = _number(instruction, 0), 0.0
            for _ in range(operation.operands):
                value = self._pop()
                name, ready = _mixed(name, value.name), max(ready, value.ready)
            stack.append(_Value(name, ready + operation.latency))


def _number(instruction: bytes, start: int) -> int:
    number = 0
    for index in range(start, len(instruction)):
        number = _mixed(number, instruction[index])
    return number


def _mixed(one: int, other: int) -> int:
    """A hash that is the same in every Python."""
    return (one * 1_000_003 + other * 8191 + 1) % 1_099_511_627_689
