"""What a job needs of the nodes, and what it holds of them."""

from msgspec import Struct

from simcore.cluster.nodesets import NodeSet
from simcore.cluster.spec import Data, Gres
from simcore.cluster.states import Reason


class Demand(Data, frozen=True, cache_hash=True):
    """A request's resources in one partition, with the site's defaults filled in."""

    partition: str
    eligible: NodeSet  # the nodes that could hold a part of the job
    nodes: int  # the fewest that can hold it
    cpus: int  # asked for, in all
    size: int  # the CPUs that it takes from others: more than `cpus` on whole nodes
    memory: int  # in all
    min_nodes: int = 1
    max_nodes: int = 1
    grows: bool = False  # a node range: take as many as are free
    tasks: int = 0  # 0 is `tasks_per_node` on each node that it gets
    tasks_per_node: int = 0  # the most; 0 is as many as fit
    cpus_per_task: int = 1
    min_cpus_per_node: int = 1
    whole_cores: bool = False  # it gets every thread of a core
    one_thread: bool = False  # and uses only one of them
    counts_memory: bool = True
    memory_per_node: int | None = None  # 0 is all
    memory_per_cpu: int | None = None
    memory_per_gpu: int = 0
    cpus_per_gpu: int = 0
    gres: tuple[Gres, ...] = ()  # on each node
    gpus: Gres | None = None  # in all
    gpus_per_task: Gres | None = None
    required: NodeSet = ()
    alternatives: tuple[NodeSet, ...] = ()  # all nodes come from one of these
    quotas: tuple[tuple[NodeSet, int], ...] = ()  # at least so many nodes from each
    whole: bool = False
    contiguous: bool = False
    overcommit: bool = False
    aligned: bool = False  # one block of `nodes` nodes, starting at a multiple of that
    spread: bool = False
    least_loaded: bool = False
    interchangeable: bool = False  # any `nodes` idle nodes of `eligible` will do
    anywhere: bool = False  # and every node of the cluster is eligible
    obstacle: Reason | None = None  # why the partition can never run it
    first_fit: bool = False  # it takes the first node that holds all of it
    node_counts: tuple[int, ...] = ()  # if it grows only to these, in ascending order


class Slice(Struct, frozen=True, array_like=True, gc=False):
    """A job's part of one node."""

    node: int
    tasks: int
    cpu_ids: tuple[int, ...]  # edges, as in a NodeSet
    cpus: int
    memory: int
    gres: tuple[tuple[int, ...], ...] = ()  # for each entry of the node's `gres`, id edges


class Host(Data, frozen=True):
    """A job's part of one node, spelled out: see `controller.layout(job)`."""

    node: int
    name: str
    tasks: int
    cpus: int
    cpu_ids: tuple[int, ...]
    memory: int
    gpu_ids: tuple[int, ...] = ()
    gres: tuple[Gres, ...] = ()
