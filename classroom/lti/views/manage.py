"""Registering an LMS, and seeing how a course's links to it are doing."""

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from classroom.accounts.access import site_admin
from classroom.courses.access import SignedInRequest, course_instructor, works_when_archived
from classroom.courses.actions import audit
from classroom.courses.models import Membership
from classroom.courses.pages import submitted
from classroom.lti.forms import PlatformForm
from classroom.lti.grades import unsent_to
from classroom.lti.models import Column, Platform
from classroom.lti.schedule import sync_now


@site_admin
def platforms(request: SignedInRequest, platform_id: int | None = None) -> HttpResponse:
    edited = get_object_or_404(Platform, pk=platform_id) if platform_id else None
    form = PlatformForm(**submitted(request), instance=edited)
    if form.is_valid():
        form.save()
        messages.success(request, _("Saved."))
        return redirect("lti_platforms")
    context = {"form": form, "edited": edited, "platforms": Platform.objects.all()}
    return render(request, "lti/platforms.html", context)


@site_admin
@require_POST
def remove_platform(request: SignedInRequest, platform_id: int) -> HttpResponse:
    get_object_or_404(Platform, pk=platform_id).delete()
    return redirect("lti_platforms")


def _progress(column: Column) -> dict[str, object]:
    unsent = {each.member.pk for each in unsent_to(column)}
    failed = column.scores.exclude(error="").select_related("member__membership")
    return {
        "column": column,
        "sent": len(
            set(column.scores.filter(failures=0).values_list("member", flat=True)) - unsent
        ),
        "waiting": len(unsent),
        "failed": [score for score in failed if score.member_id in unsent][:5],
    }


@course_instructor
def course_links(request: SignedInRequest, member: Membership) -> HttpResponse:
    links = [
        (context, [_progress(column) for column in context.columns.all()])
        for context in member.course.lms_contexts.select_related("platform")
    ]
    registered = Platform.objects.exists()
    context = {"tab": "settings", "links": links, "registered": registered}
    return render(request, "lti/course.html", context)


@course_instructor
@require_POST
def sync(request: SignedInRequest, member: Membership, context_id: int) -> HttpResponse:
    sync_now(get_object_or_404(member.course.lms_contexts, pk=context_id))
    messages.success(request, _("Started. Reload this page in a moment to see how it went."))
    return redirect("lti_course", member.course_id)


@course_instructor
@works_when_archived
@require_POST
def unlink(request: SignedInRequest, member: Membership, context_id: int) -> HttpResponse:
    context = get_object_or_404(member.course.lms_contexts, pk=context_id)
    with transaction.atomic():
        audit(member, _("Unlinked from “%s”.") % context)
        context.delete()
    return redirect("lti_course", member.course_id)
