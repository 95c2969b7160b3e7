"""What only PostgreSQL, Redis and Celery can show."""

import asyncio
import os
import re
import signal

from tests.client import Browser, Tab, lab_id_in
from tests.stack import Stack, free_port, wait_for


def workers(stack):
    with stack.postgres.connect() as database:
        names = database.execute("SELECT name FROM background_process WHERE role = 'worker'")
        return {int(name.rpartition(":")[2]) for (name,) in names}


def demo_tab(stack):
    browser = Browser(stack.url)
    lab = lab_id_in(browser.open(stack.links["scheduling"]))
    return Tab(stack.urls, browser.cookie, lab)


async def test_serve_replaces_its_own_workers_ends_them_and_keeps_the_demos_lab(tmp_path):
    services = Stack("real", tmp_path)
    try:
        services.start_services()
        names = ("DATABASE_URL", "REDIS_URL", "BATCHLAB_PASSWORD_FILE")
        environment = {name: services.environment[name] for name in names}
        environment["BATCHLAB_SSH_PORT"] = str(free_port())
        with Stack("embedded", tmp_path, demo=True, environment=environment) as stack:
            async with demo_tab(stack) as tab:
                await tab.run("echo kept > note")
                killed = workers(services)
                for pid in killed:
                    os.kill(pid, signal.SIGKILL)
                assert await tab.run("cat note") == "kept\n"
            living = await asyncio.to_thread(
                wait_for, lambda: workers(services) - killed, "a new worker's sign of life"
            )
            stack.kill_all()
            wait_for(lambda: not workers(services) & living, "the workers to sign off")
            await asyncio.to_thread(stack.start)
            async with demo_tab(stack) as again:
                assert (again.lab_id, again.screen) == (tab.lab_id, tab.screen)
            ssh, *words = re.search(r"^ssh: (.*)", stack.log("serve"), re.M)[1].split()
            trusting = ["-oStrictHostKeyChecking=no", f"-oUserKnownHostsFile={tmp_path}/hosts"]
            command = [ssh, "-Fnone", *trusting, *words, "batchlab marks"]
            wait_for(lambda: "being worked out" not in stack.run(*command, input=""), "the marks")
            marks = stack.run(*command, input="")
            assert re.fullmatch(r"\[ \] .*\n0 of \d+ points\n", marks, re.S)
            assert stack.stop() == {"serve": 0}
    finally:
        services.__exit__()


async def test_a_student_works_on_while_staff_hold_their_grade(tmp_path):
    with Stack("real", tmp_path, demo=True, workers=1) as stack:
        async with demo_tab(stack) as tab:
            before = tab.grade
            with stack.postgres.connect() as database, database.transaction():
                database.execute("SELECT FROM grading_standing FOR UPDATE")
                assert "Submitted" in await tab.run("sbatch -N 1 -t 10 batch.slurm")
                assert (tab.grade, tab.troubles) == (before, [])
            await tab.until(lambda: tab.grade != before)


async def test_any_web_process_takes_any_lab_and_the_workers_share_the_labs(tmp_path):
    def turns(stack):
        query = "SELECT name, (statistics->'turns')::int FROM background_process WHERE role = %s"
        with stack.postgres.connect() as database:
            return dict(database.execute(query, ["worker"]).fetchall())

    with Stack("real", tmp_path, webs=2, pages=True) as stack:
        students = stack.evaluate("seed_sandboxes(4)")["students"]
        before = turns(stack)
        for each in students:
            one, other = (
                Tab([url], each["cookie"], each["lab"], origin=stack.url) for url in stack.urls
            )
            async with one, other:
                for number, tab in enumerate([one, other] * 3):
                    await tab.send("line", text=f"echo {number} >> file")
                assert (await other.run("cat file")).split() == list("012345")
                await one.until(lambda one=one, other=other: one.screen == other.screen)
        assert len(before) == 2
        wait_for(lambda: all(turns(stack)[name] > before[name] for name in before), "both workers")
