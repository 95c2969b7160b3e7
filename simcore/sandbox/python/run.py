"""Run a script until it ends or has to wait.

All that it does goes through calls to a `Host`, which acts on a copy of the lab. The `Turn` lists
those calls, so the lab itself can make them again without running any Python.
"""

import os
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timezone
from functools import lru_cache
from pathlib import PurePath
from typing import Any, Final

import msgspec
import pydantic_monty as monty
from msgspec import Struct

from simcore.sandbox import Sandbox
from simcore.sandbox.messages import Translate, Translated
from simcore.sandbox.python import report

_MAX_TRAFFIC_BYTES: Final = 8 << 20
_MAX_PAUSED_BYTES: Final = 4 << 20
_LIMITS: Final[monty.ResourceLimits] = {
    "max_feed_duration_secs": report.CPU_SECONDS,
    "max_memory": report.MEMORY_MB << 20,
    "max_suspensions": report.MAX_CALLS,
}


class Call(Struct, array_like=True):
    name: str
    args: list[Any]
    options: dict[str, Any] = {}


Host = Callable[[Call], object]


class MustWaitError(Exception):
    """The host cannot answer yet. The script pauses, and makes the call again when resumed."""


class EndedError(Exception):
    """The call has ended the script's process, as writing to a closed pipe does."""


class ScriptError(Exception):
    """Raised by the host to raise `kind` in the script."""

    def __init__(self, kind: monty.ExcType, message: str) -> None:
        super().__init__(message)
        self.kind: monty.ExcType = kind


class Script(Struct):
    """A script that has yet to start, or is paused. This is stored in snapshots."""

    sources: dict[str, str]
    seed: str
    cwd: str
    paused: bytes = b""
    origins: list[tuple[int, int]] = []


class Turn(Struct, omit_defaults=True):
    calls: list[Call] = []
    status: int | None = None
    """None if the script is paused."""
    complaint: str = ""
    paused: bytes = b""
    origins: list[tuple[int, int]] = []
    elapsed_ms: int = 0


class _TooMuchOutputError(Exception):
    pass


@lru_cache(maxsize=16)
def _translate(sandbox: Sandbox, sources: tuple[tuple[str, str], ...]) -> Translated:
    reply = sandbox.ask(Translate(dict(sources)))
    if reply is None:
        return Translated(error=report.limit_note("this script is too large or too deeply nested"))
    return msgspec.msgpack.decode(reply, type=Translated)


def _plain(value: object) -> str | int:
    if isinstance(value, timezone):
        return int(value.utcoffset(None).total_seconds())
    if isinstance(value, monty.MontyFileHandle):
        return value.path
    return str(value) if isinstance(value, PurePath) else ""


class _Driver:
    def __init__(self, script: Script, host: Host, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._script = script
        self._host = host
        self._traffic = 0
        self._interpreter: int | None = None
        self._printed: list[tuple[int, list[str]]] = []
        self.turn = Turn(origins=script.origins)

    def _count(self, size: int) -> None:
        self._traffic += size
        if self._traffic > _MAX_TRAFFIC_BYTES:
            raise _TooMuchOutputError

    def _print(self, stream: str, text: str) -> None:
        if self._traffic + len(text) > _MAX_TRAFFIC_BYTES and self._interpreter:
            # An exception from here does not stop a script that goes on printing.
            os.kill(self._interpreter, signal.SIGKILL)
            self._interpreter = None
        self._count(len(text))
        descriptor = 2 if stream == "stderr" else 1
        if not self._printed or self._printed[-1][0] != descriptor:
            self._printed.append((descriptor, []))
        self._printed[-1][1].append(text)

    def _flush(self) -> None:
        printed, self._printed = self._printed, []
        for descriptor, texts in printed:
            self._ask(Call("write", [descriptor, "".join(texts)]))

    def _ask(self, call: Call) -> monty.ExternalResult:
        self.turn.calls.append(call)
        try:
            return {"return_value": self._host(call)}
        except ScriptError as error:
            return {"exc_type": error.kind, "message": str(error)}

    def _answer(self, stop: monty.FunctionSnapshot) -> monty.SyncSnapshot:
        is_ours = stop.is_os_function or stop.function_name == "_sim_host"
        if not is_ours or stop.function_name == "import":
            return stop.resume_auto()
        words = [stop.function_name, *stop.args][not stop.is_os_function :]
        try:
            # The host sees exactly what a replay will hand it.
            data = msgspec.msgpack.encode([words[0], words[1:], stop.kwargs], enc_hook=_plain)
            call = msgspec.msgpack.decode(data, type=Call)
        except (msgspec.MsgspecError, OverflowError, TypeError, ValueError, RecursionError):
            return stop.resume({"exc_type": "TypeError", "message": "unsupported argument"})
        self._count(len(data))
        self._flush()
        return stop.resume(self._ask(call))

    def _drive(self, session: monty.MontySession) -> None:
        script, turn = self._script, self.turn
        self._interpreter = session.worker_pid
        if self._interpreter:
            os.setpriority(os.PRIO_PROCESS, self._interpreter, 19)
        if script.paused:
            stop = session.load_snapshot(script.paused, print_callback=self._print)
        else:
            translated = _translate(self._sandbox, tuple(script.sources.items()))
            if translated.error:
                turn.status, turn.complaint = 1, translated.error
                return
            turn.origins = translated.origins
            stop = session.feed_start(translated.code, print_callback=self._print, cwd=script.cwd)
        while not isinstance(stop, monty.MontyComplete):
            if not isinstance(stop, monty.FunctionSnapshot):
                stop = stop.resume_auto()
                continue
            call = stop
            try:
                stop = self._answer(call)
            except MustWaitError:
                turn.paused = call.dump()
                if len(turn.paused) > _MAX_PAUSED_BYTES:
                    turn.paused = b""
                    self._fail(f"a script may hold {_MAX_PAUSED_BYTES >> 20} MB while it waits")
                return
        turn.status = 0

    def _fail(self, what: str) -> None:
        self.turn.status, self.turn.complaint = 1, report.limit_note(what)

    def run(self) -> Turn:
        script, turn = self._script, self.turn
        started = time.monotonic()
        try:
            with self._sandbox.interpreters.checkout(
                script_name=next(iter(script.sources)).rpartition("/")[2],
                limits=_LIMITS,
                assert_message_annotations=False,
                os_policy={
                    "datetime": "call_host",
                    "sleep": "call_host",
                    "random_start": {"seed": script.seed},
                },
            ) as session:
                self._drive(session)
        except (monty.MontyRuntimeError, monty.MontySyntaxError) as error:
            turn.status, turn.complaint = report.describe(error, script.sources, turn.origins)
        except EndedError:
            turn.status = 1
        except (monty.MontyError, _TooMuchOutputError, ValueError, RuntimeError):
            turn.status, turn.complaint = 1, report.too_costly()
        if self._traffic > _MAX_TRAFFIC_BYTES:
            self._fail(f"a script may write {_MAX_TRAFFIC_BYTES >> 20} MB without a pause")
        with suppress(EndedError):
            self._flush()
        if turn.status is not None:
            turn.origins = []
        turn.elapsed_ms = int((time.monotonic() - started) * 1000)
        return turn


def take_turn(script: Script, host: Host, sandbox: Sandbox) -> Turn:
    """Run on from where `script` is."""
    return _Driver(script, host, sandbox).run()
