"""Passwords, rate limits and the second factor."""

import re

import pytest
from allauth.mfa.models import Authenticator
from django.core.management import call_command
from django.test import Client

from classroom.accounts import settings as shipped
from classroom.accounts.invitations import invite
from classroom.accounts.models import User
from classroom.signon.settings import _second_factor_is_required
from tests.security.factors import add_factor, code_for
from tests.teaching.classes import PASSWORD, signed_in

CODE_PAGE, SET_UP_PAGE = "/accounts/2fa/authenticate/", "/accounts/2fa/totp/activate/"
REFUSED = "Too many failed"


def sign_in(name, password=PASSWORD, client=None, **headers):
    client = client or Client(headers=headers)
    return client.post("/accounts/login/", {"login": name, "password": password}, follow=True)


def path_of(response):
    return response.request["PATH_INFO"]


def test_passwords_are_stored_with_argon2id(school, settings, client):
    settings.PASSWORD_HASHERS = shipped.PASSWORD_HASHERS
    client.post(school.link.get_absolute_url(), {"name": "Student 1", "password": PASSWORD})
    stored = User.objects.get(username="student 1").password
    assert stored.startswith("argon2$argon2id$v=19$m=19456,t=2,p=1$")


def test_a_class_behind_one_address_gets_in_despite_its_typing(school):
    for number in range(60):
        name = school.add(f"Student {number}").name
        assert [path_of(sign_in(name, each)) == "/" for each in ("typo", PASSWORD)] == [False, True]


@pytest.mark.parametrize(
    "disguise",
    [
        lambda n: {"name": " " * n + "STUDENT" + " " * (n + 1) + "1"},
        lambda n: {"name": "Student 1", "Host": f"localhost:{8000 + n}"},
        lambda n: {"name": "Student 1", "X-Forwarded-For": f"192.0.2.{n}"},
        lambda n: {"name": ["Student 1", "student1@example.edu"][n % 2]},
    ],
    ids=["spelling", "host", "header", "e-mail"],
)
def test_one_address_gets_eight_guesses_at_an_account_however_they_come(school, disguise):
    User.objects.create_user("student 1", "student1@example.edu", PASSWORD)
    answers = [sign_in(password="guess", **disguise(number)).text for number in range(8)]
    assert not any(REFUSED in each for each in answers)
    assert REFUSED in sign_in(**disguise(8)).text


def at(number):
    """A new browser at an address of its own."""
    return Client(REMOTE_ADDR=f"192.0.2.{number}")


def guesses_taken(name, clients):
    return sum(REFUSED not in sign_in(name, "guess", client).text for client in clients)


def close_to_strangers(name):
    assert guesses_taken(name, map(at, range(12))) == 10
    assert REFUSED in sign_in(name, client=at(99)).text


def used_by(name, password=PASSWORD):
    client = sign_in(name, password).client
    client.post("/accounts/logout/")
    return client


@pytest.fixture
def owner(db):
    return User.objects.create_user("owner", "owner@example.edu", PASSWORD)


@pytest.mark.parametrize("name", ["Owner", "Nobody"])
def test_all_addresses_together_get_ten_guesses(owner, name):
    close_to_strangers(name)


def test_a_guesser_at_one_address_leaves_the_account_open_to_the_others(owner):
    assert guesses_taken("Owner", [at(1)] * 30) == 8
    assert path_of(sign_in("Owner", client=at(2))) == "/"


def test_no_guesser_keeps_owners_out_of_a_browser_that_they_used(owner, settings):
    shared = used_by("Owner")
    sign_in(User.objects.create_user("student 1", password=PASSWORD).username, client=shared)
    shared.post("/accounts/logout/")
    close_to_strangers("Owner")
    spent = {"wrong_password_from_address": "0/m/ip", "sign_in_from_address": "0/m/ip"}
    settings.ACCOUNT_RATE_LIMITS = settings.ACCOUNT_RATE_LIMITS | spent
    assert REFUSED in sign_in("Student 1").text
    assert path_of(sign_in("Owner", client=shared)) == "/"


def test_a_session_that_began_in_another_way_makes_its_browser_known(owner):
    client = signed_in(owner)
    client.get("/")
    close_to_strangers("Owner")
    assert client.post("/accounts/reauthenticate/", {"password": PASSWORD}).status_code == 302


def test_a_known_browser_gets_ten_guesses_of_its_own_until_the_password_changes(owner):
    first, second = used_by("Owner"), used_by("Owner")
    close_to_strangers("Owner")
    assert guesses_taken("Owner", [first] * 12) == 10
    owner.set_password("another horse")
    owner.save()
    close_to_strangers("Owner")
    assert guesses_taken("Owner", [second]) == 0


