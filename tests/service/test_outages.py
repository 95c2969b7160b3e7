"""What /readyz and the pages say when something that the service needs is down."""

import re
from datetime import timedelta
from types import SimpleNamespace

import pytest
import requests
from django.db import OperationalError, connection
from django.utils import timezone

from classroom.accounts.models import User
from classroom.background import faults
from classroom.background.models import Process
from classroom.ops import health
from tests.stack import Stack, wait_for
from tests.teaching.classes import signed_in


def heartbeat(role, seconds_ago=0, **statistics):
    seen_at = timezone.now() - timedelta(seconds=seconds_ago)
    Process.objects.create(name=f"{role}@1", role=role, seen_at=seen_at, statistics=statistics)


@pytest.fixture(autouse=True)
def _no_earlier_faults(monkeypatch):
    monkeypatch.setattr(faults, "_noted_at", {})


@pytest.fixture
def separate_parts(db, settings, monkeypatch):
    settings.REDIS_URL = "redis://unused"
    monkeypatch.setattr(health, "queue_depth", lambda: 0)


def test_a_dead_bulk_worker_stays_on_show(separate_parts, client):
    heartbeat("worker", seconds_ago=-600)
    heartbeat("runner", seconds_ago=-600)
    heartbeat("bulk", seconds_ago=600)
    answer = client.get("/readyz")
    assert (answer.status_code, answer.text) == (503, f"{health.MISSING['bulk']}\n")
    page = signed_in(User.objects.create_superuser("administrator")).get("/status/").text
    assert health.MISSING["bulk"] in page
    assert re.search(r"bulk@1</th>\s.*Silent", page)


def test_workers_are_not_blamed_for_a_database_that_cannot_write(separate_parts, client):
    def full(execute, sql, *rest):
        if not sql.startswith("SELECT"):
            raise OperationalError("No space left on device")
        return execute(sql, *rest)

    with connection.execute_wrapper(full):
        assert "cannot store anything" in client.get("/readyz").text


def test_a_fault_that_a_process_reports_makes_the_site_unready(db, client):
    heartbeat("bulk", seconds_ago=-600, faults=["A thread died."])
    answer = client.get("/readyz")
    assert (answer.status_code, answer.text) == (503, "A thread died.\n")


def test_a_thread_that_fails_in_this_process_makes_the_site_unready(db, client):
    with faults.surviving("The dispatcher"):
        raise OverflowError
    answer = client.get("/readyz")
    assert (answer.status_code, "The dispatcher failed" in answer.text) == (503, True)


def test_a_full_disk_makes_the_site_unready(db, client, monkeypatch):
    assert client.get("/readyz").status_code == 200
    monkeypatch.setattr(health.shutil, "disk_usage", lambda path: SimpleNamespace(free=4096))
    answer = client.get("/readyz")
    assert (answer.status_code, answer.text) == (503, "The disk is full.\n")


def test_pages_name_the_service_that_is_down_and_recover_with_it(tmp_path):
    with Stack("real", tmp_path, workers=1) as stack, requests.Session() as http:
        http.trust_env = False

        def post(url, **fields):
            token = re.search(r'"csrfmiddlewaretoken" value="(\w+)', http.get(url).text)[1]
            return http.post(url, {**fields, "csrfmiddlewaretoken": token})

        def says(answer, cause):
            return answer.status_code == 503 and cause in answer.text

        post(stack.links["administrator"], name="administrator", password="correct horse")
        signed_in_cookies = http.cookies.copy()
        http.cookies.clear()

        stack.redis.crash()
        assert http.get(f"{stack.url}/readyz").text == "Redis cannot be reached.\n"
        assert says(post(f"{stack.url}/accounts/login/", login="a", password="b"), "Redis")
        http.cookies = signed_in_cookies
        assert "Redis cannot be reached" in http.get(f"{stack.url}/status/").text
        stack.redis.start()

        stack.postgres.crash()
        assert says(http.get(f"{stack.url}/status/"), "The database cannot be reached")
        assert says(http.get(f"{stack.url}/readyz"), "The database cannot be reached")
        answer = http.get(f"{stack.url}/api/v1/courses/", headers={"Authorization": "Bearer x"})
        assert "database" in answer.json()["error"]
        stack.postgres.start()
        wait_for(lambda: http.get(f"{stack.url}/readyz").ok, "the service to recover")
