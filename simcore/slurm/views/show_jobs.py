"""scontrol show job and show step."""

from collections.abc import Iterator
from itertools import groupby

from simcore.cluster import hostlists, nodesets
from simcore.cluster.allocations import Host
from simcore.cluster.conf.keys import gres_text
from simcore.cluster.crontab import spelled_out
from simcore.cluster.jobs import Job
from simcore.cluster.spec import Gres
from simcore.execution.records import BATCH_STEP, StepRecord
from simcore.slurm.launch.lookup import jobs_named
from simcore.slurm.text.ids import JobId, parse_job_id, ranges_text, sluid
from simcore.slurm.text.sharing import exclusive
from simcore.slurm.text.times import long_duration
from simcore.slurm.text.tres import tres_text
from simcore.slurm.views.dumps.queue import dump_queue
from simcore.slurm.views.jobs import (
    JobRow,
    held_gres,
    step_layout,
    step_nodelist,
    step_tres,
    worst_exit,
)
from simcore.slurm.views.squeue_fields import StepRow
from simcore.slurm.views.view import NULL, View, failure
from simcore.units import SECOND

_FUEL_FOR_A_JOB = 120


def print_record(view: View, lines: list[str]) -> None:
    """One job, node or partition: indented lines and a blank one, or with -o a single line."""
    if "oneliner" in view.args:
        view.proc.print(" ".join(lines))
    else:
        view.proc.print("\n   ".join(lines) + "\n")


def _parsed(text: str, complaint: str) -> JobId:
    try:
        return parse_job_id(text)
    except ValueError:
        raise failure(f"{complaint} error: Invalid job id specified") from None


def show_jobs(view: View, name: str | None) -> int:
    if name is None:
        jobs = sorted(view.visible_jobs("all" in view.args), key=view.place)
        if not (jobs or "quiet" in view.args or view.dumps):
            view.proc.print("No jobs in the system")
    else:
        job_id = _parsed(name, "scontrol_print_job")
        if job_id.step:
            raise failure("scontrol_print_job error: Invalid job id specified")
        if not view.controller.find(job_id.job):
            raise failure("slurm_load_jobs error: Invalid job id specified")
        jobs = jobs_named(view.controller, job_id)
        if not jobs:
            view.proc.print(f"Job {name} not found")
            return 1
        if jobs[0].array_id:
            jobs.sort(key=view.place, reverse=True)
    if view.dumps:
        return dump_queue(view, [JobRow(view, job) for job in jobs])
    view.proc.charge(len(jobs) * _FUEL_FOR_A_JOB)
    for job in jobs:
        row = JobRow(view, job)
        if name and row.waiting and job_id.tasks and len(job_id.tasks[0]) == len(job_id.tasks) == 1:
            row = row.for_task(job_id.tasks[0][0])
        print_record(view, [*_identity(row), *_times(row), *_place(row), *_request(row)])
    return 0


def _identity(row: JobRow) -> Iterator[str]:
    job, request, uid = row.job, row.job.request, row.view.uid(row.job.user)
    code, signal = row.exit()
    words, label = [f"JobId={job.id}"], row.option("mcs-label") or "N/A"
    if job.array_id:
        words += [f"ArrayJobId={job.array_id}", f"ArrayTaskId={row.tasks()}"]
        words += [f"ArrayTaskThrottle={row.throttle()}"] if row.throttle() else []
    elif job.het_id:
        words += [f"HetJobId={job.het_id}", f"HetJobOffset={job.het_offset}"]
    yield " ".join([*words, f"JobName={job.name}"])
    if "details" in row.view.args:
        yield f"SLUID={sluid(job)}"
    if job.het_id:
        yield f"HetJobIdSet={row.het_ids()}"
    yield f"UserId={job.user}({uid}) GroupId={job.user}({uid}) MCS_label={label}"
    yield f"Priority={row.priority()} Nice={request.nice} Account={job.account} QOS={job.qos}"
    yield (
        f"JobState={row.state()} Reason={row.reason().replace(' ', '_')} "
        f"Dependency={row.dependency() or NULL}"
    )
    yield (
        f"Requeue={int(row.requeues())} Restarts={job.restarts} BatchFlag={int(request.batch)} "
        f"Reboot=0 ExitCode={code}:{signal}"
    )
    if "details" in row.view.args:
        yield "DerivedExitCode={}:{}".format(*worst_exit(row.steps()))


