"""ps, top, pgrep and pkill. Only the student's own processes on this host exist."""

from simcore.shell.clock import format_time, moment
from simcore.shell.command import CommandError, Outcome, Progress, UsageError
from simcore.shell.commands.support.declaring import command, options, supported
from simcore.shell.commands.support.screen import PLAIN, REVERSE, Screen, next_redraw
from simcore.shell.commands.support.words import HUGE, aligned, count, parse_interval, print_lines
from simcore.shell.commands.system.hardware import host_facts, uptime_line
from simcore.shell.fs.hosts import memory_kb
from simcore.shell.kernel import Process
from simcore.shell.options import Args, OptionParser
from simcore.shell.regex import RegexError, compile_posix
from simcore.shell.signals import SIGTERM, parse_signal
from simcore.shell.text import encode
from simcore.units import Millis

_COLUMNS = {
    "pid": ("PID", ">", 7), "ppid": ("PPID", ">", 7), "pgid": ("PGID", ">", 7),
    "user": ("USER", "<", 8), "uid": ("UID", "<", 8), "tty": ("TTY", "<", 8),
    "stat": ("STAT", "<", 4), "s": ("S", "<", 1), "c": ("C", ">", 2), "ni": ("NI", ">", 3),
    "%cpu": ("%CPU", ">", 4), "%mem": ("%MEM", ">", 4), "vsz": ("VSZ", ">", 6),
    "rss": ("RSS", ">", 5), "start": ("START", "<", 5), "stime": ("STIME", "<", 5),
    "time": ("TIME", ">", 8), "bsdtime": ("TIME", ">", 6), "etime": ("ELAPSED", ">", 11),
    "etimes": ("ELAPSED", ">", 7), "comm": ("COMMAND", "<", 15), "ucmd": ("CMD", "<", 15),
    "cmd": ("CMD", "<", 27), "args": ("COMMAND", "<", 27),
}  # fmt: skip
_SYNONYMS = {"pcpu": "%cpu", "pmem": "%mem", "command": "args", "state": "s", "nice": "ni"}
_PS = options("""
    -e -A  every process on this node
    -f  with parents and arguments
    -u -U --user=USER  that user's
    -p --pid=PIDS  these
    -o --format=COLUMNS  pid, ppid, user, comm, args, stat, etime, %cpu, %mem, rss, ...
    --no-headers  leave out the heading
    -a -x -w
    --sort=KEYS  order by these columns; -%cpu is the largest first
    lacking: -C -H -L -l -T --forest --ppid
""")


