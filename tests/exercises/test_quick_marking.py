"""The shortcuts that keep marking quick must not change what it finds."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from simcore.cluster.conf.builtin import builtin_cluster
from simcore.exercises import TooSlowError, builtin_exercises, draw_variant, load_exercise
from simcore.exercises.best import find_best
from simcore.exercises.evidence import QUICK_RECORDS, read_records
from simcore.lab.driving import finish, skip_until_jobs_end, type_lines
from simcore.lab.inputs import AdvanceTo
from simcore.lab.setup import Setup, create_lab
from simcore.units import MINUTE
from simcore.workloads.agenda import Injected
from simcore.workloads.injections import Burst, Reserve

LINES = [
    "sbatch -t 9 --wrap 'srun sleep 100'",
    "sbatch -t 1 -a 1-4%2 --wrap 'sleep 90'",
    "sbatch -H --wrap true",
    "scancel --me",
    "scontrol requeue $(sacct -nXo jobidraw | tail -1)",
]


def lab_with(jobs):
    lab, _ = create_lab(Setup(builtin_cluster("workshop"), "ana"))
    type_lines(lab, f"sbatch -t 1 -a 1-{jobs} -o /dev/null --wrap true")
    skip_until_jobs_end(lab)
    return lab


@settings(max_examples=12)
@given(st.lists(st.sampled_from(LINES) | st.sampled_from([1, 2, 10]), min_size=4, max_size=12))
def test_records_that_were_read_before_equal_those_read_afresh(actions):
    lab = lab_with(55)
    for action in actions:
        if isinstance(action, str):
            type_lines(lab, action)
        else:
            finish(lab, AdvanceTo(lab.now + action * MINUTE))
        assert read_records(lab) == read_records(lab.copy())


def test_an_old_lab_becomes_quick_to_mark():
    lab = lab_with(QUICK_RECORDS * 2 // 3)
    with pytest.raises(TooSlowError):
        read_records(lab, quickly=True)
    assert read_records(lab, quickly=True) == read_records(lab.copy())


@pytest.mark.parametrize("injection", [Burst(), Reserve()])
def test_the_short_search_finds_the_best_result_of_the_full_one(injection):
    exercise = load_exercise(builtin_exercises()["choose-the-size"])
    variant, injections = draw_variant(exercise, 1), [Injected(id=1, injection=injection, at=0)]
    full = find_best(exercise, replace(variant, results=()), injections)
    assert find_best(exercise, variant, injections)["value"] == full["value"]
