"""Working in a lab from Python, with no session and no worker."""

from datetime import datetime

import msgspec
from django.utils import timezone

from classroom.labs.exchange import Pending, Request
from classroom.labs.loaded import LoadedLab, write_steps
from classroom.labs.models import Lab
from classroom.labs.notify import refresh_labs
from classroom.labs.protocol import Action, Update
from classroom.labs.turn import Turn
from simcore.errors import InputError
from simcore.lab.calls import run_call
from simcore.lab.events import Event


def submit(lab: Lab, *actions: Action, at: datetime | None = None) -> list[Event]:
    """Deliver waiting injections, then apply each action until the lab is at rest."""
    at, loaded, events = at or timezone.now(), LoadedLab(lab.pk), []
    for inputs in [[], *([Pending(1, at, action)] for action in actions)]:
        request = Request(lab.pk, 0, 0, at, writes=True, inputs=inputs, refresh=not inputs)
        while not request.tick or loaded.simulation.busy or loaded.simulation.waits:
            simulation, request.seen = loaded.simulation, loaded.number
            results = (
                run_call(simulation.call(), simulation.blobs.get) if simulation.waits else None
            )
            update = msgspec.json.decode(Turn(loaded, request, results).take().message, type=Update)
            write_steps([loaded])
            if update.refused:
                raise InputError(update.refused[0].error)
            for step in update.steps:
                events += msgspec.json.decode(step.events, type=list[Event])
            request = Request(lab.pk, 0, 0, at, writes=True, tick=True)
    loaded.checkpoint()
    Lab.objects.filter(pk=lab.pk).update(last_input_at=at)
    refresh_labs([lab.pk])
    return events
