"""A site's modules, as data that all its labs share and that none of them stores."""

from functools import cached_property
from typing import Any, Final

from msgspec import Struct

SYSTEM_FOLDER: Final = "/opt/modulefiles"


class Facts(Struct, omit_defaults=True):
    """What a modulefile says of itself. For a file such as `.modulerc`, only `rules` count."""

    whatis: list[str] = []
    help: str = ""
    opens: list[str] = []  # the folders that it adds to MODULEPATH
    variables: dict[str, str] = {}
    properties: list[str] = []
    extensions: list[str] = []
    families: list[str] = []
    needs: list[list[str]] = []  # one module of each list is loaded with it
    rules: list[list[str]] = []  # calls such as `module_version`, with their arguments
    problem: str = ""  # why it could not be read to its end

    @property
    def description(self) -> str:
        pairs = (line.partition(":") for line in self.whatis)
        return next((text.strip() for key, _, text in pairs if key.strip() == "Description"), "")


class Software(Struct, frozen=True):
    """Commands that appear in `prefix`/bin when a module is first loaded, as this version."""

    prefix: str
    commands: tuple[str, ...]
    version: str
    renamed: dict[str, str] = {}  # further commands, and which of ours each one is


class Catalogue(Struct, dict=True, omit_defaults=True):
    """`files`, `software` and `facts` are by the modulefile's absolute path.

    `variables` are those of a login, with MODULEPATH. Fill in `facts` once, with
    `spider.survey`: a file that has none is run each time that a search needs it.
    """

    files: dict[str, str]
    variables: dict[str, str]
    software: dict[str, Software] = {}
    facts: dict[str, Facts] = {}

    @cached_property
    def folders(self) -> dict[str, dict[str, None]]:
        """The names in each folder."""
        folders: dict[str, dict[str, None]] = {}
        for path in self.files:
            while "/" in path:
                path, _, name = path.rpartition("/")
                folders.setdefault(path, {})[name] = None
        return folders

    @cached_property
    def indexes(self) -> dict[str, Any]:
        """Where `tree` keeps what it has made of each folder."""
        return {}
