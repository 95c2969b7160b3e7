"""The login environment, which a script gets when it does not inherit all of sbatch's."""

from collections.abc import Mapping

from simcore.execution.executor import Executor
from simcore.shell.command import Progress, Task
from simcore.shell.fs import FsError
from simcore.shell.kernel import Process
from simcore.shell.kernel.loader import DEFAULT_PATH
from simcore.shell.kernel.stored import SharedText
from simcore.shell.text import decode

_OF_THAT_SHELL = ("PWD", "OLDPWD", "SHLVL", "_")


def wants_login(options: Mapping[str, str]) -> bool:
    chosen = options.get("export", "ALL").upper().split(",")
    partial = {"ALL", "NIL"}.isdisjoint(chosen) and "export-file" not in options
    return partial or "get-user-env" in options


class Login(Task, tag="slurm_login"):
    """Asks a login shell for its variables, then becomes the script. The job's own ones win."""

    script: SharedText
    source: int = 0

    def step(self, proc: Process) -> Progress:
        home = f"/home/{proc.user}"
        start = {
            "HOME": home, "USER": proc.user, "LOGNAME": proc.user, "SHELL": "/bin/bash",
            "PATH": DEFAULT_PATH, "SCRATCH": f"/scratch/{proc.user}", "SLURM_GET_USER_ENV": "1",
            **proc.kernel.site_variables,
        }  # fmt: skip
        if not self.source:
            self.source, inlet = proc.pipe()
            argv = ["/usr/bin/bash", "-l", "-c", "/usr/bin/env -0 >&9"]
            proc.spawn(argv, env=start, cwd=home, fds={0: None, 1: None, 2: None, 9: inlet})
            proc.close(inlet)
        pairs = (item.partition("=") for item in decode(proc.read_all(self.source)).split("\0"))
        proc.close(self.source)
        found = {name: value for name, _, value in pairs if name and name not in _OF_THAT_SHELL}
        proc.env = (found or start) | proc.env
        try:
            return proc.kernel.load(proc, proc.argv, script=self.script.text)
        except FsError as error:
            hooks = proc.service(Executor).running.hooks
            return hooks.cannot_execute(proc.fds[2], proc.argv[0], error)
