import gc
import weakref
from datetime import timedelta
from math import inf

import msgspec
import pytest
from django.db import OperationalError, connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from classroom.background import faults
from classroom.labs import deaths, garbage, history, journal, loaded, turn, worker
from classroom.labs.exchange import Asked, Pending
from classroom.labs.models import Lab, MistakeRecord
from classroom.labs.opening import lab_for
from classroom.labs.protocol import ListCommands, Rewind, SetSpeed, WhatIf
from simcore.lab.inputs import AdvanceTo, Interrupt, Line, SkipToJobEvent
from simcore.lab.lab import Lab as Simulation
from simcore.lab.queries import GetHistory
from simcore.units import HOUR, MINUTE
from tests.seed import assign
from tests.service.direct import Socket, events_in, typed_in

# Transactions are real here, because a failed INSERT is how a worker learns of another.
pytestmark = pytest.mark.django_db(transaction=True)


def test_a_first_visit_gets_a_prompt_a_paused_clock_and_its_standing(socket):
    welcome = socket.welcome
    assert welcome["fresh"]
    assert welcome["prompt"]["mode"] == "command"
    assert welcome["clock"] == {"now": welcome["standing"]["started_at"], "speed": 0}
    assert welcome["standing"]["attempt"] == 1


def test_a_plain_command_is_one_query(socket, monkeypatch):
    monkeypatch.setattr(loaded, "CHECKPOINT_SECONDS", inf)
    socket.run("true")
    with CaptureQueriesContext(connection) as queries:
        assert socket.run("echo hello") == "hello\n"
    assert len(queries) == 1


@pytest.mark.parametrize("worker_died", [False, True])
def test_a_repeated_request_is_applied_once_and_answered_alike(socket, worker_died):
    request = socket.compose(Line("echo x >> file; wc -l < file"))
    first = socket.serve(request)
    if worker_died:
        socket.replace_worker()
    again = socket.serve(request)
    assert (again["steps"], again["ack"]) == (first["steps"], first["ack"])
    assert socket.run("cat file") == "x\n"


def test_repeats_cost_a_worker_no_query(socket):
    old, new = socket.compose(Line("true")), socket.compose(Line("true"))
    updates = [socket.serve(old), socket.serve(new)]
    with CaptureQueriesContext(connection) as queries:
        socket.serve(old)
        assert socket.serve(new) == updates[1]
    assert len(queries) == 0


def test_two_workers_with_one_lab_loaded_lose_nothing(lab):
    tabs = [Socket(lab), Socket(lab)]
    for number in range(6):
        tabs[number % 2].run(f"echo {number} >> file")
    assert tabs[0].run("cat file") == "0\n1\n2\n3\n4\n5\n"


def test_a_returning_tab_gets_only_what_it_missed(lab, socket):
    socket.run("echo early")
    other = Socket(lab)
    other.run("echo late")
    update = socket.request(refresh=True)
    assert "fresh" not in update
    assert typed_in(update) == ["echo late"]


def test_a_long_absence_gets_the_latest_scrollback(lab, socket, monkeypatch):
    monkeypatch.setattr(history, "PAGE_SIZE", 500)
    other = Socket(lab)
    for number in range(5):
        other.run(f"echo {number}")
    update = socket.request(refresh=True)
    assert update["fresh"]
    assert typed_in(update) == ["echo 2", "echo 3", "echo 4"]
    assert "Earlier output is not shown" in events_in(update)[0]["text"]


def test_a_tab_that_is_ahead_of_a_restored_database_starts_afresh(socket):
    socket.run("echo kept")
    assert typed_in(socket.request(seen=1000, refresh=True)) == ["echo kept"]


