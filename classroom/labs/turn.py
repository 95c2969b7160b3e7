"""One request's turn at a loaded lab."""

from time import monotonic

import msgspec
from django.utils.translation import gettext as _

from classroom.labs import attempts, history
from classroom.labs.attempts import RefusedError
from classroom.labs.exchange import Asked, Pending, Position, Report, Request
from classroom.labs.feedback import grader
from classroom.labs.loaded import Draft, LoadedLab
from classroom.labs.protocol import (
    ClockState,
    ListCommands,
    Refused,
    Reply,
    Reset,
    Rewind,
    SetSpeed,
    ShownStep,
    Update,
    WhatIf,
)
from classroom.labs.records import latest_jobs
from simcore.lab.events import Notice
from simcore.lab.inputs import AdvanceTo, Interrupt, Resume
from simcore.lab.queries import Refusal

# What does not fit in a turn comes back in the socket's next request.
TURN_SECONDS = 0.015


class Turn:
    def __init__(self, lab: LoadedLab, request: Request) -> None:
        self._lab = lab
        self._request = request
        self._update = Update()
        self._report = Report(request.socket, request.id, b"")
        self._began = monotonic()
        self._stalled = False
        # What was under way, in case the simulator crashes.
        self.doing: Pending | Asked | Draft | None = None

    def take(self) -> Report:
        self._take_inputs()
        self._tick()
        for asked in self._request.questions:
            if self._report.questions_done and self._is_over():
                break
            self.doing = asked
            self._reply(asked, self._answer(asked))
        self.doing = None
        self._lab.panels.describe(self._lab.simulation, self._request, self._update, self._report)
        return self._finish()

    def apologise(self, culprit: Pending | Asked | Draft | None) -> Report:
        """Pass over what crashed the simulator. The lab must have been loaded afresh."""
        lab, request = self._lab, self._request
        text = _("That ran into a fault in the simulator, so it was undone. It has been reported.")
        if isinstance(culprit, Asked):
            for asked in request.questions[: request.questions.index(culprit) + 1]:
                self._reply(asked, Refusal(text) if asked is culprit else self._answer(asked))
        elif request.writes:
            draft = Draft(request.sent_at, events=[Notice("limit", text), lab.simulation.prompt])
            if isinstance(culprit, Draft):
                draft.deliveries = culprit.deliveries
            elif culprit:
                draft.sender, draft.seq = request.sender, culprit.seq
                self._update.refused = [Refused(culprit.seq, text)]
                self._done_with(culprit)
                del draft.events[0]
            # A running clock or unfinished work would meet the same fault again at once.
            lab.speed, self._stalled = 0, True
            lab.commit(draft)
        return self._finish()

    def first_thing_to_do(self) -> Pending | Asked | Draft | None:
        left = [each for each in self._request.inputs if not self._is_repeat(each)]
        return left[0] if left else next(iter(self._request.questions), None)

    def _is_repeat(self, pending: Pending) -> bool:
        sender = self._request.sender
        return sender is not None and self._lab.has_applied(sender, pending.seq)

    def _is_over(self) -> bool:
        return monotonic() - self._began > TURN_SECONDS

    def _take_inputs(self) -> None:
        for pending in self._request.inputs:
            if self._report.inputs_done and self._is_over():
                break
            self.doing = pending
            if not self._is_repeat(pending):
                try:
                    self._act(pending)
                except RefusedError as error:
                    self._update.refused.append(Refused(pending.seq, str(error)))
            self._done_with(pending)
        self.doing = None

    def _done_with(self, pending: Pending) -> None:
        self._update.ack = pending.seq
        self._report.inputs_done = self._request.inputs.index(pending) + 1

    def _act(self, pending: Pending) -> None:
        lab = self._lab
        draft = Draft(pending.received_at, self._request.sender, pending.seq)
        match pending.action:
            case None:
                raise RefusedError(pending.error)
            case Reset():
                attempts.reset(lab, draft)
            case Rewind(step):
                attempts.rewind(lab, draft, step)
            case SetSpeed(speed):
                if speed and lab.attempt.version.load().clock != "free":
                    raise RefusedError(_("In this exercise the clock moves only when you skip."))
                self._catch_up(draft)
                lab.speed = speed
                lab.commit(draft)
            case given:
                if not isinstance(given, Interrupt):
                    self._catch_up(draft)
                lab.apply(draft, given)
                lab.commit(draft)

    def _catch_up(self, draft: Draft) -> None:
        lab, clock = self._lab, self._request.clock
        running = lab.speed and self._request.attempt == lab.attempt.number
        if running and clock and clock > lab.simulation.now:
            lab.apply(draft, AdvanceTo(clock))

    def _tick(self) -> None:
        lab, request = self._lab, self._request
        if not request.writes:
            return
        draft = self.doing = Draft(request.sent_at)
        injections = request.injections or request.refresh
        if request.tick or injections:
            self._catch_up(draft)
        if request.tick and lab.simulation.busy and not draft.entries:
            lab.apply(draft, Resume())
        if injections:
            lab.inject_waiting(draft)
        if draft.entries:
            lab.commit(draft)

    def _answer(self, asked: Asked) -> msgspec.Struct:
        try:
            match asked.question:
                case None:
                    return Refusal(asked.error)
                case ListCommands(before):
                    return history.list_commands(self._lab.id, before)
                case WhatIf() as question:
                    return attempts.what_if(self._lab, question)
                case query:
                    return self._lab.simulation.ask(query)
        except RefusedError as error:
            return Refusal(str(error))

    def _reply(self, asked: Asked, reply: msgspec.Struct) -> None:
        self._update.replies.append(Reply(asked.id, _raw(reply)))
        self._report.questions_done += 1

    def _describe_steps(self) -> None:
        lab, update, seen = self._lab, self._update, self._request.seen
        committed, lab.committed = lab.committed, []
        if seen is not None and lab.attempt.first_step <= seen <= lab.number:
            if seen + len(committed) == lab.number:
                update.steps = committed
                return
            missed = history.steps_between(lab.id, seen, lab.number)
            if not missed.more:
                update.steps = missed.steps
                return
        update.fresh, update.prompt = True, lab.simulation.prompt
        update.jobs = latest_jobs(lab.attempt)
        update.steps = history.scrollback(lab.attempt, lab.number)
        # The browser resumes from its last step, whether or not that one drew anything.
        if not update.steps or update.steps[-1].number < lab.number:
            update.steps.append(ShownStep(lab.number, lab.simulation.now, _raw([])))

    def _finish(self) -> Report:
        lab, request, update = self._lab, self._request, self._update
        simulation = lab.simulation
        self._describe_steps()
        if update.steps or request.refresh:
            update.clock = ClockState(simulation.now, lab.speed)
        if update.fresh or request.refresh:
            update.standing = attempts.standing(lab, read_only=not request.writes)
        if update.standing or lab.graded > (request.seen or 0):
            update.grade = lab.feedback or grader().feedback(lab.attempt)
        lab.feedback = None
        wake = simulation.next_change if request.panels - {"files"} else simulation.next_wake
        busy = simulation.busy and not self._stalled
        report = self._report
        report.position = Position(
            lab.number, lab.attempt.number, simulation.now, lab.speed, wake, busy
        )
        report.update = msgspec.json.encode(update)
        return report


def _raw(value: object) -> msgspec.Raw:
    return msgspec.Raw(msgspec.json.encode(value))
