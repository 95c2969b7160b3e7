"""What a scheduler's front end tells a student about a job or a script."""

from typing import Literal

from msgspec import Struct

from simcore.units import Millis


class Suggestion(Struct, frozen=True):
    """A request that would start now. `options` go on the line that submits it."""

    text: str
    options: str


class Explanation(Struct, frozen=True):
    """Why a job waits. `blockers` are the ids of the jobs that hold it."""

    job: int
    reason: str
    sentences: list[str]
    blockers: list[int]
    expected_start: Millis | None
    suggestions: list[Suggestion]


class Usage(Struct, frozen=True):
    resource: Literal["time", "cpus", "memory", "gpus"]
    asked: str
    used: str
    share: float | None  # used / asked


class Diagnosis(Struct, frozen=True):
    job: int
    state: str
    usage: list[Usage]
    verdict: str


class Mark(Struct, frozen=True):
    """Something that the scheduler will refuse (`error`), or ignore or misread (`warning`)."""

    line: int  # from 1
    severity: Literal["error", "warning"]
    message: str
