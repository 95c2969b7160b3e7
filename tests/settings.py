"""The embedded default, whatever services the environment names, with fast password hashing."""

import json
import os
from tempfile import TemporaryDirectory
from unittest.mock import patch

_data = TemporaryDirectory(prefix="batchlab-tests-")
_ours = ("BATCHLAB_", "SMTP_", "DATABASE_URL", "REDIS_URL")
_others = {name: value for name, value in os.environ.items() if not name.startswith(_ours)}
# Set only by tests.real_settings.
_services = json.loads(os.environ.get("BATCHLAB_TEST_SERVICES", "{}"))

with patch.dict(os.environ, _others | _services, clear=True, BATCHLAB_DATA=_data.name):
    from classroom.settings import *  # noqa: F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Queued work runs at once, in the thread that queued it.
BACKGROUND_INLINE = True
VARIANT_POOL = 0
