import pytest

from simcore.lab.driving import skip_until_jobs_end
from simcore.shell.kernel import meters


@pytest.fixture
def small_allowances(monkeypatch):
    for name in ("LINE_ALLOWANCE", "JOB_ALLOWANCE", "SHARED_ALLOWANCE"):
        monkeypatch.setattr(meters, name, 100_000)


@pytest.mark.parametrize(
    "line",
    [
        ":(){ :|:& };:",
        "while :; do :; done",
        "while :; do :; done &",
        "while :; do ls; done",
        "trap 'kill -USR1 $$' USR1; kill -USR1 $$",
        'x=$(printf %9999999s); a=("$x" "$x"); b=$x; c=$x',
        "trap '' INT TERM; until false; do x=$(true); done",
        "while :; do sleep 1 & done",
        "echo {1..99999999}",
        "f() { f; }; f",
        "echo 'bash s' > s; bash s",
        "x=a; while :; do x=$x$x; done",
        "printf %999999999s",
        "x=$(printf %9999s); [[ ${x// /a}b == +(+(a))c ]]",
        "echo " + "$(" * 100 + ")" * 100,
        "PROMPT_COMMAND='while :; do :; done'",
        "PS4='$(set -x; :)'; set -x; :",
        "PS1='$(while :; do :; done)'",
    ],
)
def test_a_runaway_is_stopped_and_the_shell_goes_on(seat, small_allowances, line):
    assert "a limit of the simulator" in seat.run("kept=yes", line)
    assert seat.run("echo $kept; wait").startswith("yes\n")
    assert len(seat.lab.world.kernel.processes) == 1


def test_an_endless_job_meets_its_time_limit_and_runs_its_trap(seat, small_allowances):
    seat.run("""sbatch -t 30 -o out --wrap 'trap "echo bye; exit" TERM; while :; do :; done'""")
    skip_until_jobs_end(seat.lab)
    assert seat.run("sacct -nXP -o state; tail -1 out") == "TIMEOUT\nbye\n"


def test_polling_for_hours_is_not_taken_for_a_runaway(seat, small_allowances):
    poll = "for i in {1..3000}; do sleep 5; done; echo done"
    seat.run(f"sbatch -t 300 -o out --wrap 'bash -c \"{poll}\"'")
    assert seat.run(poll, "sleep 60; cat out") == "done\ndone\n"


def test_many_tasks_that_each_compute_a_little_all_finish(seat, small_allowances):
    seat.run("sbatch -t 5 -a 1-20 --wrap 'i=0; while [ $((i += 1)) -lt 1000 ]; do :; done'")
    skip_until_jobs_end(seat.lab)
    assert seat.run("sacct -nXP -o state | sort | uniq -c").split() == ["20", "COMPLETED"]


def test_a_runaway_in_a_nested_shell_leaves_that_shell_at_the_terminal(seat, small_allowances):
    seat.run("bash", "while :; do ls; done")
    assert seat.run("echo $SHLVL", "exit", "echo $SHLVL") == "2\nexit\n1\n"
