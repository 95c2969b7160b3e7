"""`bash` and `sh` as commands, and the builtins that /usr/bin has too, for `xargs` and `srun`."""

import re
from collections.abc import Callable
from contextlib import suppress

from simcore.shell.bash import frames, traps
from simcore.shell.bash.builtin import BUILTINS, BuiltinError
from simcore.shell.bash.code import Define
from simcore.shell.bash.compiler import compile_line
from simcore.shell.bash.errors import ShellError
from simcore.shell.bash.execution import run_builtin
from simcore.shell.bash.interpreter import Bash
from simcore.shell.bash.parser import Parser
from simcore.shell.bash.prompt import DEFAULT_PROMPT
from simcore.shell.bash.scanner import ParseError
from simcore.shell.bash.state import (
    NO_CODE,
    SET_OPTIONS,
    VERSION,
    Call,
    CommandInput,
    Frame,
    Function,
    Shell,
    source_of,
)
from simcore.shell.builtins.options import SHOPT_DEFAULTS, apply_options
from simcore.shell.command import Command, CommandError, Outcome, Run, command, declare
from simcore.shell.fs import FsError
from simcore.shell.kernel.loader import DEFAULT_PATH, search_path
from simcore.shell.kernel.process import Process
from simcore.shell.kernel.stored import SharedText
from simcore.shell.options import Args, Option
from simcore.shell.text import decode

_DEFAULT_OPTIONS = dict.fromkeys(
    ("braceexpand", "hashall", "interactive-comments", *SHOPT_DEFAULTS), True
)
_INTERACTIVE_OPTIONS = ("expand_aliases", "histexpand", "history", "monitor", "emacs")
_LONG_OPTIONS = (
    "--login",
    "--norc",
    "--noprofile",
    "--noediting",
    "--posix",
    "--verbose",
    "--version",
)
_OPTIONS = [
    Option("-c", "run the first operand as a command line"),
    Option("-i", "be interactive"),
    Option("-l --login", "be a login shell, which reads ~/.bash_profile or else ~/.bashrc"),
    Option("-s", "read commands from standard input"),
    Option("-e", "stop at the first command that fails"),
    Option("-u", "treat an unset variable as an error"),
    Option("-x", "show each command before it runs"),
    Option("-n", "only check the syntax"),
    Option("-o OPTION", "switch on an option of `set`, such as pipefail"),
    Option("--norc", "do not read ~/.bashrc"),
]
_MANUAL = """Runs commands from SCRIPT, from the operand of -c, or from standard input.

The language is that of bash 5.2: pipelines, redirections, variables, arrays, functions, loops,
`case`, `[[ ]]`, arithmetic, substitutions, background jobs and traps. `help` lists the builtins,
and `help NAME` describes one."""


def new_shell(proc: Process) -> Shell:
    env = proc.env
    sh = Shell(
        dict(env), dict.fromkeys(env, "x"), _DEFAULT_OPTIONS.copy(), environment_changed=True
    )
    sh.proc, sh.pid, sh.started = proc, proc.pid, proc.now
    level = env.get("SHLVL", "")
    deeper = int(level) + 1 if level.isascii() and level.isdigit() and len(level) < 4 else 1
    sh.values |= {
        "IFS": " \t\n", "OPTIND": "1", "PS4": "+ ", "PWD": proc.cwd, "SHLVL": str(deeper),
        "PPID": str(proc.parent or 1),
    }  # fmt: skip
    sh.attributes |= {"PWD": "x", "SHLVL": "x", "PPID": "ir", "OPTIND": "i"}
    sh.values.setdefault("PATH", DEFAULT_PATH)
    sh.reseed()
    return sh


def _import_functions(sh: Shell) -> None:
    for variable, text in sh.proc.env.items():
        if found := re.fullmatch(r"BASH_FUNC_([\w.:-]+)%%", variable):
            sh.charge(len(text))
            with suppress(ParseError):
                commands = Parser(f"{found[1]} {text}\n").next_line()
                match commands and compile_line(commands).ops:
                    case [Define(name, body, shown)]:
                        sh.functions[name] = Function(body, SharedText(shown), "environment")


def _script_text(proc: Process, path: str) -> str:
    if proc.spool and proc.spool[0] == path:
        return proc.spool[1].text
    found = path
    if "/" not in path and not proc.files.find(path):
        found = next(search_path(proc.files, path, proc.env.get("PATH", "")), path)
    try:
        data = proc.read_all(found)
    except FsError as error:
        exists = proc.files.find(path) is not None
        if exists and proc.files.stat(path).is_dir:
            proc.warn(f"{path}: {path}: {error}\n")
            raise CommandError("", 126) from None
        raise CommandError(f"{path}: {error}", 126 if exists else 127) from None
    if b"\0" in data[:80].partition(b"\n")[0]:
        proc.warn(f"{path}: {path}: cannot execute binary file\n")
        raise CommandError("", 126)
    return decode(data)


