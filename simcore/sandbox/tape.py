"""The record that makes the sandbox repeatable."""

from collections.abc import Callable, Iterable


class Tape:
    """Results of child processes during one input, in order.

    Limits on CPU time do not strike at the same point twice, so a replayed input takes its
    results from here. An empty tape records; a filled one plays back, then records again.
    """

    def __init__(self, results: Iterable[bytes] = ()) -> None:
        self.results = list(results)
        self._position = 0

    def take(self, run: Callable[[], bytes]) -> bytes:
        if self._position == len(self.results):
            self.results.append(run())
        self._position += 1
        return self.results[self._position - 1]
