"""What sbatch, srun and salloc share on the way from their words to a submitted job."""

import posixpath
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

from msgspec.structs import replace

from simcore.cluster.jobs import Job
from simcore.cluster.refusals import Refusal, RefusedError
from simcore.cluster.requests import JobRequest
from simcore.cluster.states import Reason
from simcore.execution.executor import Executor
from simcore.scheduling.features import Constraint
from simcore.shell.command import Command, Outcome, declare
from simcore.shell.fs import FsError
from simcore.shell.kernel import MistakeMade, Process
from simcore.shell.options import Args
from simcore.shell.text import decode
from simcore.slurm import VERSION
from simcore.slurm.errors import BAD_OPTION, RejectedError, check_clusters, refusal_text, rejection
from simcore.slurm.launch import rules
from simcore.slurm.launch.customs import Customs
from simcore.slurm.launch.filenames import real_folder
from simcore.slurm.launch.option_table import Tool, parser_of
from simcore.slurm.launch.options import Options, check_together, number, parse_components
from simcore.slurm.launch.requests import build_request
from simcore.slurm.launch.submissions import Submission, Submissions
from simcore.slurm.launch.verbose import as_understood
from simcore.slurm.text.times import iso_date

_Run = Callable[[Process, list[Args]], Outcome]
_SUBMIT_FUEL = 150
FAILURES = {
    "sbatch": "Batch job submission failed",
    "srun": "Unable to allocate resources",
    "salloc": "Job submit/allocate failed",
}
_INHERITED_BY_COMPONENTS = (
    "account", "begin", "chdir", "comment", "deadline", "dependency", "error", "hold", "input",
    "job-name", "label", "nice", "no-kill", "open-mode", "output", "qos", "quiet", "reservation",
    "signal", "time", "time-min", "wckey", "export", "requeue", "no-requeue", "distribution",
    "exclude", "mcs-label", "mem",
)  # fmt: skip


def report(proc: Process, error: RejectedError) -> int:
    proc.warn(error.text(proc.name))
    proc.post(MistakeMade("rejected", f"{proc.name}: {str(error)[:150]}"))
    chosen = proc.env.get("SLURM_EXIT_ERROR", "")
    replaced = error.status == 1 and chosen.isdecimal() and len(chosen) < 4
    return int(chosen) if replaced else error.status


def launch_command(tool: Tool, summary: str, **details: Any) -> Callable[[_Run], _Run]:
    """Declare sbatch, srun or salloc, whose function gets the words of each component."""

    def register(run: _Run) -> _Run:
        def start(proc: Process, args: Args) -> Outcome:
            try:
                typed = parse_components(tool, args.operands)
                return 0 if _print_information(proc, tool, typed[0]) else run(proc, typed)
            except RejectedError as error:
                return report(proc, error)

        options = parser_of(tool).options
        declare(Command(tool, summary, start, options=options, raw=True, **details), run.__module__)
        return run

    return register


def _print_information(proc: Process, tool: Tool, args: Args) -> bool:
    """Print what --help, --version and the like ask for. False if none was given."""
    if "help" in args or "usage" in args:
        proc.write(proc.kernel.commands[tool].help_text())
    elif "version" in args:
        proc.print(VERSION)
    elif args.get("gres") in ("help", "list"):
        groups = proc.service(Executor).controller.spec.nodes
        names = dict.fromkeys(gres.name for group in groups for gres in group.gres)
        proc.write("Valid gres options are:\n" + "".join(f"{n}[[:type]:count]\n" for n in names))
    elif args.get("hint") == "help":
        proc.print("Hints: compute_bound, memory_bound, multithread, nomultithread")
    else:
        return False
    return True


def inform(proc: Process, options: Options, message: str) -> None:
    if "quiet" not in options:
        proc.warn(f"{proc.name}: {message}\n")


def absolute(proc: Process, path: str) -> str:
    return posixpath.join(real_folder(proc.files, proc.cwd), path)


def read_file(proc: Process, path: str, failure: RejectedError) -> str:
    try:
        return decode(proc.files.read(path))
    except FsError:
        raise failure from None


def inherit(components: list[Options]) -> None:
    """Some options of a heterogeneous job carry over from one component to the next."""
    for earlier, later in pairwise(components):
        for key in _INHERITED_BY_COMPONENTS:
            if key in earlier:
                later.setdefault(key, earlier[key])