def _read_startup_file(sh: Shell, names: tuple[str, ...]) -> None:
    for name in names:
        path = name if "/" in name else f"{sh.get('HOME')}/{name}"
        with suppress(FsError):
            frames.push_text(sh, "source", decode(sh.proc.files.read(path)), 1, path)
            return


def _become_interactive(sh: Shell) -> None:
    proc = sh.proc
    sh.invocation = "i" + sh.invocation
    sh.options |= dict.fromkeys(_INTERACTIVE_OPTIONS, True)
    sh.values.setdefault("PS1", DEFAULT_PROMPT)
    sh.values.setdefault("PS2", "> ")
    sh.aliases |= {"ll": "ls -l"}
    if sh.frame.reader and sh.frame.reader.source is None and proc.isatty(0):
        sh.interactive = True
        proc.takes_terminal_from = proc.takes_terminal_from or proc.terminal.foreground
        proc.pgid, proc.remote, proc.ignored = proc.pid, False, 0
        proc.kernel.give_terminal(proc.pid)
        traps.listen(sh)


@command(
    "bash", "the command shell", usage="[OPTION]... [SCRIPT [ARGUMENT]...]", aliases=("sh",),
    options=_OPTIONS, manual=_MANUAL, raw=True,
)  # fmt: skip
def bash(proc: Process, args: Args) -> Outcome:
    words, long_options = args.operands, []
    while words and words[0].startswith("--") and words[0] != "--":
        if words[0] not in _LONG_OPTIONS:
            raise CommandError(f"{words[0]}: invalid option", 2)
        long_options.append(words.pop(0))
    if "--version" in long_options:
        proc.print(f"GNU bash, version {VERSION} (x86_64-pc-linux-gnu), as simulated by batchlab")
        return 0
    if "--posix" in long_options:
        raise CommandError("--posix: the simulator does not support this option", 2)
    sh, words = new_shell(proc), ["-v"] * ("--verbose" in long_options) + words
    if inherited := sh.values.pop("SHELLOPTS", None):
        sh.options |= {name: True for name in str(inherited).split(":") if name in SET_OPTIONS}
    try:
        letters, words, _ = apply_options(sh, words, extra="cils")
    except BuiltinError as error:
        raise CommandError(str(error), 2) from None
    sh.name, reader, file = proc.argv[0], CommandInput(None), ""
    if "c" in letters:
        if not words:
            raise CommandError("-c: option requires an argument", 2)
        reader, sh.invocation = CommandInput(source_of(words[0]), label="-c"), "c"
        sh.name, *sh.args = words[1:] or [sh.name]
    elif words and "s" not in letters:
        reader = CommandInput(source_of(_script_text(proc, words[0])))
        sh.name, *sh.args = words
        file = sh.name
        sh.calls.append(Call("main", file, 0))
    else:
        sh.args, sh.invocation = words, "s"
    sh.frames.append(Frame("main", NO_CODE, file, reader=reader))
    if "%%" in "".join(proc.env):
        _import_functions(sh)
    if "i" in letters or (reader.source is None and proc.isatty(0) and proc.isatty(2)):
        _become_interactive(sh)
    if "i" not in sh.invocation and not sh.is_dash and (path := sh.get("BASH_ENV")):
        _read_startup_file(sh, (path if "/" in path else f"./{path}",))
    if "l" in letters or "--login" in long_options or proc.argv[0].startswith("-"):
        sh.options["login_shell"] = True
        if "--noprofile" not in long_options:
            _read_startup_file(sh, (".bash_profile", ".bash_login", ".profile", ".bashrc"))
    elif "i" in sh.invocation and "--norc" not in long_options:
        _read_startup_file(sh, (".bashrc",))
    return Bash(sh)


def builtin_command(names: str) -> Callable[[Run], Run]:
    def register(run: Run) -> Run:
        for name in names.split():
            summary, usage = BUILTINS[name].summary.rstrip("."), BUILTINS[name].usage
            declare(Command(name, summary, run, usage.partition(" ")[2], raw=True), __name__)
        return run

    return register


@builtin_command("[ echo false kill printf pwd test true")
def as_program(proc: Process, args: Args) -> int:
    words = [proc.program, *args.operands]
    try:
        return run_builtin(new_shell(proc), BUILTINS[proc.program], words) or 0
    except ShellError as error:
        raise CommandError(str(error)) from None
