"""Communicators. Upper-case calls carry buffers, and lower-case calls carry pickled objects."""

import pickle
import sys
from array import array
from functools import partialmethod, reduce
from itertools import accumulate

from _lab import host, system

from mpi4py import _requests as kinds
from mpi4py._data import IN_PLACE, OPS, Message, memory
from mpi4py._errors import MPIError
from mpi4py._groups import CONGRUENT, IDENT, Group, Info
from mpi4py._requests import (
    ANY_SOURCE,
    ANY_TAG,
    PROC_NULL,
    UNDEFINED,
    MatchedMessage,
    Prequest,
    Request,
    Status,
)

SUM = OPS["SUM"]
TAG_UB, WTIME_IS_GLOBAL, APPNUM, UNIVERSE_SIZE = 0, 3, 4, 6
ERRORS_RETURN, ERRORS_ARE_FATAL = "MPI_ERRORS_RETURN", "MPI_ERRORS_ARE_FATAL"
_ABORTED = """\
--------------------------------------------------------------------------
MPI_ABORT was invoked on rank {} in communicator MPI_COMM_WORLD
with errorcode {}.
--------------------------------------------------------------------------"""


def _pickled(obj):
    return pickle.dumps(obj, pickle.HIGHEST_PROTOCOL)


def _objects(data, sizes):
    ends = accumulate(sizes)
    return [pickle.loads(data[end - size : end]) for size, end in zip(sizes, ends, strict=True)]


def _with_both_forms(cls):
    """From each `_Name` that describes an operation, make `Name` and the non-blocking `Iname`."""

    def blocking(describe, name):
        def call(self, *args, status=None, **options):
            if name.lower() == "recv" and len(args) == 4:
                *args, status = args
            return describe(self, *args, **options).complete(name.capitalize(), status)

        return call

    def non_blocking(describe, name):
        return lambda self, *args, **options: describe(self, *args, **options).begin(name)

    for name in cls._OPERATIONS.split():
        describe, started = getattr(cls, f"_{name}"), f"I{name.lower()}"
        setattr(cls, name, blocking(describe, name))
        setattr(
            cls, started.lower() if name.islower() else started, non_blocking(describe, started)
        )
    return cls


