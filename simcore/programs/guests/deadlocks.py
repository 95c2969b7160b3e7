"""Puts a deadlock into words."""

from collections import defaultdict
from typing import Final

from simcore.sandbox.launches import Stuck
from simcore.sandbox.toolchain.lines import SourceLines

_MOST_LINES: Final = 12
_MOST_NAMES: Final = 8


def describe_deadlock(stuck: list[Stuck], binary: bytes | None, ranks: int) -> tuple[str, ...]:
    """A sentence for each place and call. `binary` is the program, if it was compiled here."""
    lines = SourceLines(binary) if binary else None
    has_threads = any(each.thread for each in stuck)
    names: dict[str, list[str]] = defaultdict(list)
    for each in stuck:
        place = each.place or (lines.first(each.offsets) if lines else None)
        call, comma, detail = each.call.partition(", ")
        who = [f"rank {each.rank}"] * (ranks > 1) + [f"thread {each.thread}"] * has_threads
        names[f"{call}{f' at {place}' if place else ''}{comma}{detail}"].append(" ".join(who))
    sentences = []
    for where, waiters in list(names.items())[:_MOST_LINES]:
        who_text = ", ".join(waiters[:_MOST_NAMES]) or "it"
        if len(waiters) > _MOST_NAMES:
            who_text += f" and {len(waiters) - _MOST_NAMES} more"
        text = f"{who_text.capitalize()} wait{'s' * (len(waiters) == 1)} in {where}."
        sentences.append("".join(filter(str.isprintable, text[:400])))
    if left_out := sum(map(len, list(names.values())[_MOST_LINES:])):
        sentences.append(f"{left_out} more wait too.")
    return tuple(sentences)
