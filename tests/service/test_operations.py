import io
import json
import logging
import os
import re
import subprocess
import sys
import tomllib
import zipfile
from datetime import timedelta

import pytest
from django.urls import resolve
from django.utils import timezone
from packaging.requirements import Requirement

from classroom.background.models import Process, Task
from classroom.background.tasks import in_background, run_next_task, task
from classroom.courses.models import Membership
from classroom.labs.models import Attempt, Lab, Step
from classroom.labs.opening import lab_for
from classroom.lib.logs import JsonFormatter
from classroom.ops import upgrading
from classroom.ops.metrics import metrics_token
from classroom.ops.personal_data import delete_person, export_person, find_person
from classroom.ops.retention import clean_up
from simcore.errors import InputError
from simcore.lab.events import Output
from simcore.lab.lab import Lab as Simulation
from tests.service.direct import Socket, events_in, typed_in
from tests.stack import ROOT, SERVICES

calls = []


@task("tests.fail_once")
def fail_once(number):
    calls.append(number)
    if len(calls) == 1:
        raise ConnectionError


def test_a_task_that_fails_is_tried_again_later(db, settings):
    settings.BACKGROUND_INLINE = False
    in_background(fail_once, 7)
    assert [run_next_task(), run_next_task()] == [True, False]
    Task.objects.update(due_at=timezone.now())
    assert run_next_task()
    assert (calls, Task.objects.count()) == ([7, 7], 0)


@pytest.fixture
def upgrade(monkeypatch):
    """Install a release whose commands print something else."""

    def install():
        apply = Simulation.apply
        monkeypatch.setattr(upgrading, "migrate", lambda: None)
        monkeypatch.setattr(Simulation, "apply", lambda *given: [*apply(*given), Output("new")])

    return install


def test_an_upgrade_after_a_clean_stop_replays_nothing(socket, upgrade):
    socket.run("echo old")
    socket.worker.close()
    upgrade()
    upgrading.prepare_database()
    assert [each["text"] for each in events_in(Socket(socket.lab).welcome, "output")][-1] == "old\n"


def test_an_upgrade_that_would_change_a_labs_past_stops_until_it_is_accepted(socket, upgrade):
    socket.run("echo old")
    upgrade()
    with pytest.raises(InputError, match="1 lab"):
        upgrading.prepare_database()
    upgrading.prepare_database(accept_changes=True)
    assert upgrading.checkpoint_labs() == 0
    upgrading.prepare_database()
    assert "has changed" in events_in(socket.request(refresh=True), "notice")[0]["text"]


def test_an_export_holds_one_persons_work_and_no_secret(people, sandbox, student, socket):
    socket.run("echo mine > notes; sbatch -H --wrap true")
    Socket(lab_for(people[2][1], sandbox)).run("echo theirs")
    file = io.BytesIO()
    export_person(find_person(student.user.username.upper()), file)
    archive, folder = zipfile.ZipFile(file), f"lab-{socket.lab.pk}/attempt-1"
    records = json.loads(archive.read("records.json"))
    assert [row["name"] for row in records["courses.membership"]] == ["Student 1"]
    assert len(records["labs.jobrecord"]) == 1
    assert "password" not in records["accounts.user"][0]
    assert "packed_variant" not in records["labs.attempt"][0]
    assert b"echo mine" in archive.read(f"{folder}/terminal.txt")
    home = zipfile.ZipFile(io.BytesIO(archive.read(f"{folder}/home.zip")))
    assert [home.read(name) for name in home.namelist() if name.endswith("notes")] == [b"mine\n"]
    assert len(archive.namelist()) == 3


def test_an_export_omits_hidden_input_and_says_why_it_has_no_home(student, socket, monkeypatch):
    socket.run("read -s word")
    socket.run("hunter2")
    socket.run("echo ${#word} letters | tee notes")
    monkeypatch.setattr("simcore.lab.files.MAX_PACKED", 0)
    export_person(find_person(student.user.username), file := io.BytesIO())
    archive = zipfile.ZipFile(file)
    everything = b"".join(map(archive.read, archive.namelist()))
    assert (b"7 letters" in everything, b"hunter2" in everything) == (True, False)
    assert b"There is no home.zip: the home folder is over" in everything


def test_deleting_a_person_leaves_their_classmates(people, sandbox, student, socket):
    other = Socket(lab_for(people[2][1], sandbox)).lab
    delete_person(find_person(student.user.username))
    assert set(Step.objects.values_list("lab", flat=True)) == {other.pk}
    assert not Membership.objects.filter(name="Student 1").exists()
    with pytest.raises(InputError, match="no account"):
        find_person(student.user.username)


@pytest.mark.parametrize(("days", "emptied"), [(0, False), (400, False), (300, True)])
def test_retention_empties_only_labs_that_were_left_long_enough(socket, settings, days, emptied):
    socket.run("sbatch -H --wrap true")
    year_ago = timezone.now() - timedelta(days=365)
    Lab.objects.update(created_at=year_ago, online_until=year_ago)
    settings.RETENTION_DAYS = days
    clean_up()
    assert (typed_in(Socket(socket.lab).welcome) == []) == emptied
    assert Attempt.objects.get(number=1).jobs.count() == 1


