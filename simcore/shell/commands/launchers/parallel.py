"""The common forms of GNU parallel."""

import math
import posixpath
import re
from itertools import cycle, islice, product

from msgspec import Struct

from simcore.shell.bash.errors import Suspend
from simcore.shell.command import CommandError, Outcome, Progress, Task, Wait
from simcore.shell.commands.launchers.capture import Captured, wait_for
from simcore.shell.commands.launchers.wrappers import starting
from simcore.shell.commands.launchers.xargs import MAX_AT_ONCE
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.commands.support.reading import items_of
from simcore.shell.commands.support.records import Records
from simcore.shell.commands.support.walking import base_name, dir_name
from simcore.shell.commands.support.words import count, parse_interval
from simcore.shell.commands.system.hardware import usable_cpus
from simcore.shell.fs import FsError
from simcore.shell.kernel import Process
from simcore.shell.options import Args
from simcore.shell.quoting import quote
from simcore.shell.regex import RegexError, compile_posix
from simcore.shell.text import decode, encode
from simcore.units import Millis

_MARK = re.compile(r"\{([1-9][0-9]?)?(|\.|/|//|/\.|#|%)\}")
_SEPARATORS = (":::", "::::", ":::+", "::::+")
_LOG_HEADING = "Seq\tHost\tStarttime\tJobRuntime\tSend\tReceive\tExitval\tSignal\tCommand"


def _part(value: str, form: str) -> str:
    if form == "//":
        return dir_name(value)
    value = base_name(value) if "/" in form else value
    return posixpath.splitext(value)[0] if "." in form else value


class Run(Struct):
    number: int
    slot: int
    line: str
    tag: str
    started: Millis
    child: Captured


