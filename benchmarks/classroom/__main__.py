import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile

import uvloop

from benchmarks.classroom.events import EVENTS
from benchmarks.classroom.lesson import Lesson
from classroom.ops.tuning import tune_process
from simcore.sandbox.preparation import prepare
from tests.stack import Stack


def parse_options():
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.classroom",
        description="Drive a class through the built-in exercises over real sockets. It starts "
        "Daphne and Celery, and PostgreSQL and Redis too unless DATABASE_URL and REDIS_URL are "
        "set. The last line printed is JSON.",
    )
    add = parser.add_argument
    add("--students", type=int, default=1000)
    add("--seconds", type=int, default=90, help="of steady work, which the percentiles cover")
    events = ["join", *EVENTS]
    add("--events", nargs="*", choices=events, default=events, help="default: all of them")
    add(
        "--steps",
        nargs="+",
        type=int,
        default=[],
        metavar="N",
        help="to find the ceiling: first only this many work, for --seconds each time",
    )
    add(
        "--programmers",
        type=int,
        default=0,
        metavar="N",
        help="so many of the students instead compile and run a short job every four minutes",
    )
    add("--exercises", nargs="+", metavar="NAME", help="default: built-in ones about Slurm")
    add("--webs", type=int, default=1, help="web processes; each connection picks one at random")
    add("--workers", type=int, default=2)
    add("--url", help="use this running deployment, in a course that is deleted afterwards")
    add(
        "--manage",
        default="docker compose exec -T web batchlab manage",
        help="how to reach its `batchlab manage` (default: %(default)s)",
    )
    return parser.parse_args()


def measure(options):
    if options.url:

        def manage(*arguments):
            return subprocess.check_output([*shlex.split(options.manage), *arguments], text=True)

        url = options.url.rstrip("/")
        return uvloop.run(Lesson(url, [url], manage, None, options).run())
    assert prepare()
    services = {
        name: os.environ[name] for name in ("DATABASE_URL", "REDIS_URL") if os.environ.get(name)
    }
    with (
        tempfile.TemporaryDirectory() as folder,
        Stack(
            "real",
            folder,
            webs=options.webs,
            workers=options.workers,
            pages=True,
            environment=services,
        ) as stack,
    ):
        try:
            return uvloop.run(Lesson(stack.url, stack.urls, stack.manage, stack, options).run())
        finally:
            for part in stack.parts:
                print(stack.log(part)[-6000:], end="", file=sys.stderr)


tune_process()
print(json.dumps(measure(parse_options())))
