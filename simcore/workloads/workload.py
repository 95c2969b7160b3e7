"""Jobs to replay, whatever file or generator they came from."""

from collections import Counter
from collections.abc import Sequence
from copy import copy
from typing import Final

from mypy_extensions import mypyc_attr

from simcore.cluster.requests import JobRequest
from simcore.hardware.work import Work
from simcore.units import Millis

_NAMES_SHOWN: Final = 8


class Arrival:
    """One submission. The request's dependencies name earlier arrivals by their `id`."""

    def __init__(
        self,
        number: int,
        at: Millis,
        request: JobRequest,
        work: Work,
        recorded_wait: Millis | None = None,
        cancel_at: Millis | None = None,
        release_at: Millis | None = None,
        parts: tuple[Work, ...] = (),
        label: str = "",
    ) -> None:
        self.id = number
        self.at = at
        self.request = request
        self.work = work
        self.recorded_wait = recorded_wait  # on the real machine
        self.cancel_at = cancel_at  # its owner cancels it then, unless it has ended
        self.release_at = release_at  # for a request that is held
        self.parts = parts  # of the request's further components; () is the same work
        self.label = label  # what its file calls it, if that is not `id`

    def asking(self, request: JobRequest) -> "Arrival":
        changed = copy(self)
        changed.request = request
        return changed

    def __reduce__(self) -> tuple[object, ...]:
        return Arrival, self._values()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Arrival) and self._values() == other._values()

    def __repr__(self) -> str:
        return f"Arrival{self._values()}"

    def _values(self) -> tuple[object, ...]:
        times = self.recorded_wait, self.cancel_at, self.release_at
        return self.id, self.at, self.request, self.work, *times, self.parts, self.label


@mypyc_attr(serializable=True)
class Workload:
    def __init__(
        self,
        arrivals: list[Arrival],
        skipped: Counter[str] | None = None,
        header: dict[str, str] | None = None,
        lacks: tuple[str, ...] = (),
        caveats: tuple[str, ...] = (),
    ) -> None:
        self.arrivals = arrivals  # by `at`
        self.skipped = skipped or Counter()  # records left out, by reason
        self.header = header or {}
        self.lacks = lacks  # what its file does not record, by the name of sacct's column
        self.caveats = caveats  # sentences about what its file holds and the replay leaves out

    def of(self, arrivals: list[Arrival], *caveats: str) -> "Workload":
        """The same workload with changed jobs."""
        return Workload(arrivals, self.skipped, self.header, self.lacks, self.caveats + caveats)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Workload) and self._values() == other._values()

    def _values(self) -> tuple[object, ...]:
        return self.arrivals, self.skipped, self.header


def jobs_text(count: int) -> str:
    return "1 job" if count == 1 else f"{count:,} jobs"


def names_text(names: Sequence[str]) -> str:
    more = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")
