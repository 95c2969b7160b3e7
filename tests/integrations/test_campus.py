"""OpenID Connect, over HTTP."""

import hashlib

import pytest
from allauth.account.models import EmailAddress

from classroom.accounts.models import User
from classroom.signon import settings as signon_settings
from simcore.errors import InputError
from tests.integrations.provider import Provider
from tests.security.factors import add_factor, code_for
from tests.teaching.classes import PASSWORD

ADDRESS = "student1@example.edu"


@pytest.fixture
def configure(settings, monkeypatch):
    def configure(**environment):
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        apps = signon_settings._campus_apps()
        shipped = settings.SOCIALACCOUNT_PROVIDERS["openid_connect"]
        settings.SOCIALACCOUNT_PROVIDERS = {"openid_connect": {**shipped, "APPS": apps}}

    return configure


@pytest.fixture
def campus(site, configure, transactional_db):
    with Provider() as provider:
        configure(**provider.environment)
        yield provider


@pytest.fixture
def sign_on(campus, site, visitor):
    return lambda path="/": visitor().open(site + path).submit("Campus ID")


def campus_user():
    return User.objects.get(socialaccount__isnull=False)


def test_the_first_sign_on_makes_an_account_and_the_next_finds_it(campus, sign_on):
    assert sign_on().path == "/"
    campus.person["name"] = "Renamed"
    assert "Student 1" in sign_on().text
    user = User.objects.get()
    assert (user.has_usable_password(), user.may_create_courses) == (False, False)
    as_first_released = hashlib.sha256(f"{campus.url} one".encode()).hexdigest()
    assert user.socialaccount_set.get().uid == as_first_released


@pytest.mark.parametrize(
    ("theirs", "ours", "linked"),
    [(True, True, True), (False, True, False), (None, True, False), ("false", True, False),
     (True, False, False)],
)  # fmt: skip
def test_an_address_links_only_if_both_sides_verified_it(campus, sign_on, theirs, ours, linked):
    old = User.objects.create_user("student 1", ADDRESS, PASSWORD)
    EmailAddress.objects.create(user=old, email=ADDRESS, verified=ours)
    campus.person |= {"email": ADDRESS.upper(), "email_verified": theirs}
    assert sign_on().path == "/"
    assert (campus_user() == old) == linked
    if theirs is not True:
        assert campus_user().email == ""


def test_an_address_that_the_campus_reuses_opens_a_new_account(campus, sign_on):
    campus.person |= {"email": ADDRESS, "email_verified": True}
    sign_on()
    campus.person = {**campus.person, "sub": "two"}
    sign_on()
    assert User.objects.count() == 2


@pytest.mark.parametrize(
    ("supported", "setting", "used"),
    [(["post", "basic"], "", "basic"), (None, "", "basic"), (["post"], "", "post"),
     (["post", "basic"], "client_secret_post", "post")],
)  # fmt: skip
def test_the_secret_goes_by_http_basic_unless_the_provider_or_a_setting_says_otherwise(
    campus, sign_on, configure, supported, setting, used
):
    configure(BATCHLAB_OIDC_AUTH_METHOD=setting)
    methods = supported and [f"client_secret_{each}" for each in supported]
    campus.discovery_changes = {"token_endpoint_auth_methods_supported": methods}
    campus.method = f"client_secret_{used}"
    assert sign_on().path == "/"


@pytest.mark.parametrize(
    ("in_token", "domains", "claimed"),
    [({"email_verified": True}, "", True), ({"xms_edov": True}, "", True),
     ({}, "other.edu, Example.edu", True), ({}, "", False), ({}, "edu ample.edu", False),
     ({"xms_edov": False}, "example.edu", False), ({"email_verified": False}, "example.edu", False),
     ({"email_verified": False, "xms_edov": True}, "", False)],
)  # fmt: skip
def test_only_an_address_that_someone_vouches_for_claims_its_roster_row(
    campus, sign_on, school, configure, in_token, domains, claimed
):
    configure(BATCHLAB_OIDC_DOMAINS=domains)
    row = school.course.memberships.create(name="Row", email=ADDRESS, on_roster=True)
    link = school.course.join_links.create(domain="example.edu")
    campus.person |= {"email": ADDRESS}
    campus.token_changes = {"email": ADDRESS, **in_token}
    sign_on(link.get_absolute_url()).submit(claimed=ADDRESS)
    row.refresh_from_db()
    assert (row.user == campus_user()) == claimed


