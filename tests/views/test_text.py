import pytest
from hypothesis import given
from hypothesis import strategies as st

from simcore.cluster.conf.values import parse_memory, parse_time_limit
from simcore.slurm.text.dates import DateError, parse_date
from simcore.slurm.text.ids import JobId, parse_job_id
from simcore.slurm.text.sizes import memory_text
from simcore.slurm.text.times import iso_date, long_duration, short_duration
from simcore.units import MINUTE

NOW = parse_date("2030-03-15T09:30", 0)


@pytest.mark.parametrize(
    ("text", "ahead", "behind"),
    [
        ("16:00", "2030-03-15T16:00:00", "2030-03-15T16:00:00"),
        ("8:00am", "2030-03-16T08:00:00", "2030-03-15T08:00:00"),
        ("midnight", "2030-03-16T00:00:00", "2030-03-15T00:00:00"),
        ("0101", "2031-01-01T00:00:00", "2030-01-01T00:00:00"),
        ("12/24-12:15PM", "2030-12-24T12:15:00", "2029-12-24T12:15:00"),
        ("now-2days", "2030-03-13T09:30:00", "2030-03-13T09:30:00"),
        ("tomorrow teatime", "2030-03-16T16:00:00", "2030-03-16T16:00:00"),
    ],
)
def test_what_a_date_leaves_out_depends_on_which_way_it_looks(text, ahead, behind):
    assert iso_date(parse_date(text, NOW)) == ahead
    assert iso_date(parse_date(text, NOW, past=True)) == behind


@pytest.mark.parametrize("text", ["", "yesterday", "25:00", "2030-13-01", "now+9999999999weeks"])
def test_other_dates_are_refused(text):
    with pytest.raises(DateError):
        parse_date(text, NOW)


@given(st.integers(0, 1_000_000))
def test_a_printed_limit_reads_back(minutes):
    for show in (short_duration, long_duration):
        assert parse_time_limit(show(minutes * MINUTE)) == minutes * MINUTE


@pytest.mark.parametrize(
    ("typed", "shown"), [("1500", "1500M"), ("1536m", "1.50G"), ("2GB", "2G"), ("1k", "1M")]
)
def test_memory_is_shown_in_the_largest_unit_that_is_exact(typed, shown):
    assert memory_text(parse_memory(typed)) == shown


def test_a_job_id_may_name_tasks_and_a_step():
    assert parse_job_id("7_[1-3,8].batch") == JobId(7, (range(1, 4), range(8, 9)), None, "batch")


def test_an_unknown_unit_is_blamed_on_its_number():
    with pytest.raises(DateError, match=r"\(pos=4\): now\+1h$"):
        parse_date("now+1h", NOW)
