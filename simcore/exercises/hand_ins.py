"""The checks that a person marks, as they read for one variant."""

from msgspec import Struct

from simcore.exercises.definition import Criterion
from simcore.exercises.drawing import complete_values
from simcore.exercises.exercise import Exercise, Variant
from simcore.formulas.templates import fill


class Request(Struct, frozen=True):
    """What one check asks a student to hand in. Its rubric can give answers away."""

    name: str
    title: str
    points: float
    type: str
    file: str
    prompt: str
    rubric: list[Criterion]


def requests(exercise: Exercise, variant: Variant) -> list[Request]:
    names, found = complete_values(exercise, variant).values, []
    for number, check in enumerate(exercise.rules.checks):
        if asked := check.hand_in:
            with exercise.blame("checks", number):
                title, file, prompt = (
                    fill(t, names) for t in (check.title, asked.file, asked.prompt)
                )
                rubric = [
                    Criterion(title=fill(c.title, names), points=c.points) for c in asked.rubric
                ]
            found.append(Request(check.name, title, check.points, asked.type, file, prompt, rubric))
    return found
