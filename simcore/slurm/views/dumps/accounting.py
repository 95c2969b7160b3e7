"""Jobs and steps as the database holds them, for sacct."""

from simcore.cluster.states import JobState
from simcore.execution.records import StepRecord
from simcore.slurm.text.ids import sluid
from simcore.slurm.text.sharing import exclusive
from simcore.slurm.text.tres import tracked_tres, tres_number
from simcore.slurm.views.dumps.documents import (
    FUEL_FOR_A_RECORD,
    UNSET,
    Json,
    blank,
    dump,
    exit_status,
    minutes,
    moment,
    number,
    seconds,
)
from simcore.slurm.views.dumps.queue import memory_request
from simcore.slurm.views.jobs import step_layout, worst_exit
from simcore.slurm.views.sacct_fields import (
    allocated_tres,
    nodelist,
    recorded_reason,
    scheduler_flag,
    stored_comment,
    waited,
)
from simcore.slurm.views.usage import Record
from simcore.slurm.views.view import View
from simcore.units import SECOND

_STARTS = {"SchedMain": "SCHEDULE", "SchedBackfill": "BACKFILL", "SchedSubmit": "SUBMIT"}


def tres_list(view: View, counts: dict[str, int]) -> list[Json]:
    items = []
    for name in tracked_tres(view.spec):
        kind, _, detail = name.partition("/")
        if counts.get(name):
            key = tres_number(view.spec, name)
            items.append({"type": kind, "name": detail, "id": key, "count": counts[name]})
    return items


def _use_of_time(record: Record, limit: Json) -> Json:
    whole, rest = divmod(record.cpu_time(), SECOND)
    used = {"seconds": whole, "microseconds": rest * 1000}
    idle = {"seconds": 0, "microseconds": 0}
    return {"suspended": 0, "system": idle, "limit": limit, "total": used, "user": used}


def _step(parent: Record, step: StepRecord) -> Json:
    view, record = parent.view, Record(parent.row, parent.steps, step)
    tasks = sum(step.tasks) or 1

    def use(cpu: int, kilobytes: int) -> list[Json]:
        return tres_list(view, {"cpu": cpu, "mem": kilobytes * 1024}) if record.measured else []

    mean = use(step.cpu_time // tasks, step.total_rss_kb // tasks)
    return {
        "time": {
            "elapsed": seconds(record.elapsed()),
            "end": moment(record.end),
            "start": moment(record.start),
            **_use_of_time(record, minutes(step.time_limit)),
        },
        "exit_code": exit_status(step.exit_code, step.signal),
        "nodes": {"count": len(step.nodes), "range": nodelist(record), "list": step.nodes},
        "tasks": {"count": tasks},
        "CPU": {"requested_frequency": {"min": UNSET, "max": UNSET}, "governor": "Unknown"},
        "kill_request_user": step.cancelled_by or "",
        "state": [step.state],
        "statistics": {"CPU": {"actual_frequency": 0}, "energy": {"consumed": number(0)}},
        "step": {
            "id": f"{step.job}{record.label}",
            "name": step.name,
            **blank("stderr stdin stdout stderr_expanded stdin_expanded stdout_expanded"),
        },
        "submit_line": step.line,
        "task": {"distribution": step_layout(step)},
        "tres": {
            "requested": {
                "max": use(step.cpu_time // tasks, step.max_rss_kb),
                "min": mean,
                "average": mean,
                "total": use(step.cpu_time, step.total_rss_kb),
            },
            "consumed": {"max": [], "min": [], "average": [], "total": []},
            "allocated": tres_list(view, allocated_tres(record)),
        },
    }


def _job(record: Record) -> Json:
    view, row, job, request = record.view, record.row, record.job, record.job.request
    started, paths = _STARTS.get(scheduler_flag(row)), row.paths()
    stdin, stdout, stderr = row.patterns()
    return {
        "account": job.account,
        "comment": {"administrator": "", "job": stored_comment(record), "system": ""},
        "allocation_nodes": job.node_count,
        "array": {
            "job_id": job.array_id,
            "limits": {"max": {"running": {"tasks": row.throttle()}}},
            "task_id": number(row.task),
            "task": row.tasks() if row.waiting else "",
        },
        "association": {
            "account": "",
            "cluster": view.spec.name,
            **blank("partition user"),
            "id": view.association_ids.get((job.account, job.user), 0),
        },
        "block": "",
        "cluster": view.spec.name,
        "constraints": request.resources.constraint,
        "container": "",
        "sluid": sluid(job),
        "derived_exit_code": exit_status(*worst_exit(record.steps)),
        "time": {
            "elapsed": seconds(record.elapsed()),
            "eligible": seconds(job.eligible),
            "end": seconds(record.end),
            "planned": moment(waited(record)),
            "start": seconds(record.start),
            "submission": seconds(job.submit),
            **_use_of_time(record, minutes(row.limit())),
        },
        "exclusive": exclusive(job),
        "exit_code": exit_status(job.exit_code, job.exit_signal),
        **blank("extra failed_node"),
        "flags": [f"STARTED_ON_{started}", "START_RECEIVED"] if started else ["START_RECEIVED"],
        "group": job.user,
        "het": {"job_id": job.het_id, "job_offset": number(job.het_offset if job.het_id else None)},
        "job_id": job.id,
        "name": job.name,
        "licenses": row.licenses(),
        "mcs": {"label": ""},
        "nodes": nodelist(record),
        "oversubscribe": row.oversubscribe(),
        "partition": job.partition,
        "hold": bool(job.held),
        "priority": number(row.priority()),
        "qos": job.qos,
        "qosreq": request.qos,
        "required": {"CPUs": job.demand.cpus, **memory_request(row)},
        "kill_request_user": (job.state is JobState.CANCELLED and job.cancelled_by) or "",
        "restart_cnt": job.restarts,
        "reservation": {"id": 0, "name": request.reservation, "requested": request.reservation},
        "script": "",
        "segment_size": 0,
        "original_sluid": sluid(job, original=True),
        "stdin_expanded": stdin and paths[0],
        "stdout_expanded": stdout and paths[1],
        "stderr_expanded": stderr and paths[2],
        "stdout": stdout,
        "stderr": stderr,
        "stdin": stdin,
        "state": {"current": [job.state], "reason": recorded_reason(row)},
        "steps": [_step(record, step) for step in record.steps],
        "submit_line": request.submit_line,
        "tres": {
            "allocated": tres_list(view, allocated_tres(record)),
            "requested": tres_list(view, row.requested_tres()),
        },
        "used_gres": "",
        "user": job.user,
        "wckey": {"wckey": request.wckey, "flags": []},
        "working_directory": row.work_dir(),
    }


def dump_accounting(view: View, records: list[Record]) -> int:
    count = sum(1 + len(record.steps) for record in records)
    view.proc.charge(count * FUEL_FOR_A_RECORD)
    return dump(view, {"jobs": [_job(record) for record in records]}, count)
