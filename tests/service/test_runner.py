"""The labs' calls: who goes next, and what happens when one is lost or held."""

from queue import SimpleQueue
from threading import Semaphore

import pytest

from classroom.labs import calls, runner
from classroom.labs.calls import Calls, Order
from classroom.labs.protocol import Rewind
from simcore.lab.inputs import Interrupt, Line, Results
from simcore.lab.lab import Call
from simcore.sandbox.guests import UnpreparedError
from simcore.sandbox.preparation import Preparation
from tests.service.direct import events_in


class Bench:
    """A runner with one process, in which every call takes a minute of a made-up clock."""

    def __init__(self, monkeypatch):
        self.now, self.begun, self.replies = 1.0, SimpleQueue(), SimpleQueue()
        self._may_end = Semaphore(0)
        monkeypatch.setattr(runner, "monotonic", lambda: self.now)
        monkeypatch.setattr(runner, "run_call", self._run)
        self.runner = runner.Runner(self.replies.put)

    def _run(self, call, *_):
        self.begun.put(call.key)
        self._may_end.acquire()
        self.now += 60
        return Results({})

    def order(self, student, key):
        self.runner.submit(Order(student, student, 1, Call(key, b"", {})), None)

    def end_call(self):
        self._may_end.release()
        return self.replies.get(timeout=60)


@pytest.fixture
def bench(settings, monkeypatch):
    settings.PROGRAM_PROCESSES = 1
    yield (made := Bench(monkeypatch))
    made._may_end.release(10)
    made.runner.close()


def test_a_newcomer_waits_for_one_turn_of_three_endless_programs(bench):
    for student in 1, 2, 3:
        bench.order(student, "endless")
    for turn in range(4):
        bench.begun.get(timeout=60)
        bench.order(bench.end_call().lab, f"endless {turn}")
    bench.begun.get(timeout=60)
    bench.order(4, "jq")
    bench.end_call()
    assert bench.begun.get(timeout=60) == "jq"


def test_an_order_that_is_repeated_while_it_runs_is_done_once(bench):
    bench.order(1, "a")
    bench.begun.get(timeout=60)
    bench.order(1, "a")
    bench.order(2, "b")
    assert [bench.end_call().key, bench.end_call().key] == ["a", "b"]
    assert bench.runner.statistics["calls_waiting"] == 0


def test_past_the_allowance_a_student_is_told_and_goes_on_later(bench, settings):
    settings.PROGRAM_MINUTES = 1
    outcomes = []
    for pause in 0, 0, 0, 7200:
        bench.now += pause
        bench.order(1, "a")
        outcomes.append(bench.end_call().outcome)
    assert "1 minutes an hour" in outcomes[2]
    assert outcomes[0] == outcomes[3] == Results({})


def test_bringing_the_sandbox_down_uses_up_the_allowance(bench, settings, monkeypatch):
    settings.PROGRAM_MINUTES = 2
    monkeypatch.setattr(runner.Sandbox, "take_losses", lambda _: 4)
    bench.order(1, "a")
    bench.end_call()
    bench.order(1, "b")
    assert "2 minutes an hour" in bench.end_call().outcome


def output_of(events):
    return "".join(each["text"] for each in events if each["type"] == "output").strip()


def test_a_lost_order_is_repeated(socket, monkeypatch):
    monkeypatch.setattr(calls, "FIRST_REPEAT_SECONDS", 0)
    socket.worker._calls = Calls(lambda *_: None)
    socket.request(Line("echo 1 | jq .+1"))
    socket.worker._calls._send = socket.worker.runner.submit
    socket.request(tick=True)
    assert socket.woken.wait(60)
    assert output_of(events_in(socket.request(tick=True))) == "2"


def test_a_new_worker_orders_what_its_lab_waits_for(socket):
    socket.worker._calls = Calls(lambda *_: None)
    socket.request(Line("echo 1 | jq .+1"))
    socket.replace_worker()
    socket.request(tick=True)
    assert socket.woken.wait(60)
    assert output_of(events_in(socket.request(tick=True))) == "2"


@pytest.mark.parametrize("stopping", ["Ctrl-C", "rewind"])
def test_the_next_command_does_not_wait_for_a_call_that_was_given_up(socket, stopping):
    socket.run("true")
    step, orders = socket.seen, []
    socket.worker._calls._send = lambda *order: orders.append(order)
    socket.request(Line("echo 1 | jq .+1"))
    socket.request(Interrupt() if stopping == "Ctrl-C" else Rewind(step))
    socket.worker._calls._send = socket.worker.runner.submit
    assert socket.run("echo 5 | jq .+1").strip() == "6"
    assert len(orders) == 1


def test_until_the_server_is_prepared_a_student_is_told_once_and_waits(socket, monkeypatch):
    def unprepared(*_):
        raise UnpreparedError

    def next_turn():
        assert socket.woken.wait(60)
        socket.woken.clear()
        return events_in(socket.request(tick=True))

    monkeypatch.setattr(calls, "FIRST_REPEAT_SECONDS", 0)
    monkeypatch.setattr(calls, "LONGEST_REPEAT_SECONDS", 0)
    monkeypatch.setattr(Preparation, "start", lambda *_, **__: None)
    with monkeypatch.context() as patch:
        patch.setattr(runner, "run_call", unprepared)
        socket.request(Line("echo 1 | jq .+1"))
        [notice] = next_turn()
        assert "still setting up" in notice["text"]
        assert next_turn() == []
    while not (events := next_turn()):
        pass
    assert output_of(events) == "2"
