"""What each node is doing now, as `sinfo` shows it."""

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import partial
from itertools import chain
from typing import TypeAlias

from msgspec.structs import replace
from mypy_extensions import mypyc_attr

from simcore.cluster import nodesets
from simcore.cluster.nodesets import NodeSet
from simcore.cluster.spec import NodeGroup
from simcore.cluster.states import NodeStatus
from simcore.engine.allocator import Allocator
from simcore.engine.fleet import Fleet
from simcore.engine.planner import Planner
from simcore.engine.site import Site
from simcore.scheduling.rooms import whole_slice
from simcore.scheduling.tres import slices

NodeClass: TypeAlias = tuple[NodeGroup, NodeStatus, NodeSet]


@mypyc_attr(serializable=True)
class NodeStatuses:
    def __init__(self, site: Site, allocator: Allocator, fleet: Fleet, planner: Planner) -> None:
        self._site, self._clock = site, site.clock
        self._allocator, self._fleet, self._planner = allocator, fleet, planner

    def node_statuses(self, nodes: NodeSet | None = None) -> list[NodeClass]:
        """The nodes, gathered by group and status, in the order of their first members."""
        nodes = self._site.nodes.all if nodes is None else nodes
        classes = self._usage_classes(nodes)
        marks: list[tuple[NodeSet, dict[str, object]]] = [
            (self._planner.kept_idle(nodes), {"planned": True})
        ]
        marks += [(held, {"condition": each}) for each, held in self._fleet.conditions.items()]
        completing = [job.nodes for job in self._allocator.holding() if job.completing]
        marks.append((nodesets.of(chain(*map(nodesets.members, completing))), {"completing": True}))
        for booking in self._site.calendar.overlapping(self._clock.now, self._clock.now + 1):
            maintenance = "MAINT" in map(str.upper, booking.reservation.flags)
            marks.append((booking.nodes, {"maintenance" if maintenance else "reserved": True}))
        for marked, changes in marks:
            classes = _changed(classes, marked, partial(replace, **changes))
        kept: Counter[int] = Counter()  # the memory of suspended jobs, by node
        for job in self._site.suspended.values():
            kept.update({part.node: part.memory for part in slices(job, self._site.nodes)})
        for memory in set(kept.values()) if self._site.settings.track_memory else ():
            marked = nodesets.of([node for node in kept if kept[node] == memory])
            classes = _changed(classes, marked, partial(_with_memory, memory))
        return sorted(classes, key=lambda each: each[2])

    def _usage_classes(self, nodes: NodeSet) -> list[NodeClass]:
        table, pool = self._site.nodes, self._site.pool
        classes: dict[tuple[NodeGroup, NodeStatus], list[NodeSet]] = defaultdict(list)
        for group, part in table.by_group(nodesets.intersect(pool.unused(), nodes)):
            classes[group, NodeStatus()].append(part)
        for node, room in pool.rooms.items():
            if nodesets.contains(nodes, node):
                group = room.group
                pairs = zip(group.gres, room.gres, strict=True)
                gres = tuple(each.count - nodesets.count(free) for each, free in pairs)
                used = _in_use(group.cpus - room.cpus, group.memory - room.memory, gres)
                classes[group, used].append((node, node + 1))
        alike = defaultdict(list)
        for _, _, job in self._allocator.running:
            if not job.slices:
                alike[job.demand].append(job.nodes)
        for demand, parts in alike.items():
            for group, part in table.by_group(nodesets.intersect(nodesets.join(parts), nodes)):
                held = whole_slice(demand, group)
                used = _in_use(held.cpus, held.memory, tuple(map(nodesets.count, held.gres)))
                classes[group, used].append(part)
        return [(*key, nodesets.join(parts)) for key, parts in classes.items()]


def _changed(
    classes: list[NodeClass], marked: NodeSet, change: Callable[[NodeStatus], NodeStatus]
) -> list[NodeClass]:
    if not marked:
        return classes
    return [
        (group, change(status) if hit else status, part)
        for group, status, members in classes
        for hit, split in ((True, nodesets.intersect), (False, nodesets.subtract))
        if (part := split(members, marked))
    ]


def _with_memory(memory: int, status: NodeStatus) -> NodeStatus:
    return replace(status, memory=status.memory + memory)


def _in_use(cpus: int, memory: int, gres: tuple[int, ...]) -> NodeStatus:
    return NodeStatus(cpus=cpus, memory=memory, gres=gres if any(gres) else ())
