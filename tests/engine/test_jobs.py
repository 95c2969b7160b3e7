import pytest

from simcore.blobs import Blobs
from simcore.cluster import nodesets
from simcore.cluster.events import Change
from simcore.cluster.refusals import Refusal, RefusedError
from simcore.cluster.requests import ArrayRequest, Dependency, WarningSignal
from simcore.cluster.requests import DependencyKind as Kind
from simcore.cluster.states import JobState
from simcore.engine.controller import Controller
from simcore.hardware.work import Work
from simcore.units import MINUTE, SECOND
from tests.engine.clusters import SHARED, hosts, request, restored, submit, wait


@pytest.fixture
def cluster():
    return Controller(SHARED)


def changes(cluster):
    return [(each.change, each.at) for each in cluster.take_events()]


def after(kind, *jobs, **more):
    return {"dependencies": tuple(Dependency(kind, job.id, **more) for job in jobs)}


def refusal(action, *arguments, **options):
    with pytest.raises(RefusedError) as raised:
        action(*arguments, **options)
    return raised.value.refusal


def test_a_job_past_its_limit_is_warned_stopped_and_killed(cluster):
    job = submit(cluster, 2, warning=WarningSignal(10, MINUTE))
    wait(cluster, 3)
    assert job.shown_state is JobState.COMPLETING
    cluster.finish(job, signal=9)
    assert changes(cluster) == [
        (Change.QUEUED, 0),
        (Change.STARTED, 0),
        (Change.WARNED, MINUTE),
        (Change.MUST_STOP, 2 * MINUTE),
        (Change.MUST_DIE, 2 * MINUTE + 30 * SECOND),
        (Change.ENDED, 3 * MINUTE),
    ]
    assert (job.state, job.exit_signal, cluster.reason(job)) == (JobState.TIMEOUT, 0, "TimeLimit")


def test_a_job_that_ends_exactly_at_its_limit_succeeds(cluster):
    driven, background = submit(cluster, 2), submit(cluster, 2, runs=2)
    cluster.advance(2 * MINUTE, settle=False)
    cluster.finish(driven)
    cluster.advance(2 * MINUTE)
    assert [driven.state, background.state] == [JobState.COMPLETED] * 2
    assert cluster.next_event is None


def test_raising_the_limit_of_a_running_job_lets_it_finish(cluster):
    job = submit(cluster, 5, runs=8)
    assert refusal(cluster.update, job, "student", time_limit=10 * MINUTE) is Refusal.ACCESS_DENIED
    cluster.update(job, "root", time_limit=10 * MINUTE)
    wait(cluster, 20)
    assert (job.state, job.end) == (JobState.COMPLETED, 8 * MINUTE)


def test_only_some_refusals_use_up_an_id(cluster):
    refusal(submit, cluster, partitions=("nowhere",))
    first = submit(cluster)
    refusal(submit, cluster, cpus_per_task=5)
    assert [first.id, cluster.test_only(request()).job_id, submit(cluster).id] == [1, 3, 4]


def test_others_cannot_touch_a_job(cluster):
    job = submit(cluster)
    for action in (cluster.cancel, cluster.hold, cluster.release, cluster.requeue):
        assert refusal(action, job, "alice") is Refusal.ACCESS_DENIED


def test_a_user_cannot_release_an_operators_hold(cluster):
    job = submit(cluster, begin=MINUTE)
    cluster.hold(job, "root")
    assert (cluster.reason(job), cluster.priority(job)) == ("JobHeldAdmin", 0)
    assert refusal(cluster.release, job, "student") is Refusal.ACCESS_DENIED
    cluster.release(job, "root")
    assert cluster.reason(job) == "BeginTime"
    wait(cluster, 2)
    assert job.start == MINUTE


def test_a_requeued_job_waits_two_minutes_and_keeps_both_records(cluster):
    job = submit(cluster, runs=10)
    wait(cluster, 1)
    cluster.requeue(job, "student")
    assert (cluster.reason(job), job.restarts) == ("BeginTime", 1)
    wait(cluster, 30)
    runs = [(run.state, run.start) for run in cluster.history(duplicates=True)]
    assert runs == [(JobState.REQUEUED, 0), (JobState.COMPLETED, 181 * SECOND)]
    assert len(cluster.history()) == 1


def test_a_refused_update_changes_nothing(cluster):
    job = submit(cluster, 31, partitions=("debug",))
    assert refusal(cluster.update, job, "student", partitions=("no",)) is Refusal.INVALID_PARTITION
    assert cluster.reason(job) == "PartitionTimeLimit"
    cluster.update(job, "student", time_limit=30 * MINUTE)
    wait(cluster, 0)
    assert job.state is JobState.RUNNING


