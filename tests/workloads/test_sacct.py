import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from simcore.cluster.conf.builtin import builtin_cluster
from simcore.cluster.spec import uniform_cluster
from simcore.engine.controller import Controller
from simcore.errors import InputError
from simcore.lab.driving import printed, type_lines
from simcore.lab.setup import Setup, create_lab
from simcore.units import HOUR, MINUTE
from simcore.workloads.reading import read_workload
from simcore.workloads.replaying import replay

HEADER = "JobID|JobName|User|Partition|Submit|Start|End|Timelimit|NNodes|NCPUS|ReqMem|State"
DAY = "2026-05-04T"
DUMP = f"""{HEADER}
7|mesh|u1|batch|{DAY}08:00:00|{DAY}08:00:10|{DAY}09:00:10|02:00:00|2|64|4Gn|COMPLETED
7.batch|batch|||{DAY}08:00:10|{DAY}08:00:10|{DAY}09:00:10||1|32||COMPLETED
8_1|scan|u2|batch|{DAY}08:10:00|{DAY}08:10:00|{DAY}08:15:00|00:30:00|1|4|500Mc|FAILED
8_2|scan|u2|batch|{DAY}08:10:00|{DAY}08:10:00|{DAY}08:40:20|00:30:00|1|4|500Mc|TIMEOUT
9|huge|u3|batch,gpu|{DAY}08:20:00|None|{DAY}08:25:00|Partition_Limit|4|4|0|CANCELLED by 12
10+0|pair|u1|batch|{DAY}08:30:00|{DAY}09:00:10|{DAY}09:10:10|UNLIMITED|1|1|1G|COMPLETED
10+1|pair|u1|batch|{DAY}08:30:00|{DAY}09:00:10|{DAY}09:10:10|UNLIMITED|2|2|1G|COMPLETED
12|late|u1|batch|{DAY}08:40:00|{DAY}09:30:00|Unknown|02:00:00|1|1|1G|RUNNING
"""


def essence(text, **options):
    data = text if isinstance(text, bytes) else text.encode()
    arrivals = read_workload(data, detailed=True, whole_nodes=False, **options).arrivals
    return [(a.id, a.at, a.request.user, a.request.resources, a.work) for a in arrivals]


def test_jobs_replay_with_their_outcomes_under_slurm():
    workload = read_workload(DUMP.encode(), detailed=True)
    schedule = replay(workload, Controller(uniform_cluster(4, "slurm")))
    assert [(a.label, j.state) for a, j in zip(schedule.arrivals, schedule.jobs, strict=True)] == [
        ("7", "COMPLETED"),
        ("8_1", "FAILED"),
        ("8_2", "TIMEOUT"),
        ("10+0", "COMPLETED"),
    ]
    assert len({arrival.id for arrival in schedule.arrivals}) == 4
    assert schedule.jobs[-1].het_size == 2
    assert schedule.skipped == {"a job step": 1, "never started": 1, "still running": 1}


def test_sizes_and_times_are_read_in_their_units():
    mesh, scan, *_ = read_workload(DUMP.encode(), whole_nodes=False).arrivals
    assert (mesh.request.resources.memory_per_node, mesh.request.resources.tasks) == (4096, 64)
    assert (mesh.work.run_time, mesh.recorded_wait) == (HOUR, 10_000)
    assert (scan.request.resources.memory_per_node, scan.request.time_limit) == (2000, 30 * MINUTE)


@pytest.mark.parametrize(
    "saved",
    [
        DUMP.replace("\n", "|\n"),
        DUMP.replace("batch,gpu", "gpu").replace("|", ","),
        DUMP.replace("|", ";|;"),
        DUMP.replace("|", "\t").replace(DAY, "04.05.2026 "),
        DUMP.replace("mesh", "sort|uniq|wc"),
        DUMP.replace("mesh", "two\nlines"),
        "\ufeffJobs in May\r\n\r\n" + DUMP.replace("\n", "\r\n") + "|||\r\n",
        DUMP.replace(HEADER, HEADER.upper()),
        DUMP + DUMP,
        "\n".join(",".join(f'"{c}"' for c in row.split("|")) for row in DUMP.splitlines()),
        gzip.compress(DUMP.encode()),
    ],
)
def test_a_dump_saved_another_way_gives_the_same_jobs(saved):
    assert essence(saved) == essence(DUMP)


