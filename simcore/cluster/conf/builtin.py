"""The clusters of the built-in course."""

from functools import cache
from importlib.resources import files
from typing import Final

from simcore.cluster.conf.reader import read_cluster
from simcore.cluster.spec import ClusterSpec
from simcore.errors import InputError

BUILTIN_CLUSTERS: Final = ("workshop", "classic", "campus", "hybrid")


def builtin_conf(name: str) -> str:
    if name not in BUILTIN_CLUSTERS:
        raise InputError(f"no built-in cluster is called {name!r}: {', '.join(BUILTIN_CLUSTERS)}")
    return (files("simcore.cluster.conf") / "clusters" / f"{name}.conf").read_text("utf-8")


@cache
def builtin_cluster(name: str) -> ClusterSpec:
    return read_cluster(builtin_conf(name))
