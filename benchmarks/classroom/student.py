"""What one student does, and what is checked of each reply."""

import asyncio
import random
import re
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field

from tests.client import Tab, lab_id_in

MEAN_GAP_SECONDS = 5
PROGRAM_GAP_SECONDS = 240
# It takes one to two seconds of real CPU time. Each build differs, as it does after an edit.
PROGRAM = (
    "#include <stdio.h>\\nint main() {{ double sum = {edit}; "
    'for (long i = 1; i < 400000000; i++) sum += 1.0 / i; printf("sum %f", sum); }}'
)

# Each with a pattern that its output must hold.
LOOKS = [
    *[("squeue", "JOBID")] * 5,
    *[("squeue --me", "JOBID")] * 2,
    *[("sinfo", "PARTITION")] * 2,
    *[("ls", "")] * 2,
    ("ls -l", "total"),
    ("sacct", "JobID"),
    ("squeue --start", "START_TIME"),
    ("cat README", ""),
    ("tail -n 5 slurm-*.out", ""),
    ("sinfo -N | grep -c node", r"\d"),
    ("scontrol show partition", "PartitionName="),
    ("date", r"\d\d:\d\d"),
    ("sacct -X -n | awk '{count[$6]++} END {for (s in count) print s, count[s]; print NR}'", r"\d"),
    ("sinfo | sed 's/idle/free/' | sed -n 1,3p", "PARTITION"),
    ("python3 -c 'print(sum(n * n for n in range(1000)))'", "332833500"),
    ("man sbatch | head -n 20", "(?i)sbatch"),
]
# Each is pasted as a here-document, and then submitted.
SCRIPTS = [
    "#SBATCH -t 30\nhostname\nsleep 600",
    "#SBATCH -t 10\nfor i in $(seq 10); do\n  echo round $i\n  sleep 30\ndone",
    "#SBATCH -t 10 -n 2\nsrun hostname\nsrun sleep 120\nsrun -n 1 echo done",
    "#SBATCH -t 5 -a 1-8\necho task $SLURM_ARRAY_TASK_ID\nsleep 60",
]


@dataclass
class Tally:
    """Round trips as (when the input was due, seconds until its reply), and what went wrong."""

    trips: list = field(default_factory=list)
    programs: list = field(default_factory=list)  # seconds from compiling to the job's output
    errors: Counter = field(default_factory=Counter)

    def between(self, start, end):
        return sorted(seconds for due, seconds in self.trips if start <= due < end)


class Student:
    def __init__(self, number, browser, urls, assignment, tally):
        self.number, self.assignment, self._urls, self._tally = number, assignment, urls, tally
        self._random = random.Random(number)
        self.browser = browser
        self.solution = []
        self.typed = []
        self.tab = None
        self.is_measured = True
        self.hands = asyncio.Lock()

    async def open_lab(self, page):
        panels = ["schedule"] if self.number % 5 < 3 else []
        self.tab = Tab(self._urls, self.browser.cookie, lab_id_in(page), panels=panels, keeps=False)
        await self.tab.__aenter__()
        if self.assignment["clock"] == "free":
            await self.tab.send("speed", speed=self._random.choice([1, 10, 60]))

    async def work(self, stop):
        """Inputs fall due at random whatever the server does, so a slow reply delays the next."""
        due, actions = time.monotonic(), self._actions()
        while True:
            due += self._random.expovariate(1 / MEAN_GAP_SECONDS)
            try:
                await asyncio.wait_for(stop.wait(), due - time.monotonic())
                return
            except TimeoutError:
                if self.hands.locked():
                    continue
            async with self.hands:
                try:
                    await next(actions)
                except (AssertionError, TimeoutError) as error:
                    self._tally.errors[f"{type(error).__name__}: {error}"[:200]] += 1
            if self.is_measured:
                self._tally.trips.append((due, time.monotonic() - due))

    async def program(self, stop):
        """Instead of `work`. Its round trips are not among those of the class."""
        pause = self._random.uniform(0, PROGRAM_GAP_SECONDS)
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(stop.wait(), pause)
                return
            began, edit = time.monotonic(), self._random.randrange(10**6)
            async with self.hands:
                try:
                    await self._compile_and_run(PROGRAM.format(edit=edit))
                    self._tally.programs.append(time.monotonic() - began)
                except (AssertionError, TimeoutError) as error:
                    self._tally.errors[f"{type(error).__name__}: {error}"[:200]] += 1
            pause = PROGRAM_GAP_SECONDS - (time.monotonic() - began)

    async def _compile_and_run(self, source):
        await self._look(f"echo -e '{source}' > sum.c; gcc -O2 sum.c -o sum; echo $?", "^0$")
        await self.type("sbatch -W -t 1 -o sum.out --wrap ./sum")
        await self._send("skip_until_done")
        await self.tab.until(lambda: self.tab.prompt["mode"] != "busy")
        await self._look("cat sum.out", r"^sum \d")

    def _actions(self):
        """The exercise's solution, line by line, between looks at the cluster and skips."""
        lines, has_script = [], False
        while True:
            draw = self._random.random()
            if self.tab.prompt["mode"] == "busy":
                yield self._send("skip_until_done" if draw < 0.8 else "interrupt")
            elif self.tab.prompt["mode"] == "keys":
                yield self._send("key", data="q")
            elif self.tab.prompt["mode"] == "input" or self.tab.prompt["text"] == "> ":
                yield self.type(lines.pop(0)) if lines else self._send("interrupt")
            elif draw < 0.2 and (lines or self.solution):
                if not lines:
                    lines, self.solution = self.solution, []
                yield self.type(lines.pop(0))
            elif draw < 0.28:
                yield self._send("skip_to_job_event")
            elif draw < 0.33:
                yield self._send("advance_to", time=self.tab.clock["now"] + 600_000)
            elif draw < 0.36:
                yield self._echo()
            elif draw < 0.48:
                script = self._random.choice(SCRIPTS)
                pasted = f"cat > mine.sh <<'EOF'\n#!/bin/bash\n{script}\nEOF"
                yield self.type("sbatch mine.sh" if has_script else pasted)
                has_script = not has_script
            else:
                yield self._look(*self._random.choice(LOOKS))

    async def _send(self, kind, **fields):
        error = await self.tab.send(kind, **fields)
        assert error is None, error

    async def type(self, line):
        is_secret = self.tab.prompt.get("silent")  # The journal leaves passwords out.
        await self._send("line", text=line)
        self.typed += [] if is_secret else [line]

    async def _echo(self):
        await self._look(f"echo $(({len(self.typed)} * 7))", f"^{len(self.typed) * 7}$")

    async def _look(self, line, pattern):
        printed = await self.tab.run(line)
        self.typed.append(line)
        assert re.search(pattern, printed, re.M), f"{line}: {printed[:80]}"

    def count_lost(self, stored):
        """Acknowledged lines that the journal does not hold exactly once and in order."""
        wrong = sum(a != b for a, b in zip(self.typed, stored, strict=False))
        return wrong + abs(len(self.typed) - len(stored)) + self.tab.repeats
