"""From a checked launch to an account, a membership and the lab, outside the LMS's frame."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from allauth.account.utils import perform_login
from django.contrib import messages
from django.contrib.auth import logout
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from classroom.accounts.access import SignedInRequest, View, public, signed_in
from classroom.accounts.models import User
from classroom.courses.access import active_memberships
from classroom.courses.actions import audit, create_course
from classroom.courses.forms import CourseForm
from classroom.courses.models import Membership, Role
from classroom.courses.pages import ids_in
from classroom.lti import linking
from classroom.lti.enrolment import admit_member
from classroom.lti.launches import LaunchError, Visit, live_launches, visit_for
from classroom.lti.models import Context, Launch
from classroom.lti.views.framed import TICKET_COOKIE
from classroom.signon.external_accounts import new_account


def explained(view: Callable[..., HttpResponse]) -> View:
    @wraps(view)
    def shown(request: HttpRequest, **kwargs: Any) -> HttpResponse:
        try:
            return view(request, **kwargs)
        except LaunchError as error:
            return render(request, "lti/refused.html", {"error": error}, status=error.status)

    return never_cache(shown)


@public
@explained
def arrive(request: HttpRequest) -> HttpResponse:
    visit = visit_for(request.COOKIES.get(TICKET_COOKIE, ""))
    onward = reverse("lti_enter", args=[visit.launch.pk])
    if visit.launch.user_id and visit.launch.user_id == request.user.pk:
        return redirect(onward)
    if not visit.message.role and not visit.member():
        raise LaunchError(_("You are not a student or a teacher of this course, or it has ended."))
    identity = visit.platform.identities.filter(subject=visit.message.sub).first()
    user = identity.user if identity else _first_visit(request, visit)
    if isinstance(user, HttpResponse):
        return user
    if not Launch.objects.filter(pk=visit.launch.pk, user=None).update(user=user):
        raise LaunchError(_("This launch was already used. Open it again in your LMS."))
    if user == request.user:
        return redirect(onward)
    logout(request)
    response: HttpResponse = perform_login(request, user, "none", redirect_url=onward)
    return response


def _first_visit(request: HttpRequest, visit: Visit) -> User | HttpResponse:
    """Only signing in to an account ties it to the LMS. A matching address never does."""
    current = request.user if request.user.is_authenticated else None
    member = visit.member()
    holder_id = member.membership.user_id if member else None
    # On a shared computer, the account that is signed in may be a classmate's.
    is_free = current and not visit.platform.identities.filter(user=current).exists()
    may_connect = is_free and current and holder_id in (None, current.pk)
    # Another tab may have put another launch's ticket in the cookie since the page was drawn.
    wish = request.POST.get("account") if request.POST.get("launch") == str(visit.launch.pk) else ""
    if wish == "other":
        logout(request)
        return redirect(reverse("account_login", query={"next": request.path}))
    if not ((wish == "this" and may_connect) or (wish == "new" and not holder_id)):
        context = {"visit": visit, "may_connect": may_connect, "has_account": holder_id}
        return render(request, "lti/first_visit.html", context)
    with transaction.atomic():
        # With the lock, two tabs make only one account.
        Launch.objects.select_for_update().get(pk=visit.launch.pk)
        identities, subject = visit.platform.identities, visit.message.sub
        if made := identities.filter(subject=subject).first():
            return made.user
        user = current if current and wish == "this" else new_account(visit.message.full_name)
        return identities.get_or_create(subject=subject, defaults={"user": user})[0].user


@signed_in
@explained
def enter(request: SignedInRequest, launch_id: int) -> HttpResponse:
    visit = Visit.of(live_launches().filter(pk=launch_id, user=request.user).first())
    context = visit.context()
    if context is None:
        return _link_course(request, visit)
    membership = admit_member(visit, context, request.user)
    if membership.status != Membership.Status.ACTIVE:
        raise LaunchError(_("You were dropped from this course. Ask its staff."))
    if visit.message.choosing:
        messages.info(request, _("When your assignments are ready, go back to the LMS’s window."))
        return redirect(membership.course)
    assignment = linking.assignment_named(visit.message, membership.course)
    if assignment is None:
        return redirect(membership.course)
    if not assignment.is_visible_to(membership):
        messages.info(request, _("That assignment is not open yet."))
        return redirect(membership.course)
    if membership.is_staff and assignment.is_graded:
        return redirect(assignment)
    if membership.course.archived and assignment.pk not in membership.opened_assignments:
        return redirect(membership.course)
    return redirect("lab", membership.course_id, assignment.pk)


def _link_course(request: SignedInRequest, visit: Visit) -> HttpResponse:
    """The user must teach in both systems, so that no LMS role opens someone else's course."""
    if visit.message.role != Role.INSTRUCTOR:
        raise LaunchError(_("Your instructor has not set up batchlab for this course yet."))
    taught = active_memberships(request.user.pk).filter(
        role=Role.INSTRUCTOR, course__archived=False
    )
    title, chosen = visit.message.context.name, ids_in(request.POST.getlist("course"))
    form = None
    if visit.platform.creates_courses or request.user.may_create_courses:
        data = request.POST if request.method == "POST" and not chosen else None
        form = CourseForm(data, initial={"title": title})
        form.fields["time_zone"].widget.attrs["data-guess-zone"] = not form.is_bound
    if not (chosen or (form and form.is_valid())):
        context = {"visit": visit, "taught": taught, "form": form}
        return render(request, "lti/link_course.html", context)
    with transaction.atomic():
        if form and not chosen:
            instructor = create_course(form.instance, request.user)
        else:
            instructor = get_object_or_404(taught, course=chosen[0])
        defaults = {"course": instructor.course, "title": title}
        linked, is_new = Context.objects.get_or_create(**visit.context_key, defaults=defaults)
        linking.note_services(visit.message, linked)
        admit_member(visit, linked, request.user)
        names = {"course": title, "lms": visit.platform}
        audit(instructor, _("Linked to “%(course)s” in %(lms)s.") % names)
        # A colleague or a second click was first.
        transaction.set_rollback(not is_new)
    return redirect(request.path)
