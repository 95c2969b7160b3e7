"""scontrol show node, partition, reservation and licenses."""

from collections import Counter
from collections.abc import Iterator

from simcore.cluster import nodesets
from simcore.cluster.conf.keys import gres_text
from simcore.cluster.conf.writer import preempt_mode_text
from simcore.cluster.spec import Partition
from simcore.cluster.states import REPEATS, Reservation
from simcore.shell.fs.hosts import KERNEL_RELEASE
from simcore.slurm import RELEASE
from simcore.slurm.text.sharing import partition_sharing
from simcore.slurm.text.times import long_duration
from simcore.slurm.text.tres import tres_text
from simcore.slurm.views.dumps.cluster import dump_nodes, dump_partitions
from simcore.slurm.views.nodes import (
    SimilarNodes,
    node_tres,
    partition_tres,
    partitions_of,
    visible_nodes,
)
from simcore.slurm.views.show_jobs import print_record
from simcore.slurm.views.sinfo import reservation_state
from simcore.slurm.views.sinfo_fields import reason_user
from simcore.slurm.views.view import NULL, View
from simcore.units import SECOND, Millis

_FUEL_FOR_A_NODE = 60
RESERVATION_FLAGS = (
    "MAINT", "FLEX", "OVERLAP", "IGNORE_JOBS", *REPEATS, "SPEC_NODES", "ALL_NODES", "STATIC",
    "PART_NODES", "TIME_FLOAT", "NO_HOLD_JOBS_AFTER_END", "MAGNETIC",
)  # fmt: skip


def _not_found(view: View, kind: str, name: str | None) -> int:
    if name is None:
        view.proc.print(f"No {kind.lower()}s in the system")
    else:
        view.proc.print(f"{kind} {name} not found")
    return int(name is not None)


def show_nodes(view: View, text: str | None) -> int:
    table = view.controller.nodes
    # A cloud node that is off can still be asked for by name.
    kinds = visible_nodes(view, future="future" in view.args, powered_off=text is not None)
    known = {node: similar for similar in kinds for node in nodesets.members(similar.nodes)}
    names = [table.names[node] for node in sorted(known)] if text is None else view.hosts(text)
    view.proc.charge(len(names) * _FUEL_FOR_A_NODE)
    if view.dumps:
        found = (table.numbers.get(name, -1) for name in names)
        return dump_nodes(view, [known[n]._replace(nodes=(n, n + 1)) for n in found if n in known])
    idle_since = _last_ends(view)
    for name in names:
        if (node := table.numbers.get(name, -1)) not in known:
            return _not_found(view, "Node", name)
        one = known[node]._replace(nodes=(node, node + 1))
        print_record(view, list(_node_lines(view, name, one, idle_since.get(node))))
    return 0


def _last_ends(view: View) -> dict[int, Millis]:
    """When a job last ended on each node."""
    jobs = [job for job in view.controller.history(duplicates=True) if job.finished and job.nodes]
    view.proc.charge(len(jobs) * 10)
    ends: dict[int, Millis] = {}
    unseen = view.controller.nodes.all
    for job in sorted(jobs, key=lambda job: job.end or 0, reverse=True):
        ends |= dict.fromkeys(nodesets.members(nodesets.intersect(unseen, job.nodes)), job.end or 0)
        if not (unseen := nodesets.subtract(unseen, job.nodes)):
            break
    return ends


def _owner(view: View, node: SimilarNodes) -> str:
    jobs = view.controller.jobs_on(node.nodes) if node.busy else []
    owners = (job.user for job in jobs if job.request.shares_with == "USER")
    return next((f"{user}({view.uid(user)})" for user in owners), "N/A")


