"""Processes, descriptors, signals and the terminal, all as data that a snapshot can hold."""

from simcore.shell.kernel.core import Kernel
from simcore.shell.kernel.events import Edit, MistakeMade
from simcore.shell.kernel.process import Exit, Process

__all__ = ["Edit", "Exit", "Kernel", "MistakeMade", "Process"]
