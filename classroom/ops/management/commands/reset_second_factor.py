from argparse import ArgumentParser
from typing import Any

from allauth.mfa.models import Authenticator
from django.core.management import BaseCommand, CommandError

from classroom.accounts.models import sign_in_name
from classroom.ops.stored_secrets import unreadable_factors
from classroom.signon.factors import remove_lost_factors


class Command(BaseCommand):
    help = (
        "Remove a person's authenticator app and recovery codes, and end their sessions, "
        "API tokens and invitations."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        whose = parser.add_mutually_exclusive_group(required=True)
        whose.add_argument("name", nargs="?", help="their sign-in name")
        whose.add_argument(
            "--unreadable", action="store_true", help="all that were encrypted under a lost key"
        )

    def handle(self, *, name: str | None, unreadable: bool, **options: Any) -> str:
        named = Authenticator.objects.filter(user__username=sign_in_name(name or ""))
        user_ids = {each.user_id for each in (unreadable_factors() if unreadable else named)}
        if not (user_ids or unreadable):
            raise CommandError(f"no account called {name!r} has a second factor")
        remove_lost_factors(user_ids)
        return f"Removed the second factor of {len(user_ids)} account(s)."
