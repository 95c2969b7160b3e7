"""Which nodes have room for a job as running jobs reach their limits.

This is only a cache of the running jobs. It outlives a plan, since few of them change between two.
Node sets are bit masks here: planning intersects them far more often than it makes them.
"""

from functools import lru_cache
from typing import Any, Final, TypeAlias

from mypy_extensions import mypyc_attr

from simcore.cluster import nodesets
from simcore.cluster.allocations import Demand, Slice
from simcore.cluster.jobs import Job
from simcore.cluster.nodes import NodeTable
from simcore.cluster.nodesets import NodeSet
from simcore.scheduling.rooms import Room, capacity, empty_room
from simcore.units import Millis

Mask: TypeAlias = Any
"""An int. Compiled code would try at each step to fit one into a machine word."""

_MOST_KINDS: Final = 256
_MOST_ENTRIES: Final = 100_000


@lru_cache(maxsize=8192)
def mask_of(nodes: NodeSet) -> Mask:
    return sum([(1 << high) - (1 << low) for low, high in nodesets.ranges(nodes)])


def nodes_of(mask: Mask) -> NodeSet:
    if not mask:
        return ()
    digits, edges, index = bin(mask ^ mask << 1), [], 0
    end = len(digits)
    while (index := digits.find("1", index + 1)) > 0:
        edges.append(end - 1 - index)
    edges.reverse()
    return tuple(edges)


class Ending:
    """A place in the order in which jobs end: by time, then by id."""

    def __init__(self, due: Millis, job_id: int, nodes: NodeSet, slices: tuple[Slice, ...]) -> None:
        self.due = due
        self.id = job_id
        self.nodes = nodes
        self.slices = slices
        self.mask: Mask = mask_of(nodes) if nodes else 0
        self.only_node = nodes[0] if nodes and nodes[-1] - nodes[0] == 1 else -1

    def precedes(self, other: "Ending") -> bool:
        return self.due < other.due or (self.due == other.due and self.id < other.id)


NOW: Final = Ending(-1, 0, (), ())
"""Before any job has ended."""


def _count_until(endings: list[Ending], last: Ending) -> int:
    low, high = 0, len(endings)
    while low < high:
        middle = (low + high) >> 1
        if last.precedes(endings[middle]):
            high = middle
        else:
            low = middle + 1
    return low


