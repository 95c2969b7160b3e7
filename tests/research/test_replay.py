import gzip
import io
import subprocess
import sys
from pathlib import Path

import pytest

import simcore
from benchmarks import consistency
from simcore.cli import outputs
from simcore.cluster.conf.builtin import BUILTIN_CLUSTERS, builtin_cluster
from simcore.errors import InputError
from simcore.experiments.api import choose_cluster
from simcore.reports.figures import Group
from simcore.reports.text import summary_text
from simcore.scheduling.policy import Policy
from simcore.workloads.swf import GENERATED
from tests.research.traces import HALF_FAIL, THREE_JOBS, rows_of, sacct, swf


def test_the_table_has_a_row_for_each_job_and_policy(batchlab):
    batchlab("replay three.swf --nodes 4 --policy easy --policy fcfs --out jobs.csv")
    assert Path("jobs.csv").read_text().splitlines() == [
        "job_id,submit,start,end,nodes,label,state,user,partition,cpus,limit,recorded_wait,policy",
        "1,0,0,100,3,,COMPLETED,user1,batch,3,100,0,easy",
        "2,10,100,150,4,,COMPLETED,user1,batch,4,60,200,easy",
        "3,20,20,25,1,,COMPLETED,user2,batch,1,30,40,easy",
        "1,0,0,100,3,,COMPLETED,user1,batch,3,100,0,fcfs",
        "2,10,100,150,4,,COMPLETED,user1,batch,4,60,200,fcfs",
        "3,20,150,155,1,,COMPLETED,user2,batch,1,30,40,fcfs",
    ]


def test_rows_are_in_order_of_id_and_not_of_submission():
    result = simcore.replay(swf((50, 5, 1, 5, -1, 1), (0, 5, 1, 5, -1, 1)), nodes=1, policy="fcfs")
    assert [(job.job_id, job.start) for job in result.jobs] == [(1, 50), (2, 0)]
    assert result.csv_rows().startswith(b"1,50,50,55,1,,COMPLETED,user1,batch,1,5,,fcfs\n2,0,")


def test_the_summary_follows_the_definitions():
    summary = simcore.replay(THREE_JOBS, nodes=4, policy="fcfs").summary
    assert (summary.median_wait, summary.p95_wait, summary.max_wait) == (90, 130, 130)
    assert summary.mean_wait == pytest.approx(220 / 3)
    assert summary.mean_bounded_slowdown == pytest.approx((1 + 140 / 50 + 135 / 10) / 3)
    assert (summary.makespan, summary.utilisation) == (155, pytest.approx(505 / 620))
    assert summary.by_size == (Group("1", 1, 130, 13.5, 40), Group("3-4", 2, 45, 1.9, 100))
    assert summary.by_user == (Group("user1", 2, 45, 1.9, 100), Group("user2", 1, 130, 13.5, 40))


def test_skipped_records_are_counted_by_reason(batchlab):
    Path("t").write_bytes(swf((0, 5, 1, 5, 0, 1), (0, 0, 1, 5, 0, 1), (0, 0, 1, 5, 0, 1)))
    assert "skipped (no run time): 2\n" in batchlab("replay t --nodes 1 --policy easy").out


def test_a_generated_job_cancelled_while_waiting_has_a_row_but_no_wait():
    cancelled = b"4 30 20 0 4 -1 -1 4 60 -1 5 1 -1 -1 -1 -1 -1 -1\n"
    assert simcore.replay(THREE_JOBS + cancelled, nodes=9).skipped == {"never started": 1}
    result = simcore.replay(f"; Computer: {GENERATED}\n".encode() + THREE_JOBS + cancelled, nodes=4)
    assert result.jobs[3][:5] == (4, 30, 50, 50, 0)
    assert (result.summary.jobs, result.states["CANCELLED"]) == (3, 1)


