"""What released versions stored opens whole: their backups, and the data folders of a crash."""

import shutil
from pathlib import Path

import pytest

from tests.client import Tab
from tests.lab.stored.scenes import SCENES
from tests.stack import Stack, evaluate

FOLDER = Path(__file__).parent / "stored"
STORED = sorted([*FOLDER.glob("*.backup"), *FOLDER.glob("*.tar.xz")])
LABS = """
from classroom.labs.driving import submit
from classroom.labs.loaded import LoadedLab
from classroom.labs.models import Lab
from simcore.lab import inputs, screen
from simcore.lab.driving import printed

def owners():
    return [[cookie_of(lab.membership.user), lab.pk] for lab in Lab.objects.order_by("pk")[:3]]

def go_on(lab):
    output = ""
    for action in SCENES[lab.membership.name].after:
        output += printed(submit(lab, as_input(inputs, action)))
        if shown := screen.picture(LoadedLab(lab.pk, writes=False).simulation):
            output += "".join(shown.rows)
    return output

def scenes():
    labs = Lab.objects.filter(assignment__title="Scenes")
    return {lab.membership.name: go_on(lab) for lab in labs}
"""


@pytest.mark.parametrize("stored", STORED, ids=lambda path: path.name)
async def test_a_stored_class_goes_on_from_the_middle_of_its_scripts(stored, tmp_path):
    stack = Stack("embedded", tmp_path)
    if stored.suffix == ".backup":
        stack.manage("restore", str(stored))
    else:
        shutil.unpack_archive(stored, tmp_path, filter="data")
    with stack:
        source = (Path(__file__).parents[1] / "lab/stored/scenes.py").read_text()
        owners, outputs = evaluate(stack.manage, "[owners(), scenes()]", source, LABS)
        batch, prompt, graded = (Tab(stack.urls, *each) for each in owners)
        async with batch, prompt, graded:
            assert batch.screen.endswith("round 1\nround 2\n")
            await batch.send("advance_to", time=batch.clock["now"] + 3_600_000)
            assert await batch.run("cat rounds.out") == "".join(f"round {n}\n" for n in range(1, 6))
            assert (await batch.run("sacct -nX -o state")).split() == ["COMPLETED"]

            assert prompt.prompt["mode"] == "input"
            assert await prompt.run("world") == "hello world\n"

            assert graded.grade["points"] == 0
            await graded.send("advance_to", time=graded.clock["now"] + 72 * 3_600_000)
            await graded.until(lambda: graded.grade["points"] == graded.grade["possible"])
    assert len(outputs) == (0 if stored.name == "0.1.0.backup" else 57)
    assert {name: text for name, text in outputs.items() if SCENES[name].shows not in text} == {}
