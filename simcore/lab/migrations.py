"""Brings the snapshots of earlier releases up to date, as plain data.

A step names no class of the simulator, so it goes on working when the code moves.
"""

import re
from collections.abc import Callable
from typing import Any, Final, TypeAlias

from msgspec import msgpack

from simcore.blobs import Blobs

Data: TypeAlias = dict[str, Any]

# Format 1 named each task by its module and class.
_TAGS: Final = {
    "programs.command:Rank": "rank",
    "programs.mpirun:Mpirun": "mpirun",
    "shell.bash.state:Bash": "bash",
    "shell.commands.bc.command:Calculator": "bc",
    "shell.commands.files.copy:Copy": "cp",
    "shell.commands.files.copy:Move": "mv",
    "shell.commands.files.find:Find": "find",
    "shell.commands.files.remove:Remove": "rm",
    "shell.commands.launchers.parallel:Parallel": "parallel",
    "shell.commands.launchers.watch:Watch": "watch",
    "shell.commands.launchers.wrappers:Timed": "time",
    "shell.commands.launchers.wrappers:Timeout": "timeout",
    "shell.commands.launchers.xargs:Xargs": "xargs",
    "shell.commands.python.running:RunningScript": "python",
    "shell.commands.system.clock:Sleep": "sleep",
    "shell.commands.system.processes:Top": "top",
    "shell.commands.text.cat:Cat": "cat",
    "shell.commands.text.cat:MarkedCat": "cat_marked",
    "shell.commands.text.cat:Rev": "rev",
    "shell.commands.text.cat:Tee": "tee",
    "shell.commands.text.cut:Cut": "cut",
    "shell.commands.text.cut:Translate": "tr",
    "shell.commands.text.flowing:LineByLine": "filter_by_line",
    "shell.commands.text.flowing:UntilQuit": "filter_until_quit",
    "shell.commands.text.generate:Seq": "seq",
    "shell.commands.text.generate:Yes": "yes",
    "shell.commands.text.grep:Grep": "grep",
    "shell.commands.text.head_tail:AllButLast": "head_all_but",
    "shell.commands.text.head_tail:Follow": "tail_follow",
    "shell.commands.text.head_tail:Head": "head",
    "shell.commands.text.head_tail:Tail": "tail",
    "shell.commands.text.pager:Pager": "less",
    "shell.commands.text.sort:Uniq": "uniq",
    "shell.commands.text.wc:LineWordCount": "wc_by_line",
    "shell.commands.text.wc:WordCount": "wc",
    "shell.kernel.loader:Start": "start",
    "shell.kernel.machine:Finished": "finished",
    "slurm.admin.sacctmgr:Confirmation": "sacctmgr",
    "slurm.launch.launcher:Launcher": "srun_step",
    "slurm.launch.salloc:AwaitNodes": "salloc_queued",
    "slurm.launch.salloc:Holding": "salloc",
    "slurm.launch.sbatch:AwaitEnd": "sbatch_wait",
    "slurm.launch.sbatch:Submit": "sbatch",
    "slurm.launch.scancel:Cancel": "scancel",
    "slurm.launch.srun:AwaitNodes": "srun_queued",
    "slurm.launch.supervisor:Supervisor": "srun_tasks",
    "slurm.views.scontrol:Dialogue": "scontrol",
    "slurm.views.sinfo:SinfoIteration": "sinfo",
    "slurm.views.squeue:SqueueIteration": "squeue",
}
_RESTARTED: Final = re.compile(r"sed|[gm]?awk|[ef]?grep|dd|(g|b)(un)?zip2?|(un)?xz|[bx]?zcat")


def _to_format_2(snapshot: Data, blobs: Blobs) -> None:
    """Rewrite a snapshot of 0.1.0 or 0.2.0."""
    kernel = snapshot["world"]["kernel"]
    for task in kernel["tasks"].values():
        task[0] = _TAGS[task[0].removeprefix("simcore.")]
    _restart_filters(kernel)
    _restart_scripts(kernel)
    kernel["fuel"]["endless"] = kernel["fuel"].pop("condemned")
    _split_slurm(snapshot["world"])


def _restart_filters(kernel: Data) -> None:
    """These commands now read in another way. Each starts again, with its unused input put back."""
    for pid, task in kernel["tasks"].items():
        proc = kernel["processes"][pid]
        if task[0].startswith("filter_"):
            unused = {proc["fds"][0]: task[1].get("held", b"") + task[1]["partial"]}
        elif task[0] == "start" and _RESTARTED.fullmatch(proc["program"]):
            unused = proc.pop("gathered", {})
        else:
            continue
        task[:], proc["gathered_whole"], proc["writes_done"] = ["start", {}], [], 0
        for number, data in unused.items():
            match kernel["streams"]["entries"].get(number):
                case ["outlet", *_] as pipe:
                    pipe[1] = data + pipe[1]
                case ["file", handle, *_]:
                    handle["position"] = handle.get("position", 0) - len(data)
                case None if data and number <= 3:
                    terminal = kernel["terminal"]
                    terminal["typed"], terminal["echoed"] = [data, *terminal.get("typed", [])], True


def _restart_scripts(kernel: Data) -> None:
    """Python was another interpreter, whose paused scripts CPython runs again from their start."""
    for pid, task in kernel["tasks"].items():
        if task[0] == "python":
            proc, sources = kernel["processes"][pid], task[1]["script"]["sources"]
            if "<stdin>" in sources:
                proc["argv"] = [proc["argv"][0], "-c", sources["<stdin>"], *task[1]["argv"][1:]]
            task[:], proc["gathered"], proc["gathered_whole"] = ["start", {}], {}, []
            if proc.pop("wait", None) is not None and not proc.get("stopped"):
                kernel.setdefault("ready", []).append(pid)


def _split_slurm(world: Data) -> None:
    """Running jobs and mail were one part. Of their timers, those at 0 percent killed a job."""
    mail = world.pop("slurm")
    world["front_end"] = {"mail": mail}
    timers = mail.get("timers", [])
    mail["timers"] = [timer for timer in timers if timer[2]]
    world["execution"] = {key: mail.pop(key) for key in ("allocations", "steps") if key in mail}
    world["execution"]["kill_at"] = {job: at for at, job, percent in timers if not percent}


_STEPS: Final[list[Callable[[Data, Blobs], None]]] = [_to_format_2]
FORMAT: Final = len(_STEPS) + 1


def upgrade(stored: bytes, blobs: Blobs) -> bytes:
    """The snapshot in today's format. A step may read blobs and add new ones."""
    snapshot = msgpack.decode(stored)
    world = snapshot["world"]
    world["kernel"] = msgpack.decode(world["kernel"]["tables"])
    for step in _STEPS[snapshot["format"] - 1 :]:
        step(snapshot, blobs)
    world["kernel"] = {"tables": msgpack.encode(world["kernel"])}
    return msgpack.encode(snapshot | {"format": FORMAT})
