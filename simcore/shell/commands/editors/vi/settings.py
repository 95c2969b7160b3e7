"""vi's :set."""

from typing import Final

from simcore.shell.commands.editors.desk import EditError
from simcore.shell.commands.editors.vi.state import Vi

_SWITCHES: Final = {
    "number": "is_numbered", "nu": "is_numbered", "autoindent": "indents", "ai": "indents",
    "expandtab": "expands_tabs", "et": "expands_tabs", "ignorecase": "ignores_case",
    "ic": "ignores_case", "hlsearch": "highlights", "hls": "highlights", "list": "shows_ends",
}  # fmt: skip
_WIDTHS: Final = {"tabstop": "tab", "ts": "tab", "shiftwidth": "shift", "sw": "shift"}
# These change nothing that the simulator's vi shows or writes.
_IDLE: Final = {
    "nocompatible", "nocp", "paste", "nopaste", "incsearch", "is", "noincsearch", "nois", "ruler",
    "showmode", "showcmd", "wrap", "background", "bg", "backspace", "mouse", "encoding",
}  # fmt: skip


def change(vi: Vi, word: str) -> None:
    name, _, value = word.partition("=")
    bare = name.rstrip("!?").removeprefix("no")
    if name in _WIDTHS:
        if value not in map(str, range(1, 33)):
            raise EditError(f"E521: Number required after =: {word}")
        setattr(vi, _WIDTHS[name], int(value))
    elif bare in ("fileformat", "ff"):
        if value not in ("", "unix", "dos"):
            raise EditError(f"E474: Invalid argument: {word}")
        if not value:
            vi.say(f"  fileformat={'dos' if vi.document.is_dos else 'unix'}")
        elif vi.document.is_dos != (value == "dos"):
            vi.document.is_dos, vi.buffer.saved = value == "dos", -2
    elif bare in _SWITCHES and not value:
        was = getattr(vi, _SWITCHES[bare])
        if name.endswith("?"):
            vi.say(("  " if was else "no") + bare)
        else:
            setattr(vi, _SWITCHES[bare], not was if name[-1] == "!" else name == bare)
    elif name not in _IDLE:
        raise EditError(f"The simulator's vi does not have the option {word}")
