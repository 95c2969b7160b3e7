"""`jobs`, `fg`, `bg`, `wait`, `kill`, `disown` and `times`."""

from simcore.shell.bash import jobs
from simcore.shell.bash.builtin import BuiltinError, as_integer, builtin, each, parse_flags
from simcore.shell.bash.errors import Suspend
from simcore.shell.bash.state import Job, Shell
from simcore.shell.bash.timing import duration
from simcore.shell.builtins.declaring import assign_reference
from simcore.shell.signals import (
    NAMES,
    SIGCHLD,
    SIGCONT,
    SIGHUP,
    SIGTERM,
    parse_signal,
    signal_table,
)


def _job(sh: Shell, spec: str) -> Job:
    key = spec.removeprefix("%")
    sh.charge(len(sh.jobs))
    if key in ("", "%", "+", "-"):
        ranked = sorted(sh.jobs, key=lambda job: job.reported_stopped)
        found = ranked[-2:][:1] if key == "-" else ranked[-1:]
    elif key.isdigit():
        found = [job for job in sh.jobs if str(job.number) == key]
    else:
        found = [
            j for j in sh.jobs if (key[1:] in j.text if key[0] == "?" else j.text.startswith(key))
        ]
    if len(found) != 1:
        raise BuiltinError(
            f"{key}: ambiguous job spec" if found else f"{spec or 'current'}: no such job"
        )
    return found[0]


@builtin("jobs [-lnprs] [jobspec ...]", "List this shell's background and stopped commands.")
def jobs_(sh: Shell, words: list[str]) -> int:
    args = parse_flags(words, "lnprs")
    only = {"r": "Running", "s": "Stopped", "": ""}[args.last_of("r", "s") or ""]
    listed = [_job(sh, spec) for spec in args.operands] or sorted(
        sh.jobs, key=lambda job: job.number
    )
    sh.charge(2 * len(listed))
    listed = [job for job in listed if only in ("", jobs.state_of(sh, job))]
    for job in listed:
        if "p" in args:
            sh.proc.print(job.pids[0])
        elif not sh.subshells or jobs.alive(sh, job.pids) or job.pids[-1] in sh.proc.exits:
            sh.proc.print(jobs.describe(sh, job, "l" in args))
    if "p" not in args:
        reported = {job.number for job in listed if not jobs.alive(sh, job.pids)}
        sh.jobs = [job for job in sh.jobs if job.number not in reported]
    return 0


def _resume(sh: Shell, words: list[str]) -> Job:
    if not sh.interactive:
        raise BuiltinError("no job control")
    job = _job(sh, words[0] if words else "")
    if not jobs.alive(sh, job.pids):
        raise BuiltinError("job has terminated")
    return job


@builtin("fg [job_spec]", "Bring a stopped or background command to the foreground.")
def fg(sh: Shell, words: list[str]) -> None:
    job, kernel = _resume(sh, words), sh.proc.kernel
    sh.proc.print(job.text)
    sh.frame.children = job.pids.copy()
    kernel.give_terminal(job.pgid)
    kernel.signal_pgid(job.pgid, SIGCONT)


@builtin("bg [job_spec ...]", "Let a stopped command go on in the background.")
def bg(sh: Shell, words: list[str]) -> int:
    job = _resume(sh, words)
    if not jobs.stopped_by(sh, job.pids):
        raise BuiltinError(f"job {job.number} already in background", 0)
    sh.proc.print(f"[{job.number}]{jobs.marker(sh, job).strip()} {job.text} &")
    job.reported_stopped = False
    sh.proc.kernel.signal_pgid(job.pgid, SIGCONT)
    return 0


@builtin("disown [-h] [-ar] [jobspec ... | pid ...]", "Forget a background command.")
def disown(sh: Shell, words: list[str]) -> int:
    args = parse_flags(words, "har")

    def forget(spec: str) -> None:
        job = next((job for job in sh.jobs if as_integer(spec) in job.pids), None) or _job(sh, spec)
        if "h" not in args:
            sh.jobs.remove(job)

    everything = [f"%{job.number}" for job in sh.jobs] if "a" in args or "r" in args else [""]
    return each(sh, "disown", args.operands or everything, forget)


def _is_child(sh: Shell, pid: int) -> bool:
    running = sh.proc.kernel.processes.get(pid)
    return pid in sh.proc.exits or (running is not None and running.parent == sh.proc.pid)


def _awaited(sh: Shell, word: str) -> list[int]:
    if word.startswith("%"):
        try:
            return _job(sh, word).pids
        except BuiltinError as error:
            raise BuiltinError(str(error), 127) from None
    pid = as_integer(word)
    if pid is None:
        raise BuiltinError(f"`{word}': not a pid or valid job spec")
    if not _is_child(sh, pid):
        raise BuiltinError(f"pid {pid} is not a child of this shell", 127)
    return next((job.pids for job in reversed(sh.jobs) if job.pids[-1] == pid), [pid])


def _is_over(sh: Shell, pids: list[int]) -> bool:
    return not jobs.alive(sh, pids) or bool(sh.interactive and jobs.stopped_by(sh, pids))


