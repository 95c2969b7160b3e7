from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from classroom.lib.files import reading
from classroom.ops.backups import restore_backup


class Command(BaseCommand):
    help = (
        "Fill an empty database, SQLite or PostgreSQL, from a backup of this or an older release."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", help="the backup, or - for standard input")

    def handle(self, *, file: str, **options: Any) -> str:
        with reading(file) as opened:
            return f"Restored {restore_backup(opened)} rows."
