"""A class that types over SSH, key by key. It starts PostgreSQL, Redis and every part of Compose.

    python -m benchmarks.ssh_class --students 300

The last line printed is JSON. A command's time runs from Enter to the next prompt, and a key's
until its echo.
"""

import argparse
import asyncio
import json
import random
import re
import sys
import tempfile
import time
from contextlib import suppress

import asyncssh

from benchmarks.classroom import usage
from benchmarks.classroom.lesson import RULE_P95_MS, SEED, milliseconds
from benchmarks.classroom.student import LOOKS, MEAN_GAP_SECONDS
from classroom.ops.tuning import tune_process
from simcore.sandbox.preparation import prepare
from tests.stack import Stack, free_port

KEY_SECONDS, PATIENCE_SECONDS = 0.15, 60
PROMPT = re.compile(r"\]\$ \Z")
_CODES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|\r")
ACTIONS = [
    *LOOKS,
    ("sbatch -t 30 --wrap 'hostname; sleep 600'", "Submitted"),
    ("batchlab skip", "It is"),
    ("batchlab marks", "points"),
]
SEED_KEYS = """
def seed_keys(fingerprints, exercise):
    from classroom.labs.opening import lab_for

    course, _, members = make_course(len(fingerprints))
    assignment = course.assignments.get(pk=assign_copy(course, exercise, None)["id"])
    for member, fingerprint in zip(members, fingerprints):
        member.user.ssh_keys.create(fingerprint=fingerprint)
    return course.pk, [lab_for(member, assignment).pk for member in members]
"""


class Student:
    def __init__(self, lab, key):
        self.lab, self._key, self._random = lab, key, random.Random(lab)
        self.typed, self.commands, self.keys, self.errors = [], [], [], []

    async def log_in(self, port):
        self.connection = await asyncssh.connect(
            "127.0.0.1", port, username=f"student-{self.lab}", client_keys=[self._key],
            known_hosts=None, config=None, agent_path=None,
        )  # fmt: skip
        self._shell = await self.connection.create_process(term_type="xterm", term_size=(160, 40))
        await self._read_until(PROMPT)
        await self._enter(f"batchlab clock {self._random.choice([1, 10, 60])}\r")

    async def _read_until(self, pattern):
        text = ""
        with suppress(TimeoutError):
            async with asyncio.timeout(PATIENCE_SECONDS):
                while more := await self._shell.stdout.read(65536):
                    if pattern.search(text := text + more):
                        return text
        raise RuntimeError(f"lab {self.lab} never showed {pattern.pattern}: {text[-300:]!r}")

    async def _enter(self, keys="\r"):
        self._shell.stdin.write(keys)
        return await self._read_until(re.compile(r"\n[^\n]*\]\$ \Z"))

    async def work(self, until):
        due = time.monotonic()
        while (due := due + self._random.expovariate(1 / MEAN_GAP_SECONDS)) < until:
            line, expected = self._random.choice(ACTIONS)
            # Typing fills the time before Enter is due, and is hurried if that is short.
            pause = min(KEY_SECONDS, max(due - time.monotonic(), 0) / len(line))
            await asyncio.sleep(due - time.monotonic() - pause * len(line))
            for typed, key in enumerate(line, 1):
                began = time.monotonic()
                self._shell.stdin.write(key)
                await self._read_until(re.compile(re.escape(line[typed - 1]) + r"\Z"))
                self.keys.append(time.monotonic() - began)
                await asyncio.sleep(began + pause - time.monotonic())
            began = time.monotonic()
            printed = await self._enter()
            self.commands.append(time.monotonic() - began)
            self.typed += [] if line.startswith("batchlab") else [line]
            if not re.search(expected, _CODES.sub("", printed), re.M):
                self.errors.append(f"{line}: {printed[:80]}")


async def measure(stack, options):
    keys = [asyncssh.generate_private_key("ssh-ed25519") for _ in range(options.students)]
    arguments = [key.get_fingerprint() for key in keys], options.exercise
    print("seeding...", flush=True)
    course, labs = stack.evaluate(f"seed_keys{arguments}", SEED, SEED_KEYS)
    students, began = list(map(Student, labs, keys)), time.monotonic()
    print("logging in...", flush=True)
    port = int(stack.environment["BATCHLAB_SSH_PORT"])
    await asyncio.gather(*(each.log_in(port) for each in students))
    result = {"students": len(students), "all_in_seconds": round(time.monotonic() - began, 1)}

    print("typing...", flush=True)
    before, until = usage.cpu_seconds(stack), time.monotonic() + options.seconds
    await asyncio.gather(*(each.work(until) for each in students))
    spent = {name: used - before[name] for name, used in usage.cpu_seconds(stack).items()}
    for each in students:
        each.connection.close()

    stored = await asyncio.to_thread(stack.evaluate, f"journalled_lines({course})", SEED)
    commands = sorted(trip for each in students for trip in each.commands)
    echoes = sorted(trip for each in students for trip in each.keys)
    errors = [error for each in students for error in each.errors]
    print(*errors[:10], sep="\n", file=sys.stderr)
    result |= {f"p{n}_ms": milliseconds(commands, n / 100) for n in (50, 95, 99)}
    result |= {
        "commands": len(commands),
        "key_p95_ms": milliseconds(echoes, 0.95),
        "cpu_ms_per_command": {n: round(1000 * s / len(commands), 2) for n, s in spent.items()},
        "errors": len(errors),
        "labs_with_lost_lines": sum(e.typed != stored.get(str(e.lab), []) for e in students),
    }
    is_quick = max(result["p95_ms"], result["key_p95_ms"]) < RULE_P95_MS
    return result | {"meets_rule": is_quick and not (errors or result["labs_with_lost_lines"])}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=300)
    parser.add_argument("--seconds", type=int, default=90)
    parser.add_argument("--workers", type=int, default=4)
    parser.add_argument("--exercise", default="choose-the-size")
    options = parser.parse_args()
    assert prepare()
    tune_process()
    environment = {"BATCHLAB_SSH_PORT": str(free_port())}
    with (
        tempfile.TemporaryDirectory() as folder,
        Stack("real", folder, workers=options.workers, environment=environment) as stack,
    ):
        try:
            print(json.dumps(asyncio.run(measure(stack, options))))
        finally:
            print(stack.log("ssh")[-6000:], end="", file=sys.stderr)


if __name__ == "__main__":
    main()
