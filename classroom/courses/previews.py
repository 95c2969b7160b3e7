"""A change that would lower marks is shown first, and made only once staff confirm it."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import NamedTuple

from django import forms
from django.db import transaction
from django.template.loader import render_to_string

from classroom.courses.models import Assignment, Membership

SHOWN = 20


class LoweredMark(NamedTuple):
    student: Membership
    assignment: Assignment
    before: float
    after: float | None


_lowered: ContextVar[list[LoweredMark]] = ContextVar("lowered marks")


def report_lowered(marks: list[LoweredMark]) -> None:
    _lowered.get([]).extend(marks)


def save_unless_marks_fall(form: forms.BaseForm, save: Callable[[], object]) -> bool:
    """Call `save`. If marks fall, undo it and add an error that lists them, with a box to tick."""
    lowered: list[LoweredMark] = []
    token = _lowered.set(lowered)
    try:
        with transaction.atomic():
            save()
            # The box's value is the count that was shown, so a different change is shown again.
            if not lowered or form.data.get("lower_marks") == str(len(lowered)):
                return True
            transaction.set_rollback(True)
    finally:
        _lowered.reset(token)
    context = {"marks": lowered[:SHOWN], "count": len(lowered)}
    form.add_error(None, render_to_string("courses/lowered_marks.html", context))
    return False
