"""What happens to a class at work. Each event returns when it is over, with its own figures."""

import asyncio
from functools import partial
from itertools import starmap

from tests.client import Browser

CLICK_SECONDS = 0.3
LOOPERS = 20
LOOP_SECONDS = 10
AFTERMATH_SECONDS = 15
# Open labs fetch their new marks after a regrade is applied.
FEEDBACK_SECONDS = 5


async def loops(lesson):
    async def loop(student):
        async with student.hands:
            await student.tab.send("interrupt")
            await student.type("while true; do :; done")
            await asyncio.sleep(LOOP_SECONDS)
            await student.tab.send("interrupt")
            await student.tab.until(lambda: student.tab.prompt["mode"] == "command")

    loopers = lesson.students[1:][:LOOPERS]
    for each in loopers:
        each.is_measured = False
    await asyncio.gather(*map(loop, loopers))


async def reconnection(lesson):
    """Each student's round trips count again once their own page is back."""

    async def come_back(student):
        async with student.hands:
            welcomes = student.tab.welcomes
            student.tab.cut()
            await student.tab.until(lambda: student.tab.welcomes > welcomes)

    await asyncio.gather(*map(come_back, lesson.students))


async def _inject(preset, notice, lesson):
    """From the dashboard of each assignment in turn, until every student has seen the notice."""

    async def reached(student, known):
        tab = student.tab
        await tab.until(lambda: any(n.startswith(notice) for n in tab.notices[known:]), 300)

    waits = [reached(each, len(each.tab.notices)) for each in lesson.students]
    form = {"csrfmiddlewaretoken": lesson.instructor.token, "preset": preset, "to": "everyone"}
    for each in lesson.assignments:
        sent = asyncio.to_thread(
            lesson.instructor.open, f"{lesson.course}/live/{each['id']}/", form
        )
        await asyncio.gather(sent, asyncio.sleep(CLICK_SECONDS))
    await asyncio.gather(*waits)


async def aftermath(_lesson):
    """Students work on in injected labs, whose *best* must be found again."""
    await asyncio.sleep(AFTERMATH_SECONDS)


async def regrade(lesson):
    """An assignment a second, to a version that changes the marks and how *best* is found."""

    async def regrade_one(number, assignment):
        staff = Browser(lesson.instructor.url, like=lesson.instructor)

        async def submit(path, **fields):
            form = {"csrfmiddlewaretoken": staff.token, **fields}
            page = await asyncio.to_thread(staff.open, path, form)
            while "data-live" in page:
                await asyncio.sleep(1)
                page = await asyncio.to_thread(staff.open, staff.location)
            return page

        await asyncio.sleep(number)
        path = f"{lesson.course}/assignments/{assignment['id']}/regrade/"
        await submit(path, version=assignment["next_version"])
        assert "The regrade is applied" in await submit(staff.location)

    await asyncio.gather(*starmap(regrade_one, enumerate(lesson.assignments)))
    await asyncio.sleep(FEEDBACK_SECONDS)


EVENTS = {
    "loops": loops,
    "reconnection": reconnection,
    "burst": partial(_inject, "burst", "A burst of load"),
    "node_failure": partial(_inject, "failure", "Node failure"),
    "aftermath": aftermath,
    "regrade": regrade,
}
