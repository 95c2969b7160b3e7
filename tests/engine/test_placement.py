"""Nodes and tasks, as real Slurm 26.05 gave them to the same sequences of requests."""

import pytest
from msgspec.structs import replace

from simcore.cluster.refusals import Refusal, RefusedError
from simcore.cluster.spec import Gres, NodeGroup, Partition, uniform_cluster
from simcore.engine.controller import Controller
from tests.engine.clusters import SHARED, hosts, request, submit, with_settings

WHOLE = {"exclusive": True}
GPU = {"partitions": ("gpu",)}

RECORDED = {
    "a single node is the tightest fit": [
        ({"nodelist": "node03"}, "node03"),
        ({}, "node03"),
        ({"tasks": 2}, "node03"),
        ({"tasks": 4}, "node01"),
        ({"min_nodes": 2}, "node[04-05]"),
        ({"tasks": 6}, "node[04-05]"),
    ],
    "the smallest run that is enough": [
        ({"nodelist": "node05", **WHOLE}, "node05"),
        (WHOLE, "node06"),
        ({"min_nodes": 2, **WHOLE}, "node[07-08]"),
        ({"tasks": 1}, "node01"),
        ({"min_nodes": 3}, "node[01-03]"),
    ],
    "partly used nodes": [
        ({"nodelist": "node03", "tasks": 2}, "node03"),
        ({"nodelist": "node06", "tasks": 3}, "node06"),
        ({"tasks": 1}, "node01"),
        ({"tasks": 2}, "node03"),
        ({"tasks": 5}, "node[01-02]"),
        ({"tasks": 4}, "node04"),
        ({"tasks": 2, "min_nodes": 2}, "node[05-06]"),
    ],
    "tasks fill the gaps of several nodes": [
        ({"tasks": 3}, "node01"),
        ({"tasks": 2}, "node02"),
        ({"tasks": 4}, "node03"),
        ({"tasks": 3}, "node[01-02]"),
        ({"cpus_per_task": 2}, "node04"),
        ({"tasks": 8}, "node[04-06]"),
    ],
    "the largest run comes first when none is enough": [
        ({"nodelist": "node03,node06", "min_nodes": 2, **WHOLE}, "node[03,06]"),
        ({"min_nodes": 3, **WHOLE}, "node[01-02,04]"),
        ({"min_nodes": 2, **WHOLE}, "node[07-08]"),
    ],
    "the last node must finish the job": [
        ({"min_nodes": 2, "tasks": 4}, "node[01-02]"),
        ({"min_nodes": 2, "tasks": 5}, "node[01,03]"),
        ({"min_nodes": 3, "tasks": 6, "spread": True}, "node[02,04-05]"),
    ],
    "ranges, memory and whole memory": [
        ({"min_nodes": 1, "max_nodes": 4, "tasks": 2}, "node[01-02]"),
        ({"min_nodes": 2, "max_nodes": 4}, "node[01-04]"),
        ({"tasks_per_node": 2, "tasks": 5}, "node[01-03]"),
        ({"memory_per_cpu": 3000, "tasks": 4}, "node[03-05]"),
        ({"memory_per_node": 0}, "node06"),
    ],
    "named nodes and features": [
        ({"nodelist": "node06", "min_nodes": 2, **WHOLE}, "node[06-07]"),
        ({"constraint": "intel", "min_nodes": 2, **WHOLE}, "node[01-02]"),
        ({"exclude": "node[01-05]"}, "node08"),
    ],
    "pooled GPUs": [
        ({"gpus": Gres(count=3), **GPU}, "gpu[01-02]"),
        ({"gpus": Gres(), "cpus_per_gpu": 3, "memory_per_gpu": 2000, **GPU}, "gpu02"),
        (WHOLE | GPU, ""),
    ],
}


@pytest.mark.parametrize("steps", RECORDED.values(), ids=RECORDED)
def test_nodes_are_those_that_slurm_chose(steps):
    cluster = Controller(SHARED)
    assert [hosts(cluster, submit(cluster, **asked)) for asked, _ in steps] == [s[1] for s in steps]


