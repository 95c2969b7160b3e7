"""A site's own dump, on its own slurm.conf."""

from datetime import datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

import simcore
from simcore.cluster.conf.reader import read_twin
from simcore.errors import InputError
from simcore.experiments.api import choose_cluster
from simcore.reports.digests import digest
from simcore.reports.report import report
from simcore.reports.text import summary_text
from simcore.workloads.reading import read_workload
from simcore.workloads.sacct.rows import SUGGESTION
from tests.research.traces import THREE_JOBS

CONF = """
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
AccountingStorageEnforce=associations,limits,qos
SlurmctldLogFile=/var/log/slurmctld.log
NodeName=a1 CPUs=8 RealMemory=64000 Gres=gpu:a100:1 Features=new
NodeName=t1 CPUs=8 RealMemory=64000 Gres=gpu:t4:1 Features=old
PartitionName=work Nodes=a1,t1 Default=YES AllowQos=usual,urgent AllowAccounts=geo,bio
"""
USUAL = {
    "User": "ana",
    "Partition": "work",
    "Submit": 0,
    "Start": 0,
    "End": 60,
    "Timelimit": "02:00:00",
    "NNodes": 1,
    "NCPUS": 1,
    "ReqMem": "1G",
    "State": "COMPLETED",
}


def dump(*jobs, **shared):
    """Times are in minutes."""
    rows = [{"JobID": n, **USUAL, **shared, **job} for n, job in enumerate(jobs, 1)]
    names = list(dict.fromkeys(name for row in rows for name in row))

    def cell(name, value):
        if name in ("Submit", "Eligible", "Start", "End") and isinstance(value, int):
            return (datetime(2026, 3, 2) + timedelta(minutes=value)).isoformat()
        return str(value)

    lines = [names, *([cell(name, row.get(name, "")) for name in names] for row in rows)]
    return "".join("|".join(line) + "\n" for line in lines).encode()


def replay(trace, conf=CONF, **options):
    return simcore.replay(trace, cluster=read_twin(conf), **options)


def waits(result):
    return [round((job.start - job.submit) / 60) for job in result.jobs]


@pytest.mark.parametrize("policy", ["slurm", "easy"])
def test_jobs_run_under_their_own_accounts_and_qos(policy):
    jobs = {"Account": "geo", "QOS": "usual"}, {"Account": "Bio", "QOS": "urgent"}
    result = replay(dump(*jobs), policy=policy)
    ran = [(job.account, job.qos) for job in result.schedule.jobs]
    assert ran == [("geo", "usual"), ("bio", "urgent")]
    assert [group.name for group in result.summary.by_qos] == ["urgent", "usual"]


def test_jobs_without_them_get_what_their_partition_allows():
    result = replay(dump({}))
    assert [(job.account, job.qos) for job in result.schedule.jobs] == [("geo", "usual")]
    assert "The trace has no QOS, so jobs have the default QOS." in result.caveats


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"AllocTRES": "cpu=1,gres/gpu:a100=1,gres/gpu=1"}, [0, 60, 120]),
        ({"AllocTRES": "cpu=1,gres/gpu:a100=1"}, [0, 60, 120]),
        ({"AllocTRES": "gres/gpu:a100=1,gres/gpu=1", "ReqTRES": "gres/gpu=1"}, [0, 0, 60]),
        ({"AllocTRES": "gres/gpu:h100=1,gres/gpu=1"}, [0, 0, 60]),
        ({"ReqGRES": "gpu:t4:1"}, [0, 60, 120]),
        ({"AllocGRES": "gpu:1"}, [0, 0, 60]),
        ({"NCPUS": 8, "Constraints": "new"}, [0, 60, 120]),
        ({"NCPUS": 8, "Constraints": "new|old"}, [0, 0, 60]),
        ({"NCPUS": 8, "Constraints": "gone"}, [0, 0, 60]),
        ({"ReqMem": "0n", "AllocTRES": "mem=64000M"}, [0, 0, 60]),
    ],
)
def test_jobs_wait_for_what_they_asked_for(columns, expected):
    assert waits(replay(dump({}, {}, {}, **columns))) == expected


