"""Failures, drains, reservations, power and changes of configuration."""

import pytest
from msgspec.structs import replace

from simcore.cluster.events import Change
from simcore.cluster.refusals import RefusedError
from simcore.cluster.requests import NEVER
from simcore.cluster.spec import (
    NodeGroup,
    Partition,
    PartitionState,
    PowerSettings,
    uniform_cluster,
)
from simcore.cluster.states import JobState, Power, Reason, Reservation
from simcore.engine.controller import Controller
from simcore.hardware import reports
from simcore.hardware.interface import Hardware
from simcore.scheduling.policies import POLICIES
from simcore.units import HOUR, MINUTE, SECOND
from tests.engine.clusters import SHARED, hosts, node_status, submit, wait, with_settings

every_policy = pytest.mark.parametrize("policy", POLICIES)


class SlowHardware(Hardware):
    """Boots take five minutes, and prologs and epilogs as long as they are told."""

    def __init__(self, prolog=0, epilog=0, failing=()):
        super().__init__()
        self.prolog, self.epilog, self.failing, self.due = prolog, epilog, failing, []

    def later(self, delay, now, report):
        if delay:
            self.due.append((now + delay, report))
            self.next_event = min(self.next_event, now + delay)
        return not delay

    def allocate(self, job, now):
        return self.later(self.prolog, now, reports.PrologEnded(job.id, self.failing))

    def release(self, job, now):
        return self.later(self.epilog, now, reports.EpilogEnded(job.id))

    def power_up(self, nodes, now):
        return self.later(5 * MINUTE, now, reports.NodesBooted(nodes))

    def advance(self, now):
        ready = [report for time, report in self.due if time <= now]
        self.due = [each for each in self.due if each[0] > now]
        self.next_event = min((time for time, _ in self.due), default=NEVER)
        return ready


@every_policy
def test_a_dead_node_requeues_its_job_elsewhere(policy):
    cluster = Controller(uniform_cluster(3, policy))
    job, fragile = submit(cluster, 60, runs=30), submit(cluster, 60, runs=30, requeue=False)
    wait(cluster, 10)
    cluster.set_down((0, 2), "power supply")
    wait(cluster, 60)
    assert [(run.id, run.state) for run in cluster.history(duplicates=True)] == [
        (job.id, JobState.NODE_FAIL),
        (job.id, JobState.COMPLETED),
        (fragile.id, JobState.NODE_FAIL),
    ]
    assert hosts(cluster, job) == "node03"


def test_a_failure_and_its_repair_leave_an_operators_drain_in_place():
    hardware = SlowHardware()
    cluster = Controller(uniform_cluster(2, "fcfs"), hardware=hardware)
    job = submit(cluster, 60, runs=30, requeue=False)
    cluster.drain((0, 1), "bad disk")
    hardware.later(MINUTE, 0, reports.NodesFailed((0, 2)))
    hardware.later(2 * MINUTE, 0, reports.NodesRepaired((0, 2)))
    wait(cluster, 3)
    seen = [(c.down, c.drain, c.reason, nodes) for c, nodes in cluster.conditions.items()]
    assert (job.state, seen) == (JobState.NODE_FAIL, [(False, True, "bad disk", (0, 1))])


def test_a_driven_job_is_told_which_node_failed():
    cluster = Controller(SHARED)
    submit(cluster, min_nodes=2)
    cluster.set_down((1, 2), "gone")
    last = cluster.take_events()[-1]
    assert (last.change, last.cause, last.node) == (Change.MUST_STOP, JobState.NODE_FAIL, "node02")


@every_policy
def test_a_job_that_needs_a_drained_node_lets_others_pass(policy):
    cluster = Controller(uniform_cluster(2, policy))
    running = submit(cluster, 10, runs=10)
    cluster.drain((0, 1), "bad disk")
    wide, narrow = submit(cluster, 10, min_nodes=2), submit(cluster, 10, runs=5)
    wait(cluster, 20)
    assert running.state is narrow.state is JobState.COMPLETED
    assert (cluster.reason(wide), cluster.next_event) == (Reason.NODES_DOWN, None)
    cluster.resume((0, 1))
    wait(cluster, 0)
    assert wide.start == 20 * MINUTE


