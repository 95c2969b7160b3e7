"""Commands that run another in a changed setting: env, nohup, nice, timeout and time."""

import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager

from simcore.shell.command import CommandError, Outcome, Progress, Task, UsageError, Wait
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.commands.support.words import (
    curly,
    need_operands,
    parse_interval,
    print_lines,
    quoted,
)
from simcore.shell.escapes import expand_escapes
from simcore.shell.fs import Errno, FsError
from simcore.shell.kernel import Exit, Process
from simcore.shell.kernel.loader import DEFAULT_PATH, search_path
from simcore.shell.options import Args, OptionParser
from simcore.shell.signals import NAMES, SIGHUP, SIGINT, SIGKILL, SIGTERM, parse_signal
from simcore.units import Millis


@contextmanager
def starting(complaint: str) -> Iterator[None]:
    """A program that is missing gives status 127, and one that cannot be run 126."""
    try:
        yield
    except FsError as error:
        raise CommandError(f"{complaint}: {error}", 126 + (error.errno is Errno.ENOENT)) from None


@command(
    "env",
    "print the exported variables, or run a command with others",
    usage="[OPTION]... [NAME=VALUE]... [COMMAND [ARGUMENT]...]",
    operands="command",
    in_order=True,
    usage_status=125,
    options=options("""
        -i --ignore-environment  start with no variables
        -u --unset=NAME  leave this one out
        -C --chdir=FOLDER  run the command there
        -S --split-string=WORDS  split these into a command, for a #! line
        -0 --null
    """),
)
def env(proc: Process, args: Args) -> Outcome:
    try:
        words = [*shlex.split(args.get("split-string") or ""), *args.operands][::-1]
    except ValueError:
        raise CommandError("no terminating quote in -S string", 125) from None
    is_cleared = "ignore-environment" in args or (words[-1:] == ["-"] and words.pop())
    variables = (
        {} if is_cleared else {k: v for k, v in proc.env.items() if k not in args.all("unset")}
    )
    while words and "=" in words[-1]:
        name, _, variables[name] = words.pop().partition("=")
    if not words:
        print_lines(
            proc, [f"{k}={v}" for k, v in variables.items()], "\0" if "null" in args else "\n"
        )
        return 0
    if "chdir" in args:
        try:
            proc.files.enter(args["chdir"])
        except FsError as error:
            raise CommandError(
                f"cannot change directory to {quoted(args['chdir'])}: {error}", 125
            ) from None
        proc.cwd = proc.files.realpath(args["chdir"])
    with starting(curly(words[-1])):
        return proc.exec(words[::-1], variables)


@command(
    "printenv", "print exported variables", usage="[NAME]...", operands="variable", usage_status=2
)
def printenv(proc: Process, args: Args) -> int:
    values = [proc.env[name] for name in args.operands if name in proc.env]
    print_lines(proc, values if args.operands else [f"{k}={v}" for k, v in proc.env.items()])
    return int(len(values) < len(args.operands))


@command(
    "which",
    "print the file that a command's name runs",
    usage="[-a] NAME...",
    operands="command",
    options=options("-a --all  every one in PATH, not only the first"),
)
def which(proc: Process, args: Args) -> int:
    status = int(not args.operands)
    for word in args.operands:
        folder, slash, name = word.rpartition("/")
        proc.charge(30)
        paths = list(
            search_path(proc.files, name, folder + slash or proc.env.get("PATH", DEFAULT_PATH))
        )
        print_lines(proc, paths if "all" in args else paths[:1])
        status |= not paths
    return status


@command(
    "nohup",
    "run a command that carries on if the terminal closes",
    usage="COMMAND [ARGUMENT]...",
    manual="Output that would go to the terminal is added to nohup.out. Long work belongs in a "
    "job, not on the login node.",
    operands="command",
    in_order=True,
    usage_status=125,
)
def nohup(proc: Process, args: Args) -> Outcome:
    need_operands(args.operands, 1)
    replaced = {fd: proc.isatty(fd) for fd in range(3)}
    notes = ["ignoring input"] * replaced[0]
    if replaced[1] or replaced[2]:
        notes.append(
            "appending output to 'nohup.out'" if replaced[1] else "redirecting stderr to stdout"
        )
    with starting(f"failed to run command {quoted(args.operands[0])}"):
        if notes:
            proc.error(" and ".join(notes))
        for fd, path in enumerate(("/dev/null", "nohup.out", "/dev/stdout")):
            if replaced[fd]:
                proc.fds[fd] = proc.fds.pop(proc.open(path, "a" if fd else "r"))
        proc.ignore(SIGHUP)
        return proc.exec(args.operands)


