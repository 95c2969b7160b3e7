import re

import pytest
from django.test import Client
from django.urls import reverse

from classroom.accounts.invitations import first_administrator_link
from classroom.accounts.models import Invitation, User
from classroom.demo import seed_demo
from classroom.grading.models import Standing
from tests.teaching.classes import PASSWORD, days, signed_in

pytestmark = pytest.mark.django_db


def sign_in(name, password=PASSWORD):
    client = Client()
    client.post(reverse("account_login"), {"login": name, "password": password})
    return "_auth_user_id" in client.session


def test_the_first_link_makes_one_administrator_and_ends_the_earlier_ones(client):
    earlier, link = first_administrator_link(), first_administrator_link()
    client.post(link, {"name": "Administrator", "password": PASSWORD})
    for spent in (link, earlier):
        assert Client().post(spent, {"name": "Other", "password": PASSWORD}).status_code == 404
    assert list(User.objects.values_list("username", "is_superuser")) == [("administrator", True)]
    assert first_administrator_link() is None


def test_an_invited_instructor_can_create_courses_but_not_invite(client):
    admin = signed_in(User.objects.create_superuser("administrator"))
    link = admin.post(reverse("site_people"), {"grants": "instructor"}).context["link"]
    client.post(link, {"name": "Instructor", "password": PASSWORD})
    assert client.get(reverse("new_course")).status_code == 200
    assert client.get(reverse("site_people")).status_code == 403


def test_a_refused_form_does_not_spend_the_link(client):
    User.objects.create_user("taken")
    link = first_administrator_link()
    assert "already has" in client.post(link, {"name": " TAKEN ", "password": PASSWORD}).text
    assert "too common" in client.post(link, {"name": "Free", "password": "password"}).text
    assert client.post(link, {"name": "Free", "password": PASSWORD}).status_code == 302


def test_an_expired_invitation_is_refused(client):
    link = first_administrator_link()
    Invitation.objects.update(expires_at=days(-1))
    assert client.get(link).status_code == 404


def test_names_match_whatever_their_case_and_spacing():
    User.objects.create_user("Élève One", password=PASSWORD)
    assert sign_in(" ÉLÈVE   one")


def test_one_students_wrong_passwords_lock_out_nobody_else_at_that_address():
    for name in ("student 1", "student 2"):
        User.objects.create_user(name, password=PASSWORD)
    for _ in range(40):
        sign_in("student 1", "wrong")
    assert not sign_in("student 1")
    assert sign_in("student 2")


def test_nobody_signs_up_without_a_link(client):
    client.post(reverse("account_signup"), {"username": "outsider", "password1": PASSWORD})
    assert not User.objects.exists()


def test_the_admin_has_no_sign_in_form_of_its_own(client):
    assert client.get(reverse("admin:login")).url.startswith(reverse("account_login"))


def test_a_password_is_reset_by_mail_when_there_is_a_mail_server(client, smtp, mailoutbox):
    User.objects.create_user("student", email="s@example.edu", password=PASSWORD)
    client.post(reverse("account_reset_password"), {"email": "S@example.edu"})
    form = client.get(re.search(r"http\S+/key/\S+", mailoutbox[0].body)[0]).url
    client.post(form, {"password1": "another horse", "password2": "another horse"})
    assert sign_in("s@example.edu", "another horse")


def test_without_a_mail_server_the_reset_page_points_to_staff(client):
    assert "personal code" in client.get(reverse("account_reset_password")).text


def test_demo_links_stay_the_same_and_work_only_in_a_demo(client, settings):
    links = seed_demo()
    assert seed_demo() == links
    assert client.get(links["student"]).status_code == 404
    settings.DEMO = True
    assert client.get(links["student"][:-2] + "x/").status_code == 404
    assert client.get(links["student"], follow=True).context["title"] == "The shell"


def test_the_demo_class_has_marks_from_real_work(transactional_db):
    seed_demo()
    marks = {(s.earned, len(s.passed)) for s in Standing.objects.all()}
    assert marks >= {(0, 0), (1, 1), (4, 2)}


def test_every_admin_page_of_a_course_opens(school):
    admin = signed_in(User.objects.create_superuser("administrator"))
    shown = {
        "accounts_user": school.ta.user,
        "courses_course": school.course,
        "courses_membership": school.ta,
        "courses_assignment": school.assignment,
    }
    for name, row in shown.items():
        assert admin.get(reverse(f"admin:{name}_changelist"), {"q": "a"}).status_code == 200
        assert admin.get(reverse(f"admin:{name}_change", args=[row.pk])).status_code == 200
    fields = {"username": "New", "password1": PASSWORD, "password2": PASSWORD}
    admin.post(reverse("admin:accounts_user_add"), fields)
    assert sign_in("new")


def test_an_administrator_can_delete_a_course_that_has_work_in_it(school):
    school.run(school.add("Student 1"), "one")
    admin = signed_in(User.objects.create_superuser("administrator"))
    admin.post(reverse("admin:courses_course_delete", args=[school.course.pk]), {"post": "yes"})
    assert not type(school.course).objects.exists()
