"""The CPU time of marking, in one process that has a PostgreSQL of its own.

    python -m benchmarks.marking ageing     an sbatch with its marking, as a lab grows old
    python -m benchmarks.marking best       marks that need the best result, after an injection
    python -m benchmarks.marking regrade    a regrade of every exercise of the class benchmark

The figures include PostgreSQL, but not sockets or Redis.
"""

import argparse
import os
import secrets
import tempfile
import time
from contextlib import contextmanager
from functools import cache
from itertools import cycle, product
from pathlib import Path
from types import SimpleNamespace

from msgspec import msgpack
from msgspec.structs import replace

from benchmarks.classroom import usage
from benchmarks.timing import timed
from classroom.lib.environment import set_up_django
from simcore.exercises import attempt_script, draw_variant
from simcore.lab.inputs import Line, SkipUntilDone
from simcore.units import MINUTE
from simcore.workloads.injections import Burst, NodeFailure, Reserve, SteadyLoad
from tests.stack import Postgres

AGES = (0, 100, 1000, 3000)
# Their checks go through jobs, runs, files, pairs of records, and what an operator sees.
AGED = ("time-limits", "first-batch-job", "amdahls-law", "job-arrays", "why-is-this-pending")
ROUNDS = 64
INJECTIONS = {
    "burst": Burst(),
    "rush": Burst(jobs=60, max_nodes=8, max_minutes=240),
    "busy": SteadyLoad(percent=90),
    "maintenance": Reserve(),
    "failure": NodeFailure(),
}
VARIANTS = 2


class Meter:
    def __init__(self, postgres):
        self._stack = SimpleNamespace(postgres=postgres, redis=None, processes={})

    def __call__(self, work):
        """The CPU seconds that `work` takes."""
        before = self._seconds()
        work()
        return self._seconds() - before

    def _seconds(self):
        return time.process_time() + usage.cpu_seconds(self._stack)["postgres"]


@cache
def variants_of(exercise):
    return [draw_variant(exercise, seed) for seed in range(VARIANTS)]


def open_labs(assignment, students):
    """With seeds of their own, no two share a search for the best result."""
    from classroom.labs.opening import lab_for
    from tests.service.direct import Socket

    version = assignment.version
    is_seeded = version.load().rules.best is not None
    for student, variant in zip(students, cycle(variants_of(version.load()))):
        own = replace(variant, seed=student.pk) if is_seeded else variant
        version.variants.create(packed=msgpack.encode(own))
        socket = Socket(lab_for(student, assignment))
        socket.solution = attempt_script(version.load(), own).splitlines()
        yield socket


def type_into(socket, lines):
    for line in lines:
        socket.act(Line(line))
        if socket.position.wake is not None:
            socket.act(SkipUntilDone())


def ageing(meter, _options):
    from classroom.background.models import Task
    from classroom.grading import grader
    from tests.seed import assign, make_course

    record, marking = grader.record, []

    def timed_record(*arguments):
        timing = timed(record, *arguments)
        marking.append(timing.cpu)
        return timing.result

    grader.record = timed_record
    course, _, students = make_course(1)
    print("ms for an sbatch in a lab with so many jobs, and for its marking in the lab's worker")
    print(" " * 24 + "".join(f"{age:12}" for age in AGES))
    for name in AGED:
        [socket] = open_labs(assign(course, name), students)
        submitted, costs = 0, []

        def submit(socket=socket):
            for _ in range(ROUNDS):
                socket.act(Line("sbatch -t 1 --wrap hostname"))

        for age in AGES:
            while submitted < age:
                count = min(50, age - submitted)
                type_into(socket, [f"sbatch -t 1 -a 1-{count} --wrap hostname", "sleep 1d"])
                submitted += count
            Task.objects.all().delete()
            marking.clear()
            each = 1000 / ROUNDS
            costs.append(f"{meter(submit) * each:7.1f} {sum(marking) * each:4.1f}")
            assert not Task.objects.exists(), "a grade was left to the background"
            type_into(socket, ["sleep 1d"])
            submitted += ROUNDS
        print(f"{name:24}" + "".join(costs), flush=True)


