"""sinfo: partitions, and the states of their nodes."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from msgspec import structs

from simcore.cluster import nodesets
from simcore.cluster.conf.keys import read_list
from simcore.cluster.nodesets import NodeSet
from simcore.cluster.states import Reservation
from simcore.shell.command import Outcome
from simcore.shell.options import Option
from simcore.slurm.errors import RejectedError
from simcore.slurm.text.tables import (
    Column,
    Field,
    by_letter,
    by_word,
    letter_format,
    sort_rows,
    word_format,
)
from simcore.slurm.text.times import long_duration
from simcore.slurm.views.dumps.cluster import dump_lines
from simcore.slurm.views.nodes import SimilarNodes, visible_nodes
from simcore.slurm.views.sinfo_fields import DIVIDING, HOSTS, NODE_FIELDS, SIZES, NodeRow
from simcore.slurm.views.view import Iteration, View, keyword, slurm_command

_LETTERS = by_letter(NODE_FIELDS)
_WORDS = by_word(NODE_FIELDS)
_SORT_KEYS = _LETTERS | {"#P": Field[NodeRow]("", lambda row: row.place)}
_VALID_STATES = (
    "unknown,down,idle,allocated,mixed,future,drain,drained,draining,no_respond,reserved,planned,"
    "blocked,cloud,completing,powering_down,powered_down,power_down,powering_up,power_up,inval,"
    "fail,maint,reboot,reboot^,external,dynamic_future,dynamic_norm"
)


def _has(state: str) -> Callable[[SimilarNodes], bool]:
    return lambda similar: state == similar.base() or state in similar.flags()


_STATE_TESTS: dict[str, Callable[[SimilarNodes], bool]] = {
    "allocated": lambda similar: similar.status.cpus > 0,
    "drain": _has("DRAIN"),
    "drained": lambda similar: similar.status.condition.drain and not similar.busy,
    "draining": lambda similar: similar.status.condition.drain and similar.busy,
    "drng": lambda similar: similar.status.condition.drain and similar.busy,
    "no_respond": _has("NOT_RESPONDING"),
    "maint": _has("MAINTENANCE"),
    "resv": _has("RESERVED"),
    "plnd": _has("PLANNED"),
    **{
        state: _has(state.upper())
        for state in (
            *("down", "idle", "mixed", "future", "futr", "reserved", "cloud", "completing"),
            *("powering_down", "powered_down", "power_down", "powering_up", "planned", "fail"),
            *("reboot", "reboot_issued", "reboot_requested", "unknown", "blocked", "power_up"),
            *("inval", "external", "dynamic_future", "dynamic_norm"),
        )
    },
}

_MANUAL = """\
Each line gathers the nodes of one partition that are in one state. A * marks the default
partition. States: idle, mix (some CPUs are taken), alloc (all are), plnd (idle, but kept for a
waiting job), resv, maint, drng (draining), drain and down. A ~ after the state means powered
off, # powering up, % powering down and * not responding.

A format is a string of %[.][WIDTH]LETTER. Common letters: P partition, l time limit, D node
count, T state, N node list, n one line for each node, c CPUs, m memory, G GPUs, f features,
C CPUs as allocated/idle/other/total, E why a node is out of service.

    sinfo -s
    sinfo -N -l
    sinfo -o '%P %D %c %m %G'

