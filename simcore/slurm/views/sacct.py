"""sacct: the accounting records of jobs and their steps."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from simcore.cluster import nodesets
from simcore.cluster.conf.keys import read_list
from simcore.cluster.conf.values import parse_time_limit
from simcore.cluster.jobs import Job
from simcore.cluster.refusals import RefusedError
from simcore.cluster.states import JobState, Reason
from simcore.execution.placement import NodeShare, step_record
from simcore.execution.records import BATCH_STEP, StepRecord
from simcore.shell.options import Option
from simcore.slurm.errors import RejectedError, not_simulated
from simcore.slurm.launch.values import parse_node_range
from simcore.slurm.text.dates import DateError, parse_date
from simcore.slurm.text.ids import JobId, parse_job_id, split_list
from simcore.slurm.text.sizes import UNITS
from simcore.slurm.text.states import STATE_CODES, state_named
from simcore.slurm.text.tables import Column, name_list
from simcore.slurm.views.dumps.accounting import dump_accounting
from simcore.slurm.views.jobs import JobRow
from simcore.slurm.views.sacct_fields import ACCOUNTING_FIELDS, recorded_reason, scheduler_flag
from simcore.slurm.views.usage import EXTERN_STEP, Record
from simcore.slurm.views.view import View, failure, fatal, named_columns, slurm_command
from simcore.units import DAY, Millis

_NOT_NUMERIC = "JobID includes unexpected non-numeric characters"
_ACCOUNTED_STATES = 12
_DEFAULT = "jobid,jobname,partition,account,alloccpus,state,exitcode"
_PRESETS = {
    "brief": "jobid,state,exitcode",
    "long": (
        "jobid,jobidraw,jobname,partition,maxvmsize,maxvmsizenode,maxvmsizetask,avevmsize,maxrss,"
        "maxrssnode,maxrsstask,averss,maxpages,maxpagesnode,maxpagestask,avepages,mincpu,"
        "mincpunode,mincputask,avecpu,ntasks,alloccpus,elapsed,state,exitcode,avecpufreq,"
        "reqcpufreqmin,reqcpufreqmax,reqcpufreqgov,reqmem,consumedenergy,maxdiskread,"
        "maxdiskreadnode,maxdiskreadtask,avediskread,maxdiskwrite,maxdiskwritenode,"
        "maxdiskwritetask,avediskwrite,reqtres,alloctres,tresusageinave,tresusageinmax,"
        "tresusageinmaxnode,tresusageinmaxtask,tresusageinmin,tresusageinminnode,"
        "tresusageinmintask,tresusageintot,tresusageoutmax,tresusageoutmaxnode,"
        "tresusageoutmaxtask,tresusageoutave,tresusageouttot"
    ),
}
_REMOVED = {"allocgres": ("AllocGRES", "AllocTRES"), "reqgres": ("ReqGRES", "ReqTRES")}

_MANUAL = """\
Shows your jobs since midnight, ended ones too. Each job has a line for its allocation, one for
its script (.batch) and one for each srun (.0, .1, ...). Memory used, MaxRSS, is on the lines of
steps, once they have ended. ExitCode is the exit status, a colon, and the signal that ended it.
Jobs that have never been eligible to start show only with -j.

A value that does not fit ends with +. Widen its column with %WIDTH, or use -P.

    sacct -j 1234 -o jobid,jobname%20,state,elapsed,totalcpu,reqmem,maxrss
    sacct -X -S now-7days -E now -s FAILED,TIMEOUT,OUT_OF_MEMORY

