"""A site with 200 shared nodes and fair share, and a `sacct` dump of mixed jobs for it."""

from datetime import datetime, timedelta
from math import ceil
from random import Random

CPUS = 200 * 36
CONF = """ClusterName=shared
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
PriorityType=priority/multifactor
PriorityWeightFairShare=10000
PriorityWeightAge=5000
SchedulerParameters=bf_window=4320,bf_interval=120,bf_max_job_test=2000,bf_max_job_user=100
NodeName=s[001-180] CPUs=36 RealMemory=180000
NodeName=big[01-20] CPUs=36 RealMemory=720000
PartitionName=work Nodes=ALL Default=YES MaxTime=3-00:00:00
"""
SHAPES = ((1, 1), (1, 1), (1, 2), (1, 4), (1, 8), (1, 8), (1, 16), (1, 36), (2, 18), (4, 36))
MB_PER_CPU = (500, 1000, 2000, 2000, 4000, 4000, 5000, 16_000)
LIMIT_HOURS = (1, 4, 12, 24, 72)
BURSTS = (1, 1, 1, 1, 1, 2, 5, 10, 40)


def dump(jobs: int, load: float, seed: int = 1) -> str:
    """Forty users submit bursts of like jobs, which together need `load` of the CPUs."""
    random, rows, clock = Random(seed), [], 0.0
    while len(rows) < jobs:
        clock += random.expovariate(1)
        user, (nodes, cpus) = random.randrange(40), random.choice(SHAPES)
        memory, hours = cpus * random.choice(MB_PER_CPU), random.choice(LIMIT_HOURS)
        for _ in range(min(random.choice(BURSTS), jobs - len(rows))):
            run = ceil(hours * 3600 * random.uniform(0.02, 0.9))
            rows.append((clock, run, user, hours, nodes, nodes * cpus, memory))
    scale = sum(run * cpus for _, run, _, _, _, cpus, _ in rows) / CPUS / load / clock
    lines = ["JobID|User|Account|Submit|Start|End|Timelimit|NNodes|NCPUS|ReqMem|State"]
    for number, (at, run, user, hours, nodes, cpus, memory) in enumerate(rows, 1):
        submit = datetime(2026, 3, 2) + timedelta(seconds=round(at * scale))
        times = "|".join(t.isoformat() for t in (submit, submit, submit + timedelta(seconds=run)))
        asked = f"{hours}:00:00|{nodes}|{cpus}|{memory}Mn"
        lines.append(f"{number}|u{user}|a{user % 8}|{times}|{asked}|COMPLETED")
    return "\n".join(lines) + "\n"
