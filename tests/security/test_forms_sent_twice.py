"""Every form of every page, sent twice, acts once and gives the same answer."""

import logging
from datetime import timedelta

import pytest
from asgiref.testing import ApplicationCommunicator
from django.db import transaction
from django.test import Client
from django.urls import resolve
from django.utils import timezone

from classroom.accounts.models import User
from classroom.asgi import application
from classroom.lib.models import SentForm
from classroom.lib.writes import before_each_write
from tests.security.pages import Page
from tests.security.world import World, routes
from tests.teaching.classes import PASSWORD, signed_in, upload


def form_on(client, url, to=None):
    return next(f for at, f in Page(url, client.get(url)).posts if at == (to or url))


def send(client, url, fields):
    written = set()
    with before_each_write(written.add):
        response = client.post(url, fields)
    return response, written - {"lib_sentform"}


def shown(response):
    return response.status_code, response.get("Location"), response.content


def test_no_form_of_any_page_acts_twice(transactional_db, caplog):
    caplog.set_level(logging.ERROR, "django.request")
    world = World()
    world.school.change(attempt_limit=2)
    acted, faults, tried = set(), [], set()
    for who in ("instructor", "administrator", "outsider"):
        client = signed_in(world.people[who])
        cookies = client.cookies.output(header="", sep=";")
        for route in routes():
            for url, fields in Page(here := world.url(route), client.get(here)).posts:
                if (button := (url, *sorted(fields))) in tried:
                    continue
                tried.add(button)
                with transaction.atomic():
                    first, wrote = send(client, url, fields)
                    second, wrote_again = send(client, url, fields)
                    transaction.set_rollback(True)
                client.cookies.load(cookies)
                if wrote and "html" in first["Content-Type"]:
                    acted.add(resolve(url.partition("?")[0]).url_name)
                    if wrote_again or shown(first) != shown(second):
                        faults.append(f"{who}: {url}")
    assert faults == []
    # Otherwise forms that this test filled in wrongly would pass.
    assert acted >= {
        *("live_assignment", "inject", "assign", "copy_course", "grant_attempt", "new_course"),
        *("blank_slips", "site_people", "api_tokens", "join_links", "join", "invitation"),
    }


def test_the_same_form_on_a_fresh_page_acts_again(school):
    client, url = signed_in(school.instructor.user), school.url("blank_slips")
    for _ in range(2):
        client.post(url, form_on(client, url) | {"count": 2})
    assert school.course.students.count() == 4


def test_a_form_that_was_changed_acts_again(school):
    client, url = signed_in(school.instructor.user), school.url("blank_slips")
    fields = form_on(client, url)
    for count in (2, 3):
        client.post(url, fields | {"count": count})
    assert school.course.students.count() == 5


def test_an_upload_counts_by_its_content(school):
    client, url = signed_in(school.instructor.user), school.url("sandbox_cluster")
    fields, versions = form_on(client, url), []
    for nodes in (2, 2, 3):
        conf = f"NodeName=n[1-{nodes}] CPUs=4\nPartitionName=all Nodes=ALL Default=YES\n"
        versions.append(bool(send(client, url, fields | {"file": upload(conf)})[1]))
    assert versions == [True, False, True]


def test_a_double_click_on_joining_signs_in_although_the_first_answer_was_lost(school):
    url, first, second = school.link.get_absolute_url(), Client(), Client()
    fields = form_on(first, url) | {"username": "ada", "name": "Ada", "password": PASSWORD}
    second.cookies.load(first.cookies.output(header="", sep=";"))
    assert shown(first.post(url, fields)) == shown(second.post(url, fields))
    assert second.get(school.url("course")).status_code == 200
    assert User.objects.filter(name="Ada").count() == 1


def test_an_answer_is_stored_encrypted_and_not_given_to_another_session(school):
    client, url = signed_in(school.instructor.user), school.url("api_tokens")
    fields = form_on(client, url)
    secret = client.post(url, fields).context["secret"].encode()
    assert secret in client.post(url, fields).content
    assert secret not in bytes(SentForm.objects.get().encrypted_answer)
    client.logout()
    assert client.post(url, fields)["Location"].startswith("/accounts/login/")


def test_a_late_repeat_says_that_it_did_nothing(school):
    client, url = signed_in(school.instructor.user), school.url("join_links")
    fields = form_on(client, url)
    client.post(url, fields, follow=True)
    SentForm.objects.update(sent_at=timezone.now() - timedelta(minutes=1))
    page = client.post(url, fields, follow=True).text
    assert "was not done again" in page
    assert "The link is ready" not in page
    assert school.course.join_links.count() == 2


@pytest.mark.parametrize("finishes", [True, False])
def test_a_repeat_waits_for_the_first_request_but_not_for_ever(school, monkeypatch, finishes):
    client, url = signed_in(school.instructor.user), school.url("join_links")
    fields = form_on(client, url)
    client.post(url, fields)
    answer = SentForm.objects.get().encrypted_answer
    SentForm.objects.update(encrypted_answer=None)
    long_ago = timezone.now() - timedelta(hours=1)
    meanwhile = {"encrypted_answer": answer} if finishes else {"sent_at": long_ago}
    monkeypatch.setattr("time.sleep", lambda _: SentForm.objects.update(**meanwhile))
    assert client.post(url, fields).status_code == (302 if finishes else 409)
    assert school.course.join_links.count() == 2


def test_a_download_is_fresh_each_time(school):
    client, url = signed_in(school.instructor.user), school.url("export_grades")
    fields = form_on(client, url) | {"shape": "csv"}
    client.post(url, fields)
    school.add("Latecomer")
    assert b"Latecomer" in client.post(url, fields).content


async def test_a_post_is_answered_although_its_browser_has_gone(transactional_db):
    scope = {"type": "http", "method": "POST", "path": "/lti/keys/", "headers": []}
    request = ApplicationCommunicator(application, scope)
    await request.send_input({"type": "http.request"})
    await request.send_input({"type": "http.disconnect"})
    await request.wait(timeout=60)
    assert request.output_queue.get_nowait()["type"] == "http.response.start"
