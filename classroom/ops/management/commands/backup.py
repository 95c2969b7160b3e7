import os
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand

from classroom.lib.encryption import known_keys
from classroom.lib.files import writing_privately
from classroom.ops.backups import write_backup
from classroom.ops.stored_secrets import warn_of_unreadable_factors


class Command(BaseCommand):
    help = "Write the whole database to one file. The service may be running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", help="where to write, or - for standard output")
        key = parser.add_mutually_exclusive_group()
        key.add_argument(
            "--with-key",
            action="store_true",
            help="include the key that decrypts second factors and the LTI key",
        )
        key.add_argument("--without-key", action="store_true", help="leave it out (the default)")

    def handle(self, *, file: str, with_key: bool, **options: Any) -> None:
        with writing_privately(file) as opened:
            rows = write_backup(opened, known_keys() if with_key else [])
        warn_of_unreadable_factors()
        self.stderr.write(f"Backed up {rows} rows.", self.style.SUCCESS)
        if not with_key:
            variable = "BATCHLAB_SECRET_KEY"
            source = variable if os.environ.get(variable) else settings.DATA_DIR / "secret-key"
            self.stderr.write(
                f"The backup does not hold the secret key. Keep a copy of {source} apart from your "
                "backups, such as in a password manager. Without it a restore still works, but "
                "everyone must set up their second factor again.",
                self.style.WARNING,
            )
