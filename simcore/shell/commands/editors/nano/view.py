"""nano's screen: the title, the text, the status bar and the two lines of the menu."""

from typing import Final

from simcore.shell.commands.editors.cells import FAR, cells, reversed_row, shown
from simcore.shell.commands.editors.nano.state import Nano, Question, text_rows
from simcore.shell.kernel.terminal import Picture

VERSION: Final = "7.2"
_MAIN: Final = (
    "^G Help|^X Exit|^O Write Out|^R Read File|^W Where Is|^\\ Replace|^K Cut|^U Paste|^T Execute|"
    "^J Justify|^C Location|^/ Go To Line|M-U Undo|M-E Redo|M-A Set Mark|M-6 Copy|M-] To Bracket|"
    "^Q Where Was|M-Q Previous|M-W Next|^B Back|^F Forward"
)
_MENUS: Final = {
    "write": "M-D DOS Format|M-M Mac Format|M-A Append|M-P Prepend|M-B Backup File|^T Browse",
    "read": "M-F New Buffer|M-N No Conversion|^X Execute Command|^T Browse",
    "execute": "M-F New Buffer|M-\\ Pipe Text|^S Spell Check|^Y Linter|^J Full Justify|"
    "^O Formatter|^V Cut Till End|^Z Suspend",
    "search": "M-C Case Sens|M-R Reg.exp.|M-B Backwards|^R Replace|^P Older|^N Newer|^T Go To Line",
    "replace": "M-C Case Sens|M-R Reg.exp.|M-B Backwards|^R No Replace|^P Older|^N Newer",
    "replacement": "^P Older|^N Newer",
    "line": "^W Begin of Paragr.|^O End of Paragraph|^Y First Line|^V Last Line|^T Go To Text",
}
_LABELS: Final = {
    "read": "File to insert [from ./]:",
    "execute": "Command to execute:",
    "replacement": "Replace with:",
    "line": "Enter line number, column number:",
    "save?": "Save modified buffer? ",
    "rename?": "Save file under DIFFERENT NAME? ",
    "changed?": "File was modified since you opened it; continue saving? ",
    "instance?": "Replace this instance?",
}
HELP: Final = """
 Type to insert text, and move with the arrow keys. The two lines at the
 bottom show the most used keys. ^X means: hold Ctrl and press X. M-U means:
 hold Alt and press U, or press Esc and then U. If your browser keeps a Ctrl
 key for itself, press Esc twice and then the letter.

 ^S        Save                        ^O        Save, and ask for the name
 ^X        Leave nano                  ^R        Insert a file
 ^K        Cut the line or the marked  ^U        Paste
 M-A       Start or stop marking       M-6       Copy the line or the marked
 M-U       Undo                        M-E       Redo
 ^W  ^Q    Search forward, backward    M-W  M-Q  Find the next, the previous
 ^\\        Replace                     ^/        Go to a line
 ^A  ^E    Start, end of the line      ^Y  ^V    Page up, down
 M-\\  M-/  Start, end of the file      M-]       Go to the matching bracket
 M-}  M-{  Indent, unindent            M-3       Comment or uncomment
 ^J        Fill the paragraph          ^C        Say where the cursor is
 ^T        Insert a command's output   ^T ^Z     Suspend, until you type fg
 M-N       Line numbers on or off      M-I       Automatic indent on or off
""".splitlines()


def picture(nano: Nano, columns: int, rows: int) -> Picture:
    height = text_rows(rows)
    if nano.help_top is not None:
        body = [line[:columns] for line in HELP[nano.help_top :][:height]]
        title = reversed_row("Main nano help text".center(columns)[:columns])
        menu = _menu(["^X Close", "^L Refresh", "^P Prev Line", "^N Next Line"], columns)
        return Picture([title, *body, *[""] * (height + 1 - len(body)), *menu], (1, 0))
    body, cursor = _text(nano, columns, height)
    if question := nano.question:
        status, across = _question(nano, question, columns)
        cursor, menu = (height + 1, across), _menu_of(nano, question, columns)
    else:
        status, menu = _message(nano.message, columns), _menu(_MAIN.split("|"), columns)
    return Picture([_title(nano, columns), *body, status, *menu], cursor)


