import pytest

from simcore.lab import inputs
from simcore.units import HOUR

LAPTOP, LOGIN = "you@laptop:~$ ", "[student@login1 ~]$ "
SSH = "ssh student@hpc.example.org"
PASSWORD = "student@hpc.example.org's password: "


@pytest.fixture
def keyholder(newcomer):
    newcomer.type("ssh-keygen -t ed25519", "", "", "")
    added = newcomer.type("ssh-copy-id student@hpc.example.org", "yes", "practice")
    assert "Number of key(s) added: 1" in added
    return newcomer


def test_a_first_login_asks_about_the_host_and_then_for_the_password(newcomer):
    assert "The authenticity of host 'hpc.example.org (" in newcomer.type(SSH)
    newcomer.type("y")
    assert newcomer.prompt == "Please type 'yes', 'no' or the fingerprint: "
    assert "Permanently added 'hpc.example.org' (ED25519)" in newcomer.type("yes")
    assert (newcomer.prompt, newcomer.lab.prompt.silent) == (PASSWORD, True)
    assert newcomer.type("wrong") == "Permission denied, please try again.\n"
    assert newcomer.type("practice", "hostname; whoami") == "login1\nstudent\n"
    assert newcomer.type("exit") == "logout\nConnection to hpc.example.org closed.\n"
    assert newcomer.prompt == LAPTOP
    assert newcomer.type(SSH, "practice").startswith("Last login: Mon Jan  4 09:00:00 2027 from ")


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([SSH, "no"], "Host key verification failed."),
        ([SSH, "yes", "a", "b", "c"], "Permission denied (publickey,password)."),
        (["ssh hpc.example.org", "yes", *["practice"] * 3], "you@hpc.example.org: Permission"),
        (["ssh student@nowhere"], "Could not resolve hostname nowhere"),
        (["ssh student@node01"], "Could not resolve hostname node01"),
        (["ssh -p 2222 login1"], "connect to host login1 port 2222: Connection refused"),
    ],
)
def test_a_failed_login_says_why_and_gives_255(newcomer, lines, message):
    assert message in newcomer.type(*lines)
    assert newcomer.type("echo $?") == "255\n"
    assert newcomer.records.logins == []


def test_ctrl_c_at_the_password_returns_to_a_prompt_that_echoes(newcomer):
    newcomer.type(SSH, "yes")
    newcomer.send(inputs.Interrupt())
    assert (newcomer.prompt, newcomer.lab.prompt.silent) == (LAPTOP, False)


def test_a_key_replaces_the_password(keyholder):
    assert keyholder.type(f"{SSH} 'hostname; exit 3'; echo $?") == "login1\n3\n"
    assert [login.method for login in keyholder.records.logins] == ["password", "publickey"]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ("chmod 644 .ssh/id_ed25519", "Permissions 0644 for '/home/you/.ssh/id_ed25519' are too"),
        (f"{SSH} chmod g+w .ssh", ""),
        (f"{SSH} chmod o+w .ssh/authorized_keys", ""),
        (f"{SSH} chmod 777 .", ""),
    ],
)
def test_loose_permissions_make_a_key_useless(keyholder, mistake, message):
    assert message in keyholder.type(mistake, SSH)
    assert keyholder.prompt == PASSWORD


def test_the_agent_spares_the_passphrase_until_its_time_is_up(keyholder):
    keyholder.type("ssh-keygen -p -f .ssh/id_ed25519 -N secret", f"{SSH} hostname")
    assert keyholder.prompt == "Enter passphrase for key '/home/you/.ssh/id_ed25519': "
    assert keyholder.type("wrong", "secret") == "login1\n"
    keyholder.type("eval $(ssh-agent); ssh-add -t 1h", "secret")
    assert keyholder.type(f"{SSH} hostname") == "login1\n"
    assert keyholder.records.logins[-1].agent
    assert keyholder.type("sleep 2h", "ssh-add -l") == "The agent has no identities.\n"


def test_a_config_file_gives_a_short_name_unless_others_can_write_it(keyholder):
    keyholder.type(r"printf 'host hpc\r\n  HOSTNAME=hpc.example.org\r\n\tUser student\r\n' >c")
    assert keyholder.type("cp c .ssh/config; ssh hpc whoami") == "student\n"
    assert "Bad owner or permissions" in keyholder.type("chmod 666 .ssh/config; ssh hpc whoami")


def test_a_changed_host_key_stops_the_login_until_it_is_forgotten(keyholder):
    keyholder.type("echo hpc.example.org $(cat .ssh/id_ed25519.pub) > .ssh/known_hosts")
    assert "REMOTE HOST IDENTIFICATION HAS CHANGED" in keyholder.type(SSH)
    keyholder.type("ssh-keygen -R hpc.example.org", SSH, "yes")
    assert keyholder.prompt == LOGIN


def test_the_laptop_has_neither_slurm_nor_the_cluster_s_files(regular):
    assert "sbatch: command not found" in regular.type("sbatch job.sh")
    assert regular.type("echo /home/* /scr* $SCRATCH") == "/home/you /scr*\n"


def test_a_node_takes_only_those_who_have_a_job_on_it(on_cluster):
    student = on_cluster()
    assert "you have no active jobs on this node" in student.type("ssh gpu01")
    student.type("sbatch -w gpu01 -p gpu --gres=gpu:1 -c 2 -t 30 --wrap ./train")
    assert student.type("ssh gpu01 'nproc; nvidia-smi -L'") == "2\nGPU 0: NVIDIA A100\n"
    assert " train\n" in student.type("ssh gpu01 top -bn1")
    assert "you have no active jobs on this node" in student.type("ssh gpu02")


def test_a_login_to_a_node_ends_with_its_job(regular):
    regular.type("ssh student@login1 sbatch -w node01 -t 30 --wrap \"'sleep 60'\"")
    assert regular.type("ssh -J student@login1 student@node01", "yes", "hostname") == "node01\n"
    assert "closed by remote host" in regular.send(inputs.AdvanceTo(regular.lab.now + HOUR))
    assert regular.prompt == LAPTOP


def test_an_operator_reaches_any_node_that_is_up(on_cluster):
    operator = on_cluster(operator=True)
    assert operator.type("ssh node07 hostname") == "node07\n"
