"""sbcast: copy a file to every node of a job."""

from simcore.shell.fs import Errno, Files, FsError
from simcore.shell.options import Option
from simcore.slurm.errors import BAD_OPTION, RejectedError
from simcore.slurm.launch.slurmstepd import errno_number
from simcore.slurm.launch.submitting import absolute
from simcore.slurm.views.view import View, slurm_command

_HINT = 'Try "sbcast --help" for more information'
_NO_EFFECT = "accepted; it has no effect here"
_INERT = ("-C --compress[=TYPE]", "-F --fanout=N", "-s --size=SIZE", "-t --timeout=SECONDS")
_FUEL_FOR_A_NODE = 100


def _hosts(view: View, job_id: str | None) -> list[str]:
    if not job_id:
        raise RejectedError(
            "Need a job id to run this command.  Run from within a Slurm job or use the --jobid "
            "option."
        )
    for job in view.jobs_named(job_id):
        if job.user == view.proc.user and view.executor.allocation(job):
            return view.controller.nodes.names_of(job.nodes)
    problem = f"Slurm job {job_id} lookup error: Invalid job id specified"
    raise RejectedError(problem, status=BAD_OPTION)


@slurm_command(
    "sbcast",
    "copy a file to every node of a job",
    usage="[OPTION]... SOURCE DESTINATION",
    options=[
        Option("-f --force", "replace a file that is already there"),
        Option("-j --jobid=ID", "the job, if not the one that you are in", "job"),
        Option("-p --preserve", "keep the file's modification time"),
        *(Option(spec, _NO_EFFECT) for spec in _INERT),
    ],
    operands="path",
    manual="Each node has a /tmp of its own. sbcast puts a copy of SOURCE in all of them, as in: "
    "sbcast input.dat /tmp/input.dat",
)
def sbcast(view: View) -> int:
    proc, args = view.proc, view.args
    if len(args.operands) != 2:
        count = len(args.operands)
        raise RejectedError(before=f"Need two file names, have {count} names", after=_HINT)
    hosts = _hosts(view, args.get("jobid") or proc.env.get("SLURM_JOB_ID"))
    source, target = args.operands[0], absolute(proc, args.operands[1])
    try:
        content, original = proc.files.extents(source), proc.files.stat(source)
    except FsError as error:
        raise RejectedError(f"Can't open `{source}`: {error}", status=BAD_OPTION) from None
    status = 0
    for host in hosts:
        proc.charge(_FUEL_FOR_A_NODE + original.length // 1000)
        files = Files(proc.kernel.fs, proc.user, host, "/", proc.umask)
        try:
            if "force" not in args and files.find(target):
                raise FsError(Errno.EEXIST)
            if original.program:
                files.install(target, original.program, original.mode)
            else:
                files.write(target, content, mode=original.mode)
            if "preserve" in args:
                files.set_mtime(target, original.mtime)
        except FsError as error:
            proc.error(f"error: REQUEST_FILE_BCAST({host}): {error}")
            status = errno_number(error)
    return status
