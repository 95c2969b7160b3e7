"""A worker remembers a loaded lab's standing, and must notice whatever else changes it."""

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from classroom.authoring.library import save_version
from classroom.courses.models import Membership, Role
from classroom.grading.grader import feedback
from classroom.grading.models import Regrade
from classroom.grading.packing import evidence_of
from classroom.grading.rebuilding import rebuilt
from classroom.grading.recording import save_result
from classroom.labs.loaded import LoadedLab
from classroom.labs.opening import lab_for
from classroom.rosters.merging import merge
from simcore.exercises.evidence import read_records
from simcore.lab.inputs import Line
from tests.service.direct import Socket
from tests.teaching.classes import days, exercise_files, typed


@pytest.fixture
def student(school):
    return school.add("Student 1")


@pytest.fixture
def run(school, student, monkeypatch):
    """Runs a job in a lab that stays loaded, and gives the grade that the student is sent."""
    monkeypatch.setattr("classroom.labs.loaded.STEP_SECONDS", 60)
    socket = Socket(lab_for(student, school.assignment))

    def run(job):
        socket.request(Line(f"sbatch -J {job} --wrap 'sleep 9'"))
        return socket.request(Line("sleep 1m"))["grade"]

    run("other")
    run.socket = socket
    return run


def statements_of_grading(action):
    with CaptureQueriesContext(connection) as statements:
        action()
    return [each["sql"].split()[0] for each in statements if "grading_" in each["sql"]]


def test_a_grade_takes_one_statement_or_two_if_the_mark_changes(school, student, run):
    # Each run is graded when its job is submitted, and when it has ended.
    assert statements_of_grading(lambda: run("other")) == ["UPDATE"] * 2
    assert statements_of_grading(lambda: run("one")) == ["UPDATE"] * 3
    assert statements_of_grading(lambda: run("two")) == ["INSERT", *["UPDATE"] * 3]
    assert statements_of_grading(lambda: run.socket.request(refresh=True)) == ["SELECT"]
    assert school.points(student) == 10


def test_work_that_changed_no_mark_counts_in_a_regrade(school, student, run):
    run("three")
    files = {name: text.replace(b"two", b"three") for name, text in exercise_files().items()}
    version = save_version("two-jobs", files, school.instructor, school.version.exercise)
    school.post("choose_version", school.assignment, version=version.pk)
    school.post("regrade", school.assignment, Regrade.objects.get())
    assert (school.points(student), run("other")["points"]) == (6, 6)
    assert (run("one")["points"], school.points(student)) == (10, 10)


def test_new_dates_and_extensions_hold_at_once(school, student, run):
    school.change(due_at=days(-0.5), late_penalty=50)
    assert (run("one")["penalty"], school.points(student)) == (50, 2)
    school.post("extend", school.assignment, query={"student": student.pk}, due_at=typed(days(1)))
    assert (run("two")["penalty"], school.points(student)) == (0, 10)


def test_hints_help_and_hidden_results_hold_at_once(school, student, run):
    school.post("hint", school.assignment, by=student, check="second")
    assert run("other")["checks"][1]["hints"] == ["First hint"]
    school.post("ask_for_help", school.assignment, by=student, wanted=1)
    assert run.socket.request(refresh=True)["grade"]["help_wanted"]
    school.change(hide_results=True)
    assert run("other")["hidden"]
    Membership.objects.filter(pk=student.pk).update(role=Role.TA)
    assert not run("other")["hidden"]


def test_a_result_from_the_background_is_not_lost(school, student, run):
    other = school.add("Student 2")
    school.run(other, "two")
    evidence = evidence_of(other.standings.get().best)
    attempt = student.labs.get().current_attempt()
    with transaction.atomic():
        save_result(attempt, evidence, days(0))
    run("one")
    assert (school.points(student), feedback(attempt).points) == (6, 4)


def test_results_that_a_merge_brings_are_not_lost(school, student, run):
    other = school.add("Student 2")
    school.run(other, "two")
    merge(other, student)
    run("one")
    assert school.points(other) == 6


def test_a_long_history_is_stored_whole_but_its_past_is_not_written_again(student, run):
    for _ in range(3):
        run.socket.run("sbatch -a 1-40 -o /dev/null --wrap 'srun hostname'")
        run.socket.run("sleep 1h")
        with CaptureQueriesContext(connection) as statements:
            run("other")
        assert not any('"pages"' in each["sql"] for each in statements)
    lab = student.labs.get()
    result, simulation = lab.current_attempt().results.last(), LoadedLab(lab.pk).simulation
    assert result.pages
    assert evidence_of(result).records == read_records(simulation)


def test_the_background_goes_on_from_the_lab_that_it_last_rebuilt(student, run):
    attempt = student.labs.get().current_attempt()

    def state_after(line):
        run.socket.run(line)
        with rebuilt(attempt, run.socket.seen) as simulation:
            assert read_records(simulation) == read_records(LoadedLab(attempt.lab_id).simulation)
            return simulation

    first = state_after("sbatch --wrap hostname")
    assert state_after("sbatch -H --wrap hostname") is first
    # What is typed at a hidden prompt is not in the journal.
    run.socket.run("read -s name; sbatch -J $name --wrap true")
    assert read_records(state_after("secret"))["jobs"][-1]["name"] == "secret"
