"""locale."""

from typing import Final

from simcore.shell.command import CommandError
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.commands.support.words import print_lines
from simcore.shell.kernel import Process
from simcore.shell.locales import INSTALLED, chosen
from simcore.shell.options import Args

_CATEGORIES: Final = (
    "CTYPE NUMERIC TIME COLLATE MONETARY MESSAGES PAPER NAME ADDRESS TELEPHONE MEASUREMENT "
    "IDENTIFICATION"
)


@command(
    "locale",
    "print the language settings that are in force",
    usage="[-a]",
    manual="LC_ALL, LC_COLLATE or LANG chooses the order of sort, ls and wildcards: by bytes in "
    "C and C.UTF-8, and as in a dictionary in en_US.UTF-8.",
    operands=(),
    options=options("-a --all-locales  list the locales that there are\nlacking: -c -k -m -v"),
)
def locale(proc: Process, args: Args) -> int:
    if args.operands:
        raise CommandError("the simulator does not print a locale's keywords")
    env = proc.env
    lines = [f"{name}={env.get(name, '')}" for name in ("LANG", "LANGUAGE")]
    for name in (f"LC_{category}" for category in _CATEGORIES.split()):
        is_own = env.get(name) and not env.get("LC_ALL")
        lines.append(f"{name}={env[name]}" if is_own else f'{name}="{chosen(env.get, name)}"')
    lines.append(f"LC_ALL={env.get('LC_ALL', '')}")
    print_lines(proc, list(INSTALLED) if "all-locales" in args else lines)
    return 0
