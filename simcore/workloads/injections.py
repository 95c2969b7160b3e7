"""Load and faults that staff, an exercise or a scenario send to a cluster."""

from typing import Annotated, TypeAlias

from msgspec import Meta, Struct

Count: TypeAlias = Annotated[int, Meta(ge=1, le=100_000)]
Minutes: TypeAlias = Annotated[int, Meta(ge=1, le=366 * 24 * 60)]


class _Injection(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, tag_field="kind"):
    pass


class Burst(_Injection, frozen=True, tag="burst"):
    """Other users submit `jobs` jobs at once, each up to this wide and this long."""

    jobs: Annotated[int, Meta(ge=1, le=500)] = 10
    max_nodes: Count = 4
    max_minutes: Minutes = 120
    partition: str = ""


class SteadyLoad(_Injection, frozen=True, tag="steady_load"):
    """Other users keep submitting enough work to use this share of the partition."""

    percent: Annotated[int, Meta(ge=1, le=150)] = 80
    minutes: Minutes = 480
    partition: str = ""


class Reserve(_Injection, frozen=True, tag="reservation"):
    """A maintenance window on a host list, or on every node if that is empty."""

    nodes: str = ""
    starts_in_minutes: Annotated[int, Meta(ge=0, le=366 * 24 * 60)] = 60
    minutes: Minutes = 120


class NodeFailure(_Injection, frozen=True, tag="node_failure"):
    """The nodes of a host list die, or one busy node if that is empty."""

    nodes: str = ""
    repair_minutes: Minutes | None = 60


class Wall(_Injection, frozen=True, tag="wall"):
    """A message to the terminal."""

    message: Annotated[str, Meta(min_length=1, max_length=2000)]


Injection: TypeAlias = Burst | SteadyLoad | Reserve | NodeFailure | Wall
