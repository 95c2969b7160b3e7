"""Calls on the host, and the few places where this code reaches into the interpreter's memory."""

import json
import sys
from struct import pack, unpack_from

import _host

READ, WRITE, CHILD, SIGNAL, BUFFER, SEMAPHORE = range(6)
"""What `poll` can wait for."""
AGAIN, UNSUPPORTED = -6, -58
BUNDLED = "/usr/local/lib/python3"
"""How the paths of the standard library, the bundled packages and this code start."""

# Offsets in a bytearray, a memoryview and a type.
_SIZE, _START, _BUFFER, _FLAGS = 8, 20, 28, 84
_IMMUTABLE = 1 << 8


def call(name, *args):
    frame = bytearray(pack(f"24s{len(args)}q", name, *args))
    _host.call(frame)
    return unpack_from("q", frame)[0]


def _whole_memory():
    forged = bytearray(4)
    call(b"py_store", id(forged) + _START, 0)
    call(b"py_store", id(forged) + _SIZE, 2**31 - 4)
    return memoryview(forged).cast("I")


words = _whole_memory()


def address(buffer):
    """Of its first byte. The caller keeps `buffer` alive."""
    view = memoryview(buffer)
    return words[id(view) + _BUFFER >> 2]


def object_at(place):
    holder = (None, object())[:1]
    slot = id(holder) + tuple.__basicsize__ >> 2
    words[slot] = place
    found, words[slot] = holder[0], id(None)
    return found


def unlock(kind):
    """Let the attributes of a built-in type be replaced."""
    words[id(kind) + _FLAGS >> 2] &= ~_IMMUTABLE
    return kind


def checked(result, *filename):
    """Raise the error that a negative result stands for."""
    if result < 0:
        raise OSError(-result, wasi_message(-result), *filename)
    return result


wasi_message = sys.modules["posix"].strerror


def ask(name, *args, filename=None):
    """Call on the lab."""
    request, room = json.dumps([name, args]).encode(), 8192
    while True:
        answer = bytearray(room)
        size = call(b"py_ask", address(request), len(request), address(answer), room)
        if checked(size, filename) <= room:
            return json.loads(answer[:size])
        room = size


def is_students(frame):
    return not frame.f_code.co_filename.startswith((BUNDLED, "<frozen"))


def replaces(*modules):
    """Put the function or class into the modules, under its own name."""

    def put(replacement):
        replacement.__module__ = modules[0].__name__
        for module in modules:
            setattr(module, replacement.__name__, replacement)
        return replacement

    return put


def new_module(name):
    sys.modules[name] = module = type(sys)(name)
    module.__spec__ = type(sys.__spec__)(name, None)
    return module
