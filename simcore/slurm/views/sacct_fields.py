"""Every field of sacct's --format."""

from collections.abc import Callable
from typing import Final

from simcore.cluster.jobs import Job
from simcore.cluster.states import JobState, Reason
from simcore.slurm.text.ids import sluid
from simcore.slurm.text.sharing import exclusive
from simcore.slurm.text.tables import Field, fixed
from simcore.slurm.text.times import cpu_duration, long_duration
from simcore.slurm.text.tres import tres_text
from simcore.slurm.views.jobs import JobRow, step_layout, step_nodelist, step_tres, worst_exit
from simcore.slurm.views.usage import USAGE_FIELDS, Record
from simcore.units import MINUTE, SECOND, Millis


def _of_job(title: str, width: int, value: Callable[[Record], object]) -> Field[Record]:
    """Blank on the lines of steps."""
    return Field(title, lambda record: "" if record.step else value(record), width)


def _cpus(record: Record) -> int:
    return sum(record.step.cpus) if record.step else record.job.cpus


def _seconds(record: Record) -> int:
    return record.elapsed() // SECOND


def _nodes(record: Record, unstarted: int) -> int:
    return len(record.step.nodes) if record.step else record.job.node_count or unstarted


def _requested(record: Record) -> dict[str, int]:
    return record.row.requested_tres()


def allocated_tres(record: Record) -> dict[str, int]:
    if record.step:
        return step_tres(record.row, record.step)
    return record.row.tres() if record.job.nodes else {}


def nodelist(record: Record) -> str:
    return step_nodelist(record.step) if record.step else record.row.nodelist() or "None assigned"


def _state(record: Record) -> str:
    source = record.step or record.job
    if source.state == JobState.CANCELLED and source.cancelled_by:
        return f"CANCELLED by {record.view.uid(source.cancelled_by)}"
    if source.state == JobState.RUNNING and record.job.state is JobState.SUSPENDED:
        return JobState.SUSPENDED.value
    return str(source.state)


def _exit_code(record: Record) -> str:
    if record.step:
        return f"{record.step.exit_code}:{record.step.signal}"
    return f"{record.job.exit_code}:{record.job.exit_signal}"


def _left_the_queue(job: Job) -> bool:
    """It ended without starting, after accounting had heard of it as pending."""
    return job.finished and not job.nodes and (job.end or 0) - job.submit >= SECOND


def _start(record: Record) -> str:
    return "None" if _left_the_queue(record.job) else record.view.date(record.start)


def recorded_reason(row: JobRow) -> str:
    """Accounting learns at a job's start why it had to wait, unless it only waited its turn."""
    job, request = row.job, row.job.request
    if job.array_waiting and job.noted_reason == Reason.ARRAY_TASK_LIMIT:
        return job.noted_reason
    if job.nodes and (job.eligible or 0) - job.submit >= SECOND:
        for cause, reason in (
            (request.dependencies, Reason.DEPENDENCY),
            (request.begin or job.restarts, Reason.BEGIN_TIME),
            (request.hold, Reason.HELD_BY_USER),
        ):
            if cause:
                return str(reason)
    return str(Reason.NONE)


def scheduler_flag(row: JobRow) -> str:
    if not row.job.nodes:
        return ""
    if row.job.backfilled:
        return "SchedBackfill"
    at_once = not row.job.request.batch and row.job.start == row.job.submit
    return "SchedSubmit" if at_once else "SchedMain"


def waited(record: Record) -> Millis:
    eligible = record.job.eligible
    return 0 if eligible is None else max((record.job.start or record.view.now) - eligible, 0)


def _waited_cpu(record: Record) -> int:
    return waited(record) // SECOND * record.job.demand.cpus


def _qos_number(record: Record) -> int:
    return next((n for n, q in enumerate(record.view.spec.qos, 1) if q.name == record.job.qos), 0)


def stored_comment(record: Record) -> str:
    stored = record.view.enabled("AccountingStoreFlags", "job_comment")
    return record.job.request.comment if stored else ""


def stored_extra(record: Record) -> str:
    return record.row.extra() if record.view.enabled("AccountingStoreFlags", "job_extra") else ""


def _limit(record: Record) -> str:
    row = record.row
    return "Partition_Limit" if row.has_partitions_limit() else long_duration(row.limit())


def _limit_minutes(record: Record) -> object:
    named = record.row.has_partitions_limit() or record.row.limit() is None
    return _limit(record) if named else record.job.limit // MINUTE


def _step_or(record: Record, of_job: Millis | None) -> str:
    return record.view.date(record.step.start if record.step else of_job)


