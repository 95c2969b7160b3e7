"""The values that formulas can use once a lab has been played."""

from collections.abc import Iterator, Mapping
from typing import Any

from simcore.exercises.exercise import Exercise
from simcore.formulas import evaluate


class Names(Mapping[str, Any]):
    """All that a check's formulas can use. Measures and functions are worked out on demand."""

    def __init__(self, exercise: Exercise, values: Mapping[str, Any]) -> None:
        self._exercise, self._values = exercise, dict(values)

    def __getitem__(self, name: str) -> Any:
        if name not in self._values:
            with self._exercise.blame("measures", name):
                self._values[name] = evaluate(self._exercise.rules.measures[name], self)
        elif callable(self._values[name]):
            self._values[name] = self._values[name]()
        return self._values[name]

    def __contains__(self, name: object) -> bool:
        return name in self._values or name in self._exercise.rules.measures

    def __iter__(self) -> Iterator[str]:
        return iter({**self._values, **self._exercise.rules.measures})

    def __len__(self) -> int:
        return len({*self})
