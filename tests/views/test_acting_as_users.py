import pytest

from simcore.execution.messages import NodeMessage
from simcore.lab.setup import TIME_ZERO
from simcore.units import HOUR
from simcore.workloads.injections import NodeFailure
from simcore.workloads.load import ListedJob, Load


@pytest.fixture
def run(terminal):
    load = Load(jobs=(ListedJob(limit="1h", at="-10min", user="ben", nodelist="node02"),))
    return terminal(operator=True, classmates=("ada",), load=load)


@pytest.mark.parametrize(
    ("start", "folder"),
    [
        ("sudo -u ada bash -c", "/home/student"),
        ("sudo -iu ada bash -c", "/home/ada"),
        ("su ada -c", "/home/student"),
        ("su - ada -c", "/home/ada"),
        ("sudo su - ada -c", "/home/ada"),
    ],
)
def test_an_operator_runs_a_command_as_a_user(run, start, folder):
    assert run(f"{start} 'whoami; pwd; echo $HOME'") == f"ada\n{folder}\n/home/ada\n"
    assert run("whoami") == "student\n"


def test_a_users_shell_has_their_rights_until_it_is_left(run):
    run("sudo -i -u ada")
    run("sbatch --wrap 'sleep 1h'")
    run.lab = run.lab.copy()
    assert run("squeue --me -h -o %u") == "ada\n"
    assert "Invalid user id" in run("scontrol update nodename=node01 state=drain reason=x")
    assert "not an administrator" in run("sudo -u student true")
    assert "Permission denied" in run("touch /home/student/x")
    run("exit")
    assert run("whoami") == "student\n"


def test_the_owner_of_a_background_job_keeps_their_number(run):
    before = run("squeue -h -u ben -o %U")
    assert run("sudo -u ben id -u") == before == run("squeue -h -u ben -o %U")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("sudo rm /etc/passwd", "not allowed to execute 'rm /etc/passwd' as root"),
        ("sudo -i", "no root shell"),
        ("sudo -s cat", "no root shell"),
        ("sudo su -", "no root shell"),
        ("sudo -u nobody id", "unknown user nobody"),
        ("sudo -u slurm id", "unknown user slurm"),
        ("su ../etc", "does not exist"),
        ("sudo -u ada nothing", "nothing: command not found"),
        ("sudo -u ada", "usage"),
    ],
)
def test_what_cannot_be_done_is_refused_with_a_reason(run, line, message):
    assert message in run(line)
    assert run("echo $?") == "1\n"


def test_sudo_takes_no_command_from_the_callers_path(run):
    run("mkdir bin; echo 'rm /etc/passwd' > bin/cat; chmod +x bin/cat; PATH=~/bin:$PATH")
    assert run("sudo cat /etc/passwd").startswith("root:")


@pytest.mark.parametrize("line", ["sudo -u ada id", "su ada", "sudo -l", "dmesg"])
def test_a_student_may_not(terminal, line):
    assert terminal(classmates=("ada",))(f"{line} 2>/dev/null; echo $?") == "1\n"


def test_each_node_has_its_own_log_of_its_jobs(run):
    run("sbatch -w node01 --wrap 'srun true; exit 1'; sleep 5")
    log = run("ssh node01 cat /var/log/slurm/slurmd.log")
    assert "Launching batch JobId=2 " in log
    assert "StepId=2.0" in log
    assert "step_rc: 256" in log
    assert "JobId=1 " not in log
    assert run("ssh node02 grep -c JobId=1 '/var/log/slurm/slurmd*'") == "1\n"
    assert "No such file" in run("cat /var/log/slurm/slurmd.log")


def test_dmesg_shows_a_kill_for_memory_on_the_node_where_it_happened(run):
    run("sbatch -W -w node03 --mem=100M --wrap ./assemble")
    assert "Memory cgroup out of memory" in run("ssh node03 sudo dmesg -l err")
    assert run("ssh node04 dmesg -l err") == ""


def test_an_exercises_messages_appear_at_their_time(terminal):
    message = NodeMessage(TIME_ZERO + HOUR, "node[01-02]", "kernel", "err", "I/O error")
    run = terminal(operator=True, node_messages=[message])
    assert run("ssh node02 dmesg -l err") == ""
    run("sleep 1h")
    run.lab = run.lab.copy()
    assert run("ssh node02 dmesg -T -l err") == "[Mon Jan  4 10:00:00 2027] I/O error\n"
    assert run("ssh node03 dmesg -l err") == ""


def test_a_node_that_was_set_down_answers_and_a_dead_one_does_not(terminal):
    run = terminal(operator=True, events=[(0, NodeFailure(nodes="node02"))])
    run("scontrol update nodename=node01 state=down reason=test")
    assert run("ssh node01 hostname") == "node01\n"
    assert "No route to host" in run("ssh node02 hostname")
