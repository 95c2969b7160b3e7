"""As tests.settings, but on a PostgreSQL and a Redis that live as long as this process.

pytest tests/teaching --ds tests.real_settings
"""

import atexit
import json
import os
import secrets
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from tests import stack

_logs, _password = TemporaryDirectory(prefix="batchlab-services-"), secrets.token_hex()
_postgres = stack.Postgres(_password, Path(_logs.name, "postgres.log"))
_redis = stack.Redis(_password, Path(_logs.name, "redis.log"))
atexit.register(_postgres.remove)
atexit.register(_redis.crash)
_postgres.start()
_redis.start()
# Emptying every table after each test is slow if it has to reach the disk.
with _postgres.connect() as _database:
    _database.execute("ALTER SYSTEM SET fsync = off")
    _database.execute("SELECT pg_reload_conf()")

_urls = {
    "DATABASE_URL": _postgres.url.replace("@", f":{_password}@"),
    "REDIS_URL": _redis.url.replace("//", f"//:{_password}@"),
}
with patch.dict(os.environ, BATCHLAB_TEST_SERVICES=json.dumps(_urls)):
    from tests.settings import *  # noqa: F403
