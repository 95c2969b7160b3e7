from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from classroom.ops.backups import write_backup
from classroom.ops.files import writing_privately


class Command(BaseCommand):
    help = "Write everything to one file. The service may be running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", help="where to write, or - for standard output")

    def handle(self, *, file: str, **options: Any) -> None:
        with writing_privately(file) as opened:
            rows = write_backup(opened)
        self.stderr.write(f"Backed up {rows} rows.", self.style.SUCCESS)
