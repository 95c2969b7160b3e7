"""Lmod's ways of laying out text, and its errors."""

import textwrap
from collections.abc import Iterable, Sequence
from itertools import zip_longest


def wrapped(text: str, width: int) -> str:
    """Each line is filled on its own, and only its first part keeps its indent."""
    return "\n".join(
        line if len(line) < width else _fill(line, width - 1) + " " * line.endswith(" ")
        for line in text.split("\n")
    )


def _fill(line: str, width: int, margin: str = "") -> str:
    return textwrap.fill(
        line, width, initial_indent=margin, subsequent_indent=margin,
        break_long_words=False, break_on_hyphens=False,
    )  # fmt: skip


def paragraph(text: str, margin: int, width: int) -> str:
    return _fill(" ".join(text.split()), width - 4, " " * margin) + "\n"


def rule(width: int) -> str:
    return "-" * (width - 4) + "\n"


def banner(title: str, width: int) -> str:
    spare = max(width - 3 - len(title), 8)
    return f"{'-' * (spare // 2)} {title} {'-' * (spare - spare // 2)}\n"


def _aligned(cells: Sequence[Sequence[str]]) -> list[str]:
    sizes = [max(map(len, parts)) for parts in zip(*cells, strict=True)]
    return [
        " ".join(part.ljust(size) for part, size in zip(cell, sizes, strict=True) if size)
        for cell in cells
    ]


def columns(cells: Sequence[Sequence[str]], width: int, margin: int, gap: int) -> str:
    """As many columns as fit, filled downwards. The parts of the cells in a column line up."""
    shortest = min(len("".join(cell)) for cell in cells)
    for count in range(min(len(cells), max(width // (shortest + gap), 1)), 0, -1):
        rows = -(-len(cells) // count)
        table = [_aligned(cells[at : at + rows]) for at in range(0, len(cells), rows)]
        if margin - gap + sum(len(column[0]) + gap for column in table) <= width - 2:
            break
    lines = ((" " * gap).join(row) for row in zip_longest(*table, fillvalue=""))
    return "".join(f"{' ' * margin}{line.rstrip()}\n" for line in lines)


def numbered(names: Iterable[str], width: int, gap: int, margin: int = 0) -> str:
    return columns([(f"{at:3})", name) for at, name in enumerate(names, 1)], width, margin, gap)


class ModuleError(Exception):
    """`stack` has the name and file of each module that was being read, the innermost first."""

    heading = "Lmod has detected the following error: "

    def __init__(self, message: str, stack: Sequence[tuple[str, str]] = ()) -> None:
        super().__init__(message)
        self.stack = stack

    def report(self, width: int) -> str:
        message = str(self)
        heading = self.heading.rstrip() if message.startswith("\n") else self.heading
        text = wrapped(f" {heading}{message}", width)[1:]  # the first line has less room
        if not self.stack:
            return f"{text}\n\n\n"
        rows = [("Module fullname", "Module Filename"), ("-" * 15, "-" * 15), *self.stack]
        size = max(len(name) for name, _ in rows)
        table = "".join(f"    {name:{size}}  {path}\n" for name, path in rows)
        return f"{text}\nWhile processing the following module(s):\n{table}\n"


class ModuleWarning(ModuleError):  # noqa: N818
    heading = "Lmod Warning: "


class UnknownModuleError(ModuleError):
    """No module on MODULEPATH has this name."""

    def __init__(self, name: str, exists: bool = False) -> None:
        self.name = name
        super().__init__(
            f'These module(s) or extension(s) exist but cannot be loaded as requested: "{name}"\n'
            f'   Try: "module spider {name}" to see how to load the module(s).\n'
            if exists
            else f'The following module(s) are unknown: "{name}"\n\n'
            'Please check the spelling or version number. Also try "module spider ..."\n'
            "It is also possible your cache file is out-of-date; it may help to try:\n"
            f'  $ module --ignore_cache load "{name}"\n\n'
            "Also make sure that all modulefiles written in TCL start with the string #%Module\n"
        )