def _times(row: JobRow) -> Iterator[str]:
    job, request, date = row.job, row.job.request, row.view.date
    least = long_duration(request.time_min) if request.time_min else "N/A"
    end = row.end() if job.finished or row.limit() else None
    scheduler = "Backfill" if job.backfilled else "Backfill:*" if row.planned_nodes() else "Main"
    yield (
        f"RunTime={long_duration(row.elapsed())} TimeLimit={long_duration(row.limit())} "
        f"TimeMin={least}"
    )
    yield f"SubmitTime={date(job.submit)} EligibleTime={date(row.eligible())}"
    yield f"AccrueTime={date(row.accrual())}"
    deadline = date(request.deadline) if request.deadline else "N/A"
    yield f"StartTime={date(row.start())} EndTime={date(end)} Deadline={deadline}"
    preemption = row.view.controller.preemption
    if row.view.spec.settings.preemption.by != "none" and job.nodes:
        chosen = date(job.preempt_time) if job.preempt_time else "None"
        yield f"PreemptEligibleTime={date(preemption.exempt_until(job))} PreemptTime={chosen}"
    # The last suspension or resumption, and how long the job had run by then.
    paused = date(job.pauses[-1]) if job.pauses else "None"
    before = job.pauses[-1] - (job.start or 0) - job.paused if job.pauses else 0
    yield (
        f"SuspendTime={paused} SecsPreSuspend={before // SECOND} "
        f"LastSchedEval={date(row.last_evaluation())} Scheduler={scheduler}"
    )
    if request.cron:
        yield "CronJob=Yes " * (not job.finished) + f'CrontabSpec="{spelled_out(request.cron)}"'


def _node_range(row: JobRow) -> str:
    """A job never gets more nodes than it has tasks."""
    asked, least = row.job.request.resources, row.node_count()
    most = asked.max_nodes or asked.min_nodes
    if asked.node_counts and not (row.job.nodes or asked.tasks):
        return ranges_text(asked.node_counts)
    if asked.tasks and not asked.tasks_per_node:
        most = min(most or asked.tasks, asked.tasks)
    elif asked.tasks_per_node or (row.pending and row.job.held and row.min_cpus() == 1):
        most = most or least
    return str(least) if row.job.nodes or not most else f"{least}-{max(most, least)}"


def _place(row: JobRow) -> Iterator[str]:
    job, asked = row.job, row.job.request.resources
    yield f"Partition={job.partition} AllocNode:Sid={row.submit_host()}:{row.session()}"
    yield f"ReqNodeList={asked.nodelist or NULL} ExcNodeList={row.excluded() or NULL}"
    planned = row.planned_nodes()
    yield f"NodeList={row.nodelist()}" + f" SchedNodeList={planned}" * bool(planned)
    if job.nodes:
        yield f"BatchHost={row.first_node()}"
    tasks = "N/A" if job.finished and not job.nodes and not asked.tasks else row.task_count()
    yield (
        f"NumNodes={_node_range(row)} NumCPUs={row.cpus()} NumTasks={tasks} "
        f"CPUs/Task={job.demand.cpus_per_task} ReqB:S:C:T=0:0:{row.shape().partition(':')[2]}"
    )
    yield f"ReqTRES={tres_text(row.requested_tres())}"
    yield f"AllocTRES={tres_text(row.tres()) if job.nodes else NULL}"
    per_socket, per_core = row.option("ntasks-per-socket") or "*", asked.tasks_per_core or "*"
    yield (
        f"Socks/Node={row.option('sockets-per-node') or '*'} "
        f"NtasksPerN:B:S:C={asked.tasks_per_node or 0}:0:{per_socket}:{per_core} CoreSpec=*"
    )
    if "details" in row.view.args and job.nodes:
        yield from _details(row.view, job)


def _holding(host: Host) -> str:
    return f"CPU_IDs={ranges_text(host.cpu_ids)} Mem={host.memory} GRES={held_gres(host)}"


def _details(view: View, job: Job) -> Iterator[str]:
    view.proc.charge(nodesets.count(job.nodes) * 20 + job.cpus)
    hosts = view.controller.layout(job)
    totals: dict[tuple[str, str], int] = {}
    for gres in (gres for host in hosts for gres in host.gres):
        totals[gres.name, gres.type] = totals.get((gres.name, gres.type), 0) + gres.count
    yield f"JOB_GRES={gres_text(Gres(*kind, count) for kind, count in totals.items()) or NULL}"
    for holding, alike in groupby(hosts, _holding):
        yield f"  Nodes={hostlists.compress(host.name for host in alike)} {holding}"


