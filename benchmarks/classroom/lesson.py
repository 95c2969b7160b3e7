"""The course of a run: students arrive and work, and things happen to the class meanwhile."""

import asyncio
import secrets
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from pathlib import Path

from benchmarks.classroom import usage
from benchmarks.classroom.student import Student, Tally
from tests.client import Browser
from tests.stack import evaluate

SEED = (Path(__file__).parent / "seed.py").read_text().replace("from tests.seed", "# ")
JOINS_PER_SECOND = 5
LOOPERS = 20
DASHBOARD_SECONDS = 3


def milliseconds(ordered, share):
    return (
        round(1000 * ordered[min(len(ordered) - 1, int(share * len(ordered)))], 1)
        if ordered
        else None
    )


class Lesson:
    def __init__(self, urls, manage, stack, options):
        self._urls, self._manage, self._stack, self._options = urls, manage, stack, options
        self._password = secrets.token_urlsafe(12)
        self._tally, self._stop = Tally(), asyncio.Event()
        self._students, self._tasks, self._phases = [], [], {}
        self._instructor = Browser(urls[0])
        self.result = {"students": options.students}

    async def _evaluate(self, expression):
        return await asyncio.to_thread(evaluate, self._manage, expression, SEED)

    async def run(self):
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(32))
        joiners = min(300, self._options.students * 3 // 10) if self._options.events else 0
        enrolled = self._options.students - joiners
        arguments = enrolled, self._password, self._options.exercises
        self._class = await self._evaluate(f"seed_class{arguments}")
        self._course = f"/courses/{self._class['course']}"
        try:
            await self._teach(joiners)
        finally:
            self._stop.set()
            if not (self._stack and self._stack.postgres):
                await self._evaluate(f"remove_class({self._class['course']})")
        return self.result

    async def _teach(self, joiners):
        self._instructor.resume_session(self._class["instructor"])
        door = asyncio.Semaphore(2)
        await asyncio.gather(*(self._arrive(name, door) for name in self._class["students"]))
        await self._hand_out_solutions(self._students)
        self._tasks += [asyncio.create_task(each.work(self._stop)) for each in self._students]
        self._tasks.append(asyncio.create_task(self._watch_dashboard()))
        if joiners:
            await self._join(joiners)
        await asyncio.sleep(5)
        await self._steady()
        if self._options.events:
            for event in (self._inject, self._regrade, self._loop, self._reconnect):
                async with self._phase(event.__name__.strip("_")):
                    await asyncio.gather(event(), asyncio.sleep(self._options.seconds / 4))
        await self._finish()

    @asynccontextmanager
    async def _phase(self, name):
        print(f"{name}...", flush=True)
        start = time.monotonic()
        yield
        self._phases[name] = start, time.monotonic()

    async def _sign_in(self, browser, name):
        await asyncio.to_thread(
            browser.submit, "/accounts/login/", login=name, password=self._password
        )

    def _add_student(self, assignment=None):
        number, assignments = len(self._students), self._class["assignments"]
        assignment = assignment or assignments[number // 4 % len(assignments)]
        self._students.append(Student(number, self._urls, assignment, self._tally))
        return self._students[-1]

    async def _arrive(self, name, door):
        async with door:
            student = self._add_student()
            await self._sign_in(student.browser, name)
            path = f"{self._course}/assignments/{student.assignment['id']}/lab/"
            await student.open_lab(await asyncio.to_thread(student.browser.open, path))

    async def _hand_out_solutions(self, students):
        solutions = await self._evaluate(f"solutions({self._class['course']})")
        for each in students:
            each.solution = solutions[str(each.tab.lab_id)].splitlines()

    async def _join(self, count):
        async def join(number):
            await asyncio.sleep(number / JOINS_PER_SECOND)
            # A join link leads to the first assignment.
            student, began = self._add_student(self._class["assignments"][0]), time.monotonic()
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
        await self._hand_out_solutions(self._students[-count:])

    async def _watch_dashboard(self):
        while not self._stop.is_set():
            await asyncio.to_thread(
                self._instructor.open, f"{self._course}/live/{self._class['assignments'][0]['id']}/"
            )
            await asyncio.sleep(DASHBOARD_SECONDS)

    async def _steady(self):
        before, own = usage.cpu_seconds(self._stack), time.process_time()
        async with self._phase("steady"):
            await asyncio.sleep(self._options.seconds)
        count = len(self._tally.between(*self._phases["steady"]))
        spent = {
            name: seconds - before[name] for name, seconds in usage.cpu_seconds(self._stack).items()
        }
        self.result["commands"] = count
        self.result["cpu_ms_per_command"] = (
            round(1000 * sum(spent.values()) / count, 2) if spent else None
        )
        spent["driver"] = time.process_time() - own
        self.result["cpu_ms_by_process"] = {
            name: round(1000 * each / count, 2) for name, each in spent.items()
        }

    async def _inject(self):
        began, text = time.monotonic(), f"Notice {secrets.token_hex(3)}"

        async def reached(student):
            await student.tab.until(lambda: text in student.tab.notices)
            return time.monotonic() - began

        for each in filter(lambda each: each["wall"], self._class["assignments"]):
            path = f"{self._course}/live/{each['id']}/inject/?kind=wall"
            await asyncio.to_thread(self._instructor.submit, path, message=text, to="everyone")
        waits = await asyncio.gather(
            *(reached(each) for each in self._students if each.assignment["wall"])
        )
        self.result["injection_labs"] = len(waits)
        self.result["injection_reach_s"] = round(max(waits), 1)

    async def _regrade(self):
        browser, first = self._instructor, self._class["assignments"][0]
        staff = Browser(browser.url, like=browser)

        def regrade():
            staff.submit(
                f"{self._course}/assignments/{first['id']}/regrade/", version=first["version"]
            )
            page = staff.location
            for then in (staff.submit, staff.open):
                while "data-live" in staff.open(page):
                    time.sleep(1)
                then(page)

        await asyncio.to_thread(regrade)

    async def _loop(self):
        async def loop(student):
            async with student.hands:
                student.is_measured = False
                await student.tab.send("interrupt")
                await student.type("while true; do :; done")
                await asyncio.sleep(self._options.seconds / 3)
                await student.tab.send("interrupt")
                await student.tab.until(lambda: student.tab.prompt["mode"] == "command")

        await asyncio.gather(*map(loop, self._students[1:][:LOOPERS]))

    async def _reconnect(self):
        """Each student's round trips count again once their own page is back."""
        began = time.monotonic()

        async def come_back(student):
            async with student.hands:
                welcomes = student.tab.welcomes
                student.tab.cut()
                await student.tab.until(lambda: student.tab.welcomes > welcomes)

        await asyncio.gather(*map(come_back, self._students))
        self.result["reconnection_s"] = round(time.monotonic() - began, 1)

    async def _finish(self):
        memory = usage.megabytes(self._stack)
        self._stop.set()
        await asyncio.gather(*self._tasks)
        lost = sum([await each.count_lost() for each in self._students])
        for each in self._students:
            self._tally.errors.update(each.tab.troubles)
            await each.tab.__aexit__()
        for error, count in self._tally.errors.most_common(10):
            print(f"{count} x {error!r}")
        steady = self._tally.between(*self._phases.pop("steady"))
        self.result |= {f"p{n}_ms": milliseconds(steady, n / 100) for n in (50, 95, 99)}
        self.result |= {
            "errors": self._tally.errors.total(),
            "lost": lost,
            "memory_mb": round(sum(memory.values())) if memory else None,
            "p95_ms_during": {
                name: milliseconds(self._tally.between(*span), 0.95)
                for name, span in self._phases.items()
            },
        }
