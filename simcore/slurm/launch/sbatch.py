"""sbatch: hand a script to the queue."""

import posixpath
from itertools import zip_longest

from simcore.cluster.requests import JobRequest
from simcore.execution.executor import Executor, job_changed
from simcore.execution.records import BATCH_STEP
from simcore.shell.command import Outcome, Progress, Task, Wait
from simcore.shell.fs import Errno, FsError
from simcore.shell.kernel import Process
from simcore.shell.kernel.loader import search_path
from simcore.shell.options import Args
from simcore.shell.text import decode, encode
from simcore.slurm.errors import RejectedError
from simcore.slurm.launch import environment, submitting
from simcore.slurm.launch.directives import check_script, read_directives
from simcore.slurm.launch.filenames import real_folder
from simcore.slurm.launch.options import Options, apply, from_environment, layered
from simcore.slurm.launch.submissions import Submission
from simcore.slurm.launch.submitting import launch_command
from simcore.units import Millis

MAX_SCRIPT_BYTES = 4 << 20
# Without it, a job that submits itself would go round for ever while the clock stood still.
_LATENCY_IN_A_JOB: Millis = 10
_MANUAL = """\
sbatch copies SCRIPT, puts it in the queue and prints the id of the new job. When its turn \
comes, the script runs once, on the first node of the job, in the folder from which it was \
submitted. Its output goes to slurm-ID.out, or to the file that --output names. Missing folders \
are made.

Options can stand in the script, on lines that start with #SBATCH, before the first command. \
Variables are not expanded there. SBATCH_* variables override those lines, and the command line \
overrides both. Words after SCRIPT are the script's own arguments."""


class Submit(Task, tag="sbatch"):
    parts: list[tuple[JobRequest, Submission]]
    at: Millis

    def step(self, proc: Process) -> Progress:
        if proc.now < self.at:
            return Wait(until=self.at)
        try:
            job = submitting.submit(proc, self.parts)
        except RejectedError as error:
            return submitting.report(proc, error)
        if job is None:
            return 0
        options, job_id = self.parts[0][1].options, job.array_id or job.id
        cluster = proc.service(Executor).controller.spec.name if "clusters" in options else ""
        if "quiet" not in options and "parsable" in options:
            proc.print(f"{job_id};{cluster}" if cluster else job_id)
        elif "quiet" not in options:
            proc.print(f"Submitted batch job {job_id}" + (cluster and f" on cluster {cluster}"))
        return AwaitEnd(job_id) if "wait" in options else 0


class AwaitEnd(Task, tag="sbatch_wait"):
    job: int

    def step(self, proc: Process) -> Progress:
        executor = proc.service(Executor)
        controller = executor.controller
        if any(not job.finished or job.completing for job in controller.find(self.job)):
            return Wait(on=(job_changed(self.job),))
        statuses = [0]
        for job in controller.history(ids=[self.job]):
            scripts = [step for step in executor.steps(job.id) if step.id == BATCH_STEP]
            statuses += [1 if step.signal else step.exit_code for step in scripts[-1:]]
        return max(statuses)


def _find_script(proc: Process, name: str, folder: str) -> str:
    """Look in the job's folder, then on the PATH. A name that is not found stays as it is."""
    if name.startswith("."):
        return name
    if name and proc.files.find(path := posixpath.join(folder, name)):
        return submitting.absolute(proc, path)
    if name and "/" not in name:
        return next(search_path(proc.files, name, proc.env.get("PATH", "")), name)
    return name


def _read_script(proc: Process, operands: list[str], wrapped: str | None) -> bytes:
    if wrapped is not None:
        if operands:
            raise RejectedError("Script arguments not permitted with --wrap option")
        return encode(f"#!/bin/sh\n# This script was created by sbatch --wrap.\n\n{wrapped}\n")
    try:
        script = proc.read_all(operands[0] if operands else 0)
    except FsError as error:
        if error.errno is Errno.EISDIR:
            return b""
        raise RejectedError(f"Unable to open file {''.join(operands[:1])}") from None
    return script


def _environment(proc: Process, options: Options) -> dict[str, str]:
    export = options.get("export", "ALL")
    env = environment.exported(proc.env, export)
    if "export-file" in options:
        failure = RejectedError(f"Could not open user environment file {options['export-file']}")
        items = submitting.read_file(proc, options["export-file"], failure).split("\0")
        env = {name: value for name, _, value in (item.partition("=") for item in items) if name}
    if "export" in options:
        env["SLURM_EXPORT_ENV"] = export
    if "open-mode" in options:
        env["SLURM_OPEN_MODE"] = options["open-mode"][0].lower()
    return {name: value for name, value in env.items() if name not in environment.NOT_INHERITED}


@launch_command(
    "sbatch",
    "submit a batch script",
    usage="[OPTION]... [SCRIPT [ARGUMENT]...]",
    manual=_MANUAL,
)
def sbatch(proc: Process, typed: list[Args]) -> Outcome:
    for args in typed:
        apply({}, args.options)
    operands = typed[-1].operands
    operands[:1] = [_find_script(proc, name, typed[0].get("chdir") or "") for name in operands[:1]]
    wrapped = next((args["wrap"] for args in typed if "wrap" in args), None)
    script = _read_script(proc, operands, wrapped)
    if len(script) > MAX_SCRIPT_BYTES:
        failure = "Batch job submission failed: Pathname of a file, directory or other parameter"
        raise RejectedError(f"{failure} too long")
    text = decode(script)
    proc.charge(len(script) // 8)
    check_script(text)
    name = (
        "wrap" if wrapped is not None else posixpath.basename(operands[0]) if operands else "sbatch"
    )
    variables = from_environment("sbatch", proc.env)
    no_pbs = any(key == "ignore-pbs" for key, _ in (*variables, *typed[0].options))
    written = read_directives(text if wrapped is None else "", name, ignore_foreign=no_pbs)
    components = [
        layered(directives or {}, variables, args.options if args else [])
        for directives, args in zip_longest(written, typed)
    ]
    submitting.inherit(components)
    parts, folder = [], real_folder(proc.files, proc.cwd)
    for options in components:
        submitting.check_options(proc, options)
        base = JobRequest(
            proc.user,
            name=name,
            command="".join(operands[:1])[:1024],
            stdin=options.get("input", ""),
            stdout=options.get("output", ""),
            stderr=options.get("error", ""),
        )
        env = _environment(proc, options)
        env["SLURM_JOB_NAME"] = options.get("job-name", name)
        submission = Submission(
            "sbatch", proc.parent, folder, script, tuple(operands[1:]), env, proc.umask, options
        )
        parts.append((base, submission))
    return Submit(parts, proc.now + (_LATENCY_IN_A_JOB if proc.group else 0))
