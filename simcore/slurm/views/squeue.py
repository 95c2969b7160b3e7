"""squeue: the jobs and steps that the controller knows."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from simcore.cluster import nodesets
from simcore.cluster.conf.keys import read_list
from simcore.cluster.conf.values import parse_duration
from simcore.cluster.jobs import Job
from simcore.cluster.refusals import RefusedError
from simcore.cluster.requests import NEVER
from simcore.cluster.states import JobState
from simcore.shell.command import Outcome
from simcore.shell.options import Option
from simcore.slurm.errors import RejectedError
from simcore.slurm.text.ids import JobId, parse_job_id, split_list
from simcore.slurm.text.states import STATE_CODES, state_named
from simcore.slurm.text.tables import (
    Entries,
    Field,
    Row,
    by_letter,
    by_word,
    letter_format,
    sort_rows,
    word_format,
)
from simcore.slurm.views.dumps.queue import dump_queue
from simcore.slurm.views.jobs import JobRow, shown_state
from simcore.slurm.views.squeue_fields import JOB_FIELDS, STEP_FIELDS, StepRow
from simcore.slurm.views.view import Iteration, View, failure, fatal, slurm_command
from simcore.units import SECOND, Millis

_DEFAULT = "%.18i %.9P %.8j %.8u %.2t %.10M %.6D %R"
_LONG = "%.18i %.9P %.8j %.8u %.8T %.10M %.9l %.6D %R"
_START = "%.18i %.9P %.8j %.8u %.2t %.19S %.6D %20Y %R"
_STEPS = "%.15i %.8j %.9P %.8u %.9M %N"
_UNSORTABLE = "aAEFkKoqrRswWxXyYZ"  # format letters that --sort does not take for jobs
_NOT_WITH_STATES = (
    "account", "licenses", "me", "name", "nodelist", "partition", "qos", "reservation", "user",
)  # fmt: skip
_USAGE = """[-A account] [--clusters names] [-i seconds] [--job jobid]
              [-n name] [-o format] [--only-job-state] [-p partitions]
              [--qos qos] [--reservation reservation] [--sort fields] [--start]
              [--step step_id] [-t states] [-u user_name] [--usage]
              [-L licenses] [-w nodes] [--federation] [--local] [--sibling]
              [--expand-patterns] [--json=data_parser] [--yaml=data_parser]
              [--running-over=time] [--running-under=time] [-ahjlrsv]"""

_MANUAL = """\
Lists pending and running jobs. ST is the state: PD is pending, R running and CG completing.
The last column gives a running job's nodes, or why a pending job waits: Resources (it is next),
Priority (others are ahead), Dependency, or a limit. Ended jobs stay for five minutes under
`-t all`; after that, ask sacct.

A format is a string of %[.][WIDTH]LETTER, where the dot aligns right. Common letters:
i id, j name, u user, P partition, T state, M time used, l limit, L time left, D nodes, C CPUs,
m memory, b GPUs, S start, e end, Q priority, E dependency, r reason, N node list.

    squeue --me
    squeue --start -j 1234
    squeue -o '%.8i %.20j %.8T %.10L %R'

