"""Records a launch's `Activity` in a fixed number of slots, which widen as it goes on."""

from typing import Final

from simcore.activity import Activity, Lane

_MOST_LANES: Final = 256
_SLOTS: Final = 128


class Track:
    """The lane of one thread, while it is recorded."""

    __slots__ = ("computing", "end", "rank", "sending", "start", "thread")

    def __init__(self, rank: int, thread: int, start: int) -> None:
        self.rank, self.thread, self.start = rank, thread, start
        self.end: int | None = None
        self.computing, self.sending = [0.0] * _SLOTS, [0.0] * _SLOTS


class Lanes:
    def __init__(self) -> None:
        self._slot = 64
        self._tracks: list[Track] = []
        self._omitted = 0

    def add(self, rank: int, thread: int, start: int) -> Track | None:
        if len(self._tracks) == _MOST_LANES:
            self._omitted += 1
            return None
        self._tracks.append(Track(rank, thread, start))
        return self._tracks[-1]

    def fill(self, slots: list[float], start: int, end: int, share: float = 1.0) -> None:
        """`slots` are a track's computing or sending, which took this `share` of the time."""
        self._reach(end)
        size = self._slot
        while start < end:
            stop = min(end, (start // size + 1) * size)
            slots[start // size] += (stop - start) * share
            start = stop

    def _reach(self, time: int) -> None:
        if time > self._slot * _SLOTS:
            merged = 1 << ((time - 1) // (self._slot * _SLOTS)).bit_length()
            self._slot *= merged
            for slots in (each for t in self._tracks for each in (t.computing, t.sending)):
                if any(slots):
                    sums = [sum(slots[at : at + merged]) for at in range(0, _SLOTS, merged)]
                    slots[:] = sums + [0.0] * (_SLOTS - len(sums))

    def activity(self, now: int) -> Activity | None:
        """None if there is only one thread."""
        if len(self._tracks) == 1:
            return None
        self._reach(now)
        lanes = [
            Lane(
                track.rank, track.thread, track.start, now if track.end is None else track.end,
                int(sum(track.computing)), int(sum(track.sending)),
                self._digits(track.computing), self._digits(track.sending),
            )
            for track in sorted(self._tracks, key=lambda track: (track.rank, track.thread))
        ]  # fmt: skip
        return Activity(self._slot, lanes, self._omitted)

    def _digits(self, slots: list[float]) -> str:
        scale = 9 / self._slot
        return "".join(["0123456789"[min(round(time * scale), 9)] for time in slots]).rstrip("0")
