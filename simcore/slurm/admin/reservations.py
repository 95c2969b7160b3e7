"""scontrol create, update and delete reservation."""

from itertools import count

from msgspec.structs import replace

from simcore.cluster import nodesets
from simcore.cluster.conf.keys import read_list
from simcore.cluster.conf.values import parse_count, parse_time_limit
from simcore.cluster.refusals import Refusal, RefusedError
from simcore.cluster.states import REPEATS, Reservation
from simcore.slurm.admin.changes import UPDATE_ERROR, as_operator
from simcore.slurm.errors import REFUSAL_TEXTS, RejectedError, not_simulated, refusal_text
from simcore.slurm.text.dates import parse_date
from simcore.slurm.views.view import View, failure, keyword
from simcore.units import DAY, Millis

MAX_RESERVATIONS = 200
_KEYS = (
    *("ReservationName", "StartTime", "EndTime", "Duration", "Nodes", "NodeCnt", "NodeCount"),
    *("Users", "Accounts", "Flags", "PartitionName"),
)
_UNSIMULATED = (
    *("BurstBuffer", "CoreCnt", "Features", "Groups", "Licenses", "MaxStartDelay", "Skip"),
    *("TRES", "Watts"),
)
_FLAGS = ("MAINT", "OVERLAP", "IGNORE_JOBS", *REPEATS, "MAGNETIC")
_IDLE_FLAGS = ("SPEC_NODES", "ALL_NODES", "STATIC_ALLOC", "PART_NODES", "NO_HOLD_JOBS_AFTER_END")
_UNSIMULATED_FLAGS = (
    *("ANY_NODES", "FIRST_CORES", "FLEX", "LICENSE_ONLY", "PURGE_COMP", "REPLACE"),
    *("REPLACE_DOWN", "TIME_FLOAT"),
)


class _Request:
    """The words of a create or an update. `undone` ends each complaint."""

    def __init__(self, view: View, words: list[str], undone: str) -> None:
        self._view = view
        self._undone = undone
        self.given: dict[str, str] = {}
        self._signs: dict[str, str] = {}
        for word in words:
            typed, equals, text = word.partition("=")
            key = keyword(typed.rstrip("+-"), (*_KEYS, *_UNSIMULATED))
            if key in _UNSIMULATED:
                raise not_simulated(f"{key}= of a reservation")
            if key is None or not (equals or key == "ReservationName"):
                raise self.complaint(f"Unknown parameter {word}")
            key = key.replace("NodeCount", "NodeCnt")
            self.given[key], self._signs[key] = text, typed[-1]

    def complaint(self, text: str) -> RejectedError:
        return RejectedError(f"{text}.  {self._undone}.")

    def _date(self, key: str, otherwise: Millis) -> Millis:
        try:
            return parse_date(self.given[key], self._view.now) if key in self.given else otherwise
        except ValueError:
            raise self.complaint(
                f"Invalid {key[:-4].lower()} time {key}={self.given[key]}"
            ) from None

    def _duration(self, current: Millis) -> Millis:
        if "Duration" not in self.given:
            return current
        try:
            length = parse_time_limit(self.given["Duration"])
        except ValueError:
            raise self.complaint(f"Invalid duration Duration={self.given['Duration']}") from None
        length = 365 * DAY if length is None else length
        return {"+": current + length, "-": current - length}.get(self._signs["Duration"], length)

    def _flags(self, text: str) -> tuple[str, ...]:
        known = (*_FLAGS, "MAINTENANCE", *_IDLE_FLAGS, *_UNSIMULATED_FLAGS)
        flags = [keyword(word, known) for word in read_list(text)]
        if None in flags:
            raise self.complaint(f"Error parsing flags {text}")
        for flag in set(flags).intersection(_UNSIMULATED_FLAGS):
            raise not_simulated(f"Flags={flag}")
        return tuple(f for f in _FLAGS if f in flags or (f == "MAINT" and "MAINTENANCE" in flags))

    def _list(self, key: str, current: tuple[str, ...]) -> tuple[str, ...]:
        if key not in self.given:
            return current
        named = self._flags(self.given[key]) if key == "Flags" else read_list(self.given[key])
        if self._signs[key] == "-":
            return tuple(name for name in current if name not in named)
        kept = current if self._signs[key] == "+" or key == "Flags" else ()
        return tuple(dict.fromkeys((*kept, *named)))

    def applied_to(self, old: Reservation) -> Reservation:
        start = self._date("StartTime", old.start)
        nodes = self.given.get("Nodes", old.nodes)
        return replace(
            old,
            start=start,
            end=self._date("EndTime", start + self._duration(old.end - old.start)),
            nodes="ALL" if nodes.upper() == "ALL" else nodes,
            users=self._list("Users", old.users),
            accounts=self._list("Accounts", old.accounts),
            flags=self._list("Flags", old.flags),
            partition=self.given.get("PartitionName", old.partition),
        )

    def node_count(self) -> int | None:
        try:
            return parse_count(self.given["NodeCnt"]) if "NodeCnt" in self.given else None
        except ValueError:
            raise self.complaint(f"Invalid node count {self.given['NodeCnt']}") from None


