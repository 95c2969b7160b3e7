"""Failures of the file system, worded as on Linux whatever the host is."""

from enum import StrEnum


class Errno(StrEnum):
    EACCES = "Permission denied"
    EAGAIN = "Resource temporarily unavailable"
    EBADF = "Bad file descriptor"
    EBUSY = "Device or resource busy"
    EDQUOT = "Disk quota exceeded"
    EEXIST = "File exists"
    EFBIG = "File too large (the simulator stores 256 MB a file, and holds 16 MB of it at once)"
    EILSEQ = "Invalid or incomplete multibyte or wide character"
    EINVAL = "Invalid argument"
    EISDIR = "Is a directory"
    ELOOP = "Too many levels of symbolic links"
    ENAMETOOLONG = "File name too long"
    ENOENT = "No such file or directory"
    ENOEXEC = "Exec format error"
    ENOSPC = "No space left on device"
    ENOTDIR = "Not a directory"
    ENOTEMPTY = "Directory not empty"
    ENOTSUP = "Operation not supported (the simulator cannot use a named pipe in this way)"
    ENXIO = "No such device or address"
    EPERM = "Operation not permitted"
    EPIPE = "Broken pipe"
    EXDEV = "Invalid cross-device link"


class FsError(Exception):
    """`str(error)` is what a tool prints after the file's name."""

    def __init__(self, errno: Errno) -> None:
        super().__init__(errno.value)
        self.errno = errno
