"""The job completion log, as Slurm's jobcomp/filetxt writes it."""

from simcore.cluster.jobs import Job
from simcore.cluster.requests import UNLIMITED
from simcore.engine.controller import Controller
from simcore.slurm.text.times import iso_date
from simcore.slurm.text.tres import tres_text
from simcore.units import MINUTE


def completion_line(
    controller: Controller, job: Job, uid: int, derived_exit: tuple[int, int] = (0, 0)
) -> str:
    """The line of a run that has ended, with its newline."""
    request = job.request
    fields: dict[str, object] = {
        "JobId": job.id,
        "UserId": f"{job.user}({uid})",
        "GroupId": f"{job.user}({uid})",
        "Name": job.name,
        "JobState": job.state,
        "Partition": job.partition,
        "TimeLimit": "UNLIMITED" if job.limit >= UNLIMITED else -(-job.limit // MINUTE),
        "StartTime": iso_date(job.start),
        "EndTime": iso_date(job.end),
        "NodeList": controller.nodes.hostlist(job.nodes) if job.nodes else "(null)",
        "NodeCnt": job.node_count,
        "ProcCnt": job.cpus,
        "WorkDir": request.work_dir or "unknown",
        "ReservationName": request.reservation,
        "Tres": tres_text(controller.tres(job, requested=not job.nodes)),
        "Account": job.account,
        "QOS": job.qos,
        "WcKey": request.wckey,
        "Cluster": controller.spec.name,
        "SubmitTime": iso_date(job.submit),
        "EligibleTime": "unknown" if job.eligible is None else iso_date(job.eligible),
    }
    if job.array_task is not None:
        fields |= {"ArrayJobId": job.array_id, "ArrayTaskId": job.array_task}
    if job.het_id:
        fields |= {"HetJobId": job.het_id, "HetJobOffset": job.het_offset}
    fields["DerivedExitCode"] = "{}:{}".format(*derived_exit)
    fields["ExitCode"] = f"{job.exit_code}:{job.exit_signal}"
    return "".join(f"{key}={value} " for key, value in fields.items()).replace("\n", " ") + "\n"