@_with_both_forms
class Comm:
    topology, _errhandler = UNDEFINED, ERRORS_RETURN
    _OPERATIONS = """Send Ssend Bsend Rsend Recv send ssend bsend recv Barrier Bcast Scatter
    Scatterv Gather Gatherv Allgather Allgatherv Alltoall Alltoallv Reduce Allreduce Scan Exscan
    Reduce_scatter Reduce_scatter_block"""

    def __init__(self, number=None, members=(), name=""):
        self._number, self.group, self.name = number, Group(list(members)), name
        self.size, self._rank = self.group.size, self.group.rank

    @property
    def rank(self):
        if self._number is None:
            raise MPIError("MPI_ERR_COMM: invalid communicator")
        return self._rank

    def __bool__(self):
        return self._number is not None

    def __eq__(self, other):
        return isinstance(other, Comm) and self._number == other._number

    def __hash__(self):
        return hash(self._number)

    def Get_rank(self):
        return self.rank

    def Get_size(self):
        return self.size

    def Get_group(self):
        return self.group

    def Get_name(self):
        return self.name

    def Set_name(self, name):
        self.name = name

    def Compare(self, other):
        likeness = self.group.Compare(other.group)
        return CONGRUENT if likeness == IDENT and self != other else likeness

    def Is_inter(self):
        return False

    def Is_intra(self):
        return True

    is_inter, is_intra = property(Is_inter), property(Is_intra)

    def Get_topology(self):
        return self.topology

    @classmethod
    def Get_parent(cls):
        return Comm()

    def Spawn(self, *args, **options):
        raise NotImplementedError("the simulator's MPI has no dynamic processes")

    Spawn_multiple = Accept = Connect = Spawn

    def Set_errhandler(self, errhandler):
        self._errhandler = errhandler

    def Get_errhandler(self):
        return self._errhandler

    def Get_attr(self, keyval):
        return {TAG_UB: 2**31 - 1, APPNUM: 0, WTIME_IS_GLOBAL: 0}.get(keyval)

    def Set_info(self, info):
        pass

    def Get_info(self):
        return Info()

    info, is_topo = property(Get_info), property(lambda self: self.topology != UNDEFINED)

    def Free(self):
        self._number = None

    free = Disconnect = Free

    def Abort(self, errorcode=0):
        sys.stdout.flush()
        print(_ABORTED.format(Group.world_rank, errorcode), file=sys.stderr)
        host.call(b"mpi_abort", errorcode)

    def _check(self, kind, peer, tag):
        if self._number is None:
            raise MPIError("MPI_ERR_COMM: invalid communicator")
        is_wild = peer == ANY_SOURCE and kind in (kinds.RECEIVE, kinds.PROBE)
        if not (0 <= peer < self.size or is_wild or (peer == PROC_NULL and kind < kinds.BARRIER)):
            problem = "RANK: invalid rank" if kind < kinds.BARRIER else "ROOT: invalid root"
            raise MPIError(f"MPI_ERR_{problem}")
        if tag < (ANY_TAG if kind in (kinds.RECEIVE, kinds.PROBE) else 0):
            raise MPIError("MPI_ERR_TAG: invalid tag")

    def _request(self, kind, peer=0, tag=0, **details):
        self._check(kind, peer, tag)
        return Request.of(kind, self._number, peer, tag, **details)

    # Between two ranks

    def _Send(self, buf, dest, tag=0):
        return self._request(kinds.SEND, dest, tag, send=Message(buf))

    def _Ssend(self, buf, dest, tag=0):
        return self._request(kinds.SYNCHRONOUS_SEND, dest, tag, send=Message(buf))

    def _Bsend(self, buf, dest, tag=0):
        message = Message(buf)
        self.Isend(bytes(message.content), dest, tag)
        return self._request(kinds.SEND, PROC_NULL)

    def _Recv(self, buf, source=ANY_SOURCE, tag=ANY_TAG):
        return self._request(kinds.RECEIVE, source, tag, receive=Message(buf, is_written=True))

    def _send(self, obj, dest, tag=0):
        return self._Send(_pickled(obj), dest, tag)

    def _ssend(self, obj, dest, tag=0):
        return self._Ssend(_pickled(obj), dest, tag)

    def _bsend(self, obj, dest, tag=0):
        return self._Bsend(_pickled(obj), dest, tag)

    def _recv(self, buf=None, source=ANY_SOURCE, tag=ANY_TAG):
        return self._request(kinds.RECEIVE, source, tag)

    _Rsend = _Send

    def Sendrecv(
        self, sendbuf, dest, sendtag=0, recvbuf=None, source=ANY_SOURCE, recvtag=ANY_TAG,
        status=None,
    ):  # fmt: skip
        sending = self._Send(sendbuf, dest, sendtag)
        self._Recv(recvbuf, source, recvtag).complete("Sendrecv", status, sending)

    def Sendrecv_replace(
        self,
        buf,
        dest,
        sendtag=0,
        source=ANY_SOURCE,
        recvtag=ANY_TAG,
        status=None,
    ):
        message = Message(buf)
        copy = bytes(message.content)
        self.Sendrecv(copy, dest, sendtag, buf, source, recvtag, status)

    def sendrecv(
        self, sendobj, dest, sendtag=0, recvbuf=None, source=ANY_SOURCE, recvtag=ANY_TAG,
        status=None,
    ):  # fmt: skip
        sending = self._send(sendobj, dest, sendtag)
        return self._recv(None, source, recvtag).complete("Sendrecv", status, sending)

    def Probe(self, source=ANY_SOURCE, tag=ANY_TAG, status=None):
        self._request(kinds.PROBE, source, tag).complete("Probe", status)
        return True

    def Iprobe(self, source=ANY_SOURCE, tag=ANY_TAG, status=None):
        return self._request(kinds.PROBE, source, tag).peek("Iprobe", status)

    probe, iprobe = Probe, Iprobe

    def Mprobe(self, source=ANY_SOURCE, tag=ANY_TAG, status=None):
        request = self._recv(None, source, tag)
        request.decode = bytes
        return MatchedMessage(request.complete("Mprobe", status := status or Status()), status)

    def Improbe(self, source=ANY_SOURCE, tag=ANY_TAG, status=None):
        return self.Mprobe(source, tag, status) if self.Iprobe(source, tag) else None

    mprobe, improbe = Mprobe, Improbe

    def Bsend_init(self, buf, dest, tag=0):
        return Prequest(lambda: self.Ibsend(buf, dest, tag))

    def Send_init(self, buf, dest, tag=0):
        return Prequest(lambda: self.Isend(buf, dest, tag))

    def Ssend_init(self, buf, dest, tag=0):
        return Prequest(lambda: self.Issend(buf, dest, tag))

    def Recv_init(self, buf, source=ANY_SOURCE, tag=ANY_TAG):
        return Prequest(lambda: self.Irecv(buf, source, tag))

    # Collectives on buffers

    def _Barrier(self):
        return self._request(kinds.BARRIER)

    def _Bcast(self, buf, root=0):
        if self.rank == root:
            return self._request(kinds.BCAST, root, send=Message(buf))
        return self._request(kinds.BCAST, root, receive=Message(buf, is_written=True))

    def _own_block(self, whole):
        at, size = (whole.parts or [])[2 * self.rank :][:2] or (self.rank * whole.size, whole.size)
        return Message(memory(whole.address + at, size))

    def _Scatter(self, sendbuf, recvbuf, root=0, is_uneven=False):
        send = Message(sendbuf, ranks=self.size, is_uneven=is_uneven) if self.rank == root else None
        receive = (
            self._own_block(send) if recvbuf is IN_PLACE else Message(recvbuf, is_written=True)
        )
        return self._request(kinds.SCATTER, root, send=send, receive=receive)

    def _Gather(self, sendbuf, recvbuf, root=0, is_uneven=False, kind=kinds.GATHER):
        receive = None
        if self.rank == root or kind == kinds.ALLGATHER:
            receive = Message(recvbuf, is_written=True, ranks=self.size, is_uneven=is_uneven)
        send = self._own_block(receive) if sendbuf is IN_PLACE else Message(sendbuf)
        return self._request(kind, root, send=send, receive=receive)

    def _Alltoall(self, sendbuf, recvbuf, is_uneven=False):
        layout = {"ranks": self.size, "is_uneven": is_uneven}
        send = Message(recvbuf if sendbuf is IN_PLACE else sendbuf, **layout)
        receive = Message(recvbuf, is_written=True, **layout)
        return self._request(kinds.ALLTOALL, send=send, receive=receive)

    _Scatterv = partialmethod(_Scatter, is_uneven=True)
    _Gatherv = partialmethod(_Gather, is_uneven=True)
    _Allgather = partialmethod(_Gather, kind=kinds.ALLGATHER)
    _Allgatherv = partialmethod(_Gather, kind=kinds.ALLGATHER, is_uneven=True)
    _Alltoallv = partialmethod(_Alltoall, is_uneven=True)

    def _Reduce(self, sendbuf, recvbuf, op=SUM, root=0, kind=kinds.REDUCE):
        operands = {
            kinds.REDUCE: self.size * (self.rank == root), kinds.SCAN: self.rank + 1,
            kinds.EXSCAN: self.rank,
        }.get(kind, self.size)  # fmt: skip
        receive = Message(recvbuf, is_written=True) if operands else None
        send = Message(recvbuf if sendbuf is IN_PLACE else sendbuf)
        if receive and send.kind.code != receive.kind.code:
            raise ValueError("mismatch in send and receive MPI datatypes")
        if receive and send.size != receive.size:
            counts = send.size // send.kind.size, receive.size // send.kind.size
            raise ValueError("mismatch in send count {} and receive count {}".format(*counts))
        if (reduction := op.for_host(send.kind)) or not receive:
            return self._request(kind, root, send=send, receive=receive, reduction=reduction)
        gathered = bytearray(operands * send.size)

        def fold():
            memory(receive.address, send.size)[:] = op.fold(gathered, send.size, send.kind)
            receive.finish()

        return self._request(kind, root, send=send, receive=Message(gathered), then=fold)

    _Allreduce = partialmethod(_Reduce, kind=kinds.ALLREDUCE)
    _Scan = partialmethod(_Reduce, kind=kinds.SCAN)
    _Exscan = partialmethod(_Reduce, kind=kinds.EXSCAN)

    def _Reduce_scatter(self, sendbuf, recvbuf, recvcounts=None, op=SUM):
        receive = Message(recvbuf, is_written=True)
        if recvcounts is None:
            recvcounts = self.allgather(receive.size // receive.kind.size)
        buffer = sendbuf[0] if isinstance(sendbuf, list | tuple) else sendbuf
        send = Message([buffer, list(recvcounts), receive.kind], ranks=self.size, is_uneven=True)
        if not (reduction := op.for_host(send.kind)):
            raise NotImplementedError(
                "the simulator's Reduce_scatter takes only built-in operations"
            )
        return self._request(kinds.REDUCE_SCATTER, send=send, receive=receive, reduction=reduction)

    def _Reduce_scatter_block(self, sendbuf, recvbuf, op=SUM):
        receive = Message(recvbuf)
        return self._Reduce_scatter(
            sendbuf, recvbuf, [receive.size // receive.kind.size] * self.size, op
        )

    # Collectives on objects: first their sizes, and then their pickles

    def barrier(self):
        self.Barrier()

    def bcast(self, obj=None, root=0):
        data = _pickled(obj) if self.rank == root else b""
        self.Bcast(size := array("q", [len(data)]), root)
        self.Bcast(data := data or bytearray(size[0]), root)
        return pickle.loads(data)

    def _pickles(self, objects):
        pickles = list(map(_pickled, objects))
        if len(pickles) != self.size:
            raise ValueError(f"expecting {self.size} items, got {len(pickles)}")
        return b"".join(pickles), array("q", map(len, pickles))

    def scatter(self, sendobj=None, root=0):
        data, sizes = self._pickles(sendobj) if self.rank == root else (None, None)
        self.Scatter(sizes, size := array("q", [0]), root)
        self.Scatterv([data, sizes], mine := bytearray(size[0]), root)
        return pickle.loads(mine)

    def gather(self, sendobj, root=0):
        mine, sizes = _pickled(sendobj), array("q", [0]) * self.size
        self.Gather(array("q", [len(mine)]), sizes, root)
        self.Gatherv(mine, [data := bytearray(sum(sizes)), sizes], root)
        return _objects(data, sizes) if self.rank == root else None

    def allgather(self, sendobj):
        mine, sizes = _pickled(sendobj), array("q", [0]) * self.size
        self.Allgather(array("q", [len(mine)]), sizes)
        self.Allgatherv(mine, [data := bytearray(sum(sizes)), sizes])
        return _objects(data, sizes)

    def alltoall(self, sendobj):
        (sent, sent_sizes), sizes = self._pickles(sendobj), array("q", [0]) * self.size
        self.Alltoall(sent_sizes, sizes)
        self.Alltoallv([sent, sent_sizes], [data := bytearray(sum(sizes)), sizes])
        return _objects(data, sizes)

    def reduce(self, sendobj, op=SUM, root=0):
        operands = self.gather(sendobj, root)
        return operands and reduce(op, operands)

    def allreduce(self, sendobj, op=SUM):
        return self.bcast(self.reduce(sendobj, op))

    def scan(self, sendobj, op=SUM):
        operands = self.gather(sendobj)
        return self.scatter(operands and accumulate(operands, op))

    def exscan(self, sendobj, op=SUM):
        operands = self.gather(sendobj)
        return self.scatter(operands and [None, *accumulate(operands[:-1], op)])

    # New communicators

    def _of(self, ranks, kind=None):
        if self.rank not in ranks:
            return Comm()
        table = array("q", ranks)
        number = host.call(b"mpi_comm", self._number, *table.buffer_info())
        return (kind or Comm)(number, [self.group.members[rank] for rank in ranks])

    def Split(self, color=0, key=0):
        self.Allgather(array("q", [color, key]), wishes := array("q", [0, 0]) * self.size)
        ranks = [rank for rank in range(self.size) if wishes[2 * rank] == color != UNDEFINED]
        return self._of(sorted(ranks, key=lambda rank: wishes[2 * rank + 1]))

    def Split_type(self, split_type, key=0, info=None):
        node = self.allgather(system.me.host).index(system.me.host)
        return self.Split(UNDEFINED if split_type == UNDEFINED else node, key)

    def Dup(self, info=None):
        copy = self._of(range(self.size), type(self))
        vars(copy).update(vars(self), _number=copy._number)
        return copy

    Clone = Dup_with_info = Dup

    def Idup(self, info=None):
        return self.Dup(), self.Ibarrier()

    def Create_group(self, group, tag=0):
        return self._of([self.group.members.index(member) for member in group.members])

    Create = Create_group
