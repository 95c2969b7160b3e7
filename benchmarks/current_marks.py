"""How soon every mark is current after an injection, in an exercise that compares with *best*.

The whole class has `choose-the-size` open, over real sockets, when the injection is sent. Each
student then submits their job and skips to its end, so that all need *best* again at once, and goes
on looking at the queue. They give one input every 5 s. The last line printed is JSON.
"""

import argparse
import asyncio
import json
import tempfile
import time
from pathlib import Path
from random import Random

import uvloop

from benchmarks.classroom import usage
from benchmarks.classroom.lesson import SEED, milliseconds
from classroom.ops.tuning import tune_process
from simcore.units import DAY
from tests.client import Browser, Tab
from tests.stack import Stack, evaluate

GAP_SECONDS = 5
AIM_SECONDS = 60
PATIENCE_SECONDS = 600
PRESETS = ("burst", "rush", "busy", "maintenance", "failure")
# Runs in the installation's Django shell.
SEED_ONE_EXERCISE = """
def seed_one_exercise(students, rounds):
    '''The pool is as large as it gets. A few proven draws stand for it, with other seeds.'''
    from itertools import cycle
    from msgspec import msgpack, structs
    from classroom.labs.pool import MOST
    from simcore.exercises import draw_variant

    course, instructor, members = make_course(students)
    files = builtin_exercises()["choose-the-size"]
    rules = files["exercise.yaml"].replace(b"injections: [", b"injections: [node_failure, ")
    version = ExerciseVersion.objects.store("choose-the-size", {**files, "exercise.yaml": rules})
    drawn = [draw_variant(version.load(), seed) for seed in range(8)]
    for seed, variant in zip(range(MOST), cycle(drawn)):
        version.variants.create(packed=msgpack.encode(structs.replace(variant, seed=seed)))
    assignments = [course.assignments.create(version=version, title="Size") for _ in range(rounds)]
    return {
        "course": course.pk,
        "instructor": instructor_session(instructor.user),
        "cookies": [cookie_of(each.user) for each in members],
        "labs": {a.pk: [lab_for(each, a).pk for each in members] for a in assignments},
    }
"""


async def work(tab, random, stop, trips):
    size = random.choice((2, 4, 6, 8, 16))
    inputs = [
        {"kind": "line", "text": f"sbatch -N {size} -t 15:00:00 batch.slurm"},
        {"kind": "advance_to", "time": tab.clock["now"] + 9 * DAY},
    ]
    await tab.until(lambda: tab.notices, PATIENCE_SECONDS)
    due = time.monotonic() + random.uniform(0, GAP_SECONDS)
    while True:
        await asyncio.sleep(due - time.monotonic())
        if stop.is_set():
            return
        error = await tab.send(**inputs.pop(0) if inputs else {"kind": "line", "text": "squeue"})
        assert error is None, error
        trips.append(time.monotonic() - due)
        due += GAP_SECONDS


async def open_tabs(stack, cookies, labs):
    door = asyncio.Semaphore(4)

    async def open_tab(number):
        async with door:
            panels = ["schedule"] * (number % 5 < 3)
            tab = Tab(stack.urls, cookies[number], labs[number], panels=panels, keeps=False)
            return await tab.__aenter__()

    return await asyncio.gather(*map(open_tab, range(len(labs))))


async def inject(stack, seeded, assignment, preset):
    tabs = await open_tabs(stack, seeded["cookies"], seeded["labs"][assignment])
    instructor, path = Browser(stack.url), f"/courses/{seeded['course']}/live/{assignment}/"
    instructor.resume_session(seeded["instructor"])
    await asyncio.to_thread(instructor.open, path)
    stop, trips = asyncio.Event(), []
    workers = [asyncio.create_task(work(t, Random(n), stop, trips)) for n, t in enumerate(tabs)]

    async def marked(tab):
        await tab.until(lambda: tab.grade and tab.grade["points"], PATIENCE_SECONDS)
        return time.monotonic() - began

    form = {"csrfmiddlewaretoken": instructor.token, "preset": preset, "to": "everyone"}
    began, before = time.monotonic(), usage.cpu_seconds(stack)
    sent = asyncio.create_task(asyncio.to_thread(instructor.open, path, form))
    seconds = sorted(await asyncio.gather(*map(marked, tabs)))
    spent = {part: now - before[part] for part, now in usage.cpu_seconds(stack).items()}
    stop.set()
    await asyncio.gather(sent, *workers)
    await asyncio.gather(*(tab.__aexit__() for tab in tabs))
    return {
        "last_mark_s": round(seconds[-1], 1),
        "median_mark_s": round(seconds[len(seconds) // 2], 1),
        "meets_aim": seconds[-1] <= AIM_SECONDS,
        "input_p95_ms": milliseconds(sorted(trips), 0.95),
        "cpu_ms_per_student": {part: round(1000 * s / len(tabs), 1) for part, s in spent.items()},
    }


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.current_marks", description=__doc__)
    parser.add_argument("--students", type=int, default=1000)
    parser.add_argument("--injections", nargs="+", choices=PRESETS, default=["rush", "failure"])
    options, results = parser.parse_args(), {}
    tune_process()
    with (
        tempfile.TemporaryDirectory() as folder,
        Stack("real", Path(folder), workers=2, pages=True) as stack,
    ):
        call = f"seed_one_exercise({options.students}, {len(options.injections)})"
        seeded = evaluate(stack.manage, call, SEED, SEED_ONE_EXERCISE)
        for assignment, preset in zip(seeded["labs"], options.injections, strict=True):
            results[preset] = uvloop.run(inject(stack, seeded, assignment, preset))
            print(preset, results[preset], flush=True)
    print(json.dumps({"students": options.students, **results}))


if __name__ == "__main__":
    main()
