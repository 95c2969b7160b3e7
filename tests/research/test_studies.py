import sys
from datetime import timedelta
from io import BytesIO
from zipfile import ZipFile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone
from msgspec import msgpack

from classroom.background.models import Task
from classroom.background.tasks import run_due_tasks
from classroom.studies import forms, replaying
from classroom.studies.models import Study, StudyRun, Trace
from simcore.cluster.spec import uniform_cluster
from simcore.experiments.runs import RunLimits, RunSpec
from simcore.workloads.cirne import Cirne
from tests.research.test_report import EIGHT_WIDE
from tests.research.test_sweep import GRID
from tests.research.traces import THREE_JOBS
from tests.stack import Stack
from tests.teaching.classes import Class, csv_rows, upload


@pytest.fixture
def school(transactional_db):
    return Class()


def send(school, content=THREE_JOBS, **fields):
    fields = {"nodes": 4, "policies": ["fcfs", "easy"]} | fields
    return school.post("studies", trace=upload(content, "<b>three.swf"), **fields)


def test_an_instructor_uploads_a_trace_and_sees_the_comparison(school):
    sent, study = send(school), Study.objects.get()
    assert sent.url == study.get_absolute_url()
    page = school.get("study", study)
    assert [(name, wait) for name, _, wait, *_ in page.context["figures"]] == [
        ("fcfs", "73.3 s"),
        ("easy", "30 s"),
        ("recorded", "80 s"),
    ]
    report = school.get("study_report", study)
    assert "sandbox" in report["Content-Security-Policy"]
    assert b"Queue length" in report.content
    assert b"<b>three" not in page.content + report.content
    assert [row[4] for row in csv_rows(school.get("study_table", study))][1:] == ["73.3333", "30.0"]
    assert not Trace.objects.exists()
    school.post("delete_study", study)
    assert not StudyRun.objects.exists()


def test_a_cluster_may_be_a_slurm_conf(school):
    conf = upload("NodeName=n[1-8]\nPartitionName=p Nodes=ALL Default=YES\n", "slurm.conf")
    send(school, nodes="", conf=conf, policies=["easy"])
    assert StudyRun.objects.get().read_outcome().digest.nodes == 8


def test_only_the_courses_instructors_see_a_study(school):
    send(school)
    study, other = Study.objects.get(), Class("another instructor")
    for name in ("study", "study_report", "study_table", "delete_study"):
        for member in (school.ta, school.add(f"student for {name}")):
            assert school.post(name, study, by=member).status_code == 403
        assert other.post(name, study).status_code == 404


def test_a_bad_trace_shows_its_line_and_cause(school):
    send(school, THREE_JOBS[:-9])
    study = Study.objects.get()
    assert b"Not replayed under fcfs, easy: line 3" in school.get("study", study).content
    assert school.get("study_report", study).status_code == 404


@pytest.mark.parametrize(
    ("fields", "field"),
    [
        ({"policies": ["mine:Policy"]}, "policies"),
        ({"nodes": ""}, "nodes"),
        ({"content": bytes((1 << 20) + 1)}, "trace"),
    ],
)
def test_the_form_refuses_what_is_past_its_limits(school, monkeypatch, fields, field):
    monkeypatch.setattr(forms, "MAX_TRACE_MB", 1)
    assert list(send(school, **fields).context["form"].errors) == [field]
    assert not Study.objects.exists()


def outcome_of(school, **run):
    runs = {"run": RunSpec(uniform_cluster(128, "slurm"), **run)}
    replaying.start(Study(course=school.course), runs, {})
    return StudyRun.objects.get().read_outcome()


def test_a_worker_never_loads_a_users_policy(school):
    outcome = outcome_of(school, policy="simcore.scheduling.easy:Easy", cirne=Cirne(jobs=5))
    assert outcome.error == replaying.OWN_POLICY


@pytest.mark.parametrize(
    ("limits", "cause"), [(RunLimits(1, 1500), "more than 1 s"), (RunLimits(60, 100), "memory")]
)
def test_a_replay_is_stopped_at_its_limits(school, monkeypatch, limits, cause):
    monkeypatch.setattr(replaying, "UPLOAD_LIMITS", limits)
    assert cause in outcome_of(school, policy="slurm", cirne=Cirne(jobs=2_000_000)).error


def test_a_replay_whose_worker_died_is_taken_up_when_its_lease_ends(school, settings, monkeypatch):
    settings.BACKGROUND_INLINE = False
    send(school, policies=["easy"])
    with monkeypatch.context() as patch:
        patch.setattr(replaying, "_watch", sys.exit)
        with pytest.raises(SystemExit):
            run_due_tasks()
    run_due_tasks()
    study = Study.objects.get()
    assert school.get("study", study).context["waiting"] == ["easy"]
    Task.objects.update(due_at=timezone.now() - timedelta(seconds=1))
    run_due_tasks()
    assert school.get("study", study).context["figures"]


def test_workers_give_the_same_bytes_as_local_cores(tmp_path):
    (tmp_path / "three.swf").write_bytes(THREE_JOBS)
    (tmp_path / "s.yaml").write_text(GRID)
    with Stack("real", tmp_path, workers=1) as stack:
        for place in ("cores", "workers"):
            stack.run("batchlab", "sweep", "s.yaml", "--on", place, "--out", place, timeout=200)
    for name in ("table.csv", "report.html"):
        assert (tmp_path / "cores" / name).read_bytes() == (
            tmp_path / "workers" / name
        ).read_bytes()


def test_a_study_on_a_smaller_cluster_says_what_it_left_out(school):
    send(school, EIGHT_WIDE, nodes=2, policies=["easy"])
    page = school.get("study", Study.objects.get()).content.decode()
    assert "(1 larger than the cluster or partition)" in page
    assert "Not known" in page
    assert "400%" not in page


def test_settings_that_are_not_simulated_are_named(school):
    conf = upload("TopologyParam=x\nNodeName=n[1-8]\nPartitionName=p Nodes=ALL Default=YES\n")
    sent = send(school, nodes="", conf=conf, policies=["easy"])
    assert b"not simulated: TopologyParam" in sent.client.get(sent.url).content


def test_a_zipped_site_brings_its_qos(school):
    with ZipFile(packed := BytesIO(), "w") as archive:
        archive.writestr("slurm.conf", "NodeName=n[1-8]\nPartitionName=p Nodes=ALL Default=YES\n")
        archive.writestr("qos.cfg", "QOS - 'high':Priority=7\n")
    send(school, nodes="", conf=SimpleUploadedFile("site.zip", packed.getvalue()))
    run = msgpack.decode(Study.objects.get().runs.first().run, type=RunSpec)
    assert {qos.name: qos.priority for qos in run.cluster.qos}["high"] == 7
