"""Fault traces: a line of JSON for each hardware event, and how to play them back."""

from collections.abc import Iterable, Iterator
from typing import Annotated, Final, Literal, TypeAlias

from msgspec import Meta, convert

from simcore.cluster import nodesets
from simcore.cluster.nodes import NodeTable
from simcore.cluster.requests import UNLIMITED
from simcore.cluster.spec import Data
from simcore.hardware.outcomes import Fate
from simcore.hardware.simulated import SimulatedHardware
from simcore.hardware.state import HardwareEvent, Playback, ScriptName
from simcore.units import Millis

_SCRIPTS: Final[dict[str, ScriptName]] = {"prolog_ended": "prolog", "epilog_ended": "epilog"}

Event: TypeAlias = Literal[
    "allocate", "launch", "release", "power_up", "power_down",
    "booted", "boot_failed", "failed", "repaired", "killed", "prolog_ended", "epilog_ended",
]  # fmt: skip


class TraceLine(Data, frozen=True):
    """An event, with its nodes by name and its time in milliseconds from time zero."""

    at: Annotated[Millis, Meta(ge=-UNLIMITED, le=UNLIMITED)]
    event: Event
    nodes: str = ""
    job: int = 0
    run: int = 0
    detail: str = ""
    fate: Fate | None = None
    repair: Annotated[Millis, Meta(ge=1, le=UNLIMITED)] | None = None

    @property
    def is_fault(self) -> bool:
        """The other lines only follow from these, the workload and the scheduler."""
        with_nodes = self.event in ("failed", "boot_failed", *_SCRIPTS)
        return self.fate is not None or (with_nodes and bool(self.nodes))


def trace_lines(
    events: Iterable[HardwareEvent], table: NodeTable, zero: Millis
) -> Iterator[TraceLine]:
    for each in events:
        names = table.hostlist(each.nodes) if each.nodes else ""
        yield TraceLine(each.at - zero, convert(each.event, Event), names, *each[3:])


def play_back(
    hardware: SimulatedHardware, lines: Iterable[TraceLine], table: NodeTable, zero: Millis
) -> None:
    """From now on these faults happen, and no others. Raises InputError for an unknown node."""
    playback, boots = Playback(), []
    for line in lines:
        nodes = table.parse(line.nodes) if line.nodes else ()
        if line.fate is not None:
            playback.fates[line.job, line.run] = line.detail, line.fate
        elif line.event == "failed":
            hardware.fail(nodes, zero + line.at, line.repair, line.detail)
        elif line.event == "boot_failed":
            boots += [(node, line.run) for node in nodesets.members(nodes)]
        elif line.event in _SCRIPTS:
            playback.scripts[_SCRIPTS[line.event], line.job, line.run] = nodes
    hardware.state.playback = Playback(playback.fates, playback.scripts, tuple(boots))
