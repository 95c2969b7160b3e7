"""Borrowed text filters and python3, run in child processes that can be killed."""

from simcore.sandbox.tape import Tape

__all__ = ["Tape"]
