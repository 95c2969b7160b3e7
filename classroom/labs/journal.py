"""Writing a lab's past, and rebuilding any state of it."""

import logging
from collections.abc import Sequence
from datetime import datetime
from functools import partial
from typing import Any, NamedTuple

import msgspec
from django.db import transaction
from zstandard import decompress

from classroom.background.database import DATABASE_TROUBLE
from classroom.labs.blobs import hold_for_lab, load_blob
from classroom.labs.models import Attempt, Checkpoint, Step
from classroom.lib import sql
from classroom.lib.compression import compress
from simcore.lab.driving import carry_on, transcript
from simcore.lab.events import Event, Output, Prompt
from simcore.lab.inputs import Input, Interrupt, Key, Line
from simcore.lab.lab import Lab as Simulation

# The inputs that hold what a student typed.
TYPED = (Line, Key, Interrupt)
LONGEST_OUTPUT = 100_000
MOST_CATCHING_UP = 2000

logger = logging.getLogger(__name__)
# Up to 0.2.0, each input was stored in a pair with what its sandbox calls answered.
_entries = msgspec.msgpack.Decoder(list[Input | list[msgspec.Raw]])
_input: msgspec.msgpack.Decoder[Input] = msgspec.msgpack.Decoder(Input)
_events = msgspec.json.Decoder(list[Event])


class NewStep(NamedTuple):
    """The fields of a `Step`. A tuple costs far less to make than the model."""

    lab: int
    number: int
    attempt: int
    received_at: datetime
    sender: int | None
    seq: int | None
    now: int
    speed: int
    is_command: bool
    is_visible: bool
    inputs: bytes
    events: bytes


def append(steps: Sequence[NewStep]) -> None:
    """Write all or none. Raises IntegrityError if another worker has written one of them."""
    sql.insert(Step, NewStep._fields, steps)


def pack_inputs(inputs: Sequence[Input]) -> bytes:
    return compress(msgspec.msgpack.encode(inputs))


def _entries_of(step: Step) -> list[Any]:
    return _entries.decode(decompress(step.inputs))


def inputs_of(step: Step) -> list[Input]:
    return [_input.decode(e[0]) if isinstance(e, list) else e for e in _entries_of(step)]


def is_from_before_0_3(step: Step) -> bool:
    return any(isinstance(each, list) for each in _entries_of(step))


def command_of(step: Step) -> str:
    return next(each.text for each in inputs_of(step) if isinstance(each, Line))


def events_of(step: Step) -> list[Event]:
    return _events.decode(decompress(step.events))


def encode_events(events: Sequence[Event]) -> bytes:
    """The JSON that is stored and sent. A note takes the place of the middle of a long output."""
    total = sum(len(each.text) for each in events if isinstance(each, Output))
    if total <= LONGEST_OUTPUT:
        return msgspec.json.encode(events)
    head, tail = LONGEST_OUTPUT // 4, total - LONGEST_OUTPUT * 3 // 4
    note = f"\n[{tail - head:,} characters are not shown. Use | less, or > FILE, to see all.]\n"
    kept: list[Event] = []
    end = 0
    for event in events:
        if not isinstance(event, Output):
            kept.append(event)
            continue
        start, end = end, end + len(event.text)
        before, after = event.text[: max(0, head - start)], event.text[max(0, tail - start) :]
        if text := before + note * (start <= head < end) + after:
            kept.append(Output(text, event.stderr))
    return msgspec.json.encode(kept)


class Rebuilt(NamedTuple):
    """`faithful` is false if replaying gave other events than the student saw."""

    simulation: Simulation
    checkpoint: int
    faithful: bool


