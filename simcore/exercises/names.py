"""The names that formulas can use once a lab has been played."""

from collections.abc import Callable, Mapping
from typing import Any

from simcore.exercises.exercise import Exercise
from simcore.formulas import evaluate


class Names(dict[str, Any]):
    """Measures and `best` are worked out when a formula first uses them."""

    def __init__(self, exercise: Exercise, values: Mapping[str, Any], best: Callable[[], Any]):
        super().__init__(values)
        self._exercise, self._best = exercise, best

    def __contains__(self, name: object) -> bool:
        return super().__contains__(name) or name in self._exercise.rules.measures or name == "best"

    def __missing__(self, name: str) -> Any:
        if name == "best":
            return self.setdefault(name, self._best())
        with self._exercise.blame("measures", name):
            return self.setdefault(name, evaluate(self._exercise.rules.measures[name], self))
