"""The short answers that a student submits, and the rules for taking one."""

import re
from typing import Annotated, Final, Literal

from msgspec import Meta, Struct

from simcore.errors import InputError
from simcore.units import MINUTE, SECOND, Millis, parse_span

# Commands take a moment of simulated time, which is not yet a look at the future.
PREDICTIONS_CLOSE: Final = MINUTE
MAX_ANSWER: Final = 200
_REMEMBERED_VARIANTS: Final = 100


class Question(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A `prediction` must be given before the clock moves. `choices` limits a text."""

    prompt: str
    type: Literal["number", "duration", "text"] = "number"
    tries: Annotated[int, Meta(ge=1, le=100)] = 3
    choices: tuple[str, ...] = ()
    prediction: bool = False


class Given(Struct, frozen=True):
    """The latest answer to a question, and how many tries the student has used."""

    text: str
    value: float | str | None
    tries: int


class AnswerSheet(Struct):
    """Answers and tries belong to a variant. `earlier` holds those of other variants, by seed."""

    seed: int = 0
    questions: dict[str, Question] = {}
    given: dict[str, Given] = {}
    earlier: dict[int, dict[str, Given]] = {}

    def carry_over(self, previous: "AnswerSheet") -> None:
        """After a reset or a rewind, take up what the student last answered for this variant."""
        by_seed = {**previous.earlier, previous.seed: previous.given}
        self.given = dict(by_seed.pop(self.seed, {}))
        self.earlier = dict([each for each in by_seed.items() if each[1]][-_REMEMBERED_VARIANTS:])

    def tries_left(self, name: str) -> int:
        given = self.given.get(name)
        return max(0, self.questions[name].tries - (given.tries if given else 0))

    def take(self, name: str, text: str, at: Millis) -> str:
        """Record an answer and say so. One that is refused or repeated costs no try."""
        if name not in self.questions:
            known = f": try {', '.join(self.questions)}" if self.questions else ""
            raise InputError(f"there is no question called {name!r}{known}")
        if len(text) > MAX_ANSWER:
            raise InputError(f"{name}: an answer can have at most {MAX_ANSWER} characters.")
        question, before = self.questions[name], self.given.get(name)
        value = _read(question, text.strip())
        if before and before.value == value:
            return f"{name}: that is already your answer."
        if not self.tries_left(name):
            raise InputError(
                f"{name}: you have no tries left. Reset for new numbers and new tries."
            )
        if question.prediction and at >= PREDICTIONS_CLOSE:
            raise InputError(f"{name}: predictions close when the clock moves. Reset to try again.")
        tries = before.tries + 1 if before else 1
        self.given[name] = Given(text.strip(), value, tries)
        left = self.tries_left(name)
        return f"{name}: recorded {text.strip()}; {left} {'try' if left == 1 else 'tries'} left."


def _read(question: Question, text: str) -> float | str:
    if question.type == "duration":
        try:
            return parse_span(text) / SECOND
        except ValueError as error:
            raise InputError(str(error)) from None
    if question.type == "number":
        # A comma before three digits could be a decimal mark or a thousands separator.
        if not re.fullmatch(r"[-+]?(\d{1,15}(\.\d*|,\d\d?)?|\.\d+)", text, re.ASCII):
            raise InputError(f"{text!r} is not a plain number such as 12 or 3.5")
        number = float(text.replace(",", "."))
        return int(number) if number.is_integer() else number
    choices = [choice.lower() for choice in question.choices]
    if not text or (choices and text.lower() not in choices):
        raise InputError(f"answer with {' or '.join(question.choices) or 'some text'}")
    return text.lower()
