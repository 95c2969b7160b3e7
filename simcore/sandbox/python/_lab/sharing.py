"""Memory that forks share: `mmap`, `multiprocessing.shared_memory` and `multiprocessing.Array`."""

import io
import os
import pickle
import sys
from hashlib import blake2b
from multiprocessing import context
from struct import calcsize

from _lab import host
from _lab.errors import error

_PAGE_BYTES = 65536
_MAP_SHARED, _MAP_PRIVATE, _PROT_READ, _PROT_WRITE = 1, 2, 1, 2
_ACCESS_READ, _ACCESS_COPY = 1, 3
_attached = {}
"""By key and size. The pages are no longer this process's own, so they are never freed."""


def _attach(key, *name):
    size = host.checked(host.call(b"shared_size", key), *name)
    room = bytearray((size // _PAGE_BYTES + 2) * _PAGE_BYTES)
    view = _attached.get((key, size)) or memoryview(room)[-host.address(room) % _PAGE_BYTES :]
    host.checked(host.call(b"attach_shared", key, host.address(view)))
    _attached[key, size] = view
    return view[:size]


def _new_region(size):
    return _attach(host.checked(host.call(b"create_shared", 0, size)))


module = host.new_module("mmap")
vars(module).update(
    PAGESIZE=4096, ALLOCATIONGRANULARITY=4096, MAP_SHARED=_MAP_SHARED, MAP_PRIVATE=_MAP_PRIVATE,
    MAP_ANON=32, MAP_ANONYMOUS=32, PROT_READ=_PROT_READ, PROT_WRITE=_PROT_WRITE, ACCESS_DEFAULT=0,
    ACCESS_READ=_ACCESS_READ, ACCESS_WRITE=2, ACCESS_COPY=_ACCESS_COPY, error=OSError,
)  # fmt: skip


@host.replaces(module)
class mmap(io.RawIOBase):  # noqa: N801
    """A private mapping is a copy of the file, and so is a large one that is only read."""

    def __init__(self, fileno, length, flags=_MAP_SHARED, prot=3, access=0, offset=0):
        is_shared = flags & _MAP_SHARED and access != _ACCESS_COPY
        may_write = prot & _PROT_WRITE and access != _ACCESS_READ
        if fileno == -1:
            self._view = _new_region(length) if is_shared else memoryview(bytearray(length))
        else:
            length = _checked_length(fileno, length, offset)
            key = host.call(b"map_file", fileno, offset, length, may_write) if is_shared else -1
            if key >= 0 or (is_shared and may_write):
                self._view = _attach(host.checked(key))
            else:
                self._view = memoryview(_contents(fileno, length, offset))
        self._view, self._at = self._view if may_write else self._view.toreadonly(), 0

    def flush(self, offset=0, size=0):
        host.checked(host.call(b"sync_files"))

    def madvise(self, *_advice):
        pass

    def __buffer__(self, _flags):
        return self._view[:]

    def __len__(self):
        return len(self._view)

    size = __len__

    def __iter__(self):
        return (bytes([byte]) for byte in self._view)

    def __getitem__(self, where):
        return bytes(self._view[where]) if isinstance(where, slice) else self._view[where]

    def __setitem__(self, where, value):
        self._view[where] = value

    def tell(self):
        return self._at

    def seek(self, offset, whence=0):
        if not 0 <= (at := offset + (0, self._at, len(self))[whence]) <= len(self):
            raise ValueError("seek out of range")
        self._at = at
        return at

    def read(self, size=-1):
        data = self[self._at : None if size is None or size < 0 else self._at + size]
        self._at += len(data)
        return data

    def readline(self):
        return self.read((self.find(b"\n") + 1 or len(self)) - self._at)

    def write(self, data):
        if self._at + len(data) > len(self):
            raise ValueError("data out of range")
        self[self._at : self._at + len(data)] = data
        self._at += len(data)
        return len(data)

    def _searched(self):
        whole = self._view.obj
        return whole if len(whole) == len(self) else bytes(self._view)

    def find(self, wanted, start=None, end=None):
        return self._searched().find(wanted, self._at if start is None else start, end)

    def rfind(self, wanted, start=None, end=None):
        return self._searched().rfind(wanted, self._at if start is None else start, end)


def _checked_length(fd, length, offset):
    if not (size := os.fstat(fd).st_size):
        raise ValueError("cannot mmap an empty file")
    if offset + length > size:
        raise ValueError("mmap length is greater than file size")
    return length or size - offset


def _contents(fd, length, offset):
    data = bytearray()
    while piece := os.pread(fd, min(length - len(data), 1 << 20), offset + len(data)):
        data += piece
    return data


def _key(name):
    return int.from_bytes(blake2b(name.encode(), digest_size=7).digest()) + 1


def adapt_shared_memory(shared_memory):
    def start(self, name=None, create=False, size=0, *, track=True):
        if size < 0:
            raise ValueError("'size' must be a positive integer")
        if create and not size:
            raise ValueError("'size' must be a positive number different from zero")
        if name is None and not create:
            raise ValueError("'name' can only be None if create=True")
        self._name = f"/{name}" if name else shared_memory._make_filename()
        if create:
            host.checked(host.call(b"create_shared", _key(self._name), size), self._name)
        self._buf = _attach(_key(self._name), self._name)
        self._size = len(self._buf)

    def unlink(self):
        if host.call(b"unlink_shared", _key(self._name)):
            raise error("ENOENT", self._name)

    shared_memory.SharedMemory.__init__, shared_memory.SharedMemory.unlink = start, unlink


def _refuse_pickling(_self):
    raise pickle.PicklingError("shared objects can only be given to a process as it starts")


def _give_turn():
    """Any call lets the processes that are behind catch up, so that a race shows."""
    host.call(b"py_cpu_time")


def adapt_heap(heap):
    class Arena:
        def __init__(self, size):
            self.size, self.buffer = size, _new_region(size)

        __reduce__ = _refuse_pickling

    heap.Arena = Arena


class SharedArray:
    """`multiprocessing.Array`. This build has no ctypes to make one from."""

    def __init__(self, kind, values, *, lock=True, ctx=None):
        code = getattr(kind, "_type_", kind)
        code = {"l": "q", "L": "Q"}.get(code, code)
        length = values if isinstance(values, int) else len(values := list(values))
        self._block = sys.modules["multiprocessing.heap"].BufferWrapper(length * calcsize(code))
        self._bytes, self._lock = self._block.create_memoryview(), lock
        self._bytes[:] = bytes(len(self._bytes))
        self._items = self._bytes.cast(code)
        if lock in (True, False, None):
            self._lock = context._default_context.RLock()
        self.acquire, self.release = self._lock.acquire, self._lock.release
        if not isinstance(values, int):
            self[:] = values

    def __len__(self):
        return len(self._items)

    def __getitem__(self, where):
        _give_turn()
        if not isinstance(where, slice):
            return self._items[where]
        part = self._items[where]
        return part.tobytes() if part.format == "c" else part.tolist()

    def __setitem__(self, where, value):
        _give_turn()
        if not isinstance(where, slice):
            self._items[where] = value
        elif self._items.format == "c" and isinstance(value, bytes):
            self._bytes[where] = value
        else:
            for at, each in zip(range(len(self))[where], value, strict=True):
                self._items[at] = each

    @property
    def value(self):
        return self[:].partition(b"\0")[0]

    @value.setter
    def value(self, text):
        self[: len(text) + 1] = (text + b"\0")[: len(self)]

    def get_obj(self):
        return self

    def __buffer__(self, _flags):
        return self._items[:]

    def get_lock(self):
        return self._lock

    def __enter__(self):
        return self.acquire()

    def __exit__(self, *_error):
        self.release()

    __reduce__ = _refuse_pickling


class SharedValue(SharedArray):
    def __init__(self, kind, *value, **options):
        super().__init__(kind, value or 1, **options)

    def __bool__(self):
        return True

    value = property(lambda self: self[0], lambda self, value: self.__setitem__(0, value))


vars(host.new_module("multiprocessing.sharedctypes")).update(
    Array=SharedArray, RawArray=SharedArray, Value=SharedValue, RawValue=SharedValue
)
vars(host.new_module("_posixshmem")).update(shm_open=None, shm_unlink=None)
