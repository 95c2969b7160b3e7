"""Driving a worker with no socket and no queue in between."""

import itertools
import threading
from concurrent.futures import Executor

import msgspec
from django.utils import timezone

from classroom.labs.exchange import Asked, Pending, Request
from classroom.labs.worker import Worker
from simcore.lab.inputs import Line


class AtOnce(Executor):
    """Helpers in the test's own thread, which alone sees the test's transaction."""

    def submit(self, work):
        work()


class Socket:
    """Sends requests straight to a worker, and remembers what a real session would."""

    _senders = itertools.count(1)

    def __init__(self, lab, *, writes=True):
        self.lab, self.writes, self.sender = lab, writes, next(self._senders)
        self.seq, self.seen, self.position, self.report = 0, None, None, None
        self._ids, self.woken = itertools.count(1), threading.Event()
        self.replace_worker()
        self.welcome = self.request(refresh=True)

    def replace_worker(self):
        self.worker = Worker(self._take)
        self.worker._helpers = AtOnce()

    def _take(self, news):
        for _lab, report in news:
            if report:
                self.report = report
            else:
                self.woken.set()

    def compose(self, *actions, **fields):
        inputs = [Pending(self.seq + n + 1, timezone.now(), each) for n, each in enumerate(actions)]
        self.seq += len(actions)
        usual = {
            "writes": self.writes,
            "seen": self.seen,
            "sender": self.sender,
            "attempt": self.position.attempt if self.position else 0,
            "inputs": inputs,
        }
        return Request(self.lab.pk, self.sender, next(self._ids), timezone.now(), **usual | fields)

    def serve(self, request):
        self.report = None
        self.worker.serve(msgspec.msgpack.encode(request))
        if self.report.position:
            self.position, self.seen = self.report.position, self.report.position.step
        return msgspec.json.decode(self.report.message)

    def request(self, *actions, **fields):
        return self.serve(self.compose(*actions, **fields))

    def act(self, action):
        """The events of an action, once the lab is at rest."""
        events = events_in(self.request(action))
        while self.position.busy or self.position.waits:
            if self.position.waits:
                assert self.woken.wait(60)
                self.woken.clear()
            events += events_in(self.request(tick=True))
        return events

    def run(self, line):
        return "".join(each["text"] for each in self.act(Line(line)) if each["type"] == "output")

    def ask(self, question):
        return self.request(questions=[Asked(1, question)])["replies"][0]["reply"]


def events_in(update, kind=None):
    events = [event for step in update.get("steps", ()) for event in step["events"]]
    return [event for event in events if kind in (None, event["type"])]


def typed_in(update):
    return [event["text"] for event in events_in(update, "entered")]
