"""ssh: a shell or a command on another host."""

from contextlib import suppress
from typing import Final

from simcore.execution.records import LOGIN_STEP
from simcore.remote.access import Access, Login
from simcore.remote.config import read_config, read_request
from simcore.remote.connection import VERSION, Connection
from simcore.remote.dialogue import Dialogue, FatalError, fail, log
from simcore.remote.keys.loading import read_text
from simcore.shell.clock import format_time, moment
from simcore.shell.command import CommandError, Outcome, Progress, Wait
from simcore.shell.commands.support.declaring import command, options, supported
from simcore.shell.commands.system.identity import address_of
from simcore.shell.fs import FsError
from simcore.shell.kernel import Process
from simcore.shell.kernel.streams import NULL, TERMINAL_ERROR
from simcore.shell.options import Args, OptionParser
from simcore.shell.signals import SIGHUP, SIGINT, SIGKILL, SIGTSTP

_WINDOW: Final = 2 << 20
_NO_TERMINAL: Final = "Pseudo-terminal will not be allocated because stdin is not a terminal.\n"
_USAGE: Final = "[-AGnqTtVv] [-i FILE] [-J HOST] [-l USER] [-o OPTION] [USER@]HOST [COMMAND]"
SHARED_OPTIONS: Final = """
    -i FILE  try this private key
    -o OPTION  a line as in ~/.ssh/config, such as StrictHostKeyChecking=no
    -F FILE  read this in place of ~/.ssh/config
    -J HOST  go through this host
    -q  say less
    -v  show each step of logging in
    -C -4
"""
OPTIONS: Final = options(f"""
    -l USER  log in as this user
    -p PORT  the server's port; the cluster listens on 22
    -t  give the command a terminal, as top and nano need
    -T  give the shell no terminal
    -n  keep the command from reading standard input
    -A  let the remote shell use your ssh-agent
    -G  print the main settings for the host, and do not connect
    -V  print the version
    -a
    -X
    -Y
    -x
    lacking: -6 -B -b -c -D -E -e -f -g -I -K -k -L -M -m -N -O -Q -R -S -s -W -w -y{SHARED_OPTIONS}
""")
LETTERS: Final = "lpiJAaTtqvXY"


class Session(Dialogue, tag="ssh"):
    """The remote shell is this process's child, and has its standard streams."""

    connection: Connection
    line: str
    terminal: bool
    reads_input: bool
    child: int = 0

    def go_on(self, proc: Process) -> Progress:
        if not self.child:
            self.child = self._start(proc)
        proc.take_signals()
        if (ended := proc.reap(self.child)) is None:
            return Wait(child=True)
        settings = self.connection.last.settings
        if self.reads_input and proc.fds.get(0, NULL) > TERMINAL_ERROR:
            # ssh sends its input whether or not it is wanted, which is why it eats a loop's.
            with suppress(FsError):
                proc.read(0, _WINDOW)
        if ended.signal == SIGKILL and ended.group:
            proc.warn(f"Connection to {settings.name} closed by remote host.\n")
        if self.terminal and settings.values.get("loglevel") != "quiet":
            proc.warn(f"Connection to {settings.name} closed.\n")
        return 255 if ended.signal else ended.code

    def _start(self, proc: Process) -> int:
        account = self.connection.establish(proc, self.terminal)
        hop, kernel, access = self.connection.last, proc.kernel, proc.service(Access)
        assert hop.login
        if hop.settings.is_on("forwardx11") and proc.env.get("DISPLAY"):
            proc.warn("X11 forwarding request failed on channel 0\n")
        if not self.line and not account.files(proc).find(".hushlogin"):
            with suppress(FsError):
                proc.write(read_text(proc, "/etc/motd", account.files(proc)))
            proc.write(_last_login(access, hop.login) if self.terminal else "")
        streams = {fd: proc.fds.get(fd, NULL) for fd in range(3)}
        shell = kernel.fork(proc, streams if self.reads_input else streams | {0: NULL})
        shell.user, shell.host, shell.cwd = account.user, account.host, account.folder
        shell.umask, shell.ignored, shell.limits, shell.spool = account.umask, 0, {}, None
        shell.env = self._environment(proc, hop.login)
        shell.remote = shell.detached = not self.terminal
        # A job's logins to other hosts stay in that job, which pays for them and ends them.
        job = hop.login.job or (proc.group[0] if proc.group else 0)
        shell.group = (job, LOGIN_STEP, 0) if job else ()
        if self.terminal:
            proc.catch(SIGINT, SIGTSTP)  # those keys are for the remote end
        task = kernel.load(
            shell, ["bash", "-c", self.line] if self.line else ["-bash"], "/bin/bash"
        )
        return kernel.launch(shell, shell.argv, task)

    def _environment(self, proc: Process, login: Login) -> dict[str, str]:
        client = f"{address_of(login.jump or login.origin)} {32768 + proc.pid % 28000}"
        env = proc.kernel.login_environment(login.user, login.host)
        env["SSH_CLIENT"] = f"{client} 22"
        env["SSH_CONNECTION"] = f"{client} {address_of(login.host)} 22"
        if self.terminal:
            env["SSH_TTY"] = "/dev/pts/0"
        else:
            del env["TERM"]
        if login.job:
            env["SLURM_JOB_ID"] = str(login.job)
        if self.connection.last.settings.is_on("forwardagent") and "SSH_AUTH_SOCK" in proc.env:
            env["SSH_AUTH_SOCK"] = proc.env["SSH_AUTH_SOCK"]
        return env

    def killed(self, proc: Process, signal: int) -> None:
        """Hang up. Children go first, so that the terminal is handed back shell by shell."""
        family = {self.child: None} if self.child else {}
        for other in proc.kernel.processes.values():
            if other.parent in family and not other.ignored >> SIGHUP - 1 & 1:
                family[other.pid] = None
        for pid in reversed(family):
            proc.kernel.signal(pid, SIGKILL)