@pytest.mark.parametrize(
    ("asked", "tasks"),
    [
        ({"min_nodes": 2, "tasks": 4}, [3, 1]),
        ({"min_nodes": 3, "tasks": 7}, [4, 2, 1]),
        ({"tasks": 6}, [4, 2]),
        ({"min_nodes": 2, "max_nodes": 4, "tasks": 6}, [2, 2, 1, 1]),
        ({"gres": (Gres(),), "gpus": Gres(count=2), **GPU}, [1, 1]),
        ({"tasks": 3, "cpus_per_task": 2}, [2, 1]),
        ({"min_nodes": 2, "tasks": 3, **WHOLE}, [2, 1]),
        ({"min_nodes": 2, "tasks": 4, **WHOLE}, [2, 2]),
        ({"min_nodes": 2, "tasks_per_node": 3}, [3, 3]),
        ({"min_nodes": 1, "tasks": 9, "overcommit": True}, [9]),
        ({"tasks": 4, "gpus_per_task": Gres(), **GPU}, [2, 2]),
    ],
)
def test_tasks_on_each_node(asked, tasks):
    cluster = Controller(SHARED)
    assert [host.tasks for host in cluster.layout(submit(cluster, **asked))] == tasks


def test_jobs_on_one_node_get_different_cpus_and_gpus():
    cluster = Controller(SHARED)
    jobs = [submit(cluster, cpus_per_task=2, gres=(Gres(),), **GPU) for _ in range(3)]
    got = [(h.name, h.cpu_ids, h.gpu_ids) for job in jobs for h in cluster.layout(job)]
    assert got == [("gpu01", (0, 1), (0,)), ("gpu01", (2, 3), (1,)), ("gpu02", (0, 1), (0,))]


def test_an_exclusive_job_holds_every_cpu_and_gpu():
    cluster = Controller(SHARED)
    held = cluster.tres(submit(cluster, **WHOLE, **GPU))
    assert held == {"cpu": 8, "mem": 8000, "node": 1, "billing": 8, "gres/gpu": 2}


def test_a_typed_gpu_is_found_among_others():
    node = NodeGroup("g1", 8, 8000, gres=(Gres("gpu", "t4", 2), Gres("gpu", "a100", 1)))
    cluster = Controller(replace(SHARED, nodes=(node,), partitions=(Partition("p", default=True),)))
    first, second = (submit(cluster, gres=(Gres("gpu", "a100"),)) for _ in range(2))
    assert cluster.layout(first)[0].gpu_ids == (2,)
    assert cluster.tres(first)["gres/gpu:a100"] == 1
    assert cluster.reason(second) == "Resources"


def test_a_job_gets_both_threads_of_its_core():
    node = NodeGroup("n1", 8, 8000, cores_per_socket=4, threads_per_core=2)
    cluster = Controller(replace(SHARED, nodes=(node,), partitions=(Partition("p", default=True),)))
    assert [submit(cluster, tasks=3).cpus, submit(cluster, tasks=2, threads_per_core=1).cpus] == [
        4,
        4,
    ]


@pytest.mark.parametrize(
    ("constraint", "nodes", "expected"),
    [("[intel|amd]", 4, "node[05-08]"), ("[intel*1&amd*2]", 3, "node[02,05-06]")],
)
def test_bracketed_constraints(constraint, nodes, expected):
    cluster = Controller(SHARED)
    submit(cluster, nodelist="node01", **WHOLE)
    assert hosts(cluster, submit(cluster, constraint=constraint, min_nodes=nodes)) == expected


def test_nodes_of_less_weight_go_first():
    groups = (NodeGroup("big[1-2]", 4, 8000, weight=9), NodeGroup("small1", 4, 8000))
    cluster = Controller(replace(SHARED, nodes=groups, partitions=(Partition("p", default=True),)))
    assert [hosts(cluster, submit(cluster, tasks=4)) for _ in range(2)] == ["small1", "big1"]


@pytest.mark.parametrize(
    ("asked", "node"),
    [({"tasks": 2}, "node04"), ({"tasks": 2, "min_nodes": 1}, "node01"), ({"tasks": 1}, "node01")],
)
def test_a_job_that_says_one_node_or_one_task_takes_the_first_with_room(asked, node):
    cluster = Controller(SHARED)
    submit(cluster, nodelist="node[03,05]", min_nodes=2, **WHOLE)
    assert hosts(cluster, submit(cluster, **asked)) == node


@pytest.mark.parametrize("asked", [WHOLE, {"tasks": 3}])
def test_a_job_that_needs_heavy_nodes_still_takes_all_the_light_ones(asked):
    groups = (NodeGroup("big[1-3]", 4, 8000, weight=9), NodeGroup("small[1-2]", 4, 8000))
    cluster = Controller(replace(SHARED, nodes=groups, partitions=(Partition("p", default=True),)))
    submit(cluster, nodelist="small1", **WHOLE)
    assert hosts(cluster, submit(cluster, min_nodes=2, **asked)) == "big1,small2"


