from tests.teaching.conftest import _fresh_rate_limits, school  # noqa: F401
