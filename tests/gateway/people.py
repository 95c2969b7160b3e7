"""Someone at their own computer, with the real OpenSSH and rsync."""

import fcntl
import os
import pty
import select
import signal
import struct
import subprocess
import termios
import time
from contextlib import suppress

import asyncssh
import pyte

from tests.client import Browser, Tab

CONFIG = """\
Host lab
    HostName 127.0.0.1
    Port {port}
    User student-{lab}
    IdentityFile {folder}/key
    IdentitiesOnly yes
    IdentityAgent none
    UserKnownHostsFile {folder}/known_hosts
    StrictHostKeyChecking accept-new
    BatchMode yes
    LogLevel ERROR
"""


class Person:
    """In `run`, the host `lab` is their lab."""

    def __init__(self, stack, who, folder, lab=None):
        self.stack, self.who, self.lab = stack, who, lab or who["lab"]
        self.folder, self._config = folder, folder / "config"
        folder.mkdir(exist_ok=True)
        self.port = int(stack.environment["BATCHLAB_SSH_PORT"])
        self._config.write_text(CONFIG.format(port=self.port, lab=self.lab, folder=folder))
        self.key = asyncssh.generate_private_key("ssh-ed25519")
        self.key.write_private_key(folder / "key")
        (folder / "key").chmod(0o600)
        self.browser = Browser(stack.url)
        self.browser.resume_session(who["cookie"].partition("=")[2])
        self.page = self.browser.submit("/accounts/ssh/", key=self.key.export_public_key())

    def run(self, line, input=b""):
        tools = (f'{n}() {{ command {n} -F {self._config} "$@"; }}' for n in ("ssh", "scp", "sftp"))
        return subprocess.run(
            ["bash", "-c", "\n".join([*tools, "umask 022", line])],
            input=input,
            capture_output=True,
            cwd=self.folder,
            env={"PATH": os.environ["PATH"], "RSYNC_RSH": f"ssh -F {self._config}"},
            timeout=120,
        )

    def output(self, line, input=b""):
        done = self.run(line, input)
        assert (done.returncode, done.stderr) == (0, b""), done
        return done.stdout.decode()

    def tab(self):
        return Tab(self.stack.urls, self.who["cookie"], self.lab)

    def terminal(self, *command):
        return Terminal(["ssh", "-t", "-F", self._config, "lab", *command])

    def connect(self):
        """With the library's client, for requests that OpenSSH never makes."""
        return asyncssh.connect(
            "127.0.0.1", self.port, username=f"student-{self.lab}", client_keys=[self.key],
            known_hosts=None, config=None, agent_path=None,
        )  # fmt: skip


class Terminal:
    def __init__(self, command):
        self._master, slave = pty.openpty()
        self.screen = pyte.Screen(80, 24)
        self._stream, self.written, self.process = pyte.ByteStream(self.screen), b"", None
        self.resize(80, 24)
        self.process = subprocess.Popen(
            command,
            stdin=slave,
            stdout=slave,
            stderr=slave,
            env={"PATH": os.environ["PATH"], "TERM": "xterm"},
        )
        os.close(slave)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self._master)

    def resize(self, columns, rows):
        self.screen.resize(rows, columns)
        fcntl.ioctl(self._master, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))
        if self.process:
            self.process.send_signal(signal.SIGWINCH)

    @property
    def text(self):
        return "\n".join(row.rstrip() for row in self.screen.display).rstrip()

    def _read_until(self, condition):
        deadline = time.monotonic() + 30
        while not condition():
            assert time.monotonic() < deadline, self.text
            if select.select([self._master], [], [], 0.1)[0]:
                with suppress(OSError):
                    self.written += (data := os.read(self._master, 65536))
                    self._stream.feed(data)

    def type(self, keys, until=""):
        """Wait for the screen to show `until`. With a $ at its end, it must be the last there."""
        os.write(self._master, keys.encode())
        last = until.endswith("$")
        self._read_until(lambda: self.text.endswith(until) if last else until in self.text)

    def status(self):
        self._read_until(lambda: self.process.poll() is not None)
        with suppress(OSError):
            while data := os.read(self._master, 65536):
                self.written += data
        return self.process.returncode
