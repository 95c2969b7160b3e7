"""Serves a launch's events in order of simulated time, in step with the lab.

A launch runs in laps, and hears from the lab between them. A lap ends by its *cost*, an estimate
of the host's nanoseconds, and so at the same point on any server. A turn is one lap or, if the
estimate is far too low, part of one.
"""

from abc import ABC, abstractmethod
from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from functools import partial
from heapq import heappop, heappush
from time import process_time
from typing import Any, Final, Generic, TypeVar

from simcore.sandbox.launches import BEHIND, MILLISECOND, PACE, SIGNAL, WAIT, Answer, Question

AnyThread = TypeVar("AnyThread")

LAP_COST: Final = 250 * MILLISECOND
SHORT_LAP_COST: Final = 10 * MILLISECOND
TURN_SECONDS: Final = 1.0
_EVENT_COST: Final = 4000
_QUESTION_COST: Final = 40_000
# These bound the size of a timeline, and what a turn costs the lab.
_WRITTEN_BYTE_COST, _READ_BYTE_COST, _LISTED_ITEM_COST = 500, 50, 5000
_PACES: Final = -1


class MustWaitError(Exception):
    """The lab cannot answer yet. The handler is called again later, from its start."""


class BehindError(Exception):
    """The lab must catch up first. The handler is called again in the next turn."""


class DivergedError(Exception):
    """The launch asks something other than it did when its record was made."""


def check_topic(question: Question, answer: Answer) -> Answer:
    if answer.topic and answer.topic != question.topic:
        raise DivergedError
    return answer


