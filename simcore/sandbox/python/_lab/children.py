"""Commands that Python starts: they are processes of the lab."""

import io
import os
import posix
import sys
from array import array
from contextlib import suppress
from types import SimpleNamespace

from _lab import host, pipes, threads
from _lab.errors import error

of_os = host.replaces(os, posix)
living = set()
used = SimpleNamespace(seconds=0.0, memory_kb=0)
"""By the children that have been waited for."""

os.WNOHANG = 1
os.WIFSIGNALED = lambda status: bool(status & 127)
os.WIFEXITED = lambda status: not status & 127
os.WIFSTOPPED = os.WSTOPSIG = lambda status: False
os.WTERMSIG = lambda status: status & 127
os.WEXITSTATUS = lambda status: status >> 8
os.waitstatus_to_exitcode = lambda status: -(status & 127) or status >> 8


def spawn(argv, folder=None, env=None, fds=(0, 1, 2)):
    env, where = os.environ if env is None else env, os.path.abspath(folder or ".")
    settings = (os.fsencode(name) + b"=" + os.fsencode(value) for name, value in env.items())
    words = [*map(os.fsencode, [where, *argv]), *settings]
    if any(b"\0" in word for word in words):
        raise ValueError("embedded null byte")
    strings = b"\0".join([*words, b""])
    pid = host.call(b"spawn", host.address(strings), len(strings), len(argv), *fds)
    if pid < 0:
        host.checked(pid, os.fspath(argv[0] if os.path.isdir(where) else folder))
    living.add(pid)
    return pid


def _note_usage(pid):
    out = array("q", [0, 0])
    host.call(b"usage", pid, out.buffer_info()[0])
    used.seconds, used.memory_kb = used.seconds + out[0] / 1e9, max(used.memory_kb, out[1])


@of_os
def waitpid(pid, options):
    while candidates := [each for each in living if pid in (each, -1, 0)]:
        items = [(host.CHILD, each) for each in candidates]
        for _kind, child in threads.wait(items, 0 if options & os.WNOHANG else None):
            if child in living:
                living.remove(child)
                _note_usage(child)
                return child, host.checked(host.call(b"reap", child))
        if options & os.WNOHANG:
            return 0, 0
    raise error("ECHILD")


@of_os
def wait():
    return waitpid(-1, 0)


@of_os
def getpgid(pid):
    if not (group := host.ask("group_of", pid or os.getpid())):
        raise error("ESRCH")
    return group


@of_os
def killpg(pgid, signal):
    if not host.ask("kill_group", pgid, signal):
        raise error("ESRCH")


@of_os
def system(command):
    return waitpid(spawn(["/bin/sh", "-c", command]), 0)[1]


@of_os
def execve(path, argv, env):
    """The new program is a child, whose end this process shares."""
    host.call(b"hand_over", pid := spawn([path, *argv[1:]], env=env))
    for fd in {0, 1, 2, *pipes.lab_pipes}:
        with suppress(OSError):
            os.close(fd)
    status = waitpid(pid, 0)[1]
    os._exit(128 + os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status))


@of_os
def execv(path, argv):
    execve(path, argv, None)


host.new_module("_posixsubprocess").fork_exec = None
import subprocess  # noqa: E402 - it looks for all of the above


def _execute_child(
    self, args, executable, preexec_fn, _close_fds, pass_fds, cwd, env, _startupinfo, _flags,
    shell, p2cread, p2cwrite, c2pread, c2pwrite, errread, errwrite, _restore_signals, _gid, _gids,
    _uid, _umask, start_new_session, process_group,
):  # fmt: skip
    if preexec_fn or pass_fds:
        raise NotImplementedError("the simulator has no preexec_fn and no pass_fds")
    args = [args] if isinstance(args, str | bytes | os.PathLike) else list(args)
    args = ["/bin/sh", "-c", *args] if shell else args
    fds = [own if fd < 0 else fd for own, fd in enumerate((p2cread, c2pwrite, errwrite))]
    self.pid, self._child_created = spawn([executable or args[0], *args[1:]], cwd, env, fds), True
    if start_new_session or process_group == 0:
        host.ask("lead_group", self.pid)
    self._close_pipe_fds(p2cread, p2cwrite, c2pread, c2pwrite, errread, errwrite)


def _wait(self, timeout):
    until = threads.deadline(timeout)
    while self.returncode is None:
        if threads.wait([(host.CHILD, self.pid)], until):
            self.poll()
        elif threads.has_passed(until):
            raise subprocess.TimeoutExpired(self.args, timeout)
    return self.returncode


def _open(fd, mode, buffering):
    if mode != "rb":
        return open(fd, mode, buffering)
    return io.BufferedReader(pipes.PipeReader(fd)) if buffering else pipes.PipeReader(fd)


subprocess.Popen._execute_child, subprocess.Popen._wait = _execute_child, _wait
subprocess.io = SimpleNamespace(open=_open, TextIOWrapper=io.TextIOWrapper)
subprocess._PIPE_BUF = 32768
assert sys.platform == "linux", "subprocess refuses to work on WASI"