def test_cpus_that_divide_evenly_are_needed_on_each_node():
    most_of_a_node = {"NCPUS": 6}
    assert waits(replay(dump(most_of_a_node, {"NNodes": 2, "NCPUS": 8}))) == [0, 60]
    assert waits(replay(dump(most_of_a_node, {"NNodes": 2, "NCPUS": 7}))) == [0, 0]


def test_a_job_whose_even_share_fits_no_nodes_takes_it_unevenly():
    result = replay(dump({"NNodes": 2, "NCPUS": 24}), CONF.replace("t1 CPUs=8", "t1 CPUs=16"))
    assert [part.cpus for part in result.schedule.jobs[0].slices] == [8, 16]
    assert any("unevenly" in each for each in result.caveats)


def test_jobs_of_one_second_queue_by_id_whatever_became_of_them():
    preempts = CONF + "PreemptType=preempt/partition_prio\nPreemptMode=REQUEUE"
    first = {"JobID": 1, "End": 1, "State": "PREEMPTED"}, {"JobID": 1, "Submit": 1, "Start": 9}
    trace = dump(*first, {"JobID": 2}, NNodes=2, NCPUS=16, End=69)
    assert waits(replay(trace, preempts)) == [0, 60]


@pytest.mark.parametrize(
    ("setting", "switch"),
    [
        ({"qos.usual.MaxJobsPerUser": 1}, {"AccountingStorageEnforce": "limits"}),
        ({"PriorityWeightAge": 9}, {"PriorityType": "priority/multifactor"}),
        ({"qos.urgent.Priority": 9}, {"PriorityWeightQOS": 9}),
        ({"account.geo.Fairshare": 9}, {"PriorityWeightFairShare": 9}),
        ({"qos.urgent.Preempt": "usual"}, {"PreemptType": "preempt/qos"}),
    ],
)
def test_a_setting_that_needs_another_to_take_effect_is_named(setting, switch):
    conf = CONF.replace("associations,limits,qos", "qos") + "PriorityType=priority/basic"

    def is_named(settings):
        caveats = replay(dump({}), conf, settings=settings).caveats
        return any("no effect without" in text and next(iter(switch)) in text for text in caveats)

    assert [is_named(each) for each in ({}, setting, setting | switch)] == [False, True, False]


def test_jobs_wait_for_licences():
    trace = dump({}, {}, AllocTRES="cpu=1,license/fluent=1")
    assert waits(replay(trace, CONF + "Licenses=fluent:1")) == [0, 60]


def test_a_job_that_never_ran_holds_no_node():
    never = {"Start": "None", "End": 2000, "State": "CANCELLED by 7", "NNodes": 2}
    waiting = {"JobID": "4_[1-7,9,11-15:2%2]", "Start": "Unknown", "State": "PENDING"}
    result = simcore.replay(dump(never, {"Submit": 9, "Start": 9}, waiting), nodes=2)
    assert waits(result) == [0]
    assert result.skipped == {"never started": 1, "still pending": 11}


def test_time_spent_suspended_is_not_run_time():
    (job,) = replay(dump({"Suspended": "00:20:00"})).jobs
    assert job.end - job.start == 40 * 60


def test_the_runs_of_a_requeued_job_are_one_job_where_the_cluster_preempts():
    first = {"JobID": 1, "End": 10, "State": "PREEMPTED"}
    trace = dump(first, {"JobID": 1, "Submit": 10, "Start": 40, "End": 100})
    assert len(read_workload(trace).arrivals) == 2
    (job,) = read_workload(trace, preempts=True).arrivals
    assert (job.work.run_time, job.recorded_wait) == (60 * 60_000, 40 * 60_000)


def test_an_owners_job_preempts_and_the_other_runs_again():
    conf = """
    PreemptType=preempt/partition_prio
    PreemptMode=REQUEUE
    NodeName=c1 CPUs=1 RealMemory=2000
    PartitionName=work Nodes=c1 Default=YES
    PartitionName=owner Nodes=c1 PriorityTier=2
    """
    owner = {"Partition": "owner", "Submit": 10, "Start": 60, "End": 90}
    result = replay(dump({}, owner), conf)
    assert waits(result) == [40, 0]
    assert [job.end - job.start for job in result.jobs] == [3600, 1800]
    assert "preempt" not in " ".join(result.caveats).lower()


