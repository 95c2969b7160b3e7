import subprocess
import sys

import pytest


def batchlab(*arguments, stdin=""):
    command = [sys.executable, "-m", "classroom.entry", *arguments]
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=120)
    return done.returncode, done.stdout, done.stderr


def test_a_line_has_bashs_streams_and_status():
    assert batchlab("shell", "-c", "ls; echo out; echo err >&2; exit 3") == (3, "out\n", "err\n")


def test_a_script_gets_its_arguments_and_standard_input(tmp_path):
    script = tmp_path / "job.sh"
    script.write_text('read word; sleep 2h; echo "$word $1 $(date +%R) $(whoami)"')
    result = batchlab("shell", "--user", "pat", str(script), "-x", stdin="hello\n")
    assert result == (0, "hello -x 11:00 pat\n", "")


def test_commands_can_come_from_a_pipe():
    assert batchlab("shell", stdin="srun hostname\n") == (0, "node01\n", "")


def test_the_hosts_files_are_out_of_reach():
    status, _, error = batchlab("shell", "-c", f"cat {__file__}")
    assert (status, error) == (1, f"cat: {__file__}: No such file or directory\n")


def test_a_script_that_would_wait_for_ever_is_stopped():
    status, _, error = batchlab("shell", "-c", "sbatch -Q --hold --wait --wrap true")
    assert (status, error) == (124, "batchlab: stopped, as the script would wait for ever\n")


def test_a_script_can_poll_a_long_job_every_second():
    line = "sbatch -Q -t 600 --wrap 'sleep 8h'; while squeue | grep -q wrap; do sleep 1; done"
    assert batchlab("shell", "-c", f"{line}; date +%H") == (0, "17\n", "")


@pytest.mark.parametrize(
    "arguments",
    [
        ("shell", "--cluster", "missing.conf", "-c", "true"),
        ("shell", "--exercise", "missing", "-c", "true"),
        ("shell", "--user", "Not A Name", "-c", "true"),
        ("shell", "--seed", "x"),
        ("shell", "missing.sh"),
        ("exercise", "check", "--seeds", "0"),
        ("exercise", "check", "--seeds", "9" * 30),
        ("shell", "--seed", "9" * 30, "-c", "true"),
        ("nonesuch",),
    ],
)
def test_bad_input_gets_one_line(arguments):
    status, output, error = batchlab(*arguments)
    assert (status, output, error.count("\n")) == (2, "", 1)


def test_the_simulator_starts_without_django():
    program = (
        "import sys; from classroom.entry import main; sys.argv[1:] = ['shell', '-c', 'sinfo'];"
        "main(); sys.exit('django' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True).returncode == 0


def test_a_new_exercise_passes_its_own_check_and_can_be_played(tmp_path):
    folder = str(tmp_path / "mine")
    assert batchlab("exercise", "new", folder)[0] == 0
    assert batchlab("exercise", "check", folder)[1].startswith(f"ok {folder}")
    _, output, _ = batchlab("shell", "--exercise", folder, "--grade", "-c", "ls")
    assert output.startswith("batch.slurm\nmyprogram\nMISS 0/2")
