"""Time limits, access codes, attempts and weights."""

from datetime import timedelta

import pytest
from django.db.models import F

from classroom.authoring.library import save_version
from classroom.labs import access
from classroom.labs.models import Sitting
from classroom.labs.protocol import Reset, Rewind
from simcore.errors import InputError
from tests.teaching.classes import csv_rows, days, exercise_files, signed_in


@pytest.fixture
def student(school):
    return school.add("student")


def grant_of(student):
    claim = access.Claim(signed_in(student.user).session.session_key, student.labs.get().pk)
    return access.check([claim]).get(claim)


def pass_time(minutes):
    Sitting.objects.update(started_at=F("started_at") - timedelta(minutes=minutes))


def start(school, student, **data):
    return school.post("start", school.assignment, by=student, **data)


def test_nothing_of_an_exam_shows_before_the_right_code(school, student):
    school.run(student, "one")
    school.change(access_code="Blue Heron")
    lab = student.labs.get()
    assert school.get("lab", school.assignment, by=student).url.endswith("/start/")
    assert "Heron" not in school.get("start", school.assignment, by=student).text
    assert "not the code" in start(school, student, code="grey heron").text
    assert grant_of(student) is None
    for download in ("lab_files", "lab_transcript"):
        assert school.get(download, lab, by=student).status_code == 404
    assert start(school, student, code=" blueheron").url.endswith("/lab/")
    assert grant_of(student).writes
    assert school.get("lab", school.assignment, by=school.ta).status_code == 200


def test_codes_cannot_be_guessed_quickly(school, student):
    school.change(access_code="11")
    for guess in range(10):
        start(school, student, code=guess)
    assert "Too many tries" in start(school, student, code="11").text


def test_the_lab_is_read_only_once_time_is_up_until_staff_give_more(school, student):
    school.change(time_limit=30)
    start(school, student)
    pass_time(29)
    school.type(student, Reset())
    assert start(school, student, after=2).status_code == 302
    assert 50 < student.labs.get().seconds_left() <= 60
    assert grant_of(student).writes
    pass_time(2)
    assert not grant_of(student).writes
    school.post("extend", school.assignment, query={"student": student.pk}, extra_minutes=15)
    assert grant_of(student).writes
    assert student.labs.get().seconds_left() == pytest.approx(14 * 60, abs=30)


def test_closing_cuts_a_sitting_short_but_not_extra_time(school, student):
    school.change(time_limit=60, closes_at=days(10 / 1440))
    start(school, student)
    assert student.labs.get().seconds_left() == pytest.approx(10.5 * 60, abs=45)
    school.assignment.extensions.create(membership=student, extra_minutes=20)
    assert student.labs.get().seconds_left() == pytest.approx(30.5 * 60, abs=45)
    school.change(closes_at=days(-1))
    late = school.add("late")
    assert "has closed" in start(school, late).text
    assert not late.labs.exists()


def test_a_retake_has_a_fresh_variant_a_new_clock_and_no_way_back(school, student, settings):
    settings.VARIANT_POOL = 12
    files = exercise_files()
    files["exercise.yaml"] += b"vary: {size: {between: [1, 3]}}\n"
    version = save_version("varied", files, school.instructor)
    school.change(version=version, time_limit=30, attempt_limit=3)
    start(school, student)
    school.run(student, "one")
    lab = student.labs.get()
    for attempt in (1, 2):
        school.post("finish", school.assignment, by=student, sitting=lab.sitting().pk)
        assert not grant_of(student).writes
        start(school, student, after=attempt)
        start(school, student, after=attempt)
        assert grant_of(student).writes
        with pytest.raises(InputError, match="earlier sitting"):
            school.type(student, Rewind(2))
    first, second, third = (each.variant.values["size"] for each in lab.attempts.all())
    assert first != second != third
    pass_time(31)
    assert "no attempts left" in start(school, student, after=3).text
    assert school.points(student) == 4


def test_any_exercise_can_have_a_limit_on_attempts(school, student):
    files = exercise_files()
    files["exercise.yaml"] = files["exercise.yaml"].replace(b"reset_counts: true", b"")
    school.change(version=save_version("free", files, school.instructor))
    school.type(student, Reset())
    school.post("edit_assignment", school.assignment, title="Free", attempt_limit=2, late_penalty=0)
    school.type(student, Reset())
    with pytest.raises(InputError, match="all your attempts"):
        school.type(student, Reset())


def test_weights_decide_the_total(school, student):
    school.run(student, "one")
    school.assignment = school.assign("Exam", weight=60)
    school.run(student, "two")
    book = school.get("gradebook").context
    assert (book["rows"][0][2], book["out_of"]) == (4 + 36, 70)
    headings, row = csv_rows(school.get("grades_csv"))
    assert headings[5:8] == ["Two jobs (of 10)", "Exam (of 10, weight 60)", "Total"]
    assert row[5:8] == ["4", "6", "40"]
