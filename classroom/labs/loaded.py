"""A lab in a worker's memory, and how its steps are made and committed."""

import logging
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from time import monotonic, thread_time

from django.db import connection, transaction
from django.db.models import Max
from django.utils import timezone
from django.utils.translation import gettext as _
from msgspec import Raw

from classroom.labs import history, injections, journal, material, storage
from classroom.labs.blobs import load_blob
from classroom.labs.exchange import Pending, Report, Request
from classroom.labs.feedback import Feedback, grader
from classroom.labs.models import Attempt, Step
from classroom.labs.protocol import ShownStep
from classroom.labs.records import save_records
from classroom.labs.screens import SentScreens
from classroom.lib.compression import compress
from simcore.errors import InputError
from simcore.exercises import open_lab
from simcore.lab.events import Entered, Event, JobChanged, Mistake, Notice, Output
from simcore.lab.inputs import Input, Line, Restock, Resume
from simcore.lab.insight.panels import Watcher
from simcore.lab.lab import Lab as Simulation

# A step goes on with unfinished work until it has taken this much CPU time, or printed this much.
STEP_SECONDS, STEP_OUTPUT = 0.008, 16 * 1024
# A checkpoint follows this many steps, or this much time to replay.
CHECKPOINT_STEPS, CHECKPOINT_SECONDS = 100, 0.25
CALL_BYTES, UNSAVED_BYTES = 512 * 1024, 8 * 1024 * 1024
# One checkpoint in this many steps is kept, which bounds what a rewind must replay.
KEEP_EVERY = 200
# Unfinished work is graded at most this often.
GRADE_GAP_SECONDS = 1.0

logger = logging.getLogger(__name__)


@dataclass(slots=True)
class Draft:
    """A step that is not committed yet."""

    received_at: datetime
    sender: int | None = None
    seq: int | None = None
    inputs: list[Input] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    deliveries: list[int] = field(default_factory=list)
    is_command: bool = False
    # It holds something that was typed at a hidden prompt.
    is_secret: bool = False
    began: float = field(default_factory=thread_time)


