from allauth.account import views as allauth_views
from django.conf import settings
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from classroom.accounts.access import SignedInRequest, public, site_admin
from classroom.accounts.forms import InvitationForm
from classroom.accounts.invitations import accept, find_invitation, invite, open_invitations
from classroom.accounts.models import User
from classroom.accounts.signup import SpentError, account_form, admit, dead_link


@public
@never_cache
def invitation(request: HttpRequest, token: str) -> HttpResponse:
    found = find_invitation(token)
    if found is None:
        return dead_link(request)
    form = account_form(request)
    try:
        if request.method == "POST" and admit(request, form, lambda user: accept(found, user)):
            return redirect("site_people" if found.grants == found.Grants.ADMINISTRATOR else "home")
    except SpentError:
        return dead_link(request)
    return render(request, "accounts/invitation.html", {"invitation": found, "form": form})


@site_admin
@never_cache
def site_people(request: SignedInRequest) -> HttpResponse:
    form = InvitationForm(request.POST or None)
    link = None
    if form.is_valid():
        link = settings.PUBLIC_URL + invite(**form.cleaned_data, by=request.user)
        form = InvitationForm()
    teachers = User.objects.filter(Q(can_teach=True) | Q(is_superuser=True), is_active=True)
    context = {
        "form": form,
        "link": link,
        "invitations": open_invitations().order_by("-pk"),
        "teachers": teachers.order_by("username"),
    }
    return render(request, "accounts/site_people.html", context)


@site_admin
@require_POST
def revoke_invitation(request: SignedInRequest, invitation_id: int) -> HttpResponse:
    open_invitations().filter(pk=invitation_id).delete()
    return redirect("site_people")


@public
def forgot_password(request: HttpRequest) -> HttpResponse:
    if not settings.EMAIL_HOST:
        return render(request, "accounts/no_mail.html")
    response: HttpResponse = allauth_views.password_reset(request)
    return response
