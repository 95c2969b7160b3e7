"""Installing from git builds the wheel, so this covers both ways of getting the package."""

import os
import re
import subprocess
import sys
from urllib.parse import urljoin
from urllib.request import HTTPCookieProcessor, build_opener

import pytest

from tests.stack import OUR_VARIABLES, ROOT


@pytest.mark.skipif(not os.environ.get("CI"), reason="it downloads every dependency again")
def test_an_install_from_git_serves_the_demo_outside_the_checkout(tmp_path):
    hidden = (*OUR_VARIABLES, "PYTHONPATH", "VIRTUAL_ENV")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(hidden)}
    here = {"cwd": tmp_path, "env": environment, "text": True}
    subprocess.run([sys.executable, "-m", "venv", "env"], check=True, **here)
    subprocess.run(["env/bin/pip", "install", "-q", f"git+{ROOT.as_uri()}"], check=True, **here)
    checked = subprocess.check_output(["env/bin/batchlab", "exercise", "check", "gpus"], **here)
    assert checked.startswith("ok gpus")

    serve = ["env/bin/batchlab", "serve", "--demo", "--port", "0"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, **here) as server:
        try:
            link = next(line for line in server.stdout if line.startswith("student: ")).split()[1]
            browser = build_opener(HTTPCookieProcessor())
            page = browser.open(link, timeout=120).read().decode()
            assets = re.findall(r'"(/static/[^"]+\.(?:js|css))"', page)
            assert any("lab" in asset and asset.endswith(".js") for asset in assets)
            assert all(browser.open(urljoin(link, asset)).read() for asset in assets)
        finally:
            server.terminate()
