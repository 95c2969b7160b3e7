"""Driving a worker with no socket and no queue in between."""

import itertools
import threading

import msgspec
from django.utils import timezone

from classroom.labs.exchange import Asked, Pending, Request
from classroom.labs.worker import Worker
from simcore.lab.inputs import Line


class Socket:
    """Sends requests straight to a worker, and remembers what a real socket would."""

    _numbers = itertools.count(1)

    def __init__(self, lab, *, writes=True):
        self.lab, self.writes, self.sender = lab, writes, next(self._numbers)
        self.seq, self.seen, self.position, self.report = 0, None, None, None
        self.woken = threading.Event()
        self.replace_worker()
        self.welcome = self.request(refresh=True)

    def replace_worker(self):
        self.worker = Worker(
            lambda _lab, report: setattr(self, "report", report), wake=lambda _lab: self.woken.set()
        )

    def compose(self, *actions, **fields):
        inputs = [Pending(self.seq + n + 1, timezone.now(), each) for n, each in enumerate(actions)]
        self.seq += len(actions)
        attempt = self.position.attempt if self.position else 0
        usual = {
            "writes": self.writes,
            "seen": self.seen,
            "sender": self.sender,
            "attempt": attempt,
        }
        return Request(
            self.lab.pk,
            self.sender,
            next(self._numbers),
            timezone.now(),
            inputs=inputs,
            **{**usual, **fields},
        )

    def serve(self, request):
        self.report = None
        self.worker.serve(request)
        while self.report is None:
            assert self.woken.wait(30)
            self.woken.clear()
            self.worker.resume()
        if self.report.position:
            self.position, self.seen = self.report.position, self.report.position.step
        return msgspec.json.decode(self.report.update)

    def request(self, *actions, **fields):
        return self.serve(self.compose(*actions, **fields))

    def act(self, action):
        """The events of an action, once the lab is at rest."""
        events = events_in(self.request(action))
        while self.position.busy:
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
