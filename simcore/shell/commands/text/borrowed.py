"""jq and grep -P are bashkit's, and run in the sandbox on copies of the files that they name."""

import posixpath
from typing import Final, Self

from msgspec import msgpack

from simcore.sandbox import Sandbox
from simcore.sandbox.messages import CPU_SECONDS, MAX_OUTPUT_BYTES, Filter, Filtered
from simcore.shell.command import CommandError, Outcome, Progress, Task
from simcore.shell.commands.support.reading import afford
from simcore.shell.fs import FsError
from simcore.shell.kernel import Process
from simcore.shell.options import Args
from simcore.shell.text import decode, encode

_CALL_FUEL: Final = 700
_STOPPED: Final = msgpack.encode(Filtered(stopped=True, cpu_ms=CPU_SECONDS * 1000))
_DONE_BY_GREP: Final = ("regexp", "file", "recursive", "color", "include", "exclude", "exclude-dir")


def _as_text(data: bytes) -> bytes:
    """The filters would replace bytes that are not UTF-8, so those travel as characters."""
    return data if data.isascii() else decode(data).encode()


def _as_bytes(data: bytes) -> bytes:
    return data if data.isascii() else encode(decode(data))


class Filtering(Task, tag="filter"):
    """Gathers what a filter reads, and then waits for the sandbox to run it."""

    request: Filter
    status: int = 0

    @classmethod
    def of(cls, proc: Process) -> Self:
        return cls(Filter([], cwd=proc.cwd, env=proc.env))

    def copy_in(self, proc: Process, path: str) -> str:
        """Hand over a file that is to be read, and return its name there. Raises `FsError`."""
        request = self.request
        data = _as_text(proc.read_all("-" if path == "/dev/stdin" else path))
        held = len(data) + sum(map(len, request.files.values()))
        afford(proc, held if held > MAX_OUTPUT_BYTES else len(data))
        if path in ("-", "/dev/stdin"):
            request.stdin = data
            return "-"
        name = path.replace("/dev/", "/.dev/", 1) if path.startswith("/dev/") else path
        request.files[posixpath.normpath(posixpath.join(proc.cwd, name))] = data
        return name

    def outside(self, proc: Process, sandbox: Sandbox) -> bytes:
        return sandbox.ask(self.request) or _STOPPED

    def step(self, proc: Process) -> Progress:
        answer = proc.take_result()
        if answer is None:
            return proc.wait_for_outside()
        result = msgpack.decode(answer, type=Filtered)
        proc.charge(_CALL_FUEL + 1000 * min(result.cpu_ms, 1000))
        if result.stopped:
            limits = f"{CPU_SECONDS} s of real CPU time and 10 MB of output"
            raise CommandError(f"stopped: the simulator allows {limits}", 2)
        proc.write(_as_bytes(result.stdout))
        proc.warn(decode(result.stderr).replace("Bashkit", "the simulator"))
        return max(self.status, result.status)


def perl_grep(
    proc: Process, args: Args, patterns: list[str], paths: list[str], named: bool
) -> Outcome:
    task, names = Filtering.of(proc), []
    for path in paths or ["-"]:
        try:
            names.append(task.copy_in(proc, path))
        except FsError as error:
            if "no-messages" not in args:
                proc.error(f"{path}: {error}")
            task.status = 2
    words = [
        f"-{key}{value}" if len(key) == 1 else f"--{key}" + f"={value}" * bool(value)
        for key, value in args.options
        if key not in _DONE_BY_GREP
    ]
    words += ["-H" if named else "-h", *(word for text in patterns for word in ("-e", text))]
    task.request.argv = ["grep", *words, *(names if paths else [])]
    return task if names else task.status
