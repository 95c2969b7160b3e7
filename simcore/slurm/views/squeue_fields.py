"""Every field of squeue's --format and --Format."""

from collections.abc import Callable
from typing import Final, NamedTuple

from simcore.cluster import hostlists
from simcore.cluster.states import JobState
from simcore.execution.records import BATCH_STEP, StepRecord
from simcore.slurm.text.ids import sluid
from simcore.slurm.text.sharing import exclusive
from simcore.slurm.text.states import STATE_CODES
from simcore.slurm.text.tables import Entries, Field, fixed, overflow
from simcore.slurm.text.times import short_duration
from simcore.slurm.text.tres import tres_text
from simcore.slurm.views.jobs import JobRow, step_nodelist, worst_exit
from simcore.slurm.views.view import NULL
from simcore.units import SECOND, Millis

NEVER: Final = 1 << 62
MAX_PRIORITY: Final = 2**32 - 1
_EXPLAINED = (JobState.FAILED, JobState.TIMEOUT, JobState.OUT_OF_MEMORY, JobState.DEADLINE)
_ID_LENGTH = 31


def _end_time(row: JobRow) -> str:
    if (end := row.end()) is None:
        return "N/A"
    return "NONE" if row.limit() is None and end > row.view.now else row.view.date(end)


def _date(title: str, moment: Callable[[JobRow], Millis | None], unknown: int = 0) -> Field[JobRow]:
    def show(row: JobRow) -> str:
        at = moment(row)
        return "N/A" if at is None else row.view.date(at)

    return Field(title, show, order=lambda row: moment(row) or unknown)


def _duration(title: str, length: Callable[[JobRow], Millis | None]) -> Field[JobRow]:
    def order(row: JobRow) -> int:
        known = length(row)
        return NEVER if known is None else known // SECOND

    return Field(title, lambda row: short_duration(length(row)), order=order, cut=overflow)


def _gres(title: str, label: str) -> Field[JobRow]:
    return Field(title, lambda row: row.gres_requests().get(label, "N/A"))


def _option(title: str, name: str, absent: str) -> Field[JobRow]:
    return Field(title, lambda row: row.option(name) or absent)


def _het(title: str, value: Callable[[JobRow], object]) -> Field[JobRow]:
    return Field(title, lambda row: value(row) if row.job.het_id else "N/A", order=JobRow.id_order)


def _nodes_or_reason(row: JobRow) -> str:
    explained = row.pending or (row.job.state in _EXPLAINED and not row.job.completing)
    return f"({row.reason()})" if explained else row.nodelist()


def _cut_reason(text: str, width: int) -> str:
    return text[: abs(width)] if text.startswith("(") else overflow(text, width)


def _exec_host(row: JobRow) -> str:
    if not row.job.nodes:
        return "n/a"
    return row.first_node() if row.job.request.batch else row.submit_host()


def _node_order(row: JobRow) -> tuple[object, ...]:
    return not row.job.nodes, hostlists.sort_key(row.first_node()), row.id_order()


def _pending_seconds(row: JobRow) -> int:
    return ((row.job.start or row.view.now) - row.job.submit) // SECOND


