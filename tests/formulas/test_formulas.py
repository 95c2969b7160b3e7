import pytest
from hypothesis import given
from hypothesis import strategies as st

from simcore.formulas import FormulaError, evaluate, free_names, show

JOBS = [
    {"id": 1, "start": 0, "end": 60, "nodes": 2},
    {"id": 2, "start": 30, "end": 90, "nodes": 4},
    {"id": 3, "start": 90, "end": None, "nodes": 8},
    {"id": 4, "start": None, "end": None, "nodes": 1},
]


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("2 * hour + 20 * hour / 4", 25200),
        ("jobs.nodes", [2, 4, 8, 1]),
        ("max(jobs.end)", 90),
        ("sum(job.nodes for job in jobs if job.start > 0)", 12),
        ("[a.id for a in jobs for b in jobs if a.start == b.end and b.end]", [3]),
        ("peak(jobs)", 2),
        ("1 < first(jobs).nodes <= 2 and 'x' not in 'abc'", True),
        ("hms(4 * hour + 180) if jobs else 'never'", "4:03:00"),
        ("duration(17.5 * hour)", "17 h 30 min"),
        ("jobs[-1].id", 4),
    ],
)
def test_formulas_give_their_values(formula, value):
    assert evaluate(formula, {"jobs": JOBS}) == value


@pytest.mark.parametrize("formula", ["last([]).end + 1", "min([])", "1 / 0", "jobs[9].id", "-none"])
def test_a_missing_value_spreads(formula):
    assert evaluate(formula, {"jobs": JOBS}) is None


def test_a_missing_value_is_neither_large_nor_small():
    assert evaluate("[none < 1, none >= 1]", {}) == [False, False]


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("open('/etc/passwd')", "no function open"),
        ("''.__class__", "has no fields"),
        ("'a'.upper()", "only functions"),
        ("lambda: 1", "no Lambda"),
        ("9 ** 9 ** 9", "range error"),
        ("'a' * 1000000000", "needs numbers"),
        ("range(1000000000)", "at most"),
        ("[[a for a in range(9999)] for b in range(9999)]", "too many steps"),
        ("-" * 1500 + "1", "nested too deeply"),
        ("first(jobs).nodez", "no field nodez, only id, start"),
    ],
)
def test_bad_formulas_name_their_cause(formula, cause):
    with pytest.raises(FormulaError, match=cause):
        evaluate(formula, {"jobs": JOBS})


def test_free_names_leave_out_functions_constants_and_loop_names():
    assert free_names("count(j for j in jobs if j.end < limit * hour)") == {"jobs", "limit"}


@pytest.mark.parametrize(
    ("formula", "names"),
    [
        ("job.end + count(job for job in jobs)", {"job", "jobs"}),
        ("[job for job in job.after]", {"job"}),
        ("[a + b for a in b for b in a.parts if b > c]", {"b", "c"}),
        ("[[x for x in row] for row in rows] + [row]", {"rows", "row"}),
    ],
)
def test_a_loop_binds_its_name_only_inside_itself(formula, names):
    assert free_names(formula) == names


def test_numbers_show_without_noise():
    assert show([0.1 + 0.2, 4.0, 100, None]) == "0.3, 4, 100, none"


WORDS = "jobs ( ) [ ] , . end + - * / ** % 1 0 1e308 'a' none for in if else x not < peak join"


@given(st.lists(st.sampled_from(WORDS.split()), max_size=10))
def test_any_formula_gives_a_plain_value_or_a_formula_error(words):
    try:
        value = evaluate(" ".join(words), {"jobs": JOBS})
    except FormulaError:
        return
    assert isinstance(value, int | float | str | list | dict | None)
