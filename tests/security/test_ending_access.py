"""Access ends with whatever it was granted for."""

from datetime import timedelta

import pytest
from allauth.mfa.models import Authenticator
from allauth.mfa.recovery_codes.internal.auth import RecoveryCodes
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.test import Client

from classroom.accounts.invitations import first_administrator_link, invite
from classroom.accounts.models import Invitation, User
from classroom.api.models import Token
from tests.security.factors import add_factor, code_for
from tests.security.test_sign_in import (
    CODE_PAGE,
    close_to_strangers,
    path_of,
    reset_by_mail,
    sign_in,
)
from tests.teaching.classes import PASSWORD, signed_in

NEW = dict.fromkeys(["password1", "password2"], "another horse")


@pytest.fixture
def admin(school):
    return signed_in(User.objects.create_superuser("administrator"))


@pytest.fixture
def helper(school):
    user = school.add("Helper", role="ta").user
    User.objects.filter(pk=user.pk).update(email="helper@example.edu")
    return user


@pytest.fixture
def token_works(school, helper):
    secret = Token(user=helper, course=school.course).issue(timedelta(days=1))
    headers = {"Authorization": f"Bearer {secret}"}

    def works():
        return Client().get("/api/v1/courses/", headers=headers).status_code == 200

    assert works()
    return works


def is_signed_in(client):
    return client.get("/").status_code == 200


def edit(admin, user, **rights):
    fields = {"username": user.username, **rights}
    return admin.post(f"/admin/accounts/user/{user.pk}/change/", fields)


def remove_row(kind):
    def remove(admin):
        row = Authenticator.objects.get(type=kind)
        admin.post(f"/admin/mfa/authenticator/{row.pk}/delete/", {"post": "yes"})

    return remove


def remove_in_bulk(admin):
    row = Authenticator.objects.get(type="totp")
    chosen = {"action": "delete_selected", "_selected_action": row.pk, "post": "yes"}
    admin.post("/admin/mfa/authenticator/", chosen)


@pytest.mark.parametrize(
    "remove",
    [
        remove_row("totp"),
        remove_row("recovery_codes"),
        remove_in_bulk,
        lambda admin: call_command("reset_second_factor", "Helper"),
    ],
    ids=["app", "codes", "bulk", "command"],
)
def test_removing_a_lost_factor_ends_codes_sessions_and_tokens(admin, helper, token_works, remove):
    secret, finder = add_factor(helper), sign_in("Helper").client
    RecoveryCodes.activate(helper)
    finder.post(CODE_PAGE, {"code": code_for(secret)})
    assert is_signed_in(finder)
    remove(admin)
    assert not Authenticator.objects.exists()
    assert (is_signed_in(finder), token_works(), is_signed_in(admin)) == (False, False, True)


def test_an_owner_who_removes_their_app_ends_their_other_sessions(helper):
    add_factor(helper)
    lost, own = (sign_in("Helper").client for _ in range(2))
    for client, code in zip(
        (lost, own), RecoveryCodes.activate(helper).generate_codes(), strict=False
    ):
        client.post(CODE_PAGE, {"code": code})
        assert is_signed_in(client)
    own.post("/accounts/2fa/totp/deactivate/")
    assert (is_signed_in(lost), is_signed_in(own)) == (False, True)


def test_both_prompts_for_a_code_mention_recovery_codes(helper):
    earlier = signed_in(helper)
    add_factor(helper)
    for page in (sign_in("Helper"), earlier.get("/", follow=True)):
        assert "one of your recovery codes" in page.text


def test_a_password_from_an_administrator_lifts_a_lock_out_and_ends_tokens(
    admin, helper, token_works
):
    close_to_strangers("Helper")
    admin.post(f"/admin/accounts/user/{helper.pk}/password/", NEW)
    assert path_of(sign_in("Helper", "another horse")) == "/"
    assert not token_works()


def test_a_reset_by_mail_ends_tokens_and_a_sign_in_does_not(token_works, settings, mailoutbox):
    settings.EMAIL_HOST = "mail.example.edu"
    sign_in("Helper")
    assert token_works()
    reset_by_mail("helper@example.edu", mailoutbox)
    assert not token_works()


def test_owners_who_change_their_password_are_told_what_ended(helper, token_works):
    client = sign_in("Helper").client
    page = client.post("/accounts/password/change/", {"oldpassword": PASSWORD, **NEW}, follow=True)
    assert "so have any API tokens" in page.text
    assert (is_signed_in(client), token_works()) == (True, False)


def test_reopening_a_closed_account_revives_nothing(admin, helper, token_works):
    session = signed_in(helper)
    edit(admin, helper)
    edit(admin, helper, is_active="on")
    assert (is_signed_in(session), token_works()) == (False, False)
    assert path_of(sign_in("Helper")) == "/"


@pytest.mark.parametrize(
    "end",
    [
        lambda admin, maker: edit(admin, maker, is_superuser="on"),
        lambda admin, maker: edit(admin, maker, is_active="on"),
        lambda admin, maker: admin.post(f"/admin/accounts/user/{maker.pk}/password/", NEW),
        lambda admin, maker: User.objects.filter(is_superuser=True).delete(),
    ],
    ids=["closed", "demoted", "new password", "deleted"],
)
def test_an_invitation_ends_with_its_makers_rights(admin, client, end):
    maker = User.objects.create_superuser("maker")
    link = invite("administrator", by=maker)
    assert client.get(link).status_code == 200
    end(admin, maker)
    assert client.get(link).status_code == 404


def test_the_link_printed_at_a_start_ends_once_there_is_an_administrator(db, client):
    link = first_administrator_link()
    User.objects.create_superuser("made on the command line")
    assert client.get(link).status_code == 404


def test_the_upgrade_deletes_invitations_whose_maker_was_deleted(transactional_db):
    MigrationExecutor(connection).migrate([("accounts", "0001_initial")])
    invite("administrator", note="orphan")
    invite("instructor", note="kept", by=User.objects.create_superuser("maker"))
    call_command("migrate", "accounts", verbosity=0)
    assert [each.note for each in Invitation.objects.all()] == ["kept"]


@pytest.mark.parametrize("rights", [{"is_active": "on"}, {"is_superuser": "on"}])
def test_the_only_administrator_cannot_step_down_but_one_of_two_can(admin, rights):
    me = User.objects.get(is_superuser=True)
    assert "only administrator" in edit(admin, me, **rights).text
    admin.post(f"/admin/accounts/user/{me.pk}/delete/", {"post": "yes"})
    chosen = {"action": "delete_selected", "_selected_action": me.pk, "post": "yes"}
    admin.post("/admin/accounts/user/", chosen)
    assert list(User.objects.administrators()) == [me]

    heir = User.objects.create_user("heir")
    edit(admin, heir, is_active="on", is_superuser="on")
    edit(admin, me, **rights)
    assert list(User.objects.administrators()) == [heir]
    assert signed_in(heir).get("/admin/").status_code == 200


def test_an_administrator_who_joins_a_course_leaves_a_trail_that_outlasts_it(admin, school):
    me = User.objects.get(is_superuser=True)
    fields = {"course": school.course.pk, "name": "A", "role": "instructor", "status": "active"}
    admin.post("/admin/courses/membership/add/", {**fields, "user": me.pk})
    admin.post(f"/admin/courses/membership/{me.memberships.get().pk}/delete/", {"post": "yes"})
    assert not me.memberships.exists()
    texts = [each.text for each in school.course.audit_entries.filter(actor=me)]
    assert ["own membership" in each for each in texts] == [False, True]
