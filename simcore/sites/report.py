"""What the reader made of a site's folder."""

from collections.abc import Iterable
from typing import Final

from msgspec import Struct

_MOST_NAMED: Final = 12
_MOST_LINES: Final = 200


class Report(Struct):
    """Each line starts with the file or the subject that it is about."""

    understood: list[str] = []
    dropped: list[str] = []
    warnings: list[str] = []

    def drop(self, subject: str, cause: str) -> None:
        if len(self.dropped) < _MOST_LINES:
            self.dropped.append(f"{subject}: {cause}")
        elif len(self.dropped) == _MOST_LINES:
            self.dropped.append("and more, which is not listed")

    def text(self) -> str:
        parts = {"Understood": self.understood, "Dropped": self.dropped, "Warnings": self.warnings}
        return "".join(
            f"{title}:\n" + "".join(f"  {line}\n" for line in lines)
            for title, lines in parts.items()
            if lines
        )


def some(names: Iterable[str], most: int = _MOST_NAMED) -> str:
    listed = [*dict.fromkeys(names)]
    return ", ".join(listed[:most]) + f" and {len(listed) - most:,} more" * (len(listed) > most)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