def _last_login(access: Access, present: Login) -> str:
    for login in reversed(access.state.logins[:-1]):
        if login.terminal and (login.user, login.host) == (present.user, present.host):
            when = format_time("%a %b %e %T %Y", moment(login.at))
            return f"Last login: {when} from {address_of(login.jump or login.origin)}\n"
    return ""


def host_names(proc: Process) -> list[str]:
    """For Tab: the login node, the hosts of ~/.ssh/config, and the nodes of the user's jobs."""
    access = proc.service(Access)
    proc.kernel.step_fuel = 0  # Tab is no step, so nothing else resets it
    names = list(access.login_names)
    with suppress(FatalError, CommandError):
        hosts = (words for keyword, words in read_config(proc) if keyword == "host")
        names += [word for words in hosts for word in words if not set(word) & set("*?!")]
    for job in () if proc.files.on_laptop else access.executor.allocations:
        names += access.controller.nodes.names_of(access.controller.jobs[job].nodes)
    return [*names, *(f"{access.state.user or proc.user}@{name}" for name in names)]


@command(
    "ssh",
    "log in to another host, or run a command there",
    usage=_USAGE,
    manual="From a laptop you reach the login node. From there you reach any node on which you "
    "have a running job. Leave with exit.\n\n~/.ssh/config can set Host, HostName, User, "
    "IdentityFile, ProxyJump and more.",
    hint=f"usage: ssh {_USAGE}",
    usage_status=255,
    operands=host_names,
    later_operands="command",
    in_order=True,
    options=OPTIONS,
)
def ssh(proc: Process, args: Args) -> Outcome:
    if "V" in args:
        return fail(proc, VERSION, 0)
    if not args.operands:
        return fail(proc, f"usage: ssh {_USAGE}")
    destination = args.operands[0]
    later = supported(OptionParser(OPTIONS, in_order=True).parse(args.operands[1:]))
    args, line = Args(args.options + later.options, []), " ".join(later.operands)
    try:
        connection = Connection.to(proc, destination, read_request(proc, args, LETTERS))
    except FatalError as error:
        return fail(proc, str(error))
    settings = connection.last.settings
    choice = settings.values.get("requesttty", "auto")
    wanted = not line if choice == "auto" else choice not in ("no", "false")
    terminal = wanted and proc.isatty(0) and "n" not in args
    if wanted and not terminal and "q" not in args:
        log(proc, _NO_TERMINAL)
    if "G" in args:
        first = {"host": settings.alias, "user": "", "hostname": "", "port": settings.port}
        values = first | settings.values | {"hostname": settings.name}
        for keyword, value in (
            *values.items(),
            *(("identityfile", p) for p in settings.identities),
        ):
            proc.print(keyword, value)
        return 0
    return Session(connection, line, terminal, "n" not in args)
