"""Time the staff pages and a regrade for a large class.

    python -m benchmarks.gradebook [--students 1000] [--assignments 18]

Twenty students really work "Choose the size", half of them after a burst. Their attempts and
results are then copied to every other student and assignment. Pages go through Django's test
client, with all middleware. It uses a temporary SQLite file, or the empty database in DATABASE_URL.
"""

import argparse
import copy
import os
import statistics
import tempfile
import time
from datetime import timedelta

from msgspec import msgpack
from msgspec.structs import replace

from classroom.lib.environment import set_up_django

WORKERS = 20
REPEATS = 7


def work_for_real(assignment, students):
    from classroom.background.tasks import run_due_tasks
    from classroom.labs.driving import submit
    from classroom.labs.injections import send_injection
    from classroom.labs.opening import lab_for
    from simcore.lab.inputs import Line
    from simcore.workloads.injections import Burst

    send_injection(assignment, Burst(), author=None, memberships=students[::2])
    for nodes, student in enumerate(students, 1):
        lines = [
            "sbatch -p short batch.slurm",
            f"sbatch -N {nodes} -t 30:00:00 batch.slurm",
            "sleep 4d",
        ]
        submit(lab_for(student, assignment), *map(Line, lines))
    run_due_tasks()


def clone(model, pairs):
    """Save a copy of each row with the given changes."""
    copies = []
    for row, changes in pairs:
        copies.append(copy.copy(row))
        for name, value in {"pk": None, **changes}.items():
            setattr(copies[-1], name, value)
    return model.objects.bulk_create(copies, batch_size=500)


def copy_work(source, assignment, students):
    from classroom.grading.counting import recount
    from classroom.grading.models import Result, Standing
    from classroom.labs.models import Attempt, Lab, MistakeRecord

    worked = []
    for lab in source.labs.order_by("pk")[:WORKERS]:
        attempt, standing = lab.current_attempt(), source.standings.get(membership=lab.membership)
        worked.append(
            (lab, attempt, standing, list(standing.results.all()), attempt.mistakes.first())
        )
    labs, attempts, standings, results, mistakes = zip(
        *(worked[number % WORKERS] for number in range(len(students))), strict=True
    )
    owners = [{"membership": student, "assignment": assignment} for student in students]
    labs = clone(Lab, zip(labs, owners, strict=True))
    standings = clone(Standing, zip(standings, owners, strict=True))
    # With seeds of their own, no two share a search for the best.
    attempts = clone(
        Attempt,
        (
            (a, {"lab": lab, "packed_variant": msgpack.encode(replace(a.variant, seed=lab.pk))})
            for a, lab in zip(attempts, labs, strict=True)
        ),
    )
    clone(MistakeRecord, ((m, {"attempt": a}) for m, a in zip(mistakes, attempts, strict=True)))
    moments = zip(results, attempts, standings, strict=True)
    clone(Result, ((r, {"attempt": a, "standing": s}) for own, a, s in moments for r in own))
    recount(assignment)


def build(student_count, assignment_count):
    from django.utils import timezone

    from classroom.accounts.models import User
    from classroom.authoring.library import builtin_version
    from classroom.courses.actions import create_course
    from classroom.courses.models import Course, Membership

    instructor = create_course(Course(title="Large"), User.objects.create_user("instructor"))
    course, version = instructor.course, builtin_version("choose-the-size")
    students = Membership.objects.bulk_create(
        Membership(course=course, name=f"Student {n:04}", login=f"s{n}", on_roster=True)
        for n in range(student_count)
    )
    first, *others = (
        course.assignments.create(version=version, title=f"Assignment {n + 1}")
        for n in range(assignment_count)
    )
    work_for_real(first, students[:WORKERS])
    copy_work(first, first, students[WORKERS:])
    for assignment in others:
        copy_work(first, assignment, students)
    first.labs.update(online_until=timezone.now() + timedelta(days=1))
    return instructor, first


def timed(action):
    wall, cpu = time.perf_counter(), time.process_time()
    action()
    return time.perf_counter() - wall, time.process_time() - cpu


def measure_pages(instructor, assignment):
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext
    from django.urls import reverse

    client = Client(SERVER_NAME="localhost")
    client.force_login(instructor.user)
    pages = {name: [] for name in ("course", "gradebook", "people", "grades_csv")}
    pages |= {name: [assignment.pk] for name in ("assignment", "live_assignment")}
    for name, arguments in pages.items():
        url = reverse(name, args=[instructor.course_id, *arguments])
        with CaptureQueriesContext(connection) as queries:
            assert client.get(url).status_code == 200
        count = len(queries)
        times = [timed(lambda url=url: client.get(url)) for _ in range(REPEATS)]
        wall, cpu = map(statistics.median, zip(*times, strict=True))
        print(f"{name:16} {wall:6.3f} s  {cpu:6.3f} s CPU  {count} queries")


def measure_regrade(instructor, assignment, name, before, after):
    from classroom.background.tasks import run_due_tasks
    from classroom.courses.models import ExerciseVersion
    from classroom.grading import regrading

    assignment.refresh_from_db()
    files = assignment.version.files
    files["exercise.yaml"] = files["exercise.yaml"].replace(before, after)
    regrade = regrading.start(
        assignment, ExerciseVersion.objects.store(assignment.version.name, files)
    )
    print("regrade of {}: preview {:6.3f} s  {:6.3f} s CPU".format(name, *timed(run_due_tasks)))
    regrading.confirm(regrade, instructor)
    print("regrade of {}: apply   {:6.3f} s  {:6.3f} s CPU".format(name, *timed(run_due_tasks)))
    regrade.refresh_from_db()
    print(f"{len(regrade.changes)} of {regrade.compared} marks changed")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--students", type=int, default=1000)
    parser.add_argument("--assignments", type=int, default=18)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as data:
        os.environ |= {"BATCHLAB_DATA": data, "BATCHLAB_VARIANT_POOL": "0"}
        set_up_django()
        from django.core.management import call_command

        call_command("migrate", verbosity=0)
        instructor, assignment = build(options.students, options.assignments)
        measure_pages(instructor, assignment)
        measure_regrade(instructor, assignment, "points", b"points: 1\n", b"points: 2\n")
        measure_regrade(instructor, assignment, "best", b"range(1, 33)", b"range(1, 32)")


if __name__ == "__main__":
    main()
