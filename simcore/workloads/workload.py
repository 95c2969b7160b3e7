"""Jobs to replay, whatever file or generator they came from."""

from collections import Counter

from msgspec import Struct, field

from simcore.cluster.requests import JobRequest
from simcore.hardware.work import Work
from simcore.units import Millis


class Arrival(Struct, frozen=True, gc=False):
    """One submission. The request's dependencies name earlier arrivals by their `id`."""

    id: int
    at: Millis
    request: JobRequest
    work: Work
    recorded_wait: Millis | None = None  # on the real machine
    cancel_at: Millis | None = None  # its owner cancels it then, unless it has ended
    release_at: Millis | None = None  # for a request that is held
    parts: tuple[Work, ...] = ()  # of the request's further components; () is the same work
    label: str = ""  # what its file calls it, if that is not `id`


class Workload(Struct):
    arrivals: list[Arrival]  # by `at`
    skipped: Counter[str] = field(default_factory=Counter)  # records left out, by reason
    header: dict[str, str] = {}
