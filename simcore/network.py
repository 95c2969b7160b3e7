"""What messages between the ranks of a parallel program cost, and how many a run has sent."""

from typing import Annotated

from msgspec import Meta, Struct

_Nanoseconds = Annotated[float, Meta(ge=0, le=1e9)]
_GigabytesPerSecond = Annotated[float, Meta(ge=1e-6, le=1e6)]  # which is bytes a nanosecond


class Network(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Each node has one cable to a switch that never blocks. The default is 100 Gb/s InfiniBand."""

    latency_ns: _Nanoseconds = 2000
    bandwidth_gb: _GigabytesPerSecond = 12.5
    """Of a node's cable, in each direction."""
    local_latency_ns: _Nanoseconds = 300
    local_bandwidth_gb: _GigabytesPerSecond = 10
    """Of one message within a node."""
    memory_bandwidth_gb: _GigabytesPerSecond = 80
    """Of all messages within a node together."""
    overhead_ns: _Nanoseconds = 100
    """What each send and each receive costs its rank."""
    eager_bytes: Annotated[int, Meta(ge=0, le=1 << 24)] = 65536
    """A smaller message leaves at once. A larger one waits for its receiver."""

    def slowed(self, factor: float) -> "Network":
        return Network(
            self.latency_ns * factor,
            self.bandwidth_gb / factor,
            self.local_latency_ns * factor,
            self.local_bandwidth_gb / factor,
            self.memory_bandwidth_gb / factor,
            self.overhead_ns * factor,
            self.eager_bytes,
        )


class Traffic(Struct, frozen=True, omit_defaults=True):
    """What all of a run's ranks together have handed to MPI."""

    messages: int = 0
    """From one rank to another, one-sided calls included."""
    bytes: int = 0
    """In those messages and in collective operations."""
    collectives: tuple[str, ...] = ()
    """The kinds that it has used, such as "bcast"."""
