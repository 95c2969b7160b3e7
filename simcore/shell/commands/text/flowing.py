"""sed and awk on a pipe that may never end, as after `yes` or `tail -f`.

A borrowed filter sees its input all at once. A program that treats each line alone is run on
each piece; one that can quit is tried on what has come so far.
"""

from typing import Final

from msgspec import field

from simcore.shell.command import Progress
from simcore.shell.commands.support.reading import Reader, afford
from simcore.shell.commands.text.borrowed import FilterRun
from simcore.shell.kernel import Process

END_MARK: Final = "/.end-of-input"


def may_flow(proc: Process) -> bool:
    """Whether standard input is a pipe or the terminal."""
    return bool(proc.fds.get(0)) and proc.open_file(0) is None


class LineByLine(Reader, tag="filter_by_line"):
    argv: list[str]
    bad_pattern: str = ""
    has_run: bool = False

    def take(self, proc: Process, data: bytes) -> bool:
        run = FilterRun(proc, data)
        run.bad_pattern, self.has_run = self.bad_pattern, True
        self.status = run.finish(self.argv)
        return not self.status

    def finish(self, proc: Process) -> Progress:
        if not self.has_run:
            self.take(proc, b"")
        return self.status


class UntilQuit(Reader, tag="filter_until_quit"):
    """`probe` is `argv`, changed to write or complain of END_MARK if it reaches the last line."""

    argv: list[str]
    probe: list[str]
    padding: bytes
    """Added to the probe's input, so that the latest line is not taken for the last."""
    held: bytearray = field(default_factory=bytearray)
    tried: int = 0

    def take(self, proc: Process, data: bytes) -> bool:
        self.held += data
        afford(proc, len(self.held))
        if proc.kernel.readable(proc, 0) and len(self.held) < 2 * self.tried:
            return True
        self.tried = len(self.held)
        run = FilterRun(proc, bytes(self.held) + self.padding)
        run.request.argv, run.request.writes_files = self.probe, True
        result = run.attempt()
        return END_MARK in result.written or END_MARK.encode() in result.stderr

    def finish(self, proc: Process) -> Progress:
        return FilterRun(proc, bytes(self.held)).finish(self.argv)
