"""sstat: what running steps have used so far."""

from dataclasses import replace

from simcore.shell.options import Option
from simcore.slurm.errors import RejectedError
from simcore.slurm.launch.lookup import jobs_named
from simcore.slurm.text.ids import JobId
from simcore.slurm.text.tables import Field, name_list
from simcore.slurm.views.jobs import JobRow
from simcore.slurm.views.sacct import accounted_steps, named_steps
from simcore.slurm.views.sacct_fields import ACCOUNTING_FIELDS, nodelist
from simcore.slurm.views.usage import USAGE_FIELDS, Record
from simcore.slurm.views.view import View, named_columns, slurm_command

_DEFAULT = (
    "jobid,maxvmsize,maxvmsizenode,maxvmsizetask,avevmsize,maxrss,maxrssnode,maxrsstask,averss,"
    "maxpages,maxpagesnode,maxpagestask,avepages,mincpu,mincpunode,mincputask,avecpu,ntasks,"
    "avecpufreq,reqcpufreqmin,reqcpufreqmax,reqcpufreqgov,consumedenergy,maxdiskread,"
    "maxdiskreadnode,maxdiskreadtask,avediskread,maxdiskwrite,maxdiskwritenode,"
    "maxdiskwritetask,avediskwrite,"
) + ",".join(sorted(name for name in USAGE_FIELDS if name.startswith("tres")))


def _pids(record: Record) -> str:
    group = (record.job.id, record.step.id if record.step else 0)
    processes = record.view.proc.kernel.processes.values()
    return ",".join(str(process.pid) for process in processes if process.group[:2] == group)


_FIELDS: dict[str, Field[Record]] = dict(
    sorted(
        {
            **USAGE_FIELDS,
            "jobid": Field[Record]("JobID", lambda r: f"{r.job.id}{r.label}", -12),
            "nodelist": Field("Nodelist", nodelist, 20),
            "alloctres": ACCOUNTING_FIELDS["alloctres"],
            "sluid": ACCOUNTING_FIELDS["sluid"],
            **{
                key: replace(USAGE_FIELDS[key], width=12) for key in ("avediskread", "avediskwrite")
            },
            "ntasks": ACCOUNTING_FIELDS["ntasks"],
            "pids": Field("Pids", _pids, 20),
        }.items()
    )
)


@slurm_command(
    "sstat",
    "show what the steps of a running job have used so far",
    usage="[OPTION]... -j JOB[.STEP]",
    manual="Without a step it shows the job's first running srun. A script that runs its program\n"
    "directly has only the batch step: ask for JOB.batch, or add -a. For ended jobs use sacct.\n\n"
    "    sstat -a -j 1234 -o jobid,avecpu,maxrss",
    hint="",
    operands="job",
    shared="ruled",
    options=[
        Option("-a --allsteps", "every running step"),
        Option("-o --format --fields=FIELDS", "the columns: jobid,maxrss", tuple(_FIELDS)),
        Option("-h --help", "show this help"),
        Option("-e --helpformat", "list the fields"),
        Option("-j --jobs=IDS", "the jobs or steps", "job"),
        Option("--noconvert", "leave sizes in kilobytes"),
        Option("-i --pidformat", "show the processes of each step"),
    ],
)
def sstat(view: View) -> int:
    args = view.args
    if "helpformat" in args:
        view.proc.write(name_list((field.title for field in _FIELDS.values()), 19))
        return 0
    named = named_steps(",".join(args.all("jobs") or args.operands[:1]))
    layout = ",".join(["jobid,nodelist,pids"] * ("pidformat" in args) + args.all("format"))
    columns = named_columns(layout or _DEFAULT, _FIELDS)
    if not named:
        raise RejectedError("You didn't give me any jobs to stat.")
    complaints: list[str] = []
    view.print_ruled(columns, [r for job_id in named for r in _running(view, job_id, complaints)])
    for complaint in complaints:
        view.warn(complaint)
    return 0


def _running(view: View, job_id: JobId, complaints: list[str]) -> list[Record]:
    jobs = jobs_named(view.controller, job_id)
    job = next((job for job in jobs if job_id.tasks or job.id == job_id.job), None)
    if job is None or not view.may_see(job):
        complaints.append(f"couldn't get steps for JobId={job_id.job}")
        return []
    row = JobRow(view, job)
    steps = accounted_steps(row) if job.active else []
    records = [Record(row, steps, step) for step in steps if step.end is None]
    for record in records:
        record.measured = record.step
    if not records:
        complaints += [f"No steps running for JobId={job_id.job}"] * (not job.array_waiting)
    elif job_id.step:
        records = [record for record in records if record.label[1:] == job_id.step]
        if not records:
            complaints.append(f"StepId={job.id}.{job_id.step} not found running.")
    elif "allsteps" not in view.args:
        records = [record for record in records if record.label[1:].isdecimal()][:1]
    return records