SQUEUE_FORMAT, SQUEUE_SORT, SQUEUE_STATES and the like give defaults for the options."""


@slurm_command(
    "squeue",
    "show the jobs in the queue",
    usage=_USAGE,
    manual=_MANUAL,
    operands="job",
    shared="clusters dumps",
    options=[
        Option("-A --account --accounts=ACCOUNTS", "only jobs of these accounts"),
        Option("-a --all", "include hidden partitions"),
        Option("-r --array", "one line for each task of an array"),
        Option("--array-unique", "keep apart pending tasks that were changed one by one"),
        Option("--expand-patterns", "fill in the names of stdin, stdout and stderr"),
        Option("-o --format=FORMAT", "the columns, by letter: '%.8i %j %T'"),
        Option("-O --Format=FIELDS", "the columns, by name: jobid:8,name,state"),
        Option("--helpformat", "list the letters of --format"),
        Option("--helpFormat", "list the fields of --Format"),
        Option("--helpstate", "list the states"),
        Option("--hide"),
        Option("-i --iterate=SECONDS", "report again at this interval"),
        Option("-j --jobs[=IDS]", "only these jobs", "job"),
        Option("-L --licenses --license=NAMES", "only jobs that ask for these licenses"),
        Option("-l --long", "add the time limit, and spell out the state"),
        Option("--me", "only your own jobs"),
        Option("-n --name=NAMES", "only jobs with these names"),
        Option("--noconvert", "show memory in megabytes"),
        Option("-w --nodelist --nodes --node=NODES", "only jobs on these nodes"),
        Option("-h --noheader", "leave out the header"),
        Option("--notme", "only other users' jobs"),
        Option("--only-job-state", "only each job's id and state"),
        Option("-p --partition --partitions=NAMES", "only jobs in these partitions", "partition"),
        Option("-P --priority", "list a pending job once for each of its partitions"),
        Option("-q --qos=NAMES", "only jobs with these qualities of service"),
        Option("-R --reservation=NAME", "only jobs in this reservation"),
        Option("--running-over=TIME", "only jobs that have run for longer than this"),
        Option("--running-under=TIME", "only jobs that have run for less than this"),
        Option("--sibling"),
        Option("-S --sort=LETTERS", "the order, such as P,-t; a minus reverses"),
        Option("--start", "when pending jobs are expected to start"),
        Option("-t --states=STATES", "only jobs in these states, or all", (*STATE_CODES, "all")),
        Option("-s --steps[=IDS]", "show running steps"),
        Option("-u --user --users=USERS", "only jobs of these users"),
    ],
)
def squeue(view: View) -> Outcome:
    if view.print_choices(*_index("steps" not in view.args), STATE_CODES):
        return 0
    return SqueueIteration.begin(view, "--iterate={}\n")


def _report(view: View) -> int:
    args = view.args
    view.refuse_long_with_format()
    if "format" in args and "Format" in args:
        names = ("-O (--Format)", "-o (--format)")
        later, earlier = names[:: 1 if args.last_of("format", "Format") == "Format" else -1]
        raise RejectedError(f"{later} is incompatible with {earlier}")
    if "only-job-state" in args and any(key in args for key in _NOT_WITH_STATES):
        raise fatal(
            "Option --only-job-state only works alone, with -j (--jobs) and/or -t (--states) "
            "parameters, parameters for cluster/federation selection, and the printing options."
        )
    filters = list(_filters(view))
    named = _named_ids(view)
    view.announce_cluster()
    jobs = view.visible_jobs("all" in args or "SQUEUE_ALL" in view.proc.env or bool(named))
    if named or "" in args.operands:
        wanted = {job_id.job for job_id in named}
        jobs = [job for job in jobs if wanted & {job.id, job.array_id, job.het_id}]
        if not jobs and len(named) == 1 and "steps" not in args:
            raise failure("slurm_load_jobs error: Invalid job id specified")
    for passes in filters:
        jobs = list(filter(passes, jobs))
    rows = [JobRow(view, job) for job in jobs]
    by_start = "S" in (view.setting("sort", "SQUEUE_SORT") or "S" * ("start" in args))
    rows.sort(key=JobRow.id_order if by_start else _tie_order)
    if named:
        rows = [row for row in rows if _narrow(row, named)]
    if view.dumps:
        return dump_queue(view, sorted(rows, key=lambda row: view.place(row.job)))
    view.print_date()
    if "steps" in args:
        _print(view, _sorted(view, _steps(rows, named), STEP_FIELDS, "P,i"), STEP_FIELDS, _STEPS)
    elif "start" in args:
        _print(view, _arranged(view, rows, "S"), JOB_FIELDS, _START)
    else:
        layout = "%.18i %.2t" if "only-job-state" in args else _LONG if "long" in args else _DEFAULT
        _print(view, _arranged(view, rows, "P,t,-p"), JOB_FIELDS, layout)
    return 0


def _tie_order(row: JobRow) -> tuple[int, ...]:
    """Where the sort keys tie: the latest start first, and then the newest of those with none."""
    start = row.start()
    return (
        (1, -row.view.place(row.job)) if start is None else (0, -(start // SECOND), *row.id_order())
    )


@cache
def _index(of_jobs: bool) -> tuple[dict[str, Field[Any]], dict[str, Field[Any]]]:
    """The fields of jobs or of steps, by letter and by word."""
    fields: Entries[Any] = JOB_FIELDS if of_jobs else STEP_FIELDS
    return by_letter(fields), by_word(fields)


def _sorted(view: View, rows: list[Row], fields: Entries[Row], order: str) -> list[Row]:
    view.proc.charge(len(rows) * 4)
    try:
        keys = _index(fields is JOB_FIELDS)[0] | {"cluster": fields["cluster"]}
        for letter in _UNSORTABLE if fields is JOB_FIELDS else "":
            del keys[letter]
        sort_rows(rows, view.setting("sort", "SQUEUE_SORT") or order, keys)
    except ValueError as error:
        _print(view, [], fields, _DEFAULT if fields is JOB_FIELDS else _STEPS)
        raise RejectedError(f"Invalid sort specification: {error}") from None
    return rows


def _print(view: View, rows: list[Row], fields: Entries[Row], layout: str) -> None:
    def complain(name: str) -> None:
        kind = "job step" if "steps" in view.args else "job"
        view.warn(f"Invalid {kind} format specification: {name}")

    letters, words = _index(fields is JOB_FIELDS)
    by_name, env = view.args.get("Format"), {} if "long" in view.args else view.proc.env
    if by_name is None and "format" not in view.args and "SQUEUE_FORMAT" not in env:
        by_name = env.get("SQUEUE_FORMAT2")
    if by_name is not None:
        columns = word_format(by_name, words, complain)
    else:
        chosen = view.args["format"] if "format" in view.args else env.get("SQUEUE_FORMAT")
        columns = letter_format(layout if chosen is None else chosen, letters, complain)
    view.print_formatted(columns, rows)


def _named_ids(view: View) -> list[JobId]:
    """-j and -s may take their list as the next word."""
    args = view.args
    operands = list(args.operands)
    text = args.get("steps") or args.get("jobs")
    if operands and not text and ("jobs" in args or "steps" in args):
        text = operands.pop(0)
    if operands:
        raise RejectedError(f"Unrecognized option: {operands[0]}", after=f"Usage: squeue {_USAGE}")
    of_steps = bool(args.get("steps")) or "jobs" not in args
    named = []
    for item in split_list(text or ""):
        if of_steps and "." not in item:
            raise RejectedError(f"Invalid job_step id: {item}.??")
        try:
            # squeue reads whatever is not a number as 0 in a step: 7.batch is 7.0.
            named.append(parse_job_id(re.sub(r"(?<=\.)[^.0-9][^.]*", "0", item)))
        except ValueError:
            raise RejectedError(f"Invalid job id: {item}") from None
        if not named[-1].job or "[" in item:
            raise RejectedError(f"Invalid job id: {item}")
    view.proc.charge(len(named) * len(view.controller.jobs) // 4)
    return named


def _states(text: str) -> frozenset[str]:
    if text.lower() == "all":
        return frozenset(STATE_CODES)
    states = {word: state_named(word) for word in read_list(text)}
    for word, state in states.items():
        if state is None:
            raise RejectedError(
                f"Invalid job state specified: {word}",
                f"Valid job states include: {','.join(STATE_CODES).lower()}\n",
            )
    return frozenset(filter(None, states.values()))


def _states_of(view: View, job: Job) -> tuple[str, ...]:
    """Those that --states finds it by."""
    shown = shown_state(view, job)
    return (shown,) if shown in ("STOPPED", "COMPLETING") else (job.state, job.shown_state, shown)


def _duration(view: View, key: str, absent: Millis) -> Millis:
    try:
        span = parse_duration(view.args[key]) if key in view.args else absent
    except ValueError:
        raise RejectedError(f"Invalid --{key} specification") from None
    return NEVER if span is None else span


def _filters(view: View) -> Iterator[Callable[[Job], bool]]:
    args = view.args
    if (users := view.names("user", "SQUEUE_USERS")) is not None or "me" in args:
        mine = args.last_of("me", "user") == "me"
        owners = {view.proc.user} if mine else view.users(",".join(sorted(users or ())))
        yield lambda job: job.request.user in owners
    if "notme" in args:
        yield lambda job: job.request.user != view.proc.user
    if (text := view.setting("states", "SQUEUE_STATES")) is not None or "start" in args:
        states = _states("PD" if text is None else text)
        everything = len(states) == len(STATE_CODES)
        yield lambda job: everything or not states.isdisjoint(_states_of(view, job))
    else:
        yield lambda job: job.completing or not job.finished
    if (partitions := view.names("partition", "SQUEUE_PARTITION")) is not None:
        yield lambda job: not partitions.isdisjoint(job.partition.split(","))
    if (typed := view.names("name", "SQUEUE_NAMES")) is not None and "steps" not in args:
        names = {name.lower() for name in typed}
        yield lambda job: job.name.lower() in names
    if accounts := {name.lower() for name in view.names("account", "SQUEUE_ACCOUNT") or ()}:
        yield lambda job: job.account in accounts
    if qos_names := {name.lower() for name in view.names("qos", "SQUEUE_QOS") or ()}:
        yield lambda job: job.qos in qos_names
    if licenses := view.names("licenses", "SQUEUE_LICENSES"):
        yield lambda job: any(name in licenses for name, _ in job.request.licenses)
    if reservation := args.get("reservation"):
        yield lambda job: job.request.reservation == reservation
    if "running-over" in args or "running-under" in args:
        least, most = _duration(view, "running-over", -1), _duration(view, "running-under", NEVER)
        yield lambda job: job.state is JobState.RUNNING and least < job.elapsed(view.now) < most
    if hosts := args.get("nodelist"):
        try:
            nodes = view.controller.nodes.parse(view.proc.host if hosts == "localhost" else hosts)
        except RefusedError as error:
            raise RejectedError(f"Invalid node name {error.detail}") from None
        yield lambda job: bool(nodesets.intersect(job.nodes, nodes))


def _naming(row: JobRow, named: list[JobId]) -> list[JobId]:
    job = row.job
    return [
        job_id
        for job_id in named
        if job_id.job in (job.id, job.array_id, job.het_id)
        and (row.waiting or job_id.has_task(row.task))
    ]


def _narrow(row: JobRow, named: list[JobId]) -> bool:
    """Whether the row is named. Of an array's waiting tasks, keep only the named ones."""
    naming = _naming(row, named)
    if not row.waiting or any(job_id.tasks is None for job_id in naming):
        return bool(naming)
    row.view.proc.charge(nodesets.count(row.waiting) * len(naming))
    tasks = [t for t in nodesets.members(row.waiting) if any(n.has_task(t) for n in naming)]
    row.task, row.waiting = (tasks[0], ()) if len(tasks) == 1 else (None, nodesets.of(tasks))
    return bool(tasks)


