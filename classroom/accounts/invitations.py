"""One-time links that make administrators and instructors."""

import secrets
from datetime import timedelta

from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils import timezone

from classroom.accounts.models import Invitation, User
from classroom.accounts.signup import SpentError
from classroom.lib.encryption import token_digest

LIFETIME = timedelta(days=14)


def open_invitations() -> QuerySet[Invitation]:
    """An invitation holds while its maker is an administrator, or the site has none yet."""
    administrators = User.objects.administrators()
    makers = Q(created_by__in=administrators) if administrators.exists() else Q(created_by=None)
    return Invitation.objects.filter(makers, used_at=None, expires_at__gt=timezone.now())


def find_invitation(token: str) -> Invitation | None:
    return open_invitations().filter(digest=token_digest(token)).first()


def invite(grants: str, *, note: str = "", by: User | None = None) -> str:
    """Return the link's path. Only its digest is kept, so it cannot be shown again."""
    token = secrets.token_urlsafe(24)
    Invitation.objects.create(
        digest=token_digest(token),
        grants=grants,
        note=note,
        created_by=by,
        expires_at=timezone.now() + LIFETIME,
    )
    return reverse("invitation", args=[token])


def first_administrator_link() -> str | None:
    """A new link at each start, until the site has an administrator."""
    if User.objects.administrators().exists():
        return None
    return invite(Invitation.Grants.ADMINISTRATOR)


def accept(invitation: Invitation, user: User) -> None:
    if not open_invitations().filter(pk=invitation.pk).update(used_at=timezone.now()):
        raise SpentError
    user.can_teach = True
    if invitation.grants == Invitation.Grants.ADMINISTRATOR:
        user.is_staff = user.is_superuser = True
        # Links from earlier starts are still in the logs.
        Invitation.objects.filter(created_by=None, used_at=None).delete()
    user.save()
