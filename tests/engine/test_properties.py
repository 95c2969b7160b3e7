"""Random use of every feature at once, under every policy."""

from contextlib import suppress
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import msgpack
from msgspec.structs import replace

from simcore.blobs import Blobs
from simcore.cluster import nodesets
from simcore.cluster.events import Change
from simcore.cluster.refusals import RefusedError
from simcore.cluster.requests import ArrayRequest, Dependency, DependencyKind, WarningSignal
from simcore.cluster.spec import (
    Gres,
    Limits,
    NodeGroup,
    Partition,
    PowerSettings,
    PreemptMode,
    PreemptSettings,
    Qos,
    uniform_cluster,
)
from simcore.cluster.states import JobState, Reservation
from simcore.engine.controller import Controller
from simcore.hardware.work import Work
from simcore.scheduling.policies import POLICIES
from simcore.units import DAY, MINUTE, SECOND
from tests.engine.clusters import SHARED, request, restored, with_settings

VARIED = replace(
    with_settings(SHARED, power=PowerSettings(suspend_time=3 * MINUTE)),
    nodes=(*SHARED.nodes, NodeGroup("cloud[1-3]", 4, 8000, state="cloud", weight=5)),
    partitions=(*SHARED.partitions, Partition("any", default_time=20 * MINUTE, priority_tier=2)),
    qos=(Qos("normal"), Qos("few", 10, 2.0, limits=Limits(max_jobs=2, group_tres={"cpu": 9}))),
    licenses={"solver": 2},
)
WHOLE = with_settings(uniform_cluster(10, "slurm", cpus=4), min_job_age=MINUTE)
TIERED = replace(
    with_settings(VARIED, preemption=PreemptSettings("partition_prio", PreemptMode.SUSPEND, True)),
    partitions=(
        replace(VARIED.partitions[0], priority_tier=3),
        VARIED.partitions[1],
        replace(VARIED.partitions[2], preempt_mode=PreemptMode.CANCEL, grace_time=MINUTE),
        replace(VARIED.partitions[3], preempt_mode=PreemptMode.REQUEUE),
    ),
)
RANKED = replace(
    with_settings(VARIED, preemption=PreemptSettings("qos", PreemptMode.REQUEUE, False, MINUTE)),
    qos=(
        Qos("normal", grace_time=30 * SECOND),
        replace(VARIED.qos[1], preempt=("normal", "spot"), preempt_mode=PreemptMode.SUSPEND),
        Qos("spot", preempt_mode=PreemptMode.SUSPEND),
        Qos("urgent", 20, preempt=("normal", "spot", "few")),
    ),
)
SPECS = {"varied": VARIED, "whole": WHOLE, "tiered": TIERED, "ranked": RANKED}


def random_request(random, spec, newest, *, part=False):
    options = {
        "min_nodes": lambda: random.randint(1, 5),
        "tasks": lambda: random.randint(1, 12),
        "cpus_per_task": lambda: random.randint(1, 4),
        "exclusive": lambda: True,
        "memory_per_node": lambda: random.choice([0, 500, 5000]),
        "nodelist": lambda: f"node0{random.randint(1, 8)}",
    }
    if spec is not WHOLE:
        options |= {
            "partitions": lambda: tuple(random.sample(["debug", "batch", "gpu", "any"], 2)),
            "gpus": lambda: Gres(count=random.randint(1, 3)),
            "constraint": lambda: random.choice(["amd", "[intel|amd]"]),
            "qos": lambda: "few",
            "licenses": lambda: (("solver", 1),),
        }
    if not part:
        options |= {
            "array": lambda: ArrayRequest(tuple(range(random.randint(1, 6))), random.randint(0, 2)),
            "hold": lambda: True,
            "nice": lambda: random.randint(0, 9),
            "reservation": lambda: "r0",
            "warning": lambda: WarningSignal(10, MINUTE),
            "components": lambda: (random_request(random, spec, newest, part=True),),
            "dependencies": lambda: tuple(
                Dependency(random.choice(list(DependencyKind)), random.randint(1, newest))
                for _ in range(random.randint(1, 2))
            ),
        }
    chosen = {name: make() for name, make in options.items() if random.random() < 0.17}
    if spec is TIERED and random.random() < 0.4:
        chosen["partitions"] = (random.choice(["debug", "any"]),)
    if spec is RANKED:
        chosen["qos"] = random.choice(spec.qos).name
    if "min_nodes" in chosen and random.random() < 0.3:
        chosen["max_nodes"] = chosen["min_nodes"] + 2
    return request(random.randint(1, 25), random.choice(["student", "alice"]), **chosen)


