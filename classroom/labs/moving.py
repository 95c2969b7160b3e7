"""What follows when a course gets another site."""

from classroom.background.tasks import in_background, task
from classroom.courses.models import Course, StoredSite
from classroom.labs.models import Attempt, ProvenVariant
from classroom.labs.pool import fill_for


def site_changed(course: Course, **_: object) -> None:
    in_background(move_course, course.pk)


@task("labs.move_course")
def move_course(course_id: int) -> None:
    """Prove variants for the new site, and forget the sites on which nobody has worked."""
    for course in Course.objects.filter(pk=course_id):
        for assignment in course.taught_assignments.filter(published=True):
            fill_for(assignment)
        attempts = Attempt.objects.filter(lab__assignment__course=course).only("packed_variant")
        used = {attempt.variant.site for attempt in attempts.iterator()}
        # A lab may be opening on the one before the newest just now.
        recent = course.sites.order_by("-pk").values_list("key", flat=True)[:2]
        course.sites.exclude(key__in={*used, *recent}).only("pk").delete()
        known = StoredSite.objects.values("key")
        ProvenVariant.objects.exclude(site="").exclude(site__in=known).delete()
