"""Choosing nodes for a job, as Slurm's cons_tres is seen to choose them.

It takes the smallest run of consecutive nodes that is enough, or else the largest and goes on.
Within a run it starts from the lowest node; a job that fits on one node takes the tightest.
Lighter nodes come before all that. For a job that asks for one node, see `Demand.first_fit`.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from operator import attrgetter
from typing import Final, TypeAlias

from simcore.cluster import nodesets
from simcore.cluster.allocations import Demand, Slice
from simcore.cluster.nodes import NodeTable
from simcore.cluster.nodesets import Edges, NodeSet
from simcore.scheduling.rooms import Room, capacity, carve, empty_room

Placement: TypeAlias = tuple[NodeSet, tuple[Slice, ...]]

SEARCH_WIDTH: Final = 32
"""How many idle ranges, and partly used nodes, are compared if so few hold the job."""


class _Span:
    """Consecutive nodes with the same room."""

    def __init__(self, first: int, end: int, tasks: int, gpus: int, room: Room) -> None:
        self.first = first
        self.end = end
        self.tasks = tasks
        self.gpus = gpus
        self.room = room


def place(
    demand: Demand,
    table: NodeTable,
    idle: Edges,
    rooms: Iterable[tuple[int, Room]],
    sliced: bool = True,
) -> Placement | None:
    """Fit a job on the given `idle` nodes and partly used `rooms`, all of them eligible."""
    if demand.interchangeable:
        nodes = whole_nodes(demand, table, idle)
        return (nodes, ()) if nodes else None
    partial = _usable(demand, rooms)
    spans = list(islice(partial, SEARCH_WIDTH))
    chosen = None
    if not (demand.grows or demand.least_loaded):
        chosen = _choose(demand, spans + _idle_spans(demand, table, idle[: 2 * SEARCH_WIDTH]))
        if chosen is None and len(spans) < SEARCH_WIDTH and len(idle) <= 2 * SEARCH_WIDTH:
            return None
    chosen = chosen or _choose(demand, [*spans, *partial, *_idle_spans(demand, table, idle)])
    if chosen is None:
        return None
    return nodesets.of(chosen), _share_out(demand, chosen) if sliced else ()


def on_one_node(demand: Demand, node: int, room: Room) -> Placement:
    """The room is known to hold the whole job, which has no pooled GPUs."""
    tasks = demand.tasks or demand.tasks_per_node or 1
    return (node, node + 1), (carve(demand, node, room, tasks, 0),)


def whole_nodes(demand: Demand, table: NodeTable, idle: Edges) -> NodeSet:
    """Best fit for a job that any `demand.nodes` of the idle nodes suit, or () if too few."""
    left = demand.nodes
    if demand.aligned:
        blocks = [(high - low, -(-low // left) * left, high) for low, high in nodesets.ranges(idle)]
        best = min(((size, low) for size, low, high in blocks if low + left <= high), default=None)
        return (best[1], best[1] + left) if best else ()
    if len(table.tiers) == 1:
        return _best_runs(idle, left)
    lighter: NodeSet = ()
    for tier in table.tiers:
        nodes = nodesets.intersect(idle, tier)
        if nodesets.count(nodes) >= left:
            rest = _best_runs(nodesets.subtract(nodes, lighter), left - nodesets.count(lighter))
            return nodesets.union(lighter, rest)
        lighter = nodes
    return ()


def _best_runs(idle: Edges, left: int) -> NodeSet:
    sizes: list[int] = []
    total = largest = 0
    for index in range(0, len(idle), 2):
        if len(sizes) == SEARCH_WIDTH and largest >= left:
            break
        sizes.append(size := idle[index + 1] - idle[index])
        total, largest = total + size, max(largest, size)
    if total < left:
        return ()
    edges: list[int] = []
    if largest < left:
        for index in sorted(range(len(sizes)), key=sizes.__getitem__, reverse=True):
            if sizes[index] >= left:
                break
            left -= sizes[index]
            sizes[index] = 0
            edges += idle[2 * index : 2 * index + 2]
    tightest = -1
    for index, size in enumerate(sizes):
        if size >= left and (tightest < 0 or size < sizes[tightest]):
            tightest = index
    low = idle[2 * tightest]
    return tuple(sorted([*edges, low, low + left])) if edges else (low, low + left)


def spell_out(demand: Demand, table: NodeTable, nodes: NodeSet) -> tuple[Slice, ...]:
    """The slices of a job that holds interchangeable nodes."""
    spans = _idle_spans(demand, table, nodes)
    return _share_out(demand, dict(_each_node(spans)))


def _usable(demand: Demand, rooms: Iterable[tuple[int, Room]]) -> Iterator[_Span]:
    for node, room in rooms:
        tasks, gpus = capacity(demand, room)
        if tasks:
            yield _Span(node, node + 1, tasks, gpus, room)


def _idle_spans(demand: Demand, table: NodeTable, idle: Edges) -> list[_Span]:
    spans: list[_Span] = []
    for group, nodes in table.by_group(idle) if idle else []:
        room = empty_room(group)
        tasks, gpus = capacity(demand, room)
        spans += [_Span(low, high, tasks, gpus, room) for low, high in nodesets.ranges(nodes)]
    return spans


def _each_node(spans: Iterable[_Span]) -> Iterator[tuple[int, _Span]]:
    for span in spans:
        for node in range(span.first, span.end):
            yield node, span


def _within(spans: list[_Span], nodes: Edges) -> list[_Span]:
    return [
        _Span(low, high, span.tasks, span.gpus, span.room)
        for span in spans
        for low, high in nodesets.ranges(nodesets.intersect(nodes, (span.first, span.end)))
    ]


def _choose(demand: Demand, spans: list[_Span]) -> dict[int, _Span] | None:
    most = 0
    for span in spans:
        most = max(most, span.tasks)
    if not spans or most * demand.max_nodes < demand.tasks:
        return None
    if len(spans) > 1:
        spans.sort(key=_FIRST)
    options = [_within(spans, nodes) for nodes in demand.alternatives] or [spans]
    for option in options:
        for strategy in (_Choice.by_runs, _Choice.by_capacity)[demand.least_loaded :]:
            choice = _Choice(demand, option)
            if choice.take_required():
                strategy(choice)
                if choice.complete:
                    return choice.nodes
            if demand.contiguous:
                break
    return None


class _Choice:
    """Nodes taken so far, and what the job still lacks."""

    def __init__(self, demand: Demand, spans: list[_Span]) -> None:
        self.demand = demand
        self.spans = spans
        self.nodes: dict[int, _Span] = {}
        self.lacks_nodes = demand.min_nodes
        if demand.grows:
            usable = sum(span.end - span.first for span in spans)
            self.lacks_nodes = max(demand.min_nodes, min(demand.max_nodes, usable))
            if demand.node_counts:
                fitting = [count for count in demand.node_counts if count <= self.lacks_nodes]
                self.lacks_nodes = max([demand.min_nodes, *fitting])
        self.lacks_tasks = demand.tasks
        self.lacks_gpus = demand.gpus.count if demand.gpus else 0

    @property
    def complete(self) -> bool:
        return self.lacks_nodes <= 0 and self.lacks_tasks <= 0 and self.lacks_gpus <= 0

    def take_required(self) -> bool:
        demand = self.demand
        if not (demand.required or demand.quotas):
            return True
        for nodes, count in ((demand.required, nodesets.count(demand.required)), *demand.quotas):
            candidates = list(_each_node(_within(self.spans, nodes)))
            if len(candidates) < count:
                return False
            candidates.sort(key=lambda each: each[0] not in self.nodes)
            for node, span in candidates[:count]:
                if node not in self.nodes:
                    self._take(node, span)
        return len(self.nodes) <= demand.max_nodes

    def by_capacity(self) -> None:
        self._fill(_each_node(sorted(self.spans, key=lambda span: (-span.gpus, -span.tasks))))

    def by_runs(self) -> None:
        if self.demand.spread and not self.demand.contiguous:
            self._fill(_each_node(self.spans))
            return
        runs = _runs(self.spans, by_weight=not self.demand.contiguous)
        if self.nodes and not self.complete:
            anchor = min(self.nodes)
            run = next(run for run in runs if run.spans[0].first <= anchor < run.spans[-1].end)
            runs.remove(run)
            below = list(_each_node(_within(run.spans, (-1, anchor))))
            above = _each_node(_within(run.spans, (anchor, run.spans[-1].end)))
            self._fill(chain(above, reversed(below)))
            if self.demand.contiguous:
                return
        if self.demand.max_nodes == 1:
            runs = [run for run in runs if any(self._finishes(span) for span in run.spans)]
        while runs and not self.complete and len(self.nodes) < self.demand.max_nodes:
            index = self._next_run(runs)
            if index < 0:
                return
            run = runs.pop(index)
            if self.lacks_nodes <= 1 and (alone := list(filter(self._finishes, run.spans))):
                self._fill(_each_node([min(alone, key=_TASKS)]))
            self._fill(_each_node(run.spans))

    def _next_run(self, runs: list["_Run"]) -> int:
        """Of the lightest, the smallest that is enough or else the largest; -1 if none will do."""
        contiguous, least = self.demand.contiguous, runs[0].weight
        for run in runs:
            least = min(least, run.weight)
        smallest = largest = -1
        for index, run in enumerate(runs):
            if run.weight != least and not contiguous:
                continue
            if largest < 0 or run.tasks > runs[largest].tasks:
                largest = index
            has_room = run.tasks >= self.lacks_tasks and run.gpus >= self.lacks_gpus
            is_enough = has_room and run.nodes >= self.lacks_nodes
            if is_enough and (smallest < 0 or run.tasks < runs[smallest].tasks):
                smallest = index
        return smallest if smallest >= 0 or contiguous else largest

    def _finishes(self, span: _Span) -> bool:
        return span.tasks >= self.lacks_tasks and span.gpus >= self.lacks_gpus

    def _fill(self, candidates: Iterable[tuple[int, _Span]]) -> None:
        most = self.demand.max_nodes
        for node, span in candidates:
            slots = most - len(self.nodes)
            if self.complete or not slots:
                return
            if node not in self.nodes and (slots > 1 or self._finishes(span)):
                self._take(node, span)

    def _take(self, node: int, span: _Span) -> None:
        self.nodes[node] = span
        self.lacks_nodes -= 1
        self.lacks_tasks -= span.tasks
        self.lacks_gpus -= span.gpus


class _Run:
    def __init__(self, weight: int) -> None:
        self.weight = weight
        self.spans: list[_Span] = []
        self.nodes = self.tasks = self.gpus = 0


_TASKS: Final = attrgetter("tasks")
_FIRST: Final = attrgetter("first")


def _runs(spans: list[_Span], *, by_weight: bool) -> list[_Run]:
    runs: list[_Run] = []
    end = -1
    for span in spans:
        weight = span.room.group.weight
        if span.first != end or (by_weight and weight != runs[-1].weight):
            runs.append(run := _Run(weight))
        end = span.end
        count = end - span.first
        run.spans.append(span)
        run.nodes += count
        run.tasks += count * span.tasks
        run.gpus += count * span.gpus
    return runs


def _share_out(demand: Demand, chosen: dict[int, _Span]) -> tuple[Slice, ...]:
    nodes = sorted(chosen)
    spans = [chosen[node] for node in nodes]
    gpus = _deal(demand.gpus.count, [span.gpus for span in spans]) if demand.gpus else None
    if not demand.tasks:
        tasks = [demand.tasks_per_node or 1] * len(nodes)
    elif demand.whole or demand.overcommit or demand.spread or demand.tasks_per_node:
        tasks = _deal_evenly(demand.tasks, [span.tasks for span in spans])
    elif gpus and (by_gpu := _deal_by_gpus(demand.tasks, gpus, spans)):
        tasks = by_gpu
    elif demand.grows:
        tasks = _deal_evenly(demand.tasks, _claims(demand, spans))
    else:
        # The node that was chosen last gets only what the others could not hold.
        dealt = _deal(demand.tasks, [span.tasks for span in chosen.values()])
        tasks = [count for _, count in sorted(zip(chosen, dealt, strict=True))]
    return tuple(
        carve(demand, node, span.room, count, gpus[index] if gpus else 0)
        for index, (node, span, count) in enumerate(zip(nodes, spans, tasks, strict=True))
    )


def _deal_by_gpus(total: int, gpus: list[int], spans: list[_Span]) -> list[int]:
    """The same number of tasks for each GPU, or none if that does not work out."""
    each, rest = divmod(total, sum(gpus))
    fits = all(0 < count * each <= spans[index].tasks for index, count in enumerate(gpus))
    return [count * each for count in gpus] if fits and not rest else []


def _claims(demand: Demand, spans: list[_Span]) -> list[int]:
    """In a range, each node claims all the tasks that the fewest nodes could spare it."""
    left, claims = demand.tasks, []
    for index, span in enumerate(spans):
        claims.append(max(1, min(span.tasks, left - max(0, demand.min_nodes - index - 1))))
        left -= claims[-1]
    return claims


def _deal(total: int, limits: list[int]) -> list[int]:
    """One for each, and the rest to the first that have room."""
    left = max(0, total - len(limits))
    counts = []
    for limit in limits:
        counts.append(min(limit, 1 + left))
        left -= counts[-1] - 1
    return counts


def _deal_evenly(total: int, limits: list[int]) -> list[int]:
    counts = [0] * len(limits)
    for done, index in enumerate(sorted(range(len(limits)), key=lambda i: (limits[i], -i))):
        counts[index] = min(limits[index], max(1, total // (len(limits) - done)))
        total -= counts[index]
    return counts