def _steps(rows: list[JobRow], named: list[JobId]) -> list[StepRow]:
    return [
        StepRow(row, step)
        for row in rows
        for step in row.running_steps()
        if not named or any(job_id.step in (None, step.label) for job_id in _naming(row, named))
    ]


def _arranged(view: View, rows: list[JobRow], order: str) -> list[JobRow]:
    """Records are sorted whole: the tasks that -r spreads out of one stay together."""
    args, env = view.args, view.proc.env
    spread = "array" in args or "SQUEUE_ARRAY" in env
    if not (spread or "array-unique" in args or "SQUEUE_ARRAY_UNIQUE" in env):
        rows = _gathered(rows)
    if "priority" in args or "SQUEUE_PRIORITY" in env:
        wanted = view.names("partition", "SQUEUE_PARTITION")
        rows = [
            row.in_partition(name)
            for row in rows
            for name in row.partition.split(",")
            if not wanted or name in wanted
        ]
    rows = _sorted(view, rows, JOB_FIELDS, order)
    if not spread:
        return rows
    view.proc.charge(sum(nodesets.count(row.waiting) for row in rows) * 4)
    return [
        part
        for row in rows
        for part in (map(row.for_task, nodesets.members(row.waiting)) if row.waiting else [row])
    ]


def _gathered(rows: list[JobRow]) -> list[JobRow]:
    """Pending tasks with records of their own join the line of their array's other tasks."""
    leaders = {
        (row.job.array_id, row.partition, row.job.name): row
        for row in rows
        if row.waiting and row.pending
    }
    kept = []
    for row in rows:
        leader = leaders.get((row.job.array_id, row.partition, row.job.name)) if leaders else None
        if leader is None or row.task is None or not row.pending:
            kept.append(row)
            continue
        leader.waiting = nodesets.union(leader.waiting, (row.task, row.task + 1))
        if row.reason() not in leader.reason():
            leader.reasons = f"{leader.reason()},{row.reason()}"
    return kept


class SqueueIteration(Iteration, tag="squeue"):
    report = staticmethod(_report)
