"""A process, and through it everything that a command can do."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Final, TypeAlias, TypeVar

from msgspec import Struct

from simcore.shell.command import Task, Wait
from simcore.shell.fs import Errno, Files, FsError
from simcore.shell.fs.files import OpenMode
from simcore.shell.kernel.events import KernelEvent
from simcore.shell.kernel.stored import SharedText
from simcore.shell.kernel.streams import NULL, TERMINAL_ERROR, OpenFile
from simcore.shell.kernel.terminal import Reading, Terminal
from simcore.shell.locales import counts_bytes
from simcore.shell.signals import SIGPIPE
from simcore.shell.text import encode
from simcore.units import Millis

if TYPE_CHECKING:
    from simcore.shell.kernel.core import Kernel

Group: TypeAlias = tuple[int, ...]
"""Such as (job, step, task). The first number names who pays for fuel; () is the login session."""

CHUNK: Final = 65536
BYTES_PER_FUEL: Final = 64
LONG_STEP_FUEL: Final = 50_000
MAX_STEP_FUEL: Final = 3_000_000
MAX_PROCESSES: Final = 1024
"""In one group. Only shells enforce it: a launcher's tasks are bounded by its allocation."""
MAX_GATHERED: Final = 16 << 20
_PLAIN_QUOTES: Final = {0x2018: "'", 0x2019: "'"}

Service = TypeVar("Service")


class Exit(Struct, frozen=True, array_like=True):
    """`signal` is 0 unless one ended the process. `cpu_time` includes its children's."""

    pid: int
    code: int
    signal: int = 0
    group: Group = ()
    cpu_time: Millis = 0
    peak_memory_kb: int = 0
    limit: str = ""
    """The simulator's limit that its job ran into, if any."""

    @property
    def status(self) -> int:
        """As `$?` shows it."""
        return 128 + self.signal if self.signal else self.code


class Interrupted(BaseException):
    """Unwinds a step for the kernel. Commands never catch these."""


class Blocked(Interrupted):
    def __init__(self, fd: int) -> None:
        self.fd = fd


class Killed(Interrupted):
    def __init__(self, signal: int) -> None:
        self.signal = signal


class OverLimit(Interrupted):
    """`str(error)` says what there was too much of."""


class LongStep(BaseException):
    """A step in a hurry has passed LONG_STEP_FUEL. It is left half done, for whoever hurried it."""


