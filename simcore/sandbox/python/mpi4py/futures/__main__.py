"""`python3 -m mpi4py.futures SCRIPT`: rank 0 runs it, and the other ranks are its workers."""

import os
import runpy
import sys

from mpi4py import MPI
from mpi4py.futures import MPICommExecutor


def _run(name):
    """Tasks name their functions as in `__main__`, and results their classes as in `__worker__`."""
    if sys.argv[0] == "-m":
        del sys.argv[0]
        _name, spec, code = runpy._get_module_details(sys.argv[0])
        sys.argv[0] = spec.origin
    else:
        sys.path[0] = os.path.dirname(os.path.abspath(sys.argv[0]))
        with open(sys.argv[0], "rb") as file:
            code = compile(file.read(), sys.argv[0], "exec")
    sys.modules["__main__"] = sys.modules["__worker__"] = module = type(sys)(name)
    module.__file__ = sys.argv[0]
    exec(code, vars(module))


del sys.argv[0]
if MPI.COMM_WORLD.rank:
    _run("__worker__")
with MPICommExecutor() as executor:
    if executor:
        _run("__main__")