def check_options(proc: Process, options: Options) -> None:
    """Check a component's options as a whole, and read the files that they name."""
    check_together(options)
    cluster = proc.service(Executor).controller.spec.name
    check_clusters(options.get("clusters", cluster).split(","), cluster)
    if "bbf" in options:
        read_file(proc, options["bbf"], RejectedError("Invalid --bbf specification"))
    if "nodefile" in options:
        options["nodelist"] = absolute(proc, options["nodefile"])
    if hostfile := "nodelist" not in options and proc.env.get("SLURM_HOSTFILE"):
        options.update(nodelist=absolute(proc, hostfile), distribution="arbitrary")
    for key in ("nodelist", "exclude"):
        if "/" in options.get(key, ""):
            failure = RejectedError(
                "slurm_allocate_resources error opening file "
                f"{options.get('nodefile', options[key])}, No such file or directory",
                "Invalid --nodefile node file",
                status=BAD_OPTION,
            )
            options[key] = ",".join(read_file(proc, options[key], failure).split())
    if hostfile and (number(options, "ntasks") or 0) > options["nodelist"].count(",") + 1:
        raise RejectedError(
            "Too few NodeNames in Slurm Hostfile", "Failure getting NodeNames from hostfile"
        )
    for key, spelled in (("core-spec", "-S"), ("thread-spec", "--thread-spec")):
        if key in options:
            reason = "not allowed by configuration (AllowSpecResourcesUsage = No)"
            proc.error(f"error: Ignoring {spelled} since it's {reason}")
    if "verbose" in options:
        rule = f"{'-' * 20} {'-' * 20}"
        rows = [
            f"{key:<20}: {as_understood(key, value, proc.now)}"
            for key, value in sorted((options | {"verbose": "1"}).items())
        ]
        for line in ("defined options", rule, *rows, rule, "end of defined options"):
            proc.error(line)


def _check_preference(proc: Process, submission: Submission) -> None:
    try:
        Constraint(submission.options["prefer"], proc.service(Executor).controller.nodes)
    except RefusedError:
        failure = FAILURES[submission.tool]
        raise RejectedError(f"{failure}: Invalid preferred feature specification") from None


def _has_others(proc: Process) -> bool:
    jobs = proc.service(Executor).controller.jobs
    proc.charge(len(jobs) // 8)
    return any(job.user != proc.user for job in jobs.values())


def _after_rules(proc: Process, base: JobRequest, submission: Submission) -> Submission:
    """Each of the site's rules sees the job as the one before left it."""
    spec, failure = proc.service(Executor).controller.spec, FAILURES[submission.tool]
    asked = None
    for rule in proc.service(Customs).rules:
        asked = asked or build_request(base, submission, spec, proc.now, lambda _: None)
        if rules.holds(proc, rule, asked, submission):
            submission, asked = rules.follow(proc, rule, submission, failure), None
    return submission


def request_for(proc: Process, base: JobRequest, submission: Submission) -> JobRequest:
    submission = _after_rules(proc, base, submission)
    executor, options = proc.service(Executor), submission.options
    folder = absolute(proc, options["chdir"]) if options.get("chdir") else submission.submit_dir
    key, line = proc.service(Submissions).store(submission), " ".join(proc.argv)[:4096]
    base = replace(base, submission=key, submit_line=line, submit_host=proc.host, work_dir=folder)
    try:
        request = build_request(
            base, submission, executor.controller.spec, proc.now, partial(inform, proc, options)
        )
    except RefusedError as error:
        no_nodes = error.refusal is Refusal.INVALID_NODE_COUNT
        executor.controller.refuse(RefusedError(Refusal.NODE_CONFIGURATION) if no_nodes else error)
        raise
    if options.get("prefer"):
        _check_preference(proc, submission)
    if request.shares_with == "USER" and _has_others(proc):
        proc.error("this simulator lets other users' jobs share the nodes of --exclusive=user")
    return request


def _spread_out(request: JobRequest) -> JobRequest:
    """Slurm's test gives each task a node if it can, although the real job would be packed."""
    asked = request.resources
    if asked.min_nodes or asked.tasks_per_node or asked.nodelist:
        return request
    return replace(request, resources=replace(asked, spread=(asked.tasks or 0) > 1))


def submit(proc: Process, parts: Sequence[tuple[JobRequest, Submission]]) -> Job | None:
    """Submit a job of one or more components. None if it was only a test."""
    controller, first = proc.service(Executor).controller, parts[0][1]
    testing = "test-only" in first.options
    proc.charge(_SUBMIT_FUEL * len(parts))
    try:
        leader, *rest = (request_for(proc, base, submission) for base, submission in parts)
        request = replace(leader, components=tuple(rest))
        if not testing:
            return controller.submit(request)
        forecast = controller.test_only(_spread_out(request))
        if forecast.start is None or forecast.reason == Reason.NODES_BOOKED:
            raise RefusedError(Refusal.NODE_CONFIGURATION)
    except RefusedError as error:
        rejected = rejection(error, FAILURES[first.tool])
        if testing:
            after = f"allocation failure: {refusal_text(error)}"
            explained = error.refusal is Refusal.INVALID_PARTITION
            rejected = RejectedError(*rejected.messages[:explained], after=after)
        raise rejected from None
    nodes = controller.nodes.hostlist(forecast.nodes)
    proc.error(
        f"Job {forecast.job_id} to start at {iso_date(forecast.start)} using {forecast.cpus} "
        f"processors on nodes {nodes} in partition {forecast.partition}"
    )
    if forecast.preempts:
        proc.error(f"  Preempts: {','.join(map(str, forecast.preempts))}")
    return None