class Laps(ABC, Generic[AnyThread]):
    """It knows when each thread is due. What a thread then does is left to `Launch`."""

    def __init__(self, record: Iterable[Answer]) -> None:
        """`record` holds the answers of earlier turns, which are used before the lab is asked."""
        self.now = self.cost = 0
        self.must_pause = False
        """Another thread may set it, to end the turn at once."""
        self._record: defaultdict[int, deque[Answer]] = defaultdict(deque)
        """By rank. Paces are kept apart, since another release may end its laps elsewhere."""
        self._answered = self._recorded = self._order = 0
        self._signals: dict[int, list[Answer]] = {}  # by how many answers come before them
        self._due_signals: list[Answer] = []
        self._agenda: list[tuple[int, int, bool, Any]] = []  # time, order, is a thread, and what
        self._parked: list[AnyThread] = []
        self._ask_lab: Callable[[Question], Answer]
        self._lap_began = self._lap_cost_ends = self._not_before = self._parked_since = 0
        self._is_between_laps, self._is_behind, self._has_asked = True, False, False
        self.expect(record)

    @property
    @abstractmethod
    def has_ended(self) -> bool: ...

    @abstractmethod
    def _serve(self, thread: AnyThread) -> bool:
        """Serve the thread's call, or let it compute up to its next. True if that took long."""

    @abstractmethod
    def _ask_again(self, thread: AnyThread, time: int) -> None:
        """Have a parked thread repeat its call."""

    @abstractmethod
    def _learn_pace(self) -> bool:
        """Learn the lab's time, and who else wants the CPUs. True if there are too few."""

    @abstractmethod
    def _deliver(self, signal: Answer) -> None: ...

    @abstractmethod
    def _end_deadlock(self) -> None: ...

    def expect(self, record: Iterable[Answer]) -> None:
        """Add to the record. A signal begins a lap, once the answers before it are used."""
        for answer in record:
            if answer.error == SIGNAL:
                self._signals.setdefault(self._answered + self._recorded, []).append(answer)
            else:
                self._record[_PACES if answer.is_pace else answer.rank].append(answer)
                self._recorded += 1
        self._plan_signals()

    def _plan_signals(self) -> None:
        self._due_signals += self._signals.pop(self._answered, ())

    def _plan(self, time: int, thread: AnyThread) -> None:
        self._order += 1
        heappush(self._agenda, (time, self._order, True, thread))

    def call_at(self, time: int, action: Callable[[], None]) -> None:
        self._order += 1
        heappush(self._agenda, (time, self._order, False, action))

    def charge(self, cost: int) -> None:
        """Count a host call's work: a fixed estimate of its nanoseconds, never a measurement."""
        self.cost += cost

    def _hear(self, question: Question) -> Answer:
        is_pace = question.name == PACE
        if record := self._record[_PACES if is_pace else question.rank]:
            answer, self._recorded = record.popleft(), self._recorded - 1
            if not is_pace:
                check_topic(question, answer)
            elif answer.topic != question.topic:
                answer = Answer(0, self.now, answer.value)  # its time is that of another lap
        else:
            question.args += [True] if is_pace and self._recorded else []
            answer, self._has_asked = self._ask_lab(question), True
        if answer.error == BEHIND:
            raise BehindError
        written = sum(len(each) for each in question.args if isinstance(each, bytes | str))
        self.cost += _QUESTION_COST + written * _WRITTEN_BYTE_COST
        if isinstance(value := answer.value, bytes | memoryview | list):
            self.cost += len(value) * (
                _LISTED_ITEM_COST if isinstance(value, list) else _READ_BYTE_COST
            )
        self._answered += 1
        if self._signals:
            self._plan_signals()
        if answer.error == WAIT:
            raise MustWaitError
        return answer

    def is_replaying(self, reached: int) -> bool:
        return not self.has_ended and (self.now < reached or self._recorded > 0)

    def run(self, ask_lab: Callable[[Question], Answer], reached: int) -> bool:
        """Take a turn. The lab has seen it up to `reached`. True if it ends blocked on the lab."""
        self._ask_lab, ends_at = ask_lab, process_time() + TURN_SECONDS
        self._is_behind = self._has_asked = is_whole_lap = False
        while not (
            self.has_ended or self._is_behind or self.must_pause or process_time() > ends_at
        ):
            if self._is_between_laps:
                is_whole_lap = not self._recorded
                self._begin_lap()
            self._run_some()
            if self.has_ended or self._is_behind or not self._is_lap_over():
                continue
            if not (self._agenda or self._parked or self._due_signals):
                self._end_deadlock()
            self._is_between_laps = True
            if (self._has_asked or self.now > reached) and not self._recorded:
                # Only in a whole lap has the lab heard what every waiting thread waits for.
                return is_whole_lap and bool(self._parked) and self._is_idle()
        return False

    @property
    def next_event(self) -> int | None:
        return self._agenda[0][0] if self._agenda else None

    def _run_some(self) -> None:
        for _ in range(64):
            if self._is_lap_over():
                return
            time, order, is_thread, item = heappop(self._agenda)
            self.now, is_long = time, False
            try:
                if is_thread:
                    is_long = self._serve(item)
                else:
                    item()
            except BehindError:
                heappush(self._agenda, (time, order, is_thread, item))
                self._is_behind = True
                return
            self.cost += _EVENT_COST
            if is_long:
                return

    def _is_lap_over(self) -> bool:
        if not self._agenda or self.cost >= self._lap_cost_ends:
            return True
        if self._due_signals and self._agenda[0][0] >= self._due_signals[0].time:
            return True
        return bool(self._parked) and (self.now > self._patience_ends() or self._is_idle())

    def _patience_ends(self) -> int:
        """While a thread waits for the lab, the others get only a little ahead of it."""
        waited = max(self._lap_began - self._parked_since, 0)
        return self._parked_since + waited + max(10 * MILLISECOND, waited // 4)

    def _is_idle(self) -> bool:
        """Whether nothing is due for a while but, perhaps, a timer."""
        if not self._agenda:
            return True
        time, _order, is_thread, _item = self._agenda[0]
        return not is_thread and time > self._patience_ends()

    def _begin_lap(self) -> None:
        self._is_between_laps, lap = False, LAP_COST
        signals, self._due_signals = self._due_signals, []
        if self._learn_pace():
            lap = min(max(self.cost // 4, SHORT_LAP_COST), lap)
        self._lap_began, self._lap_cost_ends = max(self.now, self._not_before), self.cost + lap
        for each in signals:
            self.call_at(max(each.time, self.now), partial(self._deliver, each))
        parked, self._parked = self._parked, []
        for thread in parked:
            self._ask_again(thread, self._lap_began)

    def unpark(self, thread: AnyThread) -> bool:
        """Stop waiting for the lab on this thread's behalf. False if it was not waiting."""
        if is_parked := thread in self._parked:
            self._parked.remove(thread)
        return is_parked
