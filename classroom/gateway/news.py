"""What the page shows beside its terminal, as lines for a terminal with no page."""

from django.utils.translation import gettext as _

from classroom.gateway.controls import points_of
from classroom.labs.feedback import Feedback
from simcore.lab.events import Event, JobChanged, Notice, OpenEditor

MOST_JOBS = 4


def news_in(events: list[Event]) -> list[str]:
    lines = [each.text for each in events if isinstance(each, Notice)]
    if any(isinstance(each, OpenEditor) for each in events):
        lines.append(_("edit works in the lab's page. Here, use nano or vi."))
    jobs = {each.id: each for each in events if isinstance(each, JobChanged)}
    moved = [each for each in jobs.values() if each.state != "PENDING"]
    lines += [
        _("Job %(job)s: %(state)s") % {"job": each.label, "state": each.state}
        for each in moved[:MOST_JOBS]
    ]
    if more := len(moved[MOST_JOBS:]):
        lines.append(_("and %d more") % more)
    return lines


def news_of_grade(before: Feedback | None, grade: Feedback) -> list[str]:
    if grade.points is None or grade.points == ((before and before.points) or 0):
        return []
    return [_("You have %s. For more, type: batchlab marks") % points_of(grade)]
