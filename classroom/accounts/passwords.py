"""Checking a password, within rate limits that a guesser cannot use up for the account's owner."""

import logging

from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.utils.translation import gettext as _

from classroom.accounts.allauth_internals import RateLimitUsage, filter_users_by_email, get_ip
from classroom.accounts.browsers import known_browser_token
from classroom.accounts.limits import consume_all
from classroom.accounts.models import User, sign_in_name

logger = logging.getLogger(__name__)


def authenticate(request: HttpRequest, name: str, password: str) -> User | None:
    # Several accounts can match: a name may look like an address, and unverified ones are shared.
    by_address = filter_users_by_email(name, prefer_verified=True, for_login=True)
    accounts = [*dict.fromkeys([*by_address, *User.objects.filter(username=sign_in_name(name))])]
    was_limited = False
    # An unknown name takes the same time and meets the same limits, so it cannot be told apart.
    for user in accounts or [User(username=name)]:
        if (failure := _count_failure(request, user)) is None:
            was_limited = True
        elif user.check_password(password):
            failure.rollback()
            return user
        else:
            logger.warning("Wrong password for account %s from %s", user.pk, get_ip(request))
    if was_limited:
        text = _("Too many failed sign-ins. Wait 5 minutes, or use a browser that you used before.")
        raise ValidationError(text)
    return None


def _count_failure(request: HttpRequest, user: User) -> RateLimitUsage | None:
    """Count the password as wrong before it is checked, so that parallel guesses are counted too.

    Returns what to roll back if the password turns out right, or None if a limit is reached.
    """
    # The hash is part of the key, so a new password lifts a lock-out.
    account = f"account {user.pk} {user.password}" if user.pk else f"name {user.username}"
    allowances = [
        {
            "wrong_password_for_account_from_address": f"{account} {get_ip(request)}",
            "wrong_password_for_account": account,
            "wrong_password_from_address": "",
            "sign_in_from_address": "",
        }
    ]
    if token := known_browser_token(request, user):
        own = {"wrong_password_in_known_browser": token, "sign_in_in_known_browser": account}
        allowances.insert(0, own)
    for limits in allowances:
        if consumed := consume_all(request, limits):
            # The last limit of each allowance counts right passwords too.
            return RateLimitUsage(consumed.usage[:-1])
    return None
