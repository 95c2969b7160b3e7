"""Shorthand for replays under a scenario."""

from simcore.cluster.spec import uniform_cluster
from simcore.hardware.work import Work
from simcore.units import MINUTE
from simcore.workloads.injections import TimedInjection
from simcore.workloads.scenario import Scenario, play
from simcore.workloads.workload import Arrival, Workload
from tests.engine.clusters import request


def job(at=0, runs=10, limit=60, **fields):
    """Times are in minutes."""
    return at * MINUTE, request(limit, **fields), Work(runs * MINUTE)


def workload(jobs):
    return Workload([Arrival(number, *each) for number, each in enumerate(jobs, 1)])


def scenario(*events, seed=0):
    """An event is an injection at time zero, or (minutes, injection)."""
    timed = [each if isinstance(each, tuple) else (0, each) for each in events]
    return Scenario(seed=seed, events=tuple(TimedInjection(at=m * 60, do=do) for m, do in timed))


def played(jobs, *events, nodes=4, seed=0, policy=None, spec=None):
    spec = spec or uniform_cluster(nodes, "easy")
    return play(scenario(*events, seed=seed), workload(jobs), spec, policy)[1]


def runs(stage):
    """Each run's job, state, start and end in minutes, and nodes."""
    return [
        (run.id, run.state, run.start / MINUTE, run.end / MINUTE, stage.nodes.hostlist(run.nodes))
        for run in stage.history(duplicates=True)
        if run.finished
    ]
