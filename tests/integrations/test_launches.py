"""LTI launches and deep linking, over HTTP."""

from datetime import timedelta
from urllib.parse import urlencode

import jwt
import pytest
from allauth.account.models import EmailAddress
from django.core.management import call_command
from django.utils import timezone

from classroom.accounts.models import User
from classroom.courses.models import Course, Membership, Role
from classroom.lti.claims import role_among
from classroom.lti.models import Context, Identity, Launch, Platform
from tests.integrations.lms import ASSISTANT, CLAIM, INSTRUCTOR, LEARNER, Lms
from tests.security.factors import add_factor, code_for
from tests.teaching.classes import PASSWORD, Class, days, signed_in

VOCABULARY = "http://purl.imsglobal.org/vocab/lis/v2"


def place_of(name):
    return Membership.objects.get(lms_members__subject=name)


def drop_cookies(response, **_):
    del response.raw._original_response.msg["Set-Cookie"]


def test_an_administrator_registers_a_platform_with_secure_addresses(site, transactional_db):
    admin = signed_in(User.objects.create_superuser("administrator"))
    with Lms(site) as lms:
        plain = {**lms.registration, "token_url": "http://lms.example.edu/token"}
        assert "must start with https" in admin.post("/site/lms/", plain).text
        assert admin.post("/site/lms/", lms.registration).status_code == 302
        assert "already exists" in admin.post("/site/lms/", lms.registration).text
    assert Platform.objects.count() == 1


def test_the_key_set_holds_nothing_private(client, db):
    (key,) = client.get("/lti/keys/").json()["keys"]
    assert key.keys() == {"kty", "n", "e", "kid", "alg", "use"}
    assert client.get("/lti/keys/").json()["keys"] == [key]


def test_a_student_is_asked_once_and_then_lands_in_the_lab(lms, linked, school, visitor):
    lab = school.url("lab", school.assignment)
    assert visitor().open(lms.link("Student 1", linked)).submit(account="new").path == lab
    assert visitor().open(lms.link("Student 1", linked)).path == lab
    assert school.course.students.get().name == "Student 1"


def test_in_a_frame_the_launch_goes_on_in_a_window_of_its_own(lms, linked, visitor):
    page = visitor(framed=True).open(lms.link("Student 1", linked))
    assert "X-Frame-Options" not in page.page.headers
    assert "sessionid" not in page.http.cookies
    url, fields = page.form("_blank")
    assert visitor().open(url, fields, origin=lms.url).page.status_code == 400
    assert page.submit().submit(account="new").path.endswith("/lab/")
    assert "already used" in visitor().open(url, fields, origin=lms.tool).text


def test_a_frame_without_cookies_starts_again_before_the_hint_is_spent(lms, linked, visitor):
    blocked = visitor(framed=True)
    blocked.http.hooks["response"] = [drop_cookies]
    blocked.open(lms.link("Student 1", linked))
    again = blocked.text.partition('primary block" href="')[2].partition('"')[0]
    assert visitor().open(lms.tool + again).submit(account="new").path.endswith("/lab/")


WRONG = {
    "issuer": {"iss": "https://other.example"},
    "audience": {"aud": "other"},
    "second audience": {"aud": ["tool", "other"], "azp": "tool"},
    "party": {"azp": "other"},
    "expired": {"exp": 1},
    "endless": {"exp": None},
    "nonce": {"nonce": "other"},
    "from the future": {"iat": 2**33},
    "undated": {"iat": None},
    "no nonce": {"nonce": None},
    "version": {f"{CLAIM}version": "1.1"},
    "deployment": {f"{CLAIM}deployment_id": "third"},
    "type": {f"{CLAIM}message_type": "LtiSubmissionReviewRequest"},
    "link": {f"{CLAIM}resource_link": None},
    "link without an id": {f"{CLAIM}resource_link": {"title": "Link"}},
    "no roles": {f"{CLAIM}roles": None},
    "roles": {f"{CLAIM}roles": "Instructor"},
}


def test_a_message_with_any_wrong_claim_or_key_is_refused(lms, visitor):
    links = {name: lms.link("Teacher", changes=changes) for name, changes in WRONG.items()}
    links["key"] = lms.link("Teacher", key="stranger")
    statuses = {name: visitor().open(url).page.status_code for name, url in links.items()}
    assert statuses == dict.fromkeys(links, 401)
    assert not Launch.objects.exists()


@pytest.mark.parametrize(
    ("claim", "advice"), [("sub", "Sign in to it first"), (f"{CLAIM}context", "from inside one")]
)
def test_a_launch_without_a_person_or_a_course_is_told_what_to_do(lms, visitor, claim, advice):
    assert advice in visitor().open(lms.link("Teacher", changes={claim: None})).text


