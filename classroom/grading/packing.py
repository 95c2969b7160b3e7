"""Evidence as a result stores it.

A long history is stored in two parts. The settled pages of its lists are in `Result.pages`, which
most grades need not write again. In `Result.evidence`, each page's number stands in its place.
"""

from base64 import b64decode, b64encode
from typing import Any

import zstandard
from msgspec import msgpack
from msgspec.structs import replace

from classroom.grading.models import Result
from classroom.lib.compression import compress
from simcore.exercises import Evidence
from simcore.formulas.pages import Page, Paged

_HISTORY = ("jobs", "steps", "runs")
_LONGEST_TEXT = 16 * 1024
_evidence = msgpack.Decoder(Evidence)


def pack(evidence: Evidence) -> tuple[bytes, list[Page]]:
    """A result's `evidence`, and the pages that it leaves out."""
    records, settled = dict(evidence.records), list[Page]()
    for name in _HISTORY:
        if isinstance(whole := records.get(name), Paged):
            records[name] = rest = []
            for page in whole.pages:
                if page.settled:
                    rest.append(len(settled))
                    settled.append(page)
                else:
                    rest += page.items
    return _compressed(replace(evidence, records=records)), settled


def pack_pages(pages: list[Page]) -> bytes:
    return msgpack.encode([page.derive(_compressed) for page in pages]) if pages else b""


def evidence_of(result: Result) -> Evidence:
    evidence = without_pages(bytes(result.evidence))
    if result.pages:
        pages = [msgpack.decode(zstandard.decompress(p)) for p in msgpack.decode(result.pages)]
        for name in _HISTORY:
            parts = (pages[e] if isinstance(e, int) else [e] for e in evidence.records[name])
            evidence.records[name] = [record for part in parts for record in part]
    return evidence


def without_pages(packed: bytes) -> Evidence:
    """Releases before 0.3.0 did not compress it."""
    is_compressed = packed.startswith(zstandard.FRAME_HEADER)
    return _evidence.decode(zstandard.decompress(packed) if is_compressed else packed)


def as_text(evidence: Evidence) -> str | None:
    """The evidence as an argument for a task, or None if it is too large for that."""
    packed, pages = pack(evidence)
    return None if pages or len(packed) > _LONGEST_TEXT else b64encode(packed).decode()


def from_text(text: str) -> Evidence:
    return without_pages(b64decode(text))


def _compressed(value: Any) -> bytes:
    return compress(msgpack.encode(value))
