import pytest

from simcore.formulas import FormulaError, evaluate
from simcore.formulas.pages import Page, Paged

JOIN = "[job.id for job in jobs if any(run.finished and run.job == job.id for run in runs)]"


class Watched(dict):
    reads = 0

    def __getitem__(self, name):
        Watched.reads += 1
        return super().__getitem__(name)


def jobs(*ids):
    return Page([Watched(id=each) for each in ids])


def runs(*ids):
    return Page([{"job": each, "finished": True} for each in ids])


def test_a_loop_goes_only_through_new_pages_until_a_name_that_it_uses_changes():
    old, memos, formula = jobs(1, 2), {}, "[job.id for job in jobs if job.id > least]"
    assert evaluate(formula, {"jobs": Paged([old, jobs(3)], memos), "least": 1}) == [2, 3]
    Watched.reads = 0
    assert evaluate(formula, {"jobs": Paged([old, jobs(4)], memos), "least": 1}) == [2, 4]
    assert Watched.reads == 2
    assert evaluate(formula, {"jobs": Paged([old, jobs(4)], memos), "least": 2}) == [4]


def test_a_new_record_in_another_list_reaches_only_the_page_that_sought_it():
    names, first = {"jobs": Paged([jobs(1, 2), jobs(3)], {})}, runs(1)
    assert evaluate(JOIN, names | {"runs": Paged([first, runs()], {})}) == [1]
    Watched.reads = 0
    assert evaluate(JOIN, names | {"runs": Paged([first, runs(9)], {})}) == [1]
    assert Watched.reads == 0
    assert evaluate(JOIN, names | {"runs": Paged([first, runs(3)], {})}) == [1, 3]
    assert evaluate(JOIN, names | {"runs": Paged([runs(2), runs()], {})}) == [2]


def test_matching_the_records_of_two_long_lists_stays_within_the_limit():
    names = {"jobs": jobs(*range(3000)).items, "runs": runs(*range(0, 3000, 2)).items}
    assert evaluate(JOIN, names) == list(range(0, 3000, 2))


def test_a_field_that_does_not_exist_is_still_reported():
    with pytest.raises(FormulaError, match="no field jbo"):
        evaluate(JOIN.replace("run.job", "run.jbo"), {"jobs": jobs(1).items, "runs": runs(1).items})


def test_remembered_pages_count_towards_the_limit():
    formula, memos = "count(job for job in jobs if count(range(90000)))", {}
    pages = [jobs(1, 2, 3, 4), jobs(5, 6, 7, 8), jobs(9, 10, 11, 12)]
    assert evaluate(formula, {"jobs": Paged(pages[:2], memos)}) == 8
    with pytest.raises(FormulaError, match="too many steps"):
        evaluate(formula, {"jobs": Paged(pages, memos)})
