"""Changes single settings of a cluster, by their names in slurm.conf or sacctmgr."""

from collections.abc import Mapping
from itertools import count, islice
from typing import Final, TypeVar

from msgspec.structs import replace

from simcore.cluster import hostlists
from simcore.cluster.conf import keys
from simcore.cluster.conf.reader import read_twin
from simcore.cluster.conf.records import MAX_NODES
from simcore.cluster.conf.writer import plain_settings, write_conf
from simcore.cluster.spec import Account, ClusterSpec, NodeGroup, Qos
from simcore.errors import InputError
from simcore.sites.accounting import with_setting
from simcore.workloads.workload import names_text

Entry = TypeVar("Entry", Account, Qos)

_NO_EFFECT: Final = "this is not a setting that changes a simulated schedule"


def with_settings(spec: ClusterSpec, settings: Mapping[str, object]) -> ClusterSpec:
    """A name is a key of slurm.conf, one of the SchedulerParameters, or KIND.NAME.KEY."""
    for name, value in settings.items():
        setting = f"{name}={value}"
        kind, _, rest = name.partition(".")
        which, _, key = rest.rpartition(".")
        change = _CHANGES.get(kind.lower()) if which else None
        if len(setting.split()) != 1 or not (key if change else name).isidentifier():
            examples = "bf_interval=60 or qos.high.Priority=100"
            raise InputError(f"{setting!r} is not a setting such as {examples}")
        try:
            spec = change(spec, which, key, str(value)) if change else _plain(spec, name, setting)
        except (InputError, ValueError) as error:
            raise InputError(f"{setting}: {str(error).split(': ', 1)[-1]}") from None
    return spec


def _reread(text: str) -> ClusterSpec:
    changed, unsimulated = read_twin(text)
    if unsimulated:
        raise InputError(_NO_EFFECT)
    return changed


def _plain(spec: ClusterSpec, name: str, line: str) -> ClusterSpec:
    if name.lower() in keys.SCHEDULER:
        line = f"SchedulerParameters={plain_settings(spec).get('SchedulerParameters', '')},{line}"
    changed = _reread(f"{write_conf(spec)}{line}\n")
    if (changed.nodes, changed.partitions) != (spec.nodes, spec.partitions):
        raise InputError(_NO_EFFECT)
    return replace(spec, settings=changed.settings, licenses=changed.licenses)


def _with_pair(spec: ClusterSpec, record: str, pair: str) -> ClusterSpec:
    """Adds to the line that begins with `record`. Of two values for a key, the last counts."""
    lines = write_conf(spec).splitlines()
    edited = (f"{line} {pair}" if line.split()[:1] == [record] else line for line in lines)
    changed = _reread("\n".join(edited))
    return replace(spec, nodes=changed.nodes, partitions=changed.partitions)


def _partition(spec: ClusterSpec, name: str, key: str, value: str) -> ClusterSpec:
    if all(each.name != name for each in spec.partitions):
        raise InputError(f"the cluster has no partition {name}")
    return _with_pair(spec, f"PartitionName={name}", f"{key}={value}")


def _node(spec: ClusterSpec, name: str, key: str, value: str) -> ClusterSpec:
    """Changes the node's whole group: it and its neighbours of the same kind."""
    group = next((each for each in spec.nodes if name in hostlists.expand(each.names)), None)
    if group is None:
        raise InputError(f"the cluster has no node {name}")
    if key.lower() != "count":
        return _with_pair(spec, f"NodeName={group.names}", f"{key}={value}")
    if not value.isdecimal() or not 1 <= int(value) <= MAX_NODES:
        raise InputError(f"a count is from 1 to {MAX_NODES:,}")
    return _resized(spec, group, int(value))


def _resized(spec: ClusterSpec, group: NodeGroup, size: int) -> ClusterSpec:
    """The group's last nodes go, or new ones join the partitions that its last node is in."""
    old = hostlists.expand(group.names)
    taken = {name for each in spec.nodes for name in hostlists.expand(each.names)}
    prefix, digits = hostlists.split_name(old[-1])
    following = (prefix + str(n).zfill(len(digits)) for n in count(int(digits or 0) + 1))
    added = list(islice((name for name in following if name not in taken), max(0, size - len(old))))
    gone = set(old[size:])

    def members(written: str) -> str:
        if written in ("ALL", ""):
            return written
        names = hostlists.expand(written)
        return hostlists.compress([n for n in names if n not in gone] + added * (old[-1] in names))

    resized = replace(group, names=hostlists.compress(old[:size] + added))
    return replace(
        spec,
        nodes=tuple(resized if each is group else each for each in spec.nodes),
        partitions=tuple(replace(each, nodes=members(each.nodes)) for each in spec.partitions),
    )


def _changed(entries: tuple[Entry, ...], name: str, key: str, value: str) -> tuple[Entry, ...]:
    old = next((each for each in entries if each.name == name.lower()), None)
    if old is None:
        known = names_text([each.name for each in entries])
        knows = f"only {known}" if known else "none"
        raise InputError(f"the cluster knows {knows}. A site's folder can describe others")
    if (new := with_setting(old, key, value)) is None:
        raise InputError(_NO_EFFECT)
    return tuple(new if each is old else each for each in entries)


def _qos(spec: ClusterSpec, name: str, key: str, value: str) -> ClusterSpec:
    return replace(spec, qos=_changed(spec.qos, name, key, value))


def _account(spec: ClusterSpec, name: str, key: str, value: str) -> ClusterSpec:
    return replace(spec, accounts=_changed(spec.accounts, name, key, value))


_CHANGES: Final = {"node": _node, "partition": _partition, "qos": _qos, "account": _account}
