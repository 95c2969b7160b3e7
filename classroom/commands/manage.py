"""`batchlab manage`: Django's commands."""

import os

from django.core.management import execute_from_command_line


def main(argv: list[str]) -> int:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "classroom.settings")
    execute_from_command_line(["batchlab manage", *argv])
    return 0