@pytest.mark.parametrize("checkpoint_steps", [1, 3, 1000])
def test_a_job_script_goes_on_from_the_middle_on_another_worker(
    socket, monkeypatch, checkpoint_steps
):
    monkeypatch.setattr(loaded, "CHECKPOINT_STEPS", checkpoint_steps)
    socket.run("sbatch -t 10 -o out --wrap 'for i in 1 2 3; do echo $i; sleep 60; done'")
    while "RUNNING" not in socket.run("squeue --me -h -o %T"):
        socket.act(SkipToJobEvent())
    socket.act(AdvanceTo(socket.position.now + 3 * MINUTE // 2))
    socket.replace_worker()
    assert socket.run("cat out") == "1\n2\n"
    socket.act(AdvanceTo(socket.position.now + HOUR))
    assert socket.run("cat out") == "1\n2\n3\n"
    assert [job.state for job in socket.lab.current_attempt().jobs.all()] == ["COMPLETED"]
    assert [job["state"] for job in Socket(socket.lab).welcome["jobs"]] == ["COMPLETED"]


def test_checkpoints_replace_each_other(socket, monkeypatch):
    monkeypatch.setattr(loaded, "CHECKPOINT_STEPS", 2)
    for _ in range(10):
        socket.run("true")
    assert list(socket.lab.checkpoints.order_by("number").values_list("number", flat=True)) == [
        1,
        11,
    ]


@pytest.mark.parametrize("how", ["close", "unload_idle"])
def test_a_stopping_or_idle_worker_leaves_nothing_to_replay(socket, monkeypatch, how):
    socket.run("true")
    monkeypatch.setattr(worker, "IDLE_CHECKPOINT_SECONDS", 0)
    getattr(socket.worker, how)()
    assert socket.lab.checkpoints.latest("number").number == socket.seen


def test_the_clock_follows_the_socket_only_while_it_runs(socket):
    start = socket.position.now
    socket.request(tick=True, clock=start + MINUTE)
    assert socket.position.now == start
    socket.request(SetSpeed(60))
    socket.request(Line("true"), clock=start + MINUTE)
    assert socket.position.now == start + MINUTE
    update = socket.request(SetSpeed(0), clock=start + 2 * MINUTE)
    assert update["clock"] == {"now": start + 2 * MINUTE, "speed": 0}


def test_an_endless_loop_runs_in_slices_and_can_be_interrupted(socket):
    socket.request(Line("while true; do :; done"))
    assert socket.position.busy
    socket.request(tick=True)
    assert socket.position.busy
    socket.act(Interrupt())
    assert socket.run("echo back") == "back\n"


def test_a_watcher_sees_but_commits_nothing(lab, socket):
    socket.request(SetSpeed(60))
    socket.run("echo seen")
    watcher = Socket(lab, writes=False)
    watcher.request(tick=True, refresh=True, clock=socket.position.now + HOUR)
    assert typed_in(watcher.welcome) == ["echo seen"]
    assert watcher.welcome["standing"]["read_only"]
    assert watcher.seen == socket.seen


def test_open_panels_get_changes_and_everything_again_after_a_lost_report(socket):
    files = frozenset({"files"})
    assert socket.request(panels=files)["panels_fresh"]
    update = socket.request(Line("touch new"), panels=files)
    assert "panels_fresh" not in update
    assert [entry["path"].rpartition("/")[2] for entry in update["panels"][0]["changed"]] == ["new"]
    socket.compose()
    assert socket.request(panels=files)["panels_fresh"]
    assert "panels" not in socket.request(Line("touch other"))


def test_a_fault_in_a_panel_leaves_the_terminal_working(socket, monkeypatch):
    monkeypatch.setattr(turn.Watcher, "changes", lambda self, lab: 1 / 0)
    update = socket.request(Line("echo fine"), panels=frozenset({"map"}))
    assert (update["ack"], events_in(update, "output")[0]["text"]) == (1, "fine\n")


def test_mistakes_carry_the_time_at_which_the_input_arrived(socket):
    arrived = timezone.now() - timedelta(minutes=5)
    request = socket.compose()
    request.inputs = [Pending(1, arrived, Line("no-such-command"))]
    socket.serve(request)
    assert list(MistakeRecord.objects.values_list("kind", "made_at")) == [("not_found", arrived)]


def test_grading_is_told_when_the_input_arrived_and_cannot_stop_the_lab(
    people, student, monkeypatch
):
    socket = Socket(lab_for(student, assign(people[0], "choose-the-size")))
    times = []

    def record(attempt, evidence, done_at, quickly):
        times.append(done_at)
        raise ZeroDivisionError

    monkeypatch.setattr("classroom.grading.grader.save_result", record)
    request = socket.compose(Line("sbatch -t 1 --wrap true"))
    assert "refused" not in socket.serve(request)
    assert times == [request.inputs[0].received_at]


@pytest.fixture
def fragile(monkeypatch):
    """A simulator that applies `boom` and any move of the clock, and then crashes."""
    apply = Simulation.apply

    def crash(self, given, **options):
        events = apply(self, given, **options)
        if isinstance(given, AdvanceTo) or "boom" in getattr(given, "text", ""):
            raise ZeroDivisionError
        return events

    monkeypatch.setattr(Simulation, "apply", crash)


def test_an_input_that_crashes_is_undone_and_reported(socket, fragile, caplog, monkeypatch):
    monkeypatch.setattr(turn, "TURN_SECONDS", inf)
    update = socket.request(Line("touch before"), Line("touch boom"), Line("touch after"))
    assert ([each["seq"] for each in update["refused"]], update["ack"]) == ([2], 3)
    assert caplog.text.count("The simulator crashed") == 1
    assert socket.run("ls before bo?m after 2>/dev/null") == "after  before\n"


def test_a_step_that_crashes_only_in_replay_is_left_out_and_the_student_told(socket, request):
    socket.run("touch boom")
    socket.run("touch after")
    request.getfixturevalue("fragile")
    socket.replace_worker()
    assert "has changed" in events_in(socket.request(refresh=True), "notice")[0]["text"]
    assert socket.run("ls after bo?m 2>/dev/null") == "after\n"


def test_a_crash_in_the_clock_pauses_it(socket, fragile):
    socket.request(SetSpeed(60))
    update = socket.request(tick=True, clock=socket.position.now + MINUTE)
    assert update["clock"]["speed"] == 0
    assert "undone" in events_in(update, "notice")[0]["text"]
    assert socket.run("echo usable") == "usable\n"


def test_an_input_that_never_returns_is_stopped_and_undone(socket, monkeypatch):
    def spin(self, given, apply=Simulation.apply):
        while given == Line("stuck"):
            pass
        return apply(self, given)

    socket.run("true")
    with monkeypatch.context() as patch:
        patch.setattr(worker, "OWN_LIMIT", 0.5)
        patch.setattr(Simulation, "apply", spin)
        assert "undone" in socket.request(Line("stuck"))["refused"][0]["error"]
    assert socket.run("echo usable") == "usable\n"


def test_a_query_that_crashes_is_refused(socket, monkeypatch):
    monkeypatch.setattr(turn.replying, "reply", lambda lab, query: 1 / 0)
    update = socket.request(questions=[Asked(7, GetHistory())])
    assert "fault" in update["replies"][0]["reply"]["error"]


def test_an_input_that_keeps_killing_workers_is_passed_over(socket):
    Lab.objects.update(deaths=deaths.UNTIL_REFUSED)
    socket.replace_worker()
    assert "refused" not in socket.request(refresh=True)
    update = socket.request(Line("touch fatal"))
    assert update["ack"] == update["refused"][0]["seq"] == 1
    assert socket.run("ls fatal 2>/dev/null") == ""
    assert Lab.objects.get().deaths == 0


def test_a_worker_that_dies_leaves_a_count_only_on_the_lab_in_hand(
    people, sandbox, socket, monkeypatch
):
    other, counts, apply = Socket(lab_for(people[2][1], sandbox)), [], Simulation.apply

    def look(self, given):
        counts.append(dict(Lab.objects.values_list("pk", "deaths")))
        return apply(self, given)

    monkeypatch.setattr(Simulation, "apply", look)
    socket.run("true")
    assert counts[0] == {socket.lab.pk: 1, other.lab.pk: 0}
    assert not Lab.objects.exclude(deaths=0).exists()


def test_a_graded_sbatch_takes_few_statements(people, student, monkeypatch):
    socket = Socket(lab_for(student, assign(people[0], "first-batch-job")))
    monkeypatch.setattr(loaded, "STEP_SECONDS", inf)
    monkeypatch.setattr(loaded, "CHECKPOINT_SECONDS", inf)
    for _ in range(2):
        with CaptureQueriesContext(connection) as queries:
            update = socket.request(Line("sbatch -H -t 1 --wrap true"))
        socket.run("true")
    assert "grade" in update
    kinds = [each["sql"].split()[0] for each in queries]
    assert kinds == ["BEGIN", "INSERT", "INSERT", "UPDATE", "COMMIT"]


def test_a_rewind_or_a_what_if_is_left_to_a_helper(socket):
    socket.run("true")
    handed_over, seen = [], socket.seen
    socket.worker._helpers.submit = handed_over.append
    for request in (
        socket.compose(Rewind(seen)),
        socket.compose(questions=[Asked(1, WhatIf(seen, ":"))]),
    ):
        socket.report = None
        socket.worker.serve(msgspec.msgpack.encode(request))
        assert socket.report is None
        handed_over.pop()()
        assert socket.report.id == request.id


def test_a_long_step_is_given_up_and_done_once_by_a_helper(socket):
    socket.run("true")
    handed_over, submit = [], socket.worker._helpers.submit
    socket.worker._helpers.submit = lambda work: (handed_over.append(work), submit(work))
    assert socket.run("echo a >> f; cat f") == "a\n"
    assert not handed_over
    assert socket.run("echo b >> f; : {1..150000}; cat f") == "a\nb\n"
    assert handed_over


def test_a_lab_that_kills_workers_as_it_loads_is_set_aside(socket, monkeypatch):
    Lab.objects.update(deaths=deaths.UNTIL_SET_ASIDE)
    socket.replace_worker()
    assert "cannot be opened" in socket.request(refresh=True)["message"]
    assert socket.worker.statistics["loads"] == 0


def test_a_full_disk_is_explained_and_the_input_goes_in_once_there_is_room(socket, monkeypatch):
    monkeypatch.setattr(faults, "_noted_at", {})
    socket.run("echo 1 > file")
    request = socket.compose(Line(f"echo 2 >> file # {' '.join(map(str, range(15_000)))}"))
    with connection.cursor() as cursor:
        cursor.execute("VACUUM")
        cursor.execute("PRAGMA max_page_count = 1")
        for _ in range(5):
            assert "disk is full" in socket.serve(request)["message"]
        cursor.execute("PRAGMA max_page_count = 1000000")
    assert faults.recent_faults() == [faults.DISK_FULL]
    assert socket.serve(request)["ack"] == 2
    assert socket.run("cat file") == "1\n2\n"


def test_a_commit_whose_answer_is_lost_is_not_made_twice(socket, monkeypatch):
    save = journal.append

    def save_and_hang_up(step, **options):
        save(step, **options)
        raise OperationalError("server closed the connection unexpectedly")

    request = socket.compose(Line("echo x >> file"))
    with monkeypatch.context() as patch:
        patch.setattr(journal, "append", save_and_hang_up)
        assert socket.serve(request)["type"] == "trouble"
    socket.serve(request)
    assert socket.run("cat file") == "x\n"


def test_a_line_is_in_the_answer_to_a_question_of_the_same_turn(socket, monkeypatch):
    monkeypatch.setattr(turn, "TURN_SECONDS", 60)
    socket.run("true")
    update = socket.request(Line("echo last"), questions=[Asked(1, ListCommands())])
    assert "echo last" in str(update["replies"][0]["reply"])


def test_dropped_labs_are_freed_once_they_are_large_together(socket, monkeypatch):
    monkeypatch.setattr(garbage, "MOST_BYTES", garbage.LAB_BYTES * 5 // 2)
    dropped, freed = [], []
    gc.disable()
    try:
        for _ in range(3):
            socket.run("true")
            dropped.append(weakref.ref(socket.worker._labs.pop(socket.lab.pk).simulation))
            socket.worker._unload_at = 0
            socket.worker.unload_idle()
            freed.append(sum(each() is None for each in dropped))
    finally:
        gc.enable()
    assert freed == [0, 0, 3]
