"""Compares what a finished job asked for with what it used, and names the likely mistake."""

import posixpath
from collections.abc import Iterator
from itertools import chain

from simcore.advice import Diagnosis, Usage
from simcore.cluster.jobs import Job
from simcore.cluster.states import JobState
from simcore.execution.executor import Executor
from simcore.execution.records import NO_OUTPUT_SIGNAL
from simcore.programs.records import Run
from simcore.shell.fs import Files
from simcore.shell.kernel.meters import ENDLESS_LOOP
from simcore.shell.signals import describe_signal
from simcore.shell.text import decode
from simcore.slurm.advice.output import first_error
from simcore.slurm.launch.directives import ignored_directives
from simcore.slurm.launch.filenames import output_paths
from simcore.slurm.launch.submissions import Submission
from simcore.slurm.text.times import short_duration
from simcore.units import MINUTE

_EXIT_CODES = {
    126: "a file that it tried to run is not executable: see `chmod +x`",
    127: "a command was not found: check its spelling, its path and any `module load`",
}
_ENDINGS = {
    JobState.NODE_FAIL: "One of its nodes failed, through no fault of yours. --requeue would "
    "start it again.",
    JobState.BOOT_FAIL: "One of its nodes did not start, through no fault of yours.",
    JobState.PREEMPTED: "Its nodes were taken back, or needed by a more important job.",
    JobState.DEADLINE: "It could not end by its --deadline.",
}
_IDLE_CPUS = {
    "serial": "{} is a serial program, so ask for one CPU and for the time that it needs.",
    "gpu": "{} computes on its GPU, so ask for fewer CPUs and for the time that it needs.",
    "threads": "{} runs threads on one node: ask with -c, and tell it how many to start.",
    "mpi": "{} is an MPI program: ask for tasks with -n, and start it with srun.",
}


def diagnose(
    executor: Executor, job: Job, submission: Submission | None, runs: list[Run]
) -> Diagnosis:
    review = _Review(executor, job, submission, runs)
    findings = review.findings() if job.nodes else review.before_start()
    verdict = next(findings, "Nothing went wrong, and it asked for about what it used.")
    return Diagnosis(job.id, job.state.value, list(review.usage.values()), verdict)


def _size(megabytes: float) -> str:
    return f"{megabytes / 1024:.1f} GB" if megabytes >= 1024 else f"{megabytes:.0f} MB"


