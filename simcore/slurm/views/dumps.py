"""--json and --yaml, in the layout of Slurm's OpenAPI v0.0.38."""

import re
from json import dumps
from typing import Any

from msgspec import json

from simcore.cluster.conf.keys import gres_text
from simcore.cluster.states import JobState
from simcore.execution.records import StepRecord
from simcore.shell.fs.hosts import KERNEL_RELEASE, memory_kb
from simcore.slurm import RELEASE
from simcore.slurm.text.tres import tracked_tres, tres_number, tres_text
from simcore.slurm.views.jobs import JobRow, step_layout, worst_exit
from simcore.slurm.views.nodes import SimilarNodes, node_tres, partitions_of, visible_nodes
from simcore.slurm.views.sacct_fields import (
    allocated_tres,
    nodelist,
    recorded_reason,
    scheduler_flag,
)
from simcore.slurm.views.show_jobs import held_gres
from simcore.slurm.views.sinfo_fields import reason_user
from simcore.slurm.views.squeue_fields import wait_status
from simcore.slurm.views.usage import Record
from simcore.slurm.views.view import View
from simcore.units import MINUTE, SECOND, Millis

Json = dict[str, Any]
_EMPTY = re.compile(rb"^( *)(.*)([\[{])([\]}],?)$", re.MULTILINE)
_PLAIN_TEXT = re.compile(r"[\w/][\w/.,=+-]*( [\w/.,=+-]+)*", re.ASCII)
_FUEL_FOR_A_RECORD = 150
_FUEL_FOR_YAML = 400


def _yaml(value: object, indent: str) -> str:
    """Slurm tags every value with its type, and writes empty text as null."""
    if isinstance(value, dict):
        pairs = (
            f"\n{indent}{_yaml(key, '')}: {_yaml(item, indent + '  ' * isinstance(item, dict))}"
            for key, item in value.items()
        )
        return "!!map" + ("".join(pairs) or " {}")
    if isinstance(value, list):
        items = (f"\n{indent}- {_yaml(item, indent + '  ')}" for item in value)
        return "!!seq" + ("".join(items) or " []")
    if isinstance(value, str) and value:
        return f"!!str {value if _PLAIN_TEXT.fullmatch(value) else dumps(value)}"
    if isinstance(value, float):
        return f"!!float {value:f}"
    return f"!!{type(value).__name__} {dumps(value)}" if isinstance(value, int) else "!!null null"


def _dump(view: View, name: str, records: list[Json], database: bool = False) -> int:
    plugin = {
        "type": f"openapi/{'db' * database}v0.0.38",
        "name": f"Slurm OpenAPI {'DB ' * database}v0.0.38",
    }
    major, minor, micro = map(int, RELEASE.split("."))
    slurm = {"version": {"major": major, "micro": micro, "minor": minor}, "release": RELEASE}
    data = json.encode({"meta": {"plugin": plugin, "Slurm": slurm}, "errors": [], name: records})
    if "yaml" in view.args:
        view.proc.charge(len(records) * _FUEL_FOR_YAML)
        view.proc.write(f"%YAML 1.1\n--- {_yaml(json.decode(data), '')}\n...\n")
    else:
        # Slurm's library escapes slashes, and closes an empty list on a line of its own.
        lines = json.format(data, indent=2).replace(b"/", b"\\/").split(b"\n")
        empty = (b"[]", b"[],", b"{}", b"{},")
        spread = (_EMPTY.sub(rb"\1\2\3\n\1\4", x) if x.endswith(empty) else x for x in lines)
        view.proc.write(b"\n".join(spread) + b"\n")
    return 0


def _seconds(moment: Millis | None) -> int:
    return (moment or 0) // SECOND


def _minutes(limit: Millis | None) -> int | None:
    return None if limit is None else limit // MINUTE


