"""The `slurm` policy, pending reasons, priorities and limits."""

import pytest
from msgspec.structs import replace

from simcore.cluster.refusals import Refusal, RefusedError
from simcore.cluster.requests import ArrayRequest
from simcore.cluster.spec import (
    Account,
    Association,
    Limits,
    PrioritySettings,
    Qos,
    SchedulerSettings,
    uniform_cluster,
)
from simcore.cluster.states import JobState
from simcore.engine.controller import Controller
from simcore.units import DAY, HOUR, MINUTE, SECOND
from tests.engine.clusters import SHARED, hosts, node_status, request, submit, wait, with_settings

DEBUG = {"partitions": ("debug",)}


def tuned(nodes=4, **parameters):
    spec = with_settings(uniform_cluster(nodes, "slurm"), scheduler=SchedulerSettings(**parameters))
    return Controller(spec)


def fill(cluster, minutes, nodes, **more):
    return submit(cluster, minutes, min_nodes=nodes, exclusive=True, **more)


def test_a_short_job_is_backfilled_and_a_long_one_waits():
    cluster = Controller(SHARED)
    jobs = [fill(cluster, 30, 6), fill(cluster, 30, 8), submit(cluster, 60), submit(cluster, 10)]
    wait(cluster, 0.1)
    assert [cluster.reason(job) for job in jobs] == ["None", "Resources", "Priority", "None"]
    assert (hosts(cluster, jobs[3]), jobs[3].backfilled) == ("node07", True)
    assert [node for node in range(10) if node_status(cluster, node).planned] == [6, 7]
    assert cluster.expected(jobs[1]).start == 30 * MINUTE
    assert cluster.explain(jobs[1]).running == (1, 4)
    assert cluster.explain(jobs[2]).would_delay == (2,)


def test_the_first_waiting_job_of_each_partition_waits_for_resources():
    cluster = Controller(SHARED)
    fill(cluster, 10, 8)
    jobs = [submit(cluster, **where) for where in (DEBUG, DEBUG, {}, {})]
    assert [cluster.reason(job) for job in jobs] == ["Resources", "Priority"] * 2
    planned = [cluster.nodes.hostlist(cluster.expected(job).nodes) for job in jobs]
    assert planned == ["node01", "node02", "node03", "node04"]


def test_a_job_that_waits_for_a_named_node_blocks_only_that_node():
    cluster = Controller(SHARED)
    fill(cluster, 10, 1, nodelist="node01")
    jobs = [submit(cluster, nodelist="node01") for _ in range(2)]
    jobs += [submit(cluster, tasks=2), submit(cluster, min_nodes=8)]
    reasons = [cluster.reason(job)[:15] for job in jobs]
    assert reasons == ["Resources", "ReqNodeNotAvail", "None", "Nodes required "]


