import os
import shutil

import pytest

from tests.gateway.people import Person
from tests.stack import Stack, free_port


@pytest.fixture(scope="session")
def gateway(tmp_path_factory):
    if not all(map(shutil.which, ("ssh", "scp", "sftp", "rsync"))) and not os.environ.get("CI"):
        pytest.skip("needs OpenSSH's client and rsync")
    environment = {"BATCHLAB_SSH_PORT": str(free_port())}
    with Stack("embedded", tmp_path_factory.mktemp("gateway"), environment=environment) as stack:
        stack.course = stack.evaluate("seed_sandboxes(40)")
        yield stack
        assert "Traceback" not in stack.log("serve"), stack.log("serve")


@pytest.fixture
def student(gateway, tmp_path):
    return Person(gateway, gateway.course["students"].pop(), tmp_path)
