import pytest

from simcore.slurm.errors import RejectedError
from simcore.slurm.launch.directives import lint, read_directives


def options(*lines):
    return read_directives("\n".join(["#!/bin/bash", *lines]), "job.sh")[0]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("#SBATCH--time=5:00", {"time": "5:00"}),
        ("#SBATCH -N1 -n10 -Jname", {"nodes": "1", "ntasks": "10", "job-name": "name"}),
        ("#SBATCH --tasks-per-node=2 --part=p", {"ntasks-per-node": "2", "partition": "p"}),
        ("#SBATCH --ntasks=1#128", {"ntasks": "1"}),
        ('#SBATCH --job-name="a # b"', {"job-name": "a # b"}),
        ("#SBATCH --job-name=“job”", {"job-name": "“job”"}),
        ("#SBATCH --output=$HOME/x.out", {"output": "$HOME/x.out"}),
        ("#SBATCH --requeue --no-requeue", {"no-requeue": ""}),
        ("#SBATCH --mail-type=begin --mail-type=End", {"mail-type": "End"}),
        (
            "#PBS -l nodes=2:ppn=3,walltime=1:00:00",
            {"nodes": "2", "ntasks": "6", "time": "1:00:00"},
        ),
        ("#BSUB -J lsf -W 1:30", {"job-name": "lsf", "time": "1:30:00"}),
        ("# SBATCH -n 2", {}),
        ("  #SBATCH -n 2", {}),
    ],
)
def test_odd_forms_are_read_as_slurm_reads_them(line, expected):
    assert options(line) == expected


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("#SBATCH --nodes=$1", '"$1" is not a valid node count'),
        ("#SBATCH –N 2", "Invalid directive found in batch script: –N"),
        ("#SBATCH --time=24h", "Invalid --time specification"),
        ('#SBATCH -J "abc', 'job.sh: line 2: Unmatched `"` in [ "abc]'),
        (
            "#SBATCH --container=x",
            "--container is real Slurm, but this simulator does not model it",
        ),
    ],
)
def test_bad_directives_are_refused_by_name(line, message):
    with pytest.raises(RejectedError) as raised:
        options(line)
    assert str(raised.value) == message


def test_sbatch_lines_beat_pbs_lines():
    assert options("#SBATCH -J new", "#PBS -N old -q debug") == {
        "job-name": "new",
        "partition": "debug",
    }


def test_lint_names_the_line_of_each_problem():
    script = (
        "#!/bin/bash\n#SBATCH --mem=1.5G\n# SBATCH -n 2\n#SBATCH -o $HOME/x\nls\n#SBATCH -N 2\n"
    )
    assert [(problem.line, problem.severity) for problem in lint(script)] == [
        (2, "error"), (3, "warning"), (4, "warning"), (6, "warning"),
    ]  # fmt: skip


def test_lint_takes_sbatch_in_lower_case_for_a_command():
    assert lint("#!/bin/bash\n# sbatch -J try job.sh\nsbatch -J cleanup stage.slurm\n") == []


def test_lint_names_lone_carriage_returns():
    assert "Mac line ends" in lint("#!/bin/bash\rhostname\r")[0].message


def test_lint_passes_a_good_script_with_switched_off_lines():
    assert lint("#!/bin/bash\n#SBATCH -n 2 # two\n##SBATCH --mem=1G\nsrun hostname\n") == []


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("#SBATCH --time=7:00", "7:00 means 7 min 0 s. For hours, write 7:00:00."),
        ("#SBATCH –N 2", "The dash is a typographic one"),
        ("#SBATCH -—mem=16G", "The dash is a typographic one"),
        ("#SBATCH --job-name=“job”", "Curly quotes"),
        ("#SBATCH -n 2\r", "dos2unix"),
    ],
)
def test_lint_says_what_the_cause_is(line, advice):
    (problem,) = lint(f"#!/bin/bash\n{line}\n")
    assert advice in problem.message
