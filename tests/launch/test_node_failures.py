from itertools import product

import pytest

from simcore.cluster.states import JobState
from simcore.units import HOUR, MINUTE, SECOND
from tests.launch.student import Student

PARTS = "-w node01 : -w node02 : -w node03"
STARTS = {
    "requeued": f"sbatch --requeue {PARTS} --wrap 'srun --het-group=0-2 sleep 600'",
    "not requeued": f"sbatch --no-requeue {PARTS} --wrap 'srun --het-group=1 sleep 600'",
    "stubborn": f"sbatch --requeue {PARTS} --wrap 'trap \"\" TERM; sleep 600'",
    "kept": f"sbatch --no-kill {PARTS} --wrap 'sleep 600'",
    "srun": "srun -w node01 sleep 600 : -w node02 sleep 600 : -w node03 sleep 600 &",
    "salloc": f"salloc {PARTS} sleep 600 &",
}
FAILURES = [("node01",), ("node02",), ("node[01-03]",), ("node03", "node01"), ("node01", "node02")]
BEFORE = ["true", "scancel 1+1", "scontrol requeue 1"]


def set_state(student, nodes, state):
    student.start(f"scontrol update NodeName={nodes} State={state} Reason=test")


@pytest.mark.parametrize(("start", "before"), list(product(STARTS, BEFORE)))
def test_every_part_of_a_heterogeneous_job_ends_after_its_nodes_fail(start, before):
    for failures in FAILURES:
        student = Student(operator=True)
        student.start(STARTS[start])
        student.skip(MINUTE)
        assert [student.job(part).state for part in (1, 2, 3)] == [JobState.RUNNING] * 3
        student.start(before)
        for nodes in failures:
            set_state(student, nodes, "DOWN")
            student.skip(5 * SECOND)
            student.lab = student.lab.copy()
        set_state(student, "node[01-03]", "RESUME")
        student.skip(2 * HOUR)
        assert all(student.job(part).finished for part in (1, 2, 3)), failures
        assert student.start("sinfo -h -p batch -o %T").splitlines()[0] == "idle"
