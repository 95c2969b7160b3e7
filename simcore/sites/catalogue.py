"""The sites that ship with batchlab."""

from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import Final

from simcore.cluster.conf.builtin import BUILTIN_CLUSTERS, builtin_conf

SHIPPED_SITES: Final = ("example", "hpc-carpentry", "aalto-tutorial", "cambridge-tutorial")
BUILTIN_SITES: Final = (*BUILTIN_CLUSTERS, *SHIPPED_SITES)


def builtin_site(name: str) -> dict[str, bytes]:
    """The files of one of `BUILTIN_SITES`. A built-in cluster is a site of one file."""
    if name in SHIPPED_SITES:
        return _below(files("simcore.sites") / "shipped" / name)
    return {"slurm.conf": builtin_conf(name).encode()}


def _below(folder: Traversable) -> dict[str, bytes]:
    found = dict[str, bytes]()
    for entry in folder.iterdir():
        if entry.is_dir():
            found |= {f"{entry.name}/{name}": content for name, content in _below(entry).items()}
        else:
            found[entry.name] = entry.read_bytes()
    return found
