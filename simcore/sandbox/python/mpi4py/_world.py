"""The names of `mpi4py.MPI`."""

import sys
import threading
import time
from array import array

from _lab import host, system

from mpi4py import (
    _access,
    _communicators,
    _data,
    _errors,
    _files,
    _groups,
    _intercomms,
    _requests,
    _topologies,
)
from mpi4py._communicators import Comm
from mpi4py._data import BY_FORMAT, DATATYPES, OPS
from mpi4py._errors import MPIError
from mpi4py._requests import Request

MPIError.__name__ = MPIError.__qualname__ = "Exception"
Intracomm, _typedict = Comm, BY_FORMAT | {"F": BY_FORMAT["ff"], "D": BY_FORMAT["dd"]}
BSEND_OVERHEAD, MAX_PROCESSOR_NAME = 128, 256
VERSION, SUBVERSION, COMM_TYPE_SHARED = 3, 1, 0
THREAD_SINGLE, THREAD_FUNNELED, THREAD_SERIALIZED, THREAD_MULTIPLE = range(4)
DATATYPE_NULL = OP_NULL = WIN_NULL = FILE_NULL = None
COMM_WORLD, COMM_SELF, COMM_NULL, REQUEST_NULL = Comm(), Comm(), Comm(), Request()
_access.Win.default_comm = COMM_SELF
_state, _began = "new", 0


def Init():
    global _state, _began
    rank_and_size = array("q", [0, 0, 0])
    host.call(b"mpi_init", host.address(rank_and_size))
    _groups.Group.world_rank, size, _node = rank_and_size
    COMM_WORLD.__init__(0, range(size), "MPI_COMM_WORLD")
    COMM_SELF.__init__(1, [_groups.Group.world_rank], "MPI_COMM_SELF")
    _state, _began = "initialized", time.monotonic_ns()


def Init_thread(required=THREAD_MULTIPLE):
    Init()
    return Query_thread()


def Query_thread():
    """A call that waits holds up the rank's other threads."""
    return THREAD_SERIALIZED


def Finalize():
    global _state
    if _state == "initialized":
        _state = "finalized"
        host.call(b"mpi_finalize")


def Is_thread_main():
    return threading.current_thread() is threading.main_thread()


def Is_initialized():
    return _state != "new"


def Is_finalized():
    return _state == "finalized"


def Wtime():
    return (time.monotonic_ns() - _began) / 1e9


def Wtick():
    return 1e-9


def Get_processor_name():
    return system.me.host


def Get_version():
    return VERSION, SUBVERSION


def Get_library_version():
    return "The batchlab simulator's MPI"


def Get_address(location):
    return host.address(location)


def Aint_add(base, disp):
    return base + disp


def Aint_diff(addr1, addr2):
    return addr1 - addr2


def Attach_buffer(buf):
    """A buffered send keeps a copy of its own."""


def Detach_buffer():
    pass


NAMES = DATATYPES | OPS | _errors.CODES | {"Exception": MPIError, "_typedict": _typedict}
for _names in (
    _access,
    _communicators,
    _data,
    _errors,
    _files,
    _groups,
    _intercomms,
    _requests,
    _topologies,
    sys.modules[__name__],
):
    NAMES |= {name: value for name, value in vars(_names).items() if name[0].isupper()}
NAMES |= {"Message": _requests.MatchedMessage, "get_vendor": lambda: ("Open MPI", (4, 1, 4))}
for _kind in NAMES.values():
    if isinstance(_kind, type) and _kind.__module__.startswith("mpi4py."):
        _kind.__module__ = "mpi4py.MPI"
Comm.__name__ = Comm.__qualname__ = "Intracomm"
