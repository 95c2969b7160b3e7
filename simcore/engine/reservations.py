"""Making and ending advance reservations."""

from typing import Final

from msgspec.structs import replace

from simcore.cluster import nodesets
from simcore.cluster.jobs import PENDING, Job
from simcore.cluster.refusals import Refusal, RefusedError
from simcore.cluster.states import Reason, Reservation
from simcore.engine.allocator import Allocator
from simcore.engine.lifecycle import JobLifecycle
from simcore.engine.log import Logged
from simcore.engine.site import Site
from simcore.engine.state import ControllerState
from simcore.engine.table import JobTable
from simcore.engine.transitions import Trigger
from simcore.engine.waiting import Waiting
from simcore.scheduling.records import ReservedNodes
from simcore.units import DAY

MAX_RESERVATIONS: Final = 500
_REMEMBERED: Final = 2 * MAX_RESERVATIONS


class Reservations:
    def __init__(
        self,
        site: Site,
        table: JobTable,
        waiting: Waiting,
        allocator: Allocator,
        lifecycle: JobLifecycle,
        state: ControllerState,
    ) -> None:
        self._site, self._clock, self._table = site, site.clock, table
        self._waiting, self._allocator, self._lifecycle = waiting, allocator, lifecycle
        self.next_due = site.calendar.next_change(site.clock.now)
        self._made = dict(state.reserved)

    def save(self, state: ControllerState) -> None:
        state.reserved = dict(self._made)

    def next_number(self) -> int:
        return max(self._made, default=0) + 1

    def number_of(self, job: Job) -> int:
        """Of the job's reservation, whose name may have been used again since; 0 for none."""
        name, at = job.request.reservation, job.start or self._clock.now
        made = self._made.items() if name else {}.items()
        return max([n for n, (since, its) in made if its == name and since <= at], default=0)

    def reserve(self, reservation: Reservation, by: str = "root") -> None:
        """Make a reservation, or replace the one of that name."""
        nodes = self._site.nodes.parse(reservation.nodes)
        if reservation.nodes == "ALL" and reservation.partition in self._site.partitions:
            nodes = nodesets.intersect(nodes, self._site.nodes.partitions[reservation.partition])
        if not nodes or reservation.end <= max(reservation.start, self._clock.now):
            raise RefusedError(Refusal.INVALID_RESERVATION, reservation.name)
        if len(self._site.calendar.bookings.keys() | {reservation.name}) > MAX_RESERVATIONS:
            limit = f"a cluster holds at most {MAX_RESERVATIONS} reservations"
            raise RefusedError(Refusal.TOO_LARGE, limit)
        flags = {flag.upper() for flag in reservation.flags}
        for other in () if flags & {"MAINT", "OVERLAP"} else self._site.calendar.bookings.values():
            shared = other.reservation.name != reservation.name
            if shared and nodesets.intersect(other.nodes, nodes) and _meet(other, reservation):
                raise RefusedError(Refusal.RESERVATION_OVERLAP, other.reservation.name)
        for job in () if "IGNORE_JOBS" in flags else self._allocator.jobs_on(nodes):
            inside = job.request.reservation == reservation.name
            if not inside and job.due > reservation.start:
                raise RefusedError(Refusal.NODES_BUSY, str(job.id))
        if reservation.name not in self._site.calendar.bookings:
            number = self.next_number()
            self._made[number] = self._clock.now, reservation.name
            self._made.pop(number - _REMEMBERED, None)
        self._site.calendar.bookings[reservation.name] = ReservedNodes(reservation, nodes)
        self._site.log.write(self._clock.now, Logged.RESERVED, 0, nodes, reservation.name, by)
        self._changed()

    def unreserve(self, name: str, by: str = "root") -> None:
        if name not in self._site.calendar.bookings:
            raise RefusedError(Refusal.INVALID_RESERVATION, name)
        if any(job.request.reservation == name for job in self._allocator.holding()):
            raise RefusedError(Refusal.RESERVATION_IN_USE, name)
        nodes = self._site.calendar.bookings.pop(name).nodes
        self._site.log.write(self._clock.now, Logged.UNRESERVED, 0, nodes, name, by)
        self._changed()

    def _changed(self) -> None:
        self._clock.revision += 1
        self._site.update_reviewing()
        self._site.ask_for_review()
        self._waiting.review_for_nodes()
        self.next_due = self._site.calendar.next_change(self._clock.now)

    def boundary_reached(self) -> None:
        """A reservation begins or ends now."""
        bookings = self._site.calendar.bookings
        for name, booking in list(bookings.items()):
            current = booking.reservation.as_of(self._clock.now)
            if booking.reservation.end <= self._clock.now and current.lead is None:
                self._close(booking.reservation)
            if current.end <= self._clock.now:
                del bookings[name]
            else:
                bookings[name] = ReservedNodes(current, booking.nodes)
        self._changed()

    def _close(self, ended: Reservation) -> None:
        """Its running jobs are out of time. Those that wait are held, unless it comes again."""
        self._site.charge(len(self._table.by_id) // 4)
        flexible = "FLEX" in ended.flags
        for job in [job for job in self._table.live() if job.request.reservation == ended.name]:
            if job.state is not PENDING:
                if not flexible:
                    self._lifecycle.apply(job, Trigger.TIME_LIMIT)
            elif not ended.repeat:
                if flexible or "NO_HOLD_JOBS_AFTER_END" in ended.flags:
                    job.request = replace(job.request, reservation="")
                else:
                    job.held = job.held or Reason.RESERVATION_DELETED
                self._waiting.review(job)

    def _magnets(self) -> list[Reservation]:
        now = self._clock.now
        current = [each.reservation for each in self._site.calendar.overlapping(now, now + 1)]
        return [each for each in current if "MAGNETIC" in each.flags]

    def may_attract(self, job: Job) -> bool:
        """Slurm queues such a job, even if it could start at once."""
        admitted = any(each.admits(job.user, job.account) for each in self._magnets())
        return admitted and not job.request.reservation

    def attract(self, queue: list[Job]) -> None:
        """Start in each open magnetic reservation the jobs that it admits and has room for."""
        now = self._clock.now
        for reservation in self._magnets():
            self._site.charge(len(queue))
            unfit = set()
            for job in [job for job in queue if reservation.admits(job.user, job.account)]:
                shape = job.demands or job.demand
                free = not (job.request.reservation or job.het_size or shape in unfit)
                while free and job.queued and now + job.limit <= reservation.end:
                    if not (free := self._start_in(job, reservation.name)):
                        unfit.add(shape)

    def _start_in(self, job: Job, name: str) -> bool:
        asked = job.request
        job.request = replace(asked, reservation=name)
        if started := self._allocator.start_aside(job):
            started.attracted = True
        if started is not job:  # it still waits, or the rest of its array does
            job.request = asked
        return started is not None


def _meet(booking: ReservedNodes, new: Reservation) -> bool:
    """Whether any occurrences of the two overlap. Every pattern comes round within a week."""
    old = booking.reservation
    last = max(old.start, new.start) + 7 * DAY
    while max(old.start, new.start) <= last:
        if old.start < new.end and new.start < old.end:
            return True
        if new.end < old.end:
            old, new = new, old
        if not old.repeat:
            return False
        old = old.as_of(new.start)
    return False