class Process(Struct, dict=True, omit_defaults=True, eq=False):
    """`env` is shared with other processes: copy it to change it.

    `program` is what the binary file names: a command, then perhaps a space and more.
    A simulated program adds to `cpu_time` and `peak_memory_kb`, which `time` reports.
    """

    pid: int
    parent: int
    pgid: int
    user: str
    host: str
    cwd: str
    env: dict[str, str]
    fds: dict[int, int]
    started: Millis
    group: Group = ()
    argv: list[str] = []
    executable: str = ""
    program: str = ""
    umask: int = 0o022
    remote: bool = False
    spool: tuple[str, SharedText] | None = None
    cpu_time: Millis = 0
    peak_memory_kb: int = 0
    limits: dict[str, str] = {}
    """By their letters in `ulimit`, and "nice". Children share it: replace it to change it."""

    prompt: str = ""
    """Shown before the line that this process is waiting to read from the terminal."""
    reading: Reading = "input"
    """Set it to "keys" to read single key presses."""
    silent: bool = False
    continues: bool = False
    """Whether the line that a shell waits for goes on with an unfinished command."""
    takes_terminal_from: int = 0
    """For an interactive shell: the process group that gets the terminal back at its end."""
    runs_bare_command: bool = False

    caught: int = 0
    ignored: int = 0
    signals: list[int] = []
    stopped: int = 0
    wait: Wait | None = None
    full_pipe: int = 0
    exits: dict[int, Exit] = {}
    gathered: dict[int, bytearray] = {}
    gathered_whole: list[int] = []
    writes_done: int = 0
    memory: int = 0
    """At least the bytes of the host's memory that it takes."""
    weighed: bool = False
    """Whether `memory` was measured since its last turn."""
    detached: bool = False
    """Whether it sees the terminal as a pipe, as the command of `ssh HOST COMMAND` does."""

    if TYPE_CHECKING:
        # Attributes that are not fields, and so not stored.
        @property
        def kernel(self) -> Kernel: ...
        @kernel.setter
        def kernel(self, kernel: Kernel) -> None: ...
        @property
        def task(self) -> Task: ...
        @task.setter
        def task(self, task: Task) -> None: ...

    @property
    def name(self) -> str:
        return self.argv[0].rpartition("/")[2]

    @property
    def signature(self) -> str:
        """What its messages start with: GNU's tools say how they were called, path and all."""
        return self.argv[0] if self.kernel.commands.is_everyday(self.program) else self.name

    @property
    def now(self) -> Millis:
        return self.kernel.now

    @property
    def files(self) -> Files:
        """The file system as this process sees it."""
        return Files(self.kernel.fs, self.user, self.host, self.cwd, self.umask)

    @property
    def terminal(self) -> Terminal:
        return self.kernel.terminal

    def service(self, kind: type[Service]) -> Service:
        return self.kernel.service(kind)

    def post(self, event: KernelEvent) -> None:
        self.kernel.events.append(event)

    def charge(self, fuel: int) -> None:
        """Pay for work, about 1 for each microsecond. Reads and writes pay for themselves.

        A step that passes MAX_STEP_FUEL ends here with a message, so charge before the work.
        """
        kernel = self.kernel
        kernel.step_fuel += fuel
        if kernel.step_fuel > LONG_STEP_FUEL:
            self.check_fuel(kernel.step_fuel)

    def check_fuel(self, fuel: int) -> None:
        """For a step that has cost more than LONG_STEP_FUEL."""
        if fuel > MAX_STEP_FUEL:
            raise OverLimit("too much computation")
        if self.kernel.is_hurried:
            self.kernel.gave_up = True
            raise LongStep

    def write(self, data: str | bytes, fd: int = 1) -> None:
        """Never blocks: a full pipe holds up the next step. Raises `FsError` if the disk is full.

        With no reader left the process dies here of SIGPIPE.
        """
        kernel = self.kernel
        kernel.step_writes += 1
        if kernel.step_writes <= self.writes_done or not data:
            return
        content = encode(data) if isinstance(data, str) else data
        if (held := kernel.held_output) is not None:
            if not held or held[-1][0] != fd:
                held.append((fd, bytearray()))
            held[-1][1].extend(content)
        elif not kernel.write(self._stream(fd), content):
            if not (self.ignored | self.caught) >> SIGPIPE - 1 & 1:
                raise Killed(SIGPIPE)
            kernel.signal(self.pid, SIGPIPE)
            raise FsError(Errno.EPIPE)
        self.charge(1 + len(data) // BYTES_PER_FUEL)

    def print(self, *words: object, fd: int = 1) -> None:
        self.write(" ".join(map(str, words)) + "\n", fd)

    def error(self, message: str) -> None:
        """Write `NAME: message` to standard error, if that can be done."""
        if not message.isascii() and counts_bytes(self.env.get):
            message = message.translate(_PLAIN_QUOTES)
        self.warn(f"{self.signature}: {message}\n")

    def warn(self, text: str) -> None:
        try:
            self.write(text, 2)
        except FsError:
            return

    def read(self, fd: int = 0, limit: int = CHUNK, delimiter: bytes = b"") -> bytes | None:
        """Some bytes, b"" at the end, or None if there are none yet: return `Wait(read=(fd,))`.

        Nothing after a one-byte `delimiter` is taken. In key mode each read is one key.
        """
        data = self.kernel.read(self, self._stream(fd), limit, delimiter)
        self.charge(1 + len(data or b"") // BYTES_PER_FUEL)
        return data

    def read_all(self, source: str | int = 0, enough: int = MAX_GATHERED + 1) -> bytes:
        """All of a descriptor or a path; "-" is standard input. Raises `FsError`.

        If a pipe has not ended yet, the command's function is run again from its start when
        there is more. What it has written is not repeated, but change no file before this call.
        It stops early once it has `enough` bytes.
        """
        if isinstance(source, int) or source == "-":
            return self._gather(source if isinstance(source, int) else 0, enough)
        fd = self.open(source)
        original = next(known for known, stream in self.fds.items() if stream == self.fds[fd])
        try:
            return self._gather(original, enough)
        finally:
            # A named pipe must stay open, for the command may start again.
            if fd != original or self.open_file(fd):
                self.close(fd)

    def _gather(self, fd: int, enough: int) -> bytes:
        stream = self._stream(fd)
        data = self.gathered.setdefault(stream, bytearray())
        while stream not in self.gathered_whole:
            chunk = self.read(fd, 1 << 20)
            if chunk is None:
                raise Blocked(fd)
            data += chunk
            if len(data) > MAX_GATHERED:
                raise OverLimit(f"more than {MAX_GATHERED >> 20} MB of input")
            if not chunk or len(data) >= enough:
                self.gathered_whole.append(stream)
        return bytes(data)

    def forget_gathered(self, *, keeps_unfinished: bool = False) -> None:
        """A command of an earlier release may have gathered input that its task now reads."""
        unfinished = {n: data for n, data in self.gathered.items() if n not in self.gathered_whole}
        self.gathered = unfinished if keeps_unfinished else {}
        self.gathered_whole, self.writes_done = [], 0

    def _stream(self, fd: int) -> int:
        if fd not in self.fds:
            raise FsError(Errno.EBADF)
        return self.fds[fd]

    def isatty(self, fd: int = 1) -> bool:
        is_terminal = NULL < self.fds.get(fd, NULL) <= TERMINAL_ERROR
        return is_terminal and self.kernel.terminal.is_tty and not self.detached

    @property
    def has_terminal(self) -> bool:
        """Whether /dev/tty opens."""
        return self.isatty(0) if self.group else self.terminal.is_tty and not self.detached

    def open_file(self, fd: int) -> OpenFile | None:
        """The file behind a descriptor; None for a pipe, the terminal or /dev/null."""
        stream = self.kernel.streams.entries.get(self.fds.get(fd, NULL))
        return stream if isinstance(stream, OpenFile) else None

    def open(self, path: str, mode: OpenMode = "r") -> int:
        """A new descriptor. /dev/stdin, /dev/fd/N and /dev/tty work. Raises `FsError`."""
        return self.adopt(self.kernel.open(self.files, path, mode, self))

    def open_data(self, data: bytes) -> int:
        """A descriptor from which `data` can be read."""
        return self.adopt(self.kernel.streams.add_data(data))

    def pipe(self) -> tuple[int, int]:
        """Descriptors to read from and to write to. Close the ends that you hand to a child."""
        outlet, inlet = self.kernel.streams.add_pipe()
        return self.adopt(outlet), self.adopt(inlet)

    def adopt(self, stream: int) -> int:
        """Give a descriptor to a stream that the caller has opened or holds."""
        fd = max(10, len(self.fds))
        while fd in self.fds:
            fd += 1
        self.fds[fd] = stream
        return fd

    def close(self, fd: int) -> None:
        if fd in self.fds:
            self.kernel.streams.release(self.fds.pop(fd))

    def spawn(
        self,
        argv: Sequence[str],
        *,
        env: dict[str, str] | None = None,
        cwd: str | None = None,
        host: str | None = None,
        group: Group | None = None,
        fds: Mapping[int, int | None] | None = None,
        task: Task | None = None,
        script: str | None = None,
        remote: bool = False,
    ) -> int:
        """Start a child as execvp would, and return its pid. Raises `FsError`: ENOENT, EACCES...

        The child has this process's 0, 1 and 2, except where `fds` maps one of its descriptors
        to one of ours or to None (/dev/null). Ctrl-C and Ctrl-Z do not reach a `remote` child.
        `task` and `script` are as for `Kernel.spawn`.
        """
        streams = {fd: stream for fd, stream in self.fds.items() if fd <= 2}
        for fd, ours in (fds or {}).items():
            streams[fd] = NULL if ours is None else self.fds.get(ours, NULL)
        child = self.kernel.fork(self, streams)
        child.env = self.env if env is None else env
        child.cwd = cwd or self.cwd
        child.host = host or self.host
        child.group = self.group if group is None else group
        child.remote |= remote
        return self.kernel.launch(child, list(argv), task, script)

    def exec(self, argv: Sequence[str], env: dict[str, str] | None = None) -> Task:
        """Become another program: return the result from the command. Raises `FsError`."""
        if env is not None:
            self.env = env
        task = self.kernel.load(self, list(argv))
        self.caught = 0
        return task

    def wait_for_outside(self) -> Wait:
        """Have the task's `outside` called. Return this, and then call `take_result`."""
        self.kernel.request_outside(self)
        return Wait()

    def take_result(self) -> bytes | None:
        return self.kernel.results.pop(self.pid, None)

    def reap(self, pid: int) -> Exit | None:
        """How a child ended, once. While this is None, return `Wait(child=True)`."""
        return self.exits.pop(pid, None)

    def catch(self, *signals: int) -> None:
        """From now on these signals only wake the task, which finds them in `take_signals`."""
        for signal in signals:
            self.caught |= 1 << signal - 1
            self.ignored &= ~(1 << signal - 1)

    def ignore(self, signal: int) -> None:
        """Children inherit this."""
        self.restore_default(signal)
        self.ignored |= 1 << signal - 1

    def restore_default(self, signal: int) -> None:
        self.caught &= ~(1 << signal - 1)
        self.ignored &= ~(1 << signal - 1)

    def take_signals(self) -> list[int]:
        signals, self.signals = self.signals, []
        return signals
