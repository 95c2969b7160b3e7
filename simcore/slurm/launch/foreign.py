"""`#PBS` and `#BSUB` lines, which sbatch reads as its own options."""

from collections.abc import Iterator
from typing import TypeAlias

from simcore.shell.options import Option, OptionError, OptionParser
from simcore.slurm.errors import RejectedError

_Given: TypeAlias = Iterator[tuple[str, str]]

_PBS = {
    "a": "begin", "A": "account", "e": "error", "J": "array", "M": "mail-user", "N": "job-name",
    "o": "output", "p": "nice", "q": "partition", "t": "array",
}  # fmt: skip
_PBS_RESOURCES = {
    "file": "tmp", "mem": "mem", "mpiprocs": "ntasks-per-node", "mppdepth": "cpus-per-task",
    "mppwidth": "ntasks", "ncpus": "mincpus", "nice": "nice", "pmem": "mem-per-cpu",
    "procs": "ntasks", "select": "nodes", "walltime": "time",
}  # fmt: skip
_PBS_MAIL = {"a": "FAIL", "b": "BEGIN", "e": "END", "n": "NONE"}
_LSF = {
    "c": "chdir", "e": "error", "J": "job-name", "m": "nodelist", "M": "mem-per-cpu",
    "n": "ntasks", "o": "output", "q": "partition", "W": "time", "x": "exclusive",
}  # fmt: skip


def _parse(words: list[str], with_value: str, flags: str) -> list[tuple[str, str]]:
    options = [Option(f"-{letter} VALUE") for letter in with_value]
    options += [Option(f"-{letter}") for letter in flags]
    try:
        return OptionParser(options).parse(words).options
    except OptionError as error:
        unknown = "Unrecognized command line parameter ?"
        raise RejectedError(unknown, before=f"sbatch: {error}") from None


def from_pbs(words: list[str]) -> _Given:
    for letter, value in _parse(words, "".join(_PBS) + "cCjklmrSuvW", "hIVz"):
        if letter in _PBS:
            yield _PBS[letter], value
        elif letter == "l":
            yield from _pbs_resources(value)
        elif letter == "m":
            yield "mail-type", ",".join(_PBS_MAIL.get(event, event) for event in value)
        elif letter == "h":
            yield "hold", ""
        elif letter == "v":
            yield "export", f"ALL,{value}"
        elif letter == "W" and value.startswith("depend="):
            yield "dependency", value.removeprefix("depend=")


def _pbs_resources(text: str) -> _Given:
    asked: dict[str, str] = {}
    for item in text.split(","):
        for part in [item] if item.startswith("walltime") else item.split(":"):
            name, _, value = part.partition("=")
            asked[name] = value
    yield from ((key, asked[name]) for name, key in _PBS_RESOURCES.items() if name in asked)
    counts = {name: int(text) for name, text in asked.items() if text.isdecimal() and len(text) < 9}
    if "nodes" in asked:
        yield "nodes" if "nodes" in counts else "nodelist", asked["nodes"]
    if "ppn" in counts:
        yield "ntasks", str(counts.get("nodes", 1) * counts["ppn"])
    if counts.get("ncpus", 0) > counts.get("mpiprocs", 0) > 0:
        yield "cpus-per-task", str(counts["ncpus"] // counts["mpiprocs"])
    if gpus := counts.get("naccelerators"):
        yield "gres", f"gpu:{gpus}"


def from_lsf(words: list[str]) -> _Given:
    for letter, value in _parse(words, "ceJmMnoqW", "x"):
        if letter == "W" and ":" in value:
            value += ":00"
        elif letter == "n":
            value = value.rpartition(",")[2]
        elif letter == "m":
            value = ",".join(value.split())
        yield _LSF[letter], value