@pytest.mark.parametrize("hint", ["", "a b+c%2F&d=é"])
def test_a_login_by_get_gives_its_hints_back_unaltered(lms, visitor, hint):
    lms.on_auth = lambda request: request.fields
    given = {"iss": lms.url, "login_hint": "person", "lti_message_hint": hint}
    asked = visitor().open(f"{lms.tool}/lti/login/?{urlencode(given)}").page.json()
    assert (asked["client_id"], asked["lti_message_hint"]) == ("tool", hint)


def test_a_renewed_key_has_a_new_name(client, db):
    (old,) = client.get("/lti/keys/").json()["keys"]
    call_command("renew_lti_key")
    (new,) = client.get("/lti/keys/").json()["keys"]
    assert (old["kid"] == new["kid"], old["n"] == new["n"]) == (False, False)


@pytest.mark.parametrize(("algorithm", "key"), [("none", None), ("HS256", "k" * 32)])
def test_only_rs256_is_taken(lms, visitor, algorithm, key):
    signed = lms.signed

    def resigned(claims, _):
        claims = jwt.decode(signed(claims), options={"verify_signature": False})
        return jwt.encode(claims, key, algorithm, {"kid": "first"})

    lms.signed = resigned
    assert "was refused" in visitor().open(lms.link("Teacher")).text


def test_an_answer_works_once_and_only_in_the_browser_that_asked(lms, visitor):
    first, other = (visitor().open(lms.link("Teacher")) for _ in range(2))
    assert "another browser" in first.open(f"{lms.tool}/lti/launch/", lms.last_answer).text
    assert "already used" in other.open(f"{lms.tool}/lti/launch/", lms.last_answer).text


def test_a_ticket_expires(lms, visitor):
    page = visitor(framed=True).open(lms.link("Teacher"))
    Launch.objects.update(created_at=timezone.now() - timedelta(minutes=61))
    assert "expired" in page.submit().text


def test_an_unregistered_platform_is_told_what_to_register(lms, visitor):
    Platform.objects.all().delete()
    assert f"issuer {lms.url}, client tool" in visitor().open(lms.link("Teacher")).text


def test_a_platform_may_change_its_key(lms, linked, visitor):
    lms.key_name = "second"
    assert visitor().open(lms.link("Teacher")).path.startswith("/courses/")


def test_an_address_opens_no_account_and_no_roster_row(lms, linked, school, visitor):
    address = lms.people["Student 1"]["email"]
    other = school.add("Someone", email=address)
    EmailAddress.objects.create(user=other.user, email=address, verified=True)
    row = school.course.memberships.create(name="Student 1", email=address, on_roster=True)
    visitor().open(lms.link("Student 1", linked)).submit(account="new")
    place = place_of("Student 1")
    assert place not in (other, row)
    assert place.user != other.user
    assert (place.user.email, place.email) == ("", "")


def test_signing_in_ties_an_existing_account_and_keeps_its_work(lms, linked, school, visitor):
    old = school.add("Early joiner")
    page = visitor().open(lms.link("Student 1", linked)).submit(account="other")
    page.submit(login="Early joiner", password=PASSWORD).submit(account="this")
    assert page.path.endswith("/lab/")
    assert place_of("Student 1") == old


def test_a_shared_browser_never_gives_one_student_anothers_account(lms, linked, visitor):
    lms.enrol("Student 2")
    page = visitor().open(lms.link("Student 1", linked)).submit(account="new")
    page.open(lms.link("Student 2", linked)).submit(account="this").submit(account="new")
    assert place_of("Student 1").user != place_of("Student 2").user
    assert "Student 2" not in page.open(lms.link("Student 1", linked)).text


def test_an_lms_instructor_links_only_a_course_that_they_teach(lms, school, visitor):
    page = visitor(school.ta.user).open(lms.link("Teacher")).submit(account="this")
    assert page.submit(course=school.course.pk).page.status_code == 404
    assert not Context.objects.exists()


def test_a_role_in_one_lms_course_opens_no_other(lms, linked, school, visitor):
    lms.enrol("Colleague", INSTRUCTOR)
    page = visitor().open(lms.link("Colleague", linked, course="c2")).submit(account="new")
    page.submit(title="Mine", time_zone="UTC")
    assert page.path == Course.objects.get(title="Mine").get_absolute_url()
    assert page.open(lms.tool + school.course.get_absolute_url()).page.status_code == 404
    assert not Context.objects.get(lms_id="c2").columns.exists()
    elsewhere = lms.link("Colleague", linked, changes={f"{CLAIM}deployment_id": "second"})
    assert "Link “" in page.open(elsewhere).text


def test_a_platform_can_be_kept_from_creating_courses(lms, visitor):
    Platform.objects.update(creates_courses=False)
    page = visitor().open(lms.link("Teacher")).submit(account="new")
    assert "for the right to create courses" in page.text


