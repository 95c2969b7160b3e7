"""The queue of tasks for the bulk workers. It survives any crash and any flush of Redis."""

import logging
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from functools import cache, partial
from threading import Event
from typing import TypeVar, TypeVarTuple

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

import classroom
from classroom.background.models import Task
from classroom.celery import BULK_QUEUE, app, send_task
from classroom.lib.modules import import_all

Args = TypeVarTuple("Args")
Function = TypeVar("Function", bound=Callable[..., object])

# A task whose worker has not renewed its lease for this long goes to another worker.
LEASE = timedelta(seconds=30)
LONGEST_PAUSE = timedelta(hours=1)
MAIN_LANE = "main"

logger = logging.getLogger(__name__)
# Set when a lane may have a new task.
wakeups: defaultdict[str, Event] = defaultdict(Event)


@dataclass(frozen=True)
class _Declared:
    function: Callable[..., object]
    lane: str
    is_timed: bool


_declared: dict[str, _Declared] = {}
_running: set[int] = set()


def task(
    name: str, *, lane: str = MAIN_LANE, is_timed: bool = False
) -> Callable[[Function], Function]:
    """Declare a function that `in_background` can queue.

    The name is stored, so changing it or the arguments needs a migration. Each bulk worker runs
    one task of each lane at a time, so tasks that take minutes belong in a lane of their own.
    A task that `is_timed` has a limit on real time, so its lane runs even when the machine is full.
    """

    def declare(function: Function) -> Function:
        _declared[name] = _Declared(function, lane, is_timed)
        return function

    return declare


def in_background(function: Callable[[*Args], object], *args: *Args) -> None:
    """Call a task with JSON arguments, once the open transaction commits.

    A call that raises is made again, ever less often, until it returns. One that is cut short
    by a crash is repeated too, so it must be safe to repeat.
    """
    name = _name_of(function)
    Task.objects.create(name=name, args=args)
    transaction.on_commit(partial(_wake_workers, _declared[name].lane))


def queued(function: Callable[[*Args], object], *args: *Args) -> QuerySet[Task]:
    """The calls with these arguments that wait or run. One that has not begun has no `tries`."""
    return Task.objects.filter(name=_name_of(function), args=args)


def _name_of(function: object) -> str:
    [name] = (name for name, each in _declared.items() if each.function is function)
    return name


@cache
def lanes() -> set[str]:
    """Imports every module first, since any of them may declare a task."""
    import_all(classroom)
    return {each.lane for each in _declared.values()}


def timed_lanes() -> set[str]:
    return {each.lane for each in _declared.values() if each.is_timed}


def _wake_workers(lane: str) -> None:
    if settings.BACKGROUND_INLINE:
        run_due_tasks()
    elif settings.REDIS_URL:
        send_task(wake_lane.name, BULK_QUEUE, lane)
    else:
        wake_lane(lane)


@app.task(name="background.wake")  # type: ignore[untyped-decorator]
def wake_lane(lane: str = MAIN_LANE) -> None:
    wakeups[lane].set()


def run_due_tasks() -> None:
    while any(run_next_task(lane) for lane in lanes()):
        pass


def run_next_task(lane: str = MAIN_LANE) -> bool:
    """Run the lane's task that has been due longest, and say whether there was one."""
    now = timezone.now()
    names = [name for name, each in _declared.items() if each.lane == lane]
    due = Task.objects.filter(name__in=names, due_at__lte=now).order_by("due_at").first()
    if due is None:
        return False
    # Another worker may have read the same row; only one update finds it unchanged.
    row = Task.objects.filter(pk=due.pk)
    if not row.filter(tries=due.tries).update(tries=due.tries + 1, due_at=now + LEASE):
        return True
    _running.add(due.pk)
    try:
        try:
            _declared[due.name].function(*due.args)
        finally:
            _running.remove(due.pk)
    except Exception:
        if settings.BACKGROUND_INLINE:
            raise
        logger.exception("Background task failed", extra={"task": due.name})
        pause = min(timedelta(seconds=5) * 2 ** min(due.tries, 10), LONGEST_PAUSE)
        row.update(due_at=timezone.now() + pause)
    else:
        row.delete()
    return True


def renew_leases() -> None:
    Task.objects.filter(pk__in=list(_running)).update(due_at=timezone.now() + LEASE)