_NICE = options("-n --adjustment=N  how much lower")


@command(
    "nice",
    "run a command at a lower priority",
    usage="[-n N] [COMMAND [ARGUMENT]...]",
    manual="Processes do not compete for time here, so the command is no slower.",
    operands="command",
    options=_NICE,
    usage_status=125,
    raw=True,
)
def nice(proc: Process, args: Args) -> Outcome:
    words = args.operands
    if re.fullmatch(r"--?[0-9]+", "".join(words[:1])):
        words = ["-n", words[0][1:], *words[1:]]
    args, niceness = OptionParser(_NICE, in_order=True).parse(words), proc.limits.get("nice", "0")
    change, words = args.get("adjustment") or "10", args.operands
    if not re.fullmatch(r"[-+]?[0-9]{1,18}", change):
        raise CommandError(f"invalid adjustment {curly(change)}", 125)
    if not words:
        if args.options:
            raise UsageError("a command must be given with an adjustment")
        proc.print(niceness)
        return 0
    if int(change) < 0:
        proc.error("cannot set niceness: Permission denied")
    proc.limits = proc.limits | {"nice": str(min(int(niceness) + max(int(change), 0), 19))}
    with starting(curly(words[0])):
        return proc.exec(words)


@command(
    "stdbuf",
    "run a command with other buffering",
    usage="OPTION... COMMAND [ARGUMENT]...",
    manual="Nothing is buffered here, so it just runs the command.",
    operands="command",
    options=options("-i --input=MODE\n-o --output=MODE  L for a line at a time\n-e --error=MODE"),
    usage_status=125,
    in_order=True,
)
def stdbuf(proc: Process, args: Args) -> Outcome:
    need_operands(args.operands, 1)
    with starting(f"failed to run command {curly(args.operands[0])}"):
        return proc.exec(args.operands)


class Timeout(Task, tag="timeout"):
    child: int
    due: Millis | None
    signal: int
    grace: Millis
    preserves_status: bool
    announced: str
    timed_out: bool = False
    only_child: bool = False

    def _send(self, proc: Process, signal: int) -> None:
        family = [self.child]
        for other in proc.kernel.processes.values():
            if other.parent in family and not (other.remote or self.only_child):
                family.append(other.pid)
        for pid in family:
            proc.kernel.signal(pid, signal)

    def step(self, proc: Process) -> Progress:
        for signal in proc.take_signals():
            self._send(proc, signal)
        if self.due is not None and proc.now >= self.due and self.child not in proc.exits:
            if self.announced:
                proc.error(
                    f"sending signal {NAMES.get(self.signal, 0)} to command {curly(self.announced)}"
                )
            self._send(proc, self.signal)
            self.timed_out, self.signal = True, SIGKILL
            self.due, self.grace = proc.now + self.grace if self.grace else None, 0
        ended = proc.reap(self.child)
        if ended is None:
            return Wait(until=self.due, child=True)
        return (
            124
            if self.timed_out and not self.preserves_status and ended.signal != SIGKILL
            else ended.status
        )


@command(
    "timeout",
    "run a command, and stop it if it takes too long",
    usage="[OPTION]... DURATION COMMAND [ARGUMENT]...",
    manual="DURATION is simulated time, written as for sleep. The exit status is 124 if it ran "
    "out.",
    operands="command",
    in_order=True,
    usage_status=125,
    options=options("""
        -s --signal=SIGNAL  send this, not TERM
        -k --kill-after=DURATION  send KILL if it is still there that much later
        --preserve-status  give the command's own status
        -v --verbose  say when a signal is sent
        --foreground  signal only the command, not its children
    """),
)
def timeout(proc: Process, args: Args) -> Outcome:
    need_operands(args.operands, 2)
    texts = args.operands[0], args.get("kill-after") or "0"
    limit, grace = map(parse_interval, texts)
    if limit is None or grace is None:
        raise UsageError(f"invalid time interval {curly(texts[limit is not None])}")
    signal = parse_signal(args.get("signal") or "TERM")
    if signal is None:
        raise UsageError(f"{curly(args['signal'])}: invalid signal")
    with starting(f"failed to run command {curly(args.operands[1])}"):
        child = proc.spawn(args.operands[1:])
    proc.catch(SIGHUP, SIGINT, SIGTERM)
    due = proc.now + limit if limit else None
    preserves, announced = "preserve-status" in args, args.operands[1] * ("verbose" in args)
    return Timeout(child, due, signal, grace, preserves, announced, only_child="foreground" in args)


