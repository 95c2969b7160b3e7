from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from classroom.ops.personal_data import delete_person, find_person
from simcore.errors import InputError


class Command(BaseCommand):
    help = "Delete one person's account, places in courses, labs and grades, for good."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "name", help="a sign-in name or, for a roster row, its address or login"
        )
        parser.add_argument(
            "--yes", action="store_true", help="delete, rather than say what would go"
        )

    def handle(self, *, name: str, yes: bool, **options: Any) -> str:
        person = find_person(name)
        if not yes:
            raise InputError(f"this would delete {person}; add --yes to do so")
        delete_person(person)
        return f"Deleted {person}."
