"""Turns that share a commit. These tests also run on PostgreSQL, where they share more."""

from math import inf

import msgspec
import pytest
from django.db import OperationalError, connection
from django.test.utils import CaptureQueriesContext

from classroom.labs import history, loaded, turn, worker
from classroom.labs.models import JobRecord
from classroom.labs.opening import lab_for
from simcore.lab.inputs import Line
from tests.service.direct import Socket

pytestmark = pytest.mark.django_db(transaction=True)
SUBMIT = "sbatch --wrap 'sleep 60'"


@pytest.fixture
def pair(socket, people, sandbox, monkeypatch):
    """Two students' sockets, whose labs one worker has loaded."""
    monkeypatch.setattr(worker, "TURN_SECONDS", 60)
    monkeypatch.setattr(loaded, "CHECKPOINT_SECONDS", inf)
    other = Socket(lab_for(people[2][1], sandbox))
    other.worker = socket.worker
    socket.worker._publish = lambda news: [each._take(news) for each in (socket, other)]
    for each in (socket, other):
        each.run("true")
    return socket, other


def serve_together(sockets, *lines):
    """Each message that the worker sends, as the stored steps and the updates of its labs."""
    shared, sent = sockets[0].worker, []

    def note(news):
        sent.append(
            [(history.last_step(lab)[0], msgspec.json.decode(each.message)) for lab, each in news]
        )

    shared._publish, publish = note, shared._publish
    requests = [each.compose(Line(line)) for each, line in zip(sockets, lines, strict=True)]
    shared.serve(*map(msgspec.msgpack.encode, requests))
    shared._publish = publish
    return sent


def test_the_commands_of_one_message_share_a_statement_and_are_reported_after_it(pair):
    with CaptureQueriesContext(connection) as queries:
        [news] = serve_together(pair, "echo one", "echo two")
    assert sum(each["sql"].startswith("INSERT") for each in queries) == 1
    assert [(stored, update["ack"]) for stored, update in news] == [(e.seen + 1, 2) for e in pair]


def test_a_slow_turn_does_not_hold_back_the_reports_before_it(pair, monkeypatch):
    monkeypatch.setattr(worker, "TURN_SECONDS", 1e-9)
    assert [len(news) for news in serve_together(pair, "echo one", "echo two")] == [1, 1]


def test_a_step_that_another_worker_has_written_costs_the_others_in_its_commit_nothing(pair):
    Socket(pair[0].lab).run("echo elsewhere >> file")
    sent = serve_together(pair, *[f"echo here >> file; {SUBMIT}"] * 2)
    assert [update["ack"] for news in sent for _stored, update in news] == [2, 2]
    assert [Socket(each.lab).run("cat file") for each in pair] == ["elsewhere\nhere\n", "here\n"]
    assert JobRecord.objects.count() == 2


def test_every_request_is_answered_when_no_transaction_can_begin(pair, monkeypatch):
    faults = [OperationalError("connection refused")] * 10

    def refuse():
        raise faults.pop() if faults else KeyboardInterrupt("it would try for ever")

    monkeypatch.setattr(worker, "one_commit", refuse)
    monkeypatch.setattr("classroom.background.faults.recover", lambda _error: None)
    sent = serve_together(pair, "echo one", "echo two")
    assert [update["ack"] for news in sent for _stored, update in news] == [2, 2]


def test_jobs_are_stored_with_their_steps(pair):
    [news] = serve_together(pair, SUBMIT, SUBMIT)
    assert [stored for stored, _update in news] == [each.seen + 1 for each in pair]
    assert JobRecord.objects.count() == 2


@pytest.mark.parametrize("culprit", [0, 1])
def test_a_fault_in_storing_one_turn_refuses_that_one_alone(pair, monkeypatch, culprit):
    save = loaded.save_records

    def save_or_fail(attempt, records, at):
        save(attempt, records, at)
        if records and attempt.lab_id == pair[culprit].lab.pk:
            raise ValueError("a fault")

    monkeypatch.setattr(loaded, "save_records", save_or_fail)
    sent = serve_together(pair, SUBMIT, SUBMIT)
    assert sorted("refused" in update for news in sent for _stored, update in news) == [False, True]
    [job] = JobRecord.objects.all()
    assert job.attempt.lab_id == pair[1 - culprit].lab.pk
    queued = [Socket(each.lab).run("squeue --me -h | wc -l") for each in pair]
    assert queued == [f"{int(number != culprit)}\n" for number in (0, 1)]


def test_a_step_is_stored_with_its_job_though_its_turn_fails_afterwards(pair, monkeypatch):
    picture, faults = turn.screen.picture, [ValueError("a fault")]

    def fail_once(simulation):
        if faults:
            raise faults.pop()
        return picture(simulation)

    monkeypatch.setattr(turn.screen, "picture", fail_once)
    monkeypatch.setattr(pair[0].worker, "_ask_helper", lambda _request: None)
    serve_together(pair, SUBMIT, "true")
    assert JobRecord.objects.count() == 1
    assert Socket(pair[0].lab).run("squeue --me -h | wc -l") == "1\n"
