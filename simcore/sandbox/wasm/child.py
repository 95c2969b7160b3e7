"""The child process that runs launches. Its frames are those of `simcore.sandbox.child`."""

import os
import signal
import sys

from msgspec import Struct, msgpack

from simcore.sandbox.launches import Answer, Question, Turn
from simcore.sandbox.messages import frame
from simcore.sandbox.wasm.host import take_turn

# Fuel ends a guest's turn long before this. It stops a compiler, or a translation, that runs away.
_TURN_CPU_SECONDS = 70
_TURNS, _ANSWERS = msgpack.Decoder(Turn), msgpack.Decoder(Answer)


def _send(message: Struct) -> None:
    sys.stdout.buffer.write(frame(message))
    sys.stdout.buffer.flush()


def _receive() -> bytes:
    header = sys.stdin.buffer.read(4)
    if not header:
        os._exit(0)
    return sys.stdin.buffer.read(int.from_bytes(header))


def _ask(question: Question) -> Answer:
    _send(question)
    return _ANSWERS.decode(_receive())


def serve() -> None:
    os.nice(10)
    while True:
        turn = _TURNS.decode(_receive())
        signal.setitimer(signal.ITIMER_PROF, _TURN_CPU_SECONDS)
        _send(take_turn(turn, _ask))
