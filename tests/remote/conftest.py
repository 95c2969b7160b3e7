import pytest

from simcore.cluster.conf.builtin import builtin_cluster
from simcore.lab.driving import finish, transcript
from simcore.lab.inputs import Line
from simcore.lab.setup import Setup, create_lab
from simcore.programs.catalogue import builtin_applications
from simcore.remote.laptop import Laptop


class Student:
    """Types into a lab, which is stored and restored before every line."""

    def __init__(self, **setup):
        programs = {"train": builtin_applications()["train"]}
        self.lab = create_lab(Setup(builtin_cluster("campus"), programs=programs, **setup))[0]

    def send(self, input):
        self.lab = self.lab.copy()
        return transcript(finish(self.lab, input))

    def type(self, *lines):
        """What the last line printed."""
        return [self.send(Line(line)) for line in lines][-1].partition("\n")[2]

    @property
    def prompt(self):
        return self.lab.prompt.text

    @property
    def records(self):
        return self.lab.world.access.state


@pytest.fixture
def newcomer():
    return Student(laptop=Laptop(), login_names=("hpc.example.org",))


@pytest.fixture
def regular():
    return Student(laptop=Laptop(has_key=True), laptop_files={"data/a.txt": b"one\n"})


@pytest.fixture
def on_cluster():
    return Student
