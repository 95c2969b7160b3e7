import re
from datetime import UTC, datetime, timedelta

import msgspec
import pytest
from django.db import transaction

from classroom.authoring.library import builtin_version, save_version
from classroom.background.tasks import run_due_tasks
from classroom.courses.models import Course, ExerciseVersion
from classroom.grading.grader import feedback
from classroom.grading.models import Regrade, Result
from classroom.grading.packing import evidence_of
from classroom.grading.recording import save_result
from classroom.labs.models import Step
from classroom.labs.protocol import Reset, Rewind
from simcore.errors import InputError
from simcore.exercises import attempt_script
from simcore.lab.inputs import Answer
from tests.teaching.classes import days, exercise_files, typed


@pytest.fixture
def student(school):
    return school.add("Student 1")


def test_the_student_sees_each_check_explained(school, student):
    school.run(student, "one")
    checks = school.get("my_grade", school.assignment, by=student).context["checks"]
    assert [(check.passed, check.points) for check in checks] == [(True, 4), (False, 0)]
    assert checks[1].message


def test_the_best_attempt_counts(school, student):
    school.run(student, "two")
    school.type(student, Reset())
    school.run(student, "one")
    assert school.points(student) == 6


@pytest.mark.parametrize(
    ("days_after_due", "points"), [(0, 10), (0.01, 8), (1, 8), (1.5, 6), (2.5, 4), (3.5, 4)]
)
def test_late_work_loses_a_share_a_day_but_never_what_was_on_time(
    school, student, days_after_due, points
):
    due = days(-5).replace(second=0, microsecond=0)
    school.change(due_at=due, closes_at=days(-2), late_penalty=20)
    school.run(student, "one", at=days(-6))
    school.run(student, "two", at=due + timedelta(days_after_due))
    assert school.points(student) == points


@pytest.mark.parametrize(
    ("seconds_after", "closing_days", "points"),
    [(30, 0, 10), (60, 0, None), (30, 2, 10), (60, 2, 8), (86_430, 2, 8), (86_460, 2, 6)],
)
def test_a_deadline_lasts_to_the_end_of_its_minute(
    school, student, seconds_after, closing_days, points
):
    due = days(-5).replace(hour=23, minute=59, second=0, microsecond=0)
    school.change(due_at=due, closes_at=due + timedelta(closing_days), late_penalty=20)
    school.run(student, "one", "two", at=due + timedelta(seconds=seconds_after))
    assert school.points(student) == points


def test_an_extension_counts_work_that_was_done_after_closing(school, student):
    other = school.add("Student 2")
    school.change(due_at=days(-2), closes_at=days(-2))
    for each in (student, other):
        school.run(each, "one", at=days(-3))
        school.run(each, "two", at=days(-1))
    school.post("extend", school.assignment, query={"student": student.pk}, due_at=typed(days(1)))
    assert (school.points(student), school.points(other)) == (10, 4)
    page = school.post("extend", school.assignment, query={"student": student.pk})
    assert ("10 → 4" in page.text, school.points(student)) == (True, 10)
    school.post("extend", school.assignment, query={"student": student.pk}, lower_marks=1)
    assert school.points(student) == 4
    entries = school.course.audit_entries.filter(student=student, text__startswith="Counted")
    assert sorted(entry.text[15:] for entry in entries) == ["10 → 4 points.", "4 → 10 points."]


def test_moving_the_deadline_counts_marks_anew_and_is_audited(school, student):
    school.run(student, "one", at=days(-1.5))
    fields = {"title": "Two jobs", "due_at": typed(days(-2)), "late_penalty": 50, "published": "on"}
    school.post("edit_assignment", school.assignment, lower_marks=1, **fields)
    assert school.points(student) == 2
    assert "0 → 50" in school.get("audit_trail").text


