import pytest
from django.core.cache import cache

from tests.teaching.classes import Class


@pytest.fixture(autouse=True)
def _fresh_rate_limits():
    cache.clear()


@pytest.fixture
def school(transactional_db):
    return Class()


@pytest.fixture
def smtp(settings):
    settings.EMAIL_HOST = "mail.example.edu"
