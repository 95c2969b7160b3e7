from datetime import datetime
from importlib import import_module
from zoneinfo import ZoneInfo

import pytest
from django.apps import apps

from classroom.courses.models import Course
from tests.teaching.classes import Class, csv_rows, days, typed, upload

CANVAS = 'Student,ID,SIS User ID,SIS Login ID,Section\n"One, Student",71,001,SOne,A and B'


def stored(school):
    columns = ("pk", "name", "email", "login", "student_id", "canvas_id", "status", "sections")
    return list(school.course.memberships.values_list(*columns))


def test_a_preview_stores_nothing(school):
    assert "Student One" in school.post("import_roster", file=upload(CANVAS)).text
    assert not school.course.students.exists()


def test_importing_again_adds_only_newcomers(school):
    school.import_roster(CANVAS)
    before = stored(school)
    assert school.import_roster(CANVAS).context["counts"] == {"same": 1}
    assert stored(school) == before
    school.import_roster(CANVAS + '\n"Two, Student",72,002,stwo,A')
    assert school.course.students.count() == 2
    assert [section.members.count() for section in school.course.sections.all()] == [2, 1]


def test_a_second_system_adds_its_ids_to_the_same_student(school):
    school.import_roster(CANVAS)
    school.import_roster("First name,Last name,ID number,Email address\nStudent,One,001,o@x.edu")
    ids = school.course.students.values_list("canvas_id", "login", "email")
    assert list(ids) == [("71", "SOne", "o@x.edu")]


def test_row_numbers_under_id_do_not_join_two_people(school):
    school.import_roster("ID,Name,Email\n1,Student 1,a@x.edu")
    school.import_roster("ID,Name,Email\n1,Student 2,b@x.edu")
    assert school.course.students.count() == 2


def test_an_import_leaves_a_dropped_student_dropped(school):
    school.import_roster(CANVAS)
    school.post("set_status", person=school.course.students.get().pk, status="dropped")
    school.import_roster(CANVAS)
    assert not school.course.students.exists()


def test_our_own_export_imports_without_a_change(school):
    school.import_roster(CANVAS)
    school.run(school.add("=Student 2"), "one")
    school.post("blank_slips", count=1)
    before = stored(school)
    preview = school.import_roster(school.get("grades_csv").content)
    assert preview.context["roster"].problems == []
    assert stored(school) == before


def test_merging_keeps_the_better_work_and_both_histories(school):
    kept, duplicate = school.add("Student 1"), school.add("Student 1b", email="s@x.edu")
    school.run(kept, "one")
    school.run(duplicate, "two")
    school.post("merge_people", query={"person": [kept.pk, duplicate.pk]}, keep=kept.pk)
    assert list(school.course.students.values_list("pk", "email")) == [(kept.pk, "s@x.edu")]
    assert school.points(kept) == 6
    assert len(school.get("student_work", school.assignment, kept).context["attempts"]) == 2
    assert school.get("course", by=duplicate).status_code == 404


def test_a_lab_that_a_merge_moved_goes_on_earning(school):
    kept, duplicate = school.add("Student 1"), school.add("Student 1b")
    school.run(duplicate, "one")
    school.post("merge_people", query={"person": [kept.pk, duplicate.pk]}, keep=kept.pk)
    school.run(kept, "two")
    assert school.points(kept) == 10


def test_a_section_narrows_the_gradebook(school):
    inside, _ = school.add("Student 1"), school.add("Student 2")
    school.post("add_to_section", query={"person": inside.pk}, name="Monday")
    page = school.get("gradebook", section=school.course.sections.get().pk).context["page"]
    assert list(page) == [inside]


def test_an_instructor_cannot_leave_the_course_without_one(school):
    school.post("set_status", person=school.instructor.pk, status="dropped")
    school.post("person", school.instructor, name="instructor", role="student")
    assert school.get("course_settings").status_code == 200


def test_an_assistant_changes_no_roles_or_assignments(school):
    assert school.post("person", school.ta, by=school.ta, name="x").status_code == 403
    assert school.get("edit_assignment", school.assignment, by=school.ta).status_code == 403


def test_another_courses_people_are_out_of_reach(school):
    other = Class("other instructor")
    theirs = other.add("Student 1")
    assert school.get("person", theirs).status_code == 404
    assert school.get("student_work", school.assignment, theirs).status_code == 404
    assert school.get("assignment", other.assignment).status_code == 404
    assert school.get("export_exercise", other.version).status_code == 404
    school.post("set_status", person=theirs.pk, status="dropped")
    assert other.course.students.get() == theirs


def test_a_copy_has_the_assignments_at_the_same_local_time_and_no_students(school):
    zone = ZoneInfo("Europe/Berlin")
    Course.objects.update(time_zone=zone.key)
    school.add("Student 1")
    school.change(due_at=datetime(2027, 1, 15, 23, 59, tzinfo=zone))
    school.post("copy_course", title="Next term", time_zone=zone.key, weeks=26)
    copy = Course.objects.get(title="Next term")
    assignment = copy.graded_assignments.get()
    assert assignment.due_at == datetime(2027, 7, 16, 23, 59, tzinfo=zone)
    assert assignment.version.exercise.course == copy
    assert assignment.version.files == school.version.files
    assert not copy.students.exists()


