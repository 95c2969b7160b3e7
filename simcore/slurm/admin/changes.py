"""What scontrol's commands for operators have in common."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from simcore.cluster.refusals import RefusedError
from simcore.slurm.errors import RejectedError, refusal_text
from simcore.slurm.views.view import View, failure, keyword

UPDATE_ERROR = "slurm_update error"


def unsupported(word: str) -> RejectedError:
    problem = "Update of this parameter is not supported" if "=" in word else "Invalid input"
    return failure(f"{problem}: {word}\nRequest aborted")


def settings(words: Iterable[str], keys: Iterable[str]) -> dict[str, str]:
    """The `Key=value` words by their full keys, which may be typed short and in any case."""
    given = {}
    for word in words:
        name, equals, text = word.partition("=")
        key = keyword(name, keys)
        if key is None or not equals:
            raise unsupported(word)
        given[key] = text
    return given


@contextmanager
def as_operator(view: View, lead_in: str) -> Iterator[None]:
    """Turn others away, and put `lead_in` before the controller's refusals."""
    if not view.is_operator:
        raise failure(f"{lead_in}: Invalid user id")
    try:
        yield
    except RefusedError as error:
        raise failure(f"{lead_in}: {refusal_text(error)}") from None
