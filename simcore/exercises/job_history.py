"""A student's jobs, steps and runs, as records for formulas.

What can no longer change is read only once, so that an old lab is nearly as quick as a new one.
"""

from itertools import takewhile
from threading import Lock
from typing import Any, Final, TypeAlias
from weakref import WeakKeyDictionary

from simcore.cluster import nodesets
from simcore.cluster.jobs import Job
from simcore.cluster.requests import UNLIMITED
from simcore.cluster.spec import ClusterSpec
from simcore.execution.records import StepRecord
from simcore.lab.lab import Lab
from simcore.programs.records import Run
from simcore.units import SECOND, Millis

Record: TypeAlias = dict[str, Any]

MAX_NODE_NAMES: Final = 256
MAX_HEADER: Final = 2048
# A record that was read before costs this share of a new one: formulas still go through it.
_KNOWN_COST: Final = 0.05
# Memory is bounded by keeping only the longer histories, and of those the latest to be read.
_FEWEST_KEPT, _MOST_KEPT, _LABS_KEPT = 50, 10_000, 24


class TooSlowError(Exception):
    """The caller asked for a quick grade, and this one takes long."""


class _History:
    def __init__(self, spec: ClusterSpec) -> None:
        self.spec = spec
        self.jobs: dict[int, Record] = {}
        self.steps: dict[int, list[Record]] = {}
        self.runs: dict[int, Record] = {}  # those that have ended
        self.ended: dict[int, int] = {}  # the jobs that have, with their restarts
        # Only these jobs, and those from `next_id` on, can differ from their records.
        self.live: set[int] = set()
        self.next_id = 0


_histories: Final[WeakKeyDictionary[Lab, _History]] = WeakKeyDictionary()
_lock: Final = Lock()


def read_history(reader: "RecordReader") -> dict[str, list[Record]]:
    lab = reader.lab
    with _lock:
        history = _histories.pop(lab, None)
    if history is None or history.spec is not reader.controller.spec:
        history = _History(reader.controller.spec)
    try:
        runs = _read_runs(reader, history)
        _read_jobs(reader, history, runs)
    finally:
        # Also when the budget ran out, so that the next reading gets further.
        if _FEWEST_KEPT <= len(history.jobs) + len(history.runs) <= _MOST_KEPT:
            with _lock:
                _histories[lab] = history
                for other in list(_histories)[:-_LABS_KEPT]:
                    del _histories[other]
    steps = [step for of_job in history.steps.values() for step in of_job]
    reader.spend(_KNOWN_COST * (len(history.jobs) + len(steps) + len(runs)))
    return {"jobs": list(history.jobs.values()), "steps": steps, "runs": runs}


def _read_runs(reader: "RecordReader", history: _History) -> list[Record]:
    records = []
    for run in reader.lab.world.programs.runs():
        if (record := history.runs.get(run.id)) is None:
            reader.spend(1)
            record = reader.run(run)
            if run.end is not None:
                history.runs[run.id] = record
        records.append(record)
    return records


def _read_jobs(reader: "RecordReader", history: _History, runs: list[Record]) -> None:
    controller, executor = reader.controller, reader.lab.world.executor
    programs: dict[int, dict[str, None]] = {}
    for run in runs:
        programs.setdefault(run["job"], {})[run["program"]] = None
    ids = {*history.live, *range(history.next_id, controller.next_id)} if history.next_id else None
    lives: dict[int, list[Job]] = {}
    for job in controller.history(ids, users=[reader.lab.session.user], duplicates=True):
        lives.setdefault(job.id, []).append(job)
    for job_id, life in lives.items():
        job = life[-1]
        has_ended = job.finished and not job.completing and job_id not in executor.allocations
        if has_ended and history.ended.get(job_id) == job.restarts:
            continue
        steps = executor.steps(job_id)
        reader.spend(len(life) + len(steps))
        history.jobs[job_id] = reader.job(life, steps, list(programs.get(job_id, ())))
        history.steps[job_id] = [reader.step(step) for step in steps]
        if has_ended:
            history.ended[job_id] = job.restarts
    history.live, history.next_id = lives.keys() & controller.jobs.keys(), controller.next_id


def _header(script: bytes) -> str:
    """The comments before a script's first command, which hold its options."""
    lines = script[:MAX_HEADER].decode(errors="replace").splitlines()
    return "\n".join(takewhile(lambda line: line.lstrip()[:1] in ("", "#"), lines))


class RecordReader:
    """Raises TooSlowError once it has read more than `budget` records."""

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
        start = job.start if job.nodes else None
        after = origin.dependencies if origin else ()
        tres = self.controller.tres(job, requested=start is None)
        return {
            "id": job.id,
            "name": job.name,
            "state": job.state.value,
            "exit_code": job.exit_code,
            "preset": (job.array_id or job.id) <= self.lab.session.preset_jobs,
            "tool": origin.tool if origin else "sbatch",
            "folder": origin.folder if origin else "",
            "header": _header(origin.script) if origin else "",
            "programs": programs,
            "partition": job.partition,
            "account": job.account,
            "qos": job.qos,
            "submit": self.time(life[0].submit),
            "start": self.time(start),
            "end": self.time(job.end) if job.finished else None,
            "elapsed": job.elapsed(self.lab.now) / SECOND,
            "node_time": sum(j.node_count * j.elapsed(self.lab.now) for j in life) / SECOND,
            "limit": None if job.limit >= UNLIMITED else job.limit / SECOND,
            "nodes": tres.get("node", 0),
            "min_nodes": (fewest := request.resources.min_nodes),
            "max_nodes": request.resources.max_nodes or fewest,
            "hosts": self.names(job.nodes),
            "cpus": tres.get("cpu", 0),
            "tasks": request.resources.tasks or job.demand.tasks or tres.get("node", 0),
            "memory": tres.get("mem", 0),
            "gpus": tres.get("gres/gpu", 0),
            "billing": tres.get("billing", 0),
            "cpu_time": sum(step.cpu_time for step in steps) / SECOND,
            "peak_memory": max((step.max_rss_kb for step in steps), default=0) / 1024,
            "cancelled_by_student": job.cancelled_by == self.lab.session.user,
            "restarts": job.restarts,
            "earlier_states": [run.state.value for run in life[:-1]],
            "reservation": request.reservation,
            "open_mode": origin.open_mode if origin else "",
            "submission": job.array_id or job.het_id or job.id,
            "array_task": job.array_task,
            "throttle": request.array.throttle if request.array else None,
            "after": [{"type": d.kind.value, "job": d.job} for d in after],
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
