"""The host's half of finding data races, which c/threads/races.c does.

    race_analysis(events)   begins the reading of a log, or ends it if `events` is 0. That work
                            takes no simulated time. Gives how many more events are checked in full.
    race_found(place, is_write, thread, place, is_write, thread)

No other thread runs in the meantime, so these are not served as other calls are.
"""

from typing import Final

from msgspec import to_builtins

from simcore.races import MOST_RACES, Access, Race
from simcore.sandbox.wasm.launch import Launch, Process, Thread

_CHECKED_IN_FULL: Final = 8_000_000
"""Events in a launch. Later ones are sampled."""
_FEWEST_CHECKED: Final = 200_000


class Findings:
    """Tells the lab of each race once, however many ranks have it."""

    def __init__(self, launch: Launch) -> None:
        self._is_watched = False
        self._told: set[frozenset[str]] = set()

    def watch(self, thread: Thread) -> None:
        if not self._is_watched:
            thread.ask("races", [])
            self._is_watched = True

    def tell(self, thread: Thread, race: Race) -> None:
        places = frozenset((race.first.place, race.second.place))
        if places not in self._told and len(self._told) < MOST_RACES:
            thread.ask("races", [to_builtins(race)])
            self._told.add(places)


class Checker:
    def __init__(self, process: Process) -> None:
        self._process = process
        self._allowance = max(_CHECKED_IN_FULL // len(process.launch.processes), _FEWEST_CHECKED)
        self._began = 0
        self.fuel = 0
        """Spent on reading logs."""

    def serve(self, thread: Thread) -> int | None:
        """None if the thread's call is not one of these."""
        assert thread.fiber.request
        match thread.fiber.request:
            case (_, "race_analysis"), (0,):
                self.fuel += thread.fiber.fuel - self._began
            case (_, "race_analysis"), (events,):
                self._began = thread.fiber.fuel
                self._allowance -= events
            case (_, "race_found"), args if len(args) == 2 * 3:
                race = Race(self._access(*args[:3]), self._access(*args[3:]))
                thread.launch.part(Findings).tell(thread, race)
            case _:
                return None
        return self._allowance

    def _access(self, place: int, is_write: int, thread: int) -> Access:
        text = self._process.memory.text_at(place) if place else ""
        return Access(text, bool(is_write), int(thread))
