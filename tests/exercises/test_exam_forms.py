"""What sets the built-in exam forms apart from lessons."""

import pytest

from simcore.exercises import (
    attempt_script,
    builtin_exercises,
    collect_evidence,
    grade,
    load_exercise,
    open_lab,
)
from simcore.exercises.proving import variant_to_debug
from simcore.lab.driving import skip_until_jobs_end, type_lines


@pytest.fixture(params=[name for name in builtin_exercises() if name.startswith("exam-")])
def exam(request):
    return load_exercise(builtin_exercises()[request.param])


def test_an_exam_gives_no_guidance(exam):
    assert not any(check.hints for check in exam.rules.checks)
    assert {"why", "diagnosis", "lint"} <= set(exam.hidden)
    assert "```" not in exam.text("lesson.md")


def test_a_neighbours_solution_does_not_pass(exam):
    theirs, own = (variant_to_debug(exam, seed)[0] for seed in (1, 2))
    lab, _ = open_lab(exam, own, "student")
    type_lines(lab, attempt_script(exam, theirs))
    skip_until_jobs_end(lab)
    assert grade(exam, own, collect_evidence(exam, own, lab)).points < 0.7 * exam.points
