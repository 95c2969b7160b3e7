"""watch."""

from simcore.shell.clock import format_time, moment
from simcore.shell.command import CommandError, Outcome, Progress
from simcore.shell.commands.launchers.capture import Captured, wait_for
from simcore.shell.commands.launchers.wrappers import starting
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.commands.support.screen import PLAIN, REVERSE, Screen, next_redraw
from simcore.shell.commands.support.words import need_operands, parse_interval
from simcore.shell.kernel import Process
from simcore.shell.options import Args
from simcore.shell.text import decode
from simcore.units import Millis


def _highlighted(line: str, before: str) -> str:
    pairs = zip(line, before.ljust(len(line)), strict=False)
    return "".join(new if new == old else f"{REVERSE}{new}{PLAIN}" for new, old in pairs).replace(
        PLAIN + REVERSE, ""
    )


class Watch(Screen, tag="watch"):
    line: str
    interval: Millis
    flags: list[str]
    due: Millis = 0
    child: Captured | None = None
    previous: list[str] | None = None

    def _title(self, proc: Process) -> list[str]:
        width = proc.terminal.columns
        right = f"{proc.host}: {format_time('%c', moment(proc.now))}"
        left = f"Every {self.interval / 1000:.1f}s: {' '.join(self.line.split())}"
        room = max(width - len(right), 0)
        return [(left[: max(room - 1, 0)].ljust(room) + right)[:width], ""]

    def _show(self, proc: Process, output: bytearray) -> bool:
        """Whether the output has changed."""
        terminal = proc.terminal
        texts = decode(output).split("\n")[: terminal.rows]
        lines = [text[:1000].expandtabs()[: terminal.columns] for text in texts]
        before, self.previous = self.previous, lines
        if "differences" in self.flags and before is not None:
            lines = list(map(_highlighted, lines, before + [""] * len(lines)))
        self.draw(proc, lines if "no-title" in self.flags else self._title(proc) + lines)
        return before not in (None, self.previous)

    def step(self, proc: Process) -> Progress:
        while (key := self.key(proc)) is not None:
            if key == b"q":
                return self.leave(proc)
        if (self.was_resized(proc) or proc.now >= self.due) and self.child is None:
            with starting("sh"):
                self.child = Captured.start(
                    proc, ["sh", "-c", self.line], {0: None, 1: "pipe", 2: "stdout"}
                )
        if self.child:
            if not self.child.is_done(proc):
                return wait_for(self.child)
            failed = proc.exits.pop(self.child.pid).status
            changed = self._show(proc, self.child.output[1])
            if (changed and "chgexit" in self.flags) or (failed and "errexit" in self.flags):
                return self.leave(proc) or 8 * (bool(failed) and "errexit" in self.flags)
            waits_for_change = "chgexit" in self.flags or "errexit" in self.flags
            self.child = None
            self.due = (
                proc.now + self.interval if waits_for_change else next_redraw(proc, self.interval)
            )
        return self.wait(self.due)


@command(
    "watch",
    "run a command again and again, and show its latest output",
    usage="[OPTION]... COMMAND",
    manual="The interval is simulated time, so start the clock or skip ahead to see changes. "
    "Ctrl-C or q ends it.",
    operands="command",
    in_order=True,
    options=options("""
        -n --interval=SECONDS  how often; the default is 2
        -d --differences  highlight what changed
        -t --no-title  leave out the heading
        -g --chgexit  end when the output changes
        -e --errexit  end when the command fails
        -c --color
    """),
)
def watch(proc: Process, args: Args) -> Outcome:
    need_operands(args.operands, 1)
    interval = parse_interval(args.get("interval") or "2")
    if interval is None:
        raise CommandError(f"failed to parse argument: '{args['interval']}'")
    task = Watch(" ".join(args.operands), max(interval, 100), [key for key, _ in args.options])
    task.enter(proc)
    return task
