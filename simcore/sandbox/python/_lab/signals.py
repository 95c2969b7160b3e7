"""The signal module, on the host's signals."""

import _signal
import _thread
import os
import posix

from _lab import host, threads
from _lab.errors import error

_CATCH = 2
_ignored = set()
_signal.ITIMER_REAL, _signal.SIG_IGN = 0, 1


@host.replaces(_signal)
def getsignal(signalnum):
    if not 0 < signalnum < _signal.NSIG:
        raise ValueError("signal number out of range")
    plain = _signal.SIG_IGN if signalnum in _ignored else _signal.SIG_DFL
    return threads.handlers.get(signalnum, plain)


@host.replaces(_signal)
def signal(signalnum, handler):
    previous = getsignal(signalnum)
    if threads.current is not threads.main:
        raise ValueError("signal only works in main thread of the main interpreter")
    if not callable(handler) and handler not in (_signal.SIG_DFL, _signal.SIG_IGN):
        raise TypeError(
            "signal handler must be signal.SIG_IGN, signal.SIG_DFL, or a callable object"
        )
    host.checked(host.call(b"set_signal", signalnum, _CATCH if callable(handler) else handler))
    threads.handlers.pop(signalnum, None)
    _ignored.discard(signalnum)
    if callable(handler):
        threads.handlers[signalnum] = handler
    elif handler == _signal.SIG_IGN:
        _ignored.add(signalnum)
    return previous


@host.replaces(os, posix)
def kill(pid, signalnum):
    host.checked(host.call(b"kill", pid, signalnum))
    threads.handle_signals()


@host.replaces(_signal)
def raise_signal(signalnum):
    kill(os.getpid(), signalnum)


@host.replaces(_thread)
def interrupt_main(signum=_signal.SIGINT):
    raise_signal(signum)


@host.replaces(_signal)
def setitimer(which, seconds, interval=0.0):
    if which != _signal.ITIMER_REAL:
        raise error("ENOSYS")
    left = host.checked(host.call(b"set_alarm", int(seconds * 1e9), int(interval * 1e9)))
    return left / 1e9, 0.0


@host.replaces(_signal)
def alarm(seconds):
    return round(setitimer(_signal.ITIMER_REAL, seconds)[0])


@host.replaces(_signal)
def pause():
    threads.wait([(host.SIGNAL, 0)])


@host.replaces(_signal)
def valid_signals():
    return set(range(1, threads.BELL))


def start(ignored):
    """`ignored` has a bit for each signal that the process inherits as ignored."""
    signal(_signal.SIGPIPE, _signal.SIG_IGN)
    is_ignored = ignored >> _signal.SIGINT - 1 & 1
    signal(_signal.SIGINT, _signal.SIG_IGN if is_ignored else _signal.default_int_handler)
