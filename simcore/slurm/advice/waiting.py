"""Puts the scheduler's reason for keeping a job waiting into sentences."""

from collections.abc import Iterator, Sequence
from typing import Final

from simcore.advice import Explanation
from simcore.cluster.jobs import Job
from simcore.cluster.requests import DependencyKind
from simcore.cluster.states import JobState, Reason
from simcore.engine import answers
from simcore.engine.controller import Controller
from simcore.slurm.advice.suggestions import suggest
from simcore.slurm.text.ids import job_label
from simcore.slurm.text.times import iso_date, short_duration
from simcore.units import Millis

_NAMED_JOBS: Final = 6
_AWAITED: Final = {
    DependencyKind.AFTER: "has started",
    DependencyKind.AFTER_ANY: "has ended",
    DependencyKind.AFTER_OK: "has ended successfully",
    DependencyKind.AFTER_NOT_OK: "has failed",
    DependencyKind.AFTER_CORRESPONDING: "has finished the task with the same index",
}
_PLAIN: Final[dict[str, str]] = {
    Reason.HELD_BY_USER: "It is held. `scontrol release {id}` lets it go.",
    Reason.REQUEUED_HELD: "It was requeued and held. `scontrol release {id}` lets it go.",
    Reason.HELD_BY_ADMIN: "An administrator has held it, and only they can release it.",
    Reason.LAUNCH_FAILED_HELD: "It could not be launched, so it was requeued and held.",
    Reason.BEGIN_TIME: "It may not begin before {begin}.",
    Reason.ARRAY_TASK_LIMIT: "The array already runs as many tasks as its %N allows.",
    Reason.PARTITION_TIME_LIMIT: "It will never start: it asks for {limit}, and the partition "
    "{partition} allows {max_time}.",
    Reason.PARTITION_NODE_LIMIT: "It will never start: the partition {partition} does not allow "
    "a job of {nodes} nodes.",
    Reason.PARTITION_CONFIG: "It will never start: it asks for more than the partition "
    "{partition} has.",
    Reason.ACCOUNT_NOT_ALLOWED: "It will never start: the partition {partition} is closed to "
    "its account.",
    Reason.QOS_NOT_ALLOWED: "It will never start: the partition {partition} is closed to its QOS.",
    Reason.RESERVATION_DELETED: "Its reservation has ended, so it is held. `scontrol release {id}` "
    "lets it run elsewhere.",
    Reason.PARTITION_DOWN: "The partition {partition} is down, and starts no jobs.",
    Reason.PARTITION_INACTIVE: "The partition {partition} is inactive, and starts no jobs.",
    Reason.BAD_CONSTRAINTS: "It will never start: no set of nodes meets its constraints.",
    Reason.LICENSES: "The licences that it needs are in use.",
}


def explain(controller: Controller, job: Job, user: str) -> Explanation:
    if job.state is not JobState.PENDING:
        label = job_label(controller, job)
        sentence = f"Job {label} is not waiting: its state is {job.shown_state.value}."
        if job.configuring:
            sentence = f"Job {label} has its nodes, and waits for them to be ready."
        elif job.state is JobState.SUSPENDED:
            return _suspended(controller, job)
        elif job.active and job.leaving:
            sentence = (
                f"Job {label} has been preempted by a more important job. "
                f"Its grace time ends at {_when(job.due)}."
            )
        return Explanation(job.id, controller.reason(job), [sentence], [], None, [])
    found = controller.explain(job)
    blockers = [*found.dependencies, *found.would_delay, *found.running, *found.ahead]
    start = found.planned.start if found.planned else None
    free_to_go = not (job.held or job.dependencies or found.reason == Reason.BEGIN_TIME)
    helps = job.user == user and free_to_go and start != controller.now
    return Explanation(
        job.id,
        found.reason,
        [*_causes(controller, job, found), *_outlook(controller, found)],
        list(dict.fromkeys(blockers)),
        start,
        suggest(controller, job) if helps else [],
    )