def test_a_student_cannot_link_a_course(lms, visitor):
    assert "has not set up" in visitor().open(lms.link("Student 1")).submit(account="new").text


@pytest.mark.parametrize(
    ("roles", "ours"),
    [
        ([LEARNER], Role.STUDENT),
        (["Learner"], Role.STUDENT),
        ([INSTRUCTOR], Role.INSTRUCTOR),
        ([INSTRUCTOR, ASSISTANT], Role.TA),
        ([INSTRUCTOR, f"{VOCABULARY}/membership/instructor#TeachingAssistant"], Role.TA),
        ([LEARNER, f"{VOCABULARY}/institution/person#Instructor"], Role.STUDENT),
        ([f"{VOCABULARY}/system/person#Administrator", f"{VOCABULARY}/membership#Mentor"], ""),
    ],
)
def test_only_roles_in_the_course_count(roles, ours):
    assert role_among(roles) == ours


def test_a_launch_follows_a_change_of_role_but_not_over_a_drop(lms, linked, school, visitor):
    lms.enrol("Student 1", INSTRUCTOR, ASSISTANT)
    page = visitor().open(lms.link("Student 1", linked)).submit(account="new")
    assert place_of("Student 1").role == Role.TA
    lms.enrol("Student 1")
    page.open(lms.link("Student 1", linked))
    assert place_of("Student 1").role == Role.STUDENT
    school.post("set_status", person=place_of("Student 1").pk, status="dropped")
    assert "were dropped" in page.open(lms.link("Student 1", linked)).text


def test_a_link_does_not_open_an_assignment_early(lms, linked, school, visitor):
    school.change(opens_at=days(1))
    assert (
        "not open yet" in visitor().open(lms.link("Student 1", linked)).submit(account="new").text
    )


def test_a_launch_does_not_get_round_the_second_factor(lms, linked, school, visitor, settings):
    secret = add_factor(school.instructor.user)
    page = visitor().open(lms.link("Teacher", linked))
    assert page.path == "/accounts/2fa/authenticate/"
    assert page.submit(code=code_for(secret)).path == school.assignment.get_absolute_url()
    settings.SECOND_FACTOR_REQUIRED = True
    lms.enrol("Helper", ASSISTANT)
    page = visitor().open(lms.link("Helper", linked)).submit(account="new")
    assert "Set up a second factor" in page.text


def test_a_closed_account_stays_closed(lms, linked, visitor):
    User.objects.filter(lms_identities__subject="Teacher").update(is_active=False)
    assert visitor().open(lms.link("Teacher")).path == "/accounts/inactive/"


def test_after_a_reset_of_access_the_lms_ties_to_the_new_account(lms, linked, school, visitor):
    visitor().open(lms.link("Student 1", linked)).submit(account="new")
    place = place_of("Student 1")
    (code,) = school.post("slips", person=place.pk).context["codes"]
    page = visitor().open(f"{lms.tool}/code/{code}/").submit(name="Again", password=PASSWORD)
    assert "new account" not in visitor().open(lms.link("Student 1", linked)).text
    assert page.open(lms.link("Student 1", linked)).submit(account="this").path.endswith("/lab/")
    assert Identity.objects.get(subject="Student 1").user.username == "again"


def test_deep_linking_gives_links_that_open_their_assignment(lms, linked, school, visitor):
    foreign, second = Class("other").assignment, school.assign("Second")
    page = visitor(framed=True).open(lms.chooser("Teacher"))
    page.submit(assignment=[second.pk, foreign.pk, school.course.sandbox.pk])
    graded, sandbox = lms.items
    assert graded["lineItem"] == {"label": "Second", "scoreMaximum": 10}
    assert "lineItem" not in sandbox
    student = visitor().open(lms.link("Student 1", graded["custom"])).submit(account="new")
    assert student.path == school.url("lab", second)


def test_a_link_copied_from_last_term_finds_the_same_exercise(lms, linked, school, visitor):
    old = {"assignment": "99999", "exercise": "two-jobs"}
    assert visitor().open(lms.link("Teacher", old)).path == school.assignment.get_absolute_url()


def test_only_an_instructor_of_both_courses_is_shown_the_assignments(lms, linked, visitor):
    lms.enrol("Colleague", INSTRUCTOR)
    for name in ("Student 1", "Colleague"):
        assert "Two jobs" not in visitor(framed=True).open(lms.chooser(name)).text


@pytest.mark.parametrize("name", ["Teacher", "Colleague", "Student 1"])
def test_every_page_of_the_chooser_leads_back_to_the_lms(lms, linked, visitor, name):
    lms.enrol("Colleague", INSTRUCTOR)
    page = visitor(framed=True).open(lms.chooser(name)).submit("Go back", cancel="")
    assert (page.path, page.text, lms.items) == ("/chosen", "Links added", [])
