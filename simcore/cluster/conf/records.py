"""The nodes and partitions of a slurm.conf."""

import re
from collections.abc import Iterable
from itertools import groupby
from typing import Any, Final

from msgspec.structs import replace

from simcore.cluster import hostlists
from simcore.cluster.conf import keys
from simcore.cluster.conf.syntax import ConfError, ConfLine
from simcore.cluster.spec import NodeGroup, Partition
from simcore.errors import InputError

MAX_NODES: Final = 100_000
MAX_PARTITIONS: Final = 1000
MAX_MENTIONS: Final = 2_000_000

NAME: Final = re.compile(r"[\w.+-]{1,64}")
_DIGITS = re.compile(r"([0-9]{1,18})")
_SHARED = re.compile(r"(YES|FORCE)(:\d+)?", re.IGNORECASE)
_NODE_KEYS = keys.NODE | {
    "socketsperboard": keys.Key("SocketsPerBoard", "per_board", keys.NODE["sockets"].form)
}


def read_value(key: keys.Key, text: str, place: str) -> Any:
    try:
        return key.form.read(text)
    except ValueError as error:
        raise ConfError(place, f"{key.name}: {error}") from None


def partition_fields(
    pairs: Iterable[tuple[str, str]], place: str, unsimulated: list[str]
) -> dict[str, Any]:
    """The fields of `Partition` that these pairs set."""
    fields: dict[str, Any] = {}
    for name, text in pairs:
        key = keys.PARTITION.get(name.lower())
        if name.lower() == "priority":
            priority = read_value(keys.PARTITION["prioritytier"], text, place)
            fields |= {"priority_tier": priority, "priority_factor": priority}
        elif key is None:
            for_the_cluster = name.lower() in keys.POWER or name.lower() in keys.SETTINGS
            unsimulated.append(f"{name} of a partition" if for_the_cluster else name)
        elif key.field == "exclusive" and (shared := _SHARED.fullmatch(text)):
            count = int(text.partition(":")[2][:4] or 4)
            fields |= {"exclusive": False, "sharing": f"{shared[1].upper()}:{count}"}
            unsimulated += [f"{name}={shared[1].upper()}"] * (count > 1)
        else:
            fields[key.field] = read_value(key, text, place)
            if key.field == "exclusive":
                fields["sharing"] = ""
            if key.field == "allow_groups" and fields[key.field]:
                unsimulated.append(name)
            if key.field == "preempt_mode":
                unsimulated += keys.unsimulated_modes(text)
            # A size for each CPU replaces an inherited one for each node, and the reverse.
            stem, _, unit = key.field.rpartition("memory_per_")
            if unit in ("cpu", "node") and fields[key.field]:
                fields[f"{stem}memory_per_{'node' if unit == 'cpu' else 'cpu'}"] = None
    return fields


