"""A Python script as a process."""

from contextlib import suppress
from datetime import timedelta, timezone
from random import Random
from typing import Final

from msgspec import msgpack

from simcore.sandbox import Sandbox
from simcore.sandbox.python.run import (
    Call,
    EndedError,
    MustWaitError,
    Script,
    ScriptError,
    Turn,
    take_turn,
)
from simcore.shell.bash.globbing import glob
from simcore.shell.clock import moment
from simcore.shell.command import Progress, Task, Wait
from simcore.shell.commands.launchers.capture import Captured, wait_for
from simcore.shell.commands.python.files import file_call, script_error
from simcore.shell.commands.support.words import HUGE
from simcore.shell.commands.system.hardware import host_facts, usable_cpus
from simcore.shell.fs import FsError
from simcore.shell.fs.hosts import KERNEL_RELEASE
from simcore.shell.kernel import Process
from simcore.shell.kernel.process import Interrupted
from simcore.shell.text import decode
from simcore.units import Millis

VERSION: Final = "3.11.7"
_MAX_TURN_FUEL: Final = 1_200_000


class RunningScript(Task, tag="python"):
    """A call that has to wait notes what for, and is made again when the script resumes."""

    script: Script
    argv: list[str]
    wakes: Millis | None = None
    wants_input: bool = False
    child: Captured | None = None
    clock_reads: int = 0

    def _pause(self, proc: Process) -> Wait | None:
        if self.child and not self.child.is_done(proc):
            return wait_for(self.child)
        if self.wakes is not None and proc.now < self.wakes:
            return Wait(until=self.wakes)
        return Wait(read=(0,)) if self.wants_input and not proc.kernel.readable(proc, 0) else None

    def step(self, proc: Process) -> Progress:
        if pause := self._pause(proc):
            return pause
        result = proc.take_result()
        if result is None:
            return proc.wait_for_outside()
        turn = msgpack.decode(result, type=Turn)
        self.wants_input = False
        for call in turn.calls:
            with suppress(ScriptError, MustWaitError):
                self._answer(proc, call)
        self.script.paused, self.script.origins = turn.paused, turn.origins
        proc.warn(turn.complaint)
        proc.kernel.step_fuel += min(1000 * (1 + turn.elapsed_ms), _MAX_TURN_FUEL)
        return turn.status if turn.status is not None else self._pause(proc) or self

    def outside(self, proc: Process, sandbox: Sandbox) -> bytes:
        def host(call: Call) -> object:
            try:
                return self._answer(proc, call)
            except Interrupted:
                raise EndedError from None

        return msgpack.encode(take_turn(self.script, host, sandbox))

    def _answer(self, proc: Process, call: Call) -> object:
        try:
            return self._dispatch(proc, call)
        except FsError as error:
            subject = call.args[0][0] if call.name == "run" else next(iter(call.args), "")
            raise script_error(proc, error, str(subject)) from None
        except (TypeError, ValueError, OverflowError):
            raise ScriptError("TypeError", f"bad arguments for {call.name}") from None

    def _dispatch(self, proc: Process, call: Call) -> object:
        match call.name, *call.args:
            case "write", int(fd), str(text):
                proc.write(text, 2 if fd == 2 else 1)
            case ("read",):
                data = proc.read(0)
                # More may have come by the time that the lab repeats this call.
                call.args = [None if data is None else len(data)]
                if data is None:
                    raise MustWaitError
                return decode(data)
            case "read", None:
                self.wants_input = True
            case "read", int(size):
                proc.read(0, max(size, 1))
            case "time.sleep" | "asyncio.sleep", float(seconds) | int(seconds):
                self._sleep(proc, seconds)
            case "time.time", *_:
                # Computing takes no simulated time, but a script may divide by how long it took.
                self.clock_reads += 1
                return proc.now / 1000 + self.clock_reads / 1e6
            case "datetime.now", *zone:
                now = moment(proc.now)
                return (
                    now.astimezone(timezone(timedelta(seconds=zone[0])))
                    if zone and isinstance(zone[0], int)
                    else now.replace(tzinfo=None)
                )
            case ("date.today",):
                return moment(proc.now).date()
            case "run", list(argv), dict(env), str(cwd), None | bytes() as given, out, err if argv:
                wiring = {
                    fd: None if wire == "discard" else str(wire or "")
                    for fd, wire in ((1, out), (2, err))
                }
                variables = {str(name): str(value) for name, value in env.items()}
                return self._run(proc, list(map(str, argv)), variables, cwd, given, wiring)
            case _:
                return self._look_up(proc, call)
        return None

    def _look_up(self, proc: Process, call: Call) -> object:
        match call.name, *call.args:
            case ("argv",):
                return self.argv
            case ("version",):
                return f"{VERSION} (a subset, in the batchlab simulator)"
            case ("environ" | "os.environ",):
                return proc.env
            case "os.getenv", str(name), default:
                return proc.env.get(name, default)
            case "isatty", int(fd):
                return proc.isatty(fd)
            case ("facts",):
                return {
                    "host": proc.host, "user": proc.user, "pid": proc.pid,
                    "cpus": host_facts(proc).cpus, "usable_cpus": usable_cpus(proc),
                    "release": KERNEL_RELEASE,
                }  # fmt: skip
            case "glob", str(pattern):
                return glob(proc, pattern, ())
            case "os.urandom", int(size):
                self.clock_reads += 1
                return Random(f"{self.script.seed}:{self.clock_reads}").randbytes(
                    min(max(size, 0), 1 << 16)
                )
        return file_call(proc, call)

    def _sleep(self, proc: Process, seconds: float) -> None:
        if self.wakes is None:
            self.wakes = (
                proc.now + round(min(seconds * 1000, HUGE // 2)) if seconds > 0 else proc.now
            )
        if proc.now < self.wakes:
            raise MustWaitError
        self.wakes = None

    def _run(
        self,
        proc: Process,
        argv: list[str],
        env: dict[str, str],
        cwd: str,
        given: bytes | None,
        wiring: dict[int, str | None],
    ) -> tuple[int, bytes, bytes]:
        if self.child is None:
            stdin = 0 if given is None else proc.open_data(given)
            try:
                self.child = Captured.start(
                    proc, argv, {0: stdin, **wiring}, env, proc.files.realpath(cwd)
                )
            finally:
                proc.close(stdin or -1)
            raise MustWaitError
        child, self.child = self.child, None
        ended = proc.exits.pop(child.pid)
        return -ended.signal or ended.code, bytes(child.output[1]), bytes(child.output[2])
