"""Intercommunicators, which join two groups. Their collective operations are plain messages."""

from array import array
from functools import partialmethod, reduce

from _lab import host

from mpi4py._communicators import SUM, Comm
from mpi4py._data import Message
from mpi4py._errors import MPIError
from mpi4py._requests import BARRIER, PROC_NULL, Request
from mpi4py._topologies import blocks_of

ROOT = -4


def _united(members):
    table = array("q", members)
    return Comm(host.call(b"mpi_comm", 0, *table.buffer_info()), members)


class Intercomm(Comm):
    """The host knows it as both groups, one after the other."""

    is_inter, is_intra = True, False

    def _join(self, local, remote):
        own = local.group.members
        self._start = len(own) if own[0] < remote[0] else 0
        members = own + remote if self._start else remote + own
        super().__init__(_united(members)._number, own)
        self._both, self._local = _united(members), local.Dup()
        self.remote_group, self.remote_size = type(self.group)(remote), len(remote)
        self._peers = range(self._start, self._start + len(remote))
        return self

    def Is_inter(self):
        return True

    def Is_intra(self):
        return False

    def Get_remote_size(self):
        return self.remote_size

    def Get_remote_group(self):
        return self.remote_group

    def Dup(self, info=None):
        return Intercomm()._join(self._local, self.remote_group.members)

    Clone = Dup

    def Merge(self, high=False):
        own, other = self.group.members, self.remote_group.members
        is_first = self._start if self.allgather(bool(high))[0] == bool(high) else not high
        return _united(own + other if is_first else other + own)

    def _of(self, *_args):
        raise NotImplementedError("in the simulator, merge an intercommunicator first")

    def _request(self, kind, peer=0, tag=0, **details):
        if kind >= BARRIER:
            raise NotImplementedError("the simulator lacks this call on an intercommunicator")
        if peer >= self.remote_size:
            raise MPIError("MPI_ERR_RANK: invalid rank")
        self._both._check(kind, min(peer, 0), tag)
        request = Request.of(kind, self._number, peer + self._start * (peer >= 0), tag, **details)
        request.first_peer = self._start
        return request

    def _Barrier(self):
        return self._both._Barrier()

    def _blocks(self, buffer, is_uneven, **options):
        whole = Message(buffer, ranks=self.remote_size, is_uneven=is_uneven, **options)
        return whole, blocks_of(whole, self.remote_size)

    def _trade(self, parts=(), recvbuf=None, is_uneven=False):
        """`parts` go to the other group's ranks in turn, and `recvbuf` gets one from each."""
        whole, places = None, ()
        if recvbuf is not None:
            whole, places = self._blocks(recvbuf, is_uneven, is_written=True)
        receives = list(map(self._both.Irecv, places, self._peers))
        Request.Waitall(receives + list(map(self._both.Isend, parts, self._peers)))
        if whole:
            whole.finish()

    def Bcast(self, buf, root=0):
        if root == ROOT:
            self._trade([buf] * self.remote_size)
        elif root != PROC_NULL:
            self._both.Recv(buf, self._peers[root])

    def Scatter(self, sendbuf, recvbuf, root=0, is_uneven=False):
        if root == ROOT:
            _kept, parts = self._blocks(sendbuf, is_uneven)
            self._trade(parts)
        else:
            self.Bcast(recvbuf, root)

    def Gather(self, sendbuf, recvbuf, root=0, is_uneven=False):
        if root == ROOT:
            self._trade((), recvbuf, is_uneven)
        elif root != PROC_NULL:
            self._both.Send(sendbuf, self._peers[root])

    def Allgather(self, sendbuf, recvbuf, is_uneven=False):
        self._trade([sendbuf] * self.remote_size, recvbuf, is_uneven)

    def Alltoall(self, sendbuf, recvbuf, is_uneven=False):
        _kept, parts = self._blocks(sendbuf, is_uneven)
        self._trade(parts, recvbuf, is_uneven)

    Scatterv = partialmethod(Scatter, is_uneven=True)
    Gatherv = partialmethod(Gather, is_uneven=True)
    Allgatherv = partialmethod(Allgather, is_uneven=True)
    Alltoallv = partialmethod(Alltoall, is_uneven=True)

    def _reduced(self, sendbuf, op):
        """Only the group's first rank gets the result."""
        given = Message(sendbuf)
        self._local.Reduce(sendbuf, [result := bytearray(given.size), given.kind], op)
        return result

    def Reduce(self, sendbuf, recvbuf, op=SUM, root=0):
        if root == ROOT:
            self.Bcast(recvbuf, 0)
        elif root != PROC_NULL:
            result = self._reduced(sendbuf, op)
            self._both.Send(result, PROC_NULL if self.rank else self._peers[root])

    def Allreduce(self, sendbuf, recvbuf, op=SUM):
        result, receiving = self._reduced(sendbuf, op), self._both.Irecv(recvbuf, self._start)
        self._trade([result] * self.remote_size * (not self.rank))
        receiving.Wait()

    def _trade_objects(self, objects=(), receives=True):
        requests = [self._both.irecv(None, peer) for peer in self._peers if receives]
        sends = list(map(self._both.isend, objects, self._peers))
        return Request.waitall(requests + sends)[: len(requests)]

    def scatter(self, sendobj=None, root=0):
        if root == ROOT:
            self._trade_objects(sendobj, receives=False)
        return self._both.recv(None, self._peers[root]) if root >= 0 else None

    def bcast(self, obj=None, root=0):
        return self.scatter([obj] * self.remote_size, root)

    def gather(self, sendobj, root=0):
        if root >= 0:
            self._both.send(sendobj, self._peers[root])
        return self._trade_objects() if root == ROOT else None

    def alltoall(self, sendobj):
        return self._trade_objects(sendobj)

    def allgather(self, sendobj):
        return self._trade_objects([sendobj] * self.remote_size)

    def allreduce(self, sendobj, op=SUM):
        return reduce(op, self.allgather(sendobj))

    scan = exscan = _of


def _create(local, local_leader, peer_comm, remote_leader, tag=0):
    remote = None
    if local.rank == local_leader:
        remote = peer_comm.sendrecv(
            local.group.members, remote_leader, tag, None, remote_leader, tag
        )
    return Intercomm()._join(local, local.bcast(remote, local_leader))


Comm.Create_intercomm = _create
