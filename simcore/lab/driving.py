"""Drives a lab from Python, as a student at its terminal would."""

from collections.abc import Iterator
from typing import Final

from simcore.lab.events import Entered, Event, Output
from simcore.lab.inputs import Input, Line, Resume, SkipToJobEvent, SkipUntilDone
from simcore.lab.lab import Lab

_LONG_SLICE: Final = 200_000
_MOST_SKIPS: Final = 3000


def carry_on(lab: Lab) -> Input | None:
    """The input that lets a lab go on with its work, if it has any. This can take seconds."""
    if lab.waits:
        # Imported late, since most runs of `batchlab shell` never need the sandbox.
        from simcore.lab.calls import run_call

        return run_call(lab.call(), lab.blobs.get)
    return Resume() if lab.busy else None


def finish(lab: Lab, input: Input) -> list[Event]:
    """Apply an input and do all the work that follows from it."""
    events = lab.apply(input, fuel=_LONG_SLICE)
    while more := carry_on(lab):
        events += lab.apply(more, fuel=_LONG_SLICE)
    return events


def type_lines(lab: Lab, text: str) -> list[Event]:
    """Type each line in turn, skipping the clock whenever one waits."""
    events = []
    for line in text.splitlines():
        events += finish(lab, Line(line))
        if lab.prompt.mode == "busy":
            events += finish(lab, SkipUntilDone())
    return events


def skip_until_jobs_end(lab: Lab) -> list[Event]:
    return [event for events in job_events(lab) for event in events]


def job_events(lab: Lab) -> Iterator[list[Event]]:
    """Skip from each start or end of the student's jobs to the next, while there is one."""
    for _ in range(_MOST_SKIPS):
        before = lab.session.progress
        if lab.session.live_jobs:
            yield finish(lab, SkipToJobEvent())
        if lab.session.progress == before:
            break


def play(lab: Lab, script: str) -> Iterator[list[Event]]:
    """Type `script` and let its jobs end, pausing after each line and each job event."""
    for line in script.splitlines():
        yield type_lines(lab, line)
    yield from job_events(lab)


def printed(events: list[Event]) -> str:
    return "".join(event.text for event in events if isinstance(event, Output))


def transcript(events: list[Event]) -> str:
    """The terminal as the student saw it."""
    return "".join(
        event.text if isinstance(event, Output) else f"{event.prompt}{event.text}\n"
        for event in events
        if isinstance(event, Output | Entered)
    )
