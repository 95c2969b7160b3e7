"""The `--cluster` option."""

import sys
from pathlib import Path

from simcore.cluster.conf.builtin import BUILTIN_CLUSTERS, builtin_cluster
from simcore.cluster.conf.reader import read_twin
from simcore.cluster.spec import ClusterSpec


def read_cluster_argument(argument: str) -> ClusterSpec:
    """A slurm.conf, or a built-in cluster's name. What is not simulated goes to standard error."""
    path = Path(argument)
    if argument in BUILTIN_CLUSTERS and not path.is_file():
        return builtin_cluster(argument)

    def include(name: str) -> str | None:
        beside = path.parent / Path(name).name
        return _read(beside) if beside.is_file() else None

    cluster, unsimulated = read_twin(_read(path), include)
    if unsimulated:
        print(f"batchlab: not simulated: {', '.join(unsimulated)}", file=sys.stderr)
    return cluster


def _read(path: Path) -> str:
    return path.read_text("utf-8-sig", errors="replace")
