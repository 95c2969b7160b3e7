"""One student on the real stack: what `squeue` costs in a new lab and in a very old one.

python -m benchmarks.one_lab
"""

import asyncio
import json
import tempfile
import time

from benchmarks.classroom import usage
from tests.client import Tab
from tests.stack import Stack

ROUND_TRIPS = 1000
COMMANDS = 10_000
JOBS = 5000
EVERYDAY = ["squeue", "ls -l", "sinfo", "echo {n} > note", "cat note", "date", "squeue --me"]
TABLES = "('labs_step', 'labs_checkpoint', 'labs_blob', 'labs_jobrecord', 'labs_mistakerecord')"


def stored_bytes(stack):
    """Of the tables that grow with use, with their indexes and their dead rows."""
    query = f"SELECT sum(pg_total_relation_size(oid)) FROM pg_class WHERE relname IN {TABLES}"
    with stack.postgres.connect() as database:
        return int(database.execute(query).fetchone()[0])


async def time_command(stack, tab, line):
    before, trips = sum(usage.cpu_seconds(stack).values()), []
    for _ in range(ROUND_TRIPS):
        began = time.monotonic()
        await tab.run(line)
        trips.append(time.monotonic() - began)
    cpu = sum(usage.cpu_seconds(stack).values()) - before
    return {
        "cpu_ms": round(1000 * cpu / ROUND_TRIPS, 2),
        "median_ms": round(1000 * sorted(trips)[ROUND_TRIPS // 2], 1),
    }


async def grow_old(tab):
    for start in range(0, COMMANDS, 200):
        lines = ["sbatch -t 5 -o /dev/null --wrap 'sleep 10'"] * (JOBS * 200 // COMMANDS)
        lines += [
            EVERYDAY[n % len(EVERYDAY)].format(n=n)
            for n in range(start + len(lines) + 1, start + 200)
        ]
        for index in range(0, len(lines), 20):
            await asyncio.gather(
                *(tab.send("line", text=line) for line in lines[index : index + 20])
            )
        await tab.run("sleep 3600")
    assert int(await tab.run("sacct -nX -S 2000-01-01 -s CD -E now | wc -l")) == JOBS


async def measure(stack):
    new, old = (
        Tab(stack.urls, each["cookie"], each["lab"], keeps=False)
        for each in stack.evaluate("seed_sandboxes(2)")["students"]
    )
    async with new, old:
        before = stored_bytes(stack)
        await grow_old(old)
        result = {"old_lab_stored_mb": round((stored_bytes(stack) - before) / 2**20, 1)}
        for name, tab in (("new", new), ("old", old)):
            result[f"squeue_in_{name}_lab"] = await time_command(stack, tab, "squeue")
    return result


with tempfile.TemporaryDirectory() as folder, Stack("real", folder) as stack:
    print(json.dumps(asyncio.run(measure(stack))))
