"""Types lines into copies of a lab to see what comes of them."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from math import prod
from typing import Any, Final

from simcore.errors import InputError
from simcore.exercises.evidence import Evidence, question_states, read_records
from simcore.exercises.exercise import Exercise, Variant
from simcore.exercises.setting import open_lab, read_setting
from simcore.exercises.templates import fill
from simcore.formulas import evaluate
from simcore.lab.driving import finish, job_events, skip_until_jobs_end, type_lines
from simcore.lab.events import Event
from simcore.lab.inputs import Inject, Interrupt
from simcore.lab.lab import Lab
from simcore.workloads.agenda import Injected

MAX_TRIALS: Final = 500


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


def play(lab: Lab, script: str) -> Iterator[list[Event]]:
    """Type `script` and let its jobs end, pausing after each line and each job event."""
    for line in script.splitlines():
        yield type_lines(lab, line)
    yield from job_events(lab)


def collect_evidence(exercise: Exercise, variant: Variant, lab: Lab) -> Evidence:
    watched = lab.session.watches_files
    inspect = read_setting(exercise, variant, lab.session.user).inspect if watched else ()
    records = read_records(lab, inspect)
    names = {**variant.values, "best": variant.best, **records}
    for name, rerun in exercise.rules.reruns.items():
        with exercise.blame("reruns", name):
            job = evaluate(rerun.of, names)
            records[name] = _rerun(lab, fill(rerun.run, {**names, "job": job})) if job else []
    return Evidence(records, question_states(lab), list(lab.session.injections))


def _rerun(lab: Lab, script: str) -> list[dict[str, Any]]:
    """The program runs that `script` adds, in a shell that owes nothing to the student's."""
    copy = lab.copy()
    finish(copy, Interrupt())
    host = copy.world.controller.spec.login_node
    copy.world.kernel.start_shell(["bash", "--norc"], user=copy.session.user, host=host)
    known = len(copy.world.programs.runs())
    type_lines(copy, script)
    runs: list[dict[str, Any]] = read_records(copy)["runs"]
    return runs[known:]


def find_best(
    exercise: Exercise, variant: Variant, injections: Sequence[Injected] = ()
) -> dict[str, Any] | None:
    """The tried values that give the lowest result, and that result as `value`."""
    search = exercise.rules.best
    if search is None:
        return None
    with exercise.blame("best", "try"):
        choices = {name: evaluate(each, variant.values) for name, each in search.tries.items()}
        if not all(isinstance(values, list) for values in choices.values()):
            raise InputError("each formula under `try` must give a list")
        if prod(map(len, choices.values())) > MAX_TRIALS:
            raise InputError(f"at most {MAX_TRIALS} combinations can be tried")
    lab, _ = open_lab(exercise, variant, "student")
    for injected in injections:
        finish(lab, Inject(injected.id, injected.injection, injected.at))
    best = None
    for combination in product(*choices.values()):
        tried = dict(zip(choices, combination, strict=True))
        with exercise.blame("best"):
            played = lab.copy()
            type_lines(played, fill(search.run, {**variant.values, **tried}))
            skip_until_jobs_end(played)
            names = Names(exercise, {**variant.values, "best": None, **read_records(played)})
            value = evaluate(search.minimise, names)
            if not isinstance(value, int | float | None):
                raise InputError("`minimise` must give a number")
        if value is not None and (best is None or value < best["value"]):
            best = {**tried, "value": value}
    return best
