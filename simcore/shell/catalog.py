"""Finding which module declares each command, without importing it.

Importing every command would double the time that `batchlab shell` takes to start. So the names
are read from the source text: a decorator at the margin whose name ends in `command`, with the
command's name as a literal first argument and perhaps a literal `aliases=(...)`.
"""

import os
import re

_ROOT = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
_DECORATOR = re.compile(rb'\n@\w*command\(\s*"([^"]+)"(.*?)(?=\n@|\ndef )', re.DOTALL)
_ALIASES = re.compile(rb"aliases=\(([^)]*)\)")


def declared_in(*packages: str) -> dict[str, str]:
    """The module of each command that is declared in these packages, at any depth."""
    modules = {}
    for package in packages:
        for folder, subfolders, names in os.walk(os.path.join(_ROOT, *package.split("."))):
            subfolders[:] = [name for name in subfolders if name != "__pycache__"]
            for path in [os.path.join(folder, name) for name in names if name.endswith(".py")]:
                module = path[len(_ROOT) + 1 : -len(".py")].replace(os.sep, ".")
                modules.update(dict.fromkeys(_names_in(path), module))
    return dict(sorted(modules.items()))


def _names_in(path: str) -> list[str]:
    with open(path, "rb", buffering=0) as source:
        found = _DECORATOR.findall(source.read())
    words = [b" ".join([names, *_ALIASES.findall(details)]) for names, details in found]
    return re.findall(r'[^\s",]+', b" ".join(words).decode())
