"""The child process that runs launches. Its frames are those of `simcore.sandbox.child`."""

import gc
import os
import resource
import signal
import sys
import time
import traceback
from contextlib import suppress
from pathlib import Path
from threading import Event, Thread
from typing import Final

from msgspec import Struct, msgpack

from simcore.sandbox.guests import Cache, UnpreparedError
from simcore.sandbox.launches import MISSING, Answer, Exits, Fault, Question, Turn, Unprepared
from simcore.sandbox.messages import frame
from simcore.sandbox.wasm.footprint import held_bytes
from simcore.sandbox.wasm.host import take_turn, weigh_running

# A guest's turn ends long before these. They stop a compiler, or a translation, that runs away.
_TURN_CPU_SECONDS: Final = 30
_MOST_BYTES: Final = 2500 << 20
_TURNS, _ANSWERS = msgpack.Decoder(Turn), msgpack.Decoder(Answer)


_exits: list[Question] = []


def _send(message: Struct) -> None:
    if _exits:
        exits, _exits[:] = Exits(_exits[:]), []
        _send(exits)
        _receive()
    sys.stdout.buffer.write(frame(message))
    sys.stdout.buffer.flush()


def _receive() -> bytes:
    header = sys.stdin.buffer.read(4)
    if not header:
        os._exit(0)
    return sys.stdin.buffer.read(int.from_bytes(header))


def _ask(question: Question) -> Answer:
    if question.name == "exit":
        _exits.append(question)
        return Answer(question.rank, question.time)
    _send(question)
    return _ANSWERS.decode(_receive())


def _ask_to_build(name: str) -> None:
    if not _ask(Question(0, 0, MISSING, [name])).value:
        raise UnpreparedError(name)


def _watch(in_turn: Event) -> None:
    """A limit on address space cannot bound memory here: every guest reserves gigabytes of it."""
    parent = os.getppid()
    while in_turn.wait() and (held := held_bytes()) <= _MOST_BYTES and os.getppid() == parent:
        weigh_running(held)
        time.sleep(0.02)
    os._exit(1)


def serve() -> None:
    os.nice(19)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError, OSError):  # Each Python that has threads or forks holds a file.
        resource.setrlimit(
            resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2
        )
    with suppress(OSError):  # If the machine runs out of memory, Linux should end this first.
        Path("/proc/self/oom_score_adj").write_text("1000")
    # MPI makes many small objects, and looking through them for cycles took a fifth of its time.
    gc.freeze()
    gc.set_threshold(20_000, 1, 1)
    Cache.on_missing = _ask_to_build
    Thread(target=_watch, args=(in_turn := Event(),), daemon=True).start()
    while True:
        turn = _TURNS.decode(_receive())
        in_turn.set()
        signal.setitimer(signal.ITIMER_PROF, _TURN_CPU_SECONDS)
        try:
            _send(take_turn(turn, _ask))
        except UnpreparedError:
            _send(Unprepared())
        except Exception:  # The child lives on, for the sake of its other launches.
            _send(Fault(traceback.format_exc()))
        in_turn.clear()