@pytest.mark.parametrize(
    ("nodes", "minute", "where"),
    [(2, 2, "node[09-10]"), (3, 3, "node[08-10]"), (4, 5, "node[06-09]"), (6, 9, "node[02-07]")],
)
def test_expected_starts_grow_coarser_as_in_slurm(nodes, minute, where):
    cluster = tuned(10, batch_sched_delay=0)
    wait(cluster, 0.25)
    for number in range(1, 11):
        submit(cluster, 11 - number, nodelist=f"node{number:02}")
    planned = cluster.expected(fill(cluster, 1, nodes))
    assert (planned.start // MINUTE, cluster.nodes.hostlist(planned.nodes)) == (minute, where)


def test_batch_jobs_wait_for_the_scheduling_delay_and_interactive_ones_do_not():
    cluster = tuned(backfill=False)
    jobs = [submit(cluster, 5), submit(cluster, 5)]
    assert cluster.reason(jobs[1]) == "None"
    wait(cluster, 3 / 60)
    jobs.append(submit(cluster, 5, batch=False))
    assert [job.start for job in jobs] == [0, 3 * SECOND, 3 * SECOND]


@pytest.mark.parametrize(
    ("parameters", "start"),
    [
        ({}, 30.5 * SECOND),
        ({"bf_interval": 50 * SECOND}, 50.5 * SECOND),
        ({"backfill": False}, 1202 * SECOND),
        ({"bf_max_job_test": 1}, 1201 * SECOND),
        ({"bf_max_job_user": 1}, 1201 * SECOND),
    ],
)
def test_scheduler_parameters_decide_when_a_gap_is_filled(parameters, start):
    cluster = tuned(**parameters)
    fill(cluster, 10, 3, runs=10)
    wait(cluster, 0.1)
    fill(cluster, 10, 4, runs=10)
    small = submit(cluster, 5, runs=5)
    wait(cluster, 60)
    assert small.start == start


@pytest.mark.parametrize(("window", "overtakes"), [(DAY, False), (5 * MINUTE, True)])
def test_a_job_beyond_the_window_is_not_protected(window, overtakes):
    cluster = tuned(bf_window=window)
    fill(cluster, 10, 3)
    fill(cluster, 10, 4)
    long = submit(cluster, 60)
    wait(cluster, 1)
    assert (long.state is JobState.RUNNING) == overtakes


def test_an_event_starts_only_so_many_jobs_and_the_periodic_pass_the_rest():
    cluster = tuned(10, default_queue_depth=4, backfill=False)
    submit(cluster, 10, array=ArrayRequest(tuple(range(10))))
    wait(cluster, 2)
    assert [job.start for job in cluster.find(1)] == [0] * 4 + [MINUTE] * 6


def test_a_blocked_queue_wakes_nobody_until_something_changes():
    cluster = tuned()
    for nodes in (3, 4, 2):
        fill(cluster, 600, nodes)
    wait(cluster, 2)
    assert cluster.next_event == 10 * HOUR


def test_a_forecast_changes_nothing_and_comes_true():
    cluster = Controller(uniform_cluster(32, "conservative"))
    for nodes, minutes in ((22, 210), (27, 300)):
        fill(cluster, minutes, nodes, runs=minutes)
    stalled = fill(cluster, 200, 16)
    widths = [
        n for n in range(1, 11) if cluster.forecast(request(400, min_nodes=n), stalled).start == 0
    ]
    assert widths == [1, 2, 3, 4, 5]
    cluster.cancel(stalled, "student")
    assert (fill(cluster, 400, 5).start, cluster.jobs.keys()) == (0, {1, 2, 3, 4})


def test_a_fresh_users_priority_is_the_sum_of_the_weights_less_nice():
    cluster = Controller(SHARED)
    fill(cluster, 20, 2, **DEBUG)
    polite, plain = submit(cluster, nice=500, **DEBUG), submit(cluster, **DEBUG)
    assert [cluster.priority(job) for job in cluster.queue] == [11000, 10500]
    assert cluster.queue == [plain, polite]


TWO_ACCOUNTS = replace(
    SHARED,
    accounts=(Account("heavy"), Account("light")),
    associations=(
        Association("student", "heavy", past_usage=1e6),
        Association("student", "light", past_usage=1e3),
    ),
    qos=(Qos("normal"), Qos("high", priority=10, usage_factor=2.0)),
)


def test_the_account_with_less_past_use_goes_first():
    cluster = Controller(TWO_ACCOUNTS)
    fill(cluster, 10, 8, runs=10)
    twins = [fill(cluster, 10, 8, runs=10, account=name) for name in ("heavy", "light")]
    assert [cluster.priority_factors(job).fairshare // 1 for job in twins] == [3333, 6666]
    wait(cluster, 30)
    assert [job.start // MINUTE for job in twins] == [20, 10]


def test_usage_is_billed_by_qos_and_halves_in_a_half_life():
    cluster = Controller(replace(TWO_ACCOUNTS, associations=()))
    submit(cluster, 10, runs=10, tasks=4, qos="high")

    def usage():
        return next(share.raw_usage for share in cluster.shares() if share.user == "student")

    wait(cluster, 10)
    assert usage() == pytest.approx(2 * 4 * 600, rel=1e-3)
    wait(cluster, 7 * 24 * 60)
    assert usage() == pytest.approx(4 * 600, rel=1e-3)


def test_age_lifts_a_polite_job_over_a_newer_one():
    weights = PrioritySettings(True, weight_age=1000, weight_partition=1000, max_age=HOUR)
    cluster = Controller(with_settings(SHARED, priority=weights))
    fill(cluster, 600, 8)
    polite = submit(cluster, nice=400)
    wait(cluster, 30)
    assert cluster.priority(polite) == 1000 + 500 - 400
    assert [submit(cluster), polite][::-1] == cluster.queue


def limited(limits, **qos):
    return Controller(replace(SHARED, qos=(Qos("normal", limits=limits, **qos),)))


@pytest.mark.parametrize(
    ("limits", "reason", "lifts"),
    [
        (Limits(max_jobs=1), "QOSMaxJobsPerUserLimit", True),
        (Limits(group_jobs=1), "QOSGrpJobsLimit", True),
        (Limits(max_tres_per_user={"cpu": 5}), "QOSMaxCpuPerUserLimit", True),
        (Limits(group_tres={"mem": 5000}), "QOSGrpMemLimit", True),
        (Limits(max_tres_per_job={"cpu": 3}), "QOSMaxCpuPerJobLimit", False),
        (Limits(max_wall=15 * MINUTE), "QOSMaxWallDurationPerJobLimit", False),
        (Limits(group_tres_minutes={"billing": 95}), "QOSGrpBillingMinutes", True),
    ],
)
def test_a_limit_holds_a_job_back_and_no_other(limits, reason, lifts):
    cluster = limited(limits)
    submit(cluster, 10, runs=5, tasks=2)
    job = submit(cluster, 20, runs=1, tasks=4)
    assert cluster.reason(job) == cluster.explain(job).breach.reason == reason
    wait(cluster, 10)
    assert job.start == (5 * MINUTE if lifts else None)


def test_a_limit_on_running_minutes_eases_as_jobs_run():
    cluster = limited(Limits(group_tres_run_minutes={"cpu": 100}))
    submit(cluster, 60, runs=60)
    job = submit(cluster, 60, runs=1)
    assert cluster.reason(job) == "QOSGrpCPURunMinutesLimit"
    wait(cluster, 30)
    assert job.start == 20 * MINUTE


def test_an_accounts_limit_covers_all_its_users():
    cluster = Controller(
        replace(SHARED, accounts=(Account("class", limits=Limits(group_tres={"cpu": 4})),))
    )
    first, second = (submit(cluster, tasks=3, user=name) for name in ("alice", "student"))
    assert (cluster.reason(second), cluster.explain(second).running) == (
        "AssocGrpCpuLimit",
        (first.id,),
    )


def test_some_limits_refuse_at_submission():
    cluster = limited(Limits(max_submit=3, max_wall=HOUR), deny_on_limit=True)
    for asked, detail in (
        ({"minutes": 61}, "QOSMaxWallDurationPerJobLimit"),
        ({"array": ArrayRequest((1, 2, 3, 4))}, "QOSMaxSubmitJobPerUserLimit"),
    ):
        with pytest.raises(RefusedError) as raised:
            submit(cluster, **asked)
        assert (raised.value.refusal, raised.value.detail) == (Refusal.LIMIT, detail)


@pytest.mark.parametrize("nodes", [4, 200])
def test_backfill_shortens_a_job_with_a_least_time_to_fit_a_gap(nodes):
    cluster = Controller(uniform_cluster(nodes, "slurm"))
    submit(cluster, 60, runs=60, min_nodes=nodes - 1)
    wait(cluster, 1)
    wide = submit(cluster, 10, runs=10, min_nodes=nodes)
    rigid = submit(cluster, 120, runs=100)
    flexible = submit(cluster, 120, runs=100, time_min=20 * MINUTE)
    wait(cluster, 1)
    assert (rigid.start, flexible.backfilled, flexible.limit) == (None, True, 58 * MINUTE)
    cluster.run_dry()
    assert wide.start // MINUTE == 60


def test_a_crowd_behind_a_limit_starts_in_order_as_soon_as_it_may():
    cluster = limited(Limits(max_tres_per_user={"cpu": 24}))
    submit(cluster, 10, runs=5, tasks=24)
    crowd = [submit(cluster, 10, runs=5) for _ in range(60)]
    cluster.run_dry()
    assert [job.start // MINUTE for job in crowd] == [5] * 24 + [10] * 24 + [15] * 12


@pytest.mark.parametrize("order", ["cancel", "hold"])
def test_a_crowd_behind_a_lifted_limit_outlasts_the_loss_of_its_first_jobs(order):
    cluster = limited(Limits(max_jobs=1))
    submit(cluster, 10, runs=5, partitions=("gpu",))
    submit(cluster, 30, runs=20, tasks=32, user="alice")
    *first, last = [submit(cluster, 10, runs=1) for _ in range(40)]
    wait(cluster, 6)
    assert 0 < len(cluster.queue) < 40
    for job in first:
        getattr(cluster, order)(job, "student")
    wait(cluster, 20)
    assert last.start // MINUTE == 20
