"""Parts of the standard library that the interpreter lacks, written in its subset of Python.

This code runs inside the sandbox only: `rewrite` pastes a module into each script that uses it.
Where the interpreter has a module of the same name, the one here adds to it.
"""

from typing import Any


def host(name: str, *args: Any) -> Any:
    """Ask the simulator for something. The sandbox supplies the real function."""
    raise NotImplementedError
