import pytest

from simcore.cluster.conf.builtin import builtin_cluster
from simcore.lab.driving import finish, printed, transcript, type_lines
from simcore.lab.setup import Setup, create_lab


class Seat:
    """A student at a terminal. The lab is saved and restored after every input."""

    def __init__(self):
        self.lab, _ = create_lab(Setup(builtin_cluster("campus")))

    def events(self, inputs):
        events = []
        for given in inputs:
            events += (type_lines if isinstance(given, str) else finish)(self.lab, given)
            self.lab = self.lab.copy()
        return events

    def run(self, *inputs):
        return printed(self.events(inputs))

    def screen(self, *inputs):
        return transcript(self.events(inputs))


@pytest.fixture
def seat():
    return Seat()