JOB_FIELDS: Final[Entries[JobRow]] = {
    "a account": Field("ACCOUNT", lambda r: r.job.account or NULL),
    "A jobid": Field("JOBID", lambda r: r.job.id),
    "b gres tres-per-node": _gres("TRES_PER_NODE", "TresPerNode"),
    "B batchhost": Field("EXEC_HOST", _exec_host),
    "c mincpus": Field("MIN_CPUS", JobRow.min_cpus),
    "C numcpus": Field("CPUS", JobRow.cpus),
    "d mintmpdisk": Field(
        "MIN_TMP_DISK",
        lambda r: r.view.memory(r.job.request.resources.tmp_disk),
        order=lambda r: r.job.request.resources.tmp_disk,
    ),
    "D numnodes": Field("NODES", JobRow.node_count),
    "e endtime": Field("END_TIME", _end_time, order=lambda r: r.end() or 0),
    "E dependency": Field("DEPENDENCY", lambda r: r.dependency() or NULL),
    "f feature": Field("FEATURES", lambda r: r.features() or NULL),
    "F arrayjobid": Field("ARRAY_JOB_ID", lambda r: r.job.array_id or r.job.id),
    "g groupname": Field("GROUP", lambda r: r.job.user),
    "G groupid": Field("GROUP", lambda r: r.view.uid(r.job.user)),
    "h oversubscribe shared": Field("OVER_SUBSCRIBE", lambda r: r.oversubscribe()),
    "H sockets": _option("SOCKETS_PER_NODE", "sockets-per-node", "*"),
    "i jobarrayid": Field("JOBID", lambda r: r.id()[:_ID_LENGTH], order=JobRow.id_order),
    "I cores": _option("CORES_PER_SOCKET", "cores-per-socket", "*"),
    "j name": Field("NAME", lambda r: r.job.request.name),
    "J threads": Field("THREADS_PER_CORE", lambda r: r.shape().rpartition(":")[2]),
    "k comment": Field("COMMENT", lambda r: r.job.request.comment or NULL),
    "K arraytaskid": Field("ARRAY_TASK_ID", JobRow.tasks, order=lambda r: r.id_order()[1]),
    "l timelimit": _duration("TIME_LIMIT", JobRow.limit),
    "L timeleft": _duration("TIME_LEFT", JobRow.time_left),
    "m minmemory": Field(
        "MIN_MEMORY", lambda r: r.view.memory(r.min_memory()[0]), order=JobRow.min_memory
    ),
    "M timeused": _duration("TIME", JobRow.elapsed),
    "n reqnodes": Field("REQ_NODES", lambda r: r.job.request.resources.nodelist, cut=overflow),
    "N nodelist": Field(
        "NODELIST", JobRow.nodelist, order=_node_order, cut=overflow, whole_title=True
    ),
    "o command": Field("COMMAND", lambda r: r.job.request.command or NULL),
    "O contiguous": Field("CONTIGUOUS", lambda r: int(r.job.request.resources.contiguous)),
    "p priority": Field(
        "PRIORITY", lambda r: f"{r.priority() / MAX_PRIORITY:.14f}", order=JobRow.priority
    ),
    "P partition": Field("PARTITION", lambda r: r.partition),
    "q qos": Field("QOS", lambda r: r.job.qos or NULL),
    "Q prioritylong": Field("PRIORITY", JobRow.priority),
    "r reason": Field("REASON", JobRow.reason),
    "R reasonlist": Field("NODELIST(REASON)", _nodes_or_reason, cut=_cut_reason, whole_title=True),
    "s sluid": Field("SLUID", lambda r: sluid(r.job)),
    "S starttime": _date("START_TIME", JobRow.start, NEVER),
    "t statecompact": Field("ST", lambda r: STATE_CODES[r.state()]),
    "T state": Field("STATE", JobRow.state),
    "u username": Field("USER", lambda r: r.job.request.user),
    "U userid": Field("UID", lambda r: r.view.uid(r.job.user)),
    "v reservation": Field("RESERVATION", lambda r: r.job.request.reservation or NULL),
    "V submittime": _date("SUBMIT_TIME", lambda r: r.job.submit),
    "w wckey": Field("WCKEY", lambda r: r.job.request.wckey or NULL),
    "W licenses": Field("LICENSES", lambda r: r.licenses() or NULL),
    "x excnodes": Field("EXC_NODES", JobRow.excluded, cut=overflow),
    "X corespec": fixed("CORE_SPEC", "N/A"),
    "y nice": Field("NICE", lambda r: r.job.request.nice),
    "Y schednodes": Field(
        "SCHEDNODES", lambda r: r.planned_nodes() or NULL, cut=overflow, whole_title=True
    ),
    "z sct": Field("S:C:T", JobRow.shape),
    "Z workdir": Field("WORK_DIR", JobRow.work_dir),
    "accruetime": _date("ACCRUE_TIME", JobRow.accrual),
    "admin_comment": fixed("ADMIN_COMMENT", NULL),
    "allocnodes": Field("ALLOC_NODES", JobRow.submit_host),
    "allocsid": Field("ALLOC_SID", JobRow.session),
    "associd": Field(
        "ASSOC_ID", lambda r: r.view.association_ids.get((r.job.account, r.job.user), 0)
    ),
    "batchflag": Field("BATCH_FLAG", lambda r: int(r.job.request.batch)),
    "boardspernode": fixed("BOARDS_PER_NODE", 0),
    "burstbuffer": fixed("BURST_BUFFER", NULL),
    "burstbufferstate": fixed("BURST_BUFFER_STATE", NULL),
    "cluster": Field("CLUSTER", lambda r: r.view.spec.name),
    "clusterfeature": _option("CLUSTER_FEATURES", "cluster-constraint", NULL),
    "container": fixed("CONTAINER", NULL),
    "containerid": _option("CONTAINERID", "container-id", NULL),
    "containertype": _option("CONTAINERTYPE", "container-type", NULL),
    "cronjob": Field("CRON_JOB", lambda r: "Yes" if r.job.request.cron else "No"),
    "cpus-per-task cpuspertask": Field("CPUS_PER_TASK", lambda r: r.job.demand.cpus_per_task),
    "cpus-per-tres": _gres("CPUS_PER_TRES", "CpusPerTres"),
    "deadline": _date("DEADLINE", lambda r: r.job.request.deadline),
    "delayboot": _duration("DELAY_BOOT", JobRow.boot_delay),
    "derivedec": Field("DERIVED_EC", lambda r: "{}:{}".format(*worst_exit(r.steps()))),
    "eligibletime": _date("ELIGIBLE_TIME", JobRow.eligible),
    "exclusive": Field("EXCLUSIVE", lambda r: exclusive(r.job)),
    "exit_code": Field("EXIT_CODE", lambda r: "{}:{}".format(*r.exit())),
    "hetjobid packjobid": _het("HET_JOB_ID", lambda r: r.job.het_id),
    "hetjobidset packjobidset": _het("HET_JOB_ID_SET", JobRow.het_ids),
    "hetjoboffset packjoboffset": _het("HET_JOB_OFFSET", lambda r: r.job.het_offset),
    "lastschedeval": _date("LAST_SCHED_EVAL", JobRow.last_evaluation),
    "licensesalloc": Field("LICENSES_ALLOC", lambda r: r.held_licenses() or NULL),
    "maxcpus": Field("MAX_CPUS", JobRow.cpus),
    "maxnodes": Field(
        "MAX_NODES",
        lambda r: r.job.node_count or r.job.request.resources.max_nodes or r.node_count(),
    ),
    "mcslabel": _option("MCSLABEL", "mcs-label", NULL),
    "mem-per-tres": _gres("MEM_PER_TRES", "MemPerTres"),
    "mintime": _duration("TIME_MIN", lambda r: r.job.request.time_min or 0),
    "network": _option("NETWORK", "network", NULL),
    "ntperboard": fixed("NTASKS_PER_BOARD", 0),
    "ntpercore": _option("NTASKS_PER_CORE", "ntasks-per-core", "N/A"),
    "ntpernode": Field("NTASKS_PER_NODE", lambda r: r.job.request.resources.tasks_per_node or 0),
    "ntpersocket": _option("NTASKS_PER_SOCKET", "ntasks-per-socket", "N/A"),
    "numtasks": Field("TASKS", JobRow.task_count),
    "origin": fixed("ORIGIN", "NA"),
    "originraw": fixed("ORIGIN_RAW", "NA"),
    "pendingtime": Field("PENDING_TIME", _pending_seconds),
    "preempttime": Field(
        "PREEMPT_TIME", lambda r: r.view.date(r.job.preempt_time) if r.job.preempt_time else "N/A"
    ),
    "prefer": _option("PREFER", "prefer", NULL),
    "profile": Field("PROFILE", lambda r: r.option("profile").title() or "NotSet"),
    "reboot": fixed("REBOOT", 0),
    "reqswitch": Field("REQ_SWITCH", lambda r: r.option("switches").partition("@")[0] or 0),
    "requeue": Field("REQUEUE", lambda r: int(r.requeues())),
    "resizetime": fixed("RESIZE_TIME", "N/A"),
    "restartcnt": Field("RESTART_COUNT", lambda r: r.job.restarts),
    "segmentsize": _option("SEGMENT_SIZE", "segment", "N/A"),
    "siblingsactive": fixed("ACTIVE_SIBLINGS", "NA"),
    "siblingsactiveraw": fixed("ACTIVE_SIBLINGS_RAW", "NA"),
    "siblingsviable": fixed("VIABLE_SIBLINGS", "NA"),
    "siblingsviableraw": fixed("VIALBLE_SIBLINGS_RAW", "NA"),
    "sperboard": fixed("SOCKETS_PER_BOARD", 0),
    "stderr": Field("STDERR", lambda r: r.stream(2) or NULL),
    "stdin": Field("STDIN", lambda r: r.stream(0) or NULL),
    "stdout": Field("STDOUT", lambda r: r.stream(1) or NULL),
    "system_comment": fixed("SYSTEM_COMMENT", NULL),
    "tres-alloc tres": Field("TRES_ALLOC", lambda r: tres_text(r.tres(), memory=r.view.memory)),
    "tres-bind": _gres("TRES_BIND", "TresBind"),
    "tres-freq": _gres("TRES_FREQ", "TresFreq"),
    "tres-per-job": _gres("TRES_PER_JOB", "TresPerJob"),
    "tres-per-socket": _gres("TRES_PER_SOCKET", "TresPerSocket"),
    "tres-per-task": _gres("TRES_PER_TASK", "TresPerTask"),
    "wait4switch": Field("WAIT4SWITCH", lambda r: "5:00" if r.option("switches") else "0:00"),
}


