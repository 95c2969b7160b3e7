"""A job, a step or a run, as a record for formulas."""

from itertools import takewhile
from typing import Any, Final, TypeAlias

from simcore.cluster import nodesets
from simcore.cluster.jobs import Job
from simcore.cluster.requests import UNLIMITED
from simcore.execution.records import StepRecord
from simcore.lab.lab import Lab
from simcore.programs.records import Run
from simcore.units import SECOND, Millis

Record: TypeAlias = dict[str, Any]

MAX_NODE_NAMES: Final = 256
MAX_HEADER: Final = 2048


class TooSlowError(Exception):
    """The caller asked for a quick grade, and this one takes long."""


def _header(script: bytes) -> str:
    """The comments before a script's first command, which hold its options."""
    lines = script[:MAX_HEADER].decode(errors="replace").splitlines()
    return "\n".join(takewhile(lambda line: line.lstrip()[:1] in ("", "#"), lines))


class RecordReader:
    """A reader raises TooSlowError once it has read more than `budget` records."""

    def __init__(self, lab: Lab, budget: float) -> None:
        self.lab, self.controller, self.budget = lab, lab.world.controller, budget

    def spend(self, records: float) -> None:
        self.budget -= records
        if self.budget < 0:
            raise TooSlowError

    def time(self, moment: Millis | None) -> float | None:
        return None if moment is None else (moment - self.lab.started_at) / SECOND

    def names(self, nodes: nodesets.NodeSet) -> list[str]:
        return self.controller.nodes.names_of(nodesets.first(nodes, MAX_NODE_NAMES))

    def job(self, life: list[Job], steps: list[StepRecord], programs: list[str]) -> Record:
        """`life` holds one record for each time that the job was queued or requeued."""
        job = life[-1]
        request, origin = job.request, self.lab.world.front_end.origin(job)
        after = origin.dependencies if origin else ()
        tres = self.controller.tres(job, requested=not job.nodes or job.start is None)
        return self._any_job(life) | {
            "exit_code": job.exit_code,
            "preset": (job.array_id or job.id) <= self.lab.session.preset_jobs,
            "tool": origin.tool if origin else "sbatch",
            "folder": origin.folder if origin else "",
            "header": _header(origin.script) if origin else "",
            "programs": programs,
            "submit": self.time(life[0].submit),
            "elapsed": job.elapsed(self.lab.now) / SECOND,
            "node_time": sum(j.node_count * j.elapsed(self.lab.now) for j in life) / SECOND,
            "nodes": tres.get("node", 0),
            "min_nodes": (fewest := request.resources.min_nodes),
            "max_nodes": request.resources.max_nodes or fewest,
            "cpus": tres.get("cpu", 0),
            "tasks": request.resources.tasks or job.demand.tasks or tres.get("node", 0),
            "memory": tres.get("mem", 0),
            "gpus": tres.get("gres/gpu", 0),
            "billing": tres.get("billing", 0),
            "cpu_time": sum(step.cpu_time for step in steps) / SECOND,
            "peak_memory": max((step.max_rss_kb for step in steps), default=0) / 1024,
            "open_mode": origin.open_mode if origin else "",
            "submission": job.array_id or job.het_id or job.id,
            "array_task": job.array_task,
            "throttle": request.array.throttle if request.array else None,
            "after": [{"type": d.kind.value, "job": d.job} for d in after],
        }

    def job_of_another(self, life: list[Job]) -> Record:
        job = life[-1]
        return self._any_job(life) | {
            "user": job.user,
            "submit": self.time(job.submit),
            "cpus": job.cpus or job.demand.size,
            "held": bool(job.held) and not job.finished,
        }

    def _any_job(self, life: list[Job]) -> Record:
        *earlier, job = life
        return {
            "id": job.id,
            "name": job.name,
            "state": job.state.value,
            "partition": job.partition,
            "account": job.account,
            "qos": job.qos,
            "start": self.time(job.start if job.nodes else None),
            "end": self.time(job.end) if job.finished else None,
            "limit": None if job.limit >= UNLIMITED else job.limit / SECOND,
            "hosts": self.names(job.nodes),
            "cancelled_by_student": job.cancelled_by == self.lab.session.user,
            "restarts": job.restarts,
            "earlier_states": [run.state.value for run in earlier],
            "reservation": job.request.reservation,
        }

    def step(self, step: StepRecord) -> Record:
        return {
            "job": step.job,
            "id": step.label,
            "name": step.name,
            "state": step.state,
            "exit_code": step.exit_code,
            "start": self.time(step.start),
            "end": self.time(step.end),
            "nodes": len(step.nodes),
            "tasks": sum(step.tasks),
            "cpus": sum(step.cpus),
            "cpu_time": step.cpu_time / SECOND,
            "peak_memory": step.max_rss_kb / 1024,
            "terminal": step.interactive,
        }

    def run(self, run: Run) -> Record:
        same = ("program", "version", "host", "result", "status", "job", "restart", "interactive")
        counts = ("nodes", "ranks", "threads", "copies", "cpus", "gpus", "gpu_type", "checkpoints")
        return {
            **{name: getattr(run, name) for name in (*same, *counts, "resumed_from")},
            "finished": run.result == "finished",
            "arguments": list(run.arguments),
            "options": dict(run.values),
            "start": self.time(run.start),
            "end": self.time(run.end),
            "elapsed": ((self.lab.now if run.end is None else run.end) - run.start) / SECOND,
            "cpu_time": run.cpu_time / SECOND,
            "peak_memory": run.peak_memory_mb,
            "inputs": list(run.inputs),
            "outputs": list(run.outputs),
            "digests": list(run.outputs.values()),
        }
