"""How the controller's CPU time grows with jobs and nodes, at equal load.

python -m benchmarks.replay_scaling [jobs] [nodes] [full] [shared] [workflow] [lab]
"""

import gc
import resource
import sys
from functools import partial
from random import Random

from msgspec import msgpack
from msgspec.structs import replace

import simcore
from benchmarks import shared_nodes
from benchmarks.timing import timed
from simcore.cluster.conf.reader import read_twin
from simcore.cluster.requests import Dependency, DependencyKind, JobRequest, Resources
from simcore.cluster.spec import Settings, uniform_cluster
from simcore.engine.controller import Controller
from simcore.hardware.work import Work
from simcore.scheduling.policies import POLICIES
from simcore.units import HOUR, MINUTE, SECOND
from simcore.workloads.cirne import Cirne
from simcore.workloads.replaying import replay
from simcore.workloads.workload import Arrival, Workload

LOAD = 0.75


def steady(jobs, nodes):
    """Sizes are log-uniform up to a quarter of the machine; limits up to three times the run."""
    random = Random(1)
    shapes = [
        (max(1, round(nodes / 4 / 256 ** random.random())), round(60 * 200 ** random.random()))
        for _ in range(jobs)
    ]
    gap = sum(size * run for size, run in shapes) / nodes / LOAD / jobs
    arrivals, clock = [], 0.0
    for number, (size, run) in enumerate(shapes):
        clock += random.expovariate(1 / gap)
        limit = (int(run * random.uniform(1, 3)) // 900 + 1) * 15 * MINUTE
        request = JobRequest("user", Resources(min_nodes=size), limit)
        arrivals.append(Arrival(number, round(clock) * SECOND, request, Work(run * SECOND)))
    return Workload(arrivals)


def workflow(jobs, tasks):
    """Ten ranks, each job after up to three of the rank before, all held and released at once."""
    random, width, arrivals = Random(1), jobs // 10, []
    for number in range(jobs):
        before = range((number // width - 1) * width, number // width * width)
        parents = random.sample(before, random.randint(1, 3)) if number >= width else ()
        after = tuple(Dependency(DependencyKind.AFTER_OK, parent) for parent in parents)
        request = JobRequest("user", Resources(tasks=tasks), HOUR, hold=True, dependencies=after)
        work = Work(random.randint(500, 700) * SECOND)
        arrivals.append(Arrival(number, 0, request, work, release_at=SECOND))
    return Workload(arrivals)


def exascale(policy):
    settings = Settings(default_memory_per_cpu=0, track_memory=False)
    return replace(uniform_cluster(10_000, policy, cpus=64), settings=settings)


def seconds(workload, spec):
    gc.collect()
    gc.disable()
    spent, _, schedule = timed(replay, workload, Controller(spec))
    gc.enable()
    assert len(schedule.jobs) == len(workload.arrivals), schedule.skipped
    return spent


def tenfold(title, small, large):
    for policy in POLICIES:
        first, second = (
            seconds(steady(jobs, nodes), uniform_cluster(nodes, policy))
            for jobs, nodes in (small, large)
        )
        print(f"{title}, {policy}: {first:.2f} s, {second:.2f} s, {second / first:.1f} times")


def jobs():
    tenfold("10,000 and 100,000 jobs on 4,096 nodes", (10_000, 4096), (100_000, 4096))


def nodes():
    tenfold("20,000 jobs on 10,000 and 100,000 nodes", (20_000, 10_000), (20_000, 100_000))


def tenfold_jobs(title, workloads, **cluster):
    """The queue is longer in a longer trace, so each time comes with its mean length."""
    for policy in POLICIES:
        times, shown = [], []
        for workload in workloads:
            spent, _, result = timed(partial(simcore.replay, workload, policy=policy, **cluster))
            queue = result.summary.mean_wait * result.summary.jobs / result.summary.makespan
            times.append(spent)
            shown.append(f"{spent:.2f} s with {queue:,.0f} queued")
            del result
            gc.collect()
        print(f"{title}, {policy}: {', '.join(shown)}, {times[1] / times[0]:.1f} times", flush=True)


def full():
    workloads = [Cirne(jobs=n, nodes=1000, load=0.9).workload(1) for n in (10_000, 100_000)]
    tenfold_jobs("10,000 and 100,000 jobs at 90% load", workloads, nodes=1000)


def shared():
    dumps = [shared_nodes.dump(n, 1.1).encode() for n in (2000, 20_000)]
    title = "2,000 and 20,000 jobs on shared nodes at 110% load"
    tenfold_jobs(title, dumps, cluster=read_twin(shared_nodes.CONF))


def workflows():
    for policy, tasks in (("slurm", 1), ("slurm", 24), ("slurm", 128), ("easy", 64), ("easy", 128)):
        small, large = (seconds(workflow(n, tasks), exascale(policy)) for n in (10_000, 100_000))
        print(f"10,000 and 100,000 jobs of {tasks} cores, {policy}: {small:.2f} s, {large:.2f} s")


def lab():
    """A full cluster of 10,000 nodes with 5,000 live jobs."""
    random, cluster = Random(1), Controller(exascale("slurm"))

    def submit(pause=3 * SECOND):
        asked = Resources(tasks=random.choice([1, 24, 64, 200, 640]))
        cluster.submit(JobRequest("user", asked, random.randint(30, 600) * MINUTE), Work(20 * HOUR))
        cluster.advance(cluster.now + pause)

    for _ in range(5000):
        submit(pause=0)
    cluster.advance(5 * MINUTE)
    print(f"lab: {len(cluster.running):,} running, {len(cluster.queue):,} queued")
    for name, action in {
        "submit": submit,
        "node statuses": cluster.node_statuses,
        "reasons": lambda: [cluster.reason(job) for job in cluster.queue],
        "plan": cluster.plan,
        "snapshot": lambda: msgpack.encode(cluster.freeze()),
    }.items():
        print(f"lab, {name}: {timed(action, runs=15, prepare=submit).cpu * 1000:.1f} ms")


if __name__ == "__main__":
    parts = {"jobs": jobs, "nodes": nodes, "full": full, "shared": shared}
    parts |= {"workflow": workflows, "lab": lab}
    for name in sys.argv[1:] or parts:
        parts[name]()
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MB")
