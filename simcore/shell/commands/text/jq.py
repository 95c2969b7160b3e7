"""jq, which runs in the sandbox."""

import re

from simcore.shell.command import CommandError, Outcome
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.commands.text.borrowed import Filtering
from simcore.shell.fs import FsError
from simcore.shell.kernel import Process
from simcore.shell.options import Args

_JQ_NOW = re.compile(r"\bnow\b")
_JQ_PAIRS = ("--arg", "--argjson", "--slurpfile", "--rawfile")


def _copy_in(proc: Process, task: Filtering, path: str) -> str:
    try:
        return task.copy_in(proc, path)
    except FsError as error:
        raise CommandError(f"error: Could not open file {path}: {error}", 2) from None


@command(
    "jq",
    "pick out and reshape JSON",
    usage="[OPTION]... FILTER [FILE]...",
    version="jq-1.7",
    manual="For example: squeue --json | jq -r '.jobs[].name'",
    raw=True,
    options=options("""
        -r --raw-output  print strings without quotes
        -c --compact-output  one line for each result
        -n --null-input  read no input
        -s --slurp  read all inputs as one array
        -S --sort-keys  sort the keys of objects
        -e --exit-status  fail if the last result is false or null
        --arg=NAME VALUE  set $NAME to a string
        --argjson=NAME JSON  set $NAME to any value
    """),
)
def jq(proc: Process, args: Args) -> Outcome:
    task, words, rest = Filtering.of(proc), list[str](), args.operands[::-1]
    positionals, reads_stdin = 0, True
    while rest:
        word = rest.pop()
        if word.startswith("-") and word != "-":
            values = [
                rest.pop()
                for _ in range(min(len(rest), 2 * (word in _JQ_PAIRS) + (word == "--indent")))
            ]
            words += [word, *values]
            if word.endswith("file") or word == "-f":
                _copy_in(proc, task, values[-1] if values else "".join(rest[-1:]))
            reads_stdin &= word not in ("--null-input", "--version") and (
                word[1] == "-" or "n" not in word
            )
            continue
        positionals += 1
        if positionals == 1 and _JQ_NOW.search(word) and "-f" not in words:
            word = f"def now: {proc.now / 1000}; {word}"
        if positionals == 1 or "--args" in words:
            words.append(word)
            continue
        words.append(_copy_in(proc, task, word))
        reads_stdin = False
    if reads_stdin or (
        not proc.isatty(0) and positionals == 1 and any("input" in w for w in words if w[:1] != "-")
    ):
        task.copy_in(proc, "-")
    task.request.argv = ["jq", *words]
    return task
