"""Making and ending advance reservations."""

from typing import Final

from simcore.cluster import nodesets
from simcore.cluster.refusals import Refusal, RefusedError
from simcore.cluster.states import Reservation
from simcore.engine.allocator import Allocator
from simcore.engine.log import Logged
from simcore.engine.site import Site
from simcore.engine.waiting import Waiting
from simcore.scheduling.records import ReservedNodes

MAX_RESERVATIONS: Final = 500


class Reservations:
    def __init__(self, site: Site, waiting: Waiting, allocator: Allocator) -> None:
        self._site, self._clock = site, site.clock
        self._waiting, self._allocator = waiting, allocator
        self.next_due = site.calendar.next_change(site.clock.now)

    def reserve(self, reservation: Reservation, by: str = "root") -> None:
        """Make a reservation, or replace the one of that name."""
        nodes = self._site.nodes.parse(reservation.nodes)
        if reservation.partition in self._site.partitions:
            nodes = nodesets.intersect(nodes, self._site.nodes.partitions[reservation.partition])
        if not nodes or reservation.end <= max(reservation.start, self._clock.now):
            raise RefusedError(Refusal.INVALID_RESERVATION, reservation.name)
        if len(self._site.calendar.bookings.keys() | {reservation.name}) > MAX_RESERVATIONS:
            limit = f"a cluster holds at most {MAX_RESERVATIONS} reservations"
            raise RefusedError(Refusal.TOO_LARGE, limit)
        flags = {flag.upper() for flag in reservation.flags}
        for other in self._site.calendar.overlapping(reservation.start, reservation.end):
            shared = other.reservation.name != reservation.name and not flags & {"MAINT", "OVERLAP"}
            if shared and nodesets.intersect(other.nodes, nodes):
                raise RefusedError(Refusal.RESERVATION_OVERLAP, other.reservation.name)
        for job in () if "IGNORE_JOBS" in flags else self._allocator.jobs_on(nodes):
            inside = job.request.reservation == reservation.name
            if not inside and (job.start or 0) + job.limit > reservation.start:
                raise RefusedError(Refusal.NODES_BUSY, str(job.id))
        self._site.calendar.bookings[reservation.name] = ReservedNodes(reservation, nodes)
        self._site.log.write(self._clock.now, Logged.RESERVED, 0, nodes, reservation.name, by)
        self._changed()

    def unreserve(self, name: str, by: str = "root") -> None:
        if name not in self._site.calendar.bookings:
            raise RefusedError(Refusal.INVALID_RESERVATION, name)
        if any(job.request.reservation == name for *_, job in self._allocator.running):
            raise RefusedError(Refusal.RESERVATION_IN_USE, name)
        nodes = self._site.calendar.bookings.pop(name).nodes
        self._site.log.write(self._clock.now, Logged.UNRESERVED, 0, nodes, name, by)
        self._changed()

    def _changed(self) -> None:
        self._clock.revision += 1
        self._waiting.review_for_nodes()
        self.next_due = self._site.calendar.next_change(self._clock.now)

    def boundary_reached(self) -> None:
        """A reservation begins or ends now."""
        bookings = self._site.calendar.bookings
        for name, booking in list(bookings.items()):
            if booking.reservation.end <= self._clock.now:
                del bookings[name]
        self._changed()
