"""What simulated hardware stores."""

from typing import Literal, NamedTuple, TypeAlias

from msgspec import Struct, field

from simcore.cluster.nodesets import NodeSet
from simcore.cluster.spec import Data
from simcore.hardware.ledger import Holding
from simcore.hardware.meter import Meter
from simcore.hardware.outcomes import Fate
from simcore.hardware.rules import Rule
from simcore.units import Millis

ScriptName: TypeAlias = Literal["prolog", "epilog"]


class ScriptSettings(Data, frozen=True):
    """A prolog or an epilog. It fails on one of the job's nodes that are in `nodes`."""

    takes: Millis
    fail_percent: float
    nodes: NodeSet
    repair: Millis | None = None


class BootSettings(Data, frozen=True):
    takes: Millis = 0
    fail_percent: float = 0
    repair: Millis | None = None


class ScriptEnds(Data, frozen=True, tag=True):
    name: ScriptName
    job: int
    run: int
    failed: NodeSet = ()


class BootEnds(Data, frozen=True, tag=True):
    boots: tuple[tuple[int, int], ...]  # each node, and which of its boots this is


class JobFault(Data, frozen=True, tag="Strike"):
    """The moment at which a run's fate takes effect."""

    job: int
    run: int
    fate: Fate
    repair: Millis | None = None


class Repair(Data, frozen=True, tag="Mend"):
    nodes: NodeSet


class RandomFailure(Data, frozen=True, tag="Wear"):
    """The next of a series of random failures among `nodes`."""

    key: str
    nodes: NodeSet
    gap: Millis  # the mean, between two of the series
    rack_size: int
    repair: Millis | None
    until: Millis
    number: int = 0


class Failure(Data, frozen=True, tag=True):
    nodes: NodeSet
    reason: str
    repair: Millis | None = None


Timer: TypeAlias = ScriptEnds | BootEnds | JobFault | Repair | RandomFailure | Failure
"""Timers that are due at one instant go in this order, whenever they were set."""


class HardwareEvent(NamedTuple):
    """A request to the hardware or a report from it, as recorded for a fault trace."""

    at: Millis
    event: str
    nodes: NodeSet = ()
    job: int = 0
    run: int = 0  # of the job, from 0; or which boot of the node
    detail: str = ""  # an outcome, or a failure's reason
    fate: Fate | None = None
    repair: Millis | None = None


class Playback(Data, frozen=True):
    """The decisions of a fault trace, which stand in for random ones."""

    fates: dict[tuple[int, int], tuple[str, Fate]] = {}  # by job and run
    scripts: dict[tuple[ScriptName, int, int], NodeSet] = {}
    failed_boots: tuple[tuple[int, int], ...] = ()


class SimulatedState(Struct, omit_defaults=True):
    seed: int
    meter: Meter
    known: int = 0  # how many nodes it has seen
    cloud: NodeSet = ()
    off: NodeSet = ()
    booting: NodeSet = ()  # these are off as well
    dead: NodeSet = ()
    mended_at: dict[int, Millis] = {}  # when each failed node will be repaired
    boots: dict[int, int] = {}  # by node
    doomed: NodeSet = ()  # booting, and never to come up
    spare: int | None = None  # cloud nodes that the owners leave free; None is all
    holdings: dict[int, Holding] = {}
    rules: list[Rule] = []
    scripts: dict[ScriptName, ScriptSettings] = {}
    boot: BootSettings = field(default_factory=BootSettings)
    timers: list[tuple[Millis, int, int, Timer]] = []  # a heap
    timers_set: int = 0
    counts: dict[str, int] = {}
    playback: Playback | None = None
