"""The interface of mpi4py, written for the simulator's MPI."""

from types import SimpleNamespace

__version__ = "4.1.0"
rc = SimpleNamespace(initialize=True, finalize=None, threads=True, thread_level="multiple")
