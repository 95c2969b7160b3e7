"""One request's turn at a loaded lab: its inputs, the clock, its questions, and then the report."""

import logging
from itertools import takewhile
from time import monotonic

import msgspec
from django.utils.translation import gettext as _

from classroom.background.database import DATABASE_TROUBLE
from classroom.labs import attempts, history, injections, protocol
from classroom.labs.exchange import Asked, Pending, Position, Report, Request
from classroom.labs.feedback import grader
from classroom.labs.loaded import Draft, LoadedLab, write_steps
from classroom.labs.protocol import ListCommands, Reset, Rewind, SetSpeed, WhatIf
from classroom.labs.records import latest_jobs
from simcore.errors import InputError
from simcore.lab import replying, screen
from simcore.lab.events import Notice
from simcore.lab.inputs import AdvanceTo, Interrupt, Key, Results, Resume
from simcore.lab.insight.panels import Watcher
from simcore.lab.queries import PackHome, Refusal
from simcore.shell.kernel.terminal import Picture

# What does not fit in a turn comes back in the session's next request.
TURN_SECONDS, TURN_BYTES = 0.015, 32 * 1024
MAX_WATCHERS = 8

logger = logging.getLogger(__name__)


def is_slow(lab: LoadedLab, request: Request) -> bool:
    """Whether the turn needs a helper thread. Input at a hidden prompt forces a checkpoint."""
    asked = [each.action for each in request.inputs] + [each.question for each in request.questions]
    is_secret = bool(request.inputs) and lab.simulation.prompt.silent
    return is_secret or any(isinstance(each, Reset | Rewind | WhatIf | PackHome) for each in asked)


def leave_out(request: Request, culprit: Pending | Asked | None) -> None:
    """Mark what crashed, so that the request's next try refuses it.

    With no `culprit`, the crash came from the clock or from unfinished work.
    """
    if culprit:
        culprit.error = _crash_message()
    else:
        request.crashes += 1


def _crash_message() -> str:
    return _("That ran into a fault in the simulator, so it was undone. It has been reported.")


