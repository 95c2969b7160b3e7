"""Processes, descriptors, signals and the terminal, all as data that a snapshot can hold."""

from simcore.shell.kernel.core import Kernel, KernelState
from simcore.shell.kernel.events import Echo, Edit, KernelEvent, LimitReached, MistakeMade, Written
from simcore.shell.kernel.process import Exit, Group, Process
from simcore.shell.kernel.terminal import Terminal

__all__ = [
    "Echo",
    "Edit",
    "Exit",
    "Group",
    "Kernel",
    "KernelEvent",
    "KernelState",
    "LimitReached",
    "MistakeMade",
    "Process",
    "Terminal",
    "Written",
]  # fmt: skip
