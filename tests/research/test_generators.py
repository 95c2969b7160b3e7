import gzip
import json
import subprocess
from collections import Counter
from datetime import datetime
from pathlib import Path
from statistics import correlation, fmean, median
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import simcore
from benchmarks.processes import BATCHLAB
from simcore.cluster.spec import uniform_cluster
from simcore.errors import InputError
from simcore.units import DAY, HOUR, MINUTE
from simcore.workloads.background import bookings
from simcore.workloads.cirne import PATTERNS, Cirne, daily_rates
from simcore.workloads.dag import Dag
from simcore.workloads.reading import read_workload
from simcore.workloads.swf import write_swf
from simcore.workloads.wfformat import write_workflow
from tests.research.traces import THREE_JOBS, rows_of


def parents_of(workload):
    return {a.id: [each.job for each in a.request.dependencies] for a in workload.arrivals}


def hourly(pattern):
    return [fmean(daily_rates(pattern)[hour * 60 :][:60]) for hour in range(24)]


@pytest.mark.parametrize("model", ["cirne", "dag"])
@pytest.mark.parametrize("jobs", [1, 2, 137])
def test_exactly_so_many_jobs_are_made_and_replayed(batchlab, model, jobs):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        batchlab(f"generate {model} --jobs {jobs} --nodes 10 --seed {seed} --out {name}")
    assert Path("a").read_bytes() == Path("b").read_bytes() != Path("c").read_bytes()
    batchlab("replay a --nodes 10 --policy easy --out jobs.csv")
    assert [row["state"] for row in rows_of("jobs.csv")] == ["COMPLETED"] * jobs


@settings(max_examples=30)
@given(st.sampled_from(list(PATTERNS)), st.integers(1, 500), st.floats(0.1, 1.5), st.integers())
def test_cirne_offers_the_target_load_and_survives_its_file(pattern, nodes, load, seed):
    workload = Cirne(jobs=200, nodes=nodes, pattern=pattern, load=load).workload(seed)
    jobs = workload.arrivals
    work = sum(job.work.run_time * job.request.resources.min_nodes for job in jobs)
    assert work / nodes / (jobs[-1].at - jobs[0].at) == pytest.approx(load, rel=0.005)
    written = "".join(write_swf(jobs, workload.header)).encode()
    assert read_workload(written).arrivals == jobs