def test_a_heterogeneous_job_counts_all_its_parts():
    dump = sacct("a", "a").replace(b"\n1|", b"\n7+0|").replace(b"\n2|", b"\n7+1|")
    assert [job.nodes for job in simcore.replay(dump, nodes=4).jobs] == [2]


def test_a_result_goes_into_pandas_in_one_line():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame(simcore.replay(THREE_JOBS, nodes=4, policy="fcfs").jobs)
    assert list(frame.start - frame.submit) == [0, 90, 130]


def test_a_policy_may_be_a_class():
    class NarrowestFirst(Policy):
        def schedule(self, now):
            for job in sorted(self.machine.queue, key=lambda job: job.size):
                self.machine.start(job)

    result = simcore.replay(THREE_JOBS, nodes=4, policy=NarrowestFirst)
    assert (result.policy, result.jobs[2].start) == ("NarrowestFirst", 20)


def test_importing_simcore_does_not_import_the_engine():
    code = "import sys, simcore; sys.exit('simcore.engine' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_users_text_stays_text_in_the_table_and_on_the_terminal(batchlab):
    Path("t").write_bytes(sacct("=1+1", 'a,"b"', "],[", "\x1b[2J"))
    printed = batchlab("replay t --nodes 4 --out jobs.csv").out
    assert [row["user"] for row in rows_of("jobs.csv")][:3] == ["'=1+1", 'a,"b"', "],["]
    assert "\x1b" not in printed


def test_a_dump_without_a_header_takes_its_fields(batchlab):
    head, rows = sacct("a", "b").decode().split("\n", 1)
    Path("t").write_bytes(gzip.compress(rows.encode()))
    assert "jobs: 2\n" in batchlab(f"replay t --nodes 2 --fields {head.replace('|', ',')}").out


def test_the_completion_log_is_in_order_of_ending_under_the_workloads_ids(batchlab):
    Path("t").write_bytes(b"".join(b"7" + line for line in THREE_JOBS.splitlines(True)))
    batchlab("replay t --nodes 4 --policy easy --jobcomp log")
    lines = Path("log").read_text().splitlines()
    assert [line.split()[0] for line in lines] == ["JobId=73", "JobId=71", "JobId=72"]
    assert "StartTime=1970-01-01T00:01:40 EndTime=1970-01-01T00:02:30" in lines[2]


def test_a_schedule_written_as_swf_replays_to_its_recorded_waits(batchlab):
    batchlab("replay three.swf --nodes 4 --policy fcfs --swf again.swf.gz")
    jobs = simcore.replay("again.swf.gz", nodes=4, policy="fcfs").jobs
    assert [job.recorded_wait for job in jobs] == [job.start - job.submit for job in jobs]
    assert jobs[2].recorded_wait == 130


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--out missing/jobs.csv", "No such file"),
        ("--report .", "Is a directory"),
        ("--out three.swf", "named twice"),
        ("--out x --report x", "named twice"),
        ("--policy easy --policy hard", "no policy is called 'hard'"),
        ("--policy nowhere:Mine", "cannot load the policy"),
        ("--set bf_interval=soon", "bf_interval=soon"),
        ("--set bf_intervall=5", "not a setting"),
        ("--set NodeName=extra", "not a setting"),
        ("--policy easy,fcfs --jobcomp log", "one policy"),
    ],
)
def test_mistakes_are_refused_before_the_run(batchlab, monkeypatch, options, cause):
    monkeypatch.setattr("simcore.cli.replay.replay", None)
    with pytest.raises((InputError, OSError), match=cause):
        batchlab(f"replay three.swf --nodes 4 {options}")
    assert Path("three.swf").read_bytes() == THREE_JOBS


def test_a_bad_trace_leaves_an_earlier_result_alone(batchlab):
    Path("jobs.csv").write_text("earlier")
    Path("t").write_bytes(THREE_JOBS[:-9])
    with pytest.raises(InputError, match="t: line 3"):
        batchlab("replay t --nodes 4 --out jobs.csv")
    assert Path("jobs.csv").read_text() == "earlier"


