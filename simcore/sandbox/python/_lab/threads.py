"""Threads that take turns, as they do under the global interpreter lock, and caught signals.

One runs until it waits, or until the host rings after a few milliseconds. Nothing in this module is
ever interrupted, so it needs no locks of its own.
"""

import _signal
import _thread
import opcode
import sys
import time
from array import array
from collections import deque
from operator import index

from _lab import host

BELL = 64
_LOOP = opcode.opmap["JUMP_BACKWARD"]
_FIRST_IDENT = _thread.get_ident()
_SWITCHES_BETWEEN_LOOKS = 200


class _Thread:
    def __init__(self, number, work=None):
        self.number, self.work, self.ident = number, work, _FIRST_IDENT + (number << 12)
        self.items, self.until, self.found = (), None, ()


main = current = _Thread(0)
handlers = {}
"""By signal, those that are functions."""
_ready, _waiting, _caught = deque(), {}, deque()
_has_rung, _started, _switches = False, 0, 0


def deadline(timeout):
    return None if timeout is None else time.time_ns() + min(int(timeout * 1e9), 1 << 58)


def has_passed(until):
    return until is not None and time.time_ns() >= until


def wait(items=(), until=None):
    """Let others run. Returns the items that are ready, which may be none even before `until`."""
    thread = current
    thread.items, thread.until, thread.found = items, until, ()
    _waiting[thread] = None
    _pass_on()
    found = thread.found
    handle_signals()
    return found


def _wake(thread):
    if thread in _waiting:
        del _waiting[thread]
        _ready.append(thread)


def _pass_on(has_ended=False):
    global current, _switches
    _switches += 1
    if _ready and _switches > _SWITCHES_BETWEEN_LOOKS:
        _look(0)
    while not _ready:
        _look(min((each.until for each in _waiting if each.until is not None), default=-1))
    previous, current = current, _ready.popleft()
    if current is not previous:
        host.call(b"py_switch", current.number, has_ended)


def _look(until):
    """Wake the threads whose items are ready or whose time has come."""
    global _switches
    _switches = 0
    items = list({item: None for thread in _waiting for item in thread.items})
    if until < 0 and not items and handlers.keys() - {_signal.SIGINT}:
        items = [(host.SIGNAL, 0)]
    ready = ()
    if items or until:
        table = array("q", [word for item in items for word in (*item, 0)])
        if host.call(b"poll", table.buffer_info()[0], len(items), until) > 0:
            ready = {item for item, flag in zip(items, table[2::3], strict=True) if flag}
    now = time.time_ns() if any(each.until is not None for each in _waiting) else 0
    for thread in list(_waiting):
        thread.found = [item for item in thread.items if item in ready]
        if thread.found or (thread.until is not None and thread.until <= now):
            _wake(thread)
    _collect_signals()


def _collect_signals():
    global _has_rung
    if _has_rung:
        _has_rung = False
        while signal := host.call(b"take_signal"):
            _caught.append(signal)
            _wake(main)


def handle_signals(frame=None):
    _collect_signals()
    while _caught and current is main:
        if handler := handlers.get(signal := _caught.popleft()):
            handler(signal, frame or sys._getframe(2))


def _on_bell(_number, frame):
    global _has_rung
    _has_rung = True
    if frame is None or frame.f_globals is globals() or frame.f_globals is vars(host):
        return  # the host rings again
    _collect_signals()
    # At the end of a loop's body no C code is half done, such as a write to a file's buffer.
    if (_ready or _waiting) and frame.f_code.co_code[frame.f_lasti] == _LOOP:
        _look(0)
        _ready.append(current)
        _pass_on()
    handle_signals(frame)


_signal.signal(BELL, _on_bell)


def run_current():
    """The first call of a new thread."""
    work, current.work = current.work, None
    try:
        work()
    finally:
        del work
        _pass_on(has_ended=True)


def forget_others():
    """In a fork."""
    global main
    main, current.number = current, 0
    for threads in (_ready, _waiting, _caught):
        threads.clear()