class Turn:
    def __init__(
        self, lab: LoadedLab, request: Request, results: Results | str | None = None
    ) -> None:
        """`results` are those of the call that the lab waits for, or words on why it still does."""
        self._lab, self._request, self._results = lab, request, results
        self._update = protocol.Update()
        self._inputs_done, self._ends_at = 0, monotonic() + TURN_SECONDS
        # The input or question in hand, in case the simulator crashes.
        self.doing: Pending | Asked | None = None
        self._preview: Picture | None = None

    def take(self) -> Report:
        """The report may be sent only after `write_steps`."""
        request, update = self._request, self._update
        if request.may_preview and not self._results:
            self._try_preview()
        while not self._preview and self._inputs_done < len(request.inputs):
            if self._inputs_done and self._is_over():
                break
            self._take_next()
        self.doing = None
        if request.writes and request.crashes:
            self._stop_after_crash()
        elif request.writes:
            self._tick()
        for asked in request.questions:
            write_steps([self._lab])
            if update.replies and self._is_over():
                break
            self.doing = asked
            update.replies.append(protocol.Reply(asked.id, self._answer(asked)))
        self.doing = None
        self._add_panels()
        return self._report()

    def _next_keys(self) -> list[Key]:
        """The keys that come next in the request, if they are not in the journal yet."""
        left = self._request.inputs[self._inputs_done :]
        if self._lab.has_applied(self._request, left[0]):
            return []
        sound = takewhile(lambda each: isinstance(each.action, Key) and not each.error, left)
        return [each.action for each in sound if isinstance(each.action, Key)]

    def _try_preview(self) -> None:
        keys, self.doing = self._next_keys(), self._request.inputs[-1]
        if len(keys) == len(self._request.inputs):
            self._preview = screen.preview(self._lab.simulation, keys)

    def _take_next(self) -> None:
        """Take one input, or a run of keys. The run is one step, under the number of its last."""
        # If this input kills the worker, the journal must show that the earlier ones did not.
        write_steps([self._lab])
        request, keys = self._request, self._next_keys()
        taken = request.inputs[self._inputs_done :][: len(keys) or 1]
        self.doing = last = taken[-1]
        try:
            if keys:
                self._press(taken, keys)
            elif not self._lab.has_applied(request, last):
                self._act(last)
        except InputError as error:
            self._update.refused.append(protocol.Refused(last.seq, str(error)))
        self._update.ack, self._inputs_done = last.seq, self._inputs_done + len(taken)

    def _press(self, taken: list[Pending], keys: list[Key]) -> None:
        draft = Draft(taken[-1].received_at, self._request.sender, taken[-1].seq)
        self._catch_up(draft)
        for pending, key in zip(taken, keys, strict=True):
            self.doing = pending
            self._lab.apply(draft, key)
        self._lab.commit(draft)

    def _is_over(self) -> bool:
        size = sum(len(each.events) for each in self._lab.committed)
        size += sum(len(each.reply) for each in self._update.replies)
        return monotonic() > self._ends_at or size > TURN_BYTES

    def _act(self, pending: Pending) -> None:
        lab, draft = self._lab, Draft(pending.received_at, self._request.sender, pending.seq)
        if pending.error or pending.action is None:
            raise InputError(pending.error)
        match pending.action:
            case Reset():
                attempts.reset(lab, draft)
            case Rewind(step):
                attempts.rewind(lab, draft, step)
            case SetSpeed(speed):
                if speed and lab.attempt.version.load().rules.clock != "free":
                    raise InputError(_("In this exercise the clock moves only when you skip."))
                self._catch_up(draft)
                lab.speed = speed
                lab.commit(draft)
            case given:
                if not isinstance(given, Interrupt):
                    self._catch_up(draft)
                lab.apply(draft, given)
                lab.commit(draft)

    def _catch_up(self, draft: Draft) -> None:
        """Bring the lab's time up to the running clock, which the session keeps."""
        lab, clock = self._lab, self._request.clock
        running = lab.speed and self._request.attempt == lab.attempt.number
        if running and clock and clock > lab.simulation.now and not self._request.crashes:
            lab.apply(draft, AdvanceTo(clock))

    def _tick(self) -> None:
        """Store what happens without an input: a sandbox's results, time, work and injections."""
        lab, request, draft = self._lab, self._request, Draft(self._request.sent_at)
        if isinstance(self._results, str):
            lab.commit(Draft(request.sent_at, events=[Notice("limit", self._results)]))
        if isinstance(self._results, Results) and lab.simulation.waits:
            lab.apply(draft, self._results)
        elif request.tick or request.refresh:
            self._catch_up(draft)
        if request.tick and lab.simulation.busy and not draft.inputs:
            lab.apply(draft, Resume())
        if request.refresh:
            lab.inject(draft)
        if draft.inputs:
            lab.commit(draft)

    def _stop_after_crash(self) -> None:
        """Stop the clock and the command, and drop waiting injections: any may crash it again."""
        lab, draft = self._lab, Draft(self._request.sent_at)
        draft.deliveries = list(injections.sent_to(lab.id, delivered=False))
        lab.speed, draft.events = 0, [Notice("limit", _crash_message())]
        if self._request.crashes == 1 and lab.simulation.busy:
            lab.apply(draft, Interrupt())
        lab.commit(draft, keep_state=True)

    def _answer(self, asked: Asked) -> msgspec.Raw:
        reply: msgspec.Struct
        try:
            if asked.error or asked.question is None:
                raise InputError(asked.error)
            match asked.question:
                case ListCommands(before):
                    reply = history.list_commands(self._lab.id, before)
                case WhatIf() as question:
                    reply = attempts.what_if(self._lab, question)
                case query:
                    reply = replying.reply(self._lab.simulation, query)
            if len(encoded := _raw(reply)) > protocol.MAX_MESSAGE_SIZE:
                raise InputError(_("That is too large to show here. Download it instead."))
        except InputError as error:
            return _raw(Refusal(str(error)))
        return encoded

    def _add_panels(self) -> None:
        """Send only changes if this worker drew the same panels for the session's last request."""
        request, update, watchers = self._request, self._update, self._lab.watchers
        drawn_for, watcher = watchers.pop(request.session, (None, None))
        if not request.panels:
            return
        is_fresh = drawn_for != (request.id - 1, request.panels)
        if is_fresh or watcher is None:
            watcher = Watcher(request.panels)
        try:
            deltas = [_raw(each) for each in watcher.changes(self._lab.simulation)]
        except DATABASE_TROUBLE:
            raise
        except Exception:
            logger.exception("A panel cannot be drawn", extra={"lab": request.lab})
            return
        update.panels = [each for each in deltas if len(each) < protocol.MAX_MESSAGE_SIZE]
        update.panels_fresh = is_fresh
        watchers[request.session] = (request.id, request.panels), watcher
        if len(watchers) > MAX_WATCHERS:
            del watchers[next(iter(watchers))]

    def _add_steps(self) -> None:
        """The steps that the browser lacks or, if it cannot go on from its last, a fresh start."""
        lab, update, seen = self._lab, self._update, self._request.seen
        committed, lab.committed = lab.committed, []
        # A lab that only watchers have opened has no step yet, so its number is 0.
        if seen is not None and seen < min(lab.attempt.first_step, lab.number):
            seen = None
        if seen == lab.number - len(committed):
            update.steps = committed
            return
        write_steps([lab])
        if seen is not None and seen <= lab.number:
            update.steps = history.steps_between(lab.id, seen, lab.number)
            if seen + len(update.steps) == lab.number:
                return
        update.fresh, update.prompt = True, lab.simulation.prompt
        update.jobs = latest_jobs(lab.attempt)
        update.steps = history.scrollback(lab.attempt, lab.number)
        # The browser resumes from its last step, whether or not that one drew anything.
        if not update.steps or update.steps[-1].number < lab.number:
            update.steps.append(protocol.ShownStep(lab.number, lab.simulation.now, _raw([])))

    def _report(self) -> Report:
        lab, request, update = self._lab, self._request, self._update
        simulation = lab.simulation
        self._add_steps()
        update.screen = lab.screens.frame(request, self._preview or screen.picture(simulation))
        update.logouts = simulation.session.logouts
        update.exit_status = simulation.session.last_exit_status
        if update.steps or request.refresh:
            update.clock = protocol.ClockState(simulation.now, lab.speed)
        if update.fresh or request.refresh:
            update.standing = attempts.standing(lab, read_only=not request.writes)
        if update.standing or lab.graded > (request.seen or 0):
            if not lab.feedback:
                write_steps([lab])  # The grader looks for waiting steps.
            update.grade = lab.feedback or grader().feedback(lab.attempt)
        lab.feedback = None
        wake = simulation.next_change if request.panels - {"files"} else simulation.next_wake
        # After a crash, unfinished work stands still until the student's next input.
        busy, waits = (False, False) if request.crashes else (simulation.busy, simulation.waits)
        now, attempt = simulation.now, lab.attempt.number
        position = Position(lab.number, attempt, now, lab.speed, wake, busy, waits)
        done = self._inputs_done, len(update.replies)
        report = Report(request.session, request.id, msgspec.json.encode(update), position, *done)
        report.previewed = self._preview is not None
        return report


def _raw(value: object) -> msgspec.Raw:
    return msgspec.Raw(msgspec.json.encode(value))
