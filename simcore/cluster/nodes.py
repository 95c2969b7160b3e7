"""The names and fixed properties of a cluster's nodes."""

from bisect import bisect_left, bisect_right
from functools import cached_property, lru_cache
from itertools import accumulate, groupby, pairwise

from simcore.cluster import hostlists, nodesets
from simcore.cluster.nodesets import Edges, NodeSet
from simcore.cluster.refusals import Refusal, RefusedError
from simcore.cluster.spec import ClusterSpec, NodeGroup, Partition
from simcore.errors import InputError


class NodeTable:
    def __init__(self, spec: ClusterSpec) -> None:
        self.groups = spec.nodes
        self._edges = [0, *accumulate(hostlists.count(group.names) for group in spec.nodes)]
        self.count = self._edges[-1]
        self.all: NodeSet = (0, self.count) if self.count else ()
        self.spans: list[tuple[NodeGroup, NodeSet]] = [
            (group, span)
            for group, span in zip(spec.nodes, pairwise(self._edges), strict=True)
            if span[0] < span[1]
        ]
        self.cloud = nodesets.join(span for group, span in self.spans if group.state == "cloud")
        self.partitions = {part.name: self.parse(part.nodes) for part in spec.partitions}

    @cached_property
    def names(self) -> list[str]:
        return [name for group in self.groups for name in hostlists.expand(group.names)]

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.names)}

    @cached_property
    def tiers(self) -> list[NodeSet]:
        """For each weight in turn, the nodes of that weight or less."""
        by_weight = groupby(sorted(self.spans, key=_weight), _weight)
        alike = (nodesets.join(span for _, span in spans) for _, spans in by_weight)
        return list(accumulate(alike, nodesets.union))

    def group(self, node: int) -> NodeGroup:
        return self.groups[bisect_right(self._edges, node) - 1]

    def by_group(self, nodes: Edges) -> list[tuple[NodeGroup, NodeSet]]:
        if not nodes:
            return []
        if len(self.groups) == 1:
            return [(self.groups[0], tuple(nodes))]
        low, high = (
            bisect_right(self._edges, nodes[0]) - 1,
            bisect_right(self._edges, nodes[-1] - 1),
        )
        return [
            (self.groups[index], part)
            for index in range(low, high)
            if self._edges[index] < self._edges[index + 1]
            and (part := nodesets.intersect(nodes, self._edges[index : index + 2]))
        ]

    def cpus(self, nodes: Edges) -> int:
        if len(self.groups) == 1:
            return self.groups[0].cpus * nodesets.count(nodes)
        return sum(group.cpus * nodesets.count(part) for group, part in self.by_group(nodes))

    def parse(self, hostlist: str) -> NodeSet:
        """The nodes of a host list, or of "ALL"."""
        if hostlist == "ALL":
            return self.all
        for group, span in self.spans:
            if group.names == hostlist:
                return span
        try:
            return nodesets.of(self.numbers[name] for name in hostlists.expand(hostlist))
        except KeyError as error:
            raise RefusedError(Refusal.INVALID_NODE_NAME, error.args[0]) from None
        except InputError:
            raise RefusedError(Refusal.INVALID_NODE_NAME, hostlist) from None

    def names_of(self, nodes: Edges) -> list[str]:
        return [name for low, high in nodesets.ranges(nodes) for name in self.names[low:high]]

    def hostlist(self, nodes: Edges) -> str:
        """The nodes as a sorted host list."""
        if len(nodes) == 2 and nodes[1] - nodes[0] == 1:
            return self.names[nodes[0]]
        runs = []
        for low, high in nodesets.ranges(nodes):
            breaks = self._breaks[bisect_right(self._breaks, low) : bisect_left(self._breaks, high)]
            for first, end in pairwise((low, *breaks, high)):
                prefix, digits = hostlists.split_name(self.names[first])
                runs.append((prefix, digits, self.names[end - 1][len(prefix) :]))
        runs.sort(key=lambda run: (hostlists.prefix_order(run[0]), len(run[1]), run[1]))
        return hostlists.join_runs(runs)

    @cached_property
    def _breaks(self) -> list[int]:
        """The nodes whose names do not count on from the one before."""
        keys = enumerate(map(hostlists.sort_key, self.names))
        offsets = [(prefix, width, number - node) for node, (prefix, width, number) in keys]
        return [node for node, pair in enumerate(pairwise(offsets), 1) if pair[0] != pair[1]]


def _weight(span: tuple[NodeGroup, NodeSet]) -> int:
    return span[0].weight


def node_table(spec: ClusterSpec) -> NodeTable:
    """A table never changes, so all the labs and trial copies of one cluster share it."""
    return _shared_table(spec.nodes, tuple((each.name, each.nodes) for each in spec.partitions))


@lru_cache(maxsize=16)
def _shared_table(nodes: tuple[NodeGroup, ...], members: tuple[tuple[str, str], ...]) -> NodeTable:
    return NodeTable(ClusterSpec(nodes, tuple(Partition(*each) for each in members)))
