import pytest

from classroom.background.models import Task
from classroom.background.tasks import run_next_task
from classroom.courses.models import ExerciseVersion
from classroom.grading import grader
from classroom.grading.models import Regrade
from classroom.labs.models import Attempt
from classroom.labs.protocol import Reset
from simcore.errors import InputError
from simcore.lab.inputs import SaveFile
from tests.exercises.test_trials import ADDS, exercise_files, program

FIRST_CASE_ONLY = SaveFile("sum.c", program('puts("sum 4713.5");'))


@pytest.fixture
def student(school):
    school.version = ExerciseVersion.objects.store("sums", exercise_files())
    school.assignment = school.assign("Sums")
    student = school.add("Student 1")
    school.type(student, "true")
    return student


def forbid_trials(monkeypatch):
    monkeypatch.setattr("simcore.exercises.trials._try", lambda *_: pytest.fail("ran a trial"))


def test_a_trial_runs_in_its_own_lane_and_again_only_when_the_source_changes(
    school, student, settings, monkeypatch
):
    settings.BACKGROUND_INLINE = False
    school.type(student, SaveFile("sum.c", program(ADDS)))
    assert (school.points(student), run_next_task()) == (None, False)
    assert run_next_task("trials")
    assert school.points(student) == 1
    forbid_trials(monkeypatch)
    school.type(student, "touch sum.c notes", "sbatch --wrap hostname")
    assert not Task.objects.filter(name="grading.try_step")


def test_the_student_is_told_while_a_trial_is_under_way(school, student, settings, monkeypatch):
    settings.BACKGROUND_INLINE, attempt = False, Attempt.objects.get()
    seen = [grader.feedback(attempt).trying]
    monkeypatch.setattr(
        grader, "refresh_labs", lambda _: seen.append(grader.feedback(attempt).trying)
    )
    school.type(student, SaveFile("sum.c", program(ADDS)))
    seen.append(grader.feedback(attempt).trying)
    run_next_task("trials")
    assert seen == [False, True, False]


def test_students_take_turns(school, student, settings):
    other = school.add("Student 2")
    school.type(other, "true")
    settings.BACKGROUND_INLINE = False
    for _ in range(3):
        school.type(student, FIRST_CASE_ONLY)
    school.type(other, SaveFile("sum.c", program(ADDS)))
    for _ in range(2):
        run_next_task("trials")
    assert school.points(other) == 1


@pytest.mark.parametrize("change", [("that: tried.right", "that: tried.built"), ("[2, 3]", "[2]")])
def test_a_regrade_runs_only_a_changed_trial_and_only_for_its_preview(
    school, student, monkeypatch, change
):
    school.type(student, FIRST_CASE_ONLY)
    assert school.points(student) == 0
    if "that" in change[0]:
        forbid_trials(monkeypatch)
    version = ExerciseVersion.objects.store("sums", exercise_files(change))
    school.post("choose_version", school.assignment, version=version.pk)
    forbid_trials(monkeypatch)
    school.post("regrade", school.assignment, Regrade.objects.get())
    assert school.points(student) == 1


def test_a_reset_does_not_prove_a_new_version_in_the_worker(school, student, monkeypatch):
    version = ExerciseVersion.objects.store("sums", exercise_files(("[2, 3]", "[2]")))
    school.course.assignments.update(version=version)
    forbid_trials(monkeypatch)
    with pytest.raises(InputError, match="being prepared"):
        school.type(student, Reset())
