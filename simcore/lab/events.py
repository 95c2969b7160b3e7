"""What a lab reports. Events are stored and reach the browser, so none holds a secret."""

from typing import Literal, TypeAlias

from msgspec import Struct

from simcore.units import Millis


class _Event(Struct, frozen=True, tag_field="type"):
    pass


class Output(_Event, frozen=True, tag="output"):
    """Text for the terminal. Lines end in a bare line feed."""

    text: str
    stderr: bool = False


class Prompt(_Event, frozen=True, tag="prompt"):
    """What the terminal takes from now on.

    `command`: a line for the shell, after `text`. `input`: a line for a program.
    `keys`: keys as they are pressed. `busy`: nothing, as the foreground computes or waits for the
    clock. With `silent`, as under `read -s`, what is typed is not shown.
    """

    mode: Literal["command", "input", "keys", "busy"]
    text: str = ""
    silent: bool = False


class Entered(_Event, frozen=True, tag="entered"):
    """A line was read after `prompt`. Every tab and every replay shows it from this event."""

    prompt: str
    text: str


class Unread(_Event, frozen=True, tag="unread"):
    """Keys that came after their program had ended. Whoever sent them types them at the prompt."""

    data: str


class Clock(_Event, frozen=True, tag="clock"):
    now: Millis


class OpenEditor(_Event, frozen=True, tag="open_editor"):
    """Show this file, which need not exist. The prompt comes back at once."""

    path: str


class FileSaved(_Event, frozen=True, tag="file_saved"):
    path: str
    version: str


class SaveRefused(_Event, frozen=True, tag="save_refused"):
    path: str
    reason: str
    conflict: bool = False


class ChangeFailed(_Event, frozen=True, tag="change_failed"):
    """A `ChangeFiles` stopped short. `error` is a name such as ENOENT."""

    error: str


class JobChanged(_Event, frozen=True, tag="job_changed"):
    """One of the student's own jobs was queued, started or ended."""

    id: int
    label: str  # as squeue shows it, such as 12_3
    name: str
    state: str
    partition: str
    nodes: int
    cpus: int
    time_limit: Millis | None
    submit: Millis
    start: Millis | None
    end: Millis | None
    exit_code: str


class Notice(_Event, frozen=True, tag="notice"):
    """A message shown beside the terminal, whose own output stays that of a real cluster."""

    kind: Literal["injection", "mail", "limit", "answer"]
    text: str


class Mistake(_Event, frozen=True, tag="mistake"):
    """A known mistake, for the instructor's tally. Equal mistakes have equal `summary`."""

    kind: Literal["login_node", "timeout", "out_of_memory", "job_failed", "rejected", "not_found"]
    summary: str


Event: TypeAlias = (
    Output
    | Prompt
    | Entered
    | Unread
    | Clock
    | OpenEditor
    | FileSaved
    | SaveRefused
    | ChangeFailed
    | JobChanged
    | Notice
    | Mistake
)