def _resources(row: JobRow) -> Json:
    hosts = row.view.controller.layout(row.job)
    row.view.proc.charge(sum(host.cpus + 10 for host in hosts))
    nodes = []
    for host in hosts:
        group = row.view.controller.nodes.group(host.node)
        threads = max(group.cpus // (group.sockets * group.cores_per_socket), 1)
        sockets: Json = {}
        for cpu in host.cpu_ids:
            socket, core = divmod(cpu // threads, group.cores_per_socket)
            sockets.setdefault(str(socket), {"cores": {}})["cores"][str(core)] = "allocated"
        used = {"cpus_used": host.cpus, "memory_used": host.memory}
        nodes.append(
            {"sockets": sockets, "nodename": host.name, **used, "memory_allocated": host.memory}
        )
    return {
        "nodes": row.nodelist(),
        "allocated_cores": row.cpus(),
        "allocated_hosts": len(hosts),
        "allocated_nodes": nodes,
    }


def _queued(row: JobRow) -> Json:
    view, job, request = row.view, row.job, row.job.request
    asked, gres = request.resources, row.gres_requests()
    memory, each = row.min_memory()
    running = job.state is JobState.RUNNING
    hosts = view.controller.layout(job) if running else []
    return {
        "account": job.account,
        "accrue_time": _seconds(row.accrual()),
        "admin_comment": "",
        "array_job_id": job.array_id,
        "array_task_id": job.array_task,
        "array_max_tasks": row.throttle(),
        "array_task_string": row.tasks() if row.waiting else "",
        "association_id": view.association_ids.get((job.account, job.user), 0),
        "batch_features": "",
        "batch_flag": request.batch,
        "batch_host": row.first_node(),
        "flags": ["JOB_ACCRUE_OVER", "JOB_WAS_RUNNING"][: bool(job.nodes) + running],
        "burst_buffer": "",
        "burst_buffer_state": "",
        "cluster": view.spec.name,
        "cluster_features": "",
        "command": request.command,
        "comment": request.comment,
        "container": "",
        "contiguous": asked.contiguous,
        **dict.fromkeys(("core_spec", "thread_spec", "cores_per_socket")),
        "billable_tres": float(row.tres().get("billing", 0)) if job.nodes else None,
        "cpus_per_task": asked.cpus_per_task,
        **dict.fromkeys(f"cpu_frequency_{part}" for part in ("minimum", "maximum", "governor")),
        "cpus_per_tres": gres.get("CpusPerTres", ""),
        "deadline": _seconds(request.deadline),
        "delay_boot": 0,
        "dependency": row.dependency(),
        "derived_exit_code": wait_status(*worst_exit(row.job, row.steps())),
        "eligible_time": _seconds(row.eligible()),
        "end_time": _seconds(row.end()),
        "excluded_nodes": row.excluded(),
        "exit_code": wait_status(*row.exit()),
        "features": asked.constraint,
        "federation_origin": "",
        "federation_siblings_active": "",
        "federation_siblings_viable": "",
        "gres_detail": [held_gres(host) for host in hosts if host.gres],
        "group_id": view.uid(job.user),
        "group_name": job.user,
        "job_id": job.id,
        **({"job_resources": _resources(row)} if job.nodes else {}),
        "job_state": job.shown_state,
        "last_sched_evaluation": _seconds(row.last_evaluation()),
        "licenses": row.licenses(),
        "max_cpus": 0,
        "max_nodes": 0 if job.nodes else asked.max_nodes or 0,
        "mcs_label": "",
        "memory_per_tres": gres.get("MemPerTres", ""),
        "name": job.name,
        "nodes": row.nodelist(),
        "nice": request.nice or None,
        "tasks_per_core": asked.tasks_per_core,
        "tasks_per_node": asked.tasks_per_node or 0,
        "tasks_per_socket": None,
        "tasks_per_board": 0,
        "cpus": row.cpus(),
        "node_count": row.node_count(),
        "tasks": row.task_count(),
        "het_job_id": job.het_id,
        "het_job_id_set": row.het_ids() if job.het_id else "",
        "het_job_offset": job.het_offset,
        "partition": job.partition,
        "prefer": row.option("prefer"),
        "memory_per_node": memory if each == "Node" else None,
        "memory_per_cpu": memory if each == "CPU" else None,
        "minimum_cpus_per_node": row.min_cpus(),
        "minimum_tmp_disk_per_node": asked.tmp_disk,
        "preempt_time": 0,
        "pre_sus_time": 0,
        "priority": row.priority(),
        "profile": None,
        "qos": job.qos,
        "reboot": False,
        "required_nodes": asked.nodelist,
        "requeue": row.requeues(),
        "resize_time": 0,
        "restart_cnt": job.restarts,
        "resv_name": request.reservation,
        "shared": {"NO": "none", "YES": "shared"}.get(row.sharing()),
        "show_flags": ["SHOW_ALL", "SHOW_DETAIL", "SHOW_LOCAL"],
        "sockets_per_board": 0,
        "sockets_per_node": None,
        "start_time": _seconds(row.start()),
        "state_description": "",
        "state_reason": row.reason(),
        "standard_error": row.paths()[2] if request.stderr else "",
        "standard_input": row.paths()[0],
        "standard_output": row.paths()[1] if request.stdout else "",
        "submit_time": _seconds(job.submit),
        "suspend_time": 0,
        "system_comment": "",
        "time_limit": _minutes(row.limit()),
        "time_minimum": _minutes(request.time_min or 0),
        "threads_per_core": asked.threads_per_core,
        "tres_bind": "",
        "tres_freq": "",
        "tres_per_job": gres.get("TresPerJob", ""),
        "tres_per_node": gres.get("TresPerNode", ""),
        "tres_per_socket": "",
        "tres_per_task": gres.get("TresPerTask", ""),
        "tres_req_str": tres_text(view.controller.tres(job, requested=True)),
        "tres_alloc_str": tres_text(row.tres()) if job.nodes else "",
        "user_id": view.uid(job.user),
        "user_name": job.user,
        "wckey": request.wckey,
        "current_working_directory": row.work_dir(),
    }


def dump_queue(view: View) -> int:
    jobs = sorted(view.visible_jobs(everything=True), key=lambda job: job.id)
    view.proc.charge(len(jobs) * _FUEL_FOR_A_RECORD)
    return _dump(view, "jobs", [_queued(JobRow(view, job)) for job in jobs])


def _node(view: View, similar: SimilarNodes) -> Json:
    group, status, condition = similar.group, similar.status, similar.status.condition
    facts = similar.measured(view)
    name, booted = view.hostlist(similar.nodes), _seconds(view.controller.started_at)
    return {
        "architecture": "x86_64",
        "burstbuffer_network_address": "",
        "boards": group.boards,
        "boot_time": booted,
        "comment": "",
        "cores": group.cores_per_socket,
        "cpu_binding": 0,
        "cpu_load": round(facts[0].load * 100) if facts else 0,
        "extra": "",
        "free_memory": memory_kb(facts[0])["MemFree"] // 1024 if facts else 0,
        "cpus": group.cpus,
        "last_busy": booted,
        "features": ",".join(group.features),
        "active_features": ",".join(group.features),
        "gres": gres_text(group.gres),
        "gres_drained": "N/A",
        "gres_used": similar.gres_used(),
        "mcs_label": "",
        "name": name,
        "next_state_after_reboot": "invalid",
        "address": name,
        "hostname": name,
        "state": similar.base().lower(),
        "state_flags": similar.flags(),
        "next_state_after_reboot_flags": [],
        "operating_system": f"Linux {KERNEL_RELEASE}",
        "owner": None,
        "partitions": partitions_of(view, similar.nodes[0]),
        "port": 6818,
        "real_memory": group.memory,
        "reason": condition.reason,
        "reason_changed_at": _seconds(condition.reason_at),
        "reason_set_by_user": reason_user(similar) if condition.reason else None,
        "slurmd_start_time": booted,
        "sockets": group.sockets,
        "threads": group.threads_per_core,
        "temporary_disk": group.tmp_disk,
        "weight": group.weight,
        "tres": tres_text(node_tres(group)),
        "slurmd_version": RELEASE,
        "alloc_memory": status.memory,
        "alloc_cpus": status.cpus,
        "idle_cpus": group.cpus - status.cpus,
        "tres_used": tres_text(node_tres(group, status)) or None,
        "tres_weighted": float(status.cpus),
    }


def dump_nodes(view: View) -> int:
    view.proc.charge(view.controller.nodes.count * _FUEL_FOR_A_RECORD // 2)
    nodes = [node for similar in visible_nodes(view) for node in similar.each()]
    nodes.sort(key=lambda node: node.nodes)
    return _dump(view, "nodes", [_node(view, node) for node in nodes])


def _tres(view: View, counts: dict[str, int]) -> list[Json]:
    items = []
    for name in tracked_tres(view.spec):
        kind, _, detail = name.partition("/")
        if counts.get(name):
            key = tres_number(view.spec, name)
            items.append({"type": kind, "name": detail or None, "id": key, "count": counts[name]})
    return items


def _exit(code: int, signal: int) -> Json:
    if signal:
        return {"status": "SIGNALED", "return_code": None, "signal": {"signal_id": signal}}
    return {"status": "ERROR" if code else "SUCCESS", "return_code": code}


def _times(record: Record) -> Json:
    seconds, rest = divmod(record.cpu_time(), SECOND)
    used = {"seconds": seconds, "microseconds": rest * 1000}
    return {
        "elapsed": _seconds(record.elapsed()),
        "end": _seconds(record.end),
        "start": _seconds(record.start),
        "suspended": 0,
        "system": {"seconds": 0, "microseconds": 0},
        "total": used,
        "user": used,
    }


def _step(parent: Record, step: StepRecord) -> Json:
    view, record = parent.view, Record(parent.row, parent.steps, step)
    tasks = sum(step.tasks) or 1

    def use(cpu: int, kilobytes: int) -> list[Json]:
        return _tres(view, {"cpu": cpu, "mem": kilobytes * 1024}) if record.measured else []

    mean = use(step.cpu_time // tasks, step.total_rss_kb // tasks)
    return {
        "nodes": {"list": step.nodes, "count": len(step.nodes), "range": nodelist(record)},
        "tres": {
            "requested": {
                "max": use(step.cpu_time // tasks, step.max_rss_kb),
                "min": mean,
                "average": mean,
                "total": use(step.cpu_time, step.total_rss_kb),
            },
            "consumed": {"max": [], "min": [], "average": [], "total": []},
            "allocated": _tres(view, allocated_tres(record)),
        },
        "time": _times(record),
        "exit_code": _exit(step.exit_code, step.signal),
        "tasks": {"count": tasks},
        "pid": None,
        "CPU": {"requested_frequency": {"min": 0, "max": 0}, "governor": []},
        "kill_request_user": step.cancelled_by or None,
        "state": step.state,
        "statistics": {"CPU": {"actual_frequency": 0}, "energy": {"consumed": 0}},
        "step": {
            "job_id": step.job,
            "het": {"component": None},
            "id": record.label[1:] if step.id < 0 else step.id,
            "name": step.name,
        },
        "task": {"distribution": step_layout(step)},
    }


def _accounted(record: Record) -> Json:
    view, row, job = record.view, record.row, record.job
    requested = view.controller.tres(job, requested=True)
    times = {"eligible": _seconds(job.eligible), "submission": _seconds(job.submit)}
    owner = {"account": job.account, "cluster": view.spec.name, "partition": None, "user": job.user}
    flag = scheduler_flag(row).removeprefix("Sched").upper()
    return {
        "account": job.account,
        "comment": {"administrator": None, "job": job.request.comment or None, "system": None},
        "allocation_nodes": job.node_count,
        "array": {
            "job_id": job.array_id,
            "limits": {"max": {"running": {"tasks": row.throttle()}}},
            "task": row.tasks() if row.waiting else None,
            "task_id": job.array_task,
        },
        "association": owner,
        "cluster": view.spec.name,
        "constraints": job.request.resources.constraint,
        "container": None,
        "derived_exit_code": _exit(*worst_exit(record.job, record.steps)),
        "time": _times(record) | times | {"limit": _minutes(row.limit())},
        "exit_code": _exit(job.exit_code, job.exit_signal),
        "flags": [f"STARTED_ON_{flag.replace('MAIN', 'SCHEDULE')}"] if flag else [],
        "group": job.user,
        "het": {"job_id": job.het_id, "job_offset": job.het_offset if job.het_id else None},
        "job_id": job.id,
        "name": job.name,
        "mcs": {"label": ""},
        "nodes": nodelist(record),
        "partition": job.partition,
        "priority": row.priority(),
        "qos": job.qos,
        "required": {"CPUs": job.demand.cpus, "memory": row.min_memory()[0]},
        "kill_request_user": job.cancelled_by if job.state is JobState.CANCELLED else None,
        "reservation": {"id": 0, "name": job.request.reservation or 0},
        "state": {"current": job.state, "reason": recorded_reason(row)},
        "steps": [_step(record, step) for step in record.steps],
        "tres": {
            "allocated": _tres(view, allocated_tres(record)),
            "requested": _tres(view, requested),
        },
        "user": job.user,
        "wckey": {"wckey": job.request.wckey, "flags": []},
        "working_directory": row.work_dir(),
    }


def dump_accounting(view: View, records: list[Record]) -> int:
    view.proc.charge(sum(1 + len(record.steps) for record in records) * _FUEL_FOR_A_RECORD)
    return _dump(view, "jobs", [_accounted(record) for record in records], database=True)
