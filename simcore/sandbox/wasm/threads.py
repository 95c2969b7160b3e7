"""The host's half of threads, whose other half is c/threads. Every argument and result is an i64.

    thread_share(state, is_watched)   gives the address of the library's `struct fibers`
    thread_reserve(stack_size)        says that a stack is to be made, which is not counted as used
    thread_spawn(thread, stack_top, function, stack_size) -> 0, or -1 if there are too many
    thread_end(word, stack_size)      ends the caller, and wakes those that wait on `word`
    thread_wait(word, value, deadline, quorum, what, is_lock) -> an `_Outcome`, or -1 in a deadlock
    thread_wake(word, count)
    thread_turn(address, operations)  -> how many of its next turns the caller may skip
    thread_unlock(word, hands_over)   wakes a lock's first waiter, and may make that its owner
    thread_pause(nanoseconds)         spins for that long

Calls are served in order of simulated time, so a call of any kind lets the threads that are behind
catch up.
"""

from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import Final, TypeVar

from simcore.sandbox.launches import MILLISECOND
from simcore.sandbox.wasm import races
from simcore.sandbox.wasm.engine import InvalidModuleError
from simcore.sandbox.wasm.history import History
from simcore.sandbox.wasm.launch import Launch, Process, Thread
from simcore.sandbox.wasm.wasi import HANDLERS

# What things cost, in nanoseconds. They are of the order that Linux shows on a two-socket server.
_CREATING: Final = 15_000
_WAKING: Final = 500
_TIMER_SLACK: Final = 50_000
_OWN_LINE: Final = 5
"""An atomic operation on a cache line that the core has already."""
_MOVED_LINE: Final = 30

_SLICE_FUEL: Final = 2_000_000
_MOST_IN_PROCESS: Final = 1024
_MOST_IN_LAUNCH: Final = 4096
# After this many turns in a launch, a thread takes about one for each so much work.
_EXACT_TURNS: Final = 3000
_FUEL_A_TURN: Final = 600_000
_MOST_SKIPPED: Final = 4096
_MOST_LINES: Final = 4096
_MOST_EXTRA_SLICES: Final = 200
_FUEL_AN_EVENT: Final = 16
"""What logging an access takes. tests/programs/test_threads.py checks it."""
_RESUMING_COST, _SPAWNING_COST, _FUEL_PER_COST = 8000, 200_000, 8
_EVENT_BYTES: Final = 16
_BOOKKEEPING_BYTES: Final = 4400 << 10
"""The log of accesses and the tables of races.c."""
_MOST_UNCOUNTED: Final = 640 << 20
_KINDS: Final = {(): 0, ("i32",): 1, ("i64",): 2}

Function = TypeVar("Function", bound=Callable[..., int | None])


class _Outcome(IntEnum):
    WOKEN = 0
    TIMED_OUT = 1
    ALL_MET = 2


@dataclass(slots=True)
class _Turns:
    """A thread's latest turn."""

    fuel: int = 0
    clock: int = 0
    address: int = 0
    operations: int = 1
    may_skip: int = 0


@dataclass(slots=True, eq=False)
class _Waiter:
    thread: Thread


class _Totals:
    def __init__(self, launch: Launch) -> None:
        self.threads = self.turns = 0


