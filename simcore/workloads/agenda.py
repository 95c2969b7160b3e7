"""What the world outside will do to a cluster, and when: arrivals, injections and the cloud."""

from bisect import insort
from collections.abc import Sequence
from contextlib import suppress
from random import Random
from typing import Final

from msgspec import Struct, msgpack
from msgspec.structs import replace

from simcore.blobs import Blobs
from simcore.cluster import nodesets
from simcore.cluster.refusals import RefusedError
from simcore.cluster.requests import NEVER
from simcore.cluster.spec import ClusterSpec
from simcore.cluster.states import Reservation
from simcore.engine.controller import Controller
from simcore.errors import InputError
from simcore.units import MINUTE, SECOND, Millis, parse_span
from simcore.workloads.cloud import PoolState, open_pool
from simcore.workloads.elastic import ElasticPool
from simcore.workloads.faults import inject_fault
from simcore.workloads.injections import (
    Blocks,
    Burst,
    Cloud,
    Drain,
    Injection,
    JobOutcome,
    JobScript,
    NodeFailure,
    RandomFailures,
    Reclaim,
    Reserve,
    ResumeNodes,
    SteadyLoad,
)
from simcore.workloads.load import Booking, JobMaker, Load, LoadModel

MAX_LISTED: Final = 20_000
_PAGE: Final = 64
# A load model submits nothing while the controller has this many jobs.
_CROWDED: Final = 6000


class _Entry(Struct, tag_field="type"):
    at: Millis


class Arrivals(_Entry, tag="arrivals"):
    """Listed jobs in order of time. The later ones wait in blobs, a page in each."""

    bookings: list[Booking]
    pages: list[str] = []


class Stream(_Entry, tag="stream"):
    """A model's next arrival."""

    model: LoadModel
    until: Millis


class Injected(_Entry, tag="injected"):
    id: int
    injection: Injection


class AgendaState(Struct):
    seed: int
    draws: int = 0
    entries: list[Arrivals | Stream | Injected] = []
    pool: PoolState | None = None


class Applied(Struct, frozen=True):
    """An injection took effect on `nodes`, or failed for the reason in `error`."""

    id: int
    at: Millis
    injection: Injection
    nodes: str = ""
    error: str = ""


