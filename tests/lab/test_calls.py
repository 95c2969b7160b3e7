"""Work outside the lab: it is asked for, done on a copy, and comes back as an input."""

from simcore.lab.calls import run_call
from simcore.lab.driving import carry_on, finish, printed, skip_until_jobs_end, type_lines
from simcore.lab.inputs import AdvanceTo, Interrupt, Line, SaveFile
from simcore.sandbox import Sandbox
from simcore.units import HOUR

PLENTY = 10**6


def start(lab, line):
    lab.apply(Line(line), PLENTY)
    assert lab.waits
    return lab.call()


def test_a_replay_starts_no_child_and_has_the_same_effects(lab, monkeypatch):
    script = b"import random\nopen('log', 'w').write(input() + str(random.random()))\n"
    finish(lab, SaveFile("s.py", script))
    twin, journal = lab.copy(), [Line("echo x | python3 s.py; cat log")]
    events = lab.apply(journal[0])
    while more := carry_on(lab):
        journal.append(more)
        events += lab.apply(more)
    monkeypatch.setattr(Sandbox, "ask", None)
    monkeypatch.setattr(Sandbox, "take_turn", None)
    assert [event for each in journal for event in twin.apply(each)] == events
    assert printed(events).startswith("x0.")


def test_the_work_changes_nothing_until_its_results_are_applied(lab):
    call = start(lab, """python3 -c 'open("made", "w").write("x")'""")
    before = lab.snapshot()
    results = run_call(call, lab.blobs.get)
    assert lab.snapshot() == before
    finish(lab, results)
    assert printed(type_lines(lab, "cat made")) == "x"


def test_the_clock_stands_while_a_lab_waits_and_then_catches_up(lab):
    call, began = start(lab, "python3 -c 'print(1)'"), lab.now
    lab.apply(AdvanceTo(began + HOUR), PLENTY)
    assert (lab.now, lab.busy) == (began, False)
    assert printed(finish(lab, run_call(call, lab.blobs.get))) == "1\n"
    assert lab.now == began + HOUR


def test_ctrl_c_does_not_wait_and_late_results_are_dropped(lab):
    call = start(lab, "python3 -c 'print(1)'")
    lab.apply(Interrupt(), PLENTY)
    assert (lab.prompt.mode, lab.waits) == ("command", False)
    second = start(lab, "python3 -c 'print(2)'")
    assert printed(lab.apply(run_call(call, lab.blobs.get), PLENTY)) == ""
    assert printed(finish(lab, run_call(second, lab.blobs.get))) == "2\n"


def test_what_is_typed_during_a_call_is_not_lost(lab):
    call = start(lab, "python3 -c 'print(input() * 2)'")
    results = run_call(call, lab.blobs.get)
    lab.apply(Line("ab"), PLENTY)
    assert printed(finish(lab, results)) == "abab\n"


def test_a_call_that_fails_ends_its_command_with_a_message(lab):
    call = start(lab, "python3 -c 'print(1)'")
    assert "its sandbox failed" in printed(finish(lab, call.failed()))
    assert printed(type_lines(lab, "python3 -c 'print(2)'")) == "2\n"


def test_the_tasks_of_an_array_see_each_others_writes(lab):
    finish(lab, SaveFile("add.py", b"n = int(open('n').read())\nopen('n', 'w').write(str(n + 1))"))
    type_lines(lab, "echo 0 > n; sbatch -a 1-12 -t 5 --wrap 'python3 add.py'")
    skip_until_jobs_end(lab)
    assert printed(type_lines(lab, "cat n")) == "12"


def test_a_script_that_writes_to_a_closed_pipe_gets_an_exception(lab):
    line = "python3 -c 'import time; time.sleep(1); print(1)' | true; echo ${PIPESTATUS[0]}"
    assert printed(type_lines(lab, line)).endswith("BrokenPipeError: [Errno 32] Broken pipe\n120\n")
