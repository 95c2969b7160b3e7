"""`batchlab roster`: whom a file would enrol. It needs no database."""

import json
import sys

from django.conf import settings

from classroom.rosters.reading.roster import read_roster
from classroom.rosters.reading.tables import CODE_PAGES, MAX_FILE_SIZE
from simcore.cli.arguments import Parser
from simcore.errors import InputError


def main(argv: list[str]) -> int:
    parser = Parser(prog="batchlab roster", description="Show whom a roster file would enrol.")
    parser.add_argument("file", help="an LMS export, a spreadsheet or a list of addresses")
    parser.add_argument("--json", action="store_true", help="print a JSON list")
    parser.add_argument("--encoding", choices=CODE_PAGES, help="if the file is not Unicode")
    options = parser.parse_args(argv)
    if not settings.configured:
        settings.configure(USE_I18N=False)
    with open(options.file, "rb") as file:
        content = file.read(MAX_FILE_SIZE + 1)
    try:
        roster = read_roster(content, options.encoding or "")
    except InputError as error:
        raise InputError(f"{options.file}: {error}") from None
    if roster.problems:
        raise InputError(f"{options.file}: {'; '.join(roster.problems)}")
    people = [
        {
            "email": person.email.lower(),
            "login": person.login.lower(),
            "name": person.name,
            "student_id": person.student_id,
        }
        for person in roster.people
    ]
    if options.json:
        print(json.dumps(people, indent=2))
    else:
        widths = {key: max(len(person[key]) for person in people) for key in people[0]}
        for person in people:
            print("  ".join(text.ljust(widths[key]) for key, text in person.items()).strip())
    if guess := roster.guessed_code_page:
        print(f"Read as {guess}. If names look wrong, give --encoding.", file=sys.stderr)
    for note in roster.skipped:
        print(f"Skipped {note}", file=sys.stderr)
    if roster.ignored_columns:
        print(f"Ignored columns: {', '.join(roster.ignored_columns)}", file=sys.stderr)
    return 0
