import pytest

from tests.teaching.classes import upload

SLURM_CONF = """ClusterName=ours
SlurmctldHost=head
AccountingStoragePass=hunter2
TopologyPlugin=topology/tree
NodeName=ours[1-3] CPUs=4 RealMemory=8000
PartitionName=main Nodes=ALL Default=YES
"""


def test_a_slurm_conf_becomes_the_sandbox_without_its_secrets(school):
    page = school.post("sandbox_cluster", follow=True, file=upload(SLURM_CONF, "slurm.conf"))
    assert page.text.count("TopologyPlugin") == 1
    school.course.refresh_from_db()
    school.assignment = school.course.sandbox
    assert b"hunter2" not in bytes(school.course.sites.get().packed)
    assert "ours[1-3]" in str(school.type(school.add("Student 1"), "sinfo -o %N"))


def test_a_bad_slurm_conf_names_its_line_and_changes_nothing(school):
    page = school.post("sandbox_cluster", file=upload(SLURM_CONF.replace("CPUs=4", "CPUs=many")))
    assert "line 5" in page.text
    assert not school.course.sites.exists()


@pytest.mark.parametrize(
    ("groups", "told"),
    [("a[1-32]", "32 nodes"), ("a[1-30] b[1-5] c", "36 nodes"), ("a", "1 node")],
)
def test_the_pages_count_the_sandboxs_nodes_and_not_their_groups(school, groups, told):
    lines = [f"NodeName={names} CPUs={n}" for n, names in enumerate(groups.split(), 1)]
    conf = "\n".join(["ClusterName=ours", *lines, "PartitionName=main Nodes=ALL Default=YES"])
    uploaded = school.post("sandbox_cluster", follow=True, file=upload(conf))
    for page in (uploaded, school.get("sandbox_cluster"), school.get("course_settings")):
        assert f"ours: {told} in 1 partition" in page.text


def test_the_sandbox_can_start_on_a_laptop_and_keep_its_cluster(school):
    school.post("sandbox_cluster", file=upload(SLURM_CONF, "slurm.conf"))
    for number, (form, host) in enumerate([({"laptop": "on"}, "laptop"), ({}, "head")]):
        assert "ours: 3 nodes" in school.post("sandbox_cluster", follow=True, **form).text
        school.course.refresh_from_db()
        school.assignment = school.course.sandbox
        assert f"on-{host}" in str(school.type(school.add(f"S {number}"), "echo on-$HOSTNAME"))
        assert (b"start on a laptop" in school.assignment.version.files["lesson.md"]) == bool(form)
