"""Advance reservations, as the scheduler sees them."""

from typing import Final

from mypy_extensions import mypyc_attr

from simcore.cluster import nodesets
from simcore.cluster.jobs import Job
from simcore.cluster.nodes import NodeTable
from simcore.cluster.nodesets import NodeSet
from simcore.cluster.requests import NEVER
from simcore.scheduling.records import ReservedNodes
from simcore.units import Millis

_REPEATS_PLANNED: Final = 7


@mypyc_attr(serializable=True)
class Calendar:
    def __init__(self, table: NodeTable) -> None:
        self.table = table
        self.bookings: dict[str, ReservedNodes] = {}

    def overlapping(self, start: Millis, end: Millis) -> list[ReservedNodes]:
        """Those that have an occurrence in that period."""
        found = []
        for booking in self.bookings.values():
            period = booking.reservation
            if period.end <= start or period.lead is not None:
                period = period.as_of(start)
            if period.start < end and start < period.end:
                found.append(booking)
        return found

    def allowed(self, job: Job, start: Millis, within: NodeSet | None = None) -> NodeSet:
        """The nodes of `within` that reservations leave to a job which starts at `start`."""
        nodes = self.table.all if within is None else within
        others = self.overlapping(start, start + job.limit)
        if job.request.reservation:
            own = self.bookings.get(job.request.reservation)
            if own is None or not self.is_open(own, start):
                return ()
            if "FLEX" not in own.reservation.flags:
                nodes = nodesets.intersect(nodes, own.nodes)
            others = [each for each in others if _yields(own, each)]
        for booking in others:
            nodes = nodesets.subtract(nodes, booking.nodes)
        return nodes

    def is_open(self, booking: ReservedNodes, time: Millis) -> bool:
        """Whether its jobs may start then, however long they ask for."""
        period = booking.reservation.as_of(time)
        return period.start <= time < period.end or "FLEX" in period.flags

    def preferred(self, job: Job) -> NodeSet:
        """The nodes that a job tries first: those of its reservation, if it may leave that."""
        own = self.bookings.get(job.request.reservation)
        return own.nodes if own and "FLEX" in own.reservation.flags else ()

    def changes(self) -> list[Millis]:
        periods = [booking.reservation for booking in self.bookings.values()]
        periods = [each for each in periods if each.lead is None]
        for period in [each for each in periods if each.repeat]:
            for _ in range(_REPEATS_PLANNED):
                periods.append(period := period.as_of(period.end))
        return [time for period in periods for time in (period.start, period.end)]

    def next_change(self, now: Millis) -> Millis:
        return min((time for time in self.changes() if time > now), default=NEVER)


def _yields(own: ReservedNodes, other: ReservedNodes) -> bool:
    """Whether the jobs of one reservation must keep off the nodes of another."""
    flags = own.reservation.flags
    if other is own or "MAINT" in flags:
        return False
    return "OVERLAP" not in flags or "MAINT" in other.reservation.flags
