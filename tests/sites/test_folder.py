import io
import zipfile

import pytest

from simcore.cli import shell
from simcore.cli import site as site_command
from simcore.errors import InputError
from simcore.lab.files import pack_home
from simcore.remote.laptop import Laptop
from simcore.sites.archives import unzipped
from simcore.sites.catalogue import builtin_site
from simcore.sites.reading import read_site
from tests.sites.conftest import CONF, Visitor, read

STORAGE = """\
login: hill-login2
addresses: [hill.example.org]
storage:
  home: {path: /users/$USER, quota: 1M}
  scratch: {path: /lustre/$ACCOUNT/$USER, variable: WORK, quota: 1.5 TB, type: lustre}
variables: {TOOLS: $WORK/tools}
"""
RULES = """\
rules:
  - {when: gpus and not account, refuse: GPU jobs need -A}
  - {when: gpus and not partition, set: -p accel, warn: Sent to accel}
"""


def test_storage_has_the_sites_paths_and_quotas(visit):
    ada = visit({"site.yaml": STORAGE})
    assert ada("echo ~ $TOOLS; hostname") == "/users/ada /lustre/class/ada/tools\nhill-login2\n"
    assert ada("srun pwd") == "/users/ada\n"
    assert "Disk quota exceeded" in ada("head -c 2M /dev/urandom > big")
    assert ada("df -hT $WORK").split()[-7:] == [
        "storage:/lustre", "lustre", "1.5T", "0", "1.5T", "0%", "/lustre",
    ]  # fmt: skip
    assert "No such file" in ada("ls /scratch/ada")


def test_lfs_gives_the_quota_of_a_lustre_area(visit):
    ada = visit({"site.yaml": STORAGE})
    title, _, row = ada("cd $WORK; touch a; lfs quota -hu $USER .").splitlines()
    assert (title, row.split()[:4]) == (
        "Disk quotas for usr ada (uid 1000):",
        [".", "0", "1.5T", "1.5T"],
    )
    assert "not on a Lustre filesystem" in ada("lfs quota ~")


def test_a_job_gets_the_sites_variables_and_a_folder_of_its_own(visit):
    ada = visit({"site.yaml": "job_variables: {LOCAL: /tmp/$USER.$SLURM_JOB_ID}"})
    assert ada("srun bash -c 'cd $LOCAL; pwd'") == "/tmp/ada.1\n"
    assert ada("sbatch -WQ -o out --wrap 'cd $LOCAL; pwd'; cat out") == "/tmp/ada.2\n"


def test_a_jobs_folder_on_the_node_ends_with_it(visit):
    ada = visit({"site.yaml": "job_variables: {LOCAL: /tmp/$SLURM_JOB_ID}"})
    ada("srun bash -c 'mkdir $LOCAL/a; touch $LOCAL/a/b /tmp/kept'")
    assert ada("srun ls /tmp") == "2\nkept\n"


def test_the_nodes_lack_storage_that_is_only_for_the_login_node(visit):
    files = {"site.yaml": "storage: {home: {path: /home/$USER, login_only: true}}"}
    ada = visit(files)
    assert "could not make the folder /home/ada" in ada("sbatch -WQ --wrap true; why")
    said = ada("touch ~/data; cd $SCRATCH; sbatch -WQ --export=NONE -o o --wrap 'ls ~/data'; cat o")
    assert said == "ls: cannot access '/home/ada/data': No such file or directory\n"
    assert visit(files, shares_all=True)("srun ls -d ~") == "/home/ada\n"


def test_ssh_reaches_the_site_by_its_address(visit):
    ada = visit({"site.yaml": STORAGE}, laptop=Laptop(has_key=True))
    assert ada("ssh ada@hill.example.org 'pwd; echo $WORK'") == "/users/ada\n/lustre/class/ada\n"


def test_the_sites_commands_and_message_are_in_the_lab(visit):
    ada = visit({"bin/where": "srun hostname\r\n", "motd": "Welcome to Hill"})
    assert ada.greeting.startswith("Welcome to Hill\n")
    assert ada("where") == "c1\n"


