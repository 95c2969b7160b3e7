"""Operations in progress. The host's `mpi` package describes their records."""

import pickle
import sys
from array import array

from _lab import host

from mpi4py._data import DATATYPES, Message
from mpi4py._errors import MPIError

SEND, SYNCHRONOUS_SEND, RECEIVE, PROBE = range(1, 5)
PUT, GET, ACCUMULATE, COMPARE_AND_SWAP, LOCK, UNLOCK = range(5, 11)
BARRIER, BCAST, SCATTER, GATHER, ALLGATHER, ALLTOALL = range(16, 22)
REDUCE, ALLREDUCE, SCAN, EXSCAN, REDUCE_SCATTER = range(22, 27)
ANY_SOURCE = ANY_TAG = -1
PROC_NULL, UNDEFINED = -2, -32766
_TRUNCATED, _CANCELLED, _HELD = 2, 3, -1

_unfinished = set()
"""The host may still write to their records and buffers."""


class Status:
    def __init__(self):
        self.source, self.tag, self.error, self.count, self._state = ANY_SOURCE, ANY_TAG, 0, 0, 0

    def Get_source(self):
        return self.source

    def Get_tag(self):
        return self.tag

    def Get_error(self):
        return self.error

    def Get_count(self, datatype=DATATYPES["BYTE"]):
        return UNDEFINED if self.count % datatype.size else self.count // datatype.size

    Get_elements = Get_count

    def Is_cancelled(self):
        return self._state == _CANCELLED


def _run(name, starts, waits, need):
    lists = [array("q", [each._address for each in part]) for part in (starts, waits)]
    text, (first, second) = f"MPI_{name}\0".encode(), (each.buffer_info() for each in lists)
    if host.call(b"mpi_run", host.address(text), *first, *second, need) < 0:
        frame = sys._getframe()
        while frame.f_back and not host.is_students(frame):
            frame = frame.f_back
        place = f"{frame.f_code.co_filename.rpartition('/')[2]}:{frame.f_lineno}\0".encode()
        host.call(b"mpi_where", host.address(place))


def _unpack(message):
    """Its address and size, and the address of its parts."""
    if message is None:
        return 0, 0, None
    return message.address, message.size, message.parts and array("q", message.parts)


