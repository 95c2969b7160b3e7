"""Accounts for people who sign in through the campus or an LMS."""

import re
import secrets

from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _

from classroom.accounts.models import DEMO_PREFIX, NAME_VALIDATORS, User, sign_in_name


def plain_name(name: str) -> str:
    """A name from another service, as our own forms would accept it."""
    return " ".join(re.sub(NAME_VALIDATORS[0].regex, " ", name).split())[:150]


def new_account(name: str) -> User:
    """Make an account with no password. If its sign-in name is taken, add a number."""
    name = plain_name(name) or _("Unnamed")
    # A name with an @ could collide with the e-mail address that someone else signs in with.
    wanted = sign_in_name(name).replace(DEMO_PREFIX, "demo ").replace("@", " ")[:130]
    user = User(username=wanted, name=name)
    user.set_unusable_password()
    try:
        with transaction.atomic():
            user.save()
    except IntegrityError:
        user.username = f"{wanted} {secrets.randbelow(10**9)}"
        user.save()
    return user
