"""Trials: building a student's source and running it on hidden inputs.

An outcome depends only on the exercise, the variant and the source, and never on the student's lab.
"""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from hashlib import blake2b
from typing import Final

from msgspec import msgpack
from msgspec.structs import replace

from simcore.errors import InputError
from simcore.exercises.clean_room import MAX_OUTPUT, Finished, run_clean
from simcore.exercises.definition import Setting, Trial
from simcore.exercises.drawing import combinations, complete_values
from simcore.exercises.evidence import Evidence
from simcore.exercises.exercise import Exercise, Variant
from simcore.exercises.records import Record, TooSlowError
from simcore.exercises.setting import folder_filled, lab_setup
from simcore.exercises.sources import Sources, fits, read_sources
from simcore.formulas.templates import fill
from simcore.lab.lab import Lab
from simcore.lab.setup import Setup
from simcore.programs.records import Run
from simcore.units import HOUR, SECOND, Millis, parse_span

MAX_CASES: Final = 24
_USER: Final = "student"
_AUTHORS_LIMIT: Final = 24 * HOUR
_SLOWEST: Final = 10
"""Unless a trial has a `limit`, how many times the reference's time a case may take."""
_NUMBER: Final = re.compile(r"([-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?)", re.ASCII)
_ERROR: Final = re.compile(r"\berror\b|undefined reference|\*\*\*")


def collect_sources(exercise: Exercise, variant: Variant, lab: Lab) -> Sources:
    if not exercise.rules.trials:
        return Sources()
    wanted = tuple({p: None for trial in exercise.rules.trials.values() for p in trial.sources})
    files, refused = read_sources(lab.files, wanted)
    names = {**variant.values, "user": lab.session.user}
    given = folder_filled(exercise, "files", names, only=files)
    return Sources(wanted, files, refused, tuple(p for p in given if given[p] == files[p]))


def with_trials(
    exercise: Exercise,
    variant: Variant,
    evidence: Evidence,
    earlier: Mapping[str, Record] = {},
    *,
    quickly: bool = False,
) -> Evidence:
    """Add the outcomes that a grade needs, from `earlier` or by running the trials.

    With `quickly`, this raises TooSlowError rather than run one.
    """
    variant, added = complete_values(exercise, variant), {}
    for name, trial in exercise.rules.trials.items():
        with exercise.blame("trials", name):
            key = _key(exercise, variant, trial, evidence.sources)
            if key in evidence.trials or _obstacle(trial, evidence.sources):
                continue
            if quickly and key not in earlier:
                raise TooSlowError
            added[key] = earlier.get(key) or _try(exercise, variant, trial, evidence.sources)
    return replace(evidence, trials=evidence.trials | added) if added else evidence


def outcomes(exercise: Exercise, variant: Variant, evidence: Evidence) -> dict[str, Record]:
    """By the names of the trials, from evidence that `with_trials` has completed."""
    sources = evidence.sources
    return {
        name: _outcome(False, [], obstacle)
        if (obstacle := _obstacle(trial, sources))
        else evidence.trials[_key(exercise, variant, trial, sources)]
        for name, trial in exercise.rules.trials.items()
    }


def _key(exercise: Exercise, variant: Variant, trial: Trial, sources: Sources) -> str:
    inputs = _setting_digest(exercise), trial, variant.values, sources.matching(trial.sources)
    packed = msgpack.encode(inputs, order="deterministic") + variant.site.encode()
    return blake2b(packed, digest_size=16).hexdigest()


@lru_cache(maxsize=64)
def _setting_digest(exercise: Exercise) -> bytes:
    """Of all that a trial can see. A change to a check or to the lesson leaves it the same."""
    data = exercise.document.data
    unseen = ("load", "workload", "events", "questions", "inspect", "operator")
    setting = {k: data[k] for k in Setting.__struct_fields__ if k in data and k not in unseen}
    files = sorted(
        (name, content)
        for name, content in exercise.files.items()
        if name.startswith(("files/", "hidden/", "reference/")) or name == data.get("cluster")
    )
    return blake2b(msgpack.encode((setting, files))).digest()


def _obstacle(trial: Trial, sources: Sources) -> str:
    """Why there is nothing to try, if that is so."""
    for pattern, reason in sources.refused.items():
        if any(pattern == wanted or fits(pattern, wanted) for wanted in trial.sources):
            return reason
    if sources.matching(trial.sources).keys() <= set(sources.untouched):
        return f"You have not changed {' or '.join(trial.sources)} yet."
    return ""


def _outcome(built: bool, cases: list[Record], problem: str) -> Record:
    return {
        "built": built,
        "right": not problem,
        "problem": problem,
        "race_free": bool(cases) and all(case["race_free"] for case in cases),
        "race": next((case["race"] for case in cases if case["race"]), ""),
        "cases": cases,
    }


