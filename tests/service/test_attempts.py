import pytest

from classroom.background.models import Task
from classroom.background.tasks import run_due_tasks
from classroom.courses.models import Extension, Membership
from classroom.grading.packing import evidence_of
from classroom.labs.injections import send_injection
from classroom.labs.models import Delivery
from classroom.labs.opening import lab_for
from classroom.labs.pool import fill_for, keep_filled, take_variant
from classroom.labs.protocol import ListCommands, Reset, Rewind, SetSpeed, WhatIf
from simcore.exercises.evidence import QUICK_RECORDS
from simcore.lab.inputs import AdvanceTo, Line, SkipToJobEvent
from simcore.units import HOUR, MINUTE
from simcore.workloads.injections import Burst, NodeFailure, Wall
from tests.seed import assign
from tests.service.direct import Socket, events_in, typed_in


def step_of(socket, text):
    return next(
        each["step"] for each in socket.ask(ListCommands())["commands"] if each["text"] == text
    )


def walls(events):
    return "".join(each["text"] for each in events if each["type"] == "output").count("Lunch")


def test_a_reset_starts_afresh_on_the_same_variant_and_keeps_the_old_attempt(socket):
    socket.run("touch mine")
    update = socket.request(Reset())
    assert (update["fresh"], update["standing"]["attempt"], typed_in(update)) == (True, 2, [])
    assert socket.run("ls mine 2>/dev/null") == ""
    first, second = socket.lab.attempts.all()
    assert first.variant == second.variant


def test_a_clock_read_before_a_reset_does_not_move_the_new_attempt(socket):
    start = socket.position.now
    socket.request(Reset())
    socket.request(SetSpeed(1))
    socket.request(tick=True, attempt=1, clock=start + HOUR)
    assert socket.position.now == start


def test_a_rewind_goes_back_to_before_a_command_and_can_itself_be_undone(socket):
    for line in ("echo a > file", "sleep 600", "echo b >> file", "true"):
        socket.run(line)
    later = socket.position.now
    update = socket.request(Rewind(step_of(socket, "sleep 600")))
    assert typed_in(update) == ["echo a > file"]
    assert update["clock"]["now"] == later - 10 * MINUTE
    socket.replace_worker()
    assert socket.run("cat file") == "a\n"
    socket.request(Rewind(step_of(socket, "true")))
    assert socket.run("cat file") == "a\nb\n"


def test_a_rewound_attempt_has_the_jobs_that_it_had_then(socket):
    for line in ("sbatch -H -J kept --wrap true", "sbatch -H -J undone --wrap true"):
        socket.run(line)
    update = socket.request(Rewind(step_of(socket, line)))
    assert [job["name"] for job in update["jobs"]] == ["kept"]


def test_only_a_command_can_be_rewound_to(socket):
    assert "no such command" in socket.request(Rewind(1))["refused"][0]["error"]
    assert "no such command" in socket.request(Rewind(2**52))["refused"][0]["error"]


def test_what_if_changes_nothing(socket):
    socket.run("sbatch -t 10 --wrap true")
    seen = socket.seen
    reply = socket.ask(
        WhatIf(step_of(socket, "sbatch -t 10 --wrap true"), "sbatch -t 20 --wrap true")
    )
    limits = [
        job["time_limit"]
        for side in ("original", "changed")
        for job in reply[side]["jobs"]
        if job["own"]
    ]
    assert limits == [10 * MINUTE, 20 * MINUTE]
    assert socket.seen == seen


def test_neither_a_reset_nor_a_rewind_beats_the_attempt_limit(people, student):
    assignment = assign(people[0], "choose-the-size", b"reset_counts: true\n", attempt_limit=2)
    socket = Socket(lab_for(student, assignment))
    assert socket.welcome["standing"]["attempts_left"] == 1
    socket.run("ls")
    assert socket.request(Reset())["standing"]["attempts_left"] == 0
    for action in (Reset(), Rewind(step_of(socket, "ls"))):
        assert socket.request(action)["refused"]
    Extension.objects.create(assignment=assignment, membership=student, extra_attempts=1)
    assert socket.request(Reset())["standing"]["attempt"] == 3


def test_a_new_version_reaches_a_lab_only_at_a_reset(people, student):
    assignment = assign(people[0], "choose-the-size")
    lab, old = lab_for(student, assignment), assignment.version_id
    assignment.version = assign(people[0]).version
    assignment.save()
    socket = Socket(lab)
    assert socket.welcome["standing"]["version"] == old
    assert socket.request(Reset())["standing"]["version"] == assignment.version_id


def test_students_get_different_variants_from_the_pool(
    people, settings, django_capture_on_commit_callbacks
):
    settings.VARIANT_POOL = 2
    assignment = assign(people[0], "choose-the-size")
    with django_capture_on_commit_callbacks(execute=True):
        keep_filled(assignment.version_id)
    proven = {bytes(each.packed) for each in assignment.version.variants.all()}
    given = {
        bytes(lab_for(each, assignment).current_attempt().packed_variant) for each in people[2]
    }
    assert given == proven
    assert len(given) == 2