class Agenda:
    def __init__(
        self, controller: Controller, blobs: Blobs, state: AgendaState, most_jobs: int = MAX_LISTED
    ) -> None:
        """A burst that would leave more than `most_jobs` unfinished jobs is refused."""
        self._controller, self._blobs, self.state = controller, blobs, state
        self._most_jobs = most_jobs
        self._pool: ElasticPool | None = None

    @property
    def next_time(self) -> Millis | None:
        time = self.state.entries[0].at if self.state.entries else NEVER
        if self.state.pool:
            time = min(time, self.state.pool.due(self._controller))
        return None if time >= NEVER else time

    @property
    def next_injection(self) -> Millis | None:
        return next((e.at for e in self.state.entries if isinstance(e, Injected)), None)

    def add_load(self, load: Load, zero: Millis) -> None:
        """Raises InputError for a job or a model that the cluster could never take."""
        random = self._random()
        if sum(job.count for job in load.jobs) > MAX_LISTED:
            raise InputError(f"at most {MAX_LISTED:,} jobs can be listed")
        bookings = []
        for number, job in enumerate(load.jobs, 1):
            bookings += [job.booking(zero, random) for _ in range(job.count)]
            try:
                self._controller.forecast(job.booking(zero, Random(0)).request)
            except RefusedError as error:
                raise InputError(f"the cluster refuses listed job {number}: {error}") from None
        self.add_bookings(bookings)
        for model in load.models:
            JobMaker(self._controller, model.partition)
            start, until = zero - parse_span(model.warm_up), zero + parse_span(model.lasts)
            self._add(Stream(start, model, until))

    def add_bookings(self, bookings: list[Booking]) -> None:
        if bookings:
            bookings = sorted(bookings, key=lambda booking: booking.at)
            starts = range(_PAGE, len(bookings), _PAGE)
            pages = [self._blobs.put(msgpack.encode(bookings[n : n + _PAGE])) for n in starts]
            self._add(Arrivals(bookings[0].at, bookings[:_PAGE], pages))

    def open_cloud(self) -> None:
        """Give the cloud nodes that the cluster comes with their usual boot time and price."""
        if self._controller.nodes.cloud:
            self.state.pool = open_pool(self._controller, self.state.seed, Cloud(), None)

    def inject(self, id: int, injection: Injection, at: Millis) -> None:
        self._add(Injected(max(at, self._controller.now), id, injection))

    def run(self) -> list[Applied]:
        """Do what is due at the controller's time, but stop after a failure so that it is handled.

        Failures go first, as they do when they come from a fault trace.
        """
        applied, entries, now = [], self.state.entries, self._controller.now
        while entries and entries[0].at <= now:
            match entry := entries.pop(0):
                case Arrivals():
                    self._arrive(entry)
                case Stream():
                    self._continue(entry)
                case Injected(id=id, injection=injection):
                    try:
                        applied.append(Applied(id, now, injection, self._apply(id, injection)))
                    except InputError as error:
                        applied.append(Applied(id, now, injection, error=str(error)))
                    if _is_failure(entry):
                        return applied
        if (pool := self.state.pool) and pool.due(self._controller) <= now:
            self._elastic(pool).review()
        return applied

    def _elastic(self, state: PoolState) -> ElasticPool:
        if self._pool is None or self._pool.state is not state:
            self._pool = ElasticPool(self._controller, state)
        return self._pool

    def _add(self, entry: Arrivals | Stream | Injected) -> None:
        insort(self.state.entries, entry, key=lambda entry: (entry.at, not _is_failure(entry)))

    def _random(self) -> Random:
        self.state.draws += 1
        return Random(f"{self.state.seed}:load:{self.state.draws}")

    def _submit(self, booking: Booking) -> None:
        # A drained partition or a full queue turns other users away too.
        with suppress(RefusedError):
            self._controller.submit(booking.request, booking.work)

    def _arrive(self, entry: Arrivals) -> None:
        while entry.bookings and entry.bookings[0].at <= self._controller.now:
            self._submit(entry.bookings.pop(0))
            if not entry.bookings and entry.pages:
                page = self._blobs.get(entry.pages.pop(0))
                entry.bookings = msgpack.decode(page, type=list[Booking])
        if entry.bookings:
            entry.at = entry.bookings[0].at
            self._add(entry)

    def _continue(self, stream: Stream) -> None:
        model, random = stream.model, self._random()
        try:
            maker = JobMaker(self._controller, model.partition)
        except InputError:
            return  # an operator has removed the partition
        job, work = maker.draw(random, model.max_nodes or -(-maker.nodes // 4), model.max_minutes)
        if len(self._controller.jobs) < _CROWDED:
            self._submit(job.booking(stream.at, random))
        gap = work / (maker.nodes * model.percent / 100) * random.expovariate(1)
        stream.at += max(1, round(gap / SECOND)) * SECOND
        if stream.at < stream.until:
            self._add(stream)

    def _apply(self, id: int, injection: Injection) -> str:
        controller, now = self._controller, self._controller.now
        # With a generator of its own, an injection does the same after a reset.
        random = Random(f"{self.state.seed}:injection:{id}")
        match injection:
            case Burst():
                if controller.unfinished + injection.jobs > self._most_jobs:
                    raise InputError(f"the cluster would have more than {self._most_jobs:,} jobs")
                maker = JobMaker(controller, injection.partition)
                for _ in range(injection.jobs):
                    job, _ = maker.draw(random, injection.max_nodes, injection.max_minutes)
                    self._submit(job.booking(now, random))
            case SteadyLoad():
                model = LoadModel(
                    percent=injection.percent,
                    partition=injection.partition,
                    warm_up=0,
                    lasts=injection.minutes * 60,
                )
                self.add_load(Load(models=(model,)), now)
            case Reserve():
                start = now + injection.starts_in_minutes * MINUTE
                end, nodes = start + injection.minutes * MINUTE, injection.nodes or "ALL"
                flags = ("MAINT", "IGNORE_JOBS", "OVERLAP")
                name = f"maintenance_{abs(id)}"
                controller.reserve(Reservation(name, start, end, nodes, ("root",), (), flags))
                return injection.nodes
            case ResumeNodes():
                return self._resume(injection.nodes)
            case Blocks():
                settings = replace(controller.settings, block_sizes=tuple(sorted(injection.sizes)))
                controller.reconfigure(replace(controller.spec, settings=settings))
            case Cloud():
                self.state.pool = open_pool(controller, self.state.seed, injection, self.state.pool)
            case Reclaim():
                seed = self.state.seed
                self.state.pool = self.state.pool or open_pool(controller, seed, Cloud(), None)
                return self._elastic(self.state.pool).reclaim(injection)
            case NodeFailure() | RandomFailures() | JobOutcome() | JobScript() | Drain():
                return inject_fault(controller, self.state.seed, id, injection, random)
        return ""

    def _resume(self, hostlist: str) -> str:
        controller = self._controller
        out = controller.nodes_that(lambda each: each.down or each.drain)
        if nodes := nodesets.intersect(out, controller.nodes.parse(hostlist or "ALL")):
            controller.resume(nodes)
        return controller.nodes.hostlist(nodes) if nodes else ""


def _is_failure(entry: _Entry) -> bool:
    return isinstance(entry, Injected) and isinstance(entry.injection, NodeFailure)


def rehearse(
    spec: ClusterSpec, events: Sequence[tuple[Millis, Injection]]
) -> tuple[Controller, list[Applied]]:
    """Try timed injections on an empty cluster. Those that fail have their places as ids."""
    trial = Controller(spec)
    agenda = Agenda(trial, Blobs(), AgendaState(0))
    failed = []
    for place, (_, injection) in sorted(enumerate(events), key=lambda each: each[1][0]):
        brief = replace(injection, jobs=1) if isinstance(injection, Burst) else injection
        agenda.inject(place, brief, 0)
        failed += [applied for applied in agenda.run() if applied.error]
        trial.calendar.bookings.clear()  # in earnest they are spread over time
    return trial, failed