def _echoed(row: JobRow, *options: tuple[str, str]) -> list[str]:
    return [lead + row.option(name) for lead, name in options if row.option(name)]


def _flags(row: JobRow) -> Iterator[str]:
    request = row.job.request
    if (binding := row.option("gres-flags").lower()).endswith("-binding"):
        yield f"GresEnforceBind={'Yes' if binding == 'enforce-binding' else 'No'}"
    if request.kill_on_invalid_dependency is not None:
        yield f"KillOnInvalidDependent={'Yes' if request.kill_on_invalid_dependency else 'No'}"
    if request.resources.spread:
        yield "SpreadJob=Yes"


def _request(row: JobRow) -> Iterator[str]:
    request, asked, view = row.job.request, row.job.request.resources, row.view
    memory, each = row.min_memory()
    yield (
        f"MinCPUsNode={row.min_cpus()} MinMemory{each}={view.memory(memory)} "
        f"MinTmpDiskNode={view.memory(asked.tmp_disk)}"
    )
    yield f"Features={row.features() or NULL} DelayBoot={long_duration(row.boot_delay())}"
    yield from _echoed(row, ("ClusterFeatures=", "cluster-constraint"))
    if asked.prefer:
        yield f"Prefer={asked.prefer}"
    if request.reservation:
        yield f"Reservation={request.reservation}"
    yield (
        f"OverSubscribe={row.oversubscribe()} Exclusive={exclusive(row.job)} "
        f"Contiguous={int(asked.contiguous)} Licenses={row.licenses() or NULL} "
        f"LicensesAlloc={row.held_licenses() or NULL} Network={row.option('network') or NULL}"
    )
    yield f"Command={request.command or NULL}"
    yield f"SubmitLine={request.submit_line or NULL}"
    yield f"WorkDir={row.work_dir()}"
    if request.comment:
        yield f"Comment={request.comment}"
    if extra := row.extra():
        yield f"Extra={extra}"
    if request.batch:
        stdin, stdout, stderr = row.paths()
        yield from (f"StdErr={request.stderr and stderr}", f"StdIn={stdin}", f"StdOut={stdout}")
    if request.cron or row.option("oom-kill-step"):
        yield "OOMKillStep=0"
    if switches := row.option("switches"):
        yield f"Switches={switches.partition('@')[0]}@00:05:00"
    if flags := " ".join(_flags(row)):
        yield flags
    yield from (f"{label}={text}" for label, text in row.gres_requests().items())
    if request.mail_types:
        types = ",".join(request.mail_types)
        yield f"MailUser={request.mail_user or row.job.user} MailType={types}"


def show_steps(view: View, name: str | None) -> int:
    wanted = None
    if name is None:
        jobs = view.visible_jobs("all" in view.args)
    else:
        job_id = _parsed(name, "slurm_get_job_steps")
        jobs, wanted = jobs_named(view.controller, job_id), job_id.step
        if not jobs:
            raise failure("slurm_get_job_steps error: Invalid job id specified")
    rows = [JobRow(view, job) for job in jobs]
    steps = [(r, s) for r in rows for s in r.running_steps() if wanted in (None, s.label)]
    if not steps:
        name = name and name + "." * ("." not in name)
        view.proc.print(f"Job step {name} not found" if name else "No job steps in the system")
        return int(name is not None)
    for row, step in steps:
        print_record(view, _step_lines(row, step))
    return 0


def _step_lines(row: JobRow, step: StepRecord) -> list[str]:
    shown, view, batch = StepRow(row, step), row.view, step.id == BATCH_STEP
    origin = row.first_node() if row.job.request.batch else row.submit_host()
    return [
        f"StepId={shown.id()} UserId={view.uid(row.job.user)} StartTime={view.date(step.start)} "
        f"TimeLimit={long_duration(step.time_limit)}",
        f"State={step.state} Partition={row.partition} NodeList={step_nodelist(step)}",
        f"Nodes={len(step.nodes)} CPUs={shown.cpus()} Tasks={sum(step.tasks)} Name={step.name} "
        f"Network={NULL}",
        f"TRES={NULL if batch else tres_text(step_tres(row, step), by_name=True)}",
        f"ResvPorts={NULL}",
        "CPUFreqReq=Default" + f" Dist={step_layout(step)}" * (not batch),
        f"SrunHost:Pid={NULL}:0" if batch else f"SrunHost:Pid={origin}:{row.session()}",
    ]
