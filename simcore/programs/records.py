"""The evidence that graders use. Only the simulator writes it, and it is a stored format."""

from typing import Literal, TypeAlias

from msgspec import Struct, field

from simcore.network import Traffic
from simcore.programs.application import Value
from simcore.races import Race
from simcore.units import Millis

Result: TypeAlias = Literal["running", "finished", "failed", "out_of_memory", "killed"]


class Run(Struct, omit_defaults=True):
    """One run of an application. The ranks of an MPI launch make one; serial copies, one each."""

    id: int
    program: str
    version: str
    user: str
    host: str
    arguments: tuple[str, ...]
    start: Millis
    end: Millis | None = None
    result: Result = "running"
    status: int = 0  # as the shell sees it: 128 + the signal if it was killed
    job: int | None = None  # None on the login node
    step: int | None = None
    restart: int = 0
    interactive: bool = False  # in a job that has no script
    values: dict[str, Value] = field(default_factory=dict)  # options and operands, defaults too
    nodes: int = 1
    ranks: int = 1
    threads: int = 1
    copies: int = 1  # how many the same launch started, each doing all of the work
    cpus: int = 1  # that it could use
    gpus: int = 0  # that it used
    gpu_type: str = ""
    peak_memory_mb: int = 0  # on its fullest node
    cpu_time: Millis = 0
    resumed_from: float = 0  # the share of the work that a checkpoint held
    checkpoints: int = 0
    inputs: tuple[str, ...] = ()  # absolute paths
    outputs: dict[str, str] = field(default_factory=dict)  # absolute path: digest of the content
    parallel: str = ""  # as in its `Application`
    error: str = ""  # what it said as it failed
    compiled: bool = False  # it really ran, and `version` tells one build from another
    elapsed_ns: int = 0  # of a compiled one
    crash: tuple[tuple[str, int], ...] = ()  # its calls, innermost first: function, offset
    races_checked: bool = False  # it was built with threads, so races were looked for
    races: tuple[Race, ...] = ()
    deadlock: str = ""  # where its threads are stuck. Its record ends there, though it hangs on.
    traffic: Traffic = Traffic()

    @property
    def crash_report(self) -> str:
        is_described = self.crash and self.error.startswith(("at ", "because "))
        return f"{self.program} crashed {self.error}." if is_described else ""

    @property
    def deadlock_report(self) -> str:
        return self.deadlock and f"{self.program} is deadlocked. {self.deadlock}"

    @property
    def race_report(self) -> str:
        if not self.races:
            return ""
        accesses = f"{self.races[0].first}, and {self.races[0].second}"
        return f"{self.program} has a data race: {accesses}, with nothing to put the two in order."

    @property
    def fault_report(self) -> str:
        """What went wrong in the program's own code, if anything is known to have."""
        return " ".join(filter(None, (self.crash_report, self.deadlock_report, self.race_report)))

    def note_error(self, message: str) -> None:
        self.error = "".join(filter(str.isprintable, message.partition("\n")[0][:200]))
