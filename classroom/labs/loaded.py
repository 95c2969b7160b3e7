"""A lab in a worker's memory, and the steps that it takes."""

import logging
from contextlib import nullcontext
from dataclasses import dataclass, field
from datetime import datetime
from time import monotonic

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from classroom.background.statements import Prepared
from classroom.labs import history, journal
from classroom.labs.feedback import Feedback
from classroom.labs.grader import GradeTrigger
from classroom.labs.journal import Entry
from classroom.labs.models import Attempt, Delivery, Step
from classroom.labs.panels import Panels
from classroom.labs.protocol import ShownStep
from classroom.labs.records import makes_records, save_records
from simcore.exercises import open_lab
from simcore.lab.driving import carry_on
from simcore.lab.events import Entered, Event, Notice, Output
from simcore.lab.inputs import Inject, Input, Line, Resume
from simcore.lab.lab import Lab as Simulation

# A step goes on with unfinished work for this long before other labs get a turn.
STEP_SECONDS = 0.005
CHECKPOINT_STEPS = 50
CHECKPOINT_SECONDS = 0.25

logger = logging.getLogger(__name__)


def _deliveries(membership_id: int, assignment_id: int) -> QuerySet[Delivery]:
    found = Delivery.objects.filter(membership=membership_id, injection__assignment=assignment_id)
    return found.select_related("injection").order_by("injection_id")


_delivered = Prepared(lambda member, task: _deliveries(member, task).exclude(delivered_at=None))
_undelivered = Prepared(lambda member, task: _deliveries(member, task).filter(delivered_at=None))
_last_seq = Prepared(
    lambda lab, sender: (
        Step.objects.filter(lab_id=lab, sender=sender)
        .order_by("-seq")
        .values_list("seq", flat=True)[:1]
    )
)


def mark_delivered(delivery_ids: list[int]) -> None:
    """Apart from the step, for many labs at once. A mark that is lost is made again later."""
    if delivery_ids:
        unmarked = Delivery.objects.filter(pk__in=delivery_ids, delivered_at=None)
        unmarked.update(delivered_at=timezone.now())


@dataclass(slots=True)
class Draft:
    """A step that is not committed yet."""

    received_at: datetime
    sender: int | None = None
    seq: int | None = None
    entries: list[Entry] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    deliveries: list[int] = field(default_factory=list)
    has_command: bool = False
    began: float = field(default_factory=monotonic)


