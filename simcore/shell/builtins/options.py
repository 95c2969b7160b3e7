"""`set`, `shopt`, `umask` and `ulimit`."""

import re
from typing import Final

from simcore.shell.bash.builtin import BuiltinError, builtin, each, number, parse_flags
from simcore.shell.bash.listing import array_text
from simcore.shell.bash.state import SET_OPTIONS, SHORT_OPTIONS, Shell
from simcore.shell.bash.words import NAME
from simcore.shell.fs.modes import apply_mode
from simcore.shell.quoting import quote

SHOPT_DEFAULTS: Final = (
    "checkwinsize", "cmdhist", "complete_fullquote", "extquote", "force_fignore",
    "globasciiranges", "globskipdots", "hostcomplete", "interactive_comments",
    "patsub_replacement", "progcomp", "promptvars", "sourcepath",
)  # fmt: skip
_SHOPT_OPTIONS: Final = sorted(
    (
        *SHOPT_DEFAULTS, "autocd", "cdable_vars", "cdspell", "checkhash", "checkjobs", "direxpand",
        "dirspell", "dotglob", "execfail", "expand_aliases", "extdebug", "extglob", "failglob",
        "globstar", "histappend", "histreedit", "histverify", "huponexit", "inherit_errexit",
        "lastpipe", "lithist", "login_shell", "mailwarn", "no_empty_cmd_completion", "nocaseglob",
        "nocasematch", "nullglob", "shift_verbose", "xpg_echo",
    )
)  # fmt: skip
_FIXED: Final = {
    "autocd", "cdable_vars", "cdspell", "checkjobs", "cmdhist", "direxpand", "dirspell", "execfail",
    "extdebug", "extquote", "globskipdots", "histreedit", "histverify", "huponexit", "ignoreeof",
    "interactive-comments", "interactive_comments", "keyword", "lithist", "login_shell", "notify",
    "no_empty_cmd_completion", "onecmd", "posix", "promptvars", "shift_verbose", "sourcepath", "vi",
}  # fmt: skip
"""The options whose other setting is not simulated."""
_LIMITS: Final = {
    "c": ("core file size", "blocks", "0"), "d": ("data seg size", "kbytes", "unlimited"),
    "f": ("file size", "blocks", "unlimited"), "l": ("max locked memory", "kbytes", "unlimited"),
    "m": ("max memory size", "kbytes", "unlimited"), "n": ("open files", "", "1024"),
    "s": ("stack size", "kbytes", "8192"), "t": ("cpu time", "seconds", "unlimited"),
    "u": ("max user processes", "", "1024"), "v": ("virtual memory", "kbytes", "unlimited"),
    "x": ("file locks", "", "unlimited"),
}  # fmt: skip


def _switch(sh: Shell, name: str, on: bool) -> None:
    if name in _FIXED and on != (name in sh.options):
        raise BuiltinError(f"{name}: the simulator cannot change this option", 2)
    if on:
        sh.options[name] = True
    else:
        sh.options.pop(name, None)


def _show(sh: Shell, name: str, as_command: bool) -> None:
    on = name in sh.options
    if not as_command:
        sh.proc.print(f"{name:15}\t{'on' if on else 'off'}")
    elif name in SET_OPTIONS:
        sh.proc.print(f"set {'-' if on else '+'}o {name}")
    else:
        sh.proc.print(f"shopt -{'s' if on else 'u'} {name}")


def apply_options(sh: Shell, words: list[str], extra: str = "") -> tuple[str, list[str], bool]:
    """Returns the `extra` letters that were given, the operands, and whether `--` led them."""
    rest, given = words[::-1], ""
    while rest and rest[-1][:1] in ("-", "+"):
        word = rest.pop()
        if word in ("-", "--"):
            return given, rest[::-1], word == "--"
        for letter in word[1:]:
            if letter in extra:
                given += letter
            elif letter in SHORT_OPTIONS:
                _switch(sh, SHORT_OPTIONS[letter], word[0] == "-")
            elif letter != "o" and not (extra and letter == "O"):
                raise BuiltinError(f"{word[0]}{letter}: invalid option", 2, show_usage=True)
            elif not rest or rest[-1][:1] in ("-", "+"):
                for name in SET_OPTIONS:
                    _show(sh, name, word[0] == "+")
            elif rest[-1] in (SET_OPTIONS if letter == "o" else _SHOPT_OPTIONS):
                _switch(sh, rest.pop(), word[0] == "-")
            else:
                raise BuiltinError(f"{rest[-1]}: invalid option name", 2)
    return given, rest[::-1], False