def test_a_row_that_could_be_cut_in_two_ways_is_counted_and_not_guessed():
    assert read_workload(DUMP.replace("|", ",").encode()).skipped["columns run together"] == 1


def test_a_dump_without_a_header_needs_its_fields():
    body = DUMP.partition("\n")[2]
    with pytest.raises(InputError, match="--fields"):
        essence(body)
    assert essence(body, fields=HEADER.split("|")) == essence(DUMP)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (DUMP[:-30], "line 9: it has 7 cells.*cut short"),
        (DUMP.replace(DAY, "04/05/2026 "), "line 2: Submit is '04/05/2026 08:00:00'"),
        (DUMP.replace("|64|", "|many|"), "line 2: NCPUS is 'many'"),
        ("JobID|JobName|State\n7|mesh|COMPLETED\n", "no Submit, Start, End, NNodes. Make one with"),
    ],
)
def test_a_bad_dump_gets_its_line_and_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        essence(text)


@pytest.mark.parametrize(
    "options",
    ["-o jobid,user,submit,start,end,nnodes,ncpus,timelimit,state,submitline%70", "--json"],
)
def test_a_labs_own_sacct_output_replays_with_its_dependencies(options):
    lab, _ = create_lab(Setup(builtin_cluster("classic")))
    type_lines(lab, "sbatch -N 3 --wrap 'sleep 600'\nsbatch -d afterok:1 --wrap false\nsleep 1h")
    workload = read_workload(printed(type_lines(lab, f"sacct {options}")).encode(), detailed=True)
    first, second = replay(workload, Controller(uniform_cluster(8, "slurm"))).jobs
    assert (first.node_count, first.end - first.start, second.state) == (3, 10 * MINUTE, "FAILED")
    assert second.start >= workload.arrivals[0].at + 10 * MINUTE


@pytest.mark.parametrize(("name", "ran", "steps"), [("parsable2", 9, 5), ("fixed-width", 4, 2)])
def test_the_samples_from_sites_are_read(shared, name, ran, steps):
    workload = read_workload((shared / "wild" / "sacct" / f"{name}.txt").read_bytes())
    assert (len(workload.arrivals), workload.skipped["a job step"]) == (ran, steps)


@given(st.integers(0, len(DUMP)), st.integers(0, 30), st.text('|\n"0:-+_.Tx ', max_size=4))
def test_a_damaged_dump_is_read_or_refused(position, removed, added):
    try:
        arrivals = essence(DUMP[:position] + added + DUMP[position + removed :])
    except InputError:
        return
    assert all(work.run_time >= 0 for *_, work in arrivals)


@pytest.mark.parametrize("number", [int, float, str])
def test_json_numbers_may_have_been_saved_as_fractions_or_text(number):
    times = {"submission": 1_700_000_000, "start": 1_700_000_010, "end": 1_700_000_070, "limit": 5}
    job = {
        "job_id": number(70),
        "het": {"job_id": number(0)},
        "state": {"current": "COMPLETED"},
        "time": {name: number(time) for name, time in times.items()},
        "tres": {"allocated": [{"type": "node", "count": number(20)}]},
    }
    (arrival,) = read_workload(json.dumps({"jobs": [job]}).encode()).arrivals
    assert (arrival.id, arrival.label, arrival.work.run_time) == (70, "70", MINUTE)
    assert (arrival.request.resources.min_nodes, arrival.request.time_limit) == (20, 5 * MINUTE)
