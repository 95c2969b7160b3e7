"""Jobs as the controller holds them, for squeue and scontrol."""

from simcore.cluster.allocations import Host
from simcore.cluster.conf.writer import consumed_resources
from simcore.cluster.states import JobState
from simcore.slurm.text.ids import sluid
from simcore.slurm.text.tres import tres_text
from simcore.slurm.views.dumps.documents import (
    FUEL_FOR_A_RECORD,
    INFINITE,
    UNSET,
    Json,
    blank,
    dump,
    exit_status,
    minutes,
    moment,
    number,
)
from simcore.slurm.views.jobs import JobRow, held_gres, worst_exit
from simcore.slurm.views.view import View

_NO_THREAD_SPEC = 32766


def _share(view: View, index: int, host: Host) -> Json:
    group = view.controller.nodes.group(host.node)
    view.proc.charge(group.cpus + 10)
    each = group.cores_per_socket
    threads = max(group.cpus // (group.sockets * each), 1)
    held = {divmod(cpu // threads, each) for cpu in host.cpu_ids}

    def cores(socket: int) -> list[Json]:
        states = ("ALLOCATED" if (socket, core) in held else "UNALLOCATED" for core in range(each))
        return [{"index": core, "status": [state]} for core, state in enumerate(states)]

    return {
        "index": index,
        "name": host.name,
        "cpus": {"count": host.cpus, "used": 0},
        "memory": {"used": 0, "allocated": host.memory},
        "sockets": [{"index": socket, "cores": cores(socket)} for socket in range(group.sockets)],
    }


def _resources(row: JobRow) -> Json:
    view, job = row.view, row.job
    hosts = view.controller.layout(job)
    return {
        "select_type": [consumed_resources(view.spec.settings) or "LINEAR"],
        "nodes": {
            "count": len(hosts),
            "select_type": ["RESERVED" if job.demand.whole else "ONE_ROW"],
            "list": row.nodelist(),
            "whole": job.demand.whole,
            "allocation": [_share(view, index, host) for index, host in enumerate(hosts)],
        },
        "cpus": row.cpus(),
        "threads_per_core": number(job.request.resources.threads_per_core),
    }


def _flags(row: JobRow) -> list[str]:
    job, request = row.job, row.job.request
    flags = {
        "EXACT_TASK_COUNT_REQUESTED": request.resources.tasks,
        "EXACT_CPU_COUNT_REQUESTED": request.resources.cpus_per_task,
        "ACCRUE_COUNT_CLEARED": job.nodes,
        "JOB_WAS_RUNNING": job.state is JobState.RUNNING,
        "EXACT_MEMORY_REQUESTED": row.option("mem") or row.option("mem-per-cpu"),
        "USING_DEFAULT_ACCOUNT": not request.account,
        "USING_DEFAULT_PARTITION": not row.option("partition"),
        "USING_DEFAULT_QOS": not request.qos,
        "USING_DEFAULT_WCKEY": not request.wckey,
        "DEPENDENT": job.dependencies or job.held,
        "PARTITION_ASSIGNED": not row.option("partition"),
    }
    return [name for name, raised in flags.items() if raised]


def memory_request(row: JobRow) -> Json:
    memory, each = row.min_memory()
    return {
        "memory_per_cpu": number(memory if each == "CPU" else None),
        "memory_per_node": number(memory if each == "Node" else None),
    }


def _job(row: JobRow) -> Json:
    view, job, request = row.view, row.job, row.job.request
    asked, gres, zero = request.resources, row.gres_requests(), number(0)
    hosts = view.controller.layout(job) if job.state is JobState.RUNNING else []
    stdin, stdout, stderr = row.patterns()
    paths, billed = row.paths(), float(row.tres().get("billing", 0))
    return {
        "account": job.account,
        "accrue_time": moment(row.accrual()),
        "admin_comment": "",
        "allocating_node": row.submit_host(),
        "array_job_id": number(job.array_id),
        "array_task_id": number(row.task),
        "array_max_tasks": number(row.throttle()),
        "array_task_string": row.tasks() if row.waiting else "",
        "association_id": view.association_ids.get((job.account, job.user), 0),
        "batch_features": "",
        "batch_flag": request.batch,
        "batch_host": row.first_node(),
        "flags": _flags(row),
        **blank("burst_buffer burst_buffer_state"),
        "cluster": view.spec.name,
        "cluster_features": "",
        "command": request.command,
        "comment": request.comment,
        **blank("container container_id container_type"),
        "contiguous": asked.contiguous,
        "core_spec": 0,
        "thread_spec": _NO_THREAD_SPEC,
        "cores_per_socket": UNSET,
        "billable_tres": number(billed) if job.nodes else UNSET | {"number": 0.0},
        "cpus_per_task": number(job.demand.cpus_per_task),
        **{f"cpu_frequency_{part}": UNSET for part in ("minimum", "maximum", "governor")},
        "cpus_per_tres": gres.get("CpusPerTres", ""),
        "cron": "",
        "deadline": moment(request.deadline),
        "delay_boot": zero,
        "dependency": row.dependency(),
        "derived_exit_code": exit_status(*worst_exit(row.steps())),
        "eligible_time": moment(row.eligible()),
        "end_time": moment(row.end()),
        "excluded_nodes": row.excluded(),
        "exit_code": exit_status(*row.exit()),
        "extra": row.option("extra"),
        "failed_node": "",
        "features": asked.constraint,
        **blank("federation_origin federation_siblings_active federation_siblings_viable"),
        "gres_detail": [held_gres(host) for host in hosts if host.gres],
        "group_id": view.uid(job.user),
        "group_name": job.user,
        "het_job_id": number(job.het_id),
        "het_job_id_set": row.het_ids() if job.het_id else "",
        "het_job_offset": number(job.het_offset),
        "job_id": job.id,
        "job_resources": _resources(row) if job.nodes else None,
        "job_size_str": [],
        "job_state": list(dict.fromkeys([job.state.value, row.state()])),
        "last_sched_evaluation": moment(row.last_evaluation()),
        "licenses": row.licenses(),
        "licenses_allocated": row.held_licenses(),
        "mail_type": request.mail_types,
        "mail_user": request.mail_user or job.user,
        "max_cpus": zero,
        "max_nodes": number(0 if job.nodes else asked.max_nodes or row.node_count()),
        "mcs_label": "",
        "memory_per_tres": gres.get("MemPerTres", ""),
        "memory_update_delay": 0,
        "memory_update_margin": 0,
        "name": job.name,
        "network": row.option("network"),
        "nodes": row.nodelist(),
        "nice": request.nice,
        "tasks_per_core": number(asked.tasks_per_core, INFINITE),
        "tasks_per_tres": zero,
        "tasks_per_node": number(asked.tasks_per_node or 0),
        "tasks_per_socket": INFINITE,
        "tasks_per_board": zero,
        "cpus": number(row.cpus()),
        "node_count": number(row.node_count()),
        "tasks": number(row.task_count()),
        "partition": job.partition,
        "prefer": row.option("prefer"),
        **memory_request(row),
        "minimum_cpus_per_node": number(row.min_cpus()),
        "minimum_tmp_disk_per_node": number(asked.tmp_disk),
        **dict.fromkeys(("preempt_time", "preemptable_time", "pre_sus_time"), zero),
        "hold": bool(job.held),
        "priority": number(row.priority()),
        "priority_by_partition": [],
        "profile": ["NOT_SET"],
        "qos": job.qos,
        "reboot": False,
        "required_nodes": asked.nodelist,
        "required_switches": 0,
        "requeue": row.requeues(),
        "resize_time": zero,
        "restart_cnt": job.restarts,
        "resv_name": request.reservation,
        "scheduled_nodes": row.planned_nodes(),
        "segment_size": 0,
        "selinux_context": "",
        "shared": ["oversubscribe"] * request.oversubscribe,
        "step_id": {
            "sluid": sluid(job),
            "job_id": number(job.id),
            "step_het_component": UNSET,
            "step_id": "entire",
        },
        "sockets_per_board": 0,
        "sockets_per_node": UNSET,
        "start_time": moment(row.start()),
        "state_description": "",
        "state_reason": row.reason(),
        "standard_input": stdin,
        "standard_output": stdout,
        "standard_error": stderr,
        "stdin_expanded": stdin and paths[0],
        "stdout_expanded": stdout and paths[1],
        "stderr_expanded": stderr and paths[2],
        "submit_time": moment(job.submit),
        "submit_line": request.submit_line,
        "suspend_time": zero,
        "system_comment": "",
        "time_limit": minutes(row.limit()),
        "time_minimum": minutes(request.time_min or 0),
        "threads_per_core": number(asked.threads_per_core),
        "tres_bind": gres.get("TresBind", ""),
        "tres_freq": gres.get("TresFreq", ""),
        "tres_per_job": gres.get("TresPerJob", ""),
        "tres_per_node": gres.get("TresPerNode", ""),
        "tres_per_socket": "",
        "tres_per_task": gres.get("TresPerTask", ""),
        "tres_req_str": tres_text(row.requested_tres()),
        "tres_alloc_str": tres_text(row.tres()) if job.nodes else "",
        "user_id": view.uid(job.user),
        "user_name": job.user,
        "maximum_switch_wait_time": 0,
        "wckey": request.wckey,
        "current_working_directory": row.work_dir(),
    }


def dump_queue(view: View, rows: list[JobRow]) -> int:
    view.proc.charge(len(rows) * FUEL_FOR_A_RECORD)
    jobs = [_job(row) for row in rows]
    content = {"jobs": jobs, "last_backfill": number(0), "last_update": moment(view.now)}
    return dump(view, content, len(rows), "" if rows else "Zero jobs to dump")
