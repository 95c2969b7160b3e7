from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from classroom.lib.files import writing_privately
from classroom.ops.personal_data import export_person, find_person


class Command(BaseCommand):
    help = "Write a zip of what is stored about one person."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "name", help="a sign-in name or, for a roster row, its address or login"
        )
        parser.add_argument("file", help="where to write, or - for standard output")

    def handle(self, *, name: str, file: str, **options: Any) -> None:
        person = find_person(name)
        with writing_privately(file) as opened:
            export_person(person, opened)
