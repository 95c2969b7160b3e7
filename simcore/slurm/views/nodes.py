"""What the commands say of nodes."""

from collections import Counter
from collections.abc import Iterator
from typing import Final, NamedTuple

from msgspec.structs import replace

from simcore.cluster import nodesets
from simcore.cluster.conf.keys import gres_text
from simcore.cluster.nodesets import NodeSet
from simcore.cluster.spec import NodeGroup, Partition
from simcore.cluster.states import NodeStatus, Power
from simcore.scheduling.tres import billing
from simcore.shell.fs.hosts import HostFacts, memory_kb
from simcore.slurm.views.view import View

# Slurm sorts states by their numbers in its public header, where each flag is a bit.
_STATE_NUMBERS: Final = {
    "DOWN": 1, "IDLE": 2, "ALLOCATED": 3, "MIXED": 5, "FUTURE": 6, "RESERVED": 0x20,
    "CLOUD": 0x80, "DRAIN": 0x200, "COMPLETING": 0x400, "NOT_RESPONDING": 0x800,
    "POWERED_DOWN": 0x1000, "POWERING_UP": 0x4000, "MAINTENANCE": 0x8000,
    "POWERING_DOWN": 0x40000, "PLANNED": 0x200000,
}  # fmt: skip
_SUFFIXES = {
    "MAINTENANCE": "$",
    "POWERING_UP": "#",
    "POWERING_DOWN": "%",
    "POWERED_DOWN": "~",
    "NOT_RESPONDING": "*",
}
_SHORT = {
    "allocated": "alloc", "completing": "comp", "drained": "drain", "draining": "drng",
    "future": "futr", "mixed": "mix", "planned": "plnd", "reserved": "resv",
}  # fmt: skip
_FUEL_TO_MEASURE = 60


