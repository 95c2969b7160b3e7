"""Roster sync and grade return, over HTTP."""

import io
import json
from html import unescape
from zipfile import ZipFile

import pytest
from django.utils import timezone

from classroom.courses.models import Membership, Role
from classroom.grading.adjustments import override
from classroom.labs.models import Lab
from classroom.lti import grades
from classroom.lti.models import Column, Context, Identity, Member, Score
from classroom.lti.roster import sync_roster
from classroom.lti.schedule import queue_due_work
from classroom.ops.personal_data import delete_person, export_person, find_person
from classroom.rosters.claims import open_claims
from classroom.rosters.merging import merge
from tests.integrations.lms import INSTRUCTOR, LEARNER
from tests.integrations.web import Party
from tests.teaching.classes import days


def later():
    """Everything that waits comes due, and the bulk worker looks for work."""
    now = timezone.now()
    Context.objects.update(roster_due_at=now, grades_due_at=now)
    Score.objects.exclude(retry_at=None).update(retry_at=now)
    queue_due_work()


def place_of(name):
    return Membership.objects.get(lms_members__subject=name)


def names(school):
    return [student.name for student in school.course.students]


@pytest.fixture
def students(lms, linked):
    for number in range(2, 6):
        lms.enrol(f"Student {number}")
    later()
    return [place_of(f"Student {number}") for number in range(1, 6)]


def test_every_page_is_read_and_a_second_sync_adds_nobody(lms, school, students):
    lms.enrol("Parent", "Mentor")
    lms.enrol("Gone", LEARNER, status="Inactive")
    later()
    assert names(school) == [f"Student {number}" for number in range(1, 6)]


@pytest.mark.parametrize("spelling", ["rel=next", 'REL = "Next"', 'title="2"; rel="next last"'])
def test_no_spelling_of_the_next_page_drops_its_students(lms, school, students, spelling):
    lms.next_relation = spelling
    lms.next_page = lambda page: f"{lms.url}/members?order=a;b,c&page={page + 1}"
    later()
    assert (len(names(school)), Context.objects.get().roster_error) == (5, "")


def test_a_launch_claims_the_place_that_the_sync_made(lms, linked, students, visitor):
    visitor().open(lms.link("Student 1", linked)).submit(account="new")
    assert Identity.objects.get(subject="Student 1").user.memberships.get() == students[0]


def test_leavers_are_dropped_and_come_back_but_hand_made_changes_stand(lms, school, students):
    school.add("Guest")
    school.post("set_status", person=students[1].pk, status="dropped")
    del lms.people["Student 1"], lms.people["Teacher"]
    later()
    assert names(school) == ["Guest", "Student 3", "Student 4", "Student 5"]
    assert place_of("Teacher").status == "active"
    lms.enrol("Student 1")
    later()
    assert "Student 1" in names(school)


def test_a_sync_alone_makes_nobody_staff(lms, students):
    lms.enrol("Student 1", INSTRUCTOR)
    later()
    assert place_of("Student 1").role == Role.STUDENT


@pytest.mark.parametrize("fault", ["error", "empty", "loop", "elsewhere", "malformed"])
def test_a_roster_that_is_not_whole_drops_nobody(lms, school, students, fault):
    with Party() as other:
        other.on_members = lambda request: other.faults.append("it was sent our token")
        match fault:
            case "error":
                lms.refusals[2] = 500
            case "empty":
                lms.people.clear()
            case "loop":
                lms.next_page = lambda page: "/members"
            case "elsewhere":
                lms.next_page = lambda page: f"{other.url}/members"
            case "malformed":
                lms.people["Student 5"]["roles"] = None
        later()
    assert len(names(school)) == 5
    assert Context.objects.get().roster_error in unescape(school.get("lti_course").text)
    assert Context.objects.get().roster_error


def test_a_row_from_a_file_is_not_doubled_and_waits_for_approval(lms, linked, school, visitor):
    school.import_roster("Name,Email\nFrom File,student1@example.edu\n")
    later()
    assert names(school) == ["From File"]
    visitor().open(lms.link("Student 1", linked)).submit(account="new")
    school.post("decide_claims", approve=open_claims(school.course)[0].value)
    assert school.course.students.get() == place_of("Student 1")


