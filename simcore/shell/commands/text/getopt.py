"""getopt, with which scripts parse their own long options."""

import re

from simcore.shell.command import UsageError
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.kernel import Process
from simcore.shell.options import Args, Option, OptionError, OptionParser

_OPTIONS = options("""
    -o --options=LETTERS  the short options; a colon follows one that takes a value
    -l --longoptions=NAMES  the long options, with commas between and colons likewise
    -n --name=NAME  what to call the script in complaints
    -q --quiet  do not complain
    -u --unquoted  do not quote the words
    -T --test  exit with status 4, to show that long options are supported
""")


@command(
    "getopt",
    "put a script's options in a regular order",
    usage="[OPTION]... -- WORD...",
    options=_OPTIONS,
    in_order=True,
    usage_status=2,
)
def getopt(proc: Process, args: Args) -> int:
    if "test" in args:
        return 4
    letters, words = args.get("options"), args.operands
    if letters is None:
        if not words:
            raise UsageError("missing optstring argument")
        letters, *words = words
    names = ",".join(args.all("longoptions"))
    declared = [
        *(_declare(f"-{name}", colons) for name, colons in re.findall(r"(\w)(:*)", letters)),
        *(_declare(f"--{name}", colons) for name, colons in re.findall(r"(\w[\w-]*)(:*)", names)),
    ]
    try:
        parsed = OptionParser(declared, in_order=letters.startswith("+")).parse(words)
    except OptionError as error:
        if "quiet" not in args:
            proc.write(f"{args.get('name') or 'getopt'}: {error}\n", 2)
        proc.print(" --")
        return 1
    by_key = {option.key: option for option in declared}

    def quoted(word: str) -> str:
        plain = "unquoted" in args or not args.options
        return word if plain else "'" + word.replace("'", "'\\''") + "'"

    line = []
    for key, value in parsed.options:
        line += [f"--{key}" if by_key[key].names else f"-{key}"]
        line += [quoted(value)] if by_key[key].value_name else []
    proc.print("", *line, "--", *map(quoted, parsed.operands))
    return 0


def _declare(spelling: str, colons: str) -> Option:
    return Option(spelling + {"": "", ":": "=VALUE"}.get(colons, "[=VALUE]"))
