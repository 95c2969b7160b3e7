"""The messages that --mail-type asks for. Slurm's have a subject and no body."""

from simcore.cluster import nodesets
from simcore.cluster.events import Change
from simcore.cluster.jobs import Job
from simcore.cluster.states import JobState
from simcore.engine.controller import Controller
from simcore.slurm.text.times import long_duration
from simcore.units import Millis

_WARNINGS = (50, 80, 90)


def warning_times(job: Job) -> list[tuple[Millis, int]]:
    """When a running job has used each percentage of its limit that its user asked about."""
    wanted = [p for p in _WARNINGS if f"TIME_LIMIT_{p}" in job.request.mail_types]
    return [((job.start or 0) + job.limit * percent // 100, percent) for percent in wanted]


def _subject(job: Job, news: str) -> str:
    if job.array_id:
        task = f"{job.array_id}_{job.array_task} ({job.id})"
        return f"Slurm Array Task Job_id={task} Name={job.name} {news}"
    return f"Slurm Job_id={job.id} Name={job.name} {news}"


def warning_subject(job: Job, percent: int, now: Millis) -> str:
    return _subject(
        job, f"Reached {percent}% of time limit, Run time {long_duration(job.elapsed(now))}"
    )


def _ending(wanted: tuple[str, ...], failed: bool) -> str:
    return "Failed" if failed and "FAIL" in wanted else "Ended" if "END" in wanted else ""


def _array_subjects(controller: Controller, job: Job, change: Change, first: bool) -> list[str]:
    array, wanted = controller.arrays[job.array_id], job.request.mail_types
    summary = f"Slurm Array Summary Job_id={array.id}_* ({array.id}) Name={job.name}"
    if change is Change.STARTED:
        return [f"{summary} Began"] if first and "BEGIN" in wanted else []
    if change is not Change.ENDED or not first or not (word := _ending(wanted, array.failed > 0)):
        return []
    tasks = [task for task in controller.history(ids=[array.id]) if task.finished]
    states, codes = {task.state for task in tasks}, [task.exit_code for task in tasks]
    whole = len(states) == 1 and array.failed in (0, nodesets.count(array.tasks))
    outcome = states.pop().value if whole else "Mixed"
    return [f"{summary} {word}, {outcome}, ExitCode [{min(codes)}-{max(codes)}]"]


def subjects(controller: Controller, job: Job, change: Change, *, first: bool) -> list[str]:
    """`first` says that this is the news of a whole array: its first start, or its last end."""
    wanted = job.request.mail_types
    if job.array_id and "ARRAY_TASKS" not in wanted:
        return _array_subjects(controller, job, change, first)
    run_time = f"Run time {long_duration(job.elapsed(controller.now))}"
    news = []
    if change is Change.STARTED and "BEGIN" in wanted:
        news.append(f"Began, Queued time {long_duration(controller.now - job.submit)}")
    elif change is Change.REQUEUED and "REQUEUE" in wanted:
        news.append("Requeued")
    elif change is Change.ENDED:
        if job.state is JobState.TIMEOUT and "TIME_LIMIT" in wanted:
            news.append(f"Reached time limit, {run_time}")
        failed = job.state not in (JobState.COMPLETED, JobState.CANCELLED)
        if word := _ending(wanted, failed):
            news.append(f"{word}, {run_time}, {job.state.value}, ExitCode {job.exit_code}")
    return [_subject(job, item) for item in news]
