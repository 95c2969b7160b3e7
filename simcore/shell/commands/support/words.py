"""Option tables, numbers in arguments, and names in messages, as the GNU tools have them."""

import math
import re
from typing import Final

from simcore.shell.command import CommandError, UsageError
from simcore.shell.fs import FsError
from simcore.shell.kernel import Process
from simcore.shell.options import Args
from simcore.shell.text import encode

HUGE: Final = 1 << 62
"""More than any count that matters, and small enough for a snapshot."""

_COUNT = re.compile(r"\s*\+?([0-9]{1,30})(?:(b)|([kKmMGTPE])(B|iB)?)?")
_SECONDS = re.compile(
    r"\+?((?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|inf(?:inity)?)([smhd]?)"
)
_PLAIN = re.compile(r"[^\0- !\"$&'()*;<=>?\[\\^`|\x7f#~][^\0- !\"$&'()*;<=>?\[\\^`|\x7f]*")
_CONTROLS = re.compile("([\0-\x1f\x7f-\x9f\U0010ff80-\U0010ffff]+)")
_NAMED_CONTROLS = dict(zip(b"\a\b\t\n\v\f\r", "abtnvfr", strict=True))


def value_of(args: Args, key: str, default: str) -> str:
    value = args.get(key)
    return default if value is None else value


def _escaped(controls: str) -> str:
    return "".join(f"\\{_NAMED_CONTROLS.get(byte, f'{byte:03o}')}" for byte in encode(controls))


def quoted(name: str) -> str:
    """A file's name, always in quotes that a shell would read back."""
    if "'" in name and not _CONTROLS.search(name) and not set(name) & set('"$`\\!'):
        return f'"{name}"'
    parts = _CONTROLS.split(name.replace("'", "'\\''"))
    return "".join(
        f"$'{_escaped(part)}'" if index % 2 else f"'{part}'" if part or not index else ""
        for index, part in enumerate(parts)
    )


def shown(name: str) -> str:
    """A file's name, in quotes only if a shell would need them."""
    return name if _PLAIN.fullmatch(name) and not _CONTROLS.search(name) else quoted(name)


def curly(text: str) -> str:
    return "‘" + _CONTROLS.sub(lambda found: _escaped(found[0]), text.replace("\\", "\\\\")) + "’"


def complain(proc: Process, path: str, error: FsError) -> None:
    proc.error(f"{quoted(path) if ':' in path else shown(path)}: {error}")


def need_operands(operands: list[str], least: int, most: int = HUGE) -> None:
    if len(operands) < least:
        after = f" after {curly(operands[-1])}" if operands else ""
        raise UsageError(f"missing operand{after}")
    if len(operands) > most:
        raise UsageError(f"extra operand {curly(operands[most])}")


def parse_count(text: str) -> int | None:
    """A whole number, perhaps with a unit as in 10K or 2MB."""
    found = _COUNT.fullmatch(text)
    if not found:
        return None
    power = "KMGTPE".index(found[3].upper()) + 1 if found[3] else 0
    unit: int = 512 if found[2] else (1000 if found[4] == "B" else 1024) ** power
    return min(int(found[1]) * unit, HUGE)


def count(text: str, what: str, least: int = 0, most: int = HUGE) -> int:
    """`parse_count`, or fail with "invalid WHAT"."""
    value = parse_count(text)
    if value is None:
        raise CommandError(f"invalid {what}: {curly(text)}")
    if not least <= value <= most:
        raise CommandError(f"invalid {what}: {curly(text)}: Numerical result out of range")
    return value


def parse_interval(text: str) -> int | None:
    """Milliseconds in `1.5`, `2m` or `infinity`, which is a thousand years."""
    found = _SECONDS.fullmatch(text)
    if not found:
        return None
    seconds = float(found[1]) * {"m": 60, "h": 3600, "d": 86400}.get(found[2], 1)
    return math.ceil(round(min(seconds, 1000 * 365 * 86400) * 1000, 3))


def choice(text: str, option: str, choices: tuple[str, ...]) -> str:
    """The one of `choices` that `text` names or begins."""
    matches = [text] if text in choices else [word for word in choices if word.startswith(text)]
    if len(matches) == 1:
        return matches[0]
    listed = "".join(f"\n  - {curly(word)}" for word in choices)
    kind = "ambiguous" if matches else "invalid"
    raise UsageError(
        f"{kind} argument {curly(text)} for {curly(option)}\nValid arguments are:{listed}"
    )


def human_size(size: int, base: int = 1024) -> str:
    """Rounded up, as in `ls -lh`."""
    if size < base:
        return str(size)
    unit = base
    for letter in "KMGTPE" if base == 1024 else "kMGTPE":
        tenths, whole = -(-size * 10 // unit), -(-size // unit)
        if whole < base:
            return f"{tenths / 10:.1f}{letter}" if tenths < 100 else f"{whole}{letter}"
        unit *= base
    return str(size)


def in_blocks(size: int, unit: str) -> str:
    """Rounded up. A unit such as M is printed too, and one such as 1M is not."""
    has_digits = unit[:1].isdigit()
    block = count(unit if has_digits else "1" + unit, "--block-size argument", 1)
    return f"{-(-size // block)}{'' if has_digits else unit}"


def aligned(rows: list[list[str]], sides: str, least: tuple[int, ...] = ()) -> list[str]:
    """Rows as lines. Each column goes to the side, < or >, given for it; the last is not padded."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    widths[: len(least)] = map(max, widths, least)
    if rows and sides[len(widths) - 1] == "<":
        widths[-1] = 0
    return [
        " ".join(
            cell.ljust(width) if side == "<" else cell.rjust(width)
            for cell, width, side in zip(row, widths, sides, strict=False)
        )
        for row in rows
    ]


def print_lines(proc: Process, lines: list[str], end: str = "\n") -> None:
    if lines:
        proc.write(end.join(lines) + end)


def wants_colour(proc: Process, when: str | None) -> bool:
    """Clusters alias ls and grep to --color=auto, so that is the default here."""
    return proc.isatty() if when in (None, "auto", "tty") else when not in ("never", "no", "none")
