"""The engine gives the same results whether mypyc has compiled it or not."""

import ast
import os
import signal
import subprocess
import sys

import pytest

from simcore.compiled import outdated
from simcore.engine import controller
from simcore.scheduling.policies import POLICIES
from tests.stack import ROOT
from tools import compile_engine

SESSION = """
sbatch -N 2 -t 5 --array=1-9%4 --wrap 'srun hostname; sleep 100'
sbatch -n 7 -t 9 --dependency=afterok:1 --wrap 'sleep 900'
sbatch -n 3 : -N 1 --wrap 'sleep 30'
sleep 60; squeue --start; sinfo; sleep 2000; sacct -o jobid,state,start,end,nodelist
"""


@pytest.fixture
def compiled():
    if controller.__file__.endswith(".py"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("it is not compiled: run make setup")


def python(*arguments, compiled="1"):
    environment = os.environ | {"BATCHLAB_COMPILED": compiled}
    return subprocess.check_output([sys.executable, *map(str, arguments)], env=environment)


def both_ways(*arguments):
    return [python("-m", "classroom.entry", *arguments, compiled=each) for each in "10"]


def test_it_can_be_told_to_run_from_source():
    where = "from simcore.engine import controller; print(controller.__file__)"
    assert python("-c", where, compiled="0").strip().endswith(b"controller.py")


@pytest.mark.parametrize("nodes", [32, 200])
def test_replays_agree(compiled, tmp_path, nodes):
    trace = tmp_path / "trace.swf"
    model = ("cirne", "--jobs", 400, "--nodes", nodes, "--load", 1.2, "--cancellations")
    python("-m", "classroom.entry", "generate", *model, "--out", trace)
    policies = ("--policy", ",".join(POLICIES))
    outputs = ("--out", "/dev/stdout", "--report", "-")
    quick, plain = both_ways("replay", trace, "--nodes", nodes, *policies, *outputs)
    assert quick.count(b",conservative\n") > 300
    assert quick == plain


def test_labs_agree(compiled):
    quick, plain = both_ways("shell", "--cluster", "campus", "-c", SESSION)
    assert b"TIMEOUT" in quick
    assert quick == plain


def test_ctrl_c_ends_a_loop_in_the_engine(tmp_path):
    endless = """
from simcore.cluster.spec import uniform_cluster
from simcore.cluster.requests import ArrayRequest, JobRequest
from simcore.engine.controller import Controller
from simcore.hardware.work import Work
import signal
cluster = Controller(uniform_cluster(1, "fcfs"))
for _ in range(200):
    cluster.submit(JobRequest("ann", array=ArrayRequest(tuple(range(1000)))), Work(1))
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGVTALRM, lambda *_: signal.raise_signal(signal.SIGINT))
signal.setitimer(signal.ITIMER_VIRTUAL, 0.001)
try:
    cluster.advance(10**9)
finally:
    print(len(cluster.queue))
"""
    ended = subprocess.run([sys.executable, "-c", endless], capture_output=True)
    assert ended.returncode == -signal.SIGINT
    assert int(ended.stdout) > 0


def test_a_changed_or_removed_source_outdates_a_checkout(tmp_path):
    source, record = tmp_path / "queue.py", tmp_path / "compiled.txt"
    source.touch()
    assert not outdated(str(tmp_path))
    record.write_text("queue.py\n")
    assert not outdated(str(tmp_path))
    os.utime(source, (0, record.stat().st_mtime + 1))
    assert outdated(str(tmp_path))
    source.unlink()
    assert outdated(str(tmp_path))


def test_without_a_compiler_the_build_goes_on(tmp_path):
    build = (
        "import pathlib, sys; from tools import compile_engine as tool;"
        "print('built', len(tool.compile_into(pathlib.Path(sys.argv[1]))))"
    )
    environment = os.environ | {"CC": "no-such-compiler"}
    said = subprocess.check_output(
        [sys.executable, "-c", build, tmp_path], env=environment, cwd=ROOT
    )
    assert said.endswith(b"built 0\n")


@pytest.mark.parametrize("source", compile_engine.sources())
def test_compiled_modules_avoid_what_mypyc_silently_changes(source):
    tree = ast.parse((ROOT / source).read_text())
    names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    classes = [node for node in ast.walk(tree) if isinstance(node, ast.ClassDef)]
    bases = {ast.unparse(base).rpartition(".")[2] for each in classes for base in each.bases}
    assert "cached_property" not in names
    assert not bases & {"Struct", "Data"}
    kept = [node.value for node in ast.walk(tree) if isinstance(node, ast.Return | ast.Assign)]
    assert not [value.lineno for value in kept if isinstance(value, ast.GeneratorExp)]
