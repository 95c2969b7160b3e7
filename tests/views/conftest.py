import pytest

from simcore.cluster.conf.builtin import builtin_cluster
from simcore.lab.driving import printed, type_lines
from simcore.lab.setup import Setup, create_lab
from simcore.programs.catalogue import builtin_applications


class Terminal:
    def __init__(self, cluster="campus", **setup):
        spec = builtin_cluster(cluster) if isinstance(cluster, str) else cluster
        programs = {"assemble": builtin_applications()["assemble"]}
        self.lab = create_lab(Setup(spec, programs=programs, **setup))[0]

    def __call__(self, lines):
        return printed(type_lines(self.lab, lines))


@pytest.fixture(scope="session")
def terminal():
    """Makes a lab, and gives a function that types lines in it and returns what they print."""
    return Terminal
