"""vi's reading and writing of files."""

from simcore.shell.commands.editors.buffer import Buffer
from simcore.shell.commands.editors.desk import Desk, EditError
from simcore.shell.commands.editors.document import Document, exists, expanded
from simcore.shell.commands.editors.vi.state import Vi
from simcore.shell.fs import WRITE, Errno, FsError
from simcore.shell.kernel import Process
from simcore.shell.text import plural


def _summary(document: Document, text: str, notes: str = "") -> str:
    lines = text.count("\n") + (text[-1:] not in ("", "\n"))
    notes += "[dos]" * document.is_dos
    words = [f'"{document.name}"', notes, f"{lines}L, {len(document.encoded(text))}B"]
    return " ".join(filter(None, words))


def description(vi: Vi) -> str:
    buffer, lines = vi.buffer, vi.buffer.last_row + 1
    place = f"{plural(lines, 'line')} --{100 * (buffer.row() + 1) // lines}%--"
    state = " [Modified]" * buffer.is_modified
    name = vi.document.name or "[No Name]"
    return f'"{name}"{state} {place if buffer.text else "--No lines in buffer--"}'


def load(vi: Vi, proc: Process, name: str) -> None:
    """After an error the buffer is as before, so that saving it cannot empty the file."""
    document = Document(name)
    try:
        text = document.read(proc)
    except FsError as error:
        problem = "is a directory" if error.errno is Errno.EISDIR else f"[{error}]"
        raise EditError(f'"{name}" {problem}') from None
    vi.document, vi.buffer, vi.top = document, Buffer(text.removesuffix("\n")), 0
    vi.marks, vi.last_line = {}, None
    vi.go_to_row(0)
    notes = "[readonly]" * document.is_read_only + "[noeol]" * (text[-1:] not in ("", "\n"))
    vi.say(f'"{name}" [New]' if document.version is None else _summary(document, text, notes))


def read(vi: Vi, proc: Process, name: str) -> str:
    document = Document(name)
    try:
        text = document.read(proc)
    except FsError:
        text = ""
    if document.version is None:
        raise EditError(f"E484: Can't open file {name}")
    vi.say(_summary(document, text))
    return text


def write(vi: Vi, desk: Desk, argument: str, is_forced: bool, part: str | None = None) -> bool:
    """Write the buffer, or `part` of it. False if another has changed the file meanwhile."""
    proc, own, appends = desk.proc, vi.document, argument.startswith(">>")
    if not (name := argument.removeprefix(">>").strip() or own.name):
        raise EditError("E32: No file name")
    is_own, is_whole = name == own.name, part is None and not appends
    document = Document(name, is_dos=own.is_dos)
    text = vi.contents if part is None else part
    try:
        is_new = not exists(proc, name)
        if not is_forced and not appends:
            if is_own and own.is_read_only:
                raise EditError("E45: 'readonly' option is set (add ! to override)")
            if is_own and not is_whole:
                raise EditError("E140: Use ! to write partial buffer")
            if not is_own and not is_new:
                raise EditError("E13: File exists (add ! to override)")
            if is_own and own.has_changed(proc):
                return False
        before = proc.files.read(expanded(proc, name)) if appends else b""
        _store(proc, document, before + document.encoded(text), is_forced)
    except FsError as error:
        if error.errno in (Errno.EDQUOT, Errno.ENOSPC):
            raise EditError(f'"{name}" E514: Write error (file system full?)') from None
        raise EditError(f'"{name}" E212: Can\'t open file for writing') from None
    if is_whole and (is_own or not own.name):
        vi.document = document
        vi.buffer.mark_saved()
    vi.say(f"{_summary(document, text, '[New]' * is_new)} {'appended' if appends else 'written'}")
    return True


def _store(proc: Process, document: Document, data: bytes, is_forced: bool) -> None:
    """With force, an owner can write a file that they have made read-only."""
    files, path = proc.files, expanded(proc, document.name)
    inode = files.find(path)
    if not is_forced or inode is None or files.may(inode, WRITE):
        document.write(proc, data)
        return
    mode = inode.mode
    files.chmod(path, mode | 0o200)
    try:
        document.write(proc, data)
    finally:
        files.chmod(path, mode)