def _title(nano: Nano, columns: int) -> str:
    name, brand = cells(nano.document.name or "New Buffer"), f"  GNU nano {VERSION}"
    state = "View  " if nano.is_view_only else "Modified  " * nano.buffer.is_modified
    start, room = (columns - len(name) + 4) // 2, max(columns - len(state) - 1, 4)
    if start <= len(brand) or start + len(name) > room:
        brand, start = "", 0
        name = name if len(name) <= room else "..." + name[3 - room :]
    return reversed_row(((brand.ljust(start) + name).ljust(columns - len(state)) + state)[:columns])


def _text(nano: Nano, columns: int, height: int) -> tuple[list[str], tuple[int, int]]:
    buffer, cursor = nano.buffer, (1, 0)
    rows: list[str] = []
    margin = max(len(str(buffer.last_row + 1)), 2) + 1 if nano.is_numbered else 0
    width = max(columns - margin, 9)
    marked = nano.replacing.match if nano.replacing else nano.region
    start = buffer.below(nano.top - buffer.row())
    while len(rows) < height and start <= len(buffer.text):
        end, left = buffer.end(start), 0
        if start <= buffer.at <= end:
            start = max(start, buffer.at - FAR)
            across = len(cells(buffer.text[start : buffer.at], nano.tab))
            # Only the cursor's line scrolls sideways, a page at a time.
            left = 0 if across + 2 < width else across - 6 - (across - 6) % (width - 8)
            cursor = len(rows) + 1, margin + across - left
        line = buffer.text[start : min(end, start + left + 2 * width)]
        row = cells(line, nano.tab)[left:]
        row = row if len(row) <= width else row[: width - 1] + ">"
        row = "<" + row[1:] if left else row
        edges = [len(cells(line[: max(at - start, 0)], nano.tab)) - left for at in marked or (0, 0)]
        number = reversed_row(f"{nano.top + len(rows) + 1:{margin - 1}}") + " " if margin else ""
        rows.append(number + shown(row[: columns - margin], [(edges[0], edges[1])]))
        start = end + 1
    return rows + [""] * (height - len(rows)), cursor


def _message(message: str, columns: int) -> str:
    if not (text := cells(message)[:columns]):
        return ""
    text = f"[ {text} ]" if len(text) + 6 <= columns else text
    return " " * ((columns - len(text)) // 2) + reversed_row(text)


def _label(nano: Nano, question: Question) -> str:
    if question.topic == "write":
        is_part = nano.mark is not None and not nano.exits_after_writing
        action = f"{nano.joins} to" if nano.joins else "Write"
        whole = f"File Name to {action}"
        label = f"{nano.joins or 'Write'} Selection to File" if is_part else whole
        return label + " [DOS Format]" * nano.document.is_dos + ":"
    if question.topic == "overwrite?":
        return f'File "{question.answer}" exists; OVERWRITE? '
    if question.topic not in ("search", "replace"):
        return _LABELS[question.topic]
    sought = nano.sought if len(nano.sought) < 27 else nano.sought[:26] + "..."
    return (
        "Search"
        + " [Case Sensitive]" * nano.is_case_sensitive
        + " [Regexp]" * nano.is_regex
        + " [Backwards]" * nano.is_backwards
        + " (to replace)" * (question.topic == "replace")
        + f" [{sought}]" * bool(sought)
        + ":"
    )


def _question(nano: Nano, question: Question, columns: int) -> tuple[str, int]:
    label = cells(_label(nano, question))
    if question.topic.endswith("?"):
        return reversed_row(label[-columns:].ljust(columns)), min(len(label), columns - 1)
    label = label[: columns - 6] + " "
    across = len(cells(question.answer[: question.at]))
    left = max(len(label) + across - columns + 1, 0)
    row = label + cells(question.answer)[left:]
    return reversed_row(row[:columns].ljust(columns)), len(label) + across - left


def _menu_of(nano: Nano, question: Question, columns: int) -> list[str]:
    if question.topic.endswith("?"):
        entries = [" Y Yes", " N No", " A All" if nano.replacing else "", "^C Cancel"]
        return _menu(entries, min(columns, 32))
    return _menu(["^G Help", "^C Cancel", *_MENUS[question.topic].split("|")], columns)


def _menu(entries: list[str], columns: int) -> list[str]:
    """The entries stand in pairs, one above the other, and as many pairs as there is room for."""
    entries = entries[: (columns + 40) // 20 * 2]
    pairs = (len(entries) + 1) // 2
    width, rows = columns // pairs, ["", ""]
    for number, entry in enumerate(entries):
        room = width + columns % width * (number // 2 == pairs - 1)
        rows[number % 2] += shown(entry[:room].ljust(room), [(0, entry.find(" ", 1))])
    return [row.rstrip() for row in rows]
