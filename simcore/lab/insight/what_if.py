"""Shows the schedule that one command line gave, beside the one that another would have."""

from typing import Final

from simcore.errors import InputError
from simcore.lab.driving import printed
from simcore.lab.inputs import MAX_LINE_LENGTH, Line
from simcore.lab.insight import schedule
from simcore.lab.insight.aids import require
from simcore.lab.insight.panels import shown_jobs
from simcore.lab.insight.replies import Comparison, Sketch
from simcore.lab.lab import Lab
from simcore.lab.queries import Refusal
from simcore.units import Millis

_FUEL: Final = 50_000
_MAX_OUTPUT: Final = 4000


def compare(before: Lab, original: str, changed: str) -> Comparison | Refusal:
    """`before` is the lab as it was when `original` was typed. It is left as it is."""
    try:
        require(before, "what_if")
        require(before, "schedule")
    except InputError as error:
        return Refusal(str(error))
    layout = schedule.layout(before.world.controller)
    return Comparison(layout, _sketch(before, original), _sketch(before, changed))


def _sketch(before: Lab, line: str) -> Sketch:
    lab = before.copy()
    events = lab.apply(Line(line[:MAX_LINE_LENGTH]), fuel=_FUEL)
    jobs, _ = shown_jobs(lab, {}, None)
    reservations = schedule.reservations(lab.world.controller)
    output, complete = printed(events)[:_MAX_OUTPUT], not (lab.busy or lab.waits)
    subject = _subject(before, lab)
    return Sketch(line, output, lab.now, [*jobs.values()], reservations, subject, complete)


def _subject(before: Lab, after: Lab) -> int | None:
    """The newest job that was submitted, or else changed while the clock stood still."""
    known, jobs = _own_jobs(before, before.now), _own_jobs(after, before.now)
    changed = [
        n for n in jobs if n not in known or (after.now == before.now and jobs[n] != known[n])
    ]
    return max(changed, default=None)


def _own_jobs(lab: Lab, since: Millis) -> dict[int, object]:
    jobs = lab.world.controller.history(users=[lab.session.user], since=since)
    return {job.id: (job.state, job.request, job.held, job.limit) for job in jobs}
