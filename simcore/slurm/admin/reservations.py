"""scontrol create, update and delete reservation."""

import re
from itertools import count

from msgspec.structs import replace

from simcore.cluster import nodesets
from simcore.cluster.conf.keys import read_list
from simcore.cluster.conf.values import parse_count, parse_time_limit
from simcore.cluster.refusals import Refusal, RefusedError
from simcore.cluster.states import REPEATS, Reservation
from simcore.scheduling.features import Constraint
from simcore.slurm.admin.changes import UPDATE_ERROR, as_operator
from simcore.slurm.errors import REFUSAL_TEXTS, RejectedError, not_simulated, refusal_text
from simcore.slurm.launch.options import check_length
from simcore.slurm.text.dates import parse_date
from simcore.slurm.views.show_cluster import RESERVATION_FLAGS
from simcore.slurm.views.view import View, failure, keyword
from simcore.units import DAY, Millis

MAX_RESERVATIONS = 200
_KEYS = (
    *("ReservationName", "StartTime", "EndTime", "Duration", "Nodes", "NodeCnt", "NodeCount"),
    *("Users", "Accounts", "Flags", "PartitionName", "Comment", "Features", "Groups", "Skip"),
    "TRES",
)
_UNSIMULATED = (
    *("AllowedPartitions", "BurstBuffer", "CoreCnt", "Licenses", "MaxStartDelay", "QOS"),
    "TRESPerNode",
)
_FULL_FLAGS = {"MAINTENANCE": "MAINT", "STATIC_ALLOC": "STATIC"}
_UNSIMULATED_FLAGS = (
    *("ANY_NODES", "FORCE_START", "LICENSE_ONLY", "PURGE_COMP", "REPLACE", "REPLACE_DOWN"),
    "USER_DELETE",
)
_NO_OWNER = "Reservation request lacks users, groups or accounts"


class _Request:
    """The words of a create or an update. `undone` ends each complaint."""

    def __init__(self, view: View, words: list[str], undone: str) -> None:
        self._view = view
        self._undone = undone
        self.given: dict[str, str] = {}
        self.signs: dict[str, str] = {}
        for word in words:
            typed, equals, text = word.partition("=")
            key = keyword(typed.rstrip("+-"), (*_KEYS, *_UNSIMULATED))
            if key in _UNSIMULATED:
                raise not_simulated(f"{key}= of a reservation")
            if key is None or not (equals or key in ("ReservationName", "Skip")):
                raise self.complaint(f"Unknown parameter {word}")
            if key == "TRES":
                if not re.fullmatch("node=[^,]*", text.lower()):
                    raise not_simulated("A reservation of anything but whole nodes")
                key, text = "NodeCnt", text.partition("=")[2]
            check_length(f"{key}=", text if key in ("Comment", "Features") else "")
            key = key.replace("NodeCount", "NodeCnt")
            self.given[key], self.signs[key] = text, typed[-1]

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
        return {"+": current + length, "-": current - length}.get(self.signs["Duration"], length)

    def _flags(self, text: str) -> tuple[str, ...]:
        known = (*RESERVATION_FLAGS, *_FULL_FLAGS, *_UNSIMULATED_FLAGS)
        flags = [keyword(word.partition("=")[0], known) for word in read_list(text)]
        if None in flags:
            raise self.complaint(f"Error parsing flags {text}")
        for flag in set(flags).intersection(_UNSIMULATED_FLAGS):
            raise not_simulated(f"Flags={flag}")
        return tuple(_FULL_FLAGS.get(flag, flag) for flag in flags if flag)

    def _list(self, key: str, current: tuple[str, ...]) -> tuple[str, ...]:
        if key not in self.given:
            return current
        named = self._flags(self.given[key]) if key == "Flags" else read_list(self.given[key])
        if self.signs[key] == "-":
            return tuple(name for name in current if name not in named)
        kept = current if self.signs[key] == "+" or key == "Flags" else ()
        return tuple(dict.fromkeys((*kept, *named)))

    def _nodes(self, current: str) -> str:
        text, table = self.given.get("Nodes", current), self._view.controller.nodes
        text = "ALL" if text.upper() == "ALL" else text
        change = {"+": nodesets.union, "-": nodesets.subtract}.get(self.signs.get("Nodes", ""))
        return table.hostlist(change(table.parse(current), table.parse(text))) if change else text

    def applied_to(self, old: Reservation) -> Reservation:
        start, flags = self._date("StartTime", old.start), self._list("Flags", old.flags)
        if "Nodes" in self.given:
            flags = tuple(dict.fromkeys((*flags, "SPEC_NODES")))
        return replace(
            old,
            start=start,
            end=self._date("EndTime", start + self._duration(old.end - old.start)),
            nodes=self._nodes(old.nodes),
            users=self._list("Users", old.users),
            accounts=self._list("Accounts", old.accounts),
            groups=self._list("Groups", old.groups),
            flags=flags,
            features=self.given.get("Features", old.features),
            comment=self.given.get("Comment", old.comment),
            lead=max(1, start - self._view.now) if "TIME_FLOAT" in flags else None,
            partition=self.given.get("PartitionName", old.partition),
        )

    def node_count(self) -> int | None:
        try:
            return parse_count(self.given["NodeCnt"]) if "NodeCnt" in self.given else None
        except ValueError:
            raise self.complaint(f"Invalid node count {self.given['NodeCnt']}") from None


