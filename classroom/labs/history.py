"""Reading a lab's past: scrollback, missed steps, earlier commands and staff's replay."""

from collections.abc import Iterable

from django.db.models import QuerySet
from msgspec import Raw, Struct

from classroom.labs.journal import command_of, unpack
from classroom.labs.models import Attempt, Step
from classroom.labs.protocol import Command, Commands, ShownStep

PAGE_STEPS = 500
PAGE_SIZE = 512 * 1024
PAGE_COMMANDS = 100
COMMAND_LENGTH = 2000


class Page(Struct):
    steps: list[ShownStep]
    more: bool


def shown(step: Step) -> ShownStep:
    return ShownStep(step.number, step.now, Raw(unpack(step.events)), step.sender, step.seq)


def _page(steps: Iterable[Step]) -> Page:
    page, size = Page([], more=False), 0
    for step in steps:
        if len(page.steps) == PAGE_STEPS or size > PAGE_SIZE:
            page.more = True
            break
        page.steps.append(shown(step))
        size += len(page.steps[-1].events)
    return page


def _steps(lab_id: int) -> QuerySet[Step]:
    return Step.objects.filter(lab_id=lab_id).defer("inputs")


def steps_between(lab_id: int, after: int, last: int) -> Page:
    steps = _steps(lab_id).filter(number__gt=after, number__lte=last)
    return _page(steps.order_by("number")[: PAGE_STEPS + 1])


def scrollback(attempt: Attempt, last: int) -> list[ShownStep]:
    """The latest steps that wrote to the terminal, back through any rewinds."""
    found: list[Step] = []
    while True:
        steps = _steps(attempt.lab_id).filter(number__range=(attempt.first_step, last))
        found += steps.filter(is_visible=True).order_by("-number")[: PAGE_STEPS - len(found)]
        if attempt.rewound_to is None or len(found) == PAGE_STEPS:
            return _page(found).steps[::-1]
        last = attempt.rewound_to - 1
        attempt = attempt_at(attempt.lab_id, last)


def attempt_at(lab_id: int, step: int) -> Attempt:
    attempts = Attempt.objects.filter(lab_id=lab_id, first_step__lte=step)
    return attempts.select_related("version").latest("number")


def replay_page(attempt: Attempt, after: int) -> Page:
    """An attempt's stored events. A rewound attempt starts with the scrollback that it had."""
    steps = _steps(attempt.lab_id).filter(number__gt=after, number__gte=attempt.first_step)
    page = _page(steps.filter(attempt=attempt.number).order_by("number")[: PAGE_STEPS + 1])
    if after == 0:
        page.steps[:0] = scrollback(attempt, attempt.first_step - 1)
    return page


def list_commands(lab_id: int, before: int | None) -> Commands:
    steps = Step.objects.filter(lab_id=lab_id, is_command=True).defer("events")
    if before:
        steps = steps.filter(number__lt=before)
    found = list(steps.order_by("-number")[: PAGE_COMMANDS + 1])
    commands = [
        Command(step.number, step.attempt, command_of(step)[:COMMAND_LENGTH], step.now)
        for step in found[:PAGE_COMMANDS]
    ]
    return Commands(commands, more=len(found) > PAGE_COMMANDS)
