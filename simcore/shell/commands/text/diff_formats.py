"""The ways in which diff prints its changes."""

from collections.abc import Iterator
from itertools import zip_longest

from simcore.shell.commands.text.changes import Change


def _numbers(span: range) -> str:
    return f"{span.start + 1},{span.stop}" if len(span) > 1 else str(span.stop)


def _marked(mark: str, lines: list[str], span: range) -> Iterator[str]:
    for line in lines[span.start : span.stop]:
        yield mark + line + ("" if line.endswith("\n") else "\n\\ No newline at end of file\n")


def normal(a: list[str], b: list[str], found: list[Change]) -> Iterator[str]:
    for old, new in found:
        yield f"{_numbers(old)}{'c' if old and new else 'd' if old else 'a'}{_numbers(new)}\n"
        yield from _marked("< ", a, old)
        yield "---\n" * bool(old and new)
        yield from _marked("> ", b, new)


def _hunks(length: int, found: list[Change], context: int) -> Iterator[tuple[Change, list[Change]]]:
    """Changes that lie close together, after the lines of both texts that show them."""
    hunks: list[list[Change]] = []
    for change in found:
        if not hunks or change.old.start - hunks[-1][-1].old.stop > 2 * context:
            hunks.append([])
        hunks[-1].append(change)
    for hunk in hunks:
        first, last = hunk[0], hunk[-1]
        before, after = min(context, first.old.start), min(context, length - last.old.stop)
        spans = (range(a.start - before, b.stop + after) for a, b in zip(first, last, strict=True))
        yield Change(*spans), hunk


def unified(a: list[str], b: list[str], found: list[Change], context: int) -> Iterator[str]:
    def numbers(span: range) -> str:
        return str(span.stop) if len(span) == 1 else f"{span.start + bool(span)},{len(span)}"

    for whole, hunk in _hunks(len(a), found, context):
        yield f"@@ -{numbers(whole.old)} +{numbers(whole.new)} @@\n"
        at = whole.old.start
        for old, new in hunk:
            yield from _marked(" ", a, range(at, old.start))
            yield from _marked("-", a, old)
            yield from _marked("+", b, new)
            at = old.stop
        yield from _marked(" ", a, range(at, whole.old.stop))


def in_context(a: list[str], b: list[str], found: list[Change], context: int) -> Iterator[str]:
    for whole, hunk in _hunks(len(a), found, context):
        yield "*" * 15 + "\n"
        for side, (lines, rule, sign) in enumerate(((a, "*", "-"), (b, "-", "+"))):
            yield f"{rule * 3} {_numbers(whole[side])} {rule * 4}\n"
            if not any(change[side] for change in hunk):
                continue
            at = whole[side].start
            for change in hunk:
                yield from _marked("  ", lines, range(at, change[side].start))
                yield from _marked("! " if all(change) else f"{sign} ", lines, change[side])
                at = change[side].stop
            yield from _marked("  ", lines, range(at, whole[side].stop))


def side_by_side(
    a: list[str], b: list[str], found: list[Change], width: int, common: bool
) -> Iterator[str]:
    offset = (width + 11) // 16 * 8
    half = max(0, min(offset - 3, width - offset))

    def pad(text: str, column: int) -> str:
        at = len(text.expandtabs())
        tabs = column // 8 - at // 8
        return text + "\t" * tabs + " " * (column % 8 if tabs else column - at)

    def row(left: str | None, mark: str, right: str | None) -> str:
        text, other = (left or "").rstrip("\n")[:half], (right or "").rstrip("\n")[:half]
        text = pad(text, (half + offset - 1) // 2) + mark if mark else text
        return (pad(text, offset) + other if other else text) + "\n"

    x = y = 0
    for old, new in [*found, Change(range(len(a), len(a)), range(len(b), len(b)))]:
        if common:
            yield from map(row, a[x : old.start], [""] * (old.start - x), b[y : new.start])
        for left, right in zip_longest(a[old.start : old.stop], b[new.start : new.stop]):
            yield row(left, ">" if left is None else "<" if right is None else "|", right)
        x, y = old.stop, new.stop