def _with_free_nodes(view: View, wish: Reservation, wanted: int) -> Reservation:
    """Choose nodes that nothing else has a claim on for the period, its own ones first."""
    controller = view.controller
    usual = next((each.name for each in view.spec.partitions if each.default), "")
    partition = wish.partition or usual
    free = controller.nodes.partitions.get(partition, ())
    if wish.features:
        free = nodesets.intersect(free, Constraint(wish.features, controller.nodes).nodes)
    booked = controller.calendar.bookings.get(wish.name)
    own = nodesets.first(booked.nodes, wanted) if booked else ()
    claims = [own, controller.nodes_that(lambda each: each.down or each.drain or each.future)]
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
    if nodesets.count(free) < (lacking := wanted - nodesets.count(own)):
        raise RefusedError(Refusal.NODES_BUSY)
    chosen = nodesets.union(own, nodesets.first(free, lacking))
    return replace(wish, nodes=view.hostlist(chosen), partition=partition)


def _reserve(view: View, wish: Reservation, wanted: int | None, lead_in: str) -> None:
    controller = view.controller
    with as_operator(view, lead_in):
        if not all(view.user_named(name.lstrip("-")) for name in wish.users + wish.groups):
            raise failure(f"{lead_in}: Unspecified error")
        if wish.end <= view.now:
            raise failure(f"{lead_in}: Invalid time specified")
        if not controller.accounts.accounts.keys() >= {name.lstrip("-") for name in wish.accounts}:
            raise RefusedError(Refusal.INVALID_ACCOUNT)
        if wish.partition and wish.partition not in controller.partitions:
            raise RefusedError(Refusal.INVALID_PARTITION)
        try:
            chosen = wish if wanted is None else _with_free_nodes(view, wish, wanted)
            controller.reserve(chosen, view.proc.user)
        except RefusedError as error:
            if (
                error.refusal is not Refusal.NODES_BUSY
                or wanted is None
                or "creating" not in lead_in
            ):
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
    if any(sign in "+-" for sign in request.signs.get("Nodes", "")):
        raise request.complaint("Nodes can be added or removed only in an update")
    wish = request.applied_to(Reservation(request.given.get("ReservationName", ""), 0, 0))
    given, existing = request.given.keys(), view.controller.reservations
    lead_in = "Error creating the reservation"
    if "StartTime" not in given:
        raise request.complaint("A start time must be given")
    if not given & {"EndTime", "Duration"}:
        raise request.complaint("An end time or duration must be given")
    if not given & {"Nodes", "NodeCnt", "PartitionName"}:
        raise request.complaint("CoreCnt, Nodes, NodeCnt, TRES or Watts must be specified")
    if wish.partition and wish.nodes == "ALL" and "NodeCnt" not in given:
        wish = replace(wish, flags=(*wish.flags, "SPEC_NODES", "PART_NODES"))
    if not (owners := (*wish.accounts, *wish.users, *wish.groups)):
        raise request.complaint(
            "Either Users/Groups, AllowedPartitions, QOS and/or Accounts must be specified"
        )
    if view.is_operator and wish.name in existing:
        raise failure(f"{lead_in}: Duplicate reservation name")
    if len(existing) >= MAX_RESERVATIONS:
        raise failure(f"{lead_in}: the simulator allows {MAX_RESERVATIONS} reservations")
    _check_repeats(wish, "Reservation has", lead_in)
    first = view.controller.next_reservation_number()
    names = (f"{owners[0].lstrip('-')}_{number}" for number in count(first))
    name = wish.name[:100] or next(name for name in names if name not in existing)
    _reserve(view, replace(wish, name=name), request.node_count(), lead_in)
    view.proc.print(f"Reservation created: {name}")
    return 0


def update(view: View, words: list[str]) -> int:
    request = _Request(view, words, "No reservation update")
    with as_operator(view, UPDATE_ERROR):
        old = view.controller.reservations.get(request.given["ReservationName"])
        if old is None:
            raise RefusedError(Refusal.INVALID_RESERVATION)
        wish = request.applied_to(old.as_of(view.now))
    if "StartTime" in request.given and old.as_of(view.now).start <= view.now:
        raise failure(f"{UPDATE_ERROR}: Reservation already started")
    if not (wish.users or wish.accounts or wish.groups):
        raise failure(f"{UPDATE_ERROR}: {_NO_OWNER}")
    if "Skip" in request.given:
        if not wish.repeat:
            raise failure(
                f"{UPDATE_ERROR}: Reservation given is not skipable, try deleting instead"
            )
        wish = wish.as_of(wish.end)
    _check_repeats(wish, "Cannot update reservation to have", UPDATE_ERROR)
    _reserve(view, wish, request.node_count(), UPDATE_ERROR)
    view.proc.print("Reservation updated.")
    return 0


def delete(view: View, words: list[str]) -> int:
    with as_operator(view, f"delete_reservation {words[0]}"):
        name, jobs = words[0].partition("=")[2], view.visible_jobs(everything=True)
        waiting = any(job.request.reservation == name and not job.finished for job in jobs)
        if waiting and name in view.controller.reservations:
            raise RefusedError(Refusal.RESERVATION_IN_USE)
        view.controller.unreserve(name, view.proc.user)
    return 0
