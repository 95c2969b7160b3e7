import subprocess
import sys

LIST_DECLARED = """
import importlib, pkgutil, simcore
from simcore.lab.world import COMMANDS
from simcore.shell import command
for module in pkgutil.walk_packages(simcore.__path__, "simcore."):
    if "__main__" not in module.name and "sandbox" not in module.name:
        importlib.import_module(module.name)
print(sorted({(module, name) for name, module in COMMANDS.items()} ^ set(command._declared)))
"""


def test_the_names_read_from_the_source_are_those_that_importing_declares():
    found = subprocess.run([sys.executable, "-c", LIST_DECLARED], capture_output=True, text=True)
    assert (found.stdout, found.stderr) == ("[]\n", "")
