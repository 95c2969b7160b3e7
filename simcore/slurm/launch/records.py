"""What Slurm remembers of a job beyond the controller's record. All of it is a stored format."""

from typing import Final, Literal, TypeAlias

from msgspec import Struct, field

from simcore.units import Millis

BATCH_STEP: Final = -1
# What accounting shows as the signal of a step that ran out of memory.
OUT_OF_MEMORY_SIGNAL: Final = 125

StepState: TypeAlias = Literal[
    "RUNNING", "COMPLETED", "FAILED", "CANCELLED", "TIMEOUT", "OUT_OF_MEMORY"
]


class Submission(Struct, frozen=True, omit_defaults=True):
    """How a job was asked for. The tasks of an array share one."""

    tool: Literal["sbatch", "srun", "salloc"]
    session: int  # the submitting process, for AllocNode:Sid
    submit_dir: str
    script: bytes = b""
    arguments: tuple[str, ...] = ()
    environment: dict[str, str] = field(default_factory=dict)
    umask: int = 0o022
    # Every option that took effect, by its long name, as it was spelled: {"gres": "gpu:1"}.
    options: dict[str, str] = field(default_factory=dict)


class Step(Struct, omit_defaults=True):
    """A batch script or one srun. The tuples run in parallel with `nodes`."""

    job: int
    id: int  # from 0, or BATCH_STEP
    name: str
    nodes: tuple[str, ...]
    tasks: tuple[int, ...]
    cpus: tuple[int, ...]
    memory_mb: tuple[int, ...]  # 0 where it shares all of its job's
    gpus: tuple[tuple[int, ...], ...]
    start: Millis
    restart: int = 0  # which run of a requeued job
    end: Millis | None = None
    time_limit: Millis | None = None
    state: StepState = "RUNNING"
    exit_code: int = 0
    signal: int = 0
    cancelled_by: str = ""  # sacct adds "by UID" to the state
    line: str = ""
    distribution: str = "block"
    interactive: bool = False  # started with --pty
    cpu_time: Millis = 0  # of all its tasks together
    max_rss_kb: int = 0  # of its largest task
    max_rss_node: str = ""
    max_rss_task: int = 0
    total_rss_kb: int = 0  # the most that all its tasks held at once

    @property
    def label(self) -> str:
        """What follows the dot in a step id."""
        return "batch" if self.id == BATCH_STEP else str(self.id)


class Mail(Struct, frozen=True):
    time: Millis
    to: str
    subject: str
