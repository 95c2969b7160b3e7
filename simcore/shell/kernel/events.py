"""What processes tell the lab, in the order in which it happened."""

from typing import TypeAlias

from msgspec import Struct


class Written(Struct):
    """Bytes for the terminal. A character may be split between two of these."""

    data: bytearray
    stderr: bool = False


class Echo(Struct, frozen=True):
    """A typed line was read, after `prompt`."""

    prompt: str
    text: str


class Edit(Struct, frozen=True):
    """Open the editor on this absolute path."""

    path: str


class MistakeMade(Struct, frozen=True):
    """A known mistake, for the instructor's tally; `kind` is as in the lab's `Mistake`."""

    kind: str
    summary: str


class LimitReached(Struct, frozen=True):
    """The simulator stopped something that a real machine would have let run."""

    text: str


KernelEvent: TypeAlias = Written | Echo | Edit | MistakeMade | LimitReached
