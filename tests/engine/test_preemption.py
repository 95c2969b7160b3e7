"""Preemption, suspension, and reservations that repeat or attract."""

import pytest
from msgspec.structs import replace

from simcore.cluster.conf.reader import read_cluster
from simcore.cluster.crontab import next_time
from simcore.cluster.requests import ArrayRequest
from simcore.cluster.spec import Qos
from simcore.cluster.states import JobState, Reservation
from simcore.engine.controller import Controller
from simcore.scheduling.policies import POLICIES
from simcore.units import DAY, HOUR, MINUTE
from tests.engine.clusters import restored, submit, wait

CONF = """
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=1000
SchedulerParameters=batch_sched_delay=0
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE,GANG
NodeName=n[1-2] CPUs=4 RealMemory=8000
PartitionName=requeue Nodes=ALL Default=YES
PartitionName=cancel Nodes=ALL PreemptMode=CANCEL
PartitionName=grace Nodes=ALL PreemptMode=CANCEL GraceTime=300
PartitionName=suspend Nodes=ALL PreemptMode=SUSPEND
PartitionName=safe Nodes=ALL PreemptMode=OFF
PartitionName=owner Nodes=ALL PriorityTier=2
"""


def site(more="", **changes):
    return Controller(replace(read_cluster(CONF + more), **changes))


def run(cluster, partition, runs, tasks=8, **fields):
    job = submit(cluster, 120, runs, partitions=(partition,), tasks=tasks, **fields)
    wait(cluster, 1)
    return job


