"""Which nodes, and parts of nodes, are free."""

from bisect import bisect_left, insort
from collections.abc import Iterator

from mypy_extensions import mypyc_attr

from simcore.cluster import nodesets
from simcore.cluster.allocations import Demand, Slice
from simcore.cluster.jobs import Job
from simcore.cluster.nodes import NodeTable
from simcore.cluster.nodesets import Edges, NodeSet
from simcore.scheduling.placement import Placement, on_one_node, place
from simcore.scheduling.rooms import Room, capacity, empty_room
from simcore.scheduling.vacancies import Vacancies


@mypyc_attr(serializable=True)
class Pool:
    def __init__(self, table: NodeTable, *, best_fit: bool) -> None:
        self.table = table
        self.idle = list(table.all)  # in service and unused
        self.rooms: dict[int, Room] = {}  # nodes that jobs hold slices of
        self.free_cpus = table.cpus(table.all)  # on nodes in service
        self.out: NodeSet = ()  # out of service
        self.tiers: list[NodeSet] = []  # ever wider sets of nodes to try first
        self._vacancies: dict[frozenset[str], Vacancies] = {}
        self._best_fit = best_fit
        self._idle_out: NodeSet = ()
        # Nodes with CPUs left, by how many and by roughly how much memory.
        self._open: dict[tuple[int, int], list[int]] = {}

    def vacancies(self, without: frozenset[str]) -> Vacancies:
        """Kept here for the next plan that overlooks those ranks of jobs."""
        if without not in self._vacancies:
            self._vacancies[without] = Vacancies(self.table)
        return self._vacancies[without]

    def claim(self, demand: Demand, within: NodeSet | None = None) -> Placement | None:
        """Find a place for the job and take it."""
        if demand.anywhere and within is None and not (self._best_fit or self.tiers):
            if nodes := nodesets.take_first(self.idle, demand.nodes):
                self.free_cpus -= demand.size
                return nodes, ()
            return None
        if found := self.find(demand, within):
            self.take(*found)
        return found

    def find(self, demand: Demand, within: NodeSet | None = None) -> Placement | None:
        """Where the job could start now."""
        if demand.size > self.free_cpus:
            return None
        allowed = demand.eligible
        if within is not None:
            allowed = nodesets.intersect(allowed, within)
        for tier in () if demand.grows else self.tiers:
            if found := self._find(demand, nodesets.intersect(allowed, tier)):
                return found
        return self._find(demand, allowed)

    def _find(self, demand: Demand, allowed: NodeSet) -> Placement | None:
        if not allowed:
            return None
        idle = self.idle if allowed == self.table.all else nodesets.intersect(self.idle, allowed)
        if demand.interchangeable and (demand.first_fit or not (self._best_fit or demand.aligned)):
            nodes = nodesets.first(idle, demand.nodes)
            return (nodes, ()) if nodesets.count(nodes) == demand.nodes else None
        if demand.first_fit:
            return self._first_fit(demand, idle, allowed)
        return place(demand, self.table, idle, self.open_rooms(demand, allowed))

    def _first_fit(self, demand: Demand, idle: Edges, allowed: NodeSet) -> Placement | None:
        lowest, first, tasks = allowed[0], allowed[-1], max(1, demand.tasks)
        found: Room | None = None
        for group, nodes in self.table.by_group(idle) if idle else []:
            if nodes[0] < first and capacity(demand, room := empty_room(group))[0] >= tasks:
                first, found = nodes[0], room
        for key in self._keys_with_room(demand, 1 if demand.overcommit else tasks):
            for node in self._open[key]:
                if node >= first:
                    break
                if node < lowest or not nodesets.contains(allowed, node):
                    continue
                if capacity(demand, room := self.rooms[node])[0] >= tasks:
                    first, found = node, room
        return on_one_node(demand, first, found) if found else None

    def _keys_with_room(self, demand: Demand, tasks: int) -> list[tuple[int, int]]:
        if demand.whole:
            return []
        cpus = max(tasks * demand.cpus_per_task, demand.min_cpus_per_node)
        memory = demand.memory_per_node or cpus * (demand.memory_per_cpu or 0)
        bits = memory.bit_length() if demand.counts_memory else 0
        return [key for key in self._open if key[0] >= cpus and key[1] >= bits]

    def open_rooms(self, demand: Demand, allowed: Edges) -> Iterator[tuple[int, Room]]:
        """Partly used nodes that may have room for the job, the fullest first."""
        lowest, end = (allowed[0], allowed[-1]) if allowed else (0, 0)
        for key in sorted(self._keys_with_room(demand, 1)):
            for node in self._open[key]:
                if lowest <= node < end and nodesets.contains(allowed, node):
                    yield node, self.rooms[node]

    def take(self, nodes: NodeSet, slices: tuple[Slice, ...]) -> None:
        if not slices:
            self.free_cpus -= self.table.cpus(nodes)
            nodesets.toggle(self.idle, nodes)
        for part in slices:
            self.free_cpus -= part.cpus
            room = self._close(part.node)
            if room is None:
                room = empty_room(self.table.group(part.node))
                nodesets.toggle(self.idle, (part.node, part.node + 1))
            self._keep(part.node, room.without(part))

    def copy(self) -> "Pool":
        other = Pool(self.table, best_fit=self._best_fit)
        other.idle, other.rooms, other.free_cpus = self.idle[:], self.rooms.copy(), self.free_cpus
        other.out, other.tiers, other._idle_out = self.out, self.tiers, self._idle_out
        other._open = {key: nodes.copy() for key, nodes in self._open.items()}
        return other

    def is_free_for(self, job: Job) -> bool:
        """Whether nobody has taken what the job gave back."""
        used = nodesets.subtract(job.nodes, self.unused())
        for part in job.slices:
            if (room := self.rooms.get(part.node)) and room.has(part):
                used = nodesets.subtract(used, (part.node, part.node + 1))
        return not used

    def take_back(self, job: Job) -> None:
        """Undo `give`, even on nodes that are out of service."""
        out = self.out
        drained = bool(out and nodesets.intersect(job.nodes, out))
        if drained:
            self.set_out(nodesets.subtract(out, job.nodes))
        self.take(job.nodes, job.slices)
        if drained:
            self.set_out(out)

    def give(self, job: Job) -> None:
        nodes = job.nodes
        if job.slices:
            emptied = []
            for part in job.slices:
                room = self._close(part.node)
                assert room is not None
                room = room.with_back(part)
                if room.empty:
                    emptied.append(part.node)
                else:
                    self._keep(part.node, room)
            nodes = nodesets.of(emptied)
        if self.out:
            self.free_cpus += self.returning(job)
            self._idle_out = nodesets.union(self._idle_out, nodesets.intersect(nodes, self.out))
            nodes = nodesets.subtract(nodes, self.out)
        else:
            self.free_cpus += job.cpus
        nodesets.toggle(self.idle, nodes)

    def returning(self, job: Job) -> int:
        """The CPUs that become free when a running job ends."""
        lost = self.out and nodesets.intersect(job.nodes, self.out)
        if not lost:
            return job.cpus
        if job.slices:
            return sum(part.cpus for part in job.slices if not nodesets.contains(lost, part.node))
        return job.cpus - self.table.cpus(lost)

    def unused(self) -> NodeSet:
        """Nodes without a job, in service or not."""
        return nodesets.join((self.idle, self._idle_out))

    def set_out(self, out: NodeSet) -> None:
        unused = self.unused()
        changed = nodesets.join((self.out, out))
        rooms = {n: room for n in nodesets.members(changed) if (room := self._close(n))}
        self.out = out
        for node, room in rooms.items():
            self._keep(node, room)
        self.idle[:] = nodesets.subtract(unused, out)
        self._idle_out = nodesets.intersect(unused, out)
        self.free_cpus = self.table.cpus(self.idle) + sum(
            cpus * len(nodes) for (cpus, _), nodes in self._open.items()
        )

    def _keep(self, node: int, room: Room) -> None:
        self.rooms[node] = room
        if key := self._key(node, room):
            insort(self._open.setdefault(key, []), node)

    def _close(self, node: int) -> Room | None:
        room = self.rooms.pop(node, None)
        if room and (key := self._key(node, room)):
            nodes = self._open[key]
            del nodes[bisect_left(nodes, node)]
            if not nodes:
                del self._open[key]
        return room

    def _key(self, node: int, room: Room) -> tuple[int, int] | None:
        if not room.cpus or (self.out and nodesets.contains(self.out, node)):
            return None
        return room.cpus, max(0, room.memory).bit_length()
