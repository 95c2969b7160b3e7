"""What a scheduler's front end supplies, since this package knows no scheduler's words."""

from collections.abc import Callable, Mapping
from typing import NamedTuple, Protocol

from simcore.cluster.jobs import Job
from simcore.cluster.requests import Dependency
from simcore.cluster.states import JobState
from simcore.execution.records import RunningStep, StepRecord
from simcore.shell.command import Task
from simcore.shell.fs import FsError


class Origin(NamedTuple):
    """How a job was submitted. Later changes to the job leave this as it was."""

    tool: str
    folder: str
    script: bytes
    open_mode: str
    dependencies: tuple[Dependency, ...]


class Script(NamedTuple):
    """A batch script that is ready to start."""

    argv: list[str]
    text: str
    folder: str
    env: dict[str, str]
    pid_variable: str  # the script finds its own process id under this name
    umask: int
    paths: tuple[str, str, str]  # of its standard input, output and error
    append: bool
    prologue: Task | None = None  # runs first in the script's process, and then loads it


class Hooks(Protocol):
    """The executor calls the first three. The rest report to the user, as on stderr."""

    def script(self, job: Job, step: StepRecord) -> Script | None:
        """None for a job that has no script, such as an interactive one."""

    def job_in(self, env: Mapping[str, str]) -> int:
        """The job that these variables name, or 0."""

    def clean_up(self, job: Job, steps: Callable[[], list[StepRecord]]) -> None:
        """The job's last process has ended."""

    def step_aborted(self, step: RunningStep) -> None:
        """Its launcher will now wait for its tasks to end."""

    def step_cancelled(self, step: RunningStep, cause: JobState | None, signal: int) -> None: ...

    def out_of_memory(self, step: RunningStep) -> None: ...

    def cannot_enter(self, stream: int, folder: str, error: FsError) -> None: ...

    def cannot_execute(self, stream: int, path: str, error: FsError) -> int:
        """Returns the exit code of the task."""