def test_a_job_that_cannot_meet_its_deadline_is_removed(cluster):
    submit(cluster, 60, min_nodes=8, exclusive=True)
    job = submit(cluster, 10, deadline=30 * MINUTE)
    wait(cluster, 25)
    assert (job.state, job.end) == (JobState.DEADLINE, 20 * MINUTE + SECOND)


def test_an_immediate_request_is_refused_when_nodes_are_busy(cluster):
    submit(cluster, min_nodes=8, exclusive=True)
    cluster.take_events()
    assert refusal(submit, cluster, batch=False, immediate=True) is Refusal.NODES_BUSY
    assert changes(cluster) == []


def test_the_last_task_of_an_array_keeps_its_id(cluster):
    submit(cluster, runs=1, array=ArrayRequest((1, 2, 3)))
    assert [(job.array_task, job.id) for job in cluster.find(1)] == [(1, 2), (2, 3), (3, 1)]
    assert submit(cluster).id == 4


def test_an_array_keeps_to_its_throttle(cluster):
    job = submit(cluster, runs=10, array=ArrayRequest(tuple(range(1, 7)), throttle=2))
    assert list(nodesets.members(job.array_waiting)) == [3, 4, 5, 6]
    assert cluster.reason(job) == "JobArrayTaskLimit"
    cluster.set_throttle(job, "student", 3)
    wait(cluster, 12)
    assert [task.start // MINUTE for task in cluster.find(1)] == [0, 0, 0, 10, 10, 10]


def test_tasks_that_are_dropped_use_no_id(cluster):
    job = submit(cluster, runs=1, begin=MINUTE, array=ArrayRequest((1, 2, 3)))
    cluster.cancel_tasks(job, [2], "student")
    last = submit(cluster, **after(Kind.AFTER_ANY, job))
    wait(cluster, 3)
    assert ([task.array_task for task in cluster.find(1)], last.id) == ([1, 3], 2)
    assert last.state is JobState.RUNNING


def test_unstarted_tasks_can_be_cancelled_singly(cluster):
    job = submit(cluster, hold=True, array=ArrayRequest((1, 2, 3, 4)))
    for task in cluster.split(job, [2, 9]):
        cluster.cancel(task, "student")
    assert list(nodesets.members(job.array_waiting)) == [1, 3, 4]
    assert cluster.find(1, 2)[0].state is JobState.CANCELLED


@pytest.mark.parametrize(
    ("outcome", "started"),
    [
        (JobState.COMPLETED, [Kind.AFTER_OK, Kind.AFTER_ANY]),
        (JobState.FAILED, [Kind.AFTER_NOT_OK, Kind.AFTER_ANY]),
    ],
)
def test_dependencies_follow_how_a_job_ended(cluster, outcome, started):
    first = cluster.submit(request(), Work(MINUTE, outcome))
    kinds = (Kind.AFTER_OK, Kind.AFTER_NOT_OK, Kind.AFTER_ANY)
    jobs = {kind: submit(cluster, **after(kind, first)) for kind in kinds}
    assert {cluster.reason(job) for job in jobs.values()} == {"Dependency"}
    wait(cluster, 2)
    assert [kind for kind, job in jobs.items() if job.start == MINUTE] == started
    assert "DependencyNeverSatisfied" in [cluster.reason(job) for job in jobs.values()]


def test_after_counts_its_delay_from_the_start(cluster):
    first = submit(cluster, begin=MINUTE)
    second = submit(cluster, **after(Kind.AFTER, first, delay=5 * MINUTE))
    wait(cluster, 10)
    assert second.start == 6 * MINUTE


def test_one_of_several_dependencies_may_be_enough(cluster):
    held, quick = submit(cluster, hold=True), submit(cluster, runs=1)
    both = submit(cluster, **after(Kind.AFTER_OK, held, quick))
    either = submit(cluster, any_dependency=True, **after(Kind.AFTER_OK, held, quick))
    wait(cluster, 2)
    assert ([each.job for each in both.dependencies], either.start) == ([held.id], MINUTE)


def test_corresponding_tasks_wait_only_for_each_other(cluster):
    tasks = ArrayRequest((1, 2, 3))
    first = submit(cluster, array=tasks)
    second = submit(cluster, array=tasks, **after(Kind.AFTER_CORRESPONDING, first))
    whole = submit(cluster, **after(Kind.AFTER_OK, first))
    for task in cluster.find(first.id):
        cluster.finish(task, exit_code=int(task.array_task == 2))
    wait(cluster, 0)
    reasons = [cluster.reason(job) for job in (*cluster.find(second.id), whole)]
    assert reasons == ["None", "DependencyNeverSatisfied", "None", "DependencyNeverSatisfied"]


def test_singletons_run_one_after_another(cluster):
    single = {"dependencies": (Dependency(Kind.SINGLETON),), "runs": 1}
    jobs = [submit(cluster, name=name, **single) for name in ("a", "a", "b", "a")]
    wait(cluster, 5)
    assert [job.start // MINUTE for job in jobs] == [0, 1, 0, 2]


def test_a_long_chain_is_cancelled_without_recursion(cluster):
    jobs = [submit(cluster, hold=True)]
    for _ in range(2000):
        doomed = after(Kind.AFTER_OK, jobs[-1])
        jobs.append(submit(cluster, kill_on_invalid_dependency=True, **doomed))
    cluster.cancel(jobs[0], "student")
    assert {job.state for job in jobs} == {JobState.CANCELLED}


def test_a_circular_dependency_is_refused(cluster):
    first = submit(cluster, hold=True)
    circle = after(Kind.AFTER_OK, submit(cluster, **after(Kind.AFTER_OK, first)))
    assert refusal(cluster.update, first, "student", **circle) is Refusal.CIRCULAR_DEPENDENCY


def test_the_parts_of_a_heterogeneous_job_start_together(cluster):
    submit(cluster, runs=5, partitions=("gpu",), min_nodes=2, exclusive=True)
    job = submit(cluster, cpus_per_task=2, components=(request(partitions=("gpu",), tasks=2),))
    wait(cluster, 6)
    parts = [(part.start // MINUTE, hosts(cluster, part)) for part in cluster.find(job.id)]
    assert parts == [(5, "node01"), (5, "gpu01")]
    cluster.finish(job)
    assert not cluster.running


def test_the_parts_of_a_heterogeneous_job_share_no_node(cluster):
    job = submit(cluster, tasks=2, components=(request(min_nodes=2, cpus_per_task=2),))
    assert [hosts(cluster, part) for part in cluster.find(job.id)] == ["node01", "node[02-03]"]


def test_a_job_too_long_for_its_partition_is_cut_if_it_has_a_minimum_time(cluster):
    job = submit(cluster, 60, partitions=("debug",), time_min=10 * MINUTE)
    assert (job.state, job.limit) == (JobState.RUNNING, 30 * MINUTE)


def test_old_jobs_leave_the_snapshot_and_stay_in_the_history():
    blobs = Blobs()
    cluster = Controller(SHARED, blobs=blobs)
    for number in range(200):
        submit(cluster, runs=1, user="alice" if number == 70 else "student")
        wait(cluster, 1)
    wait(cluster, 5)
    again = restored(cluster, blobs)
    assert (again.jobs, len(again.freeze().archive.recent)) == ({}, 8)
    assert [job.id for job in again.history(users=["alice"])] == [71]
    assert [job.id for job in again.history(since=10 * MINUTE, until=11 * MINUTE)] == [10, 11, 12]
    assert (again.job(5).end, again.statistics.completed) == (5 * MINUTE, 200)


def test_a_held_job_is_accepted_though_no_node_could_run_it(cluster):
    job = submit(cluster, hold=True, memory_per_cpu=9000, tasks=2)
    assert cluster.tres(job) == {"cpu": 2, "mem": 18000, "node": 1, "billing": 2}
    cluster.release(job, "student")
    assert cluster.reason(job) == "BadConstraints"
    assert refusal(submit, cluster, memory_per_cpu=9000, tasks=2) is Refusal.MEMORY_PER_NODE


def test_a_job_that_no_node_could_run_is_on_record_as_failed(cluster):
    refusal(submit, cluster, cpus_per_task=9)
    [job] = cluster.jobs.values()
    assert (job.id, job.state, cluster.reason(job)) == (1, JobState.FAILED, "BadConstraints")


def test_a_held_jobs_dependencies_are_met_only_once_it_is_released(cluster):
    job = submit(cluster, hold=True, **after(Kind.AFTER_OK, submit(cluster, runs=1)))
    wait(cluster, 2)
    assert len(job.dependencies) == 1
    cluster.release(job, "student")
    assert (job.dependencies, job.queued) == ((), True)


def test_a_trial_overlooks_the_partitions_time_limit(cluster):
    refusal(cluster.test_only, request(memory_per_node=50_000))
    forecast = cluster.test_only(request(9 * 24 * 60))
    assert (forecast.job_id, forecast.start) == (2, 0)


def test_a_script_killed_by_a_signal_is_a_launch_failure(cluster):
    cluster.finish(job := submit(cluster), signal=11)
    assert (job.state, cluster.reason(job)) == (JobState.FAILED, "JobLaunchFailure")
