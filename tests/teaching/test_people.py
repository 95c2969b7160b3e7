from datetime import datetime
from zoneinfo import ZoneInfo

from classroom.courses.models import Course
from tests.teaching.classes import Class, upload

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
