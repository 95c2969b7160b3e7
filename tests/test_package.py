"""Installing from git builds the wheel, so this covers both ways of getting the package."""

import os
import re
import subprocess
import tomllib

import pytest
from packaging.requirements import Requirement

from tests.client import Browser, Tab, lab_id_in
from tests.stack import OUR_VARIABLES, ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
OLDEST, *_, NEWEST = re.findall(r"Python :: (3\.\d+)", " ".join(PROJECT["classifiers"]))


def oldest_dependencies():
    for each in map(Requirement, PROJECT["dependencies"]):
        yield from (f"{each.name}=={at.version}" for at in each.specifier if at.operator == ">=")


def test_allauths_internals_are_imported_in_one_module():
    pattern = re.compile(r"^\s*(from|import) allauth.*\binternal\b", re.M)
    modules = [
        each.name for each in ROOT.glob("classroom/**/*.py") if pattern.search(each.read_text())
    ]
    assert modules == ["allauth_internals.py"]


@pytest.mark.long
@pytest.mark.skipif(not os.environ.get("CI"), reason="it downloads every dependency again")
@pytest.mark.parametrize("version", [OLDEST, NEWEST])
async def test_an_install_from_git_runs_a_lab_outside_the_checkout(tmp_path, version):
    """The oldest Python also gets the oldest libraries that we allow, and no C compiler."""
    hidden = (*OUR_VARIABLES, "PYTHONPATH", "VIRTUAL_ENV")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(hidden)}
    here = {"cwd": tmp_path, "env": environment, "text": True}
    install = ["env/bin/pip", "install", "-q", "--no-compile", f"git+{ROOT.as_uri()}"]
    if version == OLDEST:
        install += oldest_dependencies()
        environment["CC"] = "false"
    else:
        # Optimising takes minutes, and all other tests already run the optimised engine.
        environment["CC"] = """sh -c 'exec cc "$@" -O0' cc"""
    subprocess.run([f"python{version}", "-m", "venv", "env"], check=True, **here)
    subprocess.run(install, check=True, **here)
    assert any(tmp_path.glob("env/lib/*/site-packages/simcore/**/*.so")) == (version == NEWEST)
    checked = subprocess.check_output(["env/bin/batchlab", "exercise", "check", "gpus"], **here)
    assert checked.startswith("ok gpus")

    serve = ["env/bin/batchlab", "serve", "--demo", "--port", "0"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, **here) as server:
        try:
            link = next(line for line in server.stdout if line.startswith("student: ")).split()[1]
            await use_the_lab(link)
        finally:
            server.terminate()


async def use_the_lab(link):
    url = link.partition("/demo/")[0]
    browser = Browser(url)
    page = browser.open(link)
    assets = re.findall(r'"(/static/[^"]+\.(?:js|css))"', page)
    assert any("lab" in asset and asset.endswith(".js") for asset in assets)
    assert all(browser.open(url + asset) for asset in assets)
    async with Tab([url], browser.cookie, lab_id_in(page)) as tab:
        assert "Submitted batch job" in await tab.run("sbatch -t 1 --wrap hostname")
        assert await tab.run("python3 -c 'print(6, 7)' | awk '{print $1 * $2}'") == "42\n"
