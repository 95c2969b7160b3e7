"""Whose a session or an SSH key is, for code that has no request."""

from collections.abc import Collection
from functools import lru_cache
from typing import Any

from django.conf import settings
from django.contrib.auth import HASH_SESSION_KEY, SESSION_KEY
from django.contrib.sessions.models import Session
from django.utils import timezone
from django.utils.crypto import constant_time_compare

from classroom.accounts.models import DEMO_PREFIX, SshKey, User
from classroom.signon.gate import cleared, factors_of

MOST_REMEMBERED = 5000


def signed_in_users(session_keys: Collection[str]) -> dict[str, int]:
    """User ids by session key. Like Django's own check, this fails once a password has changed."""
    keys = [key for key in session_keys if key.isalnum()]
    live = Session.objects.filter(pk__in=keys, expire_date__gt=timezone.now())
    rows = live.values_list("pk", "session_data")
    sessions = cleared({key: data for key, text in rows if SESSION_KEY in (data := _decoded(text))})
    user_ids = {key: int(data[SESSION_KEY]) for key, data in sessions.items()}
    active = User.objects.filter(pk__in=user_ids.values(), is_active=True)
    hashes = {pk: _auth_hash(password) for pk, password in active.values_list("pk", "password")}
    return {
        key: pk
        for key, pk in user_ids.items()
        if pk in hashes
        and constant_time_compare(sessions[key].get(HASH_SESSION_KEY, ""), hashes[pk])
    }


# Every open socket is checked again and again, and these two depend only on their text.
@lru_cache(maxsize=MOST_REMEMBERED)
def _decoded(session_data: str) -> dict[str, Any]:
    return Session(session_data=session_data).get_decoded()


@lru_cache(maxsize=MOST_REMEMBERED)
def _auth_hash(password: str) -> str:
    return User(password=password).get_session_auth_hash()


def key_holders(fingerprints: Collection[str]) -> dict[str, list[int]]:
    """User ids by fingerprint. A key was added behind the second factor, and stands in for it."""
    keys = SshKey.objects.filter(fingerprint__in=fingerprints, user__is_active=True)
    if not settings.DEMO:
        keys = keys.exclude(user__username__startswith=DEMO_PREFIX)
    rows = list(keys.values_list("fingerprint", "user"))
    factors = factors_of({user_id for _, user_id in rows})
    holders: dict[str, list[int]] = {}
    for fingerprint, user_id in rows:
        if user_id in factors and not factors[user_id].is_missing:
            holders.setdefault(fingerprint, []).append(user_id)
    return holders