def _on_host(proc: Process) -> list[Process]:
    proc.charge(len(proc.kernel.processes) // 4)
    return [other for other in proc.kernel.processes.values() if other.host == proc.host]


def _name(other: Process) -> str:
    script = other.argv[1] if other.program == "bash" and other.argv[1:] else ""
    return (script.rpartition("/")[2] if "/" in script else other.name.lstrip("-"))[:15]


def _facts(proc: Process, other: Process) -> dict[str, str]:
    proc.charge(40)
    share = proc.kernel.fs.hosts.share(other.pid)
    resident = share.resident_mb * 1024 or 3328
    state = "T" if other.stopped else "R" if other.wait is None or share.cpu_percent else "S"
    age, started = (proc.now - other.started) // 1000, format_time("%R", moment(other.started))
    cpu = max(other.cpu_time // 1000, int(age * share.cpu_percent / 100))
    values = {
        "pid": other.pid, "ppid": other.parent or 1, "pgid": other.pgid, "user": other.user,
        "uid": other.user, "tty": "pts/0" if not other.group or other.isatty(0) else "?",
        "stat": state + "+" * (other.pgid == proc.terminal.foreground), "s": state,
        "ni": other.limits.get("nice", 0),
        "c": min(int(share.cpu_percent), 99), "%cpu": f"{share.cpu_percent:.1f}",
        "%mem": f"{resident / 10.24 / max(host_facts(proc).memory_mb, 1):.1f}",
        "vsz": resident + 4096, "rss": resident, "start": started, "stime": started,
        "time": f"{cpu // 3600:02}:{cpu // 60 % 60:02}:{cpu % 60:02}",
        "bsdtime": f"{cpu // 60}:{cpu % 60:02}", "etimes": age,
        "etime": f"{age // 3600:02}:" * (age >= 3600) + f"{age // 60 % 60:02}:{age % 60:02}",
        **dict.fromkeys(("comm", "ucmd"), _name(other)),
        **dict.fromkeys(("cmd", "args"), " ".join(other.argv)[:4096].replace("\n", " ")),
    }  # fmt: skip
    return {key: str(value) for key, value in values.items()}


@command(
    "ps",
    "list your processes on this node",
    usage="[ux] [OPTION]...",
    manual="Jobs run on other nodes, so squeue lists those. ps ux adds CPU and memory.",
    operands=(),
    options=_PS,
    raw=True,
)
def ps(proc: Process, args: Args) -> int:
    words = ["ux" if word in ("-aux", "-ux") else word for word in args.operands]
    args = supported(OptionParser(_PS).parse(words))
    style = "".join(word for word in args.operands if word.isalpha())
    pids = (
        ",".join(args.all("pid") + [w for w in args.operands if w.isdigit()])
        .replace(",", " ")
        .split()
    )
    layout = "pid,tty,stat,bsdtime,args" if style else "pid,tty,time,ucmd"
    if "u" in style:
        layout = "user,pid,%cpu,%mem,vsz,rss,tty,stat,start,bsdtime,args"
    if "f" in args:
        layout = "uid,pid,ppid,c,stime,tty,time,cmd"
    keys, titles = [], []
    for item in (",".join(args.all("format")) or layout).replace(",", " ").split():
        name, renamed, title = item.partition("=")
        keys.append(_SYNONYMS.get(name, name))
        if keys[-1] not in _COLUMNS:
            raise CommandError(f'unknown user-defined format specifier "{name}"')
        titles.append(title if renamed else _COLUMNS[keys[-1]][0])
    chosen = [other for other in _on_host(proc) if not pids or str(other.pid) in pids]
    if "user" in args:
        chosen = [other for other in chosen if other.user in args["user"].split(",")]
    elif not (style or pids or args.last_of("e", "a")):
        chosen = [other for other in chosen if other.group[:1] == proc.group[:1]]
    proc.charge(len(keys) * len(chosen))
    rows = [titles] * (any(titles) and "no-headers" not in args)
    table = [_facts(proc, other) for other in chosen]
    for word in reversed(",".join(args.all("sort")).replace(",", " ").split()):
        if (key := _SYNONYMS.get(word.lstrip("+-"), word.lstrip("+-"))) not in _COLUMNS:
            raise CommandError("unknown sort specifier")
        width = max((len(row[key]) for row in table), default=0) * (_COLUMNS[key][1] == ">")
        table.sort(key=lambda row: row[key].rjust(width), reverse=word[0] == "-")
    rows += [[facts[key] for key in keys] for facts in table]
    if keys:
        print_lines(
            proc,
            aligned(
                rows, "".join(_COLUMNS[k][1] for k in keys), tuple(_COLUMNS[k][2] for k in keys)
            ),
        )
    return int(not chosen)


def _top_lines(proc: Process) -> list[str]:
    facts = host_facts(proc)
    rows = sorted(
        (_facts(proc, other) for other in _on_host(proc)), key=lambda row: -float(row["%cpu"])
    )
    states = [row["s"] for row in rows]
    busy = min(100, 100 * facts.load / facts.cpus)
    memory = {key: size / 1024 for key, size in memory_kb(facts).items()}
    used = memory["MemTotal"] - memory["MemAvailable"]
    return [
        f"top - {uptime_line(proc)}",
        f"Tasks: {len(rows):3} total, {states.count('R'):3} running, {states.count('S'):3} "
        "sleeping, "
        f"{states.count('T'):3} stopped,   0 zombie",
        f"%Cpu(s):{busy:5.1f} us,  0.0 sy,  0.0 ni,{100 - busy:5.1f} id,  0.0 wa,  0.0 hi,  0.0 "
        "si,  0.0 st",
        f"MiB Mem :{memory['MemTotal']:9.1f} total,{memory['MemFree']:9.1f} free,{used:9.1f} used,"
        f"{memory['Cached']:9.1f} buff/cache",
        f"MiB Swap:      0.0 total,      0.0 free,      0.0 used.{memory['MemAvailable']:9.1f} "
        "avail Mem",
        "",
        "    PID USER      PR  NI    VIRT    RES    SHR S  %CPU  %MEM     TIME+ COMMAND",
        *(
            f"{row['pid']:>7} {row['user'][:8]:<9} 20   0 {_top_size(row['vsz']):>7} "
            f"{_top_size(row['rss']):>6}   2048 "
            f"{row['s']} {row['%cpu']:>5} {row['%mem']:>5} {row['bsdtime']:>6}.00 {row['comm']}"
            for row in rows
        ),
    ]


def _top_size(kilobytes: str) -> str:
    return kilobytes if len(kilobytes) <= 6 else f"{int(kilobytes) / (1 << 20):.1f}g"


class Top(Screen, tag="top"):
    interval: Millis
    frames: int
    due: Millis = 0

    def step(self, proc: Process) -> Progress:
        while (key := self.key(proc)) is not None:
            if key in (b"q", b"\x1b[21~"):
                return self.leave(proc)
        if self.was_resized(proc) or proc.now >= self.due:
            lines = _top_lines(proc)
            self.frames -= 1
            if self.keyboard < 0:
                print_lines(proc, lines + [""] * bool(self.frames))
                self.due = proc.now + self.interval
            else:
                lines = [line[: proc.terminal.columns] for line in lines]
                lines[6] = REVERSE + lines[6].ljust(proc.terminal.columns) + PLAIN
                self.draw(proc, lines)
                self.due = next_redraw(proc, self.interval)
        return self.wait(self.due) if self.frames else self.leave(proc)


@command(
    "top",
    "show this node's load and your processes, until q is pressed",
    usage="[OPTION]...",
    manual="To watch a running job, get a shell on its node: srun --jobid=ID --overlap --pty bash",
    operands=(),
    aliases=("htop",),
    options=options("""
        -b --batch-mode  print frames as plain text
        -n --iterations=N  stop after N frames
        -d --delay=SECONDS  between frames; the default is 3
        -u -U --user=USER
        -c -H
    """),
)
def top(proc: Process, args: Args) -> Outcome:
    frames = count(args.get("iterations") or str(HUGE), "iterations argument", 1)
    task = Top(max(parse_interval(args.get("delay") or "3") or 0, 100), frames)
    if "batch-mode" not in args and frames > 1:
        if not proc.isatty():
            raise CommandError("failed tty get")
        task.enter(proc)
    return task


_PGREP = options("""
    -f --full  match the arguments too
    -x --exact  match the whole name
    -l --list-name  print names too
    -a --list-full  print arguments too
    -c --count  print how many
    -P --parent=PID  only its children
    -u --euid=USER  only that user's
    --signal=SIGNAL  for pkill: send this, not TERM; -9 and -KILL work too
""")


@command(
    "pgrep",
    "find your processes on this node by name; pkill signals them",
    usage="[OPTION]... PATTERN",
    operands=(),
    aliases=("pkill", "killall"),
    options=_PGREP,
    usage_status=2,
    raw=True,
)
def pgrep(proc: Process, args: Args) -> int:
    words, kills = args.operands, proc.program != "pgrep"
    first = parse_signal(words[0][1:]) if kills and words and words[0].startswith("-") else None
    args = OptionParser(_PGREP).parse(words[first is not None :])
    signal = parse_signal(args.get("signal") or str(SIGTERM)) if first is None else first
    if signal is None or not (args.operands or "parent" in args or "euid" in args):
        raise UsageError(
            "no matching criteria specified" if signal is not None else "unknown signal"
        )
    try:
        regex = compile_posix("".join(args.operands[:1]), extended=True)
    except RegexError as error:
        raise CommandError(f"regex error: {error}", 2) from None
    matches = regex.matches_whole if "exact" in args or proc.program == "killall" else regex.search
    rows = [_facts(proc, other) for other in _on_host(proc) if other is not proc]
    rows = [
        row
        for row in rows
        if matches(encode(row["args" if "full" in args else "comm"]), proc.charge)
        and args.get("parent") in (None, row["ppid"])
        and args.get("euid") in (None, row["user"])
    ]
    shown = ["pid", *(["args"] if "list-full" in args else ["comm"] if "list-name" in args else [])]
    if "count" in args:
        proc.print(len(rows))
    elif not kills:
        print_lines(proc, [" ".join(row[key] for key in shown) for row in rows])
    for row in rows if kills else ():
        proc.kernel.signal(int(row["pid"]), signal)
    return int(not rows)
