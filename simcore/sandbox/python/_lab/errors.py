"""Gives OSError the numbers and words of Linux, in place of WASI's."""

import errno
import gc
import os
import posix

from _lab import host

_LINUX = {
    "EPERM": 1, "ENOENT": 2, "ESRCH": 3, "EINTR": 4, "EIO": 5, "ENXIO": 6, "E2BIG": 7,
    "ENOEXEC": 8, "EBADF": 9, "ECHILD": 10, "EAGAIN": 11, "ENOMEM": 12, "EACCES": 13,
    "EFAULT": 14, "EBUSY": 16, "EEXIST": 17, "EXDEV": 18, "ENODEV": 19, "ENOTDIR": 20,
    "EISDIR": 21, "EINVAL": 22, "ENFILE": 23, "EMFILE": 24, "ENOTTY": 25, "ETXTBSY": 26,
    "EFBIG": 27, "ENOSPC": 28, "ESPIPE": 29, "EROFS": 30, "EMLINK": 31, "EPIPE": 32, "EDOM": 33,
    "ERANGE": 34, "EDEADLK": 35, "ENAMETOOLONG": 36, "ENOLCK": 37, "ENOSYS": 38, "ENOTEMPTY": 39,
    "ELOOP": 40, "EOVERFLOW": 75, "EILSEQ": 84, "ENOTSOCK": 88, "ENOTSUP": 95,
    "EAFNOSUPPORT": 97, "EADDRINUSE": 98, "ENETUNREACH": 101, "ECONNABORTED": 103,
    "ECONNRESET": 104, "ENOTCONN": 107, "ETIMEDOUT": 110, "ECONNREFUSED": 111,
    "EHOSTUNREACH": 113, "EALREADY": 114, "EINPROGRESS": 115, "ESTALE": 116, "EDQUOT": 122,
}  # fmt: skip
_WORDED_OTHERWISE = {
    "EIO": "Input/output error", "ECHILD": "No child processes", "EBUSY": "Device or resource busy",
    "EXDEV": "Invalid cross-device link", "EMFILE": "Too many open files", "ESPIPE": "Illegal seek",
    "ENOTTY": "Inappropriate ioctl for device", "ENAMETOOLONG": "File name too long",
    "ELOOP": "Too many levels of symbolic links", "EDQUOT": "Disk quota exceeded",
    "ENOTSUP": "Operation not supported", "ENOMEM": "Cannot allocate memory",
}  # fmt: skip


class _Number(int):
    """The io module retries a write whose errno is exactly WASI's EINTR, which is Linux's EFBIG."""


_translations, _messages, _classes = {}, {}, {}
for _name, _number in _LINUX.items():
    _wasi = getattr(errno, _name)
    _messages[_number] = _WORDED_OTHERWISE.get(_name) or host.wasi_message(_wasi)
    _classes[_number] = host.unlock(type(OSError(_wasi, "")))
    _translations[_wasi, host.wasi_message(_wasi)] = (
        _Number(_number) if _name == "EFBIG" else _number,
        _messages[_number],
    )
for _name in [name for name in vars(errno) if name.startswith("E") and name not in _LINUX]:
    setattr(errno, _name, 1000 + getattr(errno, _name))
vars(errno).update(_LINUX, EWOULDBLOCK=11, EOPNOTSUPP=95)
errno.errorcode = {number: name for name, number in _LINUX.items()}
_initialise = OSError.__init__


def _translate(self, *args):
    if type(self) is OSError and len(args) > 1 and isinstance(args[0], int):
        if type(args[1]) is str:
            args = _translations.get(args[:2], args[:2]) + args[2:]
        self.__class__ = _classes.get(args[0], OSError)
    _initialise(self, *args)


# Setting the attribute of a built-in type updates its slot, but not its dictionary.
gc.get_referents(vars(OSError))[0]["__init__"] = _translate
OSError.__init__ = _translate


@host.replaces(os, posix)
def strerror(code):
    return _messages.get(code, f"Unknown error {code}")


def error(name, *filename):
    return OSError(_LINUX[name], _messages[_LINUX[name]], *filename)
