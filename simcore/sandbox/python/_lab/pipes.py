"""Pipes and `select`. The lab's pipes reach other commands, and the host's only forks."""

import io
import os
import posix
import select
from array import array
from itertools import count

from _lab import host, threads
from _lab.errors import error

_close, _read, _write = os.close, os.read, os.write
_MOST_READ = 1 << 20
lab_pipes = set()
ends = {}
"""By descriptor, the host's buffers that it reads and writes. Either may be None."""
_numbers = count(2000)


def new_buffer():
    return host.checked(host.call(b"py_buffer"))


def put(buffer, data, at=-1):
    """Returns the buffer's length."""
    size = memoryview(data).nbytes
    return host.checked(host.call(b"py_put", buffer, host.address(data), size, at))


def get(buffer, size, at=-1):
    """None if it is empty and a process may still write to it."""
    data = bytearray(size)
    size = host.call(b"py_get", buffer, host.address(data), size, at)
    return None if size == host.AGAIN else bytes(memoryview(data)[: host.checked(size)])


def open_end(reads, writes):
    ends[fd := next(_numbers)] = reads, writes
    if writes is not None:
        host.call(b"py_hold", writes, True)
    return fd


def fork_pipe(duplex=False):
    forth, back = new_buffer(), new_buffer() if duplex else None
    return open_end(forth, back), open_end(back, forth)


@host.replaces(os, posix)
def pipe():
    fds = array("q", [0, 0])
    host.checked(host.call(b"pipe", host.address(fds)))
    lab_pipes.update(fds)
    return tuple(fds)


@host.replaces(os, posix)
def close(fd):
    if fd not in ends:
        lab_pipes.discard(fd)
        _close(fd)
    elif (writes := ends.pop(fd)[1]) is not None and all(writes != w for _, w in ends.values()):
        host.call(b"py_hold", writes, False)


def _await(fd):
    """A read would hold up every thread, and no signal could end it."""
    while not threads.wait([(host.READ, fd)]):
        pass


@host.replaces(os, posix)
def read(fd, length):
    if fd not in ends:
        if fd in lab_pipes:
            _await(fd)
        return _read(fd, length)
    if (buffer := ends[fd][0]) is None:
        raise error("EBADF")
    while (data := get(buffer, min(length, _MOST_READ))) is None:
        threads.wait([(host.BUFFER, buffer)])
    return data


@host.replaces(os, posix)
def write(fd, data):
    if fd not in ends:
        return _write(fd, data)
    if ends[fd][1] is None:
        raise error("EBADF")
    put(ends[fd][1], data)
    return memoryview(data).nbytes


class PipeReader(io.FileIO):
    def readinto(self, buffer):
        _await(self.fileno())
        return super().readinto(buffer)

    read, readall = io.RawIOBase.read, io.RawIOBase.readall

    def close(self):
        if not self.closed:
            lab_pipes.discard(self.fileno())
        super().close()


def number_of(file):
    return file if isinstance(file, int) else file.fileno()


@host.replaces(select)
class poll:  # noqa: N801
    def __init__(self):
        self._wanted = {}

    def register(self, fd, eventmask=select.POLLIN | select.POLLOUT):
        self._wanted[number_of(fd)] = eventmask

    modify = register

    def unregister(self, fd):
        del self._wanted[number_of(fd)]

    def poll(self, timeout=None):
        until = threads.deadline(None if timeout is None or timeout < 0 else timeout / 1000)
        meanings, events = {}, {}
        for fd, mask in self._wanted.items():
            if mask & select.POLLIN:
                item = (host.BUFFER, ends[fd][0]) if fd in ends else (host.READ, fd)
                meanings[item] = fd, select.POLLIN
            if mask & select.POLLOUT and fd in ends:
                events[fd], until = select.POLLOUT, 0
            elif mask & select.POLLOUT:
                meanings[host.WRITE, fd] = fd, select.POLLOUT
        while not (ready := threads.wait(list(meanings), until)) and not threads.has_passed(until):
            pass
        for fd, event in map(meanings.get, ready):
            events[fd] = events.get(fd, 0) | event
        return list(events.items())


def _select(readers, writers, _exceptional, timeout=None):
    poller, reading, writing = poll(), set(map(number_of, readers)), set(map(number_of, writers))
    for fd in reading | writing:
        poller.register(fd, select.POLLIN * (fd in reading) | select.POLLOUT * (fd in writing))
    events = dict(poller.poll(timeout and timeout * 1000))
    return (
        [each for each in readers if events.get(number_of(each), 0) & select.POLLIN],
        [each for each in writers if events.get(number_of(each), 0) & select.POLLOUT],
        [],
    )


select.select = _select


class PairedSocket:
    """As much of a socket as asyncio needs to wake its own loop."""

    def __init__(self, fd):
        self._fd = fd

    def fileno(self):
        return self._fd

    def setblocking(self, flag):
        self._is_blocking = flag

    def send(self, data):
        return write(self._fd, data)

    def recv(self, size):
        if getattr(self, "_is_blocking", True):
            return read(self._fd, size)
        if (data := get(ends[self._fd][0], size)) is None:
            raise error("EAGAIN")
        return data

    def close(self):
        if self._fd in ends:
            close(self._fd)
