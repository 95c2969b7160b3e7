"""How many CPUs a plan leaves free over time."""

from mypy_extensions import mypyc_attr

from simcore.cluster.nodesets import place_of
from simcore.cluster.requests import NEVER
from simcore.units import Millis


@mypyc_attr(serializable=True)
class Profile:
    """`free[i]` CPUs from `times[i]` until `times[i + 1]`. The last step is at NEVER."""

    def __init__(self, now: Millis, free: int) -> None:
        self.times = [now, NEVER]
        self.free = [free, NEVER]

    def forget(self, now: Millis) -> None:
        if past := place_of(self.times, now + 1, 0) - 1:
            del self.times[:past], self.free[:past]
        self.times[0] = now

    def add(self, begin: Millis, end: Millis, cpus: int) -> None:
        times, free = self.times, self.free
        low = place_of(times, begin, 0)
        if times[low] != begin:
            times.insert(low, begin)
            free.insert(low, free[low - 1])
        high = low
        while times[high] < end:
            free[high] += cpus
            high += 1
        if times[high] != end:
            times.insert(high, end)
            free.insert(high, free[high - 1] - cpus)
        elif free[high] == free[high - 1] and end < NEVER:
            del times[high], free[high]
        if low and free[low] == free[low - 1]:
            del times[low], free[low]

    def earliest(self, cpus: int, length: Millis, since: Millis, held: Millis = NEVER) -> Millis:
        """The first time from `since` when `cpus` stay free for `length`, or else `held`.

        From `held` on the job has its CPUs already, so the search stops there.
        """
        times, free = self.times, self.free
        index = 0 if since == times[0] else place_of(times, since + 1, 0) - 1
        while True:
            if free[index] < cpus:
                index += 1
                while free[index] < cpus:
                    index += 1
                since = times[index]
            if since >= held:
                return held
            # From the far end, as the last step that is too full rules out every earlier start.
            end = since + length
            last = place_of(times, end if end < held else held, index) - 1
            while free[last] >= cpus:
                if last == index:
                    return since
                last -= 1
            index = last
