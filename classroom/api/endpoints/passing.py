"""Those who have passed."""

from classroom.api.routing import operation
from classroom.courses.access import STAFF
from classroom.courses.models import Membership
from classroom.passing.certificates import Passed, who_passed


@operation("GET", "courses/{course_id}/passed/", STAFF)
def list_passed(member: Membership) -> list[Passed]:
    """List the students who have passed, the earliest first.

    Dropped students and withdrawn certificates are left out.
    """
    return who_passed(member.course)
