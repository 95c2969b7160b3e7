"""Windows on other ranks' memory, and files that the ranks share."""

import os

from _lab import host

from mpi4py import _requests as kinds
from mpi4py._data import OPS, Message, MPIError, memory
from mpi4py._requests import Request

LOCK_EXCLUSIVE, LOCK_SHARED = 1, 2
MODE_CREATE, MODE_RDONLY, MODE_WRONLY, MODE_RDWR, MODE_EXCL = 1, 2, 4, 8, 64


class Win:
    @classmethod
    def Create(cls, memory, disp_unit=1, info=None, comm=None):
        self, view = cls(), memoryview(b"" if memory is None else memory)
        self._view, self._comm, self._requests = view, comm.Dup(), []
        self._places = self._comm.allgather((host.address(view), view.nbytes, disp_unit))
        return self

    @classmethod
    def Allocate(cls, size, disp_unit=1, info=None, comm=None):
        return cls.Create(bytearray(size), disp_unit, info, comm)

    def tomemory(self):
        return self._view

    def __buffer__(self, flags):
        return self._view

    def _reach(self, name, kind, rank, target, **details):
        start, size, unit = self._places[rank]
        at = unit * ((target[0] if isinstance(target, list | tuple) else target) or 0)
        if not 0 <= at <= size - (details.get("send") or details["receive"]).size:
            raise MPIError("MPI_ERR_RMA_RANGE: invalid RMA address range")
        request = Request.of(kind, self._comm._number, rank, start + at, **details)
        self._requests.append(request.begin(name))

    def Put(self, origin, target_rank, target=None):
        self._reach("Put", kinds.PUT, target_rank, target, send=Message(origin))

    def Get(self, origin, target_rank, target=None):
        self._reach("Get", kinds.GET, target_rank, target, receive=Message(origin, is_written=True))

    def Get_accumulate(self, origin, result, target_rank, target=None, op=OPS["SUM"]):
        send, receive = Message(origin), Message(result, is_written=True)
        reduction = 0 if op is OPS["REPLACE"] else op.for_host(send.kind)
        self._reach(
            "Accumulate", kinds.ACCUMULATE, target_rank, target,
            send=send, receive=receive, reduction=reduction,
        )  # fmt: skip

    def Accumulate(self, origin, target_rank, target=None, op=OPS["SUM"]):
        self.Get_accumulate(origin, None, target_rank, target, op)

    def Fetch_and_op(self, origin, result, target_rank, target_disp=0, op=OPS["SUM"]):
        self.Get_accumulate(origin, result, target_rank, target_disp, op)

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

    Free = Fence


class File:
    """Its views may have a displacement and an elementary type, but no holes."""

    @classmethod
    def Open(cls, comm, filename, amode=MODE_RDONLY, info=None):
        self = cls()
        self._comm, self._start, self._unit, self._position = comm, 0, 1, 0
        access = os.O_RDONLY if amode & MODE_RDONLY else os.O_RDWR
        try:
            if amode & MODE_CREATE and not comm.rank:
                os.close(os.open(filename, os.O_RDWR | os.O_CREAT))
            comm.Barrier()
            self._fd = os.open(filename, access)
        except FileNotFoundError:
            raise MPIError("MPI_ERR_NO_SUCH_FILE: no such file or directory") from None
        return self

    def Set_view(self, disp=0, etype=None, filetype=None, datarep="native", info=None):
        if filetype and not filetype.is_plain:
            raise NotImplementedError("the simulator's mpi4py has no file views with holes")
        self._start, self._unit, self._position = disp, etype.size if etype else 1, 0

    def Write_at(self, offset, buf, status=None):
        message, done = Message(buf), 0
        data, at = memory(message.address, message.size), self._start + offset * self._unit
        while done < len(data):
            done += os.pwrite(self._fd, data[done:], at + done)
        self._moved = done

    def Read_at(self, offset, buf, status=None):
        message, done = Message(buf, is_written=True), 0
        room, at = memory(message.address, message.size), self._start + offset * self._unit
        while data := os.pread(self._fd, len(room) - done, at + done):
            room[done : done + len(data)], done = data, done + len(data)
        message.finish()
        self._moved = done
        if status:
            status.count = done

    def Write(self, buf, status=None):
        self.Write_at(self._position, buf, status)
        self._position += self._moved // self._unit

    def Read(self, buf, status=None):
        self.Read_at(self._position, buf, status)
        self._position += self._moved // self._unit

    Write_at_all, Read_at_all, Write_all, Read_all = Write_at, Read_at, Write, Read

    def Seek(self, offset):
        self._position = offset

    def Get_size(self):
        return os.fstat(self._fd).st_size

    def Close(self):
        os.close(self._fd)
        self._comm.Barrier()
