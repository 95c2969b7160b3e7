"""Exercises are data: reading them, drawing and proving variants, and grading."""

from simcore.exercises.best import must_search, variant_for
from simcore.exercises.catalogue import builtin_exercises, sandbox_exercise, starter_exercise
from simcore.exercises.collecting import collect_evidence
from simcore.exercises.evidence import Evidence, QuestionState
from simcore.exercises.exercise import Exercise, Variant
from simcore.exercises.grading import CheckResult, Grade, grade, with_slow_work
from simcore.exercises.hand_ins import Request, requests
from simcore.exercises.hosting import on_site
from simcore.exercises.lesson import ending_html, lesson_html
from simcore.exercises.proving import attempt_script, draw_variant, load_exercise, prove_exercise
from simcore.exercises.records import TooSlowError
from simcore.exercises.setting import open_lab, reset_redraws
from simcore.exercises.trials import with_trials

__all__ = [
    "CheckResult",
    "Evidence",
    "Exercise",
    "Grade",
    "QuestionState",
    "Request",
    "TooSlowError",
    "Variant",
    "attempt_script",
    "builtin_exercises",
    "collect_evidence",
    "draw_variant",
    "ending_html",
    "grade",
    "lesson_html",
    "load_exercise",
    "must_search",
    "on_site",
    "open_lab",
    "prove_exercise",
    "requests",
    "reset_redraws",
    "sandbox_exercise",
    "starter_exercise",
    "variant_for",
    "with_slow_work",
    "with_trials",
]
