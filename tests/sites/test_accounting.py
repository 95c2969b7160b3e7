import pytest

from simcore.errors import InputError
from simcore.units import DAY, HOUR, SECOND
from simcore.workloads.load import ListedJob, Load
from tests.sites.conftest import read

DUMP = """\
# To edit this file start with a cluster line for the new cluster
QOS - 'gpu':Description='ask Maria Keller':MaxTRESPerUser=gres/gpu:a100=2,license/x=1:GraceTime=30
Cluster - 'hill':Fairshare=1:QOS='normal'
Parent - 'root'
User - 'root':DefaultAccount='root':AdminLevel='Administrator':Fairshare=1
Account - 'science':Description='led by Maria Keller':Fairshare=40:QOS='+gpu'
Account - 'pi_mkeller':Fairshare=2147483647
Parent - 'science'
Account - 'geo':MaxWallDurationPerJob=120:GrpWall=5
Parent - 'geo'
User - 'mkeller':DefaultAccount='geo':MaxSubmitJobs=9
User - 'jdoe42':DefaultAccount='geo':MaxSubmitJobs=1
User - 'tanaka':DefaultAccount='geo':MaxSubmitJobs=1
"""
BARS = "Name|Priority|Flags|MaxWall|MaxTRESPU|\nlong|5|DenyOnLimit|7-00:00:00|cpu=64,mem=1.50T|\n"
COLUMNS = """\
      Name   Priority                Flags     MaxWall     MaxTRESPU
---------- ---------- -------------------- ----------- -------------
      long          5          DenyOnLimit  7-00:00:00 cpu=64,mem=1+
"""


def qos_of(site, name):
    return next(each for each in site.cluster.qos if each.name == name)


@pytest.mark.parametrize(
    ("conf", "options"),
    [
        ("AllowQos=standard,urgent", ""),
        ("DenyQos=normal AllowQos=open", ""),
        ("AllowAccounts=geo,bio", ""),
        ("AllowAccounts=geo,bio", "-A bio"),
        ("DenyAccounts=class", ""),
    ],
)
def test_slurm_conf_alone_lets_a_job_run(visit, conf, options):
    assert visit(conf=conf)(f"srun {options} hostname") == "c1\n"


def test_a_student_is_a_typical_member_of_an_account_that_the_partition_allows(visit):
    ada = visit({"hill.cfg": DUMP}, "AllowAccounts=science")
    assert ada("srun -t 5 printenv SLURM_JOB_ACCOUNT") == "geo\n"
    assert ada("srun -t 5 -q gpu hostname") == "c1\n"
    assert "Submitted" in ada("sbatch -t 60 --wrap 'sleep 1h'")
    assert "AssocMaxSubmitJobLimit" in ada("sbatch -t 60 --wrap 'sleep 1h'")


def test_a_dump_gives_limits_and_says_what_it_left():
    site, report = read({"hill.cfg": DUMP})
    geo = next(each for each in site.cluster.accounts if each.name == "geo")
    assert (geo.parent, geo.limits.max_wall, geo.qos) == ("science", 2 * HOUR, ("normal", "gpu"))
    assert qos_of(site, "gpu").limits.max_tres_per_user == {"gres/gpu:a100": 2}
    assert qos_of(site, "gpu").grace_time == 30 * SECOND
    assert "hill.cfg: not simulated: MaxTRESPU=license/x, GrpWall" in report.dropped


@pytest.mark.parametrize(
    "table",
    [BARS, BARS.replace("\n", "\r\n").encode("utf-16"), f"$ sacctmgr -p show qos\n\n{BARS}\n"],
)
def test_a_table_of_qos_is_read_however_it_was_saved(table):
    long = qos_of(read({"qos.txt": table}).site, "long")
    assert (long.priority, long.deny_on_limit, long.limits.max_wall) == (5, True, 7 * DAY)
    assert long.limits.max_tres_per_user == {"cpu": 64, "mem": 1536 * 1024}


