"""Links that sign a demo user in. They work only while the site runs with --demo."""

from django.conf import settings
from django.core.signing import BadSignature, Signer
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from classroom.accounts.access import public
from classroom.accounts.models import User
from classroom.accounts.signup import sign_in

SALT = "demo sign-in"


def demo_link(user: User, destination: str) -> str:
    return reverse("demo_sign_in", args=[Signer(salt=SALT).sign_object([user.pk, destination])])


@public
def demo_sign_in(request: HttpRequest, token: str) -> HttpResponse:
    if not settings.DEMO:
        raise Http404
    try:
        user_id, destination = Signer(salt=SALT).unsign_object(token)
    except BadSignature:
        raise Http404 from None
    sign_in(request, get_object_or_404(User, pk=user_id, is_active=True))
    return redirect(destination)
