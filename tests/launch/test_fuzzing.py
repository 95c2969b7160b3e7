import shlex

from hypothesis import given, settings
from hypothesis import strategies as st

from simcore.slurm.launch.directives import lint
from simcore.slurm.launch.option_table import parser_of
from simcore.units import HOUR
from tests.launch.student import Student

VALUES = st.sampled_from([
    "", "0", "1", "2", "3", "-1", "+2", "40", "2-4", "1k", "2147483647", "9" * 30, "²", "٣", "1G",
    "gpu", "gpu:1", "gpu:t4:2", "a100:1", "gpu:", ":", ",", "node01", "node[01-03]", "node[",
    "node[1-99999999]", "afterok:1", "after:1+5", "singleton", "now+1", "1:2:3", "*", "%j-%t", "/",
    "/dev/stdin", "none", "ALL", "cyclic", "plane=2", "B:USR1@5", "t4&a100", "[a*2", "debug", "1_2",
    "1.0", "1+1", "per_task:1", "single:2", "yes", "append", "2:2:*",
]) | st.text(st.characters(codec="utf-8", exclude_categories=["Cc"]), max_size=6)  # fmt: skip
COMMANDS = ["hostname", "./wave", "./train", "nosuch", ": -n2 hostname", "cat"]


def option_words(names):
    option = st.builds(
        lambda name, value, bare: f"--{name}" if bare else f"--{name}={value}",
        st.sampled_from(names), VALUES, st.sampled_from([False, False, False, True]),
    )  # fmt: skip
    return st.lists(option, max_size=3).map(shlex.join)


def options_of(tool):
    return option_words([option.key for option in parser_of(tool).options])


LINES = st.one_of(
    st.builds("sbatch {} --wrap 'srun {}'".format, options_of("sbatch"), st.sampled_from(COMMANDS)),
    st.builds("srun {} {}".format, options_of("srun"), st.sampled_from(COMMANDS)),
    st.builds("srun --jobid=1 {} {}".format, options_of("srun"), st.sampled_from(COMMANDS)),
    st.builds("salloc {} srun {} hostname".format, options_of("salloc"), options_of("srun")),
    st.builds(
        "salloc -n2 mpirun {} ./wave".format, option_words(["np", "N", "map-by", "x", "wdir"])
    ),
    st.builds(
        "scancel {} {}".format,
        option_words(["signal", "name", "nodelist", "state", "user", "batch", "full", "verbose"]),
        VALUES.map(shlex.quote),
    ),
    st.builds("./smooth {}".format, option_words(["threads"])),
    st.builds("./amdahl {}".format, option_words(["work-seconds", "parallel-proportion", "terse"])),
)


@settings(max_examples=40)
@given(st.lists(LINES, min_size=8, max_size=8))
def test_no_command_line_raises_or_leaves_nodes_held(lines):
    student = Student()
    student.type("salloc -Q --no-shell -p gpu -N2 -n4 --gres=gpu:2")
    for line in lines:
        student.start(f"{line} < /dev/null &")
        student.skip(1000)
    student.lab = student.lab.copy()
    student.type("scancel --me")
    student.skip(HOUR)
    assert student.type("squeue -h").count("student") == 0
    assert student.lab.world.executor.allocations == {}


@given(
    st.lists(
        st.sampled_from(["#SBATCH ", "#PBS ", "\n", "-n", "-l ", '"', "\\", "=", "hetjob"]) | VALUES
    )
)
def test_lint_answers_for_any_script(pieces):
    script = "#!/bin/sh\n" + "".join(pieces)
    assert all(1 <= problem.line <= script.count("\n") + 1 for problem in lint(script))
