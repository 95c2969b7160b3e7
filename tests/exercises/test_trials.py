import re

import pytest
from msgspec import msgpack

from simcore.datafiles import FileError
from simcore.errors import InputError
from simcore.exercises import (
    Evidence,
    TooSlowError,
    Variant,
    clean_room,
    collect_evidence,
    grade,
    load_exercise,
    open_lab,
    with_slow_work,
)
from simcore.lab.driving import finish, printed, type_lines
from simcore.lab.inputs import SaveFile
from simcore.sandbox import Sandbox

DEFINITION = """
title: Add them up
cluster: campus
trials:
  tried:
    sources: [sum.c]
    build: module load gcc && gcc -O1 sum.c -o sum
    program: sum
    try: {count: "[2, 3]"}
    run: head -n {{ count }} numbers | ./sum
    reference:
      run: head -n {{ count }} numbers | awk '{s += $1} END {print "sum", s}'
checks:
  - name: right
    title: It adds
    require: [{that: tried.right, otherwise: "{{ tried.problem }}"}]
"""
VARIANT = Variant(1, {})
ADDS = 'double x, s = 0; while (scanf("%lf", &x) == 1) s += x; printf("sum  %.4f\\n\\n", s);'


def program(body):
    return f"#include <stdio.h>\n#include <stdlib.h>\nint main(void) {{\n{body}\n}}\n".encode()


def exercise_files(*changes):
    definition = DEFINITION
    for old, new in changes:
        assert old in definition
        definition = definition.replace(old, new)
    return {
        "exercise.yaml": definition.encode(),
        "lesson.md": b"Add them up.",
        "solution.sh": b"cat > sum.c <<'END'\n" + program(ADDS) + b"END\n",
        "files/sum.c": program(""),
        "hidden/numbers": b"4711.5\n2\n3\n",
    }


def evidence_for(exercise, source, typed="", user="student"):
    lab, _ = open_lab(exercise, VARIANT, user)
    if source is not None:
        finish(lab, SaveFile("sum.c", source))
    type_lines(lab, typed)
    return collect_evidence(exercise, VARIANT, lab)


def verdict(source, typed="", *changes):
    exercise = load_exercise(exercise_files(*changes))
    [check] = grade(exercise, VARIANT, evidence_for(exercise, source, typed), strict=True).checks
    return "passed" if check.passed else check.message


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (ADDS, "passed"),
        (
            "return x;",
            "It does not build: sum.c:4:8: error: 'x' undeclared (first use in this function)",
        ),
        ('puts("sum 4713.5");', "In case 2, line 1 of the output is wrong."),
        ('puts("sum 4713.6");', "In case 1, line 1 of the output is wrong."),
        (ADDS + 'puts("more");', "In case 1, the output is wrong: it should have 1 line."),
        (ADDS + "return 3;", "In case 1, the run ended with status 3."),
        ("abort();", "In case 1, your program crashed at sum.c:4: it called abort."),
        ("int sleep(int); sleep(100);", "In case 1, your program ran too long and was stopped."),
    ],
)
def test_the_student_is_told_what_went_wrong(body, message):
    assert verdict(program(body)) == message


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("", "You have not changed sum.c yet."),
        ("rm sum.c", "Cannot read ~/sum.c: No such file or directory."),
        ("rm sum.c; mkdir sum.c", "Cannot read ~/sum.c: Is a directory."),
        ("printf '\\0asm' > sum.c", "~/sum.c is not source code in UTF-8."),
        (
            "truncate -s 1G sum.c",
            "With ~/sum.c, your source is over the limit of 100 files and 256",
        ),
    ],
)
def test_without_source_nothing_is_run(typed, message):
    exercise = load_exercise(exercise_files())
    [check] = grade(exercise, VARIANT, evidence_for(exercise, None, typed), quickly=True).checks
    assert check.message.startswith(message)


def test_the_hidden_input_is_not_in_the_lab_nor_in_any_message():
    lab, _ = open_lab(load_exercise(exercise_files()), VARIANT, "student")
    assert printed(type_lines(lab, "ls")).split() == ["sum.c"]
    assert "numbers: No such file" in verdict(b'#include "numbers"\n')
    echoes = 'char s[9]; scanf("%8s", s); puts(s); fputs(s, stderr); return 1;'
    assert verdict(program(echoes)) == "In case 1, the run ended with status 1."


def test_nothing_in_the_lab_but_the_source_counts():
    script = "printf '#!/bin/sh\\necho sum 4713.5' > sum; chmod +x sum"
    typed = f"{script}; echo 'gcc() {{ true; }}' | tee .bashrc .bash_profile"
    assert verdict(program('puts("sum 4713.6");'), typed).startswith("In case 1, line 1")


def test_a_program_may_not_leave_the_work_to_a_script():
    calls = r"""return system("awk '{s += $1} END {print \"sum\", s}'");"""
    assert "started another command" in verdict(program(calls))


def test_a_makefile_may_not_make_a_script():
    changes = ("[sum.c]", "[sum.c, Makefile]"), ("gcc -O1 sum.c -o sum", "make")
    typed = "echo 'sum: ; echo echo sum > sum; chmod +x sum' > Makefile"
    assert verdict(None, typed, *changes) == "It does not build: sum is not a compiled program."


