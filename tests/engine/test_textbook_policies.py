"""`fcfs`, `easy` and `conservative` against the published rules."""

import csv
import hashlib
import importlib.util
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from simcore.cluster.spec import uniform_cluster
from simcore.engine.controller import Controller
from simcore.units import SECOND
from simcore.workloads.replaying import replay
from simcore.workloads.swf import read_swf

TEXTBOOK = ["fcfs", "easy", "conservative"]


def trace(jobs):
    """From (submit, nodes, limit, run)."""
    rows = (
        f"{n} {at} -1 {run} {size} -1 -1 {size} {limit}{' -1' * 9}\n"
        for n, (at, size, limit, run) in enumerate(jobs, 1)
    )
    return "".join(rows).encode()


def starts(data, nodes, policy):
    schedule = replay(read_swf(data), Controller(uniform_cluster(nodes, policy)))
    pairs = zip(schedule.arrivals, schedule.jobs, strict=True)
    return sorted((arrival.id, job.start // SECOND) for arrival, job in pairs)


@pytest.mark.parametrize(
    ("policy", "expected"),
    [
        ("fcfs", [0, 100, 200, 300, 300]),
        ("easy", [0, 100, 303, 3, 403]),
        ("conservative", [0, 100, 200, 300, 4]),
    ],
)
def test_each_policy_protects_whom_it_should(policy, expected):
    jobs = [
        (0, 3, 100, 100),
        (1, 3, 100, 100),
        (2, 4, 100, 100),
        (3, 1, 300, 300),
        (4, 1, 150, 150),
    ]
    assert [start for _, start in starts(trace(jobs), 4, policy)] == expected


@pytest.fixture(scope="module")
def reference(shared):
    spec = importlib.util.spec_from_file_location("refsched", shared / "traces/refsched.py")
    module = sys.modules["refsched"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


# Few distinct values, so that ends, arrivals and limits often coincide.
job = st.tuples(st.integers(0, 30), st.integers(1, 8), st.integers(1, 12), st.integers(1, 14))


@pytest.mark.parametrize("policy", TEXTBOOK)
@given(jobs=st.lists(job, min_size=10, max_size=60))
def test_random_workloads_match_the_reference_scheduler(reference, policy, jobs):
    theirs = [
        reference.Job(n, at, size, limit, min(run, limit))
        for n, (at, size, limit, run) in enumerate(jobs, 1)
    ]
    reference.simulate(sorted(theirs, key=lambda each: each.submit), reference.POLICIES[policy](8))
    assert starts(trace(jobs), 8, policy) == [(each.job_id, each.start) for each in theirs]


@pytest.mark.parametrize("policy", TEXTBOOK)
@pytest.mark.parametrize("machine", ["NASA", "KTH"])
def test_archive_traces_match_to_the_hash(shared, machine, policy):
    with (shared / "traces/expected.csv").open() as table:
        row = next(
            r
            for r in csv.DictReader(table)
            if r["trace"].startswith(machine) and r["policy"] == policy
        )
    got = starts((shared / "traces" / row["trace"]).read_bytes(), int(row["nodes"]), policy)
    text = "".join(f"{job_id},{start}\n" for job_id, start in got)
    assert hashlib.sha256(text.encode()).hexdigest() == row["sha256"]
