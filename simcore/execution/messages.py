"""Lines that an exercise puts into its nodes' logs. They are a stored format."""

from typing import Literal, TypeAlias

from msgspec import Struct

from simcore.units import Millis

Log: TypeAlias = Literal["kernel", "slurmd"]
Severity: TypeAlias = Literal["emerg", "alert", "crit", "err", "warn", "notice", "info", "debug"]


class NodeMessage(Struct, frozen=True):
    at: Millis
    hosts: str  # a host list
    log: Log
    level: Severity
    text: str


class NodeMessages(Struct):
    lines: list[NodeMessage] = []