class StepRow(NamedTuple):
    owner: JobRow
    step: StepRecord

    def id(self) -> str:
        job = self.owner.job
        return f"{job.id if job.het_id else self.owner.id()}.{self.step.label}"

    def id_order(self) -> tuple[int, ...]:
        return self.owner.job.id, self.step.id < 0, self.step.id

    def cpus(self) -> int:
        return 0 if self.step.id == BATCH_STEP else sum(self.step.cpus)

    def elapsed(self) -> Millis:
        return self.owner.view.now - self.step.start


STEP_FIELDS: Final[Entries[StepRow]] = {
    "A numtasks": Field("TASKS", lambda r: sum(r.step.tasks)),
    "b gres tres-per-node": fixed("TRES_PER_JOB", NULL),
    "i stepid": Field("STEPID", StepRow.id, order=StepRow.id_order),
    "j stepname": Field("NAME", lambda r: r.step.name),
    "l timelimit": Field(
        "TIME_LIMIT",
        lambda r: short_duration(r.step.time_limit),
        order=lambda r: r.step.time_limit or NEVER,
    ),
    "M timeused": Field(
        "TIME", lambda r: short_duration(r.elapsed()), order=StepRow.elapsed, cut=overflow
    ),
    "N nodes": Field("NODELIST", lambda r: step_nodelist(r.step), cut=overflow, whole_title=True),
    "P partition": Field("PARTITION", lambda r: r.owner.partition),
    "S starttime": Field("START_TIME", lambda r: r.owner.view.date(r.step.start)),
    "u username": Field("USER", lambda r: r.owner.job.user),
    "U userid": Field("UID", lambda r: r.owner.view.uid(r.owner.job.user)),
    "arrayjobid": Field("ARRAY_JOB_ID", lambda r: r.owner.job.array_id),
    "arraytaskid": Field("ARRAY_TASK_ID", lambda r: r.owner.tasks()),
    "cluster": Field("CLUSTER", lambda r: r.owner.view.spec.name),
    "cpufreq": Field("CPU_FREQ", lambda r: "Unknown-Unknown:Unknown" if r.cpus() else "0-0:0"),
    "jobid": Field("JOB_ID", lambda r: r.owner.job.id),
    "numcpus": Field("NUM_CPUS", StepRow.cpus),
    "resvports resvport": fixed("RESERVED_PORTS", NULL),
    "stepstate": Field("STATE", lambda r: r.step.state),
    "tres-per-job tres-per-step": fixed("TRES_PER_STEP", NULL),
    **{
        name: fixed(name.upper().replace("-", "_"), NULL)
        for name in (
            *("container", "cpus-per-tres", "mem-per-tres", "network"),
            *("tres-bind", "tres-freq", "tres-per-socket", "tres-per-task"),
        )
    },
}