class LoadedLab:
    """After any exception this object may be ahead of the database, and must be dropped."""

    def __init__(self, lab_id: int, *, writes: bool = True) -> None:
        """With `writes=False` nothing is stored, not even the first step of a new lab."""
        self.id, self.writes, self.used_at = lab_id, writes, monotonic()
        self.number, self.speed = history.last_step(lab_id)
        self.attempt = history.attempt_at(lab_id, self.number or 1)
        # The numbers of the last step that was graded, and of the last that has a checkpoint.
        self.graded = self.checkpointed = self.number
        self.stored_bytes = storage.measure(lab_id) if writes else 0
        # This turn's steps and grade, kept so that its report need not read them back.
        self.committed: list[ShownStep] = []
        # Steps that wait for `write_steps`. Nobody may be shown them before that.
        self.unwritten: list[journal.NewStep] = []
        self.feedback: Feedback | None = None
        self.last_report: Report | None = None
        # By session: the id and the open panels of its last request, and what drew them.
        self.watchers: dict[int, tuple[tuple[int, frozenset[str]], Watcher]] = {}
        self.screens = SentScreens()
        # It has finished some work since it was loaded, so `deaths` no longer suspects it.
        self.is_trusted = not writes
        # It is in the worker's own thread, which gives up a command's long step.
        self.is_hurried = False
        self._replay_seconds = self._graded_at = 0.0
        self._memory, self._weighed_at = 0, -1.0
        self._last_seqs: dict[int, int] = {}
        if self.number:
            self._restore()
            return
        exercise, user = self.attempt.version.load(), self.attempt.lab.membership.unix_name
        self.simulation, events = open_lab(exercise, self.attempt.variant, user)
        if writes:
            self.begin(self.attempt, self.simulation, Draft(timezone.now(), events=events))

    def _restore(self) -> None:
        self.simulation, self.checkpointed, faithful = journal.rebuild(self.id, self.number)
        # Unfinished work may have made progress that is not graded yet.
        self._graded_progress = None if self.simulation.busy else self.simulation.progress
        if self.writes and not faithful:
            logger.error("The journal did not replay as it was written", extra={"lab": self.id})
            text = _("The simulator has changed. Your latest commands may have had other results.")
            self.commit(Draft(timezone.now(), events=[Notice("limit", text)]), keep_state=True)

    def begin(self, attempt: Attempt, simulation: Simulation, draft: Draft) -> None:
        """Commit the first step of an attempt, in which earlier injections come again."""
        self.attempt, self.simulation, self.speed, self.watchers = attempt, simulation, 0, {}
        simulation.blobs.load, self._graded_progress = partial(load_blob, self.id), None
        self.inject(draft, delivered=True)
        with transaction.atomic():
            attempt.save()
            self.commit(draft, keep_state=True)

    def has_applied(self, request: Request, pending: Pending) -> bool:
        """Whether the journal has this input already. Browsers and sessions both resend."""
        if (sender := request.sender) and sender not in self._last_seqs:
            steps = Step.objects.filter(lab=self.id, sender=sender)
            self._last_seqs[sender] = steps.aggregate(last=Max("seq", default=0))["last"]
        return pending.seq <= self._last_seqs.get(sender or 0, 0)

    def apply(self, draft: Draft, given: Input) -> None:
        """Apply an input, and resume the work that it leaves until the step is full."""
        simulation, printed = self.simulation, 0
        draft.is_secret |= simulation.prompt.silent and isinstance(given, journal.TYPED)
        if isinstance(given, Line) and given.text.strip() and not simulation.continues:
            draft.is_command = simulation.prompt.mode in ("command", "busy")
        while True:
            draft.inputs.append(given)
            try:
                with simulation.hurrying(self.is_hurried):
                    draft.events += (events := simulation.apply(given))
            except InputError as error:  # It is not a refusal, since the lab may have changed.
                raise RuntimeError(error) from error
            printed += sum(len(each.text) for each in events if isinstance(each, Output))
            is_long = thread_time() - draft.began > STEP_SECONDS or printed > STEP_OUTPUT
            if is_long or not simulation.busy:
                return
            given = Resume()

    def inject(self, draft: Draft, *, delivered: bool = False) -> None:
        """Apply new material, and the injections that wait or were already `delivered`."""
        simulation = self.simulation
        was_graded = self._graded_progress == simulation.progress
        key = material.catalogue_key(self.attempt.lab.assignment_id)
        if key != simulation.world.kernel.fs.material.get("course", ""):
            self.apply(draft, Restock(key))
        for delivery, injection in injections.sent_to(self.id, delivered=delivered).items():
            draft.deliveries += [] if delivered else [delivery]
            self.apply(draft, injection)
        # An injection is no work of the student's, and comes to every lab at once. So it is graded
        # only if it touches their jobs, or if the cluster is in their charge.
        touched = any(isinstance(event, JobChanged) for event in draft.events)
        if was_graded and not (touched or simulation.world.controller.operators):
            self._graded_progress = simulation.progress

    def commit(self, draft: Draft, *, keep_state: bool = False) -> None:
        """Make the draft a step. It waits for `write_steps`, unless it needs its own commit."""
        self._replay_seconds += thread_time() - draft.began
        events = journal.encode_events(draft.events)
        step = journal.NewStep(
            lab=self.id,
            number=self.number + 1,
            attempt=self.attempt.number,
            received_at=draft.received_at,
            sender=draft.sender,
            seq=draft.seq,
            now=self.simulation.now,
            speed=self.speed,
            is_command=draft.is_command,
            is_visible=any(isinstance(event, Output | Entered) for event in draft.events),
            # A secret is not journalled. The state that follows it is kept in its place.
            inputs=journal.pack_inputs([] if draft.is_secret else draft.inputs),
            events=compress(events),
        )
        records = [each for each in draft.events if isinstance(each, JobChanged | Mistake)]
        keep_state, is_graded = keep_state or draft.is_secret, self._is_to_be_graded(step)
        self.unwritten.append(step)
        self.number = step.number
        if records or draft.deliveries or keep_state or is_graded:
            is_own_commit = not connection.in_atomic_block
            with transaction.atomic(savepoint=False):
                if is_own_commit:
                    write_steps([self])
                save_records(self.attempt, records, draft.received_at)
                injections.mark_delivered(draft.deliveries)
                if keep_state:
                    self.checkpoint(kept=True)
                if is_graded:
                    self._graded_progress, self._graded_at = self.simulation.progress, monotonic()
                    self.feedback = grader().record(self.attempt, self.simulation, step)
                    self.graded = step.number
        self.stored_bytes += len(step.inputs) + len(step.events) + storage.STEP_OVERHEAD
        self.committed.append(ShownStep(step.number, step.now, Raw(events), step.sender, step.seq))
        if draft.sender and draft.seq:
            self._last_seqs[draft.sender] = draft.seq

    def _is_to_be_graded(self, step: journal.NewStep) -> bool:
        simulation = self.simulation
        if step.number == self.attempt.first_step:
            return True
        in_mid_work = (simulation.busy or simulation.waits) and step.seq is None
        too_soon = in_mid_work and monotonic() - self._graded_at < GRADE_GAP_SECONDS
        if too_soon or simulation.progress == self._graded_progress:
            return False
        return bool(self.attempt.version.load().rules.checks or simulation.session.sheet.given)

    @property
    def memory(self) -> int:
        """A worker asks this of every lab each second, and most have not been used since."""
        if self._weighed_at != self.used_at:
            self._memory, self._weighed_at = self.simulation.memory, self.used_at
        return self._memory

    @property
    def needs_storing(self) -> bool:
        """Whether a checkpoint is due, or the lab's oldest history must be pruned."""
        is_long = self.number - self.checkpointed >= CHECKPOINT_STEPS
        is_slow = self._replay_seconds > CHECKPOINT_SECONDS
        # Every call carries the blobs that are not stored yet.
        most_unsaved = CALL_BYTES if self.simulation.waits else UNSAVED_BYTES
        is_long |= self.simulation.blobs.unsaved_size > most_unsaved
        return self.writes and (is_long or is_slow or storage.is_crowded(self.stored_bytes))

    def checkpoint(self, *, kept: bool = False) -> None:
        if self.writes and self.checkpointed < self.number:
            write_steps([self])
            kept |= self._replay_seconds > CHECKPOINT_SECONDS
            kept |= self.number // KEEP_EVERY > self.checkpointed // KEEP_EVERY
            size = journal.save_checkpoint(self.id, self.number, self.simulation, kept=kept)
            self.stored_bytes += size
            self.checkpointed, self._replay_seconds = self.number, 0


def write_steps(labs: Collection[LoadedLab]) -> None:
    """Write the labs' waiting steps in one commit, which costs little more than one step's.

    Raises IntegrityError if another worker has written one of them. Drop all the labs then.
    """
    if steps := [step for lab in labs for step in lab.unwritten]:
        journal.append(steps)
    for lab in labs:
        lab.unwritten.clear()
