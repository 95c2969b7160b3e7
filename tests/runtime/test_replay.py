"""A launch is a pure function of the lab's answers, however often it has to run again."""

import random

import pytest
from msgspec import msgpack

from simcore.lab.calls import run_call
from simcore.lab.driving import carry_on, printed
from simcore.lab.inputs import Line, Results, Resume, SkipUntilDone
from simcore.programs.guests import task
from simcore.sandbox import Sandbox, shared_sandbox
from simcore.sandbox.launches import Answer, Question, Turn
from simcore.sandbox.wasm import host, laps, wasi_files
from simcore.sandbox.wasm.cpython import interpreter
from tests.runtime.conftest import run

WORDS = ["work 2", "work 30", "sleep 2", "say a", "time 0", "mkdir d", "exists d", "hold 3"]
SHAPES = [
    "{} | {} count 0",
    "{} & {}; wait",
    "(sleep 1; echo x) | {} line 0 time 0; {} count 0 < probe",
    "srun -Q -N1 -n2 {} | {} line 0 count 0",
    "./probe catch 10 work 9 time 0 sleep 5 time 0 & sleep 1; kill -USR1 $!; {}; {}; wait",
]


def future(lab, line, *, sandbox=None, restoring=False):
    """Everything that happens, and when."""
    events = []
    for given in Line(line), SkipUntilDone():
        while given:
            events += lab.apply(given)
            lab = lab.copy() if restoring else lab
            given = Resume() if lab.busy else None
            if lab.waits:
                given = run_call(lab.call(), lab.blobs.get, sandbox)
    runs = [(each.start, each.end, each.cpu_time) for each in lab.world.programs.runs()]
    return printed(events), lab.now, runs


class Forgetful(Sandbox):
    """It has no launch alive, as if its child were lost after every turn."""

    def take_turn(self, turn, answer):
        turn.state += "?"
        return shared_sandbox().take_turn(turn, answer)


@pytest.mark.parametrize("seed", range(10))
def test_a_lab_has_the_same_future_if_it_is_restored_or_its_child_is_lost(new_lab, seed):
    chance = random.Random(seed)
    programs = [" ".join(["./probe", *chance.choices(WORDS, k=4)]) for _ in range(2)]
    line, scale = SHAPES[seed % len(SHAPES)].format(*programs), chance.choice([1, 500])
    expected = future(new_lab(time_scale=scale), line)
    assert len(expected[2]) >= 2
    assert future(new_lab(time_scale=scale), line, restoring=True) == expected
    assert future(new_lab(time_scale=scale), line, sandbox=Forgetful()) == expected


class Patched(Sandbox):
    """It takes turns in this process, where a test can change how they go."""

    def take_turn(self, turn, answer):
        def sent(message, kind):
            return msgpack.decode(msgpack.encode(message), type=kind)

        return host.take_turn(
            sent(turn, Turn), lambda asked: sent(answer(sent(asked, Question)), Answer)
        )


@pytest.mark.parametrize("factor", [0.05, 20])
def test_a_program_goes_on_after_an_upgrade_that_ends_laps_elsewhere(lab, monkeypatch, factor):
    run(lab, "./probe work 300 say a mkdir d work 300 exists d line 0 exists d time 0")
    expected = run(lab.copy(), "b").split()
    monkeypatch.setattr(laps, "LAP_COST", int(laps.LAP_COST * factor))
    said = future(lab, "b", sandbox=Patched())[0].split()
    assert said[:-1] == expected[:-1] != []
    assert float(said[-1]) == pytest.approx(float(expected[-1]), rel=0.1)


def test_a_program_that_asks_something_else_after_an_upgrade_is_stopped(lab, monkeypatch):
    run(lab, "./probe mkdir d line 0")
    monkeypatch.setattr(wasi_files, "_lab_path", lambda *_: "/tmp/elsewhere")
    assert "must be started again" in future(lab, "b", sandbox=Patched())[0]


def test_the_copies_that_forks_start_from_are_bounded(lab, monkeypatch):
    script = """import multiprocessing as mp, sys, time
for n in range(4):
    changed = bytes([n + 1]) * 6_000_000
    (worker := mp.Process(target=time.sleep, args=(1,))).start()
    worker.join(None if sys.argv[1:] else 0)
print("done")"""
    lab.files.write("s.py", script.encode())
    monkeypatch.setattr(interpreter, "MOST_COPIED_BYTES", 150 << 20)
    assert future(lab, "python3 s.py in turn", sandbox=Patched())[0] == "done\n"
    assert "GB of copied memory in all" in future(lab, "python3 s.py", sandbox=Patched())[0]


def test_a_pipe_between_two_programs_carries_each_byte_once(lab):
    assert run(lab, "./probe say a sleep 1 say bc | ./probe count 0") == "5 bytes\n"


def test_a_program_gets_the_true_answer_when_another_process_gets_in_first(lab):
    said = run(lab, "./probe say a work 20 mkdir d say b & sleep 0.002; mkdir d; wait")
    assert [line for line in said.splitlines() if line[0] != "["] == ["a", "File exists", "b"]


def test_a_file_is_looked_up_as_it_is_by_then(lab):
    said = run(lab, "(sleep 3; touch f) | ./probe exists f sleep 5 exists f time 0").split()
    assert (said[:2], float(said[2])) == (["no", "yes"], pytest.approx(5, abs=0.001))


def test_a_call_whose_child_dies_is_made_once_more(lab):
    class Dying(Sandbox):
        def take_turn(self, turn, answer):
            return None

    for deaths, expected in (1, "a"), (2, "more real time or memory"):
        events = lab.apply(Line("./probe say a"))
        for _ in range(deaths):
            events += lab.apply(run_call(lab.call(), lab.blobs.get, Dying()))
        while more := carry_on(lab):
            events += lab.apply(more)
        assert expected in printed(events).strip()
        assert ("stopped" in printed(events)) == (deaths == 2)


def test_a_record_is_bounded_whatever_is_read(lab, monkeypatch):
    monkeypatch.setattr(task, "MOST_BYTES", 1 << 20)
    assert "read or write only so much" in run(lab, "./probe count 0 < /dev/zero")


def test_what_is_read_from_a_file_is_neither_journalled_nor_stored_again(lab):
    lab.files.write("big", random.Random(0).randbytes(8 << 20))
    lab.snapshot()
    lab.blobs.take_unsaved()
    events, journalled = lab.apply(Line("./probe count 0 sleep 5 exists big < big")), 0
    while given := carry_on(lab) or (lab.prompt.mode == "busy" and SkipUntilDone()):
        journalled += sum(map(len, given.answers.values())) if isinstance(given, Results) else 0
        events += lab.apply(given)
        lab.snapshot()
        shared_sandbox().close() if lab.now > lab.started_at + 4000 else None
    assert printed(events).split() == [str(8 << 20), "bytes", "yes"]
    assert journalled < 50_000
    assert lab.blobs.unsaved_size < 200_000
