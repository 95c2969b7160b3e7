"""Branches, tags and HEAD."""

import re
from functools import cached_property

from dulwich.refs import Ref, check_ref_format

from simcore.shell.commands.git.storage.basics import HEADS, REMOTES, TAGS, Charge, Folder
from simcore.shell.text import decode, encode

_PACKED = re.compile(r"^([0-9a-f]{40}) (refs/\S+)$", re.MULTILINE)
_VALUE = re.compile(r"ref: refs/\S+|[0-9a-f]{40}")


def is_valid(name: str) -> bool:
    return name != "@" and name[:1] != "-" and check_ref_format(Ref(encode(f"refs/{name}")))


def short_name(ref: str) -> str:
    return next((ref[len(kind) :] for kind in (HEADS, TAGS, REMOTES) if ref.startswith(kind)), ref)


def packed_text(refs: dict[str, str]) -> bytes:
    return encode("".join(f"{sha} {ref}\n" for ref, sha in sorted(refs.items())))


class Refs:
    def __init__(self, folder: Folder, charge: Charge) -> None:
        self._folder = folder
        self._charge = charge

    @cached_property
    def packed(self) -> dict[str, str]:
        text = decode(self._folder.read("packed-refs") or b"")
        self._charge(len(text) // 4)
        return {ref: sha for sha, ref in _PACKED.findall(text) if is_valid(ref)}

    def _value(self, ref: str) -> str:
        self._charge(len(ref) // 2)
        written = is_valid(ref) and _VALUE.match(decode(self._folder.part(ref, 0, 1024)))
        return written[0] if written else self.packed.get(ref, "")

    def target(self, ref: str) -> str | None:
        """The ref that a symbolic one stands for."""
        value = self._value(ref)
        return value[5:] if value.startswith("ref: ") and is_valid(value[5:]) else None

    def get(self, ref: str) -> str | None:
        value = self._value(ref)
        value = self._value(value[5:]) if value.startswith("ref: ") else value
        return None if value.startswith("ref: ") else value or None

    def under(self, prefix: str) -> dict[str, str]:
        """The refs in a folder such as "refs/heads/", in order."""
        names = {ref for ref in self.packed if ref.startswith(prefix)}
        names.update(self._folder.names(prefix[:-1]))
        return {ref: sha for ref in sorted(names) if (sha := self.get(ref))}

    def full_name(self, name: str) -> str | None:
        places = (name, f"refs/{name}", TAGS + name, HEADS + name, REMOTES + name)
        return next(filter(self.get, (*places, f"{REMOTES}{name}/HEAD")), None)

    @property
    def branch(self) -> str | None:
        """The current branch, which may have no commit yet. None if HEAD is detached."""
        target = self.target("HEAD")
        return target and short_name(target)