With -s and no -j, give both -S and -E: each defaults to a single instant.
SACCT_FORMAT replaces the default columns."""


class _Window(NamedTuple):
    start: Millis
    end: Millis


@slurm_command(
    "sacct",
    "show the accounting records of jobs",
    usage="[options]",
    manual=_MANUAL,
    hint="",
    shared="ruled clusters dumps",
    options=[
        Option("--array", "one line for each waiting task of an array"),
        Option("--expand-patterns", "fill in the names of StdIn, StdOut and StdErr"),
        Option("-A --accounts=ACCOUNTS", "only jobs of these accounts"),
        Option("-L --allclusters"),
        Option("-X --allocations", "leave out the steps"),
        Option("-a --allusers", "everyone's jobs"),
        Option("-x --associations=IDS", "only jobs of these associations"),
        Option("-B --batch-script", "print the script of the job named by -j"),
        Option("-b --brief", "only the id, the state and the exit code"),
        Option("-c --completion"),
        Option("-C --constraints=FEATURES", "only jobs that asked for these features"),
        Option("--delimiter=TEXT", "use this in place of | with -p or -P"),
        Option("-D --duplicates", "include the earlier runs of requeued jobs"),
        Option("-E --endtime=TIME", "only jobs from before this time"),
        Option("--env-vars", "print the environment of the job named by -j"),
        Option("-f --file=FILE"),
        Option("-F --flags=FLAGS", "only jobs started by SchedMain, SchedBackfill or SchedSubmit"),
        Option("-o --format --fields=FIELDS", "the columns: jobid,state%20", (*ACCOUNTING_FIELDS,)),
        Option("-g --gid --group=GROUPS", "only jobs of these groups"),
        Option("-h --help", "show this help"),
        Option("-e --helpformat", "list the fields"),
        Option("--helpreason", "list the reasons"),
        Option("--helpstate", "list the states"),
        Option("-j --jobs=IDS", "only these jobs or steps, of any age", "job"),
        Option("-l --long", "many more columns"),
        Option("--name=NAMES", "only jobs with these names"),
        Option("-i --nnodes=MIN[-MAX]", "only jobs with this many nodes"),
        Option("-I --ncpus=MIN[-MAX]", "only jobs with this many CPUs"),
        Option("--noconvert", "leave sizes in the units that they were recorded in"),
        Option("-N --nodelist=NODES", "only jobs that ran on these nodes"),
        Option("-r --partition=NAMES", "only jobs in these partitions", "partition"),
        Option("-q --qos=NAMES", "only jobs with these qualities of service"),
        Option("-R --reason=REASONS", "only jobs that wait for these reasons"),
        Option("-S --starttime=TIME", "only jobs from after this time, such as now-2days"),
        Option("-s --state=STATES", "only jobs in these states at the time", (*STATE_CODES,)),
        Option("-K --timelimit-max=TIME", "with -k, the longest time limit"),
        Option("-k --timelimit-min=TIME", "only jobs with this time limit"),
        Option("-T --truncate", "cut starts and ends to -S and -E"),
        Option("-u --user --uid=USERS", "the jobs of these users"),
        Option("--units=UNIT", "show sizes in K, M, G, T or P", tuple(UNITS)),
        Option("--use-local-uid"),
        Option("-W --wckeys=KEYS", "only jobs with these workload keys"),
        Option("--whole-hetjob[=yes|no]", "show all components of a heterogeneous job, or one"),
    ],
)
def sacct(view: View) -> int:
    args = view.args
    if "helpformat" in args:
        view.proc.write(name_list((field.title for field in ACCOUNTING_FIELDS.values()), 19))
        return 0
    if "helpstate" in args:
        view.proc.write(name_list([*STATE_CODES][:_ACCOUNTED_STATES], 19))
        return 0
    if "helpreason" in args:
        view.proc.write("".join(f"{reason}\n" for reason in Reason if reason.isalpha()))
        return 0
    if args.operands:
        raise RejectedError("Unknown arguments:", *(f" {word}" for word in args.operands))
    view.refuse_long_with_format()
    if "file" in args and not ((log := view.proc.files.find(args["file"])) and log.is_file):
        raise failure(f"{args['file']} is not a valid file")
    if "completion" in args or "file" in args:
        if view.controller.operators:
            raise not_simulated("Reading the job completion log with sacct")
        raise failure("Slurm job completion is disabled")
    if (unit := args.get("units")) is not None and not (unit and unit[0].upper() in UNITS):
        view.warn(f"Invalid unit type '{unit[:1]}'. Possible options are '{UNITS}'")
        raise fatal("Invalid unit type")
    named = named_steps(",".join(args.all("jobs")))
    window = _window(view, bool(named))
    rows = _chosen(view, named, window)
    if "batch-script" in args or "env-vars" in args:
        return _print_stored(view, rows, bool(named))
    hosts = set(view.hosts(args["nodelist"])) if rows and "nodelist" in args else None
    records = [record for row in rows for record in _records(row, named, window, hosts)]
    if "truncate" in args:
        for record in records:
            _truncate(record, window)
    if view.dumps:
        return dump_accounting(view, [record for record in records if record.step is None])
    view.print_ruled(_columns(view), records)
    return 0


def named_steps(text: str) -> list[JobId]:
    named = []
    for item in split_list(text):
        if "_[" in item:
            raise fatal(f"Bad job/step specified: {item}: {_NOT_NUMERIC}")
        try:
            named.append(parse_job_id(item))
        except ValueError:
            job, dot, _ = item.partition(".")
            if dot and job[:1].isdecimal():
                raise fatal(f"Bad step specified: {job}") from None
            raise fatal(f"Bad job/step specified: {item}") from None
    return named


def _columns(view: View) -> list[Column[Record]]:
    lists = [*view.args.all("format"), *(_PRESETS[key] for key in _PRESETS if key in view.args)]
    names = []
    for name in (",".join(lists) or view.proc.env.get("SACCT_FORMAT") or _DEFAULT).split(","):
        stem, percent, width = name.strip().lower().partition("%")
        if stem in _REMOVED:
            raise fatal("{} has been removed, please use {}".format(*_REMOVED[stem]))
        everything = stem and "all".startswith(stem)
        names += [key + percent + width for key in ACCOUNTING_FIELDS] if everything else [name]
    return named_columns(",".join(names), ACCOUNTING_FIELDS)


def _window(view: View, by_id: bool) -> _Window:
    args, now = view.args, view.now
    try:
        start, end = (
            parse_date(args[key], now, past=True) if key in args else None
            for key in ("starttime", "endtime")
        )
    except DateError as error:
        raise failure(str(error)) from None
    if end is None:
        end = start if "state" in args and start is not None else now
    if start is None:
        start = 0 if by_id else min(now, end) if "state" in args else now - now % DAY
    if start > end:
        first, last = view.date(start), view.date(end)
        raise RejectedError(f"Start time ({first}) requested is after end time ({last}).")
    # Times are typed in whole seconds, and the last of them counts in full.
    return _Window(start - start % 1000, end - end % 1000 + 999)


def _in_state(job: Job, state: str, window: _Window) -> bool:
    ended = job.end if job.finished and job.end is not None else window.end
    if state == JobState.PENDING:
        left = ended if job.start is None else job.start
        waited = job.eligible is not None and job.eligible <= window.end
        return waited and left >= window.start and (job.start is None or left < window.end)
    if state == JobState.SUSPENDED:
        period = max(window.start, job.start or 0), min(window.end, ended)
        return job.state == state or (period[0] < period[1] and job.spells(*period) != [period])
    if state == JobState.RUNNING:
        return bool(job.nodes) and (job.start or 0) <= window.end and ended >= window.start
    return job.state == state and window.start <= ended <= window.end


def _listed(view: View, option: str) -> set[str]:
    return {name for text in view.args.all(option) for name in read_list(text.lower())}


def _count_filter(text: str, what: str, count: Callable[[Job], int]) -> Callable[[Job], bool]:
    try:
        least, most = parse_node_range(text)
    except ValueError:
        raise RejectedError(f'Invalid numeric value "{text}" for requested {what} range.') from None
    return lambda job: least <= count(job) <= most


def _filters(view: View, window: _Window, by_id: bool) -> Iterator[Callable[[Job], bool]]:
    args = view.args
    if words := _listed(view, "state"):
        states = [state_named(word) or "" for word in words]
        for word in sorted(word for word in words if not state_named(word)):
            raise fatal(f"unrecognized job state value '{word}'")
        yield lambda job: any(_in_state(job, state, window) for state in states)
    else:
        yield lambda job: not job.finished or (job.end or 0) >= window.start
        if by_id:
            yield lambda job: job.submit <= window.end
        else:
            yield lambda job: job.eligible is not None and job.eligible <= window.end
    qos_names = [qos.name for qos in view.spec.qos]
    for name in sorted(_listed(view, "qos").difference(qos_names)):
        view.warn(f"You gave a bad qos '{name}'. Valid QOS's are {','.join(qos_names)}")
        raise fatal("problem processing qos list")
    texts: dict[str, Callable[[Job], str]] = {
        "accounts": lambda job: job.account,
        "associations": lambda job: str(view.association_ids.get((job.account, job.user))),
        "flags": lambda job: scheduler_flag(JobRow(view, job)),
        "name": lambda job: job.name,
        "partition": lambda job: job.partition,
        "qos": lambda job: job.qos,
        "reason": lambda job: recorded_reason(JobRow(view, job)),
        "wckeys": lambda job: job.request.wckey,
    }
    if wanted := [(texts[key], names) for key in texts if (names := _listed(view, key))]:
        yield lambda job: all(text(job).lower() in names for text, names in wanted)
    if features := _listed(view, "constraints"):
        yield lambda job: all(f in job.request.resources.constraint.lower() for f in features)
    if (clusters := _listed(view, "clusters")) and not clusters & {"all", view.spec.name}:
        yield lambda _: False
    if groups := _owners(view, "gid", "group"):
        yield lambda job: job.user in groups
    if "nnodes" in args:
        yield _count_filter(args["nnodes"], "node", lambda job: job.node_count)
    if "ncpus" in args:
        yield _count_filter(args["ncpus"], "cpu", lambda job: job.cpus)
    if "timelimit-min" in args:
        try:
            least = parse_time_limit(args["timelimit-min"]) or 0
            most = parse_time_limit(args.get("timelimit-max") or args["timelimit-min"]) or least
        except ValueError:
            raise fatal("Invalid time limit specification") from None
        yield lambda job: least <= job.limit <= most
    if "nodelist" in args:
        try:
            nodes = view.controller.nodes.parse(args["nodelist"])
        except RefusedError:
            nodes = ()
        yield lambda job: bool(nodesets.intersect(job.nodes, nodes))


def _owners(view: View, option: str, kind: str) -> set[str]:
    """Each user has a group of the same name and number."""
    owners = set()
    for name in (name for text in view.args.all(option) for name in read_list(text)):
        owner = view.user_named(name)
        if owner is None and not name.isdecimal():
            raise RejectedError(f"Invalid {kind} id: {name}")
        owners.add(owner or name)
    return owners


def _names(job: Job, job_id: JobId, view: View) -> bool:
    if job_id.offset is not None:
        return (job.het_id, job.het_offset) == (job_id.job, job_id.offset)
    if job_id.tasks is not None:
        return job.array_id == job_id.job and job_id.has_task(JobRow(view, job).task)
    whole = view.args.get("whole-hetjob") != "no"
    return job_id.job in (job.id, job.array_id) or (whole and job.het_id == job_id.job)


def _chosen(view: View, named: list[JobId], window: _Window) -> list[JobRow]:
    args, controller = view.args, view.controller
    filters = list(_filters(view, window, bool(named)))
    everyone = args.last_of("allusers", "user") == "allusers" or args.get("user") == "-1"
    users = None if everyone else _owners(view, "user", "user") or None
    if not (everyone or users or named):
        users = {view.proc.user}
    if args.get("whole-hetjob") in ("", "yes"):
        leaders = ((controller.job(job_id.job), job_id) for job_id in named)
        named = [JobId(job.het_id) if job and job.het_id else job_id for job, job_id in leaders]
    jobs = controller.history(
        ids={job_id.job for job_id in named} or None,
        users=users,
        since=window.start or None,
        duplicates=True,
    )
    view.proc.charge(len(jobs) * (10 + len(named) // 2))
    if named:
        filters.append(lambda job: any(_names(job, job_id, view) for job_id in named))
    for passes in filters:
        jobs = list(filter(passes, jobs))
    if "duplicates" not in args:
        jobs = list({job.id: job for job in jobs}.values())
    rows = [JobRow(view, job) for job in jobs]
    rows.sort(key=lambda row: (row.job.array_id, row.id_order()))
    # A requeued job is submitted again, just after the job that preempted it.
    rows.sort(key=lambda row: (row.job.submit // 1000, row.job.restarts > 0))
    if "array" in args:
        view.proc.charge(10 * sum(nodesets.count(row.waiting) for row in rows))
        return [
            each
            for row in rows
            for each in [row.for_task(task) for task in nodesets.members(row.waiting)] or [row]
        ]
    return rows


def accounted_steps(row: JobRow) -> list[StepRecord]:
    """With the `extern` step that holds a job's nodes where PrologFlags=Contain."""
    steps, job = row.steps(), row.job
    if not (job.nodes and job.driven and row.view.enabled("PrologFlags", "contain")):
        return steps
    hosts = row.view.controller.layout(job)
    shares = [NodeShare(host.name, host.cpus, host.memory, host.gpu_ids, 1) for host in hosts]
    extern = step_record(job, EXTERN_STEP, "extern", shares, job.start or 0)
    if job.finished:
        extern.end, extern.state = job.end, "COMPLETED"
    after = sum(step.id == BATCH_STEP for step in steps)
    return [*steps[:after], extern, *steps[after:]]