def test_a_mark_goes_back_once_and_again_when_it_changes(lms, school, students):
    school.type(students[0], "true")
    later()
    assert lms.scores == []
    school.run(students[0], "one")
    later()
    later()
    school.run(students[0], "two")
    later()
    sent = [(s["scoreGiven"], s["scoreMaximum"], s["activityProgress"]) for s in lms.scores]
    assert sent == [(4, 10, "Submitted"), (10, 10, "Completed")]


def test_marks_follow_a_column_to_its_new_address(lms, linked, school, students, visitor):
    school.run(students[0], "one")
    later()
    lms.item_type = "2"
    visitor().open(lms.link("Teacher", linked))
    school.run(students[0], "two")
    later()
    assert [score["scoreGiven"] for score in lms.scores] == [4, 10]
    assert Column.objects.get().url.endswith("type=2")


def test_a_zero_goes_back_once_the_work_is_due(lms, school, students):
    school.run(students[0], "neither")
    school.change(due_at=days(-1))
    later()
    assert lms.marks() == {"Student 1": 0}


def test_an_override_and_its_removal_go_back(lms, school, students):
    override(school.assignment, students[0], 7, "Oral exam", school.instructor)
    later()
    assert (lms.scores[0]["scoreGiven"], lms.scores[0]["comment"]) == (7, "Oral exam")
    override(school.assignment, students[0], None, "", school.instructor)
    later()
    assert lms.marks() == {"Student 1": None}


def test_hidden_results_wait_until_the_assignment_closes(lms, school, students):
    school.change(hide_results=True, closes_at=days(1))
    school.run(students[0], "one", at=days(-2))
    later()
    assert lms.scores == []
    school.change(closes_at=days(-1))
    later()
    assert lms.marks() == {"Student 1": 4}


@pytest.mark.parametrize("status", [401, 422, 429, 503])
def test_a_refused_mark_is_retried_and_holds_up_no_other(lms, school, students, status):
    for student in students:
        override(school.assignment, student, 5, "Seen", school.instructor)
    lms.refusals["Student 1"] = status
    for _ in range(2):
        Context.objects.update(grades_due_at=timezone.now())
        queue_due_work()
    assert len(lms.marks()) == 4
    assert Score.objects.get(member__subject="Student 1").failures == 1
    assert f"{status} Not now" in school.get("lti_course").text
    override(school.assignment, students[0], 6, "Seen again", school.instructor)
    lms.refusals.clear()
    school.post("lti_sync", Context.objects.get())
    assert lms.marks()["Student 1"] == 6


def test_marks_outlast_an_lms_that_is_down_and_many_turns(lms, school, students, monkeypatch):
    monkeypatch.setattr(grades, "TURN_SECONDS", 0)
    for student in students:
        override(school.assignment, student, 5, "Seen", school.instructor)
    lms.on_token = lambda request: (503, "", {})
    later()
    assert lms.scores == []
    del lms.on_token
    later()
    assert len(lms.scores) == 5


def test_a_merged_student_keeps_their_line_in_the_lms(lms, school, students):
    other = school.add("Twice")
    school.run(other, "two")
    merge(other, students[0])
    later()
    assert lms.marks() == {"Student 1": 6}


def test_export_and_deletion_cover_what_the_lms_told_us(lms, linked, school, students, visitor):
    visitor().open(lms.link("Student 1", linked)).submit(account="new")
    school.run(students[0], "one")
    later()
    export_person(find_person("Student 1"), file := io.BytesIO())
    records = json.loads(ZipFile(file).read("records.json"))
    assert {"lti.identity", "lti.member", "lti.score", "lti.launch"} <= records.keys()
    delete_person(find_person("Student 1"))
    assert not Score.objects.exists()
    for model in (Identity, Member):
        assert not model.objects.filter(subject="Student 1").exists()


def test_no_launch_or_sync_changes_an_archived_course(lms, linked, school, students, visitor):
    visitor().open(lms.link("Student 1", linked)).submit(account="new")
    unopened = {"assignment": str(school.assign("Never opened").pk)}
    school.post("archive_course", archived="1")

    def stored():
        return [list(model.objects.values()) for model in (Membership, Member, Column, Lab)]

    before = stored()
    lms.enrol("Newcomer")
    lms.enrol("Student 1", INSTRUCTOR)
    assert "has ended" in visitor().open(lms.link("Newcomer", linked)).submit(account="new").text
    assert visitor().open(lms.link("Student 1", unopened)).path == school.url("course")
    sync_roster(Context.objects.get().pk)
    assert stored() == before
