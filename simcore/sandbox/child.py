"""The parent's end of the worker: a child for each thread that is waiting on one."""

import atexit
import os
import select
import subprocess
import sys
from collections import deque
from contextlib import suppress
from pathlib import Path

import msgspec

from simcore.sandbox.messages import CPU_SECONDS, Filter, Filtered, Translate, frame
from simcore.sandbox.tape import Tape

# The child limits its own CPU time; this catches one that waits instead.
_WALL_SECONDS = 20
_START = "import sys; sys.path[:] = sys.argv[1:]; from simcore.sandbox.worker import serve; serve()"
_STOPPED = msgspec.msgpack.encode(Filtered(stopped=True, cpu_ms=CPU_SECONDS * 1000))
_FILTERED = msgspec.msgpack.Decoder(Filtered)


class _Worker:
    def __init__(self) -> None:
        # -S keeps start-up short, so the child is told where its packages are.
        paths = [str(Path(__file__).parents[2]), *map(os.path.abspath, sys.path)]
        self._child = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", _START, *paths],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={},
            cwd="/",
            start_new_session=True,
        )

    @property
    def is_alive(self) -> bool:
        return self._child.poll() is None

    def exchange(self, request: Filter | Translate) -> bytes | None:
        requests, replies = self._child.stdin, self._child.stdout
        assert requests
        assert replies
        requests.write(frame(request))
        requests.flush()
        # A server holds descriptors beyond the 1,024 that select() can watch.
        poller = select.poll()
        poller.register(replies, select.POLLIN)
        if not poller.poll(_WALL_SECONDS * 1000):
            return None
        length = int.from_bytes(replies.read(4))
        reply = replies.read(length)
        return reply if length and len(reply) == length else None

    def stop(self) -> None:
        with suppress(BrokenPipeError), self._child:
            self._child.kill()


_idle: deque[_Worker] = deque()
os.register_at_fork(after_in_child=_idle.clear)


@atexit.register
def _stop_workers() -> None:
    while _idle:
        _idle.pop().stop()


def _take_worker() -> _Worker:
    with suppress(IndexError):
        while not (worker := _idle.pop()).is_alive:
            worker.stop()
        return worker
    return _Worker()


def ask_worker(request: Filter | Translate) -> bytes | None:
    """The encoded answer, or None if the child was killed first."""
    worker, reply = _take_worker(), None
    try:
        with suppress(BrokenPipeError):
            reply = worker.exchange(request)
    finally:
        if reply is None:
            worker.stop()
        else:
            _idle.append(worker)
    return reply


def run_filter(request: Filter, tape: Tape) -> Filtered:
    return _FILTERED.decode(tape.take(lambda: ask_worker(request) or _STOPPED))
