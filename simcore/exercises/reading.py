"""Reads an exercise's files and finds the mistakes that show without running it."""

from collections.abc import Iterator, Mapping
from keyword import iskeyword
from typing import Any, Final

from simcore.datafiles import FileError, Place, Problem, read_yaml
from simcore.exercises.definition import Draw, Rules, Setting, Trial, is_program_text
from simcore.exercises.exercise import DEFINITION, ENDING, LESSON, SETUP, SITE, SOLUTION, Exercise
from simcore.formulas import FormulaError, free_names
from simcore.formulas.templates import formulas_in

MAX_FILES: Final = 200
MAX_BYTES: Final = 8 << 20
RECORDS: Final = frozenset({"jobs", "steps", "runs", "files", "answers", "cluster", "now"})
_FILLED_FOLDERS: Final = ("files/", "laptop/", "hidden/", "reference/")
CASE_FIELDS: Final = ("right", "elapsed", "speedup", "race_free", "race", "used")


def read_exercise(files: Mapping[str, bytes]) -> Exercise:
    if len(files) > MAX_FILES or sum(map(len, files.values())) > MAX_BYTES:
        limit = f"an exercise is limited to {MAX_FILES} files and {MAX_BYTES >> 20} MB"
        raise FileError(Problem(DEFINITION, 0, limit))
    if DEFINITION not in files:
        raise FileError(Problem(DEFINITION, 0, "an exercise needs this file"))
    document = read_yaml(files[DEFINITION], DEFINITION)
    if not isinstance(document.data, dict):
        raise FileError(Problem(DEFINITION, 1, "expected keys such as `title:` and `checks:`"))
    fixed = {k: v for k, v in document.data.items() if k not in Setting.__struct_fields__}
    exercise = Exercise(dict(files), document, document.convert(Rules, fixed))
    if problems := [*_structure_problems(exercise), *_formula_problems(exercise)]:
        raise FileError(*problems)
    return exercise


def _structure_problems(exercise: Exercise) -> Iterator[Problem]:
    rules, problem = exercise.rules, exercise.document.problem
    for name in (LESSON, SOLUTION) if rules.checks else (LESSON,):
        if name not in exercise.files:
            yield Problem(name, 0, "an exercise needs this file")
    for name in exercise.files:
        if {"", ".", ".."} & set(name.split("/")):
            yield Problem(name, 0, "a file's name must be a path inside the exercise")
    seen = set()
    for number, check in enumerate(rules.checks):
        if check.name in seen:
            yield problem(("checks", number, "name"), f"two checks are called {check.name}")
        if any(credit.points >= check.points for credit in check.partial):
            yield problem(("checks", number, "partial"), "partial credit must be below the points")
        seen.add(check.name)
    taken = {*RECORDS, "best", "user"}
    for key in ("vary", "reruns", "commands", "trials", "measures"):
        for name in getattr(rules, key):
            if name in taken or iskeyword(name) or free_names(name) != {name}:
                yield problem((key, name), f"the name {name} is taken")
            taken.add(name)
    for name, trial in rules.trials.items():
        for tried in sorted(trial.tries.keys() & {*CASE_FIELDS, *rules.vary, "user"}):
            yield problem(("trials", name, "try", tried), f"the name {tried} is taken")
    if exercise.predicts and not rules.redraw_on_reset:
        cause = "a prediction needs `redraw_on_reset: true`, or a reset would give it away"
        yield problem(("questions",), cause)