def test_stored_evidence_is_graded_again_without_a_run_unless_the_trial_changed():
    exercise = load_exercise(exercise_files())
    evidence = evidence_for(exercise, program('puts("sum 4713.5");'))
    with pytest.raises(TooSlowError):
        grade(exercise, VARIANT, evidence, quickly=True)
    packed = msgpack.encode(with_slow_work(exercise, VARIANT, evidence))
    stored = msgpack.decode(packed, type=Evidence)

    lenient = load_exercise(exercise_files(("that: tried.right", "that: tried.built")))
    assert grade(lenient, VARIANT, stored, quickly=True).points == 1
    shorter = load_exercise(exercise_files(("[2, 3]", "[2]")))
    with pytest.raises(TooSlowError):
        grade(shorter, VARIANT, stored, quickly=True)
    assert grade(shorter, VARIANT, stored).points == 1
    with pytest.raises(InputError, match=r"other\.c was not kept"):
        grade(load_exercise(exercise_files(("[sum.c]", "[other.c]"))), VARIANT, stored)


def test_the_same_code_has_the_same_outcome_for_anyone_and_is_run_once():
    exercise = load_exercise(exercise_files())

    def outcome(user, typed):
        evidence = evidence_for(exercise, program(ADDS), typed, user)
        return with_slow_work(exercise, VARIANT, evidence).trials

    first, runs = outcome("ada", ""), clean_room._run.cache_info().misses
    assert outcome("bo", "sleep 7; sbatch --wrap 'sleep 1h'") == first
    assert clean_room._run.cache_info().misses == runs
    clean_room._run.cache_clear()
    assert outcome("cy", "") == first


def test_a_script_is_tried_without_a_build():
    changes = (
        ("    build: module load gcc && gcc -O1 sum.c -o sum\n    program: sum\n", ""),
        ("| ./sum", "| python3 sum.c"),
    )
    source = b"import sys; print('sum', sum(map(float, sys.stdin)))"
    assert verdict(source, "", *changes) == "passed"
    assert "started another" in verdict(b"import os; os.system('echo sum 4713.5')", "", *changes)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", ""),
        ('__attribute__((no_sanitize("thread")))', ""),
        ("__attribute__((disable_sanitizer_instrumentation))", ""),
        ("", "fflush(stdout); _Exit(0);"),
    ],
)
def test_a_race_fails_even_when_the_output_is_right(before, after):
    changes = ("gcc -O1", "gcc -O1 -fopenmp"), ("tried.right", "tried.race_free")
    changes += (("{{ tried.problem }}", "{{ tried.right }} {{ tried.race }}"),)
    racing = f"volatile int last; {before} void note(void) {{ last = 1; }}\n".encode()
    racing += program(f"#pragma omp parallel num_threads(2)\nnote();\n{ADDS}{after}")
    assert verdict(racing, "", *changes) == "True sum.c:1"


def test_checks_see_what_a_parallel_run_used_and_whether_it_deadlocked():
    changes = (
        ("    build: module load gcc && gcc -O1 sum.c -o sum\n    program: sum\n", ""),
        ("head -n {{ count }} numbers | ./sum", "srun -N 2 -n 3 python3 sum.c"),
    )
    start = b"from mpi4py import MPI; c = MPI.COMM_WORLD\n"
    ring = b"c.Sendrecv(bytes(10), (c.rank + 1) % 3, recvbuf=bytearray(10)); c.Barrier()"
    used = (
        "{{ [[u.nodes, u.ranks, u.messages, u.bytes, u.collectives] for u in tried.cases.used] }}"
    )
    shown = verdict(start + ring, "", *changes, ("{{ tried.problem }}", used))
    assert re.findall(r"\w+", shown) == ["2", "3", "3", "30", "barrier"]
    assert verdict(start + b"c.recv()", "", *changes) == "In case 1, your program deadlocked."


def test_an_exercise_sets_the_network():
    files = exercise_files(("cluster: campus", "cluster: campus\nnetwork: {latency_ns: 500000000}"))
    lab, _ = open_lab(load_exercise(files), VARIANT, "student")
    timed = "t = MPI.Wtime(); MPI.COMM_WORLD.Barrier(); print(round(MPI.Wtime() - t, 1))"
    typed = f"srun -Q -N 2 python3 -c 'from mpi4py import MPI; {timed}'"
    assert printed(type_lines(lab, typed)).split() == ["0.5", "0.5"]


def test_a_lost_sandbox_does_not_cost_the_mark(monkeypatch):
    lost, take_turn = [None], Sandbox.take_turn
    monkeypatch.setattr(Sandbox, "take_turn", lambda *a: lost.pop() if lost else take_turn(*a))
    assert verdict(program(ADDS + "// again")) == "passed"
    assert not lost


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("    program: sum\n", "", "give both `build` and the `program`"),
        ("[sum.c]", "[../sum.c]", "must be a path from the home folder"),
        ("gcc -O1", "gcc -O{{ count }}", "uses count"),
        ("try: {count", 'try: {right: "[1]", count', "the name right is taken"),
        ("numbers | awk", "nothing | awk", "the reference fails"),
    ],
)
def test_an_authors_mistake_is_named(old, new, cause):
    with pytest.raises(FileError, match=cause):
        verdict(program(ADDS), "", (old, new))
