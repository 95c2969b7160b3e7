"""The ways into a course. They are public: the link or code is the credential."""

from allauth.core import ratelimit
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from classroom.accounts.access import public
from classroom.accounts.forms import NewAccountForm
from classroom.accounts.limits import within_limit
from classroom.accounts.models import User
from classroom.accounts.signup import SpentError, account_form, admit, dead_link
from classroom.background.tasks import in_background
from classroom.courses.access import membership_in
from classroom.courses.models import Course, JoinLink, Membership, Role
from classroom.courses.pages import submitted
from classroom.grading.agenda import agendas
from classroom.rosters import codes, joining
from classroom.rosters.forms import AddressForm, ClaimForm, CodeForm


def _arrive(user_id: int, course: Course) -> HttpResponse:
    member = membership_in(user_id, course.pk)
    if member is None:
        return redirect("home")
    first = None if member.is_staff else agendas([member])[0].first_lab
    return redirect("lab", course.pk, first.pk) if first else redirect(course)


def _own_membership(request: HttpRequest, course: Course) -> Membership | None:
    user = request.user
    return user.memberships.filter(course=course).first() if user.is_authenticated else None


def _too_many(request: HttpRequest, action: str, key: str | None = None) -> HttpResponse | None:
    return None if within_limit(request, action, key) else ratelimit.respond_429(request)


@public
@never_cache
def join(request: HttpRequest, token: str) -> HttpResponse:
    link = JoinLink.objects.filter(token=token).select_related("course").first()
    if link is None:
        return dead_link(request)
    membership = _own_membership(request, link.course)
    is_active = membership is not None and membership.status == Membership.Status.ACTIVE
    if (
        membership
        and membership.user_id
        and (link.role == Role.STUDENT or (is_active and membership.is_staff))
    ):
        if membership.status == Membership.Status.DROPPED:
            messages.warning(request, _("You were dropped from this course. Ask its staff."))
        return _arrive(membership.user_id, link.course)
    if not link.is_usable:
        return dead_link(request)
    proven = ""
    if link.domain:
        proven = joining.proven_address(link, request.GET.get("proof", ""), request.user.pk)
        if settings.EMAIL_HOST and not proven:
            return _ask_for_address(request, link)
    return _enrol(request, link, proven)


def _ask_for_address(request: HttpRequest, link: JoinLink) -> HttpResponse:
    form = AddressForm(link.domain, **submitted(request))
    if form.is_valid():
        address = form.cleaned_data["claimed"]
        if refusal := _too_many(request, "join_mail", address):
            return refusal
        in_background(joining.mail_proof, link.pk, address)
    return render(request, "rosters/confirm_address.html", {"course": link.course, "form": form})


def _enrol(request: HttpRequest, link: JoinLink, proven: str) -> HttpResponse:
    form = account_form(request, email=proven)
    claim: AddressForm | ClaimForm | None = None
    if link.domain and not proven:
        claim = AddressForm(link.domain, **submitted(request))
    elif (
        link.role == Role.STUDENT and not proven and link.course.students.filter(on_roster=True)[:1]
    ):
        claim = ClaimForm(**submitted(request))
    if request.method == "POST" and (claim is None or claim.is_valid()):
        if refusal := _too_many(request, "join"):
            return refusal
        claimed = claim.cleaned_data["claimed"] if claim else ""
        try:
            user = admit(
                request,
                form,
                lambda user: joining.enrol(link, user, claimed=claimed, proven=proven),
            )
        except SpentError:
            return dead_link(request)
        if user:
            return _arrive(user.pk, link.course)
    context = {"course": link.course, "link": link, "form": form, "claim": claim}
    return render(request, "rosters/join.html", context)


@public
def enter_code(request: HttpRequest) -> HttpResponse:
    if request.method == "POST" and (refusal := _too_many(request, "join")):
        return refusal
    form = CodeForm(**submitted(request))
    if form.is_valid():
        return redirect("use_code", form.cleaned_data["code"])
    return render(request, "rosters/enter_code.html", {"form": form})


@public
@never_cache
def use_code(request: HttpRequest, typed: str) -> HttpResponse:
    if refusal := _too_many(request, "join"):
        return refusal
    code = codes.find_code(typed)
    if code is None:
        return dead_link(request)
    membership = code.membership
    own = _own_membership(request, membership.course)
    initial = {"name": membership.name} if membership.on_roster or membership.user_id else {}
    form = account_form(request, **initial)
    if own and not codes.can_absorb(own, membership):
        form = NewAccountForm(**submitted(request), initial=initial)

    def hand_over(user: User) -> None:
        codes.hand_over(membership, user)

    try:
        user = None
        if request.method == "POST":
            user = admit(request, form, hand_over, prepare=lambda: codes.spend(code))
    except SpentError:
        return dead_link(request)
    if user:
        return _arrive(user.pk, membership.course)
    context = {"course": membership.course, "membership": membership, "form": form}
    return render(request, "rosters/join.html", context)
