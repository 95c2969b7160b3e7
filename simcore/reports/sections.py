"""What a scenario adds to a summary and a report."""

from msgspec import Struct


class Section(Struct, frozen=True):
    """Figures name their unit in their key. A curve is the steps (seconds, value), in order."""

    title: str
    figures: dict[str, float | str]
    curves: dict[str, list[tuple[int, float]]] = {}
    files: dict[str, bytes] = {}
