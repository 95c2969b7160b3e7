"""What a compiler command asks of the sandbox. A plan is stored while the command runs."""

from typing import Final

from msgspec import Struct

PROGRAM: Final = "cc"
"""The program of a launch whose one argument is a `Plan`, as JSON."""


class Compile(Struct, omit_defaults=True):
    source: str
    """As it was typed."""
    flags: list[str]
    output: str
    """An absolute path, or "-"."""
    dependencies: str = ""
    """Where the rule for make goes, likewise."""
    header: list[str] = []
    """If the C++ library can be read precompiled, the flags to precompile it with."""


class Need(Struct, array_like=True):
    """A shared library that a program is linked with."""

    name: str
    """What is looked for when the program starts."""
    path: str
    digest: str


class Link(Struct, omit_defaults=True):
    inputs: list[str]
    """Files and options, in order."""
    libraries: list[str]
    """Ours, by name."""
    output: str
    is_ordered: bool = False
    """Whether a library serves only the files before it."""
    needs: list[Need] = []
    search: list[str] = []
    """The folders of -rpath."""
    soname: str | None = None
    """Unless it is None, the output is a shared library."""


class Plan(Struct, omit_defaults=True):
    folder: str
    compiles: list[Compile]
    link: Link | None = None
    is_gcc: bool = True
    input: bytes = b""
    files: dict[str, bytes] = {}
    """Inputs that are not in the lab, by their paths."""