def _collect(sh: Shell, pids: list[int]) -> int:
    if signal := jobs.stopped_by(sh, pids):
        return 128 + signal
    ends = [sh.proc.exits[pid] for pid in pids if pid in sh.proc.exits]
    job = next((job for job in sh.jobs if job.pids == pids), None)
    if job and ends:
        jobs.report_death(sh, ends[-1], job.text)
    if job and not sh.interactive:
        sh.jobs.remove(job)
    return jobs.combined_status(sh, [end.status for end in ends] or [127])


@builtin(
    "wait [-fn] [-p var] [id ...]",
    "Wait for background commands, and return the status of the last one named. -n: any one.",
)
def wait(sh: Shell, words: list[str]) -> int:
    args, groups = parse_flags(words, "fnp:"), []
    sh.charge(len(sh.jobs) + len(words) * (1 + len(sh.jobs) // 20))
    for word in args.operands:
        try:
            groups.append(_awaited(sh, word))
        except BuiltinError:
            continue
    if not args.operands:
        groups = [job.pids for job in sh.jobs if _is_child(sh, job.pids[-1])]
        if "n" not in args and _is_child(sh, sh.last_background):
            groups.append([sh.last_background])
    over = [pids for pids in groups if _is_over(sh, pids)]
    if trapped := [signal for signal in sh.proc.signals if signal != SIGCHLD]:
        return 128 + trapped[0]
    if len(over) < len(groups) and not ("n" in args and over):
        raise Suspend(jobs.CHILD)
    if "n" in args:
        if not over:
            return 127
        order = list(sh.proc.exits)
        first = min(
            over, key=lambda pids: order.index(pids[-1]) if pids[-1] in sh.proc.exits else 0
        )
        if "p" in args:
            assign_reference(sh, args["p"], str(first[-1]))
        return _collect(sh, first)
    status = 0
    for pids in [] if args.operands else over:
        _collect(sh, pids)
    for word in args.operands:
        try:
            status = _collect(sh, _awaited(sh, word))
        except BuiltinError as error:
            sh.report(f"wait: {error}")
            status = error.status
    return status


def _send(sh: Shell, signal: int, word: str) -> None:
    kernel = sh.proc.kernel
    if word.startswith("%"):
        job = _job(sh, word)
        targets = [p for p in kernel.processes.values() if p.pgid == job.pgid and not p.remote]
        for target in targets or jobs.alive(sh, job.pids):
            kernel.signal(target.pid, signal)
            if signal in (SIGTERM, SIGHUP) and target.stopped:
                kernel.signal(target.pid, SIGCONT)
        return
    pid = as_integer(word)
    if pid is None:
        raise BuiltinError(f"{word}: arguments must be process or job IDs")
    sh.charge(len(kernel.processes) // 8 if pid <= 0 else 0)
    candidates = kernel.processes.values() if pid <= 0 else jobs.alive(sh, [pid])
    wanted = -pid or sh.proc.pgid
    targets = [p for p in candidates if p.host == sh.proc.host and (pid > 0 or p.pgid == wanted)]
    if pid == 1 or any(target.user != sh.proc.user for target in targets):
        raise BuiltinError(f"({pid}) - Operation not permitted")
    if not targets:
        raise BuiltinError(f"({pid}) - No such process")
    for target in targets:
        kernel.signal(target.pid, signal)


def _name_signal(sh: Shell, word: str) -> None:
    value = as_integer(word)
    answer = parse_signal(word) if value is None else NAMES.get(value - 128 * (value > 128))
    if answer is None:
        raise BuiltinError(f"{word}: invalid signal specification")
    sh.proc.print(answer)


@builtin(
    "kill [-s sigspec | -n signum | -sigspec] pid | jobspec ... or kill -l [sigspec]",
    "Send a signal (TERM unless named) to processes on this host. For Slurm jobs use scancel.",
)
def kill(sh: Shell, words: list[str]) -> int:
    if words[:1] in (["-l"], ["-L"]):
        if len(words) == 1:
            sh.proc.write(signal_table())
        return each(sh, "kill", words[1:], lambda word: _name_signal(sh, word))
    name = "TERM"
    if words[:1] in (["-s"], ["-n"]):
        if len(words) < 2:
            raise BuiltinError(f"{words[0]}: option requires an argument")
        name, words = words[1], words[2:]
    elif words and words[0].startswith("-") and words[0] != "--":
        name, words = words[0][1:], words[1:]
    signal = parse_signal(name)
    if signal is None:
        raise BuiltinError(f"{name}: invalid signal specification")
    words = words[1:] if words[:1] == ["--"] else words
    if not words:
        raise BuiltinError("", 2, show_usage=True)
    return each(sh, "kill", words, lambda word: _send(sh, signal, word))


@builtin("times", "Show the CPU time used by the shell, and then by its commands.")
def times(sh: Shell, words: list[str]) -> int:
    for user in (0, sh.proc.cpu_time):
        sh.proc.print(duration(user), duration(0))
    return 0