def test_rules_refuse_and_change_jobs(visit):
    ada = visit({"site.yaml": RULES})
    assert ada("sbatch --gres=gpu:1 --wrap true") == (
        "sbatch: error: GPU jobs need -A\n"
        "sbatch: error: Batch job submission failed: Unspecified error\n"
    )
    assert ada("srun -A class -G 1 hostname") == "srun: Sent to accel\ng1\n"
    assert ada("srun hostname") == "c1\n"


def test_lenient_rules_only_warn(visit):
    said = visit({"site.yaml": RULES}, lenient=True)("srun -p accel -G 1 hostname")
    assert said.endswith("GPU jobs need -A\ng1\n")


def test_a_lenient_rule_says_what_it_would_add(visit):
    rules = "rules: [{when: not time, set: -t 5}]"
    said = visit({"site.yaml": rules}, lenient=True)("srun hostname")
    assert said == "srun: outside this exercise, the site would add -t 5\nc1\n"


@pytest.mark.parametrize(
    ("definition", "cause"),
    [
        ("rules: [{when: gpu > 0, refuse: x}]", "a rule cannot use gpu"),
        ("rules: [{when: gpus, set: --nodes=many}]", "set: "),
        ("rules: [{when: gpus}]", "either `refuse`"),
        ("storage: {home: {path: /etc/$USER}}", "outside the system's folders"),
        ("storage: {work: {path: /work, quota: 50}}", "with its unit"),
        ("job_variables: {L: /local/$SLURM_JOB_ID}", "under `storage`"),
        ("login: c1", "c1 is a compute node"),
        ("qos: fast", "there is no QOS fast"),
        ("roles: {partition: none}", "no partition none"),
        ("modules: {load: [StdEnv]}", "StdEnv"),
        ("logon: x", "Unknown key"),
    ],
)
def test_a_mistake_names_its_line(definition, cause):
    with pytest.raises(InputError, match=rf"site\.yaml:2: .*{cause}"):
        read({"site.yaml": f"\n{definition}"})


def test_a_zip_of_the_folder_is_the_same_site():
    files = {"slurm.conf": "Include /etc/slurm/nodes.conf", "nodes.conf": CONF, "motd": "Hello"}
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(f"hill/{name}", text)
            archive.writestr(f"__MACOSX/hill/._{name}", b"\0")
    site, report = read_site(unzipped(packed.getvalue()))
    assert (site.key, report.dropped) == (read({"motd": "Hello"}).site.key, [])


def test_a_zip_that_python_would_unpack_without_limit_is_refused():
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("slurm.conf", CONF)
    with pytest.raises(InputError, match="usual compression"):
        unzipped(packed.getvalue())


def test_a_node_without_memory_gets_a_warning():
    assert "old1: there is no RealMemory" in read(conf="\nNodeName=old1").report.warnings[0]


def test_the_template_checks_and_runs(tmp_path, capfd):
    site_command.main(["new", str(tmp_path / "mine")])
    site_command.main(["check", str(tmp_path / "mine")])
    report = capfd.readouterr().out
    assert "Commands: mybalance, sinteractive" in report
    assert "Dropped" not in report
    assert (
        shell.main(["--site", str(tmp_path / "mine"), "-c", "srun -c 60 sleep 60; mybalance"]) == 0
    )
    assert capfd.readouterr().out.split()[-3:] == ["training", "1.0", "99999.0"]


def test_hpc_carpentry_needs_no_name_changed():
    ada = Visitor(read_site(builtin_site("hpc-carpentry")).site)
    assert ada("module load Python SciPy-bundle; srun -p smnode mpiexec hostname") == "smnode1\n"
    assert "/Python/" in ada("which python3")


def test_a_download_of_the_home_folder_has_no_absolute_path(visit):
    names = zipfile.ZipFile(
        io.BytesIO(pack_home(visit({"site.yaml": STORAGE}).lab).content)
    ).namelist()
    assert "ada/.bashrc" in names