@builtin(
    "set [-abefhkmnptuvxBCEHPT] [-o option-name] [--] [-] [arg ...]",
    "Set options (-e stop on failure, -u on unset variables, -x trace, -o pipefail) or $1, $2...",
)
def set_(sh: Shell, words: list[str]) -> int:
    if not words:
        for name, value in sorted(sh.values.items()):
            if NAME.fullmatch(name):
                sh.charge(5)
                text = (value and quote(value)) if isinstance(value, str) else array_text(value)
                sh.proc.print(f"{name}={text}")
    _, operands, forced = apply_options(sh, words)
    if operands or forced:
        sh.args = operands
    return 0


@builtin(
    "shopt [-pqsu] [-o] [optname ...]",
    "Switch on (-s) or off (-u) options such as nullglob, extglob and globstar.",
)
def shopt(sh: Shell, words: list[str]) -> int:
    args = parse_flags(words, "pqsuo")
    known, change = SET_OPTIONS if "o" in args else _SHOPT_OPTIONS, args.last_of("s", "u")

    def handle(name: str) -> None:
        if name not in known:
            raise BuiltinError(f"{name}: invalid {'' if 'o' in args else 'shell '}option name")
        if change and args.operands:
            _switch(sh, name, change == "s")
            return
        if "q" not in args and (not change or (name in sh.options) == (change == "s")):
            _show(sh, name, "p" in args)
        if args.operands and name not in sh.options:
            raise BuiltinError("")

    return each(sh, "shopt", args.operands or known, handle)


@builtin("umask [-p] [-S] [mode]", "Show or set the permissions that new files do not get.")
def umask(sh: Shell, words: list[str]) -> int:
    args, proc = parse_flags(words, "pS"), sh.proc
    if args.operands:
        text = args.operands[0]
        if not text[:1].isdigit():
            if (allowed_bits := apply_mode(text, ~proc.umask & 0o777, False, 0)) is None:
                raise BuiltinError(f"`{text[:1]}': invalid symbolic mode operator")
            proc.umask = ~allowed_bits & 0o777
        elif re.fullmatch("[0-7]{1,4}", text):
            proc.umask = int(text, 8) & 0o777
        else:
            raise BuiltinError(f"{text}: octal number out of range")
    if "S" in args:
        allowed = [~proc.umask >> shift & 7 for shift in (6, 3, 0)]
        letters = [
            "".join(c for c, bit in zip("rwx", (4, 2, 1), strict=True) if a & bit) for a in allowed
        ]
        proc.print("u={},g={},o={}".format(*letters))
    elif not args.operands:
        proc.print(f"{'umask ' * ('p' in args)}{proc.umask:04o}")
    return 0


@builtin(
    "ulimit [-SHacdflmnstuvx] [limit]",
    "Show or set resource limits. Ask Slurm for limits on time and memory.",
)
def ulimit(sh: Shell, words: list[str]) -> int:
    args = parse_flags(words, "SHa" + "".join(_LIMITS))
    chosen = list(_LIMITS) if "a" in args else [k for k, _ in args.options if k in _LIMITS] or ["f"]
    if args.operands:
        limit = args.operands[0]
        if limit not in ("unlimited", "hard", "soft"):
            number(limit, "invalid number")
            if chosen[-1] in "dftv":
                raise BuiltinError(f"-{chosen[-1]}: the simulator cannot enforce this limit")
        if limit != "soft":
            sh.proc.limits = sh.proc.limits | {chosen[-1]: limit.replace("hard", "unlimited")}
        return 0
    for letter in chosen:
        title, unit, usual = _LIMITS[letter]
        label = f"{title:20} {f'({unit and unit + chr(44) + chr(32)}-{letter})':>19} "
        sh.proc.print(
            (label if len(chosen) > 1 else "") + (sh.limits | sh.proc.limits).get(letter, usual)
        )
    return 0
