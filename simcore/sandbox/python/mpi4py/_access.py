"""Windows on other ranks' memory."""

from array import array
from itertools import accumulate

from _lab import host, system

from mpi4py import _requests as kinds
from mpi4py._data import OPS, Datatype, Message
from mpi4py._errors import MPIError
from mpi4py._requests import PROC_NULL, Request

LOCK_EXCLUSIVE, LOCK_SHARED = 1, 2
MODE_NOCHECK, MODE_NOPRECEDE, MODE_NOPUT, MODE_NOSTORE, MODE_NOSUCCEED = 1, 2, 4, 8, 16
_PAGE = 65536
_POSTED, _COMPLETED = 0, 1
_shared_pages = []
"""Other ranks can write to them for ever, so they are never used for anything else."""


def Alloc_mem(size, info=None):
    return memoryview(bytearray(size))


def Free_mem(mem):
    """It is freed when nothing uses it any more."""


class Win:
    default_comm = None

    @classmethod
    def Create(cls, memory, disp_unit=1, info=None, comm=None):
        self, view = cls(), memoryview(b"" if memory is None else memory)
        self._view, self._comm, self._requests = view, (comm or cls.default_comm).Dup(), []
        self._places = self._comm.allgather((host.address(view), view.nbytes, disp_unit))
        return self

    @classmethod
    def Allocate(cls, size, disp_unit=1, info=None, comm=None):
        return cls.Create(bytearray(size), disp_unit, info, comm)

    @classmethod
    def Allocate_shared(cls, size, disp_unit=1, info=None, comm=None):
        comm = comm or cls.default_comm
        sizes, hosts = zip(*comm.allgather((int(size), system.me.host)), strict=True)
        if len(set(hosts)) > 1:
            raise MPIError("MPI_ERR_RMA_SHARED: Memory cannot be shared")
        whole = (sum(sizes) // _PAGE + 1) * _PAGE
        _shared_pages.append(room := bytearray(whole + _PAGE))
        pages = memoryview(room)[-host.address(room) % _PAGE :]
        host.call(b"mpi_share", comm._number, host.address(pages), whole)
        parts = [pages[end - n : end] for n, end in zip(sizes, accumulate(sizes), strict=True)]
        self = cls.Create(parts[comm.rank], disp_unit, info, comm)
        self._parts = parts
        return self

    def Shared_query(self, rank):
        if rank == PROC_NULL:
            rank = next((n for n, part in enumerate(self._parts) if part), 0)
        return self._parts[rank], self._places[rank][2]

    def Get_group(self):
        return self._comm.group

    group = property(Get_group)

    def tomemory(self):
        return self._view

    def __buffer__(self, flags):
        return self._view

    def _reach(self, name, kind, rank, target, **details):
        if rank == PROC_NULL:
            return
        start, size, unit = self._places[rank]
        place, *rest = target if isinstance(target, list | tuple) else [target]
        if any(isinstance(each, Datatype) and not each.is_plain for each in rest):
            raise NotImplementedError("in the simulator's mpi4py, a target's datatype has no gaps")
        at = unit * int(place or 0)
        if len(rest) == 2:
            for message in filter(None, (details.get("send"), details.get("receive"))):
                message.size = min(message.size, rest[0] * rest[1].size)
        if not 0 <= at <= size - (details.get("receive") or details["send"]).size:
            raise MPIError("MPI_ERR_RMA_RANGE: invalid RMA address range")
        request = Request.of(kind, self._comm._number, rank, start + at, **details)
        self._requests.append(request.begin(name))

    def Put(self, origin, target_rank, target=None):
        self._reach("Put", kinds.PUT, target_rank, target, send=Message(origin))

    def Get(self, origin, target_rank, target=None):
        self._reach("Get", kinds.GET, target_rank, target, receive=Message(origin, is_written=True))

    def Get_accumulate(self, origin, result, target_rank, target=None, op=OPS["SUM"]):
        send = Message(None if op is OPS["NO_OP"] else origin)
        receive = None if result is None else Message(result, is_written=True)
        reduction = 0 if op in (OPS["REPLACE"], OPS["NO_OP"]) else op.for_host(send.kind)
        self._reach(
            "Accumulate", kinds.ACCUMULATE, target_rank, target,
            send=send, receive=receive, reduction=reduction,
        )  # fmt: skip

    def Accumulate(self, origin, target_rank, target=None, op=OPS["SUM"]):
        self.Get_accumulate(origin, None, target_rank, target, op)

    def Fetch_and_op(self, origin, result, target_rank, target_disp=0, op=OPS["SUM"]):
        self.Get_accumulate(origin, result, target_rank, target_disp, op)

    def Compare_and_swap(self, origin, compare, result, target_rank, target_disp=0):
        both = b"".join(each.content for each in map(Message, (origin, compare)))
        self._reach(
            "Compare_and_swap", kinds.COMPARE_AND_SWAP, target_rank, target_disp,
            send=Message(both), receive=Message(result, is_written=True),
        )  # fmt: skip

    def Rput(self, origin, target_rank, target=None):
        self.Put(origin, target_rank, target)
        return Request() if target_rank == PROC_NULL else self._requests[-1]

    def Rget(self, origin, target_rank, target=None):
        self.Get(origin, target_rank, target)
        return Request() if target_rank == PROC_NULL else self._requests[-1]

    def Flush(self, rank=None):
        Request.Waitall(self._requests)
        self._requests.clear()

    def Fence(self, assertion=0):
        self.Flush()
        self._comm.Barrier()

    def Lock(self, rank, lock_type=LOCK_EXCLUSIVE, assertion=0):
        is_exclusive = lock_type == LOCK_EXCLUSIVE
        Request.of(kinds.LOCK, self._comm._number, rank, is_exclusive).complete("Win_lock")

    def Unlock(self, rank):
        self.Flush()
        Request.of(kinds.UNLOCK, self._comm._number, rank).complete("Win_unlock")

    def Lock_all(self, assertion=0):
        for rank in range(self._comm.size):
            self.Lock(rank, LOCK_SHARED)

    def Unlock_all(self):
        for rank in range(self._comm.size):
            self.Unlock(rank)

    def _signal(self, move, group, tag):
        for rank in group.Translate_ranks(None, self._comm.group):
            move(array("b"), rank, tag)

    def Post(self, group, assertion=0):
        self._origins = group
        self._signal(self._comm.Send, group, _POSTED)

    def Start(self, group, assertion=0):
        self._targets = group
        self._signal(self._comm.Recv, group, _POSTED)

    def Complete(self):
        self.Flush()
        self._signal(self._comm.Send, self._targets, _COMPLETED)

    def Wait(self):
        self._signal(self._comm.Recv, self._origins, _COMPLETED)
        return True

    Free = free = Fence
    Flush_all = Flush_local = Flush_local_all = Sync = Flush
