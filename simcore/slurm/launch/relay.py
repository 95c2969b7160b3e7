"""The standard streams of a step's tasks: files, labels, and input sent to each of them."""

from msgspec import Struct, field

from simcore.cluster.jobs import Job
from simcore.execution.batch import open_output
from simcore.execution.records import StepRecord
from simcore.shell.fs import Files, FsError
from simcore.shell.kernel import Process
from simcore.shell.kernel.streams import NULL, TERMINAL_ERROR
from simcore.slurm.errors import RejectedError
from simcore.slurm.launch.filenames import fill_pattern, names_each_task
from simcore.slurm.launch.options import Options

_LONGEST_LINE = 1024
_MAX_UNREAD_INPUT = 1 << 20
_STREAMS = (("input", "stdin"), ("output", "stdout"), ("error", "stderr"))


class Labelled(Struct, array_like=True):
    source: int
    target: int
    label: bytes
    rest: bytes = b""


class Relay(Struct, omit_defaults=True):
    """The numbers are srun's own descriptors."""

    source: int = 0
    inlets: list[int] = field(default_factory=list)
    labelled: list[Labelled] = field(default_factory=list)

    def pass_on(self, proc: Process) -> bool:
        """Move what can be moved; True if anything was. Raises FsError if output is refused."""
        moved = [self._label(proc, pipe) for pipe in list(self.labelled)]
        return self._feed(proc) or any(moved)

    @property
    def awaited(self) -> tuple[int, ...]:
        return (*(pipe.source for pipe in self.labelled), *([self.source] if self.inlets else ()))

    def _label(self, proc: Process, pipe: Labelled) -> bool:
        if (data := proc.read(pipe.source)) is None:
            return False
        *lines, pipe.rest = (pipe.rest + data).split(b"\n")
        if pipe.rest and (not data or len(pipe.rest) > _LONGEST_LINE):
            lines.append(pipe.rest)
            pipe.rest = b""
        if not data:
            proc.close(pipe.source)
            self.labelled.remove(pipe)
        proc.write(b"".join(pipe.label + line + b"\n" for line in lines), pipe.target)
        return True

    def _feed(self, proc: Process) -> bool:
        try:
            data = proc.read(self.source) if self.inlets else None
        except FsError:
            data = b""
        if data is None:
            return False
        for inlet in list(self.inlets):
            outlet = proc.kernel.streams.outlet_of(proc.fds[inlet])
            if data and outlet and len(outlet.data) < _MAX_UNREAD_INPUT:
                proc.write(data, inlet)
            else:
                proc.close(inlet)
                self.inlets.remove(inlet)
        return True


class TaskStreams:
    """Opens the descriptors of one step's tasks."""

    def __init__(
        self, proc: Process, relay: Relay, options: Options, job: Job, step: StepRecord
    ) -> None:
        self._proc, self._relay, self._job, self._step = proc, relay, job, step
        self._options = options
        self._patterns = [options.get(key, "") for key, _ in _STREAMS]
        self._patterns[2] = self._patterns[2] or self._patterns[1]
        self._opened: dict[tuple[str, bool], int] = {}
        self._task_ends: list[int] = []

    def descriptors(self, node: int, rank: int, tasks: int) -> dict[int, int | None]:
        """Raises RejectedError if a file cannot be opened."""
        stdin, stdout, stderr = (self._target(fd, node, rank) for fd in range(3))
        if "pty" in self._options:
            return dict(enumerate((stdin, stdout, stderr) if rank == 0 else (None, None, None)))
        if "label" in self._options:
            label = f"{rank:>{len(str(tasks - 1))}}: ".encode()
            streams = self._proc.fds
            joined = streams.get(stdout or 0) == streams.get(stderr or 0)
            stdout = self._labelled(stdout, label)
            stderr = stdout if joined else self._labelled(stderr, label)
        return {0: self._input(stdin), 1: stdout, 2: stderr}

    def close_task_ends(self) -> None:
        """Call it once the tasks hold their ends of the pipes."""
        for fd in self._task_ends:
            self._proc.close(fd)

    def _target(self, fd: int, node: int, rank: int) -> int | None:
        pattern, proc = self._patterns[fd], self._proc
        # Slurm looks only at the start of the name, so all.txt is no file.
        if pattern in ("", "-") or pattern.lower().startswith("all"):
            return fd
        if pattern.lower().startswith("none"):
            return None
        if pattern.isdecimal():
            return fd if pattern == str(rank) else None
        host = self._step.nodes[node]
        path = fill_pattern(pattern, self._job, host, self._step.id, node, rank)
        if (path, not fd) not in self._opened:
            files = proc.files
            if names_each_task(pattern):
                files = Files(proc.kernel.fs, proc.user, host, proc.cwd, proc.umask)
            append = self._options.get("open-mode", "").lower().startswith("a")
            try:
                stream = (
                    open_output(proc.kernel, files, path, append, proc)
                    if fd
                    else proc.kernel.open(files, path, "r", proc)
                )
            except FsError as error:
                raise RejectedError(f"Could not open {_STREAMS[fd][1]} file: {error}") from None
            self._opened[path, not fd] = proc.adopt(stream)
        return self._opened[path, not fd]

    def _labelled(self, target: int | None, label: bytes) -> int | None:
        if target is None:
            return None
        outlet, inlet = self._proc.pipe()
        self._relay.labelled.append(Labelled(outlet, target, label))
        self._task_ends.append(inlet)
        return inlet

    def _input(self, source: int | None) -> int | None:
        """srun reads its input whether or not the tasks do, which is why it eats a loop's."""
        if source is None or names_each_task(self._patterns[0]):
            return source
        if self._proc.fds.get(source, NULL) <= TERMINAL_ERROR:
            return source
        outlet, inlet = self._proc.pipe()
        self._relay.source = source
        self._relay.inlets.append(inlet)
        self._task_ends.append(outlet)
        return outlet
