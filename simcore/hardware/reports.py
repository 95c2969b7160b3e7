"""What the hardware reports to the controller."""

from typing import TypeAlias

from simcore.cluster.nodesets import NodeSet
from simcore.cluster.spec import Data
from simcore.hardware.work import Work


class NodesFailed(Data, frozen=True, tag=True):
    """These nodes are down, so their jobs end as NODE_FAIL or are requeued."""

    nodes: NodeSet
    reason: str = "Not responding"


class NodesRepaired(Data, frozen=True, tag=True):
    nodes: NodeSet


class NodesBooted(Data, frozen=True, tag=True):
    nodes: NodeSet


class PrologEnded(Data, frozen=True, tag=True):
    """Nodes on which the prolog failed are drained, and the job is then requeued and held."""

    job: int
    failed: NodeSet = ()


class EpilogEnded(Data, frozen=True, tag=True):
    """Nodes on which the epilog failed are drained."""

    job: int
    failed: NodeSet = ()


class JobKilled(Data, frozen=True, tag=True):
    """A running job, driven or not, ends now with this state and exit status."""

    job: int
    outcome: Work


Report: TypeAlias = (
    NodesFailed | NodesRepaired | NodesBooted | PrologEnded | EpilogEnded | JobKilled
)
