"""The shortcuts that keep marking quick must not change what it finds."""

from functools import cache
from random import Random
from unittest.mock import Mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import msgpack
from msgspec.structs import replace

from simcore.cluster.conf.builtin import builtin_cluster
from simcore.exercises import TooSlowError, Variant, builtin_exercises, load_exercise
from simcore.exercises.best import find_best, variant_for, with_best
from simcore.exercises.drawing import draw_values
from simcore.exercises.evidence import QUICK_RECORDS, read_records
from simcore.exercises.job_history import PAGE
from simcore.formulas import evaluate
from simcore.lab.driving import finish, skip_until_jobs_end, type_lines
from simcore.lab.inputs import AdvanceTo
from simcore.lab.setup import Setup, create_lab
from simcore.units import MINUTE
from simcore.workloads.agenda import Injected
from simcore.workloads.injections import Burst, Drain, JobOutcome, NodeFailure, Reserve, SteadyLoad
from simcore.workloads.load import Load, LoadModel

LINES = [
    "sbatch -t 9 --wrap 'srun sleep 100'",
    "sbatch -t 1 -a 1-4%2 --wrap 'sleep 90'",
    "sbatch -H --wrap true",
    "scancel --me",
    "scontrol requeue $(sacct -nXo jobidraw | tail -1)",
    "scontrol requeue $(sacct -nXo jobidraw | tail -1); sleep 500 & wait",
    "scontrol update jobid=$(squeue --me -ho %A | tail -1) timelimit=7 jobname=new",
    "scontrol update jobid=$(squeue --me -ho %A | tail -1) dependency=afterany:1000",
    "scontrol release $(squeue --me -ho %A | tail -1)",
    "sbatch -o a/%j.txt --wrap hostname; hostname",
    "mkdir -p a; echo more >> a/1.txt; touch b",
    "rm b; mkdir b; mv a b",
    "chmod -r a",
]
FORMULAS = [
    "[job.id for job in jobs if job.state != 'COMPLETED' or job.id == last(jobs).id]",
    "count(job for job in jobs if any(run.job == job.id and run.finished for run in runs))",
    "[step.state for job in jobs for step in steps if step.job == job.id and job.restarts]",
    "sum(job.elapsed for job in [job for job in jobs if job.submit < now - 70])",
    "distinct(jobs.state) + [name for name in jobs.name if name != 'wrap']",
]


def lab_with(jobs, operator=False):
    load = Load(models=(LoadModel(percent=60, max_minutes=5, warm_up=0),)) if operator else Load()
    lab, _ = create_lab(Setup(builtin_cluster("workshop"), "ana", operator=operator, load=load))
    type_lines(lab, f"sbatch -t 1 -a 1-{jobs} -o /dev/null --wrap hostname")
    skip_until_jobs_end(lab)
    return lab


@settings(max_examples=12)
@given(
    st.lists(st.sampled_from(LINES) | st.sampled_from([1, 2, 10]), min_size=6, max_size=14),
    st.booleans(),
)
def test_what_was_read_and_worked_out_before_equals_what_is_found_afresh(actions, operator):
    lab = lab_with(2 * PAGE - 2, operator)
    for action in actions:
        if isinstance(action, str):
            type_lines(lab, action)
        else:
            finish(lab, AdvanceTo(lab.now + action * MINUTE))
        records, fresh = read_records(lab, ["*.txt"]), read_records(lab.copy(), ["*.txt"])
        assert records == fresh
        plain = msgpack.decode(msgpack.encode(fresh))
        for formula in FORMULAS:
            assert evaluate(formula, records) == evaluate(formula, plain)


def test_an_old_lab_becomes_quick_to_mark():
    lab = lab_with(QUICK_RECORDS // 2)
    with pytest.raises(TooSlowError):
        read_records(lab, quickly=True)
    assert read_records(lab, quickly=True) == read_records(lab.copy())


@cache
def sized(*changes):
    """`choose-the-size` with fewer sizes to try, and a variant of it."""
    files = builtin_exercises()["choose-the-size"]
    rules = files["exercise.yaml"].replace(b"range(1, 33)", b"[1, 2, 4, 7, 12, 32]")
    exercise = load_exercise({**files, "exercise.yaml": rules.replace(*changes or (b"", b""))})
    return exercise, with_best(exercise, Variant(1, draw_values(exercise, Random(1))))


def in_full(exercise, variant, injections):
    return find_best(exercise, replace(variant, results=(), estimates=b""), injections)


@pytest.mark.parametrize("at", [0, 10 * MINUTE, 700 * MINUTE])
@pytest.mark.parametrize(
    "injection",
    [
        Burst(jobs=30, max_nodes=8, max_minutes=240),
        SteadyLoad(),
        Reserve(minutes=900),
        NodeFailure(repair_minutes=None),
        Drain(nodes="node[01-05]", minutes=900),
        JobOutcome(count=1),
    ],
)
def test_the_short_search_finds_the_best_result_of_the_full_one(injection, at):
    injections = [Injected(at, 1, injection)]
    assert find_best(*sized(), injections)["value"] == in_full(*sized(), injections)["value"]


@pytest.mark.parametrize("injection", [Burst(jobs=30), NodeFailure()])
def test_the_short_search_plays_only_the_request_that_wins(injection, monkeypatch):
    exercise, variant = sized()
    played = Mock(wraps=skip_until_jobs_end)
    monkeypatch.setattr("simcore.exercises.best.skip_until_jobs_end", played)
    assert find_best(exercise, variant, [Injected(0, 1, injection)]) != variant.best
    assert played.call_count == 1


@pytest.mark.parametrize(
    ("old", "new", "is_estimated"),
    [
        (b"minimise: result", b"minimise: job.node_time", True),
        (b"minimise: result", b"minimise: 2 * result + job.node_time / 10", True),
        (b"minimise: result", b"minimise: result * result", False),
        (b"minimise: result", b"minimise: ceil(result / hour)", False),
        (b"minimise: result", b"minimise: 0 - result", False),
        (b"run: sbatch", b"run: sbatch -c $(squeue -h -t R | wc -l)", False),
        (b"run: sbatch", b"run: sbatch -a 1-2", False),
        (b"sbatch -N {{ nodes }}", b"sbatch -N {{ nodes }}-33", False),
    ],
)
def test_a_result_is_estimated_only_if_it_follows_the_wait(old, new, is_estimated):
    exercise, variant = sized(old, new)
    assert variant.best
    assert bool(variant.estimates) == is_estimated
    injections = [Injected(0, 1, NodeFailure())]
    found = find_best(exercise, variant, injections)
    assert found["value"] == in_full(exercise, variant, injections)["value"]


def test_a_version_with_a_quicker_program_does_not_use_the_old_bounds():
    exercise, variant = sized()
    quicker, _ = sized(b'"{{ parallel_hours }}"}', b'"{{ parallel_hours / 9 }}"}')
    kept = variant_for(quicker, variant, exercise)
    assert (kept.best, kept.results, kept.estimates) == (variant.best, (), b"")
