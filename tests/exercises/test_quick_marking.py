"""The shortcuts that keep marking quick must not change what it finds."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import msgpack
from msgspec.structs import replace

from simcore.cluster.conf.builtin import builtin_cluster
from simcore.exercises import TooSlowError, builtin_exercises, draw_variant, load_exercise
from simcore.exercises.best import find_best
from simcore.exercises.evidence import QUICK_RECORDS, read_records
from simcore.exercises.job_history import PAGE
from simcore.formulas import evaluate
from simcore.lab.driving import finish, skip_until_jobs_end, type_lines
from simcore.lab.inputs import AdvanceTo
from simcore.lab.setup import Setup, create_lab
from simcore.units import MINUTE
from simcore.workloads.agenda import Injected
from simcore.workloads.injections import Burst, Reserve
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


@pytest.mark.parametrize("injection", [Burst(), Reserve()])
def test_the_short_search_finds_the_best_result_of_the_full_one(injection):
    exercise = load_exercise(builtin_exercises()["choose-the-size"])
    variant, injections = draw_variant(exercise, 1), [Injected(id=1, injection=injection, at=0)]
    full = find_best(exercise, replace(variant, results=()), injections)
    assert find_best(exercise, variant, injections)["value"] == full["value"]
