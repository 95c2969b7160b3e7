"""Each NAME.sh must print what it printed with gcc 12 and glibc 2.36, which is in NAME.out."""

from pathlib import Path

import pytest

from simcore.lab.inputs import SaveFile
from tests.shell.conftest import Seat

HERE = Path(__file__).parent
SHARED = HERE.parents[2] / "shared/own-code/cases"
PREFIXES = ("py_", "python_s", "python_t", "silent_", "c_", "cxx_", "threads_", "make_", "mpi_")
CASES = [
    *sorted(HERE.glob("cases/*.sh")),
    *sorted(path for path in SHARED.glob("*.sh") if path.name.startswith(PREFIXES)),
]


@pytest.mark.parametrize("script", CASES, ids=lambda path: path.stem)
def test_it_prints_what_was_recorded(script):
    seat = Seat()
    seat.run(SaveFile("/tmp/case.sh", script.read_bytes()))
    seat.run("module load gcc openmpi python; mkdir work; cd work")
    seat.run("bash /tmp/case.sh > /tmp/printed 2>&1 < /dev/null")
    assert seat.run("cat /tmp/printed") == script.with_suffix(".out").read_text()
