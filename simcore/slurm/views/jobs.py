"""What the commands say of a job, each fact worked out in one place."""

import posixpath
from collections.abc import Sequence
from copy import copy

from simcore.cluster import hostlists, nodesets
from simcore.cluster.allocations import Host
from simcore.cluster.conf.keys import gres_text
from simcore.cluster.conf.values import parse_duration
from simcore.cluster.jobs import Job
from simcore.cluster.requests import UNLIMITED, Dependency, DependencyKind
from simcore.cluster.states import JobState, Reason
from simcore.execution.records import BATCH_STEP, StepRecord
from simcore.shell.signals import describe_signal
from simcore.slurm.launch.filenames import default_output, output_paths
from simcore.slurm.launch.per_task import tres_binding, tres_per_task
from simcore.slurm.launch.requests import unfit_nodes
from simcore.slurm.launch.values import parse_licenses
from simcore.slurm.text.ids import (
    TASK_TEXT_LENGTH,
    id_text,
    ranges_text,
    task_ranges,
    waiting_text,
)
from simcore.slurm.text.sharing import oversubscribe
from simcore.slurm.views import estimates
from simcore.slurm.views.view import NULL, View
from simcore.units import DAY, MINUTE, Millis

_LAST_TASK = 1 << 32


def shown_state(view: View, job: Job) -> str:
    if job.held is Reason.RESERVATION_DELETED and not job.finished:
        return "RESV_DEL_HOLD"
    allocation = view.executor.allocations.get(job.id)
    paused = allocation and allocation.paused and job.state is JobState.RUNNING
    return "STOPPED" if paused else job.shown_state.value


def _dependency_text(dependency: Dependency, view: View) -> str:
    state = "(failed)" if dependency.failed else "(unfulfilled)"
    if dependency.kind is DependencyKind.SINGLETON:
        return f"singleton{state}"
    task = "_*" if dependency.job in view.controller.arrays else ""
    if dependency.task is not None:
        task = f"_{dependency.task}"
    delay = f"+{dependency.delay // MINUTE}" if dependency.delay else ""
    return f"{dependency.kind}:{dependency.job}{task}{delay}{state}"


