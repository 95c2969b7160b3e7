"""Commands from outside, as in `ssh HOST COMMAND`. They run beside the terminal, on pipes.

Output stays in its pipe until the client says that it has it. So it is in no event, arrives byte
for byte, and is made no faster than it is fetched.
"""

from typing import Final

from simcore.errors import InputError
from simcore.lab.events import Event, Output
from simcore.lab.inputs import PART_BYTES, FeedCommand, HangUp, StartCommand
from simcore.lab.queries import CommandState
from simcore.lab.session import Channel
from simcore.shell.fs import Files, FsError
from simcore.shell.kernel import Kernel, Process
from simcore.shell.kernel.process import Exit
from simcore.shell.kernel.streams import PIPE_CAPACITY, PipeOutlet
from simcore.shell.signals import SIGCONT, SIGHUP

MOST_CHANNELS: Final = 32
_LONGEST_SHOWN: Final = 1000
_PRINT_ARGUMENTS: Final = "rsync() { printf '\\0%s' \"$@\"; }\n"


class Channels:
    def __init__(self, kernel: Kernel, channels: dict[int, Channel]) -> None:
        self._kernel, self._channels = kernel, channels
        kernel.exit_watchers.append(self._note_exit)

    def _note_exit(self, proc: Process, ended: Exit) -> None:
        for channel in self._channels.values():
            if channel.pid == proc.pid:
                channel.status = ended.status

    def start(self, home: Files, start: StartCommand) -> list[Event]:
        kernel, streams = self._kernel, self._kernel.streams
        self.hang_up(HangUp(start.id))
        if len(self._channels) >= MOST_CHANNELS:
            self.hang_up(HangUp(next(iter(self._channels))))  # its client is long gone
        env = kernel.login_environment(home.user, home.host)
        del env["TERM"]
        line = _PRINT_ARGUMENTS * start.is_rsync + start.line
        (reads, stdin), (stdout, writes), (stderr, warns) = (streams.add_pipe() for _ in range(3))
        kernel.renew_allowance()
        try:
            pid = kernel.spawn(
                ["bash", "-c", line],
                user=home.user, host=home.host, cwd=home.cwd, env=env,
                streams=(reads, writes, warns),
            )  # fmt: skip
            kernel.processes[pid].detached = True
            self._channels[start.id] = Channel(pid, stdin, stdout, stderr)
        except FsError as error:
            kernel.write(warns, f"bash: {error}\n".encode())
            self._channels[start.id] = Channel(0, stdin, stdout, stderr, status=126)
        for stream in (reads, writes, warns):
            kernel.release(stream)
        shown = "".join(c if c.isprintable() else " " for c in start.line[:_LONGEST_SHOWN])
        return [Output(f"\x1b[2m[ssh] {shown}\x1b[0m\n")]

    def feed(self, feed: FeedCommand) -> None:
        if (channel := self._channels.get(feed.id)) is None:
            return
        kernel = self._kernel
        kernel.renew_allowance()
        for stream, size in zip((channel.stdout, channel.stderr), feed.fetched, strict=True):
            kernel.streams.read_pipe(stream, self._outlet(stream), size, b"")
        if feed.data and self._has_room(channel):
            kernel.write(channel.stdin, feed.data)
        if feed.ends:
            kernel.release(channel.stdin)
            channel.stdin = 0
        if feed.closes_output:
            kernel.release(channel.stdout)
            channel.stdout, writes = kernel.streams.add_pipe()
            kernel.release(writes)

    def hang_up(self, hang_up: HangUp) -> None:
        if (channel := self._channels.pop(hang_up.id, None)) is None:
            return
        if not self._has_ended(channel):
            self._kernel.signal_pgid(channel.pid, SIGHUP)
            self._kernel.signal_pgid(channel.pid, SIGCONT)
        for stream in (channel.stdin, channel.stdout, channel.stderr):
            self._kernel.release(stream)

    def peek(self, id: int) -> CommandState:
        if (channel := self._channels.get(id)) is None:
            raise InputError("the command is gone, as the lab was reset or rewound")
        out, errors = self._outlet(channel.stdout).data, self._outlet(channel.stderr).data
        is_all = self._has_ended(channel) and max(len(out), len(errors)) <= PART_BYTES
        return CommandState(
            bytes(out[:PART_BYTES]),
            bytes(errors[:PART_BYTES]),
            self._has_room(channel),
            channel.status if is_all else None,
        )

    def waiting(self) -> list[Channel]:
        """List the commands that wait for the clock, and not for their client."""
        return [
            each
            for each in self._channels.values()
            if each.skips
            and not self._has_ended(each)
            and not (each.stdin and self._kernel.is_awaited(each.stdin - 1))
            and all(len(self._outlet(n).data) < PIPE_CAPACITY for n in (each.stdout, each.stderr))
        ]

    def stop_skipping(self) -> None:
        for channel in self.waiting():
            channel.skips = False

    def _outlet(self, stream: int) -> PipeOutlet:
        outlet = self._kernel.streams.outlet_of(stream + 1)
        assert outlet
        return outlet

    def _has_room(self, channel: Channel) -> bool:
        outlet = self._kernel.streams.outlet_of(channel.stdin)
        return outlet is not None and len(outlet.data) < PIPE_CAPACITY

    def _has_ended(self, channel: Channel) -> bool:
        """As with sshd, a child that still holds the output keeps the command open."""
        entries = self._kernel.streams.entries
        is_held = channel.stdout + 1 in entries or channel.stderr + 1 in entries
        return channel.status is not None and not is_held
