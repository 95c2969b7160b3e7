"""Make's options, and MAKEFLAGS, which hands them on to another make."""

import re
from contextlib import suppress
from typing import Final

from simcore.shell.command import UsageError
from simcore.shell.commands.make.database import Settings
from simcore.shell.commands.make.syntax import parse_assignment
from simcore.shell.commands.support.declaring import options, supported
from simcore.shell.options import Args, OptionError, OptionParser

OPTIONS: Final = options("""
    -f --file --makefile=FILE  read this makefile
    -C --directory=FOLDER  go to this folder first
    -j --jobs[=N]  run N recipes at once
    -n --just-print --dry-run --recon  print the commands instead of running them
    -B --always-make  remake every target
    -k --keep-going  after an error, go on with what does not depend on it
    -i --ignore-errors  go on even with what does
    -s --silent --quiet  do not print the commands
    -q --question  run nothing; the status says whether all is up to date
    -e --environment-overrides  the environment wins over the makefile
    -I --include-dir=FOLDER  also look there for included makefiles
    -r --no-builtin-rules  without the built-in rules
    -R --no-builtin-variables  without the built-in variables either
    -w --print-directory  say which folder make works in
    --no-print-directory  do not, even in a make that another started
    --warn-undefined-variables  warn of each use of a variable that is not set
    -v --version
    -h --help
    lacking: -d -E -l -L -o -O -p -S -t -W --debug --eval --load-average --max-load --old-file
    lacking: --check-symlink-times --assume-old --output-sync --print-data-base --no-keep-going
    lacking: --stop --touch --trace --what-if --new-file --assume-new --no-silent
""")
PARSER: Final = OptionParser(OPTIONS)
_LETTERS: Final = {
    "always-make": "B", "environment-overrides": "e", "ignore-errors": "i", "keep-going": "k",
    "just-print": "n", "question": "q", "no-builtin-rules": "r", "no-builtin-variables": "R",
    "silent": "s", "print-directory": "w",
}  # fmt: skip
_LONG_FLAGS: Final = ("no-print-directory", "warn-undefined-variables")


def parse(words: list[str]) -> Args:
    """-j takes the next word only if that is a number."""
    joined: list[str] = []
    for word in words:
        if joined and word.isdecimal() and re.fullmatch(r"-[BeiknqrRsw]*j|--jobs", joined[-1]):
            joined[-1] += "=" * (joined[-1] == "--jobs") + word
        else:
            joined.append(word)
    return supported(PARSER.parse(joined))


def apply(settings: Settings, args: Args) -> None:
    for key, value in args.options:
        if key == "jobs":
            if not re.fullmatch(r"(0*[1-9][0-9]{0,8})?", value):
                raise UsageError("the '-j' option requires a positive integer argument")
            settings.jobs = int(value or 0)
        elif key == "include-dir" and value not in settings.include_folders:
            settings.include_folders.append(value)
        elif (key in _LETTERS or key in _LONG_FLAGS) and key not in settings.flags:
            settings.flags.append(key)
    if "no-builtin-variables" in settings.flags and "no-builtin-rules" not in settings.flags:
        settings.flags.append("no-builtin-rules")
    given = [*settings.assignments, *filter(parse_assignment, args.operands)]
    settings.assignments = list(dict.fromkeys(reversed(given)))[::-1]


def apply_makeflags(settings: Settings, text: str) -> None:
    words = [re.sub(r"\\(.)", r"\1", word) for word in re.findall(r"(?:\\.|[^\s\\])+", text)]
    if words and not words[0].startswith("-") and "=" not in words[0]:
        words[0] = "-" + words[0]
    # Like GNU Make, pass over what is no option of make's.
    with suppress(OptionError, UsageError):
        apply(settings, parse(words))


def makeflags(settings: Settings, with_assignments: bool) -> str:
    words = ["".join(letter for key, letter in _LETTERS.items() if key in settings.flags)]
    words += [f"-I{folder}" for folder in settings.include_folders]
    words += [f"-j{settings.jobs or ''}"] * (settings.jobs != 1)
    words += [f"--{flag}" for flag in _LONG_FLAGS if flag in settings.flags]
    if settings.assignments and with_assignments:
        words += ["--", *settings.assignments]
    return " ".join(re.sub(r"([\s\\])", r"\\\1", word) for word in words)
