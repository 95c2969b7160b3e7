"""Every URL, by every method, as every kind of person, against the table in rules.py."""

import csv
import io
import logging

import pytest

from tests.security import rules
from tests.security.factors import add_factor
from tests.security.world import World, routes

SIGN_IN_PAGES = ("/accounts/login/", "/admin/login/")
LOOK_REFUSED = (
    # There is no provider here. tests/integrations has one.
    *("openid_connect_", "start_sign_on", "finish_sign_on"),
    # They are for rows or keys that nobody has, or lead to the sign-in page, or are an error.
    *("admin", "account_confirm_email", "account_logout", "socialaccount_login_error"),
)


@pytest.fixture
def world(transactional_db, caplog):
    caplog.set_level(logging.ERROR, "django.request")
    return World()


def is_refusal(response, route):
    onward = response.get("Location", "")
    # These send home whoever has no business there.
    sends_home = rules.RULES[route.name] == rules.NOBODY or route.template == "/admin/logout/"
    sent_away = onward.startswith(SIGN_IN_PAGES) or (sends_home and onward in ("/", "/admin/"))
    return sent_away or response.status_code in (401, 403, 404, 405)


def test_every_route_has_a_rule_and_every_rule_a_route():
    assert {route.name for route in routes()} == rules.RULES.keys()
    ours = [route for route in routes() if route.view.__module__.startswith("classroom.")]
    assert [route.name for route in ours if not hasattr(route.view, "access_rule")] == []


def test_only_the_listed_routes_do_without_a_csrf_token():
    exempt = {route.name for route in routes() if getattr(route.view, "csrf_exempt", False)}
    assert exempt == rules.WITHOUT_CSRF_TOKEN


def faults_in(response, route):
    policy = response.headers["Content-Security-Policy"]
    if "default-src 'none'" not in policy or ("unsafe" in policy and "sandbox" not in policy):
        yield "has a lax content security policy"
    if "frame-ancestors 'none'" not in policy and route.name not in rules.FRAMEABLE:
        yield "can be framed"
    if "html" in response["Content-Type"] and b"<img src=x" in response.content:
        yield "shows a user's text as markup"
    if "csv" in response["Content-Type"]:
        rows = csv.reader(io.StringIO(response.content.decode("utf-8-sig")))
        if any(cell.startswith("=") for row in rows for cell in row):
            yield "exports a formula"


def faults_for(world, who, route):
    audience = rules.RULES[route.name]
    answers = {method: world.request(who, method, world.url(route)) for method in route.methods}
    for method, response in answers.items():
        yield from faults_in(response, route)
        allowed = audience if method == "GET" else rules.WRITERS.get(route.name, audience)
        if who not in allowed and (response.wrote or not is_refusal(response, route)):
            yield f"takes their {method}"
    # Otherwise a mistake in this test's addresses would pass for a refusal.
    expected = who in audience and not route.name.startswith(LOOK_REFUSED)
    if expected and all(is_refusal(each, route) for each in answers.values()):
        yield "refuses them"


def test_each_route_lets_in_exactly_those_whom_its_rule_names(world):
    assert world.people.keys() == rules.EVERYONE
    faults = [
        f"{who}: {route.template} {fault}"
        for route in routes()
        for who in world.people
        for fault in faults_for(world, who, route)
    ]
    assert "\n".join(faults) == ""
    assert world.request("administrator", "GET", "/admin/").status_code == 200


def test_an_id_of_another_course_is_like_one_that_does_not_exist(world):
    taken = []
    for route in routes():
        for name in set(route.arguments) & world.ids.keys() - {"course_id"}:
            urls = [world.url(route, **{name: pk}) for pk in (world.other_ids[name], 10**6)]
            for method in route.methods:
                theirs, missing = (world.request("instructor", method, url) for url in urls)
                differs = theirs.status_code != missing.status_code or theirs.status_code == 200
                if theirs.wrote or differs:
                    taken.append(f"{method} {route.template} with another's {name}")
    assert "\n".join(taken) == ""


def test_students_are_shown_nothing_of_a_classmate(world):
    name = world.school.student.name.rpartition(">")[2]
    for route in routes():
        page = world.request("classmate", "GET", world.url(route)).content.decode(errors="replace")
        # Only its holder and the staff are given a certificate's link.
        assert f"&gt;{name}" not in page or route.name == "certificate", route.template


def test_staff_who_owe_a_second_factor_get_nowhere_else(world, settings):
    settings.SECOND_FACTOR_REQUIRED = True
    reached = set()
    add_factor(world.people["instructor"])
    for who in ("assistant", "instructor", "administrator"):
        for route in routes():
            for method in ("GET", "POST"):
                response = world.request(who, method, world.url(route))
                if not response.get("Location", "").startswith("/accounts/2fa/"):
                    reached.add(route.name)
    sessionless = {route.name for route in routes() if hasattr(route.view, "ignores_session")}
    assert sessionless <= {*rules.WITHOUT_CSRF_TOKEN, "lti_keys"}
    steps = {"mfa_reauthenticate", "mfa_activate_totp", "account_reauthenticate"}
    assert reached - sessionless - steps == {"account_logout", "javascript-catalog"}
