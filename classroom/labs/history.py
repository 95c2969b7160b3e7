"""Reading a lab's past: scrollback, missed steps, earlier commands and staff's replay."""

from collections.abc import Iterable, Iterator
from itertools import count

from django.db.models import QuerySet
from django.utils.translation import gettext as _
from msgspec import Raw, Struct
from zstandard import decompress

from classroom.labs import journal
from classroom.labs.models import Attempt, Step
from classroom.labs.protocol import Command, Commands, ShownStep
from classroom.lib import sql
from simcore.lab.events import Output

PAGE_SIZE = 256 * 1024
PAGE_COMMANDS, COMMAND_LENGTH = 100, 2000
_ROWS_PER_QUERY, _STEP_OVERHEAD = 250, 40


class Page(Struct):
    steps: list[ShownStep]
    more: bool


def _page(steps: Iterable[Step], room: int = 0) -> Page:
    """As many of the steps as fill `room` bytes, or else `PAGE_SIZE`."""
    found: list[ShownStep] = []
    room = room or PAGE_SIZE
    for step in steps:
        if room < 0:
            return Page(found, more=True)
        events = decompress(step.events)
        if len(events) > PAGE_SIZE:  # Releases up to 0.2.0 stored output of any length.
            events = journal.encode_events(journal.events_of(step))
        found.append(ShownStep(step.number, step.now, Raw(events), step.sender, step.seq))
        room -= len(events) + _STEP_OVERHEAD
    return Page(found, more=False)


def _read(steps: QuerySet[Step], order: str) -> Iterator[Step]:
    """Read a few steps at a time. With `iterator`, PostgreSQL would first fetch them all."""
    for start in count(0, _ROWS_PER_QUERY):
        rows = list(steps.defer("inputs").order_by(order)[start : start + _ROWS_PER_QUERY])
        yield from rows
        if len(rows) < _ROWS_PER_QUERY:
            return


def steps_between(lab_id: int, after: int, last: int) -> list[ShownStep]:
    """The steps from `after` + 1 to `last`, or as many of them as fill a page."""
    steps = Step.objects.filter(lab=lab_id, number__range=(after + 1, last))
    return _page(_read(steps, "number")).steps


def scrollback(attempt: Attempt, last: int, room: int = 0) -> list[ShownStep]:
    """The latest steps that wrote to the terminal, with a note if there were more."""
    page = _page(_visible_backwards(attempt, last), room)
    if page.more:
        note = Output(_("[Earlier output is not shown. The transcript download has more.]") + "\n")
        first = page.steps[-1]
        page.steps.append(
            ShownStep(first.number - 1, first.now, Raw(journal.encode_events([note])))
        )
    return page.steps[::-1]


def _visible_backwards(attempt: Attempt, last: int) -> Iterator[Step]:
    """The visible steps, newest first, and then those of the attempt that was rewound."""
    while True:
        steps = Step.objects.filter(lab=attempt.lab_id, number__range=(attempt.first_step, last))
        yield from _read(steps.filter(is_visible=True), "-number")
        if attempt.rewound_to is None:
            return
        last = attempt.rewound_to - 1
        attempt = attempt_at(attempt.lab_id, last)


def attempt_at(lab_id: int, step: int) -> Attempt:
    attempts = Attempt.objects.filter(lab_id=lab_id, first_step__lte=step)
    return attempts.select_related("version", "lab__membership", "lab__assignment").latest("number")


def last_step(lab_id: int) -> tuple[int, int]:
    """The last step's number and clock speed. Both are 0 for a lab that was never opened."""
    query = "SELECT number, speed FROM labs_step WHERE lab_id = %s ORDER BY number DESC LIMIT 1"
    number, speed = sql.first_row(query, [lab_id]) or (0, 0)
    return number, speed


def replay_page(attempt: Attempt, after: int) -> Page:
    """An attempt's stored events. A rewound attempt starts with the scrollback that it had."""
    steps = attempt.lab.steps.filter(attempt=attempt.number, number__gt=after)
    page = _page(_read(steps.filter(number__gte=attempt.first_step), "number"))
    if after == 0:
        page.steps[:0] = scrollback(attempt, attempt.first_step - 1)
    return page


def list_commands(lab_id: int, before: int | None) -> Commands:
    steps = Step.objects.filter(lab_id=lab_id, is_command=True).defer("events")
    if before:
        steps = steps.filter(number__lt=before)
    found = list(steps.order_by("-number")[: PAGE_COMMANDS + 1])
    commands = [
        Command(step.number, step.attempt, journal.command_of(step)[:COMMAND_LENGTH], step.now)
        for step in found[:PAGE_COMMANDS]
    ]
    return Commands(commands, more=len(found) > PAGE_COMMANDS)
