"""Who and where the user is."""

from zlib import crc32

from simcore.shell.clock import format_time, moment
from simcore.shell.command import CommandError, UsageError
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.commands.support.words import curly, need_operands
from simcore.shell.fs.hosts import KERNEL_RELEASE
from simcore.shell.fs.layout import user_ids
from simcore.shell.kernel import Process
from simcore.shell.options import Args


def address_of(host: str) -> str:
    number = crc32(host.encode())
    return f"10.0.{number >> 8 & 255}.{number % 250 + 1}"


@command(
    "hostname",
    "print the name of the node that this runs on",
    operands=(),
    options=options("""
        -s --short  the name up to its first dot
        -f --fqdn --long  the whole name
        -i -I --ip-address  the node's address
    """),
)
def hostname(proc: Process, args: Args) -> int:
    if args.operands:
        raise CommandError("you must be root to change the host name")
    if "ip-address" in args:
        proc.print(address_of(proc.host))
    else:
        proc.print(proc.host.partition(".")[0] if "short" in args else proc.host)
    return 0


@command("whoami", "print your user name", operands=(), aliases=("logname", "users"))
def whoami(proc: Process, args: Args) -> int:
    need_operands(args.operands, 0, 0)
    proc.print(proc.user)
    return 0


def _user(proc: Process, args: Args) -> tuple[str, int]:
    name = args.operands[0] if args.operands else proc.user
    number = user_ids(proc.kernel.fs, proc.host).get(name)
    if number is None:
        raise CommandError(f"{curly(name)}: no such user")
    return name, number


@command(
    "id",
    "print a user's number and groups",
    usage="[OPTION]... [USER]",
    operands=(),
    options=options("""
        -u --user  only the user
        -g --group  only the main group
        -G --groups  only the groups
        -n --name  a name instead of a number
        -r --real
    """),
)
def id_(proc: Process, args: Args) -> int:
    name, number = _user(proc, args)
    if args.last_of("user", "group", "groups"):
        proc.print(name if "name" in args else number)
    elif "name" in args:
        raise CommandError("cannot print only names or real IDs in default format")
    else:
        proc.print(*(f"{field}={number}({name})" for field in ("uid", "gid", "groups")))
    return 0


@command("groups", "print a user's groups", usage="[USER]", operands=())
def groups(proc: Process, args: Args) -> int:
    name, _ = _user(proc, args)
    proc.print(f"{name} : {name}" if args.operands else name)
    return 0


@command("who", "list who is logged in", usage="[am i]", operands=(), aliases=("w",))
def who(proc: Process, args: Args) -> int:
    logins = (each for each in proc.kernel.processes.values() if each.argv[:1] == ["-bash"])
    first = proc.kernel.processes.get(proc.terminal.shell)
    if shell := next((s for s in (first, *logins) if s and s.host == proc.host), None):
        proc.print(f"{shell.user:<8} {'pts/0':<12} {format_time('%F %R', moment(shell.started))}")
    return 0


@command("tty", "print the name of the terminal on standard input", operands=())
def tty(proc: Process, args: Args) -> int:
    proc.print("/dev/pts/0" if proc.isatty(0) else "not a tty")
    return int(not proc.isatty(0))


@command(
    "uname",
    "describe the operating system",
    usage="[OPTION]...",
    operands=(),
    options=options("""
        -a --all  everything
        -s --kernel-name  the kernel's name
        -n --nodename  the node's name
        -r --kernel-release  the kernel's release
        -v --kernel-version  the kernel's build
        -m --machine  the kind of hardware
        -p --processor  the kind of processor
        -o --operating-system  the system's name
    """),
)
def uname(proc: Process, args: Args) -> int:
    if args.operands:
        raise UsageError(f"extra operand {curly(args.operands[0])}")
    facts = {
        "kernel-name": "Linux", "nodename": proc.host, "kernel-release": KERNEL_RELEASE,
        "kernel-version": "#1 SMP", "machine": "x86_64", "processor": "x86_64",
        "operating-system": "GNU/Linux",
    }  # fmt: skip
    proc.print(*[text for key, text in facts.items() if key in args or "all" in args] or ["Linux"])
    return 0
