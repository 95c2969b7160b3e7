"""Labs that released versions stored open, and go on from where they were."""

import gzip
from functools import cache
from pathlib import Path

import pytest
from msgspec import msgpack

from simcore.errors import InputError
from simcore.lab import inputs, screen
from simcore.lab.driving import finish, printed
from simcore.lab.lab import Lab
from tests.lab.stored.scenes import SCENES, as_input

STORED = Path(__file__).with_name("stored")
RELEASES = sorted(path.stem for path in STORED.glob("*.labs"))


@cache
def labs_of(release):
    return msgpack.decode(gzip.decompress((STORED / f"{release}.labs").read_bytes()))


@pytest.mark.parametrize(
    ("release", "name"), [(release, name) for release in RELEASES for name in labs_of(release)]
)
def test_a_released_lab_goes_on(release, name):
    stored, scene = labs_of(release)[name], SCENES[name]
    lab, output = Lab.restore(stored["snapshot"], stored["blobs"].__getitem__), ""
    for action in scene.after:
        lab = lab.copy()
        output += printed(finish(lab, as_input(inputs, action)))
        output += "".join(shown.rows) if (shown := screen.picture(lab)) else ""
    assert scene.shows in output


def test_a_lab_from_a_newer_release_is_refused():
    with pytest.raises(InputError, match="newer release"):
        Lab.restore(msgpack.encode({"format": 99}), {}.__getitem__)
