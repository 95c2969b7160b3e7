"""Runs a lab's shell on the host's standard streams, skipping the clock whenever it waits."""

import os
import sys

from simcore.lab.driving import carry_on
from simcore.lab.events import Event, Notice, Output
from simcore.lab.inputs import Input, SkipUntilDone
from simcore.lab.lab import SKIP_CUT_SHORT, Lab

_SLICE_FUEL = 100_000
_MOST_POLLING_SKIPS = 20
_MOST_JOBS_FROM_JOBS = 500
_NEVER_ENDS = 124  # as timeout(1) reports


def run_to_end(lab: Lab) -> int:
    terminal = lab.world.kernel.terminal
    awaited: list[set[int]] = []
    while True:
        before = lab.now
        cut_short = _apply(lab, SkipUntilDone())
        while terminal.exit_status is None and (more := carry_on(lab)):
            cut_short |= _apply(lab, more)
        if terminal.exit_status is not None:
            return terminal.exit_status
        if cut_short:
            awaited.append(set(lab.session.live_jobs))
        if lab.prompt.mode != "busy":
            lab.world.kernel.feed(os.read(0, 65536) if sys.stdin else b"")
        elif not (_polls_a_job(lab, awaited) if cut_short else lab.now > before):
            print("batchlab: stopped, as the script would wait for ever", file=sys.stderr)
            return _NEVER_ENDS


def _polls_a_job(lab: Lab, awaited: list[set[int]]) -> bool:
    """Whether to go on after a costly skip.

    A loop around squeue ends when a job that was there all along does. Jobs that keep submitting
    more jobs never end.
    """
    controller = lab.world.controller
    hosts = [job.request.submit_host for job in controller.jobs.values() if job.id in awaited[-1]]
    if len(hosts) - hosts.count(controller.spec.login_node) > _MOST_JOBS_FROM_JOBS:
        return False
    moving = controller.next_event is not None
    return moving and len(awaited) <= _MOST_POLLING_SKIPS and bool(awaited[0] & awaited[-1])


def _apply(lab: Lab, input: Input) -> bool:
    """Apply the input and print its output. Return whether a skip was cut short."""
    events = lab.apply(input, fuel=_SLICE_FUEL)
    for event in events:
        if event is not SKIP_CUT_SHORT:
            write(event)
    return SKIP_CUT_SHORT in events


def write(event: Event) -> None:
    if isinstance(event, Notice) and event.kind == "limit":
        event = Output(f"batchlab: {event.text}\n", stderr=True)
    if isinstance(event, Output):
        stream = sys.stderr if event.stderr else sys.stdout
        stream.buffer.write(event.text.encode(errors="surrogateescape"))
        stream.flush()
