"""The `--cluster` option."""

import sys
from pathlib import Path

from simcore.cluster.conf.builtin import BUILTIN_CLUSTERS, builtin_cluster
from simcore.cluster.conf.reader import Twin, read_twin
from simcore.cluster.spec import ClusterSpec


def read_cluster_argument(argument: str) -> ClusterSpec:
    """What is not simulated goes to standard error."""
    twin = load_twin(argument)
    if twin.unsimulated:
        print(f"batchlab: not simulated: {', '.join(twin.unsimulated)}", file=sys.stderr)
    return twin.spec


def load_twin(argument: str) -> Twin:
    """A slurm.conf, or a built-in cluster's name."""
    path = Path(argument)
    if argument in BUILTIN_CLUSTERS and not path.is_file():
        return Twin(builtin_cluster(argument), ())

    def include(name: str) -> str | None:
        beside = path.parent / Path(name).name
        return _read(beside) if beside.is_file() else None

    return read_twin(_read(path), include)


def _read(path: Path) -> str:
    return path.read_text("utf-8-sig", errors="replace")
