import pytest

from simcore.cluster.conf.builtin import builtin_cluster
from simcore.lab.setup import Setup, create_lab
from simcore.programs.catalogue import builtin_applications


@pytest.fixture
def new_lab():
    def make(cluster="classic", **setup):
        programs = builtin_applications()
        return create_lab(Setup(builtin_cluster(cluster), programs=programs, **setup))[0]

    return make


@pytest.fixture
def lab(new_lab):
    return new_lab()
