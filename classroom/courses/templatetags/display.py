from django import template
from django.utils.translation import gettext as _

from classroom.courses.models import Course, Membership

register = template.Library()


@register.filter
def points(mark: float | str | None) -> str:
    """Show 7.5 rather than 7.50, and a dash for no mark."""
    return f"{round(mark, 2):g}" if isinstance(mark, int | float) else "–"


@register.filter
def share_of(share: float | None, possible: float) -> str:
    return points(None if share is None else share * possible)


@register.filter
def length_of_time(minutes: int) -> str:
    hours, rest = divmod(minutes, 60)
    parts = [_("%d h") % hours if hours else "", _("%d min") % rest if rest or not hours else ""]
    return " ".join(filter(None, parts))


@register.filter
def name_in(person: Membership | None, course: Course) -> str:
    """Show a name, with an address or another id if someone else in the course has it too."""
    return course.distinct_name(person.pk, person.name) if person else ""