@pytest.mark.parametrize(
    ("tres", "named"), [("gres/gpu=1", True), ("gres/gpu=1,gres/gpu:t4=1", False), ("", False)]
)
def test_gpu_types_that_the_site_did_not_record_are_named(tres, named):
    result = replay(dump({"AllocTRES": f"cpu=1,{tres}".strip(",")}))
    assert any("type of GPU" in caveat for caveat in result.caveats) == named


def test_what_was_not_used_is_named_before_any_figure():
    trace = dump({"Reservation": "class", "Constraints": "gone"})
    result = replay(trace, CONF + "PriorityFlags=SMALL_RELATIVE_TO_TIME")
    for text in (summary_text(result), report("t", [digest(result, "t")]).partition("<main>")[2]):
        top = text[: text.lower().index("mean wait")]
        for word in ("PriorityFlags", "no AllocTRES", "Reservations", "feature gone"):
            assert word in top
        assert "LogFile" not in text


def test_the_suggested_command_lacks_no_column():
    names = SUGGESTION.rpartition(" ")[2].split(",")
    assert (
        read_workload(dump({name: "" for name in names if name not in USUAL} | {"JobID": 1})).lacks
        == ()
    )


def test_waits_are_split_by_kind_of_job_beside_the_recorded_ones():
    gpu = {"AllocTRES": "gres/gpu:t4=1"}
    summary = replay(dump({}, gpu, gpu | {"Start": 100, "End": 160})).summary
    found = [
        (g.name, g.jobs, round(g.mean_wait / 60), g.recorded_mean_wait) for g in summary.by_gpu
    ]
    assert found == [("t4", 2, 30, 3000), ("none", 1, 0, 0)]
    assert summary.recorded_mean_wait == 2000


def test_nodes_and_partitions_can_be_changed():
    changes = {"node.a1.Count": 3, "node.a2.RealMemory": "100G", "partition.work.MaxTime": 90}
    spec = choose_cluster(None, cluster=read_twin(CONF), settings=changes).spec
    assert [(group.names, group.memory) for group in spec.nodes] == [
        ("a[1-3]", 102_400),
        ("t1", 64_000),
    ]
    assert spec.partitions[0].max_time == 90 * 60_000
    trace = dump({}, {}, {}, AllocTRES="gres/gpu:a100=1")
    assert waits(replay(trace, settings={"node.a1.Count": 3})) == [0, 0, 0]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("node.z9.Count", "no node z9"),
        ("partition.z.MaxTime", "no partition z"),
        ("node.a1.Colour", "not a setting"),
    ],
)
def test_a_change_to_nothing_is_refused(name, cause):
    with pytest.raises(InputError, match=cause):
        replay(dump({}), settings={name: 1})


PIPED = st.lists(
    st.sampled_from(["cat words", " sort ", "wc -l", "a"]), min_size=1, max_size=9
).map("|".join)


@given(name=PIPED, command=PIPED, comment=PIPED)
def test_a_wide_dump_keeps_rows_whose_text_holds_the_delimiter(name, command, comment):
    wide = {"JobName": name, "Priority": 5, "SubmitLine": command, "Suspended": "00:00:00"}
    wide |= {"SystemComment": comment, "ExitCode": "0:0", "TRESUsageInAve": "", "WorkDir": "/home"}
    (job,) = read_workload(dump(wide)).arrivals
    assert (job.request.user, job.request.name) == ("ana", name.strip())


@pytest.mark.parametrize(
    "written",
    [
        THREE_JOBS.replace(b"\n", b" {3,4} short\n"),
        b"A month of jobs\n\nid submit wait run\n" + THREE_JOBS,
        b"id,submit,wait\n" + THREE_JOBS.replace(b" ", b","),
        THREE_JOBS.replace(b" ", b";") + b";;;;\n",
    ],
)
def test_an_swf_file_may_have_headings_other_separators_and_more_columns(written):
    assert read_workload(written).arrivals == read_workload(THREE_JOBS).arrivals


