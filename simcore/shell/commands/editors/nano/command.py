"""nano's command line, and what each key does."""

from typing import Final

from simcore.shell.command import CommandError, Outcome
from simcore.shell.commands.editors.buffer import Buffer
from simcore.shell.commands.editors.desk import Desk, EditError
from simcore.shell.commands.editors.document import Document, settings_in
from simcore.shell.commands.editors.editor import Editor
from simcore.shell.commands.editors.nano import editing, filing, finding, questions, view
from simcore.shell.commands.editors.nano.state import Nano, text_rows
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.fs import FsError
from simcore.shell.kernel import Process
from simcore.shell.kernel.terminal import Picture, Terminal
from simcore.shell.options import Args

_SAME_AS: Final = {
    "^B": "Left", "^F": "Right", "^P": "Up", "^N": "Down", "^A": "Home", "^E": "End",
    "^Y": "PageUp", "^V": "PageDown", "^D": "Delete", "M-\\": "^Home", "M-|": "^Home",
    "M-/": "^End", "M-?": "^End", "^@": "^Right", "M- ": "^Left", "^^": "M-A", "M-^": "M-6",
    "M-G": "^_", "M-#": "M-N", "Shift-Tab": "M-{", "Insert": "^R",
    "F1": "^G", "F2": "^X", "F3": "^O", "F4": "^J",
}  # fmt: skip
_SWITCHES: Final = {
    "M-N": ("is_numbered", "linenumbers", "Line numbering"),
    "M-I": ("indents", "autoindent", "Auto indent"),
    "M-O": ("expands_tabs", "tabstospaces", "Conversion of typed tabs to spaces"),
    "M-C": ("shows_location", "constantshow", "Constant cursor position display"),
}