class _Stream:
    """Nodes that come free at endings, and then stay free."""

    def __init__(self, stride: int) -> None:
        self._endings: list[Ending] = []
        self._masks: list[Mask] = []
        self._stride = stride
        self._totals: list[Mask] = [0]  # of the first 0, `stride`, 2 * `stride` ... masks

    def add(self, ending: Ending, mask: Mask) -> None:
        index = _count_until(self._endings, ending)
        if index and self._endings[index - 1] is ending:
            self._masks[index - 1] |= mask
            self._forget(index - 1)
        else:
            self._endings.insert(index, ending)
            self._masks.insert(index, mask)
            self._forget(index)

    def remove(self, ending: Ending, mask: Mask) -> None:
        index = _count_until(self._endings, ending) - 1
        while self._endings[index] is not ending:  # one that took its place has the same order
            index -= 1
        self._masks[index] ^= mask
        if not self._masks[index]:
            self._endings.pop(index)
            self._masks.pop(index)
        self._forget(index)

    def _forget(self, index: int) -> None:
        if (kept := index // self._stride + 1) < len(self._totals):
            self._totals = self._totals[:kept]

    def last_on(self, nodes: Mask, last: Ending) -> Ending:
        """The last ending up to `last` that frees any of these nodes."""
        if nodes & self.after(last):
            for index in range(_count_until(self._endings, last) - 1, -1, -1):
                if self._masks[index] & nodes:
                    return self._endings[index]
        return NOW

    def after(self, last: Ending) -> Mask:
        count, stride = _count_until(self._endings, last), self._stride
        totals, masks = self._totals, self._masks
        known = min(count // stride, len(totals) - 1)
        nodes, index = totals[known], known * stride
        while index < count:
            nodes |= masks[index]
            index += 1
            if not index % stride:
                totals.append(nodes)
        return nodes


class _Node:
    """A node that jobs hold slices of."""

    def __init__(self, number: int, empty: Room) -> None:
        self.number = number
        self.mask: Mask = 1 << number
        self.endings: list[Ending] = []
        self.parts: list[Slice] = []
        self._empty = empty
        self._rooms: list[Room] = []

    def rooms(self) -> list[Room]:
        """What is free after none of its jobs, after one, and so on."""
        if not self._rooms:
            self._rooms.append(room := self._empty)
            for part in reversed(self.parts):
                self._rooms.append(room := room.without(part))
            self._rooms.reverse()
        return self._rooms

    def add(self, ending: Ending, part: Slice) -> None:
        index = _count_until(self.endings, ending)
        self.endings.insert(index, ending)
        self.parts.insert(index, part)
        self._rooms = []

    def remove(self, ending: Ending) -> None:
        self.parts.pop(index := self.endings.index(ending))
        self.endings.pop(index)
        self._rooms = []


class Openings:
    """When shared nodes have room for so many tasks of a job, or without a job are empty."""

    def __init__(self, table: NodeTable, demand: Demand | None, tasks: int, stride: int) -> None:
        self.seen = -1  # how many changes of nodes it has taken in
        self._demand, self._tasks = demand, tasks
        self._cpus = 0 if demand is None or demand.overcommit else tasks * demand.cpus_per_task
        self._memory = demand.memory_per_node if demand and demand.counts_memory else None
        self._stream = _Stream(stride)
        self._since: dict[int, Ending] = {}
        self.suited: Mask = 0  # the nodes that have room when they are empty
        for group, span in table.spans:
            if demand is None or self._fits(empty_room(group), demand):
                self.suited |= mask_of(span)

    def _fits(self, room: Room, demand: Demand) -> bool:
        if room.cpus < self._cpus or (self._memory and room.memory < self._memory):
            return False
        return capacity(demand, room)[0] >= self._tasks

    def _opening(self, node: _Node) -> Ending | None:
        if not node.endings:
            return None
        if (demand := self._demand) is None:
            return node.endings[-1]
        for index, room in enumerate(node.rooms()):
            if self._fits(room, demand):
                return node.endings[index - 1] if index else NOW
        return None

    def update(self, node: _Node) -> None:
        old, new = self._since.get(node.number), self._opening(node)
        if old is not new:
            if old:
                self._stream.remove(self._since.pop(node.number), node.mask)
            if new:
                self._stream.add(new, node.mask)
                self._since[node.number] = new

    def after(self, last: Ending) -> Mask:
        return self._stream.after(last)


@mypyc_attr(serializable=True)
class Vacancies:
    def __init__(self, table: NodeTable) -> None:
        self._table = table
        self._stride = 1 + table.count // 512  # a large cluster has large masks, so keeps fewer
        self._most_kinds = min(_MOST_KINDS, 8 + _MOST_ENTRIES // (table.count + 1))
        self.source: list[tuple[Millis, int, Job]] | None = None  # what it last followed
        self.endings: list[Ending] = []
        self._whole = _Stream(self._stride)  # of the jobs without slices
        self._emptied = Openings(table, None, 0, self._stride)
        self._kinds: dict[tuple[Demand, int], Openings] = {}
        self._nodes: dict[int, _Node] = {}
        self._changes: list[_Node] = []
        self._forgotten = 0  # changes before those

    def __reduce__(self) -> tuple[object, ...]:
        return Vacancies, (self._table,)

    def follow(self, running: list[tuple[Millis, int, Job]]) -> None:
        """Take in how these jobs differ from the last that it was given."""
        old, index = self.endings, 0
        self.source, self.endings = running, []
        if len(self._changes) > 16 * len(self._nodes):
            half = len(self._changes) // 2
            self._forgotten, self._changes = self._forgotten + half, self._changes[half:]
        for due, job_id, job in running:
            ending: Ending | None = None
            while index < len(old) and ending is None:
                known = old[index]
                if known.due > due or (known.due == due and known.id > job_id):
                    break
                index += 1
                same = known.due == due and known.id == job_id
                if same and known.nodes is job.nodes and known.slices is job.slices:
                    ending = known
                else:
                    self._leave(known)
            self.endings.append(ending or self._enter(Ending(due, job_id, job.nodes, job.slices)))
        for known in old[index:]:
            self._leave(known)

    def insert(self, index: int, ending: Ending) -> None:
        """Take in one job that has been put into `source` at that place."""
        self.endings.insert(index, self._enter(ending))

    def _enter(self, ending: Ending) -> Ending:
        if not ending.slices:
            self._whole.add(ending, ending.mask)
        for part in ending.slices:
            number = part.node
            if number not in self._nodes:
                self._nodes[number] = _Node(number, empty_room(self._table.group(number)))
            self._changes.append(node := self._nodes[number])
            node.add(ending, part)
        return ending

    def _leave(self, ending: Ending) -> None:
        if not ending.slices:
            self._whole.remove(ending, ending.mask)
        for part in ending.slices:
            self._changes.append(node := self._nodes[part.node])
            node.remove(ending)

    def emptied(self, last: Ending) -> Mask:
        """The nodes whose jobs have all ended by then."""
        return self._whole.after(last) | self._current(self._emptied).after(last)

    def openings(self, demand: Demand, tasks: int) -> Openings:
        """They hold until the next change of the running jobs."""
        found = self._kinds.get((demand, tasks))
        if found is None:
            if len(self._kinds) >= self._most_kinds:
                del self._kinds[min(self._kinds, key=lambda key: self._kinds[key].seen)]
            found = self._kinds[demand, tasks] = Openings(self._table, demand, tasks, self._stride)
        return self._current(found)

    def _current(self, openings: Openings) -> Openings:
        unseen = openings.seen - self._forgotten
        if unseen < 0 or len(self._changes) - unseen > len(self._nodes):
            for node in self._nodes.values():
                openings.update(node)
        else:
            for index in range(unseen, len(self._changes)):
                openings.update(self._changes[index])
        openings.seen = self._forgotten + len(self._changes)
        return openings

    def last_due_on(self, nodes: NodeSet, last: Ending) -> Millis:
        """When the last job on these nodes ends, of those up to `last`."""
        due, are_shared = NOW.due, bool(self._nodes)
        for index in range(0, len(nodes) if are_shared else 0, 2):
            for number in range(nodes[index], nodes[index + 1]):
                node = self._nodes.get(number)
                if node is None or not node.endings:
                    are_shared = False
                elif count := _count_until(node.endings, last):
                    due = max(due, node.endings[count - 1].due)
        return due if are_shared else max(due, self._whole.last_on(mask_of(nodes), last).due)

    def room(self, number: int, last: Ending) -> Room:
        node = self._nodes[number]
        return node.rooms()[_count_until(node.endings, last)]
