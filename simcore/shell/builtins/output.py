"""`echo` and `printf`."""

import re

from simcore.shell.bash.builtin import BuiltinError, builtin, parse_flags
from simcore.shell.bash.prompt import local_time
from simcore.shell.bash.state import Shell
from simcore.shell.builtins.declaring import assign_reference
from simcore.shell.escapes import expand_escapes
from simcore.shell.printf import Printf
from simcore.units import SECOND

_ECHO_OPTIONS = re.compile("-[neE]+")


@builtin(
    "echo [-neE] [arg ...]",
    "Write the arguments. -n leaves out the newline, and -e interprets escapes such as \\t.",
    literal=True,
)
def echo(sh: Shell, words: list[str]) -> int:
    ending, escapes, first = "\n", "xpg_echo" in sh.options, 0
    while first < len(words) and _ECHO_OPTIONS.fullmatch(words[first]):
        for letter in words[first][1:]:
            if letter == "n":
                ending = ""
            else:
                escapes = letter == "e"
        first += 1
    text = " ".join(words[first:])
    if escapes:
        sh.charge(text.count("\\"))
        text, stopped = expand_escapes(text, "echo")
        ending = "" if stopped else ending
    sh.proc.write(text + ending)
    return 0


@builtin(
    "printf [-v var] format [arguments]",
    "Write the arguments as FORMAT says (%s, %d, %.2f, %q, ...), or with -v store the result.",
)
def printf(sh: Shell, words: list[str]) -> int:
    def format_time(template: str, seconds: int) -> str:
        special = {-1: sh.proc.now, -2: sh.started}
        return local_time(sh, template, special.get(seconds, seconds * SECOND))

    args = parse_flags(words, "v:")
    if not args.operands:
        raise BuiltinError("", 2, show_usage=True)
    template = args.operands[0]
    sh.charge(3 * len(words) + 3 * template.count("%") + len(words) * len(template) // 32)
    sh.charge(8 * len(words) * ("f" in template))
    run = Printf(args.operands[1:], format_time)
    text = run.format(template)
    for written, complaint in run.in_order():
        if "v" not in args:
            sh.proc.write(written)
        if complaint:
            sh.report(f"printf: {complaint}")
    if "v" in args:
        assign_reference(sh, args["v"], text.partition("\0")[0], status=2)
    return int(bool(run.complaints))
