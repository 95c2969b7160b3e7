"""Following a path, the order that it gives, and what a student is shown next."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from django.urls import reverse

from classroom.authoring.library import builtins, save_by_name
from classroom.courses.copying import copy_course
from classroom.courses.models import Course
from classroom.grading.adjustments import override
from classroom.paths.definition import read_path, shipped_files, shipped_paths
from simcore.datafiles import FileError
from tests.teaching.classes import days, exercise_files, signed_in, upload

PATH = """title: Short course
notes: Bring *cake*.
late_penalty: 10
passing: {mark: 60}
units:
  - title: First
    minutes: 60
    due_after_days: 6
    notes: The answer is 42.
    exercises:
      - {exercise: two-jobs, required: true}
  - {title: Break, minutes: 15}
  - title: Second
    exercises:
      - {exercise: second, title: Second jobs, after: [two-jobs], weight: 3}
  - title: Third
    day: 8
    opens_at_start: true
    exercises:
      - {exercise: third, title: Third jobs, time_limit: 20, attempts: 2}
"""
BERLIN = ZoneInfo("Europe/Berlin")


@pytest.fixture
def follow(school):
    for name in ("second", "third"):
        save_by_name(name, exercise_files(), school.instructor)
    return lambda text=PATH, **data: school.post("follow_path", file=upload(text, "p.yaml"), **data)


def outline(course):
    return [(str(each.unit), each.title) for each in course.graded_assignments]


def up_next(school, student):
    return school.get("course", by=student).context["agenda"].up_next.assignment.title


def titled(school, title):
    return school.course.assignments.get(title=title)


@pytest.mark.django_db
@pytest.mark.parametrize("name", ["workshop", "parallel-computing", "operators"])
def test_one_form_makes_a_course_of_a_shipped_path(name, django_user_model):
    client = signed_in(django_user_model.objects.create_user("teacher", can_teach=True))
    form = {"title": "C", "time_zone": "Europe/Berlin", "path": name, "start": "2040-03-05T09:00"}
    client.post(reverse("new_course"), form)
    course, path = Course.objects.get(), shipped_paths()[name]
    names = [each.version.name for each in course.graded_assignments]
    assert names == [entry.exercise for entry in path.entries]
    assert course.units.first().starts_at == datetime(2040, 3, 5, 9, tzinfo=BERLIN)
    assert course.passing_rule.title == path.passing.title
    assert "Teaching notes" in client.get(reverse("timetable", args=[course.pk])).text


def test_shipped_paths_fit_their_timetables_and_need_no_staff():
    for path in shipped_paths().values():
        for unit in path.units:
            lengths = [builtins()[each.exercise].exercise.rules.minutes for each in unit.entries]
            assert not unit.minutes or sum(lengths) <= unit.minutes, unit.title
        assert not any(entry.attempts for entry in path.entries)


def test_dates_follow_the_wall_clock_across_summer_time(school, follow):
    Course.objects.update(time_zone="Europe/Berlin")
    follow(start="2040-03-20T10:00")
    starts = [f"{u.starts_at.astimezone(BERLIN):%d %H:%M}" for u in school.course.units.all()]
    assert starts == ["20 10:00", "20 11:00", "20 11:15", "27 10:00"]
    first, second, third = school.course.graded_assignments
    assert (first.due_at, first.late_penalty) == (datetime(2040, 3, 26, 23, 59, tzinfo=BERLIN), 10)
    assert (second.opens_at, second.due_at, second.weight) == (None, None, 3)
    assert third.opens_at == datetime(2040, 3, 27, 10, tzinfo=BERLIN)
    assert (third.time_limit, third.attempt_limit) == (20, 2)


def test_following_again_adds_nothing_and_leaves_begun_work_alone(school, follow):
    follow()
    assert not school.course.assignments.exclude(opens_at=None, due_at=None, late_penalty=0)
    student = school.add("Ada")
    school.run(student, "one")
    for name in ("two-jobs", "second"):
        save_by_name(name, exercise_files(first=1), school.instructor)
    follow(PATH.replace("title: First", "title: Opening"), start="2020-01-01T10:00")
    assert [str(u) for u in school.course.units.all()] == ["Opening", "Break", "Second", "Third"]
    first, second, _ = school.course.graded_assignments
    assert (first.version.number, first.due_at, school.points(student)) == (1, None, 4)
    assert second.version.number == 2


def test_a_new_rule_replaces_the_old_and_whoever_met_that_has_passed(school, follow):
    follow()
    student = school.add("Ada")
    school.run(student, "two")
    unit = "{title: Later, exercises: [{exercise: third, required: true}]}"
    follow(f"title: Harder\npassing: {{mark: 90}}\nunits: [{unit}]")
    assert str(school.course.assignments.get(required_to_pass=True)) == "Third jobs"
    assert [str(unit) for unit in school.course.units.all()] == [
        "First",
        "Break",
        "Second",
        "Later",
    ]
    assert school.course.students.exclude(certificate=None).get() == student


def test_a_path_that_cannot_be_followed_changes_nothing(school, follow):
    school.change(closes_at=days(1))
    assert "do not fit" in follow(start="2040-01-01T10:00").text
    save_by_name("third", exercise_files() | {"solution.sh": b"true"}, school.instructor)
    assert "The proof of third failed" in follow().text
    assert "but not both" in follow(path="workshop").text
    assert outline(school.course) == [("None", "Two jobs")]
    assert not school.course.units.exists()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("exercise: third", "exercise: fourth", ":20: there is no exercise called fourth"),
        ("exercise: third", "exercise: second", ":20: second is in the path twice"),
        ("[two-jobs]", "[third]", ":15: third does not come before second"),
        ("title: Break", "title: First", ":12: two units are called First"),
        ("minutes: 60", "day: 9", ":17: day 8 comes after day 9"),
        ("minutes: 60", "minuets: 60", ":7: Unknown key"),
        (", required: true", "", ":4: everyone would pass"),
        ("passing: {mark: 60}", "", ":11: `required` needs a `passing` rule"),
        ("Short course", '"a\\0"', ":1: title"),
    ],
)
def test_a_mistake_is_named_with_its_line(old, new, message):
    with pytest.raises(FileError, match=message):
        read_path(PATH.replace(old, new).encode(), ["two-jobs", "second", "third"])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(encoding):
    content = shipped_files()["workshop"].decode().replace("\n", "\r\n").encode(encoding)
    assert read_path(content, builtins()) == shipped_paths()["workshop"]


def test_a_student_is_led_through_the_path(school, follow):
    follow()
    student, second = school.add("Ada"), titled(school, "Second jobs")
    assert up_next(school, student) == "Two jobs"
    assert school.get("lab", second, by=student).status_code == 403
    school.run(student, "two")
    assert school.get("lab", second, by=student).status_code == 200
    assert up_next(school, student) == "Two jobs"
    school.run(student, "one")
    assert up_next(school, student) == "Second jobs"
    after = school.get("ending", second, by=student).json()["next"]
    assert after["url"] == school.url("lab", titled(school, "Third jobs"))


def test_a_lesson_that_was_passed_over_waits_unless_it_has_a_deadline(school, follow):
    follow()
    student = school.add("Ada")
    school.assignment = titled(school, "Second jobs")
    school.assignment.prerequisites.clear()
    school.run(student, "one", "two")
    assert up_next(school, student) == "Third jobs"
    school.course.assignments.filter(title="Two jobs").update(due_at=days(1))
    assert up_next(school, student) == "Two jobs"


def test_the_ending_waits_for_every_check(school):
    files = exercise_files() | {"ending.md": b"You ran {{ len(jobs) }} jobs."}
    school.change(version=save_by_name("two-jobs", files, school.instructor))
    student = school.add("Ada")

    def ending():
        return school.get("ending", school.assignment, by=student).json()["html"]

    school.run(student, "one")
    override(school.assignment, student, 10, "Seen", school.instructor)
    assert ending() == ""
    school.run(student, "two")
    assert ending() == "<p>You ran 2 jobs.</p>\n"
    school.change(hide_results=True, closes_at=days(1))
    assert ending() == ""


def test_only_staff_see_notes_and_drafts_in_the_timetable(school, follow):
    follow()
    school.course.assignments.filter(title="Third jobs").update(published=False)
    staff, student = (school.get("timetable", by=by).text for by in (school.ta, school.add("Ada")))
    for private in ("answer is 42", "<em>cake</em>", "Third jobs"):
        assert private in staff
        assert private not in student
    assert "Second jobs" in student


def test_staff_arrange_a_course_by_hand(school, follow):
    follow()
    school.post("new_unit", title="Warm-up")
    new, third = school.course.units.last(), titled(school, "Third jobs")
    school.post("arrange", **{f"unit-{new.pk}": 5, f"in-{third.pk}": new.pk})
    school.post("delete_unit", school.course.units.get(title="First"))
    expected = [("Warm-up", "Third jobs"), ("Second", "Second jobs"), ("None", "Two jobs")]
    assert outline(school.course) == expected
    copy = copy_course(school.course, Course(title="Next"), school.instructor.user, timedelta(7))
    assert outline(copy.course) == expected


def test_prerequisites_cannot_form_a_circle(school, follow):
    follow()
    first, second, third = school.course.graded_assignments
    school.post("prerequisites", third, prerequisites=[second.pk])
    assert list(third.prerequisites.all()) == [second]
    assert school.post("prerequisites", first, prerequisites=[third.pk]).context["form"].errors
    assert not first.prerequisites.exists()


def test_the_catalogue_is_searched_by_objective_and_level(school):
    def found(**query):
        return {each.name for each in school.get("catalogue", **query).context["builtins"]}

    assert "workflow" in found(q="AFTERANY choose")
    assert "gpus" not in found(q="afterany")
    assert "workflow" not in found(level="beginner") >= {"the-shell"}
