"""Whatever one student sends or runs, a classmate is answered. On PostgreSQL and Redis."""

import asyncio
import json
import random
import typing
from contextlib import AsyncExitStack, suppress

import pytest
from websockets.exceptions import ConnectionClosed

from classroom.background import faults
from classroom.labs import protocol
from tests.client import Browser, Tab
from tests.stack import Stack

EXTREMES = [
    *(0, -1, 2**31, 2**53 - 1, 2**53, 2**63 - 1, 2**63, 2**64, -(2**63) - 1, 10**400, 1e308, 0.5),
    *("", "\0", "a\0b", "/", "../" * 1000, "é" * 5000, "x" * 100_001, "AAAA"),
    *(None, True, [], {}, ["files"] * 1000, [[[[1]]]], {"type": "line"}),
]
USUAL = {int: 2, str: "true", bytes: ""}
SEED = """
course, _, members = make_course(7)
assignment = assign(course, "first-batch-job")
labs = [(cookie_of(each.user), lab_for(each, assignment).pk) for each in members]
"""
ENDLESS = "python3 -c 'while True: pass'"


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with Stack("real", tmp_path_factory.mktemp("isolation"), workers=1) as stack:
        stack.labs = stack.evaluate("labs", SEED)
        yield stack


@pytest.fixture
def tab(stack):
    return lambda number: Tab(stack.urls, *stack.labs[number])


def variations(union, chance):
    """Each struct of the union with each of its fields at each extreme, in a seeded order."""
    found = []
    for struct in typing.get_args(union):
        kinds = typing.get_type_hints(struct)
        usual = {name: USUAL.get(kinds[name], 10) for name in struct.__struct_fields__}
        usual["type"] = struct.__struct_config__.tag
        found += [usual, *(usual | {name: value} for name in usual for value in EXTREMES)]
    found = [each for each in found if isinstance(each["type"], str) or chance.random() < 0.05]
    return chance.sample(found, len(found))


async def test_every_message_with_extreme_and_ill_typed_values(stack, tab):
    chance, hello = random.Random(1), json.dumps({"type": "hello", "sender": 1})

    async def send_all(kind, key, union):
        async with tab(0).dial() as socket:
            await socket.send(hello)
            for number, body in enumerate(variations(union, chance), 1):
                await socket.send(json.dumps({"type": kind, key: number, kind: body}))
                while True:
                    update = json.loads(await socket.recv())
                    assert update["type"] == "update", (update, body)
                    replies = [each["id"] for each in update.get("replies", ())]
                    if number in (update.get("ack"), *replies):
                        break

    async def send_envelope(message):
        with suppress(ConnectionClosed):
            async with tab(0).dial() as socket:
                for text in [hello] * (message["type"] != "hello") + [json.dumps(message)]:
                    await socket.send(text)
                await socket.send('{"type": "ping"}')
                while "pong" not in await socket.recv():
                    pass
        assert socket.close_code in (1000, protocol.Close.BAD_MESSAGE), message

    async def misbehave():
        await send_all("input", "seq", protocol.Action)
        await send_all("query", "id", protocol.Question)
        half_a_character = {"type": "input", "seq": 1, "input": {"type": "line", "text": "\ud800"}}
        envelopes = [half_a_character, *variations(protocol.ClientMessage, chance)]
        for start in range(0, len(envelopes), 10):
            await asyncio.gather(*map(send_envelope, envelopes[start : start + 10]))

    async with tab(1) as classmate, asyncio.timeout(600):
        trying, number = asyncio.create_task(misbehave()), 0
        while not trying.done():
            assert await classmate.run(f"echo {(number := number + 1)}") == f"{number}\n"
            await asyncio.wait([trying], timeout=0.2)
        await trying
    async with tab(0) as one:
        await one.send("reset")
        assert await one.run("echo still here") == "still here\n"
    assert Browser(stack.url).open("/readyz") == "ready\n"
    assert "Traceback" not in "".join(stack.log(part) for part in stack.parts)


async def test_a_nul_in_a_job_name_or_a_mistake_is_stored_and_graded(stack, tab):
    async with tab(2) as one:
        assert "Submitted" in await one.run("sbatch -t 1 -J 'a\0b' --wrap true")
        assert "not found" in await one.run("no\0such")
        assert one.troubles == []
    assert "Traceback" not in stack.log("worker-0")


async def test_endless_python_in_three_labs_holds_up_no_classmates_sandbox_call(tab):
    async with AsyncExitStack() as tabs:
        *endless, classmate = [await tabs.enter_async_context(tab(n)) for n in range(3, 7)]
        await classmate.run("echo warm | sed p")
        for each in endless:
            await each.send("line", text="; ".join([ENDLESS] * 20))
        line = "echo a | sed s/a/b/; echo 1 | jq .+1; python3 -c 'print(3)'"
        assert await classmate.run(line) == "b\n2\n3\n"
        for each in endless:
            assert each.prompt["mode"] == "busy"
            await each.send("interrupt")
            assert (await each.run("echo stopped")).endswith("stopped\n")


async def test_a_program_goes_on_when_its_runner_and_its_worker_are_replaced(stack, tab):
    async with tab(3) as one:
        await one.send("line", text='python3 -c \'a = input("? "); print(a, input("?? "))\'')
        await one.until(lambda: one.prompt["mode"] == "input")
        await one.send("line", text="first")
        await one.until(lambda: "??" in str([one.prompt, one.events[-3:]]))
        for part in "runner", "worker-0":
            stack.kill(part)
            stack.start_part(part)
        assert (await one.run("second")).endswith("first second\n")


def test_a_loop_that_fails_goes_on_and_is_reported(monkeypatch):
    monkeypatch.setattr(faults, "_noted_at", {})
    stopping = faults.Event()
    rounds = iter([lambda: 1 / 0, stopping.set])
    faults.repeat("the test's loop", lambda: next(rounds)(), 0, stopping).join()
    assert faults.recent_faults() == ["the test's loop failed, and was started again"]
