"""Which assignments must wait until a student has done others."""

from collections import defaultdict
from collections.abc import Sequence

from django.db.models.functions import Coalesce
from django.utils import timezone

from classroom.courses.models import Assignment, Membership


def waiting_for(members: Sequence[Membership]) -> dict[int, list[Assignment]]:
    """What each locked assignment waits for, by its id. `members` are one person's memberships."""
    students = {member.course_id: member for member in members if not member.is_staff}
    links = Assignment.prerequisites.through.objects.filter(
        from_assignment__course__in=students, to_assignment__published=True
    ).select_related("to_assignment__version", "to_assignment__course")
    waiting = defaultdict(list)
    if needs := list(links.defer("to_assignment__version__packed").order_by("pk")):
        own = Membership.objects.filter(pk__in=[member.pk for member in students.values()])
        mark = Coalesce("standings__override", "standings__earned")
        marks = dict(own.values_list("standings__assignment", mark))
        opened = set(own.values_list("labs__assignment", flat=True))
        for link in needs:
            needed = link.to_assignment
            if link.from_assignment_id not in opened and not _is_met(needed, marks.get(needed.pk)):
                waiting[link.from_assignment_id].append(needed)
    return dict(waiting)


def _is_met(needed: Assignment, mark: float | None) -> bool:
    """Half the points are enough, so that one stubborn check does not hold a student back."""
    if needed.terms().has_closed(timezone.now()) or not needed.version.points:
        return True
    # While results are hidden, a lock that opened would give the mark away.
    return mark is not None and (needed.hide_results or 2 * mark >= needed.version.points)
