"""Collects a lab's evidence: its records, and what reruns and commands give on a copy of it."""

from contextlib import suppress
from math import inf
from shlex import quote
from typing import Any

from simcore.errors import InputError
from simcore.exercises.commands import run_commands
from simcore.exercises.evidence import Evidence, question_states, read_records
from simcore.exercises.exercise import Exercise, Variant
from simcore.exercises.records import RecordReader, TooSlowError
from simcore.exercises.setting import read_setting
from simcore.exercises.trials import collect_sources
from simcore.formulas import evaluate
from simcore.formulas.templates import fill
from simcore.lab.driving import finish, type_lines
from simcore.lab.inputs import Interrupt
from simcore.lab.lab import Lab
from simcore.shell.fs import Files, FsError


def collect_evidence(
    exercise: Exercise, variant: Variant, lab: Lab, *, quickly: bool = False
) -> Evidence:
    """With `quickly`, raise TooSlowError rather than run anything or read many records."""
    user, watched = lab.session.user, lab.session.watches_files
    inspect = read_setting(exercise, variant, user, ["inspect"]).inspect if watched else ()
    records = read_records(lab, inspect, quickly)
    names = {**variant.values, "best": variant.best, **records}
    for name, rerun in exercise.rules.reruns.items():
        with exercise.blame("reruns", name):
            job = evaluate(rerun.of, names)
            if job and not (isinstance(job, dict) and isinstance(job.get("id"), int)):
                raise InputError("`of` must give one job")
            if job and quickly:
                raise TooSlowError
            lines = fill(rerun.run, {**names, "job": job})
            records[name] = _rerun(lab, job["id"], lines) if job else []
    for name, lines in exercise.rules.commands.items():
        if quickly:
            raise TooSlowError
        with exercise.blame("commands", name):
            records[name] = run_commands(lab, fill(lines, names))
    sources = collect_sources(exercise, variant, lab)
    return Evidence(records, question_states(lab), list(lab.session.injections), sources=sources)


def _rerun(lab: Lab, job_id: int, lines: str) -> list[dict[str, Any]]:
    """Type `lines` into a new shell on a copy of the lab, and give the program runs they add."""
    copy = lab.copy()
    world = copy.world
    job = world.controller.job(job_id)
    origin = job and world.front_end.origin(job)
    if not origin:
        return []
    with suppress(FsError):
        Files(world.fs).write(f"{origin.folder}/job.sh", origin.script, mode=0o755)
    finish(copy, Interrupt())
    host = world.controller.spec.login_node
    world.kernel.start_shell(["bash", "--norc"], user=copy.session.user, host=host)
    known = world.programs.state.run_count
    type_lines(copy, f"cd {quote(origin.folder)}\n{lines}")
    added = world.programs.runs(range(known + 1, world.programs.state.run_count + 1))
    return list(map(RecordReader(copy, inf).run, added))
