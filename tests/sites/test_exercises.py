import pytest

from simcore.cli import exercise as exercise_command
from simcore.cli import shell
from simcore.exercises import (
    Variant,
    builtin_exercises,
    draw_variant,
    lesson_html,
    load_exercise,
    on_site,
    prove_exercise,
)
from simcore.exercises.drawing import complete_values
from simcore.exercises.setting import lab_setup
from simcore.sites.carving import CannotHostError
from tests.sites.conftest import read

UNIVERSITY = """\
ClusterName=ness
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=2000
NodeName=n[001-048] Sockets=2 CoresPerSocket=20 ThreadsPerCore=2 RealMemory=191000
NodeName=v[1-3] CPUs=40 RealMemory=380000 Gres=gpu:v100:2
NodeName=h[1-3] CPUs=40 RealMemory=380000 Gres=gpu:h100:2
PartitionName=everything Nodes=ALL
PartitionName=graphics Nodes=v[1-3],h[1-3]
PartitionName=short Nodes=n[001-048] Default=YES MaxTime=4:00:00 """


def university(conf="", files=None):
    return read({"slurm.conf": UNIVERSITY + conf, **(files or {})}).site


def builtin(name):
    return load_exercise(builtin_exercises()[name])


def own(definition="", lesson="Hello"):
    files = {"exercise.yaml": f"title: Mine\n{definition}", "lesson.md": lesson}
    return load_exercise({name: text.encode() for name, text in files.items()})


def cluster_of(exercise):
    return lab_setup(exercise, draw_variant(exercise, 1), "ada").cluster


@pytest.mark.parametrize(
    ("name", "rule", "holds"),
    [
        ("first-batch-job", "gpus and not account", True),
        ("first-batch-job", "not account", True),  # its solution can name the account
        ("first-batch-job", "not constraint", False),  # its solution would be refused
        ("gpus", "gpus and not account", True),  # its cluster is carved
    ],
)
def test_the_sites_rules_hold_where_the_proof_does_under_them(name, rule, holds):
    site = university(files={"site.yaml": f"rules: [{{when: {rule}, refuse: Add -A}}]"})
    exercise = on_site(builtin(name), site)
    assert lab_setup(exercise, draw_variant(exercise, 1), "ada").lenient is not holds


def test_check_says_whether_the_sites_rules_hold(tmp_path, capfd):
    (tmp_path / "slurm.conf").write_text(UNIVERSITY)
    (tmp_path / "site.yaml").write_text("rules: [{when: gpus, refuse: No GPUs today}]")
    words = ["check", "--site", str(tmp_path), "--seeds", "1", "time-limits", "gpus"]
    assert exercise_command.main(words) == 0
    notes = [line.partition("; ")[2] for line in capfd.readouterr().out.splitlines()]
    assert notes == ["the site's rules hold", "the site's rules only warn"]


def test_check_proves_what_it_can_and_says_why_it_skips(tmp_path, capfd):
    (tmp_path / "slurm.conf").write_text(UNIVERSITY)
    names = [*builtin_exercises()][:18]
    assert exercise_command.main(["check", "--site", str(tmp_path), "--seeds", "1", *names]) == 0
    *proven, last = capfd.readouterr().out.splitlines()
    assert [line.split(":")[0] for line in proven] == [f"ok {name}" for name in names[:-1]]
    assert last == "skipped cloud-nodes: it needs 16 cloud nodes, and the site has none"


def test_a_carved_cluster_has_the_sites_names_and_hardware(tmp_path, capfd):
    (tmp_path / "slurm.conf").write_text(UNIVERSITY)
    line = "sinfo -h -o '%P %N %c %m'"
    shell.main(["--site", str(tmp_path), "--exercise", "time-limits", "-c", line])
    assert capfd.readouterr().out == "short* n[001-032] 80 191000\n"


def test_a_lesson_shows_the_sites_names():
    exercise = on_site(builtin("gpus"), university())
    assert "srun -p graphics --gpus=h100:1" in lesson_html(exercise, draw_variant(exercise, 1))


def test_a_first_job_runs_on_the_whole_site_unless_a_plain_job_cannot():
    exercise = builtin("first-batch-job")
    assert len(cluster_of(on_site(exercise, university())).partitions) == 3
    closed = cluster_of(on_site(exercise, university("MaxTime=5")))
    assert [(each.name, each.nodes) for each in closed.partitions] == [("short", "n[001-004]")]


def test_so_it_does_not_where_a_job_gets_little_memory_unasked():
    site = university("DefMemPerCPU=200")
    assert len(cluster_of(on_site(builtin("modules-and-data"), site)).partitions) == 1


def test_a_site_may_have_nodes_like_its_login_node_and_only_small_gpus():
    conf = UNIVERSITY.replace("20 ThreadsPerCore=2 RealMemory=191000", "8 RealMemory=65536")
    site = read({"slurm.conf": conf.replace("h100", "k80")}).site
    for name in ("meet-the-cluster", "watch-a-node"):
        assert prove_exercise(on_site(builtin(name), site), 2) == 2


def test_storage_and_modules_are_named_by_role():
    files = {
        "site.yaml": "storage: {home: {path: /u/$USER}, scratch: {path: /w/$ACCOUNT/$USER}}",
        "modules.txt": "GCC/13.2.0\nPython/3.12.1\n",
    }
    site = university(files=files)
    for name in ("move-data", "modules-and-data"):
        assert draw_variant(on_site(builtin(name), site), 1, tries=1).site == site.key
    exercise = on_site(own(lesson="{{ site.compiler }} in {{ site.scratch }}"), site)
    assert "GCC/13.2.0 in /w/class/$USER" in lesson_html(exercise, draw_variant(exercise, 1))


@pytest.mark.parametrize(
    ("definition", "lesson", "cause"),
    [
        ("", "{{ site.gpu_partition }}", "needs GPUs"),
        ("", "{{ site.mpi }}", "needs MPI"),
        ("cluster: classic", "", "32 nodes of a kind, and the site has 2"),
        ("on_site: nothing", "", "a cluster of its own"),
        ("on_site: {takes: whole, needs: [{that: site.cores > 8, otherwise: small}]}", "", "small"),
        ("", "ssh node01", "the node node01 in lesson.md"),
        ("", "sbatch -p smnode", "the partition smnode"),
        ("", "module load gcc/12", "the module gcc"),
    ],
)
def test_a_site_says_why_it_cannot_host(definition, lesson, cause):
    conf = "NodeName=c[1-2] CPUs=8\nPartitionName=work Nodes=ALL Default=YES"
    site = read({"slurm.conf": conf, "modules.txt": "GCC/13.2.0\n"}).site
    with pytest.raises(CannotHostError, match=cause):
        on_site(own(definition, lesson), site)


def test_an_exercise_may_call_a_value_of_its_own_site():
    exercise = own("vary: {site: {one_of: [north]}}", "The {{ site }} site.Then")
    assert draw_variant(exercise, 1).values == {"site": "north"}


def test_a_variant_from_before_roles_gains_them():
    values = complete_values(own(lesson="{{ site.login }}"), Variant(1, {})).values
    assert values["site"]["login"] == "login1"
