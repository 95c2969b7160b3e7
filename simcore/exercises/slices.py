"""Background load cut from a trace, a sacct dump or a generated workload."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Final

from simcore.cluster.spec import ClusterSpec
from simcore.errors import InputError
from simcore.lab.setup import TIME_ZERO
from simcore.units import parse_span
from simcore.workloads.background import bookings
from simcore.workloads.cirne import Cirne
from simcore.workloads.dag import Dag
from simcore.workloads.injections import Span
from simcore.workloads.load import Booking, Declared
from simcore.workloads.reading import read_workload
from simcore.workloads.workload import Workload

MAX_JOBS: Final = 20_000
# Every lab of a class reads the same file.
_read = lru_cache(maxsize=4)(read_workload)


class WorkloadSlice(Declared, frozen=True, kw_only=True):
    """Time zero is `offset` after the workload's first submission."""

    file: str = ""
    cirne: Cirne | None = None
    dag: Dag | None = None
    offset: Span = "1d"
    warm_up: Span = "1d"
    lasts: Span = "7d"

    def __post_init__(self) -> None:
        if sum(map(bool, (self.file, self.cirne, self.dag))) != 1:
            raise ValueError("give one of `file`, `cirne` and `dag`")
        if min(map(parse_span, (self.offset, self.warm_up, self.lasts))) < 0:
            raise ValueError("offset, warm_up and lasts cannot be negative")

    def bookings(
        self, files: Mapping[str, bytes], cluster: ClusterSpec, seed: int
    ) -> list[Booking]:
        offset, warm_up, lasts = map(parse_span, (self.offset, self.warm_up, self.lasts))
        workload = self._workload(files, cluster, seed)
        found = bookings(workload, cluster, TIME_ZERO, offset=offset, warm_up=warm_up, lasts=lasts)
        if not 0 < len(found) <= MAX_JOBS:
            raise InputError(
                f"the slice holds {len(found):,} jobs, and must hold 1 to {MAX_JOBS:,}"
            )
        return found

    def _workload(self, files: Mapping[str, bytes], cluster: ClusterSpec, seed: int) -> Workload:
        if model := self.cirne or self.dag:
            if not 0 < (model.jobs or 0) <= MAX_JOBS:
                raise InputError(f"give `jobs`, up to {MAX_JOBS:,}")
            return model.workload(seed)
        if self.file not in files:
            raise InputError(f"the exercise has no file {self.file}")
        settings = cluster.settings
        try:
            return _read(
                files[self.file],
                detailed=True,
                whole_nodes=settings.whole_nodes,
                memory=settings.track_memory,
            )
        except InputError as error:
            raise InputError(f"{self.file}: {error}") from None
