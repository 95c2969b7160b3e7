"""The class list, and what staff do to the people on it."""

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db.models import Count, Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from classroom.courses.access import (
    SignedInRequest,
    changes_course,
    course_instructor,
    course_staff,
)
from classroom.courses.actions import audit, set_status
from classroom.courses.archiving import changing
from classroom.courses.models import Membership, Role
from classroom.courses.pages import form_page, ids_in, narrowed, page_of, submitted
from classroom.courses.previews import save_unless_marks_fall
from classroom.grading.agenda import agendas
from classroom.rosters.claims import approve, open_claims, refuse
from classroom.rosters.codes import issue_codes
from classroom.rosters.forms import BlankSlipsForm, PersonForm, SectionForm
from classroom.rosters.merging import merge

Status = Membership.Status
CLAIMS_SHOWN = 300


@course_staff
def people(request: SignedInRequest, member: Membership) -> HttpResponse:
    course = member.course
    memberships = course.memberships.filter(role=Role.STUDENT).exclude(status=Status.WAITING)
    listed = narrowed(request, memberships).order_by("status", "name", "pk")
    context = {
        "tab": "people",
        "page": page_of(request, listed.prefetch_related("sections")),
        "staff": course.memberships.exclude(role=Role.STUDENT).order_by("status", "role", "name"),
        "claims": open_claims(course)[:CLAIMS_SHOWN],
        "sections": course.sections.annotate(
            size=Count("members", Q(members__status=Status.ACTIVE))
        ).order_by("name"),
        "has_roster": course.students.filter(on_roster=True).exists(),
        "student_count": course.students.count(),
        "unclaimed": course.students.filter(user=None).count(),
    }
    return render(request, "rosters/people.html", context)


@course_staff
def person(request: SignedInRequest, member: Membership, person_id: int) -> HttpResponse:
    membership = get_object_or_404(member.course.memberships, pk=person_id)
    if request.method == "POST" and not member.is_instructor:
        raise PermissionDenied
    edited = Membership.objects.get(pk=membership.pk)
    form = PersonForm(member, **submitted(request), instance=edited)
    if form.is_valid() and save_unless_marks_fall(form, lambda: form.store(member)):
        messages.success(request, _("Saved."))
        return redirect(request.path)
    tasks = [] if membership.is_staff else agendas([membership])[0].tasks
    context = {"membership": membership, "form": form, "tasks": tasks}
    return render(request, "rosters/person.html", context | {"tab": "people"})


def _chosen(request: SignedInRequest, member: Membership) -> QuerySet[Membership]:
    values = request.GET.getlist("person") + request.POST.getlist("person")
    return member.course.memberships.filter(pk__in=ids_in(values))


def _back(request: SignedInRequest, member: Membership, warning: str) -> HttpResponse:
    messages.warning(request, warning)
    return redirect("people", member.course_id)


@course_instructor
@require_POST
def choose_people(request: SignedInRequest, member: Membership) -> HttpResponse:
    """Carry the ticked people to an action's own page, leaving the form's token out of its URL."""
    page = "merge_people" if request.POST.get("then") == "merge_people" else "add_to_section"
    query = {"person": ids_in(request.POST.getlist("person"))}
    return redirect(reverse(page, args=[member.course_id], query=query))


@course_instructor
@require_POST
def drop_or_restore(request: SignedInRequest, member: Membership) -> HttpResponse:
    dropping = request.POST.get("status") == Status.DROPPED
    memberships = list(_chosen(request, member).exclude(pk=member.pk))
    if not memberships:
        return _back(request, member, _("Tick the students first."))
    set_status(memberships, Status.DROPPED if dropping else Status.ACTIVE, member)
    messages.success(request, _("Dropped. Their work is kept.") if dropping else _("Restored."))
    return redirect("people", member.course_id)