def test_an_account_named_like_anothers_address_earns_no_guesses_at_it(owner):
    User.objects.create_user("owner@example.edu", password="another horse")
    client = used_by("owner@example.edu", "another horse")
    guesses_taken("owner", map(at, range(10)))
    assert REFUSED in sign_in("owner@example.edu", client=client).text


def reset_by_mail(address, outbox):
    client = Client()
    client.post("/accounts/password/reset/", {"email": address})
    form = client.get(re.search(r"http\S+/key/\S+", outbox[0].body)[0]).url
    client.post(form, dict.fromkeys(["password1", "password2"], "another horse"))
    return client


def test_a_reset_by_mail_lets_the_owner_in_from_a_new_browser(owner, settings, mailoutbox):
    settings.EMAIL_HOST = "mail.example.edu"
    close_to_strangers("owner")
    client = reset_by_mail("owner@example.edu", mailoutbox)
    assert path_of(sign_in("owner", "another horse", client)) == "/"


def test_guessing_personal_codes_is_limited(db, client, settings):
    settings.ACCOUNT_RATE_LIMITS = {**settings.ACCOUNT_RATE_LIMITS, "join": "2/m/ip"}
    assert [client.get("/code/AAAA/").status_code for _ in range(3)] == [404, 404, 429]


@pytest.mark.parametrize(
    ("url", "choice", "required"),
    [
        ("https", "", True),
        ("http", "", False),
        ("https", "Optional", False),
        ("http", "required", True),
    ],
)
def test_a_real_site_requires_a_second_factor_unless_told_not_to(
    monkeypatch, url, choice, required
):
    monkeypatch.setenv("BATCHLAB_URL", f"{url}://lab.example.edu")
    monkeypatch.setenv("BATCHLAB_SECOND_FACTOR", choice)
    assert _second_factor_is_required() == required


def test_new_staff_set_one_up_and_can_use_a_recovery_code_once(transactional_db, settings, client):
    settings.SECOND_FACTOR_REQUIRED = True
    account = {"name": "administrator", "password": PASSWORD}
    page = client.post(invite("administrator"), account, follow=True)
    assert path_of(page) == SET_UP_PAGE
    page = client.post(SET_UP_PAGE, {"code": code_for(page.context["form"].secret)}, follow=True)
    recovery = re.search(r"^\d{8}$", page.text, re.M)[0]
    assert client.get("/admin/").status_code == 200
    for lands_at in ("/", CODE_PAGE):
        page = sign_in("administrator")
        assert path_of(page) == CODE_PAGE
        assert path_of(page.client.post(CODE_PAGE, {"code": recovery}, follow=True)) == lands_at


def test_a_link_for_staff_needs_one_and_a_student_does_not(school, settings):
    settings.SECOND_FACTOR_REQUIRED = True
    page = sign_in(school.add("Student 1").name)
    assert path_of(page) == "/"
    link = school.course.join_links.create(role="ta")
    assert path_of(page.client.post(link.get_absolute_url(), follow=True)) == SET_UP_PAGE


def test_a_code_works_once_and_guesses_are_limited(school):
    secret = add_factor(school.add("Helper", role="ta").user)
    first, second, code = sign_in("Helper").client, sign_in("Helper").client, code_for(secret)
    assert first.post(CODE_PAGE, {"code": code}).status_code == 302
    answers = [second.post(CODE_PAGE, {"code": code}).text for _ in range(11)]
    assert ["Incorrect code" in each for each in answers] == [True] * 10 + [False]
    assert "Too many" in answers[-1]


def test_a_session_from_before_the_factor_must_show_it(school):
    client = signed_in(school.instructor.user)
    code = code_for(add_factor(school.instructor.user))
    asked = client.get(school.url("gradebook")).url
    assert asked.startswith("/accounts/2fa/reauthenticate/")
    assert path_of(client.post(asked, {"code": code}, follow=True)) == school.url("gradebook")


def test_resetting_a_password_by_mail_does_not_remove_the_factor(school, settings, mailoutbox):
    settings.EMAIL_HOST = "mail.example.edu"
    add_factor(User.objects.create_user("helper", "helper@example.edu", PASSWORD))
    assert reset_by_mail("helper@example.edu", mailoutbox).get("/").status_code == 302
    assert path_of(sign_in("helper", "another horse")) == CODE_PAGE


def test_administrators_remove_a_lost_factor_without_seeing_it(school):
    secret = add_factor(school.instructor.user)
    admin = signed_in(User.objects.create_superuser("administrator"))
    page = admin.get(f"/admin/mfa/authenticator/{Authenticator.objects.get().pk}/change/")
    assert "Delete" in page.text
    assert secret not in page.text
    call_command("reset_second_factor", "Instructor")
    assert school.get("gradebook").status_code == 200