def _formula_problems(exercise: Exercise) -> Iterator[Problem]:
    for place, formula, known in _formulas(exercise):
        if cause := _fault(formula, known):
            yield exercise.document.problem(place, cause)
    drawn = {*exercise.rules.vary, SITE}
    rules = exercise.rules
    played = {*drawn, *RECORDS, *rules.reruns, *rules.commands, *rules.trials, *rules.measures}
    known_in = {LESSON: drawn, ENDING: played | ({"best"} if rules.best else set())}
    for name in exercise.files:
        starting = name.startswith(_FILLED_FOLDERS) and exercise.is_text(name)
        if starting or name in (SETUP, exercise.document.data.get("cluster")):
            known_in[name] = drawn | {"user"}
    for name in (SOLUTION, *exercise.attempts("wrong"), *exercise.attempts("right")):
        known_in[name] = drawn | ({"user", "best"} if exercise.rules.best else {"user"})
    for name, known in known_in.items():
        for line, formula in formulas_in(exercise.text(name) if name in exercise.files else ""):
            if cause := _fault(formula, known):
                yield Problem(name, line, cause)


def _fault(formula: str, known: set[str]) -> str:
    try:
        unknown = sorted(free_names(formula) - known)
    except FormulaError as error:
        return str(error)
    return f"`{formula}` uses {unknown[0]}, which has no value here" if unknown else ""


def _formulas(exercise: Exercise) -> Iterator[tuple[Place, str, set[str]]]:
    """Yield each formula of exercise.yaml, with the names that it may use."""
    rules = exercise.rules
    known = {SITE}
    for number, need in enumerate(exercise.on_site.needs):
        yield ("on_site", "needs", number, "that"), need.that, known
        yield from _templates(("on_site", "needs", number, "otherwise"), need.otherwise, known)
    for name, draw in rules.vary.items():
        parts = (
            [*(draw.between or ()), draw.one_of, draw.pick] if isinstance(draw, Draw) else [draw]
        )
        yield from ((("vary", name), part, known) for part in parts if isinstance(part, str))
        known = known | {name}
    for key in Setting.__struct_fields__:
        yield from _templates((key,), exercise.document.data.get(key), known | {"user"})
    for name, trial in rules.trials.items():
        yield from _trial_formulas(("trials", name), trial, known | {"user"})
    if rules.best:
        for name, formula in rules.best.tries.items():
            yield ("best", "try", name), formula, known
        yield from _templates(("best", "run"), rules.best.run, {*known, *rules.best.tries})
        yield ("best", "minimise"), rules.best.minimise, {*known, *RECORDS, *rules.measures}
        known = known | {"best"}
    yield from ((("keep_if", n), formula, known) for n, formula in enumerate(rules.keep_if))
    for name, rerun in rules.reruns.items():
        yield ("reruns", name, "of"), rerun.of, known | RECORDS
        yield from _templates(("reruns", name, "run"), rerun.run, known | {"job"})
    yield from _templates(("commands",), rules.commands, known)
    known = {*known, *RECORDS, *rules.reruns, *rules.commands, *rules.trials}
    for name, formula in rules.measures.items():
        yield ("measures", name), formula, known
        known = known | {name}
    for number, check in enumerate(rules.checks):
        place, usable = ("checks", number), {*rules.vary, SITE} if check.hand_in else known
        for n, requirement in enumerate(check.require):
            yield (*place, "require", n, "that"), requirement.that, known
        for n, credit in enumerate(check.partial):
            yield (*place, "partial", n, "when"), credit.when, known
        yield from _templates(place, exercise.document.data["checks"][number], usable)


def _trial_formulas(
    place: Place, trial: Trial, known: set[str]
) -> Iterator[tuple[Place, str, set[str]]]:
    yield from (((*place, "try", name), formula, known) for name, formula in trial.tries.items())
    once = {"build": trial.build, "reference": {"build": trial.reference.build}}
    each = {"run": trial.run, "label": trial.label, "reference": {"run": trial.reference.run}}
    yield from _templates(place, once, known)
    yield from _templates(place, each, {*known, *trial.tries})


def _templates(place: Place, data: Any, known: set[str]) -> Iterator[tuple[Place, str, set[str]]]:
    if isinstance(data, str) and not is_program_text(place):
        yield from ((place, formula, known) for _, formula in formulas_in(data))
    elif isinstance(data, dict | list):
        for key, value in data.items() if isinstance(data, dict) else enumerate(data):
            yield from _templates((*place, key), value, known)
