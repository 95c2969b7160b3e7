"""The nearest requests that would start now, each tried on a copy of the scheduler."""

from collections.abc import Callable, Iterator
from typing import Any, Final

from msgspec.structs import replace

from simcore.advice import Suggestion
from simcore.cluster.jobs import Job
from simcore.cluster.refusals import RefusedError
from simcore.cluster.requests import UNLIMITED, JobRequest
from simcore.engine.controller import Controller
from simcore.slurm.text.sizes import memory_text
from simcore.slurm.text.times import short_duration
from simcore.units import DAY, MINUTE

# Each trial copies the queue, and a search takes some fifty of them.
MAX_JOBS: Final = 1000
_MEMORY_STEP: Final = 256


def suggest(controller: Controller, job: Job) -> list[Suggestion]:
    if len(controller.jobs) > MAX_JOBS or job.array_id or job.het_id:
        return []
    trials = _Trials(controller, job)
    found = [*trials.shorter(), *trials.smaller(), *trials.elsewhere()]
    return found or [*trials.smaller_and_shorter()]


class _Trials:
    def __init__(self, controller: Controller, job: Job) -> None:
        self.controller, self.job = controller, job
        self.request = replace(job.request, time_limit=job.limit, dependencies=())
        self.resources = job.request.resources

    def start_on(self, request: JobRequest) -> str:
        """The nodes on which it would start now, if it would."""
        try:
            forecast = self.controller.forecast(request, ignoring=self.job)
        except RefusedError:
            return ""
        starts = forecast.start == self.controller.now
        return self.controller.nodes.hostlist(forecast.nodes) if starts else ""

    def largest(self, below: int, ask: Callable[[int], JobRequest]) -> tuple[int, str] | None:
        """The largest amount under `below` that starts now, and where."""
        if below <= 1 or not (nodes := self.start_on(ask(1))):
            return None
        low, high = 1, below
        while high - low > 1:
            middle = (low + high) // 2
            if there := self.start_on(ask(middle)):
                low, nodes = middle, there
            else:
                high = middle
        return low, nodes

    def resized(self, **resources: Any) -> JobRequest:
        return replace(self.request, resources=replace(self.resources, **resources))

    def longest(self, request: JobRequest) -> tuple[str, str] | None:
        minutes = (366 * DAY if self.job.limit >= UNLIMITED else self.job.limit) // MINUTE
        found = self.largest(minutes, lambda n: replace(request, time_limit=n * MINUTE))
        return found and (short_duration(found[0] * MINUTE), found[1])

    def shorter(self) -> Iterator[Suggestion]:
        if found := self.longest(self.request):
            limit, nodes = found
            yield Suggestion(f"{limit} or less would fit the gap on {nodes}.", f"--time={limit}")

    def smaller(self) -> Iterator[Suggestion]:
        asked = self.resources
        counts = (
            ("nodes", "node", asked.min_nodes, lambda n: self.resized(min_nodes=n, max_nodes=None)),
            ("ntasks", "task", asked.tasks, lambda n: self.resized(tasks=n)),
            ("cpus-per-task", "CPU", asked.cpus_per_task, lambda n: self.resized(cpus_per_task=n)),
        )
        for option, noun, amount, ask in counts:
            if found := self.largest(amount or 1, ask):
                count, nodes = found
                text = f"{count} {noun}{'s' * (count > 1)} would start now, on {nodes}."
                yield Suggestion(text, f"--{option}={count}")
        steps = -(-(asked.memory_per_node or 0) // _MEMORY_STEP)
        if found := self.largest(steps, lambda n: self.resized(memory_per_node=n * _MEMORY_STEP)):
            memory = memory_text(found[0] * _MEMORY_STEP)
            yield Suggestion(f"{memory} of memory is free on {found[1]}.", f"--mem={memory}")

    def elsewhere(self) -> Iterator[Suggestion]:
        others = [p.name for p in self.controller.spec.partitions if p.name != self.job.partition]
        for name in others[:8]:
            if nodes := self.start_on(replace(self.request, partitions=(name,))):
                text = f"In the partition {name} it would start now, on {nodes}."
                yield Suggestion(text, f"--partition={name}")

    def smaller_and_shorter(self) -> Iterator[Suggestion]:
        def brief(nodes: int) -> JobRequest:
            return replace(self.resized(min_nodes=nodes, max_nodes=None), time_limit=MINUTE)

        widest = self.largest(self.resources.min_nodes or 1, brief)
        if widest and (found := self.longest(brief(widest[0]))):
            count, (limit, nodes) = widest[0], found
            text = f"{count} node{'s' * (count > 1)} for {limit} or less would fit on {nodes}."
            yield Suggestion(text, f"--nodes={count} --time={limit}")