class _Review:
    """Each generator gives the findings that apply, the most telling first."""

    def __init__(
        self, executor: Executor, job: Job, submission: Submission | None, runs: list[Run]
    ) -> None:
        self._controller, self._fs, self._job = executor.controller, executor.kernel.fs, job
        self._options = submission.options if submission else {}
        self._script = decode(submission.script) if submission else ""
        self._runs = [run for run in runs if run.restart == job.restarts]
        self._busy_runs = [run for run in self._runs if run.cpu_time]
        self._steps = [step for step in executor.steps(job.id) if step.restart == job.restarts]
        self.usage = {each.resource: each for each in self._usage()} if job.nodes else {}

    def findings(self) -> Iterator[str]:
        stuck = (run.fault_report for run in self._runs if run.deadlock)
        races = (run.race_report for run in self._runs if run.races)
        return chain(stuck, self._stopped(), self._failed(), races, self._misread(), self._wasted())

    def before_start(self) -> Iterator[str]:
        if any(dependency.failed for dependency in self._job.dependencies):
            yield "It ended before it had started, because its dependency could never be met."
        yield " ".join(["It ended before it had started.", *self._ended_from_outside()])

    def _usage(self) -> Iterator[Usage]:
        job = self._job
        held, elapsed = self._controller.tres(job), job.elapsed(self._controller.now)
        yield Usage("time", short_duration(job.limit), short_duration(elapsed), elapsed / job.limit)
        busy = sum(step.cpu_time for step in self._steps) / elapsed if elapsed else 0
        yield Usage("cpus", str(job.cpus), f"{busy:.1f}", busy / job.cpus)
        if memory := held.get("mem"):
            peak = max((step.total_rss_kb for step in self._steps), default=0) / 1024
            yield Usage("memory", _size(memory), _size(peak), peak / memory)
        if gpus := held.get("gres/gpu"):
            used = min(gpus, max((run.gpus * run.copies for run in self._runs), default=0))
            yield Usage("gpus", str(gpus), str(used), used / gpus)

    def _used_under(self, resource: str, share: float) -> bool:
        return any(u.resource == resource and (u.share or 0) < share for u in self.usage.values())

    def _stopped(self) -> Iterator[str]:
        job = self._job
        for limit in (step.limit for step in self._steps if step.limit):
            if limit == ENDLESS_LOOP:
                yield (
                    "Its script computed without a pause, so the simulator took it for an endless "
                    "loop and stopped it. More time will not help: check the loop's condition."
                )
            yield f"The simulator stopped it: {limit}. That limit is not Slurm's."
        if job.state is JobState.TIMEOUT:
            cause = next(chain(self._misread_time(), self._too_slow(), self._more_time()))
            yield f"It was stopped at its time limit of {short_duration(job.limit)}. {cause}"
        if job.state is JobState.OUT_OF_MEMORY or any(
            s.state == "OUT_OF_MEMORY" for s in self._steps
        ):
            cause = next(chain(self._ignored_lines(), self._copies(), self._more_memory()))
            yield f"It was killed for using more memory than it had asked for. {cause}"
        yield from self._ended_from_outside()
        for step in (step for step in self._steps if step.state == "TIMEOUT"):
            limit = short_duration(step.time_limit)
            yield f"Its step {step.label} was stopped at {limit}, the --time given to that srun."

    def _ended_from_outside(self) -> Iterator[str]:
        job = self._job
        if job.state in _ENDINGS:
            yield _ENDINGS[job.state]
        elif job.state is JobState.CANCELLED:
            mine = job.cancelled_by == job.user
            yield "You cancelled it." if mine else "It was cancelled, but not by you."

    def _misread_time(self) -> Iterator[str]:
        written = self._options.get("time", "")
        if written.count(":") == 1 and "-" not in written:
            yield f"Slurm reads {written} as minutes and seconds. For hours, write {written}:00."
        yield from self._ignored_lines()

    def _more_time(self) -> Iterator[str]:
        job = self._job
        partition = self._controller.partitions.get(job.partition)
        if self._busy_runs and all(run.result != "killed" for run in self._runs):
            yield "No program was running by then: see what the job was waiting for."
        if partition and partition.max_time and job.limit >= partition.max_time:
            yield (
                f"The partition {partition.name} allows no more: use another, or make the work "
                "faster, or split it."
            )
        default = "" if "time" in self._options else "That is the default. "
        yield f"{default}Ask for more with --time."

    def _more_memory(self) -> Iterator[str]:
        for step in self._steps:
            if step.state == "OUT_OF_MEMORY" and "--mem" in step.line:
                yield f"Its step {step.label} had only the memory given to that srun."
        option = next((key for key in self._options if key.startswith("mem-per-")), "mem")
        default = "" if option in self._options else "It had only the default. "
        yield f"{default}Ask for more with --{option}."

    def _too_slow(self) -> Iterator[str]:
        for run in self._busy_runs:
            if run.parallel == "gpu" and not run.gpus:
                remedy = "Ask for one with --gpus=1, in a partition that has them."
                if "gpus" in self.usage:
                    remedy = "The job held one, but its step or CUDA_VISIBLE_DEVICES hid it."
                yield f"{run.program} had no GPU, and is far slower on a CPU. {remedy}"
        yield from self._copies()
        for run in self._busy_runs:
            if (workers := run.threads * run.ranks) > run.cpus:
                cpus = f"{run.cpus} CPU{'s' * (run.cpus > 1)}"
                yield f"{run.program} ran {workers} threads or ranks on {cpus}, so they took turns."
        widest = max(self._busy_runs, key=lambda run: run.threads * run.ranks, default=None)
        if widest and widest.parallel in _IDLE_CPUS and self._used_under("cpus", 0.51):
            workers, cpus = widest.threads * widest.ranks, str(self._job.cpus)
            if workers < self._job.cpus:
                remedy = _IDLE_CPUS[widest.parallel].format(widest.program)
                yield f"Its program used {workers} of the job's {cpus} CPUs. {remedy}"

    def _copies(self) -> Iterator[str]:
        # Tasks that are given different arguments are meant to be separate.
        alike = len({run.arguments for run in self._busy_runs if run.copies > 1}) == 1
        for run in (run for run in self._busy_runs if alike and run.copies > 1):
            yield (
                f"{run.copies} separate copies of {run.program} each did all of the work. "
                "Tasks (-n) suit MPI programs; threads need one task with -c."
            )

    def _failed(self) -> Iterator[str]:
        job = self._job
        if job.exit_signal == NO_OUTPUT_SIGNAL:
            yield " ".join([self._unopened_file(), *self._unexpanded()][:2])
        hidden = " A later line hid that from Slurm." * (job.state is JobState.COMPLETED)
        for run in (run for run in self._runs if run.crash_report):
            yield f"{run.fault_report}{hidden}"
        for run in (run for run in self._runs if run.result == "failed"):
            said = f': "{run.error}".' if run.error else ". Its output says why."
            causes = [*self._unexpanded(), *self._ignored_lines()][:1]
            yield " ".join(
                [f"{run.program} failed with status {run.status}{said}{hidden}", *causes]
            )
        status = f"status {job.exit_code}"
        if job.exit_signal:
            status = f"signal {job.exit_signal} ({describe_signal(job.exit_signal)})"
        if error := self._error_in_output():
            start = f"It ended with {status}. " * (job.state is JobState.FAILED)
            yield " ".join([f"{start}{error}{hidden}", *self._unexpanded()][:2])
        if job.state is JobState.FAILED:
            cause = _EXIT_CODES.get(job.exit_code, "its output should say why")
            yield f"It ended with {status}: {cause}."
        for step in (step for step in self._steps if step.state == "FAILED"):
            yield f"Its step {step.label} ended with status {step.exit_code}.{hidden}"

    def _unopened_file(self) -> str:
        path, error = next((s.unopened for s in self._steps if s.unopened), ("", ""))
        if not path:
            return "Its output file could not be opened."
        if error.startswith("No such") and path != self._paths()[0]:
            missing = f"Slurm could not make the folder {posixpath.dirname(path)}"
            return f"Its output could not be written: {missing}. Choose one that you may write to."
        return f"Slurm could not open {path} for it: {error}."

    def _paths(self) -> tuple[str, str, str]:
        return output_paths(self._job, self._controller.nodes.names[self._job.nodes[0]])

    def _error_in_output(self) -> str:
        """The file must still be as this job left it, and hold no other job's lines."""
        job, path = self._job, self._paths()[2]
        files = Files(self._fs, job.user, self._controller.spec.login_node)
        inode = files.find(path) if job.request.batch else None
        appended = self._options.get("open-mode", "").lower().startswith("a")
        if inode and not appended and (job.start or 0) <= inode.mtime <= (job.end or 0):
            return first_error(files, inode)
        return ""

    def _misread(self) -> Iterator[str]:
        return chain(self._unexpanded(), self._ignored_lines())

    def _unexpanded(self) -> Iterator[str]:
        for key in ("chdir", "output", "error", "input", "job-name"):
            if "$" in (value := self._options.get(key, "")) or value.startswith("~"):
                yield (
                    f"Slurm took --{key}={value} as it stands: variables and ~ are not expanded "
                    "in #SBATCH lines."
                )

    def _ignored_lines(self) -> Iterator[str]:
        for mark in ignored_directives(self._script):
            yield f"Line {mark.line} of its script had no effect. {mark.message}"

    def _wasted(self) -> Iterator[str]:
        job, asked = self._job, self._job.request.resources
        yield from self._too_slow()
        if self._used_under("gpus", 1):
            yield "It held GPUs that it did not use. Ask only for as many as the program can drive."
        if self._busy_runs and job.cpus > 1 and self._used_under("cpus", 0.5):
            yield "Most of its CPU time was spent idle. Fewer CPUs would be used better."
        if job.limit > 10 * MINUTE and self._used_under("time", 0.3):
            yield "It needed far less time than it asked for. A closer limit often starts sooner."
        chose_memory = asked.memory_per_node or asked.memory_per_cpu
        if self._busy_runs and chose_memory and self._used_under("memory", 0.3):
            yield "It used far less memory than it asked for, which kept that from other jobs."
