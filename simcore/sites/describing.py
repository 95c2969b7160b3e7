"""Says what a site has, and what will stand in a student's way."""

from collections.abc import Iterator
from posixpath import basename
from typing import get_args

from simcore.cluster import hostlists
from simcore.cluster.nodes import node_table
from simcore.cluster.spec import ClusterSpec, Partition, Settings
from simcore.network import Network
from simcore.shell.commands.support.words import human_size
from simcore.sites.definition import Role
from simcore.sites.membership import admits_account, admits_qos
from simcore.sites.model import Site
from simcore.sites.report import counted, some
from simcore.sites.roles import roles_of_site

UNSET_MEMORY = 1
"""What Slurm gives a node that has no RealMemory, in megabytes."""


def default_qos(site: Site) -> str:
    cluster = site.cluster
    own = next(each for each in cluster.accounts if each.name == cluster.default_account)
    return own.default_qos or "normal"


def describe(site: Site) -> Iterator[str]:
    cluster, files = site.cluster, site.files
    partitions = some(each.name + "*" * each.default for each in cluster.partitions)
    nodes = counted(node_table(cluster).count, "node")
    yield f"Cluster: {cluster.name}, with {nodes} in the partitions {partitions}"
    yield f"Login node: {some([cluster.login_node, *site.addresses])}"
    accounts = counted(sum(each.name != "root" for each in cluster.accounts), "account")
    yield f"Accounting: {accounts}, and the QOS {some(each.name for each in cluster.qos)}"
    own = some(each.account for each in site.memberships)
    yield f"Students: in {own}, with the default QOS {default_qos(site)}"
    for name, area in site.areas.items():
        variable = f" as ${area.variable}" * bool(area.variable)
        size = human_size(area.max_bytes, 1024) + ", on the login node only" * area.login_only
        yield f"Storage: {name} is {area.path}{variable}, with {size}"
    commands = [basename(path) for path in files if path.startswith("/usr/local/bin/")]
    others = len(files) - len(commands) - ("/etc/motd" in files)
    roles = roles_of_site(site)
    named = {role: getattr(roles, role) for role in get_args(Role)}
    optional = {
        "Message of the day": "/etc/motd" in files
        and counted(files["/etc/motd"].count(b"\n"), "line"),
        "Variables": some([*site.variables, *site.shared.job_variables]),
        "Commands": some(commands, 40),
        "Programs": some(each.name for each in site.programs),
        "Installed for all": some(site.installed),
        "Other files": others,
        "Data, if its URL is among the material": some(site.data),
        "Rules at submission": len(site.shared.rules),
        "Network": cluster.network != Network()
        and f"{cluster.network.latency_ns:g} ns and {cluster.network.bandwidth_gb:g} GB/s",
        "Modules": site.shared.modules is None and "none are given, so labs have batchlab's own",
        "Loaded at login": some(site.login_modules),
        "Roles": "; ".join(f"{role} is {name}" for role, name in named.items() if name),
    }
    yield from (f"{subject}: {text}" for subject, text in optional.items() if text)


def memory_warning(cluster: ClusterSpec) -> str | None:
    """Slurm used to ask such nodes for their memory. A twin has nobody to ask."""
    names = [group.names for group in cluster.nodes if group.memory == UNSET_MEMORY]
    if not names:
        return None
    nodes = hostlists.compress(name for each in names for name in hostlists.expand(each))[:200]
    scopes: list[Settings | Partition] = [cluster.settings, *cluster.partitions]
    default = any(each.default_memory_per_cpu or each.default_memory_per_node for each in scopes)
    unfit = "no default job fits" if default else "no job that asks for memory fits"
    return f"{nodes}: there is no RealMemory, so a node has 1 MB and {unfit}. Add RealMemory="


def cluster_warnings(site: Site) -> Iterator[str]:
    cluster, qos = site.cluster, default_qos(site)
    yield from filter(None, [memory_warning(cluster)])
    default = next((each for each in cluster.partitions if each.default), None)
    if default is None:
        yield "No partition has Default=YES, so every job in the sandbox must name one"
    elif not admits_account(default, cluster.default_account):
        yield f"The default partition refuses the students' account {cluster.default_account}"
    elif not admits_qos(default, qos):
        yield f"The default partition refuses the students' default QOS {qos}"
    limited = any(each.limits != type(each.limits)() for each in cluster.qos)
    if limited and not cluster.settings.enforce_limits:
        yield "QOS limits have no effect, as AccountingStorageEnforce does not include `limits`"