SINFO_FORMAT, SINFO_PARTITION, SINFO_SORT and SINFO_ALL give defaults for the options."""


@slurm_command(
    "sinfo",
    "show partitions and nodes",
    usage="[-abdelNRrsTv] [-i seconds] [-t states] [-p partition] [-n nodes]\n"
    "             [-S fields] [-o format] [-O Format] [--federation] [--local]",
    manual=_MANUAL,
    shared="clusters dumps",
    options=[
        Option("-a --all", "include hidden partitions"),
        Option("-d --dead", "only nodes that do not respond"),
        Option("-e --exact", "gather only nodes of the same size"),
        Option("-o --format=FORMAT", "the columns, by letter: '%P %D %c'"),
        Option("-O --Format=FIELDS", "the columns, by name: partition,nodes,cpus"),
        Option("-F --future", "include nodes in the FUTURE state"),
        Option("--helpformat", "list the letters of --format"),
        Option("--helpFormat", "list the fields of --Format"),
        Option("--helpstate", "list the states"),
        Option("--hide"),
        Option("-i --iterate=SECONDS", "report again at this interval"),
        Option("-R --list-reasons", "why nodes are down or drained"),
        Option("-l --long", "more columns"),
        Option("--noconvert"),
        Option("-N --Node", "one line for each node and partition"),
        Option("-n --nodes=NODES", "only these nodes"),
        Option("-h --noheader", "leave out the header"),
        Option("-p --partition=NAMES", "only these partitions", "partition"),
        Option("-T --reservation", "show reservations"),
        Option("-r --responding", "only nodes that respond"),
        Option("-S --sort=LETTERS", "the order, such as P,-t; a minus reverses"),
        Option("-t --states=STATES", "only nodes in these states", tuple(_STATE_TESTS)),
        Option("-s --summarize", "one line for each partition"),
    ],
)
def sinfo(view: View) -> Outcome:
    if view.print_choices(_LETTERS, _WORDS, _VALID_STATES.split(",")):
        return 0
    return SinfoIteration.begin(view, "Error: invalid entry for --iterate={}")


def _report(view: View) -> int:
    args = view.args
    view.refuse_long_with_format()
    nodes = _chosen_nodes(view)
    view.announce_cluster()
    if "reservation" in args:
        return _print_reservations(view)
    places = _chosen_partitions(view)
    if view.dumps:
        return dump_lines(view, _rows(view, places, nodes, list(DIVIDING.values())))
    columns = _columns(view, places, nodes)
    rows = _rows(view, places, nodes, [column.field for column in columns])
    order = view.setting("sort", "SINFO_SORT") or ("N" if "Node" in args else "#P,-t")
    known = [key for key in order.split(",") if key.lstrip("+-") in _SORT_KEYS]
    sort_rows(rows, ",".join(known), _SORT_KEYS)
    view.print_date()
    view.print_formatted(columns, rows)
    return 0


def _chosen_partitions(view: View) -> list[int]:
    names = view.names("partition", "SINFO_PARTITION")
    everything = view.args.last_of("all", "hide") == "all" or "SINFO_ALL" in view.proc.env
    return [
        place
        for place, partition in enumerate(view.spec.partitions)
        if (partition.name in names if names else everything or not partition.hidden)
    ]


def _state_test(text: str) -> Callable[[SimilarNodes], bool]:
    tests = []
    for word in read_list(re.sub("[&+]", ",", text)):
        state = keyword(word.removeprefix("~"), _STATE_TESTS)
        if state is None:
            raise RejectedError(f'Bad state string: "{word}"', f"valid states: {_VALID_STATES}")
        tests.append((_STATE_TESTS[state], word.startswith("~")))
    combine = all if re.search("[&+]", text) else any
    return lambda similar: combine(test(similar) != negated for test, negated in tests)


def _chosen_nodes(view: View) -> list[SimilarNodes]:
    args = view.args
    nodes = visible_nodes(view, future="future" in args)
    states = args.get("states") or ("down,drain" if "list-reasons" in args else "all")
    if states.lower() != "all":
        nodes = list(filter(_state_test(states), nodes))
    if which := args.last_of("dead", "responding"):
        nodes = [n for n in nodes if ("NOT_RESPONDING" in n.flags()) == (which == "dead")]
    if (text := args.get("nodes")) is None:
        return nodes
    names, numbers = view.hosts(text), view.controller.nodes.numbers
    if len(names) == 1:  # asked about one node, Slurm overlooks what suspended jobs keep of it
        nodes = [
            n if n.status.cpus else n._replace(status=structs.replace(n.status, memory=0))
            for n in nodes
        ]
    return list(_within(nodes, nodesets.of(numbers[name] for name in names if name in numbers)))


def _within(nodes: list[SimilarNodes], wanted: NodeSet) -> Iterator[SimilarNodes]:
    for similar in nodes:
        if common := nodesets.intersect(similar.nodes, wanted):
            yield SimilarNodes(similar.group, similar.status, common)


def _default_format(view: View, places: list[int], nodes: list[SimilarNodes]) -> str:
    args, partitions = view.args, view.spec.partitions
    long = "long" in args
    width = max([9, *(len(partitions[at].name) + partitions[at].default for at in places)])
    if "summarize" in args:
        return f"%{width}P %.5a %.10l %.16F %N"
    if "Node" in args:
        names = (view.controller.nodes.names_of(similar.nodes) for similar in nodes)
        start = f"%{max([8, *(max(map(len, some)) for some in names)]) + 1}N %.6D %.{width}P"
        return f"{start} %.11T %4c %.8z %.6m %.8d %.6w %.8f %20E" if long else f"{start} %6t"
    if "list-reasons" in args:
        return "%20E %12U %19H %6t %N" if long else "%20E %9u %19H %N"
    middle = "%.10s %.4r %.8h %.10g %.6D %.11T %.11i" if long else "%.6D %.6t"
    return f"%{width}P %.5a %.10l {middle} %N"


def _columns(view: View, places: list[int], nodes: list[SimilarNodes]) -> list[Column[NodeRow]]:
    text = None if "long" in view.args else view.setting("format", "SINFO_FORMAT")
    by_name = view.args["Format"] if view.args.last_of("format", "Format") == "Format" else None
    if by_name is not None and by_name.lower() != "all":
        complaint = "Invalid job format specification: {}"
        return word_format(by_name, _WORDS, lambda name: view.warn(complaint.format(name)))
    if by_name is not None or (text or "").lower() == "%all":
        columns = letter_format("%all", _LETTERS, view.warn)
        # Slurm leaves a space after each field of a capital letter.
        lower = sum(map(str.islower, _LETTERS))
        return columns[:lower] + [replace(c, suffix=f" {c.suffix}") for c in columns[lower:]]
    return letter_format(
        _default_format(view, places, nodes) if text is None else text,
        _LETTERS,
        lambda letter: view.proc.warn(f"Invalid node format specification: {letter}\n"),
    )


def _rows(
    view: View, places: list[int], nodes: list[SimilarNodes], shown: list[Field[NodeRow]]
) -> list[NodeRow]:
    args = view.args
    candidates = [*DIVIDING.values(), *(SIZES.values() if "exact" in args else ())]
    dividing = [field for field in candidates if field in shown]
    by_partition = _LETTERS["P"] in shown or _LETTERS["R"] in shown
    by_node = "Node" in args or any(field in shown for field in HOSTS.values())
    rows: dict[object, NodeRow] = {}
    seen: dict[tuple[object, ...], NodeSet] = {}
    for place in places:
        members = view.controller.nodes.partitions[view.spec.partitions[place].name]
        parts = list(_within(nodes, members))
        view.proc.charge(len(nodes) * 20 + (nodesets.count(members) * 8 if by_node else 0))
        if by_partition and not parts and "Node" not in args:
            rows[place] = NodeRow(view, place, [])
        for part in parts:
            sample = NodeRow(view, place, [part])
            key = (place if "Node" in args else None, *(field.value(sample) for field in dividing))
            # Partitions may share nodes, which count once on a line that spans partitions.
            fresh = part._replace(nodes=nodesets.subtract(part.nodes, seen.get(key, ())))
            if not (by_partition or "Node" in args):
                seen[key] = nodesets.join((seen.get(key, ()), fresh.nodes))
            if by_node:
                rows.update(((key, n.nodes), NodeRow(view, place, [n])) for n in fresh.each())
            elif fresh.nodes:
                rows.setdefault(key, NodeRow(view, place, [])).parts.append(fresh)
    return sorted(rows.values(), key=lambda row: (row.place, row.parts and row.parts[0].nodes[0]))


def reservation_state(view: View, reservation: Reservation) -> str:
    return "ACTIVE" if reservation.start <= view.now < reservation.end else "INACTIVE"


def _print_reservations(view: View) -> int:
    reservations = [each.as_of(view.now) for each in view.controller.reservations.values()]
    if not reservations:
        view.proc.print("No reservations in the system")
        return 0
    bookings = view.controller.calendar.bookings
    fields: dict[str, Field[Reservation]] = {
        "n": Field("RESV_NAME", lambda r: r.name),
        "t": Field("STATE", lambda r: reservation_state(view, r)),
        "s": Field("START_TIME", lambda r: view.date(r.start)),
        "e": Field("END_TIME", lambda r: view.date(r.end)),
        "d": Field("DURATION", lambda r: long_duration(r.end - r.start)),
        "N": Field("NODELIST", lambda r: view.hostlist(bookings[r.name].nodes)),
    }
    width = max(9, *(len(reservation.name) for reservation in reservations))
    layout = f"%{width}n  %.8t  %.19s  %.19e  %.11d  %N"
    view.print_formatted(letter_format(layout, fields, view.warn), reservations)
    return 0


class SinfoIteration(Iteration, tag="sinfo"):
    report = staticmethod(_report)