_FIELDS: list[Field[Record]] = [
    *USAGE_FIELDS.values(),
    Field("Account", lambda r: r.job.account),
    fixed("AdminComment", "", 15),
    Field("AllocCPUS", _cpus),
    Field("AllocNodes", lambda r: _nodes(r, 0)),
    Field("AllocTRES", lambda r: tres_text(allocated_tres(r), by_name=True, memory=r.memory)),
    Field("AssocID", lambda r: r.view.association_ids.get((r.job.account, r.job.user), 0), 7),
    fixed("BlockID", "", 16),
    Field("Cluster", lambda r: r.view.spec.name),
    _of_job("Comment", 14, stored_comment),
    _of_job("Constraints", 19, lambda r: r.job.request.resources.constraint),
    fixed("Container", "", 19),
    Field("CPUTime", lambda r: long_duration(_seconds(r) * _cpus(r) * SECOND)),
    Field("CPUTimeRAW", lambda r: _seconds(r) * _cpus(r)),
    Field("DBIndex", lambda r: r.job.id, 21),
    _of_job("DerivedExitCode", 15, lambda r: "{}:{}".format(*worst_exit(r.row.steps()))),
    Field("Elapsed", lambda r: long_duration(r.elapsed())),
    Field("ElapsedRaw", _seconds),
    Field("Eligible", lambda r: _step_or(r, r.row.eligible()), 19),
    Field("End", lambda r: r.view.date(r.end), 19),
    _of_job("Exclusive", 14, lambda r: exclusive(r.job)),
    _of_job("Extra", 14, stored_extra),
    _of_job("FailedNode", 8, lambda r: ""),
    _of_job("Licenses", 10, lambda r: r.row.licenses()),
    Field("OriginalSLUID", lambda r: sluid(r.job, original=True), 14),
    _of_job("OverSubscribe", 14, lambda r: r.row.oversubscribe()),
    _of_job("QOSREQ", 10, lambda r: r.job.request.qos),
    _of_job("ReqReservation", 20, lambda r: r.job.request.reservation),
    _of_job("Restarts", 8, lambda r: r.job.restarts),
    fixed("SegmentSize", "", 11),
    Field("SLUID", lambda r: sluid(r.job), 14),
    _of_job("StdErr", 20, lambda r: r.row.stream(2)),
    _of_job("StdIn", 20, lambda r: r.row.stream(0)),
    _of_job("StdOut", 20, lambda r: r.row.stream(1)),
    Field("ExitCode", _exit_code, 8),
    _of_job("Flags", 19, lambda r: f"{scheduler_flag(r.row)},StartReceived".lstrip(",")),
    _of_job("GID", 6, lambda r: r.view.uid(r.job.user)),
    _of_job("Group", 9, lambda r: r.job.user),
    Field("JobID", lambda r: r.row.id() + r.label, -12),
    Field("JobIDRaw", lambda r: f"{r.job.id}{r.label}", -12),
    Field("JobName", lambda r: (r.step or r.job).name),
    Field("Layout", lambda r: step_layout(r.step) if r.step else "", 9),
    fixed("McsLabel", "", 12),
    Field("NCPUS", _cpus),
    Field("NNodes", lambda r: _nodes(r, r.job.demand.min_nodes), 8),
    Field("NodeList", nodelist, 15),
    Field("NTasks", lambda r: sum(r.step.tasks) if r.step else "", 8),
    _of_job("Partition", 10, lambda r: r.job.partition),
    _of_job("Priority", 10, lambda r: r.row.priority()),
    _of_job("QOS", 10, lambda r: r.job.qos),
    _of_job("QOSRAW", 6, _qos_number),
    _of_job("Reason", 22, lambda r: recorded_reason(r.row)),
    Field("ReqCPUS", lambda r: _cpus(r) if r.step else _requested(r)["cpu"], 8),
    _of_job("ReqMem", 10, lambda r: r.memory(_requested(r).get("mem", 0))),
    Field("ReqNodes", lambda r: _nodes(r, 0) if r.step else _requested(r).get("node", 1), 8),
    _of_job("ReqTRES", 10, lambda r: tres_text(_requested(r), by_name=True, memory=r.memory)),
    _of_job("Reservation", 20, lambda r: r.job.request.reservation),
    _of_job("ReservationId", 8, lambda r: r.view.controller.reservation_number(r.job) or ""),
    _of_job("Planned", 10, lambda r: long_duration(waited(r))),
    _of_job("PlannedCPU", 10, lambda r: long_duration(_waited_cpu(r) * SECOND)),
    _of_job("PlannedCPURAW", 13, _waited_cpu),
    Field("Start", _start, 19),
    Field("State", _state),
    Field("Submit", lambda r: _step_or(r, r.job.submit), 19),
    Field("SubmitLine", lambda r: r.step.line if r.step else r.job.request.submit_line, 20),
    Field("Suspended", lambda r: long_duration(r.suspended())),
    fixed("SystemComment", "", 15),
    fixed("SystemCPU", "00:00:00"),
    _of_job("Timelimit", 10, _limit),
    _of_job("TimelimitRaw", 10, _limit_minutes),
    Field("TotalCPU", lambda r: cpu_duration(r.cpu_time())),
    _of_job("UID", 6, lambda r: r.view.uid(r.job.user)),
    _of_job("User", 9, lambda r: r.job.user),
    Field("UserCPU", lambda r: cpu_duration(r.cpu_time())),
    _of_job("WCKey", 10, lambda r: r.job.request.wckey),
    _of_job("WCKeyID", 10, lambda _: 0),
    _of_job("WorkDir", 20, lambda r: r.row.work_dir()),
]


def _place(field: Field[Record]) -> str:
    return "restart" if field.title == "ReqReservation" else field.title.lower()


# In alphabetical order but for one, since a shortened name means the first field that it begins.
ACCOUNTING_FIELDS: Final = {field.title.lower(): field for field in sorted(_FIELDS, key=_place)}
