"""vi's command line, and which mode takes a key."""

import re
from contextlib import suppress
from typing import Final

from simcore.shell.command import Outcome
from simcore.shell.commands.editors.buffer import Buffer
from simcore.shell.commands.editors.desk import Desk, EditError
from simcore.shell.commands.editors.document import Document, completed, settings_in
from simcore.shell.commands.editors.editor import Editor
from simcore.shell.commands.editors.vi import (
    changing,
    ex,
    filing,
    motions,
    normal,
    settings,
    substituting,
    view,
)
from simcore.shell.commands.editors.vi.state import Vi
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.kernel import Process
from simcore.shell.kernel.terminal import Picture, Terminal
from simcore.shell.options import Args

_MOVES: Final = {"Left": "h", "Right": "l", "Up": "k", "Down": "j", "Home": "0", "End": "$"}
_MAX_LINE: Final = 2000
_MAX_PAGE: Final = 2000
_HISTORY_SIZE: Final = 20


class ViEditor(Editor, tag="vi"):
    vi: Vi

    @property
    def editing(self) -> Vi:
        return self.vi

    def contents(self) -> str:
        return self.vi.contents

    def draw_on(self, terminal: Terminal) -> Picture:
        return view.picture(self.vi, Desk(terminal))

    def press(self, desk: Desk, key: str) -> None:
        vi, buffer = self.vi, self.vi.buffer
        vi.is_fresh = False
        row, line, text = buffer.row(), buffer.line(), buffer.text
        if vi.page:
            turns = len(vi.page) >= desk.rows and key in (" ", "Enter", "j", "Down")
            vi.page = vi.page[desk.rows - 1 :] if turns else []
            if key == ":":
                normal.press(vi, desk, key)
        elif vi.unconfirmed:
            unconfirmed, vi.unconfirmed, vi.message = vi.unconfirmed, "", ""
            if key == "y":
                ex.run(vi, desk, unconfirmed)
        elif vi.confirming:
            substituting.confirm(vi, desk, vi.confirming, key)
        elif vi.is_typing:
            _type(vi, desk, key)
        elif vi.mode in (":", "/", "?"):
            _edit_line(vi, desk, key)
        else:
            normal.press(vi, desk, key)
        if buffer.text is not text and (vi.last_line or (-1,))[0] != row:
            vi.last_line = row, line
        if buffer.text is not text and buffer.last_row != text.count("\n"):
            vi.last_line = None

    def paste(self, desk: Desk, text: str) -> None:
        vi = self.vi
        vi.is_fresh, vi.pending = False, ""
        if vi.mode in (":", "/", "?"):
            vi.typed = (vi.typed + text.partition("\n")[0])[:_MAX_LINE]
        elif vi.is_typing:
            changing.type_text(vi, text)
        elif vi.mode == "normal" and not (vi.page or vi.confirming or vi.unconfirmed):
            normal.press(vi, desk, "a" if vi.buffer.at > vi.buffer.start() else "i")
            changing.type_text(vi, text)
            changing.stop_typing(vi)

    def take_output(self, desk: Desk, text: str, status: int) -> None:
        vi = self.vi
        if vi.output_to and not status:
            ex.replace_rows(vi, *vi.output_to, text)
            return
        lines = text.split("\n", _MAX_PAGE)[:_MAX_PAGE]
        vi.page = [vi.message, *lines, *[f"shell returned {status}", ""] * bool(status)]
        vi.say("")

    def settle(self, desk: Desk, error: str | None) -> None:
        vi, buffer = self.vi, self.vi.buffer
        if error:
            vi.message, vi.is_error, vi.confirming = error, True, None
        buffer.at = min(max(buffer.at, 0), len(buffer.text))
        if vi.mode == "normal" and buffer.start() < buffer.at == buffer.end():
            buffer.at -= 1
        view.scroll(vi, desk)


def _type(vi: Vi, desk: Desk, key: str) -> None:
    vi.message = ""
    if key in ("Esc", "^C"):
        changing.stop_typing(vi)
    elif key in _MOVES:
        vi.buffer.at = motions.target(vi, desk, _MOVES[key], None).at
        vi.buffer.begin()
        vi.typed, vi.overtyped, vi.repeats, vi.last_change = "", "", 1, "i"
        return
    else:
        changing.type_key(vi, key)
    vi.column = None


def _edit_line(vi: Vi, desk: Desk, key: str) -> None:
    """A key of the line at the bottom, after :, / or ?."""
    mode, typed = vi.mode, vi.typed
    if key in ("Esc", "^C", "Enter", "^J") or (key == "Backspace" and not typed):
        vi.mode, vi.typed = "normal", ""
        vi.say("")
        if key in ("Enter", "^J"):
            vi.history = [*vi.history[-_HISTORY_SIZE:], mode + typed]
            obey(vi, desk, mode + typed)
    elif key in ("Up", "Down"):
        earlier = ["", *(line[1:] for line in reversed(vi.history) if line[0] == mode)]
        vi.recalled = min(max(vi.recalled + (1 if key == "Up" else -1), 0), len(earlier) - 1)
        vi.typed = earlier[vi.recalled]
    elif key == "Tab" and mode == ":" and " " in typed:
        start, _, word = typed.rpartition(" ")
        vi.typed = f"{start} {completed(desk.proc, word)}"
    elif key in ("Backspace", "^U", "^W"):
        word = re.sub(r"^\s*(\w+|\S)", "", typed[::-1])[::-1]
        vi.typed = {"Backspace": typed[:-1], "^U": "", "^W": word}[key]
    elif len(key) == 1:
        vi.typed = (typed + key)[:_MAX_LINE]


def obey(vi: Vi, desk: Desk, line: str) -> None:
    """`line` starts with :, / or ?."""
    vi.column = None
    if line[0] == ":":
        vi.buffer.begin()
        vi.say(line)
        ex.run(vi, desk, line[1:])
    else:
        vi.sought = substituting.split_at(line[1:], line[0])[0] or vi.sought
        vi.is_backwards = line[0] == "?"
        vi.buffer.at = motions.target(vi, desk, "n", None).at


@command(
    "vi",
    "edit a file in the terminal, with the keys of Vim",
    usage="[-R] [+LINE | +/PATTERN] [FILE]...",
    manual="Press i to type, and Esc to stop. Then :wq and Enter save and leave, and :q! leaves "
    "without saving. :help lists more keys. The `set` lines of ~/.vimrc are obeyed.",
    aliases=("vim", "view"),
    version="VIM - Vi IMproved 9.0 (batchlab simulator)",
    options=options("""
        -R  only read the file
        -n
        -N
        lacking: -b -c -d -e -o -O -p -r -s -u -x --cmd
    """),
)
def vi(proc: Process, args: Args) -> Outcome:
    starts = [word[1:] or "$" for word in args.operands if word.startswith("+")]
    names = [word for word in args.operands if not word.startswith("+")]
    editor = ViEditor(state := Vi(Buffer(), Document(), others=names[1:]))
    desk = Desk(proc.terminal, proc)
    for word in " ".join(settings_in(proc, ".vimrc")).split():
        with suppress(EditError):
            settings.change(state, word)
    editor.open(proc)
    try:
        for name in names[:1]:
            filing.load(state, proc, name)
        state.document.is_read_only |= "R" in args or proc.name == "view"
        for start in starts[:10]:
            if start[0] == "/":
                state.buffer.at = len(state.buffer.text)
                obey(state, desk, start)
            else:
                ex.run(state, desk, start)
    except EditError as error:
        editor.settle(desk, str(error))
    editor.settle(desk, None)
    return editor if desk.status is None else desk.status
