"""`os.fork` and `multiprocessing` on the host's forks. Every start method is "fork"."""

import atexit
import os
import posix
import struct
import threading
from multiprocessing import connection, context, popen_fork, reduction, util

from _lab import children, host, pipes, system, threads
from _lab.errors import error

_RECURSIVE = 0
# A semaphore's value is its buffer's length. Above this the buffer counts down, and none waits.
_LARGEST_VALUE = 1 << 20

work = None
"""In a new fork, what it is to do."""


def _split(call):
    for hook in reversed(os._at_fork["before"]):
        hook()
    if pid := host.call(call):
        for hook in os._at_fork["after_in_parent"]:
            hook()
    if pid > 0:
        children.living.add(pid)
    return pid


def _become_child():
    threads.forget_others()
    children.living.clear()
    children.used.seconds = children.used.memory_kb = 0
    system.me.parent, system.me.pid = system.me.pid, host.ask("start")["pid"]
    for hook in os._at_fork["after_in_child"]:
        hook()


@host.replaces(os, posix)
def fork():
    if (pid := _split(b"py_twin")) == host.UNSUPPORTED:
        raise OSError(
            "in the simulator, os.fork must be named in the main script, and cannot copy a worker, "
            "an MPI rank or a process that has read or written very much; use multiprocessing"
        )
    if not host.checked(pid):
        _become_child()
    return pid


def _fork_for(function):
    global work
    work = function
    pid, work = _split(b"py_fork"), None
    return host.checked(pid)


def run_fork():
    global work
    function, work = work, None
    _become_child()
    function()


def _launch(self, process):
    sentinel, alive = pipes.fork_pipe()
    parent_sentinel, parent_alive = pipes.fork_pipe()

    def child():
        code = 1
        try:
            atexit._clear()
            atexit.register(util._exit_function)
            os.close(parent_alive)
            code = process._bootstrap(parent_sentinel=parent_sentinel)
        finally:
            atexit._run_exitfuncs()
            posix._exit(code)

    self.pid, self.sentinel = _fork_for(child), sentinel
    util.close_fds(alive, parent_sentinel)
    self.finalizer = util.Finalize(self, util.close_fds, (sentinel, parent_alive))


popen_fork.Popen._launch = _launch
context._default_context._default_context = context._concrete_contexts["fork"]
context._concrete_contexts.update(spawn=context.ForkContext(), forkserver=context.ForkContext())


@host.replaces(connection)
def Pipe(duplex=True):  # noqa: N802
    first, second = pipes.fork_pipe(duplex)
    return connection.Connection(first, True, duplex), connection.Connection(second, duplex, True)


def connected(reads, writes):
    fd = pipes.open_end(reads, writes)
    return connection.Connection(fd, reads is not None, writes is not None)


reduction.register(connection.Connection, lambda end: (connected, pipes.ends[end.fileno()]))


@host.replaces(connection)
class SocketListener:
    """For managers. Its address names a buffer, to which each client writes those of a pipe."""

    def __init__(self, *_address):
        self._fd = pipes.open_end(buffer := pipes.new_buffer(), buffer)
        self._address, self._last_accepted = f"/tmp/pymp-listener-{buffer}", None

    def accept(self):
        return connected(*struct.unpack("2i", os.read(self._fd, 8)))

    def close(self):
        os.close(self._fd)


@host.replaces(connection)
def SocketClient(address):  # noqa: N802
    listener = int(address.rpartition("-")[2])
    if not pipes.put(listener, b"") and pipes.get(listener, 0) is not None:
        raise error("ENOENT")  # its process has ended
    forth, back = pipes.new_buffer(), pipes.new_buffer()
    client = connected(back, forth)
    pipes.put(listener, struct.pack("2i", forth, back))
    # Until the listener holds its end, the pipe would seem to have ended.
    while not threads.wait([(host.SEMAPHORE, back)]):
        pass
    return client


connection.arbitrary_address = connection._validate_family = lambda family: ""


@host.replaces(connection._multiprocessing)
class SemLock:
    SEM_VALUE_MAX = 2**31 - 1

    def __init__(self, kind, value, maxvalue, _name, _unlink):
        if value < 0:
            raise ValueError("semaphore initial value must be >= 0")
        self.kind, self.maxvalue, self.name, self.handle = kind, maxvalue, None, pipes.new_buffer()
        self._full = value if value > _LARGEST_VALUE else 0
        pipes.put(self.handle, bytes(0 if self._full else value))
        self._after_fork()

    def acquire(self, block=True, timeout=None):
        if self._full:
            pipes.put(self.handle, b"\0")
        elif self.kind != _RECURSIVE or not self._is_mine():
            until = threads.deadline(timeout)
            while not pipes.get(self.handle, 1):
                if not block or threads.has_passed(until):
                    return False
                threads.wait([(host.SEMAPHORE, self.handle)], until)
        self._depth, self._owner = self._depth + 1, threading.get_ident()
        return True

    def release(self, *_error):
        if self.kind == _RECURSIVE and not self._is_mine():
            raise AssertionError("attempt to release recursive lock not owned by thread")
        if self._full:
            pipes.get(self.handle, 1)
        elif self.kind != _RECURSIVE or self._depth == 1:
            value = pipes.put(self.handle, b"\0")
            if value > self.maxvalue:
                pipes.get(self.handle, 1)
                raise ValueError("semaphore or lock released too many times")
        self._depth -= 1

    __enter__, __exit__ = acquire, release

    def _after_fork(self):
        self._depth, self._owner = 0, None

    def _count(self):
        return self._depth

    def _is_mine(self):
        return self._depth > 0 and self._owner == threading.get_ident()

    def _get_value(self):
        length = pipes.put(self.handle, b"")
        return self._full - length if self._full else length

    def _is_zero(self):
        return not self._get_value()


# joblib starts its workers in a way of its own. Told that there is none, it runs tasks in turn.
vars(host.new_module("joblib._multiprocessing_helpers")).update(mp=None, assert_spawning=None)