def test_cirne_follows_the_published_distributions():
    jobs = Cirne(jobs=20_000, nodes=128, pattern="kth", cancellations=True).workload(1).arrivals
    sizes = Counter(job.request.resources.min_nodes for job in jobs)
    assert (max(sizes), sizes[1] / len(jobs)) == (128, pytest.approx(0.2, abs=0.01))
    assert median(job.request.time_limit for job in jobs) == pytest.approx(2**12.5 * 1000, rel=0.07)
    assert fmean(job.cancel_at is not None for job in jobs) == pytest.approx(0.15, abs=0.01)
    hours = Counter(job.at % DAY // HOUR for job in jobs)
    assert correlation([hours[hour] for hour in range(24)], hourly("kth")) > 0.98


@pytest.mark.parametrize("pattern", ["ctc", "kth", "sdsc"])
def test_a_published_pattern_is_that_of_its_machines_trace(shared, pattern):

    trace = read_workload(next(shared.glob(f"traces/{pattern.upper()}*")).read_bytes())
    began, zone = int(trace.header["UnixStartTime"]), ZoneInfo(trace.header["TimeZoneString"])
    hours = Counter(datetime.fromtimestamp(began + a.at // 1000, zone).hour for a in trace.arrivals)
    assert correlation([hours[hour] for hour in range(24)], hourly(pattern)) > 0.9


def test_a_dag_has_the_shape_that_was_asked_for():
    dag = Dag(ranks=6, jobs_per_rank="4-9", dependencies="2-3", run_time=100, jitter=0.1)
    workload = dag.workload(3)
    ranks = {a.id: int(a.label[1:].partition("_")[0]) for a in workload.arrivals}
    assert sorted(set(ranks.values())) == [1, 2, 3, 4, 5, 6]
    assert all(4 <= size <= 9 for size in Counter(ranks.values()).values())
    for job, parents in parents_of(workload).items():
        assert len(set(parents)) in ((0,) if ranks[job] == 1 else (2, 3))
        assert {ranks[parent] for parent in parents} <= {ranks[job] - 1}
    times = {a.work.run_time for a in workload.arrivals}
    assert 90_000 <= min(times) < max(times) <= 110_000
    assert all(a.request.hold and a.release_at == 0 for a in workload.arrivals)


@settings(max_examples=30)
@given(st.integers(1, 80), st.integers(1, 30), st.sampled_from(["easy", "slurm"]), st.integers())
def test_a_dag_keeps_its_dependencies_in_its_file_and_its_schedule(jobs, nodes, policy, seed):
    workload = Dag(jobs=jobs, nodes=nodes).workload(seed)
    written = write_workflow(workload)
    assert read_workload(written).arrivals == workload.arrivals
    result = simcore.replay(written, nodes=nodes, policy=policy)
    rows = {row.job_id: row for row in result.jobs}
    assert len(rows) == jobs
    for job, parents in parents_of(workload).items():
        assert all(rows[parent].end <= rows[job].start for parent in parents)
    assert result.summary.makespan >= result.summary.critical_path


def test_with_room_for_all_the_makespan_is_the_critical_path():
    summary = simcore.replay(Dag(jobs=60).workload(1), nodes=60, policy="fcfs").summary
    assert summary.makespan == summary.critical_path > 1500


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("dag --ranks 3", "give the number of jobs"),
        ("dag --jobs 5 --ranks 9", "cannot make 5 jobs"),
        ("dag --jobs 5 --dependencies 3-1", "range such as"),
        ("dag --jobs 5 --nodes 2 --job-nodes 3", "does not fit"),
        ("dag --jobs 5 --run-time 2:30", "hours or minutes"),
        ("cirne --jobs 5 --load 70", "--load must be <= 10"),
        ("cirne --jobs 5 --load nan", "--load must be"),
        ("cirne --jobs 99999999", "--jobs must be <= 5000000"),
    ],
)
def test_an_impossible_workload_is_refused(batchlab, options, cause):
    with pytest.raises(InputError, match=cause):
        batchlab(f"generate {options} --out made")
    assert not Path("made").exists()


@pytest.mark.parametrize("options", ["dag --run-time 1min", "cirne --longest 10min"])
def test_a_script_runs_in_a_lab_as_its_workload_says(batchlab, options):
    for out in ("jobs.sh", "jobs"):
        batchlab(f"generate {options} --jobs 12 --nodes 4 --out {out}")
    with open("jobs.sh", "a") as script:
        script.write("sleep 1d; SLURM_TIME_FORMAT=%s sacct -nXP -S now-2days -o submit,start,end")
    shell = subprocess.run([*BATCHLAB, "shell", "jobs.sh"], capture_output=True, check=True)
    said, *lines = shell.stdout.decode().splitlines()
    assert said == "Submitted 12 jobs."
    times = [list(map(int, line.split("|"))) for line in lines]
    workload = read_workload(Path("jobs").read_bytes())
    for arrival, (submit, start, end) in zip(workload.arrivals, times, strict=True):
        assert (submit - times[0][0], end - start) == (
            arrival.at / 1000,
            arrival.work.run_time / 1000,
        )
        assert all(times[parent - 1][2] <= start for parent in parents_of(workload)[arrival.id])


DIAMOND = {"last": (["left", "right"], 5), "left": (["first"], 30.5), "right": (["first"], 7)}
DIAMOND["first"] = ([], 10)


def version_14(tasks):
    listed = [
        {"name": name, "id": f"ID{name}", "parents": parents, "runtimeInSeconds": run, "cores": 2.0}
        for name, (parents, run) in tasks.items()
    ]
    return json.dumps({"schemaVersion": "1.4", "workflow": {"tasks": listed}}).encode()


def version_15(tasks):
    specified = [
        {"name": "step", "id": name, "children": [each for each in tasks if name in tasks[each][0]]}
        for name in tasks
    ]
    executed = [{"id": name, "runtimeInSeconds": tasks[name][1], "coreCount": 2} for name in tasks]
    parts = {"specification": {"tasks": specified}, "execution": {"tasks": executed[::-1]}}
    return gzip.compress(json.dumps({"workflow": parts, "schemaVersion": "1.5"}).encode())


@pytest.mark.parametrize("version", [version_14, version_15])
def test_a_workflow_runs_parents_first_whatever_their_order(version):
    result = simcore.replay(version(DIAMOND), nodes=4, policy="easy")
    assert [(job.label, job.start, job.cpus) for job in result.jobs] == [
        ("last", 40, 2),
        ("left", 10, 2),
        ("right", 10, 2),
        ("first", 0, 2),
    ]
    assert (result.summary.critical_path, result.summary.makespan) == (45, 45)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (version_14({"a": (["b"], 1), "b": (["c"], 1), "c": (["b"], 1)}), "'b' waits for itself"),
        (version_14({"a": (["gone"], 1)}), "'a' names 'gone', which is no task"),
        (version_14({"a": ([], None)}), "'a' has no runtimeInSeconds"),
        (version_14({"a": ([], -1)}), "runtimeInSeconds"),
        (version_14({}), "holds no task"),
        (version_14(DIAMOND)[:-9], "line 1: the file is cut short"),
        (b'{\n"workflow": {\n"tasks": [,]}}', "line 3"),
    ],
)
def test_a_broken_workflow_names_the_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        read_workload(content)


def test_a_slice_of_a_trace_is_booked_around_the_labs_zero():
    window = {"offset": 15_000, "warm_up": 10_000, "lasts": MINUTE}
    booked = bookings(read_workload(THREE_JOBS), uniform_cluster(4, "slurm"), DAY, **window)
    assert [(each.at - DAY, each.work.run_time) for each in booked] == [
        (-5000, 50_000),
        (5000, 5000),
    ]


def test_a_workflow_is_booked_as_its_parents_end():
    window = {"offset": 0, "warm_up": 0, "lasts": HOUR}
    booked = bookings(read_workload(version_14(DIAMOND)), uniform_cluster(4, "slurm"), 0, **window)
    assert [each.at for each in booked] == [0, 10_000, 10_000, 40_500]
    assert not any(each.request.hold or each.request.dependencies for each in booked)