class JobRow:
    """A job on one line. `waiting` and `task` narrow an array's record to some of its tasks."""

    __slots__ = ("job", "partition", "reasons", "task", "view", "waiting")

    def __init__(self, view: View, job: Job) -> None:
        self.view = view
        self.job = job
        self.partition = job.partition
        self.task, self.waiting = job.array_task, job.array_waiting
        self.reasons = ""

    def for_task(self, task: int) -> "JobRow":
        row = copy(self)
        row.task, row.waiting = task, ()
        return row

    def in_partition(self, name: str) -> "JobRow":
        row = copy(self)
        row.partition = name
        return row

    @property
    def pending(self) -> bool:
        return self.job.state is JobState.PENDING and not self.job.completing

    def id(self) -> str:
        return id_text(self.job, f"[{self.tasks()}]" if self.waiting else self.task)

    def id_order(self) -> tuple[int, int]:
        job = self.job
        if job.array_id:
            return job.array_id, _LAST_TASK if self.task is None else self.task
        return job.het_id or job.id, job.het_offset

    def throttle(self) -> int:
        array = self.view.controller.arrays.get(self.job.array_id)
        return array.throttle if array else 0

    def tasks(self) -> str:
        """The array indices that it stands for, cut short as SLURM_BITSTR_LEN says."""
        if not self.waiting:
            return "N/A" if self.task is None else str(self.task)
        wanted = self.view.proc.env.get("SLURM_BITSTR_LEN", "")[:6]
        length = int(wanted) if wanted.isascii() and wanted.isdecimal() else TASK_TEXT_LENGTH
        if nodesets.subtract(self.waiting, self.job.array_waiting):  # squeue has added some
            return task_ranges(self.waiting, length)
        return waiting_text(self.view.controller, self.job, self.waiting, length)

    def het_ids(self) -> str:
        return task_ranges((self.job.het_id, self.job.het_id + self.job.het_size))

    def priority(self) -> int:
        return self.view.controller.priority(self.job)

    def reason(self) -> str:
        reason = self.reasons or self.view.controller.reason(self.job)
        if reason == Reason.LAUNCH_FAILURE:
            signal = self.job.exit_signal
            return f"RaisedSignal:{signal}({describe_signal(signal)})"
        if reason == Reason.NODES_UNAVAILABLE:
            nodes = self.view.hostlist(self.view.controller.unavailable_nodes(self.job))
            cause = f"UnavailableNodes:{nodes}" if nodes else "May be reserved for other job"
            return f"{reason}, {cause}"
        if reason == Reason.RESERVATION_DELETED:
            return f"Reservation {self.job.request.reservation} was deleted"
        if reason == Reason.QOS_NOT_ALLOWED:
            return f"Job's QOS not permitted to use this partition ({self._qos_rule()})"
        return Reason.PARTITION_CONFIG.value if reason == Reason.ACCOUNT_NOT_ALLOWED else reason

    def _qos_rule(self) -> str:
        qos, part = self.job.qos, self.view.controller.partitions[self.job.demand.partition]
        if part.allow_qos:
            return f"{part.name} allows {','.join(part.allow_qos)} not {qos}"
        return f"{part.name} denies {','.join(part.deny_qos)} including {qos}"

    def oversubscribe(self) -> str:
        return oversubscribe(self.job, self.view.controller.partitions)

    def features(self) -> str:
        """What it preferred, if it got such nodes, and otherwise its constraint."""
        job, asked = self.job, self.job.request.resources
        preferred = job.demand.alternatives[0] if asked.prefer and job.demand.alternatives else ()
        got_them = job.nodes and not nodesets.subtract(job.nodes, preferred)
        return asked.prefer if got_them else asked.constraint

    def nodelist(self) -> str:
        return self.view.hostlist(self.job.nodes)

    def first_node(self) -> str:
        return self.view.controller.nodes.names[self.job.nodes[0]] if self.job.nodes else ""

    def node_count(self) -> int:
        return self.job.node_count or estimates.nodes(self.view.controller, self.job)

    def cpus(self) -> int:
        job, asked = self.job, self.job.request.resources
        if (
            job.cpus
            or not asked.min_cpus_per_node
            or asked.tasks_per_node
            or self.option("mincpus")
        ):
            return job.cpus or estimates.cpus(job)
        # Unlike --mincpus, an update of MinCPUsNode raises the count.
        return job.demand.cpus

    def task_count(self) -> int:
        job = self.job
        if job.nodes and job.demand.tasks_per_node:
            return job.node_count * job.demand.tasks_per_node
        return job.demand.tasks or job.node_count or estimates.tasks(job)

    def state(self) -> str:
        return shown_state(self.view, self.job)

    def min_cpus(self) -> int:
        demand, asked = self.job.demand, self.job.request.resources
        return max(demand.min_cpus_per_node, demand.cpus_per_task * (asked.tasks_per_node or 1))

    def min_memory(self) -> tuple[int, str]:
        """The megabytes asked for, and whether for each `CPU`, each `Node` or each GPU (`TRES`)."""
        demand = self.job.demand
        if demand.memory_per_cpu is not None:
            return demand.memory_per_cpu, "CPU"
        if demand.memory_per_gpu:
            return demand.memory_per_gpu, "TRES"
        return demand.memory_per_node or 0, "Node"

    def tres(self) -> dict[str, int]:
        if not self.job.nodes:
            return self.requested_tres()
        held = self.view.controller.tres(self.job)
        # Slurm works out no billing for the components of a heterogeneous job.
        return {name: n for name, n in held.items() if name != "billing" or not self.job.het_id}

    def requested_tres(self) -> dict[str, int]:
        return estimates.tres(self.view.controller, self.job)

    def limit(self) -> Millis | None:
        return None if self.job.limit >= UNLIMITED else self.job.limit

    def has_partitions_limit(self) -> bool:
        """With no limit of its own and no default, it gets MaxTime only when it starts."""
        job = self.job
        partition = self.view.controller.partitions.get(job.demand.partition)
        return not (job.nodes or job.request.time_limit or (partition and partition.default_time))

    def elapsed(self) -> Millis:
        return self.job.elapsed(self.view.now)

    def time_left(self) -> Millis | None:
        return None if self.limit() is None else self.job.limit - self.elapsed()

    def eligible(self) -> Millis | None:
        """When it could first start, or will be able to."""
        job = self.job
        return job.begin if job.eligible is None and not job.dependencies else job.eligible

    def accrual(self) -> Millis | None:
        """When it began to gain priority with age."""
        job, eligible = self.job, self.job.eligible
        if job.start == job.submit and not (job.request.batch and job.nodes):
            return None
        return eligible if eligible is not None and eligible <= self.view.now else None

    def start(self) -> Millis | None:
        """When it started, or is expected to."""
        job = self.job
        if job.start is not None:
            return job.start
        if planned := self.view.controller.expected(job):
            return max(planned.start, self.view.now)
        return job.begin if job.begin is not None and job.begin > self.view.now else None

    def end(self) -> Millis | None:
        """When it ended, or else when its limit runs out: never how long it will really run."""
        if self.job.finished:
            return self.job.end
        start = self.start()
        if start is None:
            return None
        return min(start + (self.limit() or 365 * DAY) + self.job.paused, self.job.grace_end)

    def last_evaluation(self) -> Millis:
        job = self.job
        return job.start or (self.view.now if job.queued else job.submit)

    def planned_nodes(self) -> str:
        planned = self.view.controller.expected(self.job) if self.pending else None
        return self.view.hostlist(planned.nodes) if planned else ""

    def dependency(self) -> str:
        joint = "?" if self.job.request.any_dependency else ","
        return joint.join(_dependency_text(item, self.view) for item in self.job.dependencies)

    def licenses(self) -> str:
        """As they were typed, unless they have been changed since."""
        typed = self.option("licenses")
        same = typed and parse_licenses(typed) == self.job.request.licenses
        return typed if same else self._counted_licenses()

    def _counted_licenses(self) -> str:
        return ",".join(f"{name}:{count}" for name, count in self.job.request.licenses)

    def held_licenses(self) -> str:
        return self._counted_licenses() if self.job.nodes and not self.job.finished else ""

    def requeues(self) -> bool:
        wish = self.job.request.requeue
        return self.view.spec.settings.requeue if wish is None else wish

    def shape(self) -> str:
        """The sockets, cores and threads that it asked of each node."""
        sockets, cores = self.option("sockets-per-node"), self.option("cores-per-socket")
        threads = self.job.request.resources.threads_per_core
        cores = cores or "1" * (self.option("hint") == "memory_bound")
        return f"{sockets or '*'}:{cores or '*'}:{threads or '*'}"

    def option(self, name: str) -> str:
        """An option of the submission, as it was spelled."""
        submission = self.view.submissions.of(self.job)
        return submission.options.get(name, "") if submission else ""

    def extra(self) -> str:
        return self.job.request.extra or self.option("extra")

    def boot_delay(self) -> Millis:
        return parse_duration(self.option("delay-boot") or "0") or 0

    def unfit_nodes(self) -> list[str]:
        submission = self.view.submissions.of(self.job)
        return unfit_nodes(submission.options, self.view.spec) if submission else []

    def excluded(self) -> str:
        """The nodes that its user excluded, without those that have the wrong shape."""
        text = self.job.request.resources.exclude
        return text and text.removesuffix(",".join(self.unfit_nodes())).rstrip(",")

    def session(self) -> int:
        submission = self.view.submissions.of(self.job)
        return submission.session if submission else 0

    def submit_host(self) -> str:
        return self.job.request.submit_host or self.view.spec.login_node

    def work_dir(self) -> str:
        return self.job.request.work_dir or f"/home/{self.job.user}"

    def paths(self) -> tuple[str, str, str]:
        return output_paths(self.job, self.first_node() or NULL)

    def patterns(self) -> tuple[str, str, str]:
        """The names of a script's input, output and error files, before they are filled in."""
        request = self.job.request
        if not request.batch:
            return "", "", ""
        stdin, stdout, stderr = (
            name and posixpath.join(self.work_dir(), name)
            for name in (request.stdin, request.stdout, request.stderr)
        )
        return stdin or "/dev/null", stdout or default_output(self.job), stderr

    def stream(self, fd: int) -> str:
        pattern = self.patterns()[fd]
        return self.paths()[fd] if pattern and "expand-patterns" in self.view.args else pattern

    def gres_requests(self) -> dict[str, str]:
        """What it asked of generic resources, under the names that scontrol shows."""
        asked = self.job.request.resources
        requests: dict[str, list[tuple[str, str, int | None]]] = {
            "CpusPerTres": [("gpu", "", asked.cpus_per_gpu)],
            "MemPerTres": [("gpu", "", asked.memory_per_gpu)],
            "TresPerJob": [(g.name, g.type, g.count) for g in (asked.gpus,) if g],
            "TresPerNode": [(g.name, g.type, g.count) for g in asked.gres],
        }
        submission = self.view.submissions.of(self.job)
        if not submission and not any(n for items in requests.values() for *_, n in items):
            return {}
        texts = {
            label: ",".join(
                "gres/" + ":".join(filter(None, (name, kind, str(count))))
                for name, kind, count in items
                if count
            )
            for label, items in requests.items()
        }
        # Slurm repeats a request such as --gres=gpu without adding its count, and one for none.
        for label, spelled in (
            ("TresPerNode", f"gres/{self.option('gres')}"),
            ("TresPerNode", f"gres/gpu:{self.option('gpus-per-node')}"),
            ("TresPerJob", f"gres/gpu:{self.option('gpus')}"),
        ):
            same = texts[label] in (f"{spelled}:1", spelled.replace("=", ":"))
            if same or (not texts[label] and spelled.endswith(":0")):
                texts[label] = spelled
        if submission:
            if per_socket := self.option("gpus-per-socket"):
                texts.update(TresPerNode="", TresPerSocket=f"gres/gpu:{per_socket}")
            texts["TresBind"] = tres_binding(submission.options)
            texts["TresFreq"] = self.option("gpu-freq") and f"gpu:{self.option('gpu-freq')}"
            texts["TresPerTask"] = tres_per_task(submission.options)
        return {label: text for label, text in sorted(texts.items()) if text}

    def steps(self) -> list[StepRecord]:
        """Those of this run of the job."""
        job = self.job
        if not job.driven or not job.nodes:
            return []
        return [step for step in self.view.executor.steps(job.id) if step.restart == job.restarts]

    def exit(self) -> tuple[int, int]:
        """The code and signal. Unlike sacct, these tell how a stopped script died."""
        job = self.job
        stopped = job.state in (JobState.TIMEOUT, JobState.CANCELLED, JobState.PREEMPTED)
        scripts = (step for step in (self.steps() if stopped else ()) if step.id == BATCH_STEP)
        return next(((s.exit_code, s.signal) for s in scripts), (job.exit_code, job.exit_signal))

    def running_steps(self) -> list[StepRecord]:
        return [step for step in self.steps() if step.end is None]


def worst_exit(steps: Sequence[StepRecord]) -> tuple[int, int]:
    """The derived exit code and signal: the highest of any srun."""
    return max(((s.exit_code, s.signal) for s in steps if s.id != BATCH_STEP), default=(0, 0))


def step_nodelist(step: StepRecord) -> str:
    return hostlists.compress(sorted(step.nodes, key=hostlists.sort_key))


def step_tres(row: JobRow, step: StepRecord) -> dict[str, int]:
    memory = sum(step.memory_mb)
    if not memory:
        hosts = row.view.controller.layout(row.job)
        memory = sum(host.memory for host in hosts if host.name in step.nodes)
    tres = {"cpu": sum(step.cpus), "mem": memory, "node": len(step.nodes)}
    return tres | {"gres/gpu": sum(map(len, step.gpus))}


def step_layout(step: StepRecord) -> str:
    if step.id < 0:
        return "Unknown"
    if step.distribution == "arbitrary":
        return "arbitrary task distribution"
    return step.distribution.capitalize()


def held_gres(host: Host) -> str:
    indexes = f"(IDX:{ranges_text(host.gpu_ids)})"
    return ",".join(gres_text([each]) + indexes * (each.name == "gpu") for each in host.gres)
