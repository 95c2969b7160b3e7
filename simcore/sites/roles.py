"""What a lesson may call by its role, such as the usual partition, and its name on one cluster."""

from collections import Counter
from collections.abc import Mapping
from typing import Final

from msgspec import Struct

from simcore.cluster.nodes import node_table
from simcore.cluster.spec import ClusterSpec, NodeGroup, Partition, PartitionState
from simcore.programs.hosts import gpu_of_type
from simcore.sites.membership import admits_account
from simcore.sites.model import HOME, SCRATCH, Site

OWN_MODULES: Final = {
    "compiler": "gcc", "mpi": "gcc openmpi", "python": "python", "conda": "miniconda3",
}  # fmt: skip
"""What to load for each role where there is no site, or it lists no modules."""
_MOST_NODES: Final = 256


class Card(Struct, frozen=True):
    """A kind of GPU, and nodes that have it."""

    type: str
    memory_gb: int
    nodes: list[str]


class Roles(Struct, frozen=True, kw_only=True):
    """`nodes` have at least `cores` and `memory_mb`. What a cluster lacks is empty."""

    is_twin: bool
    name: str
    login: str
    account: str
    partition: str
    nodes: list[str]
    cores: int
    sockets: int
    memory_mb: int
    gpu_partition: str
    small_gpu: Card | None
    large_gpu: Card | None
    cloud_partition: str
    cloud_nodes: list[str]
    home: str  # these two hold $USER
    scratch: str
    compiler: str = ""
    mpi: str = ""
    python: str = ""
    conda: str = ""


def roles_of_site(site: Site) -> Roles:
    home, scratch = (site.filled(site.areas[name].path, "$USER") for name in (HOME, SCRATCH))
    return _roles(site.cluster, site.roles, home, scratch, is_twin=True)


def roles_of_cluster(cluster: ClusterSpec) -> Roles:
    return _roles(cluster, OWN_MODULES, "/home/$USER", "/scratch/$USER", is_twin=False)


def gpu_type(group: NodeGroup) -> str | None:
    return next((each.type for each in group.gres if each.name == "gpu" and each.count), None)


def nodes_in(cluster: ClusterSpec, partition: str | None = None) -> dict[str, NodeGroup]:
    """In the cluster's order. None stands for all partitions."""
    table = node_table(cluster)
    members = table.all if partition is None else table.partitions.get(partition, ())
    return {name: group for group, part in table.by_group(members) for name in table.names_of(part)}


def _roles(
    cluster: ClusterSpec, given: Mapping[str, str], home: str, scratch: str, *, is_twin: bool
) -> Roles:
    def chosen(role: str, counts: Mapping[str, int], *, likes_default: bool = False) -> str:
        def merit(each: Partition) -> tuple[bool, bool, bool, bool, float]:
            is_open = admits_account(each, cluster.default_account) and not each.root_only
            is_usable = each.state == PartitionState.UP and each.min_nodes <= 1
            share = counts[each.name] / sizes[each.name]
            purity = counts[each.name] * share**4
            return likes_default and each.default, is_usable, is_open, not each.hidden, purity

        fitting = [each for each in cluster.partitions if counts[each.name]]
        return given.get(role) or (max(fitting, key=merit).name if fitting else "")

    table = node_table(cluster)
    sizes, gpus, cloud = Counter[str](), Counter[str](), Counter[str]()
    for name, members in table.partitions.items():
        for group, part in table.by_group(members):
            count = sum(part[1::2]) - sum(part[::2])
            sizes[name] += count
            gpus[name] += count * (gpu_type(group) is not None)
            cloud[name] += count * (group.state == "cloud")
    partition = chosen("partition", sizes, likes_default=True)
    gpu_partition, cloud_partition = chosen("gpu_partition", gpus), chosen("cloud_partition", cloud)
    usual, nodes = _usual_nodes(cluster, partition)
    cards = _cards(nodes_in(cluster, gpu_partition))
    rented = [
        n for n, group in nodes_in(cluster, cloud_partition).items() if group.state == "cloud"
    ]
    return Roles(
        is_twin=is_twin, name=cluster.name, login=cluster.login_node,
        account=cluster.default_account, partition=partition, nodes=nodes,
        cores=usual.cpus, sockets=usual.sockets, memory_mb=usual.memory,
        gpu_partition=gpu_partition,
        small_gpu=cards[0] if cards else None, large_gpu=cards[-1] if cards else None,
        cloud_partition=cloud_partition, cloud_nodes=rented[:_MOST_NODES],
        home=home, scratch=scratch, **{role: given.get(role, "") for role in OWN_MODULES},
    )  # fmt: skip


def _usual_nodes(cluster: ClusterSpec, partition: str) -> tuple[NodeGroup, list[str]]:
    """The partition's commonest kind of node, and the nodes that can stand for one."""
    members = nodes_in(cluster, partition) or nodes_in(cluster)
    present = {n: g for n, g in members.items() if g.state not in ("cloud", "future")} or members
    kinds = Counter((group.cpus, group.memory) for group in present.values())
    if not kinds:
        return NodeGroup(""), []
    kind = max(kinds, key=lambda each: (kinds[each], each))
    usual = next(group for group in present.values() if (group.cpus, group.memory) == kind)
    able = {
        name: group
        for name, group in nodes_in(cluster).items()
        if group.cpus >= usual.cpus and group.memory >= usual.memory
        and (name in present or group.state not in ("cloud", "future"))
    }  # fmt: skip

    def distance(name: str) -> tuple[bool, bool, bool]:
        group = able[name]
        return name not in present, (group.cpus, group.memory) != kind, gpu_type(group) is not None

    return usual, sorted(able, key=distance)[:_MOST_NODES]


def _cards(nodes: Mapping[str, NodeGroup]) -> list[Card]:
    """The commonest kind of each size, from the smallest to the largest."""
    having: dict[str, list[str]] = {}
    for name, group in nodes.items():
        if (kind := gpu_type(group)) is not None:
            having.setdefault(kind, []).append(name)
    by_size = {
        gpu_of_type(kind).memory_mb // 1024: kind
        for kind in sorted(having, key=lambda kind: len(having[kind]))
    }
    return [Card(kind, gb, having[kind][:_MOST_NODES]) for gb, kind in sorted(by_size.items())]