def test_the_node_that_is_chosen_last_gets_the_tasks_that_are_left():
    cluster = Controller(SHARED)
    submit(cluster, nodelist="node[02-07]", min_nodes=6, **WHOLE)
    submit(cluster, nodelist="node01", tasks=1)
    assert [host.tasks for host in cluster.layout(submit(cluster, tasks=5))] == [1, 4]


def test_blocks_are_rounded_up_and_aligned():
    cluster = Controller(with_settings(uniform_cluster(16, "easy"), block_sizes=(2, 4, 8)))
    jobs = [submit(cluster, 10, min_nodes=n) for n in (1, 3, 5, 9)]
    assert [job.nodes for job in jobs] == [(0, 2), (4, 8), (8, 16), ()]
    assert cluster.reason(jobs[3]) == "PartitionNodeLimit"


@pytest.mark.parametrize(
    ("asked", "refusal"),
    [
        ({"partitions": ("nowhere",)}, Refusal.INVALID_PARTITION),
        ({"cpus_per_task": 5}, Refusal.CPUS_PER_NODE),
        ({"tasks_per_node": 5}, Refusal.CPUS_PER_NODE),
        ({"min_nodes": 1, "tasks": 5}, Refusal.NODE_CONFIGURATION),
        ({"tmp_disk": 10240}, Refusal.TMP_DISK),
        ({"memory_per_node": 8192}, Refusal.MEMORY_PER_NODE),
        ({"memory_per_cpu": 9000}, Refusal.MEMORY_PER_NODE),
        ({"memory_per_cpu": 3000, "cpus_per_task": 4}, Refusal.NODE_CONFIGURATION),
        ({"memory_per_cpu": 3000, **WHOLE}, Refusal.NODE_CONFIGURATION),
        ({"nodelist": "node99"}, Refusal.INVALID_NODE_NAME),
        ({"nodelist": "gpu01"}, Refusal.NODE_CONFIGURATION),
        ({"exclude": "node[01-07]", "min_nodes": 2}, Refusal.NODE_CONFIGURATION),
        ({"constraint": "arm"}, Refusal.INVALID_FEATURE),
        ({"constraint": "(intel"}, Refusal.INVALID_FEATURE),
        ({"constraint": "intel&"}, Refusal.INVALID_FEATURE),
        ({"constraint": "intel&amd"}, Refusal.NODE_CONFIGURATION),
        ({"constraint": "amd", "tasks": 17}, Refusal.NODE_CONFIGURATION),
        ({"gres": (Gres(),)}, Refusal.NODE_CONFIGURATION),
        ({"gres": (Gres("fpga"),), **GPU}, Refusal.INVALID_GRES),
        ({"gres": (Gres("gpu", "a100"),), **GPU}, Refusal.NODE_CONFIGURATION),
        ({"gpus": Gres(count=5), **GPU}, Refusal.NODE_CONFIGURATION),
        ({"account": "physics"}, Refusal.INVALID_ACCOUNT),
        ({"qos": "high"}, Refusal.INVALID_QOS),
        ({"nice": -5}, Refusal.INVALID_NICE),
    ],
)
def test_impossible_requests_are_refused(asked, refusal):
    with pytest.raises(RefusedError) as raised:
        Controller(SHARED).submit(request(**asked))
    assert raised.value.refusal is refusal


@pytest.mark.parametrize(
    ("asked", "reason", "nodes"),
    [
        ({"min_nodes": 9}, "PartitionNodeLimit", 9),
        ({"tasks": 33}, "PartitionConfig", 9),
        ({"min_nodes": 9, "tasks": 40}, "PartitionConfig", 10),
        ({"min_nodes": 3, "gres": (Gres(),), **GPU}, "PartitionNodeLimit", 3),
        ({"minutes": 31, "partitions": ("debug",)}, "PartitionTimeLimit", 1),
    ],
)
def test_a_job_too_large_for_its_partition_pends(asked, reason, nodes):
    cluster = Controller(SHARED)
    job = submit(cluster, **asked)
    assert (cluster.reason(job), job.demand.nodes, cluster.next_event) == (reason, nodes, None)
    with pytest.raises(RefusedError):
        submit(Controller(with_settings(SHARED, enforce_partition_limits="ALL")), **asked)
