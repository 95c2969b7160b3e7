"""The course of a run: students arrive and work, and things happen to the class meanwhile."""

import asyncio
import secrets
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from itertools import pairwise
from pathlib import Path

from benchmarks.classroom import usage
from benchmarks.classroom.events import EVENTS
from benchmarks.classroom.student import Student, Tally
from tests.client import Browser
from tests.stack import evaluate

SEED = (Path(__file__).parent / "seed.py").read_text().replace("from tests.seed", "# ")
# A class must stay under this, in steady work and during every event, and lose nothing.
RULE_P95_MS = 100
JOINS_PER_SECOND = 5
DASHBOARD_SECONDS = 3
# Between events, so that what one leaves behind is not put down to the next.
PAUSE_SECONDS = 3
SETTLE_SECONDS = 5


def milliseconds(ordered, share):
    return (
        round(1000 * ordered[min(len(ordered) - 1, int(share * len(ordered)))], 1)
        if ordered
        else None
    )


class Lesson:
    def __init__(self, url, urls, manage, stack, options):
        """Pages come from `url`, and each socket from any of `urls`."""
        self._urls, self._manage, self._stack, self._options = urls, manage, stack, options
        self._password = secrets.token_urlsafe(12)
        self._tally, self._stop = Tally(), asyncio.Event()
        self.students, self._tasks, self._phases = [], [], {}
        self.instructor = Browser(url)
        self.result = {"students": options.students}

    async def _evaluate(self, expression):
        return await asyncio.to_thread(evaluate, self._manage, expression, SEED)

    async def run(self):
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(32))
        joiners = (
            min(300, self._options.students * 3 // 10) if "join" in self._options.events else 0
        )
        enrolled = self._options.students - joiners
        arguments = enrolled, self._password, self._options.exercises
        self._class = await self._evaluate(f"seed_class{arguments}")
        self.assignments = self._class["assignments"]
        self.course = f"/courses/{self._class['course']}"
        try:
            await self._teach(joiners)
        finally:
            self._stop.set()
            if not (self._stack and self._stack.postgres):
                await self._evaluate(f"remove_class({self._class['course']})")
        return self.result

    async def _teach(self, joiners):
        self.instructor.resume_session(self._class["instructor"])
        door = asyncio.Semaphore(2)
        await asyncio.gather(*(self._arrive(key, door) for key in self._class["students"]))
        await self._hand_out_solutions(self.students)
        self._tasks.append(asyncio.create_task(self._watch_dashboard()))
        for start, end in pairwise([0, *self._options.steps, None]):
            for each in self.students[start:end]:
                work = each.program if each.number < self._options.programmers else each.work
                self._tasks.append(asyncio.create_task(work(self._stop)))
            if end:
                await asyncio.sleep(SETTLE_SECONDS)
                async with self._phase(f"{end} students"):
                    await asyncio.sleep(self._options.seconds)
        if joiners:
            await self._join(joiners)
        await asyncio.sleep(SETTLE_SECONDS)
        async with self._phase("steady"):
            await asyncio.sleep(self._options.seconds)
        for name, event in EVENTS.items():
            if name in self._options.events:
                async with self._phase(name):
                    await event(self)
                await asyncio.sleep(PAUSE_SECONDS)
        await self._finish()

    @asynccontextmanager
    async def _phase(self, name):
        print(f"{name}...", flush=True)
        start, before = time.monotonic(), self._cpu_seconds()
        yield
        spent = {part: now - before[part] for part, now in self._cpu_seconds().items()}
        self._phases[name] = start, time.monotonic(), spent

    def _cpu_seconds(self):
        return usage.cpu_seconds(self._stack) | {"driver": time.process_time()}

    def _add_student(self, assignment=None):
        number = len(self.students)
        assignment = assignment or self.assignments[number // 4 % len(self.assignments)]
        browser = Browser(self.instructor.url)
        self.students.append(Student(number, browser, self._urls, assignment, self._tally))
        return self.students[-1]

    async def _arrive(self, session_key, door):
        async with door:
            student = self._add_student()
            student.browser.resume_session(session_key)
            path = f"{self.course}/assignments/{student.assignment['id']}/lab/"
            await student.open_lab(await asyncio.to_thread(student.browser.open, path))

    async def _hand_out_solutions(self, students):
        solutions = await self._evaluate(f"solutions({self._class['course']})")
        for each in students:
            each.solution = solutions[str(each.tab.lab_id)].splitlines()

    async def _join(self, count):
        async def join(number):
            await asyncio.sleep(number / JOINS_PER_SECOND)
            # A join link leads to the first assignment.
            student, began = self._add_student(self.assignments[0]), time.monotonic()
            form = {
                "name": f"Student {student.number + 1} {secrets.token_hex(3)}",
                "password": self._password,
            }
            await student.open_lab(
                await asyncio.to_thread(student.browser.submit, self._class["join"], **form)
            )
            self._tasks.append(asyncio.create_task(student.work(self._stop)))
            return time.monotonic() - began

        async with self._phase("join"):
            waits = sorted(await asyncio.gather(*map(join, range(count))))
        self.result["join_to_prompt_max_ms"] = milliseconds(waits, 1)
        await self._hand_out_solutions(self.students[-count:])

    async def _watch_dashboard(self):
        while not self._stop.is_set():
            await asyncio.to_thread(
                self.instructor.open, f"{self.course}/live/{self.assignments[0]['id']}/"
            )
            await asyncio.sleep(DASHBOARD_SECONDS)

    async def _finish(self):
        memory = usage.megabytes(self._stack)
        self._stop.set()
        await asyncio.gather(*self._tasks)
        stored = await self._evaluate(f"journalled_lines({self._class['course']})")
        lost = sum(each.count_lost(stored.get(str(each.tab.lab_id), [])) for each in self.students)
        for each in self.students:
            self._tally.errors.update(each.tab.troubles)
            await each.tab.__aexit__()
        for error, count in self._tally.errors.most_common(10):
            print(f"{count} x {error!r}")
        self.result |= self._describe(*self._phases.pop("steady"))
        self.result |= {
            "errors": self._tally.errors.total(),
            "lost": lost,
            "memory_mb": round(sum(memory.values())) if memory else None,
            "during": {name: self._describe(*span) for name, span in self._phases.items()},
        }
        if programs := sorted(self._tally.programs):
            self.result["programs"] = {
                "count": len(programs),
                "p95_ms": milliseconds(programs, 0.95),
            }
        p95s = [self.result["p95_ms"], *(each["p95_ms"] for each in self.result["during"].values())]
        is_quick = all(p95 < RULE_P95_MS for p95 in p95s if p95 is not None)
        self.result["meets_rule"] = is_quick and not (lost or self.result["errors"])

    def _describe(self, start, end, spent):
        trips = self._tally.between(start, end)
        each = {part: round(1000 * cpu / max(len(trips), 1), 2) for part, cpu in spent.items()}
        service = [cost for part, cost in each.items() if part != "driver"]
        return {
            "seconds": round(end - start, 1),
            "commands": len(trips),
            **{f"p{n}_ms": milliseconds(trips, n / 100) for n in (50, 95, 99)},
            "cpu_ms_per_command": round(sum(service), 2) if service else None,
            "cpu_ms_by_process": each,
        }