def _with_free_nodes(view: View, wish: Reservation, wanted: int) -> Reservation:
    """Choose nodes that nothing else has a claim on for the period."""
    controller = view.controller
    usual = next((each.name for each in view.spec.partitions if each.default), "")
    partition = wish.partition or usual
    free = controller.nodes.partitions.get(partition, ())
    claims = [controller.nodes_that(lambda each: each.down or each.drain or each.future)]
    claims += [
        booking.nodes
        for booking in controller.calendar.overlapping(wish.start, wish.end)
        if booking.reservation.name != wish.name
    ]
    if "IGNORE_JOBS" not in wish.flags:
        running = controller.jobs_on(free)
        claims += [job.nodes for job in running if job.due > wish.start]
    for nodes in claims:
        free = nodesets.subtract(free, nodes)
    if nodesets.count(free) < wanted:
        raise RefusedError(Refusal.NODES_BUSY)
    return replace(wish, nodes=view.hostlist(nodesets.first(free, wanted)), partition=partition)


def _reserve(view: View, wish: Reservation, wanted: int | None, lead_in: str) -> None:
    controller = view.controller
    with as_operator(view, lead_in):
        if not all(map(view.user_named, wish.users)):
            raise failure(f"{lead_in}: Invalid user id")
        if not controller.accounts.accounts.keys() >= set(wish.accounts):
            raise RefusedError(Refusal.INVALID_ACCOUNT)
        if wish.partition and wish.partition not in controller.partitions:
            raise RefusedError(Refusal.INVALID_PARTITION)
        try:
            chosen = wish if wanted is None else _with_free_nodes(view, wish, wanted)
            controller.reserve(chosen, view.proc.user)
        except RefusedError as error:
            if error.refusal is not Refusal.NODES_BUSY or "creating" not in lead_in:
                raise
            raise failure(
                f"{lead_in}: {refusal_text(error)}\n"
                "Note, unless nodes are directly requested a reservation must exist in a single "
                "partition.\nIf no partition is requested the default partition is assumed."
            ) from None


def _check_repeats(wish: Reservation, cause: str, lead_in: str) -> None:
    if len(REPEATS.keys() & wish.flags) > 1:
        raise RejectedError(
            f"{cause} multiple reoccurring flags. Please specify only one reoccurring flag",
            after=f"{lead_in}: {REFUSAL_TEXTS[Refusal.NOT_SUPPORTED]}",
        )


def create(view: View, words: list[str]) -> int:
    request = _Request(view, words, "No reservation created")
    wish = request.applied_to(Reservation(request.given.get("ReservationName", ""), 0, 0))
    given, existing = request.given.keys(), view.controller.reservations
    lead_in = "Error creating the reservation"
    if "StartTime" not in given:
        raise request.complaint("A start time must be given")
    if not given & {"EndTime", "Duration"}:
        raise request.complaint("An end time or duration must be given")
    if not given & {"Nodes", "NodeCnt", "PartitionName"}:
        raise request.complaint(
            "CoreCnt, Nodes, NodeCnt, BurstBuffer, Licenses or Watts must be specified"
        )
    if not (owners := (*wish.accounts, *wish.users)):
        raise request.complaint(
            "Either Users/Groups, AllowedPartitions, QOS and/or Accounts must be specified"
        )
    if view.is_operator and wish.name in existing:
        raise failure(f"{lead_in}: Duplicate reservation name")
    if len(existing) >= MAX_RESERVATIONS:
        raise failure(f"{lead_in}: the simulator allows {MAX_RESERVATIONS} reservations")
    _check_repeats(wish, "Reservation has", lead_in)
    names = (f"{owners[0]}_{number}" for number in count(len(existing) + 1))
    name = wish.name[:100] or next(name for name in names if name not in existing)
    _reserve(view, replace(wish, name=name), request.node_count(), lead_in)
    view.proc.print(f"Reservation created: {name}")
    return 0


def update(view: View, words: list[str]) -> int:
    request = _Request(view, words, "No reservation update")
    lead_in = "Error updating the reservation"
    with as_operator(view, lead_in):
        old = view.controller.reservations.get(request.given["ReservationName"])
        if old is None:
            raise RefusedError(Refusal.INVALID_RESERVATION)
    wish = request.applied_to(old)
    _check_repeats(wish, "Cannot update reservation to have", UPDATE_ERROR)
    _reserve(view, wish, request.node_count(), lead_in)
    view.proc.print("Reservation updated.")
    return 0


def delete(view: View, words: list[str]) -> int:
    with as_operator(view, f"delete_reservation {words[0]}"):
        view.controller.unreserve(words[0].partition("=")[2], view.proc.user)
    return 0
