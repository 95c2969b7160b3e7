"""An interactive lab on the host's terminal. The clock moves only while a command waits."""

import codecs
import os
import re
import readline
import select
import shlex
import subprocess
import sys
import termios
import time
import tty
from getpass import getpass
from pathlib import Path
from shutil import get_terminal_size
from tempfile import TemporaryDirectory

from simcore.cli.streams import write
from simcore.lab import inputs, queries, screen
from simcore.lab.driving import carry_on
from simcore.lab.events import Event, OpenEditor, Output, SaveRefused, Unread
from simcore.lab.lab import Lab
from simcore.lab.replying import reply
from simcore.shell.kernel.terminal import Picture
from simcore.units import SECOND


def run_interactive(lab: Lab, events: list[Event]) -> int:
    print("Skip the clock with sleep, as in `sleep 1h`. Leave with exit.")
    console = _Console(lab)
    console.show(events)
    shell = lab.world.kernel.terminal.shell
    try:
        while lab.world.kernel.terminal.shell == shell:
            try:
                console.send(console.next_input())
            except KeyboardInterrupt:
                print()
                console.send(inputs.Interrupt())
    finally:
        console.draw(None)
    return lab.session.last_exit_status


class _Console:
    def __init__(self, lab: Lab) -> None:
        self.lab = lab
        self.skipped = False
        self.painter = screen.Painter()
        self.shown: Picture | None = None
        self.usual_modes = termios.tcgetattr(0)
        self.decode = codecs.getincrementaldecoder("utf-8")("replace").decode
        self.unread = ""  # typed just after a full-screen program had ended
        readline.set_startup_hook(self.retype)
        readline.set_completer_delims(" ")
        readline.set_completer(self.complete)
        readline.parse_and_bind("tab: complete")

    def next_input(self) -> inputs.Input:
        columns, rows = get_terminal_size()
        terminal, prompt = self.lab.world.kernel.terminal, self.lab.prompt
        if (columns, rows) != (terminal.columns, terminal.rows):
            self.draw(None)
            return inputs.Resize(columns, rows)
        if prompt.mode == "busy" and not self.skipped:
            self.skipped = True
            return inputs.SkipUntilDone()
        if prompt.mode in ("busy", "keys"):
            return self.key_or_tick()
        self.skipped = False
        if "\r" in self.unread:
            line, _, self.unread = self.unread.partition("\r")
            print(prompt.text + line)
            return inputs.Line(line)
        # Readline must be told which parts of a prompt take no room.
        text = re.sub(r"\x1b\[[0-9;]*m", "\x01\\g<0>\x02", prompt.text)
        try:
            line = getpass(prompt.text) if prompt.silent else input(text)
            return inputs.Line(line.encode(errors="replace").decode())
        except EOFError:
            return inputs.EndOfInput()

    def retype(self) -> None:
        readline.insert_text("".join(filter(str.isprintable, self.unread)))
        self.unread = ""

    def key_or_tick(self) -> inputs.Input:
        if self.lab.prompt.mode == "busy":
            time.sleep(1)
        elif select.select([0], [], [], 1)[0]:
            if not (data := os.read(0, 65536)):
                raise SystemExit(1)  # the terminal is gone
            if keys := self.decode(data):
                return inputs.Key(keys)
        return inputs.AdvanceTo(self.lab.now + SECOND)

    def send(self, input: inputs.Input) -> None:
        self.show(self.lab.apply(input))
        while more := carry_on(self.lab):
            self.show(self.lab.apply(more))
        self.draw(screen.picture(self.lab), raw=self.lab.prompt.mode == "keys")

    def draw(self, picture: Picture | None, *, raw: bool = False) -> None:
        if raw:
            tty.setraw(0, termios.TCSANOW)
        else:
            termios.tcsetattr(0, termios.TCSANOW, self.usual_modes)
        if picture != self.shown:
            write(Output(self.painter.paint(picture and screen.changes(self.shown, picture))))
            self.shown = picture

    def show(self, events: list[Event]) -> None:
        if any(isinstance(event, Output | OpenEditor) for event in events):
            self.draw(None)
        for event in events:
            if isinstance(event, OpenEditor):
                self.edit(event.path)
            elif isinstance(event, Unread):
                self.unread += event.data
            elif isinstance(event, SaveRefused):
                write(Output(f"{event.path}: not saved: {event.reason}\n", stderr=True))
            else:
                write(event)

    def edit(self, path: str) -> None:
        """Lend the file to the editor that this host's user has chosen."""
        opened = reply(self.lab, queries.ReadFile(path))
        if isinstance(opened, queries.Refusal):
            print(opened.error, file=sys.stderr)
        if not isinstance(opened, queries.FileContent):
            return
        editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
        with TemporaryDirectory() as folder:
            copy = Path(folder, re.sub(r"[^\w.]|^\.*$", "_", Path(path).name))
            copy.write_bytes(opened.content)
            try:
                subprocess.run([*shlex.split(editor), copy], check=False)
            except OSError:
                print(f"batchlab: cannot start {editor}: set EDITOR", file=sys.stderr)
            if copy.read_bytes() != opened.content:
                self.send(inputs.SaveFile(path, copy.read_bytes()))

    def complete(self, word: str, number: int) -> str | None:
        found = reply(
            self.lab, queries.Complete(readline.get_line_buffer()[: readline.get_endidx()])
        )
        if not isinstance(found, queries.Completions):
            return None
        folder = word[: word.rfind("/") + 1]
        offers = [word + found.insert] if found.insert else [folder + c for c in found.candidates]
        return offers[number] if number < len(offers) else None
