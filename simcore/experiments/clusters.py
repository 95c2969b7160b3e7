"""The `--cluster` and `--site` options."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from simcore.cluster.conf.builtin import BUILTIN_CLUSTERS, builtin_cluster
from simcore.cluster.conf.reader import read_twin
from simcore.cluster.spec import ClusterSpec
from simcore.cluster.twin import Twin
from simcore.errors import InputError
from simcore.sites.catalogue import BUILTIN_SITES, builtin_site
from simcore.sites.model import Site
from simcore.zips import is_zip


def read_cluster_argument(argument: str) -> ClusterSpec:
    """What is not simulated goes to standard error."""
    twin = load_twin(argument)
    if twin.unsimulated:
        print(f"batchlab: not simulated: {', '.join(twin.unsimulated)}", file=sys.stderr)
    return twin.spec


def load_twin(argument: str) -> Twin:
    """A slurm.conf, a site's folder or zip, or the name of a built-in cluster or site."""
    path = Path(argument)
    if argument in BUILTIN_CLUSTERS and not path.is_file():
        return Twin(builtin_cluster(argument), ())
    if _is_built_in(argument) or path.is_dir() or _is_zip_file(path):
        from simcore.sites.history import twin_of  # slow to import

        return twin_of(site_files(argument))

    def include(name: str) -> str | None:
        beside = path.parent / Path(name).name
        return _read(beside) if beside.is_file() else None

    return read_twin(_read(path), include)


def read_site_argument(argument: str | Path) -> Site:
    """Warnings go to standard error. `batchlab site check` says the rest."""
    from simcore.sites.reading import read_site  # slow to import

    site, report = read_site(site_files(argument))
    for warning in report.warnings:
        print(f"batchlab: {warning}", file=sys.stderr)
    return site


def site_files(argument: str | Path) -> dict[str, bytes]:
    """Of a folder, a zip file, a slurm.conf alone or a built-in site."""
    from simcore.sites.archives import unzipped
    from simcore.sites.folder import MAX_BYTES, MAX_FILES, TOO_LARGE

    path = Path(argument)
    if _is_built_in(argument):
        return builtin_site(str(argument))
    files, room = dict[str, bytes](), MAX_BYTES
    for name, file in _below(path) if path.is_dir() else [(path.name, path)]:
        with file.open("rb") as opened:
            files[name] = opened.read(room + 1)
        room -= len(files[name])
        if room < 0 or len(files) > MAX_FILES:
            raise InputError(TOO_LARGE)
    return unzipped(files[path.name]) if _is_zip_file(path) else files


def _is_built_in(argument: str | Path) -> bool:
    return str(argument) in BUILTIN_SITES and not Path(argument).exists()


def _is_zip_file(path: Path) -> bool:
    if not path.is_file():  # A pipe could be read only once.
        return False
    with path.open("rb") as file:
        return is_zip(file.read(4))


def _below(folder: Path) -> Iterator[tuple[str, Path]]:
    """A link stands for its file."""
    for parent, _, names in os.walk(folder):
        for file in (Path(parent, name) for name in names):
            if file.is_file():
                yield file.relative_to(folder).as_posix(), file


def _read(path: Path) -> str:
    return path.read_text("utf-8-sig", errors="replace")
