"""Runs a lab's shell on the host's standard streams, skipping the clock whenever it waits."""

import os
import sys

from simcore.lab.events import Event, Notice, Output
from simcore.lab.inputs import Input, Resume, SkipUntilDone
from simcore.lab.lab import Lab

_SLICE_FUEL = 100_000
_NEVER_ENDS = 124  # as timeout(1) reports


def run_to_end(lab: Lab) -> int:
    terminal = lab.world.kernel.terminal
    while terminal.exit_status is None:
        before = lab.now
        stopped = _apply(lab, SkipUntilDone())
        while lab.busy and terminal.exit_status is None:
            stopped |= _apply(lab, Resume())
        if terminal.exit_status is not None:
            break
        if lab.prompt.mode != "busy":
            lab.world.kernel.feed(os.read(0, 65536) if sys.stdin else b"")
        elif stopped or lab.now == before:
            print("batchlab: stopped, as the script would wait for ever", file=sys.stderr)
            return _NEVER_ENDS
    return terminal.exit_status


def _apply(lab: Lab, input: Input) -> bool:
    """True if the simulator met one of its limits."""
    events = lab.apply(input, fuel=_SLICE_FUEL)
    for event in events:
        write(event)
    return any(isinstance(event, Notice) and event.kind == "limit" for event in events)


def write(event: Event) -> None:
    if isinstance(event, Notice) and event.kind == "limit":
        event = Output(f"batchlab: {event.text}\n", stderr=True)
    if isinstance(event, Output):
        stream = sys.stderr if event.stderr else sys.stdout
        stream.buffer.write(event.text.encode(errors="surrogateescape"))
        stream.flush()
