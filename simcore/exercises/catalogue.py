"""The exercises that ship with batchlab."""

from collections.abc import Iterator, Mapping
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable

from simcore.exercises.exercise import DEFINITION, LESSON

_PACKAGE = files("simcore.exercises")
_LOG_IN_FIRST = b"""> [!NOTE]
> You start on a laptop, which has no Slurm. Log in to the cluster with `ssh` first.
> `cat /etc/motd` shows how.

"""
_LAPTOP = b"laptop: true\n"


def folder_files(folder: Traversable, prefix: str = "") -> Iterator[tuple[str, Traversable]]:
    """Yield each relative path and file. Hidden files count only among starting files."""
    for entry in sorted(folder.iterdir(), key=lambda entry: entry.name):
        if entry.name.startswith(".") and not prefix.startswith(("files/", "laptop/")):
            continue
        if entry.is_dir():
            yield from folder_files(entry, f"{prefix}{entry.name}/")
        else:
            yield prefix + entry.name, entry


def _read(folder: Traversable) -> dict[str, bytes]:
    return {name: file.read_bytes() for name, file in folder_files(folder)}


@cache
def builtin_exercises() -> dict[str, dict[str, bytes]]:
    """The files of each exercise by its name, in the order of the course."""
    folders = sorted((_PACKAGE / "course").iterdir(), key=lambda folder: folder.name)
    return {folder.name.partition("-")[2]: _read(folder) for folder in folders if folder.is_dir()}


def starter_exercise() -> dict[str, bytes]:
    """A small, whole exercise to build a new one from."""
    return _read(_PACKAGE / "starter")


def sandbox_exercise(slurm_conf: str | None = None) -> dict[str, bytes]:
    """A cluster to use freely, with nothing graded."""
    sandbox = _read(_PACKAGE / "sandbox")
    if slurm_conf is not None:
        # Braces mean nothing to Slurm, and must not be taken for formulas.
        sandbox["slurm.conf"] = slurm_conf.replace("{{", "{ {").encode()
        sandbox[DEFINITION] = sandbox[DEFINITION].replace(b": campus", b": slurm.conf")
    return sandbox


def with_laptop(sandbox: Mapping[str, bytes], wanted: bool) -> dict[str, bytes]:
    """The same sandbox, which starts on a laptop or does not."""
    definition = sandbox[DEFINITION].replace(_LAPTOP, b"")
    lesson = sandbox[LESSON].removeprefix(_LOG_IN_FIRST)
    if wanted:
        definition, lesson = definition + _LAPTOP, _LOG_IN_FIRST + lesson
    return {**sandbox, DEFINITION: definition, LESSON: lesson}
