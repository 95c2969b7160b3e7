"""The parent's end of the sandbox: one child process for each thread that is waiting."""

import atexit
import os
import select
import subprocess
import sys
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from threading import Lock

from msgspec import Struct, msgpack

from simcore.sandbox.guests import cache_folder
from simcore.sandbox.launches import Answer, Progress, Question, Turn
from simcore.sandbox.messages import Filter, Translate, frame

# The child limits its own CPU time; this catches one that waits instead.
_WALL_SECONDS = 20
# A first turn may wait for its guest to be translated.
_TURN_WALL_SECONDS = 3600
_FROM_HOST = msgpack.Decoder(Question | Progress)
_START = "import sys; sys.path[:] = sys.argv[1:]; from {} import serve; serve()"


class _Child:
    def __init__(self, module: str) -> None:
        self.live_states: deque[str] = deque(maxlen=4096)
        # -S keeps start-up short, so the child is told where its packages are.
        paths = [str(Path(__file__).parents[2]), *map(os.path.abspath, sys.path)]
        self._process = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", _START.format(module), *paths],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={"BATCHLAB_CACHE": str(cache_folder()), "PYTHONPATH": os.pathsep.join(paths)},
            cwd="/",
            start_new_session=True,
        )

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def exchange(self, request: Struct, wall_seconds: float = _WALL_SECONDS) -> bytes | None:
        requests, replies = self._process.stdin, self._process.stdout
        assert requests
        assert replies
        requests.write(frame(request))
        requests.flush()
        # A server holds descriptors beyond the 1,024 that select() can watch.
        poller = select.poll()
        poller.register(replies, select.POLLIN)
        if not poller.poll(wall_seconds * 1000):
            return None
        length = int.from_bytes(replies.read(4))
        reply = replies.read(length)
        return reply if length and len(reply) == length else None

    def stop(self) -> None:
        with suppress(BrokenPipeError), self._process:
            self._process.kill()


class Sandbox:
    """Starts children when they are first needed, and keeps them. Threads may share it."""

    def __init__(self) -> None:
        self._idle: deque[_Child] = deque()
        self._idle_hosts: list[_Child] = []
        self._lock = Lock()

    def ask(self, request: Filter | Translate) -> bytes | None:
        """The encoded answer, or None if the child was killed first."""
        child, reply = self._take_child(), None
        try:
            with suppress(BrokenPipeError):
                reply = child.exchange(request)
        finally:
            if reply is None:
                child.stop()
            else:
                self._idle.append(child)
        return reply

    def _take_child(self) -> _Child:
        with suppress(IndexError):
            while not (child := self._idle.pop()).is_alive:
                child.stop()
            return child
        return _Child("simcore.sandbox.child")

    def take_turn(self, turn: Turn, answer: Callable[[Question], Answer]) -> Progress | None:
        """Run a launch on, and answer its questions. None if its child was killed."""
        child, said = self._take_host(turn.state), None
        try:
            with suppress(BrokenPipeError):
                reply = child.exchange(turn, _TURN_WALL_SECONDS)
                while reply and isinstance(said := _FROM_HOST.decode(reply), Question):
                    reply = child.exchange(answer(said), _TURN_WALL_SECONDS)
        finally:
            if isinstance(said, Progress):
                child.live_states.append(said.state)
                self._idle_hosts.append(child)
            else:
                child.stop()
        return said if isinstance(said, Progress) else None

    def _take_host(self, state: str) -> _Child:
        """The one that still has the launch alive, if it is idle."""
        with self._lock:
            while idle := self._idle_hosts:
                child = next((each for each in idle if state in each.live_states), idle[-1])
                idle.remove(child)
                if child.is_alive:
                    return child
                child.stop()
        return _Child("simcore.sandbox.wasm.child")

    def close(self) -> None:
        for idle in (self._idle, self._idle_hosts):
            while idle:
                idle.pop().stop()


@cache
def shared_sandbox() -> Sandbox:
    """This process's own, for callers that have no reason to make another."""
    sandbox = Sandbox()
    atexit.register(sandbox.close)
    return sandbox


os.register_at_fork(after_in_child=shared_sandbox.cache_clear)
