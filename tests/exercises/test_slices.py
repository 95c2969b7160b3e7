import pytest

from simcore.datafiles import FileError
from simcore.exercises import draw_variant, load_exercise, open_lab
from simcore.lab.driving import printed, type_lines

TRACE = "".join(
    f"{n} {n * 600} 0 7200 8 -1 -1 8 9000 -1 1 {n} 1 1 1 1 -1 -1\n" for n in range(1, 99)
)
DUMP = """JobID|User|Submit|Start|End|Timelimit|NNodes|State
7|u1|2026-05-04T08:00:00|2026-05-04T08:00:00|2026-05-04T20:00:00|1-00:00:00|20|COMPLETED
8|u2|2026-05-04T08:30:00|2026-05-04T20:00:00|2026-05-04T21:00:00|02:00:00|20|COMPLETED
"""


def queue_on_arrival(workload):
    files = {
        "exercise.yaml": f"title: Busy\ncluster: classic\nworkload: {workload}\n",
        "lesson.md": "",
        "trace.swf": TRACE,
        "dump.txt": DUMP,
    }
    exercise = load_exercise({name: text.encode() for name, text in files.items()})
    lab, _ = open_lab(exercise, draw_variant(exercise, 1), "student")
    return printed(type_lines(lab, "squeue -h -o %t")).split()


@pytest.mark.parametrize(
    "workload",
    [
        "{file: trace.swf, offset: 5h}",
        "{file: dump.txt, offset: 1h}",
        "{cirne: {jobs: 500, nodes: 32, load: 1.5}, offset: 10d, warm_up: 10d}",
        "{dag: {jobs: 400, nodes: 64}, offset: 1min}",
    ],
)
def test_the_queue_is_already_busy_when_the_student_arrives(workload):
    assert set(queue_on_arrival(workload)) == {"R", "PD"}


@pytest.mark.parametrize(
    ("workload", "cause"),
    [
        ("{file: missing.swf}", "has no file missing.swf"),
        ("{file: trace.swf, offset: 90d}", "the slice holds 0 jobs"),
        ("{cirne: {jobs: 1000000}}", "up to 20,000"),
        ("{}", "give one of"),
    ],
)
def test_a_slice_that_cannot_be_cut_gets_its_line_and_cause(workload, cause):
    with pytest.raises(FileError, match=f"exercise.yaml:3: .*{cause}"):
        queue_on_arrival(workload)
