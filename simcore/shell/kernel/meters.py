"""Who has spent how much fuel. One unit is about a microsecond of the host's time."""

from typing import Final

from msgspec import Struct

from simcore.units import DAY, Millis

TURN: Final = 4_000
"""A process lets the others run after this much."""
LINE_ALLOWANCE: Final = 2_500_000
JOB_ALLOWANCE: Final = 2_000_000
SHARED_ALLOWANCE: Final = 2_500_000
"""For the long computations of all jobs together, between two typed lines."""
_MILLIS_PER_REFUND: Final = 10
"""A job that polls now and then earns its fuel back while it sleeps."""
QUANTUM: Final = 20_000
QUANTUM_WHEN_SPENT: Final = 1_500
QUANTUM_TIME: Final = 20
ENDLESS: Final = 366 * DAY
ENDLESS_NOTICE: Final = (
    "A job's script has computed more than the simulator allows. It is taken for an endless "
    "loop, and will do nothing more until its time limit."
)


class Meter(Struct, array_like=True):
    spent: int = 0
    burst: int = 0
    burst_at: Millis = 0
    endless_since: Millis | None = None


class Meters(Struct):
    line: int = 0
    shared: int = 0
    jobs: dict[int, Meter] = {}

    def new_line(self) -> None:
        self.line = self.shared = 0

    def delay_for(self, job: int, fuel: int, now: Millis) -> Millis:
        """Charge a job, and say how much simulated time its computing has taken."""
        meter = self.jobs[job]
        if meter.burst_at != now:
            meter.spent = max(meter.spent - (now - meter.burst_at) // _MILLIS_PER_REFUND, 0)
            meter.burst, meter.burst_at = 0, now
        meter.spent += fuel
        meter.burst += fuel
        spent = self.shared > SHARED_ALLOWANCE
        if meter.burst >= (QUANTUM_WHEN_SPENT if spent else QUANTUM):
            burst, meter.burst = meter.burst, 0
            self.shared += burst
            if spent or meter.spent > JOB_ALLOWANCE:
                return ENDLESS
            return QUANTUM_TIME * (burst // QUANTUM)
        if meter.spent > JOB_ALLOWANCE + QUANTUM:
            # What is left lets a trap run when the time limit comes.
            meter.spent = JOB_ALLOWANCE
            return ENDLESS
        return 0
