"""The keys page, and what a key is good for."""

import asyncssh
import pytest
from django.test import Client

from classroom.labs.access import Claim, check
from classroom.labs.opening import lab_for
from tests.seed import assign, make_course

KEY = asyncssh.generate_private_key("ssh-ed25519", "me@<laptop>")
LINE = KEY.export_public_key().decode()


@pytest.fixture
def lab(db):
    course, _, (member, _) = make_course(2)
    return lab_for(member, assign(course))


def add(user, text):
    client = Client()
    client.force_login(user)
    return client.post("/accounts/ssh/", {"key": text}, follow=True).content.decode()


def grant_for(lab):
    claim = Claim(KEY.get_fingerprint(), lab.pk, is_ssh_key=True)
    return check([claim]).get(claim)


@pytest.mark.parametrize(
    "text",
    [
        LINE,
        f"\ufeff  {LINE}\r\n",
        f"{LINE[:40]}\r\n{LINE[40:]}",
        KEY.export_public_key("rfc4716").decode().replace("\n", "\r\n"),
    ],
    ids=["plain", "padded", "broken", "putty"],
)
def test_a_key_is_taken_as_people_paste_it(lab, settings, text):
    settings.SSH_PORT = 2222
    add(lab.membership.user, text)
    page = add(lab.membership.user, text)
    assert f"ssh -p 2222 student1-{lab.pk}@127.0.0.1" in page
    assert page.count("me@&lt;laptop&gt;") == 1
    assert grant_for(lab).writes


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (KEY.export_private_key().decode(), "your private key"),
        (LINE * 2, "one key at a time"),
        (LINE[:50], "not a public key"),
        ("~/.ssh/id_ed25519.pub", "not a public key"),
        ("ssh-rsa AAAAB3NzaC1yc2EAAAABAAAAAAEA", "not"),
        (
            asyncssh.generate_private_key("ssh-rsa", key_size=1024).export_public_key(),
            "not accepted",
        ),
    ],
    ids=["private", "two", "cut", "path", "zero", "short"],
)
def test_anything_else_is_refused_with_the_reason(lab, text, message):
    page = add(lab.membership.user, text if isinstance(text, str) else text.decode())
    assert message in page.partition("errorlist")[2][:300]
    assert "PRIVATE KEY" not in page
    assert not lab.membership.user.ssh_keys.exists()


def test_someone_else_who_lists_a_key_takes_nothing_from_its_owner(lab):
    instructor, owner, classmate = lab.membership.course.memberships.order_by("pk")
    add(classmate.user, LINE)
    assert grant_for(lab) is None
    add(instructor.user, LINE)
    assert not grant_for(lab).writes
    add(owner.user, LINE)
    assert grant_for(lab).writes


def test_a_new_password_removes_the_keys(lab):
    add(user := lab.membership.user, LINE)
    user.set_password("another")
    user.save()
    assert grant_for(lab) is None


def test_a_demo_key_works_only_in_a_demo(lab, settings):
    add(user := lab.membership.user, LINE)
    user.username = "demo:student"
    user.save()
    assert grant_for(lab) is None
    settings.DEMO = True
    assert grant_for(lab).writes
