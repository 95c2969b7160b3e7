import json

import pytest

from simcore.cluster.spec import uniform_cluster
from simcore.errors import InputError
from simcore.experiments.scenarios import read_scenario_file, run_scenario
from simcore.scheduling.policies import built_in
from tests.engine.clusters import restored
from tests.hardware.replays import job, runs, workload

FAULTS = """
seed: 3
events:
  - do: {kind: outcome, outcome: control_failure, percent: 10, repair_minutes: 30}
  - do: {kind: outcome, outcome: slow_node, count: 4}
  - do: {kind: random_failures, mtbf: 10h, minutes: 200}
"""
JOBS = [job(at=3 * n) for n in range(100)]


@pytest.fixture
def run(tmp_path):
    def run(content, jobs=JOBS, nodes=8, seed=None):
        path = tmp_path / "scenario"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        spec, policy = uniform_cluster(nodes, "easy"), built_in("easy")
        return run_scenario(
            read_scenario_file(path), workload(jobs), spec, policy, seed, record=True
        )

    return run


def trace_of(result):
    return result[1][0].files["faults"]


def lines(result, event):
    found = map(json.loads, trace_of(result).splitlines()[1:])
    return [line for line in found if line["event"] == event]


def test_a_trace_repeats_its_replay_under_any_seed(run):
    first = run(FAULTS)
    again = run(trace_of(first), seed=99)
    assert trace_of(again).splitlines()[1:] == trace_of(first).splitlines()[1:]
    assert again[1][0].figures["node failures"] == first[1][0].figures["node failures"] > 5
    assert runs(run(FAULTS, seed=99)[0].controller) != runs(first[0].controller)


def test_on_another_workload_the_same_nodes_fail_at_the_same_times(run):
    first = run(FAULTS)
    other = run(trace_of(first), [job(at=10 * n, min_nodes=2) for n in range(100)])
    assert lines(other, "failed") == lines(first, "failed")
    fates = [
        {each["job"]: each["fate"] for each in lines(r, "launch") if "fate" in each}
        for r in (first, other)
    ]
    assert fates[0] == fates[1] != {}


def test_a_trace_survives_a_snapshot(run):
    stage = run(trace_of(run(FAULTS)))[0].controller
    assert restored(stage).hardware.state.playback == stage.hardware.state.playback
    assert stage.hardware.state.playback.fates


def test_a_trace_from_a_larger_cluster_is_refused(run):
    with pytest.raises(InputError, match=r"names node0[2-8], no node here"):
        run(trace_of(run(FAULTS)), nodes=1)


def test_an_empty_file_is_refused(run):
    with pytest.raises(InputError, match="the file is empty"):
        run("\n")


def test_a_damaged_trace_names_its_line(run):
    good = trace_of(run(FAULTS)).splitlines()
    with pytest.raises(InputError, match="scenario:3: not a line of a fault trace"):
        run(b"\r\n".join([*good[:2], good[2][:9], *good[3:]]))


def test_the_summary_gives_cost_waiting_and_idle_capacity_put_to_use(run):
    text = (
        "events: [{do: {kind: cloud, add_nodes: 2, boot_time: 6min, suspend_time: 9min, price: 2}}]"
    )
    figures = run(text, [job(runs=45), job(runs=45)], nodes=1)[1][1].figures
    assert figures["cost (credits)"] == 2
    assert figures["waiting (job-hours)"] == 0.1
    assert figures["idle capacity put to use (%)"] == 37.5


@pytest.mark.parametrize(
    ("event", "message"),
    [
        ("do: {kind: outcome, outcome: explode}", "no outcome is called explode: normal, overrun"),
        ("do: {kind: outcome, percent: 101}", "percent: Expected a number <= 100"),
        ("do: {kind: node_failure, nodes: node99}", "invalid node name: node99"),
        ("do: {kind: random_failures, mtbf: 5}", "mtbf must be at least 60 s"),
        ("do: {kind: random_failures, mtbf: 60}", "would fail every 7.5 s"),
        ("do: {kind: cloud}", "no node with State=CLOUD: give add_nodes"),
        (
            "do: {kind: cloud, add_nodes: 1, boot_time: 90, resume_timeout: 60}",
            "no node would boot",
        ),
        ("do: {kind: drain, node: node01}", "Unknown key `node`"),
        ("{at: 2:30, do: {kind: resume}}", "2:30 could be hours or minutes"),
    ],
)
def test_a_mistake_is_given_with_its_line_and_cause(run, event, message):
    with pytest.raises(InputError, match=f"scenario:3: .*{message}"):
        run(f"events:\n  - do: {{kind: resume}}\n  - {event}\n")
