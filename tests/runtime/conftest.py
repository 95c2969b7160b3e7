from pathlib import Path

import pytest

from simcore.cluster.conf.builtin import builtin_cluster
from simcore.lab.driving import printed, type_lines
from simcore.lab.setup import Setup, create_lab


def run(lab, text):
    return printed(type_lines(lab, text)).replace("\r\n", "\n")


@pytest.fixture(scope="session")
def probe():
    source = Path(__file__).with_name("probe.c").read_bytes()
    lab, _ = create_lab(Setup(builtin_cluster("campus"), files={"probe.c": source}))
    assert run(lab, "gcc -O1 probe.c -o probe") == ""
    return lab.files.read("probe")


@pytest.fixture
def new_lab(probe):
    def make(**setup):
        lab, _ = create_lab(Setup(builtin_cluster("campus"), **setup))
        lab.files.write("probe", probe, mode=0o755)
        return lab

    return make


@pytest.fixture
def lab(new_lab):
    return new_lab()
