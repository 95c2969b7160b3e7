"""Running an expanded command: a function, a builtin or a program."""

from collections.abc import Callable

from simcore.shell.bash import frames, jobs
from simcore.shell.bash.builtin import BUILTINS, Builtin, BuiltinError
from simcore.shell.bash.errors import ExpressionError, ReadOnlyError, ShellExit
from simcore.shell.bash.state import HIDDEN_FD, Shell
from simcore.shell.bash.subshell import new_process
from simcore.shell.command import Command, CommandError, ShellCode, Task
from simcore.shell.fs import Errno, FsError
from simcore.shell.kernel.events import MistakeMade
from simcore.shell.kernel.loader import DEFAULT_PATH, BadInterpreterError, locate
from simcore.shell.kernel.process import Process
from simcore.shell.quoting import printable


def invoke(sh: Shell, argv: list[str], last: bool = False, functions: bool = True) -> None:
    """Sets the status, or leaves a frame or a child that will. A builtin may suspend."""
    name = argv[0]
    if functions and name in sh.functions:
        frames.call(sh, name, sh.functions[name], argv[1:])
    elif name in BUILTINS:
        if (status := run_builtin(sh, BUILTINS[name], argv)) is not None:
            sh.status = status
    elif shell_command := shell_function(sh, name):
        _run_in_shell(sh, shell_command, argv)
    else:
        _run_program(sh, argv, last and not sh.traps)


def run_builtin(sh: Shell, builtin: Builtin, argv: list[str]) -> int | None:
    name = argv[0]
    sh.proc.charge(3 + len(argv) // 4)
    if len(argv) > 1 and argv[1] == "--help" and not builtin.literal:
        builtin, argv = BUILTINS["help"], [name, builtin.name]
        run_builtin(sh, builtin, argv)
        return 2
    try:
        return builtin.run(sh, argv[1:])
    except BuiltinError as error:
        if str(error):
            sh.report(f"{name}: {error}")
        if error.show_usage:
            sh.proc.warn(f"{name}: usage: {builtin.usage}\n")
        return error.status
    except ReadOnlyError as error:
        sh.report(str(error))
    except ExpressionError as error:
        if builtin.name != "let":
            raise ExpressionError(f"{name}: {error}") from None
        sh.report(f"{name}: {error}")
    except FsError as error:
        sh.report(f"{name}: write error: {error}")
    return 1


def shell_function(sh: Shell, name: str) -> Command | None:
    """A command such as `module`, which is a function on a real cluster."""
    commands = sh.proc.kernel.commands
    is_function = name in commands and commands[name].in_shell and name in sh.proc.files.commands
    return commands[name] if is_function else None


def _run_in_shell(sh: Shell, command: Command, argv: list[str]) -> None:
    proc = sh.proc
    before, own_argv = sh.environment(), proc.argv
    proc.argv = argv
    try:
        status = command.start(proc)
    except (CommandError, FsError) as error:
        proc.error(str(error))
        status = error.status if isinstance(error, CommandError) else 1
    finally:
        proc.argv, after = own_argv, proc.env
    for name in [name for name in before if name not in after]:
        sh.unset(name)
    for name, value in after.items():
        if before.get(name) != value:
            sh.assign(name, value)
            sh.set_flags(name, "x")
    sh.hashed = {}
    if isinstance(status, ShellCode):
        frames.push_text(sh, "eval", status.text, sh.line, label=argv[0])
    else:
        assert isinstance(status, int)
        sh.status = status


def search_path_of(sh: Shell) -> str:
    path = sh.get("PATH")
    return DEFAULT_PATH if path is None else path


def load_program(sh: Shell, proc: Process, argv: list[str]) -> Task:
    """Point `proc` at the program, with the shell's exported variables. Raises `FsError`."""
    path = search_path_of(sh)
    sh.charge(10 + len(path) // 2 + len(argv) // 8)
    name = argv[0]
    found, hits = sh.hashed.get(name) or (locate(proc.files, name, path), 0)
    if "checkhash" in sh.options and hits and not proc.files.find(found):
        found, hits = locate(proc.files, name, path), 0
    if "/" not in name and "hashall" in sh.options:
        sh.charge(len(sh.hashed) // 32)
        sh.hashed = sh.hashed | {name: (found, hits + 1)}
    proc.env = sh.environment()
    return proc.kernel.load(proc, argv, found)


def become(sh: Shell, task: Task) -> ShellExit:
    """Raise the result to carry on as the program that `load_program` found."""
    proc = sh.proc
    for fd in [fd for fd in proc.fds if fd >= HIDDEN_FD]:
        proc.close(fd)
    proc.caught, proc.signals = 0, []
    return ShellExit(task)


def _run_program(sh: Shell, argv: list[str], replace: bool) -> None:
    proc = sh.proc
    child = proc if replace else new_process(sh)
    try:
        task = load_program(sh, child, argv)
    except FsError as error:
        handler = sh.functions.get("command_not_found_handle")
        if handler and error.errno is Errno.ENOENT and "/" not in argv[0]:
            frames.call(sh, "command_not_found_handle", handler, argv)
        else:
            sh.status = explain_failure(sh, argv[0], error, sh.report)
        return
    if replace:
        raise become(sh, task)
    if sh.interactive:
        proc.runs_bare_command = len(sh.frames) == 1 and len(sh.frame.code.ops) == 2
    jobs.join_foreground(sh, child)
    proc.kernel.launch(child, child.argv, task)


def explain_failure(sh: Shell, name: str, error: FsError, report: Callable[[str], None]) -> int:
    """Say why a program could not be started, and return the status for that."""
    missing, commands = error.errno is Errno.ENOENT, sh.proc.kernel.commands
    inode = sh.proc.files.find(name) if "/" in name else None
    if isinstance(error, BadInterpreterError):
        cause = f"{error.interpreter}: bad interpreter: {error}"
        report(f"{name}: {'cannot execute: required file not found' if missing else cause}")
    elif name in sh.hashed:
        report(f"{sh.hashed[name][0]}: {error}")
    elif missing and "/" not in name and search_path_of(sh):
        report(f"{printable(name)}: {'not found' if sh.is_dash else 'command not found'}")
        sh.proc.post(MistakeMade("not_found", f"{name[:40]}: command not found"))
        if sh.interactive and f".{name}" in commands and commands[f".{name}"].manual:
            sh.proc.warn(commands[f".{name}"].manual + "\n")
        elif sh.interactive and name in commands and name not in sh.proc.files.commands:
            sh.proc.warn("That is a command of the cluster, and this is your laptop. Use ssh.\n")
    elif sh.is_dash:
        report(f"{name}: {'not found' if missing else error}")
    elif error.errno is Errno.ENOEXEC:
        report(f"{name}: cannot execute binary file: {error}")
    else:
        report(f"{name}: {Errno.EISDIR if inode and inode.is_dir else error}")
    return 127 if missing else 126
