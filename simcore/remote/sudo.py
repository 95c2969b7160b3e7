"""sudo and su, with which an operator sees the cluster as one of its users does.

Nobody gets a root shell: the simulator relies on the system's own files.
"""

from typing import Final

from simcore.remote.access import Access
from simcore.shell.command import CommandError, Outcome, Task
from simcore.shell.commands.launchers.wrappers import starting
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.fs import LAPTOP, FsError, add_user
from simcore.shell.fs.layout import UserIds, is_user_name
from simcore.shell.kernel import Process
from simcore.shell.kernel.loader import DEFAULT_PATH, locate
from simcore.shell.options import Args

_NOT_ADMINISTRATOR: Final = (
    "as on any shared cluster, you are not an administrator; "
    "'module avail' lists the programs that are installed"
)
_READERS: Final = ("cat", "dmesg", "du", "grep", "head", "ls", "su", "tail", "whoami")
# An operator can do with these all that root could, so they run in the operator's own name.
_OPERATORS_OWN: Final = (
    *("sacct", "sacctmgr", "scancel", "scontrol", "sdiag", "sinfo", "sprio", "squeue"),
    *("sreport", "sshare", "less", "nano", "vi", "vim"),
)
_USAGE: Final = "[-u USER] [-i | -s] [-E] [NAME=VALUE]... [COMMAND [ARGUMENT]...]"
_FUEL: Final = 300


def _check_operator(proc: Process) -> None:
    operators = proc.service(Access).controller.operators
    if proc.host == LAPTOP or proc.user not in ("root", *operators):
        raise CommandError(_NOT_ADMINISTRATOR)


def _has_account(proc: Process, user: str) -> bool:
    """One who is known only to Slurm gets a home folder when it is first needed."""
    fs, controller = proc.kernel.fs, proc.service(Access).controller
    proc.charge(_FUEL + len(controller.accounts.associations))
    ids = UserIds(fs)
    is_known = any(user == name for name, _ in controller.accounts.associations)
    if is_known and user not in ids and is_user_name(user):
        add_user(fs, user, uid=ids[user])
    return user != "slurm" and user in UserIds(fs)


def _become(proc: Process, user: str, *, at_home: bool) -> dict[str, str]:
    """Gives the environment of that user's login."""
    env = proc.kernel.login_environment(user, proc.host)
    proc.user = user
    if user == "root":
        env |= {"HOME": "/root", "PATH": DEFAULT_PATH}
    if at_home:
        proc.cwd = env["HOME"]
    return env | {"PWD": proc.cwd}


def _shell(proc: Process, arguments: list[str], env: dict[str, str], *, login: bool) -> Task:
    proc.env = env
    with starting("/bin/bash"):
        return proc.kernel.load(proc, ["-bash" if login else "bash", *arguments], "/bin/bash")


def _list_rights(proc: Process) -> int:
    paths = ", ".join(f"/usr/bin/{name}" for name in sorted((*_READERS, *_OPERATORS_OWN)))
    proc.print(f"User {proc.user} may run the following commands on {proc.host}:")
    proc.print(f"    (ALL, !root) NOPASSWD: SETENV: ALL\n    (root) NOPASSWD: {paths}")
    return 0


def _as_root(proc: Process, words: list[str], args: Args) -> Outcome:
    name = words[0].removeprefix("/usr/bin/").removeprefix("/bin/") if words else "bash"
    if args.last_of("login", "shell") or name not in (*_READERS, *_OPERATORS_OWN):
        asked = " ".join(words) or "/bin/bash"
        proc.warn(
            f"Sorry, user {proc.user} is not allowed to execute '{asked}' as root on {proc.host}.\n"
        )
        raise CommandError("an operator has no root shell here; 'sudo -l' lists what you may run")
    env = _become(proc, "root", at_home=False) if name in _READERS else proc.env
    proc.env = env
    return proc.kernel.load(proc, [name, *words[1:]], f"/usr/bin/{name}")


@command(
    "sudo",
    "run a command as another user",
    usage=_USAGE,
    manual="Only an operator may use it, and needs no password.\n\n"
    "    sudo -u USER sbatch --test-only job.sh\n    sudo -i -u USER\n\n"
    "As root it runs only the commands that sudo -l lists. Slurm's commands and the editors need "
    "no sudo, and with it they still act in your own name.",
    operands="command",
    in_order=True,
    options=options("""
        -u --user=USER  act as this user
        -i --login  start their login shell, in their home folder
        -s --shell  start a shell here
        -E --preserve-env  keep your variables
        -l --list  show what you may run
        -H --set-home
        -n --non-interactive
        lacking: -A -b -C -D -e -g -K -k -P -p -R -S -T -U -v
    """),
)
def sudo(proc: Process, args: Args) -> Outcome:
    _check_operator(proc)
    if "list" in args:
        return _list_rights(proc)
    words, given = args.operands, {"SUDO_USER": proc.user}
    while words and "=" in words[0]:
        name, _, given[name] = words.pop(0).partition("=")
    login, in_shell = "login" in args, bool(args.last_of("login", "shell"))
    if not (words or in_shell):
        proc.warn(f"usage: sudo {_USAGE}\n")
        return 1
    user = args.get("user") or "root"
    if user == "root":
        return _as_root(proc, words, args)
    if not _has_account(proc, user):
        raise CommandError(f"unknown user {user}")
    kept = proc.env if "preserve-env" in args else {}
    env = _become(proc, user, at_home=login) | kept | {"USER": user, "LOGNAME": user} | given
    if in_shell:
        return _shell(proc, ["-c", '"$@"', "bash", *words] if words else [], env, login=login)
    try:
        path, proc.env = locate(proc.files, words[0], DEFAULT_PATH), env
        return proc.kernel.load(proc, words, path)
    except FsError:
        raise CommandError(f"{words[0]}: command not found") from None


@command(
    "su",
    "start a shell as another user",
    usage="[-] USER [-c COMMAND]",
    manual="Only an operator may use it, and needs no password. Leave the shell with exit.",
    operands=(),
    options=options("""
        -l --login  as a new login, in their home folder; the same as -
        -c --command=COMMAND  run this, and come back
        lacking: -f -G -g -m -P -p -s -w --shell --preserve-environment
    """),
)
def su(proc: Process, args: Args) -> Outcome:
    _check_operator(proc)
    login = "login" in args or "-" in args.operands
    user, *arguments = [word for word in args.operands if word != "-"] or ["root"]
    if user == "root":
        raise CommandError("an operator has no root shell here; name a user, as in 'su - USER'")
    if not _has_account(proc, user):
        raise CommandError(
            f"user {user} does not exist or the user entry does not contain all the required fields"
        )
    env = _become(proc, user, at_home=login)
    if not login:
        env = proc.env | {name: env[name] for name in ("HOME", "SHELL", "USER", "LOGNAME")}
    line = ["-c", args["command"]] if "command" in args else []
    return _shell(proc, [*line, *arguments], env, login=login)
