"""The JSON API. tests/security has who may call what."""

import io
import json
import random
import re
from base64 import b64encode
from datetime import timedelta
from zipfile import ZipFile

import pytest
from django.test import Client
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from classroom.api.models import Token
from classroom.api.openapi import document
from classroom.authoring.archives import pack
from classroom.ops.personal_data import export_person, find_person
from tests.teaching.classes import Class, exercise_files


class Api:
    def __init__(self, school, member=None, writes=True):
        form = {"name": "Script", "days": 1, "writes": writes}
        self.secret = school.post("api_tokens", by=member, **form).context["secret"]
        headers = {"Authorization": f"Bearer {self.secret}"}
        self.client = Client(enforce_csrf_checks=True, headers=headers)
        self.root = f"/api/v1/courses/{school.course.pk}/"

    def __call__(self, method, path, body=None, status=None):
        data = body if isinstance(body, bytes) else json.dumps(body)
        response = self.client.generic(method, self.root + path, data, "application/json")
        assert response.status_code in ([status] if status else [200, 201]), response.text
        return response.content and response.json()


@pytest.fixture
def api(school):
    return Api(school)


def test_a_token_is_shown_once_stored_hashed_and_can_be_revoked(api, school):
    assert api.secret not in str(Token.objects.values()) + school.get("api_tokens").text
    export_person(find_person("instructor"), file := io.BytesIO())
    assert "digest" not in json.loads(ZipFile(file).read("records.json"))["api.token"][0]
    assert api.client.get("/api/v1/courses/").json()[0]["id"] == school.course.pk
    token = Token.objects.get()
    assert school.post("revoke_token", token, by=school.ta).status_code == 404
    school.post("revoke_token", token)
    api("GET", "roster/", status=401)


def test_a_token_expires(api):
    Token.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    api("GET", "roster/", status=401)


def test_a_token_has_its_makers_role_of_the_moment(school, settings):
    api = Api(school, school.ta)
    api("GET", "grades/")
    settings.SECOND_FACTOR_REQUIRED = True
    assert "second factor" in api("GET", "grades/", status=403)["error"]
    settings.SECOND_FACTOR_REQUIRED = False
    for change in ({"role": "student"}, {"role": "ta", "status": "dropped"}):
        school.course.memberships.filter(pk=school.ta.pk).update(**change)
        api("GET", "grades/", status=403)


def test_a_token_opens_no_other_course_of_its_maker(api, school):
    other = Class("other")
    other.course.memberships.create(user=school.instructor.user, role="instructor")
    api("GET", f"assignments/{other.assignment.pk}/grades/", status=404)
    assert api.client.get(f"/api/v1/courses/{other.course.pk}/grades/").status_code == 404


def test_nothing_changes_with_a_reading_token_or_in_an_archived_course(api, school):
    path = f"assignments/{school.assignment.pk}/"
    Api(school, writes=False)("DELETE", path, status=403)
    school.post("archive_course", archived=1)
    api("DELETE", path, status=403)
    api("GET", "assignments/")


def test_a_roster_is_imported_once_and_a_student_dropped(api):
    roster = {"students": [{"name": "Student 1", "email": "s1@example.edu", "sections": ["A"]}]}
    assert "1 added" in api("POST", "roster/", roster)["summary"]
    assert "0 added" in api("POST", "roster/", roster)["summary"]
    (student,) = (each for each in api("GET", "roster/") if each["role"] == "student")
    assert (student["sections"], student["has_account"]) == (["A"], False)
    assert api("PATCH", f"roster/{student['id']}/", {"status": "dropped"})["status"] == "dropped"


def test_an_assignment_is_made_changed_and_deleted(api, school):
    assert "choose-the-size" in [each["id"] for each in api("GET", "exercises/")]
    new = {"exercise": str(school.version.pk), "due_at": "2040-03-01T12:00:00+01:00"}
    made = api("POST", "assignments/", new)
    assert (made["title"], made["published"], made["points"]) == ("Two jobs", True, 10)
    path = f"assignments/{made['id']}/"
    api("PATCH", path, {"late_penalty": 10})
    stored = next(each for each in api("GET", "assignments/") if each["id"] == made["id"])
    assert stored == {**made, "late_penalty": 10, "due_at": "2040-03-01T11:00:00Z"}
    api("DELETE", path, status=204)
    api("PATCH", path, {}, status=404)


def test_an_injection_reaches_the_named_students(api, school):
    one, two = school.add("Student 1"), school.add("Student 2")
    path = f"assignments/{school.assignment.pk}/injections/"
    api("POST", path, {"injection": {"kind": "wall", "message": "Hello"}, "students": [one.pk]})
    assert ["Hello" in str(school.type(each, "true")) for each in (one, two)] == [True, False]
    assert [(each["recipients"], each["delivered"]) for each in api("GET", path)] == [(1, 1)]
    api("DELETE", f"{path}{api('GET', path)[0]['id']}/", status=204)
    assert api("GET", path) == []


