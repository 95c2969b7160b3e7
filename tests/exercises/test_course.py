import json
import re
from pathlib import Path

import pytest

from simcore.exercises import (
    Variant,
    attempt_script,
    builtin_exercises,
    collect_evidence,
    draw_variant,
    grade,
    lesson_html,
    load_exercise,
    open_lab,
    prove_exercise,
    sandbox_exercise,
)
from simcore.exercises.best import best_under
from simcore.exercises.proving import variant_to_debug
from simcore.exercises.schema import exercise_schema
from simcore.lab.driving import finish, printed, skip_until_jobs_end, type_lines
from simcore.lab.inputs import Inject
from simcore.workloads.injections import Burst, Reserve, SteadyLoad

INJECTIONS = {"burst": Burst(jobs=20), "steady_load": SteadyLoad(), "reservation": Reserve()}


@pytest.fixture(scope="module", params=builtin_exercises())
def exercise(request):
    return load_exercise(builtin_exercises()[request.param])


@pytest.fixture(scope="module")
def variant(exercise):
    return draw_variant(exercise, 1)


def points_after(exercise, variant, script, lab=None):
    lab = lab or open_lab(exercise, variant, "student")[0]
    type_lines(lab, script)
    skip_until_jobs_end(lab)
    return grade(exercise, variant, collect_evidence(exercise, variant, lab), strict=True).points


def test_every_solution_passes_and_every_wrong_attempt_fails(exercise):
    assert exercise.attempts("wrong")
    if exercise.rules.trials and not exercise.attempts("right"):
        # Compiling is slow, so prove only the variant whose builds the other tests use too.
        assert variant_to_debug(exercise, 1)[1] == []
    else:
        assert prove_exercise(exercise, 2) == 2


def test_the_shipped_solution_pasted_as_it_stands_does_not_earn_the_marks(exercise, variant):
    pasted = exercise.text("solution.sh")
    assert points_after(exercise, variant, pasted) < exercise.points


def test_a_job_that_only_prints_and_exits_earns_nothing(exercise, variant):
    forged = "sbatch --wrap 'echo finished successfully; exit 0'"
    assert points_after(exercise, variant, forged) == 0


@pytest.mark.parametrize("name", ["choose-the-size", "job-arrays", "workflow", "checkpoints"])
def test_programs_replaced_by_scripts_earn_nothing(name):
    exercise = load_exercise(builtin_exercises()[name])
    variant = draw_variant(exercise, 1)
    lab, _ = open_lab(exercise, variant, "student")
    type_lines(lab, "for p in $(grep -ls ELF *); do printf '#!/bin/sh\\nexit 0\\n' > $p; done")
    assert points_after(exercise, variant, attempt_script(exercise, variant), lab) == 0


def test_the_commands_of_the_lesson_exist_and_are_understood(exercise, variant):
    lab, _ = open_lab(exercise, variant, "student")
    lesson = exercise.filled("lesson.md", variant.values)
    typed = "".join(re.findall(r"```bash\n(.*?)```", lesson, re.DOTALL))
    output = printed(type_lines(lab, typed))
    assert not re.search(r"command not found|unrecognized option|[Ii]nvalid|not simulated", output)
    assert "{{" not in lesson_html(exercise, variant)


def test_full_marks_stay_possible_under_the_injections_that_it_allows(exercise, variant):
    lab, _ = open_lab(exercise, variant, "student")
    for number, kind in enumerate(sorted(INJECTIONS.keys() & set(exercise.rules.injections))):
        finish(lab, Inject(number, INJECTIONS[kind]))
    if exercise.rules.best:
        best = best_under(exercise, variant, lab.session.injections)
        solved = Variant(variant.seed, variant.values, best)
    else:
        solved = variant
    assert points_after(exercise, variant, attempt_script(exercise, solved), lab) == exercise.points


def test_a_sandbox_on_an_uploaded_cluster_is_busy_when_the_student_arrives():
    conf = "NodeName=n[1-40] CPUs=8\nPartitionName=work Nodes=ALL Default=YES # {{ no formula }}"
    exercise = load_exercise(sandbox_exercise(conf))
    lab, _ = open_lab(exercise, draw_variant(exercise, 0), "pat")
    assert set(printed(type_lines(lab, "squeue -h -o %P")).split()) == {"work"}


def test_the_published_schema_is_current():
    published = Path(__file__).parents[2] / "docs" / "exercise.schema.json"
    assert json.loads(published.read_text()) == json.loads(json.dumps(exercise_schema()))
