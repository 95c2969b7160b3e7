"""Real sockets to `batchlab serve`."""

import asyncio
import base64
import json
import urllib.error

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from classroom.labs.protocol import MAX_MESSAGE_SIZE, MAX_UPDATE_SIZE, Close
from simcore.lab.inputs import MAX_FILE_SIZE, MAX_LINE_LENGTH
from tests.client import Browser, Tab
from tests.stack import Stack

HELLO = json.dumps({"type": "hello", "sender": 1})


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with Stack("embedded", tmp_path_factory.mktemp("socket")) as stack:
        stack.course, stack.other_course = stack.evaluate("[seed_sandboxes(20), seed_sandboxes(1)]")
        yield stack


@pytest.fixture
def person(stack):
    return stack.course["students"].pop()


@pytest.fixture
def tab(stack, person):
    return lambda who=person, **options: Tab(stack.urls, who["cookie"], person["lab"], **options)


async def close_code(tab, *messages):
    async with tab.dial() as socket, asyncio.timeout(30):
        try:
            for message in messages:
                await socket.send(message)
            while True:
                await socket.recv()
        except ConnectionClosed:
            return socket.close_code


async def test_two_tabs_and_a_watcher_stay_in_step(stack, tab):
    async with tab() as one, tab() as two, tab(stack.course["instructor"]) as watcher:
        await asyncio.gather(*(each.run(f"echo {n}") for n in range(5) for each in (one, two)))
        last = max(one.last, two.last)
        for each in (one, two, watcher):
            await each.until(lambda each=each: each.last == last)
        assert one.screen == two.screen == watcher.screen
        assert one.screen.count("echo ") == 10
        assert await watcher.send("line", text="touch x") == "This lab is read-only."
        assert await watcher.send("reset") == "This lab is read-only."


async def test_a_long_paste_arrives_whole_once_and_in_order_across_a_cut(tab):
    async with tab() as one:
        paste = asyncio.gather(*(one.send("line", text=f"echo {n} >> file") for n in range(400)))
        await one.until(lambda: one.last > 50)
        one.cut()
        assert set(await paste) == {None}
        assert (await one.run("cat file")).split() == [str(n) for n in range(400)]
        assert one.repeats == 0


async def test_the_clock_wakes_the_lab_and_keeps_its_speed_for_the_next_visit(tab):
    async with tab() as one:
        await one.run("sbatch -t 5 --wrap 'sleep 60'")
        await one.send("speed", speed=60)
        await one.until(lambda: any(each.get("state") == "COMPLETED" for each in one.events))
    async with tab() as later:
        assert later.clock["now"] >= one.clock["now"]
        assert later.clock["speed"] == 60


async def test_ctrl_c_works_during_a_flood(tab):
    async with tab() as one:
        await one.send("line", text="while true; do echo flood; done")
        await one.until(lambda: one.screen.count("flood") > 1000)
        await one.send("interrupt")
        await one.until(lambda: one.prompt["mode"] == "command")
        assert await one.run("echo calm") == "calm\n"


async def test_bad_inputs_and_queries_are_refused_by_number(tab):
    async with tab() as one:
        assert "too large" in await one.send("line", text="x" * (MAX_LINE_LENGTH + 1))
        assert "malformed" in await one.send("inject", id=1, injection={"kind": "burst"})
        assert "malformed" in await one.send("resume")
        assert "malformed" in await one.send("speed", speed=1000)
        assert "malformed" in (await one.ask("variant"))["error"]
        assert await one.run("echo fine") == "fine\n"


async def test_the_largest_file_fits_in_a_message(tab):
    content = base64.b64encode(b"x" * MAX_FILE_SIZE).decode()
    async with tab() as one:
        assert await one.send("save_file", path="big", content=content) is None
        assert (await one.ask("read_file", path="big"))["content"] == content


async def test_only_the_owner_and_the_courses_staff_get_in(stack, tab):
    strangers = [
        {"cookie": "other=1"},
        {"cookie": "sessionid=made0up"},
        stack.course["students"][0],
        stack.other_course["instructor"],
    ]
    assert [await close_code(tab(each), HELLO) for each in strangers] == [Close.FORBIDDEN] * 4


@pytest.mark.parametrize("origin", ["https://example.org", "http://127.0.0.1:1", "null"])
async def test_pages_of_other_origins_are_turned_away(tab, origin):
    with pytest.raises(InvalidStatus, match=r"HTTP 40[03]"):
        await tab(origin=origin).dial()


async def test_messages_outside_the_protocol_close_the_socket(tab):
    early = json.dumps({"type": "input", "seq": 1, "input": {"type": "reset"}})
    deep = '{"type": "input", "seq": 1, "input": ' + "[" * 100_000 + "]" * 100_000 + "}"
    for messages in (["{"], [b"\0"], [early], [HELLO, HELLO], [HELLO, deep]):
        assert await close_code(tab(), *messages) == Close.BAD_MESSAGE


async def test_floods_and_giants_close_the_socket(tab):
    assert await close_code(tab(), *['{"type": "ping"}'] * 20_000) == Close.TOO_MUCH
    assert await close_code(tab(), "x" * (MAX_MESSAGE_SIZE + 1)) == Close.TOO_MUCH
    assert await close_code(tab(), "x" * (MAX_UPDATE_SIZE + 1)) in (1006, 1009)


async def test_a_dropped_student_loses_the_socket(stack, tab, person):
    async with tab() as one:
        drop = f"Membership.objects.filter(pk={person['member']}).update(status='dropped')"
        await asyncio.to_thread(stack.evaluate, drop)
        await one.until(one.task.done)
        assert one.close_code == Close.FORBIDDEN


async def test_staff_read_an_attempts_steps_and_a_classmate_cannot(stack, tab, person):
    async with tab() as one:
        await one.run("echo remembered")
    attempt = stack.evaluate(
        f"Membership.objects.get(pk={person['member']}).labs.get().current_attempt().pk"
    )
    path = f"/courses/{stack.course['course']}/attempts/{attempt}/steps/"
    staff, classmate = Browser(stack.url), Browser(stack.url)
    staff.resume_session(stack.course["instructor"]["cookie"].partition("=")[2])
    classmate.resume_session(stack.course["students"][0]["cookie"].partition("=")[2])
    steps = json.loads(staff.open(path))["steps"]
    assert [event for step in steps for event in step["events"]][-len(one.events) :] == one.events
    assert json.loads(staff.open(f"{path}?after={one.last}")) == {"steps": [], "more": False}
    with pytest.raises(urllib.error.HTTPError, match="403"):
        classmate.open(path)


def test_pages_carry_a_strict_policy_and_metrics_need_their_token(stack):
    with pytest.raises(urllib.error.HTTPError, match="401") as refusal:
        Browser(stack.url).open("/metrics")
    policy = refusal.value.headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy


async def test_what_was_acknowledged_survives_kill_9_and_the_tab_carries_on(stack, tab):
    async with tab() as one:
        await one.run("echo kept > file")
        await asyncio.to_thread(stack.kill_all)
        typed_meanwhile = asyncio.create_task(one.run("cat file"))
        await asyncio.to_thread(stack.start)
        assert await typed_meanwhile == "kept\n"
        async with tab() as two:
            assert two.screen == one.screen
