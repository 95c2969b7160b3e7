"""A replay in which things go wrong, or the cluster grows."""

from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Final

from msgspec import Meta, field
from msgspec.structs import replace

from simcore.blobs import Blobs
from simcore.cluster.refusals import RefusedError
from simcore.cluster.requests import NEVER
from simcore.cluster.spec import ClusterSpec
from simcore.cluster.states import Reason
from simcore.engine.controller import Controller
from simcore.errors import InputError
from simcore.hardware import reports
from simcore.hardware.meter import Meter
from simcore.hardware.traces import TraceLine, play_back
from simcore.scheduling.policy import Policy
from simcore.units import DAY, Millis, parse_span
from simcore.workloads.agenda import Agenda, AgendaState, rehearse
from simcore.workloads.faults import rule_for, simulated_hardware
from simcore.workloads.injections import Injection, JobOutcome, TimedInjection
from simcore.workloads.load import Declared, Load
from simcore.workloads.replaying import Schedule, replay
from simcore.workloads.workload import Arrival, Workload

# Random failures go on for ever, so a replay gives up after this much with no job ending.
_MOST_REQUEUES: Final = 5000
_MOST_IDLE_INSTANTS: Final = 20_000
GIVEN_UP: Final = "jobs cancelled after endless requeues"


class ScenarioFile(Declared, frozen=True, kw_only=True):
    """The keys of a scenario file. Time zero is the first submission."""

    seed: Annotated[int, Meta(ge=-(2**63), le=2**63 - 1)] = 0
    load: Load = field(default_factory=Load)
    events: Annotated[tuple[TimedInjection, ...], Meta(max_length=5000)] = ()


class Scenario(ScenarioFile, frozen=True, kw_only=True):
    trace: tuple[TraceLine, ...] | None = None  # these faults happen, in place of the events'
    places: tuple[str, ...] = ()  # where each event was written, for messages


class ScenarioController(Controller):
    """A controller that plays a scenario as its clock moves."""

    def __init__(
        self, spec: ClusterSpec, policy: type[Policy] | None, seed: int, zero: Millis
    ) -> None:
        super().__init__(spec, policy=policy)
        self.zero = zero
        self.agenda = Agenda(self, Blobs(), AgendaState(seed), most_jobs=NEVER)
        self.simulated = simulated_hardware(self, seed)
        self.simulated.readings = []
        self.meter: Meter = self.simulated.state.meter  # at the end of the replay
        self._at_last_end = (0, 0, 0)  # `next_id`, `unfinished` and `ended`
        self._gave_up = False

    @property
    def next_event(self) -> Millis | None:
        times = (super().next_event, self.agenda.next_time)
        return min((max(time, self.now) for time in times if time is not None), default=None)

    def advance(self, to: Millis, settle: bool = True) -> None:
        """At each instant jobs end and hardware reports, then the agenda runs, then the policy."""
        to = max(to, self.now)
        while True:
            due, pool = self.agenda.next_time, self.agenda.state.pool
            if due is not None and due <= self.now:
                if self.simulated.next_event <= self.now:
                    super().advance(self.now, False)
                else:
                    self._run_agenda()
                continue
            stop = to if due is None else min(to, due)
            if pool and pool.watching and (own := super().next_event) is not None:
                stop = min(stop, own)
            if stop > self.now:
                super().advance(stop, False)
            elif self.simulated.next_event <= self.now:
                super().advance(self.now, False)
            elif (settle or self.now < to) and super().next_event == self.now:
                super().advance(self.now)
            else:
                return

    def _run_agenda(self) -> None:
        for applied in self.agenda.run():
            if applied.error:
                raise InputError(f"event {applied.id}: {applied.error}")

    def run_dry(self, progress: Callable[[int], None] | None = None) -> None:
        """Go on until the jobs have ended, and the cloud nodes that will power down have."""
        super().run_dry(progress)
        if not self._gave_up:
            self._wind_down()
            self.meter = self.simulated.state.meter.read(self.now)

    def _may_finish(self, idle_instants: int) -> bool:
        if self._at_last_end[:2] != (self.next_id, self.unfinished):
            self._at_last_end = self.next_id, self.unfinished, self.ended
            self.meter = self.simulated.state.meter.read(self.now)
        elif self.ended - self._at_last_end[2] > _MOST_REQUEUES:
            for job in [job for job in self.jobs.values() if job.restarts and not job.finished]:
                if not job.finished:
                    self.cancel(job, "root")
                    self.simulated.count(GIVEN_UP)
        self._gave_up = idle_instants > _MOST_IDLE_INSTANTS
        active = self.running or self.queue or self._waiting.parked or self._waiting.timers.heap
        return bool(self.unfinished and active) and not self._gave_up

    def _wind_down(self) -> None:
        pool, last = self.agenda.state.pool, self.now + 30 * DAY
        stops = self.settings.power.suspend_time or (pool and pool.cloud.controller != "at_once")
        while stops and self.simulated.state.meter.levels.up and (self.next_event or NEVER) < last:
            self.advance(self.next_event or last)

    def _handle(self, report: reports.Report) -> None:
        super()._handle(report)
        # Slurm holds a job whose prolog failed. No owner is here to release it.
        if isinstance(report, reports.PrologEnded) and report.failed:
            for job in self.find(report.job):
                if job.held is Reason.LAUNCH_FAILED_HELD:
                    self.release(job, "root")


