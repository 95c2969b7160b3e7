"""Sessions and the pacing rule, with a list in place of the workers and a clock that is set."""

import asyncio

import msgspec
import pytest
from autobahn.exception import Disconnected

from classroom.connections import pacing, session, websocket
from classroom.labs.access import Claim, Grant
from classroom.labs.exchange import Position, Report
from classroom.labs.protocol import MAX_UNANSWERED, Close, Hello, Send
from simcore.units import HOUR, MINUTE

START = 1000 * HOUR
LINE = msgspec.Raw(b'{"type": "line", "text": "ls"}')


class Room:
    def __init__(self, monkeypatch):
        self.now, self.sent, self.pacer = 100.0, [], pacing.Pacer()
        monkeypatch.setattr(asyncio.get_running_loop(), "time", lambda: self.now)

    async def send(self, message):
        pass

    async def attach(self, user=1, *, writes=True, **position):
        each = session.Session(
            Claim("", user), Grant(user, user, writes), self, self.pacer, self.sent.append
        )
        await each.receive(Hello(1), 0)
        assert (await self.answer(each, **position)).refresh
        return each

    async def answer(self, each, *, speed=0, wake=None, busy=False, cpu=0.001):
        [request] = {id(r): r for r in self.sent if r.lab == each.claim.lab_id}.values()
        self.sent[:] = [other for other in self.sent if other is not request]
        position = Position(request.id, 1, request.clock or START, speed, wake, busy, False)
        done = len(request.inputs)
        await each.take(Report(request.session, request.id, b"", position, done, 0, cpu))
        return request

    async def wait(self, seconds):
        self.now += seconds
        for _ in range(3):
            await asyncio.sleep(0)


@pytest.fixture
async def room(monkeypatch):
    with monkeypatch.context() as patch:
        yield Room(patch)


async def test_neither_a_paused_lab_nor_a_watcher_wakes_a_worker(room):
    await room.attach(1, wake=START + MINUTE)
    watcher = await room.attach(2, writes=False, speed=60, wake=START + MINUTE, busy=True)
    await room.wait(1000)
    watcher.close(saving=True)
    assert room.sent == []


async def test_a_running_lab_is_woken_when_its_next_event_is_due(room):
    await room.attach(speed=60, wake=START + 10 * MINUTE)
    await room.wait(9.9)
    assert room.sent == []
    await room.wait(0.2)
    assert room.sent[0].tick
    assert room.sent[0].clock >= START + 10 * MINUTE


async def test_the_clock_is_stored_on_leaving_and_then_stands_still(room):
    leaving = await room.attach(speed=10)
    await room.wait(6)
    leaving.close(saving=True)
    await room.wait(1000)
    assert [request.clock for request in room.sent] == [START + MINUTE]


async def test_round_trips_do_not_slow_the_clock(room):
    running = await room.attach(speed=60)
    for seq in range(1, 62):
        await running.receive(Send(seq, LINE), 0)
        await room.wait(1)
        request = await room.answer(running, speed=60)
    assert request.clock == START + HOUR


async def test_a_request_is_repeated_unchanged_until_it_is_answered(room):
    typing = await room.attach()
    for seq in (1, 2):
        await typing.receive(Send(seq, LINE), 0)
    await typing.take(Report(room.sent[0].session, room.sent[0].id, b"trouble"))
    await room.wait(session.RETRY_SECONDS)
    assert [[each.seq for each in request.inputs] for request in room.sent] == [[1], [1]]
    await room.answer(typing)
    assert [[each.seq for each in request.inputs] for request in room.sent] == [[2]]


async def test_unanswered_inputs_are_limited(room):
    typing = await room.attach()
    for seq in range(1, MAX_UNANSWERED + 1):
        await typing.receive(Send(seq, LINE), 0)
    with pytest.raises(session.CloseError) as error:
        await typing.receive(Send(MAX_UNANSWERED + 1, LINE), 0)
    assert error.value.args == (Close.TOO_MUCH,)


async def test_news_for_a_class_goes_one_at_a_time_and_a_typed_line_goes_past_it(room):
    sessions = [await room.attach(user) for user in range(1, 21)]
    for each in sessions:
        each.refresh()
    await sessions[-1].receive(Send(1, LINE), 0)
    assert [(request.lab, request.refresh) for request in room.sent] == [(1, True), (20, False)]
    await room.answer(sessions[0])
    await room.wait(pacing.LONGEST_HOLD_SECONDS)
    assert [request.lab for request in room.sent] == [20, 2, 3]


async def test_endless_loops_take_turns_and_ctrl_c_goes_first(room):
    loops = {user: await room.attach(user) for user in range(1, 6)}
    for each in loops.values():
        room.pacer.allowances[each.grant.user_id].spend(1000, room.now)
    for each in loops.values():
        await each.receive(Send(1, LINE), 0)
    order = []
    for turn in range(12):
        if turn == 10:
            await loops[5].receive(Send(2, LINE), 0)
        [request] = room.sent
        order.append(request.lab)
        await room.wait(0.01)
        await room.answer(loops[request.lab], busy=True, cpu=0.01)
    assert order == [1, 2, 3, 4, 5, 1, 2, 3, 4, 5, 1, 5]


async def test_a_long_command_waits_neither_for_all_the_news_nor_for_endless_loops(room):
    everyone = {user: await room.attach(user) for user in range(1, 10)}
    for user in range(1, 6):
        everyone[user].refresh()
    for user, cpu in ((6, 0.29), (7, 0.29), (9, 0.29), (8, 0.06)):
        await everyone[user].receive(Send(1, LINE), 0)
        await room.answer(everyone[user], busy=True, cpu=cpu)
    assert [request.lab for request in room.sent] == [1, 6]
    await room.answer(everyone[6], busy=True)
    assert [request.lab for request in room.sent] == [1, 8]


async def test_a_typed_line_leaves_its_news_in_the_queue(room):
    first, typing = [await room.attach(user) for user in (1, 2)]
    first.refresh()
    typing.refresh()
    await typing.receive(Send(1, LINE), 0)
    assert not (await room.answer(typing)).refresh
    await room.answer(first)
    assert (await room.answer(typing)).refresh


async def test_a_loop_joins_the_queue_while_its_owner_can_still_type(room):
    blocker, looping = [await room.attach(user) for user in (1, 2)]
    for each in (blocker, looping):
        await each.receive(Send(1, LINE), 0)
        await room.answer(each, busy=True, cpu=0.03)
    assert [request.lab for request in room.sent] == [1]
    await looping.receive(Send(2, LINE), 0)
    assert [request.lab for request in room.sent] == [1, 2]


async def test_a_reply_to_a_socket_that_is_closing_is_dropped():
    tried = []

    async def closing(event):
        tried.append(event["type"])
        raise Disconnected

    socket = websocket._Socket(closing)
    await socket.send(b"{}")
    await socket.close(Close.TRY_AGAIN)
    assert tried == ["websocket.send", "websocket.close"]
