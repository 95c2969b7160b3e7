"""Which nodes a plan has promised, and for when."""

from collections.abc import Iterable

from mypy_extensions import mypyc_attr

from simcore.cluster.requests import NEVER
from simcore.scheduling.vacancies import Mask
from simcore.units import Millis


@mypyc_attr(serializable=True)
class _Moment:
    def __init__(self, time: Millis, nodes: Mask) -> None:
        self.time = time
        self.nodes = nodes


@mypyc_attr(serializable=True)
class Promises:
    """A *retry* is a time at which a promise or a reservation ends, so more may fit from then."""

    def __init__(self, nodes: Mask, now: Millis, retries: Iterable[Millis], last: Millis) -> None:
        """No question is about a period that begins after `last`."""
        self._last = last
        # Each has the nodes that are promised to nobody at its time.
        self._retries = [_Moment(time, nodes) for time in sorted({now, *retries, NEVER})]
        # Each has the nodes that the promises which begin then leave out. Many begin together.
        self._begins = [_Moment(NEVER, 0)]
        # Like jobs ask about the same period in turn, so its answer is kept up to date.
        self._kept_start = self._kept_end = -1
        self._kept: Mask = 0

    def next_retry(self, after: Millis) -> Millis:
        return self._retries[_first_after(self._retries, after)].time

    def add(self, nodes: Mask, start: Millis, end: Millis) -> None:
        retries, begins, others = self._retries, self._begins, ~nodes
        index = _first_after(retries, end - 1)
        if retries[index].time != end and index:
            free = self.spared(-1, end, end + 1) if end <= self._last else 0
            retries.insert(index, _Moment(end, free))
        if start >= end:
            return
        index = _first_after(retries, start - 1)
        while (retry := retries[index]).time < end and retry.time <= self._last:
            retry.nodes &= others
            index += 1
        index = _first_after(begins, start - 1)
        if begins[index].time == start:
            begins[index].nodes &= others
        else:
            begins.insert(index, _Moment(start, others))
        if start < self._kept_end and end > self._kept_start:
            self._kept &= others

    def spared(self, nodes: Mask, start: Millis, end: Millis) -> Mask:
        """Those of `nodes` that are promised to nobody for all that period."""
        if start == self._kept_start and end == self._kept_end:
            return nodes & self._kept
        retry = self._retries[_first_after(self._retries, start) - 1]
        return self.not_taken(nodes & retry.nodes, retry.time + 1, end)

    def not_taken(self, nodes: Mask, start: Millis, end: Millis) -> Mask:
        """Those of `nodes` on which no promise begins in that period."""
        begins, index = self._begins, _first_after(self._begins, start - 1)
        while index < len(begins) and (begin := begins[index]).time < end and nodes:
            nodes &= begin.nodes
            index += 1
        return nodes

    def all_spared(self, start: Millis, end: Millis) -> Mask:
        if start != self._kept_start or end != self._kept_end:
            self._kept = self.spared(-1, start, end)
            self._kept_start, self._kept_end = start, end
        return self._kept


def _first_after(moments: list[_Moment], time: Millis) -> int:
    """Compiled, this search is quicker than `bisect`."""
    low, high = 0, len(moments)
    while low < high:
        middle = (low + high) >> 1
        if moments[middle].time <= time:
            low = middle + 1
        else:
            high = middle
    return low
