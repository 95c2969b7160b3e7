"""The parent's end of the sandbox: one child process for each thread that is waiting."""

import atexit
import logging
import os
import select
import subprocess
import sys
from collections import Counter, OrderedDict, deque
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from threading import Condition, get_ident

from msgspec import Struct, msgpack

from simcore.sandbox.guests import UnpreparedError, cache_folder
from simcore.sandbox.launches import (
    MISSING,
    Answer,
    Exits,
    Fault,
    Progress,
    Question,
    Turn,
    Unprepared,
)
from simcore.sandbox.messages import PROGRAM_SECONDS, Filter, frame
from simcore.sandbox.toolchain.plans import PROGRAM

# The child limits its own CPU time; this catches one that waits instead.
_WALL_SECONDS = 20
_MOST_STATES = 4096
_TURN_WALL_SECONDS, _BUILD_WALL_SECONDS = 120, 3600
_WAITING = (
    "batchlab: building the students' compiler or Python for this machine. That is done once, and "
    "takes a few minutes."
)
_FROM_HOST = msgpack.Decoder(Question | Exits | Progress | Unprepared | Fault)
_START = "import sys; sys.path[:] = sys.argv[1:]; from {} import serve; serve()"


class _Child:
    def __init__(self, module: str) -> None:
        self.live_states: OrderedDict[str, None] = OrderedDict()
        self.is_busy = self.compiles = False
        # -S keeps start-up short, so the child is told where its packages are.
        paths = [str(Path(__file__).parents[2]), *map(os.path.abspath, sys.path)]
        self._process = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", _START.format(module), *paths],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={"BATCHLAB_CACHE": str(cache_folder()), "PYTHONPATH": os.pathsep.join(paths)},
            cwd="/",
            # In a session of its own, Linux could ignore its low priority.
            process_group=0,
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

    def kill(self) -> None:
        self._process.kill()

    def stop(self) -> None:
        with suppress(BrokenPipeError), self._process:
            self._process.kill()


class Sandbox:
    """Starts children when they are first needed, and keeps them. Threads may share it."""

    def __init__(self, *, builds: bool = True, program_seconds: int = PROGRAM_SECONDS) -> None:
        """Unless it `builds` what the cache lacks, and waits, it raises `UnpreparedError`."""
        self.program_seconds = program_seconds
        """The real CPU time that one program gets here."""
        self._builds, self._has_said_why = builds, False
        self._idle: deque[_Child] = deque()
        self._hosts: list[_Child] = []
        self._freed = Condition()
        self._losses: Counter[int] = Counter()

    def take_losses(self) -> int:
        """How many children have died in this thread's turns, since it last asked."""
        with self._freed:
            return self._losses.pop(get_ident(), 0)

    def ask(self, request: Filter) -> bytes | None:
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
        child, said = self._take_host(turn.state, turn.description.program == PROGRAM), None
        try:
            with suppress(BrokenPipeError):
                said = self._converse(child, turn, answer)
                if isinstance(said, Unprepared) and self._builds:  # a translation was of no use
                    said = self._converse(child, turn, answer)
        finally:
            with self._freed:
                child.is_busy = False
                if isinstance(said, Progress):
                    child.live_states[said.state] = None
                    if len(child.live_states) > _MOST_STATES:
                        child.live_states.popitem(last=False)
                elif said is None:
                    self._losses[get_ident()] += 1
                    self._hosts.remove(child)
                    child.stop()
                self._freed.notify_all()
        if isinstance(said, Unprepared):
            raise UnpreparedError
        if isinstance(said, Fault):
            logging.getLogger(__name__).error("A launch met a fault:\n%s", said.traceback)
            return None
        return said

    def _converse(
        self, child: _Child, turn: Turn, answer: Callable[[Question], Answer]
    ) -> Progress | Unprepared | Fault | None:
        reply = child.exchange(turn, _TURN_WALL_SECONDS)
        while reply:
            said: Question | Exits | Progress | Unprepared | Fault = _FROM_HOST.decode(reply)
            if isinstance(said, Exits):
                reply = child.exchange([*map(answer, said.questions)][-1], _TURN_WALL_SECONDS)
            elif not isinstance(said, Question):
                return said
            elif said.name == MISSING:
                given = Answer(0, 0, self._may_build(said.args[0]))
                reply = child.exchange(given, _BUILD_WALL_SECONDS)
            else:
                reply = child.exchange(answer(said), _TURN_WALL_SECONDS)
        return None

    def _may_build(self, name: str) -> bool:
        """Precompiled headers depend on a student's options, and take only seconds."""
        if name.endswith(".pch"):
            return True
        if self._builds and not self._has_said_why:
            self._has_said_why = True
            print(_WAITING, file=sys.stderr, flush=True)
        return self._builds

    def _take_host(self, state: str, compiles: bool) -> _Child:
        """The one that has the launch alive, even if that means waiting for the end of its turn.

        Only killing its child stops a compiler that runs away, so it shares none with a launch.
        """
        with self._freed:
            while True:
                hosts = [each for each in self._hosts if each.compiles == compiles]
                idle = [each for each in hosts if not each.is_busy]
                holder = next((each for each in hosts if state in each.live_states), None)
                if holder and holder.is_busy:
                    self._freed.wait()
                    continue
                if not idle:
                    self._hosts.append(child := _Child("simcore.sandbox.wasm.child"))
                    child.compiles = compiles
                elif not (child := holder or idle[0]).is_alive:
                    self._hosts.remove(child)
                    child.stop()
                    continue
                if holder:
                    del holder.live_states[state]
                # The one that has rested longest comes first, which spreads long launches out.
                self._hosts.remove(child)
                self._hosts.append(child)
                child.is_busy = True
                return child

    def close(self) -> None:
        while self._idle:
            self._idle.pop().stop()
        with self._freed:
            for child in self._hosts:
                child.kill() if child.is_busy else child.stop()
            self._hosts = [child for child in self._hosts if child.is_busy]


@cache
def shared_sandbox() -> Sandbox:
    """This process's own, for callers that have no reason to make another."""
    sandbox = Sandbox()
    atexit.register(sandbox.close)
    return sandbox


os.register_at_fork(after_in_child=shared_sandbox.cache_clear)
