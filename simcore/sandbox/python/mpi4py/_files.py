"""Files that the ranks share."""

import os
from array import array

from mpi4py._access import Win
from mpi4py._data import DATATYPES, Message
from mpi4py._errors import MPIError
from mpi4py._requests import Request

MODE_CREATE, MODE_RDONLY, MODE_WRONLY, MODE_RDWR, MODE_DELETE_ON_CLOSE = 1, 2, 4, 8, 16
MODE_UNIQUE_OPEN, MODE_EXCL, MODE_APPEND, MODE_SEQUENTIAL = 32, 64, 128, 256
SEEK_SET, SEEK_CUR, SEEK_END = 600, 602, 604
_BYTE = DATATYPES["BYTE"]
_ERRORS = {
    FileNotFoundError: "MPI_ERR_NO_SUCH_FILE: no such file or directory",
    FileExistsError: "MPI_ERR_FILE_EXISTS: file exists alreay",
    PermissionError: "MPI_ERR_ACCESS: invalid access mode",
}


def _attempt(action, *args):
    """What went wrong, if anything."""
    try:
        action(*args)
    except OSError as error:
        return _ERRORS.get(type(error), "MPI_ERR_IO: input/output error")
    return None


def _at_once(move):
    """Files take no time, so a non-blocking call is over when it returns."""
    return lambda self, *args, **options: move(self, *args, **options) or Request()


class File:
    """Positions count the view's elementary types. Rank 0 holds the shared one, in a window."""

    @classmethod
    def Open(cls, comm, filename, amode=MODE_RDONLY, info=None):
        self = cls()
        self._comm, self._name, self.amode = comm, filename, amode
        flags = os.O_RDONLY if amode & MODE_RDONLY else os.O_RDWR
        if amode & MODE_CREATE and not comm.rank:
            flags |= os.O_CREAT | os.O_EXCL * bool(amode & MODE_EXCL)

        def begin():
            self._fd = os.open(filename, flags)

        if error := comm.bcast(None if comm.rank else _attempt(begin)):
            raise MPIError(error)
        if comm.rank:
            begin()
        self._start, self._etype, self._filetype = 0, _BYTE, _BYTE
        self._position = self.size if amode & MODE_APPEND else 0
        self._shared = Win.Create(array("q", [self._position]), 8, comm=comm)
        return self

    @classmethod
    def Delete(cls, filename, info=None):
        if error := _attempt(os.unlink, filename):
            raise MPIError(error)

    def Close(self):
        os.close(self._fd)
        self._comm.Barrier()
        if self.amode & MODE_DELETE_ON_CLOSE and not self._comm.rank:
            os.unlink(self._name)

    def Set_view(self, disp=0, etype=_BYTE, filetype=None, datarep="native", info=None):
        if datarep == "external32":
            raise MPIError("MPI_ERR_UNSUPPORTED_DATAREP: data representation not supported")
        self._start, self._etype, self._filetype, self._position = disp, etype, filetype or etype, 0
        self.Seek_shared(0)

    def Get_view(self):
        return self._start, self._etype, self._filetype, "native"

    def _pieces(self, position, size):
        """The (place in the file, length) of each part of `size` bytes."""
        kind, skipped = self._filetype, position * self._etype.size
        if kind.is_plain:
            yield self._start + skipped, size
            return
        tile, skipped = divmod(skipped, kind.size)
        while size:
            for at, length in kind.blocks:
                if (taken := min(length - skipped, size)) > 0:
                    yield self._start + tile * kind.extent + at + skipped, taken
                    size -= taken
                skipped = max(skipped - length, 0)
            tile += 1

    def _move(self, position, buf, status, is_read):
        """How many elementary types it has moved."""
        message, done = Message(buf, is_written=is_read), 0
        data = message.content
        for place, length in self._pieces(position, len(data)):
            shift, end = place - done, done + length
            while done < end and not is_read:
                done += os.pwrite(self._fd, data[done:end], shift + done)
            while done < end and (part := os.pread(self._fd, end - done, shift + done)):
                data[done : done + len(part)], done = part, done + len(part)
            if done < end:
                break
        message.finish()
        if status is not None:
            status.count = done
        return done // self._etype.size

    def Write_at(self, offset, buf, status=None):
        self._move(offset, buf, status, False)

    def Read_at(self, offset, buf, status=None):
        self._move(offset, buf, status, True)

    def Write(self, buf, status=None):
        self._position += self._move(self._position, buf, status, False)

    def Read(self, buf, status=None):
        self._position += self._move(self._position, buf, status, True)

    def _claim(self, count):
        """Move the shared position on, and give what it was."""
        self._shared.Fetch_and_op(array("q", [count]), before := array("q", [0]), 0)
        self._shared.Flush()
        return before[0]

    def _claim_in_order(self, count):
        counts, rank = self._comm.allgather(count), self._comm.rank
        return self._comm.bcast(None if rank else self._claim(sum(counts))) + sum(counts[:rank])

    def _count(self, buf):
        return Message(buf).size // self._etype.size

    def Write_shared(self, buf, status=None):
        self.Write_at(self._claim(self._count(buf)), buf, status)

    def Read_shared(self, buf, status=None):
        self.Read_at(self._claim(self._count(buf)), buf, status)

    def Write_ordered(self, buf, status=None):
        self.Write_at(self._claim_in_order(self._count(buf)), buf, status)

    def Read_ordered(self, buf, status=None):
        self.Read_at(self._claim_in_order(self._count(buf)), buf, status)

    Write_at_all, Read_at_all, Write_all, Read_all = Write_at, Read_at, Write, Read
    Iwrite = Iwrite_all = _at_once(Write)
    Iread = Iread_all = _at_once(Read)
    Iwrite_at = Iwrite_at_all = _at_once(Write_at)
    Iread_at = Iread_at_all = _at_once(Read_at)

    def _sought(self, current, offset, whence):
        if whence != SEEK_END:
            return offset + current * (whence == SEEK_CUR)
        kind = self._filetype
        tiles, rest = divmod(max(self.size - self._start, 0), kind.extent)
        seen = tiles * kind.size + sum(min(max(rest - at, 0), size) for at, size in kind.blocks)
        return offset + seen // self._etype.size

    def Seek(self, offset, whence=SEEK_SET):
        self._position = self._sought(self._position, offset, whence)

    def Seek_shared(self, offset, whence=SEEK_SET):
        self._comm.Barrier()
        if not self._comm.rank:
            current = self._claim(0)
            self._claim(self._sought(current, offset, whence) - current)
        self._comm.Barrier()

    def Get_position(self):
        return self._position

    def Get_position_shared(self):
        return self._claim(0)

    def Get_byte_offset(self, offset):
        return next(self._pieces(offset, 1))[0]

    def Get_size(self):
        return os.fstat(self._fd).st_size

    size = property(Get_size)

    def Set_size(self, size):
        self._comm.Barrier()
        if not self._comm.rank:
            os.ftruncate(self._fd, size)
        self._comm.Barrier()

    def Preallocate(self, size):
        self.Set_size(max(size, self.size))

    def Get_amode(self):
        return self.amode

    def Set_atomicity(self, flag):
        """Each call is atomic already."""

    def Sync(self):
        self._comm.Barrier()
