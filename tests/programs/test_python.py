"""python3. The scripts in cases/python have the output of CPython on Linux beside them."""

import re
from pathlib import Path
from zipfile import ZipFile

import pytest

from simcore.cluster.conf.builtin import builtin_cluster
from simcore.lab.driving import finish, printed, skip_until_jobs_end, transcript, type_lines
from simcore.lab.inputs import AdvanceTo, EndOfInput, Interrupt, Line, SaveFile
from simcore.lab.setup import Setup, create_lab
from simcore.programs.environments.packages import BUNDLED
from simcore.programs.environments.tools import PYTHON_VERSION
from simcore.sandbox import shared_sandbox
from simcore.sandbox.guests import GUESTS

CASES = sorted((Path(__file__).parents[1] / "cases/python").glob("*.sh"))


@pytest.fixture
def lab():
    return create_lab(Setup(builtin_cluster("campus")))[0]


def run(lab, lines, script=None):
    if script:
        finish(lab, SaveFile("s.py", script.encode()))
    return printed(type_lines(lab, lines))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_a_script_prints_what_it_does_on_linux(lab, case):
    finish(lab, SaveFile("/tmp/case.sh", case.read_bytes()))
    run(lab, "module load gcc openmpi; bash /tmp/case.sh > /tmp/out 2>&1 < /dev/null")
    assert run(lab, "cat /tmp/out") == case.with_suffix(".out").read_text()


def test_the_versions_that_commands_state_are_those_that_answer(lab):
    folders = {name.partition("/")[0] for name in ZipFile(GUESTS["python"].library.path).namelist()}
    stated = {f"{name.replace('-', '_')}-{version}.dist-info" for name, version in BUNDLED.items()}
    assert stated - folders == {"mpi4py-4.1.0.dist-info"}
    line = "ml python/3.10; python3 -c 'import platform; print(platform.python_version())'"
    assert run(lab, line) == f"{PYTHON_VERSION}\n"


def test_nothing_of_the_host_is_visible(lab, tmp_path, monkeypatch):
    (secret := tmp_path / "secret").write_text("classified\n")
    monkeypatch.setenv("HOST_ONLY", "classified")
    output = run(lab, f"""python3 -c 'import os; print(os.environ); open("{secret}")'""")
    assert "classified" not in output
    assert "[Errno 2] No such file" in output


def test_a_job_sees_its_node_and_its_cpus(lab):
    script = """import getpass, os, platform, socket, sys
print(sys.platform, platform.machine(), getpass.getuser(), len(os.sched_getaffinity(0)))
print(socket.gethostname() == os.environ["SLURMD_NODENAME"], os.cpu_count() > 3)"""
    assert run(lab, "srun -Q -c3 python3 s.py", script) == "linux x86_64 student 3\nTrue True\n"


def test_a_waiting_script_goes_on_after_the_sandbox_is_lost(lab):
    script = "import random\nx = random.random()\nprint(x)\ninput('more? ')\nprint(x)"
    finish(lab, SaveFile("s.py", script.encode()))
    first = run(lab, "python3 s.py")
    assert (lab.prompt.mode, lab.prompt.text) == ("input", "more? ")
    shared_sandbox().close()
    assert run(lab.copy(), "yes") == first


def test_the_prompt_keeps_its_names_through_errors_and_ctrl_c(lab):
    shown = transcript(type_lines(lab, "python3 -q\nx = 6\ndef f():\n  return x * 7\n\n1 / 0"))
    assert "...   return x * 7\n" in shown
    assert "ZeroDivisionError" in shown
    assert "KeyboardInterrupt" in printed(
        finish(lab, Interrupt()) + finish(lab, AdvanceTo(lab.now + 9))
    )
    assert run(lab, "f()") == "42\n"
    finish(lab, EndOfInput())
    assert run(lab, "echo $?") == "0\n"


def test_ctrl_c_raises_keyboard_interrupt_in_a_sleep(lab):
    script = (
        "import time\nt = time.time()\ntry: time.sleep(99)\nfinally: print(round(time.time() - t))"
    )
    finish(lab, SaveFile("s.py", script.encode()))
    finish(lab, Line("python3 s.py 2> err"))
    finish(lab, AdvanceTo(lab.now + 5000))
    assert "5\n" in printed(finish(lab, Interrupt()) + finish(lab, AdvanceTo(lab.now + 100)))
    assert run(lab, "echo $?; tail -1 err") == "130\nKeyboardInterrupt\n"


