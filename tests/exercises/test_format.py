import json
import re

import pytest
from msgspec import msgpack

from simcore.datafiles import FileError
from simcore.exercises import (
    Evidence,
    attempt_script,
    builtin_exercises,
    collect_evidence,
    draw_variant,
    grade,
    lesson_html,
    load_exercise,
    open_lab,
    prove_exercise,
    starter_exercise,
    with_slow_work,
)
from simcore.lab.driving import finish, printed, skip_until_jobs_end, type_lines
from simcore.lab.inputs import Inject
from simcore.workloads.injections import Reserve


def edited(name, old, new, files=None):
    files = dict(files or starter_exercise())
    assert old.encode() in files[name]
    files[name] = files[name].replace(old.encode(), new.encode())
    return files


def line_of(name, text):
    return starter_exercise()[name].decode().partition(text)[0].count("\n") + 1


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("exercise.yaml", "cluster: classic", "cluster: clasic", "no built-in cluster"),
        ("exercise.yaml", "cluster: classic", "clustre: classic", "Unknown key `clustre`"),
        ("exercise.yaml", "points: 2", "points: many", "Expected a number"),
        ("exercise.yaml", "between: [2, 8]", "between: [8, 2]", "no number between 8 and 2"),
        ("exercise.yaml", "done.nodes == nodes", "done.nodes == nodez", "uses nodez"),
        ("exercise.yaml", "done.nodes == nodes", "done.nodes = nodes", "cannot read"),
        ("exercise.yaml", "done.nodes == nodes", "done.nodez == 1", "no field nodez"),
        ("exercise.yaml", "limit: 2h", "limit: 2:00", "could be hours or minutes"),
        ("exercise.yaml", "myprogram: {}", "myprog: {}", "no built-in program"),
        ("lesson.md", "{{ nodes }}", "{{ best.nodes }}", "uses best"),
        ("lesson.md", "On *n*", "![](/etc/passwd.png)", "no picture"),
        ("solution.sh", "ceil(", "open(", "no function open"),
    ],
)
def test_a_mistake_gets_its_file_line_and_cause(name, old, new, cause):
    with pytest.raises(FileError) as caught:
        draw_variant(load_exercise(edited(name, old, new)), 0)
    problem = caught.value.problems[0]
    assert (problem.file, problem.line) == (name, line_of(name, old))
    assert cause in problem.cause


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("solution.sh", "/ minute", "/ hour", "solution.sh: misses the check finished"),
        ("wrong/too-little-time.sh", "batch.slurm", "-t 1-0 batch.slurm", "passes every check"),
        ("exercise.yaml", "nodes: 28", "nodes: 28, partition: nonesuch", "invalid partition"),
    ],
)
def test_an_exercise_that_does_not_hold_is_not_given_out(name, old, new, cause):
    with pytest.raises(FileError, match=cause):
        draw_variant(load_exercise(edited(name, old, new)), 0)


def test_an_exercise_saved_on_windows_is_the_same_exercise():
    clean = starter_exercise()
    saved = {name: b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n") for name, text in clean.items()}
    assert draw_variant(load_exercise(saved), 4) == draw_variant(load_exercise(clean), 4)


def test_markup_in_a_lesson_stays_text():
    files = edited("lesson.md", "On *n*", "<script>x</script> [a](javascript:x)")
    exercise = load_exercise(files)
    html = lesson_html(exercise, draw_variant(exercise, 0))
    assert "&lt;script&gt;" in html
    assert "href" not in html


def test_stored_evidence_can_be_regraded_under_a_later_version():
    exercise = load_exercise(starter_exercise())
    variant = draw_variant(exercise, 0)
    lab, _ = open_lab(exercise, variant, "student")
    type_lines(lab, attempt_script(exercise, variant))
    skip_until_jobs_end(lab)
    stored = msgpack.encode(collect_evidence(exercise, variant, lab))
    later = edited("exercise.yaml", "vary:\n", "vary:\n  widest: 32\n")
    later = edited("exercise.yaml", "points: 2", "points: 5", later)
    later = edited("exercise.yaml", "== nodes", "<= widest", later)
    assert grade(load_exercise(later), variant, msgpack.decode(stored, type=Evidence)).points == 5


def test_tries_run_out_and_do_not_come_back_for_the_same_numbers():
    exercise = load_exercise(builtin_exercises()["meet-the-cluster"])
    variant = draw_variant(exercise, 0)
    lab, _ = open_lab(exercise, variant, "student")
    output = printed(type_lines(lab, "answer idle lots; answer idle 50; answer idle 50.0"))
    assert output.splitlines() == [
        "answer: 'lots' is not a plain number such as 12 or 3.5",
        "idle: recorded 50; 1 try left.",
        "idle: that is already your answer.",
    ]
    again, _ = open_lab(exercise, variant, "student", lab)
    assert "no tries left" in printed(type_lines(again, "answer idle 51; answer idle 52"))


def test_new_numbers_bring_new_tries_and_no_old_answer():
    exercise = load_exercise(builtin_exercises()["queue-and-turnaround"])
    lab, _ = open_lab(exercise, draw_variant(exercise, 0), "student")
    type_lines(lab, "answer first 3h")
    variant = draw_variant(exercise, 1)
    again, _ = open_lab(exercise, variant, "student", lab)
    question = grade(exercise, variant, collect_evidence(exercise, variant, again)).questions[0]
    assert (question.given, question.tries_left) == (None, 3)
    assert {"rewind", "what_if"} <= again.hidden


def test_evidence_keeps_the_best_result_under_an_injection():
    exercise = load_exercise(builtin_exercises()["choose-the-size"])
    variant = draw_variant(exercise, 0)
    lab, _ = open_lab(exercise, variant, "student")
    finish(lab, Inject(1, Reserve(starts_in_minutes=600, minutes=600)))
    type_lines(lab, attempt_script(exercise, variant))
    skip_until_jobs_end(lab)
    [best] = with_slow_work(
        exercise, variant, collect_evidence(exercise, variant, lab)
    ).bests.values()
    assert best["value"] > variant.best["value"]


def declaring(text):
    definition = f"""title: Text
vary: {{code: 77, nodes: 5}}
programs:
  tell:
    declared: {{name: tell, seconds: 90, operands: [{{name: word}}], end_text: {json.dumps(text)}}}
"""
    return load_exercise({"exercise.yaml": definition.encode(), "lesson.md": b""})


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("{{ word }} {{ code }} {{ len(word):.1f }}", "hi 77 2.0"),
        ('{"a": {"word": "{{ word }}"}}', '{"a": {"word": "hi"}}'),
        ('{"a": {"b": 1}}', '{"a": {"b": 1}}'),
        # As 0.1.0 and 0.2.0 had them written.
        ("{word} {{ code }} {len(word):.1f}", "hi 77 2.0"),
        ("{nodes} of {{ nodes }}", "1 of 5"),
        ('{{"word": "{word}"}}', '{"word": "hi"}'),
    ],
)
def test_a_programs_text_takes_the_variants_values_and_the_runs(text, shown):
    exercise = declaring(text)
    lab, _ = open_lab(exercise, draw_variant(exercise, 0), "student")
    assert printed(type_lines(lab, "./tell hi")) == f"{shown}\n"


