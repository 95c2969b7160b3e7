"""Compares what a finished job asked for with what it used, and names the likely mistake."""

from collections.abc import Iterator

from simcore.advice import Diagnosis, Usage
from simcore.cluster.jobs import Job
from simcore.cluster.states import JobState, Reason
from simcore.execution.executor import Executor
from simcore.programs.records import Run
from simcore.slurm.launch.submissions import Submission
from simcore.slurm.text.times import short_duration
from simcore.units import MINUTE

_EXIT_CODES = {
    126: "a file that it tried to run is not executable: see `chmod +x`",
    127: "a command was not found: check its spelling, its path and any `module load`",
}


def diagnose(
    executor: Executor, job: Job, submission: Submission | None, runs: list[Run]
) -> Diagnosis:
    if not job.nodes:
        return Diagnosis(job.id, job.state.value, [], "It ended before it had started.")
    usage = {each.resource: each for each in _usage(executor, job, runs)}
    hints = (
        *_failures(submission, job, runs),
        *_waste(job, runs, {k: u.share for k, u in usage.items()}),
    )
    verdict = next(iter(hints), "Nothing went wrong, and it asked for about what it used.")
    return Diagnosis(job.id, job.state.value, list(usage.values()), verdict)


def _usage(executor: Executor, job: Job, runs: list[Run]) -> Iterator[Usage]:
    steps = [step for step in executor.steps(job.id) if step.restart == job.restarts]
    held, elapsed = executor.controller.tres(job), job.elapsed(executor.kernel.now)
    yield Usage("time", short_duration(job.limit), short_duration(elapsed), elapsed / job.limit)
    busy = sum(step.cpu_time for step in steps) / elapsed if elapsed else 0
    yield Usage("cpus", str(job.cpus), f"{busy:.1f}", busy / job.cpus)
    if memory := held.get("mem"):
        peak = max((step.total_rss_kb for step in steps), default=0) / 1024
        yield Usage("memory", _size(memory), _size(peak), peak / memory)
    if gpus := held.get("gres/gpu"):
        used = min(gpus, max((run.gpus * run.copies for run in runs), default=0))
        yield Usage("gpus", str(gpus), str(used), used / gpus)


def _size(megabytes: float) -> str:
    return f"{megabytes / 1024:.1f} GB" if megabytes >= 1024 else f"{megabytes:.0f} MB"


def _failures(submission: Submission | None, job: Job, runs: list[Run]) -> Iterator[str]:
    if job.state is JobState.TIMEOUT:
        written = submission.options.get("time", "") if submission else ""
        stopped = f"It was stopped at its time limit of {short_duration(job.limit)}"
        if written.count(":") == 1 and "-" not in written:
            yield f"{stopped}: Slurm reads {written} as minutes and seconds. Write {written}:00."
        yield f"{stopped}. Ask for more with --time."
    if job.state is JobState.OUT_OF_MEMORY or any(r.result == "out_of_memory" for r in runs):
        yield "It was killed for using more memory than it had asked for. Ask for more with --mem."
    if job.state in (JobState.NODE_FAIL, JobState.BOOT_FAIL):
        yield "One of its nodes failed, through no fault of yours. --requeue would start it again."
    if job.state is JobState.CANCELLED:
        mine = job.cancelled_by == job.user
        yield "You cancelled it." if mine else "It was cancelled, but not by you."
    if job.noted_reason == Reason.LAUNCH_FAILURE or job.exit_signal == 53:
        yield "Its output file could not be opened. The folder must exist before sbatch is run."
    if failed := next((run for run in runs if run.result == "failed"), None):
        hidden = ", though a later line hid that from Slurm" * (job.state is JobState.COMPLETED)
        yield f"{failed.program} failed with status {failed.status}{hidden}. Its output says why."
    if job.state is JobState.FAILED:
        cause = _EXIT_CODES.get(job.exit_code, "its output should say why")
        yield f"It ended with status {job.exit_code or 128 + job.exit_signal}: {cause}."


def _waste(job: Job, runs: list[Run], shares: dict[str, float | None]) -> Iterator[str]:
    def under(resource: str, share: float) -> bool:
        return (used := shares.get(resource)) is not None and used < share

    runs = [run for run in runs if run.cpu_time]
    if copied := next((run for run in runs if run.copies > 1), None):
        yield (
            f"{copied.copies} separate copies of {copied.program} each did all of the work. "
            "Tasks (-n) suit MPI programs; threads need one task with -c."
        )
    if crowded := next((run for run in runs if run.threads * run.ranks > run.cpus), None):
        yield (
            f"{crowded.program} ran {crowded.threads * crowded.ranks} threads or ranks on "
            f"{crowded.cpus} CPUs, so they had to take turns."
        )
    if under("gpus", 1):
        yield "It held GPUs that it did not use. Ask only for as many as the program can drive."
    if runs and job.cpus > 1 and under("cpus", 0.5):
        yield "Most of its CPUs sat idle. Was the program told to use them, or started with srun?"
    if job.limit > 10 * MINUTE and under("time", 0.3):
        yield "It needed far less time than it asked for. A closer limit often starts sooner."
    asked = job.request.resources
    if runs and (asked.memory_per_node or asked.memory_per_cpu) and under("memory", 0.3):
        yield "It used far less memory than it asked for, which kept that from other jobs."
