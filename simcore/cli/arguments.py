"""Option parsing shared by every subcommand."""

import argparse
from collections.abc import Mapping
from pathlib import Path
from typing import NoReturn

from simcore.errors import InputError


class Parser(argparse.ArgumentParser):
    """A parser that reports bad options in one line, without the usage text."""

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def write_new_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    if folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder} is not empty")
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def positive(text: str) -> int:
    if not text.isdecimal() or not text.strip("0"):
        raise argparse.ArgumentTypeError(f"{text[:40]!r} is not a whole number above 0")
    if len(text.lstrip("0")) > 9:
        raise argparse.ArgumentTypeError(f"{text[:40]!r} is too large")
    return int(text)


def any_seed(text: str) -> int:
    if not text.removeprefix("-").isdecimal() or len(text) > 20 or abs(int(text)) >= 2**63:
        raise argparse.ArgumentTypeError(f"{text[:40]!r} is not a whole number below 2**63")
    return int(text)
