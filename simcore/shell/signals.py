"""Linux's signals, whatever the host is."""

from typing import Final

SIGHUP: Final = 1
SIGINT: Final = 2
SIGQUIT: Final = 3
SIGKILL: Final = 9
SIGUSR1: Final = 10
SIGSEGV: Final = 11
SIGUSR2: Final = 12
SIGPIPE: Final = 13
SIGALRM: Final = 14
SIGTERM: Final = 15
SIGCHLD: Final = 17
SIGCONT: Final = 18
SIGSTOP: Final = 19
SIGTSTP: Final = 20
SIGTTIN: Final = 21
SIGTTOU: Final = 22
SIGURG: Final = 23
SIGXCPU: Final = 24
SIGWINCH: Final = 28

HARMLESS: Final = frozenset({SIGCHLD, SIGCONT, SIGURG, SIGWINCH})
STOPPING: Final = frozenset({SIGSTOP, SIGTSTP, SIGTTIN, SIGTTOU})

_STANDARD = {
    "HUP": "Hangup",
    "INT": "Interrupt",
    "QUIT": "Quit",
    "ILL": "Illegal instruction",
    "TRAP": "Trace/breakpoint trap",
    "ABRT": "Aborted",
    "BUS": "Bus error",
    "FPE": "Floating point exception",
    "KILL": "Killed",
    "USR1": "User defined signal 1",
    "SEGV": "Segmentation fault",
    "USR2": "User defined signal 2",
    "PIPE": "Broken pipe",
    "ALRM": "Alarm clock",
    "TERM": "Terminated",
    "STKFLT": "Stack fault",
    "CHLD": "Child exited",
    "CONT": "Continued",
    "STOP": "Stopped (signal)",
    "TSTP": "Stopped",
    "TTIN": "Stopped (tty input)",
    "TTOU": "Stopped (tty output)",
    "URG": "Urgent I/O condition",
    "XCPU": "CPU time limit exceeded",
    "XFSZ": "File size limit exceeded",
    "VTALRM": "Virtual timer expired",
    "PROF": "Profiling timer expired",
    "WINCH": "Window changed",
    "IO": "I/O possible",
    "PWR": "Power failure",
    "SYS": "Bad system call",
}

NAMES: Final[dict[int, str]] = {
    **dict(enumerate(_STANDARD, 1)),
    34: "RTMIN",
    **{34 + step: f"RTMIN+{step}" for step in range(1, 16)},
    **{64 - step: f"RTMAX-{step}" for step in range(14, 0, -1)},
    64: "RTMAX",
}
_NUMBERS = {name: number for number, name in NAMES.items()}


def parse_signal(text: str) -> int | None:
    """The number meant by `15`, `TERM`, `term` or `SIGTERM`. Zero is allowed."""
    if text.isascii() and text.isdigit():
        return int(text) if len(text) < 4 and int(text) <= 64 else None
    return _NUMBERS.get(text.upper().removeprefix("SIG"))


def describe_signal(number: int) -> str:
    """The words of strsignal(3), such as "Terminated"."""
    return _STANDARD.get(NAMES.get(number, ""), f"Real-time signal {number - 34}")


def signal_table() -> str:
    """As `kill -l` prints it."""
    cells = [f"{number:2}) SIG{name}" for number, name in NAMES.items()]
    rows = ["\t".join(cells[at : at + 5]) for at in range(0, len(cells), 5)]
    return "\n".join(rows) + "\t\n"
