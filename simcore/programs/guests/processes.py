"""A guest's calls that concern processes: children, pipes, signals and who it is."""

from typing import Final

from simcore.programs.guests.calls import FileCalls
from simcore.sandbox.launches import PollKind
from simcore.shell.command import Progress, Task, Wait
from simcore.shell.fs import EXECUTE, READ, WRITE, Errno, FsError
from simcore.shell.fs.hosts import KERNEL_RELEASE
from simcore.shell.fs.layout import user_ids
from simcore.shell.kernel import Process
from simcore.shell.kernel.process import MAX_PROCESSES
from simcore.shell.kernel.streams import NULL, PIPE_CAPACITY
from simcore.shell.signals import SIGPIPE

# A pipe counts as writable only while a write of this much would not fill it.
_PIPE_ROOM: Final = PIPE_CAPACITY // 2
SIGRTMAX: Final = 64


def news_of(pid: int) -> str:
    """What the leader of a launch waits on, to hear of the signals and children of this member."""
    return f"guest:{pid}"


class Fork(Task, tag="guest_fork"):
    """The lab's process for a guest's fork. The leader of the launch acts for it."""

    def step(self, proc: Process) -> Progress:
        proc.kernel.wake(news_of(proc.pid))
        return Wait(child=True)

    def killed(self, proc: Process, signal: int) -> None:
        proc.kernel.wake(news_of(proc.pid))


class ProcessCalls(FileCalls):
    def _uid(self, user: str) -> int:
        return user_ids(self._files.fs, self._files.host).get(user, 0)

    def identity(self) -> dict[str, object]:
        proc, terminal = self._proc, self._proc.terminal
        return {
            "parent": proc.parent or 1, "user": proc.user, "uid": self._uid(proc.user),
            "executable": proc.executable,
            "release": KERNEL_RELEASE, "umask": proc.umask, "ignored": proc.ignored,
            "terminal": [terminal.columns, terminal.rows],
        }  # fmt: skip

    def permissions(self, path: str, follow: bool) -> list[int]:
        """A file's mode, its owner, and what this process may do with it."""
        inode = self._files.stat(path, follow)
        allowed = sum(right for right in (READ, WRITE, EXECUTE) if self._files.may(inode, right))
        return [inode.mode, self._uid(inode.owner), allowed]

    def chmod(self, path: str, mode: int) -> None:
        self._files.chmod(path, mode & 0o7777)

    def set_umask(self, mask: int) -> None:
        self._proc.umask = mask & 0o777

    def set_prompt(self, text: str, hides_typing: bool) -> None:
        self._proc.prompt, self._proc.silent = text, hides_typing

    def pipe(self, reading: int, writing: int) -> None:
        self._proc.close(reading)
        self._proc.close(writing)
        self._proc.fds[reading], self._proc.fds[writing] = self._proc.kernel.streams.add_pipe()

    def _child(self, pid: int, streams: dict[int, int]) -> Process:
        kernel = self._proc.kernel
        if pid in kernel.processes:
            raise FsError(Errno.EBUSY)
        if kernel.offspring(self._proc) >= MAX_PROCESSES:
            raise FsError(Errno.EAGAIN)
        child = kernel.fork(self._proc, streams)
        child.pid = pid
        return child

    def spawn(
        self, pid: int, argv: list[str], env: dict[str, str], folder: str, fds: list[int]
    ) -> None:
        self._files.enter(folder)
        child = self._child(pid, {n: self._proc.fds.get(fd, NULL) for n, fd in enumerate(fds)})
        child.env, child.cwd = env, self._files.realpath(folder)
        child.restore_default(SIGPIPE)
        child.kernel.launch(child, argv)

    def fork(self, pid: int) -> None:
        child = self._child(pid, dict(self._proc.fds))
        child.caught = self._proc.caught
        child.kernel.launch(child, self._proc.argv, Fork())

    def usage(self, pid: int) -> list[int]:
        ended = self._proc.exits.get(pid)
        return [ended.cpu_time, ended.peak_memory_kb] if ended else [0, 0]

    def reap(self, pid: int) -> int | None:
        ended = self._proc.reap(pid)
        return None if ended is None else ended.signal or ended.code << 8

    def kill(self, pid: int, signal: int) -> None:
        target = self._proc.kernel.processes.get(pid)
        if target and target.user == self._proc.user and target.host == self._proc.host:
            self._proc.kernel.signal(pid, signal)
        elif target:
            raise FsError(Errno.EPERM)

    def group_of(self, pid: int) -> int:
        """0 if there is no such process."""
        target = self._proc.kernel.processes.get(pid)
        return target.pgid if target else 0

    def lead_group(self, pid: int) -> None:
        child = self._proc.kernel.processes.get(pid)
        if child and child.parent == self._proc.pid:
            child.pgid = pid

    def kill_group(self, pgid: int, signal: int) -> bool:
        members = [each.pid for each in self._proc.kernel.processes.values() if each.pgid == pgid]
        for pid in members if 0 < signal <= SIGRTMAX else ():
            self.kill(pid, signal)
        return bool(members)

    def set_signal(self, signal: int, is_caught: bool, is_ignored: bool) -> None:
        proc = self._proc
        (proc.catch if is_caught else proc.ignore if is_ignored else proc.restore_default)(signal)

    def find_ready(self, items: list[tuple[int, int]]) -> list[tuple[int, int]]:
        return [(kind, subject) for kind, subject in items if self._is_ready(kind, subject)]

    def _is_ready(self, kind: int, subject: int) -> bool:
        proc, kernel = self._proc, self._proc.kernel
        if kind == PollKind.CHILD:
            return subject not in kernel.processes
        if kind == PollKind.WRITE:
            outlet = kernel.streams.outlet_of(proc.fds.get(subject, NULL))
            return outlet is None or len(outlet.data) < _PIPE_ROOM
        return kind == PollKind.READ and kernel.readable(proc, subject)