def story(cluster, job):
    """The state of each run, with its start and end in minutes."""
    runs = cluster.history([job.id], duplicates=True)
    return [(each.state, each.start // MINUTE, each.end // MINUTE) for each in runs]


@pytest.mark.parametrize("policy", POLICIES)
@pytest.mark.parametrize(
    ("partition", "runs", "owner_starts"),
    [
        ("requeue", [("PREEMPTED", 0, 1), ("COMPLETED", 11, 71)], 1),
        ("cancel", [("PREEMPTED", 0, 1)], 1),
        ("grace", [("PREEMPTED", 0, 6)], 6),
        ("suspend", [("COMPLETED", 0, 70)], 1),
        ("safe", [("COMPLETED", 0, 60)], 60),
    ],
)
def test_a_job_makes_way_as_its_mode_says(policy, partition, runs, owner_starts):
    cluster = site(policy=policy)
    low, high = run(cluster, partition, 60), run(cluster, "owner", 10)
    cluster = restored(cluster)
    cluster.run_dry()
    assert story(cluster, low) == runs
    assert story(cluster, high) == [("COMPLETED", owner_starts, owner_starts + 10)]


def test_no_more_jobs_are_preempted_than_need_be():
    cluster = site()
    jobs = [run(cluster, "cancel", 60, tasks=2) for _ in range(4)]
    assert run(cluster, "owner", 10, tasks=3, max_nodes=1).state is JobState.RUNNING
    assert [job.state for job in jobs].count(JobState.PREEMPTED) == 2


def test_nobody_is_preempted_in_vain():
    cluster = site()
    low = run(cluster, "cancel", 60, tasks=4)
    run(cluster, "safe", 60, tasks=4)
    assert run(cluster, "owner", 10).state is JobState.PENDING
    assert low.state is JobState.RUNNING


def test_a_suspended_job_keeps_its_memory():
    cluster = site()
    low = run(cluster, "suspend", 60, memory_per_node=6000)
    assert run(cluster, "owner", 10).state is JobState.PENDING
    assert low.state is JobState.RUNNING


def test_suspension_waits_for_the_grace_time_of_the_other_victims():
    cluster = site()
    paused = run(cluster, "suspend", 60, tasks=4)
    run(cluster, "grace", 60, tasks=4)
    high = run(cluster, "owner", 10)
    cluster.run_dry()
    assert story(cluster, high) == [("COMPLETED", 7, 17)]
    assert story(cluster, paused) == [("COMPLETED", 0, 70)]


def test_a_young_job_is_exempt():
    cluster = site("PreemptExemptTime=00:20:00")
    low, _ = run(cluster, "cancel", 60), run(cluster, "owner", 10)
    cluster.run_dry()
    assert story(cluster, low) == [("PREEMPTED", 0, 20)]


def test_every_task_of_an_array_preempts():
    cluster = site()
    jobs = [run(cluster, "cancel", 60, tasks=2) for _ in range(4)]
    run(cluster, "owner", 10, tasks=2, array=ArrayRequest((0, 1, 2)))
    assert [job.state for job in jobs].count(JobState.PREEMPTED) == 3


def test_a_qos_preempts_only_those_that_it_lists():
    qos = (Qos("normal"), Qos("spot"), Qos("urgent", preempt=("spot",)))
    cluster = site("PreemptType=preempt/qos", qos=qos)
    jobs = [run(cluster, "owner", 60, tasks=4, qos=name) for name in ("normal", "spot")]
    urgent = [run(cluster, "requeue", 30, tasks=4, qos="urgent") for _ in range(2)]
    assert [job.restarts for job in jobs] == [0, 1]
    assert [job.state for job in urgent] == [JobState.RUNNING, JobState.PENDING]


def test_a_job_that_is_resumed_waits_until_its_cpus_are_free():
    cluster = site()
    first = run(cluster, "safe", 60)
    cluster.suspend_job(first, "root")
    second = run(cluster, "safe", 10)
    cluster.resume_job(first, "root")
    assert cluster.explain(first).running == (second.id,)
    cluster.run_dry()
    assert story(cluster, first) == [("COMPLETED", 0, 70)]


def test_a_daily_reservation_keeps_its_nodes_every_day():
    cluster = site()
    cluster.reserve(Reservation("lab", HOUR, 2 * HOUR, users=("alice",), flags=("DAILY",)))
    cluster.advance(3 * DAY)
    job = run(cluster, "safe", 10)
    cluster.run_dry()
    assert job.start // MINUTE == (3 * DAY + 2 * HOUR) // MINUTE


def test_a_magnetic_reservation_takes_only_its_own_users_jobs():
    cluster = site()
    cluster.reserve(Reservation("lab", 0, DAY, users=("alice",), flags=("MAGNETIC",)))
    other, own = run(cluster, "safe", 10), run(cluster, "safe", 10, user="alice")
    assert (other.state, own.state) == (JobState.PENDING, JobState.RUNNING)
    assert own.request.reservation == "lab"


@pytest.mark.parametrize(
    ("times", "first"),  # time begins on Thursday 1 January
    [
        ("*/15 * * * *", 15 * MINUTE),
        ("30 3 * * 1", 4 * DAY + 210 * MINUTE),
        ("0 0 10 * sat", 2 * DAY),
        ("@monthly", 31 * DAY),
    ],
)
def test_a_crontab_gives_the_next_time(times, first):
    assert next_time(times, 0) == first


@pytest.mark.parametrize(("minutes", "overtakes"), [(20, True), (300, False)])
def test_backfill_preempts_for_a_job_that_delays_none_ahead_of_it(minutes, overtakes):
    cluster = site()
    run(cluster, "safe", 100, tasks=4)
    low = run(cluster, "requeue", 100, tasks=4)
    wide = run(cluster, "owner", 10)
    small = submit(cluster, minutes, 10, partitions=("owner",), tasks=4)
    wait(cluster, 1)
    assert (small.start is not None, low.restarts) == (overtakes, overtakes)
    cluster.run_dry()
    assert wide.start // MINUTE == 100


@pytest.mark.parametrize("policy", POLICIES)
def test_a_job_queues_ahead_of_those_that_it_may_preempt(policy):
    qos = (Qos("normal", priority=9), Qos("spot"), Qos("urgent", priority=10, preempt=("spot",)))
    cluster = site("PreemptType=preempt/qos", qos=qos, policy=policy)
    run(cluster, "safe", 60)
    for name in ("spot", "normal", "urgent"):
        run(cluster, "safe", 10, qos=name)
    assert [job.qos for job in cluster.queue] == ["normal", "urgent", "spot"]


def test_a_job_for_which_backfill_preempts_starts_in_the_next_cycle():
    cluster = site()
    run(cluster, "safe", 100, tasks=4)
    low = run(cluster, "cancel", 100, tasks=4)
    run(cluster, "owner", 10)
    small = submit(cluster, 20, 10, partitions=("owner",), tasks=4)
    wait(cluster, 2)
    assert small.start - low.end == cluster.settings.scheduler.bf_interval


def test_backfill_keeps_nodes_for_a_job_as_if_its_prey_had_left():
    cluster = site()
    submit(cluster, 30, 30, partitions=("safe",), tasks=4)
    run(cluster, "cancel", 100, tasks=2)
    run(cluster, "owner", 10)
    short = submit(cluster, 60, 5, partitions=("requeue",), tasks=2)
    wait(cluster, 1)
    assert short.state is JobState.PENDING
