from collections import Counter

import pytest
from msgspec.structs import replace

from simcore.cluster import nodesets
from simcore.cluster.spec import uniform_cluster
from simcore.engine.controller import Controller
from simcore.hardware.ledger import HardwareError
from simcore.hardware.outcomes import Fate, Outcome
from simcore.scheduling.fcfs import Fcfs
from simcore.scheduling.policies import POLICIES
from simcore.units import DAY, HOUR
from simcore.workloads import injections as do
from simcore.workloads.cirne import Cirne
from simcore.workloads.replaying import replay
from simcore.workloads.scenario import Scenario, play
from tests.engine.clusters import SHARED, node_status
from tests.hardware.replays import job, played, runs

REQUEUE_DELAY = 121 / 60


def states(stage):
    return Counter(state for _, state, *_ in runs(stage))


@pytest.mark.parametrize("policy", POLICIES)
def test_an_empty_scenario_leaves_the_schedule_as_it_is(policy):
    workload, spec = Cirne(jobs=200, nodes=128).workload(1), uniform_cluster(128, policy)
    plain, staged = replay(workload, Controller(spec)), play(Scenario(), workload, spec)[0]
    assert [(j.start, j.end, j.nodes) for j in staged.jobs] == [
        (j.start, j.end, j.nodes) for j in plain.jobs
    ]


@pytest.mark.parametrize(
    ("outcome", "expected"),
    [
        ("normal", [(1, "COMPLETED", 0, 10, "node01")]),
        ("overrun", [(1, "TIMEOUT", 0, 60, "node01")]),
        ("application_failure", [(1, "FAILED", 0, 4, "node01")]),
        ("slow_node", [(1, "COMPLETED", 0, 30, "node01")]),
        ("control_failure", [(1, "FAILED", 0, 4, "node01")]),
        (
            "node_failure",
            [
                (1, "NODE_FAIL", 0, 4, "node01"),
                (1, "COMPLETED", 4 + REQUEUE_DELAY, pytest.approx(14 + REQUEUE_DELAY), "node02"),
            ],
        ),
    ],
)
def test_each_outcome_ends_a_job_in_its_own_way(outcome, expected):
    assert runs(played([job()], do.JobOutcome(outcome, after="4min", factor=3))) == expected


def test_a_control_failure_leaves_its_nodes_unusable_until_they_are_repaired():
    fault = do.JobOutcome("control_failure", name=1, after=60, repair_minutes=100)
    stage = played([job(min_nodes=2), job(min_nodes=4), job(at=5, min_nodes=2)], fault)
    assert [(id_, start) for id_, _, start, *_ in runs(stage)] == [(1, 0), (2, 101), (3, 5)]


def test_percentages_add_up():
    faults = do.JobOutcome("overrun", percent=30), do.JobOutcome("application_failure", percent=70)
    counts = states(played([job(at=n) for n in range(1000)], *faults, nodes=100))
    assert counts.keys() == {"TIMEOUT", "FAILED"}
    assert 255 < counts["TIMEOUT"] < 345


def test_counts_are_exact_and_the_seed_chooses_the_jobs():
    faults = do.JobOutcome("overrun", count=7), do.JobOutcome("application_failure", count=5)
    jobs = [job(min_nodes=9)] * 20 + [job(at=n) for n in range(40)]  # the wide ones are refused
    stages = [played(jobs, *faults, seed=seed) for seed in range(5)]
    assert all(states(stage) == {"TIMEOUT": 7, "FAILED": 5, "COMPLETED": 28} for stage in stages)
    assert len({tuple(runs(stage)) for stage in stages}) == 5


def test_a_name_goes_before_a_percentage():
    faults = do.JobOutcome("overrun"), do.JobOutcome("normal", name=("keep-*", 3))
    stage = played([job(name="keep-me"), job(name="other"), job()], *faults)
    assert [state for _, state, *_ in runs(stage)] == ["COMPLETED", "TIMEOUT", "COMPLETED"]


def test_a_fault_that_its_job_did_not_live_to_see_goes_to_the_next():
    fault = do.JobOutcome(count=1, among=1, after="20min")
    stage = played([job(), job(at=15, runs=30), job(at=16, runs=30)], fault)
    assert [state for _, state, *_ in runs(stage)] == ["COMPLETED", "FAILED", "COMPLETED"]


def test_a_new_outcome_is_one_class(monkeypatch):
    monkeypatch.setattr(Outcome, "known", dict(Outcome.known))

    class Limp(Outcome, name="limp"):
        def fate(self, run):
            return Fate(slowdown=run.job.node_count)

    assert runs(played([job(min_nodes=3)], do.JobOutcome("limp")))[0][3] == 30


def test_a_rack_fails_as_one():
    jobs = [job(requeue=False) for _ in range(6)]
    stage = played(jobs, (5, do.NodeFailure("node06", rack_size=4)), nodes=6)
    assert [nodes for _, state, *_, nodes in runs(stage) if state == "NODE_FAIL"] == [
        "node05",
        "node06",
    ]


