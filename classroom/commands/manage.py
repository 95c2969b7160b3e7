"""`batchlab manage`: Django's commands, and those of `classroom/ops`."""

import os

from django.core.management import execute_from_command_line
from django.db import OperationalError, ProgrammingError

from simcore.cli.arguments import Parser
from simcore.errors import InputError


def main(argv: list[str]) -> int:
    parser = Parser(prog="batchlab manage", add_help=False, allow_abbrev=False)
    parser.add_argument("--data", metavar="DIR")
    options, command = parser.parse_known_args(argv)
    if options.data:
        os.environ["BATCHLAB_DATA"] = options.data
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "classroom.settings")
    try:
        execute_from_command_line(["batchlab manage", *command])
    except (OperationalError, ProgrammingError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"{cause}; check DATABASE_URL, and --data or BATCHLAB_DATA") from None
    return 0
