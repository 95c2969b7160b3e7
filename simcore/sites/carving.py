"""Makes a small cluster of a site's nodes, in the shape of an exercise's own."""

from msgspec.structs import replace

from simcore.cluster import hostlists
from simcore.cluster.conf.records import grouped
from simcore.cluster.spec import Account, ClusterSpec, Gres, NodeGroup, Qos, Settings
from simcore.errors import InputError
from simcore.sites.describing import UNSET_MEMORY, default_qos
from simcore.sites.model import Site
from simcore.sites.roles import Roles, gpu_type, nodes_in, roles_of_cluster


class CannotHostError(InputError):
    """The site lacks something that an exercise needs. That is no fault of either."""


def carve(
    own: ClusterSpec, site: Site, roles: Roles, *, least: int | None, hardware: bool, gpus: bool
) -> ClusterSpec:
    """`own` keeps its scheduler and those of its partitions that have a role.

    It takes at `least` so many of the usual nodes, and with `hardware` their sizes too.
    """
    ours, members = roles_of_cluster(own), dict[str, dict[str, NodeGroup]]()
    usual = nodes_in(own, ours.partition)
    if len(roles.nodes) < (wanted := min(least or len(usual), len(usual))):
        cause = f"it needs {wanted} nodes of a kind, and the site has {len(roles.nodes)}"
        raise CannotHostError(cause)
    sized = {group: _resized(group, roles) if hardware else group for group in usual.values()}
    members[ours.partition] = {
        n: sized[g] for n, g in zip(roles.nodes, usual.values(), strict=False)
    }
    titles = {ours.partition: roles.partition}
    if gpus and ours.gpu_partition not in ("", *titles):
        members[ours.gpu_partition] = _gpu_nodes(nodes_in(own, ours.gpu_partition), ours, roles)
        titles[ours.gpu_partition] = roles.gpu_partition
    if ours.cloud_partition not in ("", *titles):
        rented = nodes_in(own, ours.cloud_partition)
        if len(roles.cloud_nodes) < len(rented):
            has = len(roles.cloud_nodes) or "none"
            raise CannotHostError(f"it needs {len(rented)} cloud nodes, and the site has {has}")
        members[ours.cloud_partition] = dict(zip(roles.cloud_nodes, rented.values(), strict=False))
        titles[ours.cloud_partition] = roles.cloud_partition
    nodes = {name: group for each in members.values() for name, group in each.items()}
    if len(nodes) < sum(map(len, members.values())) or len({*titles.values()}) < len(titles):
        raise CannotHostError(f"it needs GPUs or cloud nodes apart from {roles.partition}")
    partitions = tuple(
        replace(each, name=titles[each.name], nodes=hostlists.compress(members[each.name]))
        for each in own.partitions
        if each.name in titles
    )
    cluster = replace(
        own, name=roles.name, login_node=roles.login, nodes=grouped(nodes), partitions=partitions,
        settings=_settings(own.settings, titles, [*sized.values()]),
    )  # fmt: skip
    return cluster if own.accounts or own.associations else _with_accounts(cluster, site)


def _resized(group: NodeGroup, roles: Roles) -> NodeGroup:
    """Each CPU becomes a core, so that a job gets just the CPUs that it asks for."""
    sockets = roles.sockets if roles.cores % roles.sockets == 0 else 1
    memory = group.memory if roles.memory_mb == UNSET_MEMORY else roles.memory_mb
    return replace(
        group, cpus=roles.cores, memory=memory, boards=1, sockets=sockets,
        cores_per_socket=roles.cores // sockets, threads_per_core=1,
    )  # fmt: skip


def _gpu_nodes(own: dict[str, NodeGroup], ours: Roles, roles: Roles) -> dict[str, NodeGroup]:
    nodes: dict[str, NodeGroup] = {}
    for mine, card in ((ours.large_gpu, roles.large_gpu), (ours.small_gpu, roles.small_gpu)):
        if not (mine and card):
            raise CannotHostError("it needs GPUs, and the site has none")
        group = own[mine.nodes[0]]
        features = [card.type if each == gpu_type(group) else each for each in group.features]
        count = sum(each.count for each in group.gres if each.name == "gpu")
        group = replace(
            group, gres=(Gres("gpu", card.type, count),), features=tuple(filter(None, features))
        )
        free = [name for name in card.nodes if name not in nodes]
        nodes |= dict.fromkeys(free[: len(mine.nodes)], group)
    return nodes


def _settings(own: Settings, titles: dict[str, str], groups: list[NodeGroup]) -> Settings:
    spared = tuple(titles[name] for name in own.power.exclude_partitions if name in titles)
    # A job with all of a node's CPUs must still fit in its memory.
    per_cpu = own.default_memory_per_cpu
    per_cpu = per_cpu and min([per_cpu, *(max(each.memory // each.cpus, 1) for each in groups)])
    power = replace(own.power, exclude_partitions=spared, exclude_nodes="")
    return replace(own, default_memory_per_cpu=per_cpu, power=power)


def _with_accounts(cluster: ClusterSpec, site: Site) -> ClusterSpec:
    """The site's account and QOS by name only, as their limits were set for the whole machine."""
    account = site.cluster.default_account
    qos = default_qos(site) if cluster.qos == (Qos("normal"),) else "normal"
    every = {name: Qos(name) for name in (qos, *(each.name for each in site.cluster.qos))}
    every |= {each.name: each for each in cluster.qos}
    own = Account(account, default_qos=qos * (qos != "normal"))
    return replace(cluster, accounts=(own,), default_account=account, qos=tuple(every.values()))
