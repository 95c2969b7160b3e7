"""The state of allocations and steps. All of it is a stored format."""

from typing import Final, Literal, TypeAlias

from msgspec import Struct, field

from simcore.cluster.states import JobState
from simcore.shell.kernel.streams import NULL
from simcore.units import Millis

BATCH_STEP: Final = -1
LOGIN_STEP: Final = -2
"""The group of the ssh logins that a job has adopted. No record is kept of it."""
# These are no real signals. Accounting records them for a step that ran out of memory, and for
# a script whose input or output could not be opened.
OUT_OF_MEMORY_SIGNAL: Final = 125
NO_OUTPUT_SIGNAL: Final = 53

StepState: TypeAlias = Literal[
    "RUNNING", "COMPLETED", "FAILED", "CANCELLED", "TIMEOUT", "OUT_OF_MEMORY"
]


class StepRecord(Struct, omit_defaults=True):
    """A batch script, or one launch of tasks. The tuples run in parallel with `nodes`."""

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
    cancelled_by: str = ""  # a user
    line: str = ""
    distribution: str = "block"
    interactive: bool = False  # its first task has the terminal
    cpus_per_task: int = 0  # as srun was asked, or 0 for another launcher
    cpu_time: Millis = 0  # of all its tasks together
    task_cpu_time: dict[int, Millis] = field(default_factory=dict)  # of tasks that work alone
    max_rss_kb: int = 0  # of its largest task
    max_rss_node: str = ""
    max_rss_task: int = 0
    total_rss_kb: int = 0  # the most that all its tasks held at once
    limit: str = ""  # the simulator's limit that its job ran into, as in `Exit.limit`
    unopened: tuple[str, str] | None = None  # the file that kept a script from starting, and why

    def cpus_of_task(self, node: int) -> int:
        """Slurm binds the tasks on a node to CPUs of their own, if they fill its share exactly."""
        is_bound = self.cpus[node] == self.tasks[node] * self.cpus_per_task
        return self.cpus_per_task if is_bound else self.cpus[node]

    @property
    def label(self) -> str:
        """What follows the dot in a step id."""
        return "batch" if self.id == BATCH_STEP else str(self.id)


class RunningStep(Struct, omit_defaults=True):
    """Its processes are the kernel's group (job, step, rank)."""

    record: StepRecord
    launcher: int = 0  # the pid of the command that started it
    overlaps: bool = False
    errors: int = NULL  # the stream for messages about it
    tasks: list[int] = field(default_factory=list)  # the pids that have not ended
    uncounted: list[int] = field(default_factory=list)  # only labs up to 0.2.0 have any
    worst: tuple[int, int] = (0, 0)  # signal and exit code
    forced: StepState | None = None  # the state that it ends in, once it has been aborted
    announced: bool = False  # whether the user has been told that it was cancelled
    oom_kills: int = 0
    worst_by_node: dict[str, tuple[int, int]] = field(default_factory=dict)  # of tasks that ran


class Allocation(Struct, omit_defaults=True):
    """A job that holds nodes."""

    steps: dict[int, RunningStep] = field(default_factory=dict)
    next_step: int = 0
    # The pids of launchers that wait for room, in one queue for each shape of step.
    waiting: dict[str, list[int]] = field(default_factory=dict)
    stopped_for: JobState | None = None
    result: tuple[int, int] | None = None  # signal and exit code, once its work is over
    out_of_memory: bool = False
    paused: bool = False  # by SIGSTOP
    next_node: int = 0  # among the job's nodes, the first that the next step is offered