def test_dates_are_typed_in_the_courses_time_zone(school):
    Course.objects.update(time_zone="America/New_York")
    fields = {"title": "T", "late_penalty": 0, "due_at": "2027-07-01T23:59"}
    school.post("edit_assignment", school.assignment, **fields)
    school.assignment.refresh_from_db()
    assert school.assignment.due_at == datetime(2027, 7, 2, 3, 59, tzinfo=UTC)


def test_dates_out_of_order_are_refused(school):
    dates = {"due_at": typed(days(2)), "closes_at": typed(days(1))}
    page = school.post("edit_assignment", school.assignment, title="T", late_penalty=0, **dates)
    assert list(page.context["form"].errors) == ["closes_at"]


def test_a_mistyped_year_is_refused(school):
    page = school.post("edit_assignment", school.assignment, title="T", due_at="0027-07-01T23:59")
    assert "Check the year" in page.text


def test_only_an_assignment_without_students_work_can_be_deleted(school, student):
    spare = school.assign("Spare")
    school.type(student)
    for assignment in (school.assignment, spare):
        school.post("delete_assignment", assignment)
    assert list(school.course.graded_assignments) == [school.assignment]


def test_work_that_earns_nothing_new_adds_no_rows(school, student):
    school.run(student, "one", "other")
    rows = Result.objects.count()
    school.run(student, "other", "other", "one")
    assert Result.objects.count() == rows


def test_a_step_that_is_graded_late_counts_by_when_it_was_done(school, student):
    school.change(closes_at=days(-2))
    school.type(student)
    Result.objects.update(done_at=days(-4))
    school.run(student, "one", "two", at=days(-1))
    attempt = student.labs.get().current_attempt()
    earlier = evidence_of(attempt.results.filter(points=4)[0])
    with transaction.atomic():
        save_result(attempt, earlier, days(-3))
    assert (school.points(student), feedback(attempt).points) == (4, 10)


def test_staff_can_grant_one_more_attempt(school, student):
    school.change(attempt_limit=1)
    with pytest.raises(InputError, match="attempts"):
        school.type(student, Reset())
    school.post("grant_attempt", school.assignment, student)
    school.type(student, Reset())
    assert student.labs.get().attempts.count() == 2


def test_an_override_needs_a_comment_and_outlasts_later_work(school, student):
    assert "Say why" in school.post("student_work", school.assignment, student, points=0).text
    school.post("student_work", school.assignment, student, points=0, comment="<b>Copied</b>")
    school.run(student, "one")
    assert school.points(student) == 0
    assert "&lt;b&gt;Copied" in school.get("my_grade", school.assignment, by=student).text
    school.post("student_work", school.assignment, student)
    assert school.points(student) == 4
    assert school.course.audit_entries.filter(student=student).count() == 2


def test_hidden_results_reach_no_page_or_socket_until_closing(school, student):
    school.change(hide_results=True, closes_at=days(1), leaderboard=True)
    school.run(student, "one", "two", at=days(-2))
    shown = feedback(student.labs.get().current_attempt())
    assert (shown.points, shown.checks) == (None, [])
    hinted = school.post("hint", school.assignment, by=student, check="second")
    assert hinted.json() == msgspec.to_builtins(shown)
    for page in (
        school.get("course", by=student),
        school.get("my_grade", school.assignment, by=student),
    ):
        assert "of 10" not in page.text
        assert "Done" not in page.text
    school.change(closes_at=days(-1))
    assert "10 of 10" in school.get("course", by=student).text


def test_hints_unlock_one_at_a_time(school, student):
    school.run(student, "one")
    assert "First hint" not in str(feedback(student.labs.get().current_attempt()))
    unlocked = [
        school.post("hint", school.assignment, by=student, check="second").json()["checks"][1]
        for _ in range(3)
    ]
    assert [(len(c["hints"]), c["hints_left"]) for c in unlocked] == [(1, 1), (2, 0), (2, 0)]