def test_grades_are_read_and_overridden_with_an_audit_entry(api, school):
    student, path = school.add("Student 1"), f"assignments/{school.assignment.pk}/"
    school.run(student, "one")
    assert [each["points"] for each in api("GET", "grades/")] == [4]
    changed = api("PUT", f"{path}grades/{student.pk}/", {"points": 9, "comment": "Oral"})
    assert (changed["points"], changed["earned"]) == (9, 4)
    assert api("GET", f"{path}grades/") == [changed]
    assert "Oral" in school.course.audit_entries.first().text
    api("DELETE", path, status=409)


def test_bad_input_gets_its_cause_and_changes_nothing(api, school):
    student, path = school.add("Student 1"), f"assignments/{school.assignment.pk}/"
    inject, burst = f"{path}injections/", {"kind": "burst"}
    entries = school.course.audit_entries.count()
    for method, where, body, cause in [
        ("POST", "roster/", b"{", "truncated"),
        ("POST", "roster/", {"students": [{"login": "a"}, {"name": "B"}]}, "students[1]"),
        ("POST", "roster/", {"students": [{"login": "a"}, {"login": "A"}]}, "twice"),
        ("POST", "roster/", {"students": [{"login": "a\0"}]}, "null"),
        ("PATCH", f"roster/{school.instructor.pk}/", {"status": "dropped"}, "yourself"),
        ("POST", "assignments/", {"exercise": "none"}, "exercise"),
        ("PATCH", path, {"due": None}, "unknown field"),
        ("PATCH", path, {"due_at": "2040-01-01T00:00:00"}, "timezone"),
        ("PATCH", path, {"due_at": "9999-12-31T23:59:59-10:00"}, "year"),
        ("PATCH", path, {"late_penalty": 101}, "late_penalty"),
        ("PATCH", path, {"leaderboard": True}, "no such setting"),
        ("POST", inject, {"injection": {"kind": "node_failure"}}, "does not allow"),
        ("POST", inject, {"injection": burst, "students": []}, "students"),
        ("POST", inject, {"injection": burst, "students": [10**18]}, "not a student"),
        ("PUT", f"{path}grades/{student.pk}/", {"points": 3}, "comment"),
    ]:
        assert cause in api(method, where, body, status=400)["error"]
    api("POST", "roster/", b" " * 3_000_000, status=413)
    api("PUT", "roster/", status=405)
    assert school.course.audit_entries.count() == entries


VALUES = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=300)
FIELDS = st.sampled_from(["title", "due_at", "late_penalty", "attempt_limit", "hide_results"])


@settings(max_examples=40, suppress_health_check=list(HealthCheck))
@given(st.dictionaries(FIELDS, VALUES, max_size=2))
def test_any_terms_are_stored_or_refused(api, school, terms):
    url = f"{api.root}assignments/{school.assignment.pk}/"
    assert api.client.patch(url, terms, "application/json").status_code in (200, 400)


def test_one_tokens_flood_stops_no_other(api, school, settings):
    settings.ACCOUNT_RATE_LIMITS = {**settings.ACCOUNT_RATE_LIMITS, "api": "2/m/key"}
    for status in (200, 200, 429):
        api("GET", "grades/", status=status)
    Api(school)("GET", "grades/")


def test_the_reference_explains_every_object_and_loads_nothing_from_elsewhere(client, db):
    page, described = client.get("/api/").text, client.get("/api/v1/openapi.json")
    names = set(re.findall(r'#/components/schemas/(\w+)"', described.text))
    assert names == set(document()["components"]["schemas"]) >= {"Burst", "Grade", "Problem"}
    assert all(f'id="{name}"' in page for name in names)
    assert not re.search(r'(src|href)="(https?:)?//', page)


def test_a_course_is_sent_as_files(api, school):
    def send(files, name="mine", status=None):
        body = {"name": name, "zip": b64encode(pack("folder", files)).decode()}
        return api("POST", "own-exercises/", body, status)

    path = {"text": "title: Mine\nunits: [{title: One, exercises: [mine]}]"}
    assert "no exercise called mine" in api("PUT", "path/", path, 400)["error"]
    assert "exercise.yaml:1" in send({"exercise.yaml": b"[]"}, status=400)["error"]
    assert "name:" in send(exercise_files(), "My Lab", 400)["error"]
    send(exercise_files() | {"solution.sh": b"true"})
    assert api("GET", "own-exercises/")[0]["proof"] == "failed"
    large = exercise_files() | {"plot.png": random.Random(1).randbytes(1_800_000)}
    assert [send(large)["version"] for _ in range(2)] == [2, 2]
    (added,) = api("PUT", "path/", path)["added"]
    assert school.course.assignments.get(pk=added).unit.title == "One"
    assert api("PUT", "path/", path) == {"added": [], "kept": []}
    for wrong in ({}, {"name": "nothing"}, path | {"start": "9999-12-31T23:00:00Z"}):
        api("PUT", "path/", wrong, 400)
