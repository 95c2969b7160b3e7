"""An editor as a process: its keys, pastes, previews, shell commands and sudden end."""

from contextlib import suppress
from copy import copy
from typing import ClassVar, Final, TypeVar

from msgspec import Struct

from simcore.shell.command import AGAIN, CommandError, Progress, Wait
from simcore.shell.commands.editors.buffer import Buffer
from simcore.shell.commands.editors.desk import Desk, EditError, NoPreviewError
from simcore.shell.commands.editors.document import Document, exists
from simcore.shell.commands.launchers.capture import Captured
from simcore.shell.commands.support.screen import Screen
from simcore.shell.fs import FsError
from simcore.shell.kernel import Process
from simcore.shell.kernel.process import OverLimit
from simcore.shell.kernel.terminal import Picture, Terminal
from simcore.shell.signals import SIGKILL, SIGTSTP
from simcore.shell.text import decode

ESCAPE: Final = "\x1b"
PASTE_START, PASTE_END = "\x1b[200~", "\x1b[201~"
_KEY_NAMES: Final = {
    "\r": "Enter", "\t": "Tab", "\x7f": "Backspace", "\b": "Backspace", ESCAPE: "Esc",
    **{f"\x1b{lead}{code}": name for lead in "[O" for code, name in (
        ("A", "Up"), ("B", "Down"), ("C", "Right"), ("D", "Left"), ("H", "Home"), ("F", "End"))},
    **{f"\x1b[{code}": name for code, name in (
        ("1~", "Home"), ("2~", "Insert"), ("3~", "Delete"), ("4~", "End"), ("5~", "PageUp"),
        ("6~", "PageDown"), ("7~", "Home"), ("8~", "End"), ("Z", "Shift-Tab"), ("1;5C", "^Right"),
        ("1;5D", "^Left"), ("1;3C", "^Right"), ("1;3D", "^Left"), ("1;5H", "^Home"),
        ("1;5F", "^End"))},
    "\x1bOP": "F1", "\x1bOQ": "F2", "\x1bOR": "F3", "\x1bOS": "F4",
}  # fmt: skip
_KEY_FUEL: Final = 30
_STEP_FUEL: Final = 3000
_MAX_HELD: Final = 1000

Copied = TypeVar("Copied", bound=Struct)


def key_name(key: str) -> str:
    """A character stays as it is. Other keys get longer names, such as "Up" and "^X"."""
    return _KEY_NAMES.get(key) or (f"^{chr(ord(key) ^ 64)}" if key < " " and len(key) == 1 else key)


def _copied(value: Copied) -> Copied:
    """An editor's lists and dicts hold only values that never change."""
    twin = copy(value)
    for name in value.__struct_fields__:
        part = getattr(value, name)
        if isinstance(part, Struct):
            setattr(twin, name, _copied(part))
        elif isinstance(part, list | dict):
            setattr(twin, name, part.copy())
    return twin


class Editing(Struct):
    """What the state of each editor starts with. `top` is the first line on the screen."""

    buffer: Buffer
    document: Document
    top: int = 0
    message: str = ""
    tab: int = 8
    is_numbered: bool = False
    indents: bool = False
    expands_tabs: bool = False