def test_a_regrade_shows_its_changes_before_it_makes_them(school, student):
    unchanged = school.add("Student 2")
    school.run(student, "one")
    school.run(unchanged, "one", "two")
    version = save_version(
        "two-jobs", exercise_files(7, 3), school.instructor, school.version.exercise
    )
    school.post("choose_version", school.assignment, version=version.pk)
    regrade = Regrade.objects.get()
    rows = school.get("regrade", school.assignment, regrade).context["rows"]
    assert [(who, change.before, change.after) for who, change in rows] == [(student, 4, 7)]
    assert school.points(student) == 4
    for _ in range(2):
        school.post("regrade", school.assignment, regrade)
    assert school.points(student) == 7
    assert school.course.audit_entries.get(student=student).text == "Regrade: 4 → 7 points."


def test_a_regrade_wakes_only_the_labs_whose_feedback_changes(school, student, monkeypatch):
    school.run(student, "one")
    school.run(school.add("Student 2"), "two")
    files, woken = exercise_files(), []
    files["exercise.yaml"] = files["exercise.yaml"].replace(b"No job named two", b"No second job")
    version = save_version("two-jobs", files, school.instructor, school.version.exercise)
    school.post("choose_version", school.assignment, version=version.pk)
    monkeypatch.setattr("classroom.labs.notify.broadcast", lambda _, m: woken.extend(m["labs"]))
    school.post("regrade", school.assignment, Regrade.objects.get())
    assert woken == [student.labs.get().pk]
    assert set(Result.objects.values_list("version", flat=True)) == {version.pk}


def test_a_regrade_searches_for_work_that_was_done_after_its_preview(school, student):
    school.version = builtin_version("choose-the-size")
    school.assignment = school.assign("Sizes")
    files = school.version.files
    rules = files["exercise.yaml"].replace(b"range(1, 33)", b"[1]")
    files["exercise.yaml"] = re.sub(rb"keep_if:\n(  - .*\n)+", b"", rules)
    version = ExerciseVersion.objects.store("choose-the-size", files)
    school.post("choose_version", school.assignment, version=version.pk)
    school.type(student, "sbatch -N 1 -t 30:00:00 batch.slurm", "sleep 5d")
    school.post("regrade", school.assignment, Regrade.objects.get())
    assert school.points(student) == 4


def test_a_running_lab_keeps_its_version_but_is_marked_by_the_regraded_one(school, student):
    school.type(student, "true")
    version = save_version(
        "two-jobs", exercise_files(7, 3), school.instructor, school.version.exercise
    )
    school.post("choose_version", school.assignment, version=version.pk)
    school.post("regrade", school.assignment, Regrade.objects.get())
    school.run(student, "one")
    assert student.labs.get().current_attempt().version == school.version
    assert school.points(student) == 7


def test_a_regrade_keeps_judging_work_by_when_it_was_done(school, student):
    school.change(closes_at=days(-2))
    school.run(student, "one", at=days(-3))
    school.run(student, "two", at=days(-1))
    version = save_version(
        "two-jobs", exercise_files(7, 3), school.instructor, school.version.exercise
    )
    school.post("choose_version", school.assignment, version=version.pk)
    school.post("regrade", school.assignment, Regrade.objects.get())
    assert school.points(student) == 7


def test_a_regrade_after_an_injection_does_not_search_for_the_best_again(
    school, student, monkeypatch
):
    school.version = builtin_version("choose-the-size")
    school.assignment = school.assign("Sizes")
    school.post("live_assignment", school.assignment, preset="burst", to="everyone")
    school.type(student, "sbatch -N 1 -t 30:00:00 batch.slurm", "sleep 5d")
    files = school.version.files
    files["exercise.yaml"] = files["exercise.yaml"].replace(b"points: 1\n", b"points: 2\n")
    version = save_version("choose-the-size", files, school.instructor)
    monkeypatch.setattr("simcore.exercises.best.find_best", lambda *_: pytest.fail("searched"))
    school.post("choose_version", school.assignment, version=version.pk)
    [change] = Regrade.objects.get().changes
    assert change["after"] == change["before"] + 1


