"""Store labs that are stopped in every kind of task, for later releases to open.

    PYTHONPATH=RELEASED_CHECKOUT python tests/lab/stored/make.py VERSION

Run it for each release that changes what is stored. Never change a released file.
"""

import gzip
import sys
from pathlib import Path

from msgspec import msgpack

from simcore.cluster.conf.builtin import builtin_cluster
from simcore.lab import inputs
from simcore.lab.driving import finish, printed
from simcore.lab.setup import Setup, create_lab
from simcore.programs.catalogue import builtin_applications

sys.path.insert(0, str(Path(__file__).parent))
from scenes import FILES, SCENES, as_input


def stop_in(scene):
    programs = {"myprogram": builtin_applications()["myprogram"]}
    setup = Setup(builtin_cluster("classic"), files=FILES, programs=programs, operator=True)
    lab, _ = create_lab(setup)
    for action in scene.before:
        finish(lab, as_input(inputs, action))
    tasks = sorted({type(proc.task).__name__ for proc in lab.world.kernel.processes.values()})
    stored = {"snapshot": lab.snapshot(), "blobs": lab.blobs.take_unsaved()}
    output = "".join(printed(finish(lab, as_input(inputs, action))) for action in scene.after)
    assert scene.shows in output, (scene, tasks, output)
    return stored


labs = {name: stop_in(scene) for name, scene in SCENES.items()}
Path(__file__).with_name(f"{sys.argv[1]}.labs").write_bytes(gzip.compress(msgpack.encode(labs)))
