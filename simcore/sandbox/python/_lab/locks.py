"""The module `fcntl`, as far as it locks files."""

import os
import time

from _lab import host, pipes

_SHARED, _EXCLUSIVE, _NO_WAITING, _FREE = 1, 2, 4, 8
_FOR_HOST = {_SHARED: 0, _EXCLUSIVE: 1, _FREE: 2}
_FIRST_NAP, _LONGEST_NAP = 0.001, 0.2

module = host.new_module("fcntl")
vars(module).update(LOCK_SH=_SHARED, LOCK_EX=_EXCLUSIVE, LOCK_NB=_NO_WAITING, LOCK_UN=_FREE)


def _take(fd, operation, start, size):
    """The lab cannot wake a caller that waits, so it asks again and again."""
    how, nap = _FOR_HOST.get(operation & ~_NO_WAITING, -1), _FIRST_NAP
    while (result := host.call(b"lock_file", fd, how, start, size)) == host.AGAIN:
        if operation & _NO_WAITING:
            break
        time.sleep(nap)
        nap = min(nap * 1.5, _LONGEST_NAP)
    host.checked(result)


@host.replaces(module)
def flock(fd, operation, /):
    _take(pipes.number_of(fd), operation, -1, 0)


@host.replaces(module)
def lockf(fd, cmd, len=0, start=0, whence=os.SEEK_SET, /):
    fd = pipes.number_of(fd)
    if whence != os.SEEK_SET:
        start += os.fstat(fd).st_size if whence == os.SEEK_END else os.lseek(fd, 0, os.SEEK_CUR)
    _take(fd, cmd, start + min(len, 0), abs(len))


@host.replaces(module)
def fcntl(*_args):
    raise OSError("the simulator's fcntl module has only flock and lockf")


module.ioctl = fcntl
