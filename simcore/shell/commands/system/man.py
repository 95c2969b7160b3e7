"""man, drawn from each command's declaration."""

import textwrap
from functools import lru_cache

from simcore.shell.command import Command, Outcome
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.commands.support.words import print_lines
from simcore.shell.commands.text.pager import page
from simcore.shell.kernel import Process
from simcore.shell.options import Args


@lru_cache(4096)
def _wrapped(text: str, indent: int, width: int) -> str:
    """Paragraphs are filled, but those with indented lines are examples and stay as they are."""
    margin = " " * indent
    return "\n\n".join(
        textwrap.indent(part, margin)
        if part.startswith(" ") or "\n " in part
        else textwrap.fill(
            part, width, initial_indent=margin, subsequent_indent=margin, break_on_hyphens=False
        )
        for part in text.strip("\n").split("\n\n")
    )


def manual_page(declared: Command, width: int) -> str:
    title = f"{declared.name.upper()}(1)"
    listed = (
        f"{'':7}{spelling}\n{_wrapped(meaning, 14, width)}"
        for spelling, meaning in declared.option_lines()
    )
    sections = {
        "NAME": _wrapped(
            f"{', '.join([declared.name, *declared.aliases])} - {declared.summary}", 7, width
        ),
        "SYNOPSIS": _wrapped(f"{declared.name} {declared.usage}", 7, width),
        "DESCRIPTION": _wrapped(declared.manual, 7, width),
        "OPTIONS": "\n\n".join(listed),
    }
    heading = title + "Batchlab Manual".center(max(width - 2 * len(title), 0)) + title
    return (
        "\n\n".join([heading, *(f"{name}\n{text}" for name, text in sections.items() if text)])
        + "\n"
    )


@command(
    "man",
    "show a command's manual",
    usage="[-k] COMMAND",
    manual="The manuals describe what this simulator supports. For the shell's own commands, "
    "such as cd and export, they give what help does. apropos is man -k, and whatis is man -f.",
    operands="command",
    aliases=("apropos", "whatis"),
    options=options("""
        -k --apropos  list the commands whose summary has this word
        -f --whatis  print only the summary
    """),
)
def man(proc: Process, args: Args) -> Outcome:
    commands = proc.kernel.commands
    words = [word for word in args.operands if not word.isdigit()]
    if not words:
        proc.warn("What manual page do you want?\nFor example, try 'man man'.\n")
        return 1
    name, mode = words[0], args.last_of("apropos", "whatis") or proc.program
    if mode != "man":
        proc.charge(2000)
        entries = {known: f"{known + ' (1)':<20} - {commands[known].summary}" for known in commands}
        lines = [
            e
            for k, e in entries.items()
            if (k == name if mode == "whatis" else name.lower() in e.lower())
        ]
        print_lines(proc, lines or [f"{name}: nothing appropriate."])
        return 0 if lines else 16
    if name not in commands or name.startswith("."):
        script = 'help -- "$1" 2>/dev/null || { echo "No manual entry for $1" >&2; exit 16; }'
        return proc.exec(["/usr/bin/bash", "-c", script, "man", name])
    width = min(max(proc.terminal.columns - 2, 40), 100) if proc.isatty() else 78
    proc.charge(100 + 20 * len(commands[name].options))
    return page(
        proc,
        manual_page(commands[name], width),
        f"Manual page {name}(1) (press h for help or q to quit)",
    )