def best(meter, options):
    """Each student runs their job, and another before the background has caught up.

    The injection comes either before the job, when it changes the most, or ten minutes after it.
    """
    from classroom.grading.models import Result
    from classroom.labs.injections import send_injection
    from tests.seed import assign, make_course

    course, _, students = make_course(options.students or 40)
    print(f"{'ms for each student':20}{'injection':>11}{'marking':>11}")
    for (name, injection), minutes in product(INJECTIONS.items(), (0, 10)):
        allowed = b"\ninjections: [burst, steady_load, reservation, node_failure]\n"
        assignment = assign_with(assign(course, "choose-the-size"), allowed)
        sockets = list(open_labs(assignment, students))
        send_injection(assignment, injection, author=None, at=minutes * MINUTE)
        delivery = meter(lambda sockets=sockets: refresh(sockets))
        for socket in sockets:
            type_into(socket, ["sbatch -N 8 -t 8:00:00 batch.slurm", "sleep 9d"])
            type_into(socket, ["sbatch -t 1 --wrap true"])
        marking = meter(run_due_tasks) + meter(lambda sockets=sockets: refresh(sockets))
        scored = Result.objects.filter(standing__assignment=assignment, score__isnull=False)
        assert len(set(scored.values_list("standing"))) == len(students)
        each = 1000 / len(students)
        print(f"{name:12}{minutes:4} min{delivery * each:11.1f}{marking * each:11.1f}", flush=True)


def assign_with(assignment, injections):
    from classroom.courses.models import ExerciseVersion

    files = assignment.version.files
    rules = files["exercise.yaml"].splitlines(keepends=True)
    files["exercise.yaml"] = b"".join(e for e in rules if not e.startswith(b"injections:"))
    files["exercise.yaml"] += injections
    assignment.version = ExerciseVersion.objects.store(assignment.version.name, files)
    assignment.save()
    return assignment


def run_due_tasks():
    """As a bulk worker does, whose idle lanes sleep."""
    from classroom.background import tasks

    for lane in sorted(tasks.lanes(), key=lambda lane: lane == "variants"):
        while tasks.run_next_task(lane):
            pass


def refresh(sockets):
    for socket in sockets:
        socket.request(refresh=True)


def regrade(meter, options):
    """Half of the students have solved their exercise. All have their labs open.

    Every check gets ten times its points, and the best result must be found again.
    """
    from benchmarks.classroom.seed import assign_copy, on_the_cluster
    from classroom.courses.models import ExerciseVersion
    from classroom.grading import regrading
    from classroom.labs import notify
    from tests.seed import make_course

    names, count = on_the_cluster(), options.students or 1000
    course, instructor, students = make_course(count)
    copies, sockets = [assign_copy(course, name, None) for name in names], {}
    for number, copy in enumerate(copies):
        assignment = course.assignments.get(pk=copy["id"])
        for place, socket in enumerate(open_labs(assignment, students[number :: len(names)])):
            type_into(socket, ["sbatch -t 9 --wrap hostname"] if place % 2 else socket.solution)
            type_into(socket, ["sleep 1d"])
            sockets[socket.lab.pk] = socket
    run_due_tasks()
    regrades = []
    for copy in copies:
        version = ExerciseVersion.objects.get(pk=copy["next_version"])
        regrades.append(regrading.start(course.assignments.get(pk=copy["id"]), version))
    print(f"{meter(run_due_tasks):6.1f} s  previews of {len(names)} regrades, {count} students")
    woken = []
    notify.broadcast = lambda _group, message: woken.extend(message.get("labs", ()))
    for each in regrades:
        regrading.confirm(each, instructor)
    print(f"{meter(run_due_tasks):6.1f} s  applying them")
    seconds = meter(lambda: refresh(sockets[lab] for lab in woken))
    print(f"{seconds:6.1f} s  new feedback in {len(woken)} labs")


@contextmanager
def database():
    password = secrets.token_hex()
    with tempfile.TemporaryDirectory() as data:
        postgres = Postgres(password, Path(data, "postgres.log"))
        try:
            postgres.start()
            os.environ |= {
                "BATCHLAB_DATA": data,
                "BATCHLAB_PART": "worker",
                "BATCHLAB_VARIANT_POOL": "0",
                "DATABASE_URL": postgres.url.replace("@", f":{password}@"),
            }
            set_up_django()
            from django.core.management import call_command

            call_command("migrate", verbosity=0)
            yield postgres
        finally:
            postgres.remove()


def main():
    parts = {"ageing": ageing, "best": best, "regrade": regrade}
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("part", choices=parts)
    parser.add_argument("--students", type=int, help="default: 40 for best, 1,000 for regrade")
    options = parser.parse_args()
    with database() as postgres:
        from classroom.ops.tuning import tune_process

        run_due_tasks()
        tune_process()
        parts[options.part](Meter(postgres), options)


if __name__ == "__main__":
    main()
