"""Nodes and partitions, for sinfo and scontrol."""

from collections.abc import Iterable

from simcore.cluster import nodesets
from simcore.cluster.conf.keys import gres_text
from simcore.cluster.spec import Partition
from simcore.shell.fs.hosts import KERNEL_RELEASE, memory_kb
from simcore.slurm import RELEASE
from simcore.slurm.text.tres import tres_text
from simcore.slurm.views.dumps.documents import (
    FUEL_FOR_A_RECORD,
    INFINITE,
    UNSET,
    Json,
    blank,
    dump,
    minutes,
    moment,
    number,
    seconds,
)
from simcore.slurm.views.nodes import SimilarNodes, node_tres, partition_tres, partitions_of
from simcore.slurm.views.sinfo_fields import NodeRow, reason_user
from simcore.slurm.views.view import View

_SLURMD_PORT = 6818
_COUNTED = ("allocated", "idle", "other", "total")


def _memory(per_cpu: int | None, per_node: int | None) -> Json:
    return {
        "memory_per_cpu": per_cpu or 0,
        "partition_memory_per_cpu": number(per_cpu),
        "partition_memory_per_node": UNSET if per_cpu else number(per_node or 0),
    }


def _partition(view: View, part: Partition) -> Json:
    nodes, tres = view.controller.nodes.partitions[part.name], partition_tres(view, part)
    flags = {"DEFAULT": part.default, "HIDDEN": part.hidden, "ROOT_ONLY": part.root_only}
    weights = ",".join(f"{name}={weight:g}" for name, weight in part.billing_weights.items())
    return {
        "nodes": {
            "allowed_allocation": "",
            "configured": view.hostlist(nodes),
            "total": tres["node"],
        },
        "accounts": {
            "allowed": ",".join(part.allow_accounts),
            "deny": ",".join(part.deny_accounts),
        },
        "groups": {"allowed": ",".join(part.allow_groups)},
        "qos": {
            "allowed": ",".join(part.allow_qos),
            "deny": ",".join(part.deny_qos),
            "assigned": part.qos,
        },
        "alternate": "",
        "tres": {"billing_weights": weights, "configured": tres_text(tres)},
        "cluster": "",
        "select_type": ["NONE"],
        "cpus": {"task_binding": [], "total": tres["cpu"]},
        "defaults": {
            **_memory(part.default_memory_per_cpu, part.default_memory_per_node),
            "time": minutes(part.default_time, UNSET),
            "job": "",
        },
        "flags": [name for name, raised in flags.items() if raised],
        "partition": {
            "exclusive": "NODE" if part.exclusive else "NO",
            "oversubscribe": "NO",
            "state": [part.state],
        },
        "grace_time": seconds(part.grace_time),
        "maximums": {
            "cpus_per_node": INFINITE,
            "cpus_per_socket": INFINITE,
            **_memory(part.max_memory_per_cpu, part.max_memory_per_node),
            "nodes": number(part.max_nodes, INFINITE),
            "shares": 0,
            "oversubscribe": {"jobs": 0, "flags": []},
            "time": minutes(part.max_time),
            "over_time_limit": UNSET,
        },
        "minimums": {"nodes": part.min_nodes},
        "name": part.name,
        "node_sets": "",
        "preempt_mode": [(part.preempt_mode or "CLUSTER_GLOBAL").upper()],
        "priority": {"job_factor": part.priority_factor, "tier": part.priority_tier},
        "timeouts": {"resume": UNSET, "suspend": UNSET},
        "topology": "",
        "suspend_time": UNSET,
    }


def _span(values: Iterable[int]) -> Json:
    found = set(values) or {0}
    return {"minimum": min(found), "maximum": max(found)}