def act(cluster, spec, random):
    """One thing that a user, an operator or the passing of time might do."""
    live = sorted(cluster.jobs)
    job = cluster.jobs[random.choice(live)] if live else None
    nodes = nodesets.of(random.sample(range(cluster.nodes.count), 2))
    roll = random.random()
    if roll < 0.5 or job is None:
        outcome = random.choice([JobState.COMPLETED] * 3 + [JobState.FAILED])
        work = Work(random.randint(1, 1200) * SECOND, outcome) if random.random() < 0.7 else None
        cluster.submit(random_request(random, spec, max(live, default=1)), work)
    elif roll < 0.7:
        cluster.advance(cluster.now + random.choice([0, 1, 30, 200, 700]) * SECOND, roll < 0.65)
    else:
        start = cluster.now + random.randint(0, 30) * MINUTE
        window = Reservation(
            f"r{random.randint(0, 1)}",
            start,
            start + 30 * MINUTE,
            cluster.nodes.hostlist(nodes),
            users=("student",),
            flags=random.choice([("IGNORE_JOBS",), ("IGNORE_JOBS", "MAGNETIC")]),
        )
        random.choice(
            [
                lambda: cluster.cancel(job, "root"),
                lambda: cluster.hold(job, job.user),
                lambda: cluster.release(job, "root"),
                lambda: cluster.requeue(job, "root"),
                lambda: cluster.update(job, "root", time_limit=random.randint(1, 30) * MINUTE),
                lambda: cluster.update(job, "root", dependencies=()),
                lambda: cluster.suspend_job(job, job.user),
                lambda: cluster.resume_job(job, job.user),
                lambda: cluster.top([job], "root"),
                lambda: cluster.split(job, [1, 2]),
                lambda: cluster.cancel_tasks(job, [0, 3], "root"),
                lambda: job.driven and not job.configuring and cluster.finish(job),
                lambda: cluster.drain(nodes, "test"),
                lambda: cluster.set_down(nodes, "test"),
                lambda: cluster.resume(cluster.nodes.all),
                lambda: cluster.reserve(window),
                lambda: cluster.reconfigure(cluster.spec),
            ]
        )()


def obey_stops(cluster):
    for event in cluster.take_events():
        if event.change is Change.MUST_DIE:
            cluster.finish(cluster.job(event.job))


def look_at_everything(cluster):
    cluster.node_statuses()
    cluster.shares()
    for job in list(cluster.jobs.values()):
        cluster.explain(job)
        cluster.layout(job)
    with suppress(RefusedError):
        cluster.forecast(request(5, tasks=3))


def plan_of(cluster):
    return [(each.job.id, each.start, each.end, each.nodes) for each in cluster.plan()]


def check_nothing_is_held_twice(cluster):
    held = set()
    memory = dict.fromkeys(range(cluster.nodes.count), 0)
    for _, _, job in cluster.running:
        layout = cluster.layout(job)
        assert sum(host.cpus for host in layout) == job.cpus >= job.demand.cpus
        assert sum(host.tasks for host in layout) >= job.demand.tasks
        for host in layout:
            mine = {(host.node, "cpu", n) for n in host.cpu_ids}
            mine |= {(host.node, "gpu", n) for n in host.gpu_ids}
            assert not held & mine
            held |= mine
            memory[host.node] += host.memory
    for job in cluster.suspended:
        for host in cluster.layout(job):
            memory[host.node] += host.memory
    if cluster.settings.track_memory:
        assert all(used <= cluster.nodes.group(node).memory for node, used in memory.items())
    in_service = nodesets.subtract(cluster.nodes.all, cluster.pool.out)
    busy = sum(kind == "cpu" and nodesets.contains(in_service, node) for node, kind, _ in held)
    assert cluster.pool.free_cpus == cluster.nodes.cpus(in_service) - busy


def play(spec, policy, seed, *, meddle=False):
    """With `meddle`, the controller is questioned and restored all the time."""
    blobs, random, other = Blobs(), Random(seed), Random(seed + 1)
    cluster = Controller(replace(spec, policy=policy), blobs=blobs)
    for _ in range(70):
        with suppress(RefusedError):
            act(cluster, spec, random)
        obey_stops(cluster)
        if not meddle:
            check_nothing_is_held_twice(cluster)
        elif (roll := other.random()) < 0.2:
            cluster = restored(cluster, blobs)
        elif roll < 0.3:
            look_at_everything(cluster)
            assert plan_of(cluster) == plan_of(restored(cluster, blobs))
        else:
            cluster.plan()
    cluster.resume(cluster.nodes.all)
    for job in cluster.suspended:
        with suppress(RefusedError):
            cluster.resume_job(job, "root")
    while (time := cluster.next_event) is not None:
        assert time < DAY, "an idle cluster has no next event"
        cluster.advance(time)
        obey_stops(cluster)
    return cluster


@pytest.mark.parametrize("policy", POLICIES)
@pytest.mark.parametrize("spec", SPECS.values(), ids=SPECS)
@settings(max_examples=15)
@given(seed=st.integers(0, 10**9))
def test_any_use_keeps_the_books_and_has_one_future(spec, policy, seed):
    cluster, meddled = play(spec, policy, seed), play(spec, policy, seed, meddle=True)
    story, other = (
        [replace(job.record(), order=0) for job in each.history(duplicates=True)]
        for each in (cluster, meddled)
    )
    assert list(map(msgpack.encode, story)) == list(map(msgpack.encode, other))

    assert not cluster.running
    assert not cluster.suspended
    assert not cluster.queue
    while job := next((each for each in cluster.jobs.values() if not each.finished), None):
        cluster.cancel(job, "root")
    last_runs = cluster.history()
    assert all(job.finished and job.submit <= job.start <= job.end for job in last_runs)
    assert len({job.id for job in last_runs}) == len(last_runs)
    assert not any(array.unfinished or array.running for array in cluster.arrays.values())
