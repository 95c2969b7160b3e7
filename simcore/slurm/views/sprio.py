"""sprio: the parts of pending jobs' priorities."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from simcore.cluster.conf.keys import read_list
from simcore.cluster.jobs import Job
from simcore.cluster.states import JobState
from simcore.shell.options import Option
from simcore.slurm.errors import RejectedError
from simcore.slurm.text.tables import Field, fixed, letter_format, sort_rows
from simcore.slurm.views.squeue_fields import MAX_PRIORITY
from simcore.slurm.views.view import NULL, View, failure, slurm_command

# The letter of each factor, its title, and its name in the settings and in a job's factors.
_FACTORS = (
    ("A", "AGE", "age"),
    ("B", "ASSOC", ""),
    ("F", "FAIRSHARE", "fairshare"),
    ("J", "JOBSIZE", "job_size"),
    ("P", "PARTITION", "partition"),
    ("Q", "QOS", "qos"),
)


class _Priority(NamedTuple):
    """A job in one partition or, without a job, the weights."""

    job: Job | None
    partition: str
    total: int
    weighted: dict[str, float]


def _of_job(
    title: str, value: Callable[[_Priority, Job], object], weights: object = ""
) -> Field[_Priority]:
    return Field(title, lambda line: value(line, line.job) if line.job else weights)


def _fields(view: View, weights: dict[str, float]) -> dict[str, Field[_Priority]]:
    def weighted(letter: str, title: str) -> Field[_Priority]:
        return Field(title, lambda line: round(line.weighted[letter]))

    def normalised(letter: str, title: str) -> Field[_Priority]:
        def show(line: _Priority) -> str:
            share = line.weighted[letter] / (weights[letter] or 1)
            return f"{share:.7f}" if line.job else str(round(weights[letter]))

        return Field(title, show)

    return {
        "c": fixed("CLUSTER", NULL),
        "i": _of_job("JOBID", lambda _, job: job.id, "Weights"),
        "N": _of_job("NICE", lambda _, job: job.request.nice),
        "n": _of_job("QOSNAME", lambda _, job: job.qos),
        "o": _of_job("ACCOUNT", lambda _, job: job.account),
        "r": Field("PARTITION", lambda line: line.partition),
        "S": _of_job("SITE", lambda _, __: 0, 1),
        "t": _of_job("TRES", lambda _, __: "", NULL),
        "T": _of_job("TRES", lambda _, __: "", NULL),
        "u": _of_job("USER", lambda _, job: job.user),
        "y": _of_job("PRIORITY", lambda line, _: f"{line.total / MAX_PRIORITY:.14f}"),
        "Y": _of_job("PRIORITY", lambda line, _: line.total),
        **{letter: weighted(letter, title) for letter, title, _ in _FACTORS},
        **{letter.lower(): normalised(letter, title) for letter, title, _ in _FACTORS},
    }


def _default_format(view: View, weights: dict[str, float]) -> str:
    long = "long" in view.args
    letters = [letter for letter, weight in weights.items() if weight or long]
    start = "%.15i %9r" + " %.8u" * (long or "user" in view.args) + " %.8o" * long
    if long:
        letters.insert(letters.index("Q"), "n")
    if "norm" in view.args:
        return f"{start} %10y" + "".join(f" %10{x.lower()}" for x in letters) + " %20t" * long
    return f"{start} %.10Y %.10S" + "".join(f" %.10{x}" for x in letters) + " %.11N %.20T" * long


@slurm_command(
    "sprio",
    "show the parts of pending jobs' priorities",
    manual="A job's priority is a sum of factors between 0 and 1, each times its weight, less its\n"
    "nice value: AGE grows as it waits, FAIRSHARE falls with its owner's recent use (see sshare),\n"
    "and JOBSIZE, PARTITION and QOS follow from what it asked for. Jobs that are held, or wait\n"
    "for a dependency or a begin time, are not listed.",
    operands="job",
    shared="clusters",
    options=[
        Option("-o --format=FORMAT", "the columns, by letter: '%i %Y %A %F'"),
        Option("--helpformat", "list the letters of --format"),
        Option("-j --jobs[=IDS]", "only these jobs", "job"),
        Option("-l --long", "every factor"),
        Option("-h --noheader", "leave out the header"),
        Option("-n --norm", "show the factors before weighting"),
        Option("-p --partition=NAMES", "only jobs in these partitions", "partition"),
        Option("--sibling"),
        Option("-S --sort=LETTERS", "the order, such as -y; a minus reverses"),
        Option("-u --user --users=USERS", "only jobs of these users"),
        Option("-w --weights", "show the weights"),
    ],
)
def sprio(view: View) -> int:
    args, settings = view.args, view.spec.settings.priority
    ids = _job_ids(view)
    users = view.users(args["user"]) if "user" in args else None
    view.announce_cluster(banner=False)
    if not settings.multifactor:
        raise failure(
            "You are not running a supported priority plugin\n(priority/basic).\n"
            "Only 'priority/multifactor' is supported."
        )
    weights = {letter: getattr(settings, f"weight_{name}", 0.0) for letter, _, name in _FACTORS}
    fields = _fields(view, weights)
    if view.print_choices(fields, (), ()):
        return 0
    columns = letter_format(
        view.setting("format", "SPRIO_FORMAT") or _default_format(view, weights),
        fields,
        lambda letter: view.warn(f"Invalid job format specification: {letter}"),
    )
    if "weights" in args:
        view.print_formatted(columns, [_Priority(None, "", 0, weights)])
        return 0
    lines = _lines(view, ids, users)
    if ids and not any(map(partial(_competes, view), view.controller.jobs.values())):
        view.proc.print("Unable to find jobs matching user/id(s) specified")
        return 0
    try:
        sort_rows(lines, args.get("sort") or "i", fields)
    except ValueError as error:
        raise RejectedError(f"Invalid sort specification: {error}") from None
    view.print_formatted(columns, lines)
    return 0


def _job_ids(view: View) -> set[int]:
    listed = read_list(view.args.get("jobs") or "".join(view.args.operands[:1]))
    words = [word.partition("_")[0] for word in listed]
    for word in words:
        if not (word.isascii() and word.isdecimal() and len(word) <= 10):
            raise RejectedError(f"Invalid job id: {word}")
    return set(map(int, words))


def _competes(view: View, job: Job) -> bool:
    eligible = job.eligible is not None and job.eligible <= view.now and not job.dependencies
    return job.state is JobState.PENDING and eligible and not job.held


def _lines(view: View, ids: set[int], users: frozenset[str] | None) -> list[_Priority]:
    partitions = view.names("partition")
    lines = []
    for job in view.visible_jobs(everything=True):
        if not _competes(view, job):
            continue
        if (ids and job.id not in ids) or (users is not None and job.user not in users):
            continue
        for partition in job.partition.split(","):
            if not partitions or partition in partitions:
                view.proc.charge(15)
                factors = view.controller.priority_factors(job, partition)
                weighted = {letter: getattr(factors, name, 0.0) for letter, _, name in _FACTORS}
                lines.append(_Priority(job, partition, factors.total, weighted))
    return lines
