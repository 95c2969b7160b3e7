"""vi's commands that start with a colon."""

import re
from typing import Final

from simcore.shell.commands.editors.desk import Desk, EditError
from simcore.shell.commands.editors.vi import changing, filing, motions, settings, substituting
from simcore.shell.commands.editors.vi.changing import Span
from simcore.shell.commands.editors.vi.state import Register, Vi

_ADDRESS: Final = r"(?:[0-9]{1,9}+|[.$]|'.)?(?:[-+][0-9]{0,9}+)*+"
_LINE: Final = re.compile(
    rf"[\s:]*+(?:(?P<all>%)|(?P<first>{_ADDRESS})(?:[,;](?P<last>{_ADDRESS}))?)"
    r"\s*+(?P<name>[a-zA-Z]+|[!<>]?)(?P<force>!?)\s*(?P<argument>.*)",
    re.DOTALL,
)
# A name may be shortened to what stands before the colon.
_NAMES: Final = (
    "w:rite", "wq:", "wqa:ll", "wa:ll", "x:it", "xa:ll", "q:uit", "qa:ll", "cq:uit", "e:dit",
    "r:ead", "n:ext", "sav:eas", "d:elete", "y:ank", "j:oin", "m:ove", "co:py", "t:", "u:ndo",
    "red:o", "s:ubstitute", "g:lobal", "v:global", "se:t", "noh:lsearch", "sy:ntax", "h:elp",
    "f:ile", "!:", "<:", ">:",
)  # fmt: skip
_LACKING: Final = re.compile(r"(v?sp|vs|tab|b[nudp]|norm|sor|map|[in]map|colo|ter|sh|reg|ret)\w*")
_UNSAVED: Final = "E37: No write since last change (add ! to override)"
HELP: Final = """\
i a o O      Start typing: before or after the cursor, on a new line below or above
Esc          Stop typing
:w  :q  :wq  Save, leave, or both. :q! leaves without saving
h j k l      Move, as the arrows do. w b e by words, 0 ^ $ in a line, gg G to the ends
x  dd  yy  p Delete a character, delete a line, copy a line, paste
d c y > <    Delete, change, copy or indent as far as the next motion: dw, c$, y2j
v  V         Select characters or lines, for one of those
r R J ~ .    Replace a character, overtype, join lines, change case, repeat
u  Ctrl-R    Undo, redo
/text  n  N  Search, and find the next or the previous
:%s/a/b/g    Replace every a with b
:12  :set nu Go to line 12, number the lines
:r FILE      Insert a file. :e FILE opens another, and :!COMMAND runs a command"""


def run(vi: Vi, desk: Desk, line: str) -> None:
    parts = _LINE.fullmatch(line)
    assert parts, "every part of the pattern is optional"
    buffer, argument, is_forced = vi.buffer, parts["argument"], bool(parts["force"])
    has_range = bool(parts["all"] or parts["first"] or parts["last"])
    first = 0 if parts["all"] else _row(vi, parts["first"])
    last = buffer.last_row if parts["all"] else _row(vi, parts["last"] or parts["first"])
    if not parts["name"] and not argument:
        if has_range:
            vi.marks["'"] = buffer.row()
            vi.go_to_row(last)
        return
    name = _full_name(parts["name"], line)
    if name in ("global", "vglobal") and not has_range:
        first, last = 0, buffer.last_row
    if max(first, last) > buffer.last_row:
        raise EditError("E16: Invalid range")
    span = changing.lines_between(vi, *(buffer.below(max(row, 0), 0) for row in (first, last)))
    if name == "substitute":
        substituting.substitute(vi, desk, span, parts["force"] + argument)
    elif name in ("global", "vglobal"):
        _on_matching(vi, desk, span, argument, wanted=name == "global" and not is_forced)
    elif name == "!" or (name == "read" and (is_forced or argument.startswith("!"))):
        rows = (last + 1, last + 1) if name == "read" else (max(first, 0), last + 1)
        vi.output_to = rows if has_range or name == "read" else None
        given = buffer.text[span.start : span.end] + "\n" if name == "!" and has_range else ""
        vi.say(f":{line}")
        command = re.sub(r"\\%|%", lambda m: m[0][1:] or vi.document.name, argument)
        desk.run(command.removeprefix("!"), given)
    elif name == "read":
        text = filing.read(vi, desk.proc, argument.strip() or vi.document.name)
        replace_rows(vi, last + 1, last + 1, text)
    elif not _on_lines(vi, desk, name, span, argument.strip()):
        part = buffer.text[span.start : span.end] + "\n" if has_range and not parts["all"] else None
        if not _on_file(vi, desk, name, argument.strip(), is_forced, part):
            vi.unconfirmed = f"{parts['name']}! {argument}"
            vi.say("WARNING: The file has been changed since reading it!!! Write anyway (y/n)?")


def _full_name(typed: str, line: str) -> str:
    for name in _NAMES:
        full = name.replace(":", "")
        if typed.startswith(name.partition(":")[0]) and full.startswith(typed):
            return full
    if _LACKING.fullmatch(typed):
        raise EditError(f"The simulator's vi does not have :{typed}; :help lists its commands")
    raise EditError(f"E492: Not an editor command: {line}")


