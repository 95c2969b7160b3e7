from typing import Any

from allauth.mfa.models import Authenticator
from django.core.management.base import BaseCommand, CommandError, CommandParser

from classroom.accounts.models import sign_in_name


class Command(BaseCommand):
    help = "Remove a person's authenticator app and recovery codes, so that they can set up anew."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", help="their sign-in name")

    def handle(self, *args: Any, name: str, **options: Any) -> None:
        if not Authenticator.objects.filter(user__username=sign_in_name(name)).delete()[0]:
            raise CommandError(f"no account called {name!r} has a second factor")
        self.stdout.write("Removed.")