def test_a_value_that_sacctmgr_cut_short_is_not_guessed():
    site, report = read({"qos": COLUMNS})
    assert qos_of(site, "long").limits.max_wall == 7 * DAY
    assert qos_of(site, "long").limits.max_tres_per_user == {}
    assert any("MaxTRESPU of long" in line for line in report.dropped)


def test_a_faulty_dump_names_its_line():
    with pytest.raises(InputError, match=r"hill\.cfg:9: MaxWallDurationPerJob"):
        read({"hill.cfg": DUMP.replace("=120", "=soon")})


def test_no_secret_and_no_name_is_kept():
    files = {
        "hill.cfg": DUMP,
        "slurmdbd.conf": "StoragePass=hunter2",
        "files/etc/id": "-----BEGIN OPENSSH PRIVATE KEY-----\nhunter2",
        "motd": "Ask tanaka, or write to m.keller@hill.edu or help@hill.edu.",
        "site.yaml": "variables: {API_TOKEN: hunter2, DOCS: 'https://me:hunter2@hill.edu'}",
        "bin/mybalance": "DB_PASSWORD='hunter2'\nmysql -u x -phunter2\n. /home/jdoe42/env\n",
        "modulefiles/a/1.lua": '-- Built by Maria Keller\nsetenv("A_TOKEN", "hunter2")\n',
        "modulefiles/b/1": "#%Module\n# Maria Keller\nsetenv B_PASSWORD hunter2\n",
        "avail.txt": "/home/tanaka/modules:\nmine/1\n",
    }
    conf = (
        "\nPartitionName=mkeller Nodes=c1 AllowAccounts=pi_mkeller AllowGroups=tanaka-lab"
        "\nAccountingStoragePass=hunter2\nDownNodes=c4 State=DOWN Reason='fan - Maria Keller'"
    )
    site, report = read(files, conf)
    kept = (site.encode() + report.text().encode()).lower()
    assert [w for w in (b"hunter2", b"keller", b"jdoe", b"tanaka", b"maria") if w in kept] == []
    assert b"help@hill.edu" in kept
    assert not report.warnings


def test_the_simulated_users_leave_the_students_limits_alone(visit):
    dump = "Cluster - 'hill'\nParent - 'root'\nAccount - 'geo':GrpJobs=1\n"
    load = Load(jobs=(ListedJob(limit="5h", count=2),))
    ada = visit({"hill.cfg": dump}, "AllowAccounts=geo", load=load)
    assert ada("sleep 60; squeue -h -t R -o %a") == "others\nothers\n"
    assert ada("srun printenv SLURM_JOB_ACCOUNT") == "geo\n"


def test_no_name_stays_in_a_signature_or_in_the_report():
    files = {"hill.cfg": DUMP, "jdoe42.doc": "x", "bin/a": "# Author: Maria Keller\necho a"}
    site, report = read(files)
    assert site.files["/usr/local/bin/a"].endswith(b"# Author: someone\necho a")
    assert "someone.doc: not a file that a site has" in report.dropped


@pytest.mark.parametrize(
    "table",
    [
        'Name,Priority,MaxTRESPU\nlong,5,"cpu=64,node=2"\n,,\n',
        '"Name"|"Priority"|"MaxTRESPU"\n"long"|"5"|"cpu=64,node=2"\n',
    ],
)
def test_a_qos_table_may_have_been_through_a_spreadsheet(table):
    long = qos_of(read({"qos.csv": table}).site, "long")
    assert (long.priority, long.limits.max_tres_per_user) == (5, {"cpu": 64, "node": 2})


def test_a_qos_table_whose_columns_run_together_names_the_cure():
    with pytest.raises(InputError, match=r"qos\.txt:2: .*sacctmgr -P"):
        read({"qos.txt": "Name Priority|Flags\nlong 5|"})
