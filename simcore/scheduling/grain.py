"""How coarsely Slurm's backfill sees time."""

from typing import Final

from mypy_extensions import mypyc_attr

from simcore.cluster.requests import NEVER
from simcore.cluster.spec import Settings
from simcore.units import SECOND, Millis

_WINDOW: Final = 30 * SECOND


@mypyc_attr(serializable=True)
class Grain:
    """A cluster of whole nodes follows recordings of Slurm 22.05, and a `shared` one of 26.05.

    There a promise's end is rounded up, the jobs on all of a partition's nodes count towards a
    window, and a job is planned for when the last of those on its own nodes ends.
    """

    def __init__(self, settings: Settings) -> None:
        self.shared = not settings.whole_nodes
        self._step = settings.scheduler.bf_resolution

    def rounded(self, start: Millis, length: Millis) -> tuple[Millis, Millis]:
        """When a promise begins and ends, as bf_resolution has it."""
        end, step = start + length, self._step
        if self.shared:
            return start - start % step, min(end + -end % step, NEVER)
        return start - start % step, end - end % step if length > step else end


class Windows:
    """Slurm's backfill lets jobs end in batches, in windows that double in length."""

    def __init__(self, first_end: Millis) -> None:
        self._end, self._length = (first_end // _WINDOW + 2) * _WINDOW, _WINDOW

    def next_end(self) -> Millis:
        end = self._end
        self._end += self._length
        self._length *= 2
        return end
