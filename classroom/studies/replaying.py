"""Replays on the bulk workers.

A replay can take minutes, which grades and injections must not wait for. So the task only wakes a
thread, and that watches one child process at a time.
"""

from collections.abc import Mapping
from contextlib import closing
from datetime import timedelta
from threading import Lock, Thread

from django.conf import settings
from django.db import connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from msgspec import msgpack

from classroom.background.database import DATABASE_TROUBLE, recover
from classroom.background.tasks import in_background, queued, task
from classroom.studies.models import Study, StudyRun, Trace
from simcore.experiments.runs import RunLimits, RunProcess, RunResult, RunSpec
from simcore.scheduling.policies import POLICIES

UPLOAD_LIMITS = RunLimits(cpu_seconds=300, megabytes=1500)
OWN_POLICY = "a policy of your own runs only on your own machine"
LEASE = timedelta(seconds=30)
MOST_TRIES = 3

_working = Lock()


@transaction.atomic
def start(study: Study, runs: Mapping[str, RunSpec], traces: Mapping[str, bytes]) -> None:
    study.save()
    for key in {run.trace for run in runs.values()} & traces.keys():
        study.traces.create(key=key, content=traces[key])
    StudyRun.objects.bulk_create(
        StudyRun(study=study, key=key, run=msgpack.encode(run)) for key, run in runs.items()
    )
    in_background(wake)


def remind() -> None:
    """Called by whoever waits: it brings in idle workers, and replaces one that died."""
    if _free().exists() and not queued(wake).exists():
        in_background(wake)


@task("studies.wake")
def wake() -> None:
    if settings.BACKGROUND_INLINE:
        _work()
    elif _working.acquire(blocking=False):
        Thread(target=_work_in_thread, name="replays", daemon=True).start()


def _work_in_thread() -> None:
    try:
        _work()
    except DATABASE_TROUBLE as error:
        recover(error)
    finally:
        _working.release()
        connection.close()


def _free() -> QuerySet[StudyRun]:
    return StudyRun.objects.filter(outcome=None, free_at__lte=timezone.now())


def _work() -> None:
    # An instructor is watching a page, and a sweep is not.
    order = F("study__course").asc(nulls_last=True), "pk"
    while replay := _free().select_related("study").order_by(*order).first():
        # Another worker may have read the same row; only one update finds it unchanged.
        row = StudyRun.objects.filter(pk=replay.pk)
        lease = timezone.now() + LEASE
        if row.filter(tries=replay.tries).update(tries=replay.tries + 1, free_at=lease):
            mine = row.filter(tries=replay.tries + 1)
            if outcome := _watch(replay, mine):
                mine.update(outcome=msgpack.encode(outcome))
            if not replay.study.runs.filter(outcome=None).exists():
                replay.study.traces.all().delete()


def _watch(replay: StudyRun, mine: QuerySet[StudyRun]) -> RunResult | None:
    """None if its study was deleted meanwhile, or another worker took it over."""
    run = msgpack.decode(replay.run, type=RunSpec)
    if run.policy.lower() not in POLICIES:
        return RunResult(error=OWN_POLICY)
    if replay.tries >= MOST_TRIES:
        return RunResult(error=f"its worker was stopped {MOST_TRIES} times")
    trace = Trace.objects.filter(study=replay.study, key=run.trace).first()
    limits = UPLOAD_LIMITS if replay.study.course_id else None
    with closing(RunProcess(run, bytes(trace.content) if trace else b"", limits)) as child:
        while not (outcome := child.outcome(timeout=3)):
            if not mine.update(free_at=timezone.now() + LEASE):
                return None
    return outcome