class Threads:
    """A process's."""

    def __init__(self, process: Process) -> None:
        self.process = process
        self.most = self.uncounted = self.free_stack_bytes = 0
        self.waiters: defaultdict[int, deque[_Waiter]] = defaultdict(deque)
        self.turns: defaultdict[Thread, _Turns] = defaultdict(_Turns)
        self.lines: dict[int, tuple[Thread, int]] = {}
        """By address: the thread that used it last, and until when."""
        self.state = self._events = 0

    def resume(self, thread: Thread) -> bool:
        """Like the fiber's own, but the library is not interrupted, and watching takes no time."""
        fiber, checker = thread.fiber, self.process.part(races.Checker)
        began, free = fiber.fuel, checker.fuel
        is_over = fiber.resume(thread.result)
        for _ in range(_MOST_EXTRA_SLICES):
            if is_over:
                break
            if fiber.request:
                if (result := checker.serve(thread)) is None:
                    break
                is_over = fiber.resume(result)
            elif self.process.unpack("i", self.state)[0]:
                self.process.pack("i", self.state + 4, 1)
                is_over = fiber.resume()
            else:
                break
        next_event, first_event, earlier = self.process.unpack("8x3q", self.state)
        events = earlier + (next_event - first_event) // _EVENT_BYTES
        free = checker.fuel - free + (events - self._events) * _FUEL_AN_EVENT
        self._events = events
        # The guest did the counting, so it is believed only so far.
        free = max(min(free, (fiber.fuel - began) * 49 // 50), 0)
        thread.fuel_charged += free
        thread.launch.charge(_RESUMING_COST + free // _FUEL_PER_COST)
        return is_over

    def wake(self, word: int, count: int, at: int, outcome: _Outcome = _Outcome.WOKEN) -> None:
        queue, launch = self.waiters[word], self.process.launch
        for _ in range(min(count, len(queue))):
            thread = queue.popleft().thread
            launch.wake(thread, outcome, at + _cost(thread, _WAKING))
            self.turns[thread].clock = thread.clock
        if not queue:
            del self.waiters[word]


def _call(function: Function) -> Function:
    HANDLERS["batchlab", function.__name__] = function
    return function


def _cost(thread: Thread, nanoseconds: int) -> int:
    return int(nanoseconds * thread.process.time_scale)


def _spend(thread: Thread, time: int) -> None:
    thread.clock += time
    thread.process.cpu_time += time


@_call
def thread_share(thread: Thread, state: int, is_watched: int) -> int:
    process = thread.process
    threads = process.part(Threads)
    process.room(state, 32)
    process.part(History).abandon()
    threads.state, process.resume = state, threads.resume
    if is_watched:
        thread.launch.part(races.Findings).watch(thread)
    return 0


@_call
def thread_reserve(thread: Thread, size: int) -> int:
    process, threads = thread.process, thread.process.part(Threads)
    fresh = max(size - threads.free_stack_bytes, 0) + _BOOKKEEPING_BYTES * (not threads.most)
    threads.free_stack_bytes = max(threads.free_stack_bytes - size, 0)
    # The guest's word is taken, so what it can hide from the limit on real memory is bounded.
    fresh = min(fresh, _MOST_UNCOUNTED - threads.uncounted)
    threads.uncounted += fresh
    process.uncounted_memory += fresh
    return 0


@_call
def thread_spawn(thread: Thread, record: int, stack_top: int, function: int, size: int) -> int:
    process, launch = thread.process, thread.launch
    threads, totals = process.part(Threads), launch.part(_Totals)
    if len(process.threads) >= _MOST_IN_PROCESS or totals.threads >= _MOST_IN_LAUNCH:
        return -1
    _spend(thread, _cost(thread, _CREATING))
    launch.charge(_SPAWNING_COST)
    new = launch.new_thread(process, thread.clock, _SLICE_FUEL)
    totals.threads += 1
    if len(process.threads) > threads.most:
        threads.most = len(process.threads)
        launch.note_usage(process, thread.clock)
    try:
        parameters, results = new.fiber.signature(function)
        shape = 3 * _KINDS.get(parameters, 2) + _KINDS.get(results, 2)
        new.fiber.set_global("__stack_pointer", stack_top)
        new.fiber.start("thread_start", record, new.number, shape)
    except InvalidModuleError:
        raise IndexError(function) from None
    return 0


@_call
def thread_end(thread: Thread, word: int, size: int) -> None:
    process, threads = thread.process, thread.process.part(Threads)
    threads.wake(word, _MOST_IN_PROCESS, thread.clock)
    threads.turns.pop(thread, None)
    threads.free_stack_bytes += size
    if thread is process.threads[0]:
        raise IndexError(word)
    thread.launch.part(_Totals).threads -= 1
    thread.launch.remove_thread(thread)


@_call
def thread_wait(
    thread: Thread, word: int, value: int, deadline: int, quorum: int, what: int, is_lock: int
) -> int | None:
    process, launch, threads = thread.process, thread.launch, thread.process.part(Threads)
    if process.unpack("i", word)[0] != value:
        return _Outcome.WOKEN
    until = deadline - launch.description.origin * MILLISECOND
    if deadline >= 0 and until <= thread.clock:
        return _Outcome.TIMED_OUT
    if deadline >= 0 and until - thread.clock >= MILLISECOND and not process.runnable:
        thread.note_sleep(until)
    queue = threads.waiters[word]
    if len(queue) + 1 == quorum:
        threads.wake(word, quorum, thread.clock, _Outcome.ALL_MET)
        _spend(thread, _cost(thread, _WAKING))
        return _Outcome.ALL_MET
    queue.append(waiter := _Waiter(thread))
    thread.waits_for = process.memory.text_at(what)
    if is_lock:
        holder = f"thread {value - 1}" if value > 1 else "the main thread"
        owner = "it holds itself" if value == thread.number + 1 else f"{holder} holds"
        thread.waits_for += f", for a lock that {owner}"

    def time_out() -> None:
        if waiter in queue:
            queue.remove(waiter)
            launch.wake(thread, _Outcome.TIMED_OUT, until + _TIMER_SLACK)

    if deadline >= 0:
        launch.call_at(until, time_out)
    return None


@_call
def thread_wake(thread: Thread, word: int, count: int) -> int:
    thread.process.part(Threads).wake(word, count, thread.clock)
    return 0


@_call
def thread_unlock(thread: Thread, word: int, hands_over: int) -> int:
    threads = thread.process.part(Threads)
    turns = threads.turns[thread]
    if hands_over:
        queue = threads.waiters.get(word)
        thread.process.pack("i", word, queue[0].thread.number + 1 if queue else 0)
    elif turns.address == word and (line := threads.lines.get(word)):
        # The turns that it skipped are taken to have held the lock for as long as this one.
        held = (turns.operations - 1) * (thread.clock - turns.clock)
        threads.lines[word] = line[0], line[1] + min(held, _cost(thread, _FUEL_A_TURN // 10))
    turns.address = 0
    threads.wake(word, 1, thread.clock)
    return 0


@_call
def thread_turn(thread: Thread, address: int, operations: int) -> int:
    """A contended address serves one thread at a time, so the turns on it form a queue."""
    threads, totals = thread.process.part(Threads), thread.launch.part(_Totals)
    turns, operations = threads.turns[thread], max(min(operations, _MOST_SKIPPED + 1), 1)
    user, busy_until = threads.lines.get(address, (thread, 0))
    if user is thread:
        _spend(thread, _cost(thread, operations * _OWN_LINE))
    else:
        cost = _cost(thread, operations * _MOVED_LINE)
        _spend(thread, cost + max(busy_until - thread.clock, 0))
    if len(threads.lines) > _MOST_LINES:
        threads.lines.clear()
    threads.lines[address] = thread, thread.clock
    totals.turns += 1
    if totals.turns > _EXACT_TURNS:
        fitting = _FUEL_A_TURN * operations // max(thread.fiber.fuel - turns.fuel, 1)
        turns.may_skip = min(fitting, 2 * turns.may_skip + 1, _MOST_SKIPPED)
    turns.fuel, turns.clock = thread.fiber.fuel, thread.clock
    turns.address, turns.operations = address, operations
    return turns.may_skip


@_call
def thread_pause(thread: Thread, nanoseconds: int) -> int:
    _spend(thread, _cost(thread, max(min(nanoseconds, 10 * MILLISECOND), 0)))
    return 0
