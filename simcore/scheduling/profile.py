"""How many CPUs a plan leaves free over time."""

from simcore.cluster.requests import NEVER
from simcore.units import Millis


class _Step:
    """So many CPUs are free from the end of the step before until `end`."""

    def __init__(self, end: Millis, free: int, after: "_Step | None") -> None:
        self.end = end
        self.free = free
        self.after = after


class Profile:
    """The steps are linked, as compiled code follows a link far faster than it reads a list."""

    def __init__(self, now: Millis, free: int) -> None:
        self._now = now
        self._first = _Step(NEVER, free, None)
        self._touched = self._first  # a later change can look for its place from here

    def __reduce__(self) -> tuple[object, ...]:
        """Copying link by link would overflow the stack."""
        steps: list[tuple[Millis, int]] = []
        step: _Step | None = self._first
        while step is not None:
            steps.append((step.end, step.free))
            step = step.after
        return _rebuilt, (self._now, steps)

    def forget(self, now: Millis) -> None:
        while self._first.end <= now and (after := self._first.after) is not None:
            self._first = after
        self._now, self._touched = now, self._first

    def add(self, begin: Millis, end: Millis, cpus: int) -> None:
        if begin >= end:
            return
        before = self._split(begin) if begin > self._now else None
        step = self._first if before is None else before.after
        while step is not None:
            if step.end > end:
                step.after, step.end = _Step(step.end, step.free, step.after), end
            step.free += cpus
            if step.end == end:
                _merge(step)
                break
            step = step.after
        if before is not None:
            _merge(before)
        self._touched = before or self._first

    def _split(self, time: Millis) -> _Step:
        """The step that ends at that time."""
        step = self._touched if self._touched.end <= time else self._first
        while step.end < time and (after := step.after) is not None:
            step = after
        if step.end > time:
            step.after, step.end = _Step(step.end, step.free, step.after), time
        return step

    def earliest(self, cpus: int, length: Millis, since: Millis, held: Millis = NEVER) -> Millis:
        """The first time from `since` when `cpus` stay free for `length`, or else `held`.

        From `held` on the job has its CPUs already, so the search stops there.
        """
        step: _Step | None = self._first
        while step is not None and since < held:
            end = step.end
            if end > since:
                if step.free < cpus:
                    since = end
                elif end >= held or end - since >= length:
                    return since
            step = step.after
        return held


def _merge(step: _Step) -> None:
    after = step.after
    if after is not None and after.free == step.free:
        step.end, step.after = after.end, after.after


def _rebuilt(now: Millis, steps: list[tuple[Millis, int]]) -> Profile:
    profile, begin = Profile(now, 0), now
    for end, free in steps:
        profile.add(begin, end, free)
        begin = end
    return profile