class NanoEditor(Editor, tag="nano"):
    nano: Nano
    escapes: int = 0
    """One Esc makes the next key count as with Alt, and two as with Ctrl."""

    @property
    def editing(self) -> Nano:
        return self.nano

    def contents(self) -> str:
        return self.nano.buffer.text

    def draw_on(self, terminal: Terminal) -> Picture:
        return view.picture(self.nano, terminal.columns, terminal.rows)

    def press(self, desk: Desk, key: str) -> None:
        nano, escapes = self.nano, self.escapes
        self.escapes = escapes % 2 + 1 if key == "Esc" else 0
        if key == "Esc":
            return
        if escapes and len(key) == 1:
            key = ("M-" if escapes == 1 else "^") + key.upper().replace("/", "/_"[escapes - 1])
        key = _SAME_AS.get(key, key)
        if nano.help_top is not None:
            _browse_help(nano, desk, nano.help_top, key)
        elif nano.question:
            questions.press(nano, desk, nano.question, key)
        else:
            nano.message_keys -= 1
            if nano.message_keys <= 0:
                nano.message = ""
            if not editing.move(nano, desk, key):
                nano.column = None
                _obey(nano, desk, key)
        nano.last_key = key

    def paste(self, desk: Desk, text: str) -> None:
        if self.nano.question:
            questions.type_text(self.nano.question, text.partition("\n")[0])
        elif self.nano.help_top is None:
            editing.insert(self.nano, text, "paste")
        self.nano.last_key, self.nano.column = "", None

    def take_output(self, desk: Desk, text: str, status: int) -> None:
        if status:
            raise EditError(f"Error: {text.strip().rpartition(': ')[2] or '---'}")
        filing.insert_output(self.nano, text)

    def settle(self, desk: Desk, error: str | None) -> None:
        nano, height = self.nano, text_rows(desk.rows)
        if error is not None:
            nano.question, nano.replacing, nano.last_key = None, None, ""
            nano.say(error)
        elif nano.shows_location and not nano.question and nano.last_key not in ("^S", "Enter"):
            nano.say(editing.location(nano))
        row = nano.buffer.row()
        if nano.top - 1 <= row <= nano.top + height:
            nano.top = min(max(nano.top, row - height + 1), row)
        else:
            nano.top = max(min(row - height // 2, nano.buffer.last_row - height + 1), 0)


def _browse_help(nano: Nano, desk: Desk, top: int, key: str) -> None:
    height = text_rows(desk.rows)
    top += {"Up": -1, "Down": 1, "PageUp": -height, "PageDown": height, " ": height}.get(key, 0)
    closes = key in ("^X", "^G", "^C", "q")
    nano.help_top = None if closes else max(min(top, len(view.HELP) - height), 0)


def _obey(nano: Nano, desk: Desk, key: str) -> None:
    match key:
        case "Tab" if nano.mark not in (None, nano.buffer.at):
            editing.change_lines(nano, "M-}")
        case _ if len(key) == 1 or key in ("Enter", "Tab"):
            editing.type_key(nano, key)
        case "Backspace" | "Delete":
            editing.erase(nano, key)
        case "^K" | "M-6" | "M-T":
            editing.cut(nano, key)
        case "^U":
            editing.paste(nano)
        case "M-U" | "M-E":
            editing.undo(nano, key)
        case "M-}" | "M-{" | "M-3":
            editing.change_lines(nano, key)
        case "^J":
            editing.justify(nano, desk)
        case "M-A":
            nano.mark = nano.buffer.at if nano.mark is None else None
            nano.say("Mark Unset" if nano.mark is None else "Mark Set")
        case "^X" | "^O" | "^S":
            _save(nano, desk, key)
        case "^W" | "^Q" | "^\\" | "M-R":
            nano.is_backwards = key == "^Q"
            nano.ask("search" if key in ("^W", "^Q") else "replace")
        case "M-W" | "M-Q":
            finding.search(nano, desk, backwards=key == "M-Q")
        case "^R" | "^T":
            nano.change("")
            nano.ask("read" if key == "^R" else "execute")
        case "^_":
            nano.ask("line")
        case "^C":
            nano.say(editing.location(nano))
        case "^G":
            nano.help_top = 0
        case "^Z":
            nano.say("To suspend, type ^T^Z")
        case _ if key in _SWITCHES:
            name, _option, label = _SWITCHES[key]
            setattr(nano, name, not getattr(nano, name))
            nano.say(f"{label} {'enabled' if getattr(nano, name) else 'disabled'}")
        case _ if key.startswith("\x1b"):
            nano.say("Unknown sequence")
        case _ if key != "^L":
            nano.say(f"The simulator's nano does not have {key}; ^G lists its keys")


def _save(nano: Nano, desk: Desk, key: str) -> None:
    name, nano.exits_after_writing, nano.joins = nano.document.name, key == "^X", ""
    if key == "^X" and not nano.buffer.is_modified:
        desk.quit()
        return
    nano.change("")
    if key == "^S" and name:
        nano.mark = None
        filing.write(nano, desk, name)
    else:
        nano.ask("save?" if key == "^X" else "write", "" if key == "^O" and nano.region else name)


@command(
    "nano",
    "edit a file in the terminal",
    usage="[OPTION]... [+LINE[,COLUMN]] [FILE]",
    manual="Ctrl-O and Enter save, Ctrl-X leaves, and Ctrl-G lists all the keys. In ~/.nanorc, "
    "`set linenumbers` and the like have the effect of these options.",
    aliases=("pico",),
    version=f" GNU nano, version {view.VERSION} (batchlab simulator)",
    options=options("""
        -l --linenumbers  number the lines
        -i --autoindent  indent a new line as the one before
        -E --tabstospaces  type spaces for a tab
        -T --tabsize=NUMBER  the width of a tab
        -c --constantshow  always show where the cursor is
        -v --view  only read the file
        -w --nowrap
        lacking: -A -B -D -F -G -H -I -K -L -M -N -R -S -U -W -Y -Z -b -k -m -r -t -u -x -z
    """),
)
def nano(proc: Process, args: Args) -> Outcome:
    places = [word[1:] for word in args.operands if word.startswith("+")]
    names = [word for word in args.operands if not word.startswith("+")]
    if len(names) > 1:
        raise CommandError("the simulator's nano opens one file at a time")
    state = Nano(Buffer(), Document(), is_view_only="view" in args)
    chosen = dict(line.partition(" ")[::2] for line in settings_in(proc, ".nanorc"))
    chosen |= dict(args.options)
    for name, option, _label in _SWITCHES.values():
        setattr(state, name, option in chosen)
    tab = chosen.get("tabsize", "8")
    if tab not in map(str, range(1, 33)):
        raise CommandError(f'Requested tab size "{tab}" is invalid')
    state.tab = int(tab)
    state.say("Welcome to nano.  For basic help, type Ctrl+G.")
    try:
        for name in names:
            filing.load(state, proc, name)
        for place in places:
            finding.go_to(state, place or "-1")
    except (EditError, FsError) as error:
        state.say(str(error))
    return NanoEditor(state).open(proc)
