import os
import subprocess
import sys
from pathlib import Path

import pytest

import simcore
from simcore.cli import sweep
from simcore.errors import InputError
from simcore.experiments.grid import read_sweep
from simcore.workloads.cirne import Cirne
from tests.research.traces import HALF_FAIL, THREE_JOBS, rows_of
from tests.stack import ROOT

GRID = """
traces:
  - three.swf
  - {cirne: {jobs: 40}, name: model, nodes: 64}
nodes: 4
policies: [fcfs, easy]
seeds: [1, 2]
"""


def test_a_sweep_gives_the_figures_of_its_replays(batchlab):
    Path("s.yaml").write_text(GRID)
    batchlab("sweep s.yaml")
    rows = rows_of("s-results/table.csv")
    assert [(row["trace"], row["policy"], row["seed"]) for row in rows] == [
        (trace, policy, seed)
        for trace in ("three.swf", "model")
        for policy in ("fcfs", "easy")
        for seed in "12"
    ]
    assert [row["mean_wait"] for row in rows[:4]] == ["73.3333", "73.3333", "30.0", "30.0"]
    alone = simcore.replay(Cirne(jobs=40, nodes=64).workload(2), nodes=64, policy="easy")
    assert float(rows[-1]["mean_wait"]) == pytest.approx(alone.summary.mean_wait)
    assert "over the seeds" in Path("s-results/report.html").read_text()


def test_a_sweep_charts_each_result_against_what_was_varied_with_its_noise(batchlab):
    Path("s.yaml").write_text(
        "{traces: three.swf, nodes: 4, policies: fcfs, seeds: [1, 2], jitter: 8s,"
        " settings: {node.node01.Count: [4, 8]}}"
    )
    batchlab("sweep s.yaml")
    waits = [float(row["mean_wait"]) for row in rows_of("s-results/table.csv")]
    assert waits[0] != waits[1]
    assert max(waits[2:]) < min(waits[:2])
    report = Path("s-results/report.html").read_text()
    assert "The effect of node.node01.Count" in report
    assert 'class="whisker"' in report
    assert 'class="series recorded"' in report.partition("95th percentile of waits")[0]


def test_an_interrupted_sweep_does_only_what_is_left(batchlab, monkeypatch):
    Path("s.yaml").write_text(GRID)
    batchlab("sweep s.yaml --out whole")
    started, child = [], sweep.RunProcess

    def counted(run, trace):
        started.append(run)
        if len(started) == 4:
            raise KeyboardInterrupt
        return child(run, trace)

    monkeypatch.setattr(sweep, "RunProcess", counted)
    with pytest.raises(KeyboardInterrupt):
        batchlab("sweep s.yaml --processes 1")
    torn = next(Path("s-results/runs").iterdir())
    torn.write_bytes(torn.read_bytes()[:50])
    assert "2 of 6 runs were done before" in batchlab("sweep s.yaml").err
    assert len(started) == 4 + 4
    for name in ("table.csv", "report.html"):
        assert Path("s-results", name).read_bytes() == Path("whole", name).read_bytes()


def test_a_changed_trace_is_run_again(batchlab):
    Path("s.yaml").write_text("traces: three.swf\nnodes: 4\npolicies: fcfs")
    batchlab("sweep s.yaml")
    Path("three.swf").write_bytes(THREE_JOBS.splitlines(True)[0])
    batchlab("sweep s.yaml")
    assert rows_of("s-results/table.csv")[0]["jobs"] == "1"


def test_settings_multiply_the_grid(batchlab):
    settings = "{bf_interval: [10, 20], PriorityType: [priority/basic, priority/multifactor]}"
    Path("s.yaml").write_text(f"traces: three.swf\ncluster: classic\nsettings: {settings}")
    chosen = [cell.run.cluster.settings for cell in read_sweep(Path("s.yaml")).cells]
    assert [(each.scheduler.bf_interval, each.priority.multifactor) for each in chosen] == [
        (10_000, False),
        (10_000, True),
        (20_000, False),
        (20_000, True),
    ]


def test_a_run_that_fails_does_not_lose_the_others(batchlab):
    Path("cut.swf").write_bytes(THREE_JOBS[:-9])
    Path("s.yaml").write_text("traces: [three.swf, cut.swf]\nnodes: 4")
    assert "cut.swf, 4 nodes, slurm: line 3" in batchlab("sweep s.yaml", status=1).err
    assert [row["jobs"] for row in rows_of("s-results/table.csv")] == ["3", ""]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("nodes: 4\ntraces:\n - three.swf\n - gone.swf", "s.yaml:4: gone.swf: No such file"),
        ("traces: three.swf", "s.yaml:1: give `nodes` or `cluster`"),
        ("traces: three.swf\nnodes: 4\npolicys: easy", "s.yaml:3: Unknown key `policys`"),
        ("traces: three.swf\nnodes: 4\npolicies: hard", "s.yaml:3: no policy"),
        ("traces: three.swf\nnodes: 4\nsettings: {speed: 3}", "s.yaml:3: speed=3: this is not"),
        ("traces: [{dag: {ranks: 3}}]\nnodes: 4", "s.yaml:1: dag: give the number of jobs"),
        ("traces: []", "name at least one"),
        (f"traces: three.swf\nnodes: {[*range(1, 200)]}\nseeds: {[*range(99)]}", "10,000 runs"),
    ],
    ids=range(8),
)
def test_a_wrong_sweep_file_names_the_line_and_cause(batchlab, text, cause):
    Path("s.yaml").write_text(text)
    with pytest.raises(InputError, match=cause):
        batchlab("sweep s.yaml")
    assert not Path("s-results").exists()


def test_seeds_draw_a_scenarios_faults(batchlab):
    Path("faults.yaml").write_text(HALF_FAIL)
    batchlab("generate cirne --jobs 60 --nodes 16 --out t")
    Path("s.yaml").write_text("traces: t\nnodes: 16\nscenarios: [none, faults.yaml]\nseeds: [1, 2]")
    batchlab("sweep s.yaml")
    calm, same, first, second = (row["mean_wait"] for row in rows_of("s-results/table.csv"))
    assert calm == same != first != second
    alone = simcore.replay("t", nodes=16, scenario="faults.yaml", seed=2)
    assert float(second) == pytest.approx(alone.summary.mean_wait)


def test_a_run_ends_when_the_process_that_started_it_is_gone(tmp_path):
    (tmp_path / "stuck.py").write_text(
        "import time\n"
        "from simcore.scheduling.policy import Policy\n"
        "class Stuck(Policy):\n"
        "    def schedule(self, now): time.sleep(600)\n"
    )
    start = f"""
import os
from simcore.cluster.spec import uniform_cluster
from simcore.experiments.runs import RunProcess, RunSpec
RunProcess(RunSpec(uniform_cluster(4, "easy"), "stuck:Stuck"), {THREE_JOBS!r})
os._exit(0)
"""
    # The run inherits standard error, so this returns only once the run has ended too.
    command, path = [sys.executable, "-c", start], {"PYTHONPATH": f"{ROOT}:{tmp_path}"}
    ended = subprocess.run(command, capture_output=True, timeout=120, env=os.environ | path)
    assert (ended.returncode, ended.stderr) == (0, b"")