def _suspended(controller: Controller, job: Job) -> Explanation:
    used = short_duration(job.elapsed(controller.now))
    sentences = [f"Job {job_label(controller, job)} is suspended, and its clock stands at {used}."]
    others = controller.explain(job).running if job.yielding else ()
    if others:
        sentences.append(f"It goes on when its CPUs are free of {_jobs(controller, others)}.")
    elif not job.yielding:
        sentences.append(f"`scontrol resume {job.id}` lets it go on.")
    return Explanation(job.id, controller.reason(job), sentences, list(others), None, [])


def _causes(controller: Controller, job: Job, found: answers.Explanation) -> Iterator[str]:
    if job.restarts and not job.request.cron:
        runs = [run for run in controller.history([job.id], duplicates=True) if run.id == job.id]
        if runs[1:] and (last := runs[-2]).state is JobState.PREEMPTED:
            yield f"It was preempted at {_when(last.end or 0)}, and will start from the beginning."
    if found.reason in _PLAIN:
        partition = controller.partitions.get(job.demand.partition)
        yield _PLAIN[found.reason].format(
            id=job.id,
            begin=_when(job.begin or job.request.begin or 0),
            limit=short_duration(job.limit),
            max_time=short_duration(partition.max_time if partition else None),
            partition=job.partition,
            nodes=job.demand.nodes,
        )
    for dependency in job.dependencies[:_NAMED_JOBS]:
        if dependency.kind is DependencyKind.SINGLETON:
            yield f"It waits until your other jobs called {job.name} have ended."
        else:
            awaited = f"It waits until job {dependency.job} {_AWAITED[dependency.kind]}"
            yield awaited + (", which can no longer happen." if dependency.failed else ".")
    if found.reason == Reason.DEPENDENCY_NEVER:
        yield f"It will stay queued until you cancel it: `scancel {job.id}`."
    if breach := found.breach:
        used = f", of which {breach.used} is taken" if breach.used else ""
        limit = f"{breach.owner} allows {breach.allowed} ({breach.resource}){used}"
        yield f"A limit holds it: {limit}, and this job needs {breach.wanted}."
    if found.unavailable:
        yield f"It needs {controller.nodes.hostlist(found.unavailable)}, which is out of service."
    if reservation := controller.reservations.get(found.reservation):
        period = f"from {_when(reservation.start)} to {_when(reservation.end)}"
        own = reservation.name == job.request.reservation
        effect = "it can run only then" if own else "its time limit would reach into that"
        yield f"The reservation {reservation.name} keeps nodes {period}, and {effect}."
    if found.would_delay:
        yield (
            f"There is room for it now, but in {short_duration(job.limit)} it could delay "
            f"{_jobs(controller, found.would_delay)}, to which those nodes are promised."
        )
    if found.running and job.queued:
        yield f"It needs what is now held by {_jobs(controller, found.running)}."
    if found.preempted:
        yield f"It waits for the grace time of the preempted {_jobs(controller, found.preempted)}."
    if found.ahead:
        yield f"Ahead of it on the same nodes: {_jobs(controller, found.ahead)}."


def _outlook(controller: Controller, found: answers.Explanation) -> Iterator[str]:
    if planned := found.planned:
        nodes, wait = controller.nodes.hostlist(planned.nodes), planned.start - controller.now
        if wait <= 0:
            yield f"Nothing holds it: the scheduler's next pass will start it on {nodes}."
        else:
            yield (
                f"If every job runs to its limit it will start at {_when(planned.start)} on "
                f"{nodes}, {short_duration(wait)} from now. Jobs that end early bring that forward."
            )
    elif found.reason in (Reason.PRIORITY, Reason.RESOURCES):
        yield "The scheduler has not planned that far ahead yet, so it has no start time."


def _when(moment: Millis) -> str:
    return iso_date(moment).replace("T", " ")


def _jobs(controller: Controller, ids: Sequence[int]) -> str:
    labels = [
        job_label(controller, job) for each in ids[:_NAMED_JOBS] if (job := controller.job(each))
    ]
    if len(ids) > len(labels):
        labels.append(f"{len(ids) - len(labels)} more")
    if len(labels) == 1:
        return f"job {labels[0]}"
    return f"jobs {', '.join(labels[:-1])} and {labels[-1]}"
