"""The kernel as the lab and its services use it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Literal, TypeVar

from msgspec import Struct, msgpack

from simcore.blobs import Blobs
from simcore.shell.command import COMPUTING, CommandTable, Task
from simcore.shell.fs import Errno, Files, FileSystem, FsError
from simcore.shell.fs.files import OpenMode
from simcore.shell.kernel import loader
from simcore.shell.kernel.events import Echo, KernelEvent, Written
from simcore.shell.kernel.lifecycle import Lifecycle, Tables
from simcore.shell.kernel.process import Group, Process
from simcore.shell.kernel.stored import Codec, SharedText
from simcore.shell.kernel.streams import (
    NULL,
    TERMINAL_ERROR,
    TERMINAL_IN,
    TERMINAL_OUT,
    BothEnds,
    OpenFile,
    PipeOutlet,
    take,
)
from simcore.shell.kernel.terminal import MAX_TYPED_AHEAD, Terminal, split_keys
from simcore.shell.signals import SIGINT, SIGTSTP, SIGTTIN, SIGWINCH
from simcore.shell.text import decode, encode
from simcore.units import Millis

Service = TypeVar("Service")

_SPAWN_FUEL = 15
_shared_text = lru_cache(maxsize=32)(SharedText)


def _size_of_words(words: list[str]) -> int:
    return 200 * len(words) + sum(map(len, words))


class KernelState(Struct, frozen=True):
    tables: bytes


class Kernel(Lifecycle):
    """`commands` maps each command's name to the module that declares it.

    The lab's loop is: `run`, let services react, `take_events`, and once nothing is `busy`,
    `advance` towards `next_wake`. Services, completers and watchers are attached again after a
    restore. `now`, `seed` and `terminal` matter only without a `state`.
    """

    def __init__(
        self,
        fs: FileSystem,
        blobs: Blobs,
        commands: Mapping[str, str],
        state: KernelState | None = None,
        *,
        now: Millis = 0,
        seed: int = 0,
        terminal: Terminal | None = None,
    ) -> None:
        self._codec = Codec(blobs)
        if state:
            tables = msgpack.decode(state.tables, type=Tables, dec_hook=self._codec.load)
        else:
            tables = Tables(terminal or Terminal(), now, seed)
        super().__init__(fs, tables)
        self.blobs = blobs
        self.commands = CommandTable(commands)
        fs.commands, fs.spend = dict.fromkeys(self.commands), self._spend
        self.horizon: Millis = 0
        """The end of the skip in progress, if known: nobody sees a screen redrawn before it."""
        self.completers: dict[str, Callable[[Process], Iterable[str]]] = {}
        """Words for Tab, by kind; each is given the shell's process."""
        self.exec_watchers: dict[str, Callable[[Process], None]] = {}
        """Called when a process is about to run the command of that name."""
        self.site_variables: Mapping[str, str] = {}
        """What every login has besides the usual, such as MODULEPATH."""
        self._services: dict[type, object] = {}
        for proc in self.processes.values():
            proc.kernel = self
            proc.task = self._codec.load_task(tables.tasks[proc.pid], self.commands)
            self._enrol(proc)
        tables.tasks = {}

    def freeze(self) -> KernelState:
        """Call it between turns, after `take_events`."""
        tables, self._codec = self._tables, Codec(self.blobs, self._codec)
        tables.now, tables.ready = self.now, list(self._scheduler.ready)
        tables.tasks = {pid: self._codec.save_task(p.task) for pid, p in self.processes.items()}
        state, tables.tasks = KernelState(self._codec.encode(tables)), {}
        return state

    def attach(self, service: object) -> None:
        """Let commands find `service` by its class."""
        self._services[type(service)] = service

    def service(self, kind: type[Service]) -> Service:
        service: Service = self._services[kind]  # type: ignore[assignment]
        return service

    def take_events(self) -> list[KernelEvent]:
        events, self.events = self.events, []
        return events

    def spawn(
        self,
        argv: Sequence[str],
        *,
        user: str,
        host: str,
        cwd: str,
        env: dict[str, str],
        streams: Sequence[int] = (NULL, NULL, NULL),
        group: Group = (),
        umask: int = 0o022,
        task: Task | None = None,
        script: str | None = None,
    ) -> int:
        """Start a process with no parent, whose end `take_exits` reports. Raises `FsError`.

        `streams` become its descriptors 0, 1 and 2; the caller still has to `release` its own.
        With `script`, that text is run as if it were the file `argv[0]`, #! line included.
        With `task`, that is run, and `argv` is only what `ps` shows.
        """
        pid = self._tables.next_pid
        fds = dict(enumerate(streams))
        proc = Process(pid, 0, pid, user, host, cwd, env, fds, self.now, group, umask=umask)
        proc.kernel = self
        return self.launch(proc, list(argv), task, script)

    def login_environment(self, user: str, host: str) -> dict[str, str]:
        home, is_laptop = f"/home/{user}", Files(self.fs, host=host).on_laptop
        return {
            "SHELL": "/bin/bash", "HOSTNAME": host, "PWD": home, "LOGNAME": user, "HOME": home,
            "LANG": "C.UTF-8", "TERM": "xterm-256color", "USER": user,
            **({} if is_laptop else {"SCRATCH": f"/scratch/{user}"}),
            "PATH": f"{loader.DEFAULT_PATH}:{home}/.local/bin:{home}/bin",
            **({} if is_laptop else self.site_variables),
        }  # fmt: skip

    def start_shell(
        self, argv: Sequence[str], *, user: str, host: str, script: str | None = None
    ) -> None:
        """Give the terminal to a new shell, in the user's home with a login's environment.

        `["-bash"]` is an interactive login. `["bash", "-c", line]` is what it says, and so is
        `["bash", path]`, for which `script` can supply the text of a file that is not there.
        Its end sets `terminal.exit_status`.
        """
        env, pid = self.login_environment(user, host), self._tables.next_pid
        fds = {0: TERMINAL_IN, 1: TERMINAL_OUT, 2: TERMINAL_ERROR}
        proc = Process(pid, 0, pid, user, host, env["HOME"], env, fds, self.now, program="bash")
        proc.kernel, proc.executable = self, "/usr/bin/bash"
        if script is not None:
            proc.spool = argv[1], SharedText(script)
        self.terminal.shell = self.terminal.foreground = pid
        self.terminal.exit_status = None
        self._tables.fuel.new_line()
        self.launch(proc, list(argv), loader.Start())

    def fork(self, parent: Process, fds: dict[int, int]) -> Process:
        """A copy of `parent`, which does not exist until it is passed to `launch`."""
        child = Process(
            self._tables.next_pid, parent.pid, parent.pgid, parent.user, parent.host, parent.cwd,
            parent.env, fds, self.now, parent.group, parent.argv, parent.executable,
            parent.program, parent.umask, parent.remote, parent.spool, ignored=parent.ignored,
            limits=parent.limits, detached=parent.detached,
        )  # fmt: skip
        child.kernel = self
        return child

    def launch(
        self, proc: Process, argv: list[str], task: Task | None = None, script: str | None = None
    ) -> int:
        # A task that is handed over may be a copy of all that its parent holds.
        parent = self.processes.get(proc.parent) if task else None
        size = parent.memory if parent else _size_of_words([*argv, *proc.env.values()])
        if task is None:
            task = self.load(proc, argv, script=script)
        else:
            proc.argv = argv
        self._tables.memory.add(proc, size)
        proc.task = task
        self.step_fuel += _SPAWN_FUEL
        self._tables.next_pid += 1
        self.processes[proc.pid] = proc
        self._enrol(proc)
        for stream in proc.fds.values():
            self.streams.hold(stream)
        self._scheduler.ready.append(proc.pid)
        return proc.pid

    def load(
        self, proc: Process, argv: list[str], path: str | None = None, script: str | None = None
    ) -> Task:
        """Point `proc` at the program `argv[0]`, or at the file `path`. Raises `FsError`."""
        if script is not None:
            path, proc.spool = argv[0], (argv[0], _shared_text(script))
        elif path is None:
            path = loader.locate(proc.files, argv[0], proc.env.get("PATH", loader.DEFAULT_PATH))
        loader.load(proc, argv, path, script)
        if watcher := self.exec_watchers.get(proc.program):
            watcher(proc)
        return loader.Start()

    def _spend(self, fuel: int) -> None:
        self.step_fuel += fuel

    def open(self, files: Files, path: str, mode: OpenMode, proc: Process | None = None) -> int:
        """Open a stream, for `spawn` or `write`; `release` it afterwards. Raises `FsError`."""
        if path == "/dev/null":
            return NULL
        if proc and proc.spool and mode == "r" and path == proc.spool[0]:
            return self.streams.add_data(encode(proc.spool[1].text))
        try:
            handle = files.open(path, mode)
        except FsError as error:
            if error.errno is not Errno.ENOTSUP or proc is None:
                raise
            return self._open_fifo(files.stat(path).number, mode)
        if mode != "r":
            self.wake("names")
        if handle.device == "tty":
            if not (proc and proc.has_terminal):
                raise FsError(Errno.ENXIO)
            return TERMINAL_OUT
        if not handle.device.startswith("fd/"):
            return self.streams.add_file(handle, path)
        stream = proc.fds.get(int(handle.device[3:])) if proc else None
        if stream is None:
            raise FsError(Errno.ENOENT)
        self.streams.hold(stream)
        return stream

    def _open_fifo(self, inode: int, mode: OpenMode) -> int:
        stream = self.streams.open_fifo(inode, mode)
        inlet = self.streams.read_end(stream) + 1
        outlet = self.streams.outlet_of(inlet)
        # Writers that only waited for a reader are done, even if it leaves before their turn.
        for writer in self.processes.values() if outlet and not outlet.holds_up_writer else ():
            if writer.full_pipe == inlet and writer.wait is None:
                writer.full_pipe = 0
        return stream

    def release(self, stream: int) -> None:
        self.streams.release(stream)

    def write(self, stream: int, data: bytes) -> bool:
        """False if it is a pipe that nobody reads. Raises `FsError`."""
        if stream <= TERMINAL_ERROR:
            if stream != NULL:
                self._show(data, stream == TERMINAL_ERROR)
            return True
        target = self.streams.entries[stream]
        if isinstance(target, OpenFile):
            self.fs.write(target.handle, data)
            self.step_fuel += 4
            self._scheduler.wake(f"file:{target.handle.inode}")
            return True
        if isinstance(target, PipeOutlet):
            raise FsError(Errno.EBADF)
        if isinstance(target, BothEnds):
            stream = target.outlet + 1
        outlet = self.streams.outlet_of(stream)
        if outlet is None:
            return False
        outlet.data += data
        self._scheduler.wake(stream - 1)
        if outlet.holds_up_writer and self._running:
            self._running.full_pipe, self.preempted = stream, True
        return True

    def _show(self, data: bytes, stderr: bool) -> None:
        # What a browser has to draw, and the server to keep, costs far more than a pipe.
        self.step_fuel += len(data) // (4 if self.terminal.is_tty else 16)
        self._tables.fuel.shown += len(data) * self.terminal.is_tty
        last = self.events[-1] if self.events else None
        if isinstance(last, Written) and last.stderr == stderr:
            last.data += data
        else:
            self.events.append(Written(bytearray(data), stderr))

    def read(self, proc: Process, stream: int, limit: int, delimiter: bytes) -> bytes | None:
        if stream <= TERMINAL_ERROR:
            return b"" if stream == NULL else self._read_terminal(proc, limit, delimiter)
        source = self.streams.entries[stream := self.streams.read_end(stream)]
        if isinstance(source, OpenFile):
            return self.streams.read_file(source.handle, limit, delimiter)
        if isinstance(source, PipeOutlet):
            return self.streams.read_pipe(stream, source, limit, delimiter)
        raise FsError(Errno.EBADF)

    def _read_terminal(self, proc: Process, limit: int, delimiter: bytes) -> bytes | None:
        terminal = self.terminal
        if not self.may_read_terminal(proc):
            if not proc.remote and not proc.takes_terminal_from:
                self.signal(proc.pid, SIGTTIN)
            return None
        if not terminal.typed:
            return None
        first = terminal.typed[0]
        if not first and not terminal.is_tty:
            return b""
        shown = proc.reading == "command" or (first and proc.reading == "input")
        if shown and terminal.is_tty and not terminal.echoed:
            text = "" if proc.silent else decode(first).removesuffix("\n")
            self.events.append(Echo(proc.prompt, text))
            self._tables.fuel.new_line()
        data = take(first, limit, delimiter)
        terminal.echoed = bool(first)
        if not first:
            del terminal.typed[0]
        return data

    def feed(self, data: bytes) -> None:
        """Queue a line, or raw standard input; b"" is Ctrl-D, or the end of that input."""
        if len(self.terminal.typed) < MAX_TYPED_AHEAD:
            self.terminal.typed.append(bytearray(data))
        self._tables.fuel.new_line()
        self._scheduler.wake(TERMINAL_IN)

    def press(self, keys: str) -> None:
        self.terminal.keys += split_keys(keys)
        self._tables.fuel.new_line()
        self._scheduler.wake(TERMINAL_IN)

    def renew_allowance(self) -> None:
        """Someone has asked for more, as by typing a line."""
        self._tables.fuel.new_line()

    def is_awaited(self, stream: int) -> bool:
        return bool(self._scheduler.sleepers(stream))

    def type_line(self, text: str) -> None:
        for line in text.split("\n"):
            self.feed(encode(line + "\n"))

    def interrupt(self) -> None:
        """Ctrl-C, which also drops what was typed ahead. The caller shows the `^C`."""
        self.terminal.typed, self.terminal.keys, self.terminal.echoed = [], [], False
        self._tables.fuel.new_line()
        self.signal_pgid(self.terminal.foreground, SIGINT)

    def suspend(self) -> None:
        """Ctrl-Z. The caller shows the `^Z`."""
        self.signal_pgid(self.terminal.foreground, SIGTSTP)

    def resize(self, columns: int, rows: int) -> None:
        self.terminal.columns, self.terminal.rows = columns, rows
        self.signal_pgid(self.terminal.foreground, SIGWINCH)

    @property
    def prompt(self) -> tuple[Literal["command", "input", "keys", "busy"], str, bool]:
        """What the terminal takes now, the text before it, and whether typing is hidden."""
        for proc in self._scheduler.sleepers(TERMINAL_IN):
            if self.may_read_terminal(proc) and not proc.stopped:
                return proc.reading, proc.prompt, proc.silent
        return "busy", "", False

    @property
    def continues(self) -> bool:
        """Whether the next line belongs to a command that is half typed."""
        readers = self._scheduler.sleepers(TERMINAL_IN)
        return any(proc.continues and self.may_read_terminal(proc) for proc in readers)

    @property
    def computing_until(self) -> Millis | None:
        """When a program in the foreground next does something, if one is computing."""
        computing = self._scheduler.sleepers(COMPUTING)
        in_front = (p for p in computing if p.pgid == self.terminal.foreground and not p.stopped)
        return min((p.wait.until or 0 for p in in_front if p.wait), default=None)

    @property
    def bare_sleep_until(self) -> Millis | None:
        """When the foreground ends, if it is just a `sleep` that was typed at a prompt."""
        proc = self.processes.get(self.terminal.foreground)
        parent = proc and self.processes.get(proc.parent)
        if proc and parent and proc.program == "sleep" and proc.wait and parent.runs_bare_command:
            return proc.wait.until
        return None
