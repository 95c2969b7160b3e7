"""A number that is out of range gets a message, wherever it is given."""

import resource
from io import BytesIO
from pathlib import Path
from types import SimpleNamespace

import pytest
from msgspec import msgpack

import simcore
from simcore.cluster.spec import uniform_cluster
from simcore.errors import InputError
from simcore.experiments import runs
from simcore.workloads.scenario import Scenario
from tests.research.traces import THREE_JOBS

HUGE = "9" * 30
OPTIONS = {
    "replay three.swf --nodes 4 --scenario none.yaml": "--nodes --cores --seed",
    "generate cirne --jobs 3": "--jobs --nodes --seed --load --widest --longest --users",
    "generate dag --jobs 3": "--jobs --nodes --seed --ranks --jobs-per-rank --dependencies "
    "--job-nodes --run-time --jitter",
    "sweep none.yaml": "--processes",
}


@pytest.mark.parametrize("number", [HUGE, f"-{HUGE}", "9" * 5000, "nan", "1e999"])
def test_every_option_refuses_it(batchlab, number):
    Path("none.yaml").write_text("events: []")
    for command, options in OPTIONS.items():
        for option in options.split():
            with pytest.raises((InputError, SystemExit)):
                batchlab(f"{command} {option}={number}")


@pytest.mark.parametrize(
    "text",
    [
        "nodes: [N]",
        "nodes: 4\ncores: N",
        "nodes: 4\nseeds: N",
        "nodes: 4\nsettings: {bf_interval: N}",
    ],
)
def test_a_sweep_file_refuses_it(batchlab, text):
    Path("s.yaml").write_text("traces: three.swf\n" + text.replace("N", HUGE))
    with pytest.raises(InputError, match=r"s\.yaml"):
        batchlab("sweep s.yaml")


@pytest.mark.parametrize("key", ["gpus", "memory_mb"])
@pytest.mark.parametrize("number", [HUGE, "-1"])
def test_a_scenario_file_refuses_it(batchlab, key, number):
    Path("s.yaml").write_text(f"load: {{jobs: [{{limit: 60, {key}: {number}}}]}}")
    with pytest.raises(InputError, match=key):
        batchlab("replay three.swf --nodes 4 --scenario s.yaml")


def test_python_refuses_it():
    with pytest.raises(InputError, match="seed"):
        simcore.replay(THREE_JOBS, nodes=4, scenario=Scenario(), seed=int(HUGE))


def test_a_run_goes_on_where_memory_cannot_be_limited(monkeypatch):
    def as_on_macos(kind, _):
        if kind == resource.RLIMIT_AS:
            raise ValueError("current limit exceeds maximum limit")

    run = runs.RunSpec(uniform_cluster(4, "easy"), "easy")
    request, answer = msgpack.encode((run, THREE_JOBS, runs.RunLimits(60, 1500))), BytesIO()
    streams = {"stdin": BytesIO(request), "stdout": answer, "stderr": BytesIO()}
    streams = {name: SimpleNamespace(buffer=stream) for name, stream in streams.items()}
    monkeypatch.setattr(runs, "sys", SimpleNamespace(**streams))
    monkeypatch.setattr(runs, "gc", SimpleNamespace(disable=int, freeze=int))
    monkeypatch.setattr(runs.os, "nice", int)
    monkeypatch.setattr(resource, "setrlimit", as_on_macos)
    runs._serve()
    assert msgpack.decode(answer.getvalue(), type=runs.RunResult).digest.states == {"COMPLETED": 3}