@pytest.mark.parametrize("injected", [False, True])
def test_a_regrade_that_changes_what_is_best_searches_once_in_each_lab(
    school, student, monkeypatch, injected
):
    school.version = builtin_version("choose-the-size")
    school.assignment = school.assign("Sizes")
    if injected:
        school.post("live_assignment", school.assignment, preset="burst", to="everyone")
    students = [student, school.add("Student 2")]
    for each in students:
        school.type(each, "sbatch -N 1 -t 30:00:00 batch.slurm", "sleep 5d")
    assert [school.points(each) for each in students] == [1, 1]
    files = school.version.files
    rules = files["exercise.yaml"].replace(b"range(1, 33)", b"[1]")
    files["exercise.yaml"] = re.sub(rb"keep_if:\n(  - .*\n)+", b"", rules)
    version = ExerciseVersion.objects.store("choose-the-size", files)
    school.post("choose_version", school.assignment, version=version.pk)

    monkeypatch.setattr("simcore.exercises.best._searched", lambda *_: pytest.fail("searched"))
    school.post("regrade", school.assignment, Regrade.objects.get())
    assert [school.points(each) for each in students] == [4, 4]


def test_the_home_page_lists_what_is_due_before_what_is_done(school, student):
    later, sooner = school.assign("Later", due_at=days(5)), school.assign("Sooner", due_at=days(1))
    school.assign("Draft", published=False)
    school.run(student, "one", "two")
    agenda = school.get("course", by=student).context["agenda"]
    assert [task.assignment for task in agenda.to_do] == [sooner, later]
    assert [task.assignment for task in agenda.finished] == [school.assignment]


def test_the_leaderboard_is_optional_and_names_nobody_to_students(school, student):
    other = school.add("Student 2")
    for each, score in ((student, 1.5), (other, 1.0)):
        each.standings.create(assignment=school.assignment, score=score)
    assert school.get("leaderboard", school.assignment, by=student).status_code == 404
    school.assignment.leaderboard = True
    school.assignment.save()
    page = school.get("leaderboard", school.assignment, by=student)
    assert [(e.rank, e.is_mine) for e in page.context["entries"]] == [(1, False), (2, True)]
    assert "Student 2" not in page.text


@pytest.mark.parametrize("name", ["meet-the-cluster", "watch-cancel-interact"])
def test_looking_around_gives_no_mark(school, student, name):
    school.version = builtin_version(name)
    school.assignment = school.assign("Lesson")
    school.type(student, "ls", "squeue", "sleep 10m")
    assert school.points(student) is None
    totals = school.get("assignment", school.assignment).context["totals"]
    assert (totals["started"], totals["mean"]) == (0, None)
    assert "after the closing" not in school.get("my_grade", school.assignment, by=student).text
    school.type(student, "sbatch --wrap true")
    assert school.points(student) == 0


def use_for_new_attempts(school, files):
    version = save_version("two-jobs", files, school.instructor, school.version.exercise)
    school.post("choose_version", school.assignment, version=version.pk, new_attempts_only="")
    school.assignment.refresh_from_db()
    return version


def test_a_version_for_new_attempts_leaves_marks_alone(school, student):
    school.run(student, "one")
    version = use_for_new_attempts(school, exercise_files(7, 3))
    assert (school.assignment.version, school.points(student)) == (version, 4)


def test_a_version_with_other_points_shows_the_scaled_marks_first(school, student):
    school.run(student, "one")
    use_for_new_attempts(school, exercise_files(19, 1))
    assert (school.assignment.version, school.points(student)) == (school.version, 4)
    regrade = Regrade.objects.get()
    [(_, change)] = school.get("regrade", school.assignment, regrade).context["rows"]
    assert (change.before, change.after) == (4, 8)
    school.post("regrade", school.assignment, regrade)
    assert school.points(student) == 8
    assert school.course.audit_entries.get(student=student).text == "Regrade: 4 → 8 points."


