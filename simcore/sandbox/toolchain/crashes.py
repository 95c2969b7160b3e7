"""Says what a compiled program did to crash, and on which line of its source."""

from collections.abc import Sequence
from signal import SIGSEGV
from typing import Final

from simcore.sandbox.toolchain.lines import SourceLines

_LONGEST_FILE_NAME: Final = 80
# By a function of the C library that is on the stack, or else by WebAssembly's name for the trap.
_CAUSES: Final = {
    "NULL_POINTER": "it followed a null pointer",
    "READ_ONLY": "it wrote to a string literal or another constant",
    "__assert_fail": "an assertion failed",
    "__report_termination": "nothing caught an exception, or std::terminate was called",
    "report_heap_damage": "it freed memory twice, or had written outside what it had allocated",
    "abort": "it called abort",
    "INTEGER_DIVISION_BY_ZERO": "it divided a whole number by zero",
    "INTEGER_OVERFLOW": "a division overflowed",
    "STACK_OVERFLOW": "its calls went too deep for the stack",
    "MEMORY_OUT_OF_BOUNDS": "it used a bad index or pointer, or overflowed its 8 MB stack",
    "BAD_SIGNATURE": "it called a function through a pointer of another type",
    "INDIRECT_CALL_TO_NULL": "it called a null function pointer",
    "TABLE_OUT_OF_BOUNDS": "it called through a pointer that is not a function's",
}


def describe_crash(binary: bytes, signal: int, trap: str, frames: Sequence[tuple[str, int]]) -> str:
    """Goes on from "It crashed". `frames` are innermost first."""
    clues = {trap, *(function for function, _offset in frames)}
    otherwise = "it used a bad pointer" if signal == SIGSEGV else f"it raised signal {signal}"
    cause = next((words for clue, words in _CAUSES.items() if clue in clues), otherwise)
    line = SourceLines(binary).first(offset for _function, offset in frames)
    if line is None:
        return f"because {cause}"
    name = "".join(filter(str.isprintable, line.file[-_LONGEST_FILE_NAME:]))
    return f"at {name}:{line.number}: {cause}"
