import pytest

from classroom.labs.opening import lab_for
from tests.seed import assign, make_course
from tests.service.direct import Socket


@pytest.fixture
def people(db):
    return make_course(2)


@pytest.fixture
def sandbox(people):
    return assign(people[0])


@pytest.fixture
def student(people):
    return people[2][0]


@pytest.fixture
def lab(student, sandbox):
    return lab_for(student, sandbox)


@pytest.fixture
def socket(lab):
    return Socket(lab)
