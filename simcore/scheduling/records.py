"""The scheduler's plain data."""

from msgspec import Struct

from simcore.cluster.allocations import Slice
from simcore.cluster.jobs import Job
from simcore.cluster.nodesets import NodeSet
from simcore.cluster.requests import NEVER
from simcore.cluster.spec import Data
from simcore.cluster.states import Reservation
from simcore.units import Millis


class Planned(Struct, frozen=True):
    job: Job
    start: Millis
    end: Millis
    nodes: NodeSet
    partition: str
    slices: tuple[Slice, ...] = ()


class ReservedNodes(Data, frozen=True):
    reservation: Reservation
    nodes: NodeSet


class PolicyState(Data, frozen=True):
    wake: Millis = NEVER
    values: dict[str, int] = {}
    jobs: dict[int, int] = {}
