"""A real site's cluster, with what its description says in vain."""

from typing import NamedTuple

from simcore.cluster.spec import ClusterSpec


class Twin(NamedTuple):
    spec: ClusterSpec
    unsimulated: tuple[str, ...]
    """The settings that have no effect here, each once, in the order of the file."""
