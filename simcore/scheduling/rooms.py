"""What is free on one node, and how much of a job fits there."""

from functools import lru_cache
from typing import Final

from mypy_extensions import mypyc_attr

from simcore.cluster import nodesets
from simcore.cluster.allocations import Demand, Slice
from simcore.cluster.spec import Gres, NodeGroup

_MOST_REMEMBERED: Final = 64


@mypyc_attr(serializable=True)
class Room:
    """It never changes. Ids are held as edges, like the nodes of a NodeSet."""

    def __init__(
        self,
        group: NodeGroup,
        cpus: int,
        memory: int,
        cpu_ids: tuple[int, ...],
        gres: tuple[tuple[int, ...], ...],
    ) -> None:
        self.group = group
        self.cpus = cpus
        self.memory = memory
        self.cpu_ids = cpu_ids
        self.gres = gres  # for each entry of the group's `gres`
        self.capacities: dict[Demand, tuple[int, int]] = {}

    @property
    def empty(self) -> bool:
        return self.cpus == self.group.cpus

    def has(self, part: Slice) -> bool:
        """Whether the part's very CPUs and devices are free."""
        taken = map(nodesets.subtract, (part.cpu_ids, *part.gres), (self.cpu_ids, *self.gres))
        return not any(taken)

    def without(self, part: Slice) -> "Room":
        return self._toggled(part, -1)

    def with_back(self, part: Slice) -> "Room":
        return self._toggled(part, 1)

    def _toggled(self, part: Slice, sign: int) -> "Room":
        cpu_ids = list(self.cpu_ids)
        nodesets.toggle(cpu_ids, part.cpu_ids)
        return Room(
            self.group,
            self.cpus + sign * part.cpus,
            self.memory + sign * part.memory,
            tuple(cpu_ids),
            tuple(map(nodesets.join, zip(self.gres, part.gres, strict=True)))
            if part.gres
            else self.gres,
        )

    def free(self, wanted: Gres) -> int:
        return sum(
            nodesets.count(ids)
            for entry, ids in zip(self.group.gres, self.gres, strict=True)
            if matches(entry, wanted)
        )


def matches(entry: Gres, wanted: Gres) -> bool:
    return entry.name == wanted.name and wanted.type in ("", entry.type)


@lru_cache(maxsize=4096)
def empty_room(group: NodeGroup) -> Room:
    next_id: dict[str, int] = {}
    gres = []
    for entry in group.gres:
        low = next_id.get(entry.name, 0)
        next_id[entry.name] = low + entry.count
        gres.append((low, low + entry.count) if entry.count else ())
    return Room(group, group.cpus, group.memory, (0, group.cpus), tuple(gres))


def capacity(demand: Demand, room: Room) -> tuple[int, int]:
    """How many of the job's tasks fit, and how many of its pooled GPUs. (0, 0) if none do."""
    found = room.capacities.get(demand)
    if found is None:
        if len(room.capacities) >= _MOST_REMEMBERED:
            room.capacities.clear()
        found = room.capacities[demand] = _capacity(demand, room)
    return found


def _capacity(demand: Demand, room: Room) -> tuple[int, int]:
    if (demand.gres and any(room.free(each) < each.count for each in demand.gres)) or (
        demand.whole and not room.empty
    ):
        return 0, 0
    gpus = 0
    if demand.gpus:
        gpus = _most(demand, room, min(room.free(demand.gpus), demand.gpus.count), of_gpus=True)
        if not gpus:
            return 0, 0
    most = demand.tasks if demand.overcommit else room.cpus // demand.cpus_per_task
    if demand.gpus_per_task:
        most = min(most, room.free(demand.gpus_per_task) // demand.gpus_per_task.count)
    tasks = _most(demand, room, min(most, demand.tasks_per_node or most), of_gpus=False)
    if not tasks or (not demand.tasks and tasks < demand.tasks_per_node):
        return 0, 0
    return tasks, gpus


def _most(demand: Demand, room: Room, most: int, *, of_gpus: bool) -> int:
    """The largest count of tasks, or of pooled GPUs, whose CPUs and memory the room has."""
    low, count = 0, most
    while low < most:
        tasks, gpus = (1, count) if of_gpus else (count, 1 if demand.gpus else 0)
        cpus, memory = needs(demand, room.group, tasks, gpus)
        if cpus <= room.cpus and (memory <= room.memory or not demand.counts_memory):
            low = count
        elif demand.memory_per_node and demand.counts_memory and memory > room.memory:
            return 0
        else:
            most = count - 1
        count = (low + most + 1) // 2
    return low


def needs(demand: Demand, group: NodeGroup, tasks: int, gpus: int) -> tuple[int, int]:
    """The CPUs and memory that so many tasks and pooled GPUs take on a node of `group`."""
    cpus = demand.cpus_per_task * (1 if demand.overcommit else tasks)
    cpus = max(cpus, demand.min_cpus_per_node)
    if demand.cpus_per_gpu or demand.memory_per_gpu:
        gpus += sum(each.count for each in demand.gres if each.name == "gpu")
        gpus += tasks * demand.gpus_per_task.count if demand.gpus_per_task else 0
        cpus = max(cpus, gpus * demand.cpus_per_gpu)
    if group.threads_per_core > 1 and demand.whole_cores:
        threads = max(1, group.cpus // (group.sockets * group.cores_per_socket))
        cpus = cpus * threads if demand.one_thread else -(-cpus // threads) * threads
    if demand.memory_per_cpu is not None:
        return cpus, cpus * demand.memory_per_cpu
    if demand.memory_per_node is not None:
        return cpus, demand.memory_per_node or group.memory
    return cpus, gpus * demand.memory_per_gpu


def carve(demand: Demand, node: int, room: Room, tasks: int, gpus: int) -> Slice:
    """The part of `room` that so many tasks and pooled GPUs get."""
    cpus, memory = needs(demand, room.group, tasks, gpus)
    if demand.whole:
        cpus = room.cpus
        memory = max(memory, cpus * (demand.memory_per_cpu or 0))
        return Slice(node, tasks, room.cpu_ids, cpus, min(memory, room.memory), room.gres)
    wanted = [(each, each.count) for each in demand.gres]
    if demand.gpus:
        wanted.append((demand.gpus, gpus))
    if demand.gpus_per_task:
        wanted.append((demand.gpus_per_task, tasks * demand.gpus_per_task.count))
    gres = _pick_gres(room, wanted) if wanted else ()
    return Slice(node, tasks, nodesets.first(room.cpu_ids, cpus), cpus, memory, gres)


def whole_slice(demand: Demand, group: NodeGroup) -> Slice:
    """What a job on interchangeable nodes holds of each, but for its tasks."""
    gpus = demand.gpus.count // demand.nodes if demand.gpus else 0
    tasks = demand.tasks // demand.nodes or demand.tasks_per_node or 1
    return carve(demand, 0, empty_room(group), tasks, gpus)


def _pick_gres(room: Room, wanted: list[tuple[Gres, int]]) -> tuple[tuple[int, ...], ...]:
    counts = [0] * len(room.gres)
    for kind, left in sorted(wanted, key=lambda each: not each[0].type):
        for index, entry in enumerate(room.group.gres):
            if matches(entry, kind):
                taken = min(left, nodesets.count(room.gres[index]) - counts[index])
                counts[index] += taken
                left -= taken
    return tuple(map(nodesets.first, room.gres, counts))