@pytest.mark.parametrize(
    "change",
    [{"aud": "other"}, {"iss": "https://other.example"}, {"exp": 1}, {"exp": None},
     {"sub": "two"}, {"sub": None}, {"azp": "other"}, {"aud": ["batchlab", "other"]},
     {"iat": None}, {"nonce": None}, {"nonce": "other"}],
)  # fmt: skip
def test_a_wrong_id_token_signs_nobody_in(campus, sign_on, change, caplog):
    campus.token_changes = change
    assert "Campus sign-on failed" in sign_on().text
    assert "Campus sign-on failed" in caplog.text
    assert not User.objects.exists()


@pytest.mark.parametrize(
    "change",
    [{"issuer": "https://other.example"}, {"token_endpoint": None},
     {"token_endpoint": "http://127.0.0.2/token"}, {"userinfo_endpoint": "http://127.0.0.2/me"}],
)  # fmt: skip
def test_nobody_is_sent_to_a_provider_that_describes_itself_wrongly(campus, sign_on, change):
    campus.discovery_changes = change
    assert "Campus sign-on failed" in sign_on().text
    assert not hasattr(campus, "asked")


@pytest.mark.parametrize("answer", [{}, [], "text", (500, "", {})])
def test_unusable_user_info_gets_a_page(campus, sign_on, answer):
    campus.on_userinfo = lambda request: answer
    assert "Campus sign-on failed" in sign_on().text


@pytest.mark.parametrize("discovery", [{}, {"userinfo_endpoint": None}])
def test_claims_may_be_in_the_id_token_alone(campus, sign_on, discovery):
    campus.person, campus.discovery_changes = {"sub": "one"}, discovery
    campus.token_changes = {"name": "From Token", "email": ADDRESS, "email_verified": True}
    assert "From Token" in sign_on().text
    assert EmailAddress.objects.get(verified=True).email == ADDRESS


def test_one_address_is_not_verified_by_a_word_about_another(campus, sign_on):
    campus.token_changes = {"email": "other@example.edu", "email_verified": True}
    campus.person |= {"email": ADDRESS}
    assert sign_on().path == "/"
    assert not EmailAddress.objects.exists()


def test_the_request_keeps_the_endpoints_query_and_takes_none_from_a_link(campus, site, visitor):
    campus.discovery_changes = {"authorization_endpoint": f"{campus.url}/authorize?policy=staff"}
    query = "scope=offline_access&auth_params=prompt%3Dnone"
    assert visitor().open(f"{site}/accounts/oidc/campus/login/?{query}").submit().path == "/"
    assert campus.asked["policy"] == "staff"
    assert sorted(campus.asked["scope"].split()) == ["email", "openid", "profile"]
    assert "prompt" not in campus.asked


def test_an_answer_is_no_use_in_another_browser(campus, sign_on, visitor):
    sign_on()
    assert "Campus sign-on failed" in visitor().open(campus.callback).text


def test_a_provider_that_is_down_gets_a_page(campus, sign_on):
    campus.on_well_known_openid_configuration = lambda request: (503, "", {})
    assert sign_on().page.status_code == 502


def test_a_provider_that_goes_down_half_way_gets_a_page(campus, sign_on):
    authorize = campus.on_authorize

    def last_answer(request):
        campus.on_well_known_openid_configuration = lambda request: (503, "", {})
        return authorize(request)

    campus.on_authorize = last_answer
    assert sign_on().page.status_code == 502


def test_someone_signed_in_connects_their_campus_account(campus, sign_on, site, visitor):
    user = User.objects.create_user("instructor", password=PASSWORD)
    page = visitor(user).open(f"{site}/accounts/3rdparty/").submit("Connect", process="connect")
    assert "Disconnect" in page.submit(password=PASSWORD).text
    assert campus_user() == user


def test_nobody_disconnects_their_only_way_in(campus, sign_on, site):
    page = sign_on().open(f"{site}/accounts/3rdparty/")
    page.submit("Disconnect", account=campus_user().socialaccount_set.get().pk)
    assert "no password" in page.text
    assert campus_user()


def test_campus_sign_on_does_not_get_round_the_second_factor(campus, sign_on, settings):
    sign_on()
    User.objects.update(can_teach=True)
    settings.SECOND_FACTOR_REQUIRED = True
    assert "Set up a second factor" in sign_on().text
    secret = add_factor(campus_user())
    page = sign_on()
    assert page.path == "/accounts/2fa/authenticate/"
    assert page.submit(code=code_for(secret)).path == "/"


@pytest.mark.parametrize(
    ("name", "value"), [("ISSUER", "http://sso.example.edu"), ("CLIENT_SECRET", "")]
)
def test_a_bad_setting_is_named(campus, monkeypatch, name, value):
    monkeypatch.setenv(f"BATCHLAB_OIDC_{name}", value)
    with pytest.raises(InputError, match=name):
        signon_settings._campus_apps()
