"""Resets and rewinds, each of which starts a new attempt, and what-if.

They raise InputError only before anything has changed.
"""

from itertools import takewhile

from django.db import transaction
from django.utils.translation import gettext as _
from msgspec import Struct

from classroom.courses.models import Assignment
from classroom.labs import history, journal
from classroom.labs.loaded import Draft, LoadedLab
from classroom.labs.models import Attempt, Checkpoint, Lab, Step
from classroom.labs.pool import keep_filled, take_variant
from classroom.labs.protocol import Standing, WhatIf
from classroom.labs.records import save_records
from simcore.errors import InputError
from simcore.exercises import open_lab, reset_redraws
from simcore.lab.inputs import Line
from simcore.lab.insight.what_if import compare
from simcore.lab.lab import Lab as Simulation


def standing(lab: LoadedLab, *, read_only: bool) -> Standing:
    attempt, started_at, left, seconds = lab.attempt, lab.simulation.started_at, None, None
    # A whole class asks at once, and most assignments have neither limit.
    query = (
        "SELECT id, attempt_limit, time_limit, access_code FROM courses_assignment WHERE id = %s"
    )
    [assignment] = Assignment.objects.raw(query, [attempt.lab.assignment_id])
    if assignment.attempt_limit is not None or assignment.is_exam:
        row = _current(lab)
        left, seconds = row.attempts_left(), row.seconds_left()
    return Standing(attempt.number, attempt.version_id, started_at, left, read_only, seconds)


def _current(lab: LoadedLab) -> Lab:
    """Limits and the assignment's version change while a lab is loaded."""
    return Lab.objects.select_related("assignment", "membership").get(pk=lab.id)


def _next_attempt(lab: LoadedLab, like: Attempt) -> Attempt:
    row = _current(lab)
    if row.attempts_left() == 0:
        raise InputError(_("You have used all your attempts. Your instructor can grant one more."))
    return Attempt(
        lab=row,
        number=lab.attempt.number + 1,
        version=like.version,
        packed_variant=like.packed_variant,
        first_step=lab.number + 1,
        counts=row.assignment.attempt_limit is not None
        or lab.attempt.version.load().rules.reset_counts,
    )


def reset(lab: LoadedLab, draft: Draft, *, afresh: bool = False) -> None:
    """With `afresh`, the attempt is a retake: it gets a variant that the student has not had."""
    attempt = _next_attempt(lab, like=lab.attempt)
    version = attempt.lab.assignment.version
    site = version.site_in(attempt.lab.assignment.course)
    has_moved = (version, site) != (attempt.version, lab.attempt.variant.site)
    if afresh or has_moved or reset_redraws(version.load(), lab.simulation):
        # Proving a variant would build and run programs here, in the lab's worker.
        if version.load().rules.trials and not version.variants.filter(site=site).exists():
            keep_filled(version.pk, site)
            raise InputError(_("The exercise's new version is being prepared. Try again shortly."))
        had = [each.variant for each in attempt.lab.attempts.all()] if afresh else []
        attempt.version, attempt.packed_variant = version, take_variant(version, site, unlike=had)
    user, previous = attempt.lab.membership.unix_name, None if afresh else lab.simulation
    simulation, draft.events = open_lab(version.load(), attempt.variant, user, previous)
    lab.begin(attempt, simulation, draft)


def rewind(lab: LoadedLab, draft: Draft, number: int) -> None:
    if "rewind" in lab.simulation.hidden:
        raise InputError(_("This exercise does not allow rewinding."))
    if (sitting := _current(lab).sitting()) and number < sitting.first_step:
        raise InputError(_("That command belongs to an earlier sitting of this exam."))
    simulation = _before(_command_step(lab, number))
    attempt = _next_attempt(lab, like=history.attempt_at(lab.id, number))
    attempt.rewound_to = number
    simulation.session.sheet.carry_over(lab.simulation.session.sheet)
    with transaction.atomic():
        lab.begin(attempt, simulation, draft)
        save_records(attempt, [*simulation.own_jobs(), *draft.events], draft.received_at)


def what_if(lab: LoadedLab, question: WhatIf) -> Struct:
    step = _command_step(lab, question.step)
    return compare(_before(step), journal.command_of(step), question.line)


def _command_step(lab: LoadedLab, number: int) -> Step:
    step = Step.objects.filter(lab_id=lab.id, number=number, is_command=True).first()
    if step is None:
        raise InputError(_("There is no such command in this lab."))
    return step


def _before(step: Step) -> Simulation:
    """The lab as it was when the step's command was typed, with the clock at that moment."""
    try:
        rebuilt = journal.rebuild(step.lab_id, step.number - 1)
    except Checkpoint.DoesNotExist:
        raise InputError(_("This lab no longer keeps its state from that far back.")) from None
    if not rebuilt.faithful:
        raise InputError(_("An upgrade has changed the simulator, so it cannot go back that far."))
    for given in takewhile(lambda each: not isinstance(each, Line), journal.inputs_of(step)):
        rebuilt.simulation.apply(given)
    return rebuilt.simulation
