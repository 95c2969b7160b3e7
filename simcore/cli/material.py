"""The option --material, which stands in for what a course has stored."""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Final

from simcore.errors import InputError
from simcore.shell.material import Stock

MAX_BYTES: Final = 1 << 30


def add_material_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--material", type=Path, metavar="DIR",
        help="what wget, curl and git clone can get: DIR/HOST/PATH is https://HOST/PATH",
    )  # fmt: skip


def read_material(folder: Path | None) -> Stock:
    if folder is None:
        return Stock()
    from simcore.shell.stocking import stock_of

    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    paths = list(_files_of_hosts(folder))
    if sum(path.stat().st_size for path in paths) > MAX_BYTES:
        raise InputError(f"{folder}: material is limited to {MAX_BYTES >> 30} GB")
    return stock_of({path.relative_to(folder).as_posix(): path.read_bytes() for path in paths})


def _files_of_hosts(folder: Path) -> Iterator[Path]:
    for host in sorted(folder.iterdir()):
        if host.is_dir() and not host.name.startswith("."):
            for path in filter(Path.is_file, sorted(host.rglob("*"))):
                if not path.resolve().is_relative_to(folder.resolve()):
                    raise InputError(f"{path} is a link to a file outside the material")
                yield path
