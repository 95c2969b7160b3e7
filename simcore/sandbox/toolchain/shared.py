"""Shared libraries. Each is an archive with a heading, and is linked in like a static one.

A program keeps its own object files and the plan of its link. So if a library has changed when the
program starts, it is linked again, and the effect is that of dynamic loading.
"""

from contextlib import suppress
from hashlib import blake2b
from typing import Final

from msgspec import Struct, json, msgpack

from simcore.sandbox.toolchain import contents
from simcore.sandbox.toolchain.binary import CUSTOM, encoded
from simcore.sandbox.toolchain.plans import Link, Plan

MAGIC: Final = b"\0dso"
MOST_HEADING_BYTES: Final = 8192
_SECTION: Final = "batchlab.link"


class Heading(Struct):
    soname: str
    libraries: list[str]
    """Those of ours that it uses."""
    digest: str


def library(step: Link, archive: bytes) -> bytes:
    digest = blake2b(archive, digest_size=16).hexdigest()
    return MAGIC + json.encode(Heading(step.soname or "", step.libraries, digest)) + b"\n" + archive


def heading(start: bytes) -> Heading | None:
    """Given the start of any file."""
    with suppress(ValueError):
        if start.startswith(MAGIC):
            return json.decode(start[len(MAGIC) :].partition(b"\n")[0], type=Heading)
    return None


def with_plan(program: bytes, plan: Plan) -> bytes:
    section = encoded(len(_SECTION)) + _SECTION.encode() + msgpack.encode(plan)
    return program + bytes([CUSTOM]) + encoded(len(section)) + section


def plan_of(program: bytes) -> Plan | None:
    """None if it uses no shared library."""
    with suppress(ValueError, LookupError):
        if _SECTION.encode() in program and (found := contents.custom_section(program, _SECTION)):
            return msgpack.decode(found.take(found.end - found.at), type=Plan)
    return None