def test_a_job_saves_its_state_when_slurm_warns_it(lab):
    script = """import signal, sys, time
signal.signal(signal.SIGUSR1, lambda *_: sys.exit(f"saved at {minute}"))
for minute in range(99): time.sleep(60)"""
    run(lab, "sbatch -t 10 --signal=USR1@150 -o out --wrap 'srun python3 s.py'", script)
    skip_until_jobs_end(lab)
    assert run(lab, "head -1 out") == "saved at 7\n"


def test_a_pool_gains_from_the_cpus_that_the_job_has(lab):
    script = """import multiprocessing, time
def work(n): return sum(i * i for i in range(n))
began = time.time()
with multiprocessing.Pool(4) as pool: pool.map(work, [150_000] * 4)
print(time.time() - began)"""
    one, four = (float(run(lab, f"srun -Q -c{cpus} python3 s.py", script)) for cpus in (1, 4))
    assert 2.5 < one / four <= 4.1


def test_a_job_that_takes_too_much_memory_is_killed(lab):
    run(lab, "sbatch --mem=60M --wrap 'python3 -c \"import numpy; bytearray(10**6)\"'")
    run(lab, 'sbatch --mem=60M --wrap \'python3 -c "x = b\\"x\\" * 10**8; sum(range(10**6))"\'')
    skip_until_jobs_end(lab)
    assert run(lab, "sacct -XnP -o state").split() == ["COMPLETED", "OUT_OF_MEMORY"]


@pytest.mark.parametrize(
    "make", ["python3 -m venv e; . e/bin/activate", "conda create -qyn e; conda activate e"]
)
def test_an_environment_decides_what_imports(lab, make):
    run(lab, make, "import numpy; print(numpy.__version__)")
    assert "No module named 'numpy'" in run(lab, "python s.py")
    assert "the simulator has 2.5.2" in run(lab, "pip install numpy==1.26 torch")
    assert run(lab, "python s.py") == "2.5.2\n"
    assert "does not have its code" in run(lab, "python -c 'import torch'")


def test_a_project_is_installed_listed_and_removed(lab):
    project = (
        '[project]\nname="My.Tool"\nversion="1.2"\ndependencies=["numpy"]\nscripts={go="t:go"}'
    )
    run(lab, "mkdir -p p/src/t; python3 -m venv e; . e/bin/activate")
    finish(lab, SaveFile("p/pyproject.toml", project.encode()))
    finish(lab, SaveFile("p/src/t/__init__.py", b"import numpy\ndef go(): print(numpy.ones(2))"))
    assert run(lab, "pip install ./p").endswith("Successfully installed My.Tool-1.2\n")
    assert run(lab, "rm -r p; go") == "[1. 1.]\n"
    assert re.search(r"my.tool +1\.2", run(lab, "pip list"))
    run(lab, "pip uninstall -y My.Tool")
    assert run(lab, "ls e/lib/site-packages e/bin/go").count("my_tool") == 0
    assert "No module named 't'" in run(lab, "python -c 'import t'")


def test_the_usage_of_children_counts_once_they_are_waited_for(lab):
    script = """if True:
        import multiprocessing, resource, subprocess
        def used(): return resource.getrusage(resource.RUSAGE_CHILDREN)
        first = used()
        child = multiprocessing.Process(target=lambda: sum(b"a" * 3_000_000))
        child.start(); child.join()
        second = used()
        subprocess.run(["python3", "-c", "sum(range(99999))"])
        print(first.ru_utime, 0 < second.ru_utime < used().ru_utime, second.ru_maxrss > 2000)
    """
    assert run(lab, "python3 s.py", script) == "0.0 True True\n"


def test_cpu_time_counts_computing_and_not_sleeping(lab):
    script = """if True:
        import time
        time.sleep(60)
        before = time.process_time()
        sum(range(300_000))
        print(before < 1, 0.001 < time.process_time() - before < 1)
    """
    assert run(lab, "python3 s.py", script) == "True True\n"


def test_a_job_script_may_be_python(lab):
    lab.files.write("job.py", b"#!/usr/bin/env python3\n#SBATCH -o out\nprint(6 * 7)\n")
    assert run(lab, "sbatch -WQ job.py; cat out").split()[-1] == "42"