def test_an_unknown_name_in_a_programs_text_is_found_on_reading():
    with pytest.raises(FileError, match=r"exercise.yaml:4: .*uses wrod"):
        declaring("{{ wrod }}")


def test_a_proof_names_every_value_for_which_the_solution_fails():
    files = edited("solution.sh", "{{ nodes }}", "{{ 1 if nodes == 5 else nodes }}")
    with pytest.raises(FileError, match=r"solution.sh: misses .*\(with nodes = 5\)"):
        prove_exercise(load_exercise(files))
    exercise = load_exercise(edited("solution.sh", "{{ nodes }}", "8"))
    with pytest.raises(FileError) as caught:
        prove_exercise(exercise, 7)
    summary = caught.value.problems[-1].cause
    assert summary.startswith("6 of 7 variants fail")
    assert set(re.findall(r"nodes = (\d)", summary)) == set("234567")
    assert {draw_variant(exercise, seed).values["nodes"] for seed in range(5)} == {8}


@pytest.mark.parametrize(
    ("name", "script", "cause"),
    [
        ("right/other.sh", "true", "right/other.sh: misses the check finished"),
        ("setup.sh", "mkdri data\ntrue", "setup.sh: has an error: .*line 1: mkdri"),
        ("setup.sh", "true\nfalse\ntrue", "setup.sh: has an error: 'line 2: status 1'"),
        ("setup.sh", "cat missing | sort > sorted", "cat: missing: No such file"),
        ("setup.sh", "true\nmkdri data", "setup.sh failed: .*mkdri"),
    ],
)
def test_a_proof_covers_every_script(name, script, cause):
    with pytest.raises(FileError, match=cause):
        prove_exercise(load_exercise({**starter_exercise(), name: script.encode()}), 1)


def test_a_setup_script_may_test_for_things():
    script = b"#!/bin/bash\n[ -d data ] || mkdir data\nif grep -q x /etc/hostname; then :; fi\n"
    assert prove_exercise(load_exercise({**starter_exercise(), "setup.sh": script}), 1) == 1


def limited_to(max_wall):
    definition = f"title: Q\nqos:\n  - {{name: normal, limits: {{max_wall: {max_wall}}}}}\n"
    return load_exercise({"exercise.yaml": definition.encode(), "lesson.md": b""})


@pytest.mark.parametrize("written", ["12h", "43200", '"43200"', "12:00:00", '"{{ 12 * hour }}"'])
def test_a_limit_on_time_is_written_like_any_length_of_time(written):
    exercise = limited_to(written)
    lab, _ = open_lab(exercise, draw_variant(exercise, 0), "student")
    assert printed(type_lines(lab, "sacctmgr -nP show qos format=maxwall")) == "12:00:00\n"


@pytest.mark.parametrize("written", ["soon", "-5", "12:00"])
def test_a_bad_limit_on_time_gets_its_line(written):
    with pytest.raises(FileError, match=r"exercise.yaml:3: max_wall"):
        limited_to(written)


def test_an_answer_that_is_too_long_costs_no_try():
    definition = b"title: Q\nquestions: {why: {prompt: Why, type: text}}\n"
    exercise = load_exercise({"exercise.yaml": definition, "lesson.md": b""})
    lab, _ = open_lab(exercise, draw_variant(exercise, 0), "student")
    output = printed(type_lines(lab, f"answer why {'x' * 300}; answer why {'y' * 200}"))
    assert output.splitlines() == [
        "answer: why: an answer can have at most 200 characters.",
        f"why: recorded {'y' * 200}; 2 tries left.",
    ]
