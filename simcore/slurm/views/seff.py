"""seff: how much of what a job asked for it used."""

from simcore.cluster.states import JobState
from simcore.execution.records import StepRecord
from simcore.shell.options import Option
from simcore.slurm.text.ids import parse_job_id
from simcore.slurm.text.times import long_duration
from simcore.slurm.views.jobs import JobRow, step_tres
from simcore.slurm.views.usage import Record
from simcore.slurm.views.view import View, failure, slurm_command
from simcore.units import SECOND


def _size(kilobytes: float) -> str:
    if not kilobytes:
        return "0.00 MB"
    power = max(p for p in range(5) if p == 0 or kilobytes >= 1024**p)
    return f"{kilobytes / 1024**power:.2f} {'KMGTP'[power]}B"


def _percent(part: float, whole: float) -> str:
    return f"{100 * part / whole if whole else 0:.2f}%"


@slurm_command(
    "seff",
    "show how efficiently a job used its CPUs and memory",
    usage="[-h] JOB[.STEP]",
    manual="CPU efficiency is the CPU time used, out of the cores held times the time they were\n"
    "held. Memory efficiency is the peak of the largest step, out of the memory held.\n"
    "Only steps that have ended count, so wait for the job to end.",
    operands="job",
    options=[Option("-h --help", "show this help"), Option("-d")],
)
def seff(view: View) -> int:
    if len(view.args.operands) != 1:
        raise failure("Usage: seff [Options] <Jobid>")
    try:
        job_id = parse_job_id(view.args.operands[0])
    except ValueError:
        raise failure("Job not found.", 2) from None
    jobs = [
        job
        for job in view.controller.history(ids={job_id.job})
        if (job_id.has_task(job.array_task) if job_id.tasks else job.id == job_id.job)
    ]
    if not jobs:
        raise failure("Job not found.", 2)
    row = JobRow(view, jobs[0])
    step = next((step for step in row.steps() if step.label == job_id.step), None)
    if job_id.step and not step:
        raise failure("Job not found.", 2)
    view.proc.print("\n".join(_report(row, step)))
    return 0


def _report(row: JobRow, step: StepRecord | None) -> list[str]:
    """The report on the whole job, or on its `step`."""
    job, steps = (
        row.job,
        [each for each in ([step] if step else row.steps()) if each.end is not None],
    )
    tres = step_tres(row, step) if step else row.tres()
    cpus, nodes = (tres["cpu"], tres["node"]) if step else (row.cpus(), row.node_count())
    elapsed = Record(row, steps, step).elapsed() if step else row.elapsed()
    state, code = (step.state, step.exit_code) if step else (job.state, job.exit_code)
    ended = step.end is not None if step else job.finished
    lines = [f"Job ID: {job.id}" + (f".{step.label}" if step else "")]
    if job.array_id:
        lines.append(f"Array Job ID: {row.id()}")
    lines += [f"Cluster: {row.view.spec.name}", f"User/Group: {job.user}/{job.user}"]
    lines.append(f"State: {state}" + f" (exit code {code})" * ended)
    lines += ["Cores: 1"] if cpus == 1 else [f"Nodes: {nodes}", f"Cores per node: {cpus / nodes:g}"]
    if job.state is JobState.PENDING:
        return [*lines, "Efficiency not available for jobs in the PENDING state."]
    if not job.driven:
        return [*lines, "Efficiency not available: the simulator runs no programs in this job."]

    used = round(sum(step.cpu_time for step in steps) / SECOND) * SECOND
    held = elapsed // SECOND * SECOND * cpus
    largest = max(steps, key=lambda step: step.total_rss_kb, default=None)
    peak, several = (largest.total_rss_kb, sum(largest.tasks) > 1) if largest else (0, True)
    memory = tres.get("mem", 0) * 1024
    each, unit = (cpus, "core") if row.min_memory()[1] == "CPU" else (nodes, "node")
    lines += [
        f"CPU Utilized: {long_duration(used)}",
        f"CPU Efficiency: {_percent(used, held)} of {long_duration(held)} core-walltime",
        f"Job Wall-clock time: {long_duration(elapsed)}",
        f"Memory Utilized: {_size(peak)}" + " (estimated maximum)" * several,
        f"Memory Efficiency: {_percent(peak, memory)} of {_size(memory)}"
        + f" ({_size(memory / each)}/{unit})" * several,
    ]
    if not ended:
        lines.append("WARNING: Efficiency statistics may be misleading for RUNNING jobs.")
    return lines
