"""Who has spent how much fuel. One unit is at most about a microsecond of the host's time."""

from typing import Final
from zlib import crc32

from msgspec import Struct

from simcore.shell.kernel.process import Process
from simcore.units import DAY, SECOND, Millis

TURN: Final = 2_000
"""A process lets the others run after this much."""
LINE_ALLOWANCE: Final = 3_500_000
LINE_OUTPUT: Final = 4 << 20
JOB_ALLOWANCE: Final = 3_000_000
SHARED_ALLOWANCE: Final = 1_000_000
"""Past this since the last typed line, jobs that compute take turns instead of all going on."""
BULK_ALLOWANCE: Final = 60_000_000
"""The most that work on large files may add to those allowances, since the last typed line."""
QUANTUM: Final = 20_000
ENDLESS: Final = 366 * DAY
ENDLESS_LOOP: Final = "an endless loop"
ENDLESS_NOTICE: Final = (
    "A job's script has computed more than the simulator allows. It is taken for an endless "
    "loop, and will do nothing more until its time limit."
)

_BYTES_PER_CREDIT: Final = 3
_QUANTUM_TIME: Final = 20
_TIME_IN_QUEUE: Final = 4 * SECOND
_MILLIS_PER_REFUND: Final = 10
"""A job that polls now and then earns its fuel back while it sleeps."""


class Meter(Struct, array_like=True):
    spent: int = 0
    burst: int = 0
    burst_at: Millis = 0
    endless_since: Millis | None = None
    limit: str = ""
    """The simulator's limit that the job ran into."""


class Meters(Struct):
    """A thousand endless tasks must not each get a job's allowance, nor honest ones be refused it.

    So one of them, the `leader`, runs ahead. If it never ends, its script goes into `endless`.
    """

    line: int = 0
    shown: int = 0
    """The bytes written to the terminal since the last typed line, at this instant."""
    shared: int = 0
    jobs: dict[int, Meter] = {}
    leader: int | None = None
    endless: list[int] = []
    credit: int = 0
    """Fuel that is free, since going through a large file is no sign of an endless loop."""
    forgiven: int = 0

    def new_line(self) -> None:
        self.line, self.shown, self.shared, self.endless = 0, 0, 0, []
        self.credit = self.forgiven = 0

    def owed(self, fuel: int, bulk: int) -> int:
        """What counts of a step's fuel, if it worked through `bulk` bytes of large files."""
        if not (bulk or self.credit):
            return fuel
        self.credit = min(self.credit + bulk // _BYTES_PER_CREDIT, BULK_ALLOWANCE - self.forgiven)
        free = min(fuel, self.credit)
        self.credit, self.forgiven = self.credit - free, self.forgiven + free
        return fuel - free

    def delay_for(self, proc: Process, fuel: int, owed: int) -> Millis:
        """Charge the process's job, and say how much simulated time its computing has taken."""
        meter, now = self.jobs[proc.group[0]], proc.now
        if meter.burst_at != now:
            meter.spent = max(meter.spent - (now - meter.burst_at) // _MILLIS_PER_REFUND, 0)
            meter.burst, meter.burst_at = 0, now
        meter.spent += owed
        meter.burst += fuel
        if meter.burst < TURN and meter.spent <= JOB_ALLOWANCE:
            return 0
        crowded = self.shared > SHARED_ALLOWANCE
        if meter.spent > JOB_ALLOWANCE or (crowded and _script_of(proc) in self.endless):
            if _script_of(proc) not in self.endless:
                self.endless = [*self.endless[-20:], _script_of(proc)]
            # What is left lets a trap run when the time limit comes.
            meter.spent, meter.burst = min(meter.spent, JOB_ALLOWANCE - QUANTUM), 0
            self.leader = None
            return ENDLESS
        if meter.burst < QUANTUM:
            return 0
        if self.leader not in self.jobs:
            self.leader = proc.group[0]
        waits = crowded and self.leader != proc.group[0]
        burst, meter.burst = meter.burst, 0
        self.shared += burst
        return _TIME_IN_QUEUE if waits else _QUANTUM_TIME * (burst // QUANTUM)


def _script_of(proc: Process) -> int:
    return crc32(proc.spool[1].to_bytes()[:10_000]) if proc.spool else -proc.group[0]
