"""What the search for *best* can tell of a request without playing it in a lab.

Most goals are one job, whose result changes only with its wait. The controller alone finds that
wait, for a small part of what the shell and the job's programs would cost.
"""

from collections.abc import Callable
from math import isclose
from typing import Any, Final, TypeAlias

from msgspec import Struct, msgpack
from msgspec.structs import replace

from simcore.cluster.refusals import RefusedError
from simcore.cluster.requests import NEVER, JobRequest
from simcore.engine.controller import Controller
from simcore.engine.state import ControllerState
from simcore.errors import InputError
from simcore.hardware.simulated import SimulatedHardware
from simcore.lab.lab import Lab
from simcore.units import DAY, HOUR, SECOND, Millis
from simcore.workloads.agenda import Agenda, AgendaState

Records: TypeAlias = dict[str, Any]
Judge: TypeAlias = Callable[[Records], float | None]

LONGEST_WAIT: Final = 30 * DAY
# It is no round number, so that a formula which rounds does not seem to be linear.
_SHORT_DELAY: Final = 1_001_001
_UNSCHEDULED: Final[dict[str, Any]] = dict.fromkeys(
    ("submission", "command", "submit_line", "submit_host", "work_dir", "stdout", "stderr"), ""
)
_STATES: Final = msgpack.Decoder(tuple[ControllerState, AgendaState])


class Estimate(Struct, frozen=True, array_like=True):
    """After this `wait` the request gave `result`, to which each further second adds `slope`."""

    request: JobRequest
    wait: Millis
    result: float
    slope: float

    def result_after(self, wait: Millis) -> float:
        return self.result + self.slope * (wait - self.wait) / SECOND

    def wait_for(self, result: float) -> float:
        return self.wait + (result - self.result) * SECOND / self.slope


def estimate_from(
    start: Lab, played: Lab, records: Records, result: float, judge: Judge
) -> Estimate | None:
    """None unless the play was one job that would run alike whenever it started."""
    controller = played.world.controller
    if len(records["jobs"]) != 1 or start.session.live_jobs:
        return None
    job = controller.job(records["jobs"][0]["id"])
    if job is None or job.start is None or job.submit != start.now or not job.request.batch:
        return None
    request, demand = job.request, job.demand
    may_vary = job.demands or job.array_id or demand.grows or request.time_min
    has_faults = isinstance(controller.hardware, SimulatedHardware) or controller.preemption.active
    if may_vary or has_faults or controller.spec != start.world.controller.spec:
        return None
    kinds = {replace(group, names="") for group, _ in controller.nodes.by_group(demand.eligible)}
    is_spread_alike = demand.whole or demand.max_nodes == 1 or demand.tasks_per_node
    if len(kinds) > 1 or not is_spread_alike or demand.nodes != job.node_count:
        return None
    wait = job.start - job.submit
    slope = _slope(records, judge, result, wait)
    return (
        None if slope is None else Estimate(replace(request, **_UNSCHEDULED), wait, result, slope)
    )


def _slope(records: Records, judge: Judge, result: float, wait: Millis) -> float | None:
    """None unless the result stays or grows evenly as the job is moved later."""
    slopes = []
    for delay in filter(None, (LONGEST_WAIT, _SHORT_DELAY, -wait)):
        try:
            moved = judge(_delayed(records, delay / SECOND))
        except InputError:
            return None
        if moved is None:
            return None
        slopes.append((moved - result) * SECOND / delay)
    is_even = all(isclose(each, slopes[0], rel_tol=1e-6) for each in slopes)
    return slopes[0] if is_even and slopes[0] >= 0 else None


def _delayed(records: Records, seconds: float) -> Records:
    def delayed(record: Records) -> Records:
        times = (key for key in ("start", "end") if record[key] is not None)
        return record | {key: record[key] + seconds for key in times}

    lists = {name: list(map(delayed, records[name])) for name in ("jobs", "steps", "runs")}
    return records | lists | {"now": records["now"] + seconds}


class Waits:
    """Tries requests on copies of a lab's controller, with all that its agenda will bring."""

    def __init__(self, lab: Lab) -> None:
        self._blobs, world = lab.blobs, lab.world
        self._packed = msgpack.encode((world.controller.freeze(), world.agenda.state))

    def at_least(self, request: JobRequest, longest: Millis) -> Millis:
        """The request's wait, or `longest` if it has not started by then."""
        saved, planned = _STATES.decode(self._packed)
        controller = Controller.restore(saved, self._blobs)
        agenda = Agenda(controller, self._blobs, planned)
        try:
            job = controller.submit(request)
        except RefusedError:
            return 0
        seen, last = job.submit, job.submit + longest
        submitted = seen
        while job.start is None and not job.restarts and controller.now < last:
            seen = controller.now
            _advance(controller, agenda, last)
        if job.restarts:
            return seen - submitted
        return (last if job.start is None else job.start) - submitted


def _advance(controller: Controller, agenda: Agenda, last: Millis) -> None:
    """Things happen in the order of `World.step`. Without a cloud, hours pass in one call."""
    now, due = controller.now, agenda.next_time
    if due is not None and due <= now:
        agenda.run()
        if controller.hardware.next_event <= now:
            controller.advance(now, False)
    elif (own := controller.next_event) == now:
        controller.advance(now)
    else:
        stride = 0 if agenda.state.pool else 4 * HOUR
        controller.advance(min(max(own or NEVER, now + stride), due or NEVER, last), False)
