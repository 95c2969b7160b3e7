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


class Factors(Struct, frozen=True):
    """Each factor times its weight."""

    age: float = 0.0
    fairshare: float = 0.0
    job_size: float = 0.0
    partition: float = 0.0
    qos: float = 0.0
    nice: int = 0
    total: int = 0


class Usage(Struct, omit_defaults=True):
    """A user's use of one account, in billing-seconds."""

    user: str
    account: str
    at: Millis
    total: float = 0.0
    rate: float = 0.0  # added each second by the jobs that run now
    at_tick: float = 0.0  # the total at the last recalculation before `at`
    by_use: bool = False  # made for a job of a user who had no association
