"""nano's reading and writing of files."""

from simcore.shell.commands.editors.desk import Desk, EditError
from simcore.shell.commands.editors.document import Document, exists, expanded, folder_of
from simcore.shell.commands.editors.nano import editing
from simcore.shell.commands.editors.nano.state import Nano, Topic
from simcore.shell.fs import WRITE, Errno, FsError
from simcore.shell.kernel import Process
from simcore.shell.text import plural


def _lines(text: str) -> str:
    return plural(text.count("\n") + (text[-1:] not in ("", "\n")), "line")


def _read(proc: Process, document: Document) -> tuple[str, str]:
    """The text, and what to say about it."""
    try:
        text = document.read(proc)
    except FsError as error:
        if error.errno is Errno.EISDIR:
            raise EditError(f'"{document.name}" is a directory') from None
        raise EditError(f"Error reading {document.name}: {error}") from None
    return text, f"Read {_lines(text)}" + " (Converted from DOS format)" * document.is_dos


def load(nano: Nano, proc: Process, name: str) -> None:
    """After an error the buffer has no name, so that saving it cannot empty the file."""
    document = Document(name)
    text, note = _read(proc, document)
    nano.document, nano.buffer.text = document, text + "\n" * (text[-1:] not in ("", "\n"))
    if document.version is not None:
        nano.say(f"File '{name}' is unwritable" if document.is_read_only else note)
    elif (inode := proc.files.find(folder := folder_of(proc, name))) is None:
        nano.say(f"Directory '{folder}' does not exist")
    elif not proc.files.may(inode, WRITE):
        nano.say(f"Directory '{folder}' is not writable")
    else:
        nano.say("New File")


def insert_output(nano: Nano, text: str) -> None:
    editing.insert(nano, text, "insertion")
    nano.say(f"Read {_lines(text)}")


def insert_file(nano: Nano, desk: Desk, name: str) -> None:
    if not exists(desk.proc, name):
        raise EditError(f'File "{name}" not found')
    text, note = _read(desk.proc, Document(name))
    editing.insert(nano, text, "insertion")
    nano.say(note)


def write(nano: Nano, desk: Desk, name: str, agreed: Topic = "write") -> None:
    """Write, or ask the question that follows the one that was `agreed` to."""
    proc, own = desk.proc, nano.document
    is_whole = not nano.joins and (nano.mark is None or nano.exits_after_writing)
    try:
        real = proc.files.realpath
        is_own = bool(own.name) and real(expanded(proc, name)) == real(expanded(proc, own.name))
    except FsError:
        is_own = name == own.name
    try:
        if agreed == "write" and is_whole and own.name and not is_own:
            nano.ask("rename?", name)
        elif agreed != "overwrite?" and not (is_own or nano.joins) and exists(proc, name):
            nano.ask("overwrite?", name)
        elif agreed == "write" and is_own and own.has_changed(proc):
            nano.ask("changed?", name)
        else:
            _store(nano, desk, Document(name, is_dos=own.is_dos), is_whole)
    except FsError as error:
        raise EditError(f"Error writing {name}: {error}") from None


def _store(nano: Nano, desk: Desk, document: Document, is_whole: bool) -> None:
    region = None if nano.exits_after_writing else nano.region
    text = nano.buffer.text[slice(*region)] if region else nano.buffer.text
    data, proc = document.encoded(text), desk.proc
    if nano.joins and exists(proc, document.name):
        old = proc.files.read(expanded(proc, document.name))
        data = old + data if nano.joins == "Append" else data + old
    document.write(proc, data)
    nano.say(f"Wrote {_lines(text)}")
    if is_whole:
        nano.document = document
        nano.buffer.mark_saved()
    if nano.exits_after_writing:
        desk.quit()
