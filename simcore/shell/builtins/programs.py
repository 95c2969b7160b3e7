"""The builtins that also exist in /usr/bin, for `xargs`, `srun` and `env` to run."""

from collections.abc import Callable

from simcore.shell.bash.errors import ShellError
from simcore.shell.bash.execution import run_builtin
from simcore.shell.bash.startup import new_shell
from simcore.shell.builtins import load_builtins
from simcore.shell.builtins.table import BUILTINS
from simcore.shell.command import Command, CommandError, Run, declare
from simcore.shell.kernel.process import Process
from simcore.shell.options import Args


def builtin_command(names: str) -> Callable[[Run], Run]:
    def register(run: Run) -> Run:
        load_builtins()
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
