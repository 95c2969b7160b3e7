"""The longest that each command keeps a worker, on input of several shapes.

Usage: python -m benchmarks.long_turns [--megabytes N] [--seconds N] [WORD ...]

It prints the lines that had a turn of over 50 ms of CPU time, or a step that a worker leaves to a
helper thread. With words, it tries and prints the lines that contain one. A line that is still at
work after `--seconds` is dropped.
"""

import argparse
import gc
from collections.abc import Callable
from pathlib import Path
from time import process_time

from simcore.cli.shell import free_cluster
from simcore.lab.driving import carry_on, finish, printed
from simcore.lab.inputs import Input, Line
from simcore.lab.lab import Lab
from simcore.lab.setup import create_lab
from simcore.lab.world import COMMANDS
from simcore.shell.command import CommandTable
from simcore.shell.kernel.process import LongStep

LINES = Path(__file__).with_suffix(".txt").read_text().splitlines()
LONG_TURN = 0.05
HANDED_OVER = "left to a helper thread"

SHAPES: dict[str, Callable[[int], bytes]] = {
    "short lines": lambda size: b"".join(b"%07d\n" % n for n in range(size // 8)),
    "a table": lambda size: b"".join(
        b"%07d\tgene%d\t%d\tan exon of some length, and its notes\n" % (n, n % 977, n * n % 99991)
        for n in range(size // 56)
    ),
    "one line": lambda size: b"".join(b"a%06d " % (n % 10**6) for n in range(size // 8)) + b"\n",
}


def lab_with(data: bytes) -> Lab:
    """The file t holds the data, and u the same with a few changes."""
    lab, _ = create_lab(free_cluster("workshop"))
    lab.files.write("t", data)
    lab.files.write("u", data.replace(b"77777", b"77778").replace(b"00001", b"00002", 1))
    finish(lab, Line("git config --global user.name A; git config --global user.email a@b"))
    return lab


def turns(lab: Lab, line: str, seconds: float) -> tuple[list[float], str]:
    """The CPU time of each turn in a worker's own thread, and how the line ended."""
    given: Input | None = Line(f"{{ {line}; }} > out")
    times, ending = list[float](), ""
    while given and sum(times) < seconds:
        began = process_time()
        try:
            with lab.hurrying():
                ending += printed(lab.apply(given))[-200:]
        except LongStep:
            return [*times, process_time() - began], HANDED_OVER
        times.append(process_time() - began)
        given = carry_on(lab)
    return times, ending.strip()[-60:]


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--megabytes", type=float, default=12)
    parser.add_argument("--seconds", type=float, default=0.3)
    parser.add_argument("words", nargs="*")
    args = parser.parse_args()
    CommandTable(COMMANDS).load_all()
    lines = [line for line in LINES if any(word in line for word in args.words or [""])]
    long = handed_over = 0
    for shape, make in SHAPES.items():
        original = lab_with(make(int(args.megabytes * 1e6)))
        gc.freeze()
        for line in lines:
            times, ending = turns(original.copy(), line, args.seconds)
            long += max(times) > LONG_TURN
            handed_over += ending == HANDED_OVER
            if max(times) > LONG_TURN or ending == HANDED_OVER or args.words:
                print(
                    f"{shape:12}{line[:50]:52}{1000 * max(times):5.0f} ms  {ending!r}", flush=True
                )
    print(
        f"Of {len(SHAPES) * len(lines)}, {long} had a long turn and {handed_over} were handed over."
    )


if __name__ == "__main__":
    main()
