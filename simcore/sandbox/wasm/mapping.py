"""Puts part of a file in place of part of a guest's memory."""

import ctypes
import mmap
from typing import IO, Final

NO_ACCESS, READ_WRITE = 0, mmap.PROT_READ | mmap.PROT_WRITE
_MAP_FIXED: Final = 0x10

_libc = ctypes.CDLL(None, use_errno=True)
_libc.mmap.restype = ctypes.c_void_p
_libc.mmap.argtypes = ctypes.c_void_p, ctypes.c_size_t, *[ctypes.c_int] * 3, ctypes.c_long


def map_file(address: int, size: int, access: int, kind: int, file: IO[bytes], at: int) -> None:
    if _libc.mmap(address, size, access, kind | _MAP_FIXED, file.fileno(), at) != address:
        raise OSError(ctypes.get_errno(), "cannot map a guest's memory")
