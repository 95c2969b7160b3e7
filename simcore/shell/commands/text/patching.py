"""Finding where hunks fit, and applying them."""

from simcore.shell.commands.text.patch_format import Hunk
from simcore.shell.kernel import Process


class Patching:
    """One file's lines, as hunks are applied to them in order."""

    def __init__(self, proc: Process, text: str, is_loose: bool) -> None:
        self._proc, self._is_loose = proc, is_loose
        proc.charge(text.count("\n") + len(text) // 64)
        *lines, last = text.split("\n")
        self.lines = [f"{line}\n" for line in lines] + [last] * bool(last)
        self._compared = self._essence(self.lines)
        self._output: list[str] = []
        self._used = self.offset = self.growth = 0

    def _essence(self, lines: list[str]) -> list[str]:
        return [" ".join(f".{line}".split()) for line in lines] if self._is_loose else lines

    def locate(self, hunk: Hunk, fuzz: int) -> int | None:
        """The index of its first line. `fuzz` lines of context at each end need not match."""
        old, guess = self._essence(hunk.old), hunk.old_start - 1 + self.offset
        if not old:
            return guess
        head, tail = (fuzz + size - max(hunk.context) for size in hunk.context)
        last = len(self.lines) - len(old) + max(tail, 0)
        first = max(self._used - (hunk.context[0] if self._used else 0), 0)
        # Less context at one end than at the other means that the file ends there.
        if head < 0 and hunk.old_start <= 1:
            places = [0] if first == 0 and (tail >= 0 or last == 0) else []
        elif tail < 0:
            places = [last] if last >= first else []
        elif first <= guess <= last and self._fits(old, guess, head, tail):
            return guess
        else:
            self._proc.charge(len(self.lines) // 2)
            places = sorted(range(first, last + 1), key=lambda at: (abs(at - guess), at < guess))
        return next((at for at in places if self._fits(old, at, head, tail)), None)

    def _fits(self, old: list[str], at: int, head: int, tail: int) -> bool:
        head, stop = max(head, 0), len(old) - max(tail, 0)
        self._proc.charge(1 + len(old) // 16)
        return self._compared[at + head : at + stop] == old[head:stop]

    def apply(self, hunk: Hunk, at: int) -> None:
        self.offset = at - hunk.old_start + 1
        for mark, text in hunk.lines:
            if mark != " ":
                self._output += self.lines[self._used : at]
                self._used = max(self._used, at + (mark == "-"))
                self._output += [text] * (mark == "+")
            at += mark != "+"
        self.growth += len(hunk.new) - len(hunk.old)

    @property
    def text(self) -> str:
        lines = self._output + self.lines[self._used :]
        return "".join([line.removesuffix("\n") + "\n" for line in lines[:-1]] + lines[-1:])
