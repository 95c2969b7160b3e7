"""Work that a person marks."""

import pytest
from django.utils import timezone

from classroom.authoring.library import save_version
from classroom.grading import regrading
from classroom.grading.models import HandIn
from classroom.rosters.merging import merge
from simcore.datafiles import FileError
from simcore.exercises import load_exercise
from tests.teaching.classes import days, hand_in_files


@pytest.fixture
def student(school):
    school.change(version=save_version("report", hand_in_files(), school.instructor))
    student = school.add("student")
    school.run(student, "one", "two")
    return student


def hand_in(school, student, **work):
    data = {f"work-{name}": text for name, text in work.items()}
    return school.post("hand_in", school.assignment, by=student, **data)


def mark(school, work=None, **data):
    work = work or HandIn.objects.last()
    return school.post("mark_hand_in", school.assignment, work, by=school.ta, **data)


def test_text_code_and_a_plot_are_marked_from_a_queue(school, student):
    school.type(student, "echo 'int main;' > pi.c; echo '<svg></svg>' > plot.svg")
    hand_in(school, student, why="It is <serial>.", code="~/pi.c", plot="plot.svg")
    school.type(student, "rm pi.c")
    standing = student.standings.get()
    assert (standing.points, standing.is_complete) == (10, True)
    assert "3 hand-ins to mark" in school.get("gradebook").text
    code, plot, why = HandIn.objects.order_by("check_name")
    page = school.get("mark_hand_in", school.assignment, code, by=school.ta).text
    assert "int main;" in page
    assert "$ sbatch -J one" in page
    assert "Full marks are 3" in mark(school, code, points=4).text
    assert mark(school, code, points=2.5).url.endswith(f"/{plot.pk}/")
    mark(school, plot, points=3)
    assert "Names 7 nodes" not in school.get("hand_in", school.assignment, by=student).text
    assert mark(school, why, met=[1], comment="Say how many.").url.endswith("/marking/")
    school.run(student, "three")
    assert school.points(student) == 10 + 2.5 + 3 + 1
    page = school.get("hand_in", school.assignment, by=student).text
    assert all(text in page for text in ("Say how many.", "Names 7 nodes", "&lt;serial&gt;"))


def test_a_bad_file_costs_nothing_else(school, student):
    school.type(student, "echo words > plot.svg")
    page = hand_in(school, student, why="Text", code="pi.c", plot="plot.svg").text
    assert "has no file /home/student/pi.c" in page
    assert "is not a PNG" in page
    assert "Is a directory" in hand_in(school, student, code="/home").text
    assert HandIn.objects.get().content == "Text"


def test_markers_overwrite_neither_each_other_nor_newer_work(school, student):
    hand_in(school, student, why="Draft")
    draft = HandIn.objects.get()
    hand_in(school, student, why="Final")
    mark(school, draft, met=[0, 1])
    assert school.points(student) == 10
    mark(school, met=[0])
    assert "Someone else" in mark(school, met=[1]).text
    assert school.points(student) == 13
    mark(school, met=[1], seen=HandIn.objects.get().marked_at.isoformat())
    assert school.points(student) == 11


def test_dates_hold_for_hand_ins_and_the_best_one_counts(school, student):
    hand_in(school, student, why="Early")
    school.change(due_at=timezone.now(), late_penalty=50)
    hand_in(school, student, why="Early")
    HandIn.objects.update(handed_at=days(0.5))
    mark(school, met=[0, 1])
    assert school.points(student) == 12
    school.change(due_at=None, closes_at=days(2), hide_results=True)
    hand_in(school, student, why="Worse")
    mark(school, comment="Hidden words")
    assert school.points(student) == 14
    assert "Hidden words" not in school.get("hand_in", school.assignment, by=student).text


def test_nothing_is_handed_in_outside_an_exams_sitting(school, student):
    school.change(time_limit=10)
    assert hand_in(school, student, why="Before").status_code == 302
    school.post("start", school.assignment, by=student)
    student.labs.get().sittings.update(started_at=days(-1))
    page = hand_in(school, student, why="My long answer").text
    assert "too late" in page
    assert "My long answer" in page
    assert not HandIn.objects.exists()


def test_marks_survive_a_regrade_and_a_merge(school, student):
    school.type(student, "echo x > pi.c")
    hand_in(school, student, code="pi.c")
    mark(school, points=1.5)
    version = save_version("report", hand_in_files(code=6), school.instructor)
    regrading.confirm(regrading.start(school.assignment, version), school.instructor)
    assert school.points(student) == 13
    kept = school.add("the same student")
    school.assignment.refresh_from_db()
    school.run(kept, "one")
    merge(kept, student)
    assert school.points(kept) == 13


@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        ("points: 4\n    hand_in", "points: 5\n    hand_in", "adds up to 4"),
        (", file: pi.c", "", "need a `file`"),
        ("{{ nodes }}", "{{ jobs }}", "no value here"),
    ],
)
def test_mistakes_in_a_hand_in_are_named(right, wrong, cause):
    files = hand_in_files()
    files["exercise.yaml"] = files["exercise.yaml"].replace(right.encode(), wrong.encode())
    with pytest.raises(FileError, match=cause):
        load_exercise(files)
