import re
import zlib
from pathlib import Path
from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import simcore
from simcore.reports.digests import digest
from simcore.reports.pictures import HEIGHT, WIDTH
from simcore.reports.report import report
from simcore.workloads.cirne import Cirne
from tests.research.traces import THREE_JOBS, sacct, swf


def test_a_report_compares_policies_and_the_recorded_waits(batchlab):
    batchlab("replay three.swf --nodes 4 --policy easy --policy fcfs --report r.html")
    html = Path("r.html").read_text()
    waits = re.findall(r'<th scope="row">(\w+)</th><td>3</td><td>([\d.]+ s)<', html)
    assert waits == [("easy", "30 s"), ("fcfs", "73.3 s"), ("recorded", "80 s")]
    assert "job 2 of user1\nnodes: 4\nwaited 1.5 min, ran 50 s" in html


def test_a_report_loads_nothing_and_users_text_stays_text():
    result = simcore.replay(sacct("<script>a</script>", '"><img src=x>'), nodes=2)
    html = report("<img>", [digest(result, "<script>", "<script>"), digest(result, "<img>")])
    assert "&lt;script&gt;a" in html
    assert not re.search(r"<script|<img|<link|https?:|url\(", html)


def test_a_crowded_schedule_is_pixels_that_are_as_full_as_the_cluster():
    result = simcore.replay(Cirne(jobs=6000, nodes=300).workload(1), nodes=300, policy="easy")
    found = digest(result, "cirne")
    whole, close_up = found.pictures
    pixels = zlib.decompress(whole.png.partition(b"IDAT")[2])
    idle = (pixels.count(0) - HEIGHT) / (WIDTH * HEIGHT)
    assert 1 - idle == pytest.approx(result.summary.utilisation, abs=0.01)
    assert whole.begin <= close_up.begin < close_up.end <= whole.end
    assert len(report("cirne", [found])) < 600_000


def test_jobs_that_share_a_node_are_drawn_side_by_side():
    result = simcore.replay(THREE_JOBS, cluster="campus", policy="easy")
    bands = [band for shape in digest(result, "").pictures[0].shapes for band in shape.bands]
    assert sum(height for _, height in bands) < 1


jobs = st.tuples(
    st.integers(0, 10**6), st.integers(1, 10**5), st.integers(1, 4), st.just(-1),
    st.integers(-1, 10**7), st.just(1),
)  # fmt: skip


@settings(max_examples=40)
@given(st.lists(jobs, min_size=1, max_size=12))
def test_the_curves_add_up_to_the_summary(jobs):
    found = digest(simcore.replay(swf(*jobs), nodes=4, policy="easy"), "")
    for series in filter(None, (found.simulated, found.recorded)):
        summary = series.summary
        waited = summary.mean_wait * summary.jobs / summary.makespan
        assert fmean(series.queued) == pytest.approx(waited, abs=0.001)
        assert fmean(series.busy) == pytest.approx(summary.utilisation, abs=0.001)
    assert not re.search(r"\b(nan|inf)\b", report("", [found]))


def test_the_size_chart_names_each_band_by_its_widest_job():
    trace = swf(*((0, 10, 1 << power, 10, -1, 1) for power in range(17)))
    html = report("", [digest(simcore.replay(trace, nodes=1 << 16, policy="easy"), "")])
    chart = html.partition("Mean wait by size")[2].partition("</svg>")[0]
    assert re.findall(r">([\d-]+)</text>", chart) == [str(1 << power) for power in range(17)]


# Four jobs of two processors side by side, and one of eight after them.
EIGHT_WIDE = swf(*[(0, 100, 2, 100, 0, 1)] * 4, (0, 100, 8, 100, 100, 1))


@pytest.mark.parametrize(
    ("header", "nodes", "share"),
    [
        (b"; MaxProcs: 8\n", 2, 1.0),
        (b"; MaxProcs: 16\n", 2, 0.5),
        (b"; MaxProcs: 8\n", 64, 1.0),
        (b"; MaxProcs: 2\n", 2, None),
        (b"", 2, None),
        (b"", 16, 0.5),
    ],
)
def test_the_recorded_utilisation_is_of_the_real_machine_or_unknown(header, nodes, share):
    found = digest(simcore.replay(header + EIGHT_WIDE, nodes=nodes, policy="easy"), "")
    assert found.recorded_series().summary.utilisation == share
    html = report("", [found])
    assert ("size of the real machine is not known" in html) == (share is None)
    assert max(map(float, re.findall(r">([\d.]+)%<", html))) <= 100


def test_a_recorded_job_keeps_its_real_run_time():
    outran = swf((0, 500, 1, 100, 0, 1))
    found = digest(simcore.replay(outran, nodes=1, policy="easy"), "")
    assert (found.simulated.summary.makespan, found.recorded.summary.makespan) == (100, 500)


def test_skipped_jobs_are_named_before_any_figure(batchlab):
    Path("wide.swf").write_bytes(EIGHT_WIDE)
    Path("s.yaml").write_text("{traces: wide.swf, nodes: 2, policies: [easy, fcfs]}")
    head, first, *_ = batchlab("sweep s.yaml").out.splitlines()
    assert dict(zip(head.split(), first.split(), strict=True))["skipped"] == "1"
    opening = Path("s-results/report.html").read_text().partition("<table")[0]
    assert "The figures leave out 1 of" in opening
    assert "(1 larger than the cluster or partition)" in opening
