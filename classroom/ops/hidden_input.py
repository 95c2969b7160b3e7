"""Removing what was typed at hidden prompts from the journals of 0.1.0 and 0.2.0."""

from contextlib import suppress

from classroom.background.tasks import task
from classroom.labs import journal
from classroom.labs.models import Checkpoint, Step
from simcore.lab.events import Prompt


@task("labs.forget_hidden_input")
def forget_hidden_input(lab_id: int) -> None:
    """A migration queues this for each lab. A checkpoint takes the place of each such input."""
    steps, hidden, is_silent = Step.objects.filter(lab_id=lab_id), [], False
    for step in steps.order_by("number").iterator(100):
        if is_silent and any(isinstance(each, journal.TYPED) for each in journal.inputs_of(step)):
            hidden.append(step.number)
        for event in journal.events_of(step):
            is_silent = event.silent if isinstance(event, Prompt) else is_silent
    for number in hidden:
        with suppress(Checkpoint.DoesNotExist):
            if (rebuilt := journal.rebuild(lab_id, number)).faithful:
                journal.save_checkpoint(lab_id, number, rebuilt.simulation, kept=True)
        Checkpoint.objects.filter(lab_id=lab_id, number=number).update(kept=True)
        steps.filter(number=number).update(inputs=journal.pack_inputs([]), is_command=False)
