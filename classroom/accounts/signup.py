"""Redeeming an invitation, a join link or a code, for the visitor's account or a new one."""

from collections.abc import Callable

from django.conf import settings
from django.contrib.auth import login
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from classroom.accounts.allauth_internals import record_authentication
from classroom.accounts.forms import NewAccountForm
from classroom.accounts.models import User


class SpentError(Exception):
    """Someone else used the one-time link or code first."""


def account_form(request: HttpRequest, **initial: str) -> NewAccountForm | None:
    """The form that makes an account, or None for a visitor who is signed in."""
    if request.user.is_authenticated:
        return None
    return NewAccountForm(request.POST if request.method == "POST" else None, initial=initial)


def admit(
    request: HttpRequest,
    form: NewAccountForm | None,
    grant: Callable[[User], object],
    *,
    prepare: Callable[[], object] = lambda: None,
) -> User | None:
    """Atomically call `prepare`, make the account and call `grant`. A bad form gives None."""
    if form is None:
        assert request.user.is_authenticated
        with transaction.atomic():
            prepare()
            grant(request.user)
        return request.user
    if not form.is_valid():
        return None
    user = form.build()
    with transaction.atomic():
        prepare()
        if not form.store(user):
            transaction.set_rollback(True)
            return None
        grant(user)
    sign_in(request, user)
    # So that setting up a second factor does not ask for the password that was just chosen.
    record_authentication(request, user, "password")
    return user


def sign_in(request: HttpRequest, user: User) -> None:
    login(request, user, backend=settings.AUTHENTICATION_BACKENDS[0])


def dead_link(request: HttpRequest) -> HttpResponse:
    return render(request, "accounts/dead_link.html", status=404)
