"""Whose a session or an SSH key is, for code that has no request."""

from collections.abc import Collection

from django.conf import settings
from django.contrib.auth import HASH_SESSION_KEY, SESSION_KEY
from django.contrib.sessions.models import Session
from django.utils import timezone
from django.utils.crypto import constant_time_compare

from classroom.accounts.models import DEMO_PREFIX, SshKey, User
from classroom.signon.gate import cleared, factors_of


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
