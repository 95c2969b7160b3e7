"""scontrol: show and change what the controller holds."""

import shlex
from collections.abc import Callable
from functools import partial
from typing import Any

from simcore.cluster import hostlists
from simcore.cluster.states import JobState
from simcore.shell.command import AGAIN, Outcome, Progress, Task, Wait
from simcore.shell.fs import FsError
from simcore.shell.kernel import Process
from simcore.shell.options import Args, Option
from simcore.shell.text import decode
from simcore.slurm import VERSION
from simcore.slurm.admin import nodes, partitions, reservations
from simcore.slurm.admin.reconfigure import reconfigure
from simcore.slurm.control import job_changes, suspension
from simcore.slurm.errors import RejectedError, not_simulated
from simcore.slurm.views import show_cluster
from simcore.slurm.views.show_config import ping_line, show_config
from simcore.slurm.views.show_jobs import show_jobs, show_steps
from simcore.slurm.views.view import View, failure, keyword, reported, slurm_command

Handler = Callable[[View, list[str]], Outcome]

_MANUAL = """\
    scontrol show job [ID]           everything about a job; -d adds its CPUs and GPUs
    scontrol show step|node|partition|reservation|licenses [NAME]
    scontrol show config             the cluster's settings
    scontrol show hostnames [LIST]   one name a line; by default this job's nodes
    scontrol show hostlist NAMES     the reverse
    scontrol hold|release ID...      keep a pending job from starting, or let it
    scontrol requeue|requeuehold ID  stop a batch job and put it back in the queue
    scontrol suspend|resume ID...    stop a running job and its clock, or let it go on
    scontrol top ID[,ID]...          put these first among your pending jobs, if the site allows
    scontrol wait_job ID             wait until a job's nodes have booted
    scontrol update JobId=ID KEY=VALUE...
    scontrol write batch_script ID [FILE|-]
    scontrol ping

A pending job's TimeLimit, Partition, NumNodes, NumCPUs, MinMemoryNode, Dependency, StartTime,
JobName, Nice and more can be updated. A running job's limit can only be lowered.

Operators can also:

    scontrol update NodeName=LIST State=DRAIN|DOWN|RESUME|POWER_UP|POWER_DOWN Reason=TEXT
    scontrol update|create|delete PartitionName=NAME KEY=VALUE...
    scontrol create reservation StartTime=TIME Duration=TIME Nodes=LIST Users=NAMES Flags=MAINT
    scontrol update|delete ReservationName=NAME
    scontrol reconfigure             after editing /etc/slurm/slurm.conf"""


def _show_hostnames(view: View, text: str | None) -> int:
    text = text or view.proc.env.get("SLURM_NODELIST")
    if not text:
        view.warn("host list is empty")
        return 0
    try:
        view.proc.write("".join(f"{name}\n" for name in view.hosts(text)))
    except RejectedError as error:
        view.proc.warn(f"{error}\n")
    return 0


def _show_hostlist(view: View, text: str | None, *, in_order: bool = False) -> int:
    if text is None:
        raise failure("invalid encode argument")
    names = view.hosts(decode(view.proc.read_all(text)) if text.startswith("/") else text)
    view.proc.print(
        hostlists.compress(sorted(names, key=hostlists.sort_key) if in_order else names)
    )
    return 0


def _prints(text: Callable[[View, Any], str]) -> Callable[[View, Any], int]:
    def show(view: View, name: Any) -> int:
        view.proc.write(text(view, name))
        return 0

    return show


_ENTITIES: dict[str, Callable[[View, str | None], int] | None] = {
    "config": show_config,
    "daemons": _prints(
        lambda view, _: "slurmctld \n" if view.proc.host == view.spec.login_node else "slurmd \n"
    ),
    "hostnames": _show_hostnames,
    "hostlist": _show_hostlist,
    "hostlistsorted": partial(_show_hostlist, in_order=True),
    "jobs": show_jobs,
    "jobid": show_jobs,
    "licenses": show_cluster.show_licenses,
    "nodes": show_cluster.show_nodes,
    "nodename": show_cluster.show_nodes,
    "partitions": show_cluster.show_partitions,
    "partitionname": show_cluster.show_partitions,
    "reservations": show_cluster.show_reservations,
    "reservationname": show_cluster.show_reservations,
    "steps": show_steps,
    "aliases": _prints(lambda view, name: f"{name or view.proc.host}\n"),
    **dict.fromkeys(
        ("burstbuffer", "federation", "frontend", "topology"), _prints(lambda _, __: "")
    ),
    **dict.fromkeys(("assoc_mgr", "bbstat", "dwstat", "slurmd")),
}


