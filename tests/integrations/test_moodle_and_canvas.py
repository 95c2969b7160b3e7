"""Roles, rosters and marks, against stand-ins that behave as the two systems' sources say."""

import pytest

from classroom.courses.models import Role
from classroom.grading.adjustments import override
from tests.integrations.lms import ASSISTANT, INSTRUCTOR, LEARNER
from tests.integrations.products import Canvas, Moodle
from tests.integrations.test_services import later, names, place_of, students  # noqa: F401
from tests.teaching.classes import csv_rows, days

moodle = pytest.mark.parametrize("lms", [Moodle], indirect=True)
canvas = pytest.mark.parametrize("lms", [Canvas], indirect=True)
VOCABULARY = "http://purl.imsglobal.org/vocab/lis/v2/"


@moodle
@pytest.mark.parametrize("syncs_first", [True, False])
def test_a_non_editing_teacher_keeps_one_role(lms, linked, school, visitor, syncs_first):
    lms.enrol("Tutor", INSTRUCTOR)
    lms.non_editing.add("Tutor")
    if syncs_first:
        later()
    visitor().open(lms.link("Tutor", linked)).submit(account="new")
    for _ in range(2):
        later()
        assert place_of("Tutor").role == Role.INSTRUCTOR


@moodle
def test_a_teacher_who_becomes_a_student_or_leaves_loses_the_role(lms, linked, school, visitor):
    for name in ("Demoted", "Gone"):
        lms.enrol(name, INSTRUCTOR)
        visitor().open(lms.link(name, linked)).submit(account="new")
    later()
    lms.enrol("Demoted", LEARNER)
    lms.ended.add("Gone")
    later()
    assert (place_of("Demoted").role, place_of("Gone").status) == (Role.STUDENT, "dropped")


@moodle
def test_the_end_of_term_drops_nobody_from_the_export(lms, school, students):  # noqa: F811
    school.run(students[0], "one")
    lms.ended |= {student.name for student in students}
    later()
    later()
    assert len(csv_rows(school.get("grades_csv"))) == 1 + len(students)
    assert "as when a term ends" in school.get("lti_course").text


@moodle
def test_names_replace_ids_once_they_are_shared(lms, linked, school):
    lms.people = {"7": {"name": "Student 7", "email": "seven@example.edu", "roles": [LEARNER]}}
    lms.shares_names = False
    later()
    assert names(school) == ["7"]
    lms.shares_names = True
    later()
    assert (names(school), place_of("7").email) == (["Student 7"], "seven@example.edu")
    school.post("person", place_of("7"), name="Corrected")
    later()
    assert names(school) == ["Corrected"]


@moodle
def test_moodle_scales_a_mark_and_keeps_its_comment(lms, school, students):  # noqa: F811
    for points in (4, 5):
        override(school.assignment, students[0], points, "Oral exam", school.instructor)
        later()
    assert lms.gradebook == {"Student 1": (50, "Oral exam")}


@canvas
def test_canvas_counts_only_new_work_as_an_attempt(lms, school, students):  # noqa: F811
    worker, failer = students[:2]
    school.run(worker, "one")
    school.run(failer, "neither")
    later()
    school.run(worker, "two")
    school.change(due_at=days(-1))
    later()
    assert lms.gradebook == {"Student 1": 20, "Student 2": 0}
    for student in students[:3]:
        for points in (7, 8, None):
            override(school.assignment, student, points, "Oral exam", school.instructor)
            later()
    assert lms.gradebook == {"Student 1": 20, "Student 2": 0, "Student 3": None}
    assert +lms.attempts == {"Student 1": 2}
    assert list(lms.comments.values()) == [["Oral exam"]] * 3


@canvas
def test_canvas_roles_as_its_role_map_spells_them(lms, linked, school, visitor):
    campus = [f"{VOCABULARY}institution/person#Instructor", f"{VOCABULARY}system/person#User"]
    lms.enrol("Assistant", ASSISTANT, INSTRUCTOR, *campus)
    lms.enrol("Teaches elsewhere", LEARNER, *campus)
    lms.enrol("Designer", f"{VOCABULARY}membership#ContentDeveloper", *campus)
    lms.enrol("Observer", f"{VOCABULARY}membership#Mentor")
    visitor().open(lms.link("Assistant", linked)).submit(account="new")
    later()
    assert place_of("Assistant").role == Role.TA
    assert names(school) == ["Student 1", "Teaches elsewhere"]
    assert visitor().open(lms.link("Designer", linked)).page.status_code == 400