@dataclass
class _Contestant:
    """The student's code or the reference: the files in its home folder."""

    setup: Setup
    files: dict[str, bytes]

    def build(self, lines: str, program: str) -> str:
        """Keep the program and nothing else that the build made. Gives the first error."""
        if not lines:
            return ""
        built = run_clean(self.setup, self.files, lines, _AUTHORS_LIMIT, program)
        if built.status:
            errors = built.errors.splitlines() or [f"status {built.status}"]
            return _printable(next(filter(_ERROR.search, errors), errors[-1]))
        if not built.product.startswith(b"\0asm"):
            return f"{program} is not a compiled program."
        self.files = {**self.files, program: built.product}
        return ""

    def run(self, lines: str, hidden: dict[str, bytes], limit: Millis) -> Finished:
        return run_clean(self.setup, self.files | hidden, lines, limit)


def _try(exercise: Exercise, variant: Variant, trial: Trial, sources: Sources) -> Record:
    setup, names = lab_setup(exercise, variant, _USER), {**variant.values, "user": _USER}
    given = {
        p: text for p, text in setup.files.items() if not any(fits(s, p) for s in trial.sources)
    }
    student = _Contestant(setup, given | sources.matching(trial.sources))
    # The hidden files come only after the build, as a compiler's error could quote them.
    if error := student.build(fill(trial.build, names), trial.program):
        return _outcome(False, [], f"It does not build: {error}")
    reference = _Contestant(setup, {**setup.files, **folder_filled(exercise, "reference", names)})
    if error := reference.build(fill(trial.reference.build, names), trial.program):
        raise InputError(f"the reference does not build: {error}")
    hidden, cases = folder_filled(exercise, "hidden", names), list[Record]()
    for number, tried in enumerate(combinations(trial.tries, names, MAX_CASES), 1):
        values = names | tried
        model = reference.run(fill(trial.reference.run, values), hidden, _AUTHORS_LIMIT)
        if model.status or len(model.output) > MAX_OUTPUT or not model.output.strip():
            cause = _printable(model.errors) or f"it must print 1 to {MAX_OUTPUT:,} characters"
            raise InputError(f"the reference fails, with status {model.status}: {cause}")
        limit = parse_span(trial.limit) if trial.limit else _SLOWEST * model.took + SECOND
        ran = student.run(fill(trial.run, values), hidden, limit)
        fault = _failure(ran) or _difference(ran.output, model.output, trial.tolerance)
        cases.append(tried | _measures(ran, model, is_right=not fault))
        if fault:
            label = fill(trial.label, values) or f"In case {number}"
            return _outcome(True, cases, f"{label}, {fault}.")
    if not cases:
        raise InputError("`try` gives no case")
    return _outcome(True, cases, "")


def _measures(ran: Finished, model: Finished, is_right: bool) -> Record:
    is_timed = is_right and ran.elapsed and model.elapsed
    races = [race for run in ran.runs for race in run.races]
    places = [access.place for race in races[:1] for access in (race.first, race.second)]
    return {
        "right": is_right,
        "elapsed": ran.elapsed,
        "speedup": (model.elapsed or 0) / (ran.elapsed or 1) if is_timed else None,
        "race_free": bool(ran.runs) and not races and all(run.races_checked for run in ran.runs),
        "race": _printable(" and ".join(dict.fromkeys(places))),
        "used": _resources(ran.runs),
    }


def _resources(runs: Sequence[Run]) -> Record:
    sizes = ("nodes", "ranks", "threads", "cpus")
    return {
        **{name: max((getattr(run, name) for run in runs), default=0) for name in sizes},
        "messages": sum(run.traffic.messages for run in runs),
        "bytes": sum(run.traffic.bytes for run in runs),
        "collectives": sorted({kind for run in runs for kind in run.traffic.collectives}),
    }


def _failure(ran: Finished) -> str:
    """It never quotes the program, which could print its hidden input."""
    if any(run.deadlock for run in ran.runs):
        return "your program deadlocked"
    if ran.timed_out:
        return "your program ran too long and was stopped"
    if ran.helpers:
        return "your program started another command. It must do the work itself"
    for run in ran.runs:
        if run.result == "out_of_memory":
            return "your program ran out of memory"
        if run.crash_report:
            return f"your program crashed {run.error}"
        if run.error:
            return f"your program failed: {run.error.rstrip('.')}"
    if ran.status:
        return f"the run ended with status {ran.status}"
    return "" if ran.runs else "your program did not run"


def _difference(output: str, expected: str, tolerance: float) -> str:
    """Blank lines and the width of spaces do not matter."""
    lines, wanted = list(_lines(output)), list(_lines(expected))
    if len(lines) != len(wanted):
        return f"the output is wrong: it should have {len(wanted)} line{'s' * (len(wanted) > 1)}"
    for number, (line, model) in enumerate(zip(lines, wanted, strict=True), 1):
        ours, theirs = _NUMBER.split(line), _NUMBER.split(model)
        pairs = zip(ours[1::2], theirs[1::2], strict=False)
        if ours[::2] != theirs[::2] or not all(_is_near(a, b, tolerance) for a, b in pairs):
            return f"line {number} of the output is wrong"
    return ""


def _lines(text: str) -> Iterator[str]:
    return (" ".join(words) for line in text.split("\n") if (words := line.split()))


def _is_near(given: str, expected: str, tolerance: float) -> bool:
    if expected.lstrip("+-").isdecimal():
        return given == expected
    return math.isclose(float(given), float(expected), rel_tol=tolerance)


def _printable(text: str) -> str:
    return "".join(filter(str.isprintable, text.strip()[:300]))
