"""Records a launch's `Activity` in a fixed number of slots, which widen as it goes on."""

from typing import Final

from simcore.activity import Activity, Lane

_MOST_LANES: Final = 256
_SLOTS: Final = 128
_NARROWEST: Final = 64


def _widening(slot: int, time: int) -> int:
    """How many times slots must double for `time` to be in one."""
    return ((time - 1) // (slot * _SLOTS)).bit_length() if time > slot * _SLOTS else 0


class Slots:
    """The time that a thread has spent on one thing. Most are empty, and those are left out."""

    def __init__(self) -> None:
        self.width = _NARROWEST
        self.times: dict[int, float] = {}

    def fill(self, start: int, end: int, share: float) -> None:
        """The thing took this `share` of the time."""
        if end > self.width * _SLOTS:
            self.widen(self.width << _widening(self.width, end))
        width, times = self.width, self.times
        while start < end:
            slot = start // width
            stop = min(end, (slot + 1) * width)
            times[slot] = times.get(slot, 0.0) + (stop - start) * share
            start = stop

    def widen(self, width: int) -> None:
        if (merged := width // self.width) > 1:
            old, self.times, self.width = self.times, {}, width
            for slot, time in old.items():
                self.times[slot // merged] = self.times.get(slot // merged, 0.0) + time

    def total(self) -> int:
        return int(sum(self.times.values()))

    def digits(self) -> str:
        digits, scale = ["0"] * _SLOTS, 9 / self.width
        for slot, time in self.times.items():
            digits[slot] = "0123456789"[min(int(time * scale + 0.5), 9)]
        return "".join(digits).rstrip("0")


class Track:
    """The lane of one thread, while it is recorded."""

    def __init__(self, rank: int, thread: int, start: int) -> None:
        self.rank, self.thread, self.start = rank, thread, start
        self.end: int | None = None
        self.computing, self.sending = Slots(), Slots()


class Lanes:
    def __init__(self) -> None:
        self._tracks: list[Track] = []
        self._omitted = 0

    def add(self, rank: int, thread: int, start: int) -> Track | None:
        if len(self._tracks) == _MOST_LANES:
            self._omitted += 1
            return None
        self._tracks.append(Track(rank, thread, start))
        return self._tracks[-1]

    def activity(self, now: int) -> Activity | None:
        """None if there is only one thread."""
        if len(self._tracks) == 1:
            return None
        every = [each for track in self._tracks for each in (track.computing, track.sending)]
        width = max([slots.width for slots in every])
        width <<= _widening(width, now)
        for slots in every:
            slots.widen(width)
        lanes = [
            Lane(
                track.rank, track.thread, track.start, now if track.end is None else track.end,
                track.computing.total(), track.sending.total(),
                track.computing.digits(), track.sending.digits(),
            )
            for track in sorted(self._tracks, key=lambda track: (track.rank, track.thread))
        ]  # fmt: skip
        return Activity(width, lanes, self._omitted)
