"""What each WebAssembly instruction asks of a real core, once gcc has made x86-64 code of it.

The figures are of the order that server processors of about 2021 show, fitted to the times of
benchmarks/mpi_kernels.
"""

from typing import Final

# What an instruction does, as far as its time is concerned.
PLAIN: Final = 0
GET: Final = 1
SET: Final = 2
TEE: Final = 3
CONSTANT: Final = 4
LOAD: Final = 5
STORE: Final = 6
INDEXING: Final = 7
"""Arithmetic that is free if its result is an address."""
DIVISION: Final = 8
"""Of whole numbers. It becomes a multiplication if the divisor is a constant."""
WATCH: Final = 9
"""A call that only tells the race detector of an access."""
CALL: Final = 10
# Each of the kinds from here on ends a basic block, but for BLOCK.
BLOCK: Final = 11
LOOP: Final = 12
IF: Final = 13
END: Final = 14
BRANCH: Final = 15
JUMP: Final = 16

# The units of a core, which work side by side.
NO_UNIT: Final = 0
LOADER: Final = 1
STORER: Final = 2
ADDER: Final = 3
MULTIPLIER: Final = 4
DIVIDER: Final = 5
UNITS: Final = 6


class Operation:
    def __init__(
        self, kind: int, operands: int, slots: float = 0.0, latency: float = 0.0,
        unit: int = NO_UNIT, busy: float = 0.0,
    ) -> None:  # fmt: skip
        self.kind, self.operands = kind, operands
        self.slots = slots
        """How many machine instructions it stands for."""
        self.latency = latency
        """The cycles until its result is there."""
        self.unit, self.busy = unit, busy
        """The unit that it needs, and for how many cycles."""


def _span(first: int, last: int) -> list[int]:
    return list(range(first, last + 1))


def _vector(numbers: list[int]) -> list[int]:
    return [0xFD00 + number for number in numbers]


def _load(latency: float, busy: float) -> Operation:
    """Many loads become part of the instruction that uses them."""
    return Operation(LOAD, 1, 0.7, latency, LOADER, busy)


