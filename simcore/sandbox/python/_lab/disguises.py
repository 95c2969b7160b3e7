"""Attributes that have one value in students' code, and another in the bundled packages."""

import opcode
import sys

from _lab import host

_LOOKUPS = {opcode.opmap[name] for name in ("LOAD_ATTR", "IMPORT_FROM", "CALL_INTRINSIC_1")}
_LOAD_ATTR, _PUSH_NULL = opcode.opmap["LOAD_ATTR"], opcode.opmap["PUSH_NULL"]


def is_named_by_student(frame):
    """Compiled code has no frame, so the frame of a student who called it is at a call."""
    return host.is_students(frame) and frame.f_code.co_code[frame.f_lasti] in _LOOKUPS


class ForStudents:
    """An attribute that has another value where a student's code names it."""

    def __init__(self, own, wide):
        self._own, self._wide, self.__doc__ = own, wide, own.__doc__
        self._packages, self._for_packages = (), None

    def give_to(self, packages, value):
        """A third value, for the modules whose names start so."""
        self._packages, self._for_packages = packages, value

    def __get__(self, instance, owner):
        if is_named_by_student(frame := sys._getframe(1)):
            return self._for_student(instance)
        if self._packages and frame.f_globals.get("__name__", "").startswith(self._packages):
            return self._for_packages
        return self._for_library(instance, owner)

    def _for_student(self, instance):
        return self._wide

    def _for_library(self, instance, owner):
        return self._own

    def __set__(self, instance, value):
        self._own = self._wide = value


def disguise(module, **values):
    attributes = {name: ForStudents(getattr(module, name), each) for name, each in values.items()}
    # Without this, a line that has run once reads the module's dictionary directly.
    attributes["__getattr__"] = type(module).__getattribute__
    module.__class__ = type("module", (type(module),), attributes)


class WhenCalled:
    """A class that must keep its identity. Only a student's call of it goes to `stand_in`."""

    def __init__(self, own, stand_in):
        self._own, self._stand_in = own, stand_in

    def __get__(self, instance, owner):
        frame = sys._getframe(1)
        return self._stand_in if host.is_students(frame) and _is_to_call(frame) else self._own

    def __set__(self, instance, value):
        self._own = self._stand_in = value


def _is_to_call(frame):
    code, at = frame.f_code.co_code, frame.f_lasti
    if code[at] != _LOAD_ATTR:
        return False
    # The lookup is marked as that of a method, or what follows its cache stands for `self`.
    return code[at + 1] & 1 or next(filter(None, code[at + 2 : at + 64 : 2])) == _PUSH_NULL
