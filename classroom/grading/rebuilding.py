"""The labs that a bulk worker has rebuilt for grading.

An exercise with reruns or commands needs one for nearly every grade, so the latest are kept.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from classroom.labs import journal
from classroom.labs.loaded import CHECKPOINT_STEPS
from classroom.labs.models import Attempt
from simcore.lab.lab import Lab as Simulation

MOST_LABS, MOST_MEMORY = 100, 64 * 1024 * 1024

# With its step and its memory, by attempt. A restored database may use an attempt's key again.
_kept: dict[tuple[int, datetime], tuple[Simulation, int, int]] = {}


@contextmanager
def rebuilt(attempt: Attempt, number: int) -> Iterator[Simulation]:
    """The lab after that step. Only look at it."""
    key, lab_id = (attempt.pk, attempt.created_at), attempt.lab_id
    simulation, after, _ = _kept.pop(key, (None, 0, 0))
    is_near = 0 <= number - after <= CHECKPOINT_STEPS
    if not (simulation and is_near and journal.catch_up(simulation, lab_id, after, number)):
        simulation = journal.rebuild(lab_id, number).simulation
    yield simulation
    _kept[key], total = (simulation, number, simulation.memory), 0
    for place, (other, (_lab, _step, memory)) in enumerate(reversed(_kept.copy().items())):
        if (total := total + memory) > MOST_MEMORY or place >= MOST_LABS:
            _kept.pop(other, None)
