"""A simulated Slurm cluster with a shell. It imports no Django and reads no wall clock."""

from typing import TYPE_CHECKING

from simcore.compiled import choose_modules

__all__ = ["replay"]

choose_modules()

if TYPE_CHECKING:
    from simcore.experiments.api import replay
else:

    def __getattr__(name: str) -> object:
        # Every command imports this package, and most never replay.
        if name != "replay":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from simcore.experiments.api import replay

        return replay
