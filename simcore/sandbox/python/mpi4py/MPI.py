"""Importing this starts MPI."""

import atexit

import mpi4py
from mpi4py import _world

globals().update(_world.NAMES)
atexit.register(_world.Finalize)
if mpi4py.rc.initialize:
    _world.Init()
