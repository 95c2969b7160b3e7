"""Marks stay right while staff change dates, versions and people around them."""

from datetime import UTC, datetime, timedelta

import pytest

from classroom.authoring.library import builtin_version, save_version
from classroom.courses.models import AccessCode, Role
from classroom.grading.grader import feedback
from classroom.grading.models import Regrade
from classroom.labs.models import Step
from classroom.labs.protocol import Rewind
from tests.teaching.classes import PASSWORD, csv_rows, days, exercise_files, signed_in, typed


@pytest.fixture
def student(school):
    return school.add("Student 1")


def preview(school, files):
    version = save_version("two-jobs", files, school.instructor, school.version.exercise)
    school.post("choose_version", school.assignment, version=version.pk)
    return Regrade.objects.latest("pk")


def regrade(school, files):
    school.post("regrade", school.assignment, preview(school, files))


def extend(school, students, due):
    query = {"student": [each.pk for each in students]}
    school.post("extend", school.assignment, query=query, due_at=typed(due))


def due_for(school, student):
    return typed(school.assignment.terms_for(student).due_at)


@pytest.mark.parametrize(
    ("due", "done", "penalty"),
    [
        ("2025-11-01T23:59-04:00", "2025-11-02T23:30-05:00", 10),
        ("2025-11-02T01:45-04:00", "2025-11-02T01:15-05:00", 10),
        ("2025-03-08T23:59-05:00", "2025-03-10T00:30-04:00", 20),
    ],
)
def test_a_late_day_ends_at_the_due_hour_across_a_clock_change(school, student, due, done, penalty):
    school.post("course_settings", title="Clusters", time_zone="America/New_York", lower_marks=1)
    due, done = (datetime.fromisoformat(each).astimezone(UTC) for each in (due, done))
    school.assignment.refresh_from_db()
    school.change(due_at=due, late_penalty=10)
    school.run(student, "one", "two", at=done)
    assert school.points(student) == (100 - penalty) / 10


def test_another_time_zone_recounts_the_work_whose_days_late_change(school, student):
    other = school.add("Student 2")
    # New York's clocks go forward in between, so its second late day begins after 23 hours.
    due = datetime(2026, 3, 7, 17, tzinfo=UTC)
    school.change(due_at=due, late_penalty=10)
    school.run(student, "one", "two", at=due + timedelta(hours=23.5))
    school.run(other, "one", "two", at=due + timedelta(hours=2))
    for zone, points in (("America/New_York", 8), ("UTC", 9)):
        school.post("course_settings", title="Clusters", time_zone=zone, lower_marks=1)
        assert [school.points(student), school.points(other)] == [points, 9]


def test_an_extension_for_a_group_leaves_a_longer_personal_one(school, student):
    other, long, short = school.add("Student 2"), days(9), days(3)
    school.change(due_at=days(1))
    extend(school, [student], long)
    extend(school, [student, other], short)
    assert [due_for(school, student), due_for(school, other)] == [typed(long), typed(short)]
    extend(school, [student], short)
    assert due_for(school, student) == typed(short)


def test_points_that_a_regrade_gave_outlast_later_work(school, student):
    school.run(student, "three")
    files = exercise_files()
    files["exercise.yaml"] = files["exercise.yaml"].replace(b"'one' in done", b"len(done) == 1")
    files["solution.sh"] = b"sbatch -J two --wrap true\n"
    regrade(school, files)
    assert school.points(student) == 4
    school.run(student, "four")
    assert school.points(student) == 4


def test_a_rewind_does_not_escape_a_regrade(school, student):
    school.run(student, "one")
    regrade(school, exercise_files(1, 9))
    school.type(student, Rewind(Step.objects.filter(is_command=True).earliest("number").number))
    school.run(student, "one")
    assert student.labs.get().current_attempt().number == 2
    assert school.points(student) == 1


def test_a_preview_cannot_be_applied_after_another_regrade(school, student):
    school.run(student, "one")
    stale = preview(school, exercise_files(7, 3))
    regrade(school, exercise_files(2, 8))
    assert school.post("regrade", school.assignment, stale).url.endswith("/regrade/")
    assert school.points(student) == 2