_TIME_FORMATS = {
    "usual": "%Uuser %Ssystem %Eelapsed %PCPU (0avgtext+0avgdata %Mmaxresident)k\n"
    "%Iinputs+%Ooutputs (%Fmajor+%Rminor)pagefaults %Wswaps",
    "portability": "real %e\nuser %U\nsys %S",
    "verbose": """\
\tCommand being timed: "%C"
\tUser time (seconds): %U
\tSystem time (seconds): %S
\tPercent of CPU this job got: %P
\tElapsed (wall clock) time (h:mm:ss or m:ss): %E
\tAverage shared text size (kbytes): 0
\tAverage unshared data size (kbytes): 0
\tAverage stack size (kbytes): 0
\tAverage total size (kbytes): 0
\tMaximum resident set size (kbytes): %M
\tAverage resident set size (kbytes): 0
\tMajor (requiring I/O) page faults: %F
\tMinor (reclaiming a frame) page faults: %R
\tVoluntary context switches: %w
\tInvoluntary context switches: %c
\tSwaps: %W
\tFile system inputs: %I
\tFile system outputs: %O
\tSocket messages sent: 0
\tSocket messages received: 0
\tSignals delivered: 0
\tPage size (bytes): 4096
\tExit status: %x""",
}


class Timed(Task, tag="time"):
    child: int
    line: str
    template: str
    fd: int
    mentions_failure: bool

    def _report(self, ended: Exit, elapsed: Millis) -> str:
        minutes, seconds = divmod(elapsed // 10 / 100, 60)
        clock = f"{minutes:.0f}:{seconds:05.2f}"
        if minutes >= 60:
            clock = f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{int(seconds):02}"
        memory = max(ended.peak_memory_kb, 1664)
        values = {
            "C": self.line, "e": f"{elapsed // 10 / 100:.2f}", "E": clock, "S": "0.00", "%": "%",
            "U": f"{ended.cpu_time // 10 / 100:.2f}", "M": memory, "R": memory // 4,
            "P": f"{100 * ended.cpu_time // elapsed if elapsed else '?'}%", "x": ended.code,
        }  # fmt: skip
        return re.sub("%(.)", lambda found: str(values.get(found[1], 0)), self.template)

    def step(self, proc: Process) -> Progress:
        ended = proc.reap(self.child)
        if ended is None:
            return Wait(child=True)
        if ended.status and self.mentions_failure:
            how = "terminated by signal" if ended.signal else "exited with non-zero status"
            proc.print("Command", how, ended.signal or ended.code, fd=self.fd)
        proc.charge(self.template.count("%") * (1 + len(self.line) // 16))
        proc.print(self._report(ended, proc.now - proc.started), fd=self.fd)
        return ended.status


@command(
    "time",
    "run a command, and report its time and memory",
    usage="[OPTION]... COMMAND [ARGUMENT]...",
    manual="Plain `time` is the shell's own; this one is /usr/bin/time. In FORMAT: %e seconds "
    "elapsed, %E the same as a clock, %U CPU seconds, %P CPU share, %M peak memory in kilobytes, "
    "%x exit status, %C the command.",
    operands="command",
    in_order=True,
    usage_status=125,
    options=options("""
        -v --verbose  report everything
        -p --portability  report real, user and sys
        -f --format=FORMAT  report this
        -o --output=FILE  write the report there
        -a --append  add to that file
        -q --quiet
    """),
)
def time(proc: Process, args: Args) -> Outcome:
    if not args.operands:
        raise UsageError("missing program to run")
    style = args.last_of("verbose", "portability") or "usual"
    template = expand_escapes(args["format"])[0] if "format" in args else _TIME_FORMATS[style]
    fd = proc.open(args["output"], "a" if "append" in args else "w") if "output" in args else 2
    with starting(f"cannot run {args.operands[0]}"):
        child = proc.spawn(args.operands)
    return Timed(
        child, " ".join(args.operands), template, fd, style != "portability" and "quiet" not in args
    )
