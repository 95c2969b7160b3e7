"""The jobs, nodes and reservations of a lab, as its scheduler knows them."""

from simcore.cluster import nodesets
from simcore.cluster.jobs import Job
from simcore.cluster.requests import UNLIMITED
from simcore.engine.controller import Controller
from simcore.lab.insight.replies import JobView, Layout, NodeRun, ReservationView, Stretch
from simcore.lab.lab import Lab

_MOST_STRETCHES = 10


def layout(controller: Controller) -> Layout:
    partitions = controller.nodes.partitions.items()
    spans = {name: list(nodesets.ranges(nodes)) for name, nodes in partitions}
    return Layout(controller.nodes.names, spans)


def job_view(lab: Lab, job: Job) -> JobView:
    controller = lab.world.controller
    planned = controller.expected(job)
    start, nodes = (planned.start, planned.nodes) if planned else (job.start, job.nodes)
    if not nodes:
        start = None
    limit = None if job.limit >= UNLIMITED else job.limit
    due = None if start is None or limit is None else start + limit
    if job.active and (due or job.leaving):
        due = None if job.in_pause else job.due
    cpus = job.cpus or job.demand.size
    return JobView(
        id=job.id,
        label=lab.world.front_end.label(job),
        name=job.name,
        user=job.user,
        own=job.user == lab.session.user,
        state=job.shown_state.value,
        reason=controller.reason(job),
        partition=job.partition,
        nodes=job.node_count or job.demand.nodes,
        cpus=cpus,
        time_limit=limit,
        submit=job.submit,
        start=start,
        end=job.end if job.finished else due,
        spans=list(nodesets.ranges(nodes)),
        share=min(1.0, cpus / controller.nodes.cpus(nodes)) if nodes else 1.0,
        depends_on=[(each.kind.value, each.job) for each in job.request.dependencies if each.job],
        past=_past(controller, job) if job.restarts or job.pauses else [],
        resumed=job.pauses[-1] if job.pauses and not job.in_pause else None,
        in_pause=job.in_pause,
    )


def _past(controller: Controller, job: Job) -> list[Stretch]:
    """List the job's earlier runs, and the present one up to its last suspension."""
    runs = controller.history([job.id], duplicates=True) if job.restarts else [job]
    ends = [(run, run.end) for run in runs if run.id == job.id and run.restarts < job.restarts]
    ends += [(job, job.pauses[-1])] if job.pauses else []
    return [
        Stretch(start, stop, list(nodesets.ranges(run.nodes)))
        for run, end in ends[-_MOST_STRETCHES:]
        for start, stop in run.spells(run.start or 0, end or 0)
    ][-_MOST_STRETCHES:]


def reservations(controller: Controller) -> list[ReservationView]:
    return [
        ReservationView(
            each.name,
            each.start,
            each.end,
            list(nodesets.ranges(controller.nodes.parse(each.nodes))),
        )
        for each in controller.reservations.values()
    ]


def node_runs(lab: Lab) -> list[NodeRun]:
    runs = []
    for group, status, nodes in lab.world.controller.node_statuses():
        gpus = sum(gres.count for gres in group.gres if gres.name == "gpu")
        busy = sum(
            n for gres, n in zip(group.gres, status.gres, strict=False) if gres.name == "gpu"
        )
        sizes = group.cpus, status.cpus, group.memory, status.memory, gpus, busy
        state, reason = (
            lab.world.front_end.node_state(group, status, nodes),
            status.condition.reason,
        )
        runs += [NodeRun(span, state, reason, *sizes) for span in nodesets.ranges(nodes)]
    return sorted(runs, key=lambda run: run.span)
