"""Long lists in pages, so that a formula goes only through the pages that have changed.

The pages change no value, and no count of steps.
"""

from collections.abc import Callable, Hashable, Iterable
from typing import Any, NamedTuple, TypeVar

from simcore.errors import InputError

_Derived = TypeVar("_Derived")


class Page:
    """Neither its items nor their fields ever change. A `settled` one is not soon replaced."""

    __slots__ = ("__weakref__", "_derived", "items", "settled")

    def __init__(self, items: list[Any], settled: bool = False) -> None:
        self.items, self.settled = items, settled
        self._derived: dict[Hashable, Any] = {}

    def derive(self, function: Callable[..., _Derived], *arguments: Hashable) -> _Derived:
        """`function(items, *arguments)`, which is called only once."""
        if (key := (function, *arguments) if arguments else function) not in self._derived:
            self._derived[key] = function(self.items, *arguments)
        found: _Derived = self._derived[key]
        return found


class Paged(list[Any]):
    """Loops leave their `memos` for the list that follows this one."""

    __slots__ = ("memos", "pages")

    def __init__(self, pages: list[Page], memos: dict[object, "Memo"]) -> None:
        self.pages, self.memos = pages, memos
        for page in pages:
            self.extend(page.items)


def matching(pages: Iterable[Page], field: str, value: Hashable) -> list[Any]:
    """The records in which the field has this value, and any in which it cannot be looked up."""
    found: list[Any] = []
    for page in pages:
        index = page.derive(_index, field)
        found += page.items if index is None else index.get(value, ())
    return found


def _index(records: list[Any], field: str) -> dict[Hashable, list[Any]] | None:
    index: dict[Hashable, list[Any]] = {}
    try:
        for record in records:
            index.setdefault(record[field], []).append(record)
    except (KeyError, TypeError):
        return None
    return index


class Output(NamedTuple):
    """What a loop made of one page, and the values by which it sought records in other lists."""

    page: Page
    steps: int
    sought: frozenset[Hashable] | None


class Memo:
    """What a loop gave when it last ran, and all else that it depended on."""

    __slots__ = ("names", "outputs", "searched")

    def __init__(self) -> None:
        self.outputs: dict[Page, Output] = {}
        self.names: dict[str, Any] = {}
        # The lists in which it only sought records, by their name and the field.
        self.searched: dict[tuple[str, str], Paged] = {}

    def catch_up(self, value_of: Callable[[str], Any]) -> bool:
        """Drop the outputs that the names' present values could change. Say if any can stay."""
        changed: set[Hashable] = set()
        try:
            if not all(_is_same(old, value_of(name)) for name, old in self.names.items()):
                return False
            for (name, field), old in self.searched.items():
                if not isinstance(new := value_of(name), Paged):
                    return False
                self.searched[name, field] = new
                for page in {*old.pages} ^ {*new.pages}:
                    if (index := page.derive(_index, field)) is None:
                        return False
                    changed.update(index)
        # The loop may no longer come to that name. If it does, it fails in the same way.
        except (InputError, ValueError):
            return False
        if changed:
            self.outputs = {
                page: output
                for page, output in self.outputs.items()
                if not output.sought or changed.isdisjoint(output.sought)
            }
        return True


def _is_same(old: Any, new: Any) -> bool:
    return old is new or (type(old) is type(new) and old == new)
