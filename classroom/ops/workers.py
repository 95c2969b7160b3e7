"""Running the workers: under Celery, as children of `batchlab serve`, or in its own threads."""

import logging
import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from threading import Event, Thread

from django.conf import settings

from classroom.background import tasks
from classroom.background.faults import repeat
from classroom.background.heartbeat import BEAT_SECONDS, Heartbeat
from classroom.celery import BULK_QUEUE, app
from classroom.lti.schedule import queue_due_work
from classroom.ops.celery_workers import lab_worker, program_runner
from classroom.ops.retention import clean_up
from classroom.ops.tuning import tune_process, use_spare_time

CLEAN_UP_SECONDS = 3600
LMS_SECONDS = 15
# How soon a task is found if its wake-up was lost, or if it is a retry.
POLL_SECONDS = 2
TIMED_NICENESS = 10
MOST_OWN_WORKERS = 4

logger = logging.getLogger(__name__)


def run_celery_worker(role: str, *, ends_with_stdin: bool) -> int:
    if ends_with_stdin:
        Thread(target=_end_with_stdin, daemon=True).start()
    serving = program_runner if role == "runner" else lab_worker
    with _bulk_worker(gives_way=True) if role == "bulk" else serving():
        os.environ["CELERY_SKIP_CHECKS"] = "1"
        # The solo pool runs tasks in this process, which holds the loaded labs.
        worker = app.Worker(
            pool="solo",
            concurrency=1,
            queues=[BULK_QUEUE] if role == "bulk" else None,
            quiet=True,
            redirect_stdouts=False,
            without_gossip=True,
            without_heartbeat=True,
            without_mingle=True,
        )
        tune_process(holds_labs=role == "worker")
        worker.start()
    return int(worker.exitcode or 0)


def _end_with_stdin() -> None:
    """The pipe closes however the parent ends, so no worker outlives `batchlab serve`."""
    while os.read(sys.stdin.fileno(), 1):
        pass
    os.kill(os.getpid(), signal.SIGTERM)


@contextmanager
def _bulk_worker(*, gives_way: bool) -> Iterator[None]:
    """Run queued and periodic tasks in threads."""
    heartbeat, stopping, lanes = Heartbeat("bulk"), Event(), tasks.lanes()

    def beat() -> None:
        heartbeat.beat({})
        tasks.renew_leases()

    def run_lane(lane: str) -> None:
        # Only this thread gives way, so the heartbeat stays punctual.
        if gives_way and lane in tasks.timed_lanes():
            os.nice(max(0, TIMED_NICENESS - os.nice(0)))
        elif gives_way:
            use_spare_time()
        tasks.wakeups[lane].clear()
        while tasks.run_next_task(lane) and not stopping.is_set():
            pass
        tasks.wakeups[lane].wait(POLL_SECONDS)

    beating = repeat("the heartbeat", beat, BEAT_SECONDS, stopping)
    repeat("the clean-up timer", partial(tasks.in_background, clean_up), CLEAN_UP_SECONDS, stopping)
    repeat("the LMS timer", queue_due_work, LMS_SECONDS, stopping)
    for lane in lanes:
        repeat(f"the {lane} task runner", partial(run_lane, lane), 0.05, stopping)
    try:
        yield
    finally:
        # A task that is cut short is run again, so the process does not wait for one.
        stopping.set()
        beating.join()
        heartbeat.stop()


@contextmanager
def own_workers() -> Iterator[None]:
    """The workers of a `batchlab serve` that runs the whole service."""
    if not settings.REDIS_URL:
        with _bulk_worker(gives_way=False):
            yield
        return
    stopping = Event()
    roles = ["bulk", "runner", *["worker"] * min(max(os.cpu_count() or 1, 2), MOST_OWN_WORKERS)]
    threads = [repeat(role, partial(_run_child, role, stopping), 0, stopping) for role in roles]
    try:
        yield
    finally:
        stopping.set()
        for thread in threads:
            thread.join()


def _run_child(role: str, stopping: Event) -> None:
    command = [sys.executable, "-m", "classroom.entry", "serve", "--only", role, "--supervised"]
    command += ["--demo"] * settings.DEMO
    # In a process group of its own, Ctrl-C reaches it only as the closing of its pipe.
    with subprocess.Popen(command, stdin=subprocess.PIPE, process_group=0) as child:
        while not stopping.wait(0.5) and child.poll() is None:
            pass
    if not stopping.is_set():
        logger.error("A worker ended with status %s, and is started again", child.returncode)