def test_a_workload_of_which_nothing_fits_is_an_error():
    with pytest.raises(InputError, match="no job could be replayed"):
        simcore.replay(swf((0, 5, 9, 5, 0, 1)), nodes=4, policy="easy")


@pytest.mark.parametrize("name", BUILTIN_CLUSTERS)
def test_a_setting_changes_nothing_else(name):
    before = builtin_cluster(name)
    changed = choose_cluster(None, cluster=name, settings={"bf_interval": 7, "KillWait": 9}).spec
    assert (changed.settings.scheduler.bf_interval, changed.settings.kill_wait) == (7000, 9000)
    old = before.settings.scheduler.bf_interval // 1000, before.settings.kill_wait // 1000
    back = dict(zip(("bf_interval", "KillWait"), old, strict=True))
    assert choose_cluster(None, cluster=changed, settings=back).spec == before


def test_a_long_run_on_a_terminal_has_a_bar(batchlab, monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr(outputs, "_QUIET_SECONDS", 0)
    assert not batchlab("replay three.swf --nodes 4").err
    monkeypatch.setattr(sys, "stderr", terminal)
    batchlab("replay three.swf --nodes 4")
    assert "slurm [" in terminal.getvalue()
    assert terminal.getvalue().endswith("\r\x1b[K")


def test_the_summary_of_a_real_trace_is_the_expected_one(shared):
    expected = next(
        row
        for row in rows_of(shared / "traces/expected.csv")
        if row["trace"].startswith("KTH") and row["policy"] == "easy"
    )
    text = summary_text(
        simcore.replay(shared / "traces" / expected["trace"], nodes=100, policy="easy")
    )
    for name in ("mean_wait", "makespan", "mean_bounded_slowdown"):
        assert f"{name.replace('_', ' ')}: {expected[name]}" in text


@pytest.mark.parametrize(
    ("pattern", "policy"),
    [("anl", "slurm"), ("ctc", "conservative"), ("kth", "easy"), ("sdsc", "slurm")],
)
def test_runs_are_identical_whatever_the_hash_seed_and_the_snapshot(pattern, policy):
    tables = consistency.tables(pattern, policy, jobs=250, nodes=200, runs=3)
    assert tables[0].count(b"\n") == 251
    assert tables == [tables[0]] * 3


def test_rows_above_the_only_header_are_not_dropped_in_silence():
    head, first, second = sacct("a", "b").splitlines(True)
    with pytest.raises(InputError, match="line 1: this job's row has no header above it"):
        simcore.replay(first + head + second, nodes=2)


def test_a_fixed_width_dump_may_have_spaces_at_the_ends_of_its_lines():
    rows = [line.split("|") for line in sacct("a", "b").decode().splitlines()]
    rows.insert(1, ["-" * 20] * len(rows[0]))
    text = "".join(" ".join(f"{cell:20}" for cell in row) + "   \n" for row in rows)
    assert [job.user for job in simcore.replay(text.encode(), nodes=2).jobs] == ["a", "b"]


def test_a_scenarios_faults_are_reported_and_can_be_repeated(batchlab):
    Path("faults.yaml").write_text(HALF_FAIL)
    batchlab("generate cirne --jobs 60 --nodes 16 --out t")
    line = "replay t --nodes 16 --scenario"
    printed = batchlab(f"{line} faults.yaml --seed 5 --record-faults f --out a --report r").out
    assert " FAILED" in printed
    title = simcore.replay("t", nodes=16, scenario="faults.yaml").sections[0].title
    assert f"\n{title}\n" in printed
    assert f"{title}: slurm" in Path("r").read_text()
    batchlab(f"{line} f --out b")
    batchlab(f"{line} faults.yaml --seed 6 --out c")
    assert rows_of("a") == rows_of("b") != rows_of("c")