@pytest.mark.parametrize("policy", ["easy", "conservative", "slurm"])
def test_only_jobs_that_end_in_time_start_before_maintenance(policy):
    cluster = Controller(uniform_cluster(2, policy))
    cluster.reserve(Reservation("patch", HOUR, 2 * HOUR, users=("root",), flags=("MAINT",)))
    long, short = submit(cluster, 61, runs=1), submit(cluster, 59, runs=1)
    assert cluster.reason(long) == Reason.NODES_RESERVED
    assert (cluster.expected(long).start, cluster.explain(long).reservation) == (2 * HOUR, "patch")
    wait(cluster, 90)
    assert node_status(cluster, 0).maintenance
    wait(cluster, 60)
    assert (long.start, short.start < MINUTE, cluster.reservations) == (2 * HOUR, True, {})


def test_a_reservation_serves_only_its_users():
    cluster = Controller(SHARED)
    cluster.reserve(Reservation("lab", HOUR, 3 * HOUR, "node08", users=("student",)))
    job = submit(cluster, 10, reservation="lab")
    with pytest.raises(RefusedError):
        submit(cluster, 10, reservation="lab", user="alice")
    assert cluster.reason(job) == "Reservation"
    wait(cluster, 61)
    assert (job.start, hosts(cluster, job)) == (HOUR, "node08")


def hybrid(resume_timeout=10 * MINUTE):
    spec = replace(
        uniform_cluster(1, "slurm"), nodes=(NodeGroup("c[1-2]", state="cloud"), NodeGroup("local1"))
    )
    power = PowerSettings(suspend_time=10 * MINUTE, resume_timeout=resume_timeout)
    return Controller(with_settings(spec, power=power), hardware=SlowHardware())


def test_a_cloud_node_boots_for_a_job_and_stops_when_idle():
    cluster = hybrid()
    local, cloud = submit(cluster, 60, runs=60), submit(cluster, 20, runs=20)
    powers = []
    for minutes in (1, 5, 29, 1):
        wait(cluster, minutes + (0.1 if not powers else 0))
        powers.append((node_status(cluster, 0).condition.power, cloud.shown_state))
    assert hosts(cluster, local) == "local1"
    assert powers == [
        (Power.BOOTING, JobState.CONFIGURING),
        (Power.ON, JobState.RUNNING),
        (Power.STOPPING, JobState.COMPLETED),
        (Power.OFF, JobState.COMPLETED),
    ]


def test_a_node_that_boots_too_slowly_is_set_down():
    cluster = hybrid(resume_timeout=MINUTE)
    job = submit(cluster, 20, runs=20, nodelist="c1")
    wait(cluster, 2)
    assert (node_status(cluster, 0).condition.reason, job.restarts) == ("ResumeTimeout reached", 1)


def test_prologs_and_epilogs_keep_the_node():
    cluster = Controller(
        uniform_cluster(1, "fcfs"), hardware=SlowHardware(10 * SECOND, 20 * SECOND)
    )
    first, second = submit(cluster, 5, runs=1), submit(cluster, 5, runs=1)
    wait(cluster, 1.25)
    assert (first.shown_state, node_status(cluster, 0).completing) == (JobState.COMPLETING, True)
    wait(cluster, 5)
    assert (first.end, second.start) == (70 * SECOND, 90 * SECOND)


def test_a_failed_prolog_drains_the_node_and_holds_the_job():
    cluster = Controller(uniform_cluster(2, "fcfs"), hardware=SlowHardware(SECOND, failing=(0, 1)))
    job = submit(cluster, 5, runs=1)
    wait(cluster, 1)
    assert node_status(cluster, 0).condition.reason == "Prolog error"
    assert cluster.reason(job) == Reason.LAUNCH_FAILED_HELD


def test_a_new_configuration_applies_to_waiting_jobs():
    closed = Partition("batch", default=True, state=PartitionState.DOWN)
    cluster = Controller(replace(uniform_cluster(2, "slurm"), partitions=(closed,)))
    small, large = submit(cluster, 5), submit(cluster, 5, min_nodes=3)
    assert cluster.reason(small) == "PartitionDown"
    cluster.reconfigure(uniform_cluster(4, "conservative"))
    wait(cluster, 0)
    assert [hosts(cluster, job) for job in (small, large)] == ["node01", "node[02-04]"]
    with pytest.raises(RefusedError, match="removed"):
        cluster.reconfigure(uniform_cluster(3, "slurm"))


def test_ten_thousand_nodes_fall_into_a_few_classes():
    cluster = Controller(uniform_cluster(10_000, "easy", cpus=64))
    for _ in range(100):
        submit(cluster, 5, min_nodes=7)
    cluster.drain((9000, 9100), "rack")
    seen = [(s.cpus, s.condition.drain, nodes) for _, s, nodes in cluster.node_statuses()]
    assert seen == [
        (64, False, (0, 700)),
        (0, False, (700, 9000, 9100, 10_000)),
        (0, True, (9000, 9100)),
    ]
