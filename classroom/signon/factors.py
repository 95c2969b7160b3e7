"""Removing a second factor."""

from collections.abc import Collection

from allauth.mfa.models import Authenticator
from django.db import transaction
from django.http import HttpRequest

from classroom.accounts.models import User
from classroom.accounts.revocation import end_sessions, revoke_credentials


@transaction.atomic
def remove_lost_factors(user_ids: Collection[int]) -> None:
    """Remove the app and the recovery codes, and end whatever their finder may have opened."""
    Authenticator.objects.filter(user__in=user_ids).delete()
    end_sessions(user_ids)
    revoke_credentials(user_ids)


def on_removed_by_owner(request: HttpRequest, user: User, **_: object) -> None:
    end_sessions([user.pk], keep=request.session.session_key)
