"""What planning remembers of the running jobs never changes a plan."""

from random import Random

import pytest
from msgspec.structs import replace

from simcore.cluster import nodesets
from simcore.cluster.spec import NodeGroup, Partition, uniform_cluster
from simcore.engine.controller import Controller
from simcore.units import MINUTE
from tests.engine.clusters import SHARED, restored, submit, wait

LARGE = replace(
    SHARED,
    nodes=(NodeGroup("s[01-60]", 4, 8000), NodeGroup("b[01-10]", 8, 32000)),
    partitions=(Partition("batch", "ALL", default=True),),
)


def plan_of(cluster):
    return [(each.job.id, each.start, each.nodes, each.slices) for each in cluster.plan()]


@pytest.mark.parametrize(("spec", "burst"), [(SHARED, 1), (LARGE, 7)])
def test_a_long_run_plans_as_a_freshly_restored_one_does(spec, burst):
    random, cluster, planned = Random(1), Controller(spec), 0
    for _ in range(60):
        nodes, memory = random.choice([1, 1, 2]), random.choice([500, 3000, 7000])
        asked = {"min_nodes": nodes, "tasks": random.randint(nodes, 4 * nodes)}
        for _ in range(burst):
            submit(cluster, 30, runs=random.randint(5, 30), memory_per_node=memory, **asked)
        if cluster.running and random.random() < 0.3:
            job = random.choice(cluster.running)[2]
            cluster.update(job, "root", time_limit=random.randint(30, 60) * MINUTE)
        wait(cluster, 0.7)
        assert plan_of(cluster) == plan_of(restored(cluster))
        planned += len(cluster.plan())
    assert planned > 300


def test_a_large_cluster_keeps_a_node_for_a_job_that_needs_much_of_one():
    cluster = Controller(LARGE)
    for _ in range(10):
        submit(cluster, 30, runs=30, tasks=2, memory_per_node=20_000)
    big = submit(cluster, 60, runs=60, min_nodes=1, tasks=8, memory_per_node=9000)
    late = submit(cluster, 60, runs=60, memory_per_node=9000, nodelist="b01")
    brief = submit(cluster, 20, runs=20, memory_per_node=9000, nodelist="b01")
    cluster.run_dry()
    assert [job.start // MINUTE for job in (big, brief)] == [30, 0]
    assert late.start > big.start


def test_a_large_cluster_does_not_count_on_a_draining_node():
    cluster = Controller(uniform_cluster(100, "slurm"))
    leaving = submit(cluster, 10, runs=10, min_nodes=20)
    submit(cluster, 60, runs=60, min_nodes=50)
    wait(cluster, 1)
    cluster.drain(leaving.nodes, "repair")
    wide = submit(cluster, 10, runs=10, min_nodes=50)
    filler = submit(cluster, 30, runs=30, min_nodes=30)
    cluster.run_dry()
    assert (filler.start // MINUTE, wide.start // MINUTE) == (1, 60)
    assert not nodesets.overlap(wide.nodes, leaving.nodes)
