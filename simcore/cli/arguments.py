"""Option parsing shared by every subcommand."""

import argparse
from typing import NoReturn


class Parser(argparse.ArgumentParser):
    """Reports bad options in one line, without the usage text."""

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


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
