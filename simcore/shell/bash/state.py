"""All that a running shell is. Snapshots hold these structs: add fields, never change them."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING, Final, Literal, Self
from zlib import crc32

from msgspec import Struct, msgpack

from simcore.shell.bash.code import Code
from simcore.shell.bash.errors import ReadOnlyError
from simcore.shell.bash.variables import Shadowed, Value, Variables, indexed
from simcore.shell.fs.layout import user_ids
from simcore.shell.kernel.process import Process
from simcore.shell.kernel.stored import Shared, SharedText
from simcore.units import SECOND, Millis

VERSION: Final = "5.2.15(1)-release"
HIDDEN_FD: Final = 1000
"""The shell keeps its own descriptors from here up, and no child inherits them."""
NO_CODE: Final = Code([])

Piece = tuple[str, int]

_CONSTANTS: Final = {
    "BASH": "/usr/bin/bash", "BASH_VERSION": VERSION, "OSTYPE": "linux-gnu", "HOSTTYPE": "x86_64",
    "MACHTYPE": "x86_64-pc-linux-gnu", "OPTERR": "1",
}  # fmt: skip
SHORT_OPTIONS: Final = {
    "a": "allexport", "b": "notify", "e": "errexit", "f": "noglob", "h": "hashall",
    "k": "keyword", "m": "monitor", "n": "noexec", "p": "privileged", "t": "onecmd",
    "u": "nounset", "v": "verbose", "x": "xtrace", "B": "braceexpand", "C": "noclobber",
    "E": "errtrace", "H": "histexpand", "P": "physical", "T": "functrace",
}  # fmt: skip
SET_OPTIONS: Final = sorted(
    (
        *SHORT_OPTIONS.values(), "emacs", "history", "ignoreeof", "interactive-comments", "nolog",
        "pipefail", "posix", "vi",
    )
)  # fmt: skip


class Source(SharedText):
    """A script. `compiled` maps an offset, line and extglob to the next command and its end."""

    __slots__ = ("compiled",)

    def __init__(self, text: str) -> None:
        text = text.replace("\0", "")
        super().__init__(text if text.endswith("\n") else text + "\n")
        self.compiled: dict[tuple[int, int, bool], tuple[Code, int, int]] = {}


_remembered = lru_cache(maxsize=256)(Source)


def source_of(text: str) -> Source:
    return _remembered(text) if len(text) < 20_000 else Source(text)


class Items(Shared):
    """What a `for` loop goes through."""

    __slots__ = ("words",)

    def __init__(self, words: list[str]) -> None:
        self.words = words

    def to_bytes(self) -> bytes:
        return msgpack.encode(self.words)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        return cls(msgpack.decode(data, type=list[str]))


class Scope(Struct, tag=True, omit_defaults=True):
    """What `Leave` undoes. `saved_fds` maps a descriptor to its hidden copy, or to -1."""

    saved_fds: dict[int, int] = {}
    shadowed: Shadowed = {}
    subject: str = ""
    timer: tuple[Millis, Millis] = (0, 0)


class Looping(Struct, tag=True, omit_defaults=True):
    repeat: int
    end: int
    testing: int
    items: Items | None = None
    index: int = 0
    status: int = 0


class CommandInput(Struct, omit_defaults=True):
    """Where further commands come from: `source`, or else standard input through `pending`."""

    source: Source | None
    line: int = 1
    at: int = 0
    label: str = ""
    pending: str = ""
    stage: Literal["new", "announced", "prompted"] = "new"
    ran: bool = False


class Frame(Struct, omit_defaults=True, eq=False):
    kind: Literal["main", "subshell", "function", "source", "eval", "trap"]
    code: Code
    file: str
    testing: int = 0
    caller_line: int = 0
    pc: int = 0
    reader: CommandInput | None = None
    blocks: list[Scope | Looping] = []

    # The command in progress.
    argv: list[str] | None = None
    memo: dict[int, tuple[int, list[Piece]]] = {}
    substituted: int = 0
    children: list[int] = []
    last_stage_ran_here: bool = False
    passing_fds: list[int] = []
    partial_input: bytes = b""
    lines_read: int | None = None
    deadline: Millis | None = None
    debugged: bool = False

    # What the end of a function, sourced file or trap restores or does.
    shadowed: Shadowed = {}
    caller_args: list[str] | None = None
    hidden_traps: dict[str, str] = {}
    trap: str = ""
    caller_status: list[int] = []
    then_exit: bool = False
    returning: bool = False


class Call(Struct, frozen=True, array_like=True):
    name: str
    file: str
    called_on: int


class Function(Struct, frozen=True, array_like=True):
    body: Code
    text: SharedText
    file: str


class Capture(Struct):
    """A command substitution that is still running."""

    pid: int
    fd: int
    data: bytearray


class Job(Struct):
    number: int
    pids: list[int]
    pgid: int
    text: str
    reported_stopped: bool = False


class Shell(Variables, omit_defaults=True):
    name: str = "bash"
    args: list[str] = []
    frames: list[Frame] = []
    calls: list[Call] = []
    functions: dict[str, Function] = {}
    aliases: dict[str, str] = {}
    traps: dict[str, str] = {}
    jobs: list[Job] = []
    """The current job is last."""
    folders: list[str] = []
    limits: dict[str, str] = {}
    """What `ulimit` had set in a lab of 0.2.0 or before. The process holds these now."""
    capture: Capture | None = None

    status: int = 0
    statuses: list[int] = []
    line: int = 0
    command: str = ""
    last_argument: str = ""
    last_background: int = 0
    option_place: tuple[int, int] = (0, 1)
    """Where `getopts` is inside a word such as -abc: OPTIND and the offset."""
    parent_traps: dict[str, str] | None = None
    """What `trap` lists in a subshell, until it sets one of its own."""
    pid: int = 0
    started: Millis = 0
    random_state: int = 0
    last_random: int = -1
    trace_depth: int = 1
    subshells: int = 0
    invocation: str = ""
    """The letters that end `$-`."""
    interactive: bool = False
    history_saved: int = 0
    """The number of the first line that `history -a` has not written yet."""
    warned_of_jobs: bool = False
    dying_of: int = 0
    patterns: list[int] = []

    if TYPE_CHECKING:
        # Not a field, and so not stored.
        @property
        def proc(self) -> Process: ...
        @proc.setter
        def proc(self, proc: Process) -> None: ...

    @property
    def frame(self) -> Frame:
        return self.frames[-1]

    @property
    def is_dash(self) -> bool:
        """`sh`, and so `sbatch --wrap`, words its commonest errors as Debian's /bin/sh does."""
        return self.proc.name == "sh"

    def charge(self, fuel: int) -> None:
        self.proc.charge(fuel)

    def charge_for_pattern(self, pattern: str, fuel: int = 0) -> None:
        """A new one costs more. The host's cache cannot say which are: it differs on a replay."""
        digest = crc32(pattern.encode())
        if digest not in self.patterns:
            self.patterns = [*self.patterns[-60:], digest]
            self.charge(fuel or 50 + 8 * len(pattern))

    def report(self, message: str, label: str = "") -> None:
        """Write a message of the shell's own, after the place that it is about."""
        if not self.frames:
            place = ""
        elif self.interactive or "i" in self.invocation:
            place = f"{self.name}: "
        elif self.is_dash:
            place = f"{self.name}: {self.line}: "
        else:
            place = f"{self.frame.file or self.name}: {label and label + ': '}line {self.line}: "
        self.proc.warn(f"{place}{message}\n")

    def environment(self) -> dict[str, str]:
        if self.environment_changed or "SHELLOPTS" in self.attributes:
            self.proc.env, self.environment_changed = self.exported(), False
        return self.proc.env

    def define(self, name: str, function: Function, export: bool = False) -> None:
        self.functions[name] = function
        variable = f"BASH_FUNC_{name}%%"
        if export or variable in self.values:
            self.values[variable] = function.text.text
            self.set_flags(variable, "x")

    def is_readonly_function(self, name: str) -> bool:
        return f"{name}()" in self.attributes

    def separators(self) -> str:
        separators = self.get("IFS")
        return " \t\n" if separators is None else separators

    def special(self, name: str) -> str | None:
        """The value of a positional or punctuation parameter."""
        match name:
            case "?":
                return str(self.status)
            case "#":
                return str(len(self.args))
            case "$":
                return str(self.pid)
            case "!":
                return str(self.last_background) if self.last_background else None
            case "-":
                letters = "".join(k for k, long in SHORT_OPTIONS.items() if long in self.options)
                if "i" in self.invocation:
                    letters = "".join(sorted(letters + "i", key=lambda c: (c.isupper(), c)))
                return letters + self.invocation.replace("i", "")
        index = int(name[:18])
        return self.name if not index else self.args[index - 1] if index <= len(self.args) else None

    def dynamic(self, name: str) -> Value | None:
        if name not in DYNAMIC:
            return None
        proc, calls = self.proc, self.calls[::-1]
        match name:
            case "RANDOM" | "SRANDOM":
                return str(self._random())
            case "LINENO":
                return str(self.line)
            case "SECONDS":
                return str((proc.now - self.started) // SECOND)
            case "EPOCHSECONDS":
                return str(proc.now // SECOND)
            case "EPOCHREALTIME":
                return f"{proc.now // SECOND}.{proc.now % SECOND:03}000"
            case "PIPESTATUS":
                return indexed([str(status) for status in self.statuses or [self.status]])
            case "FUNCNAME":
                inside = any(call.name not in ("main", "source") for call in calls)
                return indexed([call.name for call in calls]) if inside else None
            case "BASH_SOURCE":
                return indexed([call.file for call in calls])
            case "BASH_LINENO":
                return indexed([str(call.called_on) for call in calls])
            case "BASH_VERSINFO":
                return indexed(["5", "2", "15", "1", "release", _CONSTANTS["MACHTYPE"]])
            case "SHELLOPTS" | "BASHOPTS":
                are_set = name == "SHELLOPTS"
                return ":".join(sorted(o for o in self.options if (o in SET_OPTIONS) == are_set))
            case "DIRSTACK":
                return indexed([proc.cwd, *self.folders])
            case "UID" | "EUID" | "GROUPS":
                return str(user_ids(proc.kernel.fs, proc.host).get(proc.user, 1000))
            case "COLUMNS" | "LINES":
                size = proc.terminal.columns if name == "COLUMNS" else proc.terminal.rows
                return str(size) if "i" in self.invocation else None
        return {
            **_CONSTANTS, "_": self.last_argument, "BASHPID": str(proc.pid), "HOSTNAME": proc.host,
            "BASH_COMMAND": self.command, "BASH_SUBSHELL": str(self.subshells),
        }[name]  # fmt: skip

    def _random(self) -> int:
        """The minimal standard generator, folded to 15 bits, which gives bash's own sequences."""
        while True:
            self.random_state = (self.random_state or 123459876) * 16807 % 0x7FFFFFFF
            value = (self.random_state >> 16 ^ self.random_state) & 0x7FFF
            if value != self.last_random:
                self.last_random = value
                return value

    def reseed(self) -> None:
        mixed = (self.proc.pid + self.proc.now * 7919 + self.proc.kernel.seed) * 0x9E3779B97F4A7C15
        self.random_state = (mixed >> 29) % 0x7FFFFFFF

    def set_dynamic(self, name: str, value: str) -> bool:
        if name == "RANDOM":
            self.random_state, self.last_random = self.calculate(value) & 0xFFFFFFFF, -1
        elif name == "SECONDS":
            self.started = self.proc.now - self.calculate(value) % (1 << 40) * SECOND
        elif name in ("UID", "EUID", "SHELLOPTS", "BASHOPTS"):
            raise ReadOnlyError(name)
        return name in ("RANDOM", "SECONDS", "_")


DYNAMIC: Final = frozenset(
    (
        *_CONSTANTS, "RANDOM", "SRANDOM", "LINENO", "SECONDS", "EPOCHSECONDS", "EPOCHREALTIME",
        "PIPESTATUS", "FUNCNAME", "BASH_SOURCE", "BASH_LINENO", "BASH_VERSINFO", "DIRSTACK", "UID",
        "EUID", "GROUPS", "COLUMNS", "LINES", "_", "BASHPID", "HOSTNAME", "BASH_COMMAND",
        "BASH_SUBSHELL", "SHELLOPTS", "BASHOPTS",
    )
)  # fmt: skip
