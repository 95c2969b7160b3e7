"""What a lab stores, what it lets go, and what it never keeps."""

import importlib

import msgspec
import pytest
from django.apps import apps
from django.core.exceptions import PermissionDenied
from django.db import connection
from django.test.utils import CaptureQueriesContext
from zstandard import compress, decompress

from classroom.background import tasks
from classroom.background.models import Task
from classroom.grading.grader import record_step
from classroom.labs import journal, storage
from classroom.labs.opening import lab_for
from classroom.labs.protocol import ListCommands, Rewind
from classroom.ops.hidden_input import forget_hidden_input
from simcore.lab.inputs import Interrupt, Line, Results, Resume
from tests.service.direct import Socket, events_in, typed_in

NEW_FILE = "{ echo $((++n)); head -c 300000 /dev/urandom; } > f; md5sum f"


def commands(socket):
    return {each["text"]: each["step"] for each in socket.ask(ListCommands())["commands"]}


def journalled(lab):
    return b"".join(decompress(step.inputs) + decompress(step.events) for step in lab.steps.all())


@pytest.fixture
def small_budget(settings, monkeypatch):
    settings.LAB_STORAGE = 3_000_000
    monkeypatch.setattr("classroom.labs.loaded.CHECKPOINT_STEPS", 1)
    monkeypatch.setattr("classroom.labs.loaded.KEEP_EVERY", 1)


def test_a_lab_stays_within_its_budget_and_loses_its_oldest_rewind_points(socket, small_budget):
    socket.run("seq 20000 > kept")
    sums = {}
    for number in range(20):
        sums[number] = socket.run(f"{NEW_FILE} # {number}")
        assert storage.measure(socket.lab.pk) <= 3_000_000
    socket.replace_worker()
    assert socket.run("md5sum f; wc -l < kept") == f"{sums[19]}20000\n"
    listed = commands(socket)
    assert f"{NEW_FILE} # 0" not in listed
    assert "seq 20000 > kept" in typed_in(Socket(socket.lab).welcome)
    socket.request(Rewind(listed[f"{NEW_FILE} # 19"]))
    assert socket.run("md5sum f") == sums[18]


def test_output_counts_too_and_a_pruned_input_is_not_applied_again(socket, small_budget):
    early = socket.compose(Line("echo once >> file"))
    socket.serve(early)
    other = Socket(socket.lab)
    for _ in range(45):
        other.run("head -c 70000 /dev/urandom | base64")
    assert storage.measure(socket.lab.pk) <= 3_000_000
    assert b"echo once" not in journalled(socket.lab)
    socket.replace_worker()
    socket.serve(early)
    assert socket.run("cat file") == "once\n"


def test_pruning_keeps_what_a_queued_grade_needs(socket, small_budget, settings):
    settings.BACKGROUND_INLINE = False
    expected, number = socket.run(NEW_FILE), socket.seen
    tasks.in_background(record_step, socket.lab.current_attempt().pk, number)
    updates = [socket.request(Line(NEW_FILE)) for _ in range(30)]
    assert "lab is full" in updates[-1]["message"]
    events = journal.rebuild(socket.lab.pk, number).simulation.apply(Line("md5sum f"), fuel=10**6)
    assert expected in [getattr(each, "text", "") for each in events]
    Task.objects.all().delete()
    socket.run("true")
    assert storage.measure(socket.lab.pk) <= 3_000_000


@pytest.mark.parametrize("typed", [Line("hunter2"), Interrupt("hunter2")])
def test_what_is_typed_at_a_hidden_prompt_is_not_journalled(socket, typed):
    socket.run("read -s word")
    socket.act(typed)
    socket.run("true")
    assert b"hunter2" not in journalled(socket.lab)
    socket.replace_worker()
    assert socket.run("echo ${#word}") == ("7\n" if isinstance(typed, Line) else "0\n")


def test_hidden_input_that_an_earlier_release_journalled_is_removed(socket):
    for line in ("read -s word", "hunter2", "echo ${#word} > size"):
        socket.run(line)
    old = compress(msgspec.msgpack.encode([[Line("hunter2"), []]]))
    socket.lab.steps.filter(number=socket.seen - 1).update(inputs=old)
    socket.lab.checkpoints.exclude(number=1).delete()
    forget_hidden_input(socket.lab.pk)
    assert b"hunter2" not in journalled(socket.lab)
    socket.replace_worker()
    assert socket.run("cat size") == "7\n"


def test_a_journal_in_the_old_form_makes_its_sandbox_calls_again(socket):
    socket.run("echo a | sed s/a/b/ > file; for n in {1..2000}; do :; done; echo c >> file")
    first, *rest = socket.lab.steps.filter(number__gt=1).order_by("number")
    [line] = (each for each in journal.inputs_of(first) if not isinstance(each, Resume | Results))
    events = [event for step in (first, *rest) for event in journal.events_of(step)]
    socket.lab.steps.filter(number__gt=2).delete()
    socket.lab.checkpoints.exclude(number=1).delete()
    socket.lab.steps.filter(number=2).update(
        inputs=compress(msgspec.msgpack.encode([[line, [b"an answer of no use"]]])),
        events=compress(journal.encode_events(events)),
    )
    later = Socket(socket.lab)
    assert events_in(later.welcome, "notice") == []
    assert later.run("cat file") == "b\nc\n"


def test_only_lines_typed_to_the_shells_first_prompt_are_commands(socket):
    for line in ("cat > f <<END", "one", "END", "read x", "two", "for n in 1; do", ":", "done"):
        socket.run(line)
    assert list(commands(socket)) == ["for n in 1; do", "read x", "cat > f <<END"]


def test_a_reader_writes_nothing_even_in_a_lab_that_was_never_opened(lab):
    with CaptureQueriesContext(connection) as queries:
        reader = Socket(lab, writes=False)
        assert "fresh" not in reader.request(refresh=True, tick=True)
        reader.worker.close()
    assert reader.welcome["prompt"]["mode"] == "command"
    assert {each["sql"].split()[0] for each in queries} == {"SELECT"}
    reader.writes = True
    assert reader.run("echo first") == "first\n"


def test_no_lab_is_made_in_an_archived_course(student, sandbox):
    sandbox.course.archived = True
    with pytest.raises(PermissionDenied, match="archived"):
        lab_for(student, sandbox)
    assert not student.labs.exists()


def test_every_task_that_an_earlier_release_queued_has_a_name_today(db):
    migration = importlib.import_module("classroom.background.migrations.0002_task_names")
    for path in [*migration.NAMES, *migration.OBSOLETE]:
        Task.objects.create(name=path, args=[1, 2, "evidence"])
    migration.name_tasks(apps, None)
    tasks.lanes()
    assert Task.objects.filter(name__in=tasks._declared).count() == len(migration.NAMES)
    assert Task.objects.count() == len(migration.NAMES)
    assert Task.objects.get(name="grading.record_step").args == [1, 2]
