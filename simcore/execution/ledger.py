"""Records that no longer change, kept out of snapshots."""

from collections.abc import Iterator
from typing import Generic, TypeVar

from msgspec import Raw, Struct, field, msgpack

from simcore.blobs import Blobs

_Record = TypeVar("_Record")
_KEYS_A_PAGE = 128
_MAX_RECENT = 16
_MAX_PARTS = 4


class LedgerState(Struct, omit_defaults=True):
    pages: dict[int, list[str]] = field(default_factory=dict)
    recent: Raw = Raw(b"\x90")


class Ledger(Generic[_Record]):
    """Records filed under a number, such as a job's id. A page is loaded when first read."""

    def __init__(self, record_type: type[_Record], state: LedgerState, blobs: Blobs) -> None:
        entries = list[tuple[int, record_type]]  # type: ignore[valid-type]
        self._decoder = msgpack.Decoder(entries)
        self._blobs = blobs
        self._pages = {page: list(parts) for page, parts in state.pages.items()}
        self._recent: list[tuple[int, _Record]] = self._decoder.decode(state.recent)
        self._loaded: dict[int, dict[int, list[_Record]]] = {}

    def add(self, key: int, record: _Record) -> None:
        self._recent.append((key, record))
        if (page := self._loaded.get(key // _KEYS_A_PAGE)) is not None:
            page.setdefault(key, []).append(record)

    def get(self, key: int) -> list[_Record]:
        return list(self._page(key // _KEYS_A_PAGE).get(key, ()))

    def __iter__(self) -> Iterator[_Record]:
        for number in sorted({*self._pages, *(key // _KEYS_A_PAGE for key, _ in self._recent)}):
            page = self._page(number)
            for key in sorted(page):
                yield from page[key]

    def _stored(self, number: int) -> list[tuple[int, _Record]]:
        parts = self._pages.get(number, ())
        return [entry for part in parts for entry in self._decoder.decode(self._blobs.get(part))]

    def _page(self, number: int) -> dict[int, list[_Record]]:
        if number not in self._loaded:
            page = self._loaded[number] = {}
            for key, record in (*self._stored(number), *self._recent):
                if key // _KEYS_A_PAGE == number:
                    page.setdefault(key, []).append(record)
        return self._loaded[number]

    def freeze(self) -> LedgerState:
        if len(self._recent) > _MAX_RECENT:
            fresh: dict[int, list[tuple[int, _Record]]] = {}
            for entry in self._recent:
                fresh.setdefault(entry[0] // _KEYS_A_PAGE, []).append(entry)
            for number, entries in fresh.items():
                if len(self._pages.setdefault(number, [])) >= _MAX_PARTS:
                    entries[:0] = self._stored(number)
                    self._pages[number] = []
                self._pages[number].append(self._blobs.put(msgpack.encode(entries)))
            self._recent = []
        return LedgerState(self._pages, Raw(msgpack.encode(self._recent)))