def _node_group(names: str, fields: dict[str, Any], place: str) -> NodeGroup:
    fields = dict(fields)
    boards = fields.get("boards", 1)
    per_socket = fields.get("cores_per_socket", 1) * fields.get("threads_per_core", 1)
    if "per_board" in fields:
        fields["sockets"] = boards * fields.pop("per_board")
    fields.setdefault("sockets", max(fields.get("cpus", 0) // per_socket, boards))
    fields.setdefault("cpus", fields["sockets"] * per_socket)
    if fields["cpus"] > 65_535:
        raise ConfError(place, "a node cannot have more than 65,535 CPUs")
    return NodeGroup(names, **fields)


def _natural_order(name: str) -> list[str | int]:
    parts: list[str | int] = list(_DIGITS.split(name))
    parts[1::2] = map(int, parts[1::2])
    return parts


def grouped(nodes: dict[str, NodeGroup]) -> tuple[NodeGroup, ...]:
    """These nodes in this order, with neighbours that share one group object kept together."""
    groups = []
    for _, run in groupby(nodes, lambda name: id(nodes[name])):
        names = list(run)
        group = nodes[names[0]]
        if hostlists.count(group.names) != len(names) or hostlists.expand(group.names) != names:
            group = replace(group, names=hostlists.compress(names))
        groups.append(group)
    return tuple(groups)


class ConfRecords:
    """Reads the lines that declare nodes first, since a partition may come before its nodes."""

    def __init__(self, lines: list[ConfLine], unsimulated: list[str]) -> None:
        self._lines = lines
        self.unsimulated = unsimulated
        self._nodes: dict[str, NodeGroup] = {}
        self._sets: dict[str, list[str]] = {}
        self._mentions = 0
        self._read_nodes()
        for line in self._of_kind("nodeset"):
            self._read_set(line)
        for line in self._of_kind("downnodes"):
            self._take_down(line)

    def __contains__(self, node: str) -> bool:
        return node in self._nodes

    def groups(self) -> tuple[NodeGroup, ...]:
        """Slurm numbers its nodes in the order of their names, which decides where jobs land."""
        return grouped(
            {name: self._nodes[name] for name in sorted(self._nodes, key=_natural_order)}
        )

    def partitions(self) -> tuple[Partition, ...]:
        defaults: dict[str, Any] = {"nodes": ""}
        found: dict[str, Partition] = {}
        for line in self._of_kind("partitionname"):
            name = line.pairs[0][1]
            fields = defaults | partition_fields(line.pairs[1:], line.place, self.unsimulated)
            if name.upper() == "DEFAULT":
                defaults = fields
                continue
            self._check_name("partition", name, line.place, name in found)
            if len(found) == MAX_PARTITIONS:
                raise ConfError(line.place, f"more than {MAX_PARTITIONS:,} partitions")
            fields["nodes"] = self.hostlist(fields["nodes"], line.place)
            found[name] = Partition(name, **fields)
        if not found:
            raise ConfError("slurm.conf", "no partition is declared; add a PartitionName= line")
        chosen = [name for name, partition in found.items() if partition.default][-1:]
        return tuple(replace(part, default=part.name in chosen) for part in found.values())

    def hostlist(self, text: str, place: str) -> str:
        """The same nodes as a plain host list, with no names of node sets."""
        if text.upper() == "ALL":
            return "ALL"
        names = self._members(text, place)
        if not any(item in self._sets for item in text.split(",")):
            return text.strip()
        return hostlists.compress(sorted(set(names), key=hostlists.sort_key))

    def _of_kind(self, kind: str) -> list[ConfLine]:
        return [line for line in self._lines if line.kind == kind]

    def _check_name(self, what: str, name: str, place: str, taken: bool) -> None:
        if not NAME.fullmatch(name):
            raise ConfError(place, f"{name[:80]!r} is not a {what} name; is a template unfilled?")
        if taken:
            raise ConfError(place, f"the {what} {name} is declared twice")

    def _expand(self, text: str, place: str) -> list[str]:
        try:
            count = hostlists.count(text)
        except InputError as error:
            raise ConfError(place, str(error)) from None
        if count > MAX_NODES:
            raise ConfError(place, f"more than {MAX_NODES:,} nodes")
        self._spend(count, place)
        return hostlists.expand(text)

    def _spend(self, mentions: int, place: str) -> None:
        self._mentions += mentions
        if self._mentions > MAX_MENTIONS:
            raise ConfError(place, f"the host lists name more than {MAX_MENTIONS:,} nodes in all")

    def _members(self, text: str, place: str) -> list[str]:
        names: list[str] = []
        for name in self._expand(text, place):
            if name in self._nodes:
                names.append(name)
            elif name in self._sets or name.upper() == "ALL":
                members = self._sets.get(name, self._nodes)
                self._spend(len(members), place)
                names += members
            else:
                raise ConfError(place, f"no NodeName= line declares the node {name}")
        return names

    def _node_fields(self, line: ConfLine) -> dict[str, Any]:
        fields = {}
        for name, text in line.pairs[1:]:
            if key := _NODE_KEYS.get(name.lower()):
                fields[key.field] = read_value(key, text, line.place)
                if key.field == "gres" and ":no_consume" in text:
                    self.unsimulated.append("Gres=no_consume")
                if key.field == "state" and text.upper().startswith("FAIL"):
                    self.unsimulated.append(f"State={text.upper()}")
            else:
                self.unsimulated.append(name)
        return fields

    def _read_nodes(self) -> None:
        defaults: dict[str, Any] = {}
        for line in self._of_kind("nodename"):
            names, own = line.pairs[0][1], self._node_fields(line)
            fields = defaults | own
            if "sockets" in own and "per_board" not in own:
                fields.pop("per_board", None)
            if names.upper() == "DEFAULT":
                defaults = fields
                continue
            group = _node_group(names, fields, line.place)
            for name in self._expand(names, line.place):
                self._check_name("node", name, line.place, name in self._nodes)
                self._nodes[name] = group
            if len(self._nodes) > MAX_NODES:
                raise ConfError(line.place, f"more than {MAX_NODES:,} nodes")
        if not self._nodes:
            raise ConfError("slurm.conf", "no node is declared; add a NodeName= line")

    def _read_set(self, line: ConfLine) -> None:
        given = {name.lower(): text for name, text in line.pairs}
        names = self._members(given.get("nodes", ""), line.place)
        if feature := given.get("feature"):
            self._spend(len(self._nodes), line.place)
            names += [name for name, group in self._nodes.items() if feature in group.features]
        self._sets[given["nodeset"]] = names

    def _take_down(self, line: ConfLine) -> None:
        fields = {"state": "down"} | self._node_fields(line)
        changed: dict[int, NodeGroup] = {}
        for name in self._members(line.pairs[0][1], line.place):
            group = self._nodes[name]
            self._nodes[name] = changed.setdefault(
                id(group), replace(group, state=fields["state"], reason=fields.get("reason", ""))
            )
