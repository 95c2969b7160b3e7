"""Whose a session is, for code that has its key and no request."""

from collections.abc import Collection

from django.contrib.auth import HASH_SESSION_KEY, SESSION_KEY
from django.contrib.sessions.models import Session
from django.utils import timezone
from django.utils.crypto import constant_time_compare

from classroom.accounts.models import User
from classroom.signon.gate import cleared


def signed_in_users(session_keys: Collection[str]) -> dict[str, int]:
    """User ids by session key. Like Django's own check, this fails once a password has changed."""
    keys = [key for key in session_keys if key.isalnum()]
    live = Session.objects.filter(pk__in=keys, expire_date__gt=timezone.now())
    sessions = {each.pk: data for each in live if SESSION_KEY in (data := each.get_decoded())}
    sessions = cleared(sessions)
    active = User.objects.filter(is_active=True).only("password")
    users = active.in_bulk({int(data[SESSION_KEY]) for data in sessions.values()})
    return {
        key: user.pk
        for key, data in sessions.items()
        if (user := users.get(int(data[SESSION_KEY])))
        and constant_time_compare(data.get(HASH_SESSION_KEY, ""), user.get_session_auth_hash())
    }
