import pytest

from simcore.exercises import collect_evidence, draw_variant, load_exercise, open_lab
from simcore.lab.driving import finish
from simcore.lab.inputs import Line

DEFINITION = b"""title: Commands
cluster: classic
vary: {word: {one_of: [hello]}}
commands:
  tried: touch made; bash mine.sh {{ word }}
"""


def tried_after(*lines):
    exercise = load_exercise({"exercise.yaml": DEFINITION, "lesson.md": b"Text"})
    variant = draw_variant(exercise, 0)
    lab, _ = open_lab(exercise, variant, "student")
    for line in lines:
        finish(lab, Line(line))
    tried = collect_evidence(exercise, variant, lab).records["tried"]
    assert lab.files.find("made") is None
    return tried


@pytest.mark.parametrize(
    "doing",
    [
        "true",
        "seq 99 | less",
        "sleep 9 | cat\necho typed ahead",
        "cat",
        "(sleep 1; echo late) &",
        "echo 'bash() { echo forged; }' >> .bashrc; cd /",
    ],
)
def test_commands_see_the_files_whatever_the_student_is_doing(doing):
    tried = tried_after("echo 'sleep 2; echo $1; cat; echo no >&2; exit 3' > mine.sh", doing)
    assert tried == {"status": 3, "output": "hello", "lines": ["hello"]}


def test_an_endless_script_is_stopped():
    assert tried_after("echo 'while :; do :; done' > mine.sh")["status"] is None