class LoadedLab:
    """After any exception this object may be ahead of the database, and must be dropped."""

    def __init__(self, attempt: Attempt, simulation: Simulation, number: int, speed: int) -> None:
        self.id = attempt.lab_id
        self.attempt = attempt
        self.simulation = simulation
        self.number = number
        self.speed = speed
        self.used_at = monotonic()
        # The last step that may have changed the grade.
        self.graded = number
        self.checkpointed = number
        # What this turn has committed, and been told by grading, which spares reading it back.
        self.committed: list[ShownStep] = []
        self.feedback: Feedback | None = None
        # Deliveries that are committed here, and still to be marked with `mark_delivered`.
        self.delivered: list[int] = []
        self.panels = Panels()
        self._grader = GradeTrigger(attempt, simulation, is_new=False)
        self._replay_seconds = 0.0
        self._last_seqs: dict[int, int] = {}

    @classmethod
    def load(cls, lab_id: int) -> "LoadedLab":
        last = journal.last_step(lab_id)
        attempts = Attempt.objects.select_related("version", "lab__membership", "lab__assignment")
        attempt = attempts.filter(lab_id=lab_id, first_step__lte=last.number if last else 1).latest(
            "number"
        )
        if last is None:
            user = attempt.lab.membership.unix_name
            simulation, events = open_lab(attempt.version.load(), attempt.variant, user)
            lab = cls(attempt, simulation, number=0, speed=0)
            lab.begin(attempt, simulation, Draft(timezone.now(), events=events))
            return lab
        rebuilt = journal.rebuild(lab_id, last.number)
        lab = cls(attempt, rebuilt.simulation, last.number, last.speed)
        lab.checkpointed = rebuilt.checkpoint
        if not rebuilt.faithful:
            logger.error("The journal did not replay as it was written", extra={"lab": lab_id})
            text = _("The simulator has changed. Your latest commands may have had other results.")
            with transaction.atomic():
                lab.commit(Draft(timezone.now(), events=[Notice("limit", text)]))
                lab.checkpoint(kept=True)
        return lab

    def begin(self, attempt: Attempt, simulation: Simulation, draft: Draft) -> None:
        """Commit the first step of an attempt, in which earlier injections come again."""
        mark_delivered(self.delivered)
        self.attempt, self.simulation, self.speed = attempt, simulation, 0
        self.panels = Panels()
        for delivery in self._deliveries(delivered=True):
            self._inject(draft, delivery)
        self._grader = GradeTrigger(attempt, simulation, is_new=True)
        with transaction.atomic():
            attempt.save()
            self.commit(draft)
            self.checkpoint(kept=True)

    def has_applied(self, sender: int, seq: int) -> bool:
        if sender not in self._last_seqs:
            self._last_seqs[sender] = next(iter(_last_seq(self.id, sender)), None) or 0
        return seq <= self._last_seqs[sender]

    def apply(self, draft: Draft, given: Input) -> None:
        if isinstance(given, Line) and given.text.strip() and not self.simulation.prompt.silent:
            draft.has_command = True
        while True:
            draft.events += self.simulation.apply(given)
            draft.entries.append(Entry(given))
            if self.simulation.waits and (results := carry_on(self.simulation)):
                given = results
                continue
            if not self.simulation.busy or monotonic() - draft.began > STEP_SECONDS:
                return
            given = Resume()

    def inject_waiting(self, draft: Draft) -> None:
        """One that the lab has had already is only reported as delivered once more."""
        known = {each.id for each in self.simulation.session.injections}
        for delivery in self._deliveries(delivered=False):
            if delivery.injection_id in known:
                self.delivered.append(delivery.pk)
                continue
            draft.deliveries.append(delivery.pk)
            with self._grader.passing_over(draft.events):
                self._inject(draft, delivery)

    def _deliveries(self, *, delivered: bool) -> list[Delivery]:
        lab = self.attempt.lab
        return (_delivered if delivered else _undelivered)(lab.membership_id, lab.assignment_id)

    def _inject(self, draft: Draft, delivery: Delivery) -> None:
        sent = delivery.injection
        self.apply(draft, Inject(sent.pk, sent.injection, sent.at or 0))

    def commit(self, draft: Draft) -> None:
        """Raises IntegrityError if another worker has written this step."""
        self._replay_seconds += monotonic() - draft.began
        step = Step(
            lab_id=self.id,
            number=self.number + 1,
            attempt=self.attempt.number,
            received_at=draft.received_at,
            sender=draft.sender,
            seq=draft.seq,
            now=self.simulation.now,
            speed=self.speed,
            is_command=draft.has_command,
            is_visible=any(isinstance(event, Output | Entered) for event in draft.events),
            inputs=journal.pack_entries(draft.entries),
            events=journal.pack_events(draft.events),
        )
        progressed = self._grader.is_due(step)
        recorded = makes_records(draft.events)
        # Most steps are one INSERT, which needs no BEGIN and COMMIT around it.
        with transaction.atomic() if progressed or recorded else nullcontext():
            journal.append(step)
            if recorded:
                save_records(self.attempt, draft.events, draft.received_at)
            if progressed:
                self.feedback = self._grader.record(step)
                self.graded = step.number
        self.number = step.number
        self.delivered += draft.deliveries
        self.committed.append(history.shown(step))
        if draft.sender and draft.seq:
            self._last_seqs[draft.sender] = draft.seq

    @property
    def needs_checkpoint(self) -> bool:
        tail = self.number - self.checkpointed
        return tail >= CHECKPOINT_STEPS or (tail > 0 and self._replay_seconds > CHECKPOINT_SECONDS)

    def checkpoint(self, *, kept: bool = False) -> None:
        if self.checkpointed < self.number:
            kept |= self._replay_seconds > CHECKPOINT_SECONDS
            kept |= self.number // journal.KEEP_EVERY > self.checkpointed // journal.KEEP_EVERY
            journal.save_checkpoint(self.id, self.number, self.simulation, kept=kept)
            self.checkpointed, self._replay_seconds = self.number, 0
