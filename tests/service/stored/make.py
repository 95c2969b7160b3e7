"""Store a release's class, with labs stopped in every kind of task, for later releases to open.

    python -m tests.service.stored.make RELEASED_CHECKOUT NAME

It writes NAME.backup, and NAME.tar.xz: the data folder as a crash leaves it, with journals that
go past their last checkpoint. Run it for each release that changes what is stored. Never change
a released file.
"""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.stack import Stack, evaluate

HERE = Path(__file__).resolve().parent
SCENES = (HERE.parents[1] / "lab/stored/scenes.py").read_text()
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
    stop_in_every_scene()

def stop_in_every_scene():
    from classroom.labs.loaded import LoadedLab
    from simcore.lab import inputs

    checkpoint = LoadedLab.checkpoint
    LoadedLab.checkpoint = lambda lab, kept=False: kept and checkpoint(lab, kept=True)
    files = {f"files/{name}": content for name, content in FILES.items()}
    files["exercise.yaml"] = b"{title: Scenes, cluster: classic, operator: true, "
    files["exercise.yaml"] += b"programs: {myprogram: {}}}"
    files["lesson.md"] = b"Every kind of task."
    version = ExerciseVersion.objects.store("scenes", files)
    course, _, students = make_course(len(SCENES))
    assignment = course.assignments.create(version=version, title="Scenes", kind="sandbox")
    for student, (name, scene) in zip(students, SCENES.items()):
        Membership.objects.filter(pk=student.pk).update(name=name)
        submit(lab_for(student, assignment), *(as_input(inputs, each) for each in scene.before))
"""

checkout, name = sys.argv[1:]
with TemporaryDirectory() as folder:
    released = {"BATCHLAB_VARIANT_POOL": "0", "PYTHONPATH": str(Path(checkout).resolve())}
    stack = Stack("embedded", folder, environment=released)
    stack.run("batchlab", "serve", "--only", "prepare")
    evaluate(stack.manage, "work()", SCENES, WORK)
    shutil.make_archive(str(HERE / name), "xztar", folder, "data")
    stack.manage("backup", str(HERE / f"{name}.backup"))
