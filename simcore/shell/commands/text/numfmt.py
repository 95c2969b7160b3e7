"""numfmt."""

import math
import re

from simcore.shell.command import CommandError
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.commands.support.printing import only_prints, piped_unless_given
from simcore.shell.commands.support.reading import lines_of
from simcore.shell.commands.support.words import choice, count, curly, human_size
from simcore.shell.kernel import Process
from simcore.shell.options import Args

_UNITS = ("none", "auto", "si", "iec", "iec-i")
_NUMBER = re.compile(r"(-?)([0-9]{1,19}(?:\.[0-9]{1,9})?)([KMGTPE]?)(i?)")


def _convert(args: Args, word: str) -> str:
    source, target = (choice(args.get(key) or "none", f"--{key}", _UNITS) for key in ("from", "to"))
    found = _NUMBER.fullmatch(word.removesuffix(args.get("suffix") or ""))
    if not found:
        raise CommandError(f"invalid number: {curly(word)}", 2)
    if found[3] and source == "none":
        raise CommandError(f"rejecting suffix in input: {curly(word)} (consider using --from)", 2)
    base = 1024 if source.startswith("iec") or found[4] else 1000
    value = float(found[2]) * base ** " KMGTPE".index(found[3] or " ")
    size = math.ceil(value * count(args.get("from-unit") or "1", "unit size", 1))
    size = -(-size // count(args.get("to-unit") or "1", "unit size", 1))
    text = (
        str(size)
        if target == "none"
        else human_size(size, 1000 if target == "si" else 1024).upper()
    )
    return (
        found[1]
        + text
        + "i" * (target == "iec-i" and text[-1].isalpha())
        + (args.get("suffix") or "")
    )


@command(
    "numfmt",
    "turn numbers into sizes such as 1.5G, and back",
    usage="[OPTION]... [NUMBER]...",
    operands=(),
    options=options("""
        --to=UNIT  print sizes: iec counts in 1024s, si in 1000s
        --from=UNIT  read sizes
        --from-unit=N  the numbers count units of this size
        --to-unit=N  print in units of this size
        --suffix=TEXT  end each with this
        --field=N  convert this field of each line, not the first
        lacking: -d --delimiter --format --padding --round --header --grouping --invalid
    """),
)
@only_prints(piped_unless_given)
def numfmt(proc: Process, args: Args) -> int:
    field = count(args.get("field") or "1", "field value", 1)
    for line in args.operands or lines_of(proc, proc.read_all(), 20):
        words = line.split()
        words[field - 1 : field] = [_convert(args, word) for word in words[field - 1 : field]]
        proc.print(*words)
    return 0
