"""When nodes were out of service."""

from typing import NamedTuple

from msgspec.structs import replace

from simcore.cluster import nodesets
from simcore.engine.log import LogEntry, Logged
from simcore.slurm.views.view import View
from simcore.units import Millis

_ABOUT_SERVICE = (Logged.NODES_DOWN, Logged.NODES_DRAINED, Logged.NODES_RESUMED)


class Outage(NamedTuple):
    node: int
    cause: LogEntry
    end: Millis | None


def outages(view: View) -> list[Outage]:
    """The outages, ordered by node and then by time. A new reason starts a new outage."""
    controller = view.controller
    initial = [
        LogEntry(controller.started_at, event, 0, nodes, group.reason, "root")
        for group, nodes in controller.nodes.spans
        if (event := {"down": Logged.NODES_DOWN, "drain": Logged.NODES_DRAINED}.get(group.state))
    ]
    current: dict[int, LogEntry] = {}
    found = []
    for entry in (*initial, *(each for each in controller.log if each.event in _ABOUT_SERVICE)):
        view.proc.charge(nodesets.count(entry.nodes) * 2)
        for node in nodesets.members(entry.nodes):
            if node in current:
                found.append(Outage(node, current.pop(node), entry.at))
            if entry.event is not Logged.NODES_RESUMED:
                current[node] = entry
    # The log keeps only its latest entries, but a node that is still out knows since when.
    for _, status, nodes in controller.node_statuses():
        if (state := status.condition).down or state.drain:
            event = Logged.NODES_DOWN if state.down else Logged.NODES_DRAINED
            entry = LogEntry(state.reason_at or 0, event, 0, nodes, state.reason, state.reason_by)
            current = dict.fromkeys(nodesets.members(nodes), entry) | current
    found += [Outage(node, entry, None) for node, entry in current.items()]
    begun = filter(None, (_once_empty(view, outage) for outage in found))
    return sorted(begun, key=lambda outage: (outage.node, outage.cause.at))


def _once_empty(view: View, outage: Outage) -> Outage | None:
    """A draining node is out of service only from the end of its last job."""
    node, cause, end = outage
    if cause.event is not Logged.NODES_DRAINED:
        return outage
    jobs = view.controller.history(since=cause.at, until=cause.at, duplicates=True)
    view.proc.charge(20 + len(jobs))
    there = [j for j in jobs if nodesets.contains(j.nodes, node) and (j.start or 0) <= cause.at]
    empty = max([cause.at, *(job.end or 0 for job in there)])
    if not all(job.finished for job in there) or (end is not None and end < empty):
        return None
    return Outage(node, replace(cause, at=empty), end)
