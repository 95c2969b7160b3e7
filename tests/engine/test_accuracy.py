"""The `slurm` policy against recordings of real Slurm."""

import csv
import json
from pathlib import Path
from statistics import mean

import pytest

from simcore.cluster import nodesets
from simcore.cluster.spec import SchedulerSettings, uniform_cluster
from simcore.engine.controller import Controller
from simcore.experiments.api import choose_cluster, load_workload
from simcore.scheduling.grain import Grain
from simcore.scheduling.outlook import Outlook
from simcore.scheduling.slurm import Slurm
from simcore.units import SECOND
from simcore.workloads.fitting import fit
from simcore.workloads.replaying import replay
from simcore.workloads.swf import read_swf
from tests.engine.clusters import submit, with_settings

RECORDED = Path(__file__).parent / "recorded"
EAGER = SchedulerSettings(
    batch_sched_delay=0, bf_interval=2 * SECOND, bf_resolution=SECOND, default_queue_depth=500
)


def errors(workload, real, settings):
    """The relative errors of the mean wait and of the makespan."""
    cluster = Controller(with_settings(uniform_cluster(10, "slurm"), scheduler=settings))
    jobs = replay(read_swf(workload.read_bytes(), detailed=True), cluster).jobs
    rows = list(csv.DictReader(real.read_text().splitlines()))
    wait = mean(job.start // SECOND - job.submit // SECOND for job in jobs)
    return (
        wait / mean(int(row["start"]) - int(row["submit"]) for row in rows) - 1,
        max(job.end for job in jobs) // SECOND / max(int(row["end"]) for row in rows) - 1,
    )


@pytest.mark.parametrize("seed", range(101, 910, 101))
def test_our_own_recordings_are_matched_in_wait_and_makespan(seed):
    settings = SchedulerSettings() if seed in (404, 505) else EAGER
    wait, makespan = errors(
        RECORDED / f"workload-{seed}.swf", RECORDED / f"real-{seed}.csv", settings
    )
    assert abs(wait) < 0.15
    assert abs(makespan) < 0.05


@pytest.mark.parametrize("run", [1, 2])
def test_the_outside_recordings_are_matched_too(shared, run):
    folder = shared / "slurm-oracle/accuracy"
    wait, makespan = errors(folder / "workload.swf", folder / f"real-{run}.csv", EAGER)
    assert abs(wait) < 0.15
    assert abs(makespan) < 0.05


def site_error(dump):
    """The mean over four phases of Slurm's timers, since a dump does not say when they ticked."""
    spec = choose_cluster(None, cluster=RECORDED / dump.stem.partition("-")[0]).spec
    workload, spec = fit(load_workload(dump, spec, Slurm), spec)
    waits = []
    for phase in range(0, 68 * SECOND, 17 * SECOND):
        schedule = replay(workload, Controller(spec, now=phase))
        assert not schedule.skipped
        pairs = zip(schedule.arrivals, schedule.jobs, strict=True)
        waits += [job.start // SECOND * SECOND - arrival.at for arrival, job in pairs]
    return mean(waits) / mean(arrival.recorded_wait for arrival in workload.arrivals) - 1


def test_sites_with_shared_nodes_gpus_fair_share_and_preemption_are_matched():
    errors = [site_error(dump) for dump in RECORDED.glob("*.sacct")]
    assert abs(mean(errors)) < 0.05
    assert max(map(abs, errors)) < 0.2


def decisions(cycle):
    """Whether we plan each job as Slurm did, given Slurm's plans for those before it."""
    cluster = Controller(uniform_cluster(10, "slurm"), now=cycle["now"] * SECOND)
    for end, nodes in cycle["running"]:
        names = cluster.nodes.hostlist(nodesets.of(nodes))
        submit(cluster, (end - cycle["now"]) / 60, nodelist=names, batch=False)
    grain = Grain(with_settings(cluster.spec, scheduler=EAGER).settings)
    outlook = Outlook(cluster.pool, cluster.calendar, cluster.running, cluster.now, grain)
    for limit, start, nodes in cycle["decided"]:
        job = submit(cluster, limit / 60, min_nodes=len(nodes), hold=True)
        [ours] = outlook.fit([job])
        real = type(ours)(
            job, start * SECOND, (start + limit) * SECOND, nodesets.of(nodes), "batch"
        )
        yield ours == real
        outlook.promise([real])


def test_nearly_every_backfill_decision_is_slurms_own():
    lines = (RECORDED / "backfill-cycles.jsonl").read_text().splitlines()
    assert mean(same for line in lines for same in decisions(json.loads(line))) > 0.98
