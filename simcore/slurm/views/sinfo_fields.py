"""Every field of sinfo's --format and --Format."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Final

from simcore.cluster import hostlists, nodesets
from simcore.cluster.conf.keys import gres_text
from simcore.cluster.conf.writer import preempt_mode_text
from simcore.cluster.spec import NodeGroup, Partition, PartitionState
from simcore.slurm import RELEASE
from simcore.slurm.text.sharing import partition_sharing
from simcore.slurm.text.tables import Entries, Field, fixed
from simcore.slurm.text.times import short_duration
from simcore.slurm.views.nodes import SimilarNodes
from simcore.slurm.views.squeue_fields import NEVER
from simcore.slurm.views.view import NULL, View


class NodeRow:
    """The nodes on one line. Only a partition with no nodes to show has no `parts`."""

    __slots__ = ("partition", "parts", "place", "view")

    def __init__(self, view: View, place: int, parts: list[SimilarNodes]) -> None:
        self.view = view
        self.place = place
        self.partition: Partition = view.spec.partitions[place]
        self.parts = parts

    def nodelist(self) -> str:
        parts = self.parts
        nodes = parts[0].nodes if len(parts) == 1 else nodesets.join(part.nodes for part in parts)
        return self.view.hostlist(nodes)

    def name_order(self) -> tuple[str, int, int]:
        names = self.view.controller.nodes.names
        return hostlists.sort_key(names[min(p.nodes[0] for p in self.parts)] if self.parts else "")

    def state_order(self) -> int:
        return self.parts[0].state_number() if self.parts else 0

    def total(self, each: Callable[[SimilarNodes], int]) -> int:
        return sum(each(part) * nodesets.count(part.nodes) for part in self.parts)

    def node_counts(self) -> tuple[int, int, int, int]:
        busy = self.total(lambda part: part.busy)
        idle = self.total(lambda part: part.usable and not part.busy)
        count = self.total(lambda _: 1)
        return busy, idle, count - busy - idle, count

    def cpu_counts(self) -> tuple[int, int, int, int]:
        allocated = self.total(lambda part: part.cpu_counts()[0])
        idle = self.total(lambda part: part.cpu_counts()[1])
        count = self.total(lambda part: part.group.cpus)
        return allocated, idle, count - allocated - idle, count


def _of_partition(
    title: str,
    value: Callable[[Partition], object],
    order: Callable[[Partition], Any] | None = None,
) -> Field[NodeRow]:
    return Field(title, lambda r: value(r.partition), order=lambda r: (order or value)(r.partition))


def _of_nodes(title: str, value: Callable[[SimilarNodes], object], absent: str) -> Field[NodeRow]:
    return Field(title, lambda r: (r.parts and str(value(r.parts[0]))) or absent)


def _state(title: str, value: Callable[[SimilarNodes], str]) -> Field[NodeRow]:
    return Field(
        title, lambda r: value(r.parts[0]) if r.parts else "n/a", order=NodeRow.state_order
    )


def _least(title: str, value: Callable[[NodeGroup], int]) -> Field[NodeRow]:
    """The smallest value, with a + if some nodes have more."""

    def values(row: NodeRow) -> set[int]:
        return {value(part.group) for part in row.parts} or {0}

    def show(row: NodeRow) -> str:
        found = values(row)
        return f"{min(found)}{'+' * (len(found) > 1)}"

    return Field(title, show, order=lambda row: min(values(row)))


def _range(title: str, values: Callable[[SimilarNodes, View], list[str]]) -> Field[NodeRow]:
    def number(text: str) -> float:
        return NEVER if text == "N/A" else float(text)

    def ends(row: NodeRow) -> list[str]:
        texts = {text for part in row.parts for text in values(part, row.view)}
        found = sorted(texts or {"N/A"}, key=number)
        return found[:1] + found[1:][-1:]

    return Field(title, lambda row: "-".join(ends(row)), order=lambda row: number(ends(row)[0]))


def _counts(title: str, counts: Callable[[NodeRow], tuple[int, ...]]) -> Field[NodeRow]:
    return Field(title, lambda row: "/".join(map(str, counts(row))), order=counts)


def _why(title: str, value: Callable[[View, SimilarNodes], str]) -> Field[NodeRow]:
    def show(row: NodeRow) -> str:
        explained = row.parts and row.parts[0].status.condition.reason
        return value(row.view, row.parts[0]) if explained else "Unknown"

    return Field(title, show)


def _names(title: str) -> Field[NodeRow]:
    return Field(title, NodeRow.nodelist, order=NodeRow.name_order, whole_title=True)


def _cut_keeping_star(text: str, width: int) -> str:
    return f"{text[:-1][: abs(width) - 1]}*" if text.endswith("*") else text[: abs(width)]


def reason_user(similar: SimilarNodes) -> str:
    return similar.status.condition.reason_by or "slurm"


def _availability(partition: Partition) -> str:
    return "inact" if partition.state is PartitionState.INACTIVE else partition.state.lower()


def _job_size(partition: Partition) -> str:
    least, most = max(partition.min_nodes, 1), partition.max_nodes
    return str(least) if least == most else f"{least}-{'infinite' if most is None else most}"


_SOCKETS = _least("SOCKETS", lambda group: group.sockets)
_CORES = _least("CORES", lambda group: group.cores_per_socket)
_THREADS = _least("THREADS", lambda group: group.threads_per_core)

# Nodes that differ in one of these go on separate lines.
DIVIDING: Final[Entries[NodeRow]] = {
    "a available": _of_partition("AVAIL", _availability),
    "b features_act": _of_nodes("ACTIVE_FEATURES", lambda a: ",".join(a.group.features), NULL),
    "B maxcpuspernode": fixed("MAX_CPUS_PER_NODE", "UNLIMITED"),
    "E reason": _of_nodes("REASON", lambda a: a.status.condition.reason, "none"),
    "f features": _of_nodes("AVAIL_FEATURES", lambda a: ",".join(a.group.features), NULL),
    "g groups": _of_partition("GROUPS", lambda p: ",".join(p.allow_groups) or "all"),
    "G gres": _of_nodes("GRES", lambda a: gres_text(a.group.gres), NULL),
    "h oversubscribe share": _of_partition("OVERSUBSCRIBE", partition_sharing),
    "H timestamp": _why("TIMESTAMP", lambda view, a: view.date(a.status.condition.reason_at)),
    "i reservation": Field(
        "RESERVATION", lambda r: r.parts[0].reservation(r.view) if r.parts else ""
    ),
    "I priorityjobfactor": _of_partition("PRIO_JOB_FACTOR", lambda p: p.priority_factor),
    "l time": _of_partition(
        "TIMELIMIT",
        lambda p: short_duration(p.max_time) if p.max_time else "infinite",
        lambda p: p.max_time or NEVER,
    ),
    "L defaulttime": _of_partition(
        "DEFAULTTIME",
        lambda p: short_duration(p.default_time) if p.default_time else "n/a",
        lambda p: p.default_time or NEVER,
    ),
    "M preemptmode": Field(
        "PREEMPT_MODE",
        lambda r: preempt_mode_text(r.view.spec.settings.preemption, r.partition.preempt_mode),
    ),
    "p prioritytier priority": _of_partition("PRIO_TIER", lambda p: p.priority_tier),
    "P partition": replace(
        _of_partition("PARTITION", lambda p: p.name + "*" * p.default, lambda p: p.name),
        cut=_cut_keeping_star,
    ),
    "r root": _of_partition("ROOT", lambda p: "yes" if p.root_only else "no"),
    "R partitionname": _of_partition("PARTITION", lambda p: p.name),
    "s size": _of_partition("JOB_SIZE", _job_size, lambda p: (p.max_nodes or NEVER, p.min_nodes)),
    "S allocnodes": fixed("ALLOCNODES", "all"),
    "t statecompact": _state("STATE", lambda a: a.state(short=True)),
    "T statelong": _state("STATE", SimilarNodes.state),
    "u user": _why("USER", lambda _, a: reason_user(a)),
    "U userlong": _why("USER", lambda view, a: f"{reason_user(a)}({view.uid(reason_user(a))})"),
    "v version": fixed("VERSION", RELEASE),
    "V cluster": fixed("CLUSTER", "N/A"),
    "allocmem": _of_nodes("ALLOCMEM", lambda a: a.status.memory, "0"),
    "comment": fixed("COMMENT", NULL),
    "extra": fixed("EXTRA", NULL),
    "gresused": _of_nodes("GRES_USED", SimilarNodes.gres_used, "gpu:0"),
    "port": fixed("PORT", 6818),
    "statecomplete": _state("STATECOMPLETE", lambda a: "+".join(a.states()).lower()),
}
# These divide lines only with --exact.
SIZES: Final[Entries[NodeRow]] = {
    "c cpus": _least("CPUS", lambda group: group.cpus),
    "d disk": _least("TMP_DISK", lambda group: group.tmp_disk),
    "e freemem": _range("FREE_MEM", SimilarNodes.free_memory),
    "m memory": _least("MEMORY", lambda group: group.memory),
    "O cpusload": _range("CPU_LOAD", SimilarNodes.loads),
    "w weight": _least("WEIGHT", lambda group: group.weight),
    "X sockets": _SOCKETS,
    "Y cores": _CORES,
    "Z threads": _THREADS,
    "z socketcorethread": Field(
        "S:C:T", lambda r: ":".join(str(part.value(r)) for part in (_SOCKETS, _CORES, _THREADS))
    ),
}
# Either of these gives each node a line of its own.
HOSTS: Final[Entries[NodeRow]] = {
    "n nodehost": _names("HOSTNAMES"),
    "o nodeaddr": _names("NODE_ADDR"),
}
NODE_FIELDS: Final[Entries[NodeRow]] = {
    **DIVIDING,
    **SIZES,
    **HOSTS,
    "A nodeai": _counts("NODES(A/I)", lambda r: r.node_counts()[:2]),
    "C cpusstate": _counts("CPUS(A/I/O/T)", NodeRow.cpu_counts),
    "D nodes": Field("NODES", lambda r: r.total(lambda _: 1)),
    "F nodeaiot": _counts("NODES(A/I/O/T)", NodeRow.node_counts),
    "N nodelist": _names("NODELIST"),
}
