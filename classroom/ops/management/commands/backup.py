from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from classroom.lib.encryption import known_keys
from classroom.lib.files import writing_privately
from classroom.ops.backups import write_backup
from classroom.ops.stored_secrets import warn_of_unreadable_factors


class Command(BaseCommand):
    help = "Write everything to one file. The service may be running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", help="where to write, or - for standard output")
        parser.add_argument(
            "--without-key",
            action="store_true",
            help="leave out what decrypts second factors and the LTI key; "
            "a restore then needs this installation's secret key",
        )

    def handle(self, *, file: str, without_key: bool, **options: Any) -> None:
        with writing_privately(file) as opened:
            rows = write_backup(opened, [] if without_key else known_keys())
        warn_of_unreadable_factors()
        self.stderr.write(f"Backed up {rows} rows.", self.style.SUCCESS)
