"""The start of a run: what its launch gives it, and so how long it takes and how it will end."""

import math
import posixpath
from collections import Counter
from collections.abc import Sequence

from simcore.execution.records import BATCH_STEP, StepRecord
from simcore.programs.application import Application, Value
from simcore.programs.expressions import Names, amount, fill, value
from simcore.programs.hosts import ClusterHosts, gpu_of_type
from simcore.programs.records import Run
from simcore.programs.running import ActiveRun, Claim
from simcore.programs.service import Programs
from simcore.shell.command import CommandError
from simcore.shell.fs import FsError
from simcore.shell.kernel import Process
from simcore.units import SECOND

_MAX_INPUTS = 1000


class Pools:
    """The CPUs and memory that a process's job and step have on each node."""

    def __init__(self, programs: Programs, proc: Process) -> None:
        controller = programs.executor.controller
        running = programs.executor.running.step_of(proc.group)
        self.step: StepRecord | None = running.record if running else None
        machine = ClusterHosts(programs).machine(proc.host)
        self.cpus, self.memory = {proc.host: machine.cpus}, {proc.host: machine.memory_mb}
        job = controller.jobs.get(proc.group[0]) if proc.group else None
        hosts = controller.layout(job) if job else []
        if self.step or any(host.name == proc.host for host in hosts):
            tracked = controller.spec.settings.track_memory
            self.cpus = {host.name: host.cpus for host in hosts}
            self.memory = {host.name: host.memory for host in hosts if tracked and host.memory}
        self.step_cpus, self.step_memory = self.cpus, {}
        if self.step and self.step.id != BATCH_STEP:
            self.step_cpus = dict(zip(self.step.nodes, self.step.cpus, strict=True))
            self.step_memory = dict(zip(self.step.nodes, self.step.memory_mb, strict=True))

    def claims(self, wanted: dict[str, int]) -> list[Claim]:
        claims = [Claim(host, count, self.cpus[host]) for host, count in wanted.items()]
        if self.step and self.step.id != BATCH_STEP:
            claims += [
                Claim(f"{h}/{self.step.id}", n, self.step_cpus[h]) for h, n in wanted.items()
            ]
        return claims

    def memory_claims(self, hosts: list[str], each: int) -> list[Claim]:
        claims = []
        for host, ranks in Counter(hosts).items():
            if limit := self.memory.get(host):
                claims.append(Claim(f"{host}/memory", each * ranks, limit))
            if self.step and (limit := self.step_memory.get(host)):
                claims.append(Claim(f"{host}/memory/{self.step.id}", each * ranks, limit))
        return claims


def _pick_gpu(programs: Programs, proc: Process) -> int | None:
    """The first that the step has and CUDA_VISIBLE_DEVICES does not hide."""
    held = ClusterHosts(programs).share(proc.pid).gpus or ()
    if (visible := proc.env.get("CUDA_VISIBLE_DEVICES")) is None:
        return held[0] if held else None
    first = visible.partition(",")[0]
    index = int(first) if first.isdecimal() and len(first) < 4 else len(held) + 1000
    return index if index in held else held[index] if index < len(held) else None