_BINARY: Final = Operation(PLAIN, 2, 1.0, 1.0)
DIVISION_BY_CONSTANT: Final = Operation(PLAIN, 2, 5.0, 7.0)
WATCHING: Final = Operation(WATCH, 3)
_ROWS: Final[list[tuple[list[int], Operation]]] = [
    ([0x20], Operation(GET, 0)),
    ([0x1A, 0x21, 0x24], Operation(SET, 1)),
    ([0x22], Operation(TEE, 1)),
    ([0x23, 0x3F, *_span(0x41, 0x44), 0xD0, 0xD2, 0xFD0C], Operation(CONSTANT, 0)),
    ([0x02, 0x1F], Operation(BLOCK, 0)),
    ([0x03], Operation(LOOP, 0)),
    ([0x04], Operation(IF, 1, 0.5)),
    ([0x0B], Operation(END, 0)),
    ([0x0D], Operation(BRANCH, 1, 0.2)),
    ([0x00, 0x05, 0x08, 0x0A, 0x0C, 0x0F], Operation(JUMP, 0, 0.5)),
    ([0x0E], Operation(JUMP, 1, 10.0)),
    ([0x10, 0x12], Operation(CALL, 0, 14.0)),
    ([0x11, 0x13], Operation(CALL, 0, 24.0)),
    ([0xFC08, 0xFC0A, 0xFC0B], Operation(CALL, 0, 12.0)),  # wasmtime adds their bytes
    ([0x28, 0x29, *_span(0x2C, 0x35)], _load(4.0, 0.35)),
    ([0x2A, 0x2B, *_vector([*_span(0, 10), 0x5C, 0x5D])], _load(8.0, 0.5)),
    ([0x36, 0x37, *_span(0x3A, 0x3E)], Operation(STORE, 2, 1.0, 0.0, STORER, 0.5)),
    ([0x38, 0x39, *_vector([11, *_span(0x58, 0x5B)])], Operation(STORE, 2, 1.0, 0.0, STORER, 1.0)),
    # Whole numbers
    ([0x6A, 0x74, 0x7C, 0x86], Operation(INDEXING, 2, 1.0, 1.0)),
    ([0x45, 0x50, 0xA7, 0xAC, 0xAD, 0xC4], Operation(INDEXING, 1, 0.3)),
    ([*_span(0x67, 0x69), *_span(0x79, 0x7B), *_span(0xC0, 0xC3)], Operation(PLAIN, 1, 1.0, 1.0)),
    ([0x1B, 0x1C, 0xFD52], Operation(PLAIN, 3, 1.5, 1.0)),
    ([0x6C, 0x7E], Operation(PLAIN, 2, 1.0, 3.0, MULTIPLIER, 1.0)),
    (_span(0x6D, 0x70), Operation(DIVISION, 2, 3.0, 12.0, DIVIDER, 6.0)),
    (_span(0x7F, 0x82), Operation(DIVISION, 2, 3.0, 15.0, DIVIDER, 8.0)),
    # Floating point
    ([0x92, 0x93, 0xA0, 0xA1, *_vector([0xE4, 0xE5, 0xF0, 0xF1])],
     Operation(PLAIN, 2, 1.0, 2.5, ADDER, 0.5)),
    ([0x94, 0xA2, *_vector([0x95, 0xB5, 0xE6, 0xF2])],
     Operation(PLAIN, 2, 1.1, 3.5, MULTIPLIER, 0.5)),
    ([0x95, 0xFDE7], Operation(PLAIN, 2, 1.2, 10.5, DIVIDER, 3.5)),
    ([0xA3, 0xFDF3], Operation(PLAIN, 2, 1.2, 13.5, DIVIDER, 5.0)),
    ([0x91, 0xFDE3], Operation(PLAIN, 1, 1.0, 14.0, DIVIDER, 5.0)),
    ([0x9F, 0xFDEF], Operation(PLAIN, 1, 1.0, 20.0, DIVIDER, 8.5)),
    ([0x8B, 0x8C, 0x99, 0x9A, *_span(0xBC, 0xBF)], Operation(PLAIN, 1, 1.0, 1.0)),
    ([*_span(0x8D, 0x90), *_span(0x9B, 0x9E), *_span(0xA8, 0xAB), *_span(0xAE, 0xBB),
      *_span(0xFC00, 0xFC07), *_vector([0x5E, 0x5F, *_span(0xF8, 0xFF)])],
     Operation(PLAIN, 1, 2.0, 5.0, ADDER, 1.0)),
    # The other vector instructions that have one operand
    (_vector([*_span(0x0F, 0x16), 0x18, 0x19, 0x1B, 0x1D, 0x1F, 0x21, 0x4D, 0x53,
              *_span(0x60, 0x64), *_span(0x7C, 0x81), 0x83, 0x84, *_span(0x87, 0x8A), 0xA0, 0xA1,
              0xA3, 0xA4, *_span(0xA7, 0xAA), 0xC0, 0xC1, 0xC3, 0xC4, *_span(0xC7, 0xCA), 0xE0,
              0xE1, 0xEC, 0xED]),
     Operation(PLAIN, 1, 1.0, 1.0)),
    # Atomics. The host adds the time of those that threads contend for.
    (_span(0xFE10, 0xFE16), _load(4.0, 0.35)),
    ([0xFE03, *_span(0xFE17, 0xFE4E)], Operation(CALL, 0, 4.0)),
]  # fmt: skip
_OPERATIONS: Final = {number: operation for numbers, operation in _ROWS for number in numbers}
_FIRST_PREFIX: Final = 0xFC


def operation_of(instruction: bytes) -> Operation:
    number = instruction[0]
    if number >= _FIRST_PREFIX:
        number = number << 8 | instruction[1]
    return _OPERATIONS.get(number, _BINARY)