class Request:
    decode = pickle.loads
    first_peer = 0
    """Where the host's numbers for the other group of an intercommunicator start."""

    def __init__(self, request=None):
        self._record = None

    @classmethod
    def of(cls, kind, comm, peer=0, tag=0, send=None, receive=None, reduction=0, then=None):
        """A receive without a buffer gives an object. `then` gives any other result."""
        self = cls()
        sent, size, sent_parts = _unpack(send)
        received, room, received_parts = _unpack(receive)
        if kind == RECEIVE and receive is None:
            received, then = _HELD, self._take
        parts = [each.buffer_info()[0] if each else 0 for each in (sent_parts, received_parts)]
        self._record = array(
            "q", [0, 0, 0, 0, kind, comm, peer, tag, sent, size, received, room, *parts, reduction]
        )
        self._address, self._kept = (
            self._record.buffer_info()[0],
            (send, sent_parts, received_parts),
        )
        self._receive, self._then = receive, then
        if peer == PROC_NULL:
            self._record[:3], self._then = array("q", [1, PROC_NULL, ANY_TAG]), None
        return self

    def _take(self):
        data = bytearray(self._record[3])
        host.call(b"mpi_take", self._address, host.address(data))
        return self.decode(data)

    def __bool__(self):
        return self._record is not None

    def __eq__(self, other):
        return self is other or (isinstance(other, Request) and not self and not other)

    __hash__ = object.__hash__

    @property
    def _is_pending(self):
        return self._record is not None and not self._record[0]

    def begin(self, name):
        if self._is_pending:
            _unfinished.add(self)
            _run(name, [self], [], 0)
        return self

    def complete(self, name, status=None, partner=None):
        pending = [each for each in (partner, self) if each and each._is_pending]
        if pending:
            _run(name, pending, pending, len(pending))
        return self._finish(status)

    def peek(self, name, status):
        _run(name, [self], [self], 0)
        return not self._is_pending and (self._finish(status) or True)

    def _describe(self, status):
        status._state, source, status.tag, status.count = self._record[:4]
        status.source = source - self.first_peer if source >= self.first_peer else source

    def _finish(self, status=None):
        if self._record is None:
            return None
        _unfinished.discard(self)
        state = self._record[0]
        if status is not None:
            self._describe(status)
        if self._receive:
            self._receive.finish()
        result = self._then() if self._then and state != _CANCELLED else None
        self._record = self._kept = self._receive = self._then = None
        if state == _TRUNCATED:
            raise MPIError("MPI_ERR_TRUNCATE: message truncated")
        return result

    def Get_status(self, status=None):
        self._settle("Request_get_status", [self], waits=False, for_all=True)
        if status is not None and self and not self._is_pending:
            self._describe(status)
        return not self._is_pending

    get_status = Get_status

    def Cancel(self):
        if self._is_pending:
            host.call(b"mpi_cancel", self._address)

    def Free(self):
        pass

    cancel, free = Cancel, Free

    @staticmethod
    def _settle(name, requests, *, waits, for_all):
        """The places of those that are over, after waiting for one or for all."""
        pending = [each for each in requests if each._is_pending]
        has_one = any(each and not each._is_pending for each in requests)
        if pending and (for_all or not has_one):
            _run(name, [], pending, waits * (len(pending) if for_all else 1))
        return [place for place, each in enumerate(requests) if each and not each._is_pending]

    def wait(self, status=None):
        self._settle("Wait", [self], waits=True, for_all=True)
        return self._finish(status)

    def test(self, status=None):
        self._settle("Test", [self], waits=False, for_all=True)
        return (False, None) if self._is_pending else (True, self._finish(status))

    @classmethod
    def testall(cls, requests, statuses=None, waits=False):
        cls._settle("Waitall" if waits else "Testall", requests, waits=waits, for_all=True)
        if any(each._is_pending for each in requests):
            return False, None
        if statuses is not None:
            statuses += [Status() for _ in range(len(requests) - len(statuses))]
        return True, [each._finish(statuses and statuses[n]) for n, each in enumerate(requests)]

    @classmethod
    def testany(cls, requests, status=None, waits=False):
        name = "Waitany" if waits else "Testany"
        for place in cls._settle(name, requests, waits=waits, for_all=False):
            return place, True, requests[place]._finish(status)
        return UNDEFINED, not any(requests), None

    @classmethod
    def testsome(cls, requests, statuses=None, waits=False):
        if not any(requests):
            return None, None
        over = cls._settle("Waitsome", requests, waits=waits, for_all=False)
        if statuses is not None:
            statuses += [Status() for _ in range(len(over) - len(statuses))]
        return over, [requests[at]._finish(statuses and statuses[n]) for n, at in enumerate(over)]

    @classmethod
    def waitall(cls, requests, statuses=None):
        return cls.testall(requests, statuses, True)[1]

    @classmethod
    def waitany(cls, requests, status=None):
        return cls.testany(requests, status, True)[::2]

    @classmethod
    def waitsome(cls, requests, statuses=None):
        return cls.testsome(requests, statuses, True)

    def Wait(self, status=None):
        self.wait(status)
        return True

    def Test(self, status=None):
        return self.test(status)[0]

    Waitall = classmethod(
        lambda cls, requests, statuses=None: cls.testall(requests, statuses, True)[0]
    )
    Testall = classmethod(lambda cls, requests, statuses=None: cls.testall(requests, statuses)[0])
    Waitany = classmethod(lambda cls, requests, status=None: cls.waitany(requests, status)[0])
    Testany = classmethod(lambda cls, requests, status=None: cls.testany(requests, status)[:2])
    Waitsome = classmethod(lambda cls, requests, statuses=None: cls.waitsome(requests, statuses)[0])
    Testsome = classmethod(lambda cls, requests, statuses=None: cls.testsome(requests, statuses)[0])


class Prequest(Request):
    """It makes a new request at each start."""

    def __init__(self, start):
        self._record, self._start = None, start

    def Start(self):
        vars(self).update(vars(self._start()))

    @classmethod
    def Startall(cls, requests):
        for each in requests:
            each.Start()


class MatchedMessage:
    """What `Mprobe` gives. It has been received already."""

    def __init__(self, data, status):
        self._data, self._status = data, dict(vars(status))

    def recv(self, status=None):
        if status is not None:
            vars(status).update(self._status)
        return self._data and pickle.loads(self._data)

    def Recv(self, buf, status=None):
        room, data = Message(buf, is_written=True), self._data or b""
        if len(data) > room.size:
            raise MPIError("MPI_ERR_TRUNCATE: message truncated")
        room.content[: len(data)], self._data = data, None
        room.finish()
        self.recv(status)
