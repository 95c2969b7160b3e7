import pytest
from msgspec.structs import replace

from simcore.cluster.conf.builtin import builtin_cluster
from simcore.cluster.spec import Gres, NodeGroup, uniform_cluster
from simcore.units import HOUR
from simcore.workloads import injections as do
from tests.engine.clusters import node_status
from tests.hardware.replays import job, played, runs

CONTROLLERS = ["at_once", "one_at_a_time"]
every_controller = pytest.mark.parametrize("controller", CONTROLLERS)
LOCAL = job(runs=600, limit=600, nodelist="node01")


def cloud(**settings):
    return do.Cloud(**{"add_nodes": 4, "boot_time": "5min", **settings})


def starts(stage):
    return [start for _, _, start, *_ in runs(stage)]


def test_what_the_queue_needs_starts_at_once_and_is_paid_for_while_it_boots_and_idles():
    stage = played([LOCAL, job(runs=45), job(runs=45)], cloud(price=3), nodes=1)
    assert starts(stage) == [0, 5, 5]
    assert stage.meter.cost == pytest.approx(2 * 3)


def test_the_hybrid_cluster_costs_what_the_course_says():
    jobs = [job(at=n // 4 * 60, runs=60, partitions=("cloud",)) for n in range(4)]
    assert played(jobs, spec=builtin_cluster("hybrid")).meter.cost == pytest.approx(4 * 1.25)


def test_one_at_a_time_waits_for_each_host_to_join():
    jobs = [LOCAL, *[job(runs=50)] * 3]
    stage = played(jobs, cloud(controller="one_at_a_time", interval="2min"), nodes=1)
    assert starts(stage) == [0, 7, 13, 19]


def test_one_at_a_time_keeps_to_its_timeouts():
    settings = cloud(controller="one_at_a_time", spawn_timeout="3min", remove_timeout="20min")
    stage = played([LOCAL, job()], settings, nodes=1)
    # Seen at 1, asked for at 4, runs from 9 to 19, seen idle at 20, removed at 40.
    assert starts(stage) == [0, 9]
    assert stage.meter.totals.up == (40 - 4) * HOUR / 60


def test_one_at_a_time_sits_out_a_timeout_of_very_many_rounds():
    settings = cloud(controller="one_at_a_time", interval=1, spawn_timeout="10h")
    assert starts(played([job(min_nodes=2)], settings, nodes=1)) == [pytest.approx(605, abs=0.1)]


def test_one_at_a_time_removes_one_idle_host_in_each_round():
    settings = cloud(controller="one_at_a_time", remove_timeout=0, interval="10min")
    stage = played([LOCAL, job(min_nodes=3)], settings, nodes=1)
    ups = [each.levels.up for each in stage.simulated.readings]
    assert [up for up, before in zip(ups[1:], ups, strict=False) if up != before] == [
        1,
        2,
        3,
        2,
        1,
        0,
    ]


@every_controller
def test_the_cap_holds(controller):
    stage = played([LOCAL, *[job()] * 12], cloud(controller=controller, cap=2), nodes=1)
    assert max(each.levels.up for each in stage.simulated.readings) == 2
    assert len(runs(stage)) == 13


@every_controller
@pytest.mark.parametrize(
    "asks", [{"nodelist": "node01"}, {"min_nodes": 4}, {"exclude": "cloud[01-04]"}, {"hold": True}]
)
def test_a_job_that_no_cloud_node_could_run_starts_none(controller, asks):
    stage = played([LOCAL, job(**asks)], cloud(controller=controller, cap=2), nodes=1)
    assert stage.meter.cost == 0


@every_controller
def test_under_a_cap_the_kind_of_node_that_is_needed_gets_its_turn(controller):
    plain, gpu = NodeGroup("a[1-3]", state="cloud"), NodeGroup("g1", gres=(Gres(),), state="cloud")
    spec = replace(uniform_cluster(1, "easy"), nodes=(plain, gpu))
    settings = cloud(controller=controller, add_nodes=0, cap=1, suspend_time=60)
    stage = played([job(), job(at=1, gres=(Gres(),))], settings, spec=spec)
    assert [nodes for *_, nodes in runs(stage)] == ["a1", "g1"]


@every_controller
def test_reclaiming_a_host_requeues_its_job(controller):
    events = cloud(controller=controller, cap=1), (20, do.Reclaim(1, 30))
    stage = played([LOCAL, job(runs=40)], *events, nodes=1)
    (_, first, _, end, _), (_, second, start, *_) = runs(stage)[1:]
    assert (first, end, second) == ("PREEMPTED", 20, "COMPLETED")
    assert 55 <= start <= 56


@every_controller
def test_batch_jobs_never_take_more_than_the_owners_leave(controller):
    settings = cloud(controller=controller, add_nodes=10, owner_percent=50, owner_swing=50)
    stage = played([job(runs=30)] * 300, settings, nodes=1)
    settled = {each.at: each.levels for each in stage.simulated.readings}.values()
    assert all(levels.busy <= levels.up <= levels.spare for levels in settled)
    assert len({levels.spare for levels in settled}) > 5
    assert stage.simulated.state.counts["reclaimed"] > 0
    assert 0.6 < stage.meter.used < 1


def test_a_node_that_does_not_boot_is_set_down_at_the_timeout_and_still_costs():
    failing = cloud(boot_failure_percent=100, resume_timeout="15min", repair_minutes=None)
    stage = played([LOCAL, job(requeue=False)], failing, nodes=1)
    assert runs(stage)[1] == (2, "NODE_FAIL", 0, 15, "cloud01")
    assert node_status(stage, 1).condition.reason == "ResumeTimeout reached"
    assert stage.meter.cost == pytest.approx(0.25)