def test_a_preview_points_out_an_override_whose_total_changes(school, student):
    school.post("student_work", school.assignment, student, points=10, comment="Seen in class")
    use_for_new_attempts(school, exercise_files(19, 1))
    page = school.get("regrade", school.assignment, Regrade.objects.get())
    assert "Their override still counts" in page.text


def test_a_regrade_that_waits_while_the_course_is_archived_changes_nothing(
    school, student, settings
):
    school.run(student, "one")
    use_for_new_attempts(school, exercise_files(19, 1))
    settings.BACKGROUND_INLINE = False
    school.post("regrade", school.assignment, Regrade.objects.get())
    Course.objects.update(archived=True)
    run_due_tasks()
    assert (school.points(student), Regrade.objects.get().state) == (4, "ready")


def test_any_text_can_be_in_a_grade(school, student):
    files = exercise_files()
    files["exercise.yaml"] = files["exercise.yaml"].replace(
        b"otherwise: No job named two has completed.", b'otherwise: "{{ answers.word }}"'
    )
    files["exercise.yaml"] += b"questions: {word: {prompt: Word, type: text}}\n"
    school.version = save_version("words", files, school.instructor)
    school.assignment = school.assign("Words")
    school.type(student, Answer("word", "a\0b"))
    shown = feedback(student.labs.get().current_attempt())
    assert (shown.checks[1].message, shown.questions[0].given) == ("a\ufffdb", "a\ufffdb")


@pytest.mark.parametrize("pool", [0, 2])
def test_a_student_who_runs_out_of_tries_can_still_earn_full_marks(school, student, settings, pool):
    settings.VARIANT_POOL = pool
    school.version = builtin_version("meet-the-cluster")
    school.assignment = school.assign("Lesson")
    school.type(student, "answer idle 50", Reset())
    first = student.labs.get().current_attempt()
    assert feedback(first).questions[2].tries_left == 1
    school.type(student, "answer idle 51", Reset())
    attempt = student.labs.get().current_attempt()
    assert (attempt.variant.seed != first.variant.seed) == bool(pool)
    school.type(student, *attempt_script(school.version.load(), attempt.variant).splitlines())
    school.type(student, "sleep 1m")
    assert school.points(student) == school.version.points
    # A rewind to other numbers gives none of their tries back.
    school.type(student, Rewind(Step.objects.filter(is_command=True).earliest("number").number))
    assert feedback(student.labs.get().current_attempt()).questions[2].tries_left == (not pool)


def test_resetting_as_the_lesson_advises_costs_no_marks(school, student):
    school.version = builtin_version("fair-share")
    school.assignment = school.assign("Lesson")
    for _ in range(3):
        school.type(student, "answer usage 1; answer first optics", Reset())
    variant = student.labs.get().current_attempt().variant
    school.type(student, *attempt_script(school.version.load(), variant).splitlines(), "sleep 2d")
    assert school.points(student) == 6


def test_an_exercise_without_a_usable_variant_tells_the_student_and_the_staff(school, student):
    broken = exercise_files() | {"solution.sh": b"echo secret\n"}
    school.version = ExerciseVersion.objects.store("broken", broken)
    assignment = school.assign("Broken")
    page = school.get("lab", assignment, by=student)
    assert ("Tell your instructor" in page.text, "secret" in page.text) == (True, False)
    assert "solution.sh: misses the check first" in school.get("course").text


def test_a_due_date_has_its_year(school, student):
    school.change(due_at=datetime(2031, 3, 4, 23, 59, tzinfo=UTC))
    assert "Due Tue 4 Mar 2031, 23:59" in school.get("course", by=student).text


def test_two_students_of_one_name_can_be_told_apart(school):
    for number in (1, 2):
        school.course.memberships.create(name="Student One", email=f"one{number}@example.edu")
    for page in (school.get("gradebook"), school.get("assignment", school.assignment)):
        assert set(re.findall(r"Student One \((\w+)@", page.text)) == {"one1", "one2"}