def _node_lines(
    view: View, name: str, similar: SimilarNodes, idle_since: Millis | None
) -> Iterator[str]:
    group, status, condition = similar.group, similar.status, similar.status.condition
    features, booted = ",".join(group.features) or NULL, view.date(view.controller.started_at)
    yield f"NodeName={name} Arch=x86_64 CoresPerSocket={group.cores_per_socket} "
    load, free = similar.loads(view)[0], similar.free_memory(view)[0]
    yield f"CPUAlloc={status.cpus} CPUEfctv={group.cpus} CPUTot={group.cpus} CPULoad={load}"
    yield f"AvailableFeatures={features}"
    yield f"ActiveFeatures={features}"
    yield f"Gres={gres_text(group.gres) or NULL}"
    if "details" in view.args:
        yield "GresDrain=N/A"
        yield f"GresUsed={similar.gres_used() or 'gpu:0'}"
    yield f"NodeAddr={name} NodeHostName={name} Version={RELEASE}"
    yield f"OS=Linux {KERNEL_RELEASE} #1 SMP "
    yield (
        f"RealMemory={group.memory} AllocMem={status.memory} FreeMem={free} "
        f"Sockets={group.sockets} Boards={group.boards}"
    )
    state = "+".join([similar.base(), *similar.flags()])
    yield (
        f"State={state} ThreadsPerCore={group.threads_per_core} "
        f"TmpDisk={group.tmp_disk} Weight={group.weight} "
        f"Owner={_owner(view, similar)} MCS_label=N/A"
    )
    if partitions := partitions_of(view, similar.nodes[0]):
        yield f"Partitions={','.join(partitions)} "
    yield f"BootTime={booted} SlurmdStartTime={booted}"
    last_busy = view.now if similar.busy else idle_since or view.controller.started_at
    idle = view.spec.settings.power.suspend_time if group.state == "cloud" else None
    patience = "INFINITE" if idle is None else idle // SECOND
    yield f"LastBusyTime={view.date(last_busy)} ResumeAfterTime=None SuspendTime={patience}"
    yield f"CfgTRES={tres_text(node_tres(group))}"
    yield f"AllocTRES={tres_text(node_tres(group, status))}"
    yield "CurrentWatts=0 AveWatts=0"
    if condition.reason:
        when = view.date(condition.reason_at)
        yield f"Reason={condition.reason} [{reason_user(similar)}@{when}]"
    if reservation := similar.reservation(view):
        yield f"ReservationName={reservation}"


def show_partitions(view: View, name: str | None) -> int:
    shown = [
        partition
        for partition in view.spec.partitions
        if (partition.name == name if name else "all" in view.args or not partition.hidden)
    ]
    if view.dumps:
        return dump_partitions(view, shown)
    for partition in shown:
        print_record(view, list(_partition_lines(view, partition)))
    return 0 if shown else _not_found(view, "Partition", name)


def _access(kind: str, allowed: tuple[str, ...], denied: tuple[str, ...]) -> str:
    if denied and not allowed:
        return f"Deny{kind}={','.join(denied)}"
    return f"Allow{kind}={','.join(allowed) or 'ALL'}"


def _memory(stem: str, per_cpu: int | None, per_node: int | None) -> str:
    return f"{stem}PerCPU={per_cpu}" if per_cpu else f"{stem}PerNode={per_node or 'UNLIMITED'}"


