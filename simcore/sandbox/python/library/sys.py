import sys
from collections import namedtuple
from collections.abc import Iterator
from typing import NoReturn

from simcore.sandbox.python.library import host

argv = host("argv")
version = host("version")
_Version = namedtuple("_Version", "major minor micro")
version_info = _Version(*[int(part) for part in version.split()[0].split(".")])
platform = "linux"
executable = "/usr/bin/python3"


def exit(code: object = None) -> NoReturn:
    # The interpreter's exceptions carry only text.
    if code is None or isinstance(code, int):
        raise SystemExit(str(int(code or 0)))
    raise SystemExit(f"{code}\n")


class _Output:
    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor

    def write(self, text: str) -> int:
        # A call to the host cannot be made from inside json.dump and the like, but print can.
        print(text + "", end="", file=sys.stderr if self.descriptor == 2 else sys.stdout)
        return len(text)

    def flush(self) -> None:
        pass

    def isatty(self) -> bool:
        return bool(host("isatty", self.descriptor))


class _Input:
    def __init__(self) -> None:
        self.text = ""
        self.at = 0
        self.ended = False

    def _fill(self) -> bool:
        more = "" if self.ended else host("read")
        self.text, self.at, self.ended = self.text[self.at :] + more, 0, not more
        return bool(more)

    def gathered(self) -> "_Input":
        """Built-in functions such as json.load cannot wait for input, so it is read first."""
        while self._fill():
            pass
        return self

    def _take(self, end: int) -> str:
        taken, self.at = self.text[self.at : end], min(end, len(self.text))
        return taken

    def read(self, size: int = -1) -> str:
        while (size < 0 or len(self.text) - self.at < size) and self._fill():
            pass
        return self._take(len(self.text) if size < 0 else self.at + size)

    def readline(self) -> str:
        while self.text.find("\n", self.at) < 0 and self._fill():
            pass
        return self._take(self.text.find("\n", self.at) + 1 or len(self.text))

    def readlines(self) -> list[str]:
        return list(self.gathered())

    def __iter__(self) -> Iterator[str]:
        return self

    def __next__(self) -> str:
        line = self.readline()
        if not line:
            raise StopIteration
        return line

    def isatty(self) -> bool:
        return bool(host("isatty", 0))


stdin = _Input()
stdout = _Output(1)
stderr = _Output(2)
