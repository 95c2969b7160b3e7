"""Whatever a student can make large has a bound, and passing it leaves a lab that still saves."""

import pytest

from simcore.slurm.launch import submissions
from tests.launch.student import Student

HUGE = 999_999_999


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"sbatch -H -n {HUGE} -c {HUGE} --mem-per-cpu={HUGE} --wrap true", "too large"),
        (f"sbatch -H -N {HUGE} --gres=gpu:{HUGE}G --wrap true", "too large"),
        (
            f"scontrol update job 1 NumTasks={HUGE} NumNodes={HUGE}M MinMemoryCPU={HUGE}",
            "too large",
        ),
        ("sbatch -a 1-900 -J $(printf %02000d 1) --wrap true", "1024 characters for --job-name"),
        ("scontrol update job 1 Comment=$(printf %02000d 1)", "1024 characters for Comment="),
        ("srun $(printf %02000d 1)", "1024 characters for a command's name"),
        ('sbatch --wrap "$(printf %05000000d 1)"', "too long"),
        (f"why {'9' * 30}", "is not a job id"),
    ],
)
def test_too_much_is_refused(line, message):
    student = Student()
    student.type("sbatch -H --wrap true")
    assert message in student.type(line)
    student.lab = student.lab.copy()
    assert student.type("squeue -ho %i,%C") == "1,1\n"


def test_the_scripts_that_a_lab_keeps_are_bounded_across_restores(monkeypatch):
    monkeypatch.setattr(submissions, "MAX_STORED_BYTES", 1 << 20)
    student, line = Student(), 'sbatch -H --wrap "#$(printf %0400000d 1)"'
    assert "Submitted" in student.type(line)
    student.lab = student.lab.copy()
    assert "keeps at most 1 MB of scripts" in student.type(line)
    assert "Submitted" in student.type("sbatch --wrap true")


def test_an_array_is_bounded_whatever_the_cluster_allows():
    student = Student(operator=True)
    student.type("echo MaxArraySize=4000001 >> /etc/slurm/slurm.conf; scontrol reconfigure")
    assert "at most 10,000 tasks in one array" in student.type("sbatch -a 0-4000000 --wrap true")