def _records(
    row: JobRow, named: list[JobId], window: _Window, hosts: set[str] | None
) -> Iterator[Record]:
    view = row.view
    if "allocations" in view.args:
        yield Record(row, [])
        return
    steps = accounted_steps(row)
    view.proc.charge(len(steps) * 10)
    wanted = {job_id.step for job_id in named if _names(row.job, job_id, view)} or {None}
    if None in wanted:
        yield Record(row, steps)
    for step in steps:
        record = Record(row, steps, step)
        outside = step.start > window.end or (step.end or window.end) < window.start
        elsewhere = hosts and hosts.isdisjoint(step.nodes)
        if (None in wanted or record.label[1:] in wanted) and not (outside or elsewhere):
            yield record


def _truncate(record: Record, window: _Window) -> None:
    if record.start is not None:
        record.start = min(max(record.start, window.start), window.end)
        last = min(window.end, record.view.now)
        record.end = max(last if record.end is None else min(record.end, last), record.start)


def _print_stored(view: View, rows: list[JobRow], by_id: bool) -> int:
    scripts = "batch-script" in view.args
    if not by_id:
        what = "scripts" if scripts else "environments"
        raise fatal(
            f"When requesting job {what} you must also request specific jobs with the '-j' option."
        )
    for row in rows:
        stored = view.enabled("AccountingStoreFlags", "job_script" if scripts else "job_env")
        submission = view.submissions.of(row.job) if stored and view.may_see(row.job) else None
        if scripts:
            title, content = f"Batch Script for {row.id()}", submission and submission.script
        else:
            title = f"Environment used for {row.id()} (must be batch to display)"
            variables = submission.environment.items() if submission else ()
            content = "".join(f"{name}={value}\n" for name, value in variables).encode()
        view.proc.write(f"{title}\n{'-' * 80}\n")
        view.proc.write((content or b"NONE") + b"\n")
    return 0
