import msgspec
import pytest

from simcore.blobs import Blobs
from simcore.sandbox import shared_sandbox
from simcore.shell.catalog import declared_in
from simcore.shell.commands.support.screen import in_front
from simcore.shell.fs import Files, FileSystem, State, standard_tree
from simcore.shell.kernel import Kernel
from simcore.shell.kernel.core import KernelState
from simcore.shell.kernel.events import Written
from simcore.shell.kernel.outside import answer_requests
from simcore.shell.kernel.terminal import Terminal

COMMANDS = declared_in("simcore.shell")
MONDAY = 1_736_154_000_000


class Host:
    """A kernel with only the everyday commands, and a student at its terminal."""

    def __init__(self, tty=False, restoring=False, **layout):
        self.blobs, self.restoring, self.events = Blobs(), restoring, []
        fs = standard_tree(self.blobs, "student", MONDAY, **layout)
        self.kernel = Kernel(fs, self.blobs, COMMANDS, now=MONDAY, terminal=Terminal(is_tty=tty))
        if not tty:
            self.kernel.feed(b"")

    @property
    def files(self):
        return Files(self.kernel.fs, "student", "login1", "/home/student")

    @property
    def status(self):
        return self.kernel.terminal.exit_status

    def copy(self):
        old = self.kernel
        saved = msgspec.msgpack.encode((old.fs.freeze(), old.freeze()))
        files, tables = msgspec.msgpack.decode(saved, type=tuple[State, KernelState])
        kernel = Kernel(FileSystem(files, self.blobs), self.blobs, COMMANDS, tables)
        kernel.fs.hosts = old.fs.hosts
        return kernel

    def restore(self):
        self.kernel = self.copy()

    def settle(self):
        output = b""
        while self.kernel.busy or self.kernel.requests:
            if not self.kernel.busy:
                self.kernel.deliver(answer_requests(self.copy(), shared_sandbox()))
            self.kernel.run(1 if self.restoring else 100_000)
            events = self.kernel.take_events()
            output += b"".join(event.data for event in events if isinstance(event, Written))
            self.events += [event for event in events if not isinstance(event, Written)]
            if self.restoring:
                self.restore()
        return output.decode(errors="replace")

    def start(self, script):
        self.kernel.start_shell(["bash", "-c", script], user="student", host="login1")
        return self.settle()

    def run(self, script):
        output = self.start(script)
        while self.status is None and self.kernel.next_wake is not None:
            self.kernel.advance(self.kernel.next_wake)
            output += self.settle()
        return output

    def press(self, *keys):
        is_full_screen = self.screen is not None
        for key in keys:
            if is_full_screen:
                self.kernel.press(key)
            else:
                self.kernel.feed(key.encode())
        return self.settle()

    @property
    def screen(self):
        """The rows of the full-screen program in front, or None."""
        program = in_front(self.kernel)
        return program and program.picture(self.kernel.terminal).rows


@pytest.fixture(scope="session")
def make_host():
    return Host


@pytest.fixture
def host():
    return Host()


@pytest.fixture
def terminal():
    return Host(tty=True)
