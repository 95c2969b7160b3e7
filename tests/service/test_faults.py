"""Students type while every part of the real stack is killed in turn.

BATCHLAB_FAULTS=100 gives the long form, and BATCHLAB_FAULT_SEED another order.
"""

import asyncio
import os
import random
import time
from contextlib import AsyncExitStack

from tests.client import Tab
from tests.stack import Stack

FAULTS = int(os.environ.get("BATCHLAB_FAULTS", 7))
SEED = int(os.environ.get("BATCHLAB_FAULT_SEED", 1))
STUDENTS = 12


class Saboteur:
    """Each fault returns once the broken part has been started again, as Docker would do."""

    def __init__(self, stack, tabs):
        self._stack, self._tabs, self._random = stack, tabs, random.Random(SEED)
        self._dead = []

    def plan(self):
        faults = [
            self.kill_worker,
            self.kill_worker_for_good,
            self.kill_daphne,
            self.flush_redis,
            self.restart_redis,
            self.restart_postgres,
            self.cut_sockets,
        ]
        rounds = (self._random.sample(faults, len(faults)) for _ in range(FAULTS))
        return [fault for faults in rounds for fault in faults][:FAULTS]

    def _kill(self, service):
        part = f"{service}-{self._random.randrange(2)}"
        self._stack.kill(part)
        self._dead.append(part)

    def revive(self):
        while self._dead:
            self._stack.start_part(self._dead.pop())

    async def kill_worker(self):
        self._kill("worker")
        self.revive()

    async def kill_worker_for_good(self):
        self._kill("worker")

    async def kill_daphne(self):
        self._kill("web")
        self.revive()

    async def flush_redis(self):
        self._stack.redis.connect().flushall()

    async def _restart(self, server):
        await asyncio.to_thread(server.crash)
        await asyncio.sleep(self._random.uniform(0, 3))
        await asyncio.to_thread(server.start)

    async def restart_redis(self):
        await self._restart(self._stack.redis)

    async def restart_postgres(self):
        await self._restart(self._stack.postgres)

    async def cut_sockets(self):
        for tab in self._tabs:
            tab.cut()


class Typist:
    """Keeps a few lines under way, each of which leaves its number in a file and on the screen."""

    def __init__(self, tab):
        self.tab, self.typed, self.acknowledged = tab, 0, 0
        self._random = random.Random(SEED + tab.lab_id)

    async def _type(self):
        self.typed += 1
        line = f"echo {self.typed} >> log; echo said {self.typed}"
        assert await self.tab.send("line", text=line) is None
        self.acknowledged += 1

    async def work(self, stop):
        await self.tab.run("sbatch -t 600 --wrap 'while true; do date; sleep 120; done'")
        await self.tab.send("speed", speed=60)
        while not stop.is_set():
            await asyncio.gather(self._type(), self._type(), self._type())
            await asyncio.sleep(self._random.uniform(0, 0.5))

    async def catch_up(self):
        """Wait until a line typed from now on has been acknowledged."""
        mark = self.typed
        while self.acknowledged <= mark:
            await asyncio.sleep(0.05)

    async def check(self):
        numbers = [str(number + 1) for number in range(self.typed)]
        assert (await self.tab.run("cat log")).split() == numbers
        printed = "".join(each["text"] for each in self.tab.events if each["type"] == "output")
        assert [line[5:] for line in printed.splitlines() if line.startswith("said ")] == numbers
        assert self.tab.repeats == 0


async def test_every_acknowledged_input_is_applied_once_and_in_order(tmp_path):
    with Stack("real", tmp_path, webs=2) as stack:
        students = stack.evaluate(f"seed_sandboxes({STUDENTS})")["students"]
        async with AsyncExitStack() as open_tabs, asyncio.TaskGroup() as group:
            tabs = [Tab(stack.urls, each["cookie"], each["lab"]) for each in students]
            typists = [Typist(await open_tabs.enter_async_context(tab)) for tab in tabs]
            stop, saboteur, pauses = asyncio.Event(), Saboteur(stack, tabs), {}
            working = [group.create_task(each.work(stop)) for each in typists]
            for fault in saboteur.plan():
                await asyncio.to_thread(stack.wait_until_whole)
                await fault()
                began = time.monotonic()
                await asyncio.gather(*(each.catch_up() for each in typists))
                pauses.setdefault(fault.__name__, []).append(time.monotonic() - began)
                saboteur.revive()
            stop.set()
            await asyncio.gather(*working)
            for typist in typists:
                await typist.check()
    longest = {name: round(max(seconds), 1) for name, seconds in pauses.items()}
    print(f"{sum(each.typed for each in typists)} lines; longest pauses in seconds: {longest}")
