"""Writing a lab's past, and rebuilding any state of it."""

import logging
import threading
from collections.abc import Iterable, Sequence
from functools import partial

import msgspec
import zstandard
from django.db import transaction

from classroom.background.database import DATABASE_TROUBLE
from classroom.background.statements import Prepared, insert
from classroom.labs.models import Blob, Checkpoint, Step
from simcore.lab.events import Event
from simcore.lab.inputs import Input, Line
from simcore.lab.lab import Lab as Simulation

# One checkpoint in this many steps is kept, which bounds what a rewind must replay.
KEEP_EVERY = 200

logger = logging.getLogger(__name__)


class _Codecs(threading.local):
    def __init__(self) -> None:
        self.compressor = zstandard.ZstdCompressor(level=1)
        self.decompressor = zstandard.ZstdDecompressor()


_codecs = _Codecs()


class Entry(msgspec.Struct, array_like=True, omit_defaults=True):
    """An input, with what child processes answered while it was applied."""

    input: Input
    results: list[bytes] = []


_entries = msgspec.msgpack.Decoder(list[Entry])


def pack(data: bytes) -> bytes:
    return _codecs.compressor.compress(data)


def unpack(data: bytes | memoryview) -> bytes:
    return _codecs.decompressor.decompress(data)


def pack_entries(entries: Sequence[Entry]) -> bytes:
    return pack(msgspec.msgpack.encode(entries))


def pack_events(events: Sequence[Event]) -> bytes:
    """Events are kept as JSON, which goes to browsers as it is."""
    return pack(msgspec.json.encode(events))


def entries_of(step: Step) -> list[Entry]:
    return _entries.decode(unpack(step.inputs))


def command_of(step: Step) -> str:
    return next(each.input.text for each in entries_of(step) if isinstance(each.input, Line))


def append(step: Step) -> None:
    insert([step])


_last_steps = Prepared(
    lambda lab: Step.objects.filter(lab_id=lab).defer("inputs", "events").order_by("-number")[:1]
)


def last_step(lab_id: int) -> Step | None:
    return next(iter(_last_steps(lab_id)), None)


class Rebuilt(msgspec.Struct):
    """`faithful` is false if replaying gave other events than the student saw."""

    simulation: Simulation
    checkpoint: int
    faithful: bool


def rebuild(lab_id: int, number: int) -> Rebuilt:
    """The state after a step. Each attempt starts with a kept checkpoint."""
    checkpoint = Checkpoint.objects.filter(lab_id=lab_id, number__lte=number).latest("number")
    tail = []
    if checkpoint.number < number:
        steps = Step.objects.filter(lab_id=lab_id, number__range=(checkpoint.number + 1, number))
        tail = list(steps.order_by("number"))
    whole = True
    while True:
        simulation = Simulation.restore(unpack(checkpoint.state), partial(_load_blob, lab_id))
        faithful = whole
        try:
            for step in tail:
                # A step without inputs holds only the server's own words.
                if entries := entries_of(step):
                    events = msgspec.json.encode(replay(simulation, entries))
                    faithful &= _says_the_same(unpack(step.events), events)
        except DATABASE_TROUBLE:
            raise
        except Exception:
            logger.exception("A step crashed in replay", extra={"lab": lab_id, "step": step.number})
            tail.remove(step)
            whole = False
        else:
            return Rebuilt(simulation, checkpoint.number, faithful)


def replay(simulation: Simulation, entries: Iterable[Entry]) -> list[Event]:
    return [event for each in entries for event in simulation.apply(each.input)]


def _says_the_same(stored: bytes, replayed: bytes) -> bool:
    """Fields that a later release adds to an event make no difference."""
    if stored == replayed:
        return True
    old, new = msgspec.json.decode(stored), msgspec.json.decode(replayed)
    return len(old) == len(new) and all(
        a.items() <= b.items() for a, b in zip(old, new, strict=True)
    )


def _load_blob(lab_id: int, key: str) -> bytes:
    return unpack(Blob.objects.values_list("data", flat=True).get(lab_id=lab_id, key=key))


def save_checkpoint(lab_id: int, number: int, simulation: Simulation, *, kept: bool) -> None:
    """If this fails, drop the simulation: it believes that its blobs are stored."""
    state = pack(simulation.snapshot())
    blobs = simulation.blobs.take_unsaved()
    with transaction.atomic():
        # Replays are exact, so a row that another worker wrote first is as good as ours.
        Blob.objects.bulk_create(
            (Blob(lab_id=lab_id, key=key, data=pack(data)) for key, data in blobs.items()),
            ignore_conflicts=True,
        )
        checkpoint = Checkpoint(lab_id=lab_id, number=number, kept=kept, state=state)
        Checkpoint.objects.bulk_create([checkpoint], ignore_conflicts=True)
        Checkpoint.objects.filter(lab_id=lab_id, number__lt=number, kept=False).delete()
