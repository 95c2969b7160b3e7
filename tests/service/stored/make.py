"""Store this release's class, with labs suspended in mid-script, for later releases to open.

    python -m tests.service.stored.make

Run it for each release that changes what is stored. Never change a released file.
"""

from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.stack import Stack, evaluate

WORK = r"""
from classroom.labs.driving import submit
from simcore.exercises import attempt_script
from simcore.lab.inputs import Line, SaveFile, SkipUntilDone

SCRIPT = b'''#!/bin/bash
#SBATCH --time=30 --output=rounds.out
say() { echo "round $1"; }
seq 5 | while read -r number; do
    say "$number"
    srun sleep 60 < /dev/null
done
'''

def work():
    course, _, students = make_course(3)
    sandbox, graded = assign(course), assign(course, "choose-the-size")
    submit(
        lab_for(students[0], sandbox),
        SaveFile("rounds.sh", SCRIPT),
        Line("sbatch rounds.sh"),
        Line("until grep -qs 'round 2' rounds.out; do sleep 20; done"),
        SkipUntilDone(),
        Line("cat rounds.out"),
    )
    greeting = 'for word in hello; do read -r name; echo "$word $name"; done'
    submit(lab_for(students[1], sandbox), Line(greeting))
    lab = lab_for(students[2], graded)
    attempt = lab.current_attempt()
    submit(lab, *map(Line, attempt_script(attempt.version.load(), attempt.variant).splitlines()))
"""

with TemporaryDirectory() as folder:
    stack = Stack("embedded", folder, environment={"BATCHLAB_VARIANT_POOL": "0"})
    stack.run("batchlab", "serve", "--only", "prepare")
    evaluate(stack.manage, "work()", WORK)
    stack.manage("backup", str(Path(__file__).resolve().with_name(f"{version('batchlab')}.backup")))