@course_instructor
@changes_course
def add_to_section(request: SignedInRequest, member: Membership) -> HttpResponse:
    memberships = list(_chosen(request, member))
    if not memberships:
        return _back(request, member, _("Tick the students first."))
    form, back = SectionForm(**submitted(request)), reverse("people", args=[member.course_id])
    if not form.is_valid():
        heading = _("Put %d in a section") % len(memberships)
        return form_page(request, form, heading=heading, submit=_("Save"), back=back)
    with changing(member.course_id) as course:
        if form.cleaned_data["only"]:
            Membership.sections.through.objects.filter(membership__in=memberships).delete()
        [section] = course.sections_named([form.cleaned_data["name"]], by_hand=True).values()
        section.members.add(*memberships)
    messages.success(request, _("They are now in %s.") % section)
    return redirect(back)


@course_instructor
@require_POST
def remove_section(request: SignedInRequest, member: Membership) -> HttpResponse:
    chosen = member.course.sections.filter(pk__in=ids_in(request.POST.getlist("section")))
    for section in chosen:
        audit(member, _("Removed the section %s.") % section)
        section.delete()
    return redirect("people", member.course_id)


@course_instructor
@changes_course
def merge_two(request: SignedInRequest, member: Membership) -> HttpResponse:
    pair = list(_chosen(request, member).filter(role=Role.STUDENT).select_related("user"))
    if len(pair) != 2:
        return _back(request, member, _("Tick the two entries that are one student."))
    kept = ids_in(request.POST.getlist("keep"))
    keep, duplicate = sorted(
        pair, key=lambda membership: (membership.pk not in kept, membership.user is None)
    )
    if keep.pk not in kept:
        return render(request, "rosters/merge.html", {"tab": "people", "pair": [keep, duplicate]})
    with changing(member.course_id):
        # A colleague may have merged them meanwhile.
        if _chosen(request, member).count() != len(pair):
            return _back(request, member, _("Tick the two entries that are one student."))
        audit(member, _("Merged with %s.") % duplicate, students=[keep])
        if Status.ACTIVE in (keep.status, duplicate.status):
            keep.status = Status.ACTIVE
        merge(keep, duplicate)
    messages.success(request, _("Merged."))
    return redirect("person", member.course_id, keep.pk)


@course_staff
@require_POST
def decide_claims(request: SignedInRequest, member: Membership) -> HttpResponse:
    """Each value names the pair that staff saw, so a claim made since is not approved with it."""
    one, refused = request.POST.get("approve"), request.POST.get("refuse")
    shown = set() if one or refused else set(request.POST.getlist("shown"))
    for claim in open_claims(member.course):
        if claim.value == refused:
            refuse(claim.joiner, member)
        elif claim.value == one or (claim.value in shown and not claim.contested):
            approve(claim, member)
    return redirect("people", member.course_id)


@course_staff
@require_POST
@never_cache
def slips(request: SignedInRequest, member: Membership) -> HttpResponse:
    """Print slips for those ticked, or else for everyone who has no account yet."""
    students = member.course.students
    chosen = ids_in(request.POST.getlist("person"))
    wanted = list(students.filter(pk__in=chosen) if chosen else students.filter(user=None))
    if not wanted:
        return _back(request, member, _("Everyone has an account. Tick those who need a new code."))
    return _slips_page(request, member, wanted)


@course_instructor
@never_cache
@changes_course
def blank_slips(request: SignedInRequest, member: Membership) -> HttpResponse:
    form = BlankSlipsForm(**submitted(request))
    if form.is_valid():
        first = member.course.memberships.filter(role=Role.STUDENT).count() + 1
        memberships = Membership.objects.bulk_create(
            Membership(course=member.course, name=_("Participant %03d") % number)
            for number in range(first, first + form.cleaned_data["count"])
        )
        return _slips_page(request, member, memberships)
    return form_page(
        request,
        form,
        heading=_("Slips for a workshop"),
        intro=_("Each slip lets one person in, once. They give their name when they use it."),
        submit=_("Make slips"),
        back=reverse("people", args=[member.course_id]),
    )


def _slips_page(
    request: SignedInRequest, member: Membership, students: list[Membership]
) -> HttpResponse:
    codes = issue_codes(students, member)
    return render(request, "rosters/slips.html", {"tab": "people", "codes": codes})
