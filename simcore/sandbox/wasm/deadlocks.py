"""Says where the threads of a deadlocked launch are stuck."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Final, NamedTuple

from simcore.sandbox.toolchain.lines import SourceLines
from simcore.sandbox.wasm.engine import Fiber

# Given -1, these calls make the guest trap, or say where it is with `mpi_where`.
_TELLING_CALLS: Final = ("thread_wait", "mpi_run", "mpi_finalize")
_MOST_SLICES: Final = 5
_MOST_SENTENCES: Final = 6
_MOST_NAMED: Final = 4


class Stuck(NamedTuple):
    rank: int
    thread: int
    waits_for: str
    fiber: Fiber
    program: str


def describe_deadlock(threads: Sequence[Stuck], binary_of: Callable[[str], bytes]) -> str:
    """It uses up the fibers."""
    stuck = [each for each in threads if each.waits_for != "idle"] or threads
    has_ranks, has_threads = any(s.rank for s in threads), any(s.thread for s in threads)
    lines = {name: SourceLines(binary_of(name)) for name in {each.program for each in stuck}}
    alike = defaultdict[str, list[Stuck]](list)
    for each in stuck:
        place = _place(each.fiber, lines[each.program])
        alike[f"{f'at {place} ' * bool(place)}in {each.waits_for or 'a call'}"].append(each)
    sentences = []
    for where, group in list(alike.items())[:_MOST_SENTENCES]:
        names = [_name(each, has_ranks, has_threads) for each in group[:_MOST_NAMED]]
        names += [f"{len(group) - _MOST_NAMED} more"] * (len(group) > _MOST_NAMED)
        who = " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
        sentences.append(f"{who.capitalize()} {'wait' if group[1:] else 'waits'} {where}.")
    if rest := sum(map(len, list(alike.values())[_MOST_SENTENCES:])):
        sentences.append(f"{rest} more are stuck too.")
    return " ".join(sentences)


def _name(stuck: Stuck, has_ranks: bool, has_threads: bool) -> str:
    if has_ranks:
        return f"rank {stuck.rank}" + f"'s thread {stuck.thread}" * has_threads
    return f"thread {stuck.thread}" if stuck.thread else "the main thread"


def _place(fiber: Fiber, lines: SourceLines) -> str:
    if not fiber.request or fiber.request[0][1] not in _TELLING_CALLS:
        return ""
    for _ in range(_MOST_SLICES):
        if fiber.resume(-1) or fiber.request:
            break
    if fiber.request and fiber.request[0][1] == "mpi_where":
        return fiber.memory.text_at(fiber.request[1][0])
    frames = fiber.crash.frames if fiber.crash else []
    return str(lines.first(offset for _function, offset in frames) or "")
