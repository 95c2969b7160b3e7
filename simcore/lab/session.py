"""What a lab remembers beside its world. All of it is a stored format."""

from typing import Literal

from msgspec import Struct, field

from simcore.lab.answers import AnswerSheet
from simcore.lab.events import Prompt
from simcore.lab.inputs import EndOfInput, Key, Line
from simcore.lab.queries import Aid
from simcore.units import Millis
from simcore.workloads.agenda import Injected


class Channel(Struct):
    """A command from outside, and the ends of its pipes. `stdin` is 0 once it is closed."""

    pid: int
    stdin: int
    stdout: int
    stderr: int
    status: int | None = None
    skips: bool = True


class Session(Struct, omit_defaults=True):
    user: str
    started_at: Millis
    target: Millis  # where the clock has been asked to go
    hidden: tuple[Aid, ...] = ()
    sheet: AnswerSheet = field(default_factory=AnswerSheet)
    injections: list[Injected] = []  # from staff, at exercise times
    preset_jobs: int = 0  # the jobs up to this id were there before the student

    skip: Literal["", "job_event", "done"] = ""
    skip_fuel: int = 0
    busy: bool = False
    held: list[Line | Key | EndOfInput] = []  # typed during a skip

    prompt: Prompt = Prompt("busy")
    split_character: bytes = b""
    shell_used: bool = True
    last_exit_status: int = 0
    logouts: int = 0
    channels: dict[int, Channel] = {}
    live_jobs: dict[int, None] = {}
    mail_seen: int = 0
    progress: int = 0
    watches_files: bool = False