@pytest.mark.parametrize("summary", [b"1 0 5 90 2 -1 -1 2 200 -1 1 1 1 -1 1 1 -1 -1\n", b""])
def test_the_partial_runs_of_an_swf_job_are_one_job(summary):
    parts = (
        b"1 0 5 60 2 -1 -1 2 200 -1 2 1 1 -1 1 1 -1 -1\n"
        b"1 -1 9 30 2 -1 -1 2 200 -1 3 1 1 -1 1 1 -1 -1\n"
    )
    result = simcore.replay(summary + parts, nodes=2)
    assert ([job.end - job.start for job in result.jobs], result.skipped) == ([90], {})


QUEUE = dump(
    {"QOS": "usual", "Account": "geo"},
    {"QOS": "usual", "Account": "geo", "Submit": 1, "Start": 1, "End": 61},
    {"QOS": "urgent", "Account": "pi_ben", "User": "ben", "Submit": 2, "Start": 2, "End": 62},
    NNodes=2,
    NCPUS=16,
)
WEIGHTS = "PriorityType=priority/multifactor\nPriorityWeightQOS=1000\n"


@pytest.fixture
def site(tmp_path):
    (tmp_path / "slurm.conf").write_text(CONF.replace("bio", "pi_ben") + WEIGHTS)
    (tmp_path / "qos.txt").write_text("Name|Priority|GrpWall\nusual|1|\nurgent|9|5\n")
    (tmp_path / "dump.cfg").write_text(
        "Cluster - 'hill':QOS='usual,urgent'\nParent - 'root'\n"
        "Account - 'geo':Fairshare=3\nAccount - 'pi_ben'\nParent - 'geo'\n"
        "User - 'ana':DefaultAccount='geo':Fairshare=7\nUser - 'ben':DefaultAccount='pi_ben'\n"
        "Parent - 'pi_ben'\nUser - 'ben':DefaultAccount='pi_ben'\n"
    )
    return tmp_path


def test_a_sites_folder_keeps_the_names_that_its_jobs_use(site):
    spec = choose_cluster(None, cluster=site).spec
    members = [(each.user, each.account, each.shares) for each in spec.associations]
    assert members == [("ben", "pi_ben", 1), ("ana", "geo", 7), ("ben", "geo", 1)]


def test_the_priorities_of_a_sites_qos_order_its_jobs_until_they_are_changed(site):
    result = simcore.replay(QUEUE, cluster=site)
    assert waits(result) == [0, 119, 58]
    assert any("GrpWall (qos.txt)" in each for each in result.caveats)
    changed = simcore.replay(QUEUE, cluster=site, settings={"qos.usual.Priority": 90})
    assert waits(changed) == [0, 59, 118]


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("qos.urgnet.Priority", 1, "knows only"),
        ("qos.urgent.Colour", 1, "not a setting"),
        ("account.geo.Fairshare", "many", "many"),
    ],
)
def test_a_wrong_change_to_an_account_or_qos_is_refused(site, name, value, cause):
    with pytest.raises(InputError, match=cause):
        choose_cluster(None, cluster=site, settings={name: value})


def test_each_unsimulated_key_of_the_accounting_files_is_named_with_its_file(tmp_path):
    (tmp_path / "slurm.conf").write_text(CONF)
    (tmp_path / "tasks.cfg").write_text("Parent - 'root'\nAccount - 'geo':GrpWall=5\n")
    result = simcore.replay(dump({}, Account="geo", QOS="usual"), cluster=tmp_path)
    assert "These settings are not simulated: GrpWall (tasks.cfg)." in result.caveats


def test_preemption_by_qos_without_their_descriptions_is_named():
    result = replay(dump({}), CONF + "PreemptType=preempt/qos\nPreemptMode=REQUEUE\n")
    assert "No QOS is known to preempt another, so no job is preempted." in result.caveats
