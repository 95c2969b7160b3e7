"""Nothing changes an archived course, by any route, and no page offers to."""

import logging
import re

import pytest

from classroom.courses.archiving import ArchivedError, changing
from classroom.lib.writes import before_each_write
from tests.security.pages import Page
from tests.security.world import World, routes
from tests.teaching.classes import days, signed_in

REFUSAL = b"so nothing in it can change"
# They reopen the course, make another, or end or give a way to read it.
STILL_WRITE = {"archive_course", "copy_course", "api_tokens", "revoke_token", "lti_unlink"}
PEOPLE = ("instructor", "assistant", "student", "classmate")


@pytest.fixture
def world(transactional_db, caplog):
    caplog.set_level(logging.ERROR, "django.request")
    world = World()
    world.school.change(attempt_limit=2, due_at=days(1))
    world.unopened = world.school.assign("Never opened")
    world.school.post("archive_course", archived="1")
    return world


def addresses(world):
    for route in routes():
        if "course_id" in route.arguments or route.name in ("home", "join", "use_code"):
            for url in {world.url(route), world.url(route, assignment_id=world.unopened.pk)}:
                yield route, url


def test_no_route_writes_to_an_archived_course(world):
    writers = {
        route.name
        for route, url in addresses(world)
        for who in PEOPLE
        for method in route.methods
        if world.request(who, method, url).wrote
    }
    assert {"archive_course"} <= writers <= STILL_WRITE


def test_no_page_offers_what_would_be_refused(world):
    faults, tried = set(), set()
    for who in PEOPLE:
        for route, url in addresses(world):
            page = Page(url, world.request(who, "GET", url))
            offers = [("GET", link) for link in page.gets] + [("POST", at) for at, _ in page.posts]
            for method, offered in offers:
                if "/courses/" in offered and (who, method, offered) not in tried:
                    tried.add((who, method, offered))
                    if REFUSAL in world.request(who, method, offered).content:
                        faults.add(f"{route.name}: {method} {re.sub(r'[0-9]+', 'N', offered)}")
    assert "\n".join(sorted(faults)) == ""
    assert len(tried) > 50


def test_an_export_saves_no_headings(world):
    client, url = signed_in(world.people["instructor"]), world.school.url("export_grades")
    fields = next(fields for at, fields in Page(url, client.get(url)).posts if at == url)
    written = set()
    with before_each_write(written.add):
        response = client.post(url, {name: value or "7" for name, value in fields.items()})
    assert ("csv" in response["Content-Type"], written) == (True, {"lib_sentform"})


def test_work_outside_a_request_is_refused_too(school):
    with changing(school.course.pk) as course:
        course.sections.create(name="Before")
    school.post("archive_course", archived="1")
    with pytest.raises(ArchivedError), changing(school.course.pk) as course:
        course.sections.create(name="After")
    assert [section.name for section in school.course.sections.all()] == ["Before"]
