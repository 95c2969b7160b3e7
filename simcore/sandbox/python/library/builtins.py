import sys
from typing import Any

exit = sys.exit
quit = sys.exit


def print(
    *values: object, sep: str = " ", end: str = "\n", file: Any = None, flush: bool = False
) -> None:
    (sys.stdout if file is None else file).write(sep.join([str(value) for value in values]) + end)


def input(prompt: object = "") -> str:
    sys.stdout.write(str(prompt))
    line = sys.stdin.readline()
    if not line:
        raise OSError("EOF when reading a line")
    return line.removesuffix("\n")
