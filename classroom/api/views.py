"""The pages around the API: its reference, and a course's tokens."""

from datetime import timedelta

from django import forms
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from classroom.accounts.access import public
from classroom.api import openapi, reference
from classroom.api.models import Token
from classroom.courses.access import SignedInRequest, course_staff, works_when_archived
from classroom.courses.actions import audit
from classroom.courses.models import Membership
from classroom.courses.pages import submitted


class TokenForm(forms.ModelForm):  # type: ignore[type-arg]
    days = forms.IntegerField(label=_("Lasts, in days"), min_value=1, max_value=366, initial=180)
    field_order = ["name", "days"]

    class Meta:
        model = Token
        fields = ["name", "writes"]


@public
@require_safe
def api_document(request: HttpRequest) -> HttpResponse:
    return JsonResponse(openapi.document())


@public
@require_safe
def api_reference(request: HttpRequest) -> HttpResponse:
    context = {
        "server": openapi.document()["servers"][0]["url"],
        "operations": list(reference.operations()),
        "shapes": reference.shapes(),
    }
    return render(request, "api/reference.html", context)


def _revocable(member: Membership) -> QuerySet[Token]:
    tokens = Token.live().filter(course=member.course).select_related("user")
    return tokens if member.is_instructor else tokens.filter(user=member.user)


@course_staff
@works_when_archived
@never_cache
def tokens(request: SignedInRequest, member: Membership) -> HttpResponse:
    new = Token(user=request.user, course=member.course)
    form, secret = TokenForm(**submitted(request), instance=new), None
    if form.is_valid():
        with transaction.atomic():
            secret = new.issue(timedelta(days=form.cleaned_data["days"]))
            audit(member, _("Made the API token “%s”.") % new)
        form = TokenForm()
    context = {"form": form, "secret": secret, "tokens": _revocable(member)}
    return render(request, "api/tokens.html", context)


@course_staff
@works_when_archived
@require_POST
def revoke_token(request: SignedInRequest, member: Membership, token_id: int) -> HttpResponse:
    token = get_object_or_404(_revocable(member), pk=token_id)
    with transaction.atomic():
        audit(member, _("Revoked the API token “%s”.") % token)
        token.delete()
    return redirect("api_tokens", member.course_id)
