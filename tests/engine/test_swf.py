import gzip

import pytest

import simcore
from simcore.cli.replay import main
from simcore.cluster.spec import uniform_cluster
from simcore.cluster.states import JobState
from simcore.engine.controller import Controller
from simcore.errors import InputError
from simcore.scheduling.easy import Easy
from simcore.units import SECOND
from simcore.workloads.replaying import replay
from simcore.workloads.swf import is_swf, read_swf, write_swf
from tests.engine.clusters import SHARED

TRACE = b"""\
; MaxProcs: 4
; Partition: 1 debug
; Partition: 2 gone
1 0 0 100 4 -1 -1 4 200 2048000 1 7 -1 -1 -1 1 -1 -1
3 20 5 300 2 1.5 -1 -1 60 -1 0 8 -1 -1 -1 2 -1 -1
2 10 30 -1 -1 -1 -1 1 60 -1 5 8 -1 -1 -1 -1 -1 -1
4 30 -1 10 1 -1 -1 1 -1 -1 0 7 -1 -1 -1 -1 3 -1
5 40 -1 10 -1 -1 -1 -1 60 -1 1 7 -1 -1 -1 -1 -1 -1
6 50 -1 10 99 -1 -1 99 60 -1 1 7 -1 -1 -1 -1 -1 -1
"""


def test_records_that_cannot_be_replayed_are_counted_by_reason():
    schedule = replay(read_swf(TRACE), Controller(uniform_cluster(4, "fcfs")))
    assert [arrival.id for arrival in schedule.arrivals] == [1, 3, 4]
    assert schedule.skipped == {
        "no run time": 1,
        "no processors": 1,
        "larger than the cluster or partition": 1,
    }


def test_slurm_replays_failures_and_dependencies():
    schedule = replay(read_swf(TRACE, detailed=True), Controller(uniform_cluster(4, "slurm")))
    assert [(job.state, job.start // SECOND, job.end // SECOND) for job in schedule.jobs] == [
        (JobState.COMPLETED, 0, 100),
        (JobState.TIMEOUT, 101, 161),
        (JobState.FAILED, 161, 171),
    ]
    assert schedule.skipped["never started"] == 1


def test_users_memory_and_known_partitions_are_kept():
    cluster = Controller(SHARED)
    first, moved, _ = replay(read_swf(TRACE, detailed=True), cluster).jobs
    assert (first.user, first.partition, cluster.tres(first)["mem"]) == ("user7", "debug", 8000)
    assert moved.partition == "batch"


@pytest.mark.parametrize(
    "save",
    [
        gzip.compress,
        lambda data: gzip.compress(data[:100]) + gzip.compress(data[100:]),
        lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"\n", b"\r"),
        lambda data: data.replace(b" ", b"\t").rstrip(),
        lambda data: b"\n  \n" + data.replace(b" 100 ", b" 100.00 ") + b"\n; end\n\n",
    ],
)
def test_the_way_a_file_was_saved_changes_nothing(save):
    assert is_swf(save(TRACE))
    assert read_swf(save(TRACE)).arrivals == read_swf(TRACE).arrivals


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (TRACE[:-20], "line 9: it has 11 fields, where SWF has 18; the file seems to be cut short"),
        (TRACE.replace(b" 300 ", b" 5m "), r"line 5: field 4 \(run time\) is '5m', not a number"),
        (TRACE.replace(b" 300 ", b" nan "), "line 5: field 4"),
        (gzip.compress(TRACE)[:-12], r"line \d+: the gzip file is cut short"),
        (b"; only a header\n", "no job"),
        (b"1 " * 2_000_000, "line 1: it is longer"),
    ],
    ids=["cut", "word", "nan", "cut gzip", "empty", "endless line"],
)
def test_a_bad_file_gets_its_line_and_cause(data, message):
    with pytest.raises(InputError, match=message):
        read_swf(data)


def test_a_written_trace_reads_back_the_same():
    def facts(workload):
        return [
            (
                a.id,
                a.at,
                a.work,
                a.cancel_at,
                a.request.user,
                a.request.resources,
                a.request.dependencies,
            )
            for a in workload.arrivals
        ]

    workload = read_swf(TRACE, detailed=True)
    text = "".join(write_swf(workload.arrivals, {"MaxProcs": "4"}))
    assert facts(read_swf(text.encode(), detailed=True)) == facts(workload)


def test_a_policy_of_ones_own_is_one_small_class(tmp_path, monkeypatch):
    (tmp_path / "shortest.py").write_text(
        "from simcore.scheduling.policy import Policy\n"
        "class ShortestFirst(Policy):\n"
        "    def schedule(self, now):\n"
        "        for job in sorted(self.machine.queue, key=lambda job: job.limit):\n"
        "            self.machine.start(job)\n"
    )
    (tmp_path / "trace").write_bytes(TRACE)
    monkeypatch.chdir(tmp_path)
    main(["trace", "--nodes", "2", "--policy", "shortest:ShortestFirst", "--out", "jobs.csv"])
    rows = [row.split(",")[:5] for row in (tmp_path / "jobs.csv").read_text().splitlines()]
    assert rows[1:] == [["3", "20", "20", "80", "2"], ["4", "30", "80", "90", "1"]]
    with pytest.raises(InputError, match="cannot load the policy"):
        main(["trace", "--nodes", "2", "--policy", "shortest:Missing"])


def test_a_policy_may_keep_books_return_anything_and_wake_at_a_fraction():
    class Patient(Easy):
        def __init__(self, machine):
            super().__init__(machine)
            self.seen = []

        def queued(self, job):
            self.seen.append(job.user)
            self.wake = job.submit + 19_999.5
            return job

        def schedule(self, now):
            self.wake = float("inf")
            return [self.machine.start(job) for job in list(self.machine.queue)]

    result = simcore.replay(TRACE, nodes=2, policy=Patient)
    assert [(job.submit, job.start) for job in result.jobs] == [(20, 50), (30, 110)]
    assert len(result.schedule.controller.policy.seen) == 2
