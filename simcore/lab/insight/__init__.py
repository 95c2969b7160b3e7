"""What only a simulator can show a student: the plan, reasons, and what would happen if."""

from typing import TYPE_CHECKING

from simcore.errors import InputError
from simcore.lab.queries import Aid

if TYPE_CHECKING:
    from simcore.lab.lab import Lab


def require(lab: "Lab", aid: Aid) -> None:
    if aid in lab.hidden:
        raise InputError("This exercise has switched that off: working it out is the task.")
