import pytest

from classroom.lti import launches
from classroom.lti.models import Platform
from tests.integrations.lms import INSTRUCTOR, Lms
from tests.integrations.web import Visitor
from tests.teaching.conftest import _fresh_rate_limits, school  # noqa: F401


@pytest.fixture
def site(live_server, settings):
    settings.PUBLIC_URL = live_server.url.replace("localhost", "127.0.0.1")
    return settings.PUBLIC_URL


@pytest.fixture
def visitor(site, client):
    def visitor(user=None, **options):
        made = Visitor(**options)
        if user:
            client.cookies.clear()
            client.force_login(user)
            made.http.cookies.set("sessionid", client.session.session_key, domain="127.0.0.1")
        return made

    return visitor


@pytest.fixture
def lms(site, transactional_db, monkeypatch, request):
    monkeypatch.setattr(launches, "KEY_FETCH_PAUSE", 0)
    launches._key_set.cache_clear()
    with getattr(request, "param", Lms)(site) as lms:
        Platform.objects.create(**lms.registration)
        lms.enrol("Teacher", INSTRUCTOR)
        lms.enrol("Student 1", email="student1@example.edu")
        yield lms


@pytest.fixture
def linked(lms, school, visitor):  # noqa: F811
    """The instructor has linked the course. Gives the custom parameters of its assignment."""
    custom = {"assignment": str(school.assignment.pk)}
    teacher = visitor(school.instructor.user).open(lms.link("Teacher", custom))
    teacher.submit(account="this").submit(course=school.course.pk)
    assert teacher.path == school.assignment.get_absolute_url()
    return custom
