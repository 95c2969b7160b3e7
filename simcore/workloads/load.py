"""Other users' jobs, as an exercise or a scenario declares them."""

from random import Random
from typing import Annotated, Final

from msgspec import Meta, Struct

from simcore.cluster import nodesets
from simcore.cluster.requests import JobRequest, Resources
from simcore.cluster.spec import Gres
from simcore.engine.controller import Controller
from simcore.errors import InputError
from simcore.hardware.work import Work
from simcore.units import MINUTE, SECOND, Millis, parse_span
from simcore.workloads.injections import Count, Minutes, Span

OTHER_USERS: Final = tuple(f"user{number:02}" for number in range(1, 13))
_NAMES: Final = ("align", "cfd", "climate", "dock", "lattice", "md", "nbody", "render", "seismic")


class Declared(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Booking(Struct, frozen=True, array_like=True):
    """A job that will be submitted at `at`, and what it will really do."""

    at: Millis
    request: JobRequest
    work: Work


class ListedJob(Declared, frozen=True, kw_only=True):
    """It runs to its `limit` unless `run` is shorter. A negative `at` is before time zero."""

    limit: Span
    run: Span | None = None
    at: Span = 0
    nodes: Count = 1
    cpus_per_node: Count | None = None  # all of them, by default
    memory_mb: Annotated[int, Meta(ge=0, le=2**40)] | None = None
    gpus: Annotated[int, Meta(ge=0, le=100_000)] = 0  # on each node
    gpu_type: str = ""
    nodelist: str = ""
    partition: str = ""
    account: str = ""
    qos: str = ""
    user: str = ""
    name: str = ""
    count: Annotated[int, Meta(ge=0, le=5000)] = 1

    def __post_init__(self) -> None:
        parse_span(self.at)
        if min(parse_span(self.limit), parse_span(self.run or self.limit)) < SECOND:
            raise ValueError("a job's limit and run time must be at least a second")

    def booking(self, zero: Millis, random: Random) -> Booking:
        resources = Resources(
            min_nodes=self.nodes,
            tasks_per_node=self.cpus_per_node,
            exclusive=self.cpus_per_node is None,
            memory_per_node=self.memory_mb,
            gres=(Gres("gpu", self.gpu_type, self.gpus),) if self.gpus else (),
            nodelist=self.nodelist,
        )
        request = JobRequest(
            self.user or random.choice(OTHER_USERS),
            resources,
            parse_span(self.limit),
            self.name or random.choice(_NAMES),
            (self.partition,) if self.partition else (),
            self.account,
            self.qos,
        )
        work = Work(parse_span(self.run or self.limit))
        return Booking(zero + parse_span(self.at), request, work)


class LoadModel(Declared, frozen=True, kw_only=True):
    """Random arrivals that ask for `percent` of a partition, from `warm_up` before time zero."""

    percent: Annotated[float, Meta(ge=1, le=150)] = 70
    partition: str = ""
    warm_up: Span = "4h"
    lasts: Span = "7d"
    max_nodes: Count | None = None  # a quarter of the partition, by default
    max_minutes: Minutes = 240

    def __post_init__(self) -> None:
        if min(parse_span(self.warm_up), parse_span(self.lasts)) < 0:
            raise ValueError("warm_up and lasts cannot be negative")


class Load(Declared, frozen=True, kw_only=True):
    jobs: Annotated[tuple[ListedJob, ...], Meta(max_length=1000)] = ()
    models: Annotated[tuple[LoadModel, ...], Meta(max_length=20)] = ()


class JobMaker:
    """Draws plausible jobs that one partition can run."""

    def __init__(self, controller: Controller, name: str) -> None:
        partitions = controller.spec.partitions
        default = next((part for part in partitions if part.default), partitions[0])
        partition = controller.partitions.get(name) if name else default
        nodes = controller.nodes.partitions[partition.name] if partition else ()
        if not partition or not nodes:
            raise InputError(f"the cluster has no partition {name!r} with nodes in it")
        groups = [group for group, _ in controller.nodes.by_group(nodes)]
        self._partition = partition
        self._whole = controller.spec.settings.whole_nodes or partition.exclusive
        self._cpus = min(group.cpus for group in groups)
        self._gpus = min(sum(g.count for g in group.gres if g.name == "gpu") for group in groups)
        parts = controller.nodes.by_group(nodes)
        usable = (part for group, part in parts if group.state in ("up", "cloud"))
        self.nodes = sum(map(nodesets.count, usable)) or nodesets.count(nodes)

    def draw(self, random: Random, max_nodes: int, max_minutes: int) -> tuple[ListedJob, float]:
        """A job, and the node-milliseconds that it will use."""
        widest = min(max_nodes, self.nodes, self._partition.max_nodes or self.nodes)
        nodes = max(int((widest + 1) ** random.random()), self._partition.min_nodes)
        longest = min(max_minutes * MINUTE, self._partition.max_time or max_minutes * MINUTE)
        minutes = max(1, round(longest / MINUTE * random.uniform(0.2, 1)))
        minutes -= minutes % 10 if minutes > 30 else 0
        run = max(1, round(minutes * 60 * random.uniform(0.5, 1)))
        share = 1 if self._whole or nodes > 1 else random.choice((0.25, 0.5, 1))
        job = ListedJob(
            limit=minutes * 60,
            run=run,
            nodes=nodes,
            cpus_per_node=None if self._whole else max(1, int(self._cpus * share)),
            gpus=max(1, int(self._gpus * share)) if self._gpus else 0,
            partition=self._partition.name,
        )
        return job, nodes * share * run * SECOND