class SimilarNodes(NamedTuple):
    """Nodes of one kind, in one state."""

    group: NodeGroup
    status: NodeStatus
    nodes: NodeSet

    def each(self) -> Iterator["SimilarNodes"]:
        for node in nodesets.members(self.nodes):
            yield SimilarNodes(self.group, self.status, (node, node + 1))

    @property
    def busy(self) -> bool:
        return bool(self.status.cpus or self.status.memory or self.status.completing)

    @property
    def usable(self) -> bool:
        return not (self.status.condition.down or self.status.condition.drain)

    def base(self) -> str:
        if self.status.condition.future:
            return "FUTURE"
        if self.status.condition.down:
            return "DOWN"
        if not (self.status.cpus or self.status.memory):  # a suspended job keeps its memory
            return "IDLE"
        return "MIXED" if self.status.cpus < self.group.cpus else "ALLOCATED"

    def flags(self) -> list[str]:
        status, condition = self.status, self.status.condition
        flags = {
            "CLOUD": self.group.state == "cloud",
            "COMPLETING": status.completing,
            "DRAIN": condition.drain,
            "MAINTENANCE": status.maintenance,
            "POWERED_DOWN": condition.power is Power.OFF,
            "NOT_RESPONDING": condition.not_responding or condition.power is Power.BOOTING,
            "POWERING_DOWN": condition.power is Power.STOPPING,
            "POWERING_UP": condition.power is Power.BOOTING,
            "RESERVED": status.reserved or status.maintenance,
            "PLANNED": status.planned,
        }
        return [name for name, raised in flags.items() if raised]

    def states(self) -> list[str]:
        """The state and its flags as sinfo has them: a draining node has no idle CPUs."""
        base = self.base()
        return ["ALLOCATED" if base == "MIXED" and not self.usable else base, *self.flags()]

    def state_number(self) -> int:
        return sum(_STATE_NUMBERS[name] for name in self.states())

    def state(self, *, short: bool = False) -> str:
        """One word, such as `draining` or `idle~`."""
        base, *flags = self.states()
        word = base.lower()
        suffix = next((mark for flag, mark in _SUFFIXES.items() if flag in flags), "")
        if "DRAIN" in flags:
            word = "draining" if self.busy else "drained"
        elif base == "IDLE" and "MAINTENANCE" in flags:
            word, suffix = "maint", "*" * ("NOT_RESPONDING" in flags)
        elif "COMPLETING" in flags and base != "DOWN":
            word, suffix = (word, suffix or "+") if base == "ALLOCATED" else ("completing", suffix)
        elif base == "IDLE" and not suffix:
            word = next((f.lower() for f in ("RESERVED", "PLANNED") if f in flags), word)
        elif base == "MIXED" and "PLANNED" in flags:
            suffix = suffix or "-"
        return (_SHORT.get(word, word) if short else word) + suffix

    def cpu_counts(self) -> tuple[int, int, int]:
        """The allocated, idle and other CPUs of each node."""
        rest = self.group.cpus - self.status.cpus
        return (self.status.cpus, rest, 0) if self.usable else (self.status.cpus, 0, rest)

    @property
    def reporting(self) -> bool:
        condition = self.status.condition
        return condition.power is Power.ON and not condition.not_responding

    def measured(self, view: View) -> list[HostFacts]:
        """What the nodes report of themselves. Idle ones are all alike, so one stands for them."""
        nodes = nodesets.members(self.nodes) if self.status.cpus else self.nodes[:1]
        view.proc.charge(nodesets.count(self.nodes) * _FUEL_TO_MEASURE if self.status.cpus else 0)
        hosts, names = view.proc.kernel.fs.hosts, view.controller.nodes.names
        return [hosts.facts(names[node]) for node in nodes] if self.reporting else []

    def loads(self, view: View) -> list[str]:
        return [f"{facts.load:.2f}" for facts in self.measured(view)] or ["N/A"]

    def free_memory(self, view: View) -> list[str]:
        """In megabytes, as `free` shows it there."""
        return [str(memory_kb(facts)["MemFree"] // 1024) for facts in self.measured(view)] or [
            "N/A"
        ]

    def reservation(self, view: View) -> str:
        """The name of the reservation that holds the first of them now."""
        for booking in view.controller.calendar.overlapping(view.now, view.now + 1):
            if nodesets.contains(booking.nodes, self.nodes[0]):
                return booking.reservation.name
        return ""

    def gres_used(self) -> str:
        used = self.status.gres or (0,) * len(self.group.gres)
        return gres_text(replace(g, count=n) for g, n in zip(self.group.gres, used, strict=True))


def node_tres(group: NodeGroup, status: NodeStatus | None = None) -> dict[str, int]:
    """What each node of a group has or, with its `status`, what is in use."""
    if status:
        tres, counts = {"cpu": status.cpus, "mem": status.memory}, status.gres
    else:
        tres = {"cpu": group.cpus, "mem": group.memory, "billing": group.cpus}
        counts = tuple(gres.count for gres in group.gres)
    for gres, count in zip(group.gres, counts, strict=False):
        tres[f"gres/{gres.name}"] = tres.get(f"gres/{gres.name}", 0) + count
    return tres


def visible_nodes(
    view: View, *, future: bool = False, powered_off: bool = False
) -> list[SimilarNodes]:
    """In the order of their numbers. Cloud nodes that are off show only with PrivateData=cloud."""
    cloud = powered_off or view.enabled("PrivateData", "cloud")
    found = [
        SimilarNodes(group, status, nodes)
        for group, status, nodes in view.controller.node_statuses()
        if nodes
        and (future or not status.condition.future)
        and (cloud or group.state != "cloud" or status.condition.power is not Power.OFF)
    ]
    return sorted(found, key=lambda similar: similar.nodes[0])


def partitions_of(view: View, node: int) -> list[str]:
    members = view.controller.nodes.partitions
    return [name for name, nodes in members.items() if nodesets.contains(nodes, node)]


def partition_tres(view: View, partition: Partition) -> dict[str, int]:
    nodes = view.controller.nodes.partitions[partition.name]
    total = Counter(node=nodesets.count(nodes), cpu=0)
    for group, part in view.controller.nodes.by_group(nodes):
        total.update({name: n * nodesets.count(part) for name, n in node_tres(group).items()})
    return {**total, "billing": billing(total, partition)}
