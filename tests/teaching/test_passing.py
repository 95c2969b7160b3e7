"""The passing rule, certificates and the list of those who passed."""

from datetime import timedelta

import pytest
from django.test import Client

from classroom.api.models import Token
from classroom.passing.models import Certificate
from classroom.rosters.merging import merge
from tests.teaching.classes import csv_rows, days


@pytest.fixture
def student(school):
    return school.add("Zoë <b>", email="zoe@example.edu")


def set_rule(school, **fields):
    usual = {"title": "Driving licence", "mark": 60, "assignments": [school.assignment.pk]}
    response = school.post("passing_rule", **usual | fields)
    school.assignment.refresh_from_db()
    return response


def passed(school):
    secret = Token(user=school.ta.user, course=school.course).issue(timedelta(days=1))
    url = f"/api/v1/courses/{school.course.pk}/passed/"
    return Client().get(url, headers={"Authorization": f"Bearer {secret}"}).json()


def accept(school, student):
    name = school.get("passing", by=student).context["policy_name"]
    return lambda: school.post("passing", by=student, accept=name)


def test_a_student_passes_without_staff_and_anyone_can_verify_it(school, student):
    set_rule(school, policy="Share **no** passwords. <script>")
    school.run(student, "one")
    page = school.get("passing", by=student).text
    assert all(text in page for text in ("need 6 of 10", "have 4", "&lt;script&gt;"))
    school.post("start", school.assignment, by=student, after=1)
    school.run(student, "two")
    assert passed(school) == []
    accept(school, student)()
    (row,) = passed(school)
    assert (row["name"], row["email"]) == ("Zoë <b>", "zoe@example.edu")
    assert row["policy_accepted_at"]
    assert row["certificate"] in school.get("passing", by=student).text
    assert csv_rows(school.get("passed_csv"))[1][-1] == row["certificate"]
    page = Client().get(row["certificate"]).text
    assert all(t in page for t in ("Zoë &lt;b&gt;", "Driving licence", "Two jobs: at least 60%"))
    assert "zoe@" not in page
    assert Client().get(row["certificate"][:-2] + "%00/").status_code == 404


def test_only_the_policy_that_was_read_is_accepted(school, student):
    set_rule(school, policy="Old")
    school.run(student, "two")
    click = accept(school, student)
    set_rule(school, policy="New")
    click()
    assert passed(school) == []


def test_the_total_goes_by_weights_and_counts_drafts(school, student):
    assert "Choose an assignment" in set_rule(school, assignments=[]).text
    school.assign("Later", published=False)
    school.run(student, "two")
    set_rule(school, assignments=[], total=45)
    assert passed(school) == []
    school.change(weight=30)
    assert len(passed(school)) == 1


def test_a_certificate_does_not_give_hidden_results_away(school, student):
    set_rule(school)
    school.change(hide_results=True, closes_at=days(1))
    school.run(student, "two", at=days(-2))
    assert "You have" not in school.get("passing", by=student).text
    assert passed(school) == []
    school.change(closes_at=days(-1))
    assert len(passed(school)) == 1


def test_deleting_the_only_required_assignment_passes_nobody(school, student):
    set_rule(school)
    school.assignment.delete()
    assert passed(school) == []


@pytest.mark.parametrize(
    ("route", "data"),
    [
        ("archive_course", {"archived": "1"}),
        ("remove_passing_rule", {}),
        ("passing_rule", {"title": "Harder", "mark": 100, "total": 100}),
    ],
)
def test_a_pass_that_nobody_has_looked_at_outlasts_the_rule(school, student, route, data):
    set_rule(school)
    school.run(student, "two")
    school.post(route, **data)
    assert len(passed(school)) == 1
    assert Certificate.objects.get().title == "Driving licence"


def test_a_rule_that_was_too_lax_can_be_undone(school, student):
    school.run(student, "one")
    set_rule(school, mark=6)
    assert len(passed(school)) == 1
    set_rule(school, cancels=True)
    assert passed(school) == []
    school.run(student, "two")
    assert len(passed(school)) == 1


def test_a_link_follows_a_merge_a_withdrawal_and_its_undoing(school, student):
    set_rule(school)
    school.run(student, "two")
    link, kept = passed(school)[0]["certificate"], school.add("Zoë Li")
    merge(kept, student)
    school.post("withdraw_certificate", kept, withdrawn="1")
    response = Client().get(link)
    assert (response.status_code, "Zoë" in response.text, passed(school)) == (410, False, [])
    school.post("withdraw_certificate", kept, withdrawn="0")
    assert "Zoë Li" in Client().get(link).text