def rebuild(lab_id: int, number: int) -> Rebuilt:
    """The state after a step. Raises Checkpoint.DoesNotExist if `storage` has pruned it.

    If a step crashes, the replay starts again without that step.
    """
    checkpoint = Checkpoint.objects.filter(lab_id=lab_id, number__lte=number).latest("number")
    steps = Step.objects.filter(lab_id=lab_id, number__range=(checkpoint.number + 1, number))
    tail, whole = list(steps.order_by("number")) if checkpoint.number < number else [], True
    while True:
        simulation = Simulation.restore(decompress(checkpoint.state), partial(load_blob, lab_id))
        faithful = whole
        try:
            for step in tail:
                faithful &= _replay(simulation, step)
        except DATABASE_TROUBLE:
            raise
        except Exception:
            logger.exception("A step crashed in replay", extra={"lab": lab_id, "step": step.number})
            tail.remove(step)
            whole = False
        else:
            return Rebuilt(simulation, checkpoint.number, faithful)


def catch_up(simulation: Simulation, lab_id: int, after: int, number: int) -> bool:
    """Bring the state after one step up to a later one. If this fails, drop the simulation."""
    later = {"lab_id": lab_id, "number__range": (after + 1, number)}
    steps = list(Step.objects.filter(**later).order_by("number"))
    # Such a checkpoint may hold what no step does: a secret's effect, or all that was pruned.
    if len(steps) != number - after or Checkpoint.objects.filter(**later, kept=True).exists():
        return False
    try:
        return all(_replay(simulation, step) for step in steps)
    except DATABASE_TROUBLE:
        raise
    except Exception:
        return False


def _replay(simulation: Simulation, step: Step) -> bool:
    """Apply the step's inputs, and say whether they gave the events that were stored."""
    inputs = _entries_of(step)
    if inputs and isinstance(inputs[0], list):
        return _replay_old(simulation, step, inputs)
    events = [event for each in inputs for event in simulation.apply(each)]
    stored, replayed = decompress(step.events), encode_events(events)
    # A step without inputs holds only a notice from the server, which no replay can give.
    if stored == replayed or not inputs:
        return True
    # Fields that a later release adds to an event make no difference.
    then, now = msgspec.json.decode(stored), msgspec.json.decode(replayed)
    return len(then) == len(now) and all(
        a.items() <= b.items() for a, b in zip(then, now, strict=True)
    )


def _replay_old(simulation: Simulation, step: Step, entries: list[list[msgspec.Raw]]) -> bool:
    """Releases up to 0.2.0 made sandbox calls inside an input, and cut work into other slices."""
    events: list[Event] = []
    for given, *answers in entries:
        events += simulation.apply(_input.decode(given))
        for _answer in msgspec.msgpack.decode(answers[0]) if answers else ():
            if simulation.waits and (results := carry_on(simulation)):
                events += simulation.apply(results)
    seen = events_of(step)
    prompts = [each for each in seen if isinstance(each, Prompt)]
    for _slice in range(MOST_CATCHING_UP):
        behind = simulation.now < step.now or prompts[-1:] not in ([], [simulation.prompt])
        if not (behind and (more := carry_on(simulation))):
            break
        events += simulation.apply(more)
    # Only a command that began and ended in one step can be compared. Screens were output then.
    modes = {each.mode for each in prompts}
    whole = step.is_command and prompts and modes.isdisjoint({"busy", "keys"})
    # A program's question may have been output then, and be the prompt's text now.
    return not whole or transcript(seen) + prompts[-1].text == (
        transcript(events) + simulation.prompt.text
    )


def lock(lab_id: int) -> None:
    """Until the transaction ends, no other worker adds or removes checkpoints and blobs."""
    list(Attempt.objects.filter(lab_id=lab_id).select_for_update(no_key=True).values("pk"))


def save_checkpoint(lab_id: int, number: int, simulation: Simulation, *, kept: bool) -> int:
    """Return the stored size. If this fails, drop the simulation, whose blobs count as stored."""
    state = compress(simulation.snapshot())
    with transaction.atomic():
        lock(lab_id)
        # Replays are exact, so a row that another worker wrote first is as good as ours.
        held = hold_for_lab(lab_id, simulation.blobs.take_unsaved())
        checkpoint = Checkpoint(lab_id=lab_id, number=number, kept=kept, state=state)
        Checkpoint.objects.bulk_create([checkpoint], ignore_conflicts=True)
        Checkpoint.objects.filter(lab_id=lab_id, number__lt=number, kept=False).delete()
    return len(state) + held