def test_a_pool_has_a_variant_for_each_student_of_an_exam_and_stops_growing(
    people, settings, monkeypatch
):
    settings.VARIANT_POOL = 1
    monkeypatch.setattr("classroom.labs.pool.MOST", 3)
    assignment = assign(people[0], "first-batch-job", time_limit=30)
    fill_for(assignment)
    run_due_tasks()
    assert assignment.version.variants.count() == len(people[2])
    for _ in range(5):
        take_variant(assignment.version, "")
        run_due_tasks()
    assert sorted(assignment.version.variants.values_list("uses", flat=True)) == [1, 2, 2]


def test_an_offline_lab_gets_an_injection_exactly_once(lab, sandbox):
    send_injection(sandbox, Wall(message="Lunch"), author=None)
    assert not Delivery.objects.exclude(delivered_at=None).exists()
    Socket(lab, writes=False)
    assert not Delivery.objects.exclude(delivered_at=None).exists()
    Socket(lab).request(refresh=True)
    later = Socket(lab)
    assert walls(events_in(later.welcome)) == 1
    assert Delivery.objects.exclude(delivered_at=None).get().membership == lab.membership


@pytest.mark.parametrize("escape", ["reset", "rewind"])
def test_an_injection_comes_again_at_once_or_at_its_set_time(socket, sandbox, escape):
    start = socket.position.now
    socket.run("sleep 72h")
    send_injection(sandbox, Wall(message="Lunch"), author=None)
    send_injection(sandbox, Wall(message="Lunch is over"), author=None, at=HOUR)
    assert walls(events_in(socket.request(refresh=True))) == 2
    action = Reset() if escape == "reset" else Rewind(step_of(socket, "sleep 72h"))
    assert walls(socket.act(action)) == 1
    assert walls(socket.act(AdvanceTo(start + HOUR - MINUTE))) == 0
    assert walls(socket.act(AdvanceTo(start + 2 * HOUR))) == 1


def test_a_grade_that_needs_a_new_search_for_the_best_comes_from_the_bulk_queue(people, student):
    assignment = assign(people[0], "choose-the-size")
    socket = Socket(lab_for(student, assignment))
    send_injection(assignment, Burst(jobs=3), author=None)
    socket.request(refresh=True)
    socket.run("sbatch -N 32 -t 4:00:00 batch.slurm")
    socket.act(AdvanceTo(socket.position.now + 100 * HOUR))
    assert socket.request(refresh=True)["grade"]["points"] == 0
    run_due_tasks()
    assert socket.request(refresh=True)["grade"]["points"] >= 1

    assert "grade" in socket.request(Line("sbatch -t 1 --wrap true"))
    assert not Task.objects.exists()
    send_injection(assignment, Burst(jobs=3), author=None)
    socket.request(refresh=True)
    socket.run("sbatch -t 1 --wrap true")
    assert Task.objects.exists()


@pytest.mark.parametrize("reloaded", [False, True])
def test_a_lab_with_many_jobs_is_graded_in_the_background_until_they_have_been_read(
    people, student, settings, reloaded
):
    settings.BACKGROUND_INLINE = False
    socket = Socket(lab_for(student, assign(people[0], "first-batch-job")))
    assert "grade" in socket.request(Line("sbatch -t 1 --wrap true"))
    socket.run(f"sbatch -a 1-{QUICK_RECORDS} -t 1 --wrap true")
    socket.run("sbatch -t 1 --wrap true")
    run_due_tasks()
    if reloaded:
        socket.replace_worker()
    socket.run("sbatch -t 1 --wrap true")
    assert Task.objects.count() == (1 if reloaded else 0)
    run_due_tasks()
    latest = socket.lab.current_attempt().results.last()
    assert len(evidence_of(latest).records["jobs"]) > QUICK_RECORDS


@pytest.mark.parametrize("has_job", [False, True])
def test_an_injection_is_graded_only_if_it_touches_the_students_jobs(people, student, has_job):
    assignment = assign(people[0], "fit-the-hole", b"\ninjections: [node_failure]\n")
    socket = Socket(lab_for(student, assignment))
    nodes = socket.run("sinfo -h -o %N").split()[0]
    if has_job:
        socket.run("sbatch -t 600 --wrap 'sleep 100h'")
        socket.act(SkipToJobEvent())
    send_injection(assignment, NodeFailure(nodes=nodes), author=None)
    update = socket.request(refresh=True)
    assert "Node failure" in events_in(update, "notice")[0]["text"]
    lab = socket.worker._labs[socket.lab.pk]
    assert (lab.graded == lab.number) == has_job


def test_a_latecomer_gets_what_was_sent_to_everyone_but_not_what_was_sent_to_others(
    people, sandbox, student
):
    send_injection(sandbox, Wall(message="Lunch"), author=None)
    send_injection(sandbox, Wall(message="Lunch for one"), author=None, memberships=[student])
    latecomer = Membership.objects.create(course=people[0], name="Student 3")
    assert walls(events_in(Socket(lab_for(latecomer, sandbox)).welcome)) == 1