def _read_inputs(
    programs: Programs, proc: Process, app: Application, names: Names
) -> tuple[str, ...]:
    paths = []
    for needed in app.inputs:
        items = value(needed.each, names) if needed.each else [None]
        if isinstance(items, list) and len(items) > _MAX_INPUTS:
            raise CommandError(f"this simulator reads at most {_MAX_INPUTS} files from one list")
        for item in items if isinstance(items, list) else [items]:
            path = fill(needed.path, {**names, "item": item})
            try:
                content = proc.files.extents(path).stored
            except FsError as error:
                raise CommandError(f"{path}: {error}") from None
            proc.charge(20 + len(content) // 256)
            maker = programs.maker_of(content) if needed.made_by else None
            if needed.made_by and (maker is None or maker.program != needed.made_by):
                raise CommandError(f"{path}: not a file written by {needed.made_by}")
            paths.append(posixpath.normpath(posixpath.join(proc.cwd, path)))
    return tuple(paths)


def _resumed_share(programs: Programs, proc: Process, app: Application, names: Names) -> float:
    if not app.checkpoint or not value(app.checkpoint.resume, names):
        return 0.0
    path = fill(app.checkpoint.path, names)
    if proc.files.find(path) is None:
        return 0.0
    maker = programs.maker_of(proc.files.extents(path).stored)
    if maker is None or maker.program != app.name:
        raise CommandError(f"{path}: not a checkpoint of {app.name}")
    return maker.share


def failure_key(app: Application, index: int, record: Run) -> str:
    return f"{app.name} {index} {sorted(record.values.items())}"


def _plan_failure(programs: Programs, run: ActiveRun, app: Application) -> None:
    for index, failure in sorted(enumerate(app.failures), key=lambda item: item[1].at):
        spent = failure_key(app, index, run.record) in programs.state.spent_failures
        if not spent and value(failure.when, run.names):
            run.failure, run.stop_at = index, math.ceil(max(run.first, failure.at * run.work))
            return


def plan(programs: Programs, ranks: Sequence[Process], key: str, record: Run) -> ActiveRun:
    """Fills in `record`. Raises CommandError or FormulaError if the run cannot start."""
    proc, app = ranks[0], programs.application(key)
    machines = ClusterHosts(programs)
    launch, hosts = Pools(programs, proc), [rank.host for rank in ranks]
    nodes = list(launch.step_cpus if app.parallel == "nodes" else dict.fromkeys(hosts))
    record.ranks, record.nodes = len(ranks), len(nodes)
    record.cpus = sum(launch.step_cpus[host] for host in nodes)
    gpu = _pick_gpu(programs, proc) if app.parallel == "gpu" else None
    if gpu is not None:
        record.gpus, record.gpu_type = 1, machines.gpu_types(proc.host)[gpu]
    names: dict[str, Value] = {
        **app.parameters, "ranks": record.ranks, "nodes": record.nodes, "cpus": record.cpus,
        "gpus": len(machines.share(proc.pid).gpus or ()), "gpu_type": "", "host": proc.host,
        "job": record.job or 0, **record.values,
    }  # fmt: skip
    if app.parallel == "gpu":
        names["gpus"] = record.gpus
        names["gpu_type"] = gpu_of_type(record.gpu_type).model if record.gpus else ""
    threaded = app.parallel in ("threads", "mpi")
    names["threads"] = record.threads = max(1, int(amount(app.threads, names))) if threaded else 1
    names["workers"] = record.nodes if app.parallel == "nodes" else record.ranks * record.threads
    wanted = {host: count * record.threads for host, count in Counter(hosts).items()}
    if app.parallel == "nodes":
        wanted = {host: launch.step_cpus[host] for host in nodes}
    record.inputs = _read_inputs(programs, proc, app, names)
    record.resumed_from = _resumed_share(programs, proc, app, names)
    seconds = amount(app.seconds, names)
    alone = amount(app.seconds, {**names, "workers": 1, "ranks": 1, "nodes": 1, "threads": 1})
    efficiency = min(1.0, alone / seconds / amount("workers", names)) if seconds else 1.0
    work, memory = round(seconds * SECOND), int(amount(app.memory_mb, names))
    run = ActiveRun(
        record, key, names, [rank.pid for rank in ranks], hosts, proc.group[2] if proc.group else 0,
        gpu, launch.claims(wanted), launch.memory_claims(hosts, memory), work, proc.now,
        sum(wanted.values()) * efficiency, memory, round(work * app.memory_ramp),
        lines=[0] * len(app.progress),
    )  # fmt: skip
    run.done = run.done_then = run.first = run.saved = record.resumed_from * work
    if programs.is_on_login_node(record):
        run.speed /= max(1.0, amount(app.login_slowdown, names))
    elif record.job is not None:
        run.speed /= programs.executor.controller.hardware.slowdown(record.job)
    if app.parallel == "gpu" and gpu is None:
        run.speed /= max(1.0, amount(app.cpu_slowdown, names))
    if gpu is not None:
        _take_gpu(programs, run, int(amount(app.gpu_memory_mb, names)))
    _plan_failure(programs, run, app)
    return run


def _take_gpu(programs: Programs, run: ActiveRun, needed_mb: int) -> None:
    assert run.gpu is not None
    card = ClusterHosts(programs).facts(run.record.host).gpus[run.gpu]
    if needed_mb > card.memory_mb - card.used_mb:
        raise CommandError(
            f"CUDA out of memory. Tried to allocate {needed_mb} MiB; the GPU ({card.model}) has "
            f"{card.memory_mb} MiB, of which {card.memory_mb - card.used_mb} MiB are free"
        )
    run.gpu_memory_mb = needed_mb
    run.claims.append(Claim(f"{run.record.host}/gpu{run.gpu}", 1, 1))
