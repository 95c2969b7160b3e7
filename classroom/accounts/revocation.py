"""Ending the access that an account has already been given."""

from collections.abc import Collection

from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.dispatch import Signal

from classroom.accounts.models import Invitation, SshKey, User

# Sent with `user_ids`. Apps that issue credentials, such as API tokens, delete these users' own.
credentials_revoked = Signal()


def revoke_credentials(user_ids: Collection[int]) -> None:
    """Whoever had got into these accounts may have made invitations, SSH keys or API tokens."""
    Invitation.objects.filter(created_by__in=user_ids, used_at=None).delete()
    SshKey.objects.filter(user__in=user_ids).delete()
    credentials_revoked.send(User, user_ids=user_ids)


def end_sessions(user_ids: Collection[int], *, keep: str | None = None) -> None:
    """Django has no index from users to sessions, so this reads them all."""
    wanted = set(map(str, user_ids))
    sessions = Session.objects.exclude(pk=keep).iterator()
    theirs = [each.pk for each in sessions if each.get_decoded().get(SESSION_KEY) in wanted]
    Session.objects.filter(pk__in=theirs).delete()


def before_user_saved(instance: User, **_: object) -> None:
    """Django itself ends the other sessions when the password changes."""
    if stored := User.objects.filter(pk=instance.pk).first():
        is_closing = stored.is_active and not instance.is_active
        if is_closing:
            end_sessions([stored.pk])
        if is_closing or stored.password != instance.password:
            revoke_credentials([stored.pk])
