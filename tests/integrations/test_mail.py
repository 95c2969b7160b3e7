"""Mail, through a real SMTP server that is up or down."""

import re
from email import message_from_bytes, policy

import pytest
from aiosmtpd.controller import Controller
from django.utils import timezone

from classroom.accounts.models import User
from classroom.background.models import Task
from classroom.background.tasks import run_due_tasks
from classroom.signon.external_accounts import new_account
from tests.security.test_sign_in import path_of, sign_in
from tests.stack import free_port
from tests.teaching.classes import PASSWORD, signed_in

ADDRESS, RESET = "student1@example.edu", "/accounts/password/reset/"
NEW = dict.fromkeys(["password1", "password2"], "another horse")


class MailServer:
    def __init__(self):
        self.port, self.inbox, self.reply, self._running = free_port(), [], "250 OK", None

    def start(self):
        self._running = Controller(self, "127.0.0.1", self.port, ready_timeout=60)
        self._running.start()

    def stop(self):
        if self._running:
            self._running.stop()
            self._running = None

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        self.inbox.append(message_from_bytes(envelope.content, policy=policy.default))
        return self.reply

    def link(self):
        (mail,) = self.inbox
        assert mail["To"] == ADDRESS
        return re.search(r"http\S+/\S{30,}", mail.get_content())[0]


@pytest.fixture
def server(settings, transactional_db, client):
    server = MailServer()
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", server.port
    settings.EMAIL_USE_TLS = client.raise_request_exception = False
    server.start()
    yield server
    server.stop()


@pytest.fixture
def student(server):
    return User.objects.create_user("student 1", ADDRESS, PASSWORD)


def test_a_reset_names_the_outage_for_any_address_and_works_after_it(server, student, client):
    server.stop()
    known, unknown = (client.post(RESET, {"email": each}) for each in (ADDRESS, "x@example.edu"))
    assert (known.status_code, "mail could not be sent" in known.text) == (503, True)
    assert (unknown.status_code, unknown.text) == (503, known.text)
    server.start()
    client.post(RESET, {"email": ADDRESS})
    client.post(client.get(server.link()).url, NEW)
    assert path_of(sign_in("student 1", "another horse")) == "/"


def test_a_message_that_the_server_refuses_is_reported(server, student, client):
    server.reply = "554 No"
    assert "mail could not be sent" in client.post(RESET, {"email": ADDRESS}).text


def test_an_address_is_confirmed_once_the_server_is_back(server, client):
    user = User.objects.create_user("student 1", password=PASSWORD)
    sign_in("student 1", client=client)
    server.stop()
    page = client.post("/accounts/email/", {"email": ADDRESS, "action_add": ""})
    assert "mail could not be sent" in page.text
    server.start()
    client.post("/accounts/email/", {"email": ADDRESS, "action_send": ""})
    client.post(server.link())
    assert user.emailaddress_set.get().verified


def test_the_mail_of_a_join_link_waits_for_the_server(server, school, client, settings):
    settings.BACKGROUND_INLINE = False
    link = school.course.join_links.create(domain="example.edu")
    server.stop()
    client.post(link.get_absolute_url(), {"claimed": ADDRESS})
    run_due_tasks()
    server.start()
    Task.objects.update(due_at=timezone.now())
    run_due_tasks()
    client.post(server.link(), {"name": "Student 1", "password": PASSWORD})
    assert school.course.students.get().email == ADDRESS


@pytest.mark.parametrize("allowed", [False, True])
def test_a_campus_account_gets_a_password_only_if_the_site_allows_it(
    server, client, settings, allowed
):
    settings.EXTERNAL_ACCOUNTS_MAY_SET_PASSWORD = allowed
    user = new_account("Student 1")
    user.emailaddress_set.create(email=ADDRESS, verified=True)
    client.post(RESET, {"email": ADDRESS})
    assert ("/key/" in server.inbox[0].get_content()) == allowed

    client = signed_in(user)
    assert ("password1" in client.get("/accounts/password/set/").text) == allowed
    client.post("/accounts/password/set/", NEW)
    assert (path_of(sign_in("student 1", "another horse")) == "/") == allowed