class Editor(Screen, kw_only=True):
    is_raw: ClassVar[bool] = True
    pasted: list[str] | None = None
    child: Captured | None = None
    held: list[str] = []
    """Keys that were pressed while the child ran."""

    @property
    def editing(self) -> Editing:
        raise NotImplementedError

    def press(self, desk: Desk, key: str) -> None:
        """`key` is from `key_name`. This and the next two may raise `EditError`."""
        raise NotImplementedError

    def paste(self, desk: Desk, text: str) -> None:
        raise NotImplementedError

    def take_output(self, desk: Desk, text: str, status: int) -> None:
        raise NotImplementedError

    def settle(self, desk: Desk, error: str | None) -> None:
        """After each of those: show its error, if it had one, and scroll to the cursor."""
        raise NotImplementedError

    def draw_on(self, terminal: Terminal) -> Picture:
        raise NotImplementedError

    def picture(self, terminal: Terminal) -> Picture:
        rows, (down, across) = self.draw_on(terminal)
        cursor = min(down, terminal.rows - 1), min(across, terminal.columns - 1)
        return Picture(rows[: terminal.rows], cursor)

    def contents(self) -> str:
        """The text as a file would have it."""
        raise NotImplementedError

    def open(self, proc: Process) -> "Editor":
        if not proc.isatty() or (proc.group and not proc.isatty(0)):
            raise CommandError("Standard output is not a terminal")
        self.enter(proc)
        self.settle(Desk(proc.terminal, proc), None)
        return self

    def step(self, proc: Process) -> Progress:
        if self.was_resized(proc):
            self.settle(Desk(proc.terminal, proc), None)
        while proc.kernel.step_fuel < _STEP_FUEL:
            desk = Desk(proc.terminal, proc)
            if self.child:
                if not self._collect(desk, self.child):
                    return Wait(read=(self.keyboard, *self.child.pipes.values()), child=True)
            elif (key := self.held.pop(0) if self.held else self._next_key(proc)) is None:
                return self.wait()
            else:
                self._take(desk, key)
            if desk.status is not None:
                proc.terminal.keys[:0] = self.held
                return desk.status
            if desk.command:
                self._start(desk, *desk.command)
            if desk.suspends:
                proc.kernel.signal_pgid(proc.pgid, SIGTSTP)
                break
        return AGAIN

    def _next_key(self, proc: Process) -> str | None:
        is_from_line = bool(proc.terminal.typed)
        if (data := self.key(proc)) is None:
            return None
        return "\r" if is_from_line and data == b"\n" else decode(data) or "\x04"

    def _take(self, desk: Desk, key: str) -> None:
        # Ctrl-C ends a paste too, in case its end was lost with a connection.
        if self.pasted is not None and key not in (PASTE_END, "\x03"):
            self.pasted.append(key)
            return
        pasted, self.pasted, error = self.pasted, [] if key == PASTE_START else None, None
        try:
            desk.charge(_KEY_FUEL + len(self.editing.buffer.text) // 1000)
            if pasted is not None:
                self.paste(desk, "".join(pasted).replace("\r\n", "\n").replace("\r", "\n"))
            elif key not in (PASTE_START, PASTE_END):
                self.press(desk, key_name(key))
        except (EditError, FsError) as refusal:
            error = str(refusal)
        self.settle(desk, error)

    def preview(self, terminal: Terminal, keys: list[str]) -> Picture | None:
        if self.child or self.held or terminal.keys or terminal.typed or PASTE_START in keys:
            return None
        if self.pasted is not None:
            return None
        twin, desk = _copied(self), Desk(terminal)
        with suppress(NoPreviewError):
            for key in keys:
                twin._take(desk, key)
                if desk.leaves_editor:
                    return None
            return twin.picture(terminal)
        return None

    def _start(self, desk: Desk, line: str, given: str) -> None:
        proc = desk.proc
        source = proc.open_data(Document().encoded(given))
        try:
            argv = ["/usr/bin/bash", "-c", line]
            self.child = Captured.start(proc, argv, {0: source, 1: "pipe", 2: "stdout"})
        except FsError as error:
            self.settle(desk, str(error))
        finally:
            proc.close(source)

    def _collect(self, desk: Desk, child: Captured) -> bool:
        """Whether the shell command is over. Ctrl-C ends it, and so does too much output."""
        proc, error = desk.proc, None
        while (key := self._next_key(proc)) is not None and key != "\x03":
            self.held += [key] * (len(self.held) < _MAX_HELD)
        try:
            if key:
                self.held = []
                raise EditError("Cancelled")
            if not child.is_done(proc):
                return False
            self.take_output(desk, decode(child.output[1]), proc.exits[child.pid].status)
        except (EditError, OverLimit) as refusal:
            error = str(refusal)
        self._end_child(proc)
        self.settle(desk, error)
        return True

    def _end_child(self, proc: Process) -> None:
        if self.child:
            family = {self.child.pid}
            for each in list(proc.kernel.processes.values()):
                if each.pid in family or each.parent in family:
                    family.add(each.pid)
            for pid in sorted(family, reverse=True):
                proc.kernel.signal(pid, SIGKILL)
            for outlet in self.child.pipes.values():
                proc.close(outlet)
        self.child, proc.exits = None, {}

    def killed(self, proc: Process, signal: int) -> None:
        """Keep unsaved text in NAME.save, as when an interactive job reaches its time limit."""
        document = self.editing.document
        if signal == SIGKILL or not self.editing.buffer.is_modified:
            return
        stem = f"{document.name or proc.name}.save"
        names = (stem, *(f"{stem}.{number}" for number in range(1, 100)))
        with suppress(FsError, StopIteration):
            name = next(name for name in names if not exists(proc, name))
            Document(name).write(proc, document.encoded(self.contents()))
            proc.warn(f"\nBuffer written to {name}\n")
