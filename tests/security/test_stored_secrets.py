"""Second factors and the LTI key are encrypted, and outlast a change of machine or of key."""

import json
import re
import shutil
import sqlite3
from contextlib import closing

import pytest
import zstandard
from allauth.mfa.models import Authenticator
from allauth.mfa.recovery_codes.internal.auth import RecoveryCodes
from django.core.management import call_command

from classroom.lib.encryption import decrypt, known_keys
from classroom.lti.models import SigningKey
from classroom.ops.stored_secrets import reencrypt_secrets
from tests.security.factors import add_factor, code_for
from tests.security.test_sign_in import CODE_PAGE, SET_UP_PAGE, path_of, sign_in
from tests.stack import Stack, evaluate


@pytest.fixture(autouse=True)
def _own_data_folder(settings, tmp_path):
    settings.DATA_DIR = tmp_path
    settings.SECRET_KEY = "the first"


def stored():
    rows = [*Authenticator.objects.values("data"), *SigningKey.objects.values("pem")]
    return json.dumps(rows)


def answer_to(code):
    return sign_in("Helper").client.post(CODE_PAGE, {"code": code}, follow=True)


@pytest.fixture
def secrets(school, client):
    """The app's secret, a recovery code and the LTI key set."""
    reencrypt_secrets()
    user = school.add("Helper", role="ta").user
    made = add_factor(user), RecoveryCodes.activate(user).generate_codes()[0]
    return *made, client.get("/lti/keys/").json()


def assert_all_work(secrets, client):
    secret, recovery, key_set = secrets
    assert [path_of(answer_to(code)) for code in (code_for(secret), recovery)] == ["/", "/"]
    assert client.get("/lti/keys/").json() == key_set


def test_nothing_new_is_stored_as_it_is(school, client):
    page = sign_in(school.add("Helper").name).client.get(SET_UP_PAGE)
    secret = page.context["form"].secret
    page.client.post(SET_UP_PAGE, {"code": code_for(secret)})
    client.get("/lti/keys/")
    assert Authenticator.objects.count() == 2
    assert not re.search(f"{secret}|PRIVATE KEY|[0-9a-f]{{80}}", stored())


def test_what_the_first_release_stored_gets_encrypted(secrets, client):
    for factor in Authenticator.objects.all():
        factor.data |= {k: decrypt(v) for k, v in factor.data.items() if isinstance(v, str)}
        factor.save()
    SigningKey.objects.update(pem=decrypt(SigningKey.objects.get().pem))
    readable = f"{secrets[0]}|PRIVATE KEY|[0-9a-f]{{80}}"
    assert len(set(re.findall(readable, stored()))) == 3
    reencrypt_secrets()
    reencrypt_secrets()
    assert not re.search(readable, stored())
    assert_all_work(secrets, client)


def test_a_new_secret_key_takes_over_from_the_old(secrets, settings, client, tmp_path):
    settings.SECRET_KEY = "the second"
    assert client.get("/lti/keys/").json() == secrets[2]
    reencrypt_secrets()
    assert (tmp_path / "encryption-keys").stat().st_mode & 0o777 == 0o600
    (tmp_path / "encryption-keys").unlink()
    assert len(known_keys()) == 1
    assert_all_work(secrets, client)


def test_a_lost_key_opens_no_account_and_destroys_no_factor(
    secrets, settings, client, tmp_path, caplog
):
    settings.SECRET_KEY = "the second"
    (tmp_path / "encryption-keys").unlink()
    reencrypt_secrets()
    assert "The second factors of helper" in caplog.text
    assert "can no longer check your codes" in answer_to(code_for(secrets[0])).text
    assert client.get("/lti/keys/").json()["keys"][0]["kid"] != secrets[2]["keys"][0]["kid"]
    settings.SECRET_KEY = "the first"
    reencrypt_secrets()
    assert path_of(answer_to(code_for(secrets[0]))) == "/"


def test_one_command_removes_the_factors_of_a_lost_key_and_no_other(
    secrets, settings, school, tmp_path
):
    settings.SECRET_KEY = "the second"
    (tmp_path / "encryption-keys").unlink()
    add_factor(school.instructor.user)
    call_command("reset_second_factor", "--unreadable")
    assert Authenticator.objects.get().user == school.instructor.user
    assert path_of(sign_in("Helper")) == "/"


SECRETS = """
from allauth.mfa.models import Authenticator
from allauth.mfa.totp.internal.auth import TOTP
from allauth.mfa.utils import decrypt
from classroom.lti.keys import public_keys

def make():
    TOTP.activate(make_course(1)[2][0].user, "A" * 32)

def read():
    return [decrypt(Authenticator.objects.get().data["secret"]), public_keys()]
"""


def test_a_backup_carries_the_key_only_if_it_is_told_to(tmp_path):
    old, new, keyless = (Stack("embedded", tmp_path / name) for name in ("old", "new", "keyless"))
    old.run("batchlab", "serve", "--only", "prepare")
    expected = evaluate(old.manage, "make() or read()", SECRETS)
    old.manage("backup", "--with-key", "../whole")
    advice = old.run("sh", "-c", "batchlab manage backup ../partial 2>&1")
    assert f"Keep a copy of {old.folder}/data/secret-key" in advice
    key = (old.folder / "data/encryption-keys").read_bytes().strip()
    with zstandard.open(tmp_path / "partial") as partial:
        assert not re.search(key + b"|A{32}|PRIVATE KEY", partial.read())

    new.manage("restore", "../whole")
    (new.folder / "data/encryption-keys").unlink()
    assert evaluate(new.manage, "read()", SECRETS) == expected

    advice = keyless.run("sh", "-c", "batchlab manage restore ../partial 2>&1")
    assert "reset_second_factor --unreadable" in advice
    with closing(sqlite3.connect(keyless.folder / "data/batchlab.sqlite3")) as database:
        assert database.execute("SELECT count(*) FROM mfa_authenticator").fetchone() == (1,)
    with pytest.raises(RuntimeError, match="can no longer check"):
        evaluate(keyless.manage, "read()", SECRETS)
    shutil.copy(old.folder / "data/secret-key", keyless.folder / "data")
    assert evaluate(keyless.manage, "read()", SECRETS)[0] == expected[0]