def _row(vi: Vi, address: str) -> int:
    """The row that the address names, counted from 0. So the address 0 gives -1."""
    base, *offsets = re.split(r"(?<!')(?=[-+])", address)
    if base.startswith("'") and base[1] not in vi.marks:
        raise EditError("E20: Mark not set")
    known = {"": vi.buffer.row(), ".": vi.buffer.row(), "$": vi.buffer.last_row}
    row = known[base] if base in known else vi.marks[base[1]] if base[0] == "'" else int(base) - 1
    return max(row + sum(int(each if each[1:] else each + "1") for each in offsets), -1)


def replace_rows(vi: Vi, first: int, after: int, text: str) -> None:
    """Put the lines of `text` in place of the rows from `first` up to `after`, or before it."""
    buffer, lines = vi.buffer, Register(text.removesuffix("\n"), True)
    if first < after:
        span = changing.lines_between(vi, buffer.below(first, 0), buffer.below(after - 1, 0))
        is_last = span.end == len(buffer.text)
        start = span.start if text else max(span.start - is_last, 0)
        buffer.replace(start, span.end + (not text and not is_last), lines.text)
        vi.go_to_text(start)
    elif text:
        buffer.at = buffer.below(max(first - 1, 0), 0)
        changing.put(vi, lines, is_after=first > 0)


def _on_lines(vi: Vi, desk: Desk, name: str, span: Span, argument: str) -> bool:
    buffer = vi.buffer
    if name in ("delete", "yank", "<", ">"):
        changing.operate(vi, desk, name[0], span)
    elif name == "join":
        changing.join(vi, desk, span)
    elif name in ("move", "copy", "t"):
        if not argument or not re.fullmatch(_ADDRESS, argument):
            raise EditError("E16: Invalid range")
        first, after, to = buffer.row(span.start), buffer.row(span.end) + 1, _row(vi, argument) + 1
        if to > buffer.last_row + 1 or (name == "move" and first < to < after):
            raise EditError("E16: Invalid range")
        replace_rows(vi, to, to, buffer.text[span.start : span.end] + "\n")
        size = after - first
        if name == "move":
            replace_rows(vi, first + size * (to <= first), after + size * (to <= first), "")
        vi.go_to_row(to - 1 + size * (name != "move" or to <= first))
    elif name in ("undo", "redo"):
        (buffer.undo if name == "undo" else buffer.redo)()
    elif name == "set":
        for word in argument.split():
            settings.change(vi, word)
    elif name == "nohlsearch":
        vi.is_highlight_off = True
    elif name == "help":
        vi.page = HELP.split("\n")
    elif name == "file":
        vi.say(filing.description(vi))
    return name in ("delete", "yank", "<", ">", "join", "move", "copy", "t", "undo", "redo", "set",
                    "nohlsearch", "help", "file", "syntax")  # fmt: skip


def _on_matching(vi: Vi, desk: Desk, span: Span, argument: str, wanted: bool) -> None:
    sought, action = substituting.split_at(argument[1:], argument[:1])
    if action.strip() not in ("d", "delete"):
        raise EditError("The simulator's vi can only delete with :g, as in :g/pattern/d")
    vi.sought = sought or vi.sought
    pattern, lines = motions.pattern(vi, desk), vi.buffer.text[span.start : span.end].split("\n")
    kept = [line + "\n" for line in lines if any(True for _ in pattern.in_line(line)) != wanted]
    if len(kept) == len(lines):
        raise EditError(f"Pattern not found: {vi.sought}")
    first = vi.buffer.row(span.start)
    replace_rows(vi, first, first + len(lines), "".join(kept))
    if len(lines) - len(kept) > 2:
        vi.say(f"{len(lines) - len(kept)} fewer lines")


def _on_file(
    vi: Vi, desk: Desk, name: str, argument: str, is_forced: bool, part: str | None
) -> bool:
    """False if it would overwrite what another has written, and so did nothing."""
    if argument.startswith("!") or (is_forced and argument.startswith("sudo")):
        raise EditError("The simulator's vi cannot write to a command")
    is_modified = vi.buffer.is_modified
    writes = name[0] == "w" or name == "saveas" or (name[0] == "x" and is_modified)
    if writes and not filing.write(vi, desk, argument, is_forced, part):
        return False
    if name == "saveas":
        filing.load(vi, desk.proc, argument or vi.document.name)
    elif name in ("quit", "qall", "edit", "next") and is_modified and not is_forced:
        raise EditError(_UNSAVED)
    elif name == "edit":
        if not (argument or vi.document.name):
            raise EditError("E32: No file name")
        filing.load(vi, desk.proc, argument or vi.document.name)
    elif name == "next":
        if not vi.others:
            raise EditError("E165: Cannot go beyond last file")
        filing.load(vi, desk.proc, vi.others.pop(0))
    elif name in ("quit", "wq", "xit") and vi.others and not is_forced:
        left = len(vi.others)
        raise EditError(f"E173: {left} more file{'s' * (left > 1)} to edit")
    elif name not in ("write", "wall"):
        desk.quit(1 if name == "cquit" else 0)
    return True
