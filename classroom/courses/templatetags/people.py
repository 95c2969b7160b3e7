from django import template

from classroom.courses.models import Course, Membership

register = template.Library()


@register.filter
def name_in(person: Membership | None, course: Course) -> str:
    """Their name, with their address or another id if someone else in the course has it too."""
    return course.distinct_name(person.pk, person.name) if person else ""