def _show(view: View, words: list[str]) -> int:
    typed, equals, name = words[0].partition("=")
    entity = keyword(typed, _ENTITIES)
    if entity is None:
        raise failure(f"invalid entity:{typed} for keyword:show")
    show = _ENTITIES[entity]
    if show is None:
        raise not_simulated(f"scontrol show {entity}")
    if view.dumps and not entity.startswith(("job", "node", "partition")):
        raise not_simulated(f"scontrol show {entity} as JSON or YAML")
    if len(words) > 2:
        raise failure("too many arguments for keyword:show")
    return show(view, name if equals else words[1] if words[1:] else None)


def _write(view: View, words: list[str]) -> int:
    what = keyword(words[0], ("batch_script", "config"))
    if what == "config":
        raise not_simulated("scontrol write config")
    if what is None:
        raise failure(f"invalid write argument:{words[0]}")
    if not words[1:]:
        raise failure("too few arguments for keyword:write")
    jobs = view.jobs_named(words[1])
    mine = jobs and view.may_see(jobs[0])
    submission = view.submissions.of(jobs[0]) if mine else None
    if not (submission and submission.script):
        cause = "Invalid job id specified" if not jobs else "Access/permission denied"
        cause = "Job script not specified" if mine else cause
        raise failure(f"job script retrieval failed: {cause}", 0)
    path = words[2] if words[2:] else f"slurm-{jobs[0].id}.sh"
    if path == "-":
        view.proc.write(submission.script)
        return 0
    try:
        view.proc.files.write(path, submission.script)
    except FsError as error:
        raise failure(f"failed to open file `{path}`: {error}") from None
    view.proc.print(f"batch script for job {jobs[0].id} written to {path}")
    return 0


# What a change can be about, and the module that makes it. `Nodes=` and `Partition=` may be
# details of something else, so the first that is named counts.
_SUBJECTS = {
    "jobid": None,
    "reservationname": reservations,
    "jobname": None,
    "partitionname": partitions,
    "nodename": nodes,
    "name": None,
    "stepid": None,
}


def _change(verb: str, view: View, words: list[str]) -> Outcome:
    """Send update, create or delete to the job, node, reservation or partition that it names."""
    if "=" not in words[0] and words[1:] and "=" not in words[1]:
        words = [f"{words[0]}={words[1]}", *words[2:]]
    named = {keyword(word.partition("=")[0], _SUBJECTS, 3) for word in words}
    subject = next((subject for subject in _SUBJECTS if subject in named), None)
    if subject and (module := _SUBJECTS[subject]):
        handler: Handler = getattr(module, verb)
        return handler(view, words)
    if subject == "stepid":
        raise not_simulated("StepId=")
    if subject and verb == "update":
        return job_changes.update_jobs(view, words)
    if verb == "update":
        raise failure(
            "No valid entity in update command\n"
            'Input line must include "NodeName", "PartitionName", "Reservation", '
            '"JobId", or "SlurmctldDebug"'
        )
    raise failure(f"Invalid {'creation' if verb == 'create' else 'deletion'} entity: {words[0]}")


def _completing(view: View, _: list[str]) -> int:
    for job in view.visible_jobs(everything=True):
        if job.shown_state is JobState.COMPLETING:
            where = f"Nodes(COMPLETING)={view.hostlist(job.nodes)}"
            view.proc.print(f"JobId={job.id} EndTime={view.date(job.end)} {where}")
    return 0


def _unsimulated(verb: str, denial: str = "") -> Handler:
    def refuse(view: View, _: list[str]) -> int:
        if denial and not view.is_operator:
            raise failure(denial)
        raise not_simulated(f"scontrol {verb}")

    return refuse


