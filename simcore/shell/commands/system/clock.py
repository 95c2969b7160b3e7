"""date and sleep."""

from datetime import UTC, datetime

from simcore.shell.clock import format_time, moment, zone_named
from simcore.shell.command import CommandError, Outcome, Progress, Task, UsageError, Wait
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.commands.support.reading import afford, lines_of
from simcore.shell.commands.support.words import (
    HUGE,
    choice,
    curly,
    need_operands,
    parse_interval,
    shown,
)
from simcore.shell.fs import FsError
from simcore.shell.kernel import Process
from simcore.shell.options import Args
from simcore.units import Millis

DEFAULT_FORMAT = "%a %b %e %H:%M:%S %Z %Y"
_ISO = {
    "hours": "%FT%H%:z", "minutes": "%FT%R%:z", "date": "%F", "seconds": "%FT%T%:z",
    "ns": "%FT%T,%N%:z",
}  # fmt: skip
_RFC_3339 = {"date": "%F", "seconds": "%F %T%:z", "ns": "%F %T.%N%:z"}


def _format(args: Args) -> str:
    need_operands(args.operands, 0, 1)
    if args.operands:
        word = args.operands[0]
        if word.startswith("+"):
            return word[1:]
        if "date" in args:
            raise UsageError(
                f"the argument {curly(word)} lacks a leading '+';\n"
                "when using an option to specify date(s), any non-option\n"
                "argument must be a format string beginning with '+'"
            )
        raise CommandError(f"invalid date {curly(word)}")
    if "iso-8601" in args:
        return _ISO[choice(args["iso-8601"] or "date", "--iso-8601", tuple(_ISO))]
    if "rfc-3339" in args:
        return _RFC_3339[choice(args["rfc-3339"], "--rfc-3339", tuple(_RFC_3339))]
    return "%a, %d %b %Y %T %z" if "rfc-email" in args else DEFAULT_FORMAT


def _chosen_time(proc: Process, args: Args, text: str | None) -> datetime:
    zone = UTC if "utc" in args else zone_named(proc.env.get("TZ", ""))
    if "reference" in args:
        try:
            return moment(proc.files.stat(args["reference"]).mtime, zone)
        except FsError as error:
            raise CommandError(f"{shown(args['reference'])}: {error}") from None
    if text is None:
        return moment(proc.now, zone)
    from simcore.shell.commands.support.date_input import parse_date

    when = parse_date(text, moment(proc.now, zone))
    if when is None:
        raise CommandError(f"invalid date {curly(text)}")
    return when


@command(
    "date",
    "print the cluster's date and time",
    usage="[OPTION]... [+FORMAT]",
    manual="In FORMAT: %Y year, %m month, %d day, %H hour, %M minute, %S second, %F the date, "
    "%T the time, %s seconds since 1970, %N nanoseconds, %a and %b the names of day and month, "
    "%j the day of the year.",
    operands=(),
    options=options("""
        -d --date=TEXT  another time: 2025-03-01, @1700000000, tomorrow, "2 hours ago"
        -f --file=FILE  the time on each line of that file
        -r --reference=FILE  when that file last changed
        -u --utc --universal  in UTC, whatever TZ says
        -I --iso-8601[=UNIT]  ISO 8601, down to the date, hours, minutes or seconds
        -R --rfc-email  as in an e-mail header
        --rfc-3339=UNIT  RFC 3339, down to the date, seconds or ns
        -s --set=TEXT
    """),
)
def date(proc: Process, args: Args) -> int:
    if "set" in args:
        raise CommandError("cannot set date: Operation not permitted")
    pattern = _format(args)
    for text in (
        lines_of(proc, proc.read_all(args["file"]), 60) if "file" in args else [args.get("date")]
    ):
        afford(proc, len(pattern) * 200)
        proc.print(format_time(pattern, _chosen_time(proc, args, text)))
    return 0


class Sleep(Task, tag="sleep"):
    until: Millis

    def step(self, proc: Process) -> Progress:
        return 0 if proc.now >= self.until else Wait(until=self.until)


@command(
    "sleep",
    "wait for a length of simulated time",
    usage="NUMBER[s|m|h|d]...",
    manual="Typed alone at the prompt, it skips the clock ahead.",
    operands=(),
)
def sleep(proc: Process, args: Args) -> Outcome:
    need_operands(args.operands, 1)
    until = proc.now
    for word in args.operands:
        interval = parse_interval(word)
        if interval is None:
            raise UsageError(f"invalid time interval {curly(word)}")
        until += interval
    return Sleep(min(until, HUGE))