def test_an_assignment_can_return_from_a_copy_to_the_built_in_exercise(school):
    builtin = builtin_version("choose-the-size")
    school.version = save_version(builtin.name, builtin.files, school.instructor)
    form = school.get("choose_version", school.assign("Sizes")).context["form"]
    assert list(form.fields["version"].queryset) == [school.version, builtin]


def test_an_override_above_full_marks_must_be_meant(school, student):
    page = school.post("student_work", school.assignment, student, points=80, comment="Typo")
    assert "Full marks are 10" in page.text
    school.post("student_work", school.assignment, student, points=11, comment="x", is_bonus="on")
    assert school.points(student) == 11


def test_an_export_can_write_zero_for_missing_work(school, student):
    choice = {f"take_{school.assignment.pk}": "on", "shape": "csv"}
    assert csv_rows(school.post("export_grades", **choice))[1][5] == ""
    assert csv_rows(school.post("export_grades", zero_missing="on", **choice))[1][5] == "0"


def test_a_merge_keeps_the_longer_extension(school, student):
    twin, long = school.add("Student 1 again"), days(9)
    school.change(due_at=days(1))
    extend(school, [student], days(2))
    extend(school, [twin], long)
    school.post("merge_people", person=[student.pk, twin.pk], keep=student.pk)
    assert due_for(school, student) == typed(long)


def test_a_merge_spoils_the_slip_of_a_row_that_now_has_an_owner(school, student):
    row = school.course.memberships.create(name="One, Student", on_roster=True)
    school.post("slips")
    assert AccessCode.objects.exists()
    school.post("merge_people", person=[student.pk, row.pk], keep=row.pk)
    assert not AccessCode.objects.exists()


def test_a_slip_typed_where_a_classmate_is_signed_in_does_not_merge_the_two(school):
    classmate = school.add("Student 2", on_roster=True)
    row = school.course.memberships.create(name="Student 3", on_roster=True)
    school.post("slips")
    url = f"/code/{row.access_code}/"
    signed_in(classmate.user).post(url, {"name": "Student 3", "password": PASSWORD})
    accounts = school.course.students.values_list("name", "user__name")
    assert list(accounts) == [("Student 2", "Student 2"), ("Student 3", "Student 3")]


def test_a_reset_code_never_moves_work_into_a_signed_in_classmates_place(school, student):
    classmate = school.add("Student 2")
    school.run(student, "one")
    school.post("slips", person=student.pk)
    url = f"/code/{student.access_code}/"
    signed_in(classmate.user).post(url, {"name": "Student 1", "password": PASSWORD})
    assert (school.points(student), classmate.standings.count()) == (4, 0)


def test_deadlines_hold_for_an_assistant_who_is_made_a_student(school):
    school.change(closes_at=days(-1))
    school.run(school.ta, "one")
    school.post("person", school.ta, name="Student 2", role=Role.STUDENT, lower_marks=1)
    assert not school.points(school.ta)


def test_the_lab_is_told_when_work_is_late_or_earns_nothing(school, student):
    school.type(student, "true")
    attempt = student.labs.get().current_attempt()
    assert (feedback(attempt).closed, feedback(attempt).penalty) == (False, 0)
    school.change(due_at=days(-1.5), closes_at=days(-1), late_penalty=10)
    assert (feedback(attempt).closed, feedback(attempt).penalty) == (True, 20)


@pytest.mark.parametrize("claimed", ["SOne@example.edu", "one", "12"])
def test_a_claim_finds_its_row_by_an_id_in_another_form(school, claimed):
    ids = {"login": "sone", "email": "one@mail.example.edu", "student_id": "0012"}
    row = school.course.memberships.create(name="Student One", on_roster=True, **ids)
    school.add("Nickname", claimed_identity=claimed)
    assert [claim.row for claim in school.get("people").context["claims"]] == [row]


def test_a_joiner_who_matches_no_row_is_pointed_out(school, student):
    assert "Not on the roster" not in school.get("people").text
    school.course.memberships.create(name="Someone else", on_roster=True)
    assert school.get("people").text.count("Not on the roster") == 1