def test_an_archived_course_can_be_read_and_reopened_but_not_changed(school):
    school.post("archive_course", archived="1")
    assert school.post("blank_slips", count=1).status_code == 403
    assert school.post("export_grades", shape="csv").status_code == 200
    school.post("archive_course", archived="0")
    assert school.post("blank_slips", count=1).status_code == 200


def merge(school, kept, duplicate):
    school.post("merge_people", query={"person": [kept.pk, duplicate.pk]}, keep=kept.pk)


@pytest.mark.parametrize("worker", [0, 1])
def test_after_a_merge_the_lab_that_earned_the_mark_is_the_one_that_opens(school, worker):
    kept, duplicate = pair = school.add("Student 1"), school.add("Student 1b")
    school.run(pair[worker], "two")
    school.type(pair[1 - worker], "true")
    earning = pair[worker].labs.get()
    merge(school, kept, duplicate)
    assert kept.labs.get() == earning
    assert [row for row in csv_rows(school.get("jobs_csv")) if "two" in row]
    school.run(kept, "one")
    assert school.points(kept) == 10


def test_a_merged_entry_is_not_listed_restored_or_imported_again(school):
    roster = "Name,Email\nStudent 1,a@x.edu\nStudent 1b,b@x.edu"
    school.import_roster(roster)
    kept, duplicate = school.course.students
    for each in (kept, duplicate):
        school.type(each, "true")
    export = school.get("grades_csv").content
    merge(school, kept, duplicate)
    school.post("set_status", person=duplicate.pk, status="active")
    for file in (roster, export, "Name,Email\nStudent 1b,b@x.edu"):
        assert school.import_roster(file).context["absent"] == []
    assert list(school.get("people").context["page"]) == [kept]
    assert school.course.students.get().email == "a@x.edu"


def test_an_entry_that_an_earlier_release_merged_is_hidden_by_the_upgrade(school):
    kept = school.add("Student 1")
    school.course.memberships.create(name="Student 1b (merged)", status="dropped")
    school.course.audit_entries.create(student=kept, text="Merged with Student 1b.")
    upgrade = import_module("classroom.courses.migrations.0003_hide_merged_entries")
    upgrade.hide_merged_entries(apps, None)
    assert list(school.get("people").context["page"]) == [kept]


def sections_of(student):
    return sorted(section.name for section in student.sections.all())


def test_a_roster_moves_a_student_but_leaves_the_sections_that_staff_made(school):
    school.import_roster("Email,Section\na@x.edu,01")
    student = school.course.students.get()
    school.post("add_to_section", query={"person": student.pk}, name="Tutor group")
    assert "leaves 01" in school.import_roster("Email,Section\na@x.edu,02").text
    assert sections_of(student) == ["02", "Tutor group"]
    school.import_roster("Email,Section\na@x.edu,")
    assert sections_of(student) == ["02", "Tutor group"]


def test_a_section_is_one_whatever_its_case(school):
    school.import_roster("Email,Section\na@x.edu,Übung A\nb@x.edu,übung a")
    school.import_roster("Email,Section\nc@x.edu,ÜBUNG A")
    school.post("add_to_section", query={"person": school.add("Student 1").pk}, name="übung  A")
    assert [(s.name, s.members.count()) for s in school.course.sections.all()] == [("Übung A", 4)]


def test_empty_sections_stay_until_they_are_removed(school):
    first, *_ = (school.course.sections.create(name=name) for name in "ABCD")
    student = school.add("Student 1")
    school.post("add_to_section", query={"person": student.pk}, name="A", only="on")
    assert school.course.sections.count() == 4
    school.post("remove_section", section=first.pk)
    assert (school.course.sections.count(), school.course.students.get()) == (3, student)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ({"email": "not an address"}, "not an e-mail address"),
        ({"email": "Élise@X.edu"}, "Student 2 has this"),
        ({"login": "TWO"}, "Student 2 has this"),
        ({"student_id": "002"}, "Student 2 has this"),
    ],
)
def test_a_persons_details_must_be_valid_and_their_own(school, typed, cause):
    student = school.add("Student 1")
    school.add("Student 2", email="élise@x.edu", login="two", student_id="002")
    before = stored(school)
    assert cause in school.post("person", student, name="New", role="student", **typed).text
    assert stored(school) == before


@pytest.mark.parametrize("typed", ["élise", "ELISE", "straße él", "E\u0301lise\0"])
def test_a_search_ignores_case_and_accents(school, typed):
    wanted, _ = school.add("Élise Strasse"), school.add("Student 2")
    assert list(school.get("people", q=typed).context["page"]) == [wanted]


def test_two_students_of_one_name_can_be_told_apart(school):
    school.import_roster("Name,Email\nStudent 1,a@x.edu\nStudent 1,b@x.edu\nStudent 2,c@x.edu")
    pages = school.post("slips"), school.get("live_assignment", school.assignment)
    for page in (*pages, school.get("people")):
        assert "Student 1 (a@x.edu)" in page.text
        assert "Student 1 (b@x.edu)" in page.text
        assert "Student 2 (" not in page.text


def test_an_earlier_deadline_shows_the_marks_that_it_would_lower_before_it_is_saved(school):
    student = school.add("Student 1")
    school.run(student, "one")
    fields = {"title": "Two jobs", "late_penalty": 50, "due_at": typed(days(-0.5))}
    assert "4 → 2" in school.post("edit_assignment", school.assignment, **fields).text
    assert school.points(student) == 4
    school.post("edit_assignment", school.assignment, lower_marks=1, **fields)
    assert school.points(student) == 2
