"""Reading standard input for `read` and `select`."""

import re

from simcore.shell.bash.builtin import BuiltinError, as_integer
from simcore.shell.bash.errors import Suspend
from simcore.shell.bash.state import Looping, Shell
from simcore.shell.bash.variables import MAX_VALUE
from simcore.shell.command import Wait
from simcore.shell.fs import FsError
from simcore.shell.kernel.process import CHUNK, OverLimit
from simcore.shell.signals import SIGALRM
from simcore.shell.text import decode


def read_record(
    sh: Shell, fd: int, delimiter: bytes, raw: bool, count: int | None = None
) -> tuple[bytes, int]:
    """Bytes up to the delimiter, and the status of `read`. Suspends until there are enough."""
    proc, frame = sh.proc, sh.frame
    data, status = bytearray(frame.partial_input), 0
    while count is None or (missing := count - len(decode(data)) + _is_cut_short(data)) > 0:
        try:
            chunk = proc.read(fd, CHUNK if count is None else missing, delimiter)
        except FsError as error:
            raise BuiltinError(f"read error: {fd}: {error}") from None
        if chunk is None and (frame.deadline is None or proc.now < frame.deadline):
            frame.partial_input = bytes(data)
            proc.charge(len(data) // 1024)
            raise Suspend(Wait(until=frame.deadline, read=(fd,)))
        if not chunk:
            status = 1 if chunk == b"" else 128 + SIGALRM
            break
        data += chunk
        if len(data) > MAX_VALUE:
            raise OverLimit(f"a value of more than {MAX_VALUE >> 20} MB")
        if delimiter and chunk.endswith(delimiter):
            line = data[:-1]
            if raw or not line.endswith(b"\\") or (len(line) - len(line.rstrip(b"\\"))) % 2 == 0:
                data = line
                break
            proc.charge(len(data) // 512)
    frame.partial_input, frame.deadline = b"", None
    proc.prompt, proc.silent, proc.reading = "", False, "input"
    return bytes(data), status


def _is_cut_short(data: bytearray) -> int:
    """How many bytes at the end are the start of a character."""
    found = re.search(
        rb"(?:[\xc2-\xdf]|[\xe0-\xef][\x80-\xbf]?|[\xf0-\xf4][\x80-\xbf]{0,2})\Z", data[-3:]
    )
    return len(found[0]) if found else 0


def _menu(items: list[str], screen: int) -> str:
    """Columns, filled downwards, unless all the items would fit on one line."""
    digits = len(str(len(items)))
    width = max(map(len, items)) + digits + 4
    rows = -(-len(items) // max(screen // width, 1))
    rows = len(items) if rows == 1 else rows
    lines = []
    for row in range(rows):
        line, at = "", 0
        for column, index in enumerate(range(row, len(items), rows)):
            while at < (stop := column * width):
                is_tab = stop // 8 > at // 8
                line, at = (line + "\t", at + 8 - at % 8) if is_tab else (line + " ", at + 1)
            cell = f"{index + 1:{digits if column else len(str(rows))}}) {items[index]}"
            line, at = line + cell, at + len(cell)
        lines.append(line + "\n")
    return "".join(lines)


def choose_from_menu(sh: Shell, loop: Looping) -> str | None:
    """The item that the reply names, or None at the end of input.

    `loop.index` is 0 if the menu is due, 1 if only the prompt is, and 2 once both are shown.
    """
    proc, items = sh.proc, loop.items.words if loop.items else []
    while items:
        prompt = sh.get("PS3") or "#? "
        if loop.index == 0:
            proc.warn(_menu(items, as_integer(sh.get("COLUMNS") or "") or 80))
        if proc.isatty(0):
            proc.prompt = prompt
        elif loop.index < 2:
            proc.warn(prompt)
        loop.index = 2
        try:
            data, loop.status = read_record(sh, 0, b"\n", raw=False)
        except BuiltinError:
            loop.status = 1
        if loop.status:
            proc.warn("\n")
            break
        reply = decode(data.replace(b"\0", b""))
        sh.assign("REPLY", reply)
        loop.index = int(bool(reply))
        if reply:
            choice = as_integer(reply) or 0
            return items[choice - 1] if 0 < choice <= len(items) else ""
    return None
