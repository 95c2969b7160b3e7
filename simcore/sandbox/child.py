"""The parent's end of the worker: one child for each process, replaced when it dies."""

import atexit
import os
import select
import subprocess
import sys
import threading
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
        self._lock = threading.Lock()
        self._child: subprocess.Popen[bytes] | None = None

    def forget(self) -> None:
        """After a fork, the child and the lock are the other process's."""
        self._lock, self._child = threading.Lock(), None

    def ask(self, request: Filter | Translate) -> bytes | None:
        with self._lock:
            if self._child is None or self._child.poll() is not None:
                self.stop()
                self._child = subprocess.Popen(
                    [sys.executable, "-I", "-S", "-c", _START, str(Path(__file__).parents[2])]
                    + [os.path.abspath(entry) for entry in sys.path],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    env={},
                    cwd="/",
                    start_new_session=True,
                )
            reply = None
            try:
                with suppress(BrokenPipeError):
                    reply = self._exchange(self._child, request)
            finally:
                if reply is None:
                    self.stop()
            return reply

    @staticmethod
    def _exchange(child: subprocess.Popen[bytes], request: Filter | Translate) -> bytes | None:
        assert child.stdin
        assert child.stdout
        child.stdin.write(frame(request))
        child.stdin.flush()
        # A server holds descriptors beyond the 1,024 that select() can watch.
        poller = select.poll()
        poller.register(child.stdout, select.POLLIN)
        if not poller.poll(_WALL_SECONDS * 1000):
            return None
        length = int.from_bytes(child.stdout.read(4))
        reply = child.stdout.read(length)
        return reply if length and len(reply) == length else None

    def stop(self) -> None:
        child, self._child = self._child, None
        if child:
            with suppress(BrokenPipeError), child:
                child.kill()


_worker = _Worker()
atexit.register(_worker.stop)
os.register_at_fork(after_in_child=_worker.forget)


def ask_worker(request: Filter | Translate) -> bytes | None:
    """The encoded answer, or None if the child was killed first."""
    return _worker.ask(request)


def run_filter(request: Filter, tape: Tape) -> Filtered:
    return _FILTERED.decode(tape.take(lambda: ask_worker(request) or _STOPPED))