def _partition_lines(view: View, part: Partition) -> Iterator[str]:
    def yes(flag: bool) -> str:
        return "YES" if flag else "NO"

    nodes = view.controller.nodes.partitions[part.name]
    tres = partition_tres(view, part)
    yield f"PartitionName={part.name}"
    yield (
        f"{_access('Groups', part.allow_groups, ())} "
        f"{_access('Accounts', part.allow_accounts, part.deny_accounts)} "
        f"{_access('Qos', part.allow_qos, part.deny_qos)}"
    )
    yield f"AllocNodes=ALL Default={yes(part.default)} QoS={part.qos or 'N/A'}"
    yield (
        f"DefaultTime={long_duration(part.default_time) if part.default_time else 'NONE'} "
        f"DisableRootJobs=NO Exclusive={'NODE' if part.exclusive else 'NO'} "
        f"GraceTime={part.grace_time // SECOND} Hidden={yes(part.hidden)}"
    )
    yield (
        f"MaxNodes={'UNLIMITED' if part.max_nodes is None else part.max_nodes} "
        f"MaxTime={long_duration(part.max_time)} MinNodes={part.min_nodes} "
        f"LLN={yes(part.least_loaded)} MaxCPUsPerNode=UNLIMITED MaxCPUsPerSocket=UNLIMITED"
    )
    yield f"Nodes={view.hostlist(nodes) or NULL}"
    yield (
        f"PriorityJobFactor={part.priority_factor} PriorityTier={part.priority_tier} "
        f"RootOnly={yes(part.root_only)} ReqResv=NO "
        f"OverSubscribe={partition_sharing(part)}"
    )
    mode = preempt_mode_text(view.spec.settings.preemption, part.preempt_mode)
    yield f"OverTimeLimit=NONE PreemptMode={mode}"
    yield (
        f"State={part.state} TotalCPUs={tres['cpu']} TotalNodes={tres['node']} "
        "SelectTypeParameters=NONE"
    )
    for_gpus = {"DefCpuPerGPU": part.default_cpus_per_gpu}
    for_gpus["DefMemPerGPU"] = part.default_memory_per_gpu
    yield f"JobDefaults={','.join(f'{key}={n}' for key, n in for_gpus.items() if n) or NULL}"
    yield (
        f"{_memory('DefMem', part.default_memory_per_cpu, part.default_memory_per_node)} "
        f"{_memory('MaxMem', part.max_memory_per_cpu, part.max_memory_per_node)}"
    )
    yield f"TRES={tres_text(tres) or NULL}"
    if weights := part.billing_weights:
        yield f"TRESBillingWeights={','.join(f'{k}={v:g}' for k, v in weights.items())}"


def show_reservations(view: View, name: str | None) -> int:
    shown = [each for each in view.controller.reservations.values() if name in (None, each.name)]
    for reservation in shown:
        print_record(view, _reservation_lines(view, reservation.as_of(view.now)))
    return 0 if shown else _not_found(view, "Reservation", name)


def _reservation_lines(view: View, each: Reservation) -> list[str]:
    table, nodes = view.controller.nodes, view.controller.calendar.bookings[each.name].nodes
    cores = sum(
        g.sockets * g.cores_per_socket * nodesets.count(n) for g, n in table.by_group(nodes)
    )
    implied = ["SPEC_NODES", *["ALL_NODES"] * (each.nodes == "ALL")] * (not each.partition)
    flags = [flag for flag in RESERVATION_FLAGS if flag in (*each.flags, *implied)]
    return [
        f"ReservationName={each.name} StartTime={view.date(each.start)} "
        f"EndTime={view.date(each.end)} Duration={long_duration(each.end - each.start)}",
        f"Nodes={view.hostlist(nodes)} NodeCnt={nodesets.count(nodes)} CoreCnt={cores} "
        f"Features={each.features or NULL} PartitionName={each.partition or NULL} "
        f"Flags={','.join(flags)}",
        f"TRES=cpu={table.cpus(nodes)}",
        f"AllowedPartitions={NULL} QOS={NULL}",
        f"Users={','.join(each.users) or NULL} Groups={','.join(each.groups) or NULL} "
        f"Accounts={','.join(each.accounts) or NULL} Licenses={NULL} "
        f"State={reservation_state(view, each)} BurstBuffer={NULL}",
        f"MaxStartDelay={NULL}",
        *[f"Comment={each.comment}"] * bool(each.comment),
    ]


def show_licenses(view: View, name: str | None) -> int:
    if not view.spec.licenses:
        view.proc.print("No licenses configured in Slurm.")
    used: Counter[str] = Counter()
    for job in view.controller.jobs_on(view.controller.nodes.all):
        used.update(dict(job.request.licenses))
    between = " " if "oneliner" in view.args else "\n    "
    for each, total in sorted(view.spec.licenses.items()):
        if name in (None, each):
            counts = f"Total={total} Used={used[each]} Free={total - used[each]}"
            view.proc.print(f"LicenseName={each}{between}{counts} Reserved=0 Remote=no")
    return 0
