"""Who may do what in a course. Every view has a decorator from here or `accounts.access`.

The course rules take `course_id` from the URL and call `view(request, member, **other_kwargs)`,
with the course's time zone active. Outsiders get 404, so that ids reveal nothing.
"""

from collections.abc import Callable
from contextlib import nullcontext
from functools import wraps
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext as _

from classroom.accounts.access import SignedInRequest as SignedInRequest
from classroom.accounts.access import View, declare, signed_in
from classroom.courses.archiving import visiting
from classroom.courses.models import Assignment, Membership, Role
from classroom.courses.prerequisites import waiting_for

INSTRUCTORS = (Role.INSTRUCTOR,)
STAFF = (Role.TA, Role.INSTRUCTOR)


def active_memberships(user_id: int) -> QuerySet[Membership]:
    memberships = Membership.objects.filter(user_id=user_id, user__is_active=True)
    return memberships.filter(status=Membership.Status.ACTIVE).select_related("course")


def membership_in(user_id: int, course_id: int) -> Membership | None:
    return active_memberships(user_id).filter(course_id=course_id).first()


def assignment_for(member: Membership, assignment_id: int) -> Assignment:
    """An assignment of the member's course that they may see, or 404."""
    assignment = get_object_or_404(member.course.assignments, pk=assignment_id)
    if not assignment.is_visible_to(member):
        raise Http404
    if needed := waiting_for([member]).get(assignment.pk):
        text = _("This opens once you have half the points for: %s.")
        raise PermissionDenied(text % ", ".join(map(str, needed)))
    return assignment


def works_when_archived(view: View) -> View:
    """Let a view change an archived course. Put it below the view's access decorator."""
    view.works_when_archived = True  # type: ignore[attr-defined]
    return view


def changes_course(view: View) -> View:
    """Refuse even to show a form in an archived course. Put it below the access decorator."""
    view.changes_course = True  # type: ignore[attr-defined]
    return view


def require_role(member: Membership, roles: tuple[Role, ...]) -> None:
    if member.role not in roles:
        raise PermissionDenied


def _course_rule(rule: str, *roles: Role) -> Callable[[View], View]:
    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: SignedInRequest, /, course_id: int, **kwargs: Any) -> HttpResponseBase:
            member = membership_in(request.user.pk, course_id)
            if member is None:
                raise Http404
            require_role(member, roles)
            request.member = member  # type: ignore[attr-defined]
            to_change = request.method not in ("GET", "HEAD") or hasattr(view, "changes_course")
            exempt = hasattr(view, "works_when_archived")
            guard = nullcontext() if exempt else visiting(member.course, to_change=to_change)
            with guard, timezone.override(member.course.zone):
                return view(request, member, **kwargs)

        return declare(rule, signed_in(guarded))

    return decorate


course_member = _course_rule("course_member", *Role)
course_staff = _course_rule("course_staff", *STAFF)
course_instructor = _course_rule("course_instructor", *INSTRUCTORS)
