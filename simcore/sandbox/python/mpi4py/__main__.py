"""`python3 -m mpi4py SCRIPT`: an exception in one rank ends them all."""

import runpy
import sys
import traceback

from mpi4py import MPI

del sys.argv[0]
try:
    if sys.argv[0] == "-m":
        del sys.argv[0]
        runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
    else:
        runpy.run_path(sys.argv[0], run_name="__main__")
except Exception:
    traceback.print_exc()
    MPI.COMM_WORLD.Abort(1)
