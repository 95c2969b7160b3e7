import re

import pytest
from django.test import Client
from django.urls import reverse

from classroom.accounts.models import User
from classroom.courses.models import AccessCode, Role
from tests.teaching.classes import PASSWORD, Class, days, signed_in

ROSTER = "Name,Email,SID\nRoster One,One@example.edu,001\nRoster Two,two@example.edu,002"


def join(url, name="Student 1", client=None, **more):
    return (client or Client()).post(url, {"name": name, "password": PASSWORD, **more})


def code_url(school, student, by=None):
    [code] = school.post("slips", person=student.pk, by=by).context["codes"]
    return Client().post(reverse("enter_code"), {"code": f" {str(code).lower()} "}).url


def test_a_join_link_leads_to_the_lab_that_is_due_first(school):
    soonest = school.assign("Soon", due_at=days(1))
    school.assign("Not open", opens_at=days(0.1), due_at=days(0.2))
    assert join(school.link.get_absolute_url()).url == school.url("lab", soonest)
    assert school.course.students.get().name == "Student 1"


def test_with_nothing_assigned_it_leads_to_the_sandbox(school):
    school.change(published=False)
    assert join(school.link.get_absolute_url()).url == school.url("lab", school.course.sandbox)


@pytest.mark.parametrize("fault", [{"revoked": True}, {"expires_at": days(-1)}])
def test_a_dead_link_makes_no_account(school, fault):
    school.course.join_links.update(**fault)
    assert join(school.link.get_absolute_url()).status_code == 404
    assert not User.objects.filter(username="student 1").exists()


def test_a_dropped_student_cannot_come_back_by_the_link_but_keeps_their_work(school):
    student = school.add("Student 1")
    school.run(student, "one")
    school.post("set_status", person=student.pk, status="dropped")
    signed_in(student.user).post(school.link.get_absolute_url())
    assert school.get("lab", school.assignment, by=student).status_code == 404
    school.post("set_status", person=student.pk, status="active")
    assert "4 of 10" in school.get("course", by=student).text


def test_a_link_for_staff_works_once(school):
    school.post("join_links", role="ta")
    url = school.course.join_links.get(role=Role.TA).get_absolute_url()
    join(url, "Second assistant")
    assert join(url, "Third assistant").status_code == 404
    assert school.course.memberships.filter(role=Role.TA).count() == 2


def test_without_mail_a_domain_link_waits_for_staff(school):
    school.course.join_links.update(domain="example.edu")
    url, client = school.link.get_absolute_url(), Client()
    assert "only addresses at" in join(url, claimed="one@notexample.edu").text
    join(url, client=client, claimed="one@cs.example.edu")
    assert client.get(school.url("course")).status_code == 404
    [claim] = school.get("people").context["claims"]
    school.post("decide_claims", approve=claim.value, by=school.ta)
    assert client.get(school.url("course")).status_code == 200


def test_with_mail_a_proven_address_claims_its_roster_row_once(school, smtp, mailoutbox):
    school.import_roster(ROSTER)
    school.course.join_links.update(domain="example.edu")
    url = school.link.get_absolute_url()
    join(url + "?proof=one@example.edu", claimed="one@example.edu")
    assert not User.objects.filter(username="student 1").exists()
    proof = re.search(r"http\S+", mailoutbox[0].body)[0]
    join(proof)
    assert school.course.students.get(student_id="001").user.username == "student 1"
    assert join(proof, "Student 2").status_code == 404


def test_a_typed_identity_claims_nothing_until_staff_approve(school):
    school.import_roster(ROSTER)
    join(school.link.get_absolute_url(), claimed="ONE@example.edu")
    student = school.course.students.get(name="Student 1")
    school.run(student, "one")
    assert school.course.students.get(student_id="001").user is None
    [claim] = school.get("people").context["claims"]
    school.post("decide_claims", shown=claim.value)
    assert school.course.students.get(student_id="001", name="Roster One") == student
    assert (school.points(student), school.course.students.count()) == (4, 2)


def test_approve_all_passes_over_a_row_that_two_people_claim(school):
    school.import_roster(ROSTER)
    for name in ("Student 1", "Student 2"):
        join(school.link.get_absolute_url(), name, claimed="001")
    claims = school.get("people").context["claims"]
    school.post("decide_claims", shown=[claim.value for claim in claims])
    assert school.course.students.get(student_id="001").user is None


def test_a_personal_code_claims_its_row_once(school):
    school.import_roster(ROSTER)
    url = code_url(school, school.course.students.get(student_id="002"))
    assert join(url).url == school.url("lab", school.assignment)
    assert school.course.students.get(student_id="002").user.username == "student 1"
    assert join(url, "Student 2").status_code == 404


def test_printing_slips_again_keeps_their_codes(school):
    made = school.post("blank_slips", count=3).context["codes"]
    assert list(map(str, school.post("slips").context["codes"])) == list(map(str, made))
    join(reverse("use_code", args=[str(made[0])]))
    assert school.course.students.exclude(user=None).get().name == "Student 1"


def test_a_reset_gives_a_new_password_under_the_same_name_with_the_same_work(school):
    student = school.add("Student 1")
    school.run(student, "one")
    old_session, client = signed_in(student.user), Client()
    join(code_url(school, student, by=school.ta), client=client, password="another horse")
    assert "4 of 10" in client.get(school.url("course")).text
    assert old_session.get(school.url("course")).status_code == 302


def test_a_reset_code_opens_no_other_course(school):
    student, other = school.add("Student 1"), Class("other instructor")
    elsewhere = other.course.memberships.create(user=student.user, name="S", role=Role.TA)
    url, client = code_url(school, student), Client()
    assert "already has" in join(url, client=client).text
    join(url, "Student 1b", client=client)
    assert client.get(school.url("course")).status_code == 200
    assert client.get(other.url("course")).status_code == 404
    assert other.get("course", by=elsewhere).status_code == 200


def test_no_code_is_issued_for_staff_or_survives_a_promotion(school):
    school.post("slips", person=school.instructor.pk, by=school.ta)
    assert not AccessCode.objects.exists()
    student = school.add("Student 1")
    url = code_url(school, student, by=school.ta)
    school.post("person", student, name="Student 1", role="instructor")
    assert join(url, "Someone").status_code == 404


@pytest.mark.parametrize("end", ["dropped", "demoted", "deleted"])
def test_a_staff_link_and_a_reset_code_end_with_their_makers_role(school, end):
    maker, student = school.add("Colleague", role=Role.INSTRUCTOR), school.add("Student 1")
    school.post("join_links", by=maker, role=Role.TA)
    urls = school.course.join_links.last().get_absolute_url(), code_url(school, student, by=maker)
    assert [Client().get(url).status_code for url in urls] == [200, 200]
    if end == "dropped":
        school.post("set_status", person=maker.pk, status="dropped")
    elif end == "demoted":
        school.post("person", maker, name=maker.name, role=Role.STUDENT)
    else:
        maker.user.delete()
    assert [Client().get(url).status_code for url in urls] == [404, 404]
    assert Client().get(code_url(school, student)).status_code == 200
