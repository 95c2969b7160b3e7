"""The time and memory of programs that really run."""

import pytest

from simcore.lab.driving import finish, printed, skip_until_jobs_end, type_lines
from simcore.lab.events import Mistake, Notice
from simcore.lab.inputs import Interrupt, Line
from simcore.sandbox import shared_sandbox
from tests.runtime.conftest import run


def job(lab, options, script):
    """What it printed, and its steps."""
    number = int(run(lab, f"sbatch --parsable {options} --wrap '{script}'"))
    skip_until_jobs_end(lab)
    steps = lab.world.executor.steps(number)
    return lab.files.read(f"slurm-{number}.out").decode(), steps


def last_run(lab):
    return lab.world.programs.runs()[-1]


def seconds(lab, words="work 10"):
    return float(run(lab, f"./probe {words} time 0"))


def test_every_clock_and_account_agrees(new_lab):
    lab = new_lab(time_scale=1000)
    said, [step] = job(lab, "-t 10", "TIMEFORMAT=%R:%U; time ./probe work 30 sleep 7 time 0")
    own, real, user = map(float, said.replace(":", " ").split())
    assert own > 20
    assert [real, user + 7] == pytest.approx([own, own], abs=0.05)
    assert [step.end - step.start, step.cpu_time] == pytest.approx(
        [real * 1000, user * 1000], abs=2
    )
    assert last_run(lab).elapsed_ns / 1e9 == pytest.approx(real, abs=0.002)


def test_timings_have_a_little_noise_that_the_seed_fixes(new_lab):
    labs = [new_lab(seed=seed) for seed in (1, 1, 2)]
    first, same, other = ([seconds(lab), seconds(lab)] for lab in labs)
    assert first == same
    assert len({*first, *other}) == 4
    assert max(*first, *other) < 1.03 * min(*first, *other)


def test_a_scale_stretches_work_and_not_sleep(new_lab):
    plain = seconds(new_lab())
    assert seconds(new_lab(time_scale=3600), "work 10 sleep 5") == pytest.approx(
        plain * 3600 + 5, rel=0.01
    )


def test_a_job_that_meets_its_time_limit_has_been_busy_until_then(new_lab):
    lab = new_lab(time_scale=100_000)
    said, [step] = job(lab, "-t 1", "./probe say a work 50 say b")
    assert said.startswith("a\n")
    assert "DUE TO TIME LIMIT" in said
    assert "b\n" not in said
    assert step.cpu_time == pytest.approx(step.end - step.start, rel=0.01)
    assert last_run(lab).result == "killed"


@pytest.mark.parametrize(
    ("options", "script", "is_killed"),
    [
        ("--mem=20", "./probe hold 18", False),  # its stack of 8 MB does not count
        ("--mem=20", "./probe hold 22", True),
        ("--mem=20", "./probe hold 3000", True),  # more than the simulator has
        ("--mem=20", "./probe hold 12; ./probe hold 12", False),
        ("--mem=20", "./probe hold 12 sleep 1 & ./probe hold 12 sleep 1; wait", True),
        ("--mem=20 -n2 -N1", "srun ./probe hold 12 sleep 1", True),
        ("--mem=20 -n2 -N2", "srun ./probe hold 12 sleep 1", False),
        ("--mem=100", "srun --mem=10 ./probe hold 12", True),
    ],
)
def test_memory_is_summed_by_node_against_the_limits(lab, options, script, is_killed):
    said, steps = job(lab, options, script)
    assert ("oom" in said, any(step.state == "OUT_OF_MEMORY" for step in steps)) == (is_killed,) * 2


def test_a_scale_multiplies_memory_but_not_the_start(new_lab):
    lab = new_lab(memory_scale=1000)
    assert job(lab, "--mem=10", "./probe say a")[0] == "a\n"
    _, [step] = job(lab, "--mem=30G", "./probe hold 20")
    assert step.max_rss_kb == pytest.approx(20_000 << 10, rel=0.06)


def test_memory_that_only_the_simulator_lacks_is_not_a_null_pointer(lab):
    assert "1 GB of real memory" in run(lab, "./probe hold 3000")
    assert run(lab, "./probe hold 3000000") == "null\n"


def test_tasks_are_bound_to_their_cpus(lab):
    assert run(lab, "srun -Q -N1 -n2 -c2 nproc") == "2\n2\n"


@pytest.mark.parametrize(("cpus", "short", "long"), [(1, 2, 3), (2, 1, 2)])
def test_processes_that_share_a_cpu_slow_each_other(lab, cpus, short, long):
    alone = seconds(lab, "work 40")
    said, _ = job(lab, f"-c{cpus}", "./probe work 40 time 0 & ./probe work 80 time 0; wait")
    assert [float(each) / alone for each in said.split()] == pytest.approx([short, long], rel=0.15)


def test_a_sleeping_process_slows_nobody(lab):
    said, _ = job(lab, "-c1", "./probe sleep 5 & sleep 1; ./probe work 10 time 0; wait")
    assert float(said) == pytest.approx(seconds(lab), rel=0.03)


def test_a_stopped_process_does_no_work(new_lab):
    lab = new_lab(time_scale=1000)
    alone = seconds(lab)
    job(lab, "", "./probe work 10 & sleep 1; kill -STOP $!; sleep 100; kill -CONT $!; wait $!")
    ended = last_run(lab)
    assert (ended.end - ended.start) / 1000 == pytest.approx(alone + 100, abs=alone * 0.03)
    assert ended.cpu_time / 1000 == pytest.approx(alone, rel=0.03)


def test_a_run_leaves_a_record(lab):
    run(lab, "./probe hold 5 exit 3\n./probe abort 0")
    failed, crashed = lab.world.programs.runs()
    assert (failed.program, failed.compiled, failed.ranks, failed.threads) == ("probe", True, 1, 1)
    assert (failed.result, failed.status, failed.peak_memory_mb) == ("failed", 3, 6)
    assert (crashed.status, bool(crashed.crash)) == (134, True)


def test_heavy_work_on_the_login_node_is_noticed(new_lab):
    lab = new_lab(time_scale=1000)
    lines = ["./probe work 1 sleep 60", "srun ./probe work 20", "./probe work 20"]
    noticed = [any(isinstance(e, Mistake) for e in type_lines(lab, line)) for line in lines]
    assert noticed == [False, False, True]


def test_past_its_real_cpu_time_a_program_is_stopped_or_taken_for_endless(lab, monkeypatch):
    monkeypatch.setattr(shared_sandbox(), "program_seconds", 0)
    assert "gets 0 s of real CPU time" in run(lab, "./probe work 999999")
    events = type_lines(lab, "sbatch -W -t 10 --wrap './probe work 999999'")
    assert any(isinstance(each, Notice) and "endless" in each.text for each in events)
    assert run(lab, "sacct -nXP -o state,elapsed").startswith("TIMEOUT|00:10:")
    assert lab.world.executor.steps(1)[0].cpu_time >= 600_000


def test_ctrl_c_cuts_the_timeline(lab):
    assert printed(finish(lab, Line("./probe say a sleep 5 mkdir d"))).split() == ["a"]
    finish(lab, Interrupt())
    assert run(lab, "echo $?; sleep 9; echo *").split() == ["130", "probe"]
