"""The student's runs of their own programs: what each thread did, and how they scale."""

from typing import Final

from msgspec import msgpack

from simcore.activity import Activity
from simcore.errors import InputError
from simcore.lab.insight.replies import RunDetail, RunList, RunView, SpeedUp
from simcore.lab.lab import Lab
from simcore.programs.records import Run

_MOST_RUNS: Final = 100


def _own_runs(lab: Lab) -> list[Run]:
    runs = lab.world.programs.runs()
    own = [run for run in runs if run.compiled and run.end and run.user == lab.session.user]
    return own[-_MOST_RUNS:]


def list_runs(lab: Lab) -> RunList:
    return RunList(
        [
            RunView(
                run.id, " ".join((run.program, *run.arguments))[:80], run.job, run.ranks,
                run.threads, run.elapsed_ns, run.result == "finished",
            )
            for run in reversed(_own_runs(lab))
        ]
    )  # fmt: skip


def describe_run(lab: Lab, run_id: int) -> RunDetail:
    runs = _own_runs(lab)
    run = next((each for each in runs if each.id == run_id), None)
    if run is None:
        raise InputError("That is not one of your latest runs.")
    key = lab.world.programs.state.activities.get(run.id)
    activity = msgpack.decode(lab.world.kernel.blobs.get(key), type=Activity) if key else None
    races = [] if "diagnosis" in lab.hidden else list(run.races)
    return RunDetail(run.id, activity, _speed_ups(run, runs), races)


def _problem(run: Run) -> tuple[tuple[str | None, ...], int]:
    """Split a run's arguments into the problem and the number of threads.

    The thread that starts the others is often not counted in it.
    """
    for threads in (run.threads, run.threads - 1):
        if threads and str(threads) in run.arguments:
            at = run.arguments.index(str(threads))
            return (*run.arguments[:at], None, *run.arguments[at + 1 :]), threads
    return run.arguments, run.threads


def _speed_ups(chosen: Run, runs: list[Run]) -> list[SpeedUp]:
    """Compare the latest good run of each size with the smallest, for one build and problem."""
    by_size: dict[int, Run] = {}
    for run in sorted(runs, key=lambda run: run is chosen):
        is_same_build = (run.program, run.version) == (chosen.program, chosen.version)
        if not is_same_build or run.result != "finished" or not run.elapsed_ns:
            continue
        problem, threads = _problem(run)
        if problem == _problem(chosen)[0]:
            by_size[run.ranks * threads] = run
        elif run.arguments == chosen.arguments:
            by_size[run.ranks * run.threads] = run
    if not by_size:
        return []
    serial_time = min(by_size) * by_size[min(by_size)].elapsed_ns
    return [
        SpeedUp(run.id, size, run.elapsed_ns, serial_time / run.elapsed_ns)
        for size, run in sorted(by_size.items())
    ]
