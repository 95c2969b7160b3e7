"""The backslash escapes of PS1 and its kin."""

import re
from typing import Final

from simcore.shell.bash.state import VERSION, Shell
from simcore.units import Millis

DEFAULT_PROMPT: Final = r"[\u@\h \W]\$ "

_LATEST: Final = 250_000_000_000_000
_ESCAPE: Final = re.compile(r"\\(D\{[^}]*\}|[0-7]{3}|.)", re.DOTALL)
_TIMES: Final = {"d": "%a %b %d", "t": "%H:%M:%S", "T": "%I:%M:%S", "@": "%I:%M %p", "A": "%H:%M"}
_FIXED: Final = {
    "a": "\a", "e": "\x1b", "n": "\n", "r": "\r", "s": "bash", "v": VERSION[:3], "V": VERSION[:6],
    "$": "$", "\\": "\\", "[": "", "]": "", "l": "0",
}  # fmt: skip


def local_time(sh: Shell, template: str, time: Millis) -> str:
    # Time zones are slow to import, and few prompts show the time.
    from simcore.shell.clock import format_time, moment, zone_named

    sh.charge(20 + 2 * len(template))
    return format_time(template, moment(min(max(time, 0), _LATEST), zone_named(sh.get("TZ") or "")))


def abbreviate_home(sh: Shell, path: str) -> str:
    home = sh.get("HOME") or "/"
    inside = home != "/" and (path + "/").startswith(home + "/")
    return "~" + path[len(home) :] if inside else path


def _meaning(sh: Shell, escape: str) -> str:
    proc = sh.proc
    if escape in _TIMES or escape.startswith("D{"):
        return local_time(sh, _TIMES.get(escape) or escape[2:-1] or "%X", proc.now)
    match escape:
        case "u":
            return proc.user
        case "h" | "H":
            return proc.host.partition(".")[0] if escape == "h" else proc.host
        case "w" | "W":
            path = abbreviate_home(sh, proc.cwd)
            return path if escape == "w" else path.rpartition("/")[2] or path
        case "j":
            return str(len(sh.jobs))
        case "!" | "#":
            return str(proc.terminal.history.next_number)
    return chr(int(escape, 8) & 127) if len(escape) == 3 else _FIXED.get(escape, "\\" + escape)


def decode_prompt(sh: Shell, template: str, protect: bool = True) -> str:
    """With `protect`, what the escapes give is safe from the expansion that follows."""
    sh.charge(len(template))

    def replace(escape: re.Match[str]) -> str:
        text = _meaning(sh, escape[1])
        return re.sub(r"[$`\\]", r"\\\g<0>", text) if protect else text

    return _ESCAPE.sub(replace, template).replace("\0", "")