_MANY = 1 << 30
# Each keyword: the fewest letters of it, the fewest and the most words after it, and its handler.
_VERBS: dict[str, tuple[int, int, int, Handler]] = {
    "show": (3, 1, _MANY, _show),
    "update": (1, 1, _MANY, partial(_change, "update")),
    "create": (2, 1, _MANY, partial(_change, "create")),
    "delete": (3, 1, _MANY, partial(_change, "delete")),
    "hold": (4, 1, _MANY, job_changes.hold),
    "holdu": (5, 1, _MANY, job_changes.hold_for_owner),
    "uhold": (5, 1, _MANY, job_changes.hold_for_owner),
    "release": (3, 1, _MANY, job_changes.release),
    "requeue": (3, 1, _MANY, job_changes.requeue),
    "requeuehold": (11, 1, _MANY, partial(job_changes.requeue, held=True)),
    "suspend": (2, 1, _MANY, suspension.suspend),
    "resume": (3, 1, _MANY, suspension.resume),
    "top": (3, 1, 1, suspension.top),
    "wait_job": (2, 1, 1, suspension.wait_job),
    "notify": (1, 2, _MANY, job_changes.notify),
    "write": (5, 1, 3, _write),
    "ping": (3, 0, 0, _prints(lambda view, _: ping_line(view) + "\n")),
    "version": (4, 0, 0, _prints(lambda _, __: VERSION + "\n")),
    "help": (2, 0, 0, _prints(lambda _, __: _MANUAL + "\n")),
    "completing": (2, 0, 0, _completing),
    "reconfigure": (3, 0, 0, reconfigure),
    **{
        verb: (least, 0, _MANY, _unsimulated(verb, denial))
        for verb, least, denial in (
            ("abort", 5, "slurm_shutdown error: Invalid user id"),
            ("shutdown", 8, "slurm_shutdown error: Invalid user id"),
            ("setdebug", 2, "slurm_set_debug_level error: Permission denied"),
            ("cancel_reboot", 3, "slurm_update error: Invalid user id"),
            *((verb, 4, "") for verb in ("errnumstr", "fsdampeningfactor")),
            *((verb, 4, "") for verb in ("listpids", "pidinfo", "reboot", "takeover")),
            *((verb, 5, "") for verb in ("getaddrs", "listjobs", "liststeps")),
            *((verb, 4, "") for verb in ("schedloglevel", "setdebugflags", "token")),
        )
    },
}
_MODES = ("all", "details", "oneliner", "quiet", "verbose", "hide")


def _run(view: View) -> Outcome:
    typed, *words = view.args.operands
    verb = next(
        (v for v, spec in _VERBS.items() if v.startswith(typed.lower()) and len(typed) >= spec[0]),
        None,
    )
    if verb is None:
        raise failure(f"invalid keyword: {typed}")
    _, least, most, handler = _VERBS[verb]
    if len(words) < least and verb in ("update", "create"):
        raise failure(f"too few arguments for {typed} keyword")
    if not least <= len(words) <= most:
        raise failure(
            f"too {'few' if len(words) < least else 'many'} arguments for keyword:{typed}"
        )
    return handler(view, words)


class InteractiveScontrol(Task, tag="scontrol"):
    """scontrol without a command, reading one from each line."""

    options: list[tuple[str, str]]
    status: int = 0
    prompted: bool = False

    def step(self, proc: Process) -> Progress:
        proc.prompt = "scontrol: "
        if not (self.prompted or proc.isatty(0)):
            proc.write(proc.prompt)
        self.prompted = True
        data = proc.read(0, delimiter=b"\n")
        if data is None:
            return Wait(read=(0,))
        self.prompted = False
        line = decode(data).rstrip("\n")
        if not proc.isatty(0):
            proc.print(line)
        try:
            words = shlex.split(line[:4096])
        except ValueError:
            words = line.split()
        if not data or words in (["exit"], ["quit"]):
            return self.status
        if len(words) == 1 and words[0] in _MODES:
            self.options = [*dict.fromkeys([*self.options, (words[0], "")])]
        elif words:
            outcome = reported(_run, proc, Args(self.options, words))
            # Here wait_job only reports, and does not wait for nodes that are booting.
            if outcome.step(proc) if isinstance(outcome, Task) else outcome:
                self.status = 1
        return AGAIN


@slurm_command(
    "scontrol",
    "show or change jobs, nodes, partitions and reservations",
    usage="[OPTION]... COMMAND",
    manual=_MANUAL,
    operands=(
        *("show", "update", "hold", "release", "requeue", "write", "create", "delete", "ping"),
        *("reconfigure", "job", "node", "partition", "reservation", "config", "hostnames"),
        *("suspend", "resume", "top", "wait_job"),
    ),
    shared="clusters dumps",
    options=[
        Option("-a --all", "include hidden partitions and their jobs"),
        Option("-d --details", "show more"),
        Option("-F --future", "include nodes in the FUTURE state"),
        Option("-h --help", "show this help"),
        Option("--hide"),
        Option("-o --oneliner", "one line for each record"),
        Option("-Q --quiet", "leave out notices"),
        Option("--sibling"),
        Option("-u --uid=USER"),
    ],
)
def scontrol(view: View) -> Outcome:
    view.announce_cluster(banner=False)
    if "uid" in view.args and view.user_named(view.args["uid"]) != view.proc.user:
        raise not_simulated("--uid") if view.is_operator else RejectedError("Invalid user id")
    return _run(view) if view.args.operands else InteractiveScontrol(view.args.options)
