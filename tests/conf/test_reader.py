import json

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simcore.cluster import nodesets
from simcore.cluster.conf.builtin import BUILTIN_CLUSTERS, builtin_cluster, builtin_conf
from simcore.cluster.conf.reader import read_cluster, read_twin
from simcore.cluster.conf.values import short_duration
from simcore.cluster.conf.writer import write_conf
from simcore.cluster.nodes import NodeTable
from simcore.cluster.spec import Gres
from simcore.errors import InputError
from simcore.units import MINUTE, SECOND

SMALL = "NodeName=n[1-4] CPUs=2\nPartitionName=p Nodes=ALL Default=YES\n"


def summary(spec):
    table = NodeTable(spec)
    future = nodesets.join(span for group, span in table.spans if group.state == "future")
    present = {name: nodesets.subtract(nodes, future) for name, nodes in table.partitions.items()}
    return {
        part.name: {
            "nodes": nodesets.count(present[part.name]),
            "cpus": table.cpus(present[part.name]),
            "max_time": short_duration(part.max_time) if part.max_time else "infinite",
            "default": part.default,
        }
        for part in spec.partitions
    }


def test_sites_files_give_their_partitions_and_survive_rewriting(shared):
    folder = shared / "wild" / "conf"
    for name, expected in json.loads((folder / "expected.json").read_text()).items():
        spec = read_cluster((folder / name).read_bytes().decode())
        assert summary(spec) == expected, name
        assert read_cluster(write_conf(spec)) == spec, name


@pytest.mark.parametrize("name", BUILTIN_CLUSTERS)
def test_built_in_clusters_are_wholly_simulated(name):
    spec, unsimulated = read_twin(builtin_conf(name))
    assert (spec.login_node, unsimulated) == ("login1", ())
    assert read_cluster(write_conf(spec)) == spec


def test_classic_gives_out_whole_nodes_conservatively():
    spec = builtin_cluster("classic")
    assert (spec.policy, spec.settings.whole_nodes) == ("conservative", True)
    assert [group.names for group in spec.nodes] == ["node[01-32]"]


def test_unsimulated_settings_are_listed_once_and_their_values_dropped():
    text = (
        "AccountingStoragePass=hunter2\nTopologyPlugin=topology/tree\nJobCompLoc=http://me:hunter2@es\n"
        "SchedulerParameters=bf_continue,bf_window=90\n"
        "NodeName=a NodeAddr=x\nNodeName=b nodeaddr=y\n"
        "PartitionName=p Nodes=a,b TopologyPlugin=topology/tree OverSubscribe=FORCE:4\n"
    )
    spec, unsimulated = read_twin(text)
    assert unsimulated == (
        "AccountingStoragePass",
        "TopologyPlugin",
        "JobCompLoc",
        "SchedulerParameters=bf_continue",
        "NodeAddr",
        "OverSubscribe=FORCE",
    )
    assert spec.settings.scheduler.bf_window == 90 * MINUTE
    assert b"hunter2" not in msgspec.json.encode(spec)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + SMALL.replace("\n", "\r\n"),
        SMALL.replace("\n", "\r"),
        SMALL.replace("=", " = "),
        SMALL.replace(" ", "\t").lower(),
        SMALL.replace(" CPUs", " \\ # more\n   CPUs"),
        SMALL.replace("ALL", "“ALL”").replace(" ", "\u00a0"),
        "\n".join(reversed(SMALL.split("\n"))),
    ],
)
def test_other_spellings_give_the_same_cluster(text):
    assert read_cluster(text) == read_cluster(SMALL)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("Include /etc/passwd", "/etc/passwd is missing"),
        ("NodeName=n3", "n3 is declared twice"),
        ("NodeName=m CPUs=many", "CPUs: 'many'"),
        ("NodeName=m[1-", "unbalanced"),
        ("NodeName=m[1-999999]", "more than 100,000 nodes"),
        ("NodeName={{nodes}}", "template"),
        ("NodeName=m Reason=bad fan", "quote"),
        ("PartitionName=q Nodes=zz", "declares the node zz"),
        ("PartitionName=q MaxTime=2h", "MaxTime: '2h'"),
        ("SchedulerParameters=bf_resolution=0", "bf_resolution"),
        ("hello there", "Key=value"),
    ],
)
def test_errors_name_the_line_and_the_cause(line, cause):
    with pytest.raises(InputError, match=r"^slurm\.conf line 3: ") as error:
        read_cluster(SMALL + line)
    assert cause in str(error.value)


def test_includes_come_only_from_the_caller_and_cannot_loop():
    assert read_twin("include a.conf", {"a.conf": SMALL}.get).spec == read_cluster(SMALL)
    with pytest.raises(InputError, match="loop"):
        read_twin("include a", {"a": "include a"}.get)


def test_down_nodes_split_their_group():
    spec = read_cluster(SMALL + 'DownNodes=n2 State=DRAIN Reason="fan swap"')
    assert [(g.names, g.state, g.reason) for g in spec.nodes] == [
        ("n1", "up", ""),
        ("n2", "drain", "fan swap"),
        ("n[3-4]", "up", ""),
    ]


def test_generic_resources_and_power_saving_are_read():
    spec = read_cluster(SMALL + "SuspendTime=90\nNodeName=g Gres=gpu:2080ti:2,mps:4K,fpga")
    assert spec.nodes[0].gres == (Gres("gpu", "2080ti", 2), Gres("mps", "", 4096), Gres("fpga"))
    assert spec.settings.power.suspend_time == 90 * SECOND


@given(st.data())
def test_a_damaged_file_is_read_or_refused(data):
    text = builtin_conf(data.draw(st.sampled_from(BUILTIN_CLUSTERS)))
    at = data.draw(st.integers(0, len(text)))
    damage = data.draw(st.text('=,[]-:"\\# \n09aG²', max_size=4))
    try:
        spec = read_cluster(text[:at] + damage + text[at + data.draw(st.integers(0, 6)) :])
    except InputError:
        return
    assert NodeTable(spec).count > 0


def test_values_that_are_read_as_something_near_are_named():
    text = "SuspendExcNodes=n[1-4]:2\nNodeName=n[1-4] State=FAIL\nPartitionName=p Nodes=ALL\n"
    assert set(read_twin(text).unsimulated) == {"State=FAIL", "SuspendExcNodes=NODES:COUNT"}