def play(
    scenario: Scenario,
    workload: Workload,
    spec: ClusterSpec,
    policy: type[Policy] | None = None,
    progress: Callable[[int], None] | None = None,
    record: bool = False,
) -> tuple[Schedule, ScenarioController]:
    """Raises InputError if the cluster cannot take an event, or the policy breaks a rule."""
    arrivals = [_named(arrival) for arrival in workload.arrivals]
    zero = arrivals[0].at if arrivals else 0
    events = [(zero + parse_span(event.at), event.do) for event in scenario.events]
    final, failures = rehearse(spec, events)
    for failed in failures:
        place = scenario.places[failed.id] if scenario.places else f"event {failed.id + 1}"
        raise InputError(f"{place}: {failed.error}")
    controller = ScenarioController(spec, policy, scenario.seed, zero)
    controller.agenda.open_cloud()
    if record:
        controller.simulated.events = []
    if scenario.trace is not None:
        try:
            play_back(controller.simulated, scenario.trace, final.nodes, zero)
        except RefusedError as error:
            raise InputError(f"the fault trace names {error.detail}, no node here") from None
    controller.agenda.add_load(scenario.load, zero)
    for number, (at, injection) in enumerate(events, 1):
        controller.agenda.inject(number, _spread(injection, at, arrivals, final), at)
    controller.advance(zero, False)
    controller.simulated.reset_meter(zero)
    return replay(workload.of(arrivals), controller, progress), controller


def _named(arrival: Arrival) -> Arrival:
    """A job without a name goes by the one in its file, in rules and in messages."""
    if arrival.request.name:
        return arrival
    return arrival.asking(replace(arrival.request, name=arrival.label or str(arrival.id)))


def _spread(
    injection: Injection, at: Millis, arrivals: list[Arrival], trial: Controller
) -> Injection:
    """A count of jobs is drawn from all those of the workload that are sure to start in time."""
    if not isinstance(injection, JobOutcome) or injection.count is None:
        return injection
    if injection.among or injection.nodes or injection.minutes or injection.percent is not None:
        return injection
    rule, among = rule_for(injection, trial), 0
    for arrival in arrivals:
        if arrival.at >= at and arrival.cancel_at is None and rule.is_about(arrival.request):
            with suppress(RefusedError):
                held = replace(arrival.request, hold=True, dependencies=(), batch=True)
                among += not trial.submit(held, arrival.work).demand.obstacle
    return replace(injection, among=among or None)
