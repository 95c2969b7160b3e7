"""Roster import and join links."""

from collections import Counter

import msgspec
from django.contrib import messages
from django.core import signing
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from classroom.courses.access import SignedInRequest, changes_course, course_instructor
from classroom.courses.actions import audit
from classroom.courses.models import JoinLink, Membership, Role
from classroom.courses.pages import form_page, submitted
from classroom.rosters.forms import JoinLinkForm, RosterForm
from classroom.rosters.importing import carry_out, plan
from classroom.rosters.reading.roster import Roster
from classroom.rosters.reading.tables import CODE_PAGES

PREVIEW_ROWS = 1000
SALT = "roster preview"


@course_instructor
@changes_course
def import_roster(request: SignedInRequest, member: Membership) -> HttpResponse:
    form = RosterForm(**submitted(request))
    if not form.is_valid():
        return form_page(
            request,
            form,
            tab="people",
            heading=_("Import a roster"),
            intro=_("You see who would be added before anything is stored."),
            submit=_("Preview"),
            back=reverse("people", args=[member.course_id]),
        )
    roster = form.roster
    steps, absent = plan(member.course, roster)
    carried = Roster(people=roster.people, grade_columns=roster.grade_columns)
    context = {
        "tab": "people",
        "roster": roster,
        "steps": sorted(steps, key=lambda step: step.outcome == "same")[:PREVIEW_ROWS],
        "counts": dict(Counter(step.outcome for step in steps)),
        "absent": absent,
        "guessed_alphabet": CODE_PAGES.get(roster.guessed_code_page),
        "signed": signing.dumps(msgspec.to_builtins(carried), salt=SALT, compress=True),
    }
    return render(request, "rosters/preview.html", context)


@course_instructor
@require_POST
def confirm_import(request: SignedInRequest, member: Membership) -> HttpResponse:
    try:
        roster = msgspec.convert(signing.loads(request.POST.get("roster", ""), salt=SALT), Roster)
    except signing.BadSignature:
        return redirect("import_roster", member.course_id)
    messages.success(request, carry_out(roster, member))
    return redirect("people", member.course_id)


@course_instructor
@changes_course
def join_links(request: SignedInRequest, member: Membership) -> HttpResponse:
    link = JoinLink(course=member.course, role=request.GET.get("role", Role.STUDENT))
    form = JoinLinkForm(**submitted(request), instance=link)
    if form.is_valid():
        link.made_by = None if link.role == Role.STUDENT else member
        audit(member, _("Made a join link: %s.") % form.save().get_role_display())
        messages.success(request, _("The link is ready."))
        return redirect(request.path)
    links = member.course.join_links.filter(revoked=False).select_related("section")
    return render(request, "rosters/links.html", {"tab": "people", "form": form, "links": links})


@course_instructor
@require_POST
def revoke_link(request: SignedInRequest, member: Membership, link_id: int) -> HttpResponse:
    if member.course.join_links.filter(pk=link_id, revoked=False).update(revoked=True):
        audit(member, _("Revoked a join link."))
    return redirect("join_links", member.course_id)
