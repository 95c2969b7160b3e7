"""The builtins that also exist in /usr/bin, for `xargs`, `srun` and `env` to run."""

from simcore.shell.bash.errors import ShellError
from simcore.shell.bash.execution import run_builtin
from simcore.shell.bash.startup import new_shell
from simcore.shell.builtins import load_builtins
from simcore.shell.builtins.table import BUILTINS
from simcore.shell.command import Command, CommandError, declare
from simcore.shell.kernel.process import Process
from simcore.shell.options import Args


def _run(proc: Process, args: Args) -> int:
    try:
        return (
            run_builtin(new_shell(proc), BUILTINS[proc.program], [proc.program, *args.operands])
            or 0
        )
    except ShellError as error:
        raise CommandError(str(error)) from None


load_builtins()
for _name in ("[", "echo", "false", "kill", "printf", "pwd", "test", "true"):
    _usage, _summary = BUILTINS[_name].usage, BUILTINS[_name].summary
    declare(
        Command(_name, _summary.rstrip("."), _run, _usage.partition(" ")[2], raw=True), __name__
    )
