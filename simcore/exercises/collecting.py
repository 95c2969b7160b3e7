"""Gathers the evidence of a lab, with the parts that take a trial on a copy of it."""

from typing import Any

from simcore.exercises.best import best_under, own_result, search_digest
from simcore.exercises.evidence import Evidence, question_states, read_records
from simcore.exercises.exercise import Exercise, Variant
from simcore.exercises.names import Names
from simcore.exercises.setting import read_setting
from simcore.exercises.templates import fill
from simcore.formulas import evaluate
from simcore.lab.driving import finish, type_lines
from simcore.lab.inputs import Interrupt
from simcore.lab.lab import Lab


def collect_evidence(exercise: Exercise, variant: Variant, lab: Lab) -> Evidence:
    watched = lab.session.watches_files
    inspect = read_setting(exercise, variant, lab.session.user).inspect if watched else ()
    records = read_records(lab, inspect)
    names = {**variant.values, "best": variant.best, **records}
    for name, rerun in exercise.rules.reruns.items():
        with exercise.blame("reruns", name):
            job = evaluate(rerun.of, names)
            records[name] = _rerun(lab, fill(rerun.run, {**names, "job": job})) if job else []
    injections, bests = list(lab.session.injections), {}
    # Kept so that a regrade need not search again, but only once there is a result to compare.
    if injections and own_result(exercise, Names(exercise, names)) is not None:
        bests[search_digest(exercise)] = best_under(exercise, variant, injections)
    return Evidence(records, question_states(lab), injections, bests)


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
