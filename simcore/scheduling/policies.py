"""The built-in policies, by name."""

from typing import Final

from simcore.errors import InputError
from simcore.scheduling.conservative import Conservative
from simcore.scheduling.easy import Easy
from simcore.scheduling.fcfs import Fcfs
from simcore.scheduling.policy import Policy
from simcore.scheduling.slurm import Slurm

POLICIES: Final[dict[str, type[Policy]]] = {
    "fcfs": Fcfs,
    "easy": Easy,
    "conservative": Conservative,
    "slurm": Slurm,
}


def built_in(name: str) -> type[Policy]:
    if name not in POLICIES:
        raise InputError(f"no policy is called {name!r}: choose from {', '.join(POLICIES)}")
    return POLICIES[name]
