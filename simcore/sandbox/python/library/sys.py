from collections.abc import Iterable, Iterator
from typing import NoReturn

from simcore.sandbox.python.library import host

argv = host("argv")
version = host("version")
version_info = (3, 11, 7, "final", 0)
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
        host("write", self.descriptor, text)
        return len(text)

    def writelines(self, lines: Iterable[str]) -> None:
        self.write("".join(lines))

    def flush(self) -> None:
        pass

    def isatty(self) -> bool:
        return bool(host("isatty", self.descriptor))


class _Input:
    def __init__(self) -> None:
        self.text = ""
        self.at = 0

    def _fill(self) -> bool:
        more = host("read")
        self.text, self.at = self.text[self.at :] + more, 0
        return bool(more)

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
        return list(self)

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