def test_a_node_with_two_faults_waits_for_the_later_repair():
    faults = (1, do.NodeFailure("node01", 100)), (2, do.NodeFailure("node01", 10))
    assert runs(played([job(runs=0), job(at=3)], *faults, nodes=1))[-1][2] == 101


@pytest.mark.parametrize("rack_size", [1, 10])
def test_nodes_fail_as_often_as_their_mean_time_between_failures_says(rack_size):
    fault = do.RandomFailures("1d", rack_size=rack_size, repair_minutes=1)
    stage = played([job(), job(at=30 * 24 * 60)], fault, nodes=100)
    assert stage.simulated.state.counts["node failures"] == pytest.approx(3000, rel=0.15)


def test_a_drain_lets_its_job_end_and_holds_back_the_next():
    stage = played([job(), job()], (1, do.Drain("node01", minutes=29)), nodes=1)
    assert runs(stage) == [(1, "COMPLETED", 0, 10, "node01"), (2, "COMPLETED", 30, 40, "node01")]


def test_resuming_a_dead_node_mends_it():
    faults = (1, do.NodeFailure("node01", None)), (20, do.ResumeNodes())
    assert runs(played([job()], *faults, nodes=1))[-1] == (1, "COMPLETED", 20, 30, "node01")


def test_jobs_keep_clear_of_a_maintenance_window():
    stage = played([job(limit=31), job(limit=30)], do.Reserve("", 30, 60))
    assert [start for _, _, start, *_ in runs(stage)] == [90, 0]


def test_prologs_and_epilogs_hold_the_nodes():
    stage = played([job(), job()], do.Prolog("1min"), do.Epilog("2min"), nodes=1)
    assert runs(stage) == [(1, "COMPLETED", 0, 11, "node01"), (2, "COMPLETED", 13, 24, "node01")]


def test_a_failed_prolog_drains_its_node_and_the_job_runs_elsewhere():
    stage = played([job()], do.Prolog(60, 100, "node01", None))
    assert [(state, nodes) for _, state, *_, nodes in runs(stage)] == [
        ("REQUEUED", "node01"),
        ("COMPLETED", "node02"),
    ]
    assert node_status(stage, 0).condition.reason == "Prolog error"


def test_a_failed_epilog_drains_its_node_but_spares_the_job():
    stage = played([job(), job()], do.Epilog(0, 100, repair_minutes=30), nodes=1)
    assert runs(stage) == [(1, "COMPLETED", 0, 10, "node01"), (2, "COMPLETED", 40, 50, "node01")]


def test_blocks_are_aligned_and_of_fixed_sizes():
    stage = played([job(), job(min_nodes=3)], do.Blocks((4, 2)), nodes=8)
    assert [nodes for *_, nodes in runs(stage)] == ["node[01-02]", "node[05-08]"]


def test_a_replay_gives_up_on_a_job_that_failures_never_let_finish():
    long = job(runs=30 * 24 * 60, limit=31 * 24 * 60)
    stage = played([long], do.RandomFailures("1h", repair_minutes=1), nodes=1)
    assert states(stage) == {"NODE_FAIL": 5001, "CANCELLED": 1}


def test_a_long_job_outlasts_any_number_of_failures_elsewhere():
    fault = do.RandomFailures("2min", nodes="node02", repair_minutes=1)
    stage = played([job(runs=20 * 24 * 60, limit=21 * 24 * 60)], fault)
    assert (states(stage), stage.now) == ({"COMPLETED": 1}, 20 * DAY)


def test_the_repair_of_a_drained_node_does_not_end_its_drain():
    events = (1, do.Drain("node01", minutes=99)), (2, do.NodeFailure("node01", 5))
    assert runs(played([job(runs=0), job(at=3)], *events, nodes=1))[-1][2] == 100


def test_a_held_job_does_not_keep_the_failures_going():
    assert played([job(), job(hold=True)], do.RandomFailures("10d")).now < HOUR


class Forgetful(Fcfs):
    """Takes the nodes of running jobs for free."""

    def schedule(self, now):
        for _, _, running in self.machine.running:
            self.machine.pool.give(running)
        super().schedule(now)


class Hopeful(Fcfs):
    """Takes every node for healthy."""

    def schedule(self, now):
        self.machine.pool.set_out(())
        super().schedule(now)


@pytest.mark.parametrize("spec", [uniform_cluster(4, "fcfs"), replace(SHARED, policy="fcfs")])
def test_a_double_allocation_is_an_error_that_names_both_jobs(spec):
    message = r"double allocation: job 2 \(late\) was started on node01, held by job 1 \(early\)"
    with pytest.raises(HardwareError, match=message):
        played([job(name="early"), job(at=1, name="late")], spec=spec, policy=Forgetful)


def test_a_start_on_a_dead_node_is_an_error_that_names_the_job():
    jobs = [job(runs=0), job(at=2, name="unlucky")]
    with pytest.raises(HardwareError, match=r"2 \(unlucky\) was started on the dead node node01"):
        played(jobs, (1, do.NodeFailure("node01")), policy=Hopeful)


def test_jobs_may_share_a_node_if_they_share_no_cpu():
    stage = played([job(), job()], spec=SHARED)
    assert nodesets.count(nodesets.of(each.nodes[0] for each in stage.history())) == 1