@host.replaces(time)
def sleep(seconds):
    if (seconds if isinstance(seconds, float) else index(seconds)) < 0:
        raise ValueError("sleep length must be non-negative")
    until = deadline(seconds)
    if _ready and not seconds:
        _ready.append(current)
        _pass_on()
    while not has_passed(until):
        wait((), until)


@host.replaces(_thread)
def get_ident():
    return current.ident


@host.replaces(_thread)
def _get_main_thread_ident():
    return main.ident


@host.replaces(_thread)
class lock:  # noqa: N801
    __slots__ = ("__weakref__", "_depth", "_owner", "_waiters")

    def __init__(self):
        self._owner, self._depth, self._waiters = None, 0, []

    def acquire(self, blocking=True, timeout=-1):
        if self._owner and not (blocking and self._wait(timeout)):
            return False
        self._owner, self._depth = current, 1
        return True

    def _wait(self, timeout):
        if timeout < 0 and timeout != -1:
            raise ValueError("timeout value must be a non-negative number")
        until = None if timeout == -1 else deadline(timeout)
        self._waiters.append(thread := current)
        try:
            while self._owner and not has_passed(until):
                wait((), until)
        finally:
            self._waiters.remove(thread)
        return not self._owner

    def release(self, *_error):
        if not self._owner:
            raise RuntimeError("release unlocked lock")
        self._owner = None
        for thread in self._waiters:
            _wake(thread)

    def locked(self):
        return self._owner is not None

    def __reduce__(self):
        raise TypeError(f"cannot pickle '_thread.{type(self).__name__}' object")

    __enter__, __exit__, _at_fork_reinit = acquire, release, __init__


@host.replaces(_thread)
class RLock(lock):
    __slots__ = ()

    def acquire(self, blocking=True, timeout=-1):
        if self._owner is not current:
            return lock.acquire(self, blocking, timeout)
        self._depth += 1
        return True

    def release(self, *_error):
        if self._owner is not current:
            raise RuntimeError("cannot release un-acquired lock")
        self._depth -= 1
        if not self._depth:
            lock.release(self)

    def _is_owned(self):
        return self._owner is current

    def _recursion_count(self):
        return self._depth if self._owner is current else 0

    def _release_save(self):
        depth, self._depth = self._depth, 1
        self.release()
        return depth

    def _acquire_restore(self, depth):
        self.acquire()
        self._depth = depth

    __enter__, __exit__ = acquire, release


_joined_at_exit = {}


@host.replaces(_thread)
class _ThreadHandle:
    def __init__(self, ident=0):
        self.ident, self._running = ident, lock()
        self._running.acquire()

    def join(self, timeout=None):
        if self._running.acquire(True, -1 if timeout is None or timeout < 0 else timeout):
            self._running.release()

    def is_done(self):
        return not self._running.locked()

    def _set_done(self):
        _joined_at_exit.pop(self, None)
        if self._running.locked():
            self._running.release()


@host.replaces(_thread)
def start_joinable_thread(function, handle=None, daemon=True):
    global _started
    handle = handle or _ThreadHandle()

    def work():
        try:
            function()
        except SystemExit:
            pass
        except BaseException:
            sys.excepthook(*sys.exc_info())
        finally:
            handle._set_done()

    _started += 1
    if host.call(b"py_add_thread", _started) < 0:
        raise RuntimeError("can't start new thread")
    _ready.append(thread := _Thread(_started, work))
    handle.ident = thread.ident
    if not daemon:
        _joined_at_exit[handle] = thread
    return handle


@host.replaces(_thread)
def start_new_thread(function, args, kwargs=None):
    return start_joinable_thread(lambda: function(*args, **kwargs or {})).ident


@host.replaces(_thread)
def _shutdown():
    while _joined_at_exit:
        handle, thread = _joined_at_exit.popitem()
        if thread in _waiting or thread in _ready:  # in a fork it is neither
            handle.join()


_thread.LockType = _thread.allocate_lock = lock
_thread._make_thread_handle = _ThreadHandle
del _thread._excepthook
# These modules wait in C, where no other thread could run. Each has a twin in Python.
sys.modules["_queue"] = None