def _measures(view: View, parts: list[SimilarNodes]) -> tuple[Json, Json]:
    """The spans of load, in hundredths, and of free memory."""
    facts = [each for part in parts for each in part.measured(view)]
    return (
        _span(round(each.load * 100) for each in facts),
        _span(memory_kb(each)["MemFree"] // 1024 for each in facts),
    )


def _line(row: NodeRow) -> Json:
    view, first, groups = row.view, row.parts[0], [part.group for part in row.parts]
    condition, features = first.status.condition, ",".join(first.group.features)
    names = view.controller.nodes.names_of(nodesets.join(part.nodes for part in row.parts))
    load, free = _measures(view, row.parts)
    return {
        "port": _SLURMD_PORT,
        "node": {"state": first.states()},
        "nodes": {
            **dict(zip(_COUNTED, row.node_counts(), strict=True)),
            "hostnames": [],
            "addresses": [],
            "nodes": names,
        },
        "cpus": {
            **dict(zip(_COUNTED, row.cpu_counts(), strict=True)),
            **_span(group.cpus for group in groups),
            "load": load,
            "per_node": {"max": INFINITE},
        },
        "sockets": _span(group.sockets for group in groups),
        "cores": _span(group.cores_per_socket for group in groups),
        "threads": _span(group.threads_per_core for group in groups),
        "disk": _span(group.tmp_disk for group in groups),
        "memory": {
            **_span(group.memory for group in groups),
            "free": {end: number(size) for end, size in free.items()},
            "allocated": row.total(lambda part: part.status.memory),
        },
        "weight": _span(group.weight for group in groups),
        "features": {"total": features, "active": features},
        "gres": {"total": gres_text(first.group.gres), "used": first.gres_used()},
        **blank("cluster comment extra"),
        "reason": {"description": condition.reason, "time": seconds(condition.reason_at)},
        "reservation": first.reservation(view),
        "reason_set_by_user": condition.reason and reason_user(first),
        "resource_spec": {"cpus": "", "memory": 0},
        "partition": _partition(view, row.partition),
    }


def _node(view: View, similar: SimilarNodes) -> Json:
    group, status, condition = similar.group, similar.status, similar.status.condition
    name, booted = view.hostlist(similar.nodes), moment(view.controller.started_at)
    load, free = _measures(view, [similar])
    return {
        "architecture": "x86_64",
        "burstbuffer_network_address": "",
        "boards": group.boards,
        "boot_time": booted,
        "tls_cert_last_renewal": number(0),
        "cert_flags": [],
        "cluster_name": "",
        "cores": group.cores_per_socket,
        "specialized_cores": 0,
        "cpu_binding": 0,
        "cpu_load": load["minimum"],
        "free_mem": number(free["minimum"]),
        "cpus": group.cpus,
        "effective_cpus": group.cpus,
        "specialized_cpus": "",
        "energy": {
            **dict.fromkeys(("average_watts", "base_consumed_energy", "consumed_energy"), 0),
            "current_watts": number(0),
            **dict.fromkeys(("previous_consumed_energy", "last_collected"), 0),
        },
        "extra": "",
        "features": group.features,
        "active_features": group.features,
        "gpu_spec": "",
        "gres": gres_text(group.gres),
        "gres_drained": "N/A",
        "gres_used": similar.gres_used(),
        **blank("instance_id instance_type"),
        "last_busy": booted,
        "mcs_label": "",
        "specialized_memory": 0,
        "name": name,
        "next_state_after_reboot": ["INVALID"],
        "address": name,
        "hostname": name,
        "state": [similar.base(), *similar.flags()],
        "operating_system": f"Linux {KERNEL_RELEASE}",
        "owner": "",
        "partitions": partitions_of(view, similar.nodes[0]),
        "port": _SLURMD_PORT,
        "real_memory": group.memory,
        "res_cores_per_gpu": 0,
        "comment": "",
        "reason": condition.reason,
        "reason_changed_at": moment(condition.reason_at),
        "reason_set_by_user": condition.reason and reason_user(similar),
        "resume_after": number(0),
        "reservation": similar.reservation(view),
        "suspend_time": INFINITE,
        "alloc_memory": status.memory,
        "alloc_cpus": status.cpus,
        "alloc_idle_cpus": group.cpus - status.cpus,
        "tres_used": tres_text(node_tres(group, status)),
        "slurmd_start_time": booted,
        "sockets": group.sockets,
        "threads": group.threads_per_core,
        "temporary_disk": group.tmp_disk,
        "weight": group.weight,
        "topology": "",
        "tres": tres_text(node_tres(group)),
        "version": RELEASE,
    }


def dump_lines(view: View, rows: list[NodeRow]) -> int:
    view.proc.charge(len(rows) * FUEL_FOR_A_RECORD)
    return dump(view, {"sinfo": [_line(row) for row in rows if row.parts]}, len(rows))


def dump_nodes(view: View, nodes: list[SimilarNodes]) -> int:
    view.proc.charge(len(nodes) * FUEL_FOR_A_RECORD // 2)
    records = [_node(view, node) for node in nodes]
    return dump(view, {"nodes": records, "last_update": moment(view.now)}, len(nodes))


def dump_partitions(view: View, partitions: list[Partition]) -> int:
    records = [_partition(view, partition) for partition in partitions]
    return dump(view, {"partitions": records, "last_update": moment(view.now)}, len(records))