class Parallel(Task, tag="parallel"):
    template: str
    inputs: list[list[str]]
    at_once: int
    flags: list[str]
    log: int
    started: int = 0
    running: list[Run] = []
    finished: dict[int, Run] = {}
    printed: int = 0
    failures: int = 0
    delay: Millis = 0
    next_start: Millis = 0
    arriving: Records | None = None
    """Standard input, where each line is one run's input."""

    def line(self, proc: Process, number: int, slot: int) -> str:
        values = self.inputs[number - 1]

        def fill(mark: re.Match[str]) -> str:
            chosen = values[int(mark[1]) - 1 :][:1] if mark[1] else values
            proc.charge(5 + sum(map(len, chosen)) // 8)
            if mark[2] in ("#", "%"):
                return str(number if mark[2] == "#" else slot)
            return " ".join(quote(_part(value, mark[2])) for value in chosen)

        if not self.template:
            return " ".join(values)
        return _MARK.sub(
            fill, self.template if _MARK.search(self.template) else self.template + " {}"
        )

    def _start(self, proc: Process) -> None:
        self.started += 1
        slot = min(set(range(1, self.at_once + 1)) - {run.slot for run in self.running})
        line = self.line(proc, self.started, slot)
        if "verbose" in self.flags:
            proc.print(line, fd=2)
        wire = "pipe" if "ungroup" not in self.flags else ""
        with starting("bash"):
            child = Captured.start(proc, ["bash", "-c", line], {0: None, 1: wire, 2: wire})
        tag = " ".join(self.inputs[self.started - 1]) + "\t" if "tag" in self.flags else ""
        self.running.append(Run(self.started, slot, line, tag, proc.now, child))

    def _finish(self, proc: Process, run: Run) -> None:
        ended = proc.exits.pop(run.child.pid)
        self.running.remove(run)
        self.failures += ended.status != 0
        if self.log:
            times = f"{run.started / 1000:.3f}\t{(proc.now - run.started) / 1000:10.3f}"
            result = f"{len(run.child.output[1])}\t{ended.code}\t{ended.signal}"
            proc.print(f"{run.number}\t:\t{times}\t0\t{result}\t{run.line}", fd=self.log)
        self.finished[run.number if "keep-order" in self.flags else self.printed + 1] = run
        while self.printed + 1 in self.finished:
            self.printed += 1
            done = self.finished.pop(self.printed)
            for fd, data in done.child.output.items():
                proc.charge(data.count(b"\n") * (1 + len(done.tag) // 16))
                proc.write(b"".join(encode(done.tag) + line for line in data.splitlines(True)), fd)

    def step(self, proc: Process) -> Progress:
        for run in [run for run in self.running if run.child.is_done(proc)]:
            self._finish(proc, run)
        wait = Wait()
        while len(self.running) < self.at_once:
            try:
                if self.arriving and self.started == len(self.inputs):
                    line = self.arriving.next(proc, b"\0" if "null" in self.flags else b"\n")
                    self.inputs += [] if line is None else [[decode(line)]]
            except Suspend:
                wait = Wait(read=(0,))
            if self.started == len(self.inputs):
                break
            if proc.now < self.next_start:
                wait = Wait(until=self.next_start)
                break
            self._start(proc)
            self.next_start = proc.now + self.delay
        if not self.running and wait == Wait():
            return min(self.failures, 101)
        reads = wait_for(*(run.child for run in self.running)).read
        return Wait(wait.until, reads + wait.read, child=True)


def _read(proc: Process, path: str, end: str) -> list[str]:
    try:
        return items_of(proc, proc.read_all(path), end)
    except FsError as error:
        raise CommandError(f"Error: Cannot open input file `{path}': {error}.", 255) from None


def _inputs(proc: Process, args: Args, words: list[str]) -> list[list[str]]:
    end = "\0" if "null" in args else "\n"
    given = [("::::", [path]) for path in args.all("arg-file")]
    for word in words:
        if word in _SEPARATORS:
            given.append((word, []))
        elif given[-1][0].startswith("::::") and given[-1][1]:
            given.append(("::::", [word]))
        else:
            given[-1][1].append(word)
    sources: list[list[list[str]]] = []
    for kind, values in given or [("::::", ["-"])]:
        items = _read(proc, "".join(values), end) if kind.startswith("::::") else values
        if kind.endswith("+") and sources:
            sources[-1] = [[*row, item] for row, item in zip(sources[-1], items, strict=False)]
        else:
            sources.append([[item] for item in items])
    longest = max(map(len, sources))
    proc.charge(5 * len(sources) * (longest if "link" in args else math.prod(map(len, sources))))
    rows = (
        islice(zip(*map(cycle, sources), strict=False), longest)
        if "link" in args
        else product(*sources)
    )
    inputs = [[value for part in row for value in part] for row in rows]
    if "colsep" in args:
        try:
            gap = compile_posix(args["colsep"].replace("\\t", "\t"), extended=True)
        except RegexError as error:
            raise CommandError(f"Error: --colsep: {error}", 255) from None
        inputs = [
            [decode(cell) for value in row for cell in gap.split(encode(value), proc.charge)[::2]]
            for row in inputs
        ]
    size = count(args.get("max-args") or "1", "number of arguments", 1)
    return [
        [value for row in inputs[at : at + size] for value in row]
        for at in range(0, len(inputs), size)
    ]


@command(
    "parallel",
    "run a command for each input, several at a time",
    usage="[OPTION]... [COMMAND] [::: INPUT...]... [:::: FILE]...",
    manual="Inputs come after :::, from a file after ::::, or from standard input. Several lists "
    "give every combination; :::+ pairs a list with the one before. In COMMAND, {} is the input, "
    "{.} the same without its extension, {/} without its folder, {//} its folder, {1} and {2} the "
    "input from one list, {#} the run's number and {%} its slot.\n\n"
    "For example: parallel -j $SLURM_NTASKS srun -n1 --exact ./count {} ::: data/*.txt",
    operands="command",
    in_order=True,
    usage_status=255,
    options=options("""
        -j -P --jobs --max-procs=N  N at a time; the default is one for each CPU
        -k --keep-order  print the outputs in the order of the inputs
        -a --arg-file=FILE  read inputs from there
        -C --colsep=PATTERN  split each input into {1}, {2}, ...
        -n -N --max-args=N  N inputs for each run
        --link --xapply  pair the lists instead of combining them
        --tag  start each line of output with its input
        --joblog=FILE  record how each run ended
        --dry-run --dryrun  only print the commands
        -t --verbose  print each command as it starts
        -u --ungroup --line-buffer --lb  print output as it comes
        -0 --null  inputs end with a zero byte
        --will-cite --no-notice
        --bar --progress --eta
        --delay=SECONDS  wait this long between starts
        lacking: -I -m -q -S -X --halt --header --pipe --results --resume --retries --sshlogin
        lacking: --timeout
    """),
)
def parallel(proc: Process, args: Args) -> Outcome:
    words = args.operands
    split = next((at for at, word in enumerate(words) if word in _SEPARATORS), len(words))
    streams = not words[split:] and not args.last_of("arg-file", "colsep", "max-args", "dry-run")
    inputs, jobs = [] if streams else _inputs(proc, args, words[split:]), args.get("jobs") or "100%"
    if (delay := parse_interval(args.get("delay") or "0")) is None:
        raise CommandError(f"Error: --delay: {args['delay']} is not a time", 255)
    if "bar" in args:
        proc.error("Warning: the simulator shows no progress")
    at_once = count(jobs.removesuffix("%"), "number of jobs")
    if jobs.endswith("%"):
        at_once = max(1, at_once * usable_cpus(proc) // 100)
    log = proc.open(args["joblog"], "w") if "joblog" in args else 0
    flags = [key for key, _ in args.options]
    task = Parallel(
        " ".join(words[:split]), inputs, min(at_once or MAX_AT_ONCE, MAX_AT_ONCE), flags, log
    )
    task.delay, task.arriving = delay, Records(0) if streams else None
    if log:
        proc.print(_LOG_HEADING, fd=log)
    if "dry-run" not in args:
        return task
    for index in range(len(inputs)):
        proc.print(task.line(proc, index + 1, index % task.at_once + 1))
    return 0
