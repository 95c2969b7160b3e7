"""Each user's scrontab, as it is stored, and how its text is read."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from msgspec import Struct

from simcore.cluster.crontab import FieldError, next_time
from simcore.slurm.errors import RejectedError
from simcore.slurm.launch.directives import apply_words, split_words
from simcore.slurm.launch.options import Options
from simcore.units import Millis

_VARIABLE = re.compile(r"([A-Za-z_]\w*)\s*=\s*(.*)", re.ASCII)
_USE = re.compile(r"\$(\w+)", re.ASCII)
_DAY_NAMES = re.compile(r"[a-z][,-]", re.IGNORECASE)  # Slurm takes no list or range of them
_LONGEST_VALUE = 1024
_BROKEN = "something is broken"


class Crontab(Struct, frozen=True):
    text: str
    jobs: dict[int, tuple[int, int]]  # the first and last line of each job's entry, from 1


class Crontabs(Struct):
    by_user: dict[str, Crontab] = {}


class Entry(NamedTuple):
    first_line: int
    last_line: int
    times: str
    command: str
    options: Options
    directives: list[str]  # its #SCRON lines


def _faulty(*causes: str) -> RejectedError:
    return RejectedError(*causes, after="There are errors in your crontab.")


def _options(options: Options, line: str, number: int) -> Options:
    words = split_words(line.removeprefix("#SCRON"), f"line {number}")
    with suppress(RejectedError):
        if "array" not in (options := apply_words(options, words)):
            return options
    raise _faulty(f"Invalid option found in #SCRON line: {' '.join(words)}")


def _timed_command(line: str, now: Millis) -> tuple[str, str]:
    count = 1 if line.startswith("@") else 5
    words = line.split(maxsplit=count)
    times = " ".join(words[:count])
    try:
        next_time(times, now)
    except ValueError as error:
        cause = "invalid @ line" if count == 1 else str(error) * isinstance(error, FieldError)
        raise _faulty(*filter(None, [cause]), _BROKEN) from None
    if len(words) <= count or _DAY_NAMES.search(words[count - 1]):
        raise _faulty(_BROKEN)
    return times, words[count]


def read_entries(text: str, now: Millis) -> Iterator[Entry]:
    """#SCRON lines apply to the next entry alone, and variables are filled into all later ones."""
    options: Options = {}
    variables: dict[str, str] = {}
    directives: list[str] = []
    first = 0
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if line.startswith("#SCRON"):
            options, first = _options(options, line, number), first or number
            directives.append(line)
        elif variable := _VARIABLE.fullmatch(line):
            variables[variable[1]] = variable[2].strip("\"'")
        elif line and not line.startswith("#"):
            times, command = _timed_command(line, now)
            command = _USE.sub(lambda use: variables.get(use[1], use[0])[:_LONGEST_VALUE], command)
            yield Entry(first or number, number, times, command, options, directives)
            options, directives, first = {}, [], 0
