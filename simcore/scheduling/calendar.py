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
            if period.end <= start:
                period = period.as_of(start)
            if period.start < end and start < period.end:
                found.append(booking)
        return found

    def allowed(self, job: Job, start: Millis, within: NodeSet | None = None) -> NodeSet:
        """The nodes of `within` that reservations leave to a job which starts at `start`."""
        nodes = self.table.all if within is None else within
        if job.request.reservation:
            own = self.bookings.get(job.request.reservation)
            length = 1 if job.request.time_limit is None else job.limit
            if own is None:
                return ()
            period = own.reservation.as_of(start)
            is_open = period.start <= start <= period.end - length
            return nodesets.intersect(nodes, own.nodes) if is_open else ()
        for booking in self.overlapping(start, start + job.limit):
            nodes = nodesets.subtract(nodes, booking.nodes)
        return nodes

    def changes(self) -> list[Millis]:
        periods = [booking.reservation for booking in self.bookings.values()]
        for period in [each for each in periods if each.repeat]:
            for _ in range(_REPEATS_PLANNED):
                periods.append(period := period.as_of(period.end))
        return [time for period in periods for time in (period.start, period.end)]

    def next_change(self, now: Millis) -> Millis:
        return min((time for time in self.changes() if time > now), default=NEVER)