def test_metrics_add_up_the_living_processes(client, db):
    statistics = {"labs_attached": 3, "latencies": [1, 2, *[0] * 7, 1], "latency_sum": 12.5}
    for name, age in (("a", 0), ("b", 0), ("dead", 60)):
        seen_at = timezone.now() - timedelta(seconds=age)
        Process.objects.create(name=name, role="web", seen_at=seen_at, statistics=statistics)
    text = client.get("/metrics", headers={"Authorization": f"Bearer {metrics_token()}"}).text
    assert "\nbatchlab_labs_attached 6\n" in text
    assert '\nbatchlab_input_seconds_bucket{process="a",le="0.025"} 3\n' in text
    assert '\nbatchlab_input_seconds_count{process="b"} 4\n' in text


def test_the_status_page_is_for_administrators(client, student):
    client.force_login(student.user)
    assert client.get("/status/").status_code == 403
    student.user.is_superuser = True
    student.user.save()
    assert metrics_token() in client.get("/status/").text


def test_logs_hold_neither_a_links_token_nor_a_password(rf):
    request = rf.get("/courses/31337/labs/1/")
    request.resolver_match = resolve(request.path)
    message = f"Forbidden: {request.path} redis://:hunter2@redis/0"
    line = JsonFormatter().format(logging.makeLogRecord({"msg": message, "request": request}))
    assert (
        json.loads(line)["message"]
        == "Forbidden: /courses/<int:course_id>/labs/<int:lab_id>/ redis://***@redis/0"
    )


def batchlab(folder, *arguments, **environment):
    inherited = {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
    return subprocess.run(
        [sys.executable, "-m", "classroom.entry", *arguments],
        env={**inherited, "BATCHLAB_DATA": str(folder), **environment},
        cwd=ROOT,
        capture_output=True,
        text=True,
    )


def test_djangos_deployment_check_is_clean_with_the_address_that_compose_sets(tmp_path):
    url = SERVICES["web"]["environment"]["BATCHLAB_URL"].replace(
        "${BATCHLAB_DOMAIN:-localhost}", "lab.example.edu"
    )
    done = batchlab(
        tmp_path, "manage", "check", "--deploy", "--fail-level=WARNING", BATCHLAB_URL=url
    )
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "secret-key").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("arguments", "environment", "cause"),
    [
        (["--port", "99999"], {}, "not a port"),
        (["--only", "worker"], {}, "needs REDIS_URL"),
        (["--port", "0"], {"DATABASE_URL": "mysql://localhost/x"}, "postgresql://"),
        (["--port", "0"], {"BATCHLAB_URL": "lab.example.edu"}, "BATCHLAB_URL"),
        (["--port", "0"], {"BATCHLAB_RETENTION_DAYS": "a year"}, "whole number"),
        (["--port", "0"], {"BATCHLAB_LOG_LEVEL": "loud"}, "BATCHLAB_LOG_LEVEL"),
        (["--port", "0"], {"REDIS_URL": "localhost"}, "redis://"),
    ],
)
def test_a_bad_setting_gets_one_line(tmp_path, arguments, environment, cause):
    done = batchlab(tmp_path, "serve", *arguments, **environment)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert cause in done.stderr


def test_a_command_in_the_wrong_data_folder_gets_one_line(tmp_path):
    done = batchlab(tmp_path, "manage", "delete_person", "someone", BATCHLAB_LOG_LEVEL="info")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "BATCHLAB_DATA" in done.stderr


@pytest.mark.parametrize(
    "order", ["--data {} showmigrations --database default", "showmigrations --data={}"]
)
def test_manage_takes_the_data_folder_as_serve_does(tmp_path, order):
    words = order.format(tmp_path / "chosen").split()
    done = batchlab(tmp_path / "unused", "manage", *words)
    assert done.returncode == 0, done.stderr
    assert [each.parent.name for each in tmp_path.glob("*/*.sqlite3")] == ["chosen"]


def test_pythons_warnings_are_log_lines_too(tmp_path):
    done = batchlab(tmp_path, "manage", "shell", "-c", "import warnings; warnings.warn('Careful')")
    assert "Careful" in json.loads(done.stderr)["message"]


def test_the_images_lock_satisfies_every_dependency_and_names_no_host():
    lock = (ROOT / "deploy/requirements.txt").read_text()
    pinned = dict(re.findall(r"^([\w.-]+)==(\S+)", lock, re.M))
    wanted = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    for each in map(Requirement, wanted):
        assert each.specifier.contains(pinned[each.name.lower()]), each
    assert "://" not in lock


def test_no_container_runs_as_root_and_only_the_proxy_and_ssh_are_published():
    stages = (ROOT / "deploy/Dockerfile").read_text().split("FROM ")
    users = {stage.split()[2]: re.findall(r"^USER (\w+)", stage, re.M) for stage in stages if stage}
    for name, service in SERVICES.items():
        user = service.get("user") or users[service["build"]["target"]][-1]
        assert user not in ("root", "0"), name
        assert (service["cap_drop"], "ports" in service) == (["ALL"], name in ("proxy", "ssh"))
