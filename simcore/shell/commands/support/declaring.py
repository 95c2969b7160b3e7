"""Declaring an everyday command, with the real tool's options that it lacks."""

from collections.abc import Callable
from typing import Any

from simcore.shell.command import Command, CommandError, Outcome, Run, declare
from simcore.shell.kernel import Process
from simcore.shell.options import Args, Option

_LACKING = "lacking:"


def options(table: str) -> list[Option]:
    """One option a line: its spellings, two spaces or more, and its help if it is listed.

    A line that starts with "lacking:" names real options that are refused.
    """
    found = []
    for line in map(str.strip, table.strip().splitlines()):
        if line.startswith(_LACKING):
            for spelling in line.split()[1:]:
                found.append(Option(f"{spelling}[{'=' * spelling.startswith('--')}VALUE]"))
                found[-1].key = _LACKING + spelling
        else:
            spec, _, meaning = line.partition("  ")
            found.append(Option(spec, meaning.strip()))
    return found


def supported(args: Args) -> Args:
    """Refuse a lacking option by name, so that the student does not take it for a typo."""
    for key, _ in args.options:
        if key.startswith(_LACKING):
            spelling = key.removeprefix(_LACKING)
            raise CommandError(f"the simulator does not support the option '{spelling}'", 2)
    return args


def command(name: str, summary: str, **details: Any) -> Callable[[Run], Run]:
    """As the shell's `command`, but it also refuses lacking options and answers --version."""
    version = details.pop("version", f"{name} (batchlab simulator)")

    def register(run: Run) -> Run:
        def checked(proc: Process, args: Args) -> Outcome:
            if details.get("raw") and args.operands == ["--version"]:
                proc.print(version)
                return 0
            return run(proc, supported(args))

        declare(Command(name, summary, checked, version=version, **details), run.__module__)
        return run

    return register
